; RUN: not opt -S %s 2>&1 | FileCheck %s
; Blocks, phis and dominance.

; CHECK: error: {{.*}}nothing may branch to the entry block
define void @f() {
top:
  br label %top
}

; -----
; CHECK: error: {{.*}}does not dominate this use
define i8 @f(i1 %c) {
  br i1 %c, label %left, label %join
left:
  %sum = add i8 1, 2
  br label %join
join:
  ret i8 %sum
}

; -----
; CHECK: error: {{.*}}does not dominate this use
define void @f() {
  %early = add i8 %late, 1
  %late = add i8 1, 1
  ret void
}

; -----
; CHECK: error: {{.*}}does not dominate this use
declare i8 @g()
define i8 @f() personality ptr null {
  %got = invoke i8 @g() to label %ok unwind label %bad
ok:
  ret i8 0
bad:
  landingpad i8 cleanup
  ret i8 %got
}

; -----
; CHECK: error: {{.*}}only a phi may use its own result
define void @f() {
  %x = add i8 %x, 1
  ret void
}

; -----
; CHECK: error: {{.*}}one entry for each edge
define void @f(i1 %c) {
top:
  br i1 %c, label %next, label %next
next:
  phi i8 [ 0, %top ]
  ret void
}

; -----
; CHECK: error: {{.*}}two values for one predecessor
define void @f(i1 %c) {
top:
  br i1 %c, label %next, label %next
next:
  phi i8 [ 0, %top ], [ 1, %top ]
  ret void
}

; -----
; CHECK: error: {{.*}}do not match its block's predecessors
define void @f() {
  br label %next
next:
  phi i8 [ 0, %next ]
  ret void
}

; -----
; CHECK: error: {{.*}}only phis may precede a phi
define void @f() {
top:
  br label %next
next:
  add i8 1, 1
  phi i8 [ 0, %top ]
  ret void
}

; -----
; CHECK: error: {{.*}}two cases for one value
define void @f(i8 %x) {
  switch i8 %x, label %out [ i8 1, label %out i8 1, label %out ]
out:
  ret void
}

; -----
; CHECK: error: {{.*}}naked function cannot use
define i8 @f(i8 %x) naked {
  ret i8 %x
}
