// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// Resources come in the order of their uses.
module {
  "x.blobs"() {a = dense_resource<k> : tensor<1xi32>, b = dense_resource<"m m"> : tensor<1xi32>, c = dense_resource<__elided__> : tensor<1xi8>} : () -> ()
}

{-#
  dialect_resources: {
    builtin: {
      k: "0x0400000002000000",
      "m m": "0x04000000AB000000"
    }
  },
  external_resources: {
    e: {
      b: true,
      s: "str",
      x: "0x0800000001"
    }
  }
#-}

