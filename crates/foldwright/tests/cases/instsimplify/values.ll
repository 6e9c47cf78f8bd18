; RUN: opt -S -passes=instsimplify %s | FileCheck %s

; CHECK-LABEL: @builds_nothing(
; CHECK-NEXT: %r = mul i8 %x, 8
define i8 @builds_nothing(i8 %x) {
  %r = mul i8 %x, 8
  ret i8 %r
}

; CHECK-LABEL: @constants_by_lane(
; CHECK-NEXT: ret <3 x i8> <i8 3, i8 poison, i8 -1>
define <3 x i8> @constants_by_lane() {
  %r = add nsw <3 x i8> <i8 1, i8 127, i8 -3>, splat (i8 2)
  ret <3 x i8> %r
}

; CHECK-LABEL: @huge_splat_is_not_spelled_out(
; CHECK-NEXT: ret <1000000000 x i8> splat (i8 5)
define <1000000000 x i8> @huge_splat_is_not_spelled_out() {
  %r = add <1000000000 x i8> splat (i8 2), splat (i8 3)
  ret <1000000000 x i8> %r
}

; CHECK-LABEL: @pair_of_constants(
; CHECK-NEXT: ret { i8, i1 } { i8 44, i1 true }
define { i8, i1 } @pair_of_constants() {
  %r = call { i8, i1 } @llvm.umul.with.overflow.i8(i8 100, i8 3)
  ret { i8, i1 } %r
}

; CHECK-LABEL: @divisor_with_a_zero_lane(
; CHECK-NEXT: ret <2 x i8> poison
define <2 x i8> @divisor_with_a_zero_lane(<2 x i8> %x) {
  %r = udiv <2 x i8> %x, <i8 3, i8 0>
  ret <2 x i8> %r
}

; CHECK-LABEL: @undef_is_chosen(
; CHECK-NEXT: ret i8 0
define i8 @undef_is_chosen(i8 %x) {
  %r = and i8 %x, undef
  ret i8 %r
}

; Poison may not take the place of undef.
; CHECK-LABEL: @undef_arm_is_kept(
; CHECK-NEXT: %r = select i1 %c, i8 %x, i8 undef
define i8 @undef_arm_is_kept(i1 %c, i8 %x) {
  %r = select i1 %c, i8 %x, i8 undef
  ret i8 %r
}

; CHECK-LABEL: @settled_by_a_branch(
; CHECK: within:
; CHECK-NEXT: ret i1 true
; CHECK: beyond:
; CHECK-NEXT: %unsettled = icmp ult i8 %x, 20
define i1 @settled_by_a_branch(i8 %x) {
start:
  %small = icmp ult i8 %x, 10
  br i1 %small, label %within, label %beyond
within:
  %settled = icmp slt i8 %x, 20
  ret i1 %settled
beyond:
  %unsettled = icmp ult i8 %x, 20
  ret i1 %unsettled
}

; CHECK-LABEL: @implied_half(
; CHECK-NEXT: %tight = icmp ult i8 %x, 5
; CHECK-NEXT: ret i1 %tight
define i1 @implied_half(i8 %x) {
  %loose = icmp ult i8 %x, 9
  %tight = icmp ult i8 %x, 5
  %r = and i1 %loose, %tight
  ret i1 %r
}

; CHECK-LABEL: @field_past_another(
; CHECK-NEXT: ret i8 %x
define i8 @field_past_another({ i8, i8 } %s, i8 %x, i8 %y) {
  %one = insertvalue { i8, i8 } %s, i8 %x, 0
  %two = insertvalue { i8, i8 } %one, i8 %y, 1
  %r = extractvalue { i8, i8 } %two, 0
  ret i8 %r
}

; CHECK-LABEL: @lane_through_a_shuffle(
; CHECK-NEXT: ret i8 %x
define i8 @lane_through_a_shuffle(i8 %x) {
  %first = insertelement <4 x i8> poison, i8 %x, i64 0
  %all = shufflevector <4 x i8> %first, <4 x i8> poison, <4 x i32> zeroinitializer
  %r = extractelement <4 x i8> %all, i64 2
  ret i8 %r
}

; The value is not defined on the path that brings poison.
; CHECK-LABEL: @phi_of_a_later_value(
; CHECK: %r = phi i8
define i8 @phi_of_a_later_value(i1 %c, ptr %p) {
start:
  br i1 %c, label %read, label %done
read:
  %x = load i8, ptr %p
  br label %done
done:
  %r = phi i8 [ poison, %start ], [ %x, %read ]
  ret i8 %r
}

; The new pointer may reach an object that lies just past the first one's.
; CHECK-LABEL: @pointer_through_a_number(
; CHECK: ret ptr %made
define ptr @pointer_through_a_number(ptr %p) {
  %number = ptrtoint ptr %p to i64
  %made = inttoptr i64 %number to ptr
  ret ptr %made
}

; No constant expression may index a scalable type.
; CHECK-LABEL: @scalable_step_from_null(
; CHECK-NEXT: %end = getelementptr <vscale x 2 x i8>, ptr null, i64 3
define ptr @scalable_step_from_null() {
  %end = getelementptr <vscale x 2 x i8>, ptr null, i64 3
  ret ptr %end
}
