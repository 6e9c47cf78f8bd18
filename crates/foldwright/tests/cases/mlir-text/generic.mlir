// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | same-as %s
/// Flags and predicates are properties in the generic form, and no name comes twice.
"builtin.module"() <{sym_name = "m", sym_visibility = "private"}> ({
  "func.func"() <{arg_attrs = [{a.x}], function_type = (i32) -> i32, no_inline, res_attrs = [{a.y}], sym_name = "g", sym_visibility = "private"}> ({
  }) : () -> ()
  "func.func"() <{function_type = (i32, f32, index, i1, f64) -> (), sym_name = "f"}> ({
  ^bb0(%arg0: i32, %arg1: f32, %arg2: index, %arg3: i1, %arg4: f64):
    %0 = "arith.divsi"(%arg0, %arg0) <{isExact}> : (i32, i32) -> i32
    %1 = "arith.shrui"(%arg0, %arg0) <{isExact}> : (i32, i32) -> i32
    %2 = "arith.extf"(%arg1) : (f32) -> f64
    %3 = "arith.truncf"(%arg4) <{fastmath = #arith.fastmath<fast>, roundingmode = 1 : i32}> : (f64) -> f32
    %4 = "arith.trunci"(%arg0) <{overflowFlags = #arith.overflow<nsw, nuw>}> : (i32) -> i8
    %5 = "arith.uitofp"(%arg0) : (i32) -> f32
    %6 = "arith.extui"(%arg0) : (i32) -> i64
    %7 = "arith.cmpf"(%arg1, %arg1) <{fastmath = #arith.fastmath<nnan,ninf>, predicate = 11 : i64}> : (f32, f32) -> i1
    %8 = "index.cmp"(%arg2, %arg2) <{pred = #index<cmp_predicate ult>}> : (index, index) -> i1
    %9 = "func.call"(%arg0) <{callee = @g, no_inline}> : (i32) -> i32
    %10 = "ub.poison"() <{value = #ub.poison}> : () -> i32
    %11 = "math.clampf"(%arg1, %arg1, %arg1) <{fastmath = #arith.fastmath<none>}> : (f32, f32, f32) -> f32
    %12 = "math.isnan"(%arg1) <{fastmath = #arith.fastmath<none>}> : (f32) -> i1
    %13:2 = "math.sincos"(%arg1) <{fastmath = #arith.fastmath<none>}> : (f32) -> (f32, f32)
    %14 = "arith.index_cast"(%arg0) : (i32) -> index
    %15 = "index.bool.constant"() <{value = true}> : () -> i1
    %16 = "index.constant"() <{value = -3 : index}> : () -> index
    "scf.for"(%arg0, %arg0, %arg0) <{unsignedCmp}> ({
    ^bb0(%arg7: i32):
      "scf.yield"() : () -> ()
    }) : (i32, i32, i32) -> ()
    "scf.execute_region"() <{no_inline}> ({
      "scf.yield"() : () -> ()
    }) : () -> ()
    "scf.forall"(%arg2) <{operandSegmentSizes = array<i32: 0, 1, 0, 0>, staticLowerBound = array<i64: 0>, staticStep = array<i64: 1>, staticUpperBound = array<i64: -9223372036854775808>}> ({
    ^bb0(%arg6: index):
      "scf.forall.in_parallel"() ({
      ^bb0:
      }) : () -> ()
    }) : (index) -> ()
    "scf.parallel"(%arg2, %arg2, %arg2) <{operandSegmentSizes = array<i32: 1, 1, 1, 0>}> ({
    ^bb0(%arg5: index):
      "scf.reduce"() : () -> ()
    }) : (index, index, index) -> ()
    "scf.index_switch"(%arg2) <{cases = array<i64: 1>}> ({
      "scf.yield"() : () -> ()
    }, {
      "scf.yield"() : () -> ()
    }) : (index) -> ()
    "cf.assert"(%arg3) <{msg = "x"}> : (i1) -> ()
    "cf.cond_br"(%arg3)[^bb1, ^bb2] <{branch_weights = array<i32: 1, 2>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i1) -> ()
  ^bb1:  // pred: ^bb0
    "cf.switch"(%arg0, %arg0)[^bb2, ^bb3, ^bb2] <{case_operand_segments = array<i32: 1, 0>, case_values = dense<[1, -2]> : vector<2xi32>, operandSegmentSizes = array<i32: 1, 0, 1>}> : (i32, i32) -> ()
  ^bb2:  // 4 preds: ^bb0, ^bb1, ^bb1, ^bb3
    "ub.unreachable"() : () -> ()
  ^bb3(%17: i32):  // pred: ^bb1
    "cf.switch"(%arg0)[^bb2] <{case_operand_segments = array<i32>, operandSegmentSizes = array<i32: 1, 0, 0>}> : (i32) -> ()
  }) : () -> ()
}) {a.b} : () -> ()

