; RUN: opt -S -passes=instsimplify %s | FileCheck %s
;
; Comparisons that follow from how one value is made from another, or from conditions.

; CHECK-LABEL: @part_and_whole(
; CHECK: ret i1 false
define i1 @part_and_whole(i8 %x, i8 %n, i8 %y) {
  %a = lshr i8 %x, %n
  %b = or i8 %y, %x
  %r = icmp ugt i8 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @part_and_whole_as_signed(
; CHECK: ret i1 %r
define i1 @part_and_whole_as_signed(i8 %x, i8 %n, i8 %y) {
  %a = lshr i8 %x, %n
  %b = or i8 %y, %x
  %r = icmp sgt i8 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @shorter_step_cannot_wrap(
; CHECK: ret i1 false
define i1 @shorter_step_cannot_wrap(i16 %x) {
  %a = add i16 %x, 30
  %b = add nsw i16 %x, 70
  %r = icmp sge i16 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @longer_step_may_wrap(
; CHECK: ret i1 %r
define i1 @longer_step_may_wrap(i16 %x) {
  %a = add nsw i16 %x, 30
  %b = add i16 %x, 70
  %r = icmp sge i16 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @chained_assumptions(
; CHECK: ret i1 false
define i1 @chained_assumptions(i8 %x, i8 %y, i8 %z) {
  %a = icmp slt i8 %x, %y
  call void @llvm.assume(i1 %a)
  %b = icmp sge i8 %z, %y
  call void @llvm.assume(i1 %b)
  %r = icmp eq i8 %x, %z
  ret i1 %r
}

; CHECK-LABEL: @chain_of_mixed_signs(
; CHECK: ret i1 %r
define i1 @chain_of_mixed_signs(i8 %x, i8 %y, i8 %z) {
  %a = icmp slt i8 %x, %y
  call void @llvm.assume(i1 %a)
  %b = icmp uge i8 %z, %y
  call void @llvm.assume(i1 %b)
  %r = icmp eq i8 %x, %z
  ret i1 %r
}

; CHECK-LABEL: @three_way(
; CHECK: ret i8 1
define i8 @three_way(i8 %x, i8 %y) {
  %a = or i8 %y, 4
  %b = add nuw i8 %x, %a
  %r = call i8 @llvm.ucmp.i8.i8(i8 %b, i8 %x)
  ret i8 %r
}

; CHECK-LABEL: @each_arm_under_its_condition(
; CHECK: ret i1 false
define i1 @each_arm_under_its_condition(i8 %x) {
  %c = icmp sgt i8 %x, 20
  %s = select i1 %c, i8 %x, i8 15
  %r = icmp slt i8 %s, 10
  ret i1 %r
}

; CHECK-LABEL: @one_lane(
; CHECK: ret i1 true
define i1 @one_lane(<2 x i8> %x) {
  %a = and <2 x i8> %x, <i8 -1, i8 3>
  %e = extractelement <2 x i8> %a, i32 1
  %r = icmp ult i8 %e, 4
  ret i1 %r
}

; CHECK-LABEL: @other_lane(
; CHECK: ret i1 %r
define i1 @other_lane(<2 x i8> %x) {
  %a = and <2 x i8> %x, <i8 -1, i8 3>
  %e = extractelement <2 x i8> %a, i32 0
  %r = icmp ult i8 %e, 4
  ret i1 %r
}

; CHECK-LABEL: @bits_of_a_tested_shift(
; CHECK: ret i8 16
define i8 @bits_of_a_tested_shift(i8 %x) {
  %a = lshr i8 %x, 4
  %c = icmp eq i8 %a, 9
  call void @llvm.assume(i1 %c)
  %r = and i8 %x, 48
  ret i8 %r
}

; CHECK-LABEL: @slots_at_one_offset(
; CHECK: ret i1 false
define i1 @slots_at_one_offset() {
  %a = alloca i16
  %b = alloca i16
  %p = getelementptr i8, ptr %a, i64 7
  %q = getelementptr i8, ptr %b, i64 6
  %r = icmp eq ptr %p, %q
  ret i1 %r
}

; CHECK-LABEL: @slots_that_may_touch(
; CHECK: ret i1 %r
define i1 @slots_that_may_touch() {
  %a = alloca i16
  %b = alloca i16
  %p = getelementptr i8, ptr %a, i64 2
  %r = icmp eq ptr %p, %b
  ret i1 %r
}

; CHECK-LABEL: @accessed_pointer(
; CHECK: ret i1 false
define i1 @accessed_pointer(ptr %p) {
  store i8 1, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 %r
}

; CHECK-LABEL: @accessed_where_null_is_valid(
; CHECK: ret i1 %r
define i1 @accessed_where_null_is_valid(ptr %p) null_pointer_is_valid {
  store i8 1, ptr %p
  %r = icmp eq ptr %p, null
  ret i1 %r
}
