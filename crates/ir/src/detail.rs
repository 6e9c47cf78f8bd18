//! What an operation holds besides its opcode, flags and operands.

use foldwright_num::{FloatPredicate, IntPredicate};

use crate::{AttributeList, BodyId, IndexList, Properties, Symbol, Type};

/// The predicate of a comparison.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, serde::Serialize, serde::Deserialize)]
pub enum Predicate {
    /// Of an `icmp`.
    Int(IntPredicate),
    /// Of an `fcmp`.
    Float(FloatPredicate),
}

impl Predicate {
    /// The predicate that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> Self {
        match self {
            Self::Int(predicate) => Self::Int(predicate.swapped()),
            Self::Float(predicate) => Self::Float(predicate.swapped()),
        }
    }

    /// The predicate that gives the opposite answer.
    pub fn inverted(self) -> Self {
        match self {
            Self::Int(predicate) => Self::Int(predicate.inverted()),
            Self::Float(predicate) => Self::Float(predicate.inverted()),
        }
    }
}

/// A power of two, in bytes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct Alignment(u8);

impl Alignment {
    /// No alignment at all.
    pub const ONE: Self = Self(0);
    /// The largest alignment that LLVM IR can state.
    pub const MAX: Self = Self(32);

    /// The largest alignment that divides `bytes`.
    pub fn of(bytes: u64) -> Self {
        Self::from_log2(bytes.trailing_zeros())
    }

    /// Two to the power `log2`, or [`Self::MAX`] if that is less.
    pub fn from_log2(log2: u32) -> Self {
        Self(log2.min(Self::MAX.0.into()) as u8)
    }

    /// The number of low address bits that are zero.
    pub fn log2(self) -> u32 {
        self.0.into()
    }

    /// The alignment in bytes.
    pub fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment of an address `offset` bytes from one with this alignment.
    pub fn at_offset(self, offset: u64) -> Self {
        self.min(Self::of(offset))
    }
}

/// An atomic ordering, as in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Ordering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// The operation of an `atomicrmw`, as in LangRef.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AtomicOp {
    Xchg,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UMax,
    UMin,
    FAdd,
    FSub,
    FMax,
    FMin,
    FMaximum,
    FMinimum,
    UIncWrap,
    UDecWrap,
    USubCond,
    USubSat,
}

/// How a `load`, `store`, `cmpxchg`, `atomicrmw` or `fence` touches memory.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Access {
    pub alignment: Alignment,
    pub volatile: bool,
    pub ordering: Ordering,
    /// The `syncscope`, unless it is the whole system.
    pub scope: Option<Symbol>,
    /// For `cmpxchg`, the ordering when the comparison fails.
    pub failure_ordering: Ordering,
    /// For `cmpxchg`, whether it may fail for no reason.
    pub weak: bool,
    /// For `atomicrmw`, the operation.
    pub update: Option<AtomicOp>,
}

impl Access {
    /// An access that is neither volatile nor atomic.
    pub fn plain(alignment: Alignment) -> Self {
        Self {
            alignment,
            volatile: false,
            ordering: Ordering::NotAtomic,
            scope: None,
            failure_ordering: Ordering::NotAtomic,
            weak: false,
            update: None,
        }
    }

    /// Whether the access is neither volatile nor atomic.
    pub fn is_plain(self) -> bool {
        !self.volatile && self.ordering == Ordering::NotAtomic
    }

    /// Whether the access is not volatile, and orders no other.
    pub fn is_unordered(self) -> bool {
        !self.volatile && matches!(self.ordering, Ordering::NotAtomic | Ordering::Unordered)
    }
}

/// The marker before `call`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TailCall {
    None,
    Tail,
    MustTail,
    NoTail,
}

/// How a `call`, `invoke` or `callbr` calls.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct CallSite {
    /// The function type, which need not be the callee's own.
    pub signature: Type,
    pub attributes: AttributeList,
    /// For each operand bundle, the index of its tag's [`Symbol`] and then its number of operands.
    pub bundles: Option<IndexList>,
    /// LangRef's number for the calling convention; 0 is C's.
    pub convention: u16,
    pub tail: TailCall,
}

impl CallSite {
    /// A call in C's convention, with no attribute and no bundle.
    pub fn plain(signature: Type) -> Self {
        let attributes = AttributeList::EMPTY;
        Self { signature, attributes, bundles: None, convention: 0, tail: TailCall::None }
    }
}

/// Two operations with equal opcodes, predicates, details, types and operands do the same thing.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub enum Detail {
    #[default]
    None,
    Access(Access),
    Alloca {
        allocated: Type,
        alignment: Alignment,
        inalloca: bool,
        swifterror: bool,
    },
    /// The type that a `getelementptr` indexes.
    Gep(Type),
    Call(CallSite),
    /// The path of an `extractvalue` or `insertvalue`.
    Indices(IndexList),
    /// The mask of a `shufflevector`, with [`Detail::POISON_LANE`] for a lane that is poison.
    /// A scalable shuffle has one entry, which stands for all lanes.
    Mask(IndexList),
    LandingPad {
        cleanup: bool,
    },
    CatchSwitch {
        unwinds_to_block: bool,
    },
    /// An MLIR operation: the index of its name in the dialects' table, and its own attributes.
    Dialect {
        name: u32,
        properties: Option<Properties>,
        /// The body that holds its region, if it is isolated from above.
        body: Option<BodyId>,
    },
}

impl Detail {
    /// The mask entry of a lane that is poison.
    pub const POISON_LANE: u32 = u32::MAX;
}
