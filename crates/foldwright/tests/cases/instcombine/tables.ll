; RUN: opt -S -passes=instcombine %s | FileCheck %s
@letters = constant [6 x i8] c"abbcac"
@pairs = constant [3 x { i16, i16 }] [{ i16, i16 } { i16 0, i16 1 }, { i16, i16 } { i16 0, i16 2 }, { i16, i16 } { i16 2, i16 5 }]

; CHECK-LABEL: @run(
; CHECK-NEXT:   %1 = add i64 %i, -1
; CHECK-NEXT:   %c = icmp ult i64 %1, 2
; CHECK-NEXT:   ret i1 %c
define i1 @run(i64 %i) {
  %p = getelementptr inbounds i8, ptr @letters, i64 %i
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 98
  ret i1 %c
}

; CHECK-LABEL: @scattered(
; CHECK-NEXT:   %1 = and i64 %i, -5
; CHECK-NEXT:   %c = icmp eq i64 %1, 0
; CHECK-NEXT:   ret i1 %c
define i1 @scattered(i64 %i) {
  %p = getelementptr inbounds i8, ptr @letters, i64 %i
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 97
  ret i1 %c
}

; CHECK-LABEL: @bit_of_field(
; CHECK-NEXT:   %c = icmp eq i64 %i, 1
; CHECK-NEXT:   ret i1 %c
define i1 @bit_of_field(i64 %i) {
  %p = getelementptr inbounds { i16, i16 }, ptr @pairs, i64 %i, i32 1
  %v = load i16, ptr %p
  %bit = and i16 %v, 2
  %c = icmp ne i16 %bit, 0
  ret i1 %c
}

; A large index may wrap around to any entry.
; CHECK-LABEL: @may_wrap(
; CHECK-NEXT:   %1 = and i64 %i, 4611686018427387903
; CHECK-NEXT:   %c = icmp eq i64 %1, 2
; CHECK-NEXT:   ret i1 %c
define i1 @may_wrap(i64 %i) {
  %p = getelementptr i32, ptr @pairs, i64 %i
  %v = load i16, ptr %p
  %c = icmp eq i16 %v, 2
  ret i1 %c
}

; With this stride, the indexes that wrap around to an entry follow no simple pattern.
; CHECK-LABEL: @odd_stride(
; CHECK:        load i16
define i1 @odd_stride(i64 %i) {
  %p = getelementptr [3 x i16], ptr @pairs, i64 %i
  %v = load i16, ptr %p
  %c = icmp eq i16 %v, 2
  ret i1 %c
}
