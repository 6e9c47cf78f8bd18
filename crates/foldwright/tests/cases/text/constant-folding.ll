; RUN: opt -S %s | FileCheck %s
; Constant expressions are folded as they are read, as far as needs no data layout.

@g = global [4 x i32] zeroinitializer

; CHECK: @numbers = global i8 4
@numbers = global i8 trunc (i64 add (i64 255, i64 xor (i64 6, i64 3)) to i8)
; CHECK: @sum = global i64 add (i64 ptrtoint (ptr @g to i64), i64 3)
@sum = global i64 add (i64 add nsw (i64 1, i64 ptrtoint (ptr @g to i64)), i64 2)
; CHECK: @narrow = global i16 ptrtoint (ptr @g to i16)
@narrow = global i16 trunc (i64 ptrtoint (ptr @g to i64) to i16)
; CHECK: @round_trip = global ptr inttoptr (i64 ptrtoint (ptr @g to i64) to ptr)
@round_trip = global ptr inttoptr (i64 ptrtoint (ptr @g to i64) to ptr)
; CHECK: @bits = global float 1.000000e+00
@bits = global float bitcast (i32 1065353216 to float)
; CHECK: @start = global ptr @g
@start = global ptr getelementptr inbounds ([4 x i32], ptr @g, i64 0, i64 0)
; CHECK: @lane = global ptr getelementptr (i32, ptr @g, i64 3)
@lane = global ptr extractelement (<2 x ptr> getelementptr (i32, ptr @g, <2 x i64> <i64 1, i64 3>), i32 1)
; CHECK: @shuffled = global <2 x i8> <i8 4, i8 1>
@shuffled = global <2 x i8> shufflevector (<2 x i8> <i8 1, i8 2>, <2 x i8> insertelement (<2 x i8> undef, i8 4, i32 0), <2 x i32> <i32 2, i32 0>)
; CHECK: @forms = global { [2 x i8], [2 x i16], <2 x i8> } { [2 x i8] c"a\00", [2 x i16] zeroinitializer, <2 x i8> splat (i8 7) }
@forms = global { [2 x i8], [2 x i16], <2 x i8> } { [2 x i8] [i8 97, i8 0], [2 x i16] [i16 0, i16 0], <2 x i8> <i8 7, i8 7> }
; CHECK: @literals = global [3 x i16] [i16 255, i16 -1, i16 1]
@literals = global [3 x i16] [i16 u0xFF, i16 s0xFF, i16 65537]
