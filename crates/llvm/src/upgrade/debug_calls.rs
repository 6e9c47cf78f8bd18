//! Turns calls of `llvm.dbg.*` into debug records.
//!
//! A reader passes a local value in place of the metadata that wraps it, and the values of a
//! `!DIArgList` as a bundle.

use foldwright_ir::{
    Assignment, Body, ConstantKind, DebugRecord, MetadataId, Op, RecordKind, Value,
};
use smallvec::{SmallVec, smallvec};

use super::declarations::Change;
use crate::module::{Field, Module, NodeKind, dwarf};

const OP_DEREF: u64 = 0x06;

/// The record that a call becomes, if any. What is missing is an empty tuple, which the verifier
/// takes for broken debug information.
pub(super) fn record(
    module: &Module,
    body: &Body,
    call: Op,
    change: Change,
) -> Option<DebugRecord> {
    let kind = match change {
        Change::Record(kind) => kind,
        Change::AddressRecord => RecordKind::Value,
        _ => return None,
    };
    let mut arguments: SmallVec<[Value; 6]> = module.arguments(body, call).into();
    // There once was an offset after the value, and no record can stand for one that is not zero.
    if kind == RecordKind::Value
        && arguments.len() == 4
        && !module.context.is_zero(arguments.remove(1))
    {
        return None;
    }
    let missing = || module.metadata.tuple([]);
    let node = |index: usize| {
        arguments.get(index).and_then(|&it| metadata_of(module, it)).unwrap_or_else(missing)
    };
    let value = |index: usize| Some(unwrapped(module, *arguments.get(index)?));
    let location = body.location(call).map_or_else(missing, MetadataId::from);
    let mut record = DebugRecord {
        kind,
        values: smallvec![],
        is_list: false,
        variable: node(0),
        expression: None,
        assignment: None,
        location,
    };
    if kind == RecordKind::Label {
        return Some(record);
    }
    let list = module
        .bundles(body, call)
        .find(|bundle| module.context.text(bundle.tag) == super::ARGUMENT_LIST);
    record.is_list = list.is_some();
    record.values = match list {
        Some(list) => list.operands.into(),
        None => smallvec![value(0)?],
    };
    record.variable = node(1);
    record.expression =
        Some(if change == Change::AddressRecord { with_load(module, node(2)) } else { node(2) });
    if kind == RecordKind::Assign {
        record.assignment = Some(Box::new(Assignment {
            id: node(3),
            address: value(4)?,
            address_expression: node(5),
        }));
    }
    Some(record)
}

fn metadata_of(module: &Module, argument: Value) -> Option<MetadataId> {
    match module.context.constant_kind(argument)? {
        ConstantKind::Metadata(id) => Some(*id),
        _ => None,
    }
}

/// `metadata i32 1 --> i32 1`
fn unwrapped(module: &Module, argument: Value) -> Value {
    metadata_of(module, argument)
        .and_then(|id| module.metadata.constant(Field::Link(id)))
        .unwrap_or(argument)
}

/// An expression that loads from what `expression` computes.
fn with_load(module: &Module, expression: MetadataId) -> MetadataId {
    let Some(node) =
        module.metadata.node(expression).filter(|node| node.kind == NodeKind::Expression)
    else {
        return expression;
    };
    let mut end = node.fields.len();
    if let [.., Field::Number(dwarf::OP_FRAGMENT), _, _] = node.fields[..] {
        end -= 3;
    }
    if let [.., Field::Number(dwarf::OP_STACK_VALUE)] = node.fields[..end] {
        end -= 1;
    }
    let (computation, suffix) = node.fields.split_at(end);
    module
        .metadata
        .uniqued(NodeKind::Expression, [computation, &[Field::Number(OP_DEREF)], suffix].concat())
}
