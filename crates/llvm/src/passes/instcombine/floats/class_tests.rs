//! Tests of a float's class: their canonical form, and the logic of two tests.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{FloatClasses as Classes, FloatPredicate};
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Change, ClassTest, Editor, Facts, Host};

use super::bits;
use super::build::{BuildFloats, change_operand, number};
use crate::Scope;

/// How many changes of sign a test is followed through.
const MOST_SIGN_CHANGES: usize = 3;

/// The same test, of the value that is under any `fneg` and `fabs`.
fn innermost(facts: &Facts<'_>, test: ClassTest) -> ClassTest {
    (0..MOST_SIGN_CHANGES).fold(test, |test, _| facts.through_sign_change(test).unwrap_or(test))
}

/// `is_fpclass(fneg x, +zero)` --> `is_fpclass(x, -zero)`, and `is_fpclass(x, nan)` -->
/// `fcmp uno x, 0.0`. Classes that `x` cannot have leave the mask.
pub(super) fn canonical_class_test(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let written = facts.class_test(facts.body.result(op))?;
    let mut test = innermost(&facts, written);
    if test == written {
        if let Some(value) = as_comparison(scope, editor, test) {
            return Some(Change::Replace(value));
        }
        test.if_true &= editor.facts().float_classes(test.subject);
    }
    if test == written {
        return None;
    }
    change_operand(scope, editor.body, op, 0, test.subject);
    editor.body.set_operand(op, 1, scope.context.int_of(Type::I32, test.if_true.bits().into()));
    Some(Change::Updated)
}

/// Builds the comparison with zero or an infinity that an exact test comes to.
fn as_comparison(scope: Scope<'_>, editor: &mut Editor<'_, '_>, test: ClassTest) -> Option<Value> {
    // Unlike a test of the class, a comparison may raise an exception.
    editor.facts().float_kind(test.subject).filter(|_| !scope.float_environment().strict)?;
    let input = editor.facts().subnormal_mode(test.subject).input;
    let candidates = [
        (0.0, Classes::ZERO, false),
        (f64::INFINITY, Classes::POSITIVE_INFINITY, false),
        (f64::NEG_INFINITY, Classes::NEGATIVE_INFINITY, false),
        (f64::INFINITY, Classes::POSITIVE_INFINITY, true),
    ];
    let (predicate, bound, of_magnitude) =
        candidates.into_iter().find_map(|(bound, class, of_magnitude)| {
            let [accepted, refused] = [test.if_true, test.if_false].map(|it| {
                input.flush_classes(if of_magnitude { it.abs() } else { it }).outcomes(class)
            });
            (accepted.and(refused) == FloatPredicate::False).then_some((
                accepted,
                bound,
                of_magnitude,
            ))
        })?;
    let bound = editor.float_like(test.subject, bound);
    let compared = match of_magnitude {
        true => editor.apply(Opcode::FAbs, Flags::empty(), &[test.subject]),
        false => test.subject,
    };
    Some(editor.compare_floats(predicate, Flags::empty(), [compared, bound]))
}

/// An `and`, `or` or `xor` of two conditions, however it is written.
#[derive(Clone, Copy)]
struct Logic {
    opcode: Opcode,
    halves: [Value; 2],
    /// Whether it is a `select`, which may hide poison in the second half.
    is_lazy: bool,
}

impl Logic {
    fn of(facts: &Facts<'_>, op: Op) -> Option<Self> {
        let body = facts.body;
        // Most logic is not about floats, and is turned away here.
        let is_test = |value| match body.defining_op(value).map(|it| (it, body.opcode(it))) {
            Some((_, Opcode::FCmp | Opcode::IsFpClass)) => true,
            Some((test, Opcode::ICmp)) => {
                bits::tested_float(facts, body.operand(test, 0)).is_some()
            }
            _ => false,
        };
        is_test(body.operand(op, 0)).then_some(())?;
        let (halves, opcode) = match body.opcode(op) {
            Opcode::Select => {
                let (halves, conjunction) = facts.any_junction(body.result(op))?;
                (halves, if conjunction { Opcode::And } else { Opcode::Or })
            }
            opcode => (body.leading_operands(op), opcode),
        };
        is_test(halves[1]).then_some(Self {
            opcode,
            halves,
            is_lazy: body.opcode(op) == Opcode::Select,
        })
    }

