//! Checks one body: its blocks and terminators, dominance, and then each operation's own rules.

use foldwright_ir::{Block, Body, Definition, DomTree, Op, Region, Value};

use super::shape::{Signatures, verify_shape};
use super::{Check, Verdict, ensure};
use crate::definition::Traits;
use crate::model::{OpRef, Report};

/// A region that the walk is in.
struct Open {
    region: Region,
    /// The operation of this region that is being checked, or that has it nested in it.
    current: Option<Op>,
    is_graph: bool,
    /// Only a region with several blocks has one.
    dominators: Option<Box<DomTree>>,
    affine_scope: Region,
    is_in_unknown: bool,
}

struct Walk<'a> {
    check: Check<'a>,
    signatures: Signatures,
    open: Vec<Open>,
    /// For each region, one more than its place in `open`, or zero.
    depths: Vec<u32>,
    /// The operations with rules of their own, each with its affine scope and whether it is in an
    /// unknown operation.
    with_rules: Vec<(Op, Region, bool)>,
}

/// `check` is for any operation of the body.
pub(super) fn verify_body(mut check: Check<'_>) -> Result<(), Report> {
    let (body, owner) = (check.body, check.owner);
    let mut walk = Walk {
        check,
        signatures: Signatures::default(),
        open: Vec::new(),
        depths: Vec::new(),
        with_rules: Vec::new(),
    };
    verify_blocks(body, Region::ROOT, owner)?;
    for op in body.walk(Region::ROOT) {
        walk.visit(op)?;
    }
    for (op, affine_scope, is_in_unknown) in walk.with_rules {
        (check.view.op, check.affine_scope, check.is_in_unknown) =
            (op, affine_scope, is_in_unknown);
        if let Some(verify) = check.info().verify {
            verify(&check).map_err(|message| check.error(message))?;
        }
    }
    Ok(())
}

impl Walk<'_> {
    fn visit(&mut self, op: Op) -> Result<(), Report> {
        let (view, body) = (self.check.at(op), self.check.body);
        let block = body.block_of(op);
        let open = self.enter(body.region_of(block).expect("the walk found the block"));
        open.current = Some(op);
        let Open { affine_scope, is_in_unknown, .. } = *open;
        if !view.kind().is_unknown() {
            verify_shape(&Check { view, ..self.check }, &mut self.signatures)
                .map_err(|message| view.error(message))?;
        }
        self.verify_place(view, block).map_err(|message| view.error(message))?;
        body.regions_of(op).try_for_each(|region| verify_blocks(body, region, view))?;
        if view.info().verify.is_some() {
            self.with_rules.push((op, affine_scope, is_in_unknown));
        }
        Ok(())
    }

    fn depth(&self, region: Region) -> Option<usize> {
        (*self.depths.get(region.as_u32() as usize)? as usize).checked_sub(1)
    }

    fn leave_to(&mut self, depth: usize) {
        for left in self.open.drain(depth..) {
            self.depths[left.region.as_u32() as usize] = 0;
        }
    }

    /// Makes `region` the innermost open one. It is open already, or its parent's region is.
    #[inline]
    fn enter(&mut self, region: Region) -> &mut Open {
        match self.depth(region) {
            Some(depth) => self.leave_to(depth + 1),
            None => self.open_region(region),
        }
        self.open.last_mut().expect("the region is open")
    }

    fn open_region(&mut self, region: Region) {
        let body = self.check.body;
        let parent = body.region_parent(region);
        let outer = parent.and_then(|op| self.depth(body.region_of(body.block_of(op))?));
        self.leave_to(outer.map_or(0, |depth| depth + 1));
        let owner = parent.map_or(self.check.owner, |op| self.check.at(op));
        let (outer, is_unknown) = (self.open.last(), owner.kind().is_unknown());
        let has_one_block = body.first_block(region) == body.last_block(region);
        let open = Open {
            region,
            current: None,
            is_graph: has_one_block && (is_unknown || owner.has(Traits::GRAPH)),
            dominators: (!has_one_block).then(|| Box::new(DomTree::new(body, region))),
            affine_scope: outer
                .filter(|_| !is_unknown && !owner.has(Traits::AFFINE_SCOPE))
                .map_or(region, |it| it.affine_scope),
            is_in_unknown: is_unknown
                || outer.map_or(self.check.is_in_unknown, |it| it.is_in_unknown),
        };
        self.open.push(open);
        let index = region.as_u32() as usize;
        self.depths.resize(self.depths.len().max(index + 1), 0);
        self.depths[index] = self.open.len() as u32;
    }

    /// Checks that an operation may be where it is, and sees its operands and successors.
    #[inline]
    fn verify_place(&self, op: OpRef<'_>, block: Block) -> Verdict {
        let body = op.body;
        let must_be_last = op.has(Traits::TERMINATOR) || !op.successors().is_empty();
        ensure!(
            !must_be_last || body.next_op(op.op).is_none(),
            "must be the last operation in the parent block"
        );
        let is_local = |&successor: &Block| body.region_of(successor) == body.region_of(block);
        ensure!(op.successors().iter().all(is_local), "branches to a block of a different region");
        let dominators = self.open.last().and_then(|open| open.dominators.as_ref());
        if dominators.is_some_and(|tree| !tree.is_reachable(block)) {
            return Ok(());
        }
        match op.operands().iter().position(|&operand| !self.is_available(operand)) {
            Some(index) => Err(format!("operand #{index} does not dominate this use")),
            None => Ok(()),
        }
    }

    #[inline]
    fn is_available(&self, value: Value) -> bool {
        let body = self.check.body;
        let Some(home) = body.defining_block(value) else { return false };
        let Some(open) =
            body.region_of(home).and_then(|region| self.depth(region)).map(|it| &self.open[it])
        else {
            return false;
        };
        let user = open.current.expect("an open region has been entered at an operation");
        let block = body.block_of(user);
        match (body.definition(value), &open.dominators) {
            (_, Some(tree)) if home != block => {
                !tree.is_reachable(block) || tree.dominates(home, block)
            }
            (Definition::Result(op), _) => open.is_graph || body.comes_before(op, user),
            _ => true,
        }
    }
}

/// Checks that the blocks of one of `owner`'s regions start and end as they must.
fn verify_blocks(body: &Body, region: Region, owner: OpRef<'_>) -> Result<(), Report> {
    let Some(entry) = body.first_block(region) else { return Ok(()) };
    if body.predecessor_count(entry) > 0 {
        return Err(owner.error("entry block of region may not have predecessors"));
    }
    if body.next_block(entry).is_none()
        && (owner.kind().is_unknown() || owner.has(Traits::NO_TERMINATOR))
    {
        return Ok(());
    }
    for block in body.region_blocks(region) {
        let Some(last) = body.last_op(block).map(|last| owner.context.op(body, last)) else {
            return Err(owner.error("has an empty block: expect at least a terminator"));
        };
        if !last.kind().is_unknown() && !last.has(Traits::TERMINATOR) {
            return Err(last.error("ends a block with no terminator"));
        }
    }
    Ok(())
}
