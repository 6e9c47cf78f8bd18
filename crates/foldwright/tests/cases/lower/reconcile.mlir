// RUN: mlir-opt --reconcile-unrealized-casts %s | FileCheck %s

// CHECK-LABEL: @round_trip
// CHECK-NEXT: %[[KEPT:.*]] = builtin.unrealized_conversion_cast %arg0 : i8 to i16
// CHECK-NEXT: return %arg0, %[[KEPT]]
func.func @round_trip(%x: i8) -> (i8, i16) {
  %a = builtin.unrealized_conversion_cast %x : i8 to i16
  %b = builtin.unrealized_conversion_cast %a : i16 to i32
  %c = builtin.unrealized_conversion_cast %b : i32 to i8
  return %c, %a : i8, i16
}

// A cycle that nothing else uses is dead.
// CHECK-NOT: unrealized
%there = builtin.unrealized_conversion_cast %back : i1 to f32
%back = builtin.unrealized_conversion_cast %there : f32 to i1
