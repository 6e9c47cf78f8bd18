//! Edits of the control-flow graph that keep phis, weights and loop metadata true.
//!
//! A phi has one entry for each edge into its block. No edit here folds a phi or deletes a block
//! that it was not asked to, so a caller's handles stay good.

mod blocks;
mod groups;
mod phis;
mod switch;
mod terminators;

use foldwright_ir::{Block, Body, NewOp, Op, Opcode, Type, Value};
use foldwright_rewrite::{Facts, Surroundings};
use rustc_hash::FxHashSet;

pub use self::phis::WidePhis;
pub use self::switch::{Case, Switch};
pub use self::terminators::{successor_on, taken_successor};
use crate::Scope;
use crate::edit::Builder;

/// Edits the blocks and edges of one function.
///
/// It indexes wide phis, so while it lives, only its methods may change a phi's incoming blocks.
pub struct CfgEditor<'e> {
    pub scope: Scope<'e>,
    pub body: &'e mut Body,
    /// The blocks whose edges or contents have changed, for a driver to drain. Some may be erased.
    pub touched: Vec<Block>,
    /// May be handed on to a later editor, if no phi's incoming blocks change in between.
    pub wide_phis: WidePhis,
    no_longer_addressed: FxHashSet<Block>,
}

impl<'e> CfgEditor<'e> {
    /// An editor of `body`, which is the body of the function of `scope`.
    pub fn new(scope: Scope<'e>, body: &'e mut Body) -> Self {
        Self {
            scope,
            body,
            touched: Vec::new(),
            wide_phis: WidePhis::default(),
            no_longer_addressed: FxHashSet::default(),
        }
    }

    /// Whether a `blockaddress` may name the block, which must then keep its identity.
    #[inline]
    pub fn is_address_taken(&self, block: Block) -> bool {
        self.body.is_address_taken(block) && !self.no_longer_addressed.contains(&block)
    }

    /// Frees the blocks whose addresses have lost their last use.
    pub fn recount_block_addresses(&mut self) {
        self.no_longer_addressed = self.scope.blocks_no_longer_addressed(self.body);
    }

    /// What is known of values just before `op`, without a dominator tree.
    pub fn facts(&self, op: Op) -> Facts<'_> {
        Facts::new(&self.scope, self.body, Surroundings::default(), op)
    }

    /// A builder for the place just before `next`.
    pub fn before(&mut self, next: Op) -> Builder<'_> {
        Builder::before(self.scope, self.body, next)
    }

    /// Puts a new instruction before `next`, at the same source location.
    pub fn insert(&mut self, next: Op, new: NewOp<'_>, ty: Type) -> Op {
        self.before(next).op(new, ty)
    }

    /// As [`Self::insert`], for an instruction that gives a value.
    pub fn compute(&mut self, next: Op, new: NewOp<'_>, ty: Type) -> Value {
        let op = self.insert(next, new, ty);
        self.body.result(op)
    }
}

/// A conditional branch.
#[derive(Clone, Copy)]
pub struct Branch {
    pub op: Op,
    pub condition: Value,
    /// Where it goes on true, and where on false.
    pub targets: [Block; 2],
}

impl Branch {
    /// The branch that ends `block`, if it chooses between two different blocks.
    #[inline]
    pub fn ending(body: &Body, block: Block) -> Option<Self> {
        let op = body.last_op(block).filter(|&op| body.opcode(op) == Opcode::CondBr)?;
        let targets: [Block; 2] = *body.op_blocks(op).first_chunk()?;
        (targets[0] != targets[1]).then(|| Self { op, condition: body.operand(op, 0), targets })
    }

    /// Which of the two targets `block` is.
    #[inline]
    pub fn side_of(&self, block: Block) -> Option<usize> {
        self.targets.iter().position(|&target| target == block)
    }
}

/// Where `block` goes, if it ends in an unconditional branch.
#[inline]
pub fn jump_target(body: &Body, block: Block) -> Option<Block> {
    let last = body.last_op(block).filter(|&op| body.opcode(op) == Opcode::Br)?;
    Some(body.op_blocks(last)[0])
}

/// Whether `block` holds nothing but `unreachable`.
#[inline]
pub fn is_dead_end(body: &Body, block: Block) -> bool {
    body.first_op(block).is_some_and(|op| body.opcode(op) == Opcode::Unreachable)
}
