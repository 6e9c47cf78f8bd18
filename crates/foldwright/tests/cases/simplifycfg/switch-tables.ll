; RUN: opt -S -passes='simplifycfg<switch-to-lookup>' %s | FileCheck %s --check-prefixes=CHECK,TABLE
; RUN: opt -S -passes='simplifycfg<switch-to-arithmetic>' %s | FileCheck %s --check-prefixes=CHECK,SWITCH

target datalayout = "n8:16:32:64"

; TABLE: [[TABLE:@switch.table.[0-9a-f]+]] = private unnamed_addr constant [4 x i32] [i32 70, i32 -4, i32 9, i32 1000], align 4

; CHECK-LABEL: @on_a_line(
; CHECK-NEXT: out:
; CHECK-NEXT: [[INDEX:%.*]] = add i32 %x, 1
; CHECK-NEXT: [[IN:%.*]] = icmp ult i32 [[INDEX]], 3
; CHECK-NEXT: [[SCALED:%.*]] = mul i32 [[INDEX]], 3
; CHECK-NEXT: [[VALUE:%.*]] = add i32 [[SCALED]], 10
; CHECK-NEXT: select i1 [[IN]], i32 [[VALUE]], i32 %y
define i32 @on_a_line(i32 %x, i32 %y) {
  switch i32 %x, label %out [ i32 -1, label %a
                              i32 0, label %b
                              i32 1, label %c ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
out:
  %r = phi i32 [ %y, %0 ], [ 10, %a ], [ 13, %b ], [ 16, %c ]
  ret i32 %r
}

; CHECK-LABEL: @in_one_integer(
; CHECK: lshr i24 590337,
; CHECK-NOT: br
; CHECK: ret i8
define i8 @in_one_integer(i32 %x) {
  switch i32 %x, label %never [ i32 0, label %a
                                i32 1, label %b
                                i32 2, label %out ]
a:
  br label %out
b:
  br label %out
never:
  unreachable
out:
  %r = phi i8 [ 9, %0 ], [ 1, %a ], [ 2, %b ]
  ret i8 %r
}

; CHECK-LABEL: @with_a_hole(
; SWITCH-NEXT: switch i32 %x
; TABLE: icmp ult i32 [[INDEX:%.*]], 4
; TABLE: getelementptr inbounds nuw i32, ptr [[TABLE]], i64
; TABLE-NEXT: load i32
define i32 @with_a_hole(i32 %x) {
  switch i32 %x, label %out [ i32 5, label %a
                              i32 6, label %b
                              i32 8, label %c ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
out:
  %r = phi i32 [ 9, %0 ], [ 70, %a ], [ -4, %b ], [ 1000, %c ]
  ret i32 %r
}

; CHECK-LABEL: @tables_forbidden(
; CHECK-NEXT: switch i32 %x
define i32 @tables_forbidden(i32 %x) "no-jump-tables"="true" {
  switch i32 %x, label %out [ i32 5, label %a
                              i32 6, label %b
                              i32 8, label %c ]
a:
  br label %out
b:
  br label %out
c:
  br label %out
out:
  %r = phi i32 [ 9, %0 ], [ 70, %a ], [ -4, %b ], [ 1000, %c ]
  ret i32 %r
}
