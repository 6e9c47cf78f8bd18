; RUN: opt -S -passes=loop-deletion %s | FileCheck %s

declare void @use(i32)

; CHECK-LABEL: @counted(
; CHECK-NEXT: entry:
; CHECK-NEXT: %twice = shl i32 %n, 1
; CHECK-NEXT: br label %exit
define i32 @counted(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %twice = shl i32 %n, 1
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %twice
}

; CHECK-LABEL: @may_not_end(
; CHECK: br i1 %go, label %loop, label %exit
define void @may_not_end(ptr %first) {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %go = icmp ne ptr %next, null
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @must_end(
; CHECK-NOT: load
; CHECK: ret void
define void @must_end(ptr %first) mustprogress {
entry:
  br label %loop
loop:
  %node = phi ptr [ %first, %entry ], [ %next, %loop ]
  %next = load ptr, ptr %node
  %go = icmp ne ptr %next, null
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @volatile_reads(
; CHECK: br i1 %go, label %loop, label %exit
define void @volatile_reads(ptr %flag) mustprogress {
entry:
  br label %loop
loop:
  %go = load volatile i1, ptr %flag
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @result_is_used(
; CHECK: br i1 %go, label %loop, label %exit
define i32 @result_is_used(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, %n
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %i
}

; CHECK-LABEL: @one_trip(
; CHECK: call void @use(
; CHECK-NOT: label %loop
; CHECK: ret void
define void @one_trip(i32 %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  call void @use(i32 %i)
  %next = mul i32 %i, 3
  %go = icmp ne i32 %i, %n
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @never_entered(
; CHECK-NOT: call
; CHECK: ret void
define void @never_entered(i1 %go) {
entry:
  br i1 false, label %loop, label %exit
loop:
  call void @use(i32 0)
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; The outer loop has a count, but the cycle with two entries inside it may not end.
; CHECK-LABEL: @holds_unnatural_cycle(
; CHECK: br i1 %go, label %loop, label %exit
define void @holds_unnatural_cycle(i1 %a, i1 %b) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  br i1 %a, label %left, label %right
left:
  br label %right
right:
  br i1 %b, label %left, label %latch
latch:
  %next = add i32 %i, 1
  %go = icmp ult i32 %next, 9
  br i1 %go, label %loop, label %exit
exit:
  ret void
}
