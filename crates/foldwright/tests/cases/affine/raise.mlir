// RUN: mlir-opt --affine-raise-from-memref %s | FileCheck %s

// CHECK-LABEL: @raised
// CHECK: affine.load %arg0[%arg3 * symbol(%arg1) + 3, symbol(%arg1) * symbol(%arg1)]
// CHECK: affine.store %{{.*}}, %arg2[]
func.func @raised(%grid: memref<?x?xf32>, %pitch: index, %cell: memref<f32>) {
  affine.for %i = 0 to 8 {
    %three = arith.constant 3 : index
    %row = arith.muli %pitch, %i : index
    %at = arith.addi %three, %row : index
    %square = arith.muli %pitch, %pitch : index
    %x = memref.load %grid[%at, %square] : memref<?x?xf32>
    memref.store %x, %cell[] : memref<f32>
  }
  return
}

// CHECK-LABEL: @kept
// CHECK-NOT: affine.store
// CHECK: return
func.func @kept(%row: memref<?xindex>, %n: index) {
  affine.for %i = 0 to 8 {
    %shifted = arith.addi %i, %n : index
    %product = arith.muli %shifted, %i : index
    memref.store %n, %row[%product] : memref<?xindex>
    %difference = arith.subi %i, %n : index
    memref.store %n, %row[%difference] : memref<?xindex>
    scf.for %j = %i to %n step %n {
      memref.store %n, %row[%j] : memref<?xindex>
    }
  }
  return
}

// CHECK-LABEL: @cycle
// CHECK: memref.store
func.func @cycle(%row: memref<?xindex>, %n: index) {
  return
^unreachable:
  %ping = arith.addi %pong, %n : index
  %pong = arith.addi %ping, %n : index
  memref.store %n, %row[%pong] : memref<?xindex>
  return
}
