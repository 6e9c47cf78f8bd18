// RUN: mlir-opt --allow-unregistered-dialect %s | same-as %s
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-op-generic %s | mlir-opt --allow-unregistered-dialect | same-as %s
/// Aliases are numbered by depth and then by first use; unknown properties earn none.
#distinct = distinct[0]<42 : i64>
#loc = loc("a":1:2 to 3:4)
#loc1 = loc("a":1:0)
#loc2 = loc("x")
#loc3 = loc("z":1:1 to :9)
#loc4 = loc("a")
#loc5 = loc("b")
#map = affine_map<(d0) -> (d0 + 1)>
#map1 = affine_map<(d0) -> (d0)>
#set = affine_set<(d0) : (d0 >= 0)>
#distinct1 = distinct[1]<#map1>
#loc6 = loc("y"(#loc3))
#loc7 = loc(callsite(#loc4 at #loc5))
!tuple = tuple<i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, memref<2xf32, #map>>
#loc8 = loc(fused<"m">[#loc2, #loc6])
module {
  %0:3 = "x.a"() <[affine_map<(d0) -> (d0 * 2)>]> {s = #set} : () -> (!tuple, memref<*xf32, 3>, memref<?xf32, strided<[?], offset: ?>, "x">)
  %1 = "x.b"(%0#1, %0#2) ({
  }, {
  ^bb0:
  }, {
  ^bb0(%arg0: (i32) -> (() -> ())):
    "x.c"()[^bb1, ^bb1] : () -> ()
  ^bb1:  // 2 preds: ^bb0, ^bb0
    "x.d"() : () -> ()
  ^bb2:  // no predecessors
    "x.d"() : () -> ()
  }) : (memref<*xf32, 3>, memref<?xf32, strided<[?], offset: ?>, "x">) -> (() -> ())
  "x.named"() {a = #distinct, "a b" = "q\0A\09\22\\\FF" : i32, b = distinct[2]<>, c = [#distinct, #distinct1], d = @"a b"::@c, e = #loc, f = #loc1, g = #loc8, h = #loc7} : () -> ()
}

