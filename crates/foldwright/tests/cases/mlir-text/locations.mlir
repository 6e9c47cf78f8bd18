// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-debuginfo %s | same-as %s
/// The aliases that an argument needs come first, and all others last.
#loc2 = loc("k.py":1:2)
#loc7 = loc("counter")
#loc9 = loc("arg"(#loc2))
module {
  func.func @f(%arg0: index loc("arg"(#loc2))) {
    %0 = arith.addi %arg0, %arg0 : index loc(#loc12)
    affine.for %arg1 loc("counter") = 0 to 4 {
    } loc(#loc11)
    return loc(#loc8)
  } loc(#loc1)
} loc(#loc)
#loc = loc("m")
#loc1 = loc("k.py":1:1)
#loc3 = loc("k.py":3:4 to :9)
#loc4 = loc("k.py":7:1 to 8:2)
#loc5 = loc("a")
#loc6 = loc("b")
#loc8 = loc(unknown)
#loc10 = loc("inner"(#loc3))
#loc11 = loc(fused<"why">[#loc5, #loc6])
#loc12 = loc(callsite(#loc10 at #loc4))

