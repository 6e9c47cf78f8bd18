; RUN: not opt -S %s 2>&1 | FileCheck %s
; Attachments, module flags, and debug nodes that stripping does not remove.

; CHECK: error: {{.*}}neither overlap nor touch
define void @f(ptr %p) {
  load i8, ptr %p, !range !0
  ret void
}
!0 = !{i8 0, i8 4, i8 4, i8 9}

; -----
; CHECK: error: {{.*}}cannot overlap or touch the first
define void @f(ptr %p) {
  load i8, ptr %p, !range !0
  ret void
}
!0 = !{i8 0, i8 2, i8 4, i8 6, i8 8, i8 1}

; -----
; CHECK: error: {{.*}}!nonnull does not apply
define void @f(ptr %p) {
  load i8, ptr %p, !nonnull !0
  ret void
}
!0 = !{}

; -----
; CHECK: error: {{.*}}!align must hold
define void @f(ptr %p) {
  load ptr, ptr %p, !align !0
  ret void
}
!0 = !{i64 6}

; -----
; CHECK: error: {{.*}}cannot have 1 branch weights
define void @f(i1 %c) {
  select i1 %c, i8 0, i8 1, !prof !0
  ret void
}
!0 = !{!"branch_weights", i32 1}

; -----
; CHECK: error: {{.*}}a scope must hold
define void @f(ptr %p) {
  load i8, ptr %p, !noalias !0
  ret void
}
!0 = !{!1}
!1 = !{!1}

; -----
; CHECK: error: {{.*}}offset is within a scalar
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !0
  ret void
}
!0 = !{!1, !1, i64 2}
!1 = !{!"byte", !2}
!2 = !{!"root"}

; -----
; CHECK: error: {{.*}}TBAA types cannot form a cycle
define void @f(ptr %p) {
  load i8, ptr %p, !tbaa !0
  ret void
}
!0 = !{!3, !1, i64 0}
!1 = !{!"byte", !2}
!2 = !{!"root"}
!3 = !{!"ring", !3, i64 0, !1, i64 4}

; -----
; CHECK: error: {{.*}}is given twice
!llvm.module.flags = !{!0, !1}
!0 = !{i32 1, !"level", i32 1}
!1 = !{i32 2, !"level", i32 1}

; -----
; CHECK: error: {{.*}}required module flag is absent
!llvm.module.flags = !{!0, !1}
!0 = !{i32 3, !"needs", !{!"level", i32 2}}
!1 = !{i32 1, !"level", i32 1}

; -----
; CHECK: error: {{.*}}both a count and an upper bound
!kept = !{!0}
!0 = !DISubrange(count: 2, upperBound: 5)

; -----
; CHECK: error: {{.*}}the 'baseType' of a DIDerivedType
!kept = !{!0}
!0 = !DIDerivedType(tag: DW_TAG_typedef, baseType: !{})
