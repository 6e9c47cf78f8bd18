// RUN: not mlir-opt --allow-unregistered-dialect --split-input-file %s 2>&1 | FileCheck %s

// CHECK: error: non-affine expression: at least one of the multiply operands
#area = affine_map<(w, h) -> (w * h)>

// -----
// CHECK: error: use of undeclared identifier
#stray = affine_map<(w) -> (w + h)>

// -----
// CHECK: error: constant too large for index
#huge = affine_map<() -> (9223372036854775808)>

// -----
// CHECK: error: 'affine.load' op operand cannot be used as a dimension id
func.func @carried_index(%table: memref<8xindex>, %start: index) {
  %end = affine.for %i = 0 to 8 iter_args(%at = %start) -> index {
    %next = affine.load %table[%at] : memref<8xindex>
    affine.yield %next : index
  }
  return
}

// -----
// CHECK: error: 'affine.for' op operand cannot be used as a symbol
func.func @counter_as_symbol() {
  affine.for %i = 0 to 8 {
    affine.for %j = 0 to %i {
    }
  }
  return
}

// -----
// A counter inside an unknown operation varies, even if that operation is a scope.
// CHECK: error: 'affine.apply' op dimensional operand cannot be used as a symbol
"some.scope"() ({
  affine.for %i = 0 to 8 {
    %twice = affine.apply affine_map<()[n] -> (n * 2)>()[%i]
  }
}) : () -> ()

// -----
// CHECK: error: 'affine.for' op expected step to be representable as a positive
func.func @standing_still() {
  affine.for %i = 0 to 8 step 0 {
  }
  return
}

// -----
// CHECK: error: 'affine.store' op affine map num results must equal memref rank
func.func @too_few_subscripts(%grid: memref<4x4xf32>, %x: f32) {
  affine.store %x, %grid[0] : memref<4x4xf32>
  return
}

// -----
// CHECK: error: 'affine.parallel' op the number of region arguments
func.func @missing_bound() {
  affine.parallel (%i, %j) = (0, 0) to (4) {
  }
  return
}

// -----
// CHECK: error: 'affine.dma_wait' op has an incorrect number of operands
"affine.dma_wait"() {tag_map = affine_map<(i) -> (i)>} : () -> ()
