//! Replacing the terminator of a block.

use foldwright_ir::{Block, Body, Detail, NewOp, Op, Opcode, Position, Type, Value};

use super::CfgEditor;
use crate::Scope;
use crate::module::AttachmentKind;

/// What stays true of a terminator whatever its successors become.
const LASTING: [AttachmentKind; 2] = [AttachmentKind::Loop, AttachmentKind::Annotation];

impl CfgEditor<'_> {
    /// Ends `block` in `new`, and erases the old terminator and what only it used.
    ///
    /// A successor that `block` did not have must be one of `via`, and takes for its phis what it
    /// takes from there.
    pub fn set_terminator(&mut self, block: Block, new: NewOp<'_>, via: Option<Block>) -> Op {
        for &target in new.blocks {
            for phi in self.phis(target) {
                let value =
                    self.find_incoming(phi, block).or_else(|| self.find_incoming(phi, via?));
                self.add_incoming(phi, value.expect("an edge that the new one stands for"), block);
            }
        }
        self.remove_outgoing_entries(block);
        let old = self.body.terminator(block);
        let op = self.insert(old, new, Type::VOID);
        if !new.blocks.is_empty() {
            self.scope.copy_attachments(self.body, op, old, &LASTING);
        }
        if let Some(result) = self.body.first_result(old) {
            self.body.replace_all_uses(result, self.scope.context.poison(self.body.ty(result)));
        }
        self.scope.erase_with_operands(self.body, old);
        self.touched.push(block);
        op
    }

    /// Ends `block` in a jump to one of its successors.
    pub fn jump(&mut self, block: Block, target: Block) {
        self.set_terminator(block, NewOp::new(Opcode::Br, &[]).blocks(&[target]), None);
    }

    /// Ends `block` in a choice between two of its successors.
    pub fn branch(&mut self, block: Block, condition: Value, targets: [Block; 2]) -> Op {
        self.set_terminator(block, NewOp::new(Opcode::CondBr, &[condition]).blocks(&targets), None)
    }

    /// Replaces `first` and all that follows it in its block by `unreachable`.
    pub fn make_unreachable(&mut self, first: Op) {
        let block = self.body.block_of(first);
        self.remove_outgoing_entries(block);
        let end = self.insert(first, NewOp::new(Opcode::Unreachable, &[]), Type::VOID);
        while let Some(op) = self.body.next_op(end) {
            // This passes the instruction's debug records to no later one.
            let records: Vec<_> = self.body.records_before(op).map(|(record, _)| record).collect();
            records.into_iter().for_each(|record| self.body.erase_record(record));
            self.erase_with_uses(op);
        }
        self.touched.push(block);
    }

    /// Makes the `invoke`, `cleanupret` or `catchswitch` that ends `block` unwind to the caller.
    pub fn remove_unwind_edge(&mut self, block: Block) {
        let old = self.body.terminator(block);
        if self.body.opcode(old) == Opcode::Invoke {
            self.invoke_to_call(old);
        } else if let Some((&pad, others)) = self.body.op_blocks(old).split_last() {
            self.body.truncate_op_blocks(old, others.len());
            self.remove_entries(pad, block);
            if self.body.opcode(old) == Opcode::CatchSwitch {
                self.body.set_detail(old, Detail::CatchSwitch { unwinds_to_block: false });
            }
            self.touched.push(block);
        }
    }

    /// Turns an `invoke` into a call, which this returns, and a jump to its normal successor.
    pub fn invoke_to_call(&mut self, invoke: Op) -> Op {
        let operands = self.body.operands(invoke).to_vec();
        let call = self.body.create_like(invoke, &operands);
        self.body.set_opcode(call, Opcode::Call);
        self.body.truncate_op_blocks(call, 0);
        self.body.place(call, Position::Before(invoke));
        self.scope.retain_attachments(self.body, call, |kind| kind != AttachmentKind::Loop);
        if let Some(weights) = self.scope.branch_weights(self.body, invoke) {
            self.scope.set_branch_weights(self.body, call, &[weights.iter().sum()]);
        }
        if let Some(result) = self.body.first_result(invoke) {
            self.body.take_name(self.body.result(call), result);
            self.body.replace_all_uses(result, self.body.result(call));
        }
        self.jump(self.body.block_of(invoke), self.body.op_blocks(invoke)[0]);
        call
    }

    /// Ends `block` in a jump, if its terminator can go only one way.
    pub fn fold_constant_terminator(&mut self, block: Block) -> Option<()> {
        let terminator = self.body.terminator(block);
        let targets = self.body.op_blocks(terminator);
        let target = match self.body.opcode(terminator) {
            Opcode::CondBr | Opcode::Switch => {
                taken_successor(self.scope, self.body, terminator)
                    .or_else(|| targets.iter().all(|&it| it == targets[0]).then_some(targets[0]))?
            }
            Opcode::IndirectBr => self.scope.addressed_block(self.body.operand(terminator, 0))?,
            _ => return None,
        };
        match targets.contains(&target) {
            true => self.jump(block, target),
            false => self.make_unreachable(terminator),
        }
        Some(())
    }
}

/// Where a conditional branch or a switch goes, if it tests a constant.
pub fn taken_successor(scope: Scope<'_>, body: &Body, terminator: Op) -> Option<Block> {
    successor_on(scope, body, terminator, body.operand(terminator, 0))
}

/// Where a conditional branch or a switch would go if it tested `tested`, if that is a number.
pub fn successor_on(scope: Scope<'_>, body: &Body, terminator: Op, tested: Value) -> Option<Block> {
    scope.context.as_int(tested)?;
    let index = match body.opcode(terminator) {
        Opcode::CondBr => usize::from(tested == Value::FALSE),
        _ => body.operands(terminator).iter().rposition(|&case| case == tested).unwrap_or(0),
    };
    Some(body.op_blocks(terminator)[index])
}
