//! Turns a branch on several comparisons of one value into a switch.

use foldwright_ir::{Block, Body, NewOp, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};
use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::{equality, switch_cases};
use crate::edit::cfg::{Branch, Case, CfgEditor, Switch};
use crate::module::{AttachmentKind, AttributeKind};

/// A comparison that holds for more values than this is no list of cases.
const WIDEST_RANGE: u64 = 8;
const LONGEST_CHAIN: usize = 1024;

/// The links of a chain that compare one value.
struct Group {
    /// None for a link that is no comparison with constants.
    tested: Option<Value>,
    numbers: Vec<Int>,
    links: SmallVec<[Value; 4]>,
}

/// `br (%x == 1 || %x == 5 || %other), %a, %b  -->  br %other, %a, %s; s: switch %x, %b [1: %a, 5: %a]`
///
/// A chain of `&&` and `!=` is the same with the targets exchanged.
pub(super) fn to_switch(cfg: &mut CfgEditor<'_>, mut block: Block, branch: Branch) -> Option<()> {
    // The truth value with which one link decides the whole chain.
    let decisive =
        [true, false].into_iter().find(|&it| halves(cfg.body, branch.condition, it).is_some())?;
    let mut groups = gather(cfg, branch.condition, decisive)?;
    groups.sort_by_key(|group| group.links.len());
    let Group { tested, mut numbers, .. } = groups.pop().filter(|main| main.links.len() > 1)?;
    let (tested, extra) = (tested?, groups.pop().map(|group| group.links[0]));
    numbers.sort_unstable_by(Int::unsigned_cmp);
    numbers.dedup();
    // The memory sanitizer would object to a branch on a value that may not have mattered.
    if extra.is_some()
        && (numbers.len() < 2 || cfg.scope.function_has(AttributeKind::SanitizeMemory))
    {
        return None;
    }

    let side = usize::from(!decisive);
    let (hit, miss) = (branch.targets[side], branch.targets[1 - side]);
    let weights = cfg.scope.branch_weights(cfg.body, branch.op);
    if let Some(extra) = extra {
        block = test_first(cfg, branch, extra, side);
    }
    let tested = equality::as_integer(cfg, branch.op, tested);
    let [hit_weight, miss_weight] = weights.as_ref().map_or([0; 2], |it| [it[side], it[1 - side]]);
    if let Some(range) = switch_cases::as_range(&mut numbers) {
        let is_hit = cfg.before(branch.op).is_within(tested, &range);
        let op = cfg.branch(block, is_hit, [hit, miss]);
        cfg.scope.set_branch_weights(cfg.body, op, &[hit_weight, miss_weight]);
    } else {
        let weight = hit_weight.div_ceil(numbers.len() as u64);
        let case = |number| Case { constant: cfg.scope.context.int(number), target: hit, weight };
        // From the highest, as `opt` lists them.
        let cases = numbers.into_iter().rev().map(case).collect();
        let switch = Switch {
            tested,
            default: miss,
            default_weight: miss_weight,
            cases,
            is_weighted: weights.is_some(),
        };
        cfg.set_switch(block, &switch, None);
    }
    Some(())
}

/// Puts a branch on `extra` before `branch`, and gives the block that `branch` is then in.
fn test_first(cfg: &mut CfgEditor<'_>, branch: Branch, mut extra: Value, side: usize) -> Block {
    let head = cfg.body.block_of(branch.op);
    // The chain may have been decided before this link was looked at.
    if !cfg.facts(branch.op).is_well_defined(extra) {
        extra = cfg.compute(branch.op, NewOp::new(Opcode::Freeze, &[extra]), Type::I1);
    }
    let rest = cfg.split_block(branch.op, ".rest");
    let (operands, mut targets) = ([extra], [rest; 2]);
    targets[side] = branch.targets[side];
    let test = cfg.set_terminator(
        head,
        NewOp::new(Opcode::CondBr, &operands).blocks(&targets),
        Some(rest),
    );
    cfg.scope.copy_attachments(cfg.body, test, branch.op, &[AttachmentKind::Loop]);
    rest
}

