//! Turns a load or a store of an aggregate into one of each scalar in it.

use foldwright_ir::{Access, Body, Flags, Op, Opcode, Type, TypeKind};
use foldwright_rewrite::Work;
use smallvec::SmallVec;

use crate::Scope;
use crate::edit::Builder;

/// An aggregate with more parts than this, at all depths, is moved whole.
const MOST_PARTS: u64 = 1024;
/// So is one that is nested deeper than this.
const DEEPEST_PART: usize = 32;

/// A part of an aggregate.
struct Leaf {
    path: SmallVec<[u32; 4]>,
    ty: Type,
    offset: u64,
}

/// Whether `ty` is an aggregate that [`split_access`] takes apart.
pub(super) fn is_splittable(scope: Scope<'_>, ty: Type) -> bool {
    scope.context.is_aggregate(ty) && leaves(scope, ty).is_some()
}

/// The scalars and vectors in `root`, in order.
fn leaves(scope: Scope<'_>, root: Type) -> Option<Vec<Leaf>> {
    let (mut leaves, mut allowance) = (Vec::new(), MOST_PARTS);
    let mut pending = vec![Leaf { path: SmallVec::new(), ty: root, offset: 0 }];
    while let Some(part) = pending.pop() {
        if !scope.context.is_aggregate(part.ty) {
            leaves.push(part);
            continue;
        }
        let count =
            scope.context.element_count(part.ty).filter(|_| part.path.len() < DEEPEST_PART)?;
        allowance = allowance.checked_sub(count)?;
        for index in (0..count).rev() {
            let ty = scope.context.element_type(part.ty, index)?;
            let offset = match scope.context.kind(part.ty) {
                TypeKind::Array { .. } => scope.module.alloc_size(ty)? * index,
                _ => scope.module.field_offsets(part.ty)[index as usize],
            };
            let path = part.path.iter().copied().chain([index as u32]).collect();
            pending.push(Leaf { path, ty, offset: part.offset + offset });
        }
    }
    Some(leaves)
}

/// `load {a, b}, p --> insertvalue(insertvalue(poison, load a, p), load b, p + n)`, and the like
/// for a store.
pub(super) fn split_access(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, op: Op) {
    let (Some((pointer, ty)), Some(access)) = (scope.accessed(body, op), body.access(op)) else {
        return;
    };
    let Some(leaves) = leaves(scope, ty) else { return };
    let is_load = body.opcode(op) == Opcode::Load;
    let mut whole = if is_load { scope.context.poison(ty) } else { body.operand(op, 0) };
    let mut builder = Builder::before(scope, body, op);
    for leaf in &leaves {
        let address =
            builder.offset_pointer(pointer, leaf.offset as i64, Flags::INBOUNDS | Flags::NUSW);
        let access = Access::plain(access.alignment.at_offset(leaf.offset));
        let part = if is_load {
            let load = builder.load(leaf.ty, address, access);
            whole = builder.insert_value(whole, &leaf.path, builder.body.result(load));
            load
        } else {
            let value = builder.extract_value(whole, &leaf.path, leaf.ty);
            builder.store(value, address, access)
        };
        let bytes = scope.module.store_size(leaf.ty).unwrap_or(0);
        scope.annotate_share(builder.body, op, part, leaf.offset, bytes);
    }
    if is_load {
        body.take_name(whole, body.result(op));
        body.replace_all_uses(body.result(op), whole);
    }
    body.erase(op);
    work.spend(leaves.len() as u64);
    work.fired("split_aggregate_access");
}
