//! Comparisons of fields of integers.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use super::{compare_with_number, comparison_at, equality};
use crate::Scope;

/// How many differences one `or` may gather.
const MOST_DIFFERENCES: usize = 16;

/// That two integers agree in the bits from `start` up to `end`.
pub(super) struct EqualParts {
    wholes: [Value; 2],
    start: u32,
    end: u32,
}

/// For a truncation, perhaps of a shift, that is used once: the whole, and the bits that it keeps.
fn field(facts: &Facts<'_>, value: Value) -> Option<(Value, u32, u32)> {
    let [source] =
        facts.operands_of(value, Opcode::Trunc).filter(|_| facts.body.has_one_use(value))?;
    let (width, whole_width) = (facts.width(value)?, facts.width(source)?);
    let shifted =
        facts.with_constant(source, Opcode::LShr).filter(|_| facts.body.has_one_use(source));
    Some(match shifted.map(|(whole, amount)| (whole, amount.to_u32_saturating())) {
        Some((whole, start)) if start < whole_width => {
            (whole, start, whole_width.min(start + width))
        }
        _ => (source, 0, width),
    })
}

impl EqualParts {
    /// What `condition` says where it has the given truth, if it says just that.
    pub fn of(facts: &Facts<'_>, condition: Value, truth: bool) -> Option<Self> {
        let Some(comparison) = facts.comparison(condition).map(|it| it.with_truth(truth)) else {
            let bit = if truth { facts.negated(condition)? } else { condition };
            let [difference] = facts.operands_of(bit, Opcode::Trunc)?;
            return Some(Self {
                wholes: facts.operands_of(difference, Opcode::Xor)?,
                start: 0,
                end: 1,
            });
        };
        if let Some(wholes) = facts.operands_of(comparison.left, Opcode::Xor) {
            let range = Range::exact_region(comparison.predicate, &facts.int(comparison.right)?);
            let (start, end) = (range.upper().trailing_zeros(), range.width());
            let is_low = range.lower().is_zero() && range.upper().is_power_of_two();
            return is_low.then_some(Self { wholes, start, end });
        }
        (comparison.predicate == IntPredicate::Eq).then_some(())?;
        let ((left, start, end), right) =
            (field(facts, comparison.left)?, field(facts, comparison.right)?);
        ((start, end) == (right.1, right.2) && facts.body.ty(left) == facts.body.ty(right.0))
            .then_some(Self { wholes: [left, right.0], start, end })
    }

    /// Both at once, if their fields touch.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        let [left, right] = self.wholes;
        let are_same = other.wholes == [left, right] || other.wholes == [right, left];
        (are_same && self.start <= other.end && other.start <= self.end).then(|| Self {
            wholes: self.wholes,
            start: self.start.min(other.start),
            end: self.end.max(other.end),
        })
    }

    pub fn build(&self, editor: &mut Editor<'_, '_>, equal: bool) -> Value {
        let ty = editor.body.ty(self.wholes[0]);
        let width = editor.body.context().lane_width(ty).expect("the wholes are integers");
        let narrow = editor.host.with_scalar(ty, Type::int(self.end - self.start));
        let [left, right] = self.wholes.map(|whole| {
            let shifted = match self.start {
                0 => whole,
                start => editor.binary_with(Opcode::LShr, whole, Int::new(width, start.into())),
            };
            editor.cast(Opcode::Trunc, shifted, narrow)
        });
        editor.compare(equality(equal), left, right)
    }
}

/// `icmp eq (or (xor a, b), (sub c, d)), 0` --> `a == b && c == d`; an address differs from null.
pub(super) fn split_differences(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let comparison = comparison_at(&facts, op).filter(|it| it.predicate.is_equality())?;
    body.defined_by(comparison.left, Opcode::Or).filter(|_| facts.is_zero(comparison.right))?;
    let mut pending: SmallVec<[Value; 4]> = smallvec![comparison.left];
    let mut pairs: SmallVec<[[Value; 2]; 4]> = SmallVec::new();
    for _ in 0..MOST_DIFFERENCES {
        let Some(gathered) = pending.pop() else { break };
        let [left, right] =
            facts.operands_of(gathered, Opcode::Or).filter(|_| body.has_one_use(gathered))?;
        for term in [right, left] {
            let source = facts.definition(term).filter(|_| body.has_one_use(term))?;
            match body.opcode(source) {
                Opcode::Xor | Opcode::Sub => pairs.push(body.leading_operands(source)),
                Opcode::PtrToInt if facts.host.keeps_all_bits(body, source) => {
                    let pointer = body.operand(source, 0);
                    pairs.push([pointer, scope.context.zero(body.ty(pointer))]);
                }
                _ => pending.push(term),
            }
        }
    }
    pending.is_empty().then_some(())?;
    let opcode = if comparison.predicate == IntPredicate::Eq { Opcode::And } else { Opcode::Or };
    let mut all = None;
    for [left, right] in pairs.into_iter().rev() {
        let test = editor.compare(comparison.predicate, left, right);
        all = Some(all.map_or(test, |all| editor.binary(opcode, Flags::empty(), all, test)));
    }
    all.map(Change::Replace)
}

/// `icmp slt (shl i32 x, 16), 0x240000` --> `icmp slt (trunc x to i16), 0x24`.
pub(super) fn compare_unshifted_part(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let comparison = comparison_at(&facts, op).filter(|it| it.predicate.is_strict())?;
    let shift = body.defined_by(comparison.left, Opcode::Shl)?;
    let (source, amount) = facts.with_constant(comparison.left, Opcode::Shl)?;
    let (bound, amount) = (facts.int(comparison.right)?, amount.to_u32_saturating());
    let width = bound.width().checked_sub(amount).filter(|&it| it > 1 && amount > 0)?;
    let pays = body.has_one_use(comparison.left)
        && facts.host.may_change_type(Type::int(bound.width()), Type::int(width));
    pays.then_some(())?;
    // The low bits are clear, so a bound between two multiples admits the lower one.
    let is_below = comparison.predicate.unsigned() == IntPredicate::Ult;
    let predicate = match is_below && bound.trailing_zeros() < amount {
        true => comparison.predicate.non_strict(),
        false => comparison.predicate,
    };
    let ty = facts.host.with_scalar(body.ty(source), Type::int(width));
    let flags = body.flags(shift) & Flags::NSW;
    let part = editor.build(NewOp::new(Opcode::Trunc, &[source]).flags(flags), ty);
    Some(compare_with_number(editor, predicate, part, bound.lshr(amount).trunc(width)))
}
