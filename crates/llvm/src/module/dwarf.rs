//! The names that DWARF and LLVM give to the numbers in debug information.

/// A set of named numbers.
#[derive(PartialEq, Eq, Debug)]
pub struct Vocabulary {
    /// What every name starts with.
    pub prefix: &'static str,
    /// A number, and the names of it and of the numbers that follow it.
    runs: &'static [(u64, &'static [&'static str])],
}

impl Vocabulary {
    /// Each number with its name, which lacks the prefix.
    pub fn entries(&self) -> impl Iterator<Item = (u64, &'static str)> {
        self.runs.iter().flat_map(|&(first, names)| (first..).zip(names.iter().copied()))
    }

    /// The number with this whole name.
    pub fn number(&self, name: &[u8]) -> Option<u64> {
        let name = name.strip_prefix(self.prefix.as_bytes())?;
        self.entries().find(|(_, known)| known.as_bytes() == name).map(|(number, _)| number)
    }

    /// The name of a number, without the prefix.
    pub fn name(&self, number: u64) -> Option<&'static str> {
        self.runs.iter().find_map(|&(first, names)| {
            names.get(usize::try_from(number.checked_sub(first)?).ok()?).copied()
        })
    }
}

macro_rules! vocabularies {
    ($($(#[$doc:meta])* $constant:ident $prefix:literal { $($first:literal $($name:ident)+;)* })*) => {
        $(
            $(#[$doc])*
            pub const $constant: &Vocabulary =
                &Vocabulary { prefix: $prefix, runs: &[$(($first, &[$(stringify!($name)),+])),*] };
        )*
    };
}

vocabularies! {
    /// What a node describes.
    TAGS "DW_TAG_" {
        0x0 null array_type class_type entry_point enumeration_type formal_parameter;
        0x8 imported_declaration; 0xa label lexical_block; 0xd member; 0xf pointer_type
        reference_type compile_unit string_type structure_type; 0x15 subroutine_type typedef
        union_type unspecified_parameters variant common_block common_inclusion inheritance
        inlined_subroutine module ptr_to_member_type set_type subrange_type with_stmt
        access_declaration base_type catch_block const_type constant enumerator file_type friend
        namelist namelist_item packed_type subprogram template_type_parameter
        template_value_parameter thrown_type try_block variant_part variable volatile_type
        dwarf_procedure restrict_type interface_type namespace imported_module unspecified_type
        partial_unit imported_unit; 0x3f condition shared_type type_unit rvalue_reference_type
        template_alias coarray_type generic_subrange dynamic_type atomic_type call_site
        call_site_parameter skeleton_unit immutable_type; 0x4081 MIPS_loop; 0x4101 format_label
        function_template class_template GNU_BINCL GNU_EINCL GNU_template_template_param
        GNU_template_parameter_pack GNU_formal_parameter_pack GNU_call_site
        GNU_call_site_parameter; 0x4200 APPLE_property SUN_function_template SUN_class_template
        SUN_struct_template SUN_union_template SUN_indirect_inheritance SUN_codeflags
        SUN_memop_info SUN_omp_child_func SUN_rtti_descriptor SUN_dtor_info SUN_dtor
        SUN_f90_interface SUN_fortran_vax_structure; 0x42ff SUN_hi LLVM_ptrauth_type;
        0x5101 ALTIUM_circ_type ALTIUM_mwa_circ_type ALTIUM_rev_carry_type; 0x5111 ALTIUM_rom;
        0x6000 LLVM_annotation; 0x8004 GHS_namespace GHS_using_namespace GHS_using_declaration
        GHS_template_templ_param; 0x8765 UPC_shared_type UPC_strict_type UPC_relaxed;
        0xa000 PGI_kanji_type; 0xa020 PGI_interface_block; 0xb000 BORLAND_property
        BORLAND_Delphi_string BORLAND_Delphi_dynamic_array BORLAND_Delphi_set
        BORLAND_Delphi_variant;
    }
    /// How a base type is encoded.
    ENCODINGS "DW_ATE_" {
        0x1 address boolean complex_float float signed signed_char unsigned unsigned_char
        imaginary_float packed_decimal numeric_string edited signed_fixed unsigned_fixed
        decimal_float UTF UCS ASCII; 0x81 HP_complex_float HP_float128 HP_complex_float128
        HP_floathpintel HP_imaginary_float90 HP_imaginary_float128;
    }
    /// Source languages, with their versions.
    LANGUAGES "DW_LANG_" {
        0x1 C89 C Ada83 C_plus_plus Cobol74 Cobol85 Fortran77 Fortran90 Pascal83 Modula2 Java C99
        Ada95 Fortran95 PLI ObjC ObjC_plus_plus UPC D Python OpenCL Go Modula3 Haskell
        C_plus_plus_03 C_plus_plus_11 OCaml Rust C11 Swift Julia Dylan C_plus_plus_14 Fortran03
        Fortran08 RenderScript BLISS Kotlin Zig Crystal; 0x2a C_plus_plus_17 C_plus_plus_20 C17
        Fortran18 Ada2005 Ada2012 HIP Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP
        CPP_for_OpenCL SYCL; 0x3d Metal; 0x40 Ruby Move Hylo; 0x8001 Mips_Assembler;
        0x8e57 GOOGLE_RenderScript; 0xb000 BORLAND_Delphi;
    }
    /// Source languages, without their versions.
    LANGUAGE_NAMES "DW_LNAME_" {
        0x1 Ada BLISS C C_plus_plus Cobol Crystal D Dylan Fortran Go Haskell Java Julia Kotlin
        Modula2 Modula3 ObjC ObjC_plus_plus OCaml OpenCL_C Pascal PLI Python RenderScript Rust
        Swift UPC Zig Assembly C_sharp Mojo GLSL GLSL_ES HLSL OpenCL_CPP CPP_for_OpenCL SYCL Ruby
        Move Hylo; 0x2c Metal;
    }
    /// Whether a method is virtual.
    VIRTUALITIES "DW_VIRTUALITY_" {
        0x0 none virtual pure_virtual;
    }
    /// Calling conventions.
    CONVENTIONS "DW_CC_" {
        0x1 normal program nocall pass_by_reference pass_by_value; 0x40 GNU_renesas_sh
        GNU_borland_fastcall_i386; 0xb0 BORLAND_safecall BORLAND_stdcall BORLAND_pascal
        BORLAND_msfastcall BORLAND_msreturn BORLAND_thiscall BORLAND_fastcall;
        0xc0 LLVM_vectorcall LLVM_Win64 LLVM_X86_64SysV LLVM_AAPCS LLVM_AAPCS_VFP
        LLVM_IntelOclBicc LLVM_SpirFunction LLVM_DeviceKernel LLVM_Swift LLVM_PreserveMost
        LLVM_PreserveAll LLVM_X86RegCall LLVM_M68kRTD LLVM_PreserveNone LLVM_RISCVVectorCall
        LLVM_SwiftTail LLVM_RISCVVLSCall; 0xff GDB_IBM_OpenCL;
    }
    /// The operations of an expression.
    OPERATIONS "DW_OP_" {
        0x3 addr; 0x6 deref; 0x8 const1u const1s const2u const2s const4u const4s const8u const8s
        constu consts dup drop over pick swap rot xderef abs and div minus mod mul neg not or plus
        plus_uconst shl shr shra xor bra eq ge gt le lt ne skip lit0 lit1 lit2 lit3 lit4 lit5 lit6
        lit7 lit8 lit9 lit10 lit11 lit12 lit13 lit14 lit15 lit16 lit17 lit18 lit19 lit20 lit21
        lit22 lit23 lit24 lit25 lit26 lit27 lit28 lit29 lit30 lit31 reg0 reg1 reg2 reg3 reg4 reg5
        reg6 reg7 reg8 reg9 reg10 reg11 reg12 reg13 reg14 reg15 reg16 reg17 reg18 reg19 reg20
        reg21 reg22 reg23 reg24 reg25 reg26 reg27 reg28 reg29 reg30 reg31 breg0 breg1 breg2 breg3
        breg4 breg5 breg6 breg7 breg8 breg9 breg10 breg11 breg12 breg13 breg14 breg15 breg16
        breg17 breg18 breg19 breg20 breg21 breg22 breg23 breg24 breg25 breg26 breg27 breg28 breg29
        breg30 breg31 regx fbreg bregx piece deref_size xderef_size nop push_object_address call2
        call4 call_ref form_tls_address call_frame_cfa bit_piece implicit_value stack_value
        implicit_pointer addrx constx entry_value const_type regval_type deref_type xderef_type
        convert reinterpret; 0xe0 GNU_push_tls_address HP_is_value HP_fltconst4 HP_fltconst8
        HP_mod_range HP_unmod_range HP_tls; 0xe8 INTEL_bit_piece; 0xed WASM_location
        WASM_location_int; 0xf0 APPLE_uninit; 0xf2 GNU_implicit_pointer GNU_entry_value;
        0xf8 PGI_omp_thread_num; 0xfb GNU_addr_index GNU_const_index; 0xe9 LLVM_user;
        0x1000 LLVM_fragment LLVM_convert LLVM_tag_offset LLVM_entry_value LLVM_implicit_pointer
        LLVM_arg LLVM_extract_bits_sext LLVM_extract_bits_zext;
    }
    /// Whether an enumeration may hold values that it does not list.
    ENUM_KINDS "DW_APPLE_ENUM_KIND_" { 0 Closed Open; }
    /// What a macro record does.
    MACRO_KINDS "DW_MACINFO_" { 1 define undef start_file end_file; 0xff vendor_ext; }
    /// How much debug information a compile unit asks for.
    EMISSION_KINDS "" { 0 NoDebug FullDebug LineTablesOnly DebugDirectivesOnly; }
    /// Which index of names a compile unit asks for.
    NAME_TABLE_KINDS "" { 0 Default GNU None Apple; }
    /// The hash of a file's checksum.
    CHECKSUM_KINDS "CSK_" { 1 MD5 SHA1 SHA256; }
    /// How a fixed-point type is scaled.
    FIXED_POINT_KINDS "" { 0 Binary Decimal Rational; }
    /// The `flags` of a node, in printing order: a name for several bits precedes those bits' own.
    FLAGS "DIFlag" {
        3 Public; 0 Zero Private Protected; 0x30000 VirtualInheritance; 0x10000 SingleInheritance;
        0x20000 MultipleInheritance; 0x24 IndirectVirtualBase; 0x4 FwdDecl; 0x8 AppleBlock;
        0x10 ReservedBit4; 0x20 Virtual; 0x40 Artificial; 0x80 Explicit; 0x100 Prototyped;
        0x200 ObjcClassComplete; 0x400 ObjectPointer; 0x800 Vector; 0x1000 StaticMember;
        0x2000 LValueReference; 0x4000 RValueReference; 0x8000 ExportSymbols;
        0x40000 IntroducedVirtual; 0x80000 BitField; 0x100000 NoReturn; 0x400000 TypePassByValue;
        0x800000 TypePassByReference; 0x1000000 EnumClass; 0x2000000 Thunk; 0x4000000 NonTrivial;
        0x8000000 BigEndian; 0x10000000 LittleEndian; 0x20000000 AllCallsDescribed;
        0x40000000 NameIsSimplified;
    }
    /// The `spFlags` of a subprogram, in printing order.
    SUBPROGRAM_FLAGS "DISPFlag" {
        0 Zero Virtual PureVirtual; 0x4 LocalToUnit; 0x8 Definition; 0x10 Optimized; 0x20 Pure;
        0x40 Elemental; 0x80 Recursive; 0x100 MainSubprogram; 0x200 Deleted; 0x800 ObjCDirect;
    }
}

/// The bits of `spFlags` that say whether a method is virtual.
pub const SUBPROGRAM_VIRTUALITY: u64 = 0x3;
/// `DISPFlagLocalToUnit`.
pub const SUBPROGRAM_LOCAL: u64 = 0x4;
/// `DISPFlagDefinition`.
pub const SUBPROGRAM_DEFINITION: u64 = 0x8;
/// `DISPFlagOptimized`.
pub const SUBPROGRAM_OPTIMIZED: u64 = 0x10;

/// `DW_ATE_signed`.
pub const ATE_SIGNED: u64 = 0x05;
/// `DW_ATE_unsigned`.
pub const ATE_UNSIGNED: u64 = 0x08;

/// `DW_OP_deref`.
pub const OP_DEREF: u64 = 0x06;
/// `DW_OP_constu`.
pub const OP_CONSTU: u64 = 0x10;
/// `DW_OP_and`.
pub const OP_AND: u64 = 0x1a;
/// `DW_OP_div`.
pub const OP_DIV: u64 = 0x1b;
/// `DW_OP_minus`.
pub const OP_MINUS: u64 = 0x1c;
/// `DW_OP_mod`.
pub const OP_MOD: u64 = 0x1d;
/// `DW_OP_mul`.
pub const OP_MUL: u64 = 0x1e;
/// `DW_OP_or`.
pub const OP_OR: u64 = 0x21;
/// `DW_OP_plus_uconst`.
pub const OP_PLUS_UCONST: u64 = 0x23;
/// `DW_OP_shl`.
pub const OP_SHL: u64 = 0x24;
/// `DW_OP_shr`.
pub const OP_SHR: u64 = 0x25;
/// `DW_OP_shra`.
pub const OP_SHRA: u64 = 0x26;
/// `DW_OP_xor`.
pub const OP_XOR: u64 = 0x27;
/// `DW_OP_consts`.
pub const OP_CONSTS: u64 = 0x11;
/// `DW_OP_stack_value`.
pub const OP_STACK_VALUE: u64 = 0x9f;
/// `DW_OP_LLVM_fragment`.
pub const OP_FRAGMENT: u64 = 0x1000;
/// `DW_OP_LLVM_convert`.
pub const OP_CONVERT: u64 = 0x1001;
/// `DW_OP_LLVM_entry_value`.
pub const OP_ENTRY_VALUE: u64 = 0x1003;
/// `DW_OP_LLVM_arg`.
pub const OP_ARG: u64 = 0x1005;
const OP_SWAP: u64 = 0x16;
const OP_REGISTERS: std::ops::RangeInclusive<u64> = 0x50..=0x8f;

/// How many arguments follow an operation, if LLVM allows it in an expression.
pub fn argument_count(operation: u64) -> Option<usize> {
    Some(match OPERATIONS.name(operation)? {
        "LLVM_fragment"
        | "LLVM_convert"
        | "LLVM_extract_bits_sext"
        | "LLVM_extract_bits_zext"
        | "bregx" => 2,
        "constu" | "consts" | "deref_size" | "plus_uconst" | "regx" | "LLVM_tag_offset"
        | "LLVM_entry_value" | "LLVM_arg" => 1,
        "plus"
        | "minus"
        | "mul"
        | "div"
        | "mod"
        | "or"
        | "and"
        | "xor"
        | "shl"
        | "shr"
        | "shra"
        | "deref"
        | "xderef"
        | "lit0"
        | "not"
        | "dup"
        | "swap"
        | "over"
        | "rot"
        | "neg"
        | "abs"
        | "drop"
        | "eq"
        | "ne"
        | "gt"
        | "ge"
        | "lt"
        | "le"
        | "push_object_address"
        | "stack_value"
        | "LLVM_implicit_pointer" => 0,
        name if OP_REGISTERS.contains(&operation) => usize::from(name.starts_with("breg")),
        _ => return None,
    })
}

/// Whether the numbers of a `DIExpression` are operations with their arguments, in a legal order.
pub fn is_valid_expression(elements: &[u64]) -> bool {
    let mut rest = elements;
    while let Some((&operation, after)) = rest.split_first() {
        let Some((arguments, after)) =
            argument_count(operation).and_then(|count| after.split_at_checked(count))
        else {
            return false;
        };
        let before = &elements[..elements.len() - rest.len()];
        match operation {
            OP_FRAGMENT => return after.is_empty(),
            OP_ENTRY_VALUE => return arguments == [1] && matches!(before, [] | [OP_ARG, 0]),
            OP_STACK_VALUE if !matches!(after, [] | [OP_FRAGMENT, ..]) => return false,
            OP_SWAP if elements.len() == 1 => return false,
            _ if OP_REGISTERS.contains(&operation) => return true,
            _ => rest = after,
        }
    }
    true
}
