// RUN: mlir-opt --convert-math-to-llvm=approximate-log1p=false %s | FileCheck %s

// CHECK-LABEL: @functions
// CHECK-NEXT: llvm.intr.fma(%arg0, %arg0, %arg0) : (f64, f64, f64) -> f64
// CHECK-NEXT: %[[ONE:.*]] = llvm.mlir.constant(1.000000e+00 : f64) : f64
// CHECK-NEXT: %[[ROOT:.*]] = llvm.intr.sqrt(%arg0) {fastmathFlags = #llvm.fastmath<afn>}
// CHECK-NEXT: llvm.fdiv %[[ONE]], %[[ROOT]] {fastmathFlags = #llvm.fastmath<afn>}
// CHECK-NEXT: "llvm.intr.ctlz"(%arg1) <{is_zero_poison = false}>
// CHECK-NEXT: math.log1p
// CHECK-NEXT: math.erf
func.func @functions(%x: f64, %n: i16) {
  %a = math.fma %x, %x, %x : f64
  %b = math.rsqrt %x fastmath<afn> : f64
  %c = math.ctlz %n : i16
  %d = math.log1p %x : f64
  %e = math.erf %x : f64
  return
}
