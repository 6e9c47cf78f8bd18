; RUN: not opt -S %s 2>&1 | FileCheck %s
; Attributes of functions, parameters and results.

; CHECK: error: {{.*}}'nonnull' does not apply to this type
declare void @f(i8 nonnull)

; -----
; CHECK: error: {{.*}}'range' does not apply to this type
declare void @f(i8 range(i16 0, 4))

; -----
; CHECK: error: {{.*}}'zeroext' and 'signext' exclude each other
declare void @f(i8 zeroext signext)

; -----
; CHECK: error: {{.*}}exclude each other
declare void @f(ptr byval(i8) nest)

; -----
; CHECK: error: {{.*}}only one parameter can be 'returned'
declare i8 @f(i8 returned, i8 returned)

; -----
; CHECK: error: {{.*}}must have the result's type
declare i8 @f(i16 returned)

; -----
; CHECK: error: {{.*}}'sret' parameter must return void
declare i8 @f(ptr sret(i8))

; -----
; CHECK: error: {{.*}}'immarg' is only for intrinsics
declare void @f(i8 immarg)

; -----
; CHECK: error: {{.*}}'writable' needs
declare void @f(ptr writable) memory(read)

; -----
; CHECK: error: {{.*}}'optnone' needs 'noinline'
declare void @f() optnone

; -----
; CHECK: error: {{.*}}'allocsize' must name integer parameters
declare ptr @f(ptr) allocsize(0)

; -----
; CHECK: error: {{.*}}'allockind' cannot qualify free
declare void @f(ptr) allockind("free,zeroed")

; -----
; CHECK: error: {{.*}}bounds of 'vscale_range'
declare void @f() vscale_range(4,2)

; -----
; CHECK: error: {{.*}}"frame-pointer" cannot be "some"
declare void @f() "frame-pointer"="some"

; -----
; CHECK: error: {{.*}}cannot be variadic
declare fastcc void @f(...)

; -----
; CHECK: error: {{.*}}only an intrinsic can take
declare void @f(token)
