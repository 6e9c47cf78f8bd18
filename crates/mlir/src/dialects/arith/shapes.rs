//! The shapes that `arith`'s operations share, and its flags and predicates.

use foldwright_ir::{Flags, Opcode, Predicate, Type};
use foldwright_num::{FloatPredicate, IntPredicate};

use super::checks;
use crate::definition::TypeRule::{Any, BoolLike, Is, Like, OfProperty};
use crate::definition::classes::{BOOL_LIKE, FLOAT_LIKE, INTEGER_LIKE, INTEGER_OR_INDEX_LIKE};
use crate::definition::{
    AttrClass, AttrRule, FlagSpelling, Group, Hook, Inherent, OpInfo, PredicateSpelling, Slot,
    Traits, one,
};
use crate::model::{AttrData, OpRef, Types};
use crate::text::{Parsed, Parser, Printer, ResultNames};

/// `#arith.overflow<...>`.
pub const OVERFLOW: FlagSpelling = FlagSpelling {
    dialect: "arith",
    mnemonic: "overflow",
    cases: FlagSpelling::OVERFLOW,
    separator: ", ",
};
/// `#arith.fastmath<...>`.
pub const FAST_MATH: FlagSpelling =
    FlagSpelling { dialect: "arith", mnemonic: "fastmath", cases: FAST_MATH_CASES, separator: "," };
const FAST_MATH_CASES: &[(&str, Flags)] = &[
    ("reassoc", Flags::REASSOC),
    ("nnan", Flags::NNAN),
    ("ninf", Flags::NINF),
    ("nsz", Flags::NSZ),
    ("arcp", Flags::ARCP),
    ("contract", Flags::CONTRACT),
    ("afn", Flags::AFN),
];

macro_rules! predicates {
    ($family:ident $type:ident: $($variant:ident)*) => {
        PredicateSpelling { cases: &[$(($type::$variant.name(), Predicate::$family($type::$variant))),*], wrapper: None }
    };
}

/// The predicates of `arith.cmpi`.
pub const INT_PREDICATES: PredicateSpelling =
    predicates!(Int IntPredicate: Eq Ne Slt Sle Sgt Sge Ult Ule Ugt Uge);
/// The predicates of `arith.cmpf`.
pub const FLOAT_PREDICATES: PredicateSpelling = predicates!(Float FloatPredicate: False Oeq Ogt Oge Olt Ole One Ord Ueq Ugt Uge Ult Ule Une Uno True);

pub(crate) const FAST_MATH_FLAGS: Inherent =
    Inherent::optional("fastmath", AttrRule::Flags(&FAST_MATH));
const OVERFLOW_FLAGS: Inherent = Inherent::optional("overflowFlags", AttrRule::Flags(&OVERFLOW));
const OPTIONAL_FAST_MATH: Inherent =
    Inherent::optional("fastmath", AttrRule::FlagsAttr(&FAST_MATH));
const ROUNDING_MODE: Inherent = Inherent::optional(
    "roundingmode",
    AttrRule::Enum(
        Type::I32,
        &["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"],
    ),
);
const TYPED: AttrClass = AttrClass {
    description: "an attribute with a type",
    accepts: |context, attr| context.attr_type(attr).is_some(),
};

pub(crate) const LIKE_RESULT: Group = one(Like(Slot::Result(0)));
const LIKE_FIRST: Group = one(Like(Slot::Operand(0)));
const INTEGERS: Group = one(Is(&INTEGER_OR_INDEX_LIKE));
const FIXED_INTEGERS: Group = one(Is(&INTEGER_LIKE));
const FLOATS: Group = one(Is(&FLOAT_LIKE));
const BOOLS: Group = one(BoolLike(Slot::Operand(0)));

pub(crate) const ELEMENTWISE: OpInfo = OpInfo::new(Traits::PURE.union(Traits::ELEMENTWISE));
const UNIFORM: OpInfo = ELEMENTWISE.operands(&[LIKE_RESULT, LIKE_RESULT]);

pub(super) const CONSTANT: OpInfo = OpInfo::new(Traits::PURE)
    .opcode(Opcode::Constant)
    .results(&[one(OfProperty("value"))])
    .inherent(&[Inherent::required("value", AttrRule::Is(&TYPED))])
    .syntax("$attrs $value")
    .result_names(name_constant)
    .verify_types(checks::constant);

const BINARY: OpInfo = UNIFORM.results(&[INTEGERS]).syntax(" $0, $1$attrs : $r0");
pub(super) const SYMMETRIC: OpInfo = BINARY.with(Traits::COMMUTATIVE);
pub(super) const DIVISION: OpInfo = BINARY.without(Traits::SPECULATABLE);
pub(super) const WRAPPING: OpInfo =
    BINARY.inherent(&[OVERFLOW_FLAGS]).syntax(" $0, $1{ overflow<$overflowFlags>}$attrs : $r0");
pub(super) const EXACT: OpInfo = BINARY
    .inherent(&[Inherent::optional("isExact", AttrRule::Flag(Flags::EXACT))])
    .syntax(" $0, $1{ exact$isExact}$attrs : $r0");
pub(super) const ADD_EXTENDED: OpInfo = SYMMETRIC
    .results(&[INTEGERS, BOOLS])
    .syntax(" $0, $1$attrs : $r0, $r1")
    .result_names(|_, names| names.each(&["sum", "overflow"]));
