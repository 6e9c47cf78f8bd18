//! The order in which a conversion visits operations, and what it does with each.

use cranelift_entity::{EntityRef, EntitySet};
use foldwright_ir::{Block, Body, Op, Position, Region};

use super::super::{arith, cf, func, index, math, memref, ub};
use super::requests::Grants;
use super::{Dialects, Lowered, Lowering, Request, Settings, Site, Target};
use crate::dialects::{Builtin, Func, OpKind};
use crate::fold::Folder;
use crate::model::{Declaration, Module, Nested, Report};
use crate::passes::{Outcome, Scope};

/// Converts all the bodies in `root` in parallel, then grants what they ask of their modules.
pub fn convert_module(module: &mut Module, root: Nested, settings: Settings) -> Outcome {
    let target = Target::new(settings)
        .within(&module.context, Declaration::of(root.parent, module.owner(root)));
    let is_empty: Vec<bool> =
        module.bodies.iter().map(|body| body.first_block(Region::ROOT).is_none()).collect();
    let outcomes = module.map_bodies(root, |body, scope| {
        let table = scope.symbols.table_of(scope.body).expect("a module is around every body");
        Ok((table, convert(body, scope, &is_empty, target)?))
    });
    let mut grants = Grants::new(module);
    outcomes.into_iter().try_for_each(|(nested, outcome): (_, Result<_, Report>)| {
        let (table, requests) = outcome?;
        requests.into_iter().try_for_each(|request| grants.grant(nested.body, table, request))
    })
}

/// Converts one body, for dialects whose lowerings need nothing of the module.
pub fn convert_body(body: &mut Body, scope: &Scope<'_>, settings: Settings) -> Outcome {
    convert(body, scope, &[], Target::new(settings))
        .map(|requests| debug_assert!(requests.is_empty()))
}

fn convert(
    body: &mut Body,
    scope: &Scope<'_>,
    is_empty: &[bool],
    target: Target,
) -> Result<Vec<Request>, Report> {
    let mut pending = in_dominance_order(body);
    pending.reverse();
    let site = Site { body: scope.body, owner: scope.owner, symbols: scope.symbols, is_empty };
    // Late conversions meet only branches and calls, which never fold and need no search for cycles.
    let may_fold = |&op: &Op| !matches!(OpKind::of(body, op), OpKind::Cf(_) | OpKind::Func(_));
    let folder = pending.iter().any(may_fold).then(|| Folder::new(scope, body));
    let mut lowering = Lowering::new(scope.context, body, site, target);
    let affine_users = lowering.affine_users(&pending);
    if scope.owner.kind == Func::Func && target.settings.dialects.contains(Dialects::FUNC) {
        func::lower_arguments(&mut lowering);
    }
    while let Some(op) = pending.pop() {
        // A terminator is erased with the operation around it.
        if !lowering.body.is_placed(op) {
            continue;
        }
        let first_new = lowering.body.op_capacity();
        (lowering.position, lowering.location) = (Position::Before(op), lowering.body.location(op));
        folder.as_ref().and_then(|folder| lowering.fold(folder, op)).or_else(|| lowering.lower(op));
        if let Some(error) = lowering.error.take() {
            return Err(error);
        }
        let made = (first_new..lowering.body.op_capacity()).rev().map(Op::new);
        pending.extend(made.filter(|&new| !is_lowered(OpKind::of(lowering.body, new))));
    }
    lowering.commit();
    lowering.check_affine_users(&affine_users)?;
    Ok(lowering.requests)
}

/// Whether an operation is one that conversions end in.
pub fn is_lowered(kind: OpKind) -> bool {
    matches!(kind, OpKind::Llvm(_) | OpKind::Builtin(Builtin::UnrealizedConversionCast))
}

impl Lowering<'_> {
    fn lower(&mut self, op: Op) -> Lowered {
        match Some(self.op(op).kind()).filter(|&kind| self.target.settings.dialects.covers(kind))? {
            OpKind::Arith(kind) => arith::lower(self, op, kind),
            OpKind::Cf(kind) => cf::lower(self, op, kind),
            OpKind::Func(kind) => func::lower(self, op, kind),
            OpKind::Index(kind) => index::lower(self, op, kind),
            OpKind::Math(kind) => math::lower(self, op, kind),
            OpKind::MemRefOp(kind) => memref::lower(self, op, kind),
            OpKind::Ub(kind) => ub::lower(self, op, kind),
            _ => None,
        }
    }
}

/// The operations that are not lowered yet, each before those nested in it and, where a definition
/// dominates its uses, before those too.
fn in_dominance_order(body: &Body) -> Vec<Op> {
    let (mut ops, mut seen, mut blocks) = (Vec::new(), EntitySet::new(), Vec::new());
    // The next operation of each block that has been started or is waiting.
    let mut cursors = Vec::new();
    let mut enter = |region, cursors: &mut Vec<Op>| {
        depth_first(body, region, &mut seen, &mut blocks);
        cursors.extend(blocks.drain(..).rev().filter_map(|block| body.first_op(block)));
    };
    enter(Region::ROOT, &mut cursors);
    while let Some(op) = cursors.pop() {
        cursors.extend(body.next_op(op));
        body.regions_of(op).rev().for_each(|region| enter(region, &mut cursors));
        if !is_lowered(OpKind::of(body, op)) {
            ops.push(op);
        }
    }
    ops
}

/// Appends the blocks of a region: depth first from the entry, then those that cannot be reached.
fn depth_first(body: &Body, region: Region, seen: &mut EntitySet<Block>, order: &mut Vec<Block>) {
    let mut pending = Vec::new();
    for start in body.region_blocks(region) {
        let mut next = Some(start);
        while let Some(block) = next {
            if seen.insert(block) {
                order.push(block);
                pending.extend(
                    body.last_op(block).map_or(&[][..], |last| body.op_blocks(last)).iter().rev(),
                );
            }
            next = pending.pop();
        }
    }
}
