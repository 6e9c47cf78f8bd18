//! The `index` dialect: arithmetic on `index`, whose width the target decides.
//!
//! An opcode here has its meaning at that width, so a fold must hold at both 32 and 64 bits.

pub(crate) mod folds;

use foldwright_ir::{Opcode, Type};

use super::arith::INT_PREDICATES;
use super::operations;
use crate::definition::TypeRule::{Exactly, Is};
use crate::definition::{
    AttrRule, Group, Inherent, OpInfo, PredicateSpelling, Traits, TypeClass, one,
};
use crate::model::OpRef;
use crate::text::ResultNames;
use crate::verify::{Check, Verdict, ensure};

operations! {
    /// The operations of the `index` dialect.
    Index "index" {
        Add "add" => SYMMETRIC.opcode(Opcode::Add);
        Sub "sub" => BINARY.opcode(Opcode::Sub);
        Mul "mul" => SYMMETRIC.opcode(Opcode::Mul);
        DivS "divs" => DIVISION.opcode(Opcode::SDiv);
        DivU "divu" => DIVISION.opcode(Opcode::UDiv);
        CeilDivS "ceildivs" => DIVISION.opcode(Opcode::CeilSDiv);
        CeilDivU "ceildivu" => DIVISION.opcode(Opcode::CeilUDiv);
        FloorDivS "floordivs" => DIVISION.opcode(Opcode::FloorSDiv);
        RemS "rems" => DIVISION.opcode(Opcode::SRem);
        RemU "remu" => DIVISION.opcode(Opcode::URem);
        MaxS "maxs" => SYMMETRIC.opcode(Opcode::SMax);
        MaxU "maxu" => SYMMETRIC.opcode(Opcode::UMax);
        MinS "mins" => SYMMETRIC.opcode(Opcode::SMin);
        MinU "minu" => SYMMETRIC.opcode(Opcode::UMin);
        Shl "shl" => BINARY.opcode(Opcode::Shl);
        ShrS "shrs" => BINARY.opcode(Opcode::AShr);
        ShrU "shru" => BINARY.opcode(Opcode::LShr);
        And "and" => SYMMETRIC.opcode(Opcode::And);
        Or "or" => SYMMETRIC.opcode(Opcode::Or);
        XOr "xor" => SYMMETRIC.opcode(Opcode::Xor);
        CastS "casts" => CAST;
        CastU "castu" => CAST;
        Cmp "cmp" => BINARY
            .opcode(Opcode::ICmp)
            .results(&[BOOL])
            .inherent(&[Inherent::required("pred", AttrRule::Predicate(&PREDICATES))])
            .syntax(" $pred($0, $1)$attrs");
        SizeOf "sizeof" => NULLARY.syntax("$attrs");
        Constant "constant" => CONSTANT
            .inherent(&[Inherent::required("value", AttrRule::Int(Type::INDEX))]);
        BoolConstant "bool.constant" => CONSTANT
            .results(&[BOOL])
            .inherent(&[Inherent::required("value", AttrRule::Bool)]);
    }
}

const PREDICATES: PredicateSpelling =
    PredicateSpelling { wrapper: Some(("index", "cmp_predicate")), ..INT_PREDICATES };
const INDEX: Group = one(Exactly(Type::INDEX));
const BOOL: Group = one(Exactly(Type::I1));
const CASTABLE: Group = one(Is(&TypeClass {
    description: "an integer or index",
    accepts: |context, ty| ty == Type::INDEX || context.integer_width(ty).is_some(),
}));

const NULLARY: OpInfo = OpInfo::new(Traits::PURE).results(&[INDEX]);
const CONSTANT: OpInfo =
    NULLARY.opcode(Opcode::Constant).syntax("$attrs $value").result_names(name_constant);
const BINARY: OpInfo = NULLARY.operands(&[INDEX, INDEX]).syntax(" $0, $1$attrs");
const SYMMETRIC: OpInfo = BINARY.with(Traits::COMMUTATIVE);
const DIVISION: OpInfo = BINARY.without(Traits::SPECULATABLE);
const CAST: OpInfo = NULLARY
    .operands(&[CASTABLE])
    .results(&[CASTABLE])
    .syntax(" $0$attrs : $t0 to $r0")
    .verify(verify_cast);

fn name_constant(op: OpRef<'_>, names: &mut ResultNames) {
    match op.constant().and_then(|value| op.context.as_integer(value)) {
        Some(value) if value.width() == 1 => {
            names.each(&[if value.is_zero() { "false" } else { "true" }])
        }
        Some(value) => value.write_signed(names.name(0, "idx")),
        None => {}
    }
}

fn verify_cast(check: &Check<'_>) -> Verdict {
    let is_one_index =
        (check.operand_type(0) == Type::INDEX) != (check.result_type() == Type::INDEX);
    ensure!(is_one_index, "has cast incompatible types: exactly one must be index");
    Ok(())
}
