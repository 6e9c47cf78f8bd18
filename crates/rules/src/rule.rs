//! A checked rule, in the form that the matcher and the tests read.

use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::IntPredicate;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// An index into [`Rule::patterns`]: one matched value. The root is 0.
pub type Register = usize;
/// An index into [`Rule::exprs`].
pub type ExprId = usize;
/// An index into [`Rule::classes`].
pub type Class = usize;

/// `pattern if conditions => result`.
///
/// All values of a rule have as many lanes as its root, and the rule holds lane by lane.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Rule {
    /// With `for`, the name ends in the choices made, as in `cancel[add]`.
    pub name: String,
    /// Whether it rests on `reassoc`, `arcp`, `contract` or `afn`, and so cannot be proved.
    pub is_algebraic: bool,
    /// The left side in pre-order.
    pub patterns: Vec<Pattern>,
    pub exprs: Vec<Expr>,
    /// Constant expressions of type `i1`, which must all be true.
    pub conditions: Vec<ExprId>,
    pub result: ExprId,
    pub classes: Vec<ClassInfo>,
    /// The names of matched values, for messages.
    pub names: Vec<(Box<str>, Register)>,
}

impl Rule {
    /// The opcode of the operation that the rule replaces.
    pub fn root(&self) -> Opcode {
        match self.patterns[0].kind {
            PatternKind::Operation { opcode, .. } => opcode,
            _ => unreachable!("the checker requires an operation at the root"),
        }
    }

    /// Whether the result is a constant or a value that exists, so that nothing is built.
    pub fn only_simplifies(&self) -> bool {
        let result = &self.exprs[self.result];
        result.is_constant || matches!(result.kind, ExprKind::Matched(_) | ExprKind::Poison)
    }

    /// The registers of the operands of the operation in `parent`, in order.
    pub fn operands_of(&self, parent: Register) -> impl Iterator<Item = Register> {
        (parent + 1..self.patterns.len())
            .filter(move |&child| self.patterns[child].parent == parent)
    }
}

/// The scalar types that a class of values may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Domain {
    /// Any type: the rule only passes these values on.
    Any,
    /// An integer or a pointer: the rule only compares these values.
    Comparable,
    Int,
    /// An integer of this width.
    Fixed(u32),
    Float,
}

/// Values that must have one scalar type.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct ClassInfo {
    pub domain: Domain,
    /// A matched value of the class. A class with none is [`Domain::Fixed`].
    pub witness: Option<Register>,
}

/// One node of the left side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pattern {
    pub kind: PatternKind,
    pub class: Class,
    /// The operation of which this is operand number `operand`. The root names itself.
    pub parent: Register,
    pub operand: usize,
    /// Whether the value must have exactly one use.
    pub once: bool,
}

/// What a node of the left side accepts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum PatternKind {
    Any,
    /// The value in an earlier register.
    Same(Register),
    /// A constant, or a given one in every lane. Lanes that are poison are let through
    /// where they make that lane of the root poison.
    Constant {
        literal: Option<Literal>,
        allows_poison_lanes: bool,
    },
    Operation {
        opcode: Opcode,
        /// Flags that must be set; any others may be.
        flags: Flags,
        predicate: Option<Predicate>,
        /// Whether to try the first two operands exchanged, and a predicate swapped.
        may_swap: bool,
        /// For a `select`, whether the rule holds with a scalar condition on vectors too.
        allows_scalar_condition: bool,
    },
}

/// A constant that takes its type from where it stands.
#[derive(Clone, Copy, PartialEq, Debug, Serialize, Deserialize)]
pub enum Literal {
    /// The rule applies only at widths that hold the number, signed or unsigned.
    Int(i64),
    /// The rule applies only in formats that hold the number exactly.
    Float(f64),
    SignedMin,
    SignedMax,
}

/// One node of a condition or of the right side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Expr {
    pub kind: ExprKind,
    pub class: Class,
    /// Whether this is worked out while matching. If it comes to poison or is undefined, the rule
    /// does not apply.
    pub is_constant: bool,
}

/// The forms of an expression.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum ExprKind {
    Matched(Register),
    Literal(Literal),
    Poison,
    /// Whether a matched operation has the flags. A variable bound by `fast?` stands for each of
    /// those flags in turn.
    HasFlags(Register, Flags),
    Width(Class),
    /// An unsigned number in another type, which must hold it.
    Count(ExprId),
    Apply {
        opcode: Opcode,
        /// Each flag is set unless it has a condition that is false.
        flags: SmallVec<[(Flags, Option<ExprId>); 2]>,
        predicate: Option<PredicateExpr>,
        operands: SmallVec<[ExprId; 3]>,
    },
    /// An extension, a truncation or nothing, as the types have it.
    Resize {
        signed: bool,
        operand: ExprId,
    },
    And(ExprId, ExprId),
    Or(ExprId, ExprId),
    /// Whether a constant expression is neither poison nor undefined.
    IsDefined(ExprId),
    IsOneOf(PredicateExpr, Vec<PredicateExpr>),
    /// A question about one or two matched values; with one, both registers are the same.
    Ask(Query, [Register; 2]),
}

/// A predicate, and the functions that are applied to it in order.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PredicateExpr {
    pub base: PredicateBase,
    pub steps: SmallVec<[PredicateStep; 4]>,
}

