; RUN: opt -S -passes=indvars %s | FileCheck %s

target datalayout = "n8:16:32:64"

; The last value comes from the count.
; CHECK-LABEL: @last_value(
; CHECK-NOT: phi
; CHECK: [[SUM:%.*]] = mul i32 %n, 3
; CHECK-NEXT: ret i32 [[SUM]]
define i32 @last_value(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %sum = phi i32 [ 0, %entry ], [ %sum.next, %loop ]
  %sum.next = add i32 %sum, 3
  %next = add i32 %i, 1
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %sum.next
}

; A loop that may never end has no last value.
; CHECK-LABEL: @no_last_value(
; CHECK: br i1 %more
; CHECK: ret i32 %i.lcssa
define i32 @no_last_value(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 2
  %more = icmp ne i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret i32 %i
}

; The first comparison has one answer, and the second has two.
; CHECK-LABEL: @comparisons(
; CHECK: call void @flag(i1 true)
; CHECK-NEXT: %mostly = icmp samesign ult i32 %i, 9
define void @comparisons() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %always = icmp slt i32 %i, 10
  call void @flag(i1 %always)
  %mostly = icmp slt i32 %i, 9
  call void @flag(i1 %mostly)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The extension goes.
; CHECK-LABEL: @widened(
; CHECK: sext i32 %from to i64
; CHECK: %i.wide = phi i64
; CHECK-NEXT: getelementptr i8, ptr %p, i64 %i.wide
define void @widened(ptr %p, i32 %from, i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %slot = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %slot
  %next = add nsw i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; A counter that may wrap stays narrow.
; CHECK-LABEL: @not_widened(
; CHECK: %i = phi i32
; CHECK-NEXT: sext i32 %i to i64
define void @not_widened(ptr %p, i32 %from) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %from, %entry ], [ %next, %loop ]
  %index = sext i32 %i to i64
  %slot = getelementptr i8, ptr %p, i64 %index
  store i8 0, ptr %slot
  %next = add i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The square is no longer needed.
; CHECK-LABEL: @exit_test(
; CHECK-NOT: mul
; CHECK: icmp ne i32 %next, 33
define void @exit_test() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %square = mul i32 %i, %i
  %next = add nsw i32 %i, 1
  %more = icmp ult i32 %square, 1000
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Two counters that agree become one, with the flags that both have.
; CHECK-LABEL: @congruent(
; CHECK: call void @use(i32 %i)
; CHECK-NEXT: call void @use(i32 %i)
; CHECK-NEXT: %next = add i32 %i, 1
define void @congruent() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %j = phi i32 [ 0, %entry ], [ %j.next, %loop ]
  call void @use(i32 %i)
  call void @use(i32 %j)
  %j.next = add i32 %j, 1
  %next = add nsw i32 %i, 1
  %more = call i1 @ask()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Only the remainder that cannot wrap goes.
; CHECK-LABEL: @remainders(
; CHECK: call void @use(i32 %i)
; CHECK-NEXT: urem i32 %i, 7
define void @remainders() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %same = urem i32 %i, 10
  call void @use(i32 %same)
  %wraps = urem i32 %i, 7
  call void @use(i32 %wraps)
  %next = add nsw i32 %i, 1
  %more = icmp slt i32 %next, 10
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; Each value of the counter is a small whole number.
; CHECK-LABEL: @float_counter(
; CHECK: %i = sitofp i32 %i.int to float
; CHECK: icmp ne i32 %next.int, 9
define void @float_counter() {
entry:
  br label %loop
loop:
  %i = phi float [ 0.0, %entry ], [ %next, %loop ]
  call void @real(float %i)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 9.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; The sum sticks at 2^24, so this loop never ends.
; CHECK-LABEL: @float_counter_sticks(
; CHECK: %i = phi float
; CHECK: fcmp olt float %next
define void @float_counter_sticks() {
entry:
  br label %loop
loop:
  %i = phi float [ 0.0, %entry ], [ %next, %loop ]
  call void @real(float %i)
  %next = fadd float %i, 1.0
  %more = fcmp olt float %next, 33554432.0
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

declare i1 @ask()
declare void @flag(i1)
declare void @real(float)
declare void @use(i32)
