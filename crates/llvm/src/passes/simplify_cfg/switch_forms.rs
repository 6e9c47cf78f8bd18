//! Turns a switch or an indirect branch into a branch, or into selects.

use foldwright_ir::{Block, NewOp, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::build;
use super::switch_cases::{as_range, number};
use crate::edit::cfg::{Case, CfgEditor, Switch, is_dead_end, jump_target};
use crate::module::AttachmentKind;

/// Ends `block`, which ends in `switch`, in a branch that goes to `first` on true.
fn replace_by_branch(
    cfg: &mut CfgEditor<'_>,
    block: Block,
    switch: &Switch,
    condition: Value,
    targets: [Block; 2],
) {
    let old = cfg.body.terminator(block);
    let branch = cfg.branch(block, condition, targets);
    let hints = [AttachmentKind::MakeImplicit, AttachmentKind::Unpredictable];
    cfg.scope.copy_attachments(cfg.body, branch, old, &hints);
    if switch.is_weighted {
        let edges = switch
            .cases
            .iter()
            .map(|it| (it.target, it.weight))
            .chain([(switch.default, switch.default_weight)]);
        let weight =
            |target| edges.clone().filter(|edge| edge.0 == target).map(|edge| edge.1).sum();
        cfg.scope.set_branch_weights(cfg.body, branch, &targets.map(weight));
    }
}

/// `switch %x, %d [1: %a]  -->  br (%x == 1), %a, %d`, or just `br %a` if `%d` is unreachable.
pub(super) fn to_branch(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let &[default, target, ref others @ ..] = cfg.body.op_blocks(terminator) else { return None };
    if is_dead_end(cfg.body, default) && others.iter().all(|&other| other == target) {
        cfg.jump(block, target);
        return Some(());
    }
    let switch = others.is_empty().then(|| Switch::read(cfg.scope, cfg.body, terminator))?;
    let is_hit =
        build::compare(cfg, terminator, IntPredicate::Eq, cfg.body.leading_operands(terminator));
    replace_by_branch(cfg, block, &switch, is_hit, [target, default]);
    Some(())
}

/// `switch %x, %d [3: %a, 4: %a, 5: %a]  -->  br (%x - 3 < 3), %a, %d`
pub(super) fn to_range_test(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let switch = Switch::read(cfg.scope, cfg.body, terminator);
    let first = switch.cases.first()?.target;
    let has_default = !is_dead_end(cfg.body, switch.default);
    let second = if has_default {
        switch.default
    } else {
        switch.cases.iter().find(|it| it.target != first)?.target
    };
    if switch.cases.iter().any(|case| case.target != first && case.target != second) {
        return None;
    }
    let (range, targets) = [[first, second], [second, first]].into_iter().find_map(|targets| {
        let cases = switch
            .cases
            .iter()
            .filter(|case| case.target == targets[0] && case.target != switch.default);
        Some((as_range(&mut Vec::from_iter(cases.map(|case| number(cfg, case).clone())))?, targets))
    })?;
    let is_hit = cfg.before(terminator).is_within(switch.tested, &range);
    replace_by_branch(cfg, block, &switch, is_hit, targets);
    Some(())
}

/// `switch scmp(%x, %y), %d [-1: %a]  -->  br (%x < %y), %a, %d`, when two outcomes share a target.
pub(super) fn to_comparison(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let order = cfg.body.operand(terminator, 0);
    let is_three_way = |&op: &Op| matches!(cfg.body.opcode(op), Opcode::UCmp | Opcode::SCmp);
    let comparison =
        cfg.body.defining_op(order).filter(is_three_way).filter(|_| cfg.body.has_one_use(order))?;
    let switch = Switch::read(cfg.scope, cfg.body, terminator);
    let target_on =
        |outcome| switch.outcome(cfg.scope.context.int_of(cfg.body.ty(order), outcome)).0;
    let (predicate, targets) = match [-1, 0, 1].map(target_on) {
        [less, equal, greater] if equal == greater => (IntPredicate::Ult, [less, equal]),
        [less, equal, greater] if equal == less => (IntPredicate::Ugt, [greater, equal]),
        [less, equal, greater] if less == greater => (IntPredicate::Eq, [equal, less]),
        _ => return None,
    };
    let predicate =
        if cfg.body.opcode(comparison) == Opcode::SCmp { predicate.signed() } else { predicate };
    let is_hit = build::compare(cfg, terminator, predicate, cfg.body.leading_operands(comparison));
    replace_by_branch(cfg, block, &switch, is_hit, targets);
    Some(())
}

/// `switch (select %c, 1, 2) [1: %a, 2: %b]  -->  br %c, %a, %b`, and so for an `indirectbr`.
pub(super) fn branch_on_select(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let select = cfg.body.defined_by(cfg.body.operand(terminator, 0), Opcode::Select)?;
    let [condition, on_true, on_false] = cfg.body.leading_operands(select);
    let (targets, weights) = if cfg.body.opcode(terminator) == Opcode::Switch {
        cfg.scope.context.as_int(on_true).and(cfg.scope.context.as_int(on_false))?;
        let switch = Switch::read(cfg.scope, cfg.body, terminator);
        let outcomes = [on_true, on_false].map(|constant| switch.outcome(constant));
        (outcomes.map(|it| it.0), switch.is_weighted.then(|| outcomes.map(|it| it.1).into()))
    } else {
        let targets = [cfg.scope.addressed_block(on_true)?, cfg.scope.addressed_block(on_false)?];
        (targets, cfg.scope.branch_weights(cfg.body, select))
    };
    // To jump to a block that is not listed is undefined.
    match targets.map(|target| cfg.body.op_blocks(terminator).contains(&target)) {
        [true, true] => {
            let branch = cfg.branch(block, condition, targets);
            cfg.scope.set_branch_weights(cfg.body, branch, &weights.unwrap_or_default());
        }
        [false, false] => cfg.make_unreachable(terminator),
        [is_first, _] => cfg.jump(block, targets[usize::from(!is_first)]),
    }
    Some(())
}

/// `indirectbr %p, [%a, %a, %unaddressed]  -->  br %a`
pub(super) fn prune_indirect_branch(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let (listed, mut seen) = (cfg.body.op_blocks(terminator), FxHashSet::default());
    let mut targets = listed.to_vec();
    targets.retain(|&target| cfg.is_address_taken(target) && seen.insert(target));
    match *targets.as_slice() {
        [] => cfg.make_unreachable(terminator),
        [target] => cfg.jump(block, target),
        _ if targets.len() == listed.len() => return None,
        _ => {
            let address = [cfg.body.operand(terminator, 0)];
            cfg.set_terminator(
                block,
                NewOp::new(Opcode::IndirectBr, &address).blocks(&targets),
                None,
            );
        }
    }
    Some(())
}

/// The cases of a switch that give one constant to a phi.
struct Outcome {
    value: Value,
    cases: SmallVec<[Case; 4]>,
}

/// `switch %x [1: %a, 2: %b] ... phi [10, %a], [20, %b], [0, %d]  -->  %x == 1 ? 10 : %x == 2 ? 20 : 0`
pub(super) fn to_select(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let (body, terminator) = (&*cfg.body, cfg.body.terminator(block));
    let onward = |arm| jump_target(body, arm).filter(|_| body.first_op(arm) == body.last_op(arm));
    let first_arm = *body.op_blocks(terminator).get(1)?;
    let join = onward(first_arm).unwrap_or(first_arm);
    let phi = body.phis(join).next().filter(|_| body.phis(join).nth(1).is_none())?;
    let value_via = |arm| {
        let source = if arm == join {
            Some(block)
        } else {
            onward(arm).filter(|&it| it == join).map(|_| arm)
        };
        Some(cfg.incoming(phi, source?))
    };
    let switch = Switch::read(cfg.scope, body, terminator);
    let mut outcomes: SmallVec<[Outcome; 2]> = SmallVec::new();
    for &case in &switch.cases {
        let value =
            value_via(case.target).map(|it| if it == switch.tested { case.constant } else { it });
        let value = value.filter(|it| it.is_constant())?;
        match outcomes.iter().position(|outcome| outcome.value == value) {
            Some(index) => outcomes[index].cases.push(case),
            None if outcomes.len() < 2 => {
                outcomes.push(Outcome { value, cases: SmallVec::from_elem(case, 1) })
            }
            None => return None,
        }
    }
    let (mut chosen, mut other_weight) = match is_dead_end(body, switch.default) {
        true => {
            outcomes.pop().map(|last| (last.value, last.cases.iter().map(|it| it.weight).sum()))?
        }
        false => (value_via(switch.default).filter(|it| it.is_constant())?, switch.default_weight),
    };
    let tests: SmallVec<[Membership; 2]> =
        outcomes.iter().map(|it| Membership::of(cfg, &it.cases)).collect::<Option<_>>()?;
    if outcomes.len() == 2 && switch.cases.len() > 2 {
        return None;
    }
    for (outcome, test) in outcomes.iter().zip(tests).rev() {
        let operands = [test.build(cfg, terminator, switch.tested), outcome.value, chosen];
        let select =
            cfg.insert(terminator, NewOp::new(Opcode::Select, &operands), cfg.body.ty(chosen));
        let weight: u64 = outcome.cases.iter().map(|case| case.weight).sum();
        if switch.is_weighted {
            cfg.scope.set_branch_weights(cfg.body, select, &[weight, other_weight]);
        }
        (chosen, other_weight) = (build::simplified(cfg, select), weight + other_weight);
    }
    cfg.set_incoming(phi, block, chosen);
    cfg.add_incoming(phi, chosen, block);
    cfg.jump(block, join);
    cfg.remove_entries(join, block);
    Some(())
}

/// A cheap test of whether a value is among some cases.
enum Membership {
    /// `((x - base) & mask) == bits`
    Masked { base: Int, mask: Int, bits: Int },
    /// `x == one || x == other`
    Either(Value, Value),
}

impl Membership {
    fn of(cfg: &CfgEditor<'_>, cases: &[Case]) -> Option<Self> {
        let numbers = || cases.iter().map(|case| number(cfg, case));
        let least = numbers().min_by(|one, other| one.signed_cmp(other))?;
        // The cases must be every pattern of the bits in which they differ.
        let masked = |base: Int| {
            let first = least - &base;
            let varying =
                numbers().fold(Int::zero(base.width()), |all, it| all | ((it - &base) ^ &first));
            let is_complete = 1_usize.checked_shl(varying.count_ones()) == Some(cases.len());
            is_complete.then(|| Self::Masked { base, bits: &first & &!&varying, mask: !varying })
        };
        masked(Int::zero(least.width())).or_else(|| masked(least.clone())).or(match cases {
            [one, other] => Some(Self::Either(one.constant, other.constant)),
            _ => None,
        })
    }

    fn build(self, cfg: &mut CfgEditor<'_>, next: Op, tested: Value) -> Value {
        let context = cfg.scope.context;
        match self {
            Self::Masked { base, mask, bits } => {
                let moved = build::binary(cfg, next, Opcode::Sub, tested, context.int(base));
                let masked = build::binary(cfg, next, Opcode::And, moved, context.int(mask));
                build::compare(cfg, next, IntPredicate::Eq, [masked, context.int(bits)])
            }
            Self::Either(one, other) => {
                let [one, other] = [one, other]
                    .map(|it| build::compare(cfg, next, IntPredicate::Eq, [tested, it]));
                build::binary(cfg, next, Opcode::Or, one, other)
            }
        }
    }
}
