// The lowered divisions are right at both ends of the range. The additions keep the operands from
// being constants until after the lowering.
// RUN: mlir-opt --lower-affine --canonicalize %s | FileCheck %s

// CHECK: return %c-1317624576693539401, %c-1317624576693539402, %c6, %c2305843009213693952, %c2305843009213693951
func.func @extremes() -> (index, index, index, index, index) {
  %one = arith.constant 1 : index
  %almost = arith.constant 9223372036854775806 : index
  %greatest = arith.addi %almost, %one : index
  %least = arith.addi %greatest, %one : index
  %0 = affine.apply affine_map<(x) -> (x ceildiv 7)>(%least)
  %1 = affine.apply affine_map<(x) -> (x floordiv 7)>(%least)
  %2 = affine.apply affine_map<(x) -> (x mod 7)>(%least)
  %3 = affine.apply affine_map<(x) -> (x ceildiv 4)>(%greatest)
  %4 = affine.apply affine_map<(x) -> (x floordiv 4)>(%greatest)
  return %0, %1, %2, %3, %4 : index, index, index, index, index
}
