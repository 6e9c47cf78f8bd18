// MLIR cannot read subscripts that name one group of results twice, so they get the generic form.
// RUN: mlir-opt %s | FileCheck %s

// CHECK: "affine.store"(%arg1, %arg0, %0#0, %0#1)
// CHECK: affine.store %arg1, %arg0[%0#1, %arg1]
// CHECK: affine.parallel (%arg2, %arg3) = (0, 0) to (%0#0, %0#1)
func.func @cell(%grid: memref<?x4xindex>, %n: index) {
  %at:2 = affine.delinearize_index %n into (4) : index, index
  affine.store %n, %grid[%at#0, %at#1] : memref<?x4xindex>
  affine.store %n, %grid[%at#1, %n] : memref<?x4xindex>
  affine.parallel (%i, %j) = (0, 0) to (%at#0, %at#1) {
  }
  return
}
