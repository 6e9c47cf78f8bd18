//! Simplifies the cases of a switch that stays a switch.

use foldwright_ir::{Block, Edge, Opcode, Value};
use foldwright_num::{Int, Range};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{build, dead_ends};
use crate::edit::cfg::{Case, CfgEditor, Switch, is_dead_end, jump_target};

/// How many selects, phis and constants are examined to list what a value can be.
const MOST_CHOICES: usize = 32;
/// A back end makes a jump table of this many cases, if they fill this much of their range.
const FEWEST_TABLE_CASES: usize = 4;
pub(super) const TABLE_PERCENT: u128 = 40;

fn read(cfg: &CfgEditor<'_>, block: Block) -> Switch {
    Switch::read(cfg.scope, cfg.body, cfg.body.terminator(block))
}

/// The number of a case.
pub(super) fn number<'e>(cfg: &CfgEditor<'e>, case: &Case) -> &'e Int {
    cfg.scope.context.as_int(case.constant).expect("a case is an integer constant")
}

/// The range that some distinct numbers fill, unless they leave a gap or are all of their type.
pub(super) fn as_range(numbers: &mut [Int]) -> Option<Range> {
    numbers.sort_unstable_by(Int::unsigned_cmp);
    let following = numbers.iter().cycle().skip(1);
    let mut gaps = numbers.iter().zip(following).filter(|(last, next)| last.successor() != **next);
    let (last, first) = gaps.next()?;
    gaps.next().is_none().then(|| Range::inclusive(first.clone(), last.clone()))
}

/// `switch %x, %d [1: %d, 2: %a, 3: %unreachable]  -->  switch %x, %d [2: %a]`
pub(super) fn remove_default_cases(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let (&default, targets) = cfg.body.successors(block).split_first()?;
    targets.iter().find(|&&target| target == default || is_dead_end(cfg.body, target))?;
    let mut switch = read(cfg, block);
    switch.drop_default_cases();
    switch.cases.retain(|case| !is_dead_end(cfg.body, case.target));
    cfg.set_switch(block, &switch, None);
    Some(())
}

/// Removes the cases that the value cannot be, and the default if the cases cover all that it can.
pub(super) fn remove_impossible(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let (terminator, mut switch) = (cfg.body.terminator(block), read(cfg, block));
    let known = cfg.facts(terminator).known_bits(switch.tested);
    let sign_bits = cfg.facts(terminator).sign_bits(switch.tested);
    let choices = constant_choices(cfg, switch.tested);
    let count = switch.cases.len();
    switch.cases.retain(|case| {
        known.contains(number(cfg, case))
            && number(cfg, case).sign_bits() >= sign_bits
            && choices.as_ref().is_none_or(|choices| choices.contains(&case.constant))
    });
    if switch.cases.len() == count {
        let free_bits = known.width() - known.known().count_ones();
        let patterns = 1_usize.checked_shl(free_bits.min(known.width() + 1 - sign_bits));
        if is_dead_end(cfg.body, switch.default) {
            return None;
        } else if patterns == Some(count + 1)
            && free_bits > 1
            && patterns == 1_usize.checked_shl(free_bits)
        {
            // All the patterns together have each bit an even number of times.
            let missing =
                switch.cases.iter().fold(Int::zero(known.width()), |all, it| all ^ number(cfg, it));
            let constant = cfg.scope.context.int(missing);
            switch.cases.push(Case {
                constant,
                target: switch.default,
                weight: switch.default_weight,
            });
        } else if patterns != Some(count) && choices.is_none_or(|choices| choices.len() != count) {
            return None;
        }
        dead_ends::close_default(cfg, block, &mut switch);
    }
    cfg.set_switch(block, &switch, None);
    Some(())
}

/// The constants that `value` can be, if it only selects among a few.
fn constant_choices(cfg: &CfgEditor<'_>, value: Value) -> Option<SmallVec<[Value; 8]>> {
    let mut found: SmallVec<[Value; 8]> = smallvec![value];
    let mut searched = 0;
    while let Some(&next) = found.get(searched) {
        searched += 1;
        if cfg.scope.context.as_int(next).is_none() {
            let op = cfg.body.defining_op(next)?;
            let inputs = match cfg.body.opcode(op) {
                Opcode::Select => &cfg.body.operands(op)[1..],
                Opcode::Phi => cfg.body.operands(op),
                _ => return None,
            };
            for input in inputs {
                if !found.contains(input) {
                    found.push(*input);
                    (found.len() <= MOST_CHOICES).then_some(())?;
                }
            }
        }
    }
    found.retain(|value| value.is_constant());
    Some(found)
}

