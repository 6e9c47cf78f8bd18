// RUN: not mlir-opt --convert-scf-to-cf %s 2>&1 | FileCheck %s
// CHECK: :5:5: error: 'scf.if' op cannot become branches inside 'affine.for'
func.func @inside_one_block(%flag: i1) {
  affine.for %i = 0 to 3 {
    scf.if %flag {
    }
  }
  return
}
