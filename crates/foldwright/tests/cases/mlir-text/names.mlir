// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// Names go on from those of the region around, and a graph region may hold a cycle.
module {
  %c1_i32 = arith.constant 1 : i32
  %c1_i32_0 = arith.constant 1 : i32
  %0 = "x.y"(%0) : (i32) -> i32
  func.func @f(%arg0: i32) -> (() -> ()) {
    %c1_i32_1 = arith.constant 1 : i32
    %c-1_i128 = arith.constant -1 : i128
    %c340282366920938463463374607431768211_i128 = arith.constant 340282366920938463463374607431768211 : i128
    %f = constant @g : () -> ()
    call_indirect %f() : () -> ()
    builtin.module {
      func.func private @h()
    }
    return %f : () -> ()
  }
  func.func nested @g()
}

