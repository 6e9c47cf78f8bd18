; RUN: opt -S -passes=loop-rotate %s | FileCheck %s
; RUN: opt -S -passes='loop(loop-rotate<no-header-duplication>)' %s | FileCheck %s --check-prefix=UNCOPIED

declare void @use(i32)
declare i1 @more()
declare i1 @vote() convergent
declare void @llvm.experimental.noalias.scope.decl(metadata)

; CHECK-LABEL: @guarded(
; CHECK: [[GUARD:%.*]] = icmp slt i32 0, %n
; CHECK-NEXT: br i1 [[GUARD]], label %body.lr.ph, label %exit
; CHECK: call void @use(
; CHECK: %below = icmp slt i32 %next, %n
; CHECK-NEXT: br i1 %below, label %body, label %exit.loopexit, !llvm.loop
; CHECK: {{^}}exit:
; CHECK-NEXT: phi i32 [ 0, %entry ], [ %{{.*}}, %exit.loopexit ]
; UNCOPIED-LABEL: @guarded(
; UNCOPIED: br i1 %below, label %body, label %exit{{$}}
define i32 @guarded(i32 %n) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %below = icmp slt i32 %i, %n
  br i1 %below, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %test, !llvm.loop !0
exit:
  ret i32 %i
}

; CHECK-LABEL: @always_entered(
; CHECK-NEXT: entry:
; CHECK-NEXT: br label %body
; CHECK: icmp slt i32 %next, 10
define void @always_entered() {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %below = icmp slt i32 %i, 10
  br i1 %below, label %body, label %exit
body:
  call void @use(i32 %i)
  %next = add nsw i32 %i, 1
  br label %test
exit:
  ret void
}

; CHECK-LABEL: @latch_only_steps(
; CHECK: %next = add i32 %i, 1
; CHECK-NEXT: br i1 %go, label %loop, label %exit
define void @latch_only_steps() {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @use(i32 %i)
  %go = call i1 @more()
  br i1 %go, label %latch, label %exit
latch:
  %next = add i32 %i, 1
  br label %loop
exit:
  ret void
}

; CHECK-LABEL: @convergent_header(
; CHECK: call i1 @vote()
; CHECK-NOT: @vote
; CHECK: ret void
define void @convergent_header() {
entry:
  br label %test
test:
  %go = call i1 @vote()
  br i1 %go, label %body, label %exit
body:
  call void @use(i32 0)
  br label %test
exit:
  ret void
}

; The header's copy belongs to another trip than the body that follows the original.
; CHECK-LABEL: @scopes(
; CHECK: load i1, ptr %p, align 1, !alias.scope [[FIRST:![0-9]+]]
; CHECK: body:
; CHECK-NOT: [[FIRST]]{{$}}
; CHECK: ret void
define void @scopes(ptr %p, ptr %q) {
entry:
  br label %test
test:
  call void @llvm.experimental.noalias.scope.decl(metadata !2)
  %go = load i1, ptr %p, !alias.scope !2
  br i1 %go, label %body, label %exit
body:
  store i1 false, ptr %q, !noalias !2
  br label %test
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
!2 = !{!3}
!3 = distinct !{!3, !4}
!4 = distinct !{!4}
