// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-local-scope --canonicalize %s \
// RUN:   | FileCheck %s

// CHECK-LABEL: @composed
// CHECK-NEXT: affine.for %arg2 = 5 to affine_map<()[s0] -> (s0 * 2)>()[%arg1]
// CHECK-NEXT: affine.store %arg1, %arg0[%arg2 * 3 + symbol(%arg1) * 6 + 5]
func.func @composed(%row: memref<?xindex>, %n: index) {
  %five = arith.constant 5 : index
  %end = affine.apply affine_map<(x) -> (x * 2)>(%n)
  affine.for %i = max affine_map<(x) -> (x, 1)>(%five) to %end {
    %sum = affine.apply affine_map<(x, y) -> (x + y)>(%i, %end)
    affine.store %n, %row[%sum * 3 + %five] : memref<?xindex>
  }
  return
}

// CHECK-LABEL: @counters
// CHECK: affine.store %arg1, %arg0[%arg2 floordiv 16, %arg3]
// CHECK: affine.store %arg1, %arg0[%arg3 floordiv 4, %arg2 mod 16]
func.func @counters(%grid: memref<?x?xindex>, %n: index) {
  affine.for %tile = 0 to %n step 8 {
    affine.for %i = 0 to 8 {
      affine.store %n, %grid[(%tile + %i) floordiv 16, %i mod 8] : memref<?x?xindex>
      affine.store %n, %grid[%i floordiv 4, %tile mod 16] : memref<?x?xindex>
    }
  }
  return
}

// A condition is not simplified, but is grouped as it will be read.
// CHECK-LABEL: @condition
// CHECK-NEXT: affine.if affine_set<()[s0] : (s0 * 2 - 1 >= 0)>()[%arg0]
// CHECK-NOT: else
func.func @condition(%n: index) {
  affine.if affine_set<(x, y) : (x + (y - 1) >= 0)>(%n, %n) {
    "some.effect"() : () -> ()
  } else {
  }
  return
}

// A divisor of zero stays an operand, so that the program can still be lowered.
// CHECK-LABEL: @bad_divisor
// CHECK: affine.apply affine_map<()[s0, s1] -> (s0 floordiv s1)>()[%arg0, %c0]
// CHECK: affine.apply affine_map<() -> (9223372036854775807 * 2)>()
func.func @bad_divisor(%n: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %largest = arith.constant 9223372036854775807 : index
  %quotient = affine.apply affine_map<()[x, y] -> (x floordiv y)>()[%n, %zero]
  %overflow = affine.apply affine_map<()[x] -> (x * 2)>()[%largest]
  return %quotient, %overflow : index, index
}

// CHECK-LABEL: @extrema
// CHECK-NEXT: %0 = affine.min affine_map<()[s0, s1] -> (16, s1, s0 + 1)>()[%arg1, %arg0]
// CHECK-NEXT: affine.max affine_map<()[s0] -> (0, s0)>()[%0]
func.func @extrema(%a: index, %b: index) -> index {
  %inner = affine.min affine_map<()[x] -> (x, 16)>()[%a]
  %outer = affine.min affine_map<()[x, y] -> (x, y + 1, 16)>()[%inner, %b]
  %clamped = affine.max affine_map<()[x] -> (x, 0)>()[%outer]
  return %clamped : index
}

// Only the loops whose results do not depend on the number of trips go.
// CHECK-LABEL: @idle_loops
// CHECK-NEXT: %0:2 = affine.for %{{.*}} = 0 to 2
// CHECK: %1 = affine.for %{{.*}} = 0 to %arg0
// CHECK: %2 = affine.for %{{.*}} = 0 to 3
// CHECK: return %arg1, %arg0, %0#0, %1, %2
func.func @idle_loops(%a: index, %b: index) -> (index, index, index, index, index) {
  %once:2 = affine.for %i = 0 to 2 step 2 iter_args(%x = %a, %y = %b) -> (index, index) {
    affine.yield %y, %x : index, index
  }
  %never = affine.for %i = 7 to 3 iter_args(%x = %a) -> index {
    affine.yield %b : index
  }
  %twice:2 = affine.for %i = 0 to 2 iter_args(%x = %a, %y = %b) -> (index, index) {
    affine.yield %y, %x : index, index
  }
  %perhaps = affine.for %i = 0 to %a iter_args(%x = %a) -> index {
    affine.yield %b : index
  }
  %counter = affine.for %i = 0 to 3 iter_args(%x = %a) -> index {
    affine.yield %i : index
  }
  return %once#0, %never, %twice#0, %perhaps, %counter : index, index, index, index, index
}

memref.global "private" constant @primes : memref<2x2xi32> = dense<[[2, 3], [5, 7]]>

// CHECK-LABEL: @table
// CHECK: %[[OUTSIDE:.*]] = affine.load %{{.*}}[0, 2] : memref<2x2xi32>
// CHECK: return %c5_i32, %[[OUTSIDE]]
func.func @table() -> (i32, i32) {
  %primes = memref.get_global @primes : memref<2x2xi32>
  %loose = memref.cast %primes : memref<2x2xi32> to memref<?x?xi32>
  %inside = affine.load %loose[1, 0] : memref<?x?xi32>
  %outside = affine.load %loose[0, 2] : memref<?x?xi32>
  return %inside, %outside : i32, i32
}

// CHECK-LABEL: @digits_cancel
// CHECK-NEXT: %0:2 = affine.delinearize_index %arg1 into (2, 3)
// CHECK-NEXT: return %arg0, %arg0, %arg0, %0#0, %0#1
func.func @digits_cancel(%x: index, %y: index) -> (index, index, index, index, index) {
  %cut:3 = affine.delinearize_index %x into (1, 5) : index, index, index
  %joined = affine.linearize_index [%cut#0, %cut#1, %cut#2] by (1, 5) : index
  %summed = affine.apply affine_map<(high, low) -> (low + high * 5)>(%cut#0, %cut#2)
  %pair = affine.linearize_index disjoint [%x, %y] by (6) : index
  %parts:3 = affine.delinearize_index %pair into (2, 3) : index, index, index
  return %joined, %summed, %parts#0, %parts#1, %parts#2 : index, index, index, index, index
}

// Without `disjoint` a digit may carry, and an extent of zero must not become static.
// CHECK-LABEL: @digits_stay
// CHECK: affine.linearize_index [%arg0, %arg1] by (6)
// CHECK: into (6)
// CHECK: into (%c0)
func.func @digits_stay(%x: index, %y: index) -> (index, index) {
  %zero = arith.constant 0 : index
  %pair = affine.linearize_index [%x, %y] by (6) : index
  %parts:2 = affine.delinearize_index %pair into (6) : index, index
  %undefined:2 = affine.delinearize_index %x into (%zero) : index, index
  return %parts#1, %undefined#1 : index, index
}

// CHECK-LABEL: module @cycle
// CHECK: affine.apply affine_map<(d0) -> (d0 + 1)>
module @cycle {
  %endless = affine.apply affine_map<(x) -> (x + 1)>(%endless)
  %user = affine.apply affine_map<(x) -> (x * 2)>(%endless)
  "some.use"(%user) : (index) -> ()
}
