// RUN: mlir-opt %s | same-as %s
// RUN: mlir-opt --mlir-print-op-generic %s | mlir-opt | same-as %s
module {
  llvm.mlir.global internal hidden thread_local unnamed_addr constant @a("abc") {addr_space = 0 : i32, alignment = 4 : i64, dso_local, section = "x"}
  llvm.mlir.global external @b(3 : i32) {addr_space = 0 : i32} : i32
  llvm.func internal hidden local_unnamed_addr fastcc @f(%arg0: !llvm.ptr, %arg1: i32, %arg2: vector<2xi32>) -> i32 attributes {dso_local, passthrough = ["a"]} {
    %0 = llvm.alloca inalloca %arg1 x i32 {alignment = 8 : i64} : (i32) -> !llvm.ptr
    %1 = llvm.sitofp %arg1 : i32 to f32
    %2 = llvm.fcmp "_false" %1, %1 : f32
    %3 = llvm.intr.exp(%1) : (f32) -> f32
    %4 = llvm.mlir.addressof @b : !llvm.ptr
    %5 = llvm.call %arg0(%arg1) : !llvm.ptr, (i32) -> i32
    %6 = llvm.atomicrmw volatile umax %arg0, %arg1 seq_cst : !llvm.ptr, i32
    %7 = llvm.mlir.undef : !llvm.array<2 x i32>
    %8 = llvm.insertvalue %arg1, %7[1] : !llvm.array<2 x i32> 
    %9 = llvm.extractvalue %8[0] : !llvm.array<2 x i32> 
    %10 = llvm.zext nneg %arg1 : i32 to i64
    %11 = llvm.shl %arg1, %arg1 overflow<nsw, nuw> : i32
    llvm.store %arg1, %arg0 atomic release {alignment = 4 : i64} : i32, !llvm.ptr
    %12 = llvm.getelementptr nusw|nuw %arg0[%arg1, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i32, i32)>
    %13 = llvm.getelementptr inbounds %arg0[%arg1] : (!llvm.ptr, i32) -> !llvm.ptr, i8
    %14 = llvm.load volatile %arg0 atomic syncscope("x") acquire invariant {alignment = 4 : i64} : !llvm.ptr -> i32
    %15 = llvm.call fastcc tail @f(%arg0, %arg1, %arg2) : (!llvm.ptr {llvm.noundef}, i32, vector<2xi32>) -> (i32 {llvm.noundef})
    %16 = llvm.call @v(%arg1, %arg1) vararg(!llvm.func<i32 (i32, ...)>) ["t"(%arg1 : i32), "u"()] {fastmathFlags = #llvm.fastmath<nsz, reassoc>} : (i32, i32) -> i32
    %17 = llvm.cmpxchg weak %arg0, %arg1, %arg1 acq_rel monotonic : !llvm.ptr, i32
    %18 = llvm.insertelement %arg1, %arg2[%arg1 : i32] : vector<2xi32>
    %19 = llvm.or disjoint %arg1, %arg1 : i32
    %20 = llvm.mlir.constant(true) : i1
    llvm.intr.assume %20 : i1
    %21 = llvm.mlir.constant(1 : i64) : i64
    llvm.switch %arg1 : i32, ^bb1 [
      1: ^bb1
    ] {branch_weights = array<i32: 1, 2>}
  ^bb1:  // 2 preds: ^bb0, ^bb0
    llvm.return %arg1 : i32
  }
  llvm.func @v(i32, ...) -> i32
}

