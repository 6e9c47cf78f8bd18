; RUN: opt -S -passes=instsimplify %s | FileCheck %s
;
; Results that follow from the classes of floats, and constrained arithmetic.

; CHECK-LABEL: @root_is_not_below_zero(
; CHECK: ret i1 false
define i1 @root_is_not_below_zero(double %x) {
  %a = call double @llvm.sqrt.f64(double %x)
  %r = fcmp olt double %a, -3.0
  ret i1 %r
}

; CHECK-LABEL: @root_may_be_nan(
; CHECK: ret i1 %r
define i1 @root_may_be_nan(double %x) {
  %a = call double @llvm.sqrt.f64(double %x)
  %r = fcmp oge double %a, -3.0
  ret i1 %r
}

; CHECK-LABEL: @assumed_class(
; CHECK: ret i1 false
define i1 @assumed_class(float %x) {
  %a = call float @llvm.fabs.f32(float %x)
  %c = fcmp ogt float %a, 8.0
  call void @llvm.assume(i1 %c)
  %r = call i1 @llvm.is.fpclass.f32(float %x, i32 243)
  ret i1 %r
}

; CHECK-LABEL: @subnormal_is_not_zero(
; CHECK: ret i1 false
define i1 @subnormal_is_not_zero(float nofpclass(zero) %x) {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}

; CHECK-LABEL: @subnormal_is_read_as_zero(
; CHECK: ret i1 %r
define i1 @subnormal_is_read_as_zero(float nofpclass(zero) %x) "denormal-fp-math"="preserve-sign" {
  %r = fcmp oeq float %x, 0.0
  ret i1 %r
}

; CHECK-LABEL: @narrow_integer_is_finite(
; CHECK: ret half 0xH0000
define half @narrow_integer_is_finite(i8 %n) {
  %a = uitofp i8 %n to half
  %r = fmul half %a, 0.0
  ret half %r
}

; CHECK-LABEL: @wide_integer_may_overflow(
; CHECK: ret half %r
define half @wide_integer_may_overflow(i16 %n) {
  %a = uitofp i16 %n to half
  %r = fmul half %a, 0.0
  ret half %r
}

; CHECK-LABEL: @nan_may_have_a_sign(
; CHECK: ret float %r
define float @nan_may_have_a_sign(float %x) {
  %a = call float @llvm.exp.f32(float %x)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

; CHECK-LABEL: @number_has_no_sign(
; CHECK: ret float %a
define float @number_has_no_sign(float nofpclass(nan) %x) {
  %a = call float @llvm.exp.f32(float %x)
  %r = call float @llvm.fabs.f32(float %a)
  ret float %r
}

; CHECK-LABEL: @minimum_passes_nan(
; CHECK: ret float %r
define float @minimum_passes_nan(float %x) {
  %r = call float @llvm.minimum.f32(float %x, float 0xFFF0000000000000)
  ret float %r
}

; CHECK-LABEL: @minimum_number_does_not(
; CHECK: ret float 0xFFF0000000000000
define float @minimum_number_does_not(float %x) {
  %r = call float @llvm.minimumnum.f32(float %x, float 0xFFF0000000000000)
  ret float %r
}

; CHECK-LABEL: @whole_already(
; CHECK: ret float %b
define float @whole_already(float %x) {
  %a = call float @llvm.ceil.f32(float %x)
  %b = fneg float %a
  %r = call float @llvm.rint.f32(float %b)
  ret float %r
}

; CHECK-LABEL: @stated_direction(
; CHECK: ret float 0x3FD5555540000000
define float @stated_direction() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @inexact_must_be_raised(
; CHECK: ret float %r
define float @inexact_must_be_raised() strictfp {
  %r = call float @llvm.experimental.constrained.fdiv.f32(float 1.0, float 3.0, metadata !"round.downward", metadata !"fpexcept.strict") strictfp
  ret float %r
}

; CHECK-LABEL: @direction_decides_sign_of_zero(
; CHECK: ret float %r
define float @direction_decides_sign_of_zero() strictfp {
  %r = call float @llvm.experimental.constrained.fsub.f32(float 6.0, float 6.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @negative_zero_added_downward(
; CHECK: ret float %r
define float @negative_zero_added_downward(float %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float -0.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}

; CHECK-LABEL: @positive_zero_added_downward(
; CHECK: ret float %x
define float @positive_zero_added_downward(float %x) strictfp {
  %r = call float @llvm.experimental.constrained.fadd.f32(float %x, float 0.0, metadata !"round.downward", metadata !"fpexcept.ignore") strictfp
  ret float %r
}
