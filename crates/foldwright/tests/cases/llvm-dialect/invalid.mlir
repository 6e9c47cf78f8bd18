// RUN: mlir-opt --split-input-file --verify-diagnostics %s | FileCheck %s
// CHECK-NOT: func

func.func @invalid(%n: index) {
  // expected-error @+1 {{must be a signless integer or a vector of them}}
  %x = llvm.add %n, %n : index
  return
}

// -----

func.func @invalid(%n: i32) {
  // expected-error @+1 {{wider than the operand}}
  %x = llvm.sext %n : i32 to i16
  return
}

// -----

func.func @invalid(%s: !llvm.struct<(i8)>) {
  // expected-error @+1 {{has a position that its aggregate lacks}}
  %x = llvm.extractvalue %s[1] : !llvm.struct<(i8)>
  return
}

// -----

func.func @invalid(%p: !llvm.ptr, %n: i32) {
  // expected-error @+1 {{has an index that its element type does not allow}}
  %x = llvm.getelementptr %p[0, %n] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<(i8)>
  return
}

// -----

func.func @invalid() {
  // expected-error @+1 {{does not fit the type}}
  %x = llvm.mlir.constant(1.0 : f32) : f64
  return
}

// -----

func.func @invalid() {
  // expected-error @+1 {{does not reference a valid 'llvm.func'}}
  llvm.call @absent() : () -> ()
  return
}
