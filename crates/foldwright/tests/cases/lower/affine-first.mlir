// RUN: not mlir-opt --convert-arith-to-llvm %s 2>&1 | FileCheck %s
// CHECK: :7:10: error: 'affine.load' op would get an operand that is no affine dimension or symbol
// CHECK: note: run --lower-affine first
func.func @computed_symbol(%m: memref<?xi8>, %n: index) {
  affine.for %i = 0 to 3 {
    %twice = arith.addi %n, %n : index
    %x = affine.load %m[symbol(%twice)] : memref<?xi8>
  }
  return
}
