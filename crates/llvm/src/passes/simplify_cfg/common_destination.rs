//! Makes one branch of two in a row that share a destination.

use foldwright_ir::{Block, NewOp, Op, Opcode, Value};
use smallvec::SmallVec;

use super::build;
use super::cost;
use crate::edit::Copies;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::AttachmentKind;

/// The longest block that is copied into its predecessors, however cheap its instructions.
const LONGEST_COPIED: usize = 16;
/// How many phis of the shared destination may come to need a select.
const MOST_PHIS: usize = 3;

/// Two branches in a row: `first` goes either to the block of `second` or where that may go too.
#[derive(Clone, Copy)]
struct Pair {
    source: Block,
    first: Branch,
    second: Branch,
    /// The side of each that goes to the shared destination.
    first_side: usize,
    second_side: usize,
}

impl Pair {
    fn find(cfg: &CfgEditor<'_>, source: Block, block: Block, second: Branch) -> Option<Self> {
        let first = Branch::ending(cfg.body, source).filter(|_| second.side_of(block).is_none())?;
        let first_side = 1 - first.side_of(block)?;
        let second_side = second.side_of(first.targets[first_side])?;
        let pair = Self { source, first, second, first_side, second_side };
        (!cost::is_predictable(cfg.scope, cfg.body, first, first_side)).then_some(pair)
    }

    fn shared(self) -> Block {
        self.first.targets[self.first_side]
    }

    /// Ends the source in one branch that goes where the two went; `copies` has the values that
    /// the block of the second defines.
    fn merge(self, cfg: &mut CfgEditor<'_>, copies: &Copies) {
        let Self { source, first, second, first_side, second_side } = self;
        let block = cfg.body.block_of(second.op);
        let weights = self.merged_weights(cfg);
        let aligned = match first_side == second_side {
            true => first.condition,
            false => inverted(cfg, first),
        };
        let opcode = if second_side == 0 { Opcode::Or } else { Opcode::And };
        let condition =
            build::short_circuit(cfg, first.op, opcode, [aligned, copies.of(second.condition)]);
        let is_new = |&op: &Op| cfg.body.is_unused(op) && cfg.body.next_op(op) == Some(first.op);
        if let Some(select) = cfg.body.defined_by(condition, Opcode::Select).filter(is_new) {
            cfg.scope.copy_attachments(cfg.body, select, first.op, &[AttachmentKind::Prof]);
            if first_side != second_side {
                cfg.scope.swap_branch_weights(cfg.body, select);
            }
        }
        copies.copy_records(cfg.body, second.op, first.op);
        let operands = [condition];
        let new = NewOp::new(Opcode::CondBr, &operands).blocks(&second.targets);
        // The copies are not used yet, so they must not be found dead with the old branch.
        let other = second.targets[1 - second_side];
        for phi in cfg.phis(other) {
            cfg.add_incoming(phi, copies.of(cfg.incoming(phi, block)), source);
        }
        let merged = cfg.set_terminator(source, new, None);
        cfg.remove_entries(other, source);
        cfg.scope.copy_attachments(cfg.body, merged, second.op, &[AttachmentKind::Loop]);
        cfg.scope.copy_attachments(cfg.body, merged, first.op, &[AttachmentKind::Unpredictable]);
        cfg.scope.set_branch_weights(cfg.body, merged, &weights);
    }

    /// The weights of the merged branch, or zeros if neither has any.
    fn merged_weights(self, cfg: &CfgEditor<'_>) -> [u64; 2] {
        let known =
            [self.first.op, self.second.op].map(|op| cfg.scope.branch_weights(cfg.body, op));
        let mut merged = [0; 2];
        if known.iter().any(Option::is_some) {
            let [first, second] =
                known.map(|it| it.map_or([1, 1], |it| [it[0], it[1]].map(u128::from)));
            let onward = first[1 - self.first_side];
            let mut exact = second.map(|weight| onward * weight);
            exact[self.second_side] += first[self.first_side] * (second[0] + second[1]);
            let excess_bits = 64_u32.saturating_sub((exact[0] | exact[1]).leading_zeros());
            merged = exact.map(|weight| (weight >> excess_bits) as u64);
        }
        merged
    }
}

/// The opposite of the condition of a branch that is about to be replaced.
fn inverted(cfg: &mut CfgEditor<'_>, branch: Branch) -> Value {
    let comparison =
        cfg.body.defining_op(branch.condition).filter(|_| cfg.body.has_one_use(branch.condition));
    match comparison.and_then(|op| Some((op, cfg.body.predicate(op)?))) {
        Some((op, predicate)) => {
            cfg.body.set_predicate(op, predicate.inverted());
            cfg.body.kill_records(branch.condition);
            branch.condition
        }
        None => build::condition_for(cfg, branch.op, branch.condition, 1),
    }
}

