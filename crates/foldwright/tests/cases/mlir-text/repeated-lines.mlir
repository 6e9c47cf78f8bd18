// RUN: mlir-opt %s | FileCheck %s
// RUN: mlir-opt --mlir-print-op-generic %s | FileCheck %s --check-prefix=GENERIC
// A line that differs from an earlier one only in its names is read and printed from what that one
// came to. In each function here, the later line means something else all the same.

// CHECK-LABEL: @subscripts
// CHECK-NEXT: affine.load %arg0[%arg1, %arg2]
// CHECK-NEXT: affine.load %arg0[%arg1, %arg1]
// CHECK-NEXT: affine.load %arg0[%arg2, %arg1]
// GENERIC-LABEL: "subscripts"
// GENERIC: "affine.load"(%arg{{[0-9]+}}, %arg{{[0-9]+}}, %arg{{[0-9]+}})
// GENERIC-NEXT: "affine.load"(%arg{{[0-9]+}}, %arg{{[0-9]+}})
// GENERIC-NEXT: "affine.load"(%arg{{[0-9]+}}, %arg{{[0-9]+}}, %arg{{[0-9]+}})
func.func @subscripts(%m: memref<4x4xi8>, %i: index, %j: index) {
  %a = affine.load %m[%i, %j] : memref<4x4xi8>
  %b = affine.load %m[%i, %i] : memref<4x4xi8>
  %c = affine.load %m[%j, %i] : memref<4x4xi8>
  func.return
}

// CHECK-LABEL: @equal_subscripts_first
// CHECK-NEXT: affine.load %arg0[%arg2, %arg2]
// CHECK-NEXT: affine.load %arg0[%arg2, %arg1]
func.func @equal_subscripts_first(%m: memref<5x5xi8>, %i: index, %j: index) {
  %a = affine.load %m[%j, %j] : memref<5x5xi8>
  %b = affine.load %m[%j, %i] : memref<5x5xi8>
  func.return
}

// CHECK-LABEL: @equal_operands_first
// CHECK-NEXT: %0 = arith.subi %arg0, %arg0 : i9
// CHECK-NEXT: %1 = arith.subi %arg1, %0 : i9
// CHECK-NEXT: %2 = arith.subi %1, %1 : i9
// CHECK-NEXT: %3 = arith.subi %0, %2 : i9
func.func @equal_operands_first(%x: i9, %y: i9) {
  %a = arith.subi %x, %x : i9
  %a_name_that_is_longer_than_two_words = arith.subi %y, %a : i9
  %c = arith.subi %a_name_that_is_longer_than_two_words, %a_name_that_is_longer_than_two_words : i9
  %d = arith.subi %a, %c : i9
  func.return
}

func.func private @pair() -> (i8, i8)

// CHECK-LABEL: @result_groups
// CHECK-NEXT: %0:2 = call @pair()
// CHECK-NEXT: %1:2 = call @pair()
// CHECK-NEXT: %2 = arith.subi %0#1, %1#0
// CHECK-NEXT: %3 = arith.subi %1#1, %0#0
// CHECK-NEXT: %4 = arith.subi %1#0, %0#1
func.func @result_groups() {
  %a:2 = func.call @pair() : () -> (i8, i8)
  %b:2 = func.call @pair() : () -> (i8, i8)
  %c = arith.subi %a#1, %b#0 : i8
  %d = arith.subi %b#1, %a#0 : i8
  %e = arith.subi %b#0, %a#1 : i8
  func.return
}

// CHECK-LABEL: @goes_on_below
// CHECK-NEXT: arith.constant true
// CHECK-NEXT: arith.constant true
// CHECK-NEXT: arith.constant 7 : i64
// CHECK-NEXT: arith.constant 7 : i16
// CHECK-NEXT: arith.constant 7 : i64
func.func @goes_on_below() {
  %t = arith.constant true
  %u = arith.constant true
  %a = arith.constant 7
  %b = arith.constant 7
    : i16
  %c = arith.constant 7
  func.return
}

// CHECK-LABEL: @used_before_its_line
// CHECK: %0 = arith.xori %arg0, %arg0
// CHECK: %1 = arith.xori %2, %0
// CHECK: %2 = arith.xori %0, %arg0
func.func @used_before_its_line(%x: i8) {
  %a = arith.xori %x, %x : i8
  cf.br ^first
^second:
  %b = arith.xori %c, %a : i8
  func.return
^first:
  %c = arith.xori %a, %x : i8
  cf.br ^second
}

// CHECK-LABEL: @loop_heads
// CHECK-NEXT: scf.for %arg2 = %arg0 to %arg0 step %arg1
// CHECK-NEXT: scf.for %arg3 = %arg2 to %arg1 step %arg0
// CHECK-NEXT: arith.subi %arg3, %arg2
func.func @loop_heads(%x: index, %y: index) {
  scf.for %i = %x to %x step %y {
    scf.for %j = %i to %y step %x {
      %a = arith.subi %j, %i : index
    }
  }
  func.return
}
