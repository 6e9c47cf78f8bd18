; RUN: opt -S %s | FileCheck %s
; Equal nodes are one, unless they are distinct or their own operand. Unused ones are dropped.

; CHECK: !equal = !{!0, !0, !2, !3}
!equal = !{!10, !11, !14, !15}
; CHECK-NEXT: !cycles = !{!4, !5, !5}
!cycles = !{!20, !21}
!cycles = !{!23}

; CHECK: !0 = !{!1}
; CHECK-NEXT: !1 = !{i8 1, null, !"text"}
!10 = !{!12}
!11 = !{!{i8 1, null, !"text"}}
!12 = !{i8 1, null, !"text"}
!13 = !{!"unused"}
; CHECK-NEXT: !2 = distinct !{}
; CHECK-NEXT: !3 = distinct !{}
!14 = distinct !{}
!15 = distinct !{}

; CHECK-NEXT: !4 = distinct !{!4}
; CHECK-NEXT: !5 = !{!6}
; CHECK-NEXT: !6 = !{!5, null}
; CHECK-NOT: unused
!20 = !{!20}
!21 = !{!22}
!22 = !{!21, null}
!23 = !{!22}
