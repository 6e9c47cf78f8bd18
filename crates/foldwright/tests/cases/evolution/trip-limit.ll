; 3 to the 7th is the first power past 1000, which the eighth trip sees.
; RUN: opt -passes='print<scalar-evolution>' -scalar-evolution-max-iterations=8 -disable-output %s 2>&1 | FileCheck %s
; RUN: opt -passes='print<scalar-evolution>' -scalar-evolution-max-iterations=7 -disable-output %s 2>&1 | FileCheck %s --check-prefix=SHORT
; CHECK: Exits: 2187
; CHECK: Loop %head: backedge-taken count is i32 7
; SHORT: Exits: <<Unknown>>
; SHORT: Loop %head: Unpredictable backedge-taken count.
define void @powers() {
entry:
  br label %head
head:
  %power = phi i32 [ 1, %entry ], [ %next, %head ]
  %next = mul i32 %power, 3
  %more = icmp ult i32 %power, 1000
  br i1 %more, label %head, label %done
done:
  ret void
}
