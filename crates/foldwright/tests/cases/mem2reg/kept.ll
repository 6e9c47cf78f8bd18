; RUN: opt -S -passes=mem2reg %s | same-as %s

declare void @take(ptr)

define float @not_promotable(ptr %out) {
entry:
  %passed = alloca i32, align 4
  %stored = alloca i32, align 4
  %watched = alloca i32, align 4
  %punned = alloca i32, align 4
  call void @take(ptr %passed)
  store ptr %stored, ptr %out, align 8
  store volatile i32 0, ptr %watched, align 4
  store i32 0, ptr %punned, align 4
  %f = load float, ptr %punned, align 4
  br label %later

later:                                            ; preds = %entry
  %dynamic = alloca i32, align 4
  store i32 0, ptr %dynamic, align 4
  ret float %f
}
