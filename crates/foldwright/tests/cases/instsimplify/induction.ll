; RUN: opt -S -passes=instsimplify %s | FileCheck %s

declare i1 @again()
declare i8 @next()

; CHECK-LABEL: @in_step_stay_apart(
; CHECK: ret i1 false
define i1 @in_step_stay_apart(i8 %x, i8 %step) {
entry:
  %y = xor i8 %x, 4
  br label %loop
loop:
  %a = phi i8 [ %x, %entry ], [ %a.next, %loop ]
  %b = phi i8 [ %y, %entry ], [ %b.next, %loop ]
  %a.next = add i8 %a, %step
  %b.next = add i8 %b, %step
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  %r = icmp eq i8 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @lossy_steps_may_meet(
; CHECK: ret i1 %r
define i1 @lossy_steps_may_meet(i8 %x) {
entry:
  %y = xor i8 %x, 4
  br label %loop
loop:
  %a = phi i8 [ %x, %entry ], [ %a.next, %loop ]
  %b = phi i8 [ %y, %entry ], [ %b.next, %loop ]
  %a.next = mul i8 %a, 6
  %b.next = mul i8 %b, 6
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  %r = icmp eq i8 %a, %b
  ret i1 %r
}

; CHECK-LABEL: @pointer_walks_away(
; CHECK: %maybe = icmp eq ptr %p, %start
; CHECK-NEXT: ret i1 %maybe
define i1 @pointer_walks_away(ptr %start) {
entry:
  br label %loop
loop:
  %p = phi ptr [ %start, %entry ], [ %p.next, %loop ]
  %p.next = getelementptr inbounds i32, ptr %p, i64 -1
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  %never = icmp eq ptr %p.next, %start
  %maybe = icmp eq ptr %p, %start
  %r = or i1 %never, %maybe
  ret i1 %r
}

; CHECK-LABEL: @flag_that_is_only_set(
; CHECK: ret i8 %flag
define i8 @flag_that_is_only_set(i1 %seen) {
entry:
  br label %loop
loop:
  %flag = phi i8 [ 0, %entry ], [ %kept, %loop ]
  %kept = select i1 %seen, i8 1, i8 %flag
  %c = call i1 @again()
  br i1 %c, label %loop, label %done
done:
  %r = and i8 %flag, 1
  ret i8 %r
}

; The test is of this trip's `x`, and `mask` was made from the one before.
; CHECK-LABEL: @condition_of_a_later_trip(
; CHECK: ret i8 %r
define i8 @condition_of_a_later_trip() {
entry:
  br label %loop
loop:
  %mask = phi i8 [ 0, %entry ], [ %less, %latch ]
  %x = call i8 @next()
  %small = icmp ult i8 %x, 2
  br i1 %small, label %done, label %latch
latch:
  %less = add i8 %x, -1
  br label %loop
done:
  %r = ashr i8 %mask, 3
  ret i8 %r
}
