// RUN: mlir-opt --canonicalize %s | FileCheck %s
// RUN: not mlir-opt --canonicalize=region-simplify=often %s 2>&1 | FileCheck %s --check-prefix=VALUE
// RUN: mlir-opt --canonicalize=disable-patterns=add_to_sum %s | FileCheck %s --check-prefix=KEPT
// CHECK: arith.addi %arg0, %c14_i32
// VALUE: 'often' is no value for the option 'region-simplify'
// KEPT: arith.addi %0, %c7_i32
func.func @twice(%x: i32) -> i32 {
  %seven = arith.constant 7 : i32
  %once = arith.addi %seven, %x : i32
  %twice = arith.addi %once, %seven : i32
  return %twice : i32
}
