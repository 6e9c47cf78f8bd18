//! Folds of shifts whose amounts vary together, such as `n - 1` and `32 - n`.

use foldwright_ir::{Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

/// A shift, with its amount as `sign * variable + offset`.
#[derive(Clone, Copy)]
struct Shift {
    op: Op,
    opcode: Opcode,
    shifted: Value,
    amount: Value,
    width: u32,
    variable: Option<Value>,
    sign: i8,
    offset: u64,
    /// The amount agrees with its form in this many low bits.
    exact_bits: u32,
}

impl Shift {
    fn of(facts: &Facts<'_>, value: Value) -> Option<Self> {
        let op = facts.definition(value).filter(|&op| facts.body.opcode(op).is_shift())?;
        let [shifted, amount] = facts.body.leading_operands(op);
        let form = under(facts, amount, Opcode::ZExt);
        let difference = || {
            let [left, right] = facts.operands_of(form, Opcode::Sub)?;
            Some((Some(right), -1, facts.int(left)?))
        };
        let known = (facts.int(form).map(|number| (None, 0, number)))
            .or_else(|| facts.with_constant(form, Opcode::Add).map(|it| (Some(it.0), 1, it.1)))
            .or_else(difference);
        let (variable, sign, offset) = known.unwrap_or((Some(form), 1, Int::zero(u64::BITS)));
        Some(Self {
            op,
            opcode: facts.body.opcode(op),
            shifted,
            amount,
            width: facts.width(value)?,
            variable: variable.map(|it| under(facts, it, Opcode::ZExt)),
            sign,
            offset: offset.low_u64(),
            exact_bits: offset.width().min(u64::BITS),
        })
    }

    /// This amount plus `sign` times the other, if that is constant where neither shift is poison.
    fn combined(self, other: Self, sign: i8) -> Option<i64> {
        let bits = self.exact_bits.min(other.exact_bits);
        let cancels = self.variable == other.variable && self.sign + sign * other.sign == 0;
        // The true result is smaller than the two widths together, so these bits must fix it.
        let is_fixed = u64::from(self.width + other.width) <= 1 << (bits - 1);
        let result = self.offset.wrapping_add(other.offset.wrapping_mul(sign as u64));
        (cancels && is_fixed).then(|| Int::new(u64::BITS, result).trunc(bits).to_i64())?
    }

    fn sum(self, other: Self) -> Option<u32> {
        self.combined(other, 1)?.try_into().ok()
    }

    fn excess_over(self, other: Self) -> Option<i64> {
        self.combined(other, -1)
    }

    fn by(self, editor: &mut Editor<'_, '_>, flags: Flags, amount: u32) -> Value {
        let amount = editor.int(editor.body.ty(self.shifted), Int::new(self.width, amount.into()));
        editor.binary(self.opcode, flags, self.shifted, amount)
    }

    /// The right shift with the sign for filling, cut to the type of the operation being folded.
    fn with_sign(self, editor: &mut Editor<'_, '_>) -> Change {
        let signed = match self.opcode {
            Opcode::AShr => editor.body.result(self.op),
            _ => editor.binary(Opcode::AShr, editor.body.flags(self.op), self.shifted, self.amount),
        };
        Change::Replace(editor.cast(Opcode::Trunc, signed, editor.body.result_type(editor.at)))
    }
}

/// The operand of `value` if it is such a cast, and else itself.
fn under(facts: &Facts<'_>, value: Value, cast: Opcode) -> Value {
    facts.operands_of(value, cast).map_or(value, |[source]| source)
}

/// Whether an operand goes away with `op`, which pays for one more instruction.
fn frees_an_operand(facts: &Facts<'_>, op: Op) -> bool {
    facts.body.operands(op).iter().any(|&it| !it.is_constant() && facts.body.has_one_use(it))
}

/// `(x << (32 - n)) << (n - 2)` --> `x << 30`, also across a truncation.
pub fn shift_twice(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let inner = Shift::of(&facts, under(&facts, facts.body.operand(op, 0), Opcode::Trunc))?;
    let outer = Shift::of(&facts, facts.body.result(op)).filter(|it| it.opcode == inner.opcode)?;
    let total = inner.sum(outer).filter(|&total| total < inner.width)?;
    let flags = if inner.width == outer.width {
        facts.body.flags(op) & facts.body.flags(inner.op)
    } else {
        // Of the bits that come in from above, only the sign is sure to outlive the truncation.
        let is_unaffected = outer.opcode == Opcode::Shl || total == inner.width - 1;
        (is_unaffected && frees_an_operand(&facts, op)).then(Flags::empty)?
    };
    let shifted = inner.by(editor, flags, total);
    Some(Change::Replace(editor.cast(Opcode::Trunc, shifted, editor.body.result_type(op))))
}

/// `(x >> a) & (y << b) == 0` --> `(x >> (a + b)) & y == 0`.
pub fn test_opposite_shifts(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let (facts, body) = (editor.facts(), &*editor.body);
    let [common, zero] = body.leading_operands(op);
    let sides: [Value; 2] = facts.operands_of(common, Opcode::And)?;
    let predicate = body.int_predicate(op).filter(|it| it.is_equality())?;
    (body.has_one_use(common) && body.context().is_zero(zero)).then_some(())?;
    let (down, up) = [0, 1].into_iter().find_map(|index| {
        let down = Shift::of(&facts, sides[index]).filter(|it| it.opcode == Opcode::LShr)?;
        let up = Shift::of(&facts, under(&facts, sides[1 - index], Opcode::Trunc))?;
        (up.opcode == Opcode::Shl).then_some((down, up))
    })?;
    let total = down.sum(up).filter(|&total| total < down.width)?;
    let pays = down.shifted.is_constant()
        || up.shifted.is_constant()
        || sides.iter().any(|&side| body.has_one_use(side));
    pays.then_some(())?;
    let lowered = down.by(editor, Flags::empty(), total);
    let ty = editor.body.ty(up.shifted);
    let lowered = editor.cast(Opcode::ZExt, lowered, ty);
    let common = editor.binary(Opcode::And, Flags::empty(), lowered, up.shifted);
    let zero = editor.int(ty, Int::zero(up.width));
    Some(Change::Replace(editor.compare(predicate, common, zero)))
}

/// For a mask of a varying number of low bits, how far up it reaches after the shift `outer`.
fn reach_of_mask(facts: &Facts<'_>, mask: Value, outer: Shift) -> Option<i64> {
    let shift_of = |value, opcode, is_wanted: fn(&Int) -> bool| {
        Shift::of(facts, value).filter(|it| {
            it.opcode == opcode && facts.int(it.shifted).is_some_and(|n| is_wanted(&n))
        })
    };
    if let Some(clearing) = shift_of(mask, Opcode::LShr, Int::is_all_ones) {
        return Some(outer.excess_over(clearing)? + i64::from(clearing.width));
    }
    let counting = match facts.negated(mask) {
        Some(high) => shift_of(high, Opcode::Shl, Int::is_all_ones)?,
        None => {
            let (bit, _) =
                facts.with_constant(mask, Opcode::Add).filter(|it| it.1.is_all_ones())?;
            shift_of(bit, Opcode::Shl, Int::is_one)?
        }
    };
    outer.combined(counting, 1)
}

/// `(x & ((1 << n) - 1)) << (32 - n)` --> `x << (32 - n)`. What the shift leaves of the mask's
/// work is done by a constant.
pub fn shift_out_mask(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let (facts, body) = (editor.facts(), &*editor.body);
    let [input, amount] = body.leading_operands(op);
    let masked = under(&facts, input, Opcode::Trunc);
    if amount.is_constant() || masked != input && !body.has_one_use(input) {
        return None;
    }
    let outer = Shift::of(&facts, body.result(op))?;
    let (source, reach, clears) = match facts.operands_of::<2>(masked, Opcode::And) {
        Some(sides) => [0, 1].into_iter().find_map(|index| {
            Some((sides[1 - index], reach_of_mask(&facts, sides[index], outer)?, true))
        })?,
        None => {
            let down = Shift::of(&facts, masked).filter(|it| it.opcode != Opcode::Shl)?;
            let [source, up] = facts.operands_of(down.shifted, Opcode::Shl)?;
            let reach = outer.excess_over(down).filter(|_| up == down.amount)?;
            (source, reach + i64::from(down.width), down.opcode == Opcode::LShr)
        }
    };
    let reach = u32::try_from(reach).ok()?;
    let is_redundant = reach >= outer.width;
    (is_redundant || clears && body.has_one_use(masked)).then_some(())?;
    let source = editor.cast(Opcode::Trunc, source, editor.body.result_type(op));
    let shifted = editor.binary(Opcode::Shl, Flags::empty(), source, amount);
    Some(Change::Replace(match is_redundant {
        true => shifted,
        false => editor.binary_with(Opcode::And, shifted, Int::low_bits(outer.width, reach)),
    }))
}

/// The right shift that takes the high bits of a value, which may then be truncated.
fn high_bits(facts: &Facts<'_>, value: Value) -> Option<Shift> {
    Shift::of(facts, under(facts, value, Opcode::Trunc)).filter(|it| it.opcode != Opcode::Shl)
}

/// `((x u>> n) << n) s>> n` --> `x s>> n`, also across a truncation.
pub fn extend_high_bits(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let up = Shift::of(&facts, facts.body.operand(op, 0)).filter(|it| it.opcode == Opcode::Shl)?;
    let (taken, down) = (high_bits(&facts, up.shifted)?, Shift::of(&facts, facts.body.result(op))?);
    let cut = i64::from(taken.width - down.width);
    (up.excess_over(down)? == 0 && taken.excess_over(down)? == cut).then_some(())?;
    if taken.opcode == Opcode::AShr {
        return Some(Change::Replace(up.shifted));
    }
    (cut == 0 || frees_an_operand(&facts, op)).then(|| taken.with_sign(editor))
}

/// `(x u>> (32 - n)) + (x < 0 ? -1 << n : 0)` --> `x s>> (32 - n)`.
pub fn extend_high_bits_by_hand(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let sides: [Value; 2] = facts.body.leading_operands(op);
    let subtracts = facts.body.opcode(op) == Opcode::Sub;
    let extension = if subtracts { Opcode::ZExt } else { Opcode::SExt };
    let taken = (0..if subtracts { 1 } else { 2 }).find_map(|index| {
        let filling = under(&facts, sides[1 - index], extension);
        let [condition, mut if_negative, mut otherwise] =
            facts.operands_of(filling, Opcode::Select)?;
        let taken = high_bits(&facts, sides[index]).filter(|it| it.opcode == Opcode::LShr)?;
        let test = facts.comparison(condition).filter(|it| it.left == taken.shifted)?;
        match (test.predicate, facts.int(test.right)?) {
            (IntPredicate::Slt, bound) if bound.is_zero() => {}
            (IntPredicate::Sgt, bound) if bound.is_all_ones() => {
                std::mem::swap(&mut if_negative, &mut otherwise);
            }
            _ => return None,
        }
        let fill = Shift::of(&facts, under(&facts, if_negative, extension))?;
        let unit = facts.int(fill.shifted).filter(|_| fill.opcode == Opcode::Shl)?;
        let fills = if subtracts { unit.is_one() } else { unit.is_all_ones() };
        let is_cut = Some(taken.width) != facts.width(sides[index]);
        (fills
            && facts.int(otherwise)?.is_zero()
            && taken.sum(fill)? == taken.width
            && (!is_cut || frees_an_operand(&facts, op)))
        .then_some(taken)
    })?;
    Some(taken.with_sign(editor))
}
