; RUN: not opt -S %s 2>&1 | FileCheck %s
; What intrinsics ask of their calls.

; CHECK: error: {{.*}}cannot have this type
declare i8 @llvm.smax.i8(i8, i16)
define void @f() {
  call i8 @llvm.smax.i8(i8 1, i16 2)
  ret void
}

; -----
; CHECK: error: {{.*}}argument 1 is 'immarg'
define void @f(i1 %c) {
  call i8 @llvm.abs.i8(i8 1, i1 %c)
  ret void
}

; -----
; CHECK: error: {{.*}}it has no address
@table = global [1 x ptr] [ptr @llvm.trap]
declare void @llvm.trap()

; -----
; CHECK: error: {{.*}}cannot be defined
define void @llvm.mine() {
  ret void
}

; -----
; CHECK: error: {{.*}}even number of bytes
define void @f() {
  call i24 @llvm.bswap.i24(i24 1)
  ret void
}

; -----
; CHECK: error: {{.*}}needs an alloca or poison
define void @f(ptr %p) {
  call void @llvm.lifetime.start.p0(ptr %p)
  ret void
}

; -----
; CHECK: error: {{.*}}needs a variadic function
define void @f(ptr %p) {
  call void @llvm.va_start.p0(ptr %p)
  ret void
}

; -----
; CHECK: error: {{.*}}"align" assumption
define void @f(ptr %p) {
  call void @llvm.assume(i1 true) [ "align"(ptr %p) ]
  ret void
}

; -----
; CHECK: error: {{.*}}goes past the end
define void @f(<4 x i8> %x) {
  call <2 x i8> @llvm.vector.extract(<4 x i8> %x, i64 4)
  ret void
}

; -----
; CHECK: error: {{.*}}a lane for each row and column
define void @f(<4 x i8> %x) {
  call <4 x i8> @llvm.matrix.transpose(<4 x i8> %x, i32 2, i32 3)
  ret void
}

; -----
; CHECK: error: {{.*}}expected a rounding mode
define void @f() {
  call float @llvm.experimental.constrained.sqrt(float 1.0, metadata !"up", metadata !"fpexcept.strict")
  ret void
}

; -----
; CHECK: error: {{.*}}must be returned at once
define void @f() {
  call void (...) @llvm.experimental.deoptimize() [ "deopt"() ]
  unreachable
}

; -----
; A call with the types and attributes of a sound one before it.
; CHECK: error: {{.*}}argument 1 is 'immarg'
define void @f(i1 %c) {
  call i8 @llvm.abs.i8(i8 1, i1 true)
  call i8 @llvm.abs.i8(i8 1, i1 %c)
  ret void
}