/// The operands of an `or` if `decisive` is true, and else of an `and`; either may be a select.
fn halves(body: &Body, value: Value, decisive: bool) -> Option<[Value; 2]> {
    let op = body.defining_op(value)?;
    match (body.opcode(op), decisive, body.operands(op)) {
        (Opcode::Or, true, &[left, right])
        | (Opcode::And, false, &[left, right])
        | (Opcode::Select, true, &[left, Value::TRUE, right])
        | (Opcode::Select, false, &[left, right, Value::FALSE]) => Some([left, right]),
        _ => None,
    }
}

/// The links of a chain, unless more than one is not about the value that the rest are about.
fn gather(cfg: &CfgEditor<'_>, root: Value, decisive: bool) -> Option<SmallVec<[Group; 2]>> {
    let mut groups: SmallVec<[Group; 2]> = SmallVec::new();
    let (mut pending, mut seen): (SmallVec<[Value; 8]>, _) =
        (smallvec![root], FxHashSet::default());
    while let Some(link) = pending.pop() {
        if !seen.insert(link) {
            continue;
        }
        // A chain grows at its right, so a link that spoils it is met soonest from there.
        if let Some(halves) =
            halves(cfg.body, link, decisive).filter(|_| seen.len() < LONGEST_CHAIN)
        {
            pending.extend(halves);
            continue;
        }
        let (tested, numbers) = deciding_numbers(cfg, link, decisive).unzip();
        match groups.iter_mut().find(|group| tested.is_some() && group.tested == tested) {
            Some(group) => {
                group.numbers.extend(numbers.into_iter().flatten());
                group.links.push(link);
            }
            None => groups.push(Group {
                tested,
                numbers: numbers.unwrap_or_default(),
                links: smallvec![link],
            }),
        }
        if groups.len() > 2 || groups.iter().filter(|group| group.links.len() > 1).count() > 1 {
            return None;
        }
    }
    Some(groups)
}

/// The value that `link` tests, and the few numbers on which `link` is `decisive`.
fn deciding_numbers(cfg: &CfgEditor<'_>, link: Value, decisive: bool) -> Option<(Value, Vec<Int>)> {
    let body = &*cfg.body;
    let test = body.defining_op(link)?;
    let predicate = body.int_predicate(test).map(|it| if decisive { it } else { it.inverted() })?;
    let (mut tested, bound) =
        (body.operand(test, 0), equality::constant_number(cfg, body.operand(test, 1))?);
    let with_constant = |opcode| {
        let [inner, constant] = body.leading_operands(body.defined_by(tested, opcode)?);
        Some((inner, cfg.scope.context.as_int(constant)?))
    };
    if predicate == IntPredicate::Eq {
        // (x & ~bit) == C  and  (x | bit) == C  each hold for two numbers.
        let cleared = with_constant(Opcode::And)
            .map(|(inner, mask)| (inner, !mask))
            .filter(|(_, bit)| !bound.intersects(bit));
        let set = with_constant(Opcode::Or)
            .map(|(inner, bit)| (inner, bit.clone()))
            .filter(|(_, bit)| bound.intersects(bit));
        return Some(match cleared.or(set).filter(|(_, bit)| bit.is_power_of_two()) {
            Some((inner, bit)) => (inner, vec![&bound ^ &bit, bound]),
            None => (tested, vec![bound]),
        });
    }
    let mut range = Range::exact_region(predicate, &bound);
    if let Some((inner, offset)) = with_constant(Opcode::Add) {
        (tested, range) = (inner, range.offset(&-offset));
    }
    let count = (range.upper() - range.lower())
        .to_u64()
        .filter(|count| (1..=WIDEST_RANGE).contains(count))?;
    let numbers = std::iter::successors(Some(range.lower().clone()), |it| Some(it.successor()));
    Some((tested, numbers.take(count as usize).collect()))
}
