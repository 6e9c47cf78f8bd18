; RUN: opt -S -passes='sroa<modify-cfg>' %s | FileCheck %s --check-prefix=MODIFY
; RUN: opt -S -passes='sroa<preserve-cfg>' %s | FileCheck %s --check-prefix=PRESERVE
target datalayout = "e-i64:64-n8:16:32:64"

; MODIFY-LABEL: @offset_of_select(
; MODIFY-NEXT:   %v = select i1 %c, i32 2, i32 4
; MODIFY-NEXT:   ret i32 %v
; PRESERVE-LABEL: @offset_of_select(
; PRESERVE-NEXT:   %v = select i1 %c, i32 2, i32 4
; PRESERVE-NEXT:   ret i32 %v
define i32 @offset_of_select(i1 %c, i32 %x, i32 %y) {
  %a = alloca [2 x i32]
  %b = alloca [2 x i32]
  store [2 x i32] [i32 1, i32 2], ptr %a
  store [2 x i32] [i32 3, i32 4], ptr %b
  %chosen = select i1 %c, ptr %a, ptr %b
  %p = getelementptr i32, ptr %chosen, i64 1
  %v = load i32, ptr %p
  ret i32 %v
}

; MODIFY-LABEL: @phi(
; MODIFY-NEXT: entry:
; MODIFY-NEXT:   br i1 %c, label %arm, label %join
; MODIFY: arm:
; MODIFY-NEXT:   %0 = load i32, ptr %other, align 4
; MODIFY-NEXT:   br label %join
; MODIFY: join:
; MODIFY-NEXT:   %v = phi i32 [ 1, %entry ], [ %0, %arm ]
; MODIFY-NEXT:   ret i32 %v
; PRESERVE-LABEL: @phi(
; PRESERVE-NEXT: entry:
; PRESERVE-NEXT:   br i1 %c, label %arm, label %join
; PRESERVE: arm:
; PRESERVE-NEXT:   %0 = load i32, ptr %other, align 4
; PRESERVE-NEXT:   br label %join
; PRESERVE: join:
; PRESERVE-NEXT:   %v = phi i32 [ 1, %entry ], [ %0, %arm ]
; PRESERVE-NEXT:   ret i32 %v
define i32 @phi(i1 %c, ptr %other) {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %other, %arm ]
  %v = load i32, ptr %p
  ret i32 %v
}

; The other pointer may not be readable, so this takes a branch.
; MODIFY-LABEL: @unsafe_load(
; MODIFY-NEXT:   br i1 %c, label %3, label %1
; MODIFY: 1:
; MODIFY-NEXT:   %2 = load i32, ptr %other, align 4
; MODIFY-NEXT:   br label %3
; MODIFY: 3:
; MODIFY-NEXT:   %v = phi i32 [ 1, %0 ], [ %2, %1 ]
; MODIFY-NEXT:   ret i32 %v
; PRESERVE-LABEL: @unsafe_load(
; PRESERVE-NEXT:   %a = alloca i32, align 4
; PRESERVE-NEXT:   store i32 1, ptr %a, align 4
; PRESERVE-NEXT:   %p = select i1 %c, ptr %a, ptr %other
; PRESERVE-NEXT:   %v = load i32, ptr %p, align 4
; PRESERVE-NEXT:   ret i32 %v
define i32 @unsafe_load(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  %v = load i32, ptr %p
  ret i32 %v
}

; MODIFY-LABEL: @store(
; MODIFY-NEXT:   br i1 %c, label %1, label %2
; MODIFY: 1:
; MODIFY-NEXT:   br label %3
; MODIFY: 2:
; MODIFY-NEXT:   store i32 2, ptr %other, align 4
; MODIFY-NEXT:   br label %3
; MODIFY: 3:
; MODIFY-NEXT:   %a.0 = phi i32 [ 2, %1 ], [ 1, %2 ]
; MODIFY-NEXT:   ret i32 %a.0
; PRESERVE-LABEL: @store(
; PRESERVE-NEXT:   %a = alloca i32, align 4
; PRESERVE-NEXT:   store i32 1, ptr %a, align 4
; PRESERVE-NEXT:   %p = select i1 %c, ptr %a, ptr %other
; PRESERVE-NEXT:   store i32 2, ptr %p, align 4
; PRESERVE-NEXT:   %v = load i32, ptr %a, align 4
; PRESERVE-NEXT:   ret i32 %v
define i32 @store(i1 %c, ptr %other) {
  %a = alloca i32
  store i32 1, ptr %a
  %p = select i1 %c, ptr %a, ptr %other
  store i32 2, ptr %p
  %v = load i32, ptr %a
  ret i32 %v
}

; MODIFY-LABEL: @chosen_index(
; MODIFY-NEXT: entry:
; MODIFY-NEXT:   br i1 %c, label %arm, label %join
; MODIFY: arm:
; MODIFY-NEXT:   br label %join
; MODIFY: join:
; MODIFY-NEXT:   %v = phi i32 [ 5, %entry ], [ 6, %arm ]
; MODIFY-NEXT:   ret i32 %v
; PRESERVE-LABEL: @chosen_index(
; PRESERVE-NEXT: entry:
; PRESERVE-NEXT:   br i1 %c, label %arm, label %join
; PRESERVE: arm:
; PRESERVE-NEXT:   br label %join
; PRESERVE: join:
; PRESERVE-NEXT:   %v = phi i32 [ 5, %entry ], [ 6, %arm ]
; PRESERVE-NEXT:   ret i32 %v
define i32 @chosen_index(i1 %c) {
entry:
  %a = alloca [2 x i32]
  store [2 x i32] [i32 5, i32 6], ptr %a
  br i1 %c, label %arm, label %join
arm:
  br label %join
join:
  %index = phi i64 [ 0, %entry ], [ 1, %arm ]
  %p = getelementptr i32, ptr %a, i64 %index
  %v = load i32, ptr %p
  ret i32 %v
}
