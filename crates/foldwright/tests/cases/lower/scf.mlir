// RUN: mlir-opt --convert-scf-to-cf %s | FileCheck %s --implicit-check-not=scf.

// CHECK-LABEL: @sum_of_chosen
// CHECK-NEXT: cf.br ^bb1(%arg0, %arg0 : i32, i32)
// CHECK-NEXT: ^bb1(%[[I:.*]]: i32, %[[SUM:.*]]: i32):
// CHECK-NEXT: arith.cmpi ult, %[[I]], %arg1
// CHECK-NEXT: cf.cond_br %{{.*}}, ^bb2, ^bb7
// CHECK: cf.cond_br %arg2, ^bb3, ^bb4
// CHECK: ^bb5(%[[NEXT:.*]]: i32):
// CHECK: %[[STEPPED:.*]] = arith.addi %[[I]], %arg0
// CHECK-NEXT: cf.br ^bb1(%[[STEPPED]], %[[NEXT]] : i32, i32)
// CHECK: return %[[SUM]]
func.func @sum_of_chosen(%one: i32, %end: i32, %chosen: i1) -> i32 {
  %total = scf.for unsigned %i = %one to %end step %one iter_args(%sum = %one) -> i32 : i32 {
    %next = scf.if %chosen -> i32 {
      %more = arith.addi %sum, %i : i32
      scf.yield %more : i32
    } else {
      scf.yield %sum : i32
    }
    scf.yield %next : i32
  }
  return %total : i32
}

// CHECK-LABEL: @tests_at_the_end
// CHECK: ^bb1(%[[X:.*]]: i8):
// CHECK: cf.cond_br %arg1, ^bb1(%[[X]] : i8), ^bb2
func.func @tests_at_the_end(%start: i8, %again: i1) -> i8 {
  %last = scf.while (%x = %start) : (i8) -> i8 {
    scf.condition(%again) %x : i8
  } do {
  ^bb0(%y: i8):
    scf.yield %y : i8
  }
  return %last : i8
}

// Two cases that agree in their low 32 bits stay apart.
// CHECK-LABEL: @wide_cases
// CHECK: cf.switch %{{.*}} : i64, [
// CHECK-NEXT: default: ^bb3,
// CHECK-NEXT: 1: ^bb1,
// CHECK-NEXT: 4294967297: ^bb2
func.func @wide_cases(%key: index) {
  scf.index_switch %key
  case 1 { scf.yield }
  case 4294967297 { scf.yield }
  default { scf.yield }
  return
}

// CHECK-LABEL: @reduces
// CHECK: ^bb1(%{{.*}}: index, %[[OUTER:.*]]: f32):
// CHECK: ^bb3(%{{.*}}: index, %[[INNER:.*]]: f32):
// CHECK: arith.mulf %[[INNER]], %arg1
// CHECK: cf.br ^bb1(%{{.*}}, %[[INNER]] : index, f32)
// CHECK: return %[[OUTER]]
func.func @reduces(%n: index, %x: f32) -> f32 {
  %power = scf.parallel (%i, %j) = (%n, %n) to (%n, %n) step (%n, %n) init (%x) -> f32 {
    scf.reduce(%x : f32) {
    ^bb0(%left: f32, %right: f32):
      %product = arith.mulf %left, %right : f32
      scf.reduce.return %product : f32
    }
  }
  return %power : f32
}
