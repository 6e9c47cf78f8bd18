//! The `scf` dialect: loops and conditionals whose bodies are regions.

mod branches;
pub(crate) mod folds;
mod loops;
mod parallel;

use foldwright_ir::Type;

pub use self::parallel::BOUNDS;
use super::{OpKind, operations};
use crate::definition::TypeRule::{Any, Exactly, Is, Like};
use crate::definition::classes::INTEGER_OR_INDEX;
use crate::definition::{AttrRule, Blocks, Group, Inherent, OpInfo, Slot, Traits, many, one};
use crate::model::OpRef;
use crate::text::{Parse, Parsed, Parser, Print, Printer};
use crate::verify::{Check, Verdict};

operations! {
    /// The operations of the `scf` dialect.
    Scf "scf" {
        For "for" => LOOP
            .with(Traits::ALLOCATION_SCOPE)
            .operands(&[one(Is(&INTEGER_OR_INDEX)), LIKE_FIRST, LIKE_FIRST, many(Any)])
            .inherent(&[Inherent::optional("unsignedCmp", AttrRule::Unit)])
            .terminator(YIELD)
            .custom(loops::parse_for, loops::print_for)
            .verify(loops::verify_for);
        While "while" => LOOP
            .operands(&[many(Any)])
            .regions(&[Blocks::One, Blocks::One])
            .custom(loops::parse_while, loops::print_while)
            .verify(loops::verify_while);
        Condition "condition" => END
            .operands(&[CONDITION, many(Any)])
            .parents(&[OpKind::Scf(Scf::While)])
            .syntax("($0)$attrs{ $1 : $t1}");
        If "if" => STRUCTURED
            .with(Traits::SPECULATABLE)
            .operands(&[CONDITION])
            .regions(&[Blocks::One, Blocks::AtMostOne])
            .terminator(YIELD)
            .custom(branches::parse_if, branches::print_if)
            .verify(branches::verify_if);
        IndexSwitch "index_switch" => STRUCTURED
            .operands(&[one(Exactly(Type::INDEX))])
            .more_regions(Blocks::One)
            .inherent(&[Inherent::required("cases", NUMBERS)])
            .terminator(YIELD)
            .custom(branches::parse_switch, branches::print_switch)
            .verify(branches::verify_switch);
        ExecuteRegion "execute_region" => STRUCTURED
            .regions(&[Blocks::Any])
            .inherent(&[Inherent::optional("no_inline", AttrRule::Unit)])
            .custom(branches::parse_execute, branches::print_execute)
            .verify(branches::verify_execute);
        Yield "yield" => END
            .operands(&[many(Any)])
            .parents(&[
                OpKind::Scf(Scf::ExecuteRegion),
                OpKind::Scf(Scf::For),
                OpKind::Scf(Scf::If),
                OpKind::Scf(Scf::IndexSwitch),
                OpKind::Scf(Scf::While),
            ])
            .syntax("$attrs{ $0 : $t0}");
        Parallel "parallel" => PARALLEL
            .terminator(OpKind::Scf(Scf::Reduce))
            .custom(parallel::parse_parallel, parallel::print_parallel)
            .verify(parallel::verify_parallel);
        Reduce "reduce" => OpInfo::new(Traits::TERMINATOR.union(Traits::RECURSIVE_EFFECTS))
            .operands(&[many(Any)])
            .more_regions(Blocks::One)
            .parents(&[OpKind::Scf(Scf::Parallel)])
            .custom(parallel::parse_reduce, parallel::print_reduce)
            .verify(parallel::verify_reduce);
        ReduceReturn "reduce.return" => END
            .operands(&[one(Any)])
            .parents(&[OpKind::Scf(Scf::Reduce)])
            .syntax(" $0$attrs : $t0");
        Forall "forall" => PARALLEL
            .inherent(&[
                Inherent::required(parallel::BOUNDS[0], NUMBERS),
                Inherent::required(parallel::BOUNDS[1], NUMBERS),
                Inherent::required(parallel::BOUNDS[2], NUMBERS),
                Inherent::optional("mapping", AttrRule::Any),
            ])
            .terminator(OpKind::Scf(Scf::InParallel))
            .custom(parallel::parse_forall, parallel::print_forall)
            .verify(parallel::verify_forall);
        InParallel "forall.in_parallel" => OpInfo::new(IN_PARALLEL_TRAITS)
            .regions(&[Blocks::One])
            .parents(&[OpKind::Scf(Scf::Forall)])
            .syntax(" $region0$attrs")
            .verify(parallel::verify_in_parallel);
    }
}

const YIELD: OpKind = OpKind::Scf(Scf::Yield);
const NUMBERS: AttrRule = AttrRule::DenseArray(Type::I64);
const CONDITION: Group = one(Exactly(Type::I1));
const LIKE_FIRST: Group = one(Like(Slot::Operand(0)));
const INDICES: Group = many(Exactly(Type::INDEX));
const IN_PARALLEL_TRAITS: Traits = Traits::TERMINATOR
    .union(Traits::RECURSIVE_EFFECTS)
    .union(Traits::NO_TERMINATOR)
    .union(Traits::GRAPH);

const END: OpInfo = OpInfo::new(Traits::PURE.union(Traits::TERMINATOR));
const STRUCTURED: OpInfo =
    OpInfo::new(Traits::RECURSIVE_EFFECTS).results(&[many(Any)]).regions(&[Blocks::One]);
const LOOP: OpInfo = STRUCTURED.with(Traits::LOOP);
const PARALLEL: OpInfo = LOOP.with(Traits::SEGMENTS.union(Traits::ALLOCATION_SCOPE)).operands(&[
    INDICES,
    INDICES,
    INDICES,
    many(Any),
]);

/// Reads the attributes that end an operation after its last region.
pub fn parse_trailing_attributes(parser: &mut Parser<'_>) -> Parsed<Parse> {
    parser.attr_dict().map(|()| Parse::Done)
}

/// Prints the discardable attributes that end an operation after its last region.
pub fn print_trailing_attributes(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    printer.entries(" ", op.attributes());
    Print::Done
}

/// Prints ` -> (types)` if there are results.
pub fn print_result_list(printer: &mut Printer<'_>, op: OpRef<'_>) {
    if op.result_types().len() > 0 {
        printer.text(" -> (");
        printer.types(op.result_types());
        printer.text(")");
    }
}

/// Checks that the terminator of region `index`, if it has a block, gives the operation's results.
pub fn verify_yielded(check: &Check<'_>, index: usize) -> Verdict {
    check.region_terminator(index).map_or(Ok(()), |terminator| {
        check.same_types(
            "yielded values and results",
            terminator.operand_types(),
            check.result_types(),
        )
    })
}
