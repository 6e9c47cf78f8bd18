// RUN: mlir-opt --allow-unregistered-dialect %s | FileCheck %s
// Text that is read, but that is printed otherwise.

#shift = affine_map<(i) -> (i + 1)>
!pair = tuple<i8, i8>
#file = #llvm.di_file<"a.c" in "/">

// CHECK:      #di_file = #llvm.di_file<"a.c" in "/">
// CHECK-NEXT: #map = affine_map<(d0) -> (d0 + 1)>
// CHECK-NEXT: module {
// CHECK-NEXT: a = #x.y<#map, tuple<i8, i8>, distinct[0]<>, #di_file, #undefined>, b = distinct[1]<>, c = distinct[0]<>
"x.foreign"() {a = #x.y<#shift, !pair, distinct[7]<>, #file, #undefined>, b = distinct[0]<>, c = distinct[7]<>} : () -> ()

// CHECK-NEXT: a = -1 : i8, b = 16 : i64, c = dense<3> : tensor<2xi8>, d = dense<[1, 2]> : tensor<2xi16>, e = "\0A"
"x.numbers"() {e = "\n", a = 255 : i8, b = 0x10, c = dense<[3, 3]> : tensor<2xi8>, d = dense<"0x01000200"> : tensor<2xi16>} : () -> ()

// CHECK-NEXT: () -> (memref<4xf32>, tensor<0x4xf32>)
%types:2 = "x.types"() : () -> (memref<4 x f32, affine_map<(i) -> (i)>, 0>, tensor<0x4xf32>)

// CHECK-NEXT: a = sparse<{{\[\[}}1, 1], [1, 1]], [3, 4]> : tensor<2x2xi8>, b = sparse<1, 3> : tensor<2x2xi8>
"x.same_places"() {a = sparse<[[1, 1], [1, 1]], [3, 4]> : tensor<2x2xi8>, b = sparse<[[1, 1]], [3]> : tensor<2x2xi8>} : () -> ()
// CHECK-LABEL: func.func @use_before_label
// CHECK:       ^bb1: // pred: ^bb2
// CHECK-NEXT:    return %[[SUM:.*]] : f32
// CHECK:         %[[SUM]] = arith.addf %arg0, %arg0 fastmath<nnan,afn> : f32
func.func @use_before_label(%x: f32) -> f32 {
  cf.br ^define
^use:
  func.return %sum : f32
^define:
  %sum = "arith.addf"(%x, %x) {fastmath = #arith.fastmath<afn, nnan>} : (f32, f32) -> f32
  cf.br ^use
}
