// RUN: not mlir-opt --split-input-file --lower-affine %s 2>&1 | FileCheck %s

// CHECK: :5:{{.*}} error: 'affine.apply' op modulo by non-positive value
func.func @no_modulus(%x: index) -> index {
  %rest = affine.apply affine_map<(x) -> (x mod 0)>(%x)
  return %rest : index
}

// -----
// CHECK: error: 'affine.parallel' op has a reduction with no
func.func @signed_maximum(%x: si8) -> si8 {
  %greatest = affine.parallel (%i) = (0) to (4) reduce ("maxs") -> si8 {
    affine.yield %x : si8
  }
  return %greatest : si8
}

// -----
// The fold of this is poison, which `arith` cannot spell.
// CHECK: error: 'affine.apply' op division by non-positive value
func.func @constant_over_zero() -> index {
  %five = arith.constant 5 : index
  %quotient = affine.apply affine_map<(x) -> (x floordiv 0)>(%five)
  return %quotient : index
}
