; RUN: opt -S -passes=reassociate %s | FileCheck %s

; CHECK-LABEL: @licensed(
; CHECK-NEXT: %all = fadd reassoc nsz float %x, 3.000000e+00
define float @licensed(float %x) {
  %part = fadd reassoc nsz float %x, 1.0
  %all = fadd fast float %part, 2.0
  ret float %all
}

; CHECK-LABEL: @one_step_unlicensed(
; CHECK-NEXT: %part = fadd reassoc float %x, 1.000000e+00
; CHECK-NEXT: %all = fadd fast float %part, 2.000000e+00
define float @one_step_unlicensed(float %x) {
  %part = fadd reassoc float %x, 1.0
  %all = fadd fast float %part, 2.0
  ret float %all
}

; CHECK-LABEL: @product_with_zero(
; CHECK-NEXT: fmul reassoc nsz float %x, 0.000000e+00
define float @product_with_zero(float %x, float %y) {
  %probe = fmul reassoc nsz float %x, 0.0
  %all = fadd reassoc nsz float %probe, %y
  ret float %all
}

; CHECK-LABEL: @sign_moves_out(
; CHECK-NEXT: %scaled = fdiv float %x, 3.000000e+00
; CHECK-NEXT: %all = fsub float %y, %scaled
define float @sign_moves_out(float %x, float %y) {
  %scaled = fdiv float %x, -3.0
  %all = fadd float %scaled, %y
  ret float %all
}
