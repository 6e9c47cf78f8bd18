// RUN: mlir-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @rounded_once
// CHECK-NEXT: arith.sitofp %arg0 : i16 to f32
// CHECK-NEXT: arith.sitofp %arg1 : i64 to f64
// CHECK-NEXT: arith.truncf
func.func @rounded_once(%short: i16, %long: i64) -> (f32, f32) {
  %exact = arith.sitofp %short : i16 to f64
  %first = arith.truncf %exact : f64 to f32
  %rounded = arith.sitofp %long : i64 to f64
  %second = arith.truncf %rounded : f64 to f32
  return %first, %second : f32, f32
}

// CHECK-LABEL: @and_back
// CHECK-NEXT: return %arg0, %arg1
func.func @and_back(%number: i32, %real: bf16) -> (i32, bf16) {
  %size = arith.index_cast %number : i32 to index
  %back = arith.index_cast %size : index to i32
  %wide = arith.extf %real : bf16 to f32
  %narrow = arith.truncf %wide : f32 to bf16
  return %back, %narrow : i32, bf16
}

// Above 2^24 a conversion to f32 rounds, so the last comparison stays.
// CHECK-LABEL: @converted
// CHECK: arith.cmpi slt, %arg0, %c-2_i32
// CHECK: arith.cmpf oeq
// CHECK: return %{{.*}}, %false, %
func.func @converted(%x: i32) -> (i1, i1, i1) {
  %real = arith.sitofp %x : i32 to f32
  %fraction = arith.constant -2.5 : f32
  %large = arith.constant 16777216.0 : f32
  %below = arith.cmpf ole, %real, %fraction : f32
  %never = arith.cmpf oeq, %real, %fraction : f32
  %near = arith.cmpf oeq, %real, %large : f32
  return %below, %never, %near : i1, i1, i1
}

// Rules match within one dialect, and a multiplication stays one.
// CHECK-LABEL: @dialects_apart
// CHECK: index.add
// CHECK: arith.addi
// CHECK: arith.muli
func.func @dialects_apart(%x: index) -> index {
  %eight = arith.constant 8 : index
  %first = index.add %x, %eight
  %second = arith.addi %first, %eight : index
  %third = arith.muli %second, %eight : index
  return %third : index
}

// CHECK-LABEL: @truth_as_number
// CHECK: arith.extui %arg0 : i1 to i8
// CHECK: arith.select %arg0, %c1, %c0 : index
func.func @truth_as_number(%truth: i1) -> (i8, index) {
  %zero = arith.constant 0 : i8
  %one = arith.constant 1 : i8
  %none = arith.constant 0 : index
  %single = arith.constant 1 : index
  %byte = arith.select %truth, %one, %zero : i8
  %size = arith.select %truth, %single, %none : index
  return %byte, %size : i8, index
}

// CHECK-LABEL: @no_bits
// CHECK: return %c0_i8
func.func @no_bits(%x: i8) -> i8 {
  %nothing = arith.trunci %x : i8 to i0
  %zero = arith.extsi %nothing : i0 to i8
  return %zero : i8
}
