//! Tests of an entry of a constant table, turned into tests of its index.

use foldwright_ir::{Body, Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Change, Editor};

use super::strides::Stride;
use crate::Scope;

/// A longer table is not read.
const MOST_ENTRIES: u64 = 256;

/// The step into the table, and the comparison's result for each entry.
fn outcomes(scope: Scope<'_>, body: &Body, compare: Op) -> Option<(Stride, Vec<bool>)> {
    let [tested, bound] = body.leading_operands(compare);
    let masking =
        body.defined_by(tested, Opcode::And).filter(|&it| body.operand(it, 1).is_constant());
    let load = body.defined_by(masking.map_or(tested, |it| body.operand(it, 0)), Opcode::Load)?;
    (bound.is_constant() && body.result_type(compare) == Type::I1).then_some(())?;
    let field = scope.strip_constant_offsets(body, body.operand(load, 0));
    // An offset that may wrap lands on an entry only if the size divides the whole range.
    let step = Stride::of(scope, body, field.base)
        .filter(|it| it.flags.contains(Flags::INBOUNDS) || it.bytes.is_power_of_two())?;
    let table = scope
        .constant_object(step.base)
        .filter(|_| body.access(load).is_some_and(|it| it.is_unordered()))?;
    let offset = u64::try_from(field.offset).ok().filter(|&it| it < step.bytes)?;
    let last_start = scope
        .module
        .store_size(body.ty(table))?
        .checked_sub(offset + scope.module.store_size(body.ty(tested))?)?;
    let count = Some(last_start / step.bytes + 1).filter(|&it| it <= MOST_ENTRIES)?;
    let outcome = |entry| {
        let mut value = scope.read_constant(table, entry * step.bytes + offset, body.ty(tested))?;
        if let Some(masking) = masking {
            value = scope.fold_with(body, masking, &[value, body.operand(masking, 1)])?;
        }
        Some(scope.context.as_int(scope.fold_with(body, compare, &[value, bound])?)?.is_one())
    };
    // Outcomes that fit in no integer must be one run, or all alike but for two.
    let (fits, mut outcomes, mut turns) =
        (count <= body.ty(step.index).int_width()?.into(), Vec::new(), 0);
    for entry in 0..count {
        let truth = outcome(entry)?;
        turns += u32::from(outcomes.last().is_some_and(|&last| last != truth));
        (fits || turns <= 4).then(|| outcomes.push(truth))?;
    }
    Some((step, outcomes))
}

/// Builds the number of the entry that a step reaches.
fn entry_number(editor: &mut Editor<'_, '_>, step: Stride, width: u32) -> Value {
    let cannot_wrap = || editor.facts().sign_bits(step.index) > step.bytes.ilog2();
    match step.flags.contains(Flags::INBOUNDS) || cannot_wrap() {
        true => step.index,
        false => editor.binary_with(
            Opcode::And,
            step.index,
            Int::all_ones(width).lshr(step.bytes.ilog2()),
        ),
    }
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
    let (step, outcomes) = outcomes(scope, editor.body, compare)?;
    let ty = editor.body.ty(step.index);
    let width = ty.int_width()?;
    let number = |number: usize| scope.context.int_of(ty, number as i64);
    let run = |(wanted, predicate)| Some((sole_run(&outcomes, wanted)?, predicate));
    let runs = [(true, IntPredicate::Ult), (false, IntPredicate::Uge)].into_iter().filter_map(run);
    if let Some(((first, length), predicate)) = runs.min_by_key(|&((_, length), _)| length) {
        let index = entry_number(editor, step, width);
        let distance = editor.binary(Opcode::Sub, Flags::empty(), index, number(first));
        return Some(Change::Replace(editor.compare(predicate, distance, number(length))));
    }
    for (wanted, predicate, junction) in
        [(true, IntPredicate::Eq, Opcode::Or), (false, IntPredicate::Ne, Opcode::And)]
    {
        let places: Vec<usize> = (0..outcomes.len()).filter(|&at| outcomes[at] == wanted).collect();
        if let Ok(pair) = <[usize; 2]>::try_from(places) {
            let index = entry_number(editor, step, width);
            let [one, other] = pair.map(|at| editor.compare(predicate, index, number(at)));
            return Some(Change::Replace(editor.binary(junction, Flags::empty(), one, other)));
        }
    }
    let index = (outcomes.len() <= width as usize).then(|| entry_number(editor, step, width))?;
    let bits = (0..).zip(outcomes).fold(Int::zero(width), |bits, (at, it)| bits.with_bit(at, it));
    let shifted = editor.binary(Opcode::LShr, Flags::empty(), scope.context.int(bits), index);
    Some(Change::Replace(editor.cast(Opcode::Trunc, shifted, Type::I1)))
}
