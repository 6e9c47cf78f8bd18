; RUN: opt -S %s | FileCheck %s

; CHECK: !{i32 8, !"PIC Level", i32 1}
; CHECK: !{i32 7, !"PIE Level", i32 1}
; CHECK: !{i32 1, !"Objective-C Garbage Collection", i8 4}
; CHECK: !{i32 1, !"Swift ABI Version", i32 3}
; CHECK: !{i32 1, !"Swift Major Version", i8 1}
; CHECK: !{i32 1, !"Swift Minor Version", i8 2}
!llvm.module.flags = !{!0, !1, !2}
!0 = !{i32 7, !"PIC Level", i32 1}
!1 = !{i32 1, !"PIE Level", i32 1}
!2 = !{i32 4, !"Objective-C Garbage Collection", i32 u0x01020304}

; -----
; CHECK: define void @guarded() #0
; CHECK: define void @opts_out() {
; CHECK: attributes #0 = { "branch-target-enforcement" }
; CHECK: !{i32 8, !"branch-target-enforcement", i32 2}
target triple = "aarch64-unknown-linux"
define void @guarded() {
  ret void
}
define void @opts_out() "branch-target-enforcement"="false" {
  ret void
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"branch-target-enforcement", i32 1}

; -----
; CHECK: define ptx_kernel void @launch() #0
; CHECK: attributes #0 = { "nvvm.maxntid"="8,1,2" }
; CHECK: !{ptr @launch, !"mine", i32 5}
define void @launch() {
  ret void
}
!nvvm.annotations = !{!0, !1}
!0 = !{ptr @launch, !"kernel", i32 1, !"maxntidz", i32 2}
!1 = !{ptr @launch, !"maxntidx", i32 8, !"mine", i32 5}
