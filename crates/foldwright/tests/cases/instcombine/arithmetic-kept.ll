; RUN: opt -S -passes=instcombine %s | same-as %s

declare void @show(i8)

;; One freeze must not become two.
define i8 @two_suspects(i8 %a, i8 %b) {
  %sum = add nsw i8 %a, %b
  %fixed = freeze i8 %sum
  ret i8 %fixed
}

;; The shift is poison for a large amount, whatever its operands are.
define i8 @makes_its_own_poison(i8 noundef %a, i8 noundef %b) {
  %shifted = shl i8 %a, %b
  %fixed = freeze i8 %shifted
  ret i8 %fixed
}

;; The mask of a frozen poison may be anything.
define i8 @bits_of_a_frozen_value_are_unknown(i8 %a, i8 %b) {
  %low = lshr i8 15, %a
  %fixed = freeze i8 %low
  %r = and i8 %fixed, 15
  ret i8 %r
}

;; Another user needs the bits that this one does not.
define i8 @bits_are_used_elsewhere(i8 %x, i8 %y) {
  %high = or i8 %x, -16
  %sum = add i8 %high, %y
  call void @show(i8 %sum)
  %r = and i8 %sum, 15
  ret i8 %r
}

;; The second condition may be poison where the first is false.
define i1 @junction_hides_poison(i8 %x, i8 %y) {
  %first = icmp eq i8 %x, 0
  %second = icmp eq i8 %y, 0
  %r = select i1 %first, i1 %second, i1 false
  ret i1 %r
}

;; Dividing by the arm that is not chosen could be undefined.
define i8 @division_stays_after_the_select(i1 %c, i8 %x) {
  %chosen = select i1 %c, i8 5, i8 %x
  %r = udiv i8 100, %chosen
  ret i8 %r
}

;; The call may not return, so the assumption says nothing of the load.
define ptr @assumed_too_late(ptr %cell) {
  %p = load ptr, ptr %cell, align 8
  call void @show(i8 0)
  %set = icmp ne ptr %p, null
  call void @llvm.assume(i1 %set)
  ret ptr %p
}

;; With a negative zero, the sum is a positive one.
define float @zero_is_not_neutral(float %x) {
  %r = fadd float %x, 0.000000e+00
  ret float %r
}

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)
declare void @llvm.assume(i1 noundef) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write) }
