; RUN: opt -S %s | FileCheck %s
; Spellings of older releases, and what may be left out.

%bytes = type [4 x i8]
%list = type { %list*, %bytes }
; CHECK: %list = type { ptr, [4 x i8] }

; CHECK: @table = global ptr @walk
@table = global i8* bitcast (i64 (%list*, i64 addrspace(1)*)* @walk to i8*)

; CHECK: ; Function Attrs: memory(argmem: read)
; CHECK: define i64 @walk(ptr readonly captures(none) %0, ptr addrspace(1) %1) #0 {
define i64 @walk(%list* nocapture readonly, i64 addrspace(1)*) argmemonly readonly {
; CHECK-NEXT: %3 = alloca %list, align 8
  %10 = alloca %list
; CHECK-NEXT: %4 = load i64, ptr addrspace(1) %1, align 4, !tbaa !0
  load i64, i64 addrspace(1)* %1, !tbaa !0
; CHECK-NEXT: %5 = call i64 @llvm.ctpop.i64(i64 %4)
  %20 = call i64 @llvm.ctpop(i64 %11)
  ret i64 %20
}
; CHECK: declare i64 @llvm.ctpop.i64(i64)

; CHECK: !0 = !{!1, !1, i64 0}
; CHECK-NEXT: !1 = !{!"long", !2}
!0 = !{!"long", !1}
!1 = !{!"root"}
