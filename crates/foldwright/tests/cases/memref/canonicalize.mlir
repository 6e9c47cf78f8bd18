// RUN: mlir-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @sizes
// CHECK-NEXT: %[[FIVE:.*]] = arith.constant 5 : index
// CHECK-NEXT: return %[[FIVE]], %arg0
func.func @sizes(%n: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %m = memref.alloc(%n) : memref<5x?xf32>
  %rows = memref.dim %m, %c0 : memref<5x?xf32>
  %columns = memref.dim %m, %c1 : memref<5x?xf32>
  memref.dealloc %m : memref<5x?xf32>
  return %rows, %columns : index, index
}

// CHECK-LABEL: @constant_size
// CHECK: %alloc = memref.alloc() {alignment = 16 : i64} : memref<6xi8>
// CHECK: memref.load %alloc[%arg0] : memref<6xi8>
func.func @constant_size(%i: index) -> i8 {
  %six = arith.constant 6 : index
  %m = memref.alloc(%six) {alignment = 16} : memref<?xi8>
  %x = memref.load %m[%i] : memref<?xi8>
  return %x : i8
}

// CHECK-LABEL: @negative_size
// CHECK: memref.alloc(%c-6)
func.func @negative_size() -> memref<?xi8> {
  %size = arith.constant -6 : index
  %m = memref.alloc(%size) : memref<?xi8>
  return %m : memref<?xi8>
}

// CHECK-LABEL: @stored_buffer_escapes
// CHECK: memref.alloc
// CHECK: memref.store
func.func @stored_buffer_escapes(%slot: memref<memref<2xi8>>) {
  %m = memref.alloc() : memref<2xi8>
  memref.store %m, %slot[] : memref<memref<2xi8>>
  return
}

// One cast from 2 to 3 elements would not be valid.
// CHECK-LABEL: @contradicting_casts
// CHECK: memref.cast %arg0 : memref<2xi8> to memref<?xi8>
// CHECK: memref.cast %cast : memref<?xi8> to memref<3xi8>
func.func @contradicting_casts(%m: memref<2xi8>) -> memref<3xi8> {
  %any = memref.cast %m : memref<2xi8> to memref<?xi8>
  %three = memref.cast %any : memref<?xi8> to memref<3xi8>
  return %three : memref<3xi8>
}

// CHECK-LABEL: @constant_offset
// CHECK: memref.subview %arg0[2] [3] [1] : memref<8xi8> to memref<3xi8, strided<[1], offset: 2>>
func.func @constant_offset(%m: memref<8xi8>) -> memref<3xi8, strided<[1], offset: ?>> {
  %two = arith.constant 2 : index
  %part = memref.subview %m[%two] [3] [1] : memref<8xi8> to memref<3xi8, strided<[1], offset: ?>>
  return %part : memref<3xi8, strided<[1], offset: ?>>
}

// CHECK-LABEL: @offset_out_of_bounds
// CHECK: memref.subview %arg0[%c7]
func.func @offset_out_of_bounds(%m: memref<8xi8>) -> memref<3xi8, strided<[1], offset: ?>> {
  %seven = arith.constant 7 : index
  %part = memref.subview %m[%seven] [3] [1] : memref<8xi8> to memref<3xi8, strided<[1], offset: ?>>
  return %part : memref<3xi8, strided<[1], offset: ?>>
}

// Equal types do not make equal strides when those are dynamic.
// CHECK-LABEL: @other_dynamic_stride
// CHECK: memref.reinterpret_cast
func.func @other_dynamic_stride(%m: memref<2xi8, strided<[?]>>, %stride: index) -> memref<2xi8, strided<[?]>> {
  %view = memref.reinterpret_cast %m to offset: [0], sizes: [2], strides: [%stride] : memref<2xi8, strided<[?]>> to memref<2xi8, strided<[?]>>
  return %view : memref<2xi8, strided<[?]>>
}

// CHECK-LABEL: @reshapes
// CHECK-NEXT: memref.collapse_shape %arg0 {{\[\[}}0, 1], [2]] : memref<2x3x20xi8> into memref<6x20xi8>
// CHECK-NEXT: return
func.func @reshapes(%m: memref<2x3x20xi8>) -> memref<6x20xi8> {
  %split = memref.expand_shape %m [[0], [1], [2, 3]] output_shape [2, 3, 4, 5] : memref<2x3x20xi8> into memref<2x3x4x5xi8>
  %joined = memref.collapse_shape %split [[0, 1], [2, 3]] : memref<2x3x4x5xi8> into memref<6x20xi8>
  return %joined : memref<6x20xi8>
}

// CHECK-LABEL: @scopes
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.alloca_scope
// CHECK-NEXT: memref.alloca
func.func @scopes(%m: memref<i8>, %x: i8) {
  memref.alloca_scope {
    memref.store %x, %m[] : memref<i8>
  }
  memref.alloca_scope {
    %slot = memref.alloca() : memref<i8>
    memref.copy %slot, %m : memref<i8> to memref<i8>
  }
  memref.store %x, %m[] : memref<i8>
  return
}
