// RUN: mlir-opt --expand-strided-metadata --mlir-print-local-scope %s | FileCheck %s

// CHECK-LABEL: @row
// CHECK: %[[OFFSET:.*]] = affine.apply affine_map<()[s0] -> (s0 * 10 + 1)>()[%arg1]
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [%[[OFFSET]]], sizes: [3], strides: [2]
func.func @row(%m: memref<?x10xi8>, %i: index) -> memref<3xi8, strided<[2], offset: ?>> {
  %row = memref.subview %m[%i, 1] [1, 3] [1, 2] : memref<?x10xi8> to memref<3xi8, strided<[2], offset: ?>>
  return %row : memref<3xi8, strided<[2], offset: ?>>
}

// CHECK-LABEL: @two_dynamic_sizes
// CHECK: memref.reinterpret_cast %{{.*}} to offset: [0], sizes: [%arg1, %arg2], strides: [%arg2, 1]
func.func @two_dynamic_sizes(%m: memref<?xi8>, %rows: index, %columns: index) -> memref<?x?xi8> {
  %grid = memref.expand_shape %m [[0, 1]] output_shape [%rows, %columns] : memref<?xi8> into memref<?x?xi8>
  return %grid : memref<?x?xi8>
}

// With one column, the stride of the columns means nothing.
// CHECK-LABEL: @perhaps_one_column
// CHECK: %[[IS_ONE:.*]] = arith.cmpi eq, %sizes#1, %c1
// CHECK: %[[STRIDE:.*]] = arith.select %[[IS_ONE]], %strides#0, %c1
// CHECK: strides: [%[[STRIDE]]]
func.func @perhaps_one_column(%m: memref<4x?xi8, strided<[?, 1]>>) -> memref<?xi8, strided<[?]>> {
  %flat = memref.collapse_shape %m [[0, 1]] : memref<4x?xi8, strided<[?, 1]>> into memref<?xi8, strided<[?]>>
  return %flat : memref<?xi8, strided<[?]>>
}

// A view moves the aligned pointer, so it is not looked through.
// CHECK-LABEL: @shifted
// CHECK: memref.extract_aligned_pointer_as_index %view
func.func @shifted(%bytes: memref<64xi8>, %shift: index) -> index {
  %view = memref.view %bytes[%shift][] : memref<64xi8> to memref<2xf32>
  %address = memref.extract_aligned_pointer_as_index %view : memref<2xf32> -> index
  return %address : index
}
