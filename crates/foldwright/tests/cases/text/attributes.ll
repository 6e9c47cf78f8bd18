; RUN: opt -S %s | same-as %s
;; Attributes with arguments, and groups in the order of their first use.

; Function Attrs: allockind("alloc,zeroed") allocsize(1)
declare noalias nonnull align 8 dereferenceable(16) ptr @allocate(i64 allocalign, i64 range(i64 1, -1)) #0

declare void @pointers(ptr sret(i64) dereferenceable_or_null(8), ptr byref(i8), ptr initializes((0, 4), (8, 12)))

declare void @captures(ptr captures(none), ptr captures(ret: address), ptr captures(address_is_null, read_provenance, ret: none))

; Function Attrs: memory(read, argmem: readwrite, errnomem: none)
declare nofpclass(nan pinf nzero) float @classes(float nofpclass(all)) #1

; Function Attrs: allocsize(0,1) memory(inaccessiblemem: write) alignstack(16) uwtable(sync) vscale_range(1,16)
declare void @numbers(i32, i32) #2

; Function Attrs: uwtable
define void @calls() #3 {
  call void @numbers(i32 inreg 1, i32 2) #4
  call void @numbers(i32 1, i32 2) #3
  ret void
}

attributes #0 = { allockind("alloc,zeroed") allocsize(1) "alloc-family"="mine" }
attributes #1 = { memory(read, argmem: readwrite, errnomem: none) }
attributes #2 = { allocsize(0,1) memory(inaccessiblemem: write) alignstack=16 uwtable(sync) vscale_range(1,16) }
attributes #3 = { uwtable "é" }
attributes #4 = { cold }
