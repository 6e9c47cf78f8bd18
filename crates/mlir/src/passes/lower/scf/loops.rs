//! `scf.for` and `scf.while`.

use foldwright_ir::{Op, Position, Predicate, Type};
use foldwright_num::IntPredicate;

use super::super::blocks::{block_before, move_arguments, split_before};
use super::super::conversion::Values;
use super::{fork, jump, take_block, take_yielded};
use crate::dialects::Arith;
use crate::model::{Attr, AttrData, Builder, Draft, NamedAttr};

/// The attributes of a loop that are hints to LLVM, which go on the branch that closes it.
fn hints(builder: &Builder<'_>, op: Op) -> Option<Attr> {
    let context = builder.context;
    let is_hint = |entry: &NamedAttr| matches!(*context.attr_data(entry.value), AttrData::Opaque { foreign, .. } if context.text(foreign.dialect) == b"llvm");
    context.dictionary_if_any(
        context.op(builder.body, op).attributes().iter().copied().filter(is_hint).collect(),
    )
}

/// `for` --> a header that has the counter and the carried values and tests the bound, then the body
pub(super) fn counted(builder: &mut Builder<'_>, op: Op) -> Values {
    let [lower, upper, step] = builder.body.leading_operands(op);
    let view = builder.context.op(builder.body, op);
    let below =
        if view.property("unsignedCmp").is_some() { IntPredicate::Ult } else { IntPredicate::Slt };
    let initial: Values = [lower].into_iter().chain(view.operands()[3..].iter().copied()).collect();

    let (before, after) = split_before(builder.body, op);
    let header = block_before(builder.body, after);
    let trip = take_block(builder, op, 0, after);
    move_arguments(builder.body, trip, header);
    let mut carried: Values = builder.body.arguments(header).into();
    let counter = carried.remove(0);
    jump(builder, before, header, &initial, None);

    builder.position = Position::End(header);
    let remains = builder.value(
        Draft::new(Arith::CmpI, &[counter, upper], &[Type::I1]).predicate(Predicate::Int(below)),
    );
    builder.insert(fork(remains, [trip, after], &[]));

    let mut next = take_yielded(builder.body, trip);
    builder.position = Position::End(trip);
    next.insert(0, builder.same_type(Arith::AddI, &[counter, step]));
    jump(builder, trip, header, &next, hints(builder, op));
    carried
}

/// `while` --> its two blocks; or only the first, if the second passes its arguments straight back
pub(super) fn conditional(builder: &mut Builder<'_>, op: Op) -> Values {
    let (view, hints) = (builder.context.op(builder.body, op), hints(builder, op));
    let first_of_second = view.entry(1).and_then(|block| view.body.first_op(block));
    let only_forwards = view.region_terminator(1).is_some_and(|end| {
        Some(end.op) == first_of_second && end.operands() == view.region_arguments(1)
    });
    let initial: Values = view.operands().into();

    let (before, after) = split_before(builder.body, op);
    let test = take_block(builder, op, 0, after);
    jump(builder, before, test, &initial, None);
    let mut passed = take_yielded(builder.body, test);
    let condition = passed.remove(0);
    builder.position = Position::End(test);
    if only_forwards {
        builder.insert(fork(condition, [test, after], &passed).attributes(hints));
    } else {
        let trip = take_block(builder, op, 1, after);
        builder.insert(fork(condition, [trip, after], &passed));
        let next = take_yielded(builder.body, trip);
        jump(builder, trip, test, &next, hints);
    }
    passed
}
