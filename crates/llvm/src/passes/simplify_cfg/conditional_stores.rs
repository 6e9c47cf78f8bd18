//! Makes one conditional store of two in a row, so that their branches can become selects.

use foldwright_ir::{Access, Block, Detail, Edge, NewOp, Op, Opcode, Position};
use smallvec::SmallVec;

use super::{build, cost, speculate};
use crate::edit::cfg::{Branch, CfgEditor, jump_target};

/// What an arm may cost besides its store, and how long the block between the two branches may be.
const ARM_BUDGET: u32 = 2;
const LONGEST_MIDDLE: usize = 32;

/// A branch whose two sides meet again, and that stores on just one of them.
struct GuardedStore {
    branch: Branch,
    /// The side that stores.
    side: usize,
    store: Op,
    /// The blocks from which the sides enter `join`.
    ends: [Block; 2],
    join: Block,
}

impl GuardedStore {
    fn find(cfg: &CfgEditor<'_>, branch: Branch) -> Option<Self> {
        let (scope, body) = (cfg.scope, &*cfg.body);
        let onward =
            branch.targets.map(|arm| speculate::head_of(cfg, arm).and(jump_target(body, arm)));
        let meets = |side: usize| {
            onward[side]
                .filter(|&it| it == branch.targets[1 - side] || onward[1 - side] == Some(it))
        };
        let join = meets(0).or_else(|| meets(1))?;
        let mut stores: SmallVec<[(usize, Op); 2]> = SmallVec::new();
        for side in (0..2).filter(|&side| branch.targets[side] != join) {
            let mut spent = 0;
            for op in speculate::contents(cfg, branch.targets[side])? {
                match body.opcode(op) {
                    Opcode::Store if body.access(op).is_some_and(Access::is_plain) => {
                        stores.push((side, op))
                    }
                    _ if scope.is_speculatable(body, op) => spent += cost::of(scope, body, op),
                    _ => return None,
                }
            }
            (spent <= ARM_BUDGET).then_some(())?;
        }
        let [(side, store)] = *stores else { return None };
        let ends =
            branch.targets.map(|arm| if arm == join { body.block_of(branch.op) } else { arm });
        Some(Self { branch, side, store, ends, join })
    }
}

/// `if (a) *p = x; if (b) *p = y;  -->  if (a || b) *p = b ? y : x;`
pub(super) fn merge(cfg: &mut CfgEditor<'_>, middle: Block, branch: Branch) -> Option<()> {
    let (_, earlier) = speculate::enclosing_branch(cfg, middle)?;
    let (first, second) = (GuardedStore::find(cfg, earlier)?, GuardedStore::find(cfg, branch)?);
    let (scope, body) = (cfg.scope, &*cfg.body);
    let (address, ty) = scope.accessed(body, first.store)?;
    // The first store is put off until after all of these.
    let is_indifferent = |(count, op)| {
        count < LONGEST_MIDDLE
            && (op == branch.op
                || scope.falls_through(body, op) && scope.memory_effects(body, op).is_empty())
    };
    if scope.accessed(body, second.store) != Some((address, ty))
        || !body.block_ops(middle).enumerate().all(is_indifferent)
    {
        return None;
    }
    let alignment = body.access(first.store)?.alignment.min(body.access(second.store)?.alignment);
    let leads_to_join = |end: Block| {
        let index = body.successors(end).iter().position(|&it| it == second.join)?;
        Some(Edge { terminator: body.terminator(end), index })
    };
    let edges = [leads_to_join(second.ends[0])?, leads_to_join(second.ends[1])?];

    let guard = cfg.split_edges(second.join, &edges, ".guard");
    let mut value = scope.context.poison(ty);
    for (stage, block) in [(&first, middle), (&second, guard)] {
        let mut values = [value; 2];
        values[stage.side] = cfg.body.operand(stage.store, 0);
        let phi = cfg.body.create(NewOp::new(Opcode::Phi, &values).blocks(&stage.ends), &[ty]);
        cfg.body.place(phi, Position::Start(block));
        value = cfg.body.result(phi);
    }
    let jump = cfg.body.terminator(guard);
    let [one, other] =
        [&first, &second].map(|it| build::condition_for(cfg, jump, it.branch.condition, it.side));
    let either = build::binary(cfg, jump, Opcode::Or, one, other);
    let storing = cfg.new_jump_to(second.join, ".store");
    cfg.copy_entries(second.join, guard, storing);
    cfg.branch(guard, either, [storing, second.join]);

    scope.merge_annotations(cfg.body, second.store, first.store);
    cfg.body.set_detail(second.store, Detail::Access(Access::plain(alignment)));
    cfg.body.set_operand(second.store, 0, value);
    cfg.body.place(second.store, Position::Before(cfg.body.terminator(storing)));
    cfg.body.erase(first.store);
    cfg.touched.extend([middle].into_iter().chain(first.ends));
    Some(())
}
