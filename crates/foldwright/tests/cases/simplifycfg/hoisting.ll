; RUN: opt -S -passes='simplifycfg<hoist-common-insts>' %s | FileCheck %s

declare void @work(i32)
declare void @other(i32)

; CHECK-LABEL: @hoisted(
; CHECK-NEXT: %v = load i32, ptr %p
; CHECK-NEXT: %s = add i32 %v, %x
; CHECK-NEXT: br i1 %c
; CHECK: a:
; CHECK-NEXT: call void @work(i32 %s)
; CHECK-NEXT: store i32 0, ptr %p
; CHECK: b:
; CHECK-NEXT: call void @other(i32 %s)
; CHECK-NEXT: store i32 0, ptr %p
define void @hoisted(i1 %c, ptr %p, i32 %x) {
  br i1 %c, label %a, label %b
a:
  %v = load i32, ptr %p
  %s = add nsw i32 %v, %x
  call void @work(i32 %s)
  store i32 0, ptr %p
  ret void
b:
  %w = load i32, ptr %p
  %t = add i32 %x, %w
  call void @other(i32 %t)
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @division_behind_a_call(
; CHECK-NEXT: br i1 %c
define i32 @division_behind_a_call(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  call void @work(i32 0)
  %q = udiv i32 9, %x
  ret i32 %q
b:
  call void @other(i32 0)
  %r = udiv i32 9, %x
  ret i32 %r
}
