; RUN: opt -S %s 2>&1 | FileCheck %s

; CHECK: warning: ignoring debug info with an invalid version (0)
; CHECK: br label %again, !llvm.loop !0{{$}}
; CHECK-NOT: !DI
; CHECK: !0 = distinct !{!0, !1}
define void @unversioned() !dbg !0 {
  br label %again
again:
  br label %again, !dbg !1, !llvm.loop !2
}
!0 = distinct !DISubprogram(name: "unversioned")
!1 = !DILocation(line: 1, scope: !0)
!2 = distinct !{!2, !1, !{!"llvm.loop.mustprogress"}}

; -----
; CHECK: warning: ignoring invalid debug info: a location is in another function's DISubprogram
; CHECK: define void @misplaced() {
; CHECK-NEXT: ret void{{$}}
; CHECK-NOT: !DI
define void @misplaced() !dbg !2 {
  ret void, !dbg !DILocation(line: 1, scope: !3)
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "f.c", directory: ""))
!2 = distinct !DISubprogram(name: "misplaced", spFlags: DISPFlagDefinition, unit: !1)
!3 = distinct !DISubprogram(name: "other", spFlags: DISPFlagDefinition, unit: !1)

; -----
; CHECK: warning: ignoring invalid debug info: a retained node belongs to another DISubprogram
; CHECK-NOT: !DI
define void @retains_a_stranger() !dbg !2 {
  ret void
}
!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !DIFile(filename: "f.c", directory: ""))
!2 = distinct !DISubprogram(spFlags: DISPFlagDefinition, unit: !1, retainedNodes: !{!4})
!3 = distinct !DISubprogram(name: "other", spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "stranger", scope: !3)
