; RUN: opt -S -passes=instcombine %s | FileCheck %s

declare void @show(i8)
declare i1 @more()

; CHECK-LABEL: @pushed_to_the_one_suspect(
; CHECK-NEXT: %a.fr = freeze i8 %a
; CHECK-NEXT: %product = mul i8 %a.fr, %b
; CHECK-NEXT: ret i8 %product
define i8 @pushed_to_the_one_suspect(i8 %a, i8 noundef %b) {
  %product = mul nsw i8 %a, %b
  %fixed = freeze i8 %product
  ret i8 %fixed
}

; CHECK-LABEL: @one_suspect_used_twice(
; CHECK-NEXT: %a.fr = freeze i8 %a
; CHECK-NEXT: %square = mul i8 %a.fr, %a.fr
define i8 @one_suspect_used_twice(i8 %a) {
  %square = mul i8 %a, %a
  %fixed = freeze i8 %square
  ret i8 %fixed
}

; CHECK-LABEL: @shared_then_pushed(
; CHECK-NEXT: %late = freeze i8 %b
; CHECK-NEXT: %a.fr = freeze i8 %a
; CHECK-NEXT: %gap = sub i8 %a.fr, %late
; CHECK-NEXT: call void @show(i8 %gap)
; CHECK-NEXT: ret i8 %late
define i8 @shared_then_pushed(i8 %a, i8 %b) {
  %gap = sub nuw i8 %a, %b
  %fixed = freeze i8 %gap
  call void @show(i8 %fixed)
  %late = freeze i8 %b
  ret i8 %late
}

; Branching on poison is undefined, so past a branch its condition is not poison.
; CHECK-LABEL: @needless_after_a_branch(
; CHECK-NOT: freeze
; CHECK: ret i1
define i1 @needless_after_a_branch(i1 %c, ptr %p) {
start:
  br i1 %c, label %store, label %done
store:
  store i8 0, ptr %p
  br label %done
done:
  %fixed = freeze i1 %c
  ret i1 %fixed
}

; CHECK-LABEL: @leaves_the_loop(
; CHECK: %first.fr = freeze i8 %first
; CHECK-NEXT: br label %loop
; CHECK: %next = add i8 %i, 3
; CHECK-NOT: freeze
define void @leaves_the_loop(i8 %first) {
start:
  br label %loop
loop:
  %i = phi i8 [ %first, %start ], [ %next, %loop ]
  %fixed = freeze i8 %i
  call void @show(i8 %fixed)
  %next = add nsw i8 %i, 3
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  ret void
}

; CHECK-LABEL: @one_value_for_all_users(
; CHECK-NEXT: call void @show(i8 0)
; CHECK-NEXT: ret i8 %x
define i8 @one_value_for_all_users(i8 %x) {
  %any = freeze i8 poison
  call void @show(i8 %any)
  %set = or i8 %x, %any
  ret i8 %set
}

; CHECK-LABEL: @lanes_are_filled(
; CHECK-NEXT: ret <3 x i8> <i8 7, i8 7, i8 9>
define <3 x i8> @lanes_are_filled() {
  %fixed = freeze <3 x i8> <i8 undef, i8 7, i8 9>
  ret <3 x i8> %fixed
}
