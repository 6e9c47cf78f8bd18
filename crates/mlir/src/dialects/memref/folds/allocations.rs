//! Allocations that nothing reads, sizes that turn out constant, and scopes that free nothing.

use foldwright_ir::{Op, Use};

use super::super::MemRefOp;
use super::{Extents, as_constant, extents, memref_of, replace_with_new, split};
use crate::definition::Traits;
use crate::fold::{Change, Site};
use crate::model::{Draft, MemRef, OpRef, TypeData};

/// The most uses of an allocation that are looked at.
const USE_LIMIT: usize = 1024;

/// An allocation that is only written and freed --> nothing
pub(super) fn unread_allocation(site: &mut Site<'_>) -> Option<Change> {
    let (view, buffer) = (site.view(), site.result());
    let is_blind = |Use { user, index }| {
        let kind = view.at(user).kind();
        kind == MemRefOp::Dealloc || (kind == MemRefOp::Store && index == 1)
    };
    (site.body.use_count(buffer) <= USE_LIMIT && site.body.uses(buffer).all(is_blind))
        .then_some(())?;
    for user in site.body.users(buffer).collect::<Vec<_>>() {
        site.body.erase(user);
    }
    site.erase()
}

/// `alloc(4) : memref<?xT>` --> `cast(alloc() : memref<4xT>)`, and the same for `alloca` and `view`
pub(super) fn constant_sizes(site: &mut Site<'_>) -> Option<Change> {
    let (context, view, old) = (site.context, site.view(), memref_of(site, site.result()));
    let is_view = view.kind() == MemRefOp::View;
    let given = view.group(if is_view { 2 } else { 0 });
    given.iter().any(|&size| site.i64(size).is_some_and(|size| size >= 0)).then_some(())?;
    let sizes: Extents = extents(old.sizes(), given)
        .into_iter()
        .map(|size| as_constant(site, size, |number| number >= 0))
        .collect();
    let (shape, computed) = split(&sizes);
    let ty = context.make_type(TypeData::MemRef(MemRef { shape: Some(shape), ..*old }));
    let mut draft = if is_view {
        Draft::new(MemRefOp::View, &[&view.operands()[..2], &computed].concat(), &[ty])
    } else {
        Draft::grouped(view.kind(), &[&computed, view.group(1)], &[ty])
    };
    draft.properties.extend(view.property("alignment").map(|it| ("alignment", it)));
    replace_with_new(site, draft)
}

/// `alloca_scope { body }` --> the body, if it allocates nothing on the stack, or if the scope
/// around it ends just after it
pub(super) fn needless_scope(site: &mut Site<'_>) -> Option<Change> {
    let view = site.view();
    let is_last =
        site.body.next_op(site.op).is_some_and(|next| view.at(next).has(Traits::TERMINATOR));
    let region = site.body.region_of(site.body.block_of(site.op))?;
    let around = view.parent().map_or(site.scope.owner.kind, OpRef::kind);
    let ends_with_scope = is_last
        && site.body.first_block(region) == site.body.last_block(region)
        && around.info().traits.contains(Traits::ALLOCATION_SCOPE);
    let block = view.entry(0).filter(|_| ends_with_scope || !may_allocate_on_stack(view))?;
    site.replace_by_block(block, &[])
}

/// An inner scope is not searched, since it frees what is allocated in it. A loop is searched all
/// the same: its lowering frees nothing.
fn may_allocate_on_stack(scope: OpRef<'_>) -> bool {
    let mut holders: Vec<Op> = vec![scope.op];
    while let Some(holder) = holders.pop() {
        let blocks =
            scope.body.regions_of(holder).flat_map(|region| scope.body.region_blocks(region));
        for inner in blocks.flat_map(|block| scope.body.block_ops(block)).map(|op| scope.at(op)) {
            if inner.kind() == MemRefOp::Alloca || !inner.has(Traits::KNOWN_EFFECTS) {
                return true;
            }
            holders.extend((inner.kind() != MemRefOp::AllocaScope).then_some(inner.op));
        }
    }
    false
}
