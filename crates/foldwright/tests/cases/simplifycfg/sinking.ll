; RUN: opt -S -passes='simplifycfg<sink-common-insts>' %s | FileCheck %s

declare void @work(i32)
declare void @other(i32)

; CHECK-LABEL: @sunk(
; CHECK-NEXT: out:
; CHECK-NEXT: [[X:%.*]] = select i1 %c, i32 1, i32 2
; CHECK-NEXT: [[SUM:%.*]] = add i32 %x, [[X]]
; CHECK-NEXT: call void @work(i32 [[SUM]])
; CHECK-NEXT: ret void
define void @sunk(i1 %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  %s = add nuw i32 %x, 1
  call void @work(i32 %s)
  br label %out
b:
  %t = add i32 %x, 2
  call void @work(i32 %t)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @two_of_three_edges(
; CHECK: [[X:%.*]] = phi i32
; CHECK-NEXT: call void @work(i32 [[X]])
; CHECK-NEXT: br label %out
define void @two_of_three_edges(i32 %x) {
  switch i32 %x, label %out [ i32 0, label %a
                              i32 7, label %b ]
a:
  call void @other(i32 0)
  call void @work(i32 3)
  br label %out
b:
  call void @work(i32 5)
  br label %out
out:
  ret void
}

; CHECK-LABEL: @calls_stay_direct(
; CHECK: call void @work(i32 0)
; CHECK: call void @other(i32 0)
define void @calls_stay_direct(i1 %c) {
  br i1 %c, label %a, label %b
a:
  call void @work(i32 0)
  br label %out
b:
  call void @other(i32 0)
  br label %out
out:
  ret void
}
