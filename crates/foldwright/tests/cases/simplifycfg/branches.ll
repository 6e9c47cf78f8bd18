; RUN: opt -S -passes=simplifycfg %s | FileCheck %s

declare void @work(i32)

; CHECK-LABEL: @diamond(
; CHECK: %sum = add nsw i32 %x, 1
; CHECK-NEXT: %read = load i32, ptr %p, align 4{{$}}
; CHECK-NEXT: %r = select i1 %c, i32 %sum, i32 %read, !prof [[EVEN:![0-9]+]]
define i32 @diamond(i1 %c, i32 %x, ptr align 4 dereferenceable(4) %p) {
  br i1 %c, label %a, label %b, !prof !0
a:
  %sum = add nsw i32 %x, 1
  br label %join
b:
  %read = load i32, ptr %p, !noundef !{}
  br label %join
join:
  %r = phi i32 [ %sum, %a ], [ %read, %b ]
  ret i32 %r
}

; CHECK-LABEL: @store_after_store(
; CHECK: [[V:%.*]] = select i1 %c, i32 1, i32 %x
; CHECK-NEXT: store i32 [[V]], ptr %p
; CHECK-NEXT: ret void
define void @store_after_store(i1 %c, i32 %x, ptr %p) {
  store i32 1, ptr %p
  br i1 %c, label %join, label %a
a:
  store i32 %x, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @two_conditional_stores(
; CHECK: [[V:%.*]] = select i1 %d, i32 %x, i32 2
; CHECK: br i1
; CHECK: store i32 [[V]], ptr %p, align 2
; CHECK-NOT: store i32
define void @two_conditional_stores(i1 %c, i1 %d, i32 %x, ptr %p) {
  br i1 %c, label %a, label %middle
a:
  store i32 %x, ptr %p, align 2
  br label %middle
middle:
  br i1 %d, label %join, label %b
b:
  store i32 2, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @identical_arms(
; CHECK-NEXT: entry:
; CHECK-NEXT: %one = add i32 %x, %y
; CHECK-NEXT: call void @work(i32 %one)
; CHECK-NEXT: select i1 %c, i32 %one, i32 0
define i32 @identical_arms(i1 %c, i32 %x, i32 %y) {
entry:
  br i1 %c, label %a, label %b
a:
  %one = add nsw i32 %x, %y
  call void @work(i32 %one)
  br label %join
b:
  %two = add nuw i32 %y, %x
  call void @work(i32 %two)
  br label %join
join:
  %r = phi i32 [ %one, %a ], [ 0, %b ]
  ret i32 %r
}

; The second condition may be poison where the first is false, so this is no `and`.
; CHECK-LABEL: @common_destination(
; CHECK: [[BOTH:%.*]] = select i1 %c, i1 %{{.*}}, i1 false
; CHECK-NEXT: br i1 [[BOTH]], label %in, label %out, !prof [[MERGED:![0-9]+]]
define void @common_destination(i1 %c, i32 %x) {
  br i1 %c, label %next, label %out, !prof !0
next:
  %twice = shl nuw i32 %x, 1
  %small = icmp ult i32 %twice, 9
  br i1 %small, label %in, label %out, !prof !0
in:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @bare_branch(
; CHECK: [[V:%.*]] = select i1 %c, i32 1, i32 2
; CHECK: [[EITHER:%.*]] = select i1 %c, i1 true, i1 %d
; CHECK: br i1 [[EITHER]], label %out, label %in
; CHECK: phi i32 {{.*}}[ [[V]], %entry ]
define i32 @bare_branch(i1 %c, i1 %d) {
entry:
  br i1 %c, label %out, label %next
next:
  br i1 %d, label %out, label %in
in:
  call void @work(i32 0)
  br label %out
out:
  %r = phi i32 [ 1, %entry ], [ 2, %next ], [ 3, %in ]
  ret i32 %r
}

; CHECK-LABEL: @mirrored(
; CHECK: [[DIFFER:%.*]] = xor i1 %c, %d
; CHECK-NEXT: br i1 [[DIFFER]], label %differ, label %same
define void @mirrored(i1 %c, i1 %d) {
  br i1 %c, label %l, label %r
l:
  br i1 %d, label %same, label %differ
r:
  br i1 %d, label %differ, label %same
same:
  call void @work(i32 0)
  ret void
differ:
  call void @work(i32 1)
  ret void
}

; CHECK-LABEL: @implied(
; CHECK-NOT: i32 99
; CHECK: ret void
define void @implied(i32 %x) {
  %tiny = icmp ult i32 %x, 5
  br i1 %tiny, label %next, label %out
next:
  call void @work(i32 0)
  %small = icmp ult i32 %x, 9
  br i1 %small, label %out, label %never
never:
  call void @work(i32 99)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @threaded(
; CHECK: call void @work(i32 0)
; CHECK-NEXT: call void @work(i32 8)
; CHECK-NEXT: br label %yes
; CHECK: br i1 %d, label %yes, label %no
define void @threaded(i1 %c, i1 %d, i32 %x) {
entry:
  br i1 %c, label %a, label %join
a:
  call void @work(i32 0)
  br label %join
join:
  %go = phi i1 [ true, %a ], [ %d, %entry ]
  %n = phi i32 [ 7, %a ], [ %x, %entry ]
  %next = add i32 %n, 1
  call void @work(i32 %next)
  br i1 %go, label %yes, label %no
yes:
  call void @work(i32 1)
  br label %no
no:
  ret void
}

; CHECK: [[EVEN]] = !{!"branch_weights", i32 2, i32 3}
; CHECK: [[MERGED]] = !{!"branch_weights", i32 4, i32 21}
!0 = !{!"branch_weights", i32 2, i32 3}