/// `switch %x [8, 24, 40, 56]  -->  switch rotate_right(%x - 8, 4) [0, 1, 2, 3]`
///
/// The rotation moves a value that lies between two cases far beyond them all.
pub(super) fn pack(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let (tested, constants) = cfg.body.operands(terminator).split_first()?;
    let (ty, context) = (cfg.body.ty(*tested), cfg.scope.context);
    let width = ty
        .int_width()
        .filter(|&it| Some(it) <= cfg.scope.module.data_layout.largest_legal_integer())?;
    if constants.len() < FEWEST_TABLE_CASES || width > 64 {
        return None;
    }
    let numbers = || constants.iter().filter_map(|&constant| context.as_int(constant)?.to_i64());
    let base = numbers().min()?;
    let span = numbers().max()?.abs_diff(base);
    let shift = numbers().map(|number| number.abs_diff(base).trailing_zeros()).min()?;
    let is_dense =
        |span: u64| constants.len() as u128 * 100 >= (u128::from(span) + 1) * TABLE_PERCENT;
    if is_dense(span) || !is_dense(span >> shift) {
        return None;
    }
    let mut switch = read(cfg, block);
    let base = Int::from_i64(width, base);
    for case in &mut switch.cases {
        case.constant = context.int((number(cfg, case) - &base).lshr(shift));
    }
    let moved = build::binary(cfg, terminator, Opcode::Sub, switch.tested, context.int(base));
    let operands = [moved, moved, context.int_of(ty, (width - shift).into())];
    let rotation = cfg.before(terminator).intrinsic(Opcode::Fshl, &operands, ty);
    switch.tested = cfg.body.result(rotation);
    cfg.set_switch(block, &switch, None);
    Some(())
}

/// `switch [1: %a, 2: %b]; a: br %join; b: br %join  -->  switch [1: %a, 2: %a]`, if no phi tells them apart.
pub(super) fn share_empty_arms(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let body = &*cfg.body;
    let mut first_with_effect: FxHashMap<(Block, SmallVec<[Value; 2]>), Block> =
        FxHashMap::default();
    let mut stand_ins: FxHashMap<Block, Block> = FxHashMap::default();
    let mut is_shared = false;
    for &arm in body.successors(block) {
        let is_bare = |_: &Block| {
            body.first_op(arm) == body.last_op(arm)
                && body.attachments(body.terminator(arm)).is_none()
        };
        if let Some(join) = jump_target(body, arm).filter(is_bare) {
            let stand_in = stand_ins.entry(arm).or_insert_with(|| {
                let effect = (join, body.phis(join).map(|phi| cfg.incoming(phi, arm)).collect());
                *first_with_effect.entry(effect).or_insert(arm)
            });
            is_shared |= *stand_in != arm;
        }
    }
    let terminator = is_shared.then(|| body.terminator(block))?;
    for index in 0..cfg.body.op_blocks(terminator).len() {
        if let Some(&stand_in) = stand_ins.get(&cfg.body.op_blocks(terminator)[index]) {
            cfg.redirect(Edge { terminator, index }, stand_in);
        }
    }
    Some(())
}

/// `switch umin(%x, 3), %d [0: %a, 3: %b]  -->  switch %x, %b [0: %a]`, if `%d` is never reached.
pub(super) fn look_through_minimum(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let minimum =
        cfg.body.defined_by(cfg.body.operand(cfg.body.terminator(block), 0), Opcode::UMin)?;
    let [tested, limit] = cfg.body.leading_operands(minimum);
    let bound = cfg.scope.context.as_int(limit)?;
    let mut switch = read(cfg, block);
    let (target, weight) = switch.outcome(limit);
    switch.cases.retain(|case| number(cfg, case).unsigned_cmp(bound).is_lt());
    let covers_the_rest = bound.to_u64() == Some(switch.cases.len() as u64);
    if target != switch.default && !covers_the_rest && !is_dead_end(cfg.body, switch.default) {
        return None;
    }
    cfg.set_switch(
        block,
        &Switch { tested, default: target, default_weight: weight, ..switch },
        None,
    );
    Some(())
}
