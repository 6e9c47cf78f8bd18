; RUN: opt -S -passes=instcombine %s | FileCheck %s
target triple = "x86_64-unknown-linux-gnu"
@word = constant [5 x i8] c"word\00"
@empty = constant [1 x i8] zeroinitializer
@line = constant [4 x i8] c"%s\0A\00"
declare i64 @strlen(ptr)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @printf(ptr, ...)
declare i32 @strcmp(ptr, ptr)
declare ptr @strcpy(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare ptr @memchr(ptr, i32, i64)
declare ptr @memset(ptr, i32, i64)
declare i32 @fprintf(ptr, ptr, ...)
declare i32 @abs(i32)
declare double @floor(double)
declare double @cos(double)
declare void @use(...)

; CHECK-LABEL: @constants(
; CHECK-NEXT:   call void (...) @use(i64 3, i32 -1, ptr nonnull getelementptr inbounds nuw (i8, ptr @word, i64 2), ptr null, double 1.000000e+00)
; CHECK-NEXT:   ret void
define void @constants() {
  %length = call i64 @strlen(ptr getelementptr (i8, ptr @word, i64 1))
  %order = call i32 @strcmp(ptr @line, ptr @word)
  %found = call ptr @strchr(ptr @word, i32 114)
  %missing = call ptr @memchr(ptr @word, i32 100, i64 3)
  %one = call double @cos(double 0.0)
  call void (...) @use(i64 %length, i32 %order, ptr %found, ptr %missing, double %one)
  ret void
}

; CHECK-LABEL: @is_empty(
; CHECK-NEXT:   %1 = load i8, ptr %s, align 1
; CHECK-NEXT:   %c = icmp eq i8 %1, 0
; CHECK-NEXT:   ret i1 %c
define i1 @is_empty(ptr %s) {
  %length = call i64 @strlen(ptr %s)
  %c = icmp eq i64 %length, 0
  ret i1 %c
}

; CHECK-LABEL: @against_empty(
; CHECK-NEXT:   %1 = load i8, ptr %s, align 1
; CHECK-NEXT:   %2 = zext i8 %1 to i32
; CHECK-NEXT:   ret i32 %2
define i32 @against_empty(ptr %s) {
  %order = call i32 @strcmp(ptr %s, ptr @empty)
  ret i32 %order
}

; CHECK-LABEL: @equal_words(
; CHECK-NEXT:   %1 = load i32, ptr %p, align 4
; CHECK-NEXT:   %2 = icmp eq i32 %1, 1685221239
; CHECK-NEXT:   ret i1 %2
define i1 @equal_words(ptr align 4 %p) {
  %order = call i32 @memcmp(ptr %p, ptr @word, i64 4)
  %c = icmp eq i32 %order, 0
  ret i1 %c
}

; CHECK-LABEL: @equal_bytes(
; CHECK-NEXT:   %1 = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
; CHECK-NEXT:   %c = icmp eq i32 %1, 0
; CHECK-NEXT:   ret i1 %c
define i1 @equal_bytes(ptr %p, ptr %q, i64 %n) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %c = icmp eq i32 %order, 0
  ret i1 %c
}

; CHECK-LABEL: @intrinsics(
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 1 dereferenceable(5) %p, ptr noundef nonnull align 1 dereferenceable(5) @word, i64 5, i1 false)
; CHECK-NEXT:   %1 = trunc i32 %x to i8
; CHECK-NEXT:   call void @llvm.memset.p0.i64(ptr nonnull align 1 %p, i8 %1, i64 %n, i1 false)
; CHECK-NEXT:   %2 = call i32 @llvm.abs.i32(i32 %x, i1 true)
; CHECK-NEXT:   %whole = call double @llvm.floor.f64(double %y)
; CHECK-NEXT:   call void (...) @use(ptr nonnull %p, i32 %2, double %whole)
; CHECK-NEXT:   ret void
define void @intrinsics(ptr %p, i32 %x, i64 %n, double %y) {
  %copy = call ptr @strcpy(ptr %p, ptr @word)
  %fill = call ptr @memset(ptr %copy, i32 %x, i64 %n)
  %size = call i32 @abs(i32 %x)
  %whole = call double @floor(double %y)
  call void (...) @use(ptr %fill, i32 %size, double %whole)
  ret void
}

; CHECK-LABEL: @output(
; CHECK-NEXT:   %1 = call i32 @puts(ptr nonnull dereferenceable(1) %s)
; CHECK-NEXT:   %2 = call i64 @fwrite(ptr nonnull @word, i64 4, i64 1, ptr %file)
; CHECK-NEXT:   ret void
define void @output(ptr %file, ptr %s) {
  %a = call i32 (ptr, ...) @printf(ptr @line, ptr %s)
  %b = call i32 (ptr, ptr, ...) @fprintf(ptr %file, ptr @word)
  %c = call i32 (ptr, ...) @printf(ptr @empty)
  ret void
}

declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @allocate(i64) allocsize(0)

; Only the check that may fail stays.
; CHECK-LABEL: @checked(
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 1 dereferenceable(24) %p, ptr noundef nonnull align 1 dereferenceable(24) %q, i64 24, i1 false)
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr nonnull align 1 %p, ptr nonnull align 1 %q, i64 %n, i1 false)
; CHECK-NEXT:   %overflows = call ptr @__memcpy_chk(ptr nonnull %p, ptr nonnull %q, i64 25, i64 24)
; CHECK-NEXT:   %new = call dereferenceable_or_null(16) ptr @allocate(i64 16)
; CHECK-NEXT:   ret ptr %new
define ptr @checked(ptr %p, ptr %q, i64 %n) {
  %fits = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 24, i64 24)
  %unknown = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 %n, i64 -1)
  %overflows = call ptr @__memcpy_chk(ptr %p, ptr %q, i64 25, i64 24)
  %new = call ptr @allocate(i64 16)
  ret ptr %new
}

; CHECK-LABEL: @is_constant(
; CHECK-NEXT:   ret i1 true
define i1 @is_constant() {
  %c = call i1 @llvm.is.constant.i32(i32 3)
  ret i1 %c
}
