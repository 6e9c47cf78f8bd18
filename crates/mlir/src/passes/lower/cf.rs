//! The `cf` dialect to the `llvm` dialect. A block gets its new argument types with the first
//! branch to it.

use foldwright_ir::{Block, Op, Position, Symbol, Type};
use smallvec::SmallVec;

use super::blocks::split_before;
use super::conversion::{Index, Lowered, Lowering, Request};
use crate::dialects::cf::switch;
use crate::dialects::{Cf, Llvm, llvm};
use crate::model::{Draft, TypeData};

pub(super) fn lower(lowering: &mut Lowering<'_>, op: Op, kind: Cf) -> Lowered {
    match kind {
        Cf::Br => branch(lowering, op, Llvm::Br),
        Cf::CondBr => branch(lowering, op, Llvm::CondBr),
        Cf::Switch => branch(lowering, op, Llvm::Switch),
        Cf::Assert => assertion(lowering, op),
    }
}

/// The two dialects' branches have the same operands and properties, so this edits `op` in place.
fn branch(lowering: &mut Lowering<'_>, op: Op, kind: Llvm) -> Lowered {
    let operands = lowering.lowered_operands(op)?;
    if operands.len() > usize::from(kind != Llvm::Br) {
        let successors: SmallVec<[Block; 2]> = lowering.body.op_blocks(op).into();
        successors.into_iter().for_each(|block| lowering.convert_arguments(block));
    }
    let context = lowering.context;
    lowering.body.set_operands(op, &operands);
    context.set_kind(lowering.body, op, kind);
    if kind == Llvm::Switch {
        drop_signs_of_cases(lowering, op);
    } else if let Some(annotation) = lowering.op(op).attribute(LOOP_ANNOTATION) {
        let others = context.with_entry(lowering.op(op).attributes(), LOOP_ANNOTATION, None);
        context.set_attributes(lowering.body, op, others);
        context.set_property(lowering.body, op, LOOP_ANNOTATION, Some(annotation));
    }
    Some(())
}

/// A discardable attribute of `cf`'s branches that is inherent to `llvm`'s.
const LOOP_ANNOTATION: &str = llvm::LOOP_ANNOTATION.name;

/// Makes the case values of a switch signless, as its flag has become.
fn drop_signs_of_cases(lowering: &mut Lowering<'_>, op: Op) {
    let view = lowering.op(op);
    let values = switch::case_values_attr(
        lowering.context,
        view.operand_type(0),
        &switch::case_values(view),
    );
    lowering.context.set_property(lowering.body, op, switch::CASE_VALUES.name, values);
}

/// `assert c, message` --> a branch to a last block that prints the message and aborts
fn assertion(lowering: &mut Lowering<'_>, op: Op) -> Lowered {
    lowering.need_blocks(op)?;
    let message = lowering.context.as_string(lowering.op(op).property("msg")?)?;
    let condition = lowering.lowered_operands(op)?[0];
    let (before, after) = split_before(lowering.body, op);
    let failure = lowering.body.create_block();
    lowering.body.place_block(failure, lowering.body.region_of(after)?, None);
    lowering.position = Position::End(before);
    lowering.branch(condition, [after, failure], &[]);

    lowering.position = Position::End(failure);
    print(lowering, message);
    lowering.call_library("abort", &[], Type::VOID);
    lowering.insert(Draft::new(Llvm::Unreachable, &[], &[]));
    lowering.replace(op, &[])
}

fn print(lowering: &mut Lowering<'_>, message: Symbol) {
    const STEM: &str = "assert_msg";
    let context = lowering.context;
    let bytes = [context.text(message), b"\0"].concat();
    let shape = Some([bytes.len() as i64][..].into());
    let tensor = context.make_type(TypeData::Tensor { shape, element: Type::I8, encoding: None });
    let (ty, value) = (
        context.array_type(Type::I8, bytes.len() as u64),
        context.dense_from_bytes(tensor, &bytes),
    );

    let global = lowering.address_of(context.symbol(STEM.as_bytes()), Type::PTR);
    let user = lowering.body.defining_op(global).expect("an address is a result");
    lowering.requests.push(Request::Constant { stem: STEM, ty, value, user });
    let text = lowering.advance(global, ty, Index::Fixed(0));
    lowering.call_library("puts", &[text], Type::VOID);
}
