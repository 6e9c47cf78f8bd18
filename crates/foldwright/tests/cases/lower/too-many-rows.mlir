// RUN: not mlir-opt --convert-arith-to-llvm %s 2>&1 | FileCheck %s
// CHECK: :4:{{.*}}: error: 'arith.negf' op has more than 65536 one-dimensional vectors to unroll
func.func @vast(%v: vector<100000x100000x2xf32>) {
  %negated = arith.negf %v : vector<100000x100000x2xf32>
  return
}
