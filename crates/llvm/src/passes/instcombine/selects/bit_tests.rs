//! Selects on one bit, which become arithmetic on that bit.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// A condition that tests one bit of a value.
struct BitTest {
    value: Value,
    bit: Int,
    /// Whether the value may have other bits.
    needs_mask: bool,
    holds_when_set: bool,
}

impl BitTest {
    fn of(facts: &Facts<'_>, condition: Value) -> Option<Self> {
        if let Some(cast) = facts.body.defined_by(condition, Opcode::Trunc) {
            let value = facts.body.operand(cast, 0);
            let needs_mask = !facts.body.flags(cast).contains(Flags::NUW);
            let bit = Int::one(facts.width(value)?);
            return Some(Self { value, bit, needs_mask, holds_when_set: true });
        }
        let test = facts.comparison(condition)?;
        let (value, bound) = (test.left, facts.int(test.right)?);
        let sign = || Int::signed_min(bound.width());
        let (bit, holds_when_set) = match test.predicate {
            IntPredicate::Eq | IntPredicate::Ne if bound.is_zero() => {
                let (_, bit) = facts.with_constant(value, Opcode::And)?;
                (bit, test.predicate == IntPredicate::Ne)
            }
            IntPredicate::Slt if bound.is_zero() => (sign(), true),
            IntPredicate::Sgt if bound.is_all_ones() => (sign(), false),
            IntPredicate::Ult if bound.is_power_of_two() => {
                (facts.known_bits(value).unsigned_max() & -&bound, false)
            }
            _ => return None,
        };
        let needs_mask = !test.predicate.is_equality();
        bit.is_power_of_two().then_some(Self { value, bit, needs_mask, holds_when_set })
    }

    fn isolate(&self, editor: &mut Editor<'_, '_>) -> Value {
        match self.needs_mask {
            true => editor.binary_with(Opcode::And, self.value, self.bit.clone()),
            false => self.value,
        }
    }

    /// How many instructions [`Self::moved`] builds.
    fn cost_of_move(&self, target: &Int, is_flipped: bool) -> usize {
        let is_shifted = self.bit.trailing_zeros() != target.trailing_zeros();
        let steps = [self.needs_mask, is_shifted, self.bit.width() != target.width(), is_flipped];
        steps.into_iter().filter(|&it| it).count()
    }

    /// Builds, in the visited select's type, `target` where the bit is set and else zero, or the
    /// reverse.
    fn moved(&self, editor: &mut Editor<'_, '_>, target: Int, is_flipped: bool) -> Value {
        let (from, to) = (self.bit.trailing_zeros(), target.trailing_zeros());
        let mut value = self.isolate(editor);
        if from > to {
            let amount = Int::new(self.bit.width(), (from - to).into());
            value = editor.binary_with(Opcode::LShr, value, amount);
        }
        value = editor.resize(value, editor.body.result_type(editor.at), false);
        if from < to {
            let amount = Int::new(target.width(), (to - from).into());
            value = editor.binary_with(Opcode::Shl, value, amount);
        }
        if is_flipped { editor.binary_with(Opcode::Xor, value, target) } else { value }
    }
}

/// `select (x & 4 == 0), 0, 8` --> `(x & 4) << 1`, and `select (x & 4 == 0), y, (y | 4)` -->
/// `y | (x & 4)`.
pub(super) fn move_tested_bit(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let (body, [condition, if_true, if_false]) = (facts.body, facts.body.leading_operands(op));
    let context = body.context();
    facts.width(if_true).filter(|&width| width > 1)?;
    let constants = facts.int(if_true).zip(facts.int(if_false));
    let change = [(if_true, if_false), (if_false, if_true)]
        .into_iter()
        .find_map(|(changed, kept)| Some((changed, changed_by_bit(&facts, changed, kept)?)));
    let has_shape = body.ty(condition) == context.with_scalar(body.ty(if_true), Type::I1);
    (has_shape && (constants.is_some() || change.is_some())).then_some(())?;
    let test = BitTest::of(&facts, condition)?;
    let saved = usize::from(body.has_one_use(condition));
    if let Some((if_true, if_false)) = constants {
        let [clear, set] =
            if test.holds_when_set { [if_false, if_true] } else { [if_true, if_false] };
        return between_constants(editor, &test, [clear, set], saved).map(Change::Replace);
    }
    let (changed, (operation, target)) = change?;
    let is_flipped = (changed == if_true) != test.holds_when_set;
    if test.cost_of_move(&target, is_flipped) > saved + usize::from(body.has_one_use(changed)) {
        return None;
    }
    let (opcode, flags, kept) =
        (body.opcode(operation), body.flags(operation), body.operand(operation, 0));
    let moved = test.moved(editor, target, is_flipped);
    Some(Change::Replace(editor.binary(opcode, flags, kept, moved)))
}

/// For `changed = kept op bit`, where zero in place of the bit would give `kept`: that operation,
/// and the bit.
fn changed_by_bit(facts: &Facts<'_>, changed: Value, kept: Value) -> Option<(Op, Int)> {
    use Opcode::*;
    let body = facts.body;
    let op = body.defining_op(changed).filter(|&op| {
        matches!(body.opcode(op), Add | Or | Xor | Shl | LShr | AShr) && body.operand(op, 0) == kept
    })?;
    Some((op, facts.int(body.operand(op, 1)).filter(Int::is_power_of_two)?))
}

fn between_constants(
    editor: &mut Editor<'_, '_>,
    test: &BitTest,
    [clear, set]: [Int; 2],
    saved: usize,
) -> Option<Value> {
    if clear.is_zero() || set.is_zero() {
        let is_flipped = set.is_zero();
        // A choice between 0 and 1 is an extension of the condition.
        let target = Some(clear | set).filter(|it| it.is_power_of_two() && !it.is_one())?;
        return (test.cost_of_move(&target, is_flipped) <= 1 + saved)
            .then(|| test.moved(editor, target, is_flipped));
    }
    let bit = Some(&test.bit).filter(|bit| bit.width() == set.width())?;
    let results = [
        (Opcode::Or, &clear | bit),
        (Opcode::Xor, &clear ^ bit),
        (Opcode::Add, &clear + bit),
        (Opcode::Sub, &clear - bit),
    ];
    let (opcode, _) = results.into_iter().find(|it| it.1 == set)?;
    (usize::from(test.needs_mask) <= saved).then_some(())?;
    let (base, isolated) = (editor.int(editor.body.ty(test.value), clear), test.isolate(editor));
    Some(editor.binary(opcode, Flags::empty(), base, isolated))
}
