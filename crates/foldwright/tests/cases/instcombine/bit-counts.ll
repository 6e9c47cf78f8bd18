; RUN: opt -S -passes=instcombine %s | FileCheck %s

; The stated range leaves out the count of zero.
; CHECK-LABEL: @width_for_equal_values(
; CHECK-NEXT: xor i64 %x, %y
; CHECK-NEXT: call range(i64 0, 65) i64 @llvm.cttz.i64(i64 %differing, i1 false)
; CHECK-NEXT: trunc
; CHECK-NEXT: ret
define i8 @width_for_equal_values(i64 %x, i64 %y) {
  %differing = xor i64 %x, %y
  %count = call range(i64 0, 64) i64 @llvm.cttz.i64(i64 %differing, i1 true)
  %byte = trunc i64 %count to i8
  %same = icmp eq i64 %y, %x
  %r = select i1 %same, i8 64, i8 %byte
  ret i8 %r
}

; CHECK-LABEL: @other_value_for_zero(
; CHECK: @llvm.ctlz.i16(i16 %x, i1 true)
; CHECK: select
define i16 @other_value_for_zero(i16 noundef %x) {
  %count = call i16 @llvm.ctlz.i16(i16 %x, i1 false)
  %none = icmp eq i16 %x, 0
  %r = select i1 %none, i16 -1, i16 %count
  ret i16 %r
}

; CHECK-LABEL: @undef_may_pass_the_guard(
; CHECK: @llvm.ctlz.i16(i16 %x, i1 false)
define i16 @undef_may_pass_the_guard(i16 %x) {
  %count = call i16 @llvm.ctlz.i16(i16 %x, i1 false)
  %none = icmp eq i16 %x, 0
  %r = select i1 %none, i16 -1, i16 %count
  ret i16 %r
}

; CHECK-LABEL: @next_power_of_two(
; CHECK-NEXT: add i16 %x, -1
; CHECK-NEXT: @llvm.ctlz.i16(i16 %less, i1 false)
; CHECK-NOT: select
; CHECK: ret
define i16 @next_power_of_two(i16 %x) {
  %less = add nsw i16 %x, -1
  %count = call i16 @llvm.ctlz.i16(i16 %less, i1 true)
  %bits = sub i16 16, %count
  %power = shl i16 1, %bits
  %small = icmp ult i16 %x, 2
  %r = select i1 %small, i16 1, i16 %power
  ret i16 %r
}

; CHECK-LABEL: @one_for_more_values(
; CHECK: select
define i16 @one_for_more_values(i16 %x) {
  %less = add i16 %x, -1
  %count = call i16 @llvm.ctlz.i16(i16 %less, i1 false)
  %bits = sub i16 16, %count
  %power = shl i16 1, %bits
  %small = icmp ult i16 %x, 5
  %r = select i1 %small, i16 1, i16 %power
  ret i16 %r
}

; CHECK-LABEL: @some_bit_is_set(
; CHECK-NEXT: tail call range(i8 1, 9) i8 @llvm.ctpop.i8(i8 %x)
define i8 @some_bit_is_set(i8 range(i8 1, 0) %x) {
  %turned = call i8 @llvm.bitreverse.i8(i8 %x)
  %r = tail call i8 @llvm.ctpop.i8(i8 %turned)
  ret i8 %r
}
