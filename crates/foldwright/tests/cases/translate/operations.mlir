// RUN: mlir-translate --mlir-to-llvmir %s | FileCheck %s

// CHECK: @table = private constant [2 x [2 x i16]] {{.}}[2 x i16] [i16 1, i16 2], [2 x i16] [i16 3, i16 -4]], align 64
// CHECK: @ones = global [2 x <4 x float>] [<4 x float> splat (float 1.000000e+00), <4 x float> splat (float 1.000000e+00)]
// CHECK: @pair = internal global { ptr, i8 } { ptr @table, i8 7 }
// CHECK: @outside = external global i64
llvm.mlir.global private constant @table(dense<[[1, 2], [3, -4]]> : tensor<2x2xi16>) {alignment = 64} : !llvm.array<2 x array<2 x i16>>
llvm.mlir.global external @ones(dense<1.0> : tensor<2x4xf32>) : !llvm.array<2 x vector<4xf32>>
llvm.mlir.global internal @pair() : !llvm.struct<(ptr, i8)> {
  %empty = llvm.mlir.poison : !llvm.struct<(ptr, i8)>
  %table = llvm.mlir.addressof @table : !llvm.ptr
  %seven = llvm.mlir.constant(7 : i8) : i8
  %half = llvm.insertvalue %table, %empty[0] : !llvm.struct<(ptr, i8)>
  %whole = llvm.insertvalue %seven, %half[1] : !llvm.struct<(ptr, i8)>
  llvm.return %whole : !llvm.struct<(ptr, i8)>
}
llvm.mlir.global external @outside() : i64

// Both edges reach one block with different values, which a phi cannot say.
// CHECK-LABEL: define i32 @twin_edges(i1 %0, i32 noundef %1)
// CHECK: br i1 %0, label %[[JOIN:[0-9]+]], label %[[SIDE:[0-9]+]]
// CHECK: [[SIDE]]:
// CHECK-NEXT: br label %[[JOIN]]
// CHECK: phi i32 [ %1, %2 ], [ 5, %[[SIDE]] ]
llvm.func @twin_edges(%c: i1, %x: i32 {llvm.noundef}) -> i32 {
  %five = llvm.mlir.constant(5 : index) : i32
  llvm.cond_br %c, ^join(%x : i32), ^join(%five : i32)
^join(%y: i32):
  llvm.return %y : i32
}

// CHECK-LABEL: @memory(
// CHECK-NEXT: getelementptr inbounds { i8, float }, ptr %0, i64 %1, i32 1
// CHECK-NEXT: load volatile float, ptr %3, align 4
// CHECK-NEXT: call nnan float @llvm.sqrt.f32(float %4)
// CHECK-NEXT: atomicrmw fadd ptr %3, float %5 acq_rel, align 4
// CHECK-NEXT: call i64 @llvm.ctlz.i64(i64 %1, i1 true)
// CHECK-NEXT: call void @llvm.memcpy.p0.p0.i64(ptr %0, ptr %3, i64 %7, i1 false)
// CHECK-NEXT: switch i64 %7, label %{{[0-9]+}} [
// CHECK-NEXT: i64 -3, label
llvm.func @memory(%p: !llvm.ptr, %i: i64) {
  %q = llvm.getelementptr inbounds %p[%i, 1] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.struct<(i8, f32)>
  %x = llvm.load volatile %q : !llvm.ptr -> f32
  %y = llvm.intr.sqrt(%x) {fastmathFlags = #llvm.fastmath<nnan>} : (f32) -> f32
  %z = llvm.atomicrmw fadd %q, %y acq_rel : !llvm.ptr, f32
  %n = "llvm.intr.ctlz"(%i) <{is_zero_poison = true}> : (i64) -> i64
  "llvm.intr.memcpy"(%p, %q, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.switch %n : i64, ^done [-3: ^never]
^never:
  llvm.unreachable
^done:
  llvm.return
}
