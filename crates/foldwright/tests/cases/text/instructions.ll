; RUN: opt -S %s | same-as %s
;; Instructions that compute or touch memory, with their flags.

define i32 @arithmetic(i32 %a, float %x, i1 %c) {
  %1 = add nuw nsw i32 %a, 1
  %2 = sdiv exact i32 %1, -2
  %3 = or disjoint i32 %2, %a
  %4 = icmp samesign ult i32 %3, 7
  %5 = fneg fast float %x
  %6 = frem reassoc nnan ninf nsz arcp contract float %5, 2.000000e+00
  %7 = fcmp afn uno float %6, %x
  %8 = select nsz i1 %7, float %x, float %6
  %9 = trunc nuw i32 %a to i8
  %10 = zext nneg i8 %9 to i32
  %11 = fpext nnan float %8 to double
  %"a rather long name" = freeze i32 %10
  ret i32 %"a rather long name"
}

define void @aggregates(<2 x i8> %v, <vscale x 2 x i8> %s, { i8, [2 x i8] } %a) {
  %lane = extractelement <2 x i8> %v, i64 1
  %changed = insertelement <2 x i8> %v, i8 %lane, i32 0
  %mixed = shufflevector <2 x i8> %v, <2 x i8> %changed, <3 x i32> <i32 3, i32 poison, i32 0>
  %spread = shufflevector <vscale x 2 x i8> %s, <vscale x 2 x i8> poison, <vscale x 4 x i32> zeroinitializer
  %field = extractvalue { i8, [2 x i8] } %a, 1, 0
  %whole = insertvalue { i8, [2 x i8] } %a, i8 %field, 0
  ret void
}

define void @memory(ptr %p, i64 %n, <2 x i64> %offsets) {
  %one = alloca i8, align 1
  %many = alloca inalloca i32, i64 %n, align 16, addrspace(5)
  %error = alloca swifterror ptr, align 8
  %lanes = getelementptr nusw nuw i8, ptr %p, <2 x i64> %offsets
  %value = load atomic volatile i32, ptr %p syncscope("agent") acquire, align 4, !range !0, !second !1, !first !1
  store atomic i32 %value, ptr %p unordered, align 4, !second !1, !first !1
  %pair = cmpxchg weak volatile ptr %p, i32 0, i32 1 acq_rel monotonic, align 8
  %old = atomicrmw uinc_wrap ptr %p, i32 1 seq_cst, align 4
  fence syncscope("singlethread") release
  %next = va_arg ptr %p, double
  ret void
}

!0 = !{i32 0, i32 5}
!1 = !{}
