//! Checks one body: its blocks and terminators, dominance, and then each operation's own rules.

use cranelift_entity::EntityRef;
use cranelift_entity::packed_option::PackedOption;
use foldwright_ir::{Block, Body, Definition, DomTree, Op, Region, Value};

use super::shape::{Signatures, verify_shape};
use super::{Check, Verdict, ensure};
use crate::definition::Traits;
use crate::model::{OpRef, Report};

/// A region that the walk is in.
struct Open {
    region: Region,
    block: Block,
    /// The operation of this region that is being checked, or that has it nested in it.
    current: Option<Op>,
    is_graph: bool,
    /// Only a region with several blocks has one.
    dominators: Option<Box<DomTree>>,
    affine_scope: Region,
    is_in_unknown: bool,
}

struct Walk<'a, 's> {
    check: Check<'a>,
    signatures: &'s mut Signatures,
    open: Vec<Open>,
    /// For each region, one more than its place in `open`, or zero.
    depths: Vec<u32>,
    /// For each value whose definition the walk has passed, its block.
    passed: Vec<PackedOption<Block>>,
    /// For each block, whether the walk is in it, at any depth.
    is_inside: Vec<bool>,
    /// The operations with rules of their own, each with its affine scope and whether it is in an
    /// unknown operation.
    with_rules: Vec<(Op, Region, bool)>,
}

/// `check` is for any operation of the body.
pub(super) fn verify_body(mut check: Check<'_>, signatures: &mut Signatures) -> Result<(), Report> {
    let (body, owner) = (check.body, check.owner);
    let mut walk = Walk {
        check,
        signatures,
        open: Vec::new(),
        depths: Vec::new(),
        passed: vec![None.into(); body.value_capacity()],
        is_inside: vec![false; body.block_capacity()],
        with_rules: Vec::new(),
    };
    verify_blocks(body, Region::ROOT, owner)?;
    let mut next = walk.enter_first(std::iter::once(Region::ROOT)).flatten();
    while !walk.open.is_empty() {
        next = match next {
            Some(op) => walk.visit(op)?,
            None => walk.leave_block(),
        };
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

/// Each step gives the next operation of the innermost block, unless that is at its end.
impl Walk<'_, '_> {
    #[inline]
    fn visit(&mut self, op: Op) -> Result<Option<Op>, Report> {
        self.check.view.op = op;
        let (view, body) = (self.check.view, self.check.body);
        let open = self.open.last_mut().expect("the operation is in an open region");
        open.current = Some(op);
        let Open { block, affine_scope, is_in_unknown, .. } = *open;
        if !view.kind().is_unknown() {
            verify_shape(&self.check, self.signatures).map_err(|message| view.error(message))?;
        }
        self.verify_place(view, block).map_err(|message| view.error(message))?;
        if view.info().verify.is_some() {
            self.with_rules.push((op, affine_scope, is_in_unknown));
        }
        if body.regions_of(op).len() == 0 {
            return Ok(self.pass(op, block));
        }
        body.regions_of(op).try_for_each(|region| verify_blocks(body, region, view))?;
        Ok(self.enter_first(body.regions_of(op)).unwrap_or_else(|| self.pass(op, block)))
    }

    #[inline]
    fn pass(&mut self, op: Op, block: Block) -> Option<Op> {
        self.check.body.results(op).for_each(|result| self.passed[result.index()] = block.into());
        self.check.body.next_op(op)
    }

    #[inline]
    fn enter_block(&mut self, block: Block) -> Option<Op> {
        self.is_inside[block.index()] = true;
        for argument in self.check.body.arguments(block) {
            self.passed[argument.index()] = block.into();
        }
        self.check.body.first_op(block)
    }

    fn leave_block(&mut self) -> Option<Op> {
        let (body, open) = (self.check.body, self.open.last_mut()?);
        self.is_inside[open.block.index()] = false;
        if let Some(next) = body.next_block(open.block) {
            open.block = next;
            return self.enter_block(next);
        }
        let region = self.open.pop()?.region;
        self.depths[region.index()] = 0;
        let parent = body.region_parent(region)?;
        let later = region.as_u32() + 1..body.regions_of(parent).next_back()?.as_u32() + 1;
        let entered = self.enter_first(later.map(Region::from_u32));
        entered.unwrap_or_else(|| self.pass(parent, body.block_of(parent)))
    }

    fn depth(&self, region: Region) -> Option<usize> {
        (*self.depths.get(region.index())? as usize).checked_sub(1)
    }

    /// Opens the first of these regions that has a block, if any has.
    #[inline]
    fn enter_first(&mut self, mut regions: impl Iterator<Item = Region>) -> Option<Option<Op>> {
        let body = self.check.body;
        let (region, block) = regions.find_map(|it| Some((it, body.first_block(it)?)))?;
        let owner = body.region_parent(region).map_or(self.check.owner, |op| self.check.at(op));
        let (outer, is_unknown) = (self.open.last(), owner.kind().is_unknown());
        let has_one_block = body.next_block(block).is_none();
        let open = Open {
            region,
            block,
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
        if self.depths.len() <= region.index() {
            self.depths.resize(2 * region.index() + 1, 0);
        }
        self.depths[region.index()] = self.open.len() as u32;
        Some(self.enter_block(block))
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
        let passed_in = self.passed[value.index()].expand();
        passed_in.is_some_and(|block| self.is_inside[block.index()]) || self.dominates(value)
    }

    fn dominates(&self, value: Value) -> bool {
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
