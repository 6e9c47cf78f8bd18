; RUN: opt -S -passes=instcombine %s | FileCheck %s

declare void @show(i32)

; CHECK-LABEL: @commuted_and_vector(
; CHECK-NEXT: shl nuw <2 x i32> %x, splat (i32 3)
define <2 x i32> @commuted_and_vector(<2 x i32> %x) {
  %r = mul nuw <2 x i32> <i32 8, i32 poison>, %x
  ret <2 x i32> %r
}

; CHECK-LABEL: @wider_than_a_word(
; CHECK-NEXT: lshr i200 %x, 130
define i200 @wider_than_a_word(i200 %x) {
  %r = udiv i200 %x, 1361129467683753853853498429727072845824
  ret i200 %r
}

; CHECK-LABEL: @scalar_condition_on_vectors(
; CHECK-NEXT: select i1 %c, <2 x i8> %x, <2 x i8> %z
define <2 x i8> @scalar_condition_on_vectors(i1 %c, <2 x i8> %x, <2 x i8> %y, <2 x i8> %z) {
  %inner = select i1 %c, <2 x i8> %x, <2 x i8> %y
  %r = select i1 %c, <2 x i8> %inner, <2 x i8> %z
  ret <2 x i8> %r
}

; CHECK-LABEL: @unused_bits_lose_their_flags(
; CHECK-NEXT: %sum = add i32 %x, %y
; CHECK-NEXT: and i32 %sum, 15
define i32 @unused_bits_lose_their_flags(i32 %x, i32 %y) {
  %high = or i32 %x, 240
  %sum = add nuw i32 %high, %y
  %r = and i32 %sum, 15
  ret i32 %r
}

; CHECK-LABEL: @masked_complement_settles(
; CHECK-NEXT: [[MASKED:%.*]] = and i32 %x, 12
; CHECK-NEXT: xor i32 [[MASKED]], 12
define i32 @masked_complement_settles(i32 %x) {
  %flipped = xor i32 %x, -1
  %r = and i32 %flipped, 12
  ret i32 %r
}

; CHECK-LABEL: @flags_are_inferred(
; CHECK: add nuw nsw i32
define i32 @flags_are_inferred(i8 %x, i16 %y) {
  %a = zext i8 %x to i32
  %b = zext i16 %y to i32
  %r = add i32 %a, %b
  ret i32 %r
}

; CHECK-LABEL: @computed_narrowly(
; CHECK-NEXT: %product = mul i8 %x, %y
; CHECK-NEXT: %sum = add i8 %product, 7
; CHECK-NEXT: ret i8 %sum
define i8 @computed_narrowly(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = sext i8 %y to i32
  %product = mul i32 %a, %b
  %sum = add i32 %product, 263
  %r = trunc i32 %sum to i8
  ret i8 %r
}

; CHECK-LABEL: @two_bounds(
; CHECK-NEXT: [[MOVED:%.*]] = add i8 %x, -48
; CHECK-NEXT: icmp ult i8 [[MOVED]], 10
define i1 @two_bounds(i8 %x) {
  %above = icmp sge i8 %x, 48
  %below = icmp sle i8 %x, 57
  %r = select i1 %above, i1 %below, i1 false
  ret i1 %r
}

; CHECK-LABEL: @bound_of_an_extended_value(
; CHECK-NEXT: [[MOVED:%.*]] = add i8 %x, -97
; CHECK-NEXT: icmp ult i8 [[MOVED]], 26
define i1 @bound_of_an_extended_value(i8 %x) {
  %wide = sext i8 %x to i32
  %moved = add i32 %wide, -97
  %r = icmp ult i32 %moved, 26
  ret i1 %r
}

; CHECK-LABEL: @bound_with_one_value(
; CHECK-NEXT: icmp eq i32 %x, 0
define i1 @bound_with_one_value(i32 %x) {
  %r = icmp ult i32 %x, 1
  ret i1 %r
}

; CHECK-LABEL: @inverted_with_its_users(
; CHECK-NEXT: %differ = icmp eq i32 %x, %y
; CHECK-NEXT: select i1 %differ, i32 %b, i32 %a, !prof [[WEIGHTS:![0-9]+]]
define i32 @inverted_with_its_users(i32 %x, i32 %y, i32 %a, i32 %b) {
  %differ = icmp ne i32 %x, %y
  %r = select i1 %differ, i32 %a, i32 %b, !prof !0
  ret i32 %r
}

; CHECK-LABEL: @junction_is_inverted(
; CHECK-NEXT: %1 = icmp ne i32 %x, 0
; CHECK-NEXT: %both = select i1 %c, i1 true, i1 %1
; CHECK-NEXT: select i1 %both, i32 %b, i32 %a
define i32 @junction_is_inverted(i1 %c, i32 %x, i32 %a, i32 %b) {
  %not = xor i1 %c, true
  %zero = icmp eq i32 %x, 0
  %both = select i1 %not, i1 %zero, i1 false
  %r = select i1 %both, i32 %a, i32 %b
  ret i32 %r
}

; For the tested value the product is poison, so it loses its flag.
; CHECK-LABEL: @special_case_avoids_overflow(
; CHECK-NEXT: %triple = mul i8 %x, 3
; CHECK-NEXT: ret i8 %triple
define i8 @special_case_avoids_overflow(i8 %x) {
  %is_large = icmp eq i8 %x, 100
  %triple = mul nsw i8 %x, 3
  %r = select i1 %is_large, i8 44, i8 %triple
  ret i8 %r
}

; CHECK-LABEL: @pushed_into_a_select(
; CHECK-NEXT: [[SUM:%.*]] = add i32 %x, 5
; CHECK-NEXT: select i1 %c, i32 8, i32 [[SUM]]
define i32 @pushed_into_a_select(i1 %c, i32 %x) {
  %chosen = select i1 %c, i32 3, i32 %x
  %r = add i32 %chosen, 5
  ret i32 %r
}

; CHECK-LABEL: @special_case_agrees(
; CHECK-NEXT: %triple = mul i32 %x, 3
; CHECK-NEXT: ret i32 %triple
define i32 @special_case_agrees(i32 %x) {
  %is_two = icmp eq i32 %x, 2
  %triple = mul i32 %x, 3
  %r = select i1 %is_two, i32 6, i32 %triple
  ret i32 %r
}

; CHECK-LABEL: @bytes_are_reversed(
; CHECK-NEXT: call i32 @llvm.bswap.i32(i32 %x)
; CHECK-NEXT: ret
define i32 @bytes_are_reversed(i32 %x) {
  %a = shl i32 %x, 24
  %b0 = and i32 %x, 65280
  %b = shl i32 %b0, 8
  %c0 = lshr i32 %x, 8
  %c = and i32 %c0, 65280
  %d = lshr i32 %x, 24
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %r = or i32 %abc, %d
  ret i32 %r
}

; CHECK-LABEL: @sum_cannot_overflow(
; CHECK-NEXT: ret i1 false
define i1 @sum_cannot_overflow(i8 %x, i8 %y) {
  %a = zext i8 %x to i32
  %b = zext i8 %y to i32
  %pair = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %a, i32 %b)
  %r = extractvalue { i32, i1 } %pair, 1
  ret i1 %r
}

; CHECK-LABEL: @only_the_overflow_is_used(
; CHECK-NEXT: icmp ugt i8 %x, 25
define i1 @only_the_overflow_is_used(i8 %x) {
  %pair = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 %x, i8 10)
  %r = extractvalue { i8, i1 } %pair, 1
  ret i1 %r
}

; CHECK-LABEL: @assumed(
; CHECK-NEXT: %p = load ptr, ptr %cell, align 8, !nonnull
; CHECK-NEXT: ret ptr %p
define ptr @assumed(ptr %cell) {
  %p = load ptr, ptr %cell
  %set = icmp ne ptr %p, null
  call void @llvm.assume(i1 %set)
  ret ptr %p
}

; CHECK-LABEL: @one_lane(
; CHECK-NEXT: [[LANE:%.*]] = extractelement <2 x i8> %v, i64 1
; CHECK-NEXT: add i8 [[LANE]], 4
define i8 @one_lane(<2 x i8> %v) {
  %sum = add <2 x i8> %v, <i8 3, i8 4>
  %r = extractelement <2 x i8> %sum, i32 1
  ret i8 %r
}

; CHECK: [[WEIGHTS]] = !{!"branch_weights", i32 1, i32 9}
!0 = !{!"branch_weights", i32 9, i32 1}
