; RUN: not opt -S %s 2>&1 | FileCheck %s
; The operand and result types of instructions.

; CHECK: error: {{.*}}add needs integers
define void @f(float %x) {
  add float %x, %x
  ret void
}

; -----
; CHECK: error: {{.*}}fmul needs floats
define void @f(i8 %x) {
  fmul i8 %x, %x
  ret void
}

; -----
; CHECK: error: {{.*}}zext cannot convert
define void @f(i16 %x) {
  zext i16 %x to i8
  ret void
}

; -----
; CHECK: error: {{.*}}bitcast cannot convert
define void @f(<2 x i8> %x) {
  bitcast <2 x i8> %x to i32
  ret void
}

; -----
; CHECK: error: {{.*}}ptrtoaddr cannot convert
define void @f(ptr %p) {
  ptrtoaddr ptr %p to i32
  ret void
}

; -----
; CHECK: error: {{.*}}icmp needs integers or pointers
define void @f(float %x) {
  icmp eq float %x, %x
  ret void
}

; -----
; CHECK: error: {{.*}}the condition of select
define void @f(<2 x i1> %c) {
  select <2 x i1> %c, i8 0, i8 1
  ret void
}

; -----
; CHECK: error: {{.*}}fast-math flags need
define void @f(i1 %c) {
  select nnan i1 %c, i8 0, i8 1
  ret void
}

; -----
; CHECK: error: {{.*}}invalid operands
define void @f(<2 x i8> %x) {
  shufflevector <2 x i8> %x, <2 x i8> %x, <1 x i32> <i32 4>
  ret void
}

; -----
; CHECK: error: {{.*}}does not have the type of its place
define void @f({ i8 } %x) {
  insertvalue { i8 } %x, i16 0, 0
  ret void
}

; -----
; CHECK: error: {{.*}}alloca needs a type that has a size
%hidden = type opaque
define void @f() {
  alloca %hidden
  ret void
}

; -----
; CHECK: error: {{.*}}load cannot have this ordering
define void @f(ptr %p) {
  load atomic i8, ptr %p release, align 1
  ret void
}

; -----
; CHECK: error: {{.*}}power of two bytes
define void @f(ptr %p) {
  store atomic i24 0, ptr %p monotonic, align 4
  ret void
}

; -----
; CHECK: error: {{.*}}cannot work on this type
define void @f(ptr %p) {
  atomicrmw add ptr %p, float 0.0 monotonic
  ret void
}

; -----
; CHECK: error: alloca needs a type that has a size
define void @f() {
  alloca { i8, <vscale x 2 x i8> }
  ret void
}
