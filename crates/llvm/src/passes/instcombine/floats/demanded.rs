//! Drops the ways of computing a float whose results a use would make poison.

use foldwright_ir::{Flags, Op, Opcode, Use, Value};
use foldwright_num::{Float, FloatClasses as Classes};
use foldwright_rewrite::eval::classes_allowed_by;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use super::build::{change_operand, sole_source};
use super::magnitudes::excluded_by;
use crate::Scope;
use crate::fold::sole_member;
use crate::module::{AttributeKind, Slot};

/// How many operands are looked at, from the use up.
const MOST_OPERANDS: usize = 16;

/// An operand of which only some classes matter: for any other, it may as well be poison.
#[derive(Clone, Copy)]
struct Demand {
    place: Use,
    classes: Classes,
}

/// `ret nofpclass(inf) (select c, x, inf)` --> `ret x`.
pub(super) fn drop_excluded_classes(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let excluded = excluded_by(Some(scope.attributes(Slot::Result).get(AttributeKind::NoFpClass)?));
    let facts = editor.facts();
    facts.float_kind(*facts.body.operands(op).first()?)?;
    let mut demands: SmallVec<[Demand; MOST_OPERANDS]> =
        smallvec![Demand { place: Use { user: op, index: 0 }, classes: !excluded }];
    let (found, Use { user, index }, value) = (0..MOST_OPERANDS).find_map(|at| {
        let demand = *demands.get(at)?;
        let found = simpler_operand(scope, &facts, demand);
        demands.extend(demands_on_operands(scope, &facts, demand).into_iter().flatten());
        found.map(|(place, value)| (at, place, value))
    })?;
    change_operand(scope, editor.body, user, index, value);
    // What lies between now gives other values, or poison, in the classes that do not matter.
    let between = demands[1..=found].iter().map(|it| it.place.user).chain([user]);
    for changed in between.filter(|&it| it != op) {
        scope.drop_undefined_behaviour_annotations(editor.body, changed);
        editor.body.kill_records(editor.body.result(changed));
    }
    Some(Change::Updated)
}

/// The classes that matter in what an operation computes, before its flags apply.
fn before_flags(flags: Flags, classes: Classes) -> Classes {
    classes_allowed_by(flags)
        & if flags.contains(Flags::NSZ) { classes.with_either_zero() } else { classes }
}

/// An operand, and a value that serves there as well.
fn simpler_operand(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    Demand { place, classes }: Demand,
) -> Option<(Use, Value)> {
    let body = facts.body;
    let value = body.operand(place.user, place.index);
    if let Some(only) = sole_member(scope, body.ty(value), facts.float_classes(value) & classes) {
        return (!scope.context.is_poison(value) && only != value).then_some((place, only));
    }
    let op = facts.definition(value)?;
    let classes = before_flags(body.flags(op), classes);
    match body.opcode(op) {
        Opcode::Select => {
            let useless = (1..3)
                .find(|&arm| !facts.float_classes(body.operand(op, arm)).intersects(classes))?;
            Some((place, body.operand(op, 3 - useless)))
        }
        Opcode::CopySign if body.has_one_use(value) && !classes.intersects(Classes::NAN) => {
            let one = Float::one(facts.float_kind(value)?);
            let sign = scope.context.float(one.with_sign(classes.sign_of_numbers()?));
            let sign = scope.context.splat(body.ty(value), sign);
            (!body.operand(op, 1).is_constant()).then_some((Use { user: op, index: 1 }, sign))
        }
        _ => None,
    }
}

/// What the demand on a value of one use comes to for its operands.
fn demands_on_operands(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    Demand { place, classes }: Demand,
) -> [Option<Demand>; 2] {
    let Some(op) = sole_source(facts, facts.body.operand(place.user, place.index)) else {
        return [None; 2];
    };
    let classes = before_flags(facts.body.flags(op), classes);
    let demand = |index, classes| Some(Demand { place: Use { user: op, index }, classes });
    match facts.body.opcode(op) {
        Opcode::Select => [demand(1, classes), demand(2, classes)],
        Opcode::FNeg => [demand(0, classes.negated()), None],
        Opcode::FAbs => [demand(0, classes.before_abs()), None],
        Opcode::CopySign => [demand(0, classes.with_either_sign()), None],
        Opcode::Call if scope.intrinsic_name(facts.body, op) == Some("arithmetic.fence") => {
            [demand(0, classes), None]
        }
        _ => [None; 2],
    }
}