    fn flags(self, facts: &Facts<'_>) -> [Flags; 2] {
        self.halves.map(|it| facts.definition(it).map_or(Flags::empty(), |op| facts.body.flags(op)))
    }
}

/// `(x < y) | (x == y)` --> `x <= y`, `isinf(x) | (x == 0.0)` --> `is_fpclass(x, inf | zero)`, and
/// `(x < C) & (x > -C)` --> `fabs(x) < C`.
pub(super) fn merge_float_tests(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let logic = Logic::of(&editor.facts(), op)?;
    let merged = merge_predicates(editor, logic).or_else(|| {
        logic.halves.iter().all(|&half| editor.body.has_one_use(half)).then_some(())?;
        merge_classes(scope, editor, logic).or_else(|| merge_opposite_bounds(editor, logic))
    });
    merged.map(Change::Replace)
}

fn merge_predicates(editor: &mut Editor<'_, '_>, logic: Logic) -> Option<Value> {
    let facts = editor.facts();
    let (first, operands) = facts.float_comparison(logic.halves[0])?;
    let second = match facts.float_comparison(logic.halves[1])? {
        (second, same) if same == operands => second,
        (second, [left, right]) if [right, left] == operands => second.swapped(),
        _ => return None,
    };
    let merged = FloatPredicate::from_outcomes(match logic.opcode {
        Opcode::And => first as u8 & second as u8,
        Opcode::Or => first as u8 | second as u8,
        _ => first as u8 ^ second as u8,
    });
    let own = logic.flags(&facts);
    let flags = own[0] & own[1];
    let existing = (0..2).find(|&side| [first, second][side] == merged && own[side] == flags);
    Some(
        existing.map_or_else(
            || editor.compare_floats(merged, flags, operands),
            |side| logic.halves[side],
        ),
    )
}

fn merge_classes(scope: Scope<'_>, editor: &mut Editor<'_, '_>, logic: Logic) -> Option<Value> {
    let facts = editor.facts();
    let test_of = |half| {
        let test = match facts.comparison(half) {
            Some(_) => bits::class_test(scope, &facts, half),
            None => facts.class_test(half),
        };
        test.map(|it| innermost(&facts, it))
    };
    let (one, other) = (test_of(logic.halves[0])?, test_of(logic.halves[1])?);
    let (both, neither) = (one.if_true & other.if_true, one.if_false & other.if_false);
    let just_one = one.if_true & other.if_false | one.if_false & other.if_true;
    let (if_true, if_false) = match logic.opcode {
        Opcode::And => (both, just_one | neither),
        Opcode::Or => (both | just_one, neither),
        _ => (just_one, both | neither),
    };
    (one.subject == other.subject && !if_true.intersects(if_false))
        .then(|| editor.test_classes(one.subject, if_true))
}

fn merge_opposite_bounds(editor: &mut Editor<'_, '_>, logic: Logic) -> Option<Value> {
    use FloatPredicate::{Oge, Ogt, Ole, Olt};
    let facts = editor.facts();
    let mut sides =
        [facts.float_comparison(logic.halves[0])?, facts.float_comparison(logic.halves[1])?];
    let wanted = match logic.opcode {
        Opcode::And => [Olt, Ole],
        Opcode::Or => [Ogt, Oge],
        _ => return None,
    };
    if !wanted.contains(&sides[0].0.ordered()) {
        sides.reverse();
    }
    let [(predicate, [subject, bound]), (mirrored, [same, opposite])] = sides;
    let limit = number(&facts, bound)?;
    let is_symmetric = subject == same
        && wanted.contains(&predicate.ordered())
        && mirrored == predicate.swapped()
        && number(&facts, opposite) == Some(-limit);
    is_symmetric.then_some(())?;
    let [first, second] = logic.flags(&facts);
    let flags = if logic.is_lazy { first } else { first | second };
    let bound = editor.constant(editor.body.ty(subject), Lane::Float(limit));
    let magnitude = editor.apply(Opcode::FAbs, flags, &[subject]);
    Some(editor.compare_floats(predicate, flags, [magnitude, bound]))
}
