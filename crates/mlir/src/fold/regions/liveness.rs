//! Erases the operations and block arguments that are used only by others of their kind.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, Definition, Op, Region, Value};
use rustc_hash::FxHashMap;

use crate::fold::Folder;
use crate::model::{MlirContext, OpRef};

/// Erases all that no effect and no terminator depends on.
pub(super) fn erase_dead_code(folder: &Folder<'_>, body: &mut Body) {
    let context = folder.scope.context;
    let ops: Vec<Op> = body.walk(Region::ROOT).collect();
    let mut marks = Marks::default();
    for op in ops.iter().map(|&op| context.op(body, op)) {
        marks.note_edges(op);
    }
    marks.mark_region(folder, body, Region::ROOT);
    marks.propagate(folder, body);

    let Marks { is_live_op, is_live_value, .. } = marks;
    let branches: Vec<Op> =
        ops.iter().copied().filter(|&op| !body.op_blocks(op).is_empty()).collect();
    retain_arguments(context, body, &branches, |argument| is_live_value[argument]);
    for op in ops {
        if !is_live_op[op] && body.is_placed(op) {
            body.erase(op);
        }
    }
}

/// Keeps those arguments of the successors of `branches` that `keep` accepts, and the operands that
/// become them. Every branch into those blocks must be listed.
pub(super) fn retain_arguments(
    context: &MlirContext,
    body: &mut Body,
    branches: &[Op],
    keep: impl Fn(Value) -> bool,
) {
    let mut shrunk: Vec<Block> = Vec::new();
    for &branch in branches {
        let loses_any = |block: &&Block| !body.arguments(**block).iter().all(|&it| keep(it));
        let count = shrunk.len();
        shrunk.extend(body.op_blocks(branch).iter().filter(loses_any));
        if shrunk.len() > count {
            let kept_of = |(block, operands): (Block, &[Value])| {
                let pairs = operands.iter().zip(body.arguments(block));
                pairs
                    .filter(|(_, argument)| keep(**argument))
                    .map(|(&operand, _)| operand)
                    .collect()
            };
            let lists: Vec<Vec<Value>> =
                context.op(body, branch).successor_operands().map(kept_of).collect();
            context.set_successor_operands(body, branch, &lists);
        }
    }
    for block in shrunk {
        let kept: Vec<Value> =
            body.arguments(block).iter().copied().filter(|&it| keep(it)).collect();
        body.set_arguments(block, &kept);
    }
}

#[derive(Default)]
struct Marks {
    is_live_op: SecondaryMap<Op, bool>,
    is_live_value: SecondaryMap<Value, bool>,
    /// The values that branches pass to each block argument.
    incoming: FxHashMap<Value, Vec<Value>>,
    pending_ops: Vec<Op>,
    pending_values: Vec<Value>,
}

impl Marks {
    fn note_edges(&mut self, op: OpRef<'_>) {
        for (block, operands) in op.successor_operands() {
            for (&argument, &operand) in op.body.arguments(block).iter().zip(operands) {
                self.incoming.entry(argument).or_default().push(operand);
            }
        }
        // A branch that does not say what it passes keeps all the arguments of its successors.
        for &block in op.successors().iter().skip(op.successor_ranges().count()) {
            self.pending_values.extend(op.body.arguments(block));
        }
    }

    fn mark_region(&mut self, folder: &Folder<'_>, body: &Body, region: Region) {
        let ops = body.region_blocks(region).flat_map(|block| body.block_ops(block));
        let must_stay =
            |&op: &Op| !folder.dead_code.is_removable(folder.scope.context.op(body, op));
        self.pending_ops.extend(ops.filter(must_stay));
    }

    fn propagate(&mut self, folder: &Folder<'_>, body: &Body) {
        loop {
            if let Some(value) = self.pending_values.pop() {
                self.mark_value(body, value);
            } else if let Some(op) = self.pending_ops.pop() {
                self.mark_op(folder, folder.scope.context.op(body, op));
            } else {
                return;
            }
        }
    }

    fn mark_value(&mut self, body: &Body, value: Value) {
        if std::mem::replace(&mut self.is_live_value[value], true) {
            return;
        }
        match body.definition(value) {
            Definition::Result(op) => self.pending_ops.push(op),
            _ => self.pending_values.extend(self.incoming.remove(&value).into_iter().flatten()),
        }
    }

    fn mark_op(&mut self, folder: &Folder<'_>, op: OpRef<'_>) {
        if std::mem::replace(&mut self.is_live_op[op.op], true) {
            return;
        }
        let mut next = 0;
        for passed_on in op.successor_ranges() {
            self.pending_values.extend(&op.operands()[next.min(passed_on.start)..passed_on.start]);
            next = passed_on.end;
        }
        self.pending_values.extend(&op.operands()[next..]);
        for region in op.body.regions_of(op.op) {
            self.mark_region(folder, op.body, region);
        }
    }
}
