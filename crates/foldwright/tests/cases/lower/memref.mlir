// RUN: mlir-opt --convert-to-llvm --reconcile-unrealized-casts %s \
// RUN:   | FileCheck %s --implicit-check-not=memref. --implicit-check-not=unrealized

// CHECK: llvm.mlir.global private constant @table(dense<[1, 2]> : tensor<2xi16>) {addr_space = 0 : i32} : !llvm.array<2 x i16>
memref.global "private" constant @table : memref<2xi16> = dense<[1, 2]>
// A global that another module defines needs external linkage, whoever may see its name.
// CHECK: llvm.mlir.global external @elsewhere()
memref.global "private" @elsewhere : memref<f32>

// CHECK-LABEL: @forward
// CHECK: llvm.mul %{{.*}} overflow<nsw, nuw>
// CHECK: llvm.getelementptr inbounds|nuw
func.func @forward(%m: memref<?x?xf32>, %i: index) -> f32 {
  %x = memref.load %m[%i, %i] : memref<?x?xf32>
  return %x : f32
}

// A stride that may be negative wraps as an unsigned number.
// CHECK-LABEL: @maybe_backward
// CHECK: llvm.mul %{{.*}} overflow<nsw> :
// CHECK: llvm.getelementptr inbounds %
func.func @maybe_backward(%m: memref<4xf32, strided<[?], offset: 3>>, %i: index) -> f32 {
  %x = memref.load %m[%i] : memref<4xf32, strided<[?], offset: 3>>
  return %x : f32
}

// CHECK-LABEL: @other_address_space
// CHECK: %[[RAW:.*]] = llvm.call @malloc
// CHECK-NEXT: llvm.addrspacecast %[[RAW]] : !llvm.ptr to !llvm.ptr<3>
// CHECK: llvm.urem
// CHECK: %[[BACK:.*]] = llvm.addrspacecast %{{.*}} : !llvm.ptr<3> to !llvm.ptr
// CHECK-NEXT: llvm.call @free(%[[BACK]])
func.func @other_address_space() {
  %m = memref.alloc() {alignment = 32} : memref<5xi8, 3>
  memref.dealloc %m : memref<5xi8, 3>
  return
}

// CHECK-LABEL: @copies
// CHECK: "llvm.intr.memcpy"
// CHECK: llvm.call @memrefCopy
func.func @copies(%a: memref<4xf32>, %b: memref<4xf32>, %gaps: memref<4xf32, strided<[2]>>) {
  memref.copy %a, %b : memref<4xf32> to memref<4xf32>
  memref.copy %a, %gaps : memref<4xf32> to memref<4xf32, strided<[2]>>
  return
}

// CHECK-LABEL: @narrow_sizes
// CHECK: %[[SIZE:.*]] = llvm.load %{{.*}} -> i32
// CHECK-NEXT: llvm.sext %[[SIZE]] : i32 to i64
func.func @narrow_sizes(%m: memref<?xf32>, %sizes: memref<?xi32>) {
  %any = memref.reshape %m(%sizes) : (memref<?xf32>, memref<?xi32>) -> memref<*xf32>
  return
}

// CHECK-LABEL: @atomic_float
// CHECK: ^bb1(%[[SEEN:.*]]: f32):
// CHECK-NEXT: llvm.fmul %[[SEEN]], %[[SEEN]]
// CHECK: llvm.cmpxchg %{{.*}} acq_rel monotonic : !llvm.ptr, i32
// CHECK: llvm.cond_br %{{.*}}, ^bb2, ^bb1(
func.func @atomic_float(%m: memref<f32>) {
  %old = memref.generic_atomic_rmw %m[] : memref<f32> {
  ^bb0(%x: f32):
    %square = arith.mulf %x, %x : f32
    memref.atomic_yield %square : f32
  }
  return
}
