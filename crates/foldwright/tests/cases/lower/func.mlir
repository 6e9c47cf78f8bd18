// RUN: mlir-opt --convert-func-to-llvm %s | FileCheck %s --implicit-check-not=func.func

// CHECK-LABEL: llvm.func @pair(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i64, %arg3: i64, %arg4: i64, %arg5: i8) -> !llvm.struct<(i8, i8)>
// CHECK-NEXT: llvm.mlir.poison : !llvm.struct<(i8, i8)>
// CHECK-LABEL: llvm.func @_mlir_ciface_pair(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: i8)
// CHECK: %[[BOTH:.*]] = llvm.call @pair(
// CHECK-NEXT: llvm.store %[[BOTH]], %arg0
func.func @pair(%unused: memref<?xf32>, %x: i8) -> (i8, i8) attributes {llvm.emit_c_interface} {
  return %x, %x : i8, i8
}

// CHECK-LABEL: llvm.func private @outside(%arg0: i64, %arg1: !llvm.ptr)
// CHECK: llvm.call @_mlir_ciface_outside(%{{.*}}) : (!llvm.ptr) -> ()
// CHECK: llvm.func @_mlir_ciface_outside(!llvm.ptr)
func.func private @outside(memref<*xf32>) attributes {llvm.emit_c_interface}

// CHECK: llvm.func @bare(!llvm.ptr)
func.func private @bare(memref<2xi32>) attributes {llvm.bareptr}
// CHECK: llvm.func @log(i32, ...)
func.func private @log(i32) attributes {func.varargs = true}

// CHECK-LABEL: llvm.func @caller
// CHECK: %[[ALIGNED:.*]] = llvm.extractvalue %{{.*}}[1]
// CHECK-NEXT: llvm.call @bare(%[[ALIGNED]])
// CHECK-NEXT: llvm.call @log(%arg5) vararg(!llvm.func<void (i32, ...)>)
func.func @caller(%m: memref<2xi32>, %code: i32) {
  call @bare(%m) : (memref<2xi32>) -> ()
  call @log(%code) : (i32) -> ()
  return
}
