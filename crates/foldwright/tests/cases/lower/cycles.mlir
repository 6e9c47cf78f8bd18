// In a graph region an operation may use itself. Folding it gets nowhere, so it is lowered.
// RUN: mlir-opt --convert-arith-to-llvm %s | FileCheck %s --implicit-check-not=arith.

// CHECK: %[[SELF:.*]] = llvm.or %{{.*}} : i8
%none = arith.constant 0 : i8
%self = arith.ori %none, %self : i8

// CHECK: %[[EARLY:.*]] = llvm.sub %[[LATE:[0-9]*]], %{{.*}} : i64
// CHECK: %[[LATE]] = llvm.mul %[[EARLY]], %[[EARLY]] : i64
%early = arith.subi %late, %three : index
%late = arith.muli %early, %early : index
%three = arith.constant 3 : index

// Two casts that only pass each other's value on have none.
// CHECK: llvm.mlir.poison
%wide = arith.index_cast %narrow : i64 to index
%narrow = arith.index_cast %wide : index to i64
