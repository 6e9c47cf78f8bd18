; RUN: opt -S -passes=sccp %s | FileCheck %s

; CHECK-LABEL: @under_branch(
; CHECK: %half = udiv i32 %x, 2
; CHECK-NEXT: %wide = zext nneg i32 %half to i64
; CHECK: %outside = sext i32 %x to i64
define i64 @under_branch(i32 %x) {
  %positive = icmp sgt i32 %x, 0
  br i1 %positive, label %yes, label %no
yes:
  %half = sdiv i32 %x, 2
  %wide = sext i32 %half to i64
  ret i64 %wide
no:
  %outside = sext i32 %x to i64
  ret i64 %outside
}

; An assumption says nothing of what comes before it.
; CHECK-LABEL: @after_assumption(
; CHECK-NEXT: %early = add i8 %x, 1
; CHECK: %late = add nuw nsw i8 %x, 1
define i8 @after_assumption(i8 %x, ptr %stop) {
  %early = add i8 %x, 1
  call void %stop(i8 %early)
  %small = icmp ult i8 %x, 100
  call void @llvm.assume(i1 %small)
  %late = add i8 %x, 1
  ret i8 %late
}

; CHECK-LABEL: @covered_switch(
; CHECK: switch i8 %bit, label %[[NONE:.*]] [
; CHECK-NEXT: i8 0, label %zero
; CHECK-NEXT: i8 1, label %one
; CHECK-NEXT: ]
; CHECK: [[NONE]]:
; CHECK-NEXT: unreachable
define i8 @covered_switch(i8 %x) {
  %bit = and i8 %x, 1
  switch i8 %bit, label %other [ i8 0, label %zero
                                 i8 1, label %one
                                 i8 2, label %other ]
zero:
  ret i8 10
one:
  ret i8 11
other:
  ret i8 12
}

; The counter is given up after a few steps, and the test bounds it all the same.
; CHECK-LABEL: @long_count(
; CHECK: %next = add nuw nsw i64 %i, 1
define void @long_count() {
  br label %head
head:
  %i = phi i64 [ 0, %0 ], [ %next, %step ]
  %more = icmp ult i64 %i, 1000000000000
  br i1 %more, label %step, label %end
step:
  %next = add i64 %i, 1
  br label %head
end:
  ret void
}

; The phi may still be any value at run time, so a flag could make poison.
; CHECK-LABEL: @undef_proves_no_flag(
; CHECK: %sum = add i8 %joined, 1
; CHECK-NEXT: %more = add i8 %sum, 1
define i8 @undef_proves_no_flag(i1 %c, i8 %x) {
  %low = and i8 %x, 7
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %joined = phi i8 [ %low, %0 ], [ undef, %side ]
  %sum = add i8 %joined, 1
  %more = add i8 %sum, 1
  ret i8 %more
}

; A frozen poison need not lie in the range.
; CHECK-LABEL: @frozen(
; CHECK: ret i1 %small
define i1 @frozen(i8 range(i8 0, 4) %x) {
  %fixed = freeze i8 %x
  %small = icmp ult i8 %fixed, 4
  ret i1 %small
}

; The branch gives a range to a value that is undef, and which is therefore erased.
; CHECK-LABEL: @range_of_undef(
; CHECK-NOT: badref
; CHECK: ret
define i8 @range_of_undef() {
  %any = sub i8 undef, 3
  %is_natural = icmp sge i8 %any, 0
  br i1 %is_natural, label %natural, label %negative
natural:
  ret i8 %any
negative:
  ret i8 0
}
