// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// Builtin attributes and types, and those of other dialects.
module {
  "x.zero_width"() {a = 0 : i0} : () -> ()
  "x.numbers"() {c = -1 : si1, d = 1 : ui1, e = dense<[true, false]> : tensor<2xui1>, f = -1 : i8, g = 0x7FC00000 : f32, h = [0x7FF0000000000000 : f64, 1.000000e+00, 1, 1.000000e+10, 0.000000e+00 : f16], i = array<i1: true, false>, j = array<f32: 1.000000e+00, -2.500000e+00>, k = array<ui8: 255>, l = array<bf16>} : () -> ()
  "x.dense"() {a = dense<> : tensor<2x0xi32>, b = dense<> : tensor<0xf32>, c = dense<(1.000000e+00,2.000000e+00)> : tensor<3xcomplex<f32>>, d = dense<[(1,2), (3,4)]> : tensor<2xcomplex<i8>>, e = dense<1> : vector<1x1xi3>, f = dense<"a"> : tensor<2x!x.s>, g = dense<[["a", "b"]]> : tensor<1x2x!x.s>, h = dense<1> : tensor<0xi32>, i = dense<true> : vector<[4]xi1>, j = dense<[1, 2]> : tensor<2xi32>, k = dense<[true, false, true]> : tensor<3xi1>, l = dense<5> : tensor<i32>, m = dense<[1, 2]> : memref<2xindex>} : () -> ()
  "x.sparse"() {a = sparse<[[0, 1], [1, 1]], [1.000000e+00, 2.000000e+00]> : tensor<2x2xf32>, b = sparse<> : tensor<4xi32>, c = sparse<1, 5> : tensor<4x4xi32>, d = sparse<[0, 2], 7> : tensor<4xi8>, e = sparse<0, "a"> : tensor<4x!x.s>} : () -> ()
  "x.types"() {a = #x<"abc">, b = #x.y, c = #x.y, d = #x.y<a->b> : i32, e = !x<a b>, f = !x.y<"a>">, g = #x<a<b>c>, q = f8E4M3FN, r = 1.000000e+00 : f80, s = 1.000000e+00 : tf32, t = tensor<2xf32, 1 : i64>, tt = 5.000000e-01 : f4E2M1FN, u = tensor<0x4xf32>, v = vector<f32>, w = !llvm.struct<"s", packed (ptr<3>, array<2 x vector<4xi8>>, struct<()>)>, x = !llvm.func<void (i32, ...)>, y = !llvm.struct<"o", opaque>, z = memref<2xmemref<f32>>, zz = !llvm.target<"a", i32, 1>} : () -> ()
  "x.hex"() {a = dense<"0x0102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F606162636465"> : tensor<101xi8>, b = dense<"0x01000000000000000000000000"> : tensor<101xi1>} : () -> ()
}

