// RUN: mlir-opt --allow-unregistered-dialect --canonicalize %s | FileCheck %s

// CHECK-LABEL: @elements
// CHECK-DAG: dense<[11, 12, -127]>
// CHECK-DAG: dense<[1, 10, 10]>
// CHECK-NOT: arith.addi
func.func @elements() -> (vector<3xi8>, vector<3xi8>) {
  %list = arith.constant dense<[1, 2, 119]> : vector<3xi8>
  %ten = arith.constant dense<10> : vector<3xi8>
  %mask = arith.constant dense<[true, false, false]> : vector<3xi1>
  %sum = arith.addi %list, %ten : vector<3xi8>
  %chosen = arith.select %mask, %list, %ten : vector<3xi1>, vector<3xi8>
  return %sum, %chosen : vector<3xi8>, vector<3xi8>
}

// CHECK-LABEL: @undefined_stays
// CHECK: arith.divui
// CHECK: arith.shli
func.func @undefined_stays() -> (i8, i8) {
  %zero = arith.constant 0 : i8
  %nine = arith.constant 9 : i8
  %quotient = arith.divui %nine, %zero : i8
  %shifted = arith.shli %nine, %nine : i8
  return %quotient, %shifted : i8, i8
}

// No constant has a dynamic shape.
// CHECK-LABEL: @dynamic
// CHECK-NEXT: arith.subi %arg0, %arg0
func.func @dynamic(%x: tensor<?xi32>) -> tensor<?xi32> {
  %same = arith.andi %x, %x : tensor<?xi32>
  %zero = arith.subi %same, %x : tensor<?xi32>
  return %zero : tensor<?xi32>
}

// CHECK-LABEL: @both_widths
// CHECK-DAG: index.constant 8589934592
// CHECK: index.divu
func.func @both_widths() -> (index, index) {
  %big = index.constant 4294967296
  %two = index.constant 2
  %double = index.mul %big, %two
  %half = index.divu %big, %two
  return %double, %half : index, index
}

// CHECK-LABEL: @functions
// CHECK-DAG: arith.constant 81 : i32
// CHECK-DAG: arith.constant 30 : i32
// CHECK-DAG: arith.constant 1.500000e+00 : f32
// CHECK: math.log
func.func @functions() -> (i32, i32, f32, f32) {
  %three = arith.constant 3 : i32
  %four = arith.constant 4 : i32
  %square = arith.constant 2.25 : f32
  %negative = arith.negf %square : f32
  %power = math.ipowi %three, %four : i32
  %zeros = math.ctlz %three : i32
  %root = math.sqrt %square : f32
  %log = math.log %negative : f32
  return %power, %zeros, %root, %log : i32, i32, f32, f32
}

// A constant leaves a loop, but not an operation that may be isolated.
// CHECK-LABEL: @gathered
// CHECK-NEXT: arith.constant 5
// CHECK-NEXT: scf.for
// CHECK-NEXT: "other.use"
// CHECK: "other.kernel"
// CHECK-NEXT: arith.constant 5
func.func @gathered(%n: index) {
  %five = arith.constant 5 : index
  scf.for %i = %five to %n step %n {
    %again = arith.constant 5 : index
    "other.use"(%again) : (index) -> ()
  }
  "other.kernel"() ({
    %own = arith.constant 5 : index
    "other.use"(%own) : (index) -> ()
  }) : () -> ()
  return
}