/// `br %a, %next, %out; next: %b = icmp ...; br %b, %in, %out  -->  br (%a && %b), %in, %out`
///
/// Besides the condition, the predecessors get copies of at most `bonus` instructions in all.
pub fn merge_conditions(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    second: Branch,
    bonus: u32,
) -> Option<()> {
    let (scope, body) = (cfg.scope, &*cfg.body);
    let condition = body.defining_op(second.condition).filter(|&op| {
        let opcode = body.opcode(op);
        (opcode.is_comparison()
            || opcode.is_binary()
            || matches!(opcode, Opcode::Select | Opcode::Trunc))
            && body.block_of(op) == block
            && body.has_one_use(second.condition)
    })?;
    let shares = |&source: &Block| {
        Pair::find(cfg, source, block, second)
            .is_some_and(|pair| cfg.phis_agree(pair.shared(), source, block))
    };
    let mut sources: SmallVec<[Block; 4]> = body.predecessors(block).filter(shares).collect();
    sources.first()?;
    sources.sort_unstable_by_key(|&source| body.block_rank(source));
    let mut ops: SmallVec<[Op; 8]> = body.block_ops(block).take(LONGEST_COPIED + 1).collect();
    ops.pop().filter(|&last| last == second.op)?;

    let stays_local = |op| {
        let is_local = |place| body.use_block(place) == block;
        body.results(op)
            .all(|it| body.use_count(it) <= 4 * LONGEST_COPIED && body.uses(it).all(is_local))
    };
    let can_copy = |&op: &Op| {
        sources.iter().all(|&it| cost::can_speculate(scope, body, op, body.terminator(it)))
            && stays_local(op)
    };
    let costly = ops.iter().filter(|&&op| op != condition && cost::of(scope, body, op) > 0).count();
    let has_vectors = ops
        .iter()
        .flat_map(|&op| body.operands(op))
        .any(|&it| scope.context.is_vector(body.ty(it)));
    // A lane is often extracted just to be compared.
    let allowed = bonus as usize * if has_vectors { 2 } else { 1 };
    if costly * sources.len() > allowed || !ops.iter().all(can_copy) {
        return None;
    }
    for source in sources {
        let pair = Pair::find(cfg, source, block, second).expect("the branch has not changed");
        let mut copies = Copies::default();
        for &op in &ops {
            let copy = copies.copy(cfg.body, op, pair.first.op);
            build::mark_speculated(cfg, copy, pair.first.op);
        }
        pair.merge(cfg, &copies);
    }
    Some(())
}

/// `br %a, %out, %next; next: br %b, %out, %in  -->  br (%a || %b), %out, %in`
///
/// Where a phi of `%out` tells the two ways apart, a select on `%a` does instead.
pub(super) fn merge_bare_branch(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    second: Branch,
) -> Option<()> {
    if cfg.body.first_op(block) != Some(second.op) {
        return None;
    }
    let edits = cfg.body.edits();
    for source in cfg.sources_of(block) {
        let Some(pair) = Pair::find(cfg, source, block, second) else { continue };
        let differs = |&phi: &Op| cfg.incoming(phi, source) != cfg.incoming(phi, block);
        let phis: SmallVec<[Op; 4]> = cfg.body.phis(pair.shared()).filter(differs).collect();
        if phis.len() > MOST_PHIS {
            continue;
        }
        for phi in phis {
            let mut values = [cfg.incoming(phi, block); 2];
            values[pair.first_side] = cfg.incoming(phi, source);
            let value = build::select(cfg, pair.first.op, pair.first, values, phi);
            cfg.set_incoming(phi, source, value);
        }
        pair.merge(cfg, &Copies::default());
    }
    (cfg.body.edits() != edits).then_some(())
}

/// `br %a, %l, %r; l: br %b, %x, %y; r: br %b, %y, %x  -->  br (%a ^ %b), %y, %x`
pub(super) fn merge_mirrored(cfg: &mut CfgEditor<'_>, block: Block, outer: Branch) -> Option<()> {
    let bare =
        |arm| Branch::ending(cfg.body, arm).filter(|it| cfg.body.first_op(arm) == Some(it.op));
    let (left, right) = (bare(outer.targets[0])?, bare(outer.targets[1])?);
    let is_mirrored =
        left.condition == right.condition && left.targets == [right.targets[1], right.targets[0]];
    let is_beyond = |&target: &Block| {
        target != block
            && outer.side_of(target).is_none()
            && cfg.phis_agree(target, outer.targets[0], outer.targets[1])
    };
    if !is_mirrored || !left.targets.iter().all(is_beyond) {
        return None;
    }
    let known = [outer.op, left.op, right.op].map(|op| cfg.scope.branch_weights(cfg.body, op));
    let differ = [build::binary(cfg, outer.op, Opcode::Xor, outer.condition, left.condition)];
    let new = NewOp::new(Opcode::CondBr, &differ).blocks(&right.targets);
    let merged = cfg.set_terminator(block, new, Some(outer.targets[0]));
    if known.iter().any(Option::is_some) {
        let [outer, left, right] = known.map(|it| it.map_or([1, 1], |it| [it[0], it[1]]));
        let weight =
            |side: usize| (outer[0] * left[1 - side]).saturating_add(outer[1] * right[side]);
        cfg.scope.set_branch_weights(cfg.body, merged, &[weight(0), weight(1)]);
    }
    Some(())
}
