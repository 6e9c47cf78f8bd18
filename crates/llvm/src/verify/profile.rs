//! Profile data: `!prof`, `!memprof` and `!callsite`.

use foldwright_ir::{Body, MetadataId, Op, Opcode};

use super::Check;
use super::attachments::node_at;
use crate::module::{Field, Module};

/// The highest kind of value that a `VP` profile counts.
const LAST_VALUE_KIND: u64 = 2;

fn are_integers(module: &Module, fields: &[Field]) -> bool {
    fields.iter().all(|&field| module.metadata_int(field).is_some())
}

/// Splits a `!prof` node into its name and its data, which is not empty.
fn split(module: &Module, node: MetadataId) -> Check<(&[u8], &[Field])> {
    let parts = module.metadata.fields(node).split_first().filter(|(_, data)| !data.is_empty());
    let parts = parts.and_then(|(&name, data)| Some((module.metadata.string(name)?, data)));
    let (name, data) = parts.ok_or("!prof must hold a name, and then data")?;
    if name == b"unknown" {
        ensure!(
            matches!(*data, [pass] if module.metadata.string(pass).is_some_and(|it| !it.is_empty())),
            "an unknown profile must hold just the name of a pass"
        );
    }
    Ok((name, data))
}

/// The `!prof` of a function.
pub(super) fn entry_count(module: &Module, node: MetadataId) -> Check {
    let (name, data) = split(module, node)?;
    let is_count = matches!(name, b"function_entry_count" | b"synthetic_function_entry_count")
        && module.metadata.constant(data[0]).is_some();
    ensure!(is_count || name == b"unknown", "a function's !prof must be an entry count");
    Ok(())
}

pub(super) fn of_instruction(module: &Module, body: &Body, op: Op, node: MetadataId) -> Check {
    let (name, data) = split(module, node)?;
    let is_call = body.call_site(op).is_some();
    let successors = body.op_blocks(op).len();
    let weight_counts = match body.opcode(op) {
        Opcode::Invoke => Some(1..=2),
        Opcode::Br | Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr | Opcode::CallBr => {
            Some(successors..=successors)
        }
        Opcode::Select => Some(2..=2),
        _ => is_call.then_some(1..=1),
    };
    match name {
        b"unknown" => ensure!(weight_counts.is_some(), "this instruction cannot have a profile"),
        b"branch_weights" => {
            let weights = &data[usize::from(module.metadata.string(data[0]).is_some())..];
            ensure!(
                weight_counts.is_some_and(|counts| counts.contains(&weights.len())),
                "this instruction cannot have {} branch weights",
                weights.len()
            );
            ensure!(are_integers(module, weights), "branch weights must be integers");
        }
        b"VP" => {
            let kind = module.metadata_int(data[0]).and_then(|kind| kind.to_u64());
            ensure!(
                data.len() >= 4
                    && data.len().is_multiple_of(2)
                    && kind.is_some_and(|kind| kind <= LAST_VALUE_KIND),
                "a value profile must hold a kind, a total, and pairs of a value and a count"
            );
            ensure!(
                is_call || kind == Some(LAST_VALUE_KIND),
                "only a call can have this value profile"
            );
        }
        _ => refuse!("an instruction's !prof must be branch_weights, VP or unknown"),
    }
    Ok(())
}

pub(super) fn call_stack(module: &Module, node: MetadataId) -> Check {
    let frames = module.metadata.fields(node);
    ensure!(!frames.is_empty() && are_integers(module, frames), "a call stack must hold integers");
    Ok(())
}

/// `!memprof`: each context is a call stack, some tags, and then pairs of a stack id and a size.
pub(super) fn allocation_contexts(module: &Module, node: MetadataId) -> Check {
    let table = &module.metadata;
    ensure!(!table.fields(node).is_empty(), "!memprof needs a context");
    for context in table.fields(node) {
        let fields = context.link().map_or(&[][..], |context| table.fields(context));
        let (&stack, rest) = fields.split_first().ok_or("a context needs a call stack")?;
        call_stack(module, node_at(module, stack).ok_or("a context needs a call stack")?)?;
        let tags = rest.iter().take_while(|&&field| table.string(field).is_some()).count();
        let is_size = |field: &Field| {
            field
                .link()
                .map(|it| table.fields(it))
                .is_some_and(|pair| pair.len() == 2 && are_integers(module, pair))
        };
        ensure!(
            tags > 0 && rest[tags..].iter().all(is_size),
            "after its call stack, a context holds strings and then pairs of integers"
        );
    }
    Ok(())
}
