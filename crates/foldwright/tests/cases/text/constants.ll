; RUN: opt -S %s | same-as %s
;; Every form of constant.

@a = global i32 0
@ints = global { i1, i8, i64, i128 } { i1 true, i8 -128, i64 9223372036854775807, i128 -170141183460469231731687303715884105728 }
@floats = global { half, bfloat, float, float, double } { half 0xH3C00, bfloat 0xR3F80, float 1.500000e+00, float 0x3FB99999A0000000, double 0x7FF4000000000000 }
@wide = global { x86_fp80, fp128, ppc_fp128 } { x86_fp80 0xK3FFF8000000000000000, fp128 0xL00000000000000003FFF000000000000, ppc_fp128 0xM3FF00000000000000000000000000000 }
@text = global [6 x i8] c"a\22\\\0A\FF\00"
@holes = global <{ ptr, [2 x i16], <2 x i8>, i8 }> <{ ptr null, [2 x i16] zeroinitializer, <2 x i8> <i8 undef, i8 poison>, i8 poison }>
@splats = global { <2 x i8>, <2 x ptr> } { <2 x i8> splat (i8 3), <2 x ptr> <ptr @a, ptr @a> }
@offset = global i32 trunc (i64 sub nsw (i64 ptrtoint (ptr @text to i64), i64 ptrtoaddr (ptr @a to i64)) to i32)
@field = global ptr getelementptr inbounds nuw inrange(-2, 4) ([6 x i8], ptr @text, i64 0, i64 2)
@casts = global ptr addrspace(1) addrspacecast (ptr inttoptr (i64 16 to ptr) to ptr addrspace(1))
@signed = global [2 x ptr] [ptr ptrauth (ptr @a, i32 1), ptr ptrauth (ptr @a, i32 1, i64 0, ptr @text)]
@wrapped = global [2 x ptr] [ptr dso_local_equivalent @jump, ptr no_cfi @jump]
@labels = global [2 x ptr] [ptr blockaddress(@jump, %named), ptr blockaddress(@jump, %1)]

define <vscale x 2 x ptr> @jump(ptr %target) {
  indirectbr ptr %target, [label %named, label %1]

named:                                            ; preds = %0
  ret <vscale x 2 x ptr> shufflevector (<vscale x 2 x ptr> insertelement (<vscale x 2 x ptr> poison, ptr @a, i64 0), <vscale x 2 x ptr> poison, <vscale x 2 x i32> zeroinitializer)

1:                                                ; preds = %0
  ret <vscale x 2 x ptr> zeroinitializer
}
