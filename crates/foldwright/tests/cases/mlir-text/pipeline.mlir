// RUN: mlir-opt --pass-pipeline='builtin.module(builtin.module(func.func(canonicalize)))' %s | FileCheck %s
// A nested pipeline reaches only the operations on its path.

// CHECK-LABEL: @outer
// CHECK-NEXT:    arith.constant
func.func @outer() {
  %unused = arith.constant 1 : i8
  return
}

module {
  // CHECK-LABEL: @inner
  // CHECK-NEXT:    return
  func.func @inner() {
    %unused = arith.constant 1 : i8
    return
  }
}
