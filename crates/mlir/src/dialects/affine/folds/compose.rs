//! Brings a map and its operands to a normal form: the `affine.apply` operations that feed it are
//! folded in, and its variables are distinct, used, not constant, and symbols where they can be.

use foldwright_ir::{Opcode, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::affine::{AffineExpr, AffineTable, BinaryOp, Variable, Visit};
use crate::dialects::Affine;
use crate::dialects::affine::{Application, Applied, Extent, MAP, Role, Roles};
use crate::model::{Builder, Draft, OpRef};

/// Producers that are further away than this are on a cycle, or have yet to be composed themselves.
const DEEPEST_CHAIN: usize = 12;
/// Copying larger expressions along a chain would make it quadratic.
const LARGEST_COPIED: u32 = 128;

/// Composes, tidies and simplifies. `user` is any operation of the body.
pub fn normalize(user: OpRef<'_>, applied: &Application) -> Application {
    let mut applied = tidy(user, compose(user, applied).as_ref().unwrap_or(applied));
    applied.exprs.iter_mut().for_each(|expr| *expr = user.context.affine.simplify(*expr));
    applied
}

/// Whether it is plain to see that [`normalize`] would change nothing, as is so for most maps.
#[inline]
pub(super) fn is_normal(user: OpRef<'_>, applied: Applied<'_>) -> bool {
    const MOST_COMPARED: usize = 8;
    let stays = |(index, &value): (usize, &Value)| {
        let is_folded_in =
            |op| user.body.opcode(op) == Opcode::Constant || user.at(op).is(Affine::Apply);
        let other_side = if index < applied.data.dims as usize { Role::Symbol } else { Role::Dim };
        !user.body.defining_op(value).is_some_and(is_folded_in)
            && applied.operands[..index].iter().all(|&earlier| earlier != value)
            && Roles::glance(user, value) != other_side
    };
    applied.operands.len() <= MOST_COMPARED
        && user.context.affine.is_plain(applied.map)
        && applied.operands.iter().enumerate().all(stays)
}

/// The value of `expr`, in which symbol `n` stands for `operands[n]`. It is a new `affine.apply`
/// only if it is neither a number nor a value that exists.
pub fn folded_apply(builder: &mut Builder<'_>, expr: AffineExpr, operands: &[Extent]) -> Extent {
    let (context, mut applied) = (builder.context, Application::default());
    let table = &context.affine;
    let mut leaf = |operand: &Extent| match *operand {
        Extent::Static(number) => table.constant(number),
        Extent::Dynamic(value) => table.variable(applied.push_symbol(value)),
    };
    let leaves: Vec<AffineExpr> = operands.iter().map(&mut leaf).collect();
    applied.exprs.push(table.substitute(expr, |variable| leaves[variable.input_index(0)]));
    let user = builder.body.first_op(builder.body.entry()).map(|op| context.op(builder.body, op));
    let applied = user.map_or(applied.clone(), |user| tidy(user, &normalize(user, &applied)));
    match (table.as_constant(applied.exprs[0]), table.as_variable(applied.exprs[0])) {
        (Some(number), _) => Extent::Static(number),
        (_, Some(variable)) => Extent::Dynamic(applied.value(variable)),
        _ => {
            let operands: Vec<Value> = applied.operands().collect();
            let draft = Draft::new(Affine::Apply, &operands, &[Type::INDEX]);
            Extent::Dynamic(builder.value(draft.property(MAP, applied.map_attr(context))))
        }
    }
}

/// The `affine.apply` that defines `value`, if there is one.
pub fn apply_of(user: OpRef<'_>, value: Value) -> Option<OpRef<'_>> {
    Some(user.at(user.body.defining_op(value)?)).filter(|op| op.is(Affine::Apply))
}

/// What to put in the place of `value`, if it is worth it. A large expression is only ever moved,
/// from the start of a chain to its end.
fn producer(user: OpRef<'_>, value: Value) -> Option<Application> {
    let (apply, table) = (apply_of(user, value)?, &user.context.affine);
    let map = table.map_data(user.context.as_map(apply.property(MAP)?)?);
    let is_moved = || {
        let feeds_apply =
            |result| user.body.sole_user(result).is_some_and(|op| user.at(op).is(Affine::Apply));
        user.body.has_one_use(value)
            && !user.body.first_result(user.op).is_some_and(feeds_apply)
            && apply.operands().iter().all(|&operand| apply_of(user, operand).is_none())
    };
    let is_small =
        table.size(map.results[0]) <= LARGEST_COPIED && map.inputs() <= LARGEST_COPIED as usize;
    let is_tidy = || Applied::sole(apply).is_some_and(|it| is_normal(user, it));
    let inner = (is_small || is_moved()).then(|| Application::of(apply))?;
    Some(if is_tidy() { inner } else { tidy(user, &inner) })
}

/// `apply(f, apply(g, x)) --> apply(f . g, x)`, unless there is nothing to compose or no end to it.
fn compose(user: OpRef<'_>, original: &Application) -> Option<Application> {
    let table = &user.context.affine;
    let size = |applied: &Application| {
        applied.exprs.iter().map(|&it| u64::from(table.size(it))).sum::<u64>()
    };
    let (mut composed, mut parts) = (None, size(original));
    for _ in 0..DEEPEST_CHAIN {
        let outer: &Application = composed.as_ref().unwrap_or(original);
        let producers: SmallVec<[_; 2]> = outer
            .operands()
            .enumerate()
            .filter_map(|(at, value)| Some((at, producer(user, value)?)))
            .collect();
        if producers.is_empty() {
            return composed;
        }
        parts += producers.iter().map(|(_, inner)| size(inner)).sum::<u64>();
        let next = substitute_producers(table, outer, &producers);
        if AffineTable::is_much_larger(size(&next), parts) || is_spoiled(table, outer, &next) {
            return None;
        }
        composed = Some(next);
    }
    None
}

/// Puts each producer's expression in the place of an operand. Its operands go after those that stay.
fn substitute_producers(
    table: &AffineTable,
    outer: &Application,
    producers: &[(usize, Application)],
) -> Application {
    let (mut merged, dims) = (Application::default(), outer.dims.len());
    let mut replacements: SmallVec<[_; 8]> =
        smallvec![table.constant(0); dims + outer.symbols.len()];
    for (index, value) in outer.operands().enumerate() {
        if producers.binary_search_by_key(&index, |(at, _)| *at).is_err() {
            let variable =
                if index < dims { merged.push_dim(value) } else { merged.push_symbol(value) };
            replacements[index] = table.variable(variable);
        }
    }
    for (index, inner) in producers {
        replacements[*index] = adopt(table, &mut merged, inner)[0];
    }
    let replaced =
        |&expr| table.substitute(expr, |variable| replacements[variable.input_index(dims as u32)]);
    merged.exprs = outer.exprs.iter().map(replaced).collect();
    merged
}

/// Gives `outer` the operands of `inner` too, and answers the expressions of `inner` over them.
pub fn adopt(
    table: &AffineTable,
    outer: &mut Application,
    inner: &Application,
) -> SmallVec<[AffineExpr; 4]> {
    let (dims, symbols) = (outer.dims.len() as u32, outer.symbols.len() as u32);
    outer.dims.extend_from_slice(&inner.dims);
    outer.symbols.extend_from_slice(&inner.symbols);
    let shifted = |variable| match variable {
        Variable::Dim(position) => table.dim(dims + position),
        Variable::Symbol(position) => table.symbol(symbols + position),
    };
    inner.exprs.iter().map(|&expr| table.substitute(expr, shifted)).collect()
}

/// Whether a rewrite made a product of dimensions, which cannot be read back, or a divisor that is
/// a dimension or a number below one, which cannot be lowered.
fn is_spoiled(table: &AffineTable, before: &Application, after: &Application) -> bool {
    let is_proper = |&expr: &AffineExpr| {
        let visit = |expr, node| match node {
            Visit::Binary(op, (_, true), (right, true)) => {
                let is_bad_divisor =
                    op != BinaryOp::Mul && table.as_constant(right).is_some_and(|it| it < 1);
                (expr, op == BinaryOp::Add || (table.is_symbolic(right) && !is_bad_divisor))
            }
            node => (expr, !matches!(node, Visit::Binary(..))),
        };
        table.reduce(expr, visit).1
    };
    let mut pairs = before.exprs.iter().zip(&after.exprs);
    pairs.any(|(old, new)| old != new && !table.is_pure(*old) && !is_proper(new))
}

/// Drops unused operands, merges equal ones, folds constant ones, and makes each that is left a
/// symbol if it can be one, and a dimension if it must be one.
pub fn tidy(user: OpRef<'_>, applied: &Application) -> Application {
    let is_sound = |tidied: &Application| !is_spoiled(&user.context.affine, applied, tidied);
    let attempt = |folds_constants| Some(renumber(user, applied, folds_constants)).filter(is_sound);
    attempt(true).or_else(|| attempt(false)).unwrap_or_else(|| applied.clone())
}

/// An operand that some expression uses.
#[derive(Clone, Copy)]
struct Operand {
    index: usize,
    value: Value,
    was_dim: bool,
    is_dim: bool,
}

fn used_operands(user: OpRef<'_>, applied: &Application) -> SmallVec<[Operand; 8]> {
    let dims = applied.dims.len();
    let mut is_used: SmallVec<[bool; 16]> = smallvec![false; dims + applied.symbols.len()];
    for &expr in &applied.exprs {
        user.context
            .affine
            .for_each_variable(expr, |variable| is_used[variable.input_index(dims as u32)] = true);
    }
    let describe = |(index, value)| {
        let (was_dim, role) = (index < dims, Roles::glance(user, value));
        Operand {
            index,
            value,
            was_dim,
            is_dim: role == Role::Dim || (role == Role::Neither && was_dim),
        }
    };
    applied.operands().enumerate().filter(|&(index, _)| is_used[index]).map(describe).collect()
}

fn renumber(user: OpRef<'_>, old: &Application, folds_constants: bool) -> Application {
    let (table, count) = (&user.context.affine, old.dims.len() + old.symbols.len());
    let constant = |value| user.context.constant_i64(user.body, value).filter(|_| folds_constants);
    let mut used = used_operands(user, old);
    // Most maps are tidy and short, and can be seen to be without building anything.
    let stays = |it: &Operand| {
        let is_first = used[..it.index].iter().all(|earlier| earlier.value != it.value);
        it.is_dim == it.was_dim && is_first && constant(it.value).is_none()
    };
    if used.len() == count && !used.spilled() && used.iter().all(stays) {
        return old.clone();
    }
    // An operand that changes sides goes after those that were there.
    used.sort_by_key(|it| it.is_dim != it.was_dim);
    let (mut new, mut variables) = (Application::default(), FxHashMap::default());
    let mut replacements: SmallVec<[Option<AffineExpr>; 8]> = smallvec![None; count];
    for Operand { index, value, is_dim, .. } in used {
        let make = || match constant(value) {
            Some(number) => table.constant(number),
            None if is_dim => table.variable(new.push_dim(value)),
            None => table.variable(new.push_symbol(value)),
        };
        replacements[index] = Some(*variables.entry((value, is_dim)).or_insert_with(make));
    }
    if (&new.dims, &new.symbols) == (&old.dims, &old.symbols) {
        return old.clone();
    }
    let dims = old.dims.len() as u32;
    let replacement =
        |variable: Variable| replacements[variable.input_index(dims)].expect("it is used");
    new.exprs = old.exprs.iter().map(|&expr| table.substitute(expr, replacement)).collect();
    new
}
