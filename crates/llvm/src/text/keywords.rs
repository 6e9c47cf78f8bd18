//! The spellings that the reader and the printer share.

use foldwright_ir::{AtomicOp, Context, Flags, Ordering, RecordKind, Symbol, TailCall, Type};
use foldwright_num::FloatKind;

use crate::module::{
    Captures, ComdatSelection, DllStorage, Linkage, MemoryEffects, ThreadLocal, UnnamedAddress,
    Variable, Visibility,
};

/// A small set of values with one keyword each.
pub(super) trait Keyword: Copy + PartialEq + 'static {
    const SPELLINGS: &[(Self, &str)];

    /// The keyword; empty for the value that is spelled by saying nothing.
    #[inline]
    fn keyword(self) -> &'static str {
        Self::SPELLINGS.iter().find(|(value, _)| *value == self).map_or("", |(_, word)| word)
    }

    #[inline]
    fn from_keyword(word: &[u8]) -> Option<Self> {
        Self::SPELLINGS.iter().find(|(_, known)| known.as_bytes() == word).map(|&(value, _)| value)
    }
}

macro_rules! keywords {
    ($($set:ident { $($value:ident $word:literal)* })*) => {
        $(impl Keyword for $set {
            const SPELLINGS: &[(Self, &str)] = &[$((Self::$value, $word)),*];
        })*
    };
}

keywords! {
    Linkage {
        Internal "internal" Private "private" External "external" LinkOnceOdr "linkonce_odr"
        AvailableExternally "available_externally" LinkOnce "linkonce" Weak "weak"
        WeakOdr "weak_odr" Appending "appending" ExternWeak "extern_weak" Common "common"
    }
    Visibility { Default "default" Hidden "hidden" Protected "protected" }
    DllStorage { Import "dllimport" Export "dllexport" }
    ThreadLocal { LocalDynamic "localdynamic" InitialExec "initialexec" LocalExec "localexec" }
    UnnamedAddress { Local "local_unnamed_addr" Global "unnamed_addr" }
    ComdatSelection {
        Any "any" ExactMatch "exactmatch" Largest "largest" NoDeduplicate "nodeduplicate"
        SameSize "samesize"
    }
    Ordering {
        Unordered "unordered" Monotonic "monotonic" Acquire "acquire" Release "release"
        AcquireRelease "acq_rel" SequentiallyConsistent "seq_cst"
    }
    AtomicOp {
        Xchg "xchg" Add "add" Sub "sub" And "and" Nand "nand" Or "or" Xor "xor" Max "max" Min "min"
        UMax "umax" UMin "umin" FAdd "fadd" FSub "fsub" FMax "fmax" FMin "fmin"
        FMaximum "fmaximum" FMinimum "fminimum" UIncWrap "uinc_wrap" UDecWrap "udec_wrap"
        USubCond "usub_cond" USubSat "usub_sat"
    }
    TailCall { Tail "tail" MustTail "musttail" NoTail "notail" }
    RecordKind {
        Value "dbg_value" Declare "dbg_declare" DeclareValue "dbg_declare_value"
        Assign "dbg_assign" Label "dbg_label"
    }
    FloatKind {
        Double "double" Single "float" Half "half" BFloat "bfloat" X87 "x86_fp80" Quad "fp128"
        PpcDouble "ppc_fp128"
    }
    Type { VOID "void" LABEL "label" METADATA "metadata" TOKEN "token" X86_AMX "x86_amx" }
    // In printing order; a keyword for several flags precedes those flags' own.
    Flags {
        INBOUNDS "inbounds" NUSW "nusw" NUW "nuw" NSW "nsw" EXACT "exact" DISJOINT "disjoint"
        NNEG "nneg" SAMESIGN "samesign" FAST "fast" REASSOC "reassoc" NNAN "nnan" NINF "ninf"
        NSZ "nsz" ARCP "arcp" CONTRACT "contract" AFN "afn"
    }
    MemoryEffects {
        ARGUMENT "argmem" INACCESSIBLE "inaccessiblemem" ERRNO "errnomem" TARGET_0 "target_mem0"
        TARGET_1 "target_mem1"
    }
    Captures {
        ADDRESS "address" ADDRESS_IS_NULL "address_is_null" PROVENANCE "provenance"
        READ_PROVENANCE "read_provenance"
    }
}

/// The flags that a keyword stands for: `inbounds` implies `nusw`.
pub(super) fn implied_flags(spelled: Flags) -> Flags {
    if spelled == Flags::INBOUNDS { spelled | Flags::NUSW } else { spelled }
}

/// A calling convention, by LangRef's number.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Convention(pub u16);

impl Convention {
    /// `riscv_vls_cc(32)`; each later one is for vectors twice as long.
    pub const FIRST_RISCV_VLS: u16 = 112;
    pub const LAST_RISCV_VLS: u16 = 123;
    pub const LEAST_RISCV_VECTOR_BITS: u64 = 32;
}

