; RUN: opt -S -passes='cgscc(inline,function(instcombine)),globaldce' %s | FileCheck %s

; CHECK-NOT: @twice
define internal i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

; CHECK-LABEL: @from_the_leaves_up(
; CHECK-NEXT: shl i32 %x, 2
; CHECK-NEXT: ret i32
define i32 @from_the_leaves_up(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @forbidden() noinline {
  ret i32 2
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: call i32 @replaceable()
; CHECK-NEXT: call i32 @forbidden()
; CHECK-NEXT: call i32 @kept()
define i32 @kept() {
  %a = call i32 @replaceable()
  %b = call i32 @forbidden()
  %c = call i32 @kept()
  %d = add i32 %a, %b
  %e = add i32 %d, %c
  ret i32 %e
}
