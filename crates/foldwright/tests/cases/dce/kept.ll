; RUN: opt -S -passes=dce %s | same-as %s

; Function Attrs: nounwind memory(none)
declare i32 @may_loop(i32) #0

; Function Attrs: willreturn memory(none)
declare i32 @may_throw(i32) #1

declare ptr @malloc(i64)

declare double @sqrt(double)

define void @effects(ptr %p) {
  %a = call i32 @may_loop(i32 0)
  %b = call i32 @may_throw(i32 0)
  %c = load volatile i32, ptr %p, align 4
  %d = load atomic i32, ptr %p acquire, align 4
  ret void
}

;; The first is not the library's, and the second sets errno.
define void @library() {
  %m = call ptr @malloc(i64 8) #2
  %r = call double @sqrt(double -4.000000e+00)
  ret void
}

attributes #0 = { nounwind memory(none) }
attributes #1 = { willreturn memory(none) }
attributes #2 = { nobuiltin }
