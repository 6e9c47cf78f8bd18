// RUN: mlir-opt --split-input-file --verify-diagnostics %s | FileCheck %s
// Each fault is in a line that differs from a sound one above it only in its names.
// CHECK-NOT: module

// expected-note @+1 {{prior use}}
func.func @another_type(%x: i8, %y: i16) {
  %a = arith.addi %x, %x : i8
  // expected-error @+1 {{different type}}
  %b = arith.addi %x, %y : i8
  func.return
}

// -----

func.func @undefined(%x: i8) {
  %a = arith.addi %x, %x : i8
  // expected-error @+1 {{undeclared}}
  %b = arith.addi %x, %y : i8
  func.return
}

// -----

func.func @defined_twice(%x: i8) {
  // expected-note @+1 {{previously defined}}
  %a = arith.addi %x, %x : i8
  // expected-error @+1 {{redefinition}}
  %a = arith.addi %x, %x : i8
  func.return
}

// -----

func.func private @pair() -> (i8, i8)
func.func @no_such_result(%x: i8) {
  %a:2 = func.call @pair() : () -> (i8, i8)
  %b = arith.addi %a#1, %x : i8
  // expected-error @+1 {{result number}}
  %c = arith.addi %b#1, %x : i8
  func.return
}

// -----

func.func @out_of_scope(%c: i1, %x: i8) {
  scf.if %c {
    %a = arith.addi %x, %x : i8
    %b = arith.addi %a, %x : i8
    scf.yield
  }
  // expected-error @+1 {{undeclared}}
  %d = arith.addi %a, %x : i8
  func.return
}

// -----

func.func @not_a_dimension(%m: memref<4xindex>) {
  affine.for %i = 0 to 4 {
    %a = affine.load %m[%i] : memref<4xindex>
    // expected-error @+1 {{dimension}}
    %b = affine.load %m[%a] : memref<4xindex>
    affine.yield
  }
  func.return
}
