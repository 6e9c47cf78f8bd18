; RUN: opt -S -passes=early-cse %s | same-as %s
; RUN: opt -S -passes='early-cse<memssa>' %s | same-as %s

declare void @use(...)

; Function Attrs: memory(none)
declare void @may_throw() #0

; Function Attrs: convergent nounwind willreturn memory(none)
declare i32 @ballot() #1

;; Neither arm dominates the other, and other threads may reach the second vote.
define i32 @scopes(i1 %c, i32 %a) {
entry:
  %all = call i32 @ballot()
  br i1 %c, label %left, label %right

left:                                             ; preds = %entry
  %x = add i32 %a, %all
  ret i32 %x

right:                                            ; preds = %entry
  %y = add i32 %a, %all
  %few = call i32 @ballot()
  call void (...) @use(i32 %few)
  ret i32 %y
}

define void @clobbered(ptr %p, ptr %q, i1 %c) {
entry:
  %a = load i32, ptr %p, align 4
  br i1 %c, label %arm, label %join

arm:                                              ; preds = %entry
  store i32 0, ptr %q, align 4
  br label %join

join:                                             ; preds = %arm, %entry
  %b = load i32, ptr %p, align 4
  %watched = load volatile i32, ptr %p, align 4
  %plain = load float, ptr %q, align 4
  %atomic = load atomic float, ptr %q unordered, align 4
  call void (...) @use(i32 %a, i32 %b, float %plain, float %atomic)
  ret void
}

;; Each store may be seen: by a load, by a handler, or in the bytes that the next one leaves.
define i32 @seen_stores(ptr %p, ptr %q) {
  store i32 1, ptr %p, align 4
  %v = load i32, ptr %q, align 4
  store i32 2, ptr %p, align 4
  call void @may_throw()
  store i32 3, ptr %p, align 4
  store i8 4, ptr %p, align 1
  ret i32 %v
}

;; The first address may be poison for leaving its object on the way.
define void @detour(ptr %p) {
  %far = getelementptr inbounds [16 x i8], ptr %p, i64 1, i64 -15
  %near = getelementptr inbounds i8, ptr %p, i64 1
  call void (...) @use(ptr %far, ptr %near)
  ret void
}

; Function Attrs: strictfp
define float @dynamic_rounding(float %x) #2 {
  %a = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") #2
  call void (...) @use(float %a) #2
  %b = call float @llvm.experimental.constrained.fadd.f32(float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") #2
  ret float %b
}

; Function Attrs: nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite)
declare float @llvm.experimental.constrained.fadd.f32(float, float, metadata, metadata) #3

attributes #0 = { memory(none) }
attributes #1 = { convergent nounwind willreturn memory(none) }
attributes #2 = { strictfp }
attributes #3 = { nocallback nofree nosync nounwind strictfp willreturn memory(inaccessiblemem: readwrite) }
