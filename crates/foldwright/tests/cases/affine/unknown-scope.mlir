// An unknown operation may be an affine scope. The verifier allows for that, and passes do not
// count on it.
// RUN: mlir-opt --allow-unregistered-dialect --affine-raise-from-memref %s | FileCheck %s

// CHECK: affine.load %{{.*}}[%{{.*}} + symbol(%{{.*}})]
// CHECK: memref.store
func.func @launch(%row: memref<?xf32>) {
  affine.for %i = 0 to 4 {
    "some.launch"() ({
    ^bb0(%lane: index):
      %x = affine.load %row[%lane + symbol(%i)] : memref<?xf32>
      memref.store %x, %row[%lane] : memref<?xf32>
      "some.end"() : () -> ()
    }) : () -> ()
  }
  return
}
