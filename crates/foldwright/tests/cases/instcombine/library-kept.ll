; RUN: opt -S -passes=instcombine %s | same-as %s
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@word = constant [5 x i8] c"word\00"
@empty = constant [1 x i8] zeroinitializer
@line = constant [4 x i8] c"%s\0A\00"

declare i64 @strlen(ptr)

declare i32 @memcmp(ptr, ptr, i64)

declare i32 @printf(ptr, ...)

declare i64 @abs(i64)

declare double @log(double)

define i64 @call_is_no_builtin() {
  %length = call i64 @strlen(ptr nonnull @word) #2
  ret i64 %length
}

define i64 @caller_has_no_builtins() #0 {
  %length = call i64 @strlen(ptr nonnull @word)
  ret i64 %length
}

define i64 @caller_lacks_this_builtin() #1 {
  %length = call i64 @strlen(ptr nonnull @word)
  ret i64 %length
}

define i64 @wrong_signature(i64 %x) {
  %size = call i64 @abs(i64 %x)
  ret i64 %size
}

define i32 @count_is_used(ptr %s) {
  %count = call i32 (ptr, ...) @printf(ptr noundef nonnull dereferenceable(1) @line, ptr %s)
  ret i32 %count
}

;; It would come to call itself.
define i32 @bcmp(ptr %p, ptr %q, i64 %n) {
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %differs = icmp ne i32 %order, 0
  %result = zext i1 %differs to i32
  ret i32 %result
}

define double @sets_errno() {
  %r = call double @log(double 0.000000e+00)
  ret double %r
}

attributes #0 = { "no-builtins" }
attributes #1 = { "no-builtin-strlen" }
attributes #2 = { nobuiltin }
