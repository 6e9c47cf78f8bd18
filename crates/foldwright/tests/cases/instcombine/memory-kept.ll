; RUN: opt -S -passes=instcombine %s | same-as %s
target datalayout = "e-i64:64-n8:16:32:64"

@defaults = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]

declare void @take(ptr captures(none))

; Function Attrs: memory(none)
declare void @may_throw() #0

define i32 @may_alias(ptr %p, ptr %q) {
  store i32 1, ptr %p, align 4
  store i32 2, ptr %q, align 4
  %v = load i32, ptr %p, align 4
  store i32 3, ptr %q, align 4
  call void @may_throw()
  store i32 4, ptr %q, align 4
  store i16 5, ptr %q, align 2
  ret i32 %v
}

;; The memory may have held poison, which undef would replace.
define void @undef_and_volatile(ptr %p, ptr %q) {
  store i32 undef, ptr %p, align 4
  store volatile i32 1, ptr %q, align 4
  store volatile i32 1, ptr %q, align 4
  ret void
}

define void @padding(ptr %p, { i8, i32 } %x) {
  store { i8, i32 } %x, ptr %p, align 4
  ret void
}

define i32 @one_may_be_unreadable(i1 %c, ptr align 4 dereferenceable(4) %p, ptr %q) {
  %chosen = select i1 %c, ptr %p, ptr %q
  %v = load i32, ptr %chosen, align 4
  ret i32 %v
}

define void @copy_may_be_written() {
  %s = alloca [4 x i64], align 8
  call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 8 dereferenceable(32) %s, ptr noundef nonnull align 16 dereferenceable(32) @defaults, i64 32, i1 false)
  call void @take(ptr nonnull %s)
  ret void
}

;; The arm reads what the first store wrote.
define void @store_seen_in_arm(i1 %c, ptr %p, ptr %q) {
entry:
  store i32 1, ptr %p, align 4
  br i1 %c, label %arm, label %join

arm:                                              ; preds = %entry
  %v = load i32, ptr %q, align 4
  store i32 %v, ptr %p, align 4
  br label %join

join:                                             ; preds = %arm, %entry
  ret void
}

; Function Attrs: nocallback nofree nounwind willreturn memory(argmem: readwrite)
declare void @llvm.memcpy.p0.p0.i64(ptr noalias writeonly captures(none), ptr noalias readonly captures(none), i64, i1 immarg) #1

attributes #0 = { memory(none) }
attributes #1 = { nocallback nofree nounwind willreturn memory(argmem: readwrite) }
