; RUN: opt -S -passes=always-inline %s | FileCheck %s

declare void @may_throw(ptr)
declare i32 @personality(...)

define void @thrower(ptr byval(i64) align 8 %copy) alwaysinline {
  %slot = alloca i32
  call void @may_throw(ptr %slot)
  call void @may_throw(ptr %copy)
  ret void
}

; The callee works on a copy, and what it throws reaches the pad.
; CHECK-LABEL: @catcher(
; CHECK: alloca
; CHECK: call void @llvm.memcpy
; CHECK: invoke void @may_throw(
; CHECK-NEXT: unwind label %pad
; CHECK-NOT: @may_throw(ptr %p)
; CHECK: invoke void @may_throw(
; CHECK-NEXT: unwind label %pad
define i32 @catcher(ptr %p) personality ptr @personality {
  invoke void @thrower(ptr byval(i64) align 8 %p) to label %done unwind label %pad
done:
  ret i32 0
pad:
  %caught = landingpad { ptr, i32 } catch ptr null
  ret i32 1
}
