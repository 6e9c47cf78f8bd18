; RUN: opt -S %s | same-as %s
;; Every type, and identified structs in the order of their first use.

%0 = type { i8 }
%outer = type { %inner, [2 x %"with space"], %0 }
%inner = type <{ i1, i8388608 }>
%"with space" = type {}
%hidden = type opaque
%late = type <{}>

@structs = external global %outer
@opaque = external global %hidden

declare void @floats(half, bfloat, float, double, x86_fp80, fp128, ppc_fp128)

declare void @pointers(ptr, ptr addrspace(7), <2 x ptr addrspace(1)>)

declare <vscale x 4 x i1> @aggregates([0 x [3 x i7]], { i8, { ptr } }, <{ i8, i16 }>, ...)

declare void @targets(target("a"), target("b", i8, void, 1, 2), ptr byval(%late))

declare void @variadic(...)
