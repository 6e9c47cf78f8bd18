; RUN: opt -S -passes='simplifycfg<forward-switch-cond;speculate-unpredictables>' %s | FileCheck %s

; CHECK-LABEL: @forwarded(
; CHECK: phi i32 [ %y, %0 ], [ %x, %a ]
define i32 @forwarded(i32 %x, i32 %y) {
  switch i32 %x, label %out [ i32 5, label %a
                              i32 60, label %b
                              i32 800, label %c ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
out:
  %r = phi i32 [ %y, %0 ], [ 5, %a ], [ 60, %b ], [ 800, %c ]
  ret i32 %r
}

; CHECK-LABEL: @unpredictable(
; CHECK-NOT: br
; CHECK: select i1 %c
define float @unpredictable(i1 %c, float %x, float %y) {
  br i1 %c, label %a, label %b, !unpredictable !{}
a:
  %p = fdiv float %x, %y
  br label %out
b:
  %q = fdiv float %y, %x
  br label %out
out:
  %r = phi float [ %p, %a ], [ %q, %b ]
  ret float %r
}
