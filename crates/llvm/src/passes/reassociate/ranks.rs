//! How late each value is known: constants first, then parameters, then by block and by depth.

use cranelift_entity::{EntitySet, SecondaryMap};
use foldwright_ir::{Block, Body, Op, Opcode, Value};

use crate::Scope;

pub(super) struct Ranks {
    ranks: SecondaryMap<Value, u64>,
    /// The instructions that cannot move, and so are ranked by their place.
    anchored: EntitySet<Op>,
}

impl Ranks {
    /// Ranks the values that cannot move. `blocks` are in reverse post-order.
    pub fn new(scope: Scope<'_>, body: &Body, blocks: &[Block]) -> Self {
        let mut ranks = SecondaryMap::with_capacity(body.value_capacity());
        let mut anchored = EntitySet::new();
        for (index, &parameter) in body.arguments(body.entry()).iter().enumerate() {
            ranks[parameter] = 1 + index as u64;
        }
        for (number, &block) in blocks.iter().enumerate() {
            let fixed = body.block_ops(block).filter(|&op| !scope.is_speculatable(body, op));
            for (index, op) in fixed.enumerate() {
                anchored.insert(op);
                if let Some(result) = body.first_result(op) {
                    ranks[result] = ((1 + number as u64) << u32::BITS) + index as u64;
                }
            }
        }
        Self { ranks, anchored }
    }

    pub fn of(&self, value: Value) -> u64 {
        if value.is_constant() { 0 } else { self.ranks[value] }
    }

    /// The number of the latest block that the value has to wait for. The entry's is 0.
    pub fn block_of(&self, value: Value) -> u64 {
        (self.of(value) >> u32::BITS).saturating_sub(1)
    }

    /// Ranks an instruction that can move just above its operands, which are ranked already.
    pub fn update(&mut self, body: &Body, op: Op) {
        if let Some(result) = body.first_result(op).filter(|_| !self.anchored.contains(op)) {
            let latest = body.operands(op).iter().map(|&it| self.of(it)).max().unwrap_or(0);
            self.ranks[result] = latest + u64::from(body.opcode(op) != Opcode::FNeg);
        }
    }
}
