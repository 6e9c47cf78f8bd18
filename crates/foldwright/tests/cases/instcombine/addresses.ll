; RUN: opt -S -passes=instcombine %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
%record = type { i32, [4 x i32], i64 }
@table = global [8 x i32] zeroinitializer
@other = global i32 0

; CHECK-LABEL: @one_step_each(
; CHECK-NEXT:   %1 = sext i32 %i to i64
; CHECK-NEXT:   %2 = getelementptr inbounds %record, ptr %p, i64 %1
; CHECK-NEXT:   %3 = getelementptr inbounds nuw i8, ptr %2, i64 4
; CHECK-NEXT:   %q = getelementptr inbounds i32, ptr %3, i64 %j
; CHECK-NEXT:   ret ptr %q
define ptr @one_step_each(ptr %p, i32 %i, i64 %j) {
  %q = getelementptr inbounds %record, ptr %p, i32 %i, i32 1, i64 %j
  ret ptr %q
}

; Only the flags that both steps have are kept.
; CHECK-LABEL: @constant_steps(
; CHECK-NEXT:   %b = getelementptr i8, ptr %p, i64 10
; CHECK-NEXT:   ret ptr %b
define ptr @constant_steps(ptr %p) {
  %a = getelementptr inbounds i32, ptr %p, i64 3
  %b = getelementptr i16, ptr %a, i64 -1
  ret ptr %b
}

; The varying step may go back, so in a new order the address may leave its object.
; CHECK-LABEL: @constants_around_index(
; CHECK-NEXT:   %1 = getelementptr i32, ptr %p, i64 %i
; CHECK-NEXT:   %c = getelementptr i8, ptr %1, i64 12
; CHECK-NEXT:   ret ptr %c
define ptr @constants_around_index(ptr %p, i64 %i) {
  %a = getelementptr inbounds i8, ptr %p, i64 4
  %b = getelementptr inbounds i32, ptr %a, i64 %i
  %c = getelementptr inbounds i8, ptr %b, i64 8
  ret ptr %c
}

; CHECK-LABEL: @sum_as_index(
; CHECK-NEXT:   %1 = sext i32 %i to i64
; CHECK-NEXT:   %2 = getelementptr i32, ptr %p, i64 %1
; CHECK-NEXT:   %q = getelementptr i8, ptr %2, i64 4
; CHECK-NEXT:   ret ptr %q
define ptr @sum_as_index(ptr %p, i32 %i) {
  %next = add nsw i32 %i, 1
  %q = getelementptr inbounds i32, ptr %p, i32 %next
  ret ptr %q
}

; The sum may wrap before it is extended.
; CHECK-LABEL: @wrapping_sum_stays(
; CHECK-NEXT:   %next = add i32 %i, 1
; CHECK-NEXT:   %1 = sext i32 %next to i64
; CHECK-NEXT:   %q = getelementptr i32, ptr %p, i64 %1
; CHECK-NEXT:   ret ptr %q
define ptr @wrapping_sum_stays(ptr %p, i32 %i) {
  %next = add i32 %i, 1
  %q = getelementptr i32, ptr %p, i32 %next
  ret ptr %q
}

; CHECK-LABEL: @exact_quotient(
; CHECK-NEXT:   %q = getelementptr i8, ptr %p, i64 %bytes
; CHECK-NEXT:   ret ptr %q
define ptr @exact_quotient(ptr %p, i64 %bytes) {
  %count = ashr exact i64 %bytes, 2
  %q = getelementptr i32, ptr %p, i64 %count
  ret ptr %q
}

; CHECK-LABEL: @constant_expression(
; CHECK-NEXT:   ret ptr getelementptr inbounds nuw (i8, ptr @table, i64 12)
define ptr @constant_expression() {
  ret ptr getelementptr (i32, ptr getelementptr ([8 x i32], ptr @table, i64 0, i64 2), i64 1)
}

; CHECK-LABEL: @distance(
; CHECK-NEXT:   %d = shl nsw i64 %i, 2
; CHECK-NEXT:   ret i64 %d
define i64 @distance(ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %far = ptrtoint ptr %q to i64
  %near = ptrtoint ptr %p to i64
  %d = sub i64 %far, %near
  ret i64 %d
}

; CHECK-LABEL: @order_of_offsets(
; CHECK-NEXT:   %c = icmp slt i64 %i, %j
; CHECK-NEXT:   ret i1 %c
define i1 @order_of_offsets(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %b = getelementptr inbounds i8, ptr %p, i64 %j
  %c = icmp ult ptr %a, %b
  ret i1 %c
}

; CHECK-LABEL: @null_test(
; CHECK-NEXT:   %c = icmp eq ptr %p, null
; CHECK-NEXT:   ret i1 %c
define i1 @null_test(ptr %p, i64 %i) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %c = icmp eq ptr %a, null
  ret i1 %c
}

; CHECK-LABEL: @different_objects(
; CHECK-NEXT:   ret i1 false
define i1 @different_objects() {
  %c = icmp eq ptr getelementptr (i8, ptr @table, i64 28), @other
  ret i1 %c
}

; CHECK-LABEL: @compare_before_casts(
; CHECK-NEXT:   %c = icmp ult ptr %p, %q
; CHECK-NEXT:   ret i1 %c
define i1 @compare_before_casts(ptr %p, ptr %q) {
  %a = ptrtoint ptr %p to i64
  %b = ptrtoint ptr %q to i64
  %c = icmp ult i64 %a, %b
  ret i1 %c
}

; CHECK-LABEL: @narrow_cast(
; CHECK-NEXT:   %1 = add i64 %x, %y
; CHECK-NEXT:   %n = trunc i64 %1 to i32
; CHECK-NEXT:   ret i32 %n
define i32 @narrow_cast(i64 %x, i64 %y) {
  %p = inttoptr i64 %x to ptr
  %q = getelementptr i8, ptr %p, i64 %y
  %n = ptrtoint ptr %q to i32
  ret i32 %n
}

; CHECK-LABEL: @distance_of_elements(
; CHECK-NEXT:   %1 = sub nsw i64 %i, %j
; CHECK-NEXT:   %d = shl nsw i64 %1, 2
; CHECK-NEXT:   ret i64 %d
define i64 @distance_of_elements(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr inbounds i32, ptr %p, i64 %j
  %far = ptrtoint ptr %a to i64
  %near = ptrtoint ptr %b to i64
  %d = sub i64 %far, %near
  ret i64 %d
}

; CHECK-LABEL: @optional_step(
; CHECK-NEXT:   %1 = select i1 %c, i64 0, i64 %i
; CHECK-NEXT:   %r = getelementptr inbounds i32, ptr %p, i64 %1
; CHECK-NEXT:   ret ptr %r
define ptr @optional_step(i1 %c, ptr %p, i64 %i) {
  %q = getelementptr inbounds i32, ptr %p, i64 %i
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; CHECK-LABEL: @same_step_from_either(
; CHECK-NEXT:   %1 = select i1 %c, ptr %p, ptr %q
; CHECK-NEXT:   %r = getelementptr i32, ptr %1, i64 %i
; CHECK-NEXT:   ret ptr %r
define ptr @same_step_from_either(i1 %c, ptr %p, ptr %q, i64 %i) {
  %a = getelementptr inbounds i32, ptr %p, i64 %i
  %b = getelementptr i32, ptr %q, i64 %i
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}

; CHECK-LABEL: @step_from_constants(
; CHECK-NEXT:   %q = select i1 %c, ptr getelementptr inbounds nuw (i8, ptr @table, i64 4), ptr getelementptr inbounds nuw (i8, ptr @other, i64 4)
; CHECK-NEXT:   ret ptr %q
define ptr @step_from_constants(i1 %c) {
  %p = select i1 %c, ptr @table, ptr @other
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}

; CHECK-LABEL: @null_is_not_chosen(
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   ret void
define void @null_is_not_chosen(i1 %c, ptr %p) {
  %q = select i1 %c, ptr null, ptr %p
  store i32 1, ptr %q
  ret void
}
