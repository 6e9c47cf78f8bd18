; RUN: opt -S -passes=mem2reg %s | FileCheck %s
; RUN: opt -S -passes=instcombine %s | FileCheck %s
; RUN: opt -S -passes='cgscc(function(sroa),inline)' %s | FileCheck %s --check-prefix=INLINED
; An indirect call may lack a location. Once a pass has made it direct, it must have one.

define void @callee(ptr %p) !dbg !4 {
  store i8 1, ptr %p, !dbg !5
  ret void
}

; CHECK: define void @caller({{.*}} !dbg [[CALLER:![0-9]+]]
; CHECK: call void @callee(ptr %p), !dbg [[CALL:![0-9]+]]
; CHECK: [[CALL]] = !DILocation(line: 0, scope: [[CALLER]])
; INLINED: !DILocation(line: 7, scope: !{{[0-9]+}}, inlinedAt:
define void @caller(ptr %p) !dbg !3 {
  %slot = alloca ptr
  store ptr @callee, ptr %slot
  %target = load ptr, ptr %slot
  call void %target(ptr %p)
  ret void
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "a.c", directory: "")
!3 = distinct !DISubprogram(name: "caller", unit: !1)
!4 = distinct !DISubprogram(name: "callee", unit: !1)
!5 = !DILocation(line: 7, scope: !4)
