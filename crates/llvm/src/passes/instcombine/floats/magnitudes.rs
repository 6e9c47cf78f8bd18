//! Selects and copied signs that come to a magnitude.

use foldwright_ir::{Flags, Op, Opcode, Use, Value};
use foldwright_num::FloatClasses as Classes;
use foldwright_rewrite::eval::{Lane, classes_allowed_by};
use foldwright_rewrite::{Change, Editor, Facts};

use super::bits::sign_test;
use super::build::{BuildFloats, change_operand, is_number, number};
use crate::Scope;
use crate::module::{Attribute, AttributeKind, Slot};

/// `select (test of x), -x, x`, with the arms in either order.
struct SignChoice {
    subject: Value,
    /// An `fneg`, or a subtraction from zero.
    negation: Op,
    condition: Op,
    /// The classes for which the negation may be chosen.
    negated: Classes,
    /// The classes for which the subject may be chosen.
    kept: Classes,
}

impl SignChoice {
    fn of(facts: &Facts<'_>, select: Op) -> Option<Self> {
        let [condition, if_true, if_false] = facts.body.leading_operands(select);
        let negation_of = |arm, subject| {
            let op = facts.definition(arm)?;
            match (facts.body.opcode(op), facts.body.operands(op)) {
                (Opcode::FNeg, &[source]) => source == subject,
                (Opcode::FSub, &[zero, source]) => source == subject && is_number(facts, zero, 0.0),
                _ => false,
            }
            .then_some((op, subject))
        };
        let (negation, subject) =
            negation_of(if_true, if_false).or_else(|| negation_of(if_false, if_true))?;
        let test = facts.class_test(condition).filter(|it| it.subject == subject)?;
        let (negated, kept) = if subject == if_false {
            (test.if_true, test.if_false)
        } else {
            (test.if_false, test.if_true)
        };
        Some(Self { subject, negation, condition: facts.definition(condition)?, negated, kept })
    }

    /// The classes for which the result must have another sign than this.
    fn exceptions(&self, facts: &Facts<'_>, negative: bool) -> Classes {
        let body = facts.body;
        let wanted = if negative { Classes::NEGATIVE } else { Classes::POSITIVE };
        let mut negated = self.negated - wanted.negated();
        if body.opcode(self.negation) == Opcode::FSub {
            // It gives a NaN any sign, and either zero a clear one.
            negated -= Classes::NAN | Classes::ZERO;
            negated |= self.negated & if negative { Classes::ZERO } else { Classes::empty() };
        }
        let mut all =
            (negated - unspecified_signs(body.flags(self.negation))) | (self.kept - wanted);
        match body.opcode(self.condition) {
            // The sign bit sorts NaNs as it sorts numbers.
            Opcode::ICmp if all == Classes::NAN => all = Classes::empty(),
            _ => all &= classes_allowed_by(body.flags(self.condition)),
        }
        all
    }
}

/// The classes of results whose sign these flags leave open.
fn unspecified_signs(flags: Flags) -> Classes {
    let mut classes = !classes_allowed_by(flags);
    classes.set(Classes::ZERO, flags.contains(Flags::NSZ));
    classes
}

/// The classes that an attribute makes poison.
pub(super) fn excluded_by(attribute: Option<&Attribute>) -> Classes {
    match attribute {
        Some(&Attribute::Number(_, mask)) => Classes::from_mask(mask),
        _ => Classes::empty(),
    }
}

