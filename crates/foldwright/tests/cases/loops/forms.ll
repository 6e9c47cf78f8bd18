; RUN: opt -S -passes=loop-simplify,lcssa %s | FileCheck %s

declare i1 @more()
declare void @use(i32)

; CHECK-LABEL: @two_entries(
; CHECK: loop.preheader:
; CHECK-NEXT: %i.ph = phi i32 [ 0, %entry ], [ 1, %side ]
; CHECK: loop:
; CHECK-NEXT: %i = phi i32 {{.*}}[ %i.ph, %loop.preheader ]
; CHECK: exit:
; CHECK-NEXT: %next.lcssa = phi i32 [ %next, %loop ]
; CHECK-NEXT: ret i32 %next.lcssa
define i32 @two_entries(i1 %c) {
entry:
  br i1 %c, label %loop, label %side
side:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ 1, %side ], [ %next, %loop ]
  %next = add i32 %i, 2
  %go = call i1 @more()
  br i1 %go, label %loop, label %exit
exit:
  ret i32 %next
}

; CHECK-LABEL: @two_back_edges_and_a_shared_exit(
; CHECK: br i1 %again, label %loop.backedge, label %other
; CHECK: br i1 %go, label %loop.backedge, label %exit.loopexit
define void @two_back_edges_and_a_shared_exit(i1 %c) {
entry:
  br i1 %c, label %loop, label %exit
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %other
other:
  %go = call i1 @more()
  br i1 %go, label %loop, label %exit
exit:
  ret void
}

; A value that leaves two loops gets a phi past each.
; CHECK-LABEL: @nest(
; CHECK: %last.lcssa = phi i1 [ %last, %inner ]
; CHECK: %last.lcssa.lcssa = phi i1 [ %last.lcssa, %latch ]
define i1 @nest() {
entry:
  br label %outer
outer:
  br label %inner
inner:
  %last = call i1 @more()
  br i1 %last, label %inner, label %latch
latch:
  %go = call i1 @more()
  br i1 %go, label %outer, label %exit
exit:
  ret i1 %last
}

; CHECK-LABEL: @entered_by_address(
; CHECK-NOT: preheader
; CHECK: ret void
define void @entered_by_address(ptr %target) {
entry:
  indirectbr ptr %target, [label %loop, label %exit]
loop:
  %go = call i1 @more()
  br i1 %go, label %loop, label %end
end:
  unreachable
exit:
  ret void
}
