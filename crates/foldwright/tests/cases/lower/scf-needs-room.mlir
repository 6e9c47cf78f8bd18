// RUN: not mlir-opt --allow-unregistered-dialect --split-input-file --convert-scf-to-cf %s 2>&1 | FileCheck %s
// CHECK: :5:5: error: 'scf.if' op cannot become branches inside 'affine.for'
func.func @inside_one_block(%flag: i1) {
  affine.for %i = 0 to 3 {
    scf.if %flag {
    }
  }
  return
}

// -----
// CHECK-NOT: internal error
// CHECK: error: 'scf.if' op cannot become branches in a block that has no terminator
func.func @block_with_no_terminator(%flag: i1) {
  "x.holder"() ({
    scf.if %flag {
    }
    %last = arith.xori %flag, %flag : i1
  }) : () -> ()
  return
}
