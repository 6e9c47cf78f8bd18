// RUN: mlir-opt --allow-unregistered-dialect --lower-affine %s \
// RUN:   | FileCheck %s --implicit-check-not=affine.

// CHECK-LABEL: @loop
// CHECK: %[[END:.*]] = arith.minsi %arg1, %c8
// CHECK: scf.for %[[I:.*]] = %c0 to %[[END]] step %c2 iter_args(
// CHECK: %[[HOLDS:.*]] = arith.cmpi sge
// CHECK: scf.if %[[HOLDS]] -> (f32)
// CHECK: %[[AT:.*]] = arith.muli %[[I]], %c3 overflow<nsw>
// CHECK: memref.load %arg0[%[[AT]]]
func.func @loop(%row: memref<?xf32>, %n: index, %start: f32) -> f32 {
  %last = affine.for %i = 0 to min affine_map<()[n] -> (n, 8)>()[%n] step 2 iter_args(%x = %start) -> f32 {
    %next = affine.if affine_set<(i) : (i >= 4)>(%i) -> f32 {
      %entry = affine.load %row[%i * 3] : memref<?xf32>
      affine.yield %entry : f32
    } else {
      affine.yield %x : f32
    }
    affine.yield %next : f32
  }
  return %last : f32
}

// CHECK-LABEL: @reduction
// CHECK: %[[NEUTRAL:.*]] = arith.constant 0x7F800000 : f32
// CHECK: scf.parallel {{.*}} init (%[[NEUTRAL]])
// CHECK: scf.reduce(
// CHECK: arith.minimumf
func.func @reduction(%row: memref<8xf32>) -> f32 {
  %least = affine.parallel (%i) = (0) to (8) reduce ("minimumf") -> f32 {
    %entry = affine.load %row[%i] : memref<8xf32>
    affine.yield %entry : f32
  }
  return %least : f32
}

// CHECK-LABEL: @transfer
// CHECK: memref.dma_start %arg0[%c1], %arg1[%c2], %arg3, %arg2[%c0], %arg4, %arg3
// CHECK: memref.dma_wait %arg2[%{{.*}}], %arg3
func.func @transfer(%from: memref<9xi8>, %to: memref<9xi8, 1>, %tag: memref<1xi32>, %n: index, %stride: index) {
  affine.dma_start %from[1], %to[2], %tag[0], %n, %stride, %n : memref<9xi8>, memref<9xi8, 1>, memref<1xi32>
  affine.dma_wait %tag[0], %n : memref<1xi32>
  return
}

// CHECK-LABEL: module @cycle
// CHECK: %0 = arith.select %true, %0, %0
module @cycle {
  %ping = affine.apply affine_map<(x) -> (x)>(%pong)
  %pong = affine.apply affine_map<(x) -> (x)>(%ping)
  "some.use"(%pong) : (index) -> ()
}
