; RUN: opt -S -passes=sroa -data-layout=e-n8:16:32 %s | FileCheck %s --check-prefix=LITTLE
; RUN: opt -S -passes=sroa -data-layout=E-n8:16:32 %s | FileCheck %s --check-prefix=BIG

; LITTLE-LABEL: @first_byte(
; LITTLE-NEXT:   ret i8 4
; BIG-LABEL: @first_byte(
; BIG-NEXT:   ret i8 1
define i8 @first_byte() {
  %s = alloca i32
  store i32 u0x01020304, ptr %s
  %v = load i8, ptr %s
  ret i8 %v
}

; The accesses overlap, so the slot is kept as the bits of one integer.
; LITTLE-LABEL: @widened(
; LITTLE-NEXT:   %1 = zext i16 %y to i32
; LITTLE-NEXT:   %2 = and i32 %x, -65536
; LITTLE-NEXT:   %3 = or i32 %2, %1
; LITTLE-NEXT:   %v = bitcast i32 %3 to float
; LITTLE-NEXT:   %r = bitcast float %v to i32
; LITTLE-NEXT:   ret i32 %r
; BIG-LABEL: @widened(
; BIG-NEXT:   %1 = zext i16 %y to i32
; BIG-NEXT:   %2 = shl i32 %1, 16
; BIG-NEXT:   %3 = and i32 %x, 65535
; BIG-NEXT:   %4 = or i32 %3, %2
; BIG-NEXT:   %v = bitcast i32 %4 to float
; BIG-NEXT:   %r = bitcast float %v to i32
; BIG-NEXT:   ret i32 %r
define i32 @widened(i32 %x, i16 %y) {
  %s = alloca i32
  call void @llvm.lifetime.start.p0(ptr %s)
  store i32 %x, ptr %s
  store i16 %y, ptr %s
  %v = load float, ptr %s
  %r = bitcast float %v to i32
  ret i32 %r
}

; LITTLE-LABEL: @joined(
; LITTLE-NEXT:   %1 = zext i8 %a to i16
; LITTLE-NEXT:   %2 = zext i8 %b to i16
; LITTLE-NEXT:   %3 = shl i16 %2, 8
; LITTLE-NEXT:   %v = or i16 %1, %3
; LITTLE-NEXT:   ret i16 %v
; BIG-LABEL: @joined(
; BIG-NEXT:   %1 = zext i8 %a to i16
; BIG-NEXT:   %2 = shl i16 %1, 8
; BIG-NEXT:   %3 = zext i8 %b to i16
; BIG-NEXT:   %v = or i16 %2, %3
; BIG-NEXT:   ret i16 %v
define i16 @joined(i8 %a, i8 %b) {
  %s = alloca [2 x i8]
  %p = getelementptr i8, ptr %s, i64 1
  store i8 %a, ptr %s
  store i8 %b, ptr %p
  %v = load i16, ptr %s
  ret i16 %v
}
