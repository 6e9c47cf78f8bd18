; RUN: opt -S %s | same-as %s
;; Variables, aliases, ifuncs and function headers, with all that they may state.
source_filename = "a\22b.c"
target datalayout = "e-P1"

module asm "first"
module asm "\09second"

$shared = comdat largest

$own = comdat any

@0 = private unnamed_addr constant i8 1
@own = linkonce_odr hidden thread_local(initialexec) local_unnamed_addr addrspace(2) externally_initialized global i8 0, section "s", partition "p", code_model "large", no_sanitize_address, sanitize_memtag, comdat, align 64, !mine !0 #0
@"needs quotes" = external dllimport thread_local global i8
@weak = extern_weak dso_local protected global i8
@common = common global i8 0
@list = appending global [0 x i8] zeroinitializer

@alias = weak_odr dllexport alias i8, ptr @0, partition "p"
@inside = internal alias i8, getelementptr (i8, ptr @0, i64 1)

@chosen = ifunc void (), ptr addrspace(1) @resolver

define ptr @resolver() addrspace(1) {
  ret ptr null
}

; Function Attrs: nounwind
define weak dso_local fastcc noundef i8 @full(i8 signext %named, i8 %0) unnamed_addr addrspace(0) #1 section "t" partition "p" comdat($shared) align 16 gc "shadow-stack" prefix i8 1 prologue i8 2 personality ptr addrspace(1) @resolver !mine !0 {
  call cc200 addrspace(1) void @1()
  ret i8 %0
}

declare !mine !0 cc200 void @1() addrspace(1)

declare riscv_vls_cc(256) void @vectors() addrspace(1)

attributes #0 = { "key"="value" }
attributes #1 = { nounwind }

!0 = !{}
