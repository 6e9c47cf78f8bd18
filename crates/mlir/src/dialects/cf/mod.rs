//! The `cf` dialect: branches between blocks.

pub(crate) mod folds;
pub mod switch;

use foldwright_ir::Type;

use super::operations;
use crate::definition::TypeRule::{Any, Exactly, Is};
use crate::definition::classes::ANY_INTEGER;
use crate::definition::{AttrRule, Group, Inherent, OpInfo, Successors, Traits, many, one};
use crate::verify::{Check, Verdict, ensure};

operations! {
    /// The operations of the `cf` dialect.
    Cf "cf" {
        Assert "assert" => OpInfo::new(Traits::WRITES)
            .operands(&[CONDITION])
            .inherent(&[Inherent::required("msg", AttrRule::String)])
            .syntax(" $0, $msg$attrs");
        Br "br" => BRANCH;
        CondBr "cond_br" => CONDITIONAL_BRANCH;
        Switch "switch" => JUMP
            .with(Traits::SEGMENTS)
            .operands(&[one(Is(&ANY_INTEGER)), many(Any), many(Any)])
            .successors(Successors::Cases)
            .inherent(&[switch::CASE_VALUES, switch::CASE_SIZES])
            .syntax(" $0 : $t0, [$&0]$attrs")
            .hooks(&[switch::CASES])
            .verify(switch::verify);
    }
}

const CONDITION: Group = one(Exactly(Type::I1));
/// The weight of each successor.
pub const BRANCH_WEIGHTS: Inherent =
    Inherent::optional("branch_weights", AttrRule::DenseArray(Type::I32));

const JUMP: OpInfo = OpInfo::new(Traits::PURE.union(Traits::TERMINATOR));
/// `^target(%a : type)`.
pub const BRANCH: OpInfo = JUMP
    .operands(&[many(Any)])
    .successors(Successors::Groups(&[0]))
    .syntax(" $^0{($0 : $t0)}$attrs");
/// `%condition, ^then(%a : type), ^else`.
pub const CONDITIONAL_BRANCH: OpInfo = JUMP
    .with(Traits::SEGMENTS)
    .operands(&[CONDITION, many(Any), many(Any)])
    .successors(Successors::Groups(&[1, 2]))
    .inherent(&[BRANCH_WEIGHTS])
    .syntax(" $0{ weights($branch_weights)}, $^0{($1 : $t1)}, $^1{($2 : $t2)}$attrs")
    .verify(verify_weights);

/// Checks that there is a weight for each successor, or none at all.
pub fn verify_weights(check: &Check<'_>) -> Verdict {
    let (weights, successors) =
        (check.array_property(BRANCH_WEIGHTS.name), check.successors().len());
    ensure!(
        weights.is_empty() || weights.len() == successors,
        "expects a branch weight for each of {successors} successors"
    );
    ensure!(
        weights.is_empty() || weights.iter().any(|&weight| weight != 0),
        "branch weights cannot all be zero"
    );
    Ok(())
}
