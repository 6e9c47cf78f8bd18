// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-local-scope \
// RUN:   --affine-simplify-structures %s | FileCheck %s

// CHECK-LABEL: @attributes
// CHECK: (d0, d1)[s0] -> (d1 * 2 + s0, d0 + 1)
// CHECK: (d0, d1) : (d0 - d1 * 2 == 0, d0 - 3 >= 0)
// CHECK: arith.addi
func.func @attributes() -> index {
  "some.op"() {it = affine_map<(i, j)[n] -> (i + j + n + j - i, (i * n + n) floordiv n)>} : () -> ()
  "some.op"() {it = affine_set<(i, j) : (i >= 1, i * 2 >= 5, i * 3 == j * 6, 4 >= 0)>} : () -> ()
  %one = arith.constant 1 : index
  %two = arith.addi %one, %one : index
  return %two : index
}

// CHECK-LABEL: @empty_set
// CHECK-NEXT: "is.taken"
// CHECK-NEXT: return
func.func @empty_set(%n: index) {
  affine.if affine_set<(i) : (i mod 4 == 3, i mod 2 == 0)>(%n) {
    "not.taken"() : () -> ()
  } else {
    "is.taken"() : () -> ()
  }
  return
}
