; RUN: opt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @negation_sinks(
; CHECK-NEXT: sub i8 %y, %x
; CHECK-NEXT: mul i8
; CHECK-NEXT: ret i8
define i8 @negation_sinks(i8 %x, i8 %y, i8 %z) {
  %d = sub i8 %x, %y
  %m = mul i8 %d, %z
  %n = sub i8 0, %m
  ret i8 %n
}

; CHECK-LABEL: @two_tests_are_one_range(
; CHECK-NEXT: add i8 %x, -3
; CHECK-NEXT: icmp ult i8 %{{.*}}, 7
; CHECK-NEXT: ret i1
define i1 @two_tests_are_one_range(i8 %x) {
  %low = icmp sgt i8 %x, 2
  %high = icmp slt i8 %x, 10
  %both = and i1 %low, %high
  ret i1 %both
}

; CHECK-LABEL: @saturates(
; CHECK-NEXT: call i8 @llvm.usub.sat.i8(i8 %x, i8 %y)
define i8 @saturates(i8 %x, i8 %y) {
  %more = icmp ugt i8 %x, %y
  %d = sub i8 %x, %y
  %r = select i1 %more, i8 %d, i8 0
  ret i8 %r
}

; CHECK-LABEL: @lane_is_computed_alone(
; CHECK-NEXT: extractelement <4 x i8> %v, i64 2
; CHECK-NEXT: add i8 %{{.*}}, 3
define i8 @lane_is_computed_alone(<4 x i8> %v) {
  %sum = add <4 x i8> %v, <i8 1, i8 2, i8 3, i8 4>
  %lane = extractelement <4 x i8> %sum, i64 2
  ret i8 %lane
}

; CHECK-LABEL: @reversed_twice(
; CHECK-NEXT: ret <2 x i8> %v
define <2 x i8> @reversed_twice(<2 x i8> %v) {
  %once = shufflevector <2 x i8> %v, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  %twice = shufflevector <2 x i8> %once, <2 x i8> poison, <2 x i32> <i32 1, i32 0>
  ret <2 x i8> %twice
}

; CHECK-LABEL: @only_an_exact_reciprocal(
; CHECK-NEXT: fmul float %x, 2.500000e-01
; CHECK-NEXT: fdiv float %{{.*}}, 3.000000e+00
define float @only_an_exact_reciprocal(float %x) {
  %quarter = fdiv float %x, 4.0
  %third = fdiv float %quarter, 3.0
  ret float %third
}

; CHECK-LABEL: @class_is_a_comparison(
; CHECK-NEXT: fcmp uno float %x, 0.000000e+00
define i1 @class_is_a_comparison(float %x) {
  %is_nan = call i1 @llvm.is.fpclass.f32(float %x, i32 3)
  ret i1 %is_nan
}

; The second test may be poison where the first is false.
; CHECK-LABEL: @guarded_test_stays_guarded(
; CHECK: select i1 %a, i1 %b, i1 false
define i1 @guarded_test_stays_guarded(i1 %a, i1 %b) {
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; Two uses of `undef` need not agree, so the lowest bit may be set.
; CHECK-LABEL: @odd_offset_of_itself(
; CHECK: call range(i8 0, 9) i8 @llvm.cttz
define i8 @odd_offset_of_itself(i8 %x) {
  %other = add i8 %x, 3
  %both = and i8 %x, %other
  %zeros = call i8 @llvm.cttz.i8(i8 %both, i1 false)
  ret i8 %zeros
}

; The target may hold poison, and `undef` is better than that.
; CHECK-LABEL: @copy_of_nothing(
; CHECK: call void @llvm.memcpy
define void @copy_of_nothing(ptr %target) {
  %slot = alloca [24 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %target, ptr %slot, i64 24, i1 false)
  ret void
}

; Each lane of a splat of `undef` could choose another arm.
; CHECK-LABEL: @one_condition_for_all_lanes(
; CHECK: select i1 %c,
define <2 x i8> @one_condition_for_all_lanes(<2 x i1> %truths, <2 x i8> %x, <2 x i8> %y) {
  %c = extractelement <2 x i1> %truths, i64 1
  %r = select i1 %c, <2 x i8> %x, <2 x i8> %y
  ret <2 x i8> %r
}

; Each arm has a zero lane, yet the select can take the other lane of both.
; CHECK-LABEL: @divisor_from_both_arms(
; CHECK: udiv
define <2 x i8> @divisor_from_both_arms(<2 x i1> %c) {
  %divisor = select <2 x i1> %c, <2 x i8> <i8 0, i8 3>, <2 x i8> <i8 5, i8 0>
  %r = udiv <2 x i8> <i8 50, i8 60>, %divisor
  ret <2 x i8> %r
}

; The second lane is 9 even if the condition is poison.
; CHECK-LABEL: @lane_beside_select(
; CHECK: %r = {{shufflevector|insertelement}}
define <2 x i8> @lane_beside_select(i1 %c, <2 x i8> %x) {
  %chosen = select i1 %c, <2 x i8> <i8 1, i8 2>, <2 x i8> %x
  %r = shufflevector <2 x i8> %chosen, <2 x i8> <i8 9, i8 9>, <2 x i32> <i32 1, i32 2>
  ret <2 x i8> %r
}

; What is stored and what is returned must agree on the sign of a zero.
; CHECK-LABEL: @shared_choice_of_sign(
; CHECK: shufflevector <2 x float> %a,
define <2 x float> @shared_choice_of_sign(<2 x float> %x, <2 x float> %y, ptr %p) {
  %a = fneg nsz <2 x float> %x
  store <2 x float> %a, ptr %p
  %b = fneg nsz <2 x float> %y
  %r = shufflevector <2 x float> %a, <2 x float> %b, <2 x i32> <i32 0, i32 2>
  ret <2 x float> %r
}