/// Among zeros and NaNs, those whose sign makes no difference to a use.
fn ignored_signs(scope: Scope<'_>, facts: &Facts<'_>, Use { user, index }: Use) -> Classes {
    use Opcode::*;
    let body = facts.body;
    let both = Classes::NAN | Classes::ZERO;
    let if_excluded = |attribute| match excluded_by(attribute).contains(Classes::NAN) {
        true => Classes::NAN,
        false => Classes::empty(),
    };
    match body.opcode(user) {
        Ret => if_excluded(scope.attributes(Slot::Result).get(AttributeKind::NoFpClass)),
        Call | Invoke if index < scope.module.arguments(body, user).len() => {
            if_excluded(scope.module.call_attribute(
                body,
                user,
                Slot::Parameter(index),
                AttributeKind::NoFpClass,
            ))
        }
        FCmp | FpToSi | FpToUi | FpToSiSat | FpToUiSat | FAbs => both,
        CopySign if index == 0 => both,
        IsFpClass => {
            let test = facts.class_test(body.result(user));
            let is_even = test.is_some_and(|it| it.if_true.with_either_zero() == it.if_true);
            if is_even { both } else { Classes::NAN }
        }
        FNeg | CopySign | Select => unspecified_signs(body.flags(user)) & both,
        opcode if opcode.is_lane_wise() && opcode.allowed_flags() == Flags::FAST => {
            unspecified_signs(body.flags(user)) & both | Classes::NAN
        }
        _ => Classes::empty(),
    }
}

/// `select (x > 0.0), x, (fneg nnan x)` --> `select nnan ...`, since a NaN would choose the poison.
pub(super) fn select_without_nans(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let (facts, flags) = (editor.facts(), editor.body.flags(op));
    let choice = SignChoice::of(&facts, op).filter(|_| !flags.contains(Flags::NNAN))?;
    let holds = facts.body.opcode(choice.negation) == Opcode::FNeg
        && facts.body.flags(choice.negation).contains(Flags::NNAN)
        && !choice.kept.intersects(Classes::NAN);
    holds.then_some(())?;
    editor.body.set_flags(op, flags | Flags::NNAN);
    Some(Change::Updated)
}

/// `select (x <= 0.0), (0.0 - x), x` --> `fabs x`, where the signs of zeros and NaNs allow it.
pub(super) fn select_as_magnitude(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let choice = SignChoice::of(&facts, op)?;
    let (flags, result) = (facts.body.flags(op), facts.body.result(op));
    let mut matter = facts.float_classes(choice.subject) - unspecified_signs(flags);
    if let Some(only) = facts.body.uses(result).next().filter(|_| facts.body.has_one_use(result)) {
        matter -= ignored_signs(scope, &facts, only);
    }
    let negative =
        [false, true].into_iter().find(|&it| !choice.exceptions(&facts, it).intersects(matter))?;
    editor.body.kill_records(result);
    Some(Change::Replace(with_sign(editor, choice.subject, negative, flags)))
}

fn with_sign(editor: &mut Editor<'_, '_>, value: Value, negative: bool, flags: Flags) -> Value {
    let magnitude = editor.apply(Opcode::FAbs, flags, &[value]);
    if negative { editor.apply(Opcode::FNeg, flags, &[magnitude]) } else { magnitude }
}

/// `select (sign bit of x), -C, C` --> `copysign(C, x)`.
pub(super) fn select_as_copied_sign(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let [condition, if_true, if_false] = facts.body.leading_operands(op);
    let first = number(&facts, if_true).filter(|&it| number(&facts, if_false) == Some(-it))?;
    let ty = facts.body.result_type(op);
    let (mut sign, is_set) = sign_test(&facts, condition).filter(|it| facts.body.ty(it.0) == ty)?;
    facts.body.has_one_use(condition).then_some(())?;
    if is_set != first.is_negative() {
        sign = editor.apply(Opcode::FNeg, Flags::empty(), &[sign]);
    }
    let size = editor.constant(ty, Lane::Float(first.abs()));
    Some(Change::Replace(editor.apply(Opcode::CopySign, Flags::empty(), &[size, sign])))
}

/// `copysign(x, fabs y)` --> `fabs x`, and `copysign(-1.0, y)` --> `copysign(1.0, y)`.
pub(super) fn copy_known_sign(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let ([size, sign], flags) = (facts.body.leading_operands(op), facts.body.flags(op));
    if let Some(negative) = facts.float_sign(sign) {
        return Some(Change::Replace(with_sign(editor, size, negative, flags)));
    }
    let negative = number(&facts, size).filter(|it| it.is_negative())?;
    let size = editor.constant(editor.body.ty(size), Lane::Float(negative.abs()));
    change_operand(scope, editor.body, op, 0, size);
    Some(Change::Updated)
}
