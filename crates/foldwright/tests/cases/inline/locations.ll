; RUN: opt -S -passes=always-inline %s | FileCheck %s

define i8 @inner(i8 %x) alwaysinline !dbg !3 {
  %y = add i8 %x, 1, !dbg !DILocation(line: 2, scope: !3)
  ret i8 %y, !dbg !DILocation(line: 3, scope: !3)
}

; CHECK-LABEL: @outer(
; CHECK: add i8 %x, 1, !dbg [[PLACE:![0-9]+]]
; CHECK: [[PLACE]] = !DILocation(line: 2, scope: !{{[0-9]+}}, inlinedAt: [[CALL:![0-9]+]])
; CHECK: [[CALL]] = distinct !DILocation(line: 7,
define i8 @outer(i8 %x) !dbg !4 {
  %y = call i8 @inner(i8 %x), !dbg !DILocation(line: 7, scope: !4)
  ret i8 %y
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "a.c", directory: ".")
!3 = distinct !DISubprogram(name: "inner", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "outer", unit: !1, spFlags: DISPFlagDefinition)
