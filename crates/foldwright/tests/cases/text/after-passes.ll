; RUN: opt -S -passes='instcombine,simplifycfg' %s | FileCheck %s
; What only a pass can leave for the printer.

; CHECK: @gone = global ptr inttoptr (i32 1 to ptr)
@gone = global ptr blockaddress(@erases_a_block, %dead)

define void @erases_a_block() {
  ret void
dead:
  ret void
}

; A derived name gives way to those of the input.
; CHECK-LABEL: @derives_a_name(
; CHECK: %x.fr2 = freeze i8 %x
define i8 @derives_a_name(i8 %x, i8 %x.fr, i8 %x.fr1) {
  %sum = add i8 %x, 1
  %frozen = freeze i8 %sum
  ret i8 %frozen
}
