; RUN: opt -S -passes=sroa %s | same-as %s
target datalayout = "e-i64:64-n8:16:32:64-ni:1"

declare void @take(ptr)

declare void @keep(ptr readonly)

define i32 @escapes(i64 %i) {
  %passed = alloca [2 x i32], align 4
  %captured = alloca i32, align 4
  %indexed = alloca [2 x i32], align 4
  store i32 1, ptr %captured, align 4
  call void @keep(ptr %captured)
  call void @take(ptr %passed)
  %p = getelementptr i32, ptr %indexed, i64 %i
  store i32 1, ptr %p, align 4
  %v = load i32, ptr %captured, align 4
  ret i32 %v
}

;; Such a pointer has no integer that stands for it.
define i64 @non_integral(ptr addrspace(1) %p) {
  %s = alloca i64, align 8
  store ptr addrspace(1) %p, ptr %s, align 8
  %v = load i64, ptr %s, align 8
  ret i64 %v
}

;; The load cannot move above the store.
define i32 @write_after_phi(i1 %c, ptr %other) {
entry:
  %a = alloca i32, align 4
  store i32 1, ptr %a, align 4
  br i1 %c, label %arm, label %join

arm:                                              ; preds = %entry
  br label %join

join:                                             ; preds = %arm, %entry
  %p = phi ptr [ %a, %entry ], [ %other, %arm ]
  store i32 2, ptr %other, align 4
  %v = load i32, ptr %p, align 4
  ret i32 %v
}

;; The edge that brings the other pointer is not always taken, and that may not be readable.
define i32 @critical_edge(i1 %c, ptr %other) {
entry:
  %a = alloca i32, align 4
  store i32 1, ptr %a, align 4
  br i1 %c, label %join, label %arm

arm:                                              ; preds = %entry
  br label %join

join:                                             ; preds = %arm, %entry
  %p = phi ptr [ %other, %entry ], [ %a, %arm ]
  %v = load i32, ptr %p, align 4
  ret i32 %v
}