pub(super) const MUL_EXTENDED: OpInfo = SYMMETRIC
    .results(&[INTEGERS, LIKE_RESULT])
    .result_names(|_, names| names.each(&["low", "high"]));

/// `%a, %b fastmath<...> : type`.
pub const FLOAT_BINARY: OpInfo = UNIFORM
    .results(&[FLOATS])
    .inherent(&[FAST_MATH_FLAGS])
    .syntax(" $0, $1{ fastmath<$fastmath>}$attrs : $r0");
/// `%a fastmath<...> : type`.
pub const FLOAT_UNARY: OpInfo =
    FLOAT_BINARY.operands(&[LIKE_RESULT]).syntax(" $0{ fastmath<$fastmath>}$attrs : $r0");
pub(super) const FLOAT_SYMMETRIC: OpInfo = FLOAT_BINARY.with(Traits::COMMUTATIVE);

pub(super) const CAST: OpInfo = ELEMENTWISE
    .operands(&[one(Any)])
    .results(&[one(Any)])
    .syntax(" $0$attrs : $t0 to $r0")
    .verify_types(checks::cast);
pub(super) const INT_TO_INT: OpInfo = CAST.operands(&[FIXED_INTEGERS]).results(&[FIXED_INTEGERS]);
pub(super) const INT_TO_FLOAT: OpInfo = INT_TO_INT.results(&[FLOATS]);
pub(super) const FLOAT_TO_INT: OpInfo = INT_TO_INT.operands(&[FLOATS]);
pub(super) const TRUNCATE_INT: OpInfo = INT_TO_INT
    .inherent(&[OVERFLOW_FLAGS])
    .syntax(" $0{ overflow<$overflowFlags>}$attrs : $t0 to $r0");
pub(super) const EXTEND_FLOAT: OpInfo = INT_TO_FLOAT
    .operands(&[FLOATS])
    .inherent(&[OPTIONAL_FAST_MATH])
    .syntax(" $0{ fastmath<$fastmath>}$attrs : $t0 to $r0");
pub(super) const TRUNCATE_FLOAT: OpInfo = EXTEND_FLOAT
    .inherent(&[ROUNDING_MODE, OPTIONAL_FAST_MATH])
    .syntax(" $0{ $roundingmode}{ fastmath<$fastmath>}$attrs : $t0 to $r0");
pub(super) const SCALING_EXTEND: OpInfo = EXTEND_FLOAT
    .operands(&[FLOATS, FLOATS])
    .syntax(" $0, $1{ fastmath<$fastmath>}$attrs : $t0, $t1 to $r0");
pub(super) const SCALING_TRUNCATE: OpInfo = TRUNCATE_FLOAT
    .operands(&[FLOATS, FLOATS])
    .syntax(" $0, $1{ $roundingmode}{ fastmath<$fastmath>}$attrs : $t0, $t1 to $r0");

pub(super) const COMPARE_INTS: OpInfo = ELEMENTWISE
    .operands(&[INTEGERS, LIKE_FIRST])
    .results(&[BOOLS])
    .inherent(&[Inherent::required("predicate", AttrRule::Predicate(&INT_PREDICATES))])
    .syntax(" $predicate, $0, $1$attrs : $t0");
pub(super) const COMPARE_FLOATS: OpInfo = COMPARE_INTS
    .operands(&[FLOATS, LIKE_FIRST])
    .inherent(&[
        Inherent::required("predicate", AttrRule::Predicate(&FLOAT_PREDICATES)),
        FAST_MATH_FLAGS,
    ])
    .syntax(" $predicate, $0, $1{ fastmath<$fastmath>}$attrs : $t0");
pub(super) const SELECT: OpInfo = ELEMENTWISE
    .operands(&[one(Is(&BOOL_LIKE)), LIKE_RESULT, LIKE_RESULT])
    .results(&[one(Any)])
    .syntax(" $0, $1, $2$attrs : $&0")
    .hooks(&[Hook { parse: parse_select_types, print: print_select_types, covers: &[] }])
    .verify_types(checks::select);

/// `%c42_i32`, `%c0` for an index, `%true`, and `%cst` for all else.
fn name_constant(op: OpRef<'_>, names: &mut ResultNames) {
    match op.constant().map(|value| op.context.attr_data(value)) {
        Some(AttrData::Int { ty: Type::I1, value }) => {
            names.each(&[if value.is_zero() { "false" } else { "true" }])
        }
        Some(AttrData::Int { ty, value }) => {
            let name = names.name(0, "c");
            value.write_signed(name);
            if let Some(width) = ty.int_width() {
                name.extend_from_slice(b"_i");
                name.extend_from_slice(itoa::Buffer::new().format(width).as_bytes());
            }
        }
        _ => names.each(&["cst"]),
    }
}

/// The condition's type is written only if it is not `i1`.
fn parse_select_types(parser: &mut Parser<'_>) -> Parsed<()> {
    let first = parser.ty()?;
    let (condition, result) =
        if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
    parser.set_types(Slot::Operand(0), Types::from_slice(&[condition]));
    parser.set_types(Slot::Result(0), Types::from_slice(&[result]));
    Ok(())
}

fn print_select_types(printer: &mut Printer<'_>, op: OpRef<'_>) {
    printer.types(
        Some(op.operand_type(0)).filter(|&ty| ty != Type::I1).into_iter().chain([op.result_type()]),
    );
}