/// Where a [`PredicateExpr`] starts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum PredicateBase {
    Named(Predicate),
    /// That of a matched comparison, with its operands in the pattern's order.
    Matched(Register),
}

/// A function from predicates to predicates. Only the first two change a float predicate.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum PredicateStep {
    Swapped,
    Inverted,
    Signed,
    Unsigned,
    Strict,
    NonStrict,
}

impl PredicateStep {
    /// The function's value.
    pub fn apply(self, predicate: Predicate) -> Predicate {
        match (self, predicate) {
            (Self::Swapped, _) => predicate.swapped(),
            (Self::Inverted, _) => predicate.inverted(),
            (_, Predicate::Float(_)) => predicate,
            (Self::Signed, Predicate::Int(int)) => Predicate::Int(int.signed()),
            (Self::Unsigned, Predicate::Int(int)) => Predicate::Int(int.unsigned()),
            (Self::Strict, Predicate::Int(int)) => Predicate::Int(int.strict()),
            (Self::NonStrict, Predicate::Int(int)) => Predicate::Int(int.non_strict()),
        }
    }
}

/// What a rule may ask of an analysis. The rule must hold for every answer that is sound when the
/// values are not poison, not only for the best; "no" is always a sound answer to a yes-or-no.
#[derive(Clone, Copy, PartialEq, Eq, Debug, Serialize, Deserialize)]
pub enum Query {
    /// A mask of bits that are zero.
    KnownZero,
    /// A mask of bits that are one.
    KnownOne,
    /// A lower bound on the number of leading bits that equal the sign.
    SignBits,
    UnsignedMin,
    UnsignedMax,
    SignedMin,
    SignedMax,
    IsNonZero,
    HasAtMostOneBit,
    /// The two values are not equal.
    Differ,
    /// The comparison of the two values is true.
    Holds(IntPredicate),
    /// The function does not take subnormal operands of the value's type for zero.
    KeepsSubnormals,
    IsNeverPoison,
    IsNeverUndef,
    /// If the first value is poison, so is the second.
    PoisonImplies,
    /// An `i32` mask, as `is_fpclass` takes it, that has the class of the float.
    FloatClasses,
    /// The value is a float constant, and both it and its reciprocal are normal powers of two.
    HasExactReciprocal,
    /// Only a matter of profit: any answer is sound.
    HasOneUse,
    /// Only a matter of profit: any answer is sound.
    IsConstant,
    /// Whether the target would rather compute in the second value's type than in the first's.
    /// Only a matter of profit: any answer is sound.
    MayChangeType,
}

/// The name of each query, and its number of arguments.
const QUERIES: &[(&str, Query, usize)] = &[
    ("known_zero", Query::KnownZero, 1),
    ("known_one", Query::KnownOne, 1),
    ("sign_bits", Query::SignBits, 1),
    ("unsigned_lower_bound", Query::UnsignedMin, 1),
    ("unsigned_upper_bound", Query::UnsignedMax, 1),
    ("signed_lower_bound", Query::SignedMin, 1),
    ("signed_upper_bound", Query::SignedMax, 1),
    ("is_non_zero", Query::IsNonZero, 1),
    ("has_at_most_one_bit", Query::HasAtMostOneBit, 1),
    ("differ", Query::Differ, 2),
    ("is_known_ult", Query::Holds(IntPredicate::Ult), 2),
    ("is_known_ule", Query::Holds(IntPredicate::Ule), 2),
    ("is_known_slt", Query::Holds(IntPredicate::Slt), 2),
    ("is_known_sle", Query::Holds(IntPredicate::Sle), 2),
    ("keeps_subnormals", Query::KeepsSubnormals, 1),
    ("is_never_poison", Query::IsNeverPoison, 1),
    ("is_never_undef", Query::IsNeverUndef, 1),
    ("poison_implies", Query::PoisonImplies, 2),
    ("float_classes", Query::FloatClasses, 1),
    ("has_exact_reciprocal", Query::HasExactReciprocal, 1),
    ("has_one_use", Query::HasOneUse, 1),
    ("is_constant", Query::IsConstant, 1),
    ("may_change_type", Query::MayChangeType, 2),
];

impl Query {
    /// The query that rules spell `name`, and its number of arguments.
    pub(crate) fn named(name: &str) -> Option<(Self, usize)> {
        QUERIES.iter().find(|it| it.0 == name).map(|it| (it.1, it.2))
    }

    /// The name in rules.
    pub fn name(self) -> &'static str {
        QUERIES.iter().find(|it| it.1 == self).map_or("", |it| it.0)
    }

    /// Whether the answer is a number of the value's own type, and not a yes or no.
    pub fn gives_number(self) -> bool {
        use Query::{
            KnownOne, KnownZero, SignBits, SignedMax, SignedMin, UnsignedMax, UnsignedMin,
        };
        matches!(
            self,
            KnownZero | KnownOne | SignBits | UnsignedMin | UnsignedMax | SignedMin | SignedMax
        )
    }
}

/// Whether an operand is a scalar constant even where the operation works on vectors.
pub fn is_scalar_operand(opcode: Opcode, index: usize) -> bool {
    index == 1 && matches!(opcode, Opcode::Abs | Opcode::Ctlz | Opcode::Cttz | Opcode::IsFpClass)
}
