; RUN: opt -passes='print<loops>,print<domtree>,print<scalar-evolution>' -disable-output %s 2>&1 | FileCheck %s
; CHECK: Loop info for function 'grid':
; CHECK-NEXT: Loop at depth 1 containing: %row<header>,%cell,%end<latch><exiting>
; CHECK-NEXT: Loop at depth 2 containing: %cell<header><latch><exiting>
; CHECK: DominatorTree for function: grid
; CHECK: [3] %cell {4294967295,4294967295} [2]
; CHECK: Roots: %entry
; CHECK: %place = add i32 %base, %x
; CHECK-NEXT: ,+,10}<nuw><nsw><%row>,+,1}<nuw><nsw><%cell> U: [0,40) S: [0,40)
; CHECK-SAME: LoopDispositions: { %cell: Computable, %row: Variant }
; CHECK: Loop %cell: backedge-taken count is i32 9
; CHECK: Loop %cell: Trip multiple is 10
; CHECK: Loop %row: backedge-taken count is i32 3
define void @grid() {
entry:
  br label %row
row:
  %y = phi i32 [ 0, %entry ], [ %y.next, %end ]
  %base = mul i32 %y, 10
  br label %cell
cell:
  %x = phi i32 [ 0, %row ], [ %x.next, %cell ]
  %place = add i32 %base, %x
  %x.next = add i32 %x, 1
  %in.row = icmp ult i32 %x.next, 10
  br i1 %in.row, label %cell, label %end
end:
  %y.next = add i32 %y, 1
  %in.grid = icmp ne i32 %y.next, 4
  br i1 %in.grid, label %row, label %done
done:
  ret void
}
