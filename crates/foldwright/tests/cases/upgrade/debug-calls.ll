; RUN: opt -S %s | FileCheck %s

; CHECK: define void @f(
; CHECK-NEXT: #dbg_declare(ptr %p, !4, !DIExpression(), !5)
; CHECK-NEXT: #dbg_value(i32 7, !4, !DIExpression(), !5)
; CHECK-NEXT: #dbg_value(ptr %p, !4, !DIExpression(DW_OP_deref), !5)
; CHECK-NEXT: br label %again, !dbg !5
; CHECK-NOT: @llvm.dbg
define void @f(i32 %x, ptr %p) !dbg !3 {
  call void @llvm.dbg.declare(metadata ptr %p, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata i32 7, i64 0, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.value(metadata i32 %x, i64 4, metadata !4, metadata !DIExpression()), !dbg !5
  call void @llvm.dbg.addr(metadata ptr %p, metadata !4, metadata !DIExpression()), !dbg !5
  br label %again, !dbg !5
again:
  br label %again, !llvm.loop !6
}

declare void @llvm.dbg.declare(metadata, metadata, metadata)
declare void @llvm.dbg.value(metadata, i64, metadata, metadata)
declare void @llvm.dbg.addr(metadata, metadata, metadata)

!llvm.dbg.cu = !{!1}
!llvm.module.flags = !{!0}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C11, file: !2)
!2 = !DIFile(filename: "f.c", directory: "")
!3 = distinct !DISubprogram(name: "f", spFlags: DISPFlagDefinition, unit: !1)
!4 = !DILocalVariable(name: "x", scope: !3)
!5 = !DILocation(line: 1, scope: !3)
!6 = distinct !{!6, !5, !{!"llvm.loop.mustprogress"}}
