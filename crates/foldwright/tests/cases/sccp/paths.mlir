// RUN: mlir-opt --allow-unregistered-dialect --sccp %s | FileCheck %s

// CHECK-LABEL: @stays_one
// CHECK: return %c1_i32
func.func @stays_one(%again: i1) -> i32 {
  %one = arith.constant 1 : i32
  cf.br ^head(%one : i32)
^head(%x: i32):
  %square = arith.muli %x, %x : i32
  cf.cond_br %again, ^head(%square : i32), ^exit
^exit:
  return %square : i32
}

// CHECK-LABEL: @double
// CHECK: return %c6_i32
func.func private @double(%x: i32) -> i32 {
  %sum = arith.addi %x, %x : i32
  return %sum : i32
}

// CHECK-LABEL: @escapes
// CHECK-NEXT: return %arg0
func.func private @escapes(%x: i32) -> i32 {
  return %x : i32
}

// CHECK-LABEL: @caller
// CHECK: %[[UNKNOWN:.*]] = call @escapes
// CHECK: return %c6_i32, %[[UNKNOWN]]
func.func @caller() -> (i32, i32) {
  %three = arith.constant 3 : i32
  %six = func.call @double(%three) : (i32) -> i32
  %unknown = func.call @escapes(%three) : (i32) -> i32
  "other.launch"() {entry = @escapes} : () -> ()
  return %six, %unknown : i32, i32
}

// CHECK-LABEL: @one_trip
// CHECK: return %c10_i32
func.func @one_trip() -> i32 {
  %five = arith.constant 5 : i32
  %last = affine.for %i = 3 to 4 iter_args(%x = %five) -> i32 {
    %sum = arith.addi %x, %x : i32
    affine.yield %sum : i32
  }
  return %last : i32
}
