// RUN: mlir-opt --canonicalize %s | FileCheck %s

// CHECK-LABEL: @past_another_field
// CHECK-NEXT: llvm.return %arg1
llvm.func @past_another_field(%pair: !llvm.struct<(i8, i8)>, %x: i8, %y: i8) -> i8 {
  %first = llvm.insertvalue %x, %pair[0] : !llvm.struct<(i8, i8)>
  %both = llvm.insertvalue %y, %first[1] : !llvm.struct<(i8, i8)>
  %read = llvm.extractvalue %both[0] : !llvm.struct<(i8, i8)>
  llvm.return %read : i8
}

// CHECK-LABEL: @partly_overwritten
// CHECK: llvm.extractvalue
llvm.func @partly_overwritten(%rows: !llvm.array<1 x array<2 x i8>>, %row: !llvm.array<2 x i8>, %x: i8) -> !llvm.array<2 x i8> {
  %whole = llvm.insertvalue %row, %rows[0] : !llvm.array<1 x array<2 x i8>>
  %part = llvm.insertvalue %x, %whole[0, 1] : !llvm.array<1 x array<2 x i8>>
  %read = llvm.extractvalue %part[0] : !llvm.array<1 x array<2 x i8>>
  llvm.return %read : !llvm.array<2 x i8>
}
