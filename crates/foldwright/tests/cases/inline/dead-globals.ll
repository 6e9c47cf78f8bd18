; RUN: opt -S -passes=globaldce %s | FileCheck %s

$pair = comdat any

; CHECK-NOT: @ring
; CHECK: @partner = linkonce_odr
; CHECK: @reached = internal
; CHECK-NOT: @ring
@ring = internal global ptr @ring
@partner = linkonce_odr global i8 0, comdat($pair)
@pair = linkonce_odr global ptr @reached, comdat
@reached = internal global i8 0
@root = global ptr @pair
