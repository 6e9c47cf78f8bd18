; RUN: opt -S -passes=instsimplify %s | FileCheck %s

; The range of the phi rests on an edge's condition, which compares with the phi.
; CHECK: %small = icmp ult i8 %i, 100
define i1 @f(ptr %p) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = load volatile i8, ptr %p
  %grows = icmp ugt i8 %next, %i
  br i1 %grows, label %loop, label %exit
exit:
  %small = icmp ult i8 %i, 100
  ret i1 %small
}
