//! Does once, before a branch or a switch, what all its successors start with.

use foldwright_ir::{Block, Body, Op, Opcode, Position, TailCall, Type};
use smallvec::SmallVec;

use crate::Scope;
use crate::edit::cfg::CfgEditor;
use crate::module::AttributeKind;

/// How many instructions that differ are passed in search of more that agree.
const MOST_PASSED: usize = 20;

/// What the instructions that stay in the arms may do.
#[derive(Default)]
struct Passed {
    count: usize,
    read: bool,
    have_effects: bool,
    may_stop: bool,
}

impl Passed {
    fn note(&mut self, scope: Scope<'_>, body: &Body, ops: &[Op]) {
        self.count += 1;
        for &op in ops {
            self.read |= scope.may_read(body, op);
            self.have_effects |=
                scope.has_side_effects(body, op) || body.opcode(op) == Opcode::Alloca;
            self.may_stop |= !scope.falls_through(body, op);
        }
    }

    fn can_be_overtaken_by(&self, scope: Scope<'_>, body: &Body, op: Op) -> bool {
        let has_effects = scope.has_side_effects(body, op);
        !(self.read && has_effects
            || self.have_effects && (has_effects || scope.may_read(body, op))
            || self.may_stop && !body.opcode(op).is_total())
    }
}

/// Whether an instruction must stay in its own block, and stand for no other.
pub(super) fn is_pinned(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    let opcode = body.opcode(op);
    matches!(opcode, Opcode::Phi | Opcode::Alloca)
        || opcode.is_pad()
        || opcode.is_terminator()
        || body.result_type(op) == Type::TOKEN
        || body.call_site(op).is_some_and(|site| site.tail == TailCall::MustTail)
        || scope.is_call_with(body, op, AttributeKind::Convergent)
        || scope.is_call_with(body, op, AttributeKind::NoMerge)
        || scope.module.calls_intrinsic(body, op, "llvm.experimental.deoptimize")
}

/// `br %c, %a, %b; a: X; Y; b: X; Z  -->  X; br %c, %a, %b; a: Y; b: Z`
pub(super) fn common_instructions(cfg: &mut CfgEditor<'_>, head: Block) -> Option<()> {
    let (scope, branch) = (cfg.scope, cfg.body.terminator(head));
    let first_of = |&arm: &Block| {
        let is_private = cfg.body.predecessor_count(arm) == 1 && arm != head;
        cfg.body.first_non_phi(arm).filter(|_| is_private && !cfg.is_address_taken(arm))
    };
    let mut row: SmallVec<[Op; 2]> =
        cfg.body.successors(head).iter().map(first_of).collect::<Option<_>>()?;
    let (mut passed, mut has_hoisted) = (Passed::default(), false);
    while row.len() > 1 && passed.count < MOST_PASSED {
        let Some(next) = row.iter().map(|&op| cfg.body.next_op(op)).collect() else { break };
        let is_free = |&op: &Op| {
            !is_pinned(scope, cfg.body, op) && passed.can_be_overtaken_by(scope, cfg.body, op)
        };
        // An operand that all arms share is defined before them.
        if row[1..].iter().all(|&op| do_the_same(scope, cfg.body, row[0], op))
            && row.iter().all(is_free)
        {
            cfg.body.place(row[0], Position::Before(branch));
            for &twin in &row[1..] {
                scope.merge_annotations(cfg.body, row[0], twin);
                match cfg.body.first_result(row[0]) {
                    Some(result) => cfg.body.replace(twin, result),
                    None => cfg.body.erase(twin),
                }
            }
            if passed.may_stop {
                scope.drop_undefined_behaviour_annotations(cfg.body, row[0]);
            }
            has_hoisted = true;
        } else {
            passed.note(scope, cfg.body, &row);
        }
        row = next;
    }
    has_hoisted.then(|| cfg.touched.push(head))
}

fn do_the_same(scope: Scope<'_>, body: &Body, one: Op, other: Op) -> bool {
    let is_commuted = || match (body.operands(one), body.operands(other)) {
        ([a, b, rest @ ..], [c, d, others @ ..]) => (a, b, rest) == (d, c, others),
        _ => false,
    };
    (body.operands(one) == body.operands(other)
        || body.opcode(one).is_commutative() && is_commuted())
        && scope.is_mergeable_operation(body, one, other)
}
