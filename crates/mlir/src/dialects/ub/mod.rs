//! The `ub` dialect: poison, and code that cannot be reached.

use foldwright_ir::Opcode;

use super::operations;
use crate::definition::TypeRule::Any;
use crate::definition::{AttrClass, AttrRule, Inherent, OpInfo, Traits, one};
use crate::model::{Attr, AttrData, MlirContext};

operations! {
    /// The operations of the `ub` dialect.
    Ub "ub" {
        Poison "poison" => OpInfo::new(Traits::PURE)
            .opcode(Opcode::Constant)
            .results(&[one(Any)])
            .inherent(&[Inherent::defaulted("value", AttrRule::Is(&POISON), poison_attr)])
            .syntax("$attrs{ <$value>} : $r0");
        Unreachable "unreachable" => OpInfo::new(Traits::TERMINATOR).syntax("$attrs");
    }
}

/// Another dialect may have a poison of its own.
const POISON: AttrClass = AttrClass {
    description: "a poison attribute",
    accepts: |context, attr| matches!(context.attr_data(attr), AttrData::Opaque { .. }),
};

/// `#ub.poison`.
pub fn poison_attr(context: &MlirContext) -> Attr {
    context.dialect_attr("ub", b"poison")
}
