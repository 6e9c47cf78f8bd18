//! Debug information: its nodes, and how globals and instructions refer to them.

mod ancestors;
mod links;
mod nodes;
mod uses;

use foldwright_ir::{ConstantKind, GlobalId, MetadataId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::{Check, Place, VerifyError, first_fault_of_globals};
use crate::module::{AttachmentKind, Field, Module, Node, NodeKind};

pub(super) use self::uses::check_body;

/// Checks the debug information of a module whose code is sound.
pub(crate) fn check(module: &Module) -> Result<(), VerifyError> {
    check_nodes(module)?;
    Place::Module.locate(named_lists(module))?;
    first_fault_of_globals(module, |id| {
        Place::Global(id).locate(global_attachments(module, id))?;
        module.body(id).map_or(Ok(()), |body| check_body(module, id, body))
    })?;
    let mut described = FxHashSet::default();
    let definitions = module
        .globals
        .iter()
        .filter(|(_, it)| it.as_function().is_some_and(|function| function.has_body));
    for (id, _) in definitions {
        if module
            .subprogram(&module.globals[id])
            .is_some_and(|subprogram| !described.insert(subprogram))
        {
            return Place::Global(id)
                .locate(Err("two functions cannot share a DISubprogram".into()));
        }
    }
    Ok(())
}

/// The node that a field links to, if it is of this kind.
fn node_of(module: &Module, field: Field, kind: NodeKind) -> Option<&Node> {
    module.metadata.node(field.link()?).filter(|node| node.kind == kind)
}

fn debug_attachments(module: &Module, id: GlobalId) -> impl Iterator<Item = MetadataId> {
    let attached = module.attached(module.globals[id].attachments).iter();
    attached.filter(|it| it.kind == AttachmentKind::Dbg).map(|it| it.node)
}

/// Only a node that the module refers to counts. Nearly always all are sound, so the graph is
/// walked only after a scan of the table has found one that is not.
fn check_nodes(module: &Module) -> Result<(), VerifyError> {
    /// Fewer nodes than this are not worth a thread.
    const BATCH: usize = 4096;
    let check = |id| module.metadata.node(id).map_or(Ok(()), |node| nodes::check(module, id, node));
    let ids = (0..module.metadata.capacity() as u32)
        .into_par_iter()
        .with_min_len(BATCH)
        .map(MetadataId::new);
    if ids.all(|id| !module.metadata.is_defined(id) || check(id).is_ok()) {
        return Ok(());
    }
    let mut is_seen = vec![false; module.metadata.capacity()];
    let mut pending = roots(module);
    pending.reverse();
    while let Some(id) = pending.pop() {
        if !std::mem::replace(&mut is_seen[id.index() as usize], true) {
            Place::Metadata(id).locate(check(id))?;
            pending
                .extend(module.metadata.fields(id).iter().rev().filter_map(|field| field.link()));
        }
    }
    Ok(())
}

/// The metadata that the module refers to directly, in printing order.
fn roots(module: &Module) -> Vec<MetadataId> {
    let mut roots: Vec<MetadataId> =
        module.named_metadata.iter().flat_map(|named| named.nodes.iter().copied()).collect();
    for (id, global) in module.globals.iter() {
        roots.extend(module.attached(global.attachments).iter().map(|it| it.node));
        let Some(body) = module.body(id) else { continue };
        for op in body.root_ops() {
            for (_, record) in body.records_before(op) {
                roots.extend(
                    [record.variable, record.location].into_iter().chain(record.expression),
                );
                roots
                    .extend(record.assignment.iter().flat_map(|it| [it.id, it.address_expression]));
            }
            roots.extend(body.operands(op).iter().filter_map(|&operand| {
                match module.context.constant_kind(operand)? {
                    ConstantKind::Metadata(id) => Some(*id),
                    _ => None,
                }
            }));
            roots.extend(body.location(op).map(MetadataId::from));
            roots.extend(module.attached(body.attachments(op)).iter().map(|it| it.node));
        }
    }
    roots
}

fn named_lists(module: &Module) -> Check {
    for named in module.named_metadata.iter().filter(|named| named.name.starts_with(b"llvm.dbg.")) {
        ensure!(
            &*named.name == b"llvm.dbg.cu",
            "the name !{} is reserved",
            named.name.escape_ascii()
        );
        ensure!(
            named.nodes.iter().all(|&node| node_of(
                module,
                Field::Link(node),
                NodeKind::CompileUnit
            )
            .is_some()),
            "!llvm.dbg.cu must list compile units"
        );
    }
    Ok(())
}

fn global_attachments(module: &Module, id: GlobalId) -> Check {
    let global = &module.globals[id];
    for (position, node) in debug_attachments(module, id).map(Field::Link).enumerate() {
        match global.as_function() {
            Some(function) if function.has_body => ensure!(
                position == 0
                    && node_of(module, node, NodeKind::Subprogram).is_some_and(|it| it.distinct),
                "the !dbg of a definition must be one distinct DISubprogram"
            ),
            Some(_) => ensure!(
                node.link().and_then(|id| module.metadata.node(id)).is_some_and(|it| !it.distinct),
                "the !dbg of a declaration cannot be distinct"
            ),
            None => ensure!(
                node_of(module, node, NodeKind::GlobalVariableExpression).is_some(),
                "the !dbg of a variable must be a DIGlobalVariableExpression"
            ),
        }
    }
    Ok(())
}
