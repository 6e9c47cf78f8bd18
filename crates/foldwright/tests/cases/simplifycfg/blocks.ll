; RUN: opt -S -passes=simplifycfg %s | FileCheck %s

declare void @work(i32)
declare void @stop() noreturn
declare i1 @more()

; CHECK-LABEL: @constant_conditions(
; CHECK-NEXT: entry:
; CHECK-NEXT:   call void @work(i32 2)
; CHECK-NEXT:   ret i32 20
define i32 @constant_conditions() {
entry:
  br i1 false, label %spin, label %pick
spin:
  %more = call i1 @more()
  br i1 %more, label %spin, label %done
pick:
  switch i8 7, label %done [ i8 6, label %spin
                             i8 7, label %seven ]
seven:
  call void @work(i32 2)
  br label %done
done:
  %r = phi i32 [ 10, %spin ], [ 0, %pick ], [ 20, %seven ]
  ret i32 %r
}

; CHECK-LABEL: @empty_block_is_skipped(
; CHECK: br i1 %c, label %join, label %busy, !llvm.loop
; CHECK: phi i32 [ 2, %busy ], [ 1, %entry ]
define i32 @empty_block_is_skipped(i1 %c) {
entry:
  br i1 %c, label %empty, label %busy
empty:
  br label %join, !llvm.loop !0
busy:
  call void @work(i32 0)
  br label %join
join:
  %r = phi i32 [ 1, %empty ], [ 2, %busy ]
  ret i32 %r
}

; CHECK-LABEL: @ring_of_empty_blocks(
; CHECK: [[RING:^[a-z]+]]: {{.*}} preds
; CHECK-NEXT: br label %[[RING]]
; CHECK-NEXT: }
define void @ring_of_empty_blocks() {
entry:
  br label %a
a:
  br label %b
b:
  br label %c
c:
  br label %a
}

; CHECK-LABEL: @returns_meet(
; CHECK: [[R:%.*]] = select i1 %c, i32 %x, i32 5
; CHECK-NEXT: ret i32 [[R]]
define i32 @returns_meet(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  ret i32 %x
b:
  ret i32 5
}

; CHECK-LABEL: @equal_phis(
; CHECK: %p = phi float
; CHECK-NEXT: fadd float %p, %p
define float @equal_phis(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %a, label %join
a:
  call void @work(i32 0)
  br label %join
join:
  %p = phi nnan float [ %x, %entry ], [ %y, %a ]
  %q = phi float [ %y, %a ], [ %x, %entry ]
  %r = fadd float %p, %q
  ret float %r
}

; CHECK-LABEL: @after_noreturn(
; CHECK-NEXT: call void @stop()
; CHECK-NEXT: unreachable
define i32 @after_noreturn() {
  call void @stop()
  call void @work(i32 1)
  ret i32 1
}

; CHECK-LABEL: @store_to_null_is_avoided(
; CHECK: [[NOT:%.*]] = xor i1 %c, true
; CHECK-NEXT: call void @llvm.assume(i1 [[NOT]])
; CHECK-NEXT: ret void
define void @store_to_null_is_avoided(i1 %c, ptr %p) {
  br i1 %c, label %bad, label %good
bad:
  store i8 0, ptr %p
  store i8 0, ptr null
  br label %good
good:
  ret void
}

; CHECK-LABEL: @null_is_never_loaded(
; CHECK: call void @llvm.assume(i1 %c)
; CHECK: getelementptr inbounds i8, ptr %p, i64 4
define i8 @null_is_never_loaded(i1 %c, ptr %p) {
entry:
  br i1 %c, label %a, label %join
a:
  call void @work(i32 0)
  br label %join
join:
  %q = phi ptr [ null, %entry ], [ %p, %a ]
  %field = getelementptr inbounds i8, ptr %q, i64 4
  %r = load i8, ptr %field
  ret i8 %r
}

; CHECK-LABEL: @address_loses_its_use(
; CHECK-NEXT: entry:
; CHECK-NEXT: ret i32 1
define i32 @address_loses_its_use() {
entry:
  indirectbr ptr blockaddress(@address_loses_its_use, %one), [label %one, label %two]
one:
  ret i32 1
two:
  ret i32 2
}

!0 = distinct !{!0}
