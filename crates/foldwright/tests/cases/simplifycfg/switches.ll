; RUN: opt -S -passes=simplifycfg %s | FileCheck %s
; RUN: opt -S -passes='simplifycfg<switch-range-to-icmp>' %s | FileCheck %s --check-prefix=RANGE

target datalayout = "n8:16:32:64"

declare void @work(i32)

; CHECK-LABEL: @else_if(
; CHECK: switch i32 %x, label %out [
; CHECK-NEXT: i32 1, label %a
; CHECK-NEXT: i32 5, label %b
; CHECK-NEXT: ], !prof [[CHAINED:![0-9]+]]
define void @else_if(i32 %x) {
  %one = icmp eq i32 %x, 1
  br i1 %one, label %a, label %next, !prof !0
next:
  %other = icmp ne i32 %x, 5
  br i1 %other, label %out, label %b, !prof !0
a:
  call void @work(i32 0)
  br label %out
b:
  call void @work(i32 1)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @chain_with_another_condition(
; CHECK: [[FROZEN:%.*]] = freeze i1 %c
; CHECK-NEXT: br i1 [[FROZEN]], label %a, label
; CHECK: switch i8 %x, label %out [
; CHECK-NEXT: i8 9, label %a
; CHECK-NEXT: i8 1, label %a
; CHECK-NEXT: i8 0, label %a
; CHECK-NEXT: ]
define void @chain_with_another_condition(i8 %x, i1 %c) {
  %nine = icmp eq i8 %x, 9
  %low = icmp ult i8 %x, 2
  %either = or i1 %nine, %low
  %any = select i1 %either, i1 true, i1 %c
  br i1 %any, label %a, label %out
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @known_from_predecessor(
; CHECK-NOT: i32 99
; CHECK: ret void
define void @known_from_predecessor(i32 %x) {
  switch i32 %x, label %out [ i32 1, label %again
                              i32 8, label %b ]
again:
  call void @work(i32 0)
  switch i32 %x, label %never [ i32 1, label %b
                                i32 2, label %out ]
never:
  call void @work(i32 99)
  br label %out
b:
  call void @work(i32 1)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @impossible_cases(
; CHECK: [[ODD:%.*]] = icmp eq i32 %bit, 1
; CHECK-NEXT: br i1 [[ODD]], label %a, label %out
; CHECK-NOT: i32 99
; CHECK: ret void
define void @impossible_cases(i32 %x) {
  %bit = and i32 %x, 1
  switch i32 %bit, label %out [ i32 1, label %a
                                i32 2, label %never ]
never:
  call void @work(i32 99)
  br label %out
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @cases_of_a_mask(
; CHECK: [[MOVED:%.*]] = sub i8 %x, 3
; CHECK-NEXT: [[MASKED:%.*]] = and i8 [[MOVED]], -6
; CHECK-NEXT: [[HIT:%.*]] = icmp eq i8 [[MASKED]], 0
; CHECK-NEXT: select i1 [[HIT]], i32 10, i32 20
define i32 @cases_of_a_mask(i8 %x) {
entry:
  switch i8 %x, label %join [ i8 3, label %hit
                              i8 4, label %hit
                              i8 7, label %hit
                              i8 8, label %hit ]
hit:
  br label %join
join:
  %r = phi i32 [ 10, %hit ], [ 20, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @sparse(
; CHECK: [[MOVED:%.*]] = sub i32 %x, -16
; CHECK-NEXT: @llvm.fshl.i32(i32 [[MOVED]], i32 [[MOVED]], i32 28)
; CHECK: i32 0, label %a
; CHECK-NEXT: i32 1, label %a
; CHECK-NEXT: i32 2, label %a
; CHECK-NEXT: i32 4, label %a
define void @sparse(i32 %x) {
  switch i32 %x, label %out [ i32 -16, label %a
                              i32 0, label %a
                              i32 16, label %a
                              i32 48, label %a ]
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @three_way(
; CHECK-NEXT: [[GREATER:%.*]] = icmp sgt i32 %x, %y
; CHECK-NEXT: br i1 [[GREATER]], label %out, label %a
define void @three_way(i32 %x, i32 %y) {
  %order = call i8 @llvm.scmp(i32 %x, i32 %y)
  switch i8 %order, label %out [ i8 -1, label %a
                                 i8 0, label %a ]
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @on_select(
; CHECK-NEXT: br i1 %c, label %out, label %a
define void @on_select(i1 %c) {
  %x = select i1 %c, i32 4, i32 2
  switch i32 %x, label %out [ i32 2, label %a
                              i32 3, label %a ]
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @equal_empty_arms(
; CHECK: i32 1, label %a
; CHECK-NEXT: i32 5, label %a
define i32 @equal_empty_arms(i32 %x, i32 %y) {
entry:
  switch i32 %x, label %join [ i32 1, label %a
                               i32 5, label %b ]
a:
  br label %join
b:
  br label %join
join:
  %r = phi i32 [ %y, %a ], [ %y, %b ], [ 0, %entry ]
  ret i32 %r
}

; CHECK-LABEL: @on_minimum(
; CHECK: switch i32 %x, label %b [
; CHECK-NEXT: i32 0, label %a
; CHECK-NEXT: i32 1, label %out
; CHECK-NEXT: ]
define void @on_minimum(i32 %x) {
  %least = call i32 @llvm.umin(i32 %x, i32 2)
  switch i32 %least, label %never [ i32 0, label %a
                                    i32 1, label %out
                                    i32 2, label %b ]
never:
  unreachable
a:
  call void @work(i32 0)
  br label %out
b:
  call void @work(i32 1)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @wrapping_range(
; CHECK-NEXT: switch
; RANGE-LABEL: @wrapping_range(
; RANGE-NEXT: [[MOVED:%.*]] = add i8 %x, 1
; RANGE-NEXT: [[HIT:%.*]] = icmp ult i8 [[MOVED]], 3
; RANGE-NEXT: br i1 [[HIT]], label %a, label %out
define void @wrapping_range(i8 %x) {
  switch i8 %x, label %out [ i8 1, label %a
                             i8 -1, label %a
                             i8 0, label %a ]
a:
  call void @work(i32 0)
  br label %out
out:
  ret void
}

; CHECK: [[CHAINED]] = !{!"branch_weights", i32 6, i32 10, i32 9}
!0 = !{!"branch_weights", i32 2, i32 3}
