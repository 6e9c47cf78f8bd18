// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// Results, attributes and implied terminators of the scf operations.
module {
  func.func @f(%arg0: index, %arg1: f32, %arg2: vector<2xi1>, %arg3: tensor<4xf32>) {
    %0 = scf.index_switch %arg0 {a.b} -> f32 
    case 1 {
      scf.yield %arg1 : f32
    }
    default {
      scf.yield %arg1 : f32
    }
    %1 = scf.parallel (%arg4) = (%arg0) to (%arg0) step (%arg0) init (%arg1) -> f32 {
      scf.reduce(%arg1 : f32) {
      ^bb0(%arg5: f32, %arg6: f32):
        scf.reduce.return %arg5 : f32
      } {a.b}
    } {c.d}
    %2 = scf.forall (%arg4, %arg5) = (0, %arg0) to (4, %arg0) step (2, 1) shared_outs(%arg6 = %arg3) -> (tensor<4xf32>) {
      scf.forall.in_parallel {
      }
    } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
    %3 = math.isnan %arg1 : f32
    %4 = arith.extf %arg1 fastmath<none> : f32 to f64
    %5 = arith.addf %arg1, %arg1 fastmath<reassoc,nsz> {z = #arith.overflow<nsw, nuw>} : f32
    %6 = ub.poison : i32
    %7 = scf.for %arg4 = %arg0 to %arg0 step %arg0 iter_args(%arg5 = %arg1) -> (f32) {
      scf.yield {a} %arg5 : f32
    }
    scf.for %arg4 = %arg0 to %arg0 step %arg0 {
    }
    %8 = arith.index_cast %arg0 : index to i32
    %9 = scf.for %arg4 = %8 to %8 step %8 iter_args(%arg5 = %arg1) -> (f32)  : i32 {
      scf.yield %arg5 : f32
    }
    return {a.b}
  }
}

