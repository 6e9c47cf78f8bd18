; RUN: opt -S -passes=mem2reg %s | FileCheck %s
declare void @use(i32)

; CHECK-LABEL: @loop(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %head
; CHECK: head:
; CHECK-NEXT:   %i.0 = phi i32 [ 0, %entry ], [ %new, %head ]
; CHECK-NEXT:   %new = add i32 %i.0, 1
; CHECK-NEXT:   %more = icmp slt i32 %new, %n
; CHECK-NEXT:   br i1 %more, label %head, label %exit
; CHECK: exit:
; CHECK-NEXT:   ret i32 %new
define i32 @loop(i32 %n) {
entry:
  %i = alloca i32
  %unchanged = alloca i32
  store i32 0, ptr %i
  store i32 %n, ptr %unchanged
  br label %head
head:
  %old = load i32, ptr %i
  %new = add i32 %old, 1
  store i32 %new, ptr %i
  %limit = load i32, ptr %unchanged
  %more = icmp slt i32 %new, %limit
  br i1 %more, label %head, label %exit
exit:
  %last = load i32, ptr %i
  ret i32 %last
}

; Two entries into one cycle, an edge that comes twice, and a block that is never reached.
; CHECK-LABEL: @irreducible(
; CHECK-NEXT: entry:
; CHECK-NEXT:   switch i32 %key, label %left [
; CHECK-NEXT:     i32 0, label %right
; CHECK-NEXT:     i32 1, label %right
; CHECK-NEXT:   ]
; CHECK: left:
; CHECK-NEXT:   %s.0 = phi i32 [ 1, %entry ], [ %s.1, %right ]
; CHECK-NEXT:   %a = add i32 %s.0, 2
; CHECK-NEXT:   br label %right
; CHECK: right:
; CHECK-NEXT:   %s.1 = phi i32 [ 1, %entry ], [ 1, %entry ], [ %a, %left ], [ poison, %dead ]
; CHECK-NEXT:   br i1 %c, label %left, label %exit
; CHECK: dead:
; CHECK-NEXT:   call void @use(i32 poison)
; CHECK-NEXT:   br label %right
; CHECK: exit:
; CHECK-NEXT:   ret i32 %s.1
define i32 @irreducible(i32 %key, i1 %c) {
entry:
  %s = alloca i32
  store i32 1, ptr %s
  switch i32 %key, label %left [ i32 0, label %right
                                 i32 1, label %right ]
left:
  %l = load i32, ptr %s
  %a = add i32 %l, 2
  store i32 %a, ptr %s
  br label %right
right:
  %r = load i32, ptr %s
  br i1 %c, label %left, label %exit
dead:
  %d = load i32, ptr %s
  call void @use(i32 %d)
  br label %right
exit:
  ret i32 %r
}

; The stores meet, but nothing reads them there.
; CHECK-LABEL: @no_needless_phi(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br i1 %c, label %arm, label %join
; CHECK: arm:
; CHECK-NEXT:   br label %join
; CHECK: join:
; CHECK-NEXT:   ret i32 3
define i32 @no_needless_phi(i1 %c) {
entry:
  %s = alloca i32
  store i32 1, ptr %s
  br i1 %c, label %arm, label %join
arm:
  store i32 2, ptr %s
  br label %join
join:
  store i32 3, ptr %s
  %v = load i32, ptr %s
  ret i32 %v
}

; Promoting the outer slot frees the inner one.
; CHECK-LABEL: @address_in_slot(
; CHECK-NEXT:   ret i32 %x
define i32 @address_in_slot(i32 %x) {
  %inner = alloca i32
  %outer = alloca ptr
  store ptr %inner, ptr %outer
  %p = load ptr, ptr %outer
  store i32 %x, ptr %p
  %v = load i32, ptr %inner
  ret i32 %v
}

; A new lifetime does not see the last trip's value, so the loop needs no phi. The argument may be
; poison, so it cannot stand for undef.
; CHECK-LABEL: @fresh_each_trip(
; CHECK-NEXT: entry:
; CHECK-NEXT:   br label %head
; CHECK: head:
; CHECK-NEXT:   br i1 %c, label %set, label %read
; CHECK: set:
; CHECK-NEXT:   br label %read
; CHECK: read:
; CHECK-NEXT:   %s.0 = phi i32 [ undef, %head ], [ %x, %set ]
; CHECK-NEXT:   call void @use(i32 %s.0)
; CHECK-NEXT:   br label %head
define void @fresh_each_trip(i1 %c, i32 %x) {
entry:
  %s = alloca i32
  br label %head
head:
  call void @llvm.lifetime.start.p0(ptr %s)
  br i1 %c, label %set, label %read
set:
  store i32 %x, ptr %s
  br label %read
read:
  %v = load i32, ptr %s
  call void @use(i32 %v)
  call void @llvm.lifetime.end.p0(ptr %s)
  br label %head
}

; CHECK-LABEL: @promise_outlives_load(
; CHECK-NEXT:   call void @llvm.assume(i1 true) [ "ignore"(ptr poison, i64 8) ]
; CHECK-NEXT:   %1 = icmp ne ptr %p, null
; CHECK-NEXT:   call void @llvm.assume(i1 %1)
; CHECK-NEXT:   %null = icmp eq ptr %p, null
; CHECK-NEXT:   ret i1 %null
define i1 @promise_outlives_load(ptr %p) {
  %s = alloca ptr
  call void @llvm.assume(i1 true) [ "align"(ptr %s, i64 8) ]
  store ptr %p, ptr %s
  %v = load ptr, ptr %s, !nonnull !{}, !noundef !{}
  %null = icmp eq ptr %v, null
  ret i1 %null
}

; CHECK-LABEL: @variable(
; CHECK-NEXT: entry:
; CHECK-NEXT:     #dbg_value(i64 %x, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NEXT:   br i1 %c, label %arm, label %join
; CHECK: arm:
; CHECK-NEXT:     #dbg_value(i64 7, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NEXT:   br label %join
; CHECK: join:
; CHECK-NEXT:   %v.0 = phi i64 [ %x, %entry ], [ 7, %arm ]
; CHECK-NEXT:     #dbg_value(i64 %v.0, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NEXT:     #dbg_value(i64 9, !{{[0-9]+}}, !DIExpression(), !{{[0-9]+}})
; CHECK-NEXT:   ret i64 %v.0
define i64 @variable(i1 %c, i64 %x) !dbg !3 {
entry:
  %v = alloca i64
    #dbg_declare(ptr %v, !6, !DIExpression(), !7)
  store i64 %x, ptr %v
  br i1 %c, label %arm, label %join
arm:
  store i64 7, ptr %v
  br label %join
join:
  %old = load i64, ptr %v
  store i64 9, ptr %v
  ret i64 %old
}
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "f.c", directory: "/")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "f", file: !1, type: !4, spFlags: DISPFlagDefinition, unit: !0)
!4 = !DISubroutineType(types: !{})
!5 = !DIBasicType(name: "long", size: 64, encoding: DW_ATE_signed)
!6 = !DILocalVariable(name: "v", scope: !3, type: !5)
!7 = !DILocation(line: 1, scope: !3)
