//! Drops all debug information.

use foldwright_ir::{Body, MetadataId, Op};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::module::{Attachment, AttachmentKind, Field, Metadata, Module, Node, NodeKind};

/// Says whether there was any to drop.
pub(super) fn debug_info(module: &mut Module) -> bool {
    let named_count = module.named_metadata.len();
    module
        .named_metadata
        .retain(|named| !named.name.starts_with(b"llvm.dbg.") && &*named.name != b"llvm.gcov");
    let mut is_changed = module.named_metadata.len() != named_count;
    for id in module.globals.order.clone() {
        let attachments = module.globals[id].attachments;
        let kept = module.filter_attachments(attachments, |it| it.kind != AttachmentKind::Dbg);
        is_changed |= kept != attachments;
        module.globals[id].attachments = kept;
    }
    let mut bodies = std::mem::take(&mut module.bodies);
    is_changed |= bodies
        .par_iter_mut()
        .flatten()
        .map(|body| strip_body(module, body))
        .reduce(|| false, |one, other| one | other);
    module.bodies = bodies;
    is_changed
}

fn strip_body(module: &Module, body: &mut Body) -> bool {
    if !module.may_have_debug_info(body) {
        return false;
    }
    let is_bare = |op| {
        body.location(op).is_none()
            && body.records_before(op).next().is_none()
            && !module
                .attached(body.attachments(op))
                .iter()
                .any(|&it| is_debug(module, it) || has_locations(module, it))
    };
    let ops: Vec<Op> = body.root_ops().filter(|&op| !is_bare(op)).collect();
    let mut loops = FxHashMap::default();
    for &op in &ops {
        body.set_location(op, None);
        for record in body.records_before(op).map(|(record, _)| record).collect::<Vec<_>>() {
            body.erase_record(record);
        }
        body.set_attachments(
            op,
            module.filter_attachments(body.attachments(op), |it| !is_debug(module, it)),
        );
        if let Some(located) =
            module.attached(body.attachments(op)).iter().find(|&&it| has_locations(module, it))
        {
            let stripped = *loops
                .entry(located.node)
                .or_insert_with(|| loop_without_locations(module, located.node));
            module.attach(body, op, AttachmentKind::Loop, stripped);
        }
    }
    !ops.is_empty()
}

fn is_debug(module: &Module, Attachment { kind, .. }: Attachment) -> bool {
    match kind {
        AttachmentKind::Custom(name) => module.context.text(name) == b"heapallocsite",
        _ => kind == AttachmentKind::AssignId,
    }
}

fn is_location(module: &Module, field: Field) -> bool {
    field
        .link()
        .and_then(|id| module.metadata.node(id))
        .is_some_and(|node| node.kind == NodeKind::Location)
}

fn has_locations(module: &Module, Attachment { kind, node }: Attachment) -> bool {
    kind == AttachmentKind::Loop
        && module.metadata.fields(node).iter().any(|&field| is_location(module, field))
}

/// A new identity for a loop, with its hints alone; none if it has no hints.
fn loop_without_locations(module: &Module, old: MetadataId) -> Option<MetadataId> {
    let mut hints = module.metadata.fields(old)[1..]
        .iter()
        .copied()
        .filter(|&field| !is_location(module, field))
        .peekable();
    hints.peek()?;
    let new = module.metadata.reserve();
    let fields = std::iter::once(Field::Link(new)).chain(hints).collect();
    module
        .metadata
        .define(new, Metadata::Node(Node { kind: NodeKind::Tuple, distinct: true, fields }));
    Some(new)
}
