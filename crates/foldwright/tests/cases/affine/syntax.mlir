// RUN: mlir-opt --mlir-print-local-scope %s | same-as %s
// RUN: mlir-opt --mlir-print-op-generic %s | mlir-opt --mlir-print-local-scope | same-as %s
module {
  func.func @every_operation(%arg0: memref<?x8xf32>, %arg1: index, %arg2: memref<1xi32>, %arg3: f32, %arg4: memref<8xf32, 1>, %arg5: memref<8xi32>) {
    %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg1)[%arg1] {foo}
    %1 = affine.min affine_map<(d0)[s0] -> (d0, s0)>(%arg1)[%arg1] {foo}
    %2 = affine.max affine_map<()[s0] -> (3, s0)>()[%arg1] {foo}
    %3:2 = affine.for %arg6 = max affine_map<(d0)[s0] -> (d0, s0)>(%arg1)[%arg1] to %arg1 step 3 iter_args(%arg7 = %arg3, %arg8 = %arg1) -> (f32, index) {
      %8 = affine.load %arg0[%arg6 + symbol(%arg1), %arg6 floordiv 2] {foo} : memref<?x8xf32>
      affine.store %8, %arg0[%arg6, 3] {foo} : memref<?x8xf32>
      %9 = affine.vector_load %arg0[%arg6, 0] {foo} : memref<?x8xf32>, vector<8xf32>
      affine.vector_store %9, %arg0[%arg6, 0] {foo} : memref<?x8xf32>, vector<8xf32>
      affine.prefetch %arg0[%arg6, %arg6 + 1], write, locality<2>, instr {foo} : memref<?x8xf32>
      affine.dma_start %arg0[%arg6, 1], %arg4[%arg6 + 2], %arg2[0], %arg1, %arg1, %arg1 : memref<?x8xf32>, memref<8xf32, 1>, memref<1xi32>
      affine.dma_wait %arg2[%arg6 mod 2], %arg1 : memref<1xi32>
      %10 = affine.if affine_set<(d0)[s0] : (d0 ceildiv 3 - s0 >= 0, d0 - 4 == 0)>(%arg6)[%arg1] -> f32 {
        affine.yield {bar} %8 : f32
      } else {
        affine.yield %arg3 : f32
      } {foo}
      affine.if affine_set<() : (0 == 0)>() {
      }
      affine.yield %10, %arg8 : f32, index
    } {foo}
    %4:3 = affine.parallel (%arg6, %arg7) = (max(%arg1, 0), symbol(%arg1)) to (10, min(%0, %arg1 + 1, symbol(%1))) step (2, 1) reduce ("addf", "maximumf", "muli") -> (f32, f32, i32) {
      %8 = affine.load %arg5[%arg6] : memref<8xi32>
      affine.yield %arg3, %arg3, %8 : f32, f32, i32
    } {foo}
    affine.parallel (%arg6) = (0) to (4) {
    }
    %5:3 = affine.delinearize_index %arg1 into (%0, 4) {foo} : index, index, index
    %6 = affine.linearize_index disjoint [%5#0, %5#1] by (3, %0) {foo} : index
    %7 = affine.linearize_index [%6, %5#2] by (7) : index
    return
  }
}
