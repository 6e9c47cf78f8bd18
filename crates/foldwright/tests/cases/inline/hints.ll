; RUN: opt -S -passes=lower-expect,lower-constant-intrinsics %s | FileCheck %s

; CHECK-LABEL: @likely(
; CHECK-NOT: call
; CHECK: br i1 %c, label %yes, label %no, !prof
define i8 @likely(i1 %c) {
  %e = call i1 @llvm.expect.i1(i1 %c, i1 true)
  br i1 %e, label %yes, label %no
yes:
  ret i8 1
no:
  ret i8 0
}

; CHECK-LABEL: @size(
; CHECK: ret i64 24
define i64 @size(i32 %x) {
  %slot = alloca [24 x i8]
  %known = call i1 @llvm.is.constant.i32(i32 %x)
  %size = call i64 @llvm.objectsize.i64.p0(ptr %slot, i1 false, i1 false, i1 false)
  %r = select i1 %known, i64 0, i64 %size
  ret i64 %r
}
