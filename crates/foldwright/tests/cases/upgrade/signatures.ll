; RUN: opt -S %s | FileCheck %s

declare i16 @llvm.cttz.i16(i16)
declare void @llvm.memmove.p0i8.p0i8.i32(i8*, i8*, i32, i32, i1)
declare i32 @llvm.objectsize.i32.p0i8(i8*, i1)
declare void @llvm.lifetime.end.p0i8(i64, i8*)
declare <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr>, i32, <2 x i1>, <2 x i16>)
declare <2 x i16> @llvm.vector.splice.v2i16(<2 x i16>, <2 x i16>, i32)

; CHECK-LABEL: @old(
; CHECK-NEXT: %slot = alloca i16
; CHECK-NEXT: %bytes = bitcast
; CHECK-NEXT: %zeros = call i16 @llvm.cttz.i16(i16 %x, i1 false)
; CHECK-NEXT: call void @llvm.memmove.p0.p0.i32(ptr align 2 %bytes, ptr align 2 %p, i32 2, i1 true)
; CHECK-NEXT: %size = call i32 @llvm.objectsize.i32.p0(ptr %p, i1 true, i1 false, i1 false)
; CHECK-NEXT: call void @llvm.lifetime.end.p0(ptr %slot)
; CHECK-NEXT: @llvm.masked.gather.v2i16.v2p0(<2 x ptr> align 2 %ps, <2 x i1> %mask, <2 x i16> poison)
; CHECK-NEXT: @llvm.vector.splice.right.v2i16(<2 x i16> %lanes, <2 x i16> %lanes, i32 2)
; CHECK-NEXT: ret void
define void @old(i16 %x, i8* %p, <2 x ptr> %ps, <2 x i1> %mask) {
  %slot = alloca i16
  %bytes = bitcast i16* %slot to i8*
  %zeros = call i16 @llvm.cttz.i16(i16 %x)
  call void @llvm.memmove.p0i8.p0i8.i32(i8* %bytes, i8* %p, i32 2, i32 2, i1 true)
  %size = call i32 @llvm.objectsize.i32.p0i8(i8* %p, i1 true)
  call void @llvm.lifetime.end.p0i8(i64 2, i8* %bytes)
  call void @llvm.lifetime.end.p0i8(i64 2, i8* %p)
  %lanes = call <2 x i16> @llvm.masked.gather.v2i16.v2p0(<2 x ptr> %ps, i32 0, <2 x i1> %mask, <2 x i16> poison)
  %turned = call <2 x i16> @llvm.vector.splice.v2i16(<2 x i16> %lanes, <2 x i16> %lanes, i32 -2)
  ret void
}
