; RUN: opt -S %s | same-as %s
;; Debug records, and every kind of debug-info node.

@g = global i32 0, !dbg !0

define void @f(i32 %a) !dbg !28 {
  %slot = alloca i32, align 4, !DIAssignID !34
    #dbg_declare(ptr %slot, !35, !DIExpression(), !37)
    #dbg_value(!DIArgList(i32 %a, i32 1), !35, !DIExpression(DW_OP_LLVM_arg, 0, DW_OP_LLVM_arg, 1, DW_OP_plus, DW_OP_LLVM_convert, 8, DW_ATE_signed, DW_OP_stack_value), !37)
    #dbg_value(!39, !35, !DIExpression(DW_OP_LLVM_fragment, 0, 8), !37)
    #dbg_assign(i32 poison, !35, !DIExpression(), !34, ptr %slot, !DIExpression(), !37)
    #dbg_label(!40, !37)
  ret void, !dbg !37
}

!llvm.dbg.cu = !{!2}
!llvm.module.flags = !{!6}
!others = !{!7, !8, !11, !12, !13, !14, !15, !16, !17, !18, !19, !20, !21, !22, !23, !24, !25, !27, !31}

!0 = !DIGlobalVariableExpression(var: !1, expr: !DIExpression())
!1 = distinct !DIGlobalVariable(name: "g", scope: !2, type: !5, isLocal: false, isDefinition: true)
!2 = distinct !DICompileUnit(language: DW_LANG_Rust, file: !3, producer: "p", isOptimized: true, runtimeVersion: 0, emissionKind: FullDebug, globals: !4, splitDebugInlining: false, nameTableKind: None)
!3 = !DIFile(filename: "f.rs", directory: "", checksumkind: CSK_MD5, checksum: "0123456789abcdef0123456789abcdef", source: "")
!4 = !{!0}
!5 = !DIBasicType(name: "i32", size: 32, encoding: DW_ATE_signed)
!6 = !{i32 2, !"Debug Info Version", i32 3}
!7 = !GenericDINode(tag: DW_TAG_entry_point, header: "h", operands: {!5, null})
!8 = !DICompositeType(tag: DW_TAG_array_type, baseType: !5, elements: !9, rank: 1)
!9 = !{!10}
!10 = !DISubrange(count: -1, lowerBound: 0)
!11 = !DIGenericSubrange(count: 3, lowerBound: -1, stride: !DIExpression(DW_OP_push_object_address))
!12 = !DIEnumerator(name: "wide", value: 18446744073709551616, isUnsigned: true)
!13 = !DIDerivedType(tag: DW_TAG_pointer_type, baseType: null, size: 64, dwarfAddressSpace: 0)
!14 = !DIDerivedType(tag: DW_TAG_LLVM_ptrauth_type, baseType: !13, ptrAuthKey: 2, ptrAuthIsAddressDiscriminated: false, ptrAuthExtraDiscriminator: 7, ptrAuthIsaPointer: false, ptrAuthAuthenticatesNullValues: false)
!15 = !DIStringType(name: "s", stringLengthExpression: !DIExpression(DW_OP_deref), size: 8)
!16 = !DIFixedPointType(name: "q", size: 8, encoding: DW_ATE_signed_fixed, kind: Decimal, factor: -2)
!17 = !DISubrangeType(name: "r", baseType: !5, lowerBound: i64 -1, upperBound: i64 1)
!18 = !DINamespace(name: "n", scope: null, exportSymbols: true)
!19 = !DIModule(scope: null, name: "m", includePath: "/i", isDecl: true)
!20 = !DITemplateTypeParameter(name: "T", type: !5, defaulted: true)
!21 = !DITemplateValueParameter(name: "N", type: !5, value: i32 4)
!22 = !DIObjCProperty(name: "o", setter: "set", getter: "get", attributes: 3, type: !5)
!23 = !DIImportedEntity(tag: DW_TAG_imported_module, scope: !2, entity: !18)
!24 = !DIMacro(type: DW_MACINFO_define, name: "M", value: "1")
!25 = !DIMacroFile(line: 1, file: !3, nodes: !26)
!26 = !{!24}
!27 = !DICommonBlock(scope: !28, declaration: null, name: "c")
!28 = distinct !DISubprogram(name: "f", scope: !3, file: !3, line: 1, type: !29, virtualIndex: 0, thisAdjustment: -8, flags: DIFlagPublic | DIFlagPrototyped, spFlags: DISPFlagVirtual | DISPFlagDefinition, unit: !2, keyInstructions: true)
!29 = !DISubroutineType(cc: DW_CC_normal, types: !30)
!30 = !{null, !5}
!31 = distinct !DICompositeType(tag: DW_TAG_structure_type, name: "S", elements: !32, identifier: "_S")
!32 = !{!33}
!33 = !DIDerivedType(tag: DW_TAG_member, scope: !31, baseType: !5, offset: 8)
!34 = distinct !DIAssignID()
!35 = !DILocalVariable(name: "a", scope: !36, file: !3, line: 2, type: !5)
!36 = distinct !DILexicalBlock(scope: !28, file: !3, line: 2, column: 3)
!37 = !DILocation(line: 0, scope: !38, isImplicitCode: true, atomGroup: 1, atomRank: 2)
!38 = !DILexicalBlockFile(scope: !36, discriminator: 0)
!39 = !{}
!40 = !DILabel(scope: !28, name: "again", file: !3, line: 3, coroSuspendIdx: 0)
