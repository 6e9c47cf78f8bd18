; RUN: opt -S -passes=dce %s | FileCheck %s
declare i32 @pure(i32) nounwind willreturn memory(none)
declare ptr @malloc(i64)
declare void @free(ptr)
declare double @sqrt(double)

; Operands die with their last user, in any block.
; CHECK-LABEL: @chain(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %next
; CHECK: next:
; CHECK-NEXT:   ret void
define void @chain(i32 %x, ptr %p) {
entry:
  %a = add i32 %x, 1
  %l = load i32, ptr %p
  br label %next
next:
  %b = mul i32 %a, %l
  %c = call i32 @pure(i32 %b)
  ret void
}

; CHECK-LABEL: @library(
; CHECK-NEXT:   ret void
define void @library() {
  %m = call ptr @malloc(i64 8)
  call void @free(ptr null)
  %r = call double @sqrt(double 4.0)
  ret void
}

; The record is put in terms of what remains.
; CHECK-LABEL: @salvage(
; CHECK-NEXT:     #dbg_value(i64 %x, !{{[0-9]+}}, !DIExpression(DW_OP_plus_uconst, 5, DW_OP_constu, 2, DW_OP_shl, DW_OP_stack_value), !{{[0-9]+}})
; CHECK-NEXT:   ret void
define void @salvage(i64 %x) !dbg !3 {
  %a = add i64 %x, 5
  %b = shl i64 %a, 2
    #dbg_value(i64 %b, !6, !DIExpression(), !7)
  ret void
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "v", scope: !3, type: !5)
!7 = !DILocation(line: 1, scope: !3)
