; RUN: opt -S -passes=instcombine -data-layout=e %s | FileCheck %s --check-prefix=LITTLE
; RUN: opt -S -passes=instcombine -data-layout=E-p:32:32 %s | FileCheck %s --check-prefix=BIG
@mixed = constant { i8, i16, [2 x i8], ptr } { i8 1, i16 u0x0203, [2 x i8] c"\04\05", ptr @mixed }
@zeros = constant [64 x i32] zeroinitializer
@replaceable = weak constant i32 1

; LITTLE-LABEL: @across_fields(
; LITTLE-NEXT:   ret i32 84148739
; BIG-LABEL: @across_fields(
; BIG-NEXT:   ret i32 33752069
define i32 @across_fields() {
  %v = load i32, ptr getelementptr (i8, ptr @mixed, i64 2)
  ret i32 %v
}

; LITTLE-LABEL: @pointer_field(
; LITTLE-NEXT:   ret ptr @mixed
; BIG-LABEL: @pointer_field(
; BIG-NEXT:   ret ptr @mixed
define ptr @pointer_field() {
  %v = load ptr, ptr getelementptr (i8, ptr @mixed, i64 8)
  ret ptr %v
}

; LITTLE-LABEL: @anywhere_in_zeros(
; LITTLE-NEXT:   ret float 0.000000e+00
; BIG-LABEL: @anywhere_in_zeros(
; BIG-NEXT:   ret float 0.000000e+00
define float @anywhere_in_zeros(i32 %i) {
  %p = getelementptr i32, ptr @zeros, i32 %i
  %v = load float, ptr %p
  ret float %v
}

; The linker may choose another definition.
; LITTLE-LABEL: @weak_stays(
; LITTLE-NEXT:   %v = load i32, ptr @replaceable, align 4
; LITTLE-NEXT:   ret i32 %v
; BIG-LABEL: @weak_stays(
; BIG-NEXT:   %v = load i32, ptr @replaceable, align 4
; BIG-NEXT:   ret i32 %v
define i32 @weak_stays() {
  %v = load i32, ptr @replaceable
  ret i32 %v
}

@no_integer_bit = constant i80 u0x3FFF0000000000000001

; The text of that float would have other bits.
; LITTLE-LABEL: @unspellable(
; LITTLE-NEXT: load x86_fp80
define x86_fp80 @unspellable() {
  %x = load x86_fp80, ptr @no_integer_bit
  ret x86_fp80 %x
}
