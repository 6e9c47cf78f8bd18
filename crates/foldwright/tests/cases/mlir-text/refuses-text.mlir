// RUN: mlir-opt --allow-unregistered-dialect --split-input-file --verify-diagnostics %s | FileCheck %s
// Each part has one fault that the reader finds.
// CHECK-NOT: module

// expected-error @+1 {{out of range}}
"x.y"() {a = 256 : i8} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"x.y"() {a = 128 : si8} : () -> ()

// -----

// expected-error @+1 {{out of range}}
"x.y"() {a = 1 : i0} : () -> ()

// -----

// expected-error @+1 {{not valid for unsigned}}
"x.y"() {a = -1 : ui8} : () -> ()

// -----

// expected-error @+1 {{unexpected decimal integer}}
"x.y"() {a = 1 : f32} : () -> ()

// -----

// expected-error @+1 {{unknown escape}}
"x.y"() {a = "\q"} : () -> ()

// -----

// expected-error @+1 {{duplicate key 'b'}}
"x.y"() {a = {b, b}} : () -> ()

// -----

// expected-error @+1 {{bitwidth is limited}}
"x.y"() {a = i16777216} : () -> ()

// -----

// expected-error @+1 {{positive constant sizes}}
"x.y"() {a = vector<0xi8>} : () -> ()

// -----

// expected-error @+1 {{invalid tensor element}}
"x.y"() {a = tensor<2xtuple<>>} : () -> ()

// -----

// expected-error @+1 {{memref's rank}}
"x.y"() {a = memref<2x2xf32, strided<[1]>>} : () -> ()

// -----

// expected-error @+1 {{ranks are not consistent}}
"x.y"() {a = dense<[[1], 2]> : tensor<2x1xi8>} : () -> ()

// -----

// expected-error @+1 {{does not match type}}
"x.y"() {a = dense<[1, 2]> : tensor<3xi8>} : () -> ()

// -----

// expected-error @+1 {{static shape}}
"x.y"() {a = dense<1> : tensor<?xi8>} : () -> ()

// -----

// expected-error @+1 {{hex data size}}
"x.y"() {a = dense<"0x010203"> : tensor<2xi8>} : () -> ()

// -----

// expected-error @+1 {{not contained}}
"x.y"() {a = sparse<[[4]], [1]> : tensor<4xi8>} : () -> ()

// -----

// expected-error @+1 {{undefined symbol alias}}
"x.y"() {a = #nowhere} : () -> ()

// -----

// expected-error @+1 {{unbalanced}}
"x.y"() {a = #x.y<(>} : () -> ()

// -----

// expected-error @+1 {{no such attribute}}
"x.y"() {a = #arith.overflow<maybe>} : () -> ()

// -----

// expected-error @+1 {{never defined}}
"x.y"() : () -> () loc(#later)

// -----

// expected-error @+1 {{undeclared SSA value}}
"x.y"(%nothing) : (i8) -> ()

// -----

%a = "x.y"() : () -> i8
// expected-error @+1 {{redefinition of SSA value}}
%a = "x.y"() : () -> i8

// -----

%a = "x.y"() : () -> i8
// expected-error @+1 {{different type}}
"x.y"(%a) : (i16) -> ()

// -----

%a:2 = "x.y"() : () -> (i8, i8)
// expected-error @+1 {{invalid result number}}
"x.y"(%a#2) : (i8) -> ()

// -----

// expected-error @+1 {{provided 2 to bind}}
%a, %b = "x.y"() : () -> i8

// -----

// expected-error @+1 {{unregistered operation}}
"arith.nothing"() : () -> ()

// -----

func.func @f() {
  // expected-error @+1 {{undefined block}}
  cf.br ^nowhere
}

// -----

%outer = arith.constant 1 : i8
func.func @f() -> i8 {
  // expected-error @+1 {{undeclared SSA value}}
  return %outer : i8
}

// -----

!t0 = tuple<>
!t1 = tuple<!t0, !t0, !t0, !t0, !t0, !t0, !t0, !t0>
!t2 = tuple<!t1, !t1, !t1, !t1, !t1, !t1, !t1, !t1>
!t3 = tuple<!t2, !t2, !t2, !t2, !t2, !t2, !t2, !t2>
!t4 = tuple<!t3, !t3, !t3, !t3, !t3, !t3, !t3, !t3>
!t5 = tuple<!t4, !t4, !t4, !t4, !t4, !t4, !t4, !t4>
!t6 = tuple<!t5, !t5, !t5, !t5, !t5, !t5, !t5, !t5>
!t7 = tuple<!t6, !t6, !t6, !t6, !t6, !t6, !t6, !t6>
!t8 = tuple<!t7, !t7, !t7, !t7, !t7, !t7, !t7, !t7>
!t9 = tuple<!t8, !t8, !t8, !t8, !t8, !t8, !t8, !t8>
!t10 = tuple<!t9, !t9, !t9, !t9, !t9, !t9, !t9, !t9>
// expected-error @+1 {{too large once its aliases}}
"x.y"() : () -> !t10

// -----

// expected-error @+1 {{too much memory}}
"x.y"() {a = dense<[1, 2, 3, 4, 5, 6, 7, 8, 9, 10]> : tensor<10xi16777215>} : () -> ()
