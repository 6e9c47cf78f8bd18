// RUN: mlir-opt --canonicalize %s | FileCheck %s
// RUN: mlir-opt --canonicalize=region-simplify=aggressive %s | FileCheck %s --check-prefix=MERGED
func.func private @use(i32)

// The loop becomes unreachable in the middle of a sweep, and must not turn into `x = x + 1`.
// CHECK-LABEL: @lost_loop
// CHECK-NEXT: return
func.func @lost_loop(%x: i32) {
  %no = arith.constant false
  %one = arith.constant 1 : i32
  cf.cond_br %no, ^head(%x : i32), ^exit
^head(%count: i32):
  %next = arith.addi %count, %one : i32
  func.call @use(%next) : (i32) -> ()
  cf.br ^latch
^latch:
  func.call @use(%x) : (i32) -> ()
  cf.br ^head(%next : i32)
^exit:
  return
}

// CHECK-LABEL: @dead_counter
// CHECK-NOT: arith.addi
// CHECK: ^bb1:
func.func @dead_counter(%x: i32, %again: i1) {
  cf.br ^head(%x : i32)
^head(%count: i32):
  %next = arith.addi %count, %x : i32
  func.call @use(%x) : (i32) -> ()
  cf.cond_br %again, ^head(%next : i32), ^exit
^exit:
  return
}

// CHECK-LABEL: @diamond
// CHECK-NEXT: arith.select %arg0, %arg1, %arg2
// CHECK-NEXT: return
func.func @diamond(%which: i1, %x: i32, %y: i32) -> i32 {
  cf.cond_br %which, ^left, ^right
^left:
  cf.br ^join(%x : i32)
^right:
  cf.br ^join(%y : i32)
^join(%chosen: i32):
  return %chosen : i32
}

// CHECK-LABEL: @cases
// CHECK-NEXT: cf.switch
// CHECK-NEXT: default: ^bb1,
// CHECK-NEXT: 2: ^bb2
// CHECK-NEXT: ]
// CHECK-NOT: cf.switch
// MERGED-LABEL: @cases
// MERGED: call @use
// MERGED-NOT: call @use
func.func @cases(%flag: i32, %x: i32) {
  cf.switch %flag : i32, [default: ^other, 1: ^other, 2: ^two]
^other:
  func.call @use(%flag) : (i32) -> ()
  return
^two:
  cf.switch %flag : i32, [default: ^other, 2: ^still_two]
^still_two:
  func.call @use(%x) : (i32) -> ()
  return
}
