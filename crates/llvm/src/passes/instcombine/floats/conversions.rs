//! Floats that come from integers, where the work can be done on the integers.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{
    Float, FloatKind, FloatPredicate, Int, IntPredicate, Overflow, Round, Status,
};
use foldwright_rewrite::{Change, Editor, Facts};

use super::build::{number, sole_source};
use crate::Scope;

/// A `sitofp` or a `uitofp`.
#[derive(Clone, Copy)]
pub(super) struct Conversion {
    pub source: Value,
    pub is_signed: bool,
    pub width: u32,
    flags: Flags,
    kind: FloatKind,
}

impl Conversion {
    pub fn of(facts: &Facts<'_>, float: Value) -> Option<Self> {
        let op = facts.definition(float)?;
        let is_signed = match facts.body.opcode(op) {
            Opcode::SiToFp => true,
            Opcode::UiToFp => false,
            _ => return None,
        };
        let (source, flags) = (facts.body.operand(op, 0), facts.body.flags(op));
        let kind = facts.float_kind(float).filter(|&kind| kind != FloatKind::PpcDouble)?;
        Some(Self { source, is_signed, width: facts.width(source)?, flags, kind })
    }

    /// Whether the source is the same number when it is read with this signedness.
    pub fn may_be_read_as(self, facts: &Facts<'_>, signed: bool) -> bool {
        self.is_signed == signed
            || self.flags.contains(Flags::NNEG)
            || facts.is_non_negative(self.source)
    }

    /// Whether the float is the very number that the integer is.
    fn is_exact(self, facts: &Facts<'_>) -> bool {
        let known = facts.known_bits(self.source);
        let spare =
            if self.is_signed { facts.sign_bits(self.source) } else { known.min_leading_zeros() };
        let size = self.width - spare;
        // The least signed number is one bit longer than the others.
        let is_in_range = (size + u32::from(self.is_signed)) as i32 <= self.kind.max_exponent() + 1;
        let earlier_precision = || {
            let op = facts.definition(self.source)?;
            // A negative number that is read as unsigned gains bits.
            let keeps_bits = match facts.body.opcode(op) {
                Opcode::FpToSi => self.is_signed,
                opcode => opcode == Opcode::FpToUi,
            };
            let kind = keeps_bits.then(|| facts.float_kind(facts.body.operand(op, 0)))??;
            (kind != FloatKind::PpcDouble).then(|| kind.precision())
        };
        let fits = |bits| bits <= self.kind.precision();
        is_in_range
            && (fits(size.saturating_sub(known.min_trailing_zeros()))
                || earlier_precision().is_some_and(fits))
    }
}

fn to_float(is_signed: bool) -> Opcode {
    if is_signed { Opcode::SiToFp } else { Opcode::UiToFp }
}

/// `fcmp olt (sitofp x), 2.5` --> `icmp slt x, 3`.
pub(super) fn compare_before_conversion(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use FloatPredicate::{False, Oeq, Oge, Ogt, Ole, Olt, One};
    let facts = editor.facts();
    let (predicate, [subject, bound]) = facts.float_comparison(facts.body.result(op))?;
    let Conversion { source, is_signed, width, kind, .. } = Conversion::of(&facts, subject)?;
    let bound = number(&facts, bound).filter(|it| !it.is_nan() && !it.is_subnormal())?;
    let ty = facts.body.result_type(op);
    let decided = |truth: bool| Some(Change::Replace(scope.context.splat(ty, truth.into())));
    let ends = match is_signed {
        true => [Int::signed_min(width), Int::signed_max(width)],
        false => [Int::zero(width), Int::all_ones(width)],
    };
    let [least, most] = ends.map(|end| Float::from_int(kind, &end, is_signed).0);
    if Olt.holds(bound, least) || Ogt.holds(bound, most) {
        return decided(predicate.holds(least, bound));
    }
    // No integer is rounded onto or across a smaller bound.
    (bound.is_finite() && bound.ilogb() < Some(kind.precision() as i32)).then_some(())?;
    let (tested, round) = match predicate.ordered() {
        Oeq | One if !bound.is_integer() => return decided(predicate.ordered() == One),
        Oeq => (IntPredicate::Eq, Round::TowardZero),
        One => (IntPredicate::Ne, Round::TowardZero),
        Olt => (IntPredicate::Ult, Round::TowardPositive),
        Oge => (IntPredicate::Uge, Round::TowardPositive),
        Ole => (IntPredicate::Ule, Round::TowardNegative),
        Ogt => (IntPredicate::Ugt, Round::TowardNegative),
        other => return decided(other != False),
    };
    let limit = bound.round_to_integral(round).to_int(width, is_signed).0;
    let limit = editor.int(editor.body.ty(source), limit);
    Some(Change::Replace(editor.compare(
        if is_signed { tested.signed() } else { tested },
        source,
        limit,
    )))
}

