//! How values flow into, around and out of the regions of a structured operation.

use foldwright_ir::{Block, Body, Op, Value};
use smallvec::{SmallVec, smallvec};

use crate::dialects::{Affine, OpKind, Scf};
use crate::model::OpRef;

/// Some operations whose last `width` operands become, position by position, the last arguments of
/// a block, or the results of the structured operation, or either.
pub(crate) struct Channel {
    pub owner: Op,
    pub width: usize,
    pub senders: SmallVec<[Op; 2]>,
    pub block: Option<Block>,
    pub reaches_results: bool,
}

impl Channel {
    /// The channels of an operation, if it is known to have no other flow of values.
    pub fn all_of(op: OpRef<'_>) -> Option<SmallVec<[Self; 2]>> {
        let (body, owner) = (op.body, op.op);
        let results = body.results(owner).len();
        let to_results =
            |senders, block| Self { owner, width: results, senders, block, reaches_results: true };
        let end = |index| Some(op.region_terminator(index)?.op);
        Some(match op.kind() {
            OpKind::Scf(Scf::For) | OpKind::Affine(Affine::For) => {
                smallvec![to_results(smallvec![owner, end(0)?], op.entry(0))]
            }
            OpKind::Scf(Scf::While) => {
                let (width, senders) = (op.operands().len(), smallvec![owner, end(1)?]);
                let around =
                    Self { owner, width, senders, block: op.entry(0), reaches_results: false };
                smallvec![around, to_results(smallvec![end(0)?], op.entry(1))]
            }
            OpKind::Scf(Scf::If | Scf::IndexSwitch | Scf::ExecuteRegion)
            | OpKind::Affine(Affine::If) => {
                let blocks = body.regions_of(owner).flat_map(|region| body.region_blocks(region));
                let is_yield = |&end: &Op| {
                    op.at(end).kind() == Scf::Yield || op.at(end).kind() == Affine::Yield
                };
                let mut ends: SmallVec<[Op; 2]> = blocks.map(|it| body.terminator(it)).collect();
                // An unknown terminator may leave the region too.
                if ends.iter().any(|&end| op.at(end).kind().is_unknown()) {
                    return None;
                }
                ends.retain(|end| is_yield(end));
                smallvec![to_results(ends, None)]
            }
            _ => return None,
        })
    }

    /// The channel that a terminator of `op` sends into. Of a switch's many senders it may list
    /// only that one.
    pub fn from_terminator(op: OpRef<'_>, end: OpRef<'_>) -> Option<Self> {
        if op.kind() != Scf::IndexSwitch && op.kind() != Scf::ExecuteRegion {
            return Self::all_of(op)?.into_iter().find(|channel| channel.senders.contains(&end.op));
        }
        let (width, senders) = (end.operands().len(), smallvec![end.op]);
        let channel = Self { owner: op.op, width, senders, block: None, reaches_results: true };
        (end.kind() == Scf::Yield).then_some(channel)
    }

    /// What `sender` sends.
    pub fn sent_by<'a>(&self, body: &'a Body, sender: Op) -> &'a [Value] {
        let operands = body.operands(sender);
        &operands[operands.len() - self.width..]
    }

    /// What each sender sends at one position.
    pub fn sent_at(&self, body: &Body, position: usize) -> impl Iterator<Item = Value> {
        self.senders.iter().map(move |&sender| self.sent_by(body, sender)[position])
    }

    /// The block arguments that receive, which are none if there is no such block.
    pub fn arguments<'a>(&self, body: &'a Body) -> &'a [Value] {
        let arguments = self.block.map_or(&[][..], |block| body.arguments(block));
        &arguments[arguments.len().saturating_sub(self.width)..]
    }

    /// The argument and the result that receive at one position, where there are such.
    pub fn receivers_at(
        &self,
        body: &Body,
        position: usize,
    ) -> impl Iterator<Item = Value> + use<> {
        let first_result = body.first_result(self.owner).filter(|_| self.reaches_results);
        // An operation's results have consecutive handles, and there may be a million.
        let result = first_result.map(|first| Value::from_u32(first.as_u32() + position as u32));
        self.arguments(body).get(position).copied().into_iter().chain(result)
    }
}

/// Whether `value`, which an operation directly inside `op` may use, is defined outside `op`.
pub(crate) fn is_defined_outside(body: &Body, value: Value, op: Op) -> bool {
    let region = body.defining_block(value).and_then(|block| body.region_of(block));
    region.and_then(|region| body.region_parent(region)) != Some(op)
}
