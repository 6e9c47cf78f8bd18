; RUN: opt -S -passes=reassociate %s | FileCheck %s

; CHECK-LABEL: @cancel(
; CHECK-NEXT: %all = add i32 %y, 5
; CHECK-NEXT: ret i32 %all
define i32 @cancel(i32 %x, i32 %y) {
  %left = add i32 %x, 8
  %right = add i32 %x, 3
  %middle = add i32 %left, %y
  %all = sub i32 %middle, %right
  ret i32 %all
}

; CHECK-LABEL: @common_factor(
; CHECK-NEXT: %[[SUM:.*]] = add i32 %a, %b
; CHECK-NEXT: %all = mul i32 %k, %[[SUM]]
define i32 @common_factor(i32 %k, i32 %a, i32 %b) {
  %left = mul i32 %a, %k
  %right = mul i32 %k, %b
  %all = add i32 %left, %right
  ret i32 %all
}

; CHECK-LABEL: @fourth_power(
; CHECK-NEXT: %two = mul i32 %x, %x
; CHECK-NEXT: %four = mul i32 %two, %two
define i32 @fourth_power(i32 %x) {
  %two = mul i32 %x, %x
  %three = mul i32 %two, %x
  %four = mul i32 %three, %x
  ret i32 %four
}

; What is known early is combined first. `nuw` holds in any order, and `nsw` alone does not.
; CHECK-LABEL: @flags(
; CHECK: %[[EARLY:.*]] = add nuw i8 %a, %b
; CHECK-NEXT: %unsigned = add nuw i8 %[[EARLY]], %late
; CHECK: %[[OTHER:.*]] = add i8 %a, %c
; CHECK-NEXT: %signed = add i8 %[[OTHER]], %later
define i8 @flags(i8 %a, i8 %b, i8 %c, ptr %p) {
  %late = load i8, ptr %p
  %part = add nuw i8 %late, %a
  %unsigned = add nuw i8 %part, %b
  store i8 %unsigned, ptr %p
  %later = load i8, ptr %p
  %share = add nsw i8 %later, %a
  %signed = add nsw i8 %share, %c
  ret i8 %signed
}

; CHECK-LABEL: @product_with_minus_one(
; CHECK: sub i8 0,
define i8 @product_with_minus_one(i8 range(i8 1, 9) %x) {
  %opposite = mul nuw i8 %x, -1
  ret i8 %opposite
}

; CHECK-LABEL: @masks(
; CHECK-NEXT: %all = and i8 %x, 6
define i8 @masks(i8 %x, i8 %y) {
  %low = and i8 %x, 3
  %odd = and i8 %x, 5
  %one = xor i8 %low, %y
  %other = xor i8 %odd, %y
  %all = xor i8 %one, %other
  ret i8 %all
}

; CHECK-LABEL: @shared_part_stays(
; CHECK-NEXT: %part = add i8 %x, 1
; CHECK: %all = add i8 %part, 2
define i8 @shared_part_stays(i8 %x, ptr %p) {
  %part = add i8 %x, 1
  store i8 %part, ptr %p
  %all = add i8 %part, 2
  ret i8 %all
}