macro_rules! conventions {
    ($($number:literal $word:ident)*) => {
        impl Keyword for Convention {
            const SPELLINGS: &[(Self, &str)] = &[$((Self($number), stringify!($word))),*];

            #[inline]
            fn from_keyword(word: &[u8]) -> Option<Self> {
                $(if word == stringify!($word).as_bytes() { return Some(Self($number)); })*
                None
            }
        }
    };
}

conventions! {
    0 ccc 8 fastcc 9 coldcc 10 ghccc 13 anyregcc 14 preserve_mostcc 15 preserve_allcc 16 swiftcc
    17 cxx_fast_tlscc 18 tailcc 19 cfguard_checkcc 20 swifttailcc 21 preserve_nonecc
    64 x86_stdcallcc 65 x86_fastcallcc 66 arm_apcscc 67 arm_aapcscc 68 arm_aapcs_vfpcc
    69 msp430_intrcc 70 x86_thiscallcc 71 ptx_kernel 72 ptx_device 75 spir_func 76 spir_kernel
    77 intel_ocl_bicc 78 x86_64_sysvcc 79 win64cc 80 x86_vectorcallcc 81 hhvmcc 82 hhvm_ccc
    83 x86_intrcc 84 avr_intrcc 85 avr_signalcc 87 amdgpu_vs 88 amdgpu_gs 89 amdgpu_ps 90 amdgpu_cs
    91 amdgpu_kernel 92 x86_regcallcc 93 amdgpu_hs 95 amdgpu_ls 96 amdgpu_es 97 aarch64_vector_pcs
    98 aarch64_sve_vector_pcs 100 amdgpu_gfx 102 aarch64_sme_preservemost_from_x0
    103 aarch64_sme_preservemost_from_x2 104 amdgpu_cs_chain 105 amdgpu_cs_chain_preserve
    106 m68k_rtdcc 107 graalcc 110 riscv_vector_cc 111 aarch64_sme_preservemost_from_x1
    124 amdgpu_gfx_whole_wave 125 cheriot_compartmentcallcc 126 cheriot_compartmentcalleecc
    127 cheriot_librarycallcc
}

/// The classes of `nofpclass`, as bits.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FloatClasses(pub u64);

impl Keyword for FloatClasses {
    /// In printing order; a keyword for several classes precedes those classes' own.
    const SPELLINGS: &[(Self, &str)] = &[
        (Self(0x3ff), "all"),
        (Self(0x003), "nan"),
        (Self(0x001), "snan"),
        (Self(0x002), "qnan"),
        (Self(0x204), "inf"),
        (Self(0x004), "ninf"),
        (Self(0x200), "pinf"),
        (Self(0x060), "zero"),
        (Self(0x020), "nzero"),
        (Self(0x040), "pzero"),
        (Self(0x090), "sub"),
        (Self(0x010), "nsub"),
        (Self(0x080), "psub"),
        (Self(0x108), "norm"),
        (Self(0x008), "nnorm"),
        (Self(0x100), "pnorm"),
    ];
}

/// The words of `allockind`, by bit.
pub(super) const ALLOCATION_KINDS: [&str; 6] =
    ["alloc", "realloc", "free", "uninitialized", "zeroed", "aligned"];

/// The accesses of `memory`, by the two bits of one location.
pub(super) const MEMORY_ACCESSES: [&str; 4] = ["none", "read", "write", "readwrite"];

/// The number of `uwtable(sync)`.
pub(super) const SYNCHRONOUS_UNWIND_TABLE: u64 = 1;
/// The number of a plain `uwtable`.
pub(crate) const ASYNCHRONOUS_UNWIND_TABLE: u64 = 2;

/// The sanitizer keywords of a variable in printing order, and whether it has each.
pub(crate) fn sanitizer_marks(variable: &mut Variable) -> [(&'static str, &mut bool); 4] {
    [
        ("no_sanitize_address", &mut variable.no_sanitize_address),
        ("no_sanitize_hwaddress", &mut variable.no_sanitize_hwaddress),
        ("sanitize_memtag", &mut variable.sanitize_memtag),
        ("sanitize_address_dyninit", &mut variable.sanitize_address_dyninit),
    ]
}

/// Starts the `blockaddress` label of a numbered block; no name can hold this byte.
pub(crate) const NUMBERED_LABEL: u8 = 0;

/// The `blockaddress` label of a block that is known by its number.
pub(crate) fn numbered_label(context: &Context, number: u32) -> Symbol {
    context.symbol(&[&[NUMBERED_LABEL][..], &number.to_le_bytes()].concat())
}

/// The values of `code_model`, in the order that bitcode numbers them from 1.
pub(crate) const CODE_MODELS: [&[u8]; 5] = [b"tiny", b"small", b"kernel", b"medium", b"large"];

/// The number of the calling convention with this keyword.
pub fn convention_named(word: &[u8]) -> Option<u16> {
    Convention::from_keyword(word).map(|it| it.0)
}

/// The linkage with this keyword.
pub fn linkage_named(word: &[u8]) -> Option<Linkage> {
    Linkage::from_keyword(word)
}
