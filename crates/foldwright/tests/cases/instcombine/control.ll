; RUN: opt -S -passes=instcombine %s | FileCheck %s

target datalayout = "n8:16:32:64"

declare void @work(i32)
declare i1 @more()

; CHECK-LABEL: @common_operation(
; CHECK: [[IN:%.*]] = phi i32 [ %x, %a ], [ %y, %b ]
; CHECK-NEXT: %r = mul nsw i32 [[IN]], 7
define i32 @common_operation(i1 %c, i32 %x, i32 %y) {
  br i1 %c, label %a, label %b
a:
  %one = mul nuw nsw i32 %x, 7
  br label %join
b:
  %two = mul nsw i32 %y, 7
  br label %join
join:
  %r = phi i32 [ %one, %a ], [ %two, %b ]
  ret i32 %r
}

; CHECK-LABEL: @common_load(
; CHECK: [[IN:%.*]] = phi ptr [ %p, %a ], [ %q, %b ]
; CHECK-NEXT: %r = load i32, ptr [[IN]], align 2{{$}}
define i32 @common_load(i1 %c, ptr %p, ptr %q) {
  br i1 %c, label %a, label %b
a:
  %one = load i32, ptr %p, align 4, !noundef !{}
  br label %join
b:
  %two = load i32, ptr %q, align 2
  br label %join
join:
  %r = phi i32 [ %one, %a ], [ %two, %b ]
  ret i32 %r
}

; CHECK-LABEL: @extended_inputs(
; CHECK: [[IN:%.*]] = phi i8 [ %x, %a ], [ %y, %b ], [ -56, %entry ]
; CHECK-NEXT: zext i8 [[IN]] to i32
define i32 @extended_inputs(i8 %k, i8 %x, i8 %y) {
entry:
  switch i8 %k, label %join [ i8 0, label %a
                              i8 -1, label %b ]
a:
  %one = zext i8 %x to i32
  br label %join
b:
  %two = zext i8 %y to i32
  br label %join
join:
  %r = phi i32 [ %one, %a ], [ %two, %b ], [ 200, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @into_phi(
; CHECK: [[SUM:%.*]] = add i32 %x, 2
; CHECK-NEXT: br label %join
; CHECK: %r = phi i32 [ 3, %entry ], [ [[SUM]], %a ]
define i32 @into_phi(i1 %c, i32 %x) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %p = phi i32 [ 1, %entry ], [ %x, %a ]
  %r = add i32 %p, 2
  ret i32 %r
}

; CHECK-LABEL: @phi_of_condition(
; CHECK: [[NOT:%.*]] = xor i1 %c, true
; CHECK-NEXT: ret i1 [[NOT]]
define i1 @phi_of_condition(i1 %c) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = phi i1 [ true, %entry ], [ false, %a ]
  ret i1 %r
}

; CHECK-LABEL: @select_of_condition(
; CHECK: %r = phi i32 [ %x, %a ], [ %y, %entry ]
define i32 @select_of_condition(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %r = select i1 %c, i32 %x, i32 %y
  ret i32 %r
}

; CHECK-LABEL: @commuted_phis(
; CHECK-NOT: phi i32
; CHECK: %r = mul i32 %x, %y
define i32 @commuted_phis(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %join
a:
  br label %join
join:
  %p = phi i32 [ %x, %entry ], [ %y, %a ]
  %q = phi i32 [ %x, %a ], [ %y, %entry ]
  %r = mul i32 %p, %q
  ret i32 %r
}

; CHECK-LABEL: @tested_for_zero(
; CHECK: phi i32 [ 1, %entry ], [ %x, %a ], [ %y, %b ]
define i1 @tested_for_zero(i8 %k, i32 %x, i32 %y) {
entry:
  %set = or i32 %x, 4
  switch i8 %k, label %join [ i8 0, label %a
                              i8 -1, label %b ]
a:
  br label %join
b:
  br label %join
join:
  %p = phi i32 [ %set, %entry ], [ %x, %a ], [ %y, %b ]
  %r = icmp eq i32 %p, 0
  ret i1 %r
}

; CHECK-LABEL: @webs(
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @webs(i32 %x) {
entry:
  br label %loop
loop:
  %one = phi i32 [ %x, %entry ], [ %two, %loop ]
  %two = phi i32 [ %x, %entry ], [ %one, %loop ]
  %unused = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %unused, 1
  %more = call i1 @more()
  br i1 %more, label %loop, label %out
out:
  ret i32 %one
}

; CHECK-LABEL: @branch_on_not(
; CHECK-NEXT: br i1 %c, label %b, label %a, !prof [[SWAPPED:![0-9]+]]
; CHECK: ret i1 false
define i1 @branch_on_not(i1 %c) {
  %not = xor i1 %c, true
  br i1 %not, label %a, label %b, !prof !0
a:
  ret i1 %c
b:
  ret i1 true
}

; CHECK-LABEL: @switch_on_offset(
; CHECK-NEXT: switch i8 %x, label %a [
; CHECK-NEXT: i8 1, label %b
; CHECK-NEXT: i8 -6, label %b
define i1 @switch_on_offset(i8 %x) {
  %wide = zext i8 %x to i32
  %moved = add i32 %wide, 4
  switch i32 %moved, label %a [ i32 5, label %b
                                i32 254, label %b ]
a:
  ret i1 false
b:
  ret i1 true
}

; CHECK-LABEL: @dead_edges(
; CHECK-NOT: call
; CHECK: ret i32 1
define i32 @dead_edges() {
entry:
  br i1 true, label %join, label %loop
loop:
  %more = call i1 @more()
  br i1 %more, label %loop, label %join
island:
  %self = add i32 %self, 1
  br label %join
join:
  %r = phi i32 [ 1, %entry ], [ 2, %loop ], [ %self, %island ]
  ret i32 %r
}

; CHECK-LABEL: @before_unreachable(
; CHECK-NEXT: call void @work(i32 0)
; CHECK-NEXT: unreachable
define void @before_unreachable(ptr %p) {
  call void @work(i32 0)
  store i8 0, ptr %p
  unreachable
}

; CHECK-LABEL: @sunk(
; CHECK-NEXT: br i1 %c
; CHECK: %v = load i32, ptr %p
; CHECK-NEXT: %w = mul i32 %v, 7
; CHECK-NEXT: ret i32 %w
define i32 @sunk(i1 %c, ptr %p) {
  %v = load i32, ptr %p
  %w = mul i32 %v, 7
  br i1 %c, label %a, label %b
a:
  ret i32 %w
b:
  ret i32 0
}

; CHECK: [[SWAPPED]] = !{!"branch_weights", i32 3, i32 2}
!0 = !{!"branch_weights", i32 2, i32 3}
