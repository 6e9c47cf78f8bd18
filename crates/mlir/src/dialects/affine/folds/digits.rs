//! Folds of `affine.delinearize_index`, which cuts an index into digits, and of
//! `affine.linearize_index`, which joins them.

use std::ops::Range;

use foldwright_ir::{Op, Type, Value};
use foldwright_rewrite::Change;

use super::{folded_apply, index_constant, results, update};
use crate::affine::Variable;
use crate::dialects::Affine;
use crate::dialects::affine::{Application, Basis, Extent, is_disjoint};
use crate::fold::{Folded, Site};
use crate::model::{Builder, OpRef};

const UNIT: Option<Extent> = Some(Extent::Static(1));
/// Each rejoining copies both operations, so doing it for longer ones would be quadratic.
const MOST_DIGITS_REJOINED: usize = 64;

fn positive(extent: Option<Extent>) -> Option<i64> {
    match extent? {
        Extent::Static(number @ 1..) => Some(number),
        _ => None,
    }
}

fn cut(builder: &mut Builder<'_>, index: Value, extents: &[Option<Extent>]) -> Vec<Value> {
    if extents.len() <= 1 {
        return vec![index; extents.len()];
    }
    let op = builder.insert(Basis(extents.to_vec()).delinearize(builder.context, index));
    builder.body.results(op).collect()
}

fn join(
    builder: &mut Builder<'_>,
    digits: &[Value],
    extents: &[Option<Extent>],
    is_disjoint: bool,
) -> Value {
    match digits {
        [] => builder.int_constant(Type::INDEX, 0),
        [only] => *only,
        _ => builder.value(Basis(extents.to_vec()).linearize(builder.context, digits, is_disjoint)),
    }
}

/// `by (%c4, %n) --> by (4, %n)`. An extent that is not positive may only be a value.
pub fn make_basis_static(site: &mut Site<'_>) -> Option<Folded> {
    let number = |value| site.i64(value).filter(|&number| number > 0);
    site.view().group(1).iter().find_map(|&value| number(value))?;
    let mut basis = Basis::of(site.view());
    for extent in basis.0.iter_mut().flatten() {
        if let Extent::Dynamic(value) = *extent {
            *extent = number(value).map_or(*extent, Extent::Static);
        }
    }
    let (context, (numbers, values)) = (site.context, basis.split());
    context.set_group(site.body, site.op, 1, &values);
    context.set_property(
        site.body,
        site.op,
        Basis::PROPERTY,
        Some(context.dense_array(Type::I64, &numbers)),
    );
    Some(Folded::Updated)
}

/// `delinearize x into (n) --> x`, and `delinearize 7 into (2, 5) --> 1, 2`
pub fn evaluate_delinearize(site: &mut Site<'_>) -> Option<Folded> {
    let basis = Basis::of(site.view());
    let (_, inner) = basis.0.split_first()?;
    if inner.is_empty() {
        return Some(Folded::value(site.operand(0)));
    }
    let (mut rest, mut digits) = (site.i64(site.operand(0))?, Vec::new());
    for &extent in inner.iter().rev() {
        let extent = positive(extent)?;
        digits.push(rest.rem_euclid(extent));
        rest = rest.div_euclid(extent);
    }
    digits.push(rest);
    Some(results(digits.into_iter().rev().map(|digit| index_constant(site, digit))))
}

/// `linearize [x] by (n) --> x`, and `linearize [1, 2] by (2, 5) --> 7`
pub fn evaluate_linearize(site: &mut Site<'_>) -> Option<Folded> {
    let (first, inner) = match site.view().group(0) {
        [] => return Some(results([index_constant(site, 0)])),
        [only] => return Some(Folded::value(*only)),
        [first, inner @ ..] => (site.i64(*first)?, inner),
    };
    let basis = Basis::of(site.view());
    let append = |index: i64, (&digit, &extent)| {
        index.checked_mul(positive(extent)?)?.checked_add(site.i64(digit)?)
    };
    let index = inner.iter().zip(&basis.0[1..]).try_fold(first, append)?;
    Some(results([index_constant(site, index)]))
}

/// `delinearize x into (n, 1, m) --> a, 0, b`, where `a, b = delinearize x into (n, m)`
pub fn drop_unit_results(site: &mut Site<'_>) -> Option<Change> {
    let (Basis(extents), index) = (Basis::of(site.view()), site.operand(0));
    let kept: Vec<_> = extents.iter().copied().filter(|&extent| extent != UNIT).collect();
    if kept.len() == extents.len() {
        return None;
    }
    let mut builder = site.builder();
    let (zero, mut digits) =
        (builder.int_constant(Type::INDEX, 0), cut(&mut builder, index, &kept).into_iter());
    let digit = |&extent| if extent == UNIT { Some(zero) } else { digits.next() };
    let digits: Vec<Value> = extents.iter().filter_map(digit).collect();
    site.replace(&digits)
}

