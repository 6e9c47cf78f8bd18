// RUN: mlir-opt --split-input-file --verify-diagnostics %s | FileCheck %s
// CHECK-NOT: func

func.func @invalid() {
  // expected-error @+1 {{expects 1 operands for its dynamic sizes, but found 0}}
  %m = memref.alloc() : memref<?xi8>
  return
}

// -----

func.func @invalid() {
  // expected-error @+1 {{a 64-bit power of two}}
  %m = memref.alloc() {alignment = 12} : memref<2xi8>
  return
}

// -----

func.func @invalid(%m: memref<2x2xi8>, %i: index) {
  // expected-error @+1 {{expects 2 indices}}
  %x = memref.load %m[%i] : memref<2x2xi8>
  return
}

// -----

func.func @invalid(%m: memref<2xi8>) {
  // expected-error @+1 {{are cast incompatible}}
  %c = memref.cast %m : memref<2xi8> to memref<3xi8>
  return
}

// -----

func.func @invalid(%m: memref<8xi8>) {
  // expected-error @+1 {{expects the result type 'memref<2xi8, strided<[1], offset: 3>>'}}
  %s = memref.subview %m[3] [2] [1] : memref<8xi8> to memref<2xi8>
  return
}

// -----

func.func @invalid(%m: memref<8xi8>) {
  // expected-error @+1 {{runs out of bounds along dimension 0}}
  %s = memref.subview %m[0] [3] [4] : memref<8xi8> to memref<3xi8, strided<[4]>>
  return
}

// -----

func.func @invalid(%m: memref<2x2xi8, strided<[5, 1]>>) {
  // expected-error @+1 {{not contiguous}}
  %c = memref.collapse_shape %m [[0, 1]] : memref<2x2xi8, strided<[5, 1]>> into memref<4xi8>
  return
}

// -----

func.func @invalid(%m: memref<6xi8>) {
  // expected-error @+1 {{the product of its group}}
  %e = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : memref<6xi8> into memref<2x2xi8>
  return
}

// -----

func.func @invalid(%m: memref<i8>, %x: i8) {
  // expected-error @+1 {{cannot apply 'addf' to 'i8'}}
  %y = memref.atomic_rmw addf %x, %m[] : (i8, memref<i8>) -> i8
  return
}

// -----

func.func @invalid() {
  // expected-error @+1 {{does not reference a valid 'memref.global'}}
  %g = memref.get_global @absent : memref<i8>
  return
}
