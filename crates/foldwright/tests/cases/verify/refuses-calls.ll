; RUN: not opt -S %s 2>&1 | FileCheck %s
; Calls, their bundles, and inline assembly.

; CHECK: error: {{.*}}a ret must follow a musttail call
define void @f() {
  musttail call void @f()
  unreachable
}

; -----
; CHECK: error: {{.*}}must have its caller's parameter types
declare void @g()
define void @f(i8 %x) {
  musttail call void @g()
  ret void
}

; -----
; CHECK: error: {{.*}}at most one "deopt" bundle
define void @f() {
  call void @f() [ "deopt"(), "deopt"() ]
  ret void
}

; -----
; CHECK: error: {{.*}}"kcfi" bundle do not fit
define void @f(ptr %p) {
  call void %p() [ "kcfi"(i8 1) ]
  ret void
}

; -----
; CHECK: error: {{.*}}have 'elementtype'
define void @f(ptr %p) {
  call void asm "", "*m"(ptr %p)
  ret void
}

; -----
; CHECK: error: {{.*}}each label constraint
define void @f() {
  callbr void asm "", ""() to label %one [label %two]
one:
  ret void
two:
  ret void
}

; -----
; CHECK: error: {{.*}}'speculatable' only if its callee is
define void @f() {
  call void @f() speculatable
  ret void
}

; -----
; CHECK: error: {{.*}}swifterror slot can only
define void @f(ptr swifterror %slot) {
  ptrtoint ptr %slot to i64
  ret void
}

; -----
; CHECK: error: {{.*}}each convergent call needs one
define void @f() {
  call token @llvm.experimental.convergence.anchor()
  call void @f() convergent
  ret void
}

; -----
; CHECK: error: the constraint '=' is malformed
define void @f() {
  call i8 asm "", "=,r"(i8 0)
  ret void
}

; -----
; CHECK: error: constraints go in the order
define void @f() {
  call i8 asm "", "r,=r"(i8 0)
  ret void
}

; -----
; CHECK: error: the result does not fit the output constraints
define void @f() {
  call i8 asm "", "=r,=r"()
  ret void
}
