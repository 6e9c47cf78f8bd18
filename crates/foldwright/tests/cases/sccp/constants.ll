; RUN: opt -S -passes=sccp %s | FileCheck %s

@table = constant [2 x i16] [i16 7, i16 9]
@other = global i8 0

; The value is 1 only if the arm that changes it never runs, which rests on its being 1.
; CHECK-LABEL: @optimistic(
; CHECK-NOT: change:
; CHECK: ret i32 1
define i32 @optimistic(i1 %again) {
  br label %head
head:
  %x = phi i32 [ 1, %0 ], [ %y, %latch ]
  %same = icmp eq i32 %x, 1
  br i1 %same, label %latch, label %change
change:
  br label %latch
latch:
  %y = phi i32 [ %x, %head ], [ 2, %change ]
  br i1 %again, label %head, label %end
end:
  ret i32 %y
}

; CHECK-LABEL: @through_memory(
; CHECK-NEXT: ret i16 9
define i16 @through_memory() {
  %index = add i64 0, 1
  %address = getelementptr i16, ptr @table, i64 %index
  %entry = load i16, ptr %address
  ret i16 %entry
}

; CHECK-LABEL: @one_field(
; CHECK: ret i8 4
define i8 @one_field(i1 %c, i32 %x, { i8, i32 } %any) {
  %left = insertvalue { i8, i32 } { i8 4, i32 0 }, i32 %x, 1
  %right = insertvalue { i8, i32 } %any, i8 4, 0
  %either = select i1 %c, { i8, i32 } %left, { i8, i32 } %right
  %field = extractvalue { i8, i32 } %either, 0
  ret i8 %field
}

; Equal addresses may belong to different objects.
; CHECK-LABEL: @provenance(
; CHECK: store i8 1, ptr %p
define void @provenance(ptr %p) {
  %same = icmp eq ptr %p, @other
  br i1 %same, label %write, label %end
write:
  store i8 1, ptr %p
  br label %end
end:
  ret void
}

; CHECK-LABEL: @two_cases_one_block(
; CHECK: ret i8 %x
; CHECK: ret i8 3
define i8 @two_cases_one_block(i8 %x) {
  switch i8 %x, label %none [ i8 1, label %shared
                              i8 2, label %shared
                              i8 3, label %alone ]
shared:
  ret i8 %x
alone:
  ret i8 %x
none:
  ret i8 0
}