/// `fptosi (sitofp x)` --> `sext x`, where nothing is rounded, or only what the result cannot hold.
pub(super) fn integer_round_trip(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let conversion = Conversion::of(&facts, facts.body.operand(op, 0))?;
    let is_narrow = facts.width(facts.body.result(op))? <= conversion.kind.precision();
    (is_narrow || conversion.is_exact(&facts)).then_some(())?;
    let signed = conversion.is_signed && facts.body.opcode(op) == Opcode::FpToSi;
    Some(Change::Replace(editor.resize(conversion.source, editor.body.result_type(op), signed)))
}

/// `fpext (sitofp x)` --> `sitofp x`, where the first conversion is exact.
pub(super) fn convert_at_once(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let conversion =
        Conversion::of(&facts, facts.body.operand(op, 0)).filter(|it| it.is_exact(&facts))?;
    let operands = [conversion.source];
    Some(
        editor.rewrite_as(
            NewOp::new(to_float(conversion.is_signed), &operands).flags(conversion.flags),
        ),
    )
}

/// `trunc (fptoui half x to i32) to i16` --> `fptoui x to i16`, which holds every finite `half`.
pub(super) fn convert_to_narrow_integer(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let conversion = sole_source(&facts, facts.body.operand(op, 0))?;
    let opcode = facts.body.opcode(conversion);
    matches!(opcode, Opcode::FpToSi | Opcode::FpToUi).then_some(())?;
    let source = facts.body.operand(conversion, 0);
    let needed = facts.float_kind(source)?.max_exponent() + 1 + i32::from(opcode == Opcode::FpToSi);
    (facts.width(facts.body.result(op))? as i32 >= needed)
        .then(|| editor.rewrite_as(NewOp::new(opcode, &[source])))
}

/// The integer of type `ty` that a float is exactly, when it is read with this signedness.
fn as_integer(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    float: Value,
    ty: Type,
    signed: bool,
) -> Option<Value> {
    if let Some(number) = facts.float(float) {
        let (whole, status) = number.to_int(scope.context.lane_width(ty)?, signed);
        let is_exact = status == Status::OK && number.is_integer() && !number.is_negative_zero();
        return is_exact.then(|| scope.context.splat(ty, scope.context.int(whole)));
    }
    let conversion = Conversion::of(facts, float).filter(|it| facts.body.ty(it.source) == ty)?;
    (conversion.may_be_read_as(facts, signed) && conversion.is_exact(facts))
        .then_some(conversion.source)
}

/// `fadd (sitofp x), (sitofp y)` --> `sitofp (add nsw x, y)`. Both round the same number once.
pub(super) fn compute_before_conversion(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let floats: [Value; 2] = facts.body.leading_operands(op);
    let ty = facts.body.ty(Conversion::of(&facts, floats[0])?.source);
    let opcode = match facts.body.opcode(op) {
        Opcode::FAdd => Opcode::Add,
        Opcode::FSub => Opcode::Sub,
        _ => Opcode::Mul,
    };
    let (signed, [left, right]) = [false, true].into_iter().find_map(|signed| {
        let right = as_integer(scope, &facts, floats[1], ty, signed)?;
        let left = as_integer(scope, &facts, floats[0], ty, signed)?;
        // Zero times a negative number is a negative zero, which no integer is.
        let keeps_sign = |one, other| facts.is_non_zero(one) || facts.is_non_negative(other);
        let is_same = facts.overflow(opcode, signed, left, right) == Overflow::Never
            && (!signed
                || opcode != Opcode::Mul
                || keeps_sign(left, right) && keeps_sign(right, left));
        is_same.then_some((signed, [left, right]))
    })?;
    let whole = editor.binary(opcode, if signed { Flags::NSW } else { Flags::NUW }, left, right);
    Some(editor.rewrite_as(NewOp::new(to_float(signed), &[whole])))
}
