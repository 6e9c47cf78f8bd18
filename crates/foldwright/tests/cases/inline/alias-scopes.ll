; RUN: opt -S -passes=always-inline %s | FileCheck %s

define void @scoped(ptr %p, ptr %q) alwaysinline {
  %v = load i8, ptr %p, !alias.scope !0
  store i8 %v, ptr %q, !noalias !0
  ret void
}

; What holds within one run of the callee does not hold between two.
; CHECK-LABEL: @two_runs(
; CHECK: load i8, ptr %a, align 1, !alias.scope [[FIRST:![0-9]+]]
; CHECK: store {{.*}} !noalias [[FIRST]]
; CHECK-NOT: !alias.scope [[FIRST]]
; CHECK: ret void
define void @two_runs(ptr %a, ptr %b) {
  call void @scoped(ptr %a, ptr %b)
  call void @scoped(ptr %b, ptr %a)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
