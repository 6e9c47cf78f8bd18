; RUN: opt -S -passes='cgscc(inline,function(instcombine)),globaldce' %s | FileCheck %s

; CHECK-NOT: @twice
define internal i32 @twice(i32 %x) {
  %y = add i32 %x, %x
  ret i32 %y
}

; CHECK-LABEL: @from_the_leaves_up(
; CHECK-NEXT: shl i32 %x, 2
; CHECK-NEXT: ret i32
define i32 @from_the_leaves_up(i32 %x) {
  %a = call i32 @twice(i32 %x)
  %b = call i32 @twice(i32 %a)
  ret i32 %b
}

define weak i32 @replaceable() {
  ret i32 1
}

define i32 @forbidden() noinline {
  ret i32 2
}

; CHECK-LABEL: @kept(
; CHECK-NEXT: call i32 @replaceable()
; CHECK-NEXT: call i32 @forbidden()
; CHECK-NEXT: call i32 @kept()
define i32 @kept() {
  %a = call i32 @replaceable()
  %b = call i32 @forbidden()
  %c = call i32 @kept()
  %d = add i32 %a, %b
  %e = add i32 %d, %c
  ret i32 %e
}

; -----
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

; -----
; RUN: opt -S -passes=always-inline %s | FileCheck %s

define void @scoped(ptr %p, ptr %q) alwaysinline {
  %v = load i8, ptr %p, !alias.scope !0
  store i8 %v, ptr %q, !noalias !0
  ret void
}

; What holds within one run of the callee does not hold between two.
; CHECK-LABEL: @two_runs(
; CHECK: load i8, ptr %a, align 1, !alias.scope [[FIRST:![0-9]+]]
; CHECK: store {{.*}} !noalias [[FIRST]]
; CHECK-NOT: !alias.scope [[FIRST]]
; CHECK: ret void
define void @two_runs(ptr %a, ptr %b) {
  call void @scoped(ptr %a, ptr %b)
  call void @scoped(ptr %b, ptr %a)
  ret void
}

!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}

; -----
; RUN: opt -S -passes=always-inline %s | FileCheck %s

define i8 @inner(i8 %x) alwaysinline !dbg !3 {
  %y = add i8 %x, 1, !dbg !DILocation(line: 2, scope: !3)
  ret i8 %y, !dbg !DILocation(line: 3, scope: !3)
}

; CHECK-LABEL: @outer(
; CHECK: add i8 %x, 1, !dbg [[PLACE:![0-9]+]]
; CHECK: [[PLACE]] = !DILocation(line: 2, scope: !{{[0-9]+}}, inlinedAt: [[CALL:![0-9]+]])
; CHECK: [[CALL]] = distinct !DILocation(line: 7,
define i8 @outer(i8 %x) !dbg !4 {
  %y = call i8 @inner(i8 %x), !dbg !DILocation(line: 7, scope: !4)
  ret i8 %y
}

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C99, file: !2)
!2 = !DIFile(filename: "a.c", directory: ".")
!3 = distinct !DISubprogram(name: "inner", unit: !1, spFlags: DISPFlagDefinition)
!4 = distinct !DISubprogram(name: "outer", unit: !1, spFlags: DISPFlagDefinition)
