//! Simplifies expressions by what is known of the counters of `affine.for`: their ranges and strides.

use foldwright_ir::Value;
use smallvec::SmallVec;

use crate::affine::BinaryOp::{self, Add, CeilDiv, FloorDiv, Mod, Mul};
use crate::affine::{AffineExpr, AffineTable, Visit, gcd};
use crate::dialects::Affine;
use crate::dialects::affine::{Application, Applied, argument_owner, trip_count};
use crate::model::OpRef;

/// An expression, and what is known of its values.
#[derive(Clone, Copy)]
struct Known {
    expr: AffineExpr,
    least: Option<i64>,
    greatest: Option<i64>,
    /// Divides every value.
    divisor: u64,
    /// The expression as `multiple + rest`, if the rest is below the multiple's divisor and is not
    /// negative; with that divisor.
    split: Option<(AffineExpr, AffineExpr, u64)>,
}

impl Known {
    fn nothing(table: &AffineTable, expr: AffineExpr) -> Self {
        let number = table.as_constant(expr);
        Self {
            expr,
            least: number,
            greatest: number,
            divisor: table.known_divisor(expr),
            split: None,
        }
    }

    fn range(&self) -> Option<(i64, i64)> {
        self.least.zip(self.greatest)
    }

    fn only_value(&self) -> Option<i64> {
        self.least.filter(|_| self.least == self.greatest)
    }
}

/// The bounds of a loop, where each is one number, and its step.
#[inline]
pub fn constant_bounds(op: OpRef<'_>) -> (Option<i64>, Option<i64>, i64) {
    let ([lower, upper], step) = Applied::bounds(op);
    let number = |bound: Applied<'_>| match *bound.data.results {
        [only] => op.context.affine.as_constant(only),
        _ => None,
    };
    (number(lower), number(upper), step)
}

