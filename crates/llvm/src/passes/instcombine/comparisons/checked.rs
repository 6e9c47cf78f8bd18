//! Tests for overflow that are spelt with a division or in a wider type.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::super::overflow::build_checked;
use super::comparison_at;
use crate::Scope;

/// A wide result with more uses is left as it is.
const MOST_USES: usize = 16;

fn overflow_or_not(editor: &mut Editor<'_, '_>, flag: Value, overflows: bool) -> Change {
    Change::Replace(if overflows { flag } else { editor.not(flag) })
}

/// `icmp ne (udiv (mul x, y), x), y` and `icmp ult (udiv -1, x), y` --> the flag of
/// `umul.with.overflow(x, y)`; the first likewise for `sdiv`.
pub(super) fn check_by_division(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use IntPredicate::{Eq, Ne, Uge, Ult};
    let facts = editor.facts();
    let (body, comparison) = (facts.body, comparison_at(&facts, op)?);
    let found = [comparison.left, comparison.right].into_iter().find_map(|side| {
        let division = facts.definition(side)?;
        let opcode = match body.opcode(division) {
            Opcode::UDiv => Opcode::UMulOverflow,
            Opcode::SDiv => Opcode::SMulOverflow,
            _ => return None,
        };
        let asked = comparison.with_left(side).filter(|_| body.has_one_use(side))?;
        let ([dividend, x], y) = (body.leading_operands(division), asked.right);
        let product = match asked.predicate {
            Ult | Uge if opcode == Opcode::UMulOverflow && !y.is_constant() => {
                facts.int(dividend).filter(Int::is_all_ones).map(|_| None)?
            }
            Eq | Ne => {
                let factors = facts.operands_of(dividend, Opcode::Mul)?;
                (factors == [x, y] || factors == [y, x]).then(|| facts.definition(dividend))?
            }
            _ => return None,
        };
        Some((opcode, [x, y], product, matches!(asked.predicate, Ult | Ne)))
    });
    let (opcode, factors, product, overflows) = found?;
    let shared = product.filter(|&it| !body.has_one_use(body.result(it)));
    let [value, flag] = build_checked(editor, shared.unwrap_or(op), opcode, factors);
    if let Some(product) = shared {
        editor.body.replace(product, value);
    }
    Some(overflow_or_not(editor, flag, overflows))
}

/// Whether each user of `wide` but `tester` reads no more than its low `width` bits.
fn is_used_narrowly(facts: &Facts<'_>, wide: Value, tester: Op, width: u32) -> bool {
    let body = facts.body;
    let reads_low_bits = |user| match body.opcode(user) {
        Opcode::Trunc => facts.width(body.result(user)) <= Some(width),
        Opcode::And => facts.int(body.operand(user, 1)).is_some_and(|it| it.active_bits() <= width),
        _ => user == tester,
    };
    body.use_count(wide) <= MOST_USES && body.users(wide).all(reads_low_bits)
}

/// Redoes `wide` as a checked operation on the narrower `operands`, and gives the flag. The users
/// other than `tester` must read only low bits.
fn redo_narrowly(
    editor: &mut Editor<'_, '_>,
    (wide, tester): (Op, Op),
    opcode: Opcode,
    operands: [Value; 2],
    width: u32,
) -> Value {
    let (visited, result) = (std::mem::replace(&mut editor.at, wide), editor.body.result(wide));
    let operands =
        operands.map(|it| editor.resize(it, Type::int(width), opcode == Opcode::SAddOverflow));
    let [value, flag] = build_checked(editor, wide, opcode, operands);
    let extended = editor.cast(Opcode::ZExt, value, editor.body.ty(result));
    editor.at = visited;
    // What a truncation promised of the high bits is no longer so.
    let users: SmallVec<[Op; 4]> = editor.body.users(result).filter(|&it| it != tester).collect();
    users.into_iter().for_each(|user| editor.body.set_flags(user, Flags::empty()));
    editor.body.replace_uses_if(result, extended, |_, it| it.user != tester);
    flag
}

/// `icmp ugt (mul (zext i32 x), (zext i32 y)), 0xffffffff` --> the flag of `umul.with.overflow(x, y)`.
pub(super) fn narrow_checked_product(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, comparison) = (facts.body, comparison_at(&facts, op)?);
    let product = body.defined_by(comparison.left, Opcode::Mul)?;
    let source =
        |index| Some(facts.operands_of::<1>(body.operand(product, index), Opcode::ZExt)?[0]);
    let factors = [source(0)?, source(1)?];
    let [first, second] = [body.ty(factors[0]).int_width()?, body.ty(factors[1]).int_width()?];
    let (width, bound) = (first.max(second), facts.int(comparison.right)?);
    let accepted = Range::exact_region(comparison.predicate, &bound);
    let fitting = Range::full(width).zext(bound.width());
    let applies = (accepted == fitting || accepted == fitting.complement())
        && (first + second <= bound.width() || body.flags(product).contains(Flags::NUW))
        && is_used_narrowly(&facts, comparison.left, op, width);
    applies.then(|| {
        let flag = redo_narrowly(editor, (product, op), Opcode::UMulOverflow, factors, width);
        overflow_or_not(editor, flag, accepted != fitting)
    })
}

/// `icmp ugt (add (add (sext i8 x), (sext i8 y)), 128), 255` --> the flag of `sadd.with.overflow(x, y)`.
pub(super) fn narrow_checked_sum(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, comparison) = (facts.body, comparison_at(&facts, op)?);
    let tester = body.defined_by(comparison.left, Opcode::Add)?;
    let sum = body.defined_by(body.operand(tester, 0), Opcode::Add)?;
    let (wide, accepted) = facts.region(comparison).filter(|it| it.0 == body.result(sum))?;
    let (width, wide_width) = (accepted.lower().trailing_zeros() + 1, body.ty(wide).int_width()?);
    let terms: [Value; 2] = body.leading_operands(sum);
    let applies = matches!(width, 8 | 16 | 32)
        && width < wide_width
        && accepted == Range::full(width).sext(wide_width).complement()
        && body.has_one_use(comparison.left)
        && terms.iter().all(|&term| facts.sign_bits(term) > wide_width - width)
        && is_used_narrowly(&facts, wide, tester, width);
    applies.then(|| {
        Change::Replace(redo_narrowly(editor, (sum, tester), Opcode::SAddOverflow, terms, width))
    })
}