/// `linearize [0, x, y] by (a, b, c) --> linearize [x, y] by (b, c)`, and the same for a digit of
/// extent 1 that is known to be zero.
pub fn drop_zero_digits(site: &mut Site<'_>) -> Option<Change> {
    let op = site.view();
    let (Basis(extents), is_disjoint) = (Basis::of(op), is_disjoint(op));
    let is_zero = |digit| site.i64(digit) == Some(0);
    let pairs = op
        .group(0)
        .iter()
        .copied()
        .zip(extents.iter().copied())
        .skip_while(|&(digit, _)| is_zero(digit));
    let kept = pairs.filter(|&(digit, extent)| extent != UNIT || !(is_disjoint || is_zero(digit)));
    let (digits, kept): (Vec<_>, Vec<_>) = kept.unzip();
    (kept.len() < extents.len())
        .then(|| Change::Replace(join(&mut site.builder(), &digits, &kept, is_disjoint)))
}

/// How many of the last `extents` together make `whole`.
fn tail_length(extents: &[Option<Extent>], whole: Option<Extent>) -> Option<usize> {
    if whole.is_some() && extents.last() == Some(&whole) {
        return Some(1);
    }
    let (whole, mut product) = (positive(whole)?, 1_i64);
    for (count, &extent) in (1..).zip(extents.iter().rev()) {
        product = product.checked_mul(positive(extent)?).filter(|&product| product <= whole)?;
        if product == whole {
            return Some(count);
        }
    }
    None
}

/// `delinearize (linearize disjoint [x, y] by (a, 6)) into (a, 2, 3) --> x, delinearize y into (2, 3)`
pub fn cancel_joined_tail(site: &mut Site<'_>) -> Option<Change> {
    let joined = site.producer(site.operand(0), Affine::Linearize).filter(|&op| is_disjoint(op))?;
    let (mut digits, Basis(mut joined_by), Basis(mut cut_by)) =
        (joined.group(0).to_vec(), Basis::of(joined), Basis::of(site.view()));
    let mut tails = Vec::new();
    while let Some(length) = joined_by.last().and_then(|&whole| tail_length(&cut_by, whole)) {
        // The first result takes all that is left, however large its extent says it is.
        if length == cut_by.len() && digits.len() > 1 {
            break;
        }
        joined_by.pop();
        tails.push((digits.pop()?, cut_by.split_off(cut_by.len() - length)));
    }
    if tails.is_empty() {
        return None;
    }
    let mut builder = site.builder();
    let rest = join(&mut builder, &digits, &joined_by, true);
    tails.push((rest, cut_by));
    let values: Vec<Value> = tails
        .iter()
        .rev()
        .flat_map(|(digit, extents)| cut(&mut builder, *digit, extents))
        .collect();
    site.replace(&values)
}

/// `a, b = delinearize x into (n, 5); apply(a * 5 + b + y) --> apply(x + y)`
pub fn recognize_whole_index(site: &mut Site<'_>) -> Option<Change> {
    let operands = Some(site.view().operands()).filter(|it| it.len() <= MOST_DIGITS_REJOINED)?;
    let new = operands.iter().find_map(|&operand| {
        let source = site.producer(operand, Affine::Delinearize)?;
        let is_last =
            site.body.position_among_siblings(operand)? + 1 == source.result_types().len();
        is_last.then(|| without_digits(&Application::of(site.view()), source))?
    })?;
    update(site, 0, |_, _| new).map(|()| Change::Updated)
}

/// Writes the last digit of `source` as its index less the other digits, if all of them then cancel.
fn without_digits(old: &Application, source: OpRef<'_>) -> Option<Application> {
    let table = &source.context.affine;
    let variable_of = |digit| {
        let dim = old.dims.iter().position(|&it| it == digit).map(|it| Variable::Dim(it as u32));
        dim.or_else(|| {
            Some(Variable::Symbol(old.symbols.iter().position(|&it| it == digit)? as u32))
        })
    };
    let digits: Vec<Variable> =
        source.body.results(source.op).map(variable_of).collect::<Option<_>>()?;
    let (&last, outer) = digits.split_last()?;
    let (mut new, index, mut stride) = (old.clone(), source.operand(0), 1_i64);
    let mut rest = table.variable(match last {
        Variable::Dim(_) => new.push_dim(index),
        Variable::Symbol(_) => new.push_symbol(index),
    });
    for (&digit, &extent) in outer.iter().rev().zip(Basis::of(source).0.iter().rev()) {
        stride = stride.checked_mul(positive(extent)?)?;
        rest = table.subtract(rest, table.scale(table.variable(digit), stride));
    }
    let mut has_digit = false;
    for expr in &mut new.exprs {
        *expr = table.simplify(
            table.substitute(*expr, |it| if it == last { rest } else { table.variable(it) }),
        );
        table.for_each_variable(*expr, |variable| has_digit |= digits.contains(&variable));
    }
    (!has_digit).then_some(new)
}

