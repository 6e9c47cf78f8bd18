; RUN: opt -S -passes=instcombine %s | FileCheck %s

; CHECK-LABEL: @swap_of_low_half(
; CHECK-NEXT: trunc i32 %x to i16
; CHECK-NEXT: @llvm.bswap.i16
; CHECK-NEXT: zext i16
; CHECK-NEXT: ret
define i32 @swap_of_low_half(i32 %x) {
  %down = lshr i32 %x, 8
  %low = and i32 %down, 255
  %byte = and i32 %x, 255
  %high = shl i32 %byte, 8
  %r = or i32 %high, %low
  ret i32 %r
}

; CHECK-LABEL: @bytes_of_two_values(
; CHECK-NOT: bswap
; CHECK: ret
define i32 @bytes_of_two_values(i32 %x, i32 %y) {
  %down = lshr i32 %x, 8
  %low = and i32 %down, 255
  %byte = and i32 %y, 255
  %high = shl i32 %byte, 8
  %r = or i32 %high, %low
  ret i32 %r
}

; CHECK-LABEL: @reversal_in_rounds(
; CHECK-NEXT: @llvm.bitreverse.i4(i4 %x)
; CHECK-NEXT: ret
define i4 @reversal_in_rounds(i4 %x) {
  %a = lshr i4 %x, 2
  %b = shl i4 %x, 2
  %pairs = or i4 %a, %b
  %c = lshr i4 %pairs, 1
  %even = and i4 %c, 5
  %d = and i4 %pairs, 5
  %odd = shl i4 %d, 1
  %r = or i4 %even, %odd
  ret i4 %r
}

; CHECK-LABEL: @logic_between_swaps(
; CHECK-NEXT: xor i32 %x, 16777216
; CHECK-NEXT: ret
define i32 @logic_between_swaps(i32 %x) {
  %a = call i32 @llvm.bswap.i32(i32 %x)
  %b = xor i32 %a, 1
  %r = call i32 @llvm.bswap.i32(i32 %b)
  ret i32 %r
}

; CHECK-LABEL: @rotation_of_a_promoted_byte(
; CHECK-NEXT: trunc i32 %n to i8
; CHECK-NEXT: @llvm.fshr.i8(i8 %x, i8 %x,
; CHECK-NEXT: ret
define i8 @rotation_of_a_promoted_byte(i8 %x, i32 %n) {
  %wide = zext i8 %x to i32
  %right = and i32 %n, 7
  %minus = sub i32 64, %n
  %left = and i32 %minus, 7
  %a = lshr i32 %wide, %right
  %b = shl i32 %wide, %left
  %both = or i32 %a, %b
  %r = trunc i32 %both to i8
  ret i8 %r
}

; By zero this doubles its value.
; CHECK-LABEL: @sum_is_no_rotation(
; CHECK-NOT: fsh
; CHECK: ret
define i32 @sum_is_no_rotation(i32 %x, i32 %n) {
  %left = and i32 %n, 31
  %minus = sub i32 0, %n
  %right = and i32 %minus, 31
  %a = shl i32 %x, %left
  %b = lshr i32 %x, %right
  %r = add i32 %a, %b
  ret i32 %r
}

; By 8 this gives `y`, where a funnel shift gives `x`.
; CHECK-LABEL: @promoted_funnel_by_its_width(
; CHECK-NOT: fsh
; CHECK: ret
define i8 @promoted_funnel_by_its_width(i8 %x, i8 %y, i32 %n) {
  %high = zext i8 %x to i32
  %low = zext i8 %y to i32
  %rest = sub i32 8, %n
  %a = shl i32 %high, %n
  %b = lshr i32 %low, %rest
  %both = or i32 %a, %b
  %r = trunc i32 %both to i8
  ret i8 %r
}

; CHECK-LABEL: @guarded_funnel(
; CHECK-NEXT: [[LOW:%.*]] = freeze i24 %y
; CHECK-NEXT: @llvm.fshl.i24(i24 %x, i24 [[LOW]], i24 %n)
; CHECK-NEXT: ret
define i24 @guarded_funnel(i24 %x, i24 %y, i24 %n) {
  %rest = sub i24 24, %n
  %a = shl i24 %x, %n
  %b = lshr i24 %y, %rest
  %both = or i24 %a, %b
  %none = icmp eq i24 %n, 0
  %r = select i1 %none, i24 %x, i24 %both
  ret i24 %r
}

; CHECK-LABEL: @guard_of_the_other_half(
; CHECK: select
define i8 @guard_of_the_other_half(i8 %x, i8 %y, i8 %n) {
  %both = call i8 @llvm.fshl.i8(i8 %x, i8 %y, i8 %n)
  %none = icmp eq i8 %n, 0
  %r = select i1 %none, i8 %y, i8 %both
  ret i8 %r
}

; CHECK-LABEL: @undefined_half(
; CHECK-NEXT: lshr i8 %x, 5
define i8 @undefined_half(i8 %x) {
  %r = call i8 @llvm.fshl.i8(i8 undef, i8 %x, i8 3)
  ret i8 %r
}
