//! Tests of an entry of a constant table, turned into tests of its index.

use foldwright_ir::{Body, Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor};

use super::addresses::Stride;
use crate::Scope;

/// A longer table is not read.
const MOST_ENTRIES: u64 = 256;

/// The index, and the comparison's result for each value that it can have.
fn outcomes(scope: Scope<'_>, body: &Body, compare: Op) -> Option<(Value, Vec<bool>)> {
    let [tested, bound] = body.leading_operands(compare);
    let (predicate, bound) = (body.int_predicate(compare)?, scope.context.as_int(bound)?);
    let masking = body.defined_by(tested, Opcode::And);
    let load = body.defined_by(masking.map_or(tested, |it| body.operand(it, 0)), Opcode::Load)?;
    let field = scope.strip_constant_offsets(body, body.operand(load, 0));
    let step =
        Stride::of(scope, body, field.base).filter(|it| it.flags.contains(Flags::INBOUNDS))?;
    let table = scope.constant_object(step.base).filter(|_| !scope.is_volatile(body, load))?;
    let mask = match masking {
        Some(masking) => scope.context.as_int(body.operand(masking, 1))?.clone(),
        None => Int::all_ones(bound.width()),
    };
    let offset = u64::try_from(field.offset).ok().filter(|&it| it < step.bytes)?;
    let size = scope.module.store_size(body.ty(table))?;
    let count =
        Some(size.checked_sub(offset)?.div_ceil(step.bytes)).filter(|&it| it <= MOST_ENTRIES)?;
    let outcome = |entry| {
        let value = scope.read_constant(table, entry * step.bytes + offset, body.ty(tested))?;
        Some(predicate.holds(&(scope.context.as_int(value)? & &mask), bound))
    };
    Some((step.index, (0..count).map(outcome).collect::<Option<_>>()?))
}

/// The first entry and the length, if the entries with this outcome are one run.
fn sole_run(outcomes: &[bool], wanted: bool) -> Option<(usize, usize)> {
    let first = outcomes.iter().position(|&it| it == wanted).unwrap_or(0);
    let length = outcomes[first..].iter().take_while(|&&it| it == wanted).count();
    (!outcomes[first + length..].contains(&wanted)).then_some((first, length))
}

/// `"abbc"[i] == 'b' --> i - 1 < 2`, and `"abab"[i] == 'b' --> 0b1010 >> i & 1`
pub(super) fn test_table_index(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    compare: Op,
) -> Option<Change> {
    let (index, outcomes) = outcomes(scope, editor.body, compare)?;
    let ty = editor.body.ty(index);
    let number = |number: usize| scope.context.int_of(ty, number as i64);
    let run = |(wanted, predicate)| Some((sole_run(&outcomes, wanted)?, predicate));
    let runs = [(true, IntPredicate::Ult), (false, IntPredicate::Uge)].into_iter().filter_map(run);
    if let Some(((first, length), predicate)) = runs.min_by_key(|&((_, length), _)| length) {
        let distance = editor.binary(Opcode::Sub, Flags::empty(), index, number(first));
        return Some(Change::Replace(editor.compare(predicate, distance, number(length))));
    }
    let width = ty.int_width().filter(|&width| outcomes.len() <= width as usize)?;
    let bits = (0..).zip(outcomes).fold(Int::zero(width), |bits, (at, it)| bits.with_bit(at, it));
    let shifted = editor.binary(Opcode::LShr, Flags::empty(), scope.context.int(bits), index);
    Some(Change::Replace(editor.cast(Opcode::Trunc, shifted, Type::I1)))
}
