//! The numbers that bitcode gives to blocks, records and the members of small sets.

use foldwright_ir::{AtomicOp, Flags, Opcode, Ordering, Predicate, RecordKind, Type};
use foldwright_num::{FloatKind, FloatPredicate, IntPredicate};

use crate::module::{
    ComdatSelection, DllStorage, Linkage, ThreadLocal, UnnamedAddress, Visibility,
};

macro_rules! codes {
    ($($(#[$doc:meta])* $group:ident { $($name:ident $code:literal)* })*) => {
        $($(#[$doc])* pub mod $group { $(pub const $name: u32 = $code;)* })*
    };
}

codes! {
    /// What an entry of a block starts with, unless that is an abbreviation.
    entry { END 0 BLOCK 1 ABBREVIATION 2 PLAIN 3 FIRST_ABBREVIATED 4 }
    /// How an abbreviation holds an operand.
    encoding { FIXED 1 VARIABLE 2 ARRAY 3 LETTER 4 BLOB 5 }
    block {
        INFO 0 MODULE 8 ATTRIBUTE_LISTS 9 ATTRIBUTE_GROUPS 10 CONSTANTS 11 FUNCTION 12
        IDENTIFICATION 13 NAMES 14 METADATA 15 ATTACHMENTS 16 TYPES 17 USE_LISTS 18 THIN_SUMMARY 20
        BUNDLE_TAGS 21 ATTACHMENT_KINDS 22 STRINGS 23 FULL_SUMMARY 24 SYNC_SCOPES 26
    }
    /// The records of the blocks that have only one or two kinds.
    minor { SOLE 1 PRODUCER 1 EPOCH 2 ATTRIBUTE_LIST 2 ATTRIBUTE_GROUP 3 VALUE_NAME 1 BLOCK_NAME 2 }
    module {
        VERSION 1 TRIPLE 2 LAYOUT 3 ASM 4 SECTION 5 VARIABLE 7 FUNCTION 8 COLLECTOR 11 COMDAT 12
        ALIAS 14 SOURCE 16 IFUNC 18
    }
    /// How one attribute of a group is held.
    attribute { FLAG 0 NUMBER 1 KEY 3 KEY_AND_VALUE 4 TYPE 6 RANGE 7 RANGES 8 }
    types {
        COUNT 1 OPAQUE 6 INTEGER 7 TYPED_POINTER 8 ARRAY 11 VECTOR 12 MMX 17 STRUCT 18 NAME 19
        NAMED_STRUCT 20 FUNCTION 21 POINTER 25 TARGET 26
    }
    constant {
        TYPE 1 ZERO 2 UNDEF 3 INTEGER 4 WIDE_INTEGER 5 FLOAT 6 AGGREGATE 7 BYTES 8 C_STRING 9
        BINARY 10 CAST 11 OLD_GEP 12 SELECT 13 EXTRACT 14 INSERT 15 SHUFFLE 16 COMPARISON 17
        RESIZING_SHUFFLE 19 OLD_INBOUNDS_GEP 20 BLOCK_ADDRESS 21 DATA 22 OLD_RANGED_GEP 24 NEGATION 25
        POISON 26 DSO_LOCAL 27 NO_CFI 29 ASM 30 RANGED_GEP 31 GEP 32 SHORT_PTRAUTH 33 PTRAUTH 34
    }
    /// The codes of nodes are in their schemas.
    metadata {
        VALUE 2 NAME 4 DISTINCT_TUPLE 5 KIND 6 NAMED 10 ATTACHMENT 11 STRINGS 35 GLOBAL_ATTACHMENT 36
        INDEX_OFFSET 38 INDEX 39 ARGUMENT_LIST 46
    }
    function {
        BLOCKS 1 BINARY 2 CAST 3 EXTRACT_ELEMENT 6 INSERT_ELEMENT 7 SHUFFLE 8 RET 10 BR 11 SWITCH 12
        INVOKE 13 UNREACHABLE 15 PHI 16 ALLOCA 19 LOAD 20 VA_ARG 23 EXTRACT_VALUE 26 INSERT_VALUE 27
        COMPARISON 28 SELECT 29 INDIRECT_BR 31 SAME_LOCATION 33 CALL 34 LOCATION 35 FENCE 36
        RESUME 39 ATOMIC_LOAD 41 GEP 43 STORE 44 ATOMIC_STORE 45 CMPXCHG 46 LANDING_PAD 47
        CLEANUP_RET 48 CATCH_RET 49 CATCH_PAD 50 CLEANUP_PAD 51 CATCH_SWITCH 52 BUNDLE 55 NEGATION 56
        CALL_BR 57 FREEZE 58 ATOMIC_RMW 59 BLOCK_ADDRESS_USERS 60 SIMPLE_VALUE_RECORD 64
    }
    /// The positions of the bits beside a call's convention.
    call { TAIL 0 EXPLICIT_INVOKE_TYPE 13 MUST_TAIL 14 EXPLICIT_TYPE 15 NO_TAIL 16 HAS_FLAGS 17 }
    /// The positions of the bits beside the low five of an `alloca`'s alignment.
    alloca { INALLOCA 5 EXPLICIT_TYPE 6 SWIFTERROR 7 HIGH_ALIGNMENT 8 }
}

/// In a bundle, says that metadata follows.
pub const METADATA_MARK: u64 = 1 << 31;
/// The place of a group of attributes that is the function's own.
pub const FUNCTION_PLACE: u64 = u32::MAX as u64;
/// The bits of `memory(...)` have the version of their layout from here up.
pub const MEMORY_VERSION_SHIFT: u32 = 56;
/// Says that a compile unit's language is one of the names that have versions.
pub const LANGUAGE_NAME_MARK: u64 = 1 << 63;

/// A small set, each of whose members has a number. The first number of a member is written.
pub trait Coded: Copy + PartialEq + 'static {
    const NAME: &str;
    const CODES: &[(Self, u64)];

    fn from_code(code: u64) -> Option<Self> {
        Self::CODES.iter().find(|it| it.1 == code).map(|it| it.0)
    }
}

/// A member of a set, or perhaps none.
pub trait Member {
    /// The number that is written, which is 0 for none.
    fn code(self) -> u64;
}

impl<T: Coded> Member for T {
    fn code(self) -> u64 {
        Self::CODES.iter().find(|it| it.0 == self).map_or(0, |it| it.1)
    }
}

impl<T: Coded> Member for Option<T> {
    fn code(self) -> u64 {
        self.map_or(0, T::code)
    }
}

macro_rules! coded {
    ($($set:ident $name:literal { $($member:ident $code:literal)* })*) => {
        $(impl Coded for $set {
            const NAME: &str = $name;
            const CODES: &[(Self, u64)] = &[$((Self::$member, $code)),*];
        })*
    };
}

coded! {
    Linkage "linkage" {
        External 0 Internal 3 Private 9 LinkOnceOdr 19 Appending 2 ExternWeak 7 Common 8
        AvailableExternally 12 Weak 16 WeakOdr 17 LinkOnce 18
    }
    Visibility "visibility" { Default 0 Hidden 1 Protected 2 }
    DllStorage "storage class" { Import 1 Export 2 }
    ThreadLocal "thread-local model" { GeneralDynamic 1 LocalDynamic 2 InitialExec 3 LocalExec 4 }
    UnnamedAddress "kind of unnamed address" { Global 1 Local 2 }
    ComdatSelection "kind of comdat" { Any 1 ExactMatch 2 Largest 3 NoDeduplicate 4 SameSize 5 }
    Ordering "atomic ordering" {
        Unordered 1 Monotonic 2 Acquire 3 Release 4 AcquireRelease 5 SequentiallyConsistent 6
    }
    AtomicOp "atomic operation" {
        Xchg 0 Add 1 Sub 2 And 3 Nand 4 Or 5 Xor 6 Max 7 Min 8 UMax 9 UMin 10 FAdd 11 FSub 12 FMax 13
        FMin 14 UIncWrap 15 UDecWrap 16 USubCond 17 USubSat 18 FMaximum 19 FMinimum 20
    }
    RecordKind "debug record" { Value 61 Declare 62 Assign 63 Label 65 DeclareValue 66 }
    FloatKind "float" { Single 3 Double 4 Half 10 X87 13 Quad 14 PpcDouble 15 BFloat 23 }
    Type "type" { VOID 2 LABEL 5 METADATA 16 TOKEN 22 X86_AMX 24 }
}

/// The casts, by their numbers.
pub const CASTS: [Opcode; 14] = {
    use Opcode::{
        AddrSpaceCast, Bitcast, FpExt, FpToSi, FpToUi, FpTrunc, IntToPtr, PtrToAddr, PtrToInt,
        SExt, SiToFp, Trunc, UiToFp, ZExt,
    };
    [
        Trunc,
        ZExt,
        SExt,
        FpToUi,
        FpToSi,
        UiToFp,
        SiToFp,
        FpTrunc,
        FpExt,
        PtrToInt,
        IntToPtr,
        Bitcast,
        AddrSpaceCast,
        PtrToAddr,
    ]
};

/// The binary operations by their numbers, on integers and on floats.
const BINARY: [(Opcode, Option<Opcode>); 13] = [
    (Opcode::Add, Some(Opcode::FAdd)),
    (Opcode::Sub, Some(Opcode::FSub)),
    (Opcode::Mul, Some(Opcode::FMul)),
    (Opcode::UDiv, None),
    (Opcode::SDiv, Some(Opcode::FDiv)),
    (Opcode::URem, None),
    (Opcode::SRem, Some(Opcode::FRem)),
    (Opcode::Shl, None),
    (Opcode::LShr, None),
    (Opcode::AShr, None),
    (Opcode::And, None),
    (Opcode::Or, None),
    (Opcode::Xor, None),
];

pub fn binary_opcode(code: u64, is_float: bool) -> Option<Opcode> {
    let &(on_integers, on_floats) = BINARY.get(usize::try_from(code).ok()?)?;
    if is_float { on_floats } else { Some(on_integers) }
}

/// The number of a cast or of a binary operation.
pub fn operator_code(opcode: Opcode) -> u64 {
    let binary = BINARY.iter().position(|it| it.0 == opcode || it.1 == Some(opcode));
    binary
        .or_else(|| CASTS.iter().position(|&it| it == opcode))
        .expect("a cast or a binary operation") as u64
}

const FIRST_INTEGER_PREDICATE: u64 = 32;

pub fn predicate_code(predicate: Predicate) -> u64 {
    match predicate {
        Predicate::Float(predicate) => predicate as u64,
        Predicate::Int(predicate) => FIRST_INTEGER_PREDICATE + predicate as u64,
    }
}

pub fn comparison(code: u64) -> Option<(Opcode, Predicate)> {
    Some(match code.checked_sub(FIRST_INTEGER_PREDICATE) {
        Some(index) => (Opcode::ICmp, Predicate::Int(*IntPredicate::ALL.get(index as usize)?)),
        None => (Opcode::FCmp, Predicate::Float(*FloatPredicate::ALL.get(code as usize)?)),
    })
}

/// What each bit of an operation's flags stands for, from the lowest.
fn flag_bits(opcode: Opcode) -> &'static [Flags] {
    match opcode {
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::Shl | Opcode::Trunc => {
            &[Flags::NUW, Flags::NSW]
        }
        Opcode::UDiv | Opcode::SDiv | Opcode::LShr | Opcode::AShr => &[Flags::EXACT],
        Opcode::Or => &[Flags::DISJOINT],
        Opcode::ZExt | Opcode::UiToFp => &[Flags::NNEG],
        Opcode::ICmp => &[Flags::SAMESIGN],
        Opcode::Gep => &[Flags::WITHIN_OBJECT, Flags::NUSW, Flags::NUW],
        _ => &[
            Flags::FAST,
            Flags::NNAN,
            Flags::NINF,
            Flags::NSZ,
            Flags::ARCP,
            Flags::CONTRACT,
            Flags::AFN,
            Flags::REASSOC,
        ],
    }
}

#[inline]
pub fn flags_from_code(opcode: Opcode, code: u64) -> Flags {
    if code == 0 {
        return Flags::empty();
    }
    let set = flag_bits(opcode).iter().enumerate().filter(|(bit, _)| code >> bit & 1 != 0);
    set.map(|it| *it.1).collect::<Flags>() & opcode.allowed_flags()
}

/// The one bit for all fast-math flags is only ever read.
#[inline]
pub fn flags_code(opcode: Opcode, flags: Flags) -> u64 {
    let set = flag_bits(opcode)
        .iter()
        .enumerate()
        .filter(|&(_, &it)| it != Flags::FAST && flags.contains(it));
    set.map(|(bit, _)| 1 << bit).sum()
}

/// A signed number with its sign in the lowest bit, so that a small one is short.
pub fn folded(number: i64) -> u64 {
    number.unsigned_abs() << 1 | u64::from(number < 0)
}

pub fn unfolded(code: u64) -> i64 {
    match (code >> 1, code & 1) {
        (magnitude, 0) => magnitude as i64,
        (0, _) => i64::MIN,
        (magnitude, _) => -(magnitude as i64),
    }
}

/// The number that an optional field of a node holds when it is absent, and what is added to it
/// when it is not.
pub fn optional_field(name: &str) -> (u64, u64) {
    match name {
        "dwarfAddressSpace" => (0, 1),
        "enumKind" => (u32::MAX.into(), 0),
        "coroSuspendIdx" => (u64::MAX, 0),
        _ => (0, 0),
    }
}

/// The fields of which a node keeps one in the second bit of its first number.
pub const HEADER_FIELDS: [&str; 3] = ["isUnsigned", "exportSymbols", "isArtificial"];

/// The fields that share a derived type's last number, each with its first bit and its width.
pub const SIGNING_FIELDS: [(&str, u32, u32); 5] = [
    ("ptrAuthKey", 0, 4),
    ("ptrAuthIsAddressDiscriminated", 4, 1),
    ("ptrAuthExtraDiscriminator", 5, 16),
    ("ptrAuthIsaPointer", 21, 1),
    ("ptrAuthAuthenticatesNullValues", 22, 1),
];
