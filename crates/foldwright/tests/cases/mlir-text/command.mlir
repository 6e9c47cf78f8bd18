// RUN: not mlir-opt --split-input-file %s 2>&1 | FileCheck %s
// RUN: not mlir-opt --split-input-file --verify-diagnostics %s 2>&1 | FileCheck %s --check-prefix=EXPECT
// RUN: not mlir-opt --no-such-pass %s 2>&1 | FileCheck %s --check-prefix=FLAG
// RUN: not mlir-opt --canonicalize=nothing=1 %s 2>&1 | FileCheck %s --check-prefix=OPTION
// RUN: not mlir-opt --pass-pipeline=canonicalize %s 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: not mlir-opt --pass-pipeline='builtin.module(func.func(canonicalize)' %s 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not mlir-opt --pass-pipeline='builtin.module()' --canonicalize %s 2>&1 | FileCheck %s --check-prefix=BOTH

// FLAG:   unknown flag '-no-such-pass'
// OPTION: the pass 'canonicalize' has no option 'nothing'
// BARE:   wrapped in 'builtin.module(...)'
// OPEN:   unbalanced '('
// BOTH:   cannot be used with

// CHECK-DAG:  command.mlir:18:8: error: custom op 'linalg.matmul' is unknown
// CHECK-DAG:  note: any dialect can be read in generic form
// EXPECT-DAG: command.mlir:18:8: error: unexpected error: custom op
%out = linalg.matmul ins(%a, %b : tensor<2x2xf32>, tensor<2x2xf32>)

// -----

// CHECK-DAG: error: dialect 'mine' is not registered
"mine.op"() : () -> ()

// -----

// CHECK-DAG: k.py:3:4: error: 'func.func' op symbol declaration
func.func @declared() loc("name"("k.py":3:4))

// -----

// CHECK-DAG:  "tensor.empty"
// EXPECT-DAG: expected error "never" was not produced
%0 = "tensor.empty"() : () -> tensor<2xf32> // expected-error {{never}}
