; RUN: opt -S -passes=instcombine %s | FileCheck %s

declare void @show(i32)

; CHECK-LABEL: @no_amount_in_range_loses_a_bit(
; CHECK-NEXT: %one = shl nuw i32 1, %n
; CHECK: %ones = shl nsw i32 -1, %n
; CHECK: %top = lshr exact i32 -2147483648, %n
; CHECK: %two = shl i32 2, %n
define void @no_amount_in_range_loses_a_bit(i32 %n) {
  %one = shl i32 1, %n
  call void @show(i32 %one)
  %ones = shl i32 -1, %n
  call void @show(i32 %ones)
  %top = lshr i32 -2147483648, %n
  call void @show(i32 %top)
  %two = shl i32 2, %n
  call void @show(i32 %two)
  ret void
}

; CHECK-LABEL: @negative_amount_is_out_of_range(
; CHECK-NEXT: zext nneg i6 %a to i32
; CHECK-NEXT: zext i5 %b to i32
define i32 @negative_amount_is_out_of_range(i32 %x, i6 %a, i5 %b) {
  %first = zext i6 %a to i32
  %second = zext i5 %b to i32
  %down = lshr i32 %x, %first
  %up = shl i32 %down, %second
  ret i32 %up
}
