// RUN: not mlir-opt --finalize-memref-to-llvm %s 2>&1 | FileCheck %s
// CHECK: :5:3: error: lowering this needs '@free' to be an 'llvm.func' of type '!llvm.func<void (ptr)>'
llvm.func @free(i32)
func.func @release(%m: memref<2xi8>) {
  memref.dealloc %m : memref<2xi8>
  return
}