/// The `affine.for` whose counter `value` is.
#[inline]
fn counting_loop(user: OpRef<'_>, value: Value) -> Option<OpRef<'_>> {
    Some(user.at(argument_owner(user, value)?))
        .filter(|owner| owner.is(Affine::For) && owner.region_arguments(0)[0] == value)
}

/// Whether `value` is the counter of a loop that runs once, and whose bounds have been folded.
#[inline]
pub fn has_one_value(user: OpRef<'_>, value: Value) -> bool {
    let has_no_inputs = |owner: &OpRef<'_>| owner.operands().len() == owner.result_types().len();
    counting_loop(user, value).filter(has_no_inputs).and_then(trip_count) == Some(1)
}

fn counter(user: OpRef<'_>, value: Value, expr: AffineExpr) -> Option<Known> {
    let owner = counting_loop(user, value)?;
    let (table, (least, end, step)) = (&user.context.affine, constant_bounds(owner));
    let last = end.and_then(|end| end.checked_sub(1));
    let greatest = match least.zip(last) {
        Some((first, last)) if first > last => return None,
        Some((first, last)) => {
            last.checked_sub_unsigned(last.abs_diff(first) % step.unsigned_abs())
        }
        None => last,
    };
    let starts = &Applied::bounds(owner).0[0].data.results;
    let divisor = match step {
        1 => 1,
        _ => starts.iter().map(|&start| table.known_divisor(start)).fold(step.unsigned_abs(), gcd),
    };
    Some(Known { expr, least, greatest, divisor, split: None })
}

fn analyse(user: OpRef<'_>, applied: &Application, expr: AffineExpr) -> Known {
    let table = &user.context.affine;
    table.reduce(expr, |expr, node: Visit<Known>| match node {
        Visit::Constant(_) => Known::nothing(table, expr),
        Visit::Variable(variable) => counter(user, applied.value(variable), expr)
            .unwrap_or_else(|| Known::nothing(table, expr)),
        Visit::Binary(op, left, right) => {
            let plain = Known::nothing(table, table.rebuild(expr, op, left.expr, right.expr));
            match (op, table.as_constant(right.expr)) {
                (Add, _) => sum(plain, left, right),
                (Mul, Some(factor)) => product(plain, left, factor),
                (Mod, Some(modulus @ 1..)) => remainder(table, plain, left, modulus),
                (FloorDiv | CeilDiv, Some(divisor @ 1..)) => {
                    quotient(table, plain, op, left, divisor)
                }
                _ => plain,
            }
        }
    })
}

fn sum(plain: Known, left: Known, right: Known) -> Known {
    let add = |first: Option<i64>, second: Option<i64>| first?.checked_add(second?);
    let split = [(left, right), (right, left)].into_iter().find_map(|(multiple, rest)| {
        let (least, greatest) = rest.range()?;
        (least >= 0 && greatest.unsigned_abs() < multiple.divisor).then_some((
            multiple.expr,
            rest.expr,
            multiple.divisor,
        ))
    });
    Known {
        least: add(left.least, right.least),
        greatest: add(left.greatest, right.greatest),
        split,
        ..plain
    }
}

fn product(plain: Known, left: Known, factor: i64) -> Known {
    let [low, high] = [left.least, left.greatest].map(|end| end?.checked_mul(factor));
    let (least, greatest) = if factor < 0 { (high, low) } else { (low, high) };
    Known { least, greatest, ..plain }
}

fn quotient(
    table: &AffineTable,
    plain: Known,
    op: BinaryOp,
    dividend: Known,
    divisor: i64,
) -> Known {
    let [least, greatest] = [dividend.least, dividend.greatest].map(|end| op.apply(end?, divisor));
    let known = Known { least, greatest, ..plain };
    match (known.only_value(), dividend.split) {
        // i floordiv 8 --> 1, for i from 8 to 15
        (Some(value), _) => Known::nothing(table, table.constant(value)),
        // (i + j) floordiv 64 --> i floordiv 64, for i a multiple of 32 and j from 0 to 31
        (_, Some((multiple, _, stride)))
            if op == FloorDiv && divisor.unsigned_abs().is_multiple_of(stride) =>
        {
            let expr = table.binary(op, multiple, table.constant(divisor));
            Known { least, greatest, ..Known::nothing(table, expr) }
        }
        _ => known,
    }
}

fn remainder(table: &AffineTable, plain: Known, dividend: Known, modulus: i64) -> Known {
    let unwrapped =
        dividend.range().filter(|(low, high)| low.div_euclid(modulus) == high.div_euclid(modulus));
    let (least, greatest) = unwrapped.map_or((0, modulus - 1), |(low, high)| {
        (low.rem_euclid(modulus), high.rem_euclid(modulus))
    });
    let expr = match dividend.split {
        // i mod 8 --> i, for i from 0 to 7
        _ if dividend.range() == Some((least, greatest)) => return dividend,
        // i mod 8 --> 0, for i a multiple of 8
        _ if dividend.divisor.is_multiple_of(modulus.unsigned_abs()) => {
            return Known::nothing(table, table.constant(0));
        }
        // (i + j) mod 16 --> j mod 16, for i a multiple of 32
        Some((_, rest, stride)) if stride.is_multiple_of(modulus.unsigned_abs()) => {
            table.binary(Mod, rest, table.constant(modulus))
        }
        _ => plain.expr,
    };
    Known { least: Some(least), greatest: Some(greatest), ..Known::nothing(table, expr) }
}

/// Simplifies the quotients and remainders that the counters decide.
pub fn simplify_divisions(user: OpRef<'_>, applied: &mut Application) {
    if applied.exprs.iter().any(|&expr| user.context.affine.has_division(expr)) {
        applied.exprs =
            applied.exprs.iter().map(|&expr| analyse(user, applied, expr).expr).collect();
    }
}

/// Keeps those results that may be the greatest, or the least.
pub fn drop_dominated(user: OpRef<'_>, applied: &mut Application, wants_greatest: bool) {
    let table = &user.context.affine;
    let results: SmallVec<[Known; 4]> =
        applied.exprs.iter().map(|&expr| analyse(user, applied, expr)).collect();
    // How well a result does at worst and at best.
    let scores = |known: &Known| match wants_greatest {
        true => [known.least, known.greatest].map(|end| end.map(i128::from)),
        false => [known.greatest, known.least].map(|end| end.map(|end| -i128::from(end))),
    };
    let ranked = results
        .iter()
        .enumerate()
        .rev()
        .max_by_key(|(_, it)| (scores(it)[0], it.only_value().is_none()));
    let Some((champion, [floor, _])) = ranked.map(|(index, known)| (index, scores(known))) else {
        return;
    };
    let may_win = |&(index, known): &(usize, &Known)| {
        index == champion || scores(known)[1].zip(floor).is_none_or(|(best, floor)| best > floor)
    };
    let expr = |(_, known): (usize, &Known)| {
        known.only_value().map_or(known.expr, |value| table.constant(value))
    };
    applied.exprs = results.iter().enumerate().filter(may_win).map(expr).collect();
}
