// Reading applies MLIR's local simplifications, and none that would overflow.
// RUN: mlir-opt --allow-unregistered-dialect --mlir-print-local-scope %s | FileCheck %s

// CHECK: (d0, d1)[s0] -> (d0 + d1, d0 + s0 + 7, d1 * 5)
"show.order"() {it = affine_map<(i, j)[n] -> (j + i, 3 + n + 4 + i - 0 * j, 2 * j + j * 3)>} : () -> ()
// CHECK: (d0) -> ((-d0) floordiv 2, -(d0 floordiv 2), d0 mod 6)
"show.signs"() {it = affine_map<(i) -> (-i floordiv 2, -(i floordiv 2), i - (i floordiv 6) * 6)>} : () -> ()
// CHECK: () -> (-4, -3, 1, 7 floordiv 0, 7 mod -2, 9223372036854775807 + 1)
"show.numbers"() {it = affine_map<() -> (-7 floordiv 2, -7 ceildiv 2, -7 mod 2, 7 floordiv 0, 7 mod -2, 0x7fffffffffffffff + 1)>} : () -> ()
// CHECK: (d0)[s0] : (-d0 + s0 >= 0, d0 - 2 == 0)
"show.set"() {it = affine_set<(mod)[n] : (mod <= n, mod == 2)>} : () -> ()
