; RUN: opt -S -passes=sroa %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
declare void @peek(ptr readonly captures(none))

; CHECK-LABEL: @fields(
; CHECK-NEXT:   ret i64 %b
define i64 @fields(i32 %a, i64 %b) {
  %s = alloca { i32, i64 }
  %second = getelementptr { i32, i64 }, ptr %s, i32 0, i32 1
  store i32 %a, ptr %s
  store i64 %b, ptr %second
  %v = load i64, ptr %second
  ret i64 %v
}

; The bytes that are never read as a field stay in memory.
; CHECK-LABEL: @copy_in_and_out(
; CHECK-NEXT:   %s.sroa.1 = alloca [7 x i32], align 4
; CHECK-NEXT:   call void @llvm.lifetime.start.p0(ptr %s.sroa.1)
; CHECK-NEXT:   %1 = load i32, ptr %from, align 8
; CHECK-NEXT:   %2 = getelementptr inbounds i8, ptr %from, i64 4
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %s.sroa.1, ptr align 4 %2, i64 28, i1 false)
; CHECK-NEXT:   store i32 5, ptr %to, align 8
; CHECK-NEXT:   %3 = getelementptr inbounds i8, ptr %to, i64 4
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %3, ptr align 4 %s.sroa.1, i64 28, i1 false)
; CHECK-NEXT:   call void @llvm.lifetime.end.p0(ptr %s.sroa.1)
; CHECK-NEXT:   ret i32 %1
define i32 @copy_in_and_out(ptr %from, ptr %to) {
  %s = alloca [8 x i32]
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr align 8 %from, i64 32, i1 false)
  %v = load i32, ptr %s
  store i32 5, ptr %s
  call void @llvm.memmove.p0.p0.i64(ptr align 8 %to, ptr %s, i64 32, i1 false)
  call void @llvm.lifetime.end.p0(ptr %s)
  ret i32 %v
}

; CHECK-LABEL: @chain_of_copies(
; CHECK-NEXT:   %first.sroa.0 = alloca [2 x float], align 4
; CHECK-NEXT:   %second.sroa.0 = alloca [2 x float], align 4
; CHECK-NEXT:   call void @llvm.memset.p0.i64(ptr align 4 %first.sroa.0, i8 %byte, i64 8, i1 false)
; CHECK-NEXT:   %1 = zext i8 %byte to i32
; CHECK-NEXT:   %2 = mul i32 %1, 16843009
; CHECK-NEXT:   %3 = bitcast i32 %2 to float
; CHECK-NEXT:   %4 = zext i8 %byte to i32
; CHECK-NEXT:   %5 = mul i32 %4, 16843009
; CHECK-NEXT:   %6 = bitcast i32 %5 to float
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr align 4 %second.sroa.0, ptr align 4 %first.sroa.0, i64 8, i1 false)
; CHECK-NEXT:   ret float %3
define float @chain_of_copies(i8 %byte) {
  %first = alloca [4 x float]
  %second = alloca [4 x float]
  call void @llvm.memset.p0.i64(ptr %first, i8 %byte, i64 16, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 16, i1 false)
  %p = getelementptr float, ptr %second, i64 2
  %v = load float, ptr %p
  ret float %v
}

