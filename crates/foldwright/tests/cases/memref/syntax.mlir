// RUN: mlir-opt %s | same-as %s
// RUN: mlir-opt --mlir-print-op-generic %s | mlir-opt | same-as %s
module {
  memref.global "private" constant @weights : memref<2xf32> = dense<[1.500000e+00, 2.500000e+00]> {alignment = 32 : i64}
  memref.global @scratch : memref<8xi8> = uninitialized
  func.func @buffers(%arg0: index, %arg1: f32, %arg2: memref<1xi32>, %arg3: memref<*xf32>) {
    %alloc = memref.alloc(%arg0)[%arg0] {alignment = 8 : i64} : memref<?xf32, strided<[1], offset: ?>>
    %alloca = memref.alloca() : memref<6xf32>
    %0 = memref.realloc %alloca(%arg0) : memref<6xf32> to memref<?xf32>
    %1 = memref.get_global @weights : memref<2xf32>
    %2 = memref.load %1[%arg0] {nontemporal = true} : memref<2xf32>
    memref.store %2, %alloca[%arg0] : memref<6xf32>
    memref.prefetch %alloca[%arg0], read, locality<2>, instr : memref<6xf32>
    %3 = memref.atomic_rmw addf %arg1, %alloca[%arg0] : (f32, memref<6xf32>) -> f32
    %4 = memref.generic_atomic_rmw %alloca[%arg0] : memref<6xf32> {
    ^bb0(%arg4: f32):
      memref.atomic_yield %arg4 : f32
    }
    memref.dma_start %alloca[%arg0], %0[%arg0], %arg0, %arg2[%arg0], %arg0, %arg0 : memref<6xf32>, memref<?xf32>, memref<1xi32>
    memref.dma_wait %arg2[%arg0], %arg0 : memref<1xi32>
    memref.copy %alloca, %arg3 : memref<6xf32> to memref<*xf32>
    %5 = memref.alloca_scope  -> (f32) {
      memref.alloca_scope.return %arg1 : f32
    }
    %6 = memref.rank %arg3 : memref<*xf32>
    %dim = memref.dim %arg3, %6 : memref<*xf32>
    memref.dealloc %0 : memref<?xf32>
    return
  }
  func.func @views(%arg0: memref<4x6xf32>, %arg1: index, %arg2: memref<?xi8>, %arg3: memref<1xi32>) {
    %subview = memref.subview %arg0[%arg1, 2] [1, 2] [1, 3] : memref<4x6xf32> to memref<2xf32, strided<[3], offset: ?>>
    %reinterpret_cast = memref.reinterpret_cast %arg0 to offset: [1], sizes: [%arg1], strides: [2] : memref<4x6xf32> to memref<?xf32, strided<[2], offset: 1>>
    %transpose = memref.transpose %arg0 (d0, d1) -> (d1, d0) : memref<4x6xf32> to memref<6x4xf32, strided<[1, 6]>>
    %collapse_shape = memref.collapse_shape %arg0 [[0, 1]] : memref<4x6xf32> into memref<24xf32>
    %expand_shape = memref.expand_shape %arg0 [[0], [1, 2]] output_shape [4, 2, 3] : memref<4x6xf32> into memref<4x2x3xf32>
    %view = memref.view %arg2[%arg1][%arg1] : memref<?xi8> to memref<?x2xf32>
    %reshape = memref.reshape %arg0(%arg3) : (memref<4x6xf32>, memref<1xi32>) -> memref<?xf32>
    %memspacecast = memref.memory_space_cast %arg0 : memref<4x6xf32> to memref<4x6xf32, 2>
    %cast = memref.cast %arg0 : memref<4x6xf32> to memref<*xf32>
    %assume_align = memref.assume_alignment %arg0, 64 : memref<4x6xf32>
    %0:2 = memref.distinct_objects %arg0, %arg2 : memref<4x6xf32>, memref<?xi8>
    %base_buffer, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %arg0 : memref<4x6xf32> -> memref<f32>, index, index, index, index, index
    %intptr = memref.extract_aligned_pointer_as_index %arg0 : memref<4x6xf32> -> index
    return
  }
}

