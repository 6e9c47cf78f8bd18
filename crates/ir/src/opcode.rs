//! What an operation means, apart from how its IR spells it.
//!
//! `add`, `arith.addi` and `llvm.add` share [`Opcode::Add`], and so one evaluator and one set of
//! value facts. Two operations share an opcode only where poison and undefined behaviour agree;
//! the meaning is LangRef's. A call of a modelled LLVM intrinsic has that intrinsic's opcode, and
//! like any call has its callee as one more operand, after those that [`Opcode::arity`] counts.

use crate::Flags;

/// No effect, and safe to run where the program would not have run it.
const PURE: u16 = 1;
/// No effect, but undefined on some operands.
const PARTIAL: u16 = 1 << 1;
/// Each lane of the result depends only on the same lane of the operands.
const LANES: u16 = 1 << 2;
/// The first two operands may be exchanged.
const COMMUTES: u16 = 1 << 3;
const CAST: u16 = 1 << 4;
const TERMINATOR: u16 = 1 << 5;
/// Starts an exception-handling block.
const PAD: u16 = 1 << 6;
/// Has two results in MLIR, and one of a two-field struct type in LLVM IR.
const PAIR: u16 = 1 << 7;
/// A two-operand arithmetic or bitwise instruction of LLVM IR.
const BINARY: u16 = 1 << 8;
/// Poison may come of operands that are not poison, even with no flag.
const POISONS: u16 = 1 << 9;

const MAP: u16 = PURE | LANES;
const SYMMETRIC: u16 = MAP | COMMUTES;
const DIVISION: u16 = PARTIAL | LANES | BINARY;

const NONE: Flags = Flags::empty();
const WRAP: Flags = Flags::NO_WRAP;
const FAST: Flags = Flags::FAST;
const ADDRESS: Flags = Flags::INBOUNDS.union(Flags::NUSW).union(Flags::NUW);

/// The arity of an operation whose number of operands varies.
const ANY: u8 = u8::MAX;

struct Row {
    name: &'static str,
    arity: u8,
    traits: u16,
    flags: Flags,
}

