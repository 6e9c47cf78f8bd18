// RUN: mlir-opt --convert-cf-to-llvm %s | FileCheck %s

// Each message gets the first free name, and each function is declared once.
// CHECK: llvm.mlir.global private constant @assert_msg_1(dense<[98, 0]>
// CHECK-NEXT: llvm.func @abort()
// CHECK-NEXT: llvm.func @puts(!llvm.ptr)
// CHECK-NEXT: llvm.mlir.global private constant @assert_msg(dense<[97, 0]>
// CHECK-NEXT: func.func private @assert_msg_0
func.func private @assert_msg_0()

// CHECK-LABEL: @first
// CHECK: llvm.cond_br %arg0, ^bb1, ^bb3
// CHECK: llvm.br ^bb2(%{{.*}} : i64)
// CHECK: ^bb2(%[[PASSED:.*]]: i64):
// CHECK-NEXT: builtin.unrealized_conversion_cast %[[PASSED]] : i64 to index
// CHECK: llvm.mlir.addressof @assert_msg :
// CHECK: llvm.unreachable
func.func @first(%holds: i1, %n: index) -> index {
  cf.assert %holds, "a"
  cf.br ^next(%n : index)
^next(%passed: index):
  return %passed : index
}

// CHECK-LABEL: @second
// CHECK: llvm.mlir.addressof @assert_msg_1 :
func.func @second(%holds: i1) {
  cf.assert %holds, "b"
  return
}
