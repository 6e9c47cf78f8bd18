// RUN: mlir-opt --convert-arith-to-llvm %s | FileCheck %s

// CHECK-LABEL: @flags_are_kept
// CHECK: llvm.add %arg0, %arg1 overflow<nsw> {note} : i32
// CHECK: llvm.ashr exact
// CHECK: llvm.fmul %arg2, %arg2 {fastmathFlags = #llvm.fastmath<nnan, reassoc>} : f32
// CHECK: llvm.fcmp "olt"
func.func @flags_are_kept(%a: i32, %b: i32, %x: f32) -> (i32, i1) {
  %sum = arith.addi %a, %b overflow<nsw> {note} : i32
  %half = arith.shrsi %sum, %b exact : i32
  %square = arith.mulf %x, %x fastmath<reassoc,nnan> : f32
  %less = arith.cmpf olt, %square, %x : f32
  return %half, %less : i32, i1
}

// CHECK-LABEL: @casts_only_at_the_edges
// CHECK-NEXT: %[[IN:.*]] = builtin.unrealized_conversion_cast %arg0 : index to i64
// CHECK-NEXT: %[[SQUARE:.*]] = llvm.mul %[[IN]], %[[IN]] : i64
// CHECK-NEXT: %[[SUM:.*]] = llvm.add %[[SQUARE]], %[[IN]] : i64
// CHECK-NEXT: %[[OUT:.*]] = builtin.unrealized_conversion_cast %[[SUM]] : i64 to index
// CHECK-NEXT: return %[[OUT]]
func.func @casts_only_at_the_edges(%n: index) -> index {
  %square = arith.muli %n, %n : index
  %sum = arith.addi %square, %n : index
  return %sum : index
}

// CHECK-LABEL: @folds_first
// CHECK-NOT: llvm.mul
// CHECK: %[[PRODUCT:.*]] = llvm.mlir.constant(49 : i32) : i32
// CHECK-NEXT: return %[[PRODUCT]]
func.func @folds_first() -> i32 {
  %seven = arith.constant 7 : i32
  %product = arith.muli %seven, %seven : i32
  return %product : i32
}

// CHECK-LABEL: @rows
// CHECK: llvm.extractvalue %{{.*}}[0, 0] : !llvm.array<1 x array<2 x vector<3xf32>>>
// CHECK-NEXT: llvm.fneg %{{.*}} : vector<3xf32>
// CHECK: llvm.fneg
// CHECK-NEXT: llvm.insertvalue %{{.*}}[0, 1]
func.func @rows(%v: vector<1x2x3xf32>) -> vector<1x2x3xf32> {
  %negated = arith.negf %v : vector<1x2x3xf32>
  return %negated : vector<1x2x3xf32>
}

// CHECK-LABEL: @carry_of_indices
// CHECK: "llvm.intr.uadd.with.overflow"({{.*}}) : (i64, i64) -> !llvm.struct<(i64, i1)>
func.func @carry_of_indices(%a: index, %b: index) -> i1 {
  %sum, %carry = arith.addui_extended %a, %b : index, i1
  return %carry : i1
}

// CHECK-LABEL: @what_llvm_lacks_stays
// CHECK-NEXT: arith.addf %arg0, %arg0 : f8E5M2
// CHECK-NEXT: arith.addi %arg1, %arg1 : tensor<2xi8>
func.func @what_llvm_lacks_stays(%small: f8E5M2, %t: tensor<2xi8>) {
  %a = arith.addf %small, %small : f8E5M2
  %b = arith.addi %t, %t : tensor<2xi8>
  return
}
