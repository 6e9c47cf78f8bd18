func.func @sum(%values: memref<4xi32>) -> i32 {
  %zero = arith.constant 0 : i32
  %total = affine.for %i = 0 to 4 iter_args(%sum = %zero) -> i32 {
    %value = affine.load %values[(%i * 2) floordiv 2] : memref<4xi32>
    %next = arith.addi %sum, %value : i32
    affine.yield %next : i32
  }
  return %total : i32
}
