; RUN: opt -S -passes=instcombine %s | same-as %s
target datalayout = "e-i64:64-n8:16:32:64"

@table = global [8 x i32] zeroinitializer
@other = global i32 0
@merged = unnamed_addr constant i32 0

;; Without flags an address may wrap.
define i1 @unordered(ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i8, ptr %p, i64 %i
  %b = getelementptr i8, ptr %p, i64 %j
  %c = icmp ult ptr %a, %b
  ret i1 %c
}

define i1 @may_reach_null(ptr %p, i64 %i) {
  %a = getelementptr i8, ptr %p, i64 %i
  %c = icmp eq ptr %a, null
  ret i1 %c
}

;; The end of one object may be the start of another.
define i1 @one_past_the_end() {
  %c = icmp eq ptr getelementptr inbounds nuw (i8, ptr @table, i64 32), @other
  ret i1 %c
}

define i1 @no_address_of_its_own() {
  %c = icmp eq ptr @merged, @other
  ret i1 %c
}

;; The sum has the address of one pointer, but may only reach the object of the other.
define ptr @other_provenance(ptr %p, ptr %q) {
  %near = ptrtoint ptr %p to i64
  %far = ptrtoint ptr %q to i64
  %d = sub i64 %far, %near
  %r = getelementptr i8, ptr %p, i64 %d
  ret ptr %r
}

define ptr @different_strides(i1 %c, ptr %p, i64 %i, i64 %j) {
  %a = getelementptr i32, ptr %p, i64 %i
  %b = getelementptr i16, ptr %p, i64 %j
  %r = select i1 %c, ptr %a, ptr %b
  ret ptr %r
}

; Function Attrs: null_pointer_is_valid
define void @null_is_memory(i1 %c, ptr %p) #0 {
  %q = select i1 %c, ptr null, ptr %p
  store i32 1, ptr %q, align 4
  ret void
}

attributes #0 = { null_pointer_is_valid }
