; RUN: not opt -S %s 2>&1 | FileCheck %s
; Variables, aliases and ifuncs.

; CHECK: error: {{.*}}must start as zero
@count = common global i8 1

; -----
; CHECK: error: {{.*}}only an array variable can be appending
@list = appending global i8 0

; -----
; CHECK: error: {{.*}}cannot hold a scalable vector
@lanes = external global { <vscale x 1 x i8> }

; -----
; CHECK: error: {{.*}}must name a definition
@far = external global i8
@near = alias i8, ptr @far

; -----
; CHECK: error: {{.*}}cannot form a cycle
@one = alias i8, ptr @two
@two = alias i8, ptr getelementptr (i8, ptr @one, i64 1)

; -----
; CHECK: error: {{.*}}resolver must return a pointer
@pick = ifunc void (), ptr @f
define void @f() {
  ret void
}

; -----
; CHECK: error: {{.*}}must list named
@llvm.used = appending global [1 x ptr] [ptr inttoptr (i64 8 to ptr)]

; -----
; CHECK: error: {{.*}}must be { i32, ptr, ptr }
@llvm.global_dtors = appending global [1 x i32] [i32 1]

; -----
; CHECK: error: {{.*}}cannot name the global that has it
@self = global i8 0, !associated !0
!0 = !{ptr @self}

; -----
; CHECK: error: unknown architecture 'abacus'
target triple = "abacus-unknown-linux"
