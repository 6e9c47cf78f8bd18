// RUN: mlir-opt --allow-unregistered-dialect --cse %s | FileCheck %s

// CHECK-LABEL: @reads
// CHECK-NEXT: %[[FIRST:.*]] = memref.load
// CHECK-NEXT: "other.effect"(%[[FIRST]], %[[FIRST]])
// CHECK-NEXT: %[[LAST:.*]] = memref.load
// CHECK-NEXT: return %[[LAST]]
func.func @reads(%cell: memref<i32>) -> i32 {
  %first = memref.load %cell[] : memref<i32>
  %second = memref.load %cell[] : memref<i32>
  "other.effect"(%first, %second) : (i32, i32) -> ()
  %third = memref.load %cell[] : memref<i32>
  return %third : i32
}

// CHECK-LABEL: @allocations
// CHECK: return %alloc, %alloc_0
func.func @allocations() -> (memref<i32>, memref<i32>) {
  %first = memref.alloc() : memref<i32>
  %second = memref.alloc() : memref<i32>
  return %first, %second : memref<i32>, memref<i32>
}

// CHECK-LABEL: @flags_and_order
// CHECK: return %0, %0, %1
func.func @flags_and_order(%x: i32, %y: i32) -> (i32, i32, i32) {
  %plain = arith.addi %x, %y : i32
  %swapped = arith.addi %y, %x : i32
  %flagged = arith.addi %x, %y overflow<nsw> : i32
  return %plain, %swapped, %flagged : i32, i32, i32
}

// CHECK-LABEL: @regions
// CHECK: return %0, %0, %1
func.func @regions(%c: i1, %x: i32) -> (i32, i32, i32) {
  %first = scf.if %c -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  }
  %second = scf.if %c -> i32 {
    %square = arith.muli %x, %x : i32
    scf.yield %square : i32
  } else {
    scf.yield %x : i32
  }
  %outside = arith.muli %x, %x : i32
  return %first, %second, %outside : i32, i32, i32
}
