// RUN: not mlir-translate --mlir-to-llvmir < %s 2>&1 | FileCheck %s

// CHECK: <stdin>:5:8: error: 'math.erf' op is not of the llvm dialect
llvm.func @f(%x: f32) -> f32 {
  %y = math.erf %x : f32
  llvm.return %y : f32
}
