; RUN: opt -S %s | FileCheck %s
; A declaration that is up to date stays where it is, with the intrinsic's own attributes. The
; undeclared follow, by name and then last use first, and after them the renamed.

; CHECK: declare void @llvm.assume(i1 noundef) #0
; CHECK: declare void @llvm.not.known(i8 zeroext)
; CHECK: define void @caller(
; CHECK: declare i8 @llvm.abs.i8(i8, i1 immarg)
; CHECK: declare i16 @llvm.umin.i16(
; CHECK: declare i8 @llvm.umin.i8(
; CHECK: declare i8 @llvm.vector.reduce.xor.v4i8(
; CHECK: declare void @llvm.va_end.p0(
; CHECK: declare range(i8 -1, 2) i8 @llvm.scmp.i8.i32(
; CHECK: attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
declare i8 @llvm.experimental.vector.reduce.xor.v4i8(<4 x i8>)
declare void @llvm.assume(i1) cold
declare void @llvm.va_end(ptr)
declare i8 @llvm.scmp.wrong(i32, i32)
declare void @llvm.not.known(i8 zeroext)

define void @caller() {
  call i8 @llvm.umin(i8 1, i8 2)
  call i16 @llvm.umin(i16 1, i16 2)
  call i8 @llvm.abs.i8(i8 1, i1 true)
  ret void
}
