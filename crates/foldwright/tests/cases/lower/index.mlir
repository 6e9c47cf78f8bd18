// RUN: mlir-opt --convert-index-to-llvm=index-bitwidth=32 %s | FileCheck %s

// The dividend is divided as it is: negating or adjusting it first would wrap at the ends.
// CHECK-LABEL: @rounds_up
// CHECK: %[[D:.*]] = builtin.unrealized_conversion_cast %arg1 : index to i32
// CHECK: %[[N:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i32
// CHECK: %[[Q:.*]] = llvm.sdiv %[[N]], %[[D]]
// CHECK-NOT: llvm.sdiv
// CHECK: %[[UP:.*]] = llvm.add %[[Q]]
// CHECK-NEXT: llvm.select %{{.*}}, %[[UP]], %[[Q]]
func.func @rounds_up(%n: index, %d: index) -> index {
  %q = index.ceildivs %n, %d
  return %q : index
}

// CHECK-LABEL: @widths
// CHECK: llvm.mlir.constant(32 : i32) : i32
// CHECK: llvm.trunc %arg0 : i64 to i32
// CHECK: llvm.zext %arg1 : i8 to i32
func.func @widths(%long: i64, %byte: i8) {
  %width = index.sizeof
  %a = index.casts %long : i64 to index
  %b = index.castu %byte : i8 to index
  return
}
