// RUN: mlir-opt --test-single-fold %s | FileCheck %s
// RUN: mlir-opt --test-constant-fold %s | FileCheck %s
// CHECK-LABEL: @sums
// CHECK-NEXT: %c4_i32 = arith.constant 4
// CHECK-NEXT: %0 = arith.addi %arg0, %c4_i32
// CHECK-NEXT: %1 = arith.addi %0, %c4_i32
func.func @sums(%x: i32) -> i32 {
  %two = arith.constant 2 : i32
  %four = arith.muli %two, %two : i32
  %once = arith.addi %four, %x : i32
  %twice = arith.addi %once, %four : i32
  return %twice : i32
}