/// Consecutive results of one `delinearize` that a `linearize` joins by the same extents.
struct Run {
    source: Op,
    results: Range<usize>,
    digits: Range<usize>,
}

fn run_from(site: &Site<'_>, joined_by: &[Option<Extent>], start: usize) -> Option<Run> {
    let digits = &site.view().group(0)[start..];
    let source = site.producer(digits[0], Affine::Delinearize)?;
    if source.result_types().len() > MOST_DIGITS_REJOINED {
        return None;
    }
    let (first, Basis(cut_by)) = (site.body.position_among_siblings(digits[0])?, Basis::of(source));
    let is_unbounded =
        first == 0 && (start == 0 || (cut_by[0].is_none() && is_disjoint(site.view())));
    if cut_by[first] != joined_by[start] && !is_unbounded {
        return None;
    }
    let made = site.body.results(source.op).zip(cut_by.iter().copied()).skip(first + 1);
    let used = digits.iter().copied().zip(joined_by[start..].iter().copied()).skip(1);
    let length = 1 + made.zip(used).take_while(|(made, used)| made == used).count();
    let fits = |extents: &[Option<Extent>]| {
        extents.iter().filter_map(|&it| positive(it)).try_fold(1, i64::checked_mul).is_some()
    };
    (length > 1 && fits(&joined_by[start..start + length]) && fits(&cut_by[first..first + length]))
        .then_some(Run {
            source: source.op,
            results: first..first + length,
            digits: start..start + length,
        })
}

/// The product of some extents, or none if the first is missing.
fn product(builder: &mut Builder<'_>, extents: &[Option<Extent>]) -> Option<Extent> {
    let (table, extents) =
        (&builder.context.affine, extents.iter().copied().collect::<Option<Vec<_>>>()?);
    let expr = (0..extents.len() as u32)
        .fold(table.constant(1), |product, it| table.multiply(product, table.symbol(it)));
    Some(folded_apply(builder, expr, &extents))
}

/// `a, b, c = delinearize x into (2, 3, 5); linearize [b, c, y] by (3, 5, 7)`
/// `--> a, bc = delinearize x into (2, 15); linearize [bc, y] by (15, 7)`
pub fn rejoin_cut_digits(site: &mut Site<'_>) -> Option<Change> {
    let (Basis(mut joined_by), is_disjoint) = (Basis::of(site.view()), is_disjoint(site.view()));
    if joined_by.len() > MOST_DIGITS_REJOINED {
        return None;
    }
    let run = (0..joined_by.len()).find_map(|start| run_from(site, &joined_by, start))?;
    let (merged, shared_extent) = merge_results(site, &run, &joined_by[run.digits.clone()]);
    let mut digits = site.view().group(0).to_vec();
    let mut builder = site.builder();
    let extent = shared_extent.or_else(|| product(&mut builder, &joined_by[run.digits.clone()]));
    digits.splice(run.digits.clone(), [merged]);
    joined_by.splice(run.digits, [extent]);
    Some(Change::Replace(join(&mut builder, &digits, &joined_by, is_disjoint)))
}

/// The one digit that the results of a run make, and its extent if the `linearize` can share that.
/// Other users get the results by cutting the digit again.
fn merge_results(
    site: &mut Site<'_>,
    run: &Run,
    joined_by: &[Option<Extent>],
) -> (Value, Option<Extent>) {
    let source = site.view().at(run.source);
    let (Basis(mut cut_by), index) = (Basis::of(source), source.operand(0));
    if run.results.len() == cut_by.len() {
        return (index, None);
    }
    let parts = cut_by[run.results.clone()].to_vec();
    // Only the outermost extents can differ, and that of the `linearize` need not be a true bound.
    let is_promised = is_disjoint(site.view()) && positive(joined_by[0]).is_some_and(|it| it > 1);
    let is_shared = parts == joined_by || joined_by[0].is_none() || is_promised;
    let mut builder = Builder::before(site.context, site.body, run.source);
    let extent = product(&mut builder, if is_shared { joined_by } else { &parts });
    cut_by.splice(run.results.clone(), [extent]);
    let mut digits = cut(&mut builder, index, &cut_by);
    let merged = digits[run.results.start];
    digits.splice(run.results.start..=run.results.start, cut(&mut builder, merged, &parts));
    for (old, new) in site.body.results(run.source).zip(digits) {
        site.body.replace_all_uses(old, new);
    }
    (merged, extent.filter(|_| is_shared))
}
