//! The edits that need no scalar evolution, and so are made at once.

use foldwright_ir::{Op, Opcode, Position, Value};

use super::{Round, Site, Surroundings};

/// How long a cycle of unused instructions may be, and how many uses each may have.
const LONGEST_CYCLE: usize = 32;
const MOST_USES: usize = 16;

/// Where a branch is sure to leave on the first trip, the header's phis keep their first values.
pub(super) fn fold_single_trip(round: &mut Round<'_, '_>, site: Site) {
    let exits = site.exits(Surroundings::of(round));
    if !exits.iter().any(|exit| exit.branch.condition == Value::from(!exit.staying)) {
        return;
    }
    let mut pending: Vec<Op> = round.body.phis(site.header).collect();
    let mut replaced = Vec::new();
    pending.reverse();
    while let Some(op) = pending.pop().filter(|_| round.work.spend(1)) {
        let (around, block) = (Surroundings::of(round), round.body.block_of(op));
        let simpler = match round.body.opcode(op) {
            Opcode::Phi if block == site.header => Some(site.start(round.body, op)),
            _ if round.body.is_unused(op) || !round.forest.contains(site.own, block) => None,
            _ => round.scope.simplify(round.body, Some(round.dominators), op),
        };
        if let Some(simpler) = simpler.filter(|&it| around.is_open_to(it, block)) {
            let (value, first_user) = (round.body.result(op), pending.len());
            pending.extend(round.body.users(value));
            pending[first_user..]
                .sort_by_key(|&it| std::cmp::Reverse(round.body.program_order(it)));
            round.body.replace_all_uses(value, simpler);
            round.work.fired("only_one_trip");
            replaced.push(op);
        }
    }
    replaced.into_iter().for_each(|op| _ = round.scope.erase_if_dead(round.body, op));
}

/// An exit whose condition the loop does not change is taken on the first trip or never.
pub(super) fn use_first_values(round: &mut Round<'_, '_>, site: Site) {
    let Round { forest, dominators, .. } = *round;
    let body = &mut *round.body;
    for source in site.exiting_blocks(forest, dominators) {
        let branch = body.terminator(source);
        if !matches!(body.opcode(branch), Opcode::CondBr | Opcode::Switch)
            || forest.defines(body, site.own, body.operand(branch, 0))
            || !dominators.dominates(source, site.latch)
            || !round.work.spend(body.successors(source).len() as u64)
        {
            continue;
        }
        let mut exits = body.successors(source).to_vec();
        exits.retain(|&block| !forest.contains(site.own, block));
        exits.sort_by_key(|&block| body.block_rank(block));
        exits.dedup();
        for phi in Vec::from_iter(exits.iter().flat_map(|&block| body.phis(block))) {
            for (index, (value, from)) in Vec::from_iter(body.pairs(phi).enumerate()) {
                let counter = body.defined_by(value, Opcode::Phi).filter(|_| from == source);
                if let Some(counter) = counter.filter(|&it| body.block_of(it) == site.header) {
                    body.set_operand(phi, index, site.start(body, counter));
                    round.work.fired("exit_value_of_first_trip");
                }
            }
        }
    }
}

/// Moves what only the code after the loop needs from the preheader to the loop's one exit.
pub(super) fn sink_unused_invariants(round: &mut Round<'_, '_>, site: Site) -> Option<()> {
    let Round { scope, forest, dominators, .. } = *round;
    let &[exiting] = site.exiting_blocks(forest, dominators).as_slice() else { return None };
    let mut exits =
        round.body.successors(exiting).iter().filter(|&&it| !forest.contains(site.own, it));
    let exit = *exits.next().filter(|_| exits.next().is_none())?;
    let is_fit = round.body.sole_predecessor(exit).is_some()
        && forest.innermost(exit) == forest.parent(site.own);
    let mut place = Surroundings::of(round).first_place(exit).filter(|_| is_fit)?;
    let body = &mut *round.body;
    for op in Vec::from_iter(body.ops_before(site.entrance(body))) {
        let Some(value) = body.first_result(op).filter(|_| body.opcode(op).is_pure()) else {
            continue;
        };
        let is_later = |place| dominators.dominates(exit, body.use_block(place));
        if !scope.has_side_effects(body, op)
            && round.work.spend(body.use_count(value) as u64)
            && body.uses(value).all(is_later)
        {
            body.detach(op);
            body.place(op, Position::Before(place));
            place = op;
            round.work.fired("sink_past_loop");
        }
    }
    Some(())
}

/// Erases the header's phis that feed nothing but themselves.
pub(super) fn erase_dead_counters(round: &mut Round<'_, '_>, site: Site) {
    for phi in Vec::from_iter(round.body.phis(site.header)) {
        if round.body.is_placed(phi)
            && let Some(last) = end_of_dead_chain(round, phi)
        {
            let value = round.body.result(last);
            let poison = round.scope.context.poison(round.body.ty(value));
            round.body.replace_all_uses(value, poison);
            round.scope.erase_with_operands(round.body, last);
            round.work.fired("unused_counter");
        }
    }
}

/// Follows sole users from a phi to one that has no user, or that has been met before.
fn end_of_dead_chain(round: &Round<'_, '_>, phi: Op) -> Option<Op> {
    let (body, mut chain, mut op) = (&*round.body, Vec::new(), phi);
    while !chain.contains(&op) {
        let value = body.first_result(op).filter(|&it| body.use_count(it) <= MOST_USES)?;
        if chain.len() == LONGEST_CYCLE || !round.scope.is_removable(body, op) {
            return None;
        }
        chain.push(op);
        let Some(user) = body.users(value).next() else { break };
        op = body.users(value).all(|other| other == user).then_some(user)?;
    }
    Some(op)
}
