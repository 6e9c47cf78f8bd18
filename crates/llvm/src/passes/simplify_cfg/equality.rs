//! Treats `switch` and `br (icmp eq %x, C)` alike, and joins those that test the same value.

use foldwright_ir::{Block, Edge, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::edit::cfg::{Branch, Case, CfgEditor, Switch, jump_target};

/// A switch is copied or grown only while its edges out, times its edges in, are at most this.
const MOST_EDGES: usize = 128;

/// The number that an integer constant is, or that a constant pointer is made from.
pub(super) fn constant_number(cfg: &CfgEditor<'_>, value: Value) -> Option<Int> {
    let context = cfg.scope.context;
    let Some(space) = context.constant(value)?.ty.address_space() else {
        return context.as_int(value).cloned();
    };
    let layout = &cfg.scope.module.data_layout;
    let width = Some(layout.pointer_bits(space)).filter(|_| !layout.is_non_integral(space))?;
    match context.is_zero(value) {
        true => Some(Int::zero(width)),
        false => Some(
            context
                .as_int(cfg.scope.cast_source(cfg.body, value, Opcode::IntToPtr)?)?
                .zext_or_trunc(width),
        ),
    }
}

/// `value` itself, or for a pointer its address, computed before `next`.
pub(super) fn as_integer(cfg: &mut CfgEditor<'_>, next: Op, value: Value) -> Value {
    let Some(space) = cfg.body.ty(value).address_space() else { return value };
    let ty = Type::int(cfg.scope.module.data_layout.pointer_bits(space));
    cfg.compute(next, NewOp::new(Opcode::PtrToInt, &[value]), ty)
}

/// The integer or pointer that the terminator of `block` compares with constants.
fn tested_value(cfg: &CfgEditor<'_>, block: Block) -> Option<Value> {
    let body = &*cfg.body;
    let terminator = body.terminator(block);
    let tested = if body.opcode(terminator) == Opcode::Switch {
        let size = body.op_blocks(terminator).len() * (body.predecessor_count(block) + 1);
        Some(body.operand(terminator, 0)).filter(|_| size <= MOST_EDGES)?
    } else {
        body.operand(equality_test(cfg, Branch::ending(body, block)?)?, 0)
    };
    let layout = &cfg.scope.module.data_layout;
    let keeps_all_bits = |&pointer: &Value| {
        let space = body.ty(pointer).address_space().filter(|&it| !layout.is_non_integral(it));
        space.map(|it| layout.pointer_bits(it)) == body.ty(tested).int_width()
    };
    let pointer = body.defined_by(tested, Opcode::PtrToInt).map(|cast| body.operand(cast, 0));
    Some(pointer.filter(keeps_all_bits).unwrap_or(tested))
}

/// The `icmp eq` or `icmp ne` with a constant that only this branch uses.
fn equality_test(cfg: &CfgEditor<'_>, branch: Branch) -> Option<Op> {
    let test = cfg
        .body
        .defining_op(branch.condition)
        .filter(|_| cfg.body.has_one_use(branch.condition))?;
    cfg.body.int_predicate(test).filter(|it| it.is_equality())?;
    constant_number(cfg, cfg.body.operand(test, 1)).map(|_| test)
}

/// The terminator of a block that has a [`tested_value`], as a switch.
fn as_switch(cfg: &CfgEditor<'_>, block: Block) -> Option<Switch> {
    let Some(branch) = Branch::ending(cfg.body, block) else {
        return Some(Switch::read(cfg.scope, cfg.body, cfg.body.terminator(block)));
    };
    let test = equality_test(cfg, branch)?;
    let equal = usize::from(cfg.body.int_predicate(test)? == IntPredicate::Ne);
    let weights = cfg.scope.branch_weights(cfg.body, branch.op);
    let weight = |side: usize| weights.as_ref().map_or(1, |weights| weights[side]);
    let constant = cfg.scope.context.int(constant_number(cfg, cfg.body.operand(test, 1))?);
    Some(Switch {
        tested: cfg.body.operand(test, 0),
        default: branch.targets[1 - equal],
        default_weight: weight(1 - equal),
        cases: vec![Case { constant, target: branch.targets[equal], weight: weight(equal) }],
        is_weighted: weights.is_some(),
    })
}

/// `switch %x [1: %next]; next: switch %x [1: %a, 2: %b]  -->  next: br %a`
///
/// After the default edge, the cases that were ruled out go instead.
pub(super) fn use_predecessor(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let source = cfg.body.sole_predecessor(block).filter(|&source| source != block)?;
    if tested_value(cfg, block)? != tested_value(cfg, source)? {
        return None;
    }
    let (earlier, mut own) = (as_switch(cfg, source)?, as_switch(cfg, block)?);
    if let Some(case) = earlier.cases.iter().find(|case| case.target == block) {
        cfg.jump(block, own.outcome(case.constant).0);
        return Some(());
    }
    let count = own.cases.len();
    own.cases.retain(|case| earlier.outcome(case.constant).0 == block);
    match own.cases.len() {
        left if left == count => return None,
        0 => cfg.jump(block, own.default),
        _ => cfg.set_switch(block, &own, None),
    }
    Some(())
}

/// `br (%x == 1), %a, %next; next: br (%x == 2), %b, %c  -->  switch %x, %c [1: %a, 2: %b]`
pub(super) fn merge_into_predecessors(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let terminator = cfg.body.terminator(block);
    let first = cfg.body.first_op(block)?;
    let only_tests = first == terminator
        || cfg.body.opcode(terminator) == Opcode::CondBr
            && cfg.body.next_op(first) == Some(terminator)
            && cfg.body.defining_op(cfg.body.operand(terminator, 0)) == Some(first);
    let tested = only_tests.then(|| tested_value(cfg, block))??;
    if cfg.body.successors(block).contains(&block) {
        return None;
    }
    let edits = cfg.body.edits();
    for source in cfg.sources_of(block) {
        if tested_value(cfg, source) == Some(tested) {
            separate_disagreeing_edges(cfg, block, source);
            let (Some(earlier), Some(own)) = (as_switch(cfg, source), as_switch(cfg, block)) else {
                continue;
            };
            write(cfg, source, chained(earlier, &own, block), block);
        }
    }
    (cfg.body.edits() != edits).then_some(())
}

/// Gives `block` a way of its own to each successor whose phis tell it from `source`.
fn separate_disagreeing_edges(cfg: &mut CfgEditor<'_>, block: Block, source: Block) {
    let terminator = cfg.body.terminator(block);
    for index in 0..cfg.body.op_blocks(terminator).len() {
        let target = cfg.body.op_blocks(terminator)[index];
        if cfg.body.successors(source).contains(&target) && !cfg.phis_agree(target, block, source) {
            let targets = cfg.body.op_blocks(terminator).iter().enumerate();
            let edges: SmallVec<[Edge; 4]> = targets
                .filter(|it| *it.1 == target)
                .map(|(index, _)| Edge { terminator, index })
                .collect();
            cfg.split_edges(target, &edges, ".split");
        }
    }
}

/// One switch that goes where `earlier` does, and on from `block` where `later` does.
fn chained(mut earlier: Switch, later: &Switch, block: Block) -> Switch {
    earlier.is_weighted |= later.is_weighted;
    if earlier.default != block {
        for case in earlier.cases.iter_mut().filter(|case| case.target == block) {
            case.target = later.outcome(case.constant).0;
        }
    } else {
        earlier.drop_default_cases();
        let decided: FxHashSet<Value> = earlier.cases.iter().map(|case| case.constant).collect();
        let open = later.cases.iter().filter(|case| !decided.contains(&case.constant));
        let total = open.clone().map(|case| case.weight).sum::<u64>() + later.default_weight;
        let share = earlier.default_weight;
        earlier.cases.iter_mut().for_each(|case| case.weight = case.weight.saturating_mul(total));
        earlier
            .cases
            .extend(open.map(|&case| Case { weight: case.weight.saturating_mul(share), ..case }));
        (earlier.default, earlier.default_weight) =
            (later.default, later.default_weight.saturating_mul(share));
    }
    earlier.drop_default_cases();
    earlier
}

fn write(cfg: &mut CfgEditor<'_>, block: Block, mut switch: Switch, via: Block) {
    let terminator = cfg.body.terminator(block);
    let is_same_test = |case: &Case| {
        as_switch(cfg, block).is_some_and(|old| old.cases[0].constant == case.constant)
    };
    if let (Some(branch), [case]) = (Branch::ending(cfg.body, block), switch.cases.as_slice())
        && is_same_test(case)
    {
        let mut sides = [(case.target, case.weight), (switch.default, switch.default_weight)];
        let test = cfg.body.defining_op(branch.condition);
        if test.and_then(|test| cfg.body.int_predicate(test)) == Some(IntPredicate::Ne) {
            sides.reverse();
        }
        let (operands, targets) = ([branch.condition], sides.map(|side| side.0));
        let op = cfg.set_terminator(
            block,
            NewOp::new(Opcode::CondBr, &operands).blocks(&targets),
            Some(via),
        );
        if switch.is_weighted {
            cfg.scope.set_branch_weights(cfg.body, op, &sides.map(|side| side.1));
        }
    } else {
        switch.tested = as_integer(cfg, terminator, switch.tested);
        cfg.set_switch(block, &switch, Some(via));
    }
}

/// `switch %x, %rest [...]; rest: %c = icmp eq %x, 7; br %join  -->  switch %x, %rest [..., 7: %join]`
///
/// The comparison is then a constant on each way into the phi that uses it.
pub(super) fn absorb_comparison(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let (body, jump) = (&*cfg.body, cfg.body.terminator(block));
    let test = body.first_op(block).filter(|&op| body.next_op(op) == Some(jump))?;
    let is_eq = body.int_predicate(test).filter(|it| it.is_equality())? == IntPredicate::Eq;
    let [tested, constant] = body.leading_operands(test);
    let source =
        body.sole_predecessor(block).filter(|_| cfg.scope.context.as_int(constant).is_some())?;
    let terminator = body.terminator(source);
    if body.opcode(terminator) != Opcode::Switch || body.operand(terminator, 0) != tested {
        return None;
    }
    let index = body.incoming_edges(block).next()?.index;
    if index > 0 || body.operands(terminator).contains(&constant) {
        let is_equal = index > 0 && body.operand(terminator, index) == constant;
        cfg.body.replace(test, (is_equal == is_eq).into());
        cfg.touched.push(block);
        return Some(());
    }
    let join = jump_target(body, block)?;
    let phi = body
        .sole_user(body.result(test))
        .filter(|&it| body.opcode(it) == Opcode::Phi && body.block_of(it) == join)?;
    (cfg.incoming(phi, block) == body.result(test)).then_some(())?;
    let mut switch = Switch::read(cfg.scope, body, terminator);
    cfg.body.replace(test, (!is_eq).into());
    let target = cfg.new_jump_to(join, ".case");
    cfg.copy_entries(join, block, target);
    cfg.set_incoming(phi, target, is_eq.into());
    switch.default_weight = switch.default_weight.div_ceil(2);
    switch.cases.push(Case { constant, target, weight: switch.default_weight });
    cfg.set_switch(source, &switch, None);
    Some(())
}
