; RUN: opt -S -passes=instsimplify %s | FileCheck %s
;
; Intrinsics with no opcode of their own, library calls, loads and shuffles.

@table = constant [2 x i16] [i16 11, i16 22]
declare i32 @ilogb(double)
declare void @may_stop()

; CHECK-LABEL: @fixed_product_rounds_down(
; CHECK: ret i8 -8
define i8 @fixed_product_rounds_down() {
  %r = call i8 @llvm.smul.fix.i8(i8 -5, i8 6, i32 2)
  ret i8 %r
}

; CHECK-LABEL: @fixed_product_saturates(
; CHECK: ret i8 -1
define i8 @fixed_product_saturates() {
  %r = call i8 @llvm.umul.fix.sat.i8(i8 100, i8 50, i32 3)
  ret i8 %r
}

; CHECK-LABEL: @least_factor_is_not_one(
; CHECK: ret i8 %r
define i8 @least_factor_is_not_one(i8 %x) {
  %r = call i8 @llvm.smul.fix.i8(i8 %x, i8 -128, i32 7)
  ret i8 %r
}

; CHECK-LABEL: @lanes_near_the_top(
; CHECK: ret <4 x i1> <i1 true, i1 true, i1 false, i1 false>
define <4 x i1> @lanes_near_the_top() {
  %r = call <4 x i1> @llvm.get.active.lane.mask.v4i1.i8(i8 253, i8 255)
  ret <4 x i1> %r
}

; CHECK-LABEL: @interleaved(
; CHECK: ret <4 x i8> <i8 7, i8 3, i8 8, i8 4>
define <4 x i8> @interleaved() {
  %r = call <4 x i8> @llvm.vector.interleave2.v4i8(<2 x i8> <i8 7, i8 8>, <2 x i8> <i8 3, i8 4>)
  ret <4 x i8> %r
}

; CHECK-LABEL: @stated_scale(
; CHECK: ret i16 4
define i16 @stated_scale() vscale_range(4,4) {
  %r = call i16 @llvm.vscale.i16()
  ret i16 %r
}

; CHECK-LABEL: @unknown_scale(
; CHECK: ret i16 %r
define i16 @unknown_scale() vscale_range(2,4) {
  %r = call i16 @llvm.vscale.i16()
  ret i16 %r
}

; CHECK-LABEL: @rounded_away(
; CHECK: ret i64 -3
define i64 @rounded_away() {
  %r = call i64 @llvm.lround.i64.f64(double -2.5)
  ret i64 %r
}

; CHECK-LABEL: @rounded_out_of_range(
; CHECK: ret i32 %r
define i32 @rounded_out_of_range() {
  %r = call i32 @llvm.lround.i32.f64(double 1.0e12)
  ret i32 %r
}

; CHECK-LABEL: @exponent(
; CHECK: ret i32 5
define i32 @exponent() {
  %r = call i32 @ilogb(double 40.0)
  ret i32 %r
}

; CHECK-LABEL: @exponent_of_zero_sets_errno(
; CHECK: ret i32 %r
define i32 @exponent_of_zero_sets_errno() {
  %r = call i32 @ilogb(double 0.0)
  ret i32 %r
}

; CHECK-LABEL: @aligned_already(
; CHECK: ret ptr %p
define ptr @aligned_already(ptr align 16 %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -8)
  ret ptr %r
}

; CHECK-LABEL: @not_aligned_enough(
; CHECK: ret ptr %r
define ptr @not_aligned_enough(ptr align 16 %p) {
  %r = call ptr @llvm.ptrmask.p0.i64(ptr %p, i64 -32)
  ret ptr %r
}

; CHECK-LABEL: @load_past_the_end(
; CHECK: ret i16 poison
define i16 @load_past_the_end() {
  %p = getelementptr i8, ptr @table, i64 4
  %r = load i16, ptr %p
  ret i16 %r
}

; CHECK-LABEL: @masked_load(
; CHECK: ret <2 x i16> <i16 22, i16 9>
define <2 x i16> @masked_load() {
  %p = getelementptr i8, ptr @table, i64 2
  %r = call <2 x i16> @llvm.masked.load.v2i16.p0(ptr %p, <2 x i1> <i1 true, i1 false>, <2 x i16> splat (i16 9))
  ret <2 x i16> %r
}

; CHECK-LABEL: @rotated_all_the_way(
; CHECK: ret <3 x i8> %v
define <3 x i8> @rotated_all_the_way(<3 x i8> %v) {
  %a = shufflevector <3 x i8> %v, <3 x i8> poison, <3 x i32> <i32 1, i32 2, i32 0>
  %r = shufflevector <3 x i8> %a, <3 x i8> poison, <3 x i32> <i32 2, i32 0, i32 1>
  ret <3 x i8> %r
}

; CHECK-LABEL: @rotated_twice(
; CHECK: ret <3 x i8> %r
define <3 x i8> @rotated_twice(<3 x i8> %v) {
  %a = shufflevector <3 x i8> %v, <3 x i8> poison, <3 x i32> <i32 1, i32 2, i32 0>
  %r = shufflevector <3 x i8> %a, <3 x i8> poison, <3 x i32> <i32 1, i32 2, i32 0>
  ret <3 x i8> %r
}

; CHECK-LABEL: @frozen_address_in_use(
; CHECK: ret ptr %p
define ptr @frozen_address_in_use(ptr %p) {
  %r = freeze ptr %p
  store i8 0, ptr %p
  ret ptr %r
}

; CHECK-LABEL: @use_may_not_be_reached(
; CHECK: ret ptr %r
define ptr @use_may_not_be_reached(ptr %p) {
  %r = freeze ptr %p
  call void @may_stop()
  store i8 0, ptr %p
  ret ptr %r
}
