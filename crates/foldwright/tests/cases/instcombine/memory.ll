; RUN: opt -S -passes=instcombine %s | FileCheck %s
target datalayout = "e-i64:64-n8:16:32:64"
@defaults = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]
declare void @peek(ptr readonly captures(none))
declare ptr @malloc(i64)
declare void @free(ptr)

; CHECK-LABEL: @forward_past_other_bytes(
; CHECK-NEXT:   %next = getelementptr i8, ptr %p, i64 4
; CHECK-NEXT:   store i32 %x, ptr %p, align 4
; CHECK-NEXT:   store i32 2, ptr %next, align 4
; CHECK-NEXT:   %v = bitcast i32 %x to float
; CHECK-NEXT:   ret float %v
define float @forward_past_other_bytes(ptr %p, i32 %x) {
  store i32 0, ptr %p
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %next
  store i32 %x, ptr %p
  store i32 2, ptr %next
  %v = load float, ptr %p
  ret float %v
}

; CHECK-LABEL: @load_from_fill(
; CHECK-NEXT:   call void @llvm.memset.p0.i64(ptr noundef nonnull align 1 dereferenceable(24) %p, i8 1, i64 24, i1 false)
; CHECK-NEXT:   ret i16 257
define i16 @load_from_fill(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 24, i1 false)
  %q = getelementptr i8, ptr %p, i64 22
  %v = load i16, ptr %q
  ret i16 %v
}

; CHECK-LABEL: @retyped(
; CHECK-NEXT:   %f = load float, ptr %p, align 4
; CHECK-NEXT:   %g = fneg float %f
; CHECK-NEXT:   store float %g, ptr %q, align 4
; CHECK-NEXT:   ret void
define void @retyped(ptr %p, ptr %q, ptr %r) {
  %bits = load i32, ptr %p
  %f = bitcast i32 %bits to float
  %g = fneg float %f
  %back = bitcast float %g to i32
  store i32 %back, ptr %q
  %same = load i64, ptr %r
  store i64 %same, ptr %r
  ret void
}

; CHECK-LABEL: @unpacked(
; CHECK-NEXT:   %1 = extractvalue { i32, i32 } %x, 0
; CHECK-NEXT:   store i32 %1, ptr %p, align 8
; CHECK-NEXT:   %2 = getelementptr inbounds nuw i8, ptr %p, i64 4
; CHECK-NEXT:   %3 = extractvalue { i32, i32 } %x, 1
; CHECK-NEXT:   store i32 %3, ptr %2, align 4
; CHECK-NEXT:   ret void
define void @unpacked(ptr %p, { i32, i32 } %x) {
  store { i32, i32 } %x, ptr %p, align 8
  ret void
}

; CHECK-LABEL: @one_field(
; CHECK-NEXT:   %1 = getelementptr inbounds nuw i8, ptr %p, i64 8
; CHECK-NEXT:   %v = load i64, ptr %1, align 8
; CHECK-NEXT:   ret i64 %v
define i64 @one_field(ptr %p) {
  %whole = load { i8, i64 }, ptr %p
  %v = extractvalue { i8, i64 } %whole, 1
  ret i64 %v
}

; CHECK-LABEL: @both_readable(
; CHECK-NEXT:   %1 = load i32, ptr %p, align 4
; CHECK-NEXT:   %2 = load i32, ptr %q, align 4
; CHECK-NEXT:   %v = select i1 %c, i32 %1, i32 %2
; CHECK-NEXT:   ret i32 %v
define i32 @both_readable(i1 %c, ptr align 4 dereferenceable(4) %p, ptr align 4 dereferenceable(4) %q) {
  %chosen = select i1 %c, ptr %p, ptr %q
  %v = load i32, ptr %chosen
  ret i32 %v
}

; CHECK-LABEL: @small_bulk(
; CHECK-NEXT:   %1 = load i8, ptr %q, align 1
; CHECK-NEXT:   store i8 %1, ptr %p, align 4
; CHECK-NEXT:   store i16 257, ptr %r, align 1
; CHECK-NEXT:   call void @llvm.memcpy.p0.p0.i64(ptr noundef nonnull align 1 dereferenceable(32) %p, ptr noundef nonnull align 16 dereferenceable(32) @defaults, i64 32, i1 false)
; CHECK-NEXT:   ret void
define void @small_bulk(ptr %p, ptr %q, ptr %r) {
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %p, ptr %q, i64 1, i1 false)
  call void @llvm.memset.p0.i64(ptr %r, i8 1, i64 2, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 0, i1 false)
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr @defaults, i64 32, i1 false)
  ret void
}

; A byte of %q may be poison, or part of a pointer.
; CHECK-LABEL: @copies_of_a_word(
; CHECK-NEXT:   call void @llvm.memcpy{{.*}} %q, i64 8, i1 false)
; CHECK-NEXT:   store i64 {{[0-9]+}}, ptr %r, align 1
; CHECK-NEXT:   call void @llvm.memcpy{{.*}} @defaults, i64 8, i1 true)
define void @copies_of_a_word(ptr %p, ptr %q, ptr %r) {
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %r, ptr @defaults, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr @defaults, i64 8, i1 true)
  ret void
}

; CHECK-LABEL: @never_read(
; CHECK-NEXT:   ret i1 false
define i1 @never_read(i64 %i) {
  %s = alloca i32, i64 4
  %p = getelementptr i32, ptr %s, i64 %i
  store i32 1, ptr %p
  %m = call ptr @malloc(i64 8)
  %failed = icmp eq ptr %m, null
  store i64 %i, ptr %m
  call void @free(ptr %m)
  ret i1 %failed
}

; CHECK-LABEL: @copy_of_constant(
; CHECK-NEXT:   call void @peek(ptr nonnull @defaults)
; CHECK-NEXT:   %p = getelementptr i64, ptr @defaults, i64 %i
; CHECK-NEXT:   %v = load i64, ptr %p, align 8
; CHECK-NEXT:   ret i64 %v
define i64 @copy_of_constant(i64 %i) {
  %s = alloca [4 x i64]
  call void @llvm.lifetime.start.p0(ptr %s)
  call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr @defaults, i64 32, i1 false)
  call void @peek(ptr %s)
  %p = getelementptr i64, ptr %s, i64 %i
  %v = load i64, ptr %p
  call void @llvm.lifetime.end.p0(ptr %s)
  ret i64 %v
}

; CHECK-LABEL: @stores_in_both_arms(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %left, label %right
; CHECK: left:
; CHECK-NEXT:   br label %join
; CHECK: right:
; CHECK-NEXT:   br label %join
; CHECK: join:
; CHECK-NEXT:   %0 = phi i32 [ %x, %right ], [ 1, %left ]
; CHECK-NEXT:   store i32 %0, ptr %p, align 4
; CHECK-NEXT:   ret void
define void @stores_in_both_arms(i1 %c, ptr %p, i32 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  store i32 1, ptr %p
  br label %join
right:
  store i32 %x, ptr %p
  br label %join
join:
  ret void
}

; CHECK-LABEL: @rebuilt(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %arm, label %join
; CHECK: arm:
; CHECK-NEXT:   br label %join
; CHECK: join:
; CHECK-NEXT:   %first.in = phi { ptr, i32 } [ %a, %entry ], [ %b, %arm ]
; CHECK-NEXT:   ret { ptr, i32 } %first.in
define { ptr, i32 } @rebuilt(i1 %c, { ptr, i32 } %a, { ptr, i32 } %b) {
entry:
  %a0 = extractvalue { ptr, i32 } %a, 0
  %a1 = extractvalue { ptr, i32 } %a, 1
  br i1 %c, label %arm, label %join
arm:
  %b0 = extractvalue { ptr, i32 } %b, 0
  %b1 = extractvalue { ptr, i32 } %b, 1
  br label %join
join:
  %first = phi ptr [ %a0, %entry ], [ %b0, %arm ]
  %second = phi i32 [ %a1, %entry ], [ %b1, %arm ]
  %lost = insertvalue { ptr, i32 } poison, i32 7, 1
  %half = insertvalue { ptr, i32 } %lost, ptr %first, 0
  %whole = insertvalue { ptr, i32 } %half, i32 %second, 1
  ret { ptr, i32 } %whole
}

; CHECK-LABEL: @object_size(
; CHECK-NEXT:   ret i64 27
define i64 @object_size() {
  %size = call i64 @llvm.objectsize.i64.p0(ptr getelementptr (i8, ptr @defaults, i64 5), i1 false, i1 false, i1 false)
  ret i64 %size
}
