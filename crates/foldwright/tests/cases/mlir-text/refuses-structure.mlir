// RUN: mlir-opt --allow-unregistered-dialect --split-input-file --verify-diagnostics %s | FileCheck %s
// Each part has one fault that the verifier finds.
// CHECK-NOT: module

func.func @f() {
  // expected-error @+1 {{does not dominate}}
  %a = arith.addi %b, %b : i8
  %b = arith.constant 1 : i8
  return
}

// -----

func.func @f(%c: i1) {
  cf.cond_br %c, ^then, ^join
^then:
  %a = arith.constant 1 : i8
  cf.br ^join
^join:
  // expected-error @+1 {{does not dominate}}
  "x.use"(%a) : (i8) -> ()
  return
}

// -----

func.func @f() {
  %a = scf.execute_region -> i8 {
    // expected-error @+1 {{does not dominate}}
    scf.yield %a : i8
  }
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{no terminator}}
  %a = arith.constant 1 : i8
}

// -----

func.func @f() {
  // expected-error @+1 {{must be the last}}
  return
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{do not match that block's arguments}}
  cf.br ^next
^next(%a: i8):
  return
}

// -----

// expected-error @+1 {{entry block of region may not have predecessors}}
func.func @f() {
^entry:
  cf.br ^entry
}

// -----

func.func private @f()
// expected-error @+1 {{redefinition of symbol named 'f'}}
func.func private @f()

// -----

// expected-error @+1 {{cannot have public visibility}}
func.func @f()

// -----

func.func @f() {
  // expected-error @+1 {{does not reference}}
  call @g() : () -> ()
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{operands and callee inputs}}
  call @f() : () -> ()
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{operands and function results}}
  return %a : i8
}

// -----

func.func @f() {
  // expected-error @+1 {{SymbolTable trait}}
  func.func private @g()
  return
}

// -----

func.func @f() {
  // expected-error @+1 {{expects parent op}}
  scf.yield
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{must be floating-point-like}}
  %b = arith.addf %a, %a : i8
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{cast incompatible}}
  %b = arith.extsi %a : i8 to i8
  return
}

// -----

func.func @f(%a: vector<2xi8>) {
  // expected-error @+1 {{same shape}}
  %b = arith.extsi %a : vector<2xi8> to vector<3xi16>
  return
}

// -----

func.func @f(%a: i8) {
  // expected-error @+1 {{requires attribute 'predicate'}}
  %b = "arith.cmpi"(%a, %a) : (i8, i8) -> i1
  return
}

// -----

func.func @f(%a: i8, %b: i16) {
  %good = arith.addi %a, %a : i8
  // expected-error @+1 {{operand #1 must be 'i8'}}
  %bad = "arith.addi"(%a, %b) : (i8, i16) -> i8
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{does not match 'operandSegmentSizes'}}
  "cf.cond_br"(%c)[^next, ^next] <{operandSegmentSizes = array<i32: 1, 1, 0>}> : (i1) -> ()
^next:
  return
}

// -----

func.func @f(%c: i1) {
  // expected-error @+1 {{must have an else block}}
  %a = scf.if %c -> i1 {
    scf.yield %c : i1
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{yielded values and results}}
  %a = scf.for %i = %n to %n step %n iter_args(%b = %n) -> index {
  }
  return
}

// -----

func.func @f(%n: index) {
  // expected-error @+1 {{duplicate case value}}
  scf.index_switch %n case 1 {} case 1 {} default {}
  return
}
