//! `lower-expect` and `lower-constant-intrinsics`: replace the intrinsics that only advise or ask.

use foldwright_ir::{Body, Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::Work;

use super::Options;
use super::simplify_cfg::remove_unreachable_blocks;
use crate::Scope;
use crate::edit::cfg::CfgEditor;

/// The weights of the way that is expected and of each other.
const LIKELY: u64 = 2000;
const UNLIKELY: u64 = 1;

/// `expect(x, C) --> x`, with weights on the branches that test it.
pub(super) fn lower_expect(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let is_expectation = |&op: &Op| match body.opcode(op) {
        Opcode::Call => scope.module.calls_intrinsic(body, op, "llvm.expect.with.probability"),
        opcode => opcode == Opcode::Expect,
    };
    for call in body.root_ops().filter(is_expectation).collect::<Vec<_>>() {
        let ([value, expected], result) = (body.leading_operands(call), body.result(call));
        let chance =
            scope.module.arguments(body, call).get(2).and_then(|&it| scope.context.as_float(it));
        let weights = |ways: usize| match chance.map(|it| it.to_f64()) {
            Some(chance) => [chance, (1.0 - chance) / (ways - 1).max(1) as f64]
                .map(|it| (it * f64::from(i32::MAX - 1)) as u64 + 1),
            None => [LIKELY, UNLIKELY],
        };
        for (user, taken) in expected_ways(scope, body, result, expected) {
            let ways =
                if body.opcode(user) == Opcode::Select { 2 } else { body.op_blocks(user).len() };
            let [likely, unlikely] = weights(ways);
            let all: Vec<u64> =
                (0..ways).map(|way| if way == taken { likely } else { unlikely }).collect();
            scope.set_branch_weights(body, user, &all);
        }
        body.replace(
            call,
            if value == result { scope.context.poison(body.ty(value)) } else { value },
        );
        work.fired("lower_expect");
    }
}

/// The branches, switches and selects that `tested` decides, each with its way for `expected`.
fn expected_ways(
    scope: Scope<'_>,
    body: &Body,
    tested: Value,
    expected: Value,
) -> Vec<(Op, usize)> {
    if scope.context.as_int(expected).is_none() {
        return Vec::new();
    }
    let compared = body.users(tested).filter_map(|user| {
        let is_equal = match body.int_predicate(user)? {
            IntPredicate::Eq => true,
            IntPredicate::Ne => false,
            _ => return None,
        };
        let bound = Some(body.operand(user, 1)).filter(|&it| scope.context.as_int(it).is_some())?;
        Some((body.result(user), Value::from(is_equal == (bound == expected))))
    });
    let ways = |(value, outcome): (Value, Value)| {
        body.uses(value).filter(|it| it.index == 0).filter_map(move |it| {
            match body.opcode(it.user) {
                Opcode::CondBr | Opcode::Select => {
                    Some((it.user, usize::from(outcome == Value::FALSE)))
                }
                Opcode::Switch => Some((
                    it.user,
                    body.operands(it.user).iter().rposition(|&it| it == outcome).unwrap_or(0),
                )),
                _ => None,
            }
        })
    };
    compared.chain([(tested, expected)]).flat_map(ways).collect()
}

/// Answers each `is.constant` and `objectsize` with what is known now, and folds what that decides.
pub(super) fn lower_questions(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, _: &Options) {
    let mut pending: Vec<Op> =
        body.root_ops().filter(|&op| answer(scope, body, op).is_some()).collect();
    pending.reverse();
    let (mut cfg, mut has_cut_edge) = (CfgEditor::new(scope, body), false);
    while let Some(op) = pending.pop().filter(|_| work.spend(1)) {
        if !cfg.body.is_placed(op) {
            continue;
        } else if cfg.body.opcode(op).is_terminator() {
            has_cut_edge |= cfg.fold_constant_terminator(cfg.body.block_of(op)).is_some();
        } else if let Some(value) =
            answer(scope, cfg.body, op).or_else(|| scope.simplify(cfg.body, None, op))
        {
            let mut users: Vec<Op> = cfg.body.users(cfg.body.result(op)).collect();
            users.sort_by_key(|&it| std::cmp::Reverse(cfg.body.program_order(it)));
            pending.extend(users);
            cfg.body.replace_all_uses(cfg.body.result(op), value);
            scope.erase_if_dead(cfg.body, op);
            work.fired("answer_question");
        }
    }
    if has_cut_edge {
        remove_unreachable_blocks(&mut cfg, work);
    }
}

fn answer(scope: Scope<'_>, body: &Body, op: Op) -> Option<Value> {
    let calls =
        |name| body.opcode(op) == Opcode::Call && scope.module.calls_intrinsic(body, op, name);
    if calls("llvm.is.constant") {
        let asked = body.operand(op, 0);
        let is_manifest = asked.is_constant() && scope.module.globals_in([asked]).is_empty();
        return Some(is_manifest.into());
    }
    calls("llvm.objectsize").then(|| {
        let unknown = if body.operand(op, 1) == Value::TRUE { 0 } else { -1 };
        scope
            .known_object_size(body, op)
            .unwrap_or_else(|| scope.context.int_of(body.result_type(op), unknown))
    })
}
