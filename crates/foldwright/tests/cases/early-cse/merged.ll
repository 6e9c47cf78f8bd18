; RUN: opt -S -passes=early-cse %s | FileCheck %s
declare void @use(...) nounwind willreturn memory(inaccessiblemem: readwrite)
declare i32 @pure(i32) nounwind willreturn memory(none)
declare i32 @reader(ptr) nounwind willreturn memory(read)

; The one that stays keeps only the promises that both make.
; CHECK-LABEL: @forms(
; CHECK-NEXT:   %sum = add nsw i32 %a, %b
; CHECK-NEXT:   %less = icmp slt i32 %a, %b
; CHECK-NEXT:   %not_less = icmp sge i32 %a, %b
; CHECK-NEXT:   %pick = select i1 %less, i32 1, i32 %sum
; CHECK-NEXT:   %field = getelementptr { i32, i32 }, ptr %p, i64 0, i32 1
; CHECK-NEXT:   %call = call range(i32 0, 8) i32 @pure(i32 %a)
; CHECK-NEXT:   call void (...) @use(i32 %sum, i32 %sum, i1 %less, i32 %pick, i32 %pick, ptr %field, ptr %field, i32 %call, i32 %call)
; CHECK-NEXT:   ret void
define void @forms(i32 %a, i32 %b, ptr %p) {
  %sum = add nsw nuw i32 %a, %b
  %commuted = add nsw i32 %b, %a
  %less = icmp slt i32 %a, %b
  %swapped = icmp sgt i32 %b, %a
  %not_less = icmp sge i32 %a, %b
  %pick = select i1 %less, i32 1, i32 %sum
  %inverted = select i1 %not_less, i32 %sum, i32 1
  %field = getelementptr inbounds { i32, i32 }, ptr %p, i64 0, i32 1
  %bytes = getelementptr i8, ptr %p, i64 4
  %call = call range(i32 0, 4) i32 @pure(i32 %a)
  %again = call range(i32 2, 8) i32 @pure(i32 %a)
  call void (...) @use(i32 %sum, i32 %commuted, i1 %swapped, i32 %pick, i32 %inverted, ptr %field, ptr %bytes, i32 %call, i32 %again)
  ret void
}

; CHECK-LABEL: @memory(
; CHECK-NEXT:   store i32 %x, ptr %p, align 4
; CHECK-NEXT:   %first = load i32, ptr %q, align 4, !range !{{[0-9]+}}
; CHECK-NEXT:   %read = call i32 @reader(ptr %p)
; CHECK-NEXT:   call void (...) @use(i32 %x, i32 %first, i32 %first, i32 %read)
; CHECK-NEXT:   ret i32 %read
define i32 @memory(ptr %p, ptr %q, i32 %x) {
  store i32 0, ptr %p
  store i32 %x, ptr %p
  %forwarded = load i32, ptr %p
  %first = load i32, ptr %q, !range !{i32 0, i32 2}
  %read = call i32 @reader(ptr %p)
  %second = load i32, ptr %q, !range !{i32 5, i32 7}
  store i32 %second, ptr %q
  %reread = call i32 @reader(ptr %p)
  call void (...) @use(i32 %forwarded, i32 %first, i32 %second, i32 %read)
  ret i32 %reread
}

; CHECK-LABEL: @conditions(
; CHECK-NEXT: entry:
; CHECK-NEXT:   %small = icmp ult i32 %a, 9
; CHECK-NEXT:   %equal = icmp eq i32 %a, %b
; CHECK-NEXT:   %both = and i1 %small, %equal
; CHECK-NEXT:   br i1 %both, label %yes, label %no
; CHECK: yes:
; CHECK-NEXT:   call void (...) @use(i1 true)
; CHECK-NEXT:   ret i1 true
; CHECK: no:
; CHECK-NEXT:   call void (...) @use(i1 %small, i1 false)
; CHECK-NEXT:   call void @llvm.assume(i1 %equal)
; CHECK-NEXT:   ret i1 true
define i1 @conditions(i32 %a, i32 %b) {
entry:
  %small = icmp ult i32 %a, 9
  %equal = icmp eq i32 %a, %b
  %both = and i1 %small, %equal
  br i1 %both, label %yes, label %no
yes:
  %again = icmp eq i32 %b, %a
  call void (...) @use(i1 %small)
  ret i1 %again
no:
  call void (...) @use(i1 %small, i1 %both)
  call void @llvm.assume(i1 %equal)
  %assumed = icmp eq i32 %a, %b
  ret i1 %assumed
}

; CHECK-LABEL: @invariant(
; CHECK-NEXT:   %scope = call ptr @llvm.invariant.start.p0(i64 4, ptr %q)
; CHECK-NEXT:   %a = load i32, ptr %p, align 4
; CHECK-NEXT:   %b = load i32, ptr %q, align 4
; CHECK-NEXT:   store i32 0, ptr %r, align 4
; CHECK-NEXT:   call void (...) @use(i32 %a, i32 %b, i32 %a)
; CHECK-NEXT:   ret i32 %b
define i32 @invariant(ptr %p, ptr %q, ptr %r) {
  %scope = call ptr @llvm.invariant.start.p0(i64 4, ptr %q)
  %a = load i32, ptr %p
  %b = load i32, ptr %q
  store i32 0, ptr %r
  %c = load i32, ptr %p, !invariant.load !{}
  %d = load i32, ptr %q
  call void (...) @use(i32 %a, i32 %b, i32 %c)
  ret i32 %d
}

; CHECK-LABEL: @guards_and_fills(
; CHECK-NEXT:   call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
; CHECK-NEXT:   call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
; CHECK-NEXT:   ret void
define void @guards_and_fills(i1 %c, ptr %p) {
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  call void (i1, ...) @llvm.experimental.guard(i1 %c) [ "deopt"() ]
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  ret void
}

; CHECK-LABEL: @constrained(
; CHECK-NEXT:   %a = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore")
; CHECK-NEXT:   %half = insertvalue { float, float } poison, float %a, 0
; CHECK-NEXT:   %both = insertvalue { float, float } %half, float %a, 1
; CHECK-NEXT:   ret { float, float } %both
define { float, float } @constrained(float %x) strictfp {
  %a = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %b = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  %half = insertvalue { float, float } poison, float %a, 0
  %both = insertvalue { float, float } %half, float %b, 1
  ret { float, float } %both
}
