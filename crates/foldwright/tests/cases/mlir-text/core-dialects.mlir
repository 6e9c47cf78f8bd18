// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// One operation of each shape of arith, math, index, ub, cf, scf and func.
module @m attributes {a.b, sym_visibility = "private"} {
  func.func private @g(i32 {a.x}) -> (i32 {a.y}) attributes {no_inline}
  func.func @f(%arg0: i32, %arg1: f32, %arg2: index, %arg3: i1, %arg4: f64) {
    %0 = arith.divsi %arg0, %arg0 exact : i32
    %1 = arith.shrui %arg0, %arg0 exact : i32
    %2 = arith.extf %arg1 : f32 to f64
    %3 = arith.truncf %arg4 downward fastmath<fast> : f64 to f32
    %4 = arith.trunci %arg0 overflow<nsw, nuw> : i32 to i8
    %5 = arith.uitofp %arg0 : i32 to f32
    %6 = arith.extui %arg0 : i32 to i64
    %7 = arith.cmpf ult, %arg1, %arg1 fastmath<nnan,ninf> : f32
    %8 = index.cmp ult(%arg2, %arg2)
    %9 = call @g(%arg0) {no_inline} : (i32) -> i32
    %10 = ub.poison : i32
    %11 = math.clampf %arg1 to [%arg1, %arg1] : f32
    %12 = math.isnan %arg1 : f32
    %sin, %cos = math.sincos %arg1 : f32
    %13 = arith.index_cast %arg0 : i32 to index
    %true = index.bool.constant true
    %idx-3 = index.constant -3
    scf.for unsigned %arg5 = %arg0 to %arg0 step %arg0  : i32 {
    }
    scf.execute_region no_inline {
      scf.yield
    }
    scf.forall (%arg5) in (%arg2) {
    }
    scf.parallel (%arg5) = (%arg2) to (%arg2) step (%arg2) {
      scf.reduce 
    }
    scf.index_switch %arg2 
    case 1 {
      scf.yield
    }
    default {
    }
    cf.assert %arg3, "x"
    cf.cond_br %arg3 weights([1, 2]), ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    cf.switch %arg0 : i32, [
      default: ^bb2,
      1: ^bb3(%arg0 : i32),
      4294967294: ^bb2
    ]
  ^bb2:  // 4 preds: ^bb0, ^bb1, ^bb1, ^bb3
    ub.unreachable
  ^bb3(%14: i32):  // pred: ^bb1
    cf.switch %arg0 : i32, [
      default: ^bb2]
  }
}

