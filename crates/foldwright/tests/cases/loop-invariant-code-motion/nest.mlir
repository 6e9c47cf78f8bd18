// RUN: mlir-opt --loop-invariant-code-motion %s | FileCheck %s
func.func private @use(index, index, index, index)

// Each operation goes as far as its operands allow. One that may divide by zero stays.
// CHECK-LABEL: @nest
// CHECK-NEXT: arith.constant 3
// CHECK-NEXT: arith.divui
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.muli
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.remui
// CHECK-NEXT: affine.apply
func.func @nest(%n: index, %step: index) {
  scf.for %i = %step to %n step %step {
    scf.for %j = %step to %n step %step {
      %three = arith.constant 3 : index
      %third = arith.divui %n, %three : index
      %row = arith.muli %i, %third : index
      %rest = arith.remui %step, %n : index
      %part = affine.apply affine_map<()[a, b] -> (a floordiv b)>()[%step, %n]
      func.call @use(%j, %row, %rest, %part) : (index, index, index, index) -> ()
    }
  }
  return
}

// The condition may be poison, so the branch leaves only the loop that is sure to run.
// CHECK-LABEL: @branch
// CHECK-NEXT: scf.for
// CHECK-NEXT: scf.if
// CHECK: affine.for
func.func @branch(%n: index, %step: index, %which: i1) {
  scf.for %i = %step to %n step %step {
    affine.for %j = 0 to 4 {
      %chosen = scf.if %which -> index {
        scf.yield %n : index
      } else {
        scf.yield %step : index
      }
      func.call @use(%i, %j, %chosen, %n) : (index, index, index, index) -> ()
    }
  }
  return
}
