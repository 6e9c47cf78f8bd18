; RUN: opt -S -passes=instcombine %s | FileCheck %s

target datalayout = "n8:16:32:64"

; CHECK-LABEL: @through_a_shift_by_any_amount(
; CHECK-NEXT: %up = shl i32 %x, %n
; CHECK-NEXT: and i32 %up, 255
define i32 @through_a_shift_by_any_amount(i32 %x, i32 %n) {
  %low = and i32 %x, 4095
  %up = shl nuw i32 %low, %n
  %r = and i32 %up, 255
  ret i32 %r
}

; CHECK-LABEL: @quotient_loses_exactness(
; CHECK-NEXT: udiv i32 %x, 24
define i32 @quotient_loses_exactness(i32 %x) {
  %high = and i32 %x, -8
  %r = udiv exact i32 %high, 24
  ret i32 %r
}

; CHECK-LABEL: @quotient_reads_that_bit(
; CHECK-NEXT: and i32 %x, -16
define i32 @quotient_reads_that_bit(i32 %x) {
  %high = and i32 %x, -16
  %r = udiv i32 %high, 24
  ret i32 %r
}

; CHECK-LABEL: @low_bits_of_a_remainder(
; CHECK-NEXT: and i32 %x, 7
define i32 @low_bits_of_a_remainder(i32 %x) {
  %rest = srem i32 %x, 8
  %r = and i32 %rest, 7
  ret i32 %r
}

; CHECK-LABEL: @sign_of_a_remainder(
; CHECK-NEXT: srem
define i32 @sign_of_a_remainder(i32 %x) {
  %rest = srem i32 %x, 8
  %r = and i32 %rest, 15
  ret i32 %r
}

; CHECK-LABEL: @one_half_of_a_funnel(
; CHECK-NEXT: lshr i16 %y, 11
define i16 @one_half_of_a_funnel(i16 %x, i16 %y) {
  %both = call i16 @llvm.fshl.i16(i16 %x, i16 %y, i16 5)
  %r = and i16 %both, 21
  ret i16 %r
}

; CHECK-LABEL: @above_a_small_bound(
; CHECK-NEXT: lshr i8 %x, 3
define i8 @above_a_small_bound(i8 %x) {
  %most = call i8 @llvm.umax.i8(i8 %x, i8 7)
  %r = lshr i8 %most, 3
  ret i8 %r
}

; CHECK-LABEL: @average_of_bytes(
; CHECK: add nuw nsw i16
define i8 @average_of_bytes(i8 %x, i8 %y) {
  %a = zext i8 %x to i64
  %b = zext i8 %y to i64
  %sum = add i64 %a, %b
  %half = lshr i64 %sum, 1
  %r = trunc i64 %half to i8
  ret i8 %r
}

; CHECK-LABEL: @extension_as_an_amount(
; CHECK-NEXT: zext nneg i8 %n to i128
; CHECK: zext i8 %n to i129
define i129 @extension_as_an_amount(i128 %x, i129 %y, i8 %n, ptr %p) {
  %a = zext i8 %n to i128
  %first = shl i128 %x, %a
  store i128 %first, ptr %p
  %b = zext i8 %n to i129
  %second = shl i129 %y, %b
  ret i129 %second
}
