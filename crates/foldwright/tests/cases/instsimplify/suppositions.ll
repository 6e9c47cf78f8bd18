; RUN: opt -S -passes=instsimplify %s | FileCheck %s
;
; Selects and junctions that a supposed condition settles, and logic that a truth table does.

; CHECK-LABEL: @step_of_nothing(
; CHECK: ret i8 %a
define i8 @step_of_nothing(i8 %x, i8 %n) {
  %c = icmp eq i8 %n, 0
  %a = shl nuw i8 %x, %n
  %r = select i1 %c, i8 %x, i8 %a
  ret i8 %r
}

; CHECK-LABEL: @other_factor_may_be_poison(
; CHECK: ret i8 %r
define i8 @other_factor_may_be_poison(i8 %x, i8 %y) {
  %c = icmp eq i8 %x, 0
  %a = mul i8 %x, %y
  %r = select i1 %c, i8 0, i8 %a
  ret i8 %r
}

; CHECK-LABEL: @other_factor_is_defined(
; CHECK: ret i8 %a
define i8 @other_factor_is_defined(i8 %x, i8 noundef %y) {
  %c = icmp eq i8 %x, 0
  %a = mul i8 %x, %y
  %r = select i1 %c, i8 0, i8 %a
  ret i8 %r
}

; CHECK-LABEL: @bit_already_set(
; CHECK: ret i8 %a
define i8 @bit_already_set(i8 %x) {
  %m = and i8 %x, 32
  %c = icmp eq i8 %m, 0
  %a = or i8 %x, 32
  %r = select i1 %c, i8 %a, i8 %x
  ret i8 %r
}

; CHECK-LABEL: @bit_must_not_be_set(
; CHECK: ret i8 %r
define i8 @bit_must_not_be_set(i8 %x) {
  %m = and i8 %x, 32
  %c = icmp eq i8 %m, 0
  %a = or disjoint i8 %x, 32
  %r = select i1 %c, i8 %a, i8 %x
  ret i8 %r
}

; CHECK-LABEL: @wrap_that_the_select_hides(
; CHECK: ret i8 %r
define i8 @wrap_that_the_select_hides(i8 %x) {
  %c = icmp eq i8 %x, 127
  %a = add nsw i8 %x, 1
  %r = select i1 %c, i8 -128, i8 %a
  ret i8 %r
}

; CHECK-LABEL: @equal_pointers_are_not_the_same(
; CHECK: ret ptr %r
define ptr @equal_pointers_are_not_the_same(ptr %p, ptr %q) {
  %c = icmp eq ptr %p, %q
  %r = select i1 %c, ptr %p, ptr %q
  ret ptr %r
}

; CHECK-LABEL: @equal_floats_may_differ_in_sign(
; CHECK: ret float %r
define float @equal_floats_may_differ_in_sign(float %x) {
  %c = fcmp oeq float %x, 0.0
  %r = select i1 %c, float 0.0, float %x
  ret float %r
}

; CHECK-LABEL: @equal_floats(
; CHECK: ret float %x
define float @equal_floats(float %x) {
  %c = fcmp oeq float %x, 5.0
  %r = select i1 %c, float 5.0, float %x
  ret float %r
}

; CHECK-LABEL: @zero_has_no_bits(
; CHECK: ret i1 %b
define i1 @zero_has_no_bits(i8 %x, i8 %y) {
  %a = icmp ne i8 %x, 0
  %m = mul i8 %y, %x
  %b = icmp ugt i8 %m, 6
  %r = and i1 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @second_half_may_be_poison(
; CHECK: ret i1 %r
define i1 @second_half_may_be_poison(i8 %x, i8 %y) {
  %a = icmp ne i8 %x, 0
  %m = mul i8 %y, %x
  %b = icmp ugt i8 %m, 6
  %r = select i1 %a, i1 %b, i1 false
  ret i1 %r
}

; CHECK-LABEL: @majority_of_two(
; CHECK: ret i8 %c
define i8 @majority_of_two(i8 %x, i8 %y, i8 %z) {
  %a = and i8 %x, %y
  %b = or i8 %y, %z
  %c = and i8 %b, %x
  %r = or i8 %a, %c
  ret i8 %r
}

; CHECK-LABEL: @logic_that_hides_poison(
; CHECK: ret i1 %r
define i1 @logic_that_hides_poison(i1 %x, i1 %y, i1 %z) {
  %a = and i1 %z, %x
  %b = and i1 %a, %y
  %r = select i1 %x, i1 %b, i1 false
  ret i1 %r
}

; Where the first test is false the second may still be true.
; CHECK-LABEL: @undef_is_not_chosen_for_what_stays(
; CHECK: and i1 %set, %positive
define i1 @undef_is_not_chosen_for_what_stays(i1 %set, i8 %x) {
  %chosen = select i1 %set, i8 %x, i8 undef
  %positive = icmp sgt i8 %chosen, 0
  %both = and i1 %set, %positive
  ret i1 %both
}
