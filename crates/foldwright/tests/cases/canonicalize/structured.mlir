// RUN: mlir-opt --canonicalize %s | FileCheck %s
func.func private @use(index)
func.func private @test(i1)

// CHECK-LABEL: @one_trip
// CHECK: call @use(%arg0)
// CHECK: scf.for
func.func @one_trip(%start: index) {
  %two = arith.constant 2 : index
  %exact = arith.addi %start, %two overflow<nsw> : index
  scf.for %i = %start to %exact step %two {
    func.call @use(%i) : (index) -> ()
  }
  %wrapped = arith.addi %start, %two : index
  scf.for %i = %start to %wrapped step %two {
    func.call @use(%i) : (index) -> ()
  }
  return
}

// The two values only ever change places with each other.
// CHECK-LABEL: @swapped
// CHECK-NEXT: return %arg0, %arg0
func.func @swapped(%x: index, %n: index) -> (index, index) {
  %pair:2 = scf.for %i = %x to %n step %n iter_args(%a = %x, %b = %x) -> (index, index) {
    scf.yield %b, %a : index, index
  }
  return %pair#0, %pair#1 : index, index
}

// CHECK-LABEL: @adjacent
// CHECK: scf.if %arg0 {
// CHECK-NEXT: call @test(%true)
// CHECK-NEXT: } else {
// CHECK-NEXT: call @test(%false)
// CHECK-NEXT: }
// CHECK-NEXT: call @test(%arg0)
func.func @adjacent(%c: i1) {
  %true = arith.constant true
  %not = arith.xori %c, %true : i1
  scf.if %c {
    func.call @test(%c) : (i1) -> ()
  }
  scf.if %not {
    func.call @test(%c) : (i1) -> ()
  }
  func.call @test(%c) : (i1) -> ()
  return
}

// CHECK-LABEL: @nested
// CHECK: %[[BOTH:.*]] = arith.select %arg0, %arg1, %false
// CHECK-NEXT: scf.if %[[BOTH]] {
// CHECK-NEXT: call @use
func.func @nested(%outer: i1, %inner: i1, %x: index) {
  scf.if %outer {
    scf.if %inner {
      func.call @use(%x) : (index) -> ()
    }
  }
  return
}

// CHECK-LABEL: @dimensions
// CHECK: scf.parallel (%{{[a-z0-9]*}}) = (%c0) to (%arg0)
// CHECK-NEXT: call @use(%c0)
// CHECK: scf.forall (%{{[a-z0-9]*}}) in (4)
func.func @dimensions(%n: index) {
  %zero = arith.constant 0 : index
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  scf.parallel (%i, %j) = (%zero, %zero) to (%one, %n) step (%one, %one) {
    func.call @use(%i) : (index) -> ()
  }
  scf.forall (%i, %j) in (%four, %one) {
    func.call @use(%i) : (index) -> ()
  }
  return
}
