; RUN: opt -S %s | FileCheck %s
; Each of these looks broken, and is not.

; An unused declaration need not fit its intrinsic.
; CHECK: declare i8 @llvm.smax.i8(i8, i16){{$}}
declare i8 @llvm.smax.i8(i8, i16)

%hidden = type opaque
; CHECK: declare void @result_of_unknown_size(ptr sret(%hidden))
declare void @result_of_unknown_size(ptr sret(%hidden))

; CHECK: asm "", "=&r,=*m,0,~{memory}"
define i8 @tied_and_indirect_constraints(ptr %p) {
  %out = call i8 asm "", "=&r,=*m,0,~{memory}"(ptr elementtype(i8) %p, i8 1), !llvm.access.group !{}
  ret i8 %out
}

; CHECK: %ring = add i8 %ring, %later
define void @dead_code_needs_no_dominance() {
  ret void
dead:
  %ring = add i8 %ring, %later
  %later = add i8 1, 1
  br label %dead
}

; CHECK: phi i8 [ %got, %top ]
define i8 @phi_reads_an_invoke_on_its_edge() personality ptr null {
top:
  %got = invoke i8 @phi_reads_an_invoke_on_its_edge() to label %join unwind label %pad
pad:
  landingpad i8 cleanup
  br label %join
join:
  %either = phi i8 [ %got, %top ], [ 0, %pad ]
  ret i8 %either
}

; CHECK: !{i8 0, i8 2, i8 4, i8 -1}
define i8 @range_may_wrap(ptr %p) {
  %byte = load i8, ptr %p, !range !0
  ret i8 %byte
}

!0 = !{i8 0, i8 2, i8 4, i8 -1}
; Nothing refers to this node.
!1 = !DISubrange(count: 2, upperBound: 5)
