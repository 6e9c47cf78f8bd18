; RUN: opt -S -passes='early-cse<memssa>' %s | FileCheck %s
declare void @unknown()
declare void @borrow(ptr readonly captures(none))

; CHECK-LABEL: @other_bytes(
; CHECK-NEXT: entry:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br i1 %c, label %arm, label %join
; CHECK: arm:
; CHECK-NEXT:   %next = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT:   store i32 2, ptr %next, align 4
; CHECK-NEXT:   br label %join
; CHECK: join:
; CHECK-NEXT:   ret i32 1
define i32 @other_bytes(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br i1 %c, label %arm, label %join
arm:
  %next = getelementptr i8, ptr %p, i64 4
  store i32 2, ptr %next
  br label %join
join:
  %v = load i32, ptr %p
  ret i32 %v
}

; The second store shares a byte with the first.
; CHECK-LABEL: @overlap(
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   %before = getelementptr i8, ptr %p, i64 -3
; CHECK-NEXT:   store i32 2, ptr %before, align 4
; CHECK-NEXT:   %v = load i32, ptr %p, align 4
; CHECK-NEXT:   ret i32 %v
define i32 @overlap(ptr %p) {
  store i32 1, ptr %p
  %before = getelementptr i8, ptr %p, i64 -3
  store i32 2, ptr %before
  %v = load i32, ptr %p
  ret i32 %v
}

; CHECK-LABEL: @private_slot(
; CHECK-NEXT:   %s = alloca i32, align 4
; CHECK-NEXT:   store i32 1, ptr %s, align 4
; CHECK-NEXT:   call void @borrow(ptr %s)
; CHECK-NEXT:   call void @unknown()
; CHECK-NEXT:   ret i32 1
define i32 @private_slot() {
  %s = alloca i32
  store i32 1, ptr %s
  call void @borrow(ptr %s)
  call void @unknown()
  %v = load i32, ptr %s
  ret i32 %v
}

; CHECK-LABEL: @other_type(
; CHECK-NEXT:   store i32 1, ptr %p, align 4, !tbaa !{{[0-9]+}}
; CHECK-NEXT:   store float 2.000000e+00, ptr %q, align 4, !tbaa !{{[0-9]+}}
; CHECK-NEXT:   ret i32 1
define i32 @other_type(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store float 2.0, ptr %q, !tbaa !5
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; A character may be part of anything.
; CHECK-LABEL: @character(
; CHECK-NEXT:   store i32 1, ptr %p, align 4, !tbaa !{{[0-9]+}}
; CHECK-NEXT:   store i8 2, ptr %q, align 1, !tbaa !{{[0-9]+}}
; CHECK-NEXT:   %v = load i32, ptr %p, align 4, !tbaa !{{[0-9]+}}
; CHECK-NEXT:   ret i32 %v
define i32 @character(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !4
  store i8 2, ptr %q, !tbaa !6
  %v = load i32, ptr %p, !tbaa !4
  ret i32 %v
}

; The store of one trip comes before the load of the next.
; CHECK-LABEL: @loop(
; CHECK-NEXT: entry:
; CHECK-NEXT:   store i32 1, ptr %p, align 4
; CHECK-NEXT:   br label %head
; CHECK: head:
; CHECK-NEXT:   %v = load i32, ptr %p, align 4
; CHECK-NEXT:   store i32 2, ptr %p, align 4
; CHECK-NEXT:   br i1 %c, label %head, label %exit
; CHECK: exit:
; CHECK-NEXT:   ret i32 %v
define i32 @loop(ptr %p, i1 %c) {
entry:
  store i32 1, ptr %p
  br label %head
head:
  %v = load i32, ptr %p
  store i32 2, ptr %p
  br i1 %c, label %head, label %exit
exit:
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{!1, !1, i64 0}