macro_rules! opcodes {
    ($($(#[$doc:meta])* $variant:ident $name:literal $arity:tt $traits:expr, $flags:expr;)*) => {
        /// The meaning of an operation. Operands are in LangRef's order unless a note says more.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, serde::Serialize, serde::Deserialize)]
        #[repr(u8)]
        pub enum Opcode {
            $(#[doc = concat!("`", $name, "`.")] $(#[$doc])* $variant,)*
        }

        impl Opcode {
            /// Every opcode, in the order of their numbers.
            pub const ALL: &[Opcode] = &[$(Opcode::$variant),*];
        }

        static ROWS: [Row; Opcode::ALL.len()] =
            [$(Row { name: $name, arity: $arity, traits: $traits, flags: $flags }),*];
    };
}

opcodes! {
    Add "add" 2 SYMMETRIC | BINARY, WRAP;
    Sub "sub" 2 MAP | BINARY, WRAP;
    Mul "mul" 2 SYMMETRIC | BINARY, WRAP;
    UDiv "udiv" 2 DIVISION, Flags::EXACT;
    SDiv "sdiv" 2 DIVISION, Flags::EXACT;
    URem "urem" 2 DIVISION, NONE;
    SRem "srem" 2 DIVISION, NONE;
    Shl "shl" 2 MAP | BINARY | POISONS, WRAP;
    LShr "lshr" 2 MAP | BINARY | POISONS, Flags::EXACT;
    AShr "ashr" 2 MAP | BINARY | POISONS, Flags::EXACT;
    And "and" 2 SYMMETRIC | BINARY, NONE;
    Or "or" 2 SYMMETRIC | BINARY, Flags::DISJOINT;
    Xor "xor" 2 SYMMETRIC | BINARY, NONE;
    /// Rounds up; undefined where `udiv` is.
    CeilUDiv "ceil_udiv" 2 PARTIAL | LANES, NONE;
    /// Rounds toward positive infinity; undefined where `sdiv` is.
    CeilSDiv "ceil_sdiv" 2 PARTIAL | LANES, NONE;
    /// Rounds toward negative infinity; undefined where `sdiv` is.
    FloorSDiv "floor_sdiv" 2 PARTIAL | LANES, NONE;

    FNeg "fneg" 1 MAP, FAST;
    FAdd "fadd" 2 SYMMETRIC | BINARY, FAST;
    FSub "fsub" 2 MAP | BINARY, FAST;
    FMul "fmul" 2 SYMMETRIC | BINARY, FAST;
    FDiv "fdiv" 2 MAP | BINARY, FAST;
    FRem "frem" 2 MAP | BINARY, FAST;

    ICmp "icmp" 2 MAP, Flags::SAMESIGN;
    FCmp "fcmp" 2 MAP, FAST;
    Select "select" 3 MAP, FAST;
    Freeze "freeze" 1 MAP, NONE;

    Trunc "trunc" 1 MAP | CAST, WRAP;
    ZExt "zext" 1 MAP | CAST, Flags::NNEG;
    SExt "sext" 1 MAP | CAST, NONE;
    FpTrunc "fptrunc" 1 MAP | CAST, FAST;
    FpExt "fpext" 1 MAP | CAST, FAST;
    FpToUi "fptoui" 1 MAP | CAST | POISONS, NONE;
    FpToSi "fptosi" 1 MAP | CAST | POISONS, NONE;
    UiToFp "uitofp" 1 MAP | CAST, Flags::NNEG;
    SiToFp "sitofp" 1 MAP | CAST, NONE;
    PtrToInt "ptrtoint" 1 MAP | CAST, NONE;
    PtrToAddr "ptrtoaddr" 1 MAP | CAST, NONE;
    IntToPtr "inttoptr" 1 MAP | CAST, NONE;
    /// Lane-wise only when both types have as many lanes.
    Bitcast "bitcast" 1 PURE | CAST, NONE;
    AddrSpaceCast "addrspacecast" 1 MAP | CAST | POISONS, NONE;

    /// The base, then the indices.
    Gep "getelementptr" ANY PURE, ADDRESS;
    ExtractElement "extractelement" 2 PURE | POISONS, NONE;
    InsertElement "insertelement" 3 PURE | POISONS, NONE;
    /// The mask is in the detail, and is no operand.
    ShuffleVector "shufflevector" 2 PURE | POISONS, NONE;
    ExtractValue "extractvalue" 1 PURE, NONE;
    InsertValue "insertvalue" 2 PURE, NONE;
    /// Operand `i` comes from incoming block `i`.
    Phi "phi" ANY 0, FAST;

    UMin "umin" 2 SYMMETRIC, NONE;
    UMax "umax" 2 SYMMETRIC, NONE;
    SMin "smin" 2 SYMMETRIC, NONE;
    SMax "smax" 2 SYMMETRIC, NONE;
    /// The second operand is a scalar `i1` constant: whether the least value gives poison.
    Abs "abs" 2 MAP | POISONS, NONE;
    /// The second operand is a scalar `i1` constant: whether zero gives poison.
    Ctlz "ctlz" 2 MAP | POISONS, NONE;
    /// The second operand is a scalar `i1` constant: whether zero gives poison.
    Cttz "cttz" 2 MAP | POISONS, NONE;
    Ctpop "ctpop" 1 MAP, NONE;
    Bswap "bswap" 1 MAP, NONE;
    BitReverse "bitreverse" 1 MAP, NONE;
    Fshl "fshl" 3 MAP, NONE;
    Fshr "fshr" 3 MAP, NONE;
    UCmp "ucmp" 2 MAP, NONE;
    SCmp "scmp" 2 MAP, NONE;
    UAddSat "uadd_sat" 2 SYMMETRIC, NONE;
    SAddSat "sadd_sat" 2 SYMMETRIC, NONE;
    USubSat "usub_sat" 2 MAP, NONE;
    SSubSat "ssub_sat" 2 MAP, NONE;
    UShlSat "ushl_sat" 2 MAP | POISONS, NONE;
    SShlSat "sshl_sat" 2 MAP | POISONS, NONE;
    UAddOverflow "uadd_with_overflow" 2 PURE | COMMUTES | PAIR, NONE;
    SAddOverflow "sadd_with_overflow" 2 PURE | COMMUTES | PAIR, NONE;
    USubOverflow "usub_with_overflow" 2 PURE | PAIR, NONE;
    SSubOverflow "ssub_with_overflow" 2 PURE | PAIR, NONE;
    UMulOverflow "umul_with_overflow" 2 PURE | COMMUTES | PAIR, NONE;
    SMulOverflow "smul_with_overflow" 2 PURE | COMMUTES | PAIR, NONE;
    /// The low and the high half of the product.
    UMulExtended "umul_extended" 2 PURE | COMMUTES | PAIR, NONE;
    /// The low and the high half of the product.
    SMulExtended "smul_extended" 2 PURE | COMMUTES | PAIR, NONE;
    FpToUiSat "fptoui_sat" 1 MAP, NONE;
    FpToSiSat "fptosi_sat" 1 MAP, NONE;

    FAbs "fabs" 1 MAP, FAST;
    CopySign "copysign" 2 MAP, FAST;
    Sqrt "sqrt" 1 MAP, FAST;
    Fma "fma" 3 SYMMETRIC, FAST;
    FMulAdd "fmuladd" 3 SYMMETRIC, FAST;
    MinNum "minnum" 2 SYMMETRIC, FAST;
    MaxNum "maxnum" 2 SYMMETRIC, FAST;
    Minimum "minimum" 2 SYMMETRIC, FAST;
    Maximum "maximum" 2 SYMMETRIC, FAST;
    MinimumNum "minimumnum" 2 SYMMETRIC, FAST;
    MaximumNum "maximumnum" 2 SYMMETRIC, FAST;
    Floor "floor" 1 MAP, FAST;
    Ceil "ceil" 1 MAP, FAST;
    /// `llvm.trunc`: rounds toward zero.
    FTrunc "ftrunc" 1 MAP, FAST;
    Round "round" 1 MAP, FAST;
    RoundEven "roundeven" 1 MAP, FAST;
    Rint "rint" 1 MAP, FAST;
    NearbyInt "nearbyint" 1 MAP, FAST;
    Canonicalize "canonicalize" 1 MAP, FAST;
    /// The second operand is a scalar `i32` constant: the mask of classes.
    IsFpClass "is_fpclass" 2 MAP, NONE;
    Ldexp "ldexp" 2 MAP, FAST;
    Frexp "frexp" 1 PURE | PAIR, NONE;
    /// The exponent is a scalar integer.
    Powi "powi" 2 MAP, FAST;
    Pow "pow" 2 MAP, FAST;
    Exp "exp" 1 MAP, FAST;
    Exp2 "exp2" 1 MAP, FAST;
    Exp10 "exp10" 1 MAP, FAST;
    Log "log" 1 MAP, FAST;
    Log2 "flog2" 1 MAP, FAST;
    Log10 "log10" 1 MAP, FAST;
    Sin "sin" 1 MAP, FAST;
    Cos "cos" 1 MAP, FAST;
    Tan "tan" 1 MAP, FAST;
    Asin "asin" 1 MAP, FAST;
    Acos "acos" 1 MAP, FAST;
    Atan "atan" 1 MAP, FAST;
    Atan2 "atan2" 2 MAP, FAST;
    Sinh "sinh" 1 MAP, FAST;
    Cosh "cosh" 1 MAP, FAST;
    Tanh "tanh" 1 MAP, FAST;
    // These have no LLVM intrinsic: they serve MLIR's `math` and the C library.
    Asinh "asinh" 1 MAP, FAST;
    Acosh "acosh" 1 MAP, FAST;
    Atanh "atanh" 1 MAP, FAST;
    Cbrt "cbrt" 1 MAP, FAST;
    Erf "erf" 1 MAP, FAST;
    Erfc "erfc" 1 MAP, FAST;
    ExpM1 "expm1" 1 MAP, FAST;
    Log1p "log1p" 1 MAP, FAST;

    ReduceAdd "reduce_add" 1 PURE, NONE;
    ReduceMul "reduce_mul" 1 PURE, NONE;
    ReduceAnd "reduce_and" 1 PURE, NONE;
    ReduceOr "reduce_or" 1 PURE, NONE;
    ReduceXor "reduce_xor" 1 PURE, NONE;
    ReduceUMin "reduce_umin" 1 PURE, NONE;
    ReduceUMax "reduce_umax" 1 PURE, NONE;
    ReduceSMin "reduce_smin" 1 PURE, NONE;
    ReduceSMax "reduce_smax" 1 PURE, NONE;

    /// The one operand is the number of elements, `i32 1` if the text gives none.
    Alloca "alloca" 1 0, NONE;
    Load "load" 1 0, NONE;
    /// The value, then the address.
    Store "store" 2 0, NONE;
    Fence "fence" 0 0, NONE;
    CmpXchg "cmpxchg" 3 0, NONE;
    AtomicRmw "atomicrmw" 2 0, NONE;
    VaArg "va_arg" 1 0, NONE;
    /// The arguments, then the bundles' operands, then the callee.
    Call "call" ANY 0, FAST;
    Assume "assume" 1 0, NONE;
    Expect "expect" 2 0, NONE;
    LifetimeStart "lifetime_start" 1 0, NONE;
    LifetimeEnd "lifetime_end" 1 0, NONE;
    MemCpy "memcpy" 4 0, NONE;
    MemMove "memmove" 4 0, NONE;
    MemSet "memset" 4 0, NONE;

    /// The operands are the clauses: one of array type is a filter, and any other a catch.
    LandingPad "landingpad" ANY PAD, NONE;
    /// The parent, then the arguments.
    CatchPad "catchpad" ANY PAD, NONE;
    /// The parent, then the arguments.
    CleanupPad "cleanuppad" ANY PAD, NONE;

    Ret "ret" ANY TERMINATOR, NONE;
    /// An unconditional branch.
    Br "br" 0 TERMINATOR, NONE;
    /// The successors are the true one, then the false one.
    CondBr "cond_br" 1 TERMINATOR, NONE;
    /// Operand 0 is the value and successor 0 the default; operand `i` is the case of successor `i`.
    Switch "switch" ANY TERMINATOR, NONE;
    IndirectBr "indirectbr" 1 TERMINATOR, NONE;
    /// Operands as for a call; the successors are the normal one, then the unwind one.
    Invoke "invoke" ANY TERMINATOR, FAST;
    /// Operands as for a call; the successors are the fall-through one, then the indirect ones.
    CallBr "callbr" ANY TERMINATOR, NONE;
    Resume "resume" 1 TERMINATOR, NONE;
    /// The successors are the handlers, then the unwind block if the detail says there is one.
    CatchSwitch "catchswitch" 1 TERMINATOR | PAD, NONE;
    CatchRet "catchret" 1 TERMINATOR, NONE;
    /// Has no successor if it unwinds to the caller.
    CleanupRet "cleanupret" 1 TERMINATOR, NONE;
    Unreachable "unreachable" 0 TERMINATOR, NONE;

    /// An MLIR operation that stands for a constant.
    Constant "constant" 0 PURE, NONE;
    /// An MLIR operation whose meaning only its dialect knows.
    Other "other" ANY 0, Flags::all();
}

impl Opcode {
    #[inline]
    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    #[inline]
    fn has(self, traits: u16) -> bool {
        self.row().traits & traits != 0
    }

    /// The name in rules. For an LLVM instruction other than `cond_br` it is also the keyword.
    #[inline]
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// The opcode that rules spell `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|opcode| opcode.name() == name)
    }

    /// The number of operands that the meaning has, unless that varies.
    #[inline]
    pub fn arity(self) -> Option<usize> {
        (self.row().arity != ANY).then_some(self.row().arity.into())
    }

    /// The flags that an operation with this opcode may carry.
    #[inline]
    pub fn allowed_flags(self) -> Flags {
        self.row().flags
    }

    /// Whether the result depends on the operands alone, and computing it has no effect.
    #[inline]
    pub fn is_pure(self) -> bool {
        self.has(PURE | PARTIAL)
    }

    /// Whether the operation is pure, and defined for all operands.
    #[inline]
    pub fn is_total(self) -> bool {
        self.has(PURE)
    }

    /// Whether this is an integer division or remainder, which is undefined for some divisors.
    #[inline]
    pub fn is_division(self) -> bool {
        self.has(PARTIAL)
    }

    /// Whether each lane of the result depends only on the same lane of the operands.
    #[inline]
    pub fn is_lane_wise(self) -> bool {
        self.has(LANES)
    }

    /// Whether the first two operands may be exchanged with no other change.
    #[inline]
    pub fn is_commutative(self) -> bool {
        self.has(COMMUTES)
    }

    /// Whether this is one of LLVM's cast instructions.
    #[inline]
    pub fn is_cast(self) -> bool {
        self.has(CAST)
    }

    /// Whether this is one of LLVM's two-operand arithmetic or bitwise instructions.
    #[inline]
    pub fn is_binary(self) -> bool {
        self.has(BINARY)
    }

    /// Whether this is `shl`, `lshr` or `ashr`.
    #[inline]
    pub fn is_shift(self) -> bool {
        matches!(self, Self::Shl | Self::LShr | Self::AShr)
    }

    /// Whether this is `icmp` or `fcmp`.
    #[inline]
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::ICmp | Self::FCmp)
    }

    /// Whether this is one of LLVM's terminators.
    #[inline]
    pub fn is_terminator(self) -> bool {
        self.has(TERMINATOR)
    }

    /// Whether this starts an exception-handling block.
    #[inline]
    pub fn is_pad(self) -> bool {
        self.has(PAD)
    }

    /// Whether the result is a pair: two results in MLIR, a two-field struct in LLVM IR.
    #[inline]
    pub fn gives_pair(self) -> bool {
        self.has(PAIR)
    }

    /// For a `with_overflow` operation, the arithmetic that it checks, and whether that is signed.
    pub fn checked_arithmetic(self) -> Option<(Self, bool)> {
        Some(match self {
            Self::UAddOverflow => (Self::Add, false),
            Self::SAddOverflow => (Self::Add, true),
            Self::USubOverflow => (Self::Sub, false),
            Self::SSubOverflow => (Self::Sub, true),
            Self::UMulOverflow => (Self::Mul, false),
            Self::SMulOverflow => (Self::Mul, true),
            _ => return None,
        })
    }

    /// Whether some operands that are not poison give poison, even with no flag.
    #[inline]
    pub fn may_create_poison(self) -> bool {
        self.has(POISONS)
    }
}
