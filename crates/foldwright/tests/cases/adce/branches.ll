; RUN: opt -S -passes=adce %s | FileCheck %s

; CHECK-LABEL: @dead_diamond(
; CHECK-NEXT: br label %join
; CHECK-NOT: phi
; CHECK: ret i32 %x
define i32 @dead_diamond(i32 %x) {
  %small = icmp ult i32 %x, 5
  br i1 %small, label %side, label %join
side:
  %twice = add i32 %x, %x
  br label %join
join:
  %unused = phi i32 [ %twice, %side ], [ 0, %0 ]
  ret i32 %x
}

; A live phi needs the branch that chooses its edge, though no block between holds anything.
; CHECK-LABEL: @live_phi(
; CHECK-NEXT: br i1 %c
define i32 @live_phi(i1 %c) {
  br i1 %c, label %side, label %join
side:
  br label %join
join:
  %chosen = phi i32 [ 1, %side ], [ 0, %0 ]
  ret i32 %chosen
}

; CHECK-LABEL: @nested(
; CHECK-NEXT: br i1 %outer
; CHECK: br i1 %inner
; CHECK: store
; CHECK-NEXT: br label %end
define void @nested(i1 %outer, i1 %inner, i32 %n, ptr %p) {
  br i1 %outer, label %test, label %end
test:
  br i1 %inner, label %write, label %end
write:
  store i8 0, ptr %p
  switch i32 %n, label %idle [ i32 1, label %end ]
idle:
  br label %end
end:
  ret void
}

; The loop may not end, so it stays with its counter. The sum feeds only itself.
; CHECK-LABEL: @loop_stays(
; CHECK: br i1 %enter
; CHECK-NOT: %sum
; CHECK: br i1 %done
define void @loop_stays(i1 %enter, i8 %n) {
  br i1 %enter, label %loop, label %end
loop:
  %i = phi i8 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i8 [ 0, %0 ], [ %sum.next, %loop ]
  %sum.next = add i8 %sum, %i
  %next = add i8 %i, 2
  %done = icmp eq i8 %next, %n
  br i1 %done, label %end, label %loop
end:
  ret void
}

; CHECK-LABEL: @way_into_endless_cycle(
; CHECK-NEXT: br i1 %hang
define void @way_into_endless_cycle(i1 %hang, i1 %c) {
  br i1 %hang, label %choose, label %end
choose:
  br i1 %c, label %ping, label %pong
ping:
  br label %pong
pong:
  br label %ping
end:
  ret void
}