; CHECK-LABEL: @aggregate(
; CHECK-NEXT:   %1 = extractvalue { ptr, i32 } %x, 0
; CHECK-NEXT:   %2 = extractvalue { ptr, i32 } %x, 1
; CHECK-NEXT:   %3 = insertvalue { ptr, i32 } poison, ptr %1, 0
; CHECK-NEXT:   %v = insertvalue { ptr, i32 } %3, i32 1, 1
; CHECK-NEXT:   ret { ptr, i32 } %v
define { ptr, i32 } @aggregate({ ptr, i32 } %x) {
  %s = alloca { ptr, i32 }
  store { ptr, i32 } %x, ptr %s
  %p = getelementptr i8, ptr %s, i64 8
  store i32 1, ptr %p
  %v = load { ptr, i32 }, ptr %s
  ret { ptr, i32 } %v
}

; CHECK-LABEL: @lanes(
; CHECK-NEXT:   %one = extractelement <4 x float> %x, i32 1
; CHECK-NEXT:   %1 = shufflevector <2 x float> %pair, <2 x float> poison, <4 x i32> <i32 poison, i32 0, i32 1, i32 poison>
; CHECK-NEXT:   %2 = select <4 x i1> <i1 false, i1 true, i1 true, i1 false>, <4 x float> %1, <4 x float> %x
; CHECK-NEXT:   %3 = insertelement <4 x float> %2, float %one, i32 0
; CHECK-NEXT:   ret <4 x float> %3
define <4 x float> @lanes(<4 x float> %x, <2 x float> %pair) {
  %s = alloca [4 x float]
  store <4 x float> %x, ptr %s
  %p = getelementptr float, ptr %s, i64 1
  %one = load float, ptr %p
  store <2 x float> %pair, ptr %p
  store float %one, ptr %s
  %v = load <4 x float>, ptr %s
  ret <4 x float> %v
}

; A load and a store that copy two fields as one integer are both split.
; CHECK-LABEL: @copy_as_integer(
; CHECK-NEXT:   %1 = load i32, ptr %from, align 8
; CHECK-NEXT:   %2 = getelementptr inbounds i8, ptr %from, i64 4
; CHECK-NEXT:   %3 = load i32, ptr %2, align 4
; CHECK-NEXT:   %4 = bitcast i32 %1 to float
; CHECK-NEXT:   %5 = bitcast i32 %3 to float
; CHECK-NEXT:   ret float %5
define float @copy_as_integer(ptr %from) {
  %s = alloca { float, float }
  %both = load i64, ptr %from
  store i64 %both, ptr %s
  %p = getelementptr float, ptr %s, i64 1
  %v = load float, ptr %p
  ret float %v
}

; The last slot is ready for promotion when the split of the first cuts its load in two.
; CHECK-LABEL: @split_reaches_back(
; CHECK-NEXT:   %1 = trunc i64 %pair to i32
; CHECK-NEXT:   %2 = lshr i64 %pair, 32
; CHECK-NEXT:   %3 = trunc i64 %2 to i32
; CHECK-NEXT:   ret i32 %1
define i32 @split_reaches_back(i64 %pair) {
  %fields = alloca [3 x i32]
  %passed = alloca { i64, i32 }
  store i64 %pair, ptr %passed
  call void @llvm.memcpy.p0.p0.i64(ptr %fields, ptr %passed, i64 12, i1 false)
  %v = load i32, ptr %fields
  ret i32 %v
}

; Only the volatile field stays in memory, with the alignment that it can have.
; CHECK-LABEL: @volatile_field(
; CHECK-NEXT:   %s.sroa.1 = alloca i32, align 4
; CHECK-NEXT:   store volatile i32 %x, ptr %s.sroa.1, align 4
; CHECK-NEXT:   ret i32 %x
define i32 @volatile_field(i32 %x) {
  %s = alloca [3 x i32], align 16
  %p = getelementptr i32, ptr %s, i64 1
  store i32 %x, ptr %s
  store volatile i32 %x, ptr %p
  %v = load i32, ptr %s
  ret i32 %v
}

; CHECK-LABEL: @out_of_bounds(
; CHECK-NEXT:   ret i32 poison
define i32 @out_of_bounds() {
  %s = alloca [2 x i32]
  %p = getelementptr i32, ptr %s, i64 2
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}

; The callee only reads, so the store stays and the load goes.
; CHECK-LABEL: @lent(
; CHECK-NEXT:   %s = alloca i32, align 4
; CHECK-NEXT:   store i32 %x, ptr %s, align 4
; CHECK-NEXT:   call void @peek(ptr %s)
; CHECK-NEXT:   ret i32 %x
define i32 @lent(i32 %x) {
  %s = alloca i32
  store i32 %x, ptr %s
  call void @peek(ptr %s)
  %v = load i32, ptr %s
  ret i32 %v
}

; A slot of the type is as large as the old one, and is not split again and again.
; CHECK-LABEL: @odd_width(
; CHECK-NEXT:   %s.sroa.0 = alloca [3 x i8], align 1
; CHECK-NEXT:   store i23 %x, ptr %s.sroa.0, align 1
; CHECK-NEXT:   %1 = getelementptr inbounds i8, ptr %s.sroa.0, i64 1
; CHECK-NEXT:   %v = load i8, ptr %1, align 1
; CHECK-NEXT:   ret i8 %v
define i8 @odd_width(i23 %x) {
  %s = alloca [4 x i8]
  store i23 %x, ptr %s
  %p = getelementptr i8, ptr %s, i64 1
  %v = load i8, ptr %p
  ret i8 %v
}

; CHECK-LABEL: @fragments(
; CHECK-NEXT:     #dbg_value(i32 %a, !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 0, 32), !{{[0-9]+}})
; CHECK-NEXT:     #dbg_value(i32 %b, !{{[0-9]+}}, !DIExpression(DW_OP_LLVM_fragment, 32, 32), !{{[0-9]+}})
; CHECK-NEXT:   ret i32 %b
define i32 @fragments(i32 %a, i32 %b) !dbg !3 {
  %v = alloca [2 x i32]
    #dbg_declare(ptr %v, !6, !DIExpression(), !7)
  %p = getelementptr i32, ptr %v, i64 1
  store i32 %a, ptr %v
  store i32 %b, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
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
