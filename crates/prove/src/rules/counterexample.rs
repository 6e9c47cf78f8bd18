//! Words a counterexample to a rule.

use std::fmt::Write;

use foldwright_ir::Predicate;
use foldwright_num::Int;
use foldwright_rewrite::eval::LaneType;
use foldwright_rules::{PatternKind, Register};
use rustc_hash::FxHashMap;

use super::Claim;
use crate::semantics::{Lane, value_text};
use crate::smt::Term;

/// The terms whose values a counterexample shows.
pub(super) fn watched<'t>(claim: &Claim<'t, '_>) -> Vec<Term<'t>> {
    let Claim { left, right } = claim;
    let lanes = left.lanes.iter().chain([&right.result]).flat_map(|lane| [lane.bits, lane.poison]);
    let operations = left.operations.iter().flatten();
    let flags = operations.clone().flat_map(|it| it.flags.iter().map(|it| it.1));
    let predicates = operations.flat_map(|it| it.predicates.iter().map(|it| it.1));
    let others = [right.target.undefined, right.invents_licence];
    let flushes = left.types.iter().map(|&ty| left.flushes(ty));
    lanes
        .chain(flags)
        .chain(predicates)
        .chain(left.answers.iter().map(|it| it.2))
        .chain(others)
        .chain(flushes)
        .collect()
}

struct Case<'a, 't, 'r> {
    claim: &'a Claim<'t, 'r>,
    values: FxHashMap<Term<'t>, Int>,
}

impl<'t> Case<'_, 't, '_> {
    fn holds(&self, truth: Term<'t>) -> bool {
        self.values[&truth].is_one()
    }

    fn lane(&self, lane: Lane<'t>, ty: LaneType) -> String {
        if self.holds(lane.poison) {
            "poison".into()
        } else {
            value_text(&self.values[&lane.bits], ty)
        }
    }

    fn matched(&self, register: Register) -> String {
        self.lane(self.claim.left.lanes[register], self.claim.left.type_of(register))
    }

    /// A part of the left side by its name, or else spelled out.
    fn part(&self, register: Register) -> String {
        let rule = self.claim.left.rule;
        match (rule.names.iter().find(|it| it.1 == register), &rule.patterns[register].kind) {
            (Some((name, _)), _) => name.to_string(),
            (_, PatternKind::Same(first)) => self.part(*first),
            _ => self.spelled(register),
        }
    }

    /// An operation with the flags and the predicate that it has in this case, or a value.
    fn spelled(&self, register: Register) -> String {
        let left = &self.claim.left;
        let Some(operation) = &left.operations[register] else { return self.matched(register) };
        let set = operation.flags.iter().filter(|it| self.holds(it.1));
        let flags: Vec<_> =
            set.flat_map(|it| it.0.iter_names()).map(|it| it.0.to_lowercase()).collect();
        let flags =
            if flags.is_empty() { String::new() } else { format!("<{}>", flags.join(", ")) };
        let predicate =
            operation.predicates.iter().filter(|it| self.holds(it.1)).map(|it| match it.0 {
                Predicate::Int(predicate) => predicate.name().to_owned(),
                Predicate::Float(predicate) => predicate.name().to_owned(),
            });
        let arguments: Vec<_> =
            predicate.chain(left.rule.operands_of(register).map(|it| self.part(it))).collect();
        format!("{}{flags}({})", operation.opcode.name(), arguments.join(", "))
    }

    fn right_side(&self) -> String {
        let Claim { left, right } = self.claim;
        if self.holds(right.target.undefined) {
            "has undefined behaviour".into()
        } else if self.holds(right.invents_licence) {
            "sets a fast-math flag that no matched operation has".into()
        } else {
            format!("gives {}", self.lane(right.result, left.type_of(0)))
        }
    }
}

/// A line for each input and each answer, and one for each side.
pub(super) fn describe<'t>(
    claim: &Claim<'t, '_>,
    watched: &[Term<'t>],
    values: Vec<Int>,
) -> String {
    let (left, mut text) = (&claim.left, String::new());
    let case = Case { claim, values: watched.iter().copied().zip(values).collect() };
    for (name, register) in &left.rule.names {
        let made =
            left.operations[*register].as_ref().map(|_| format!("{} = ", case.spelled(*register)));
        let _ =
            writeln!(text, "  {name} = {}{}", made.unwrap_or_default(), case.matched(*register));
    }
    for &(query, [first, second], answer) in &left.answers {
        let other =
            if first == second { String::new() } else { format!(", {}", case.part(second)) };
        let value = value_text(&case.values[&answer], LaneType::Int(answer.width()));
        let _ = writeln!(text, "  {}({}{other}) = {value}", query.name(), case.part(first));
    }
    if left.types.iter().any(|&ty| case.holds(left.flushes(ty))) {
        text += "  the function takes subnormal operands for zero; see keeps_subnormals\n";
    }
    let _ = writeln!(text, "  the left side, {}, gives {}", case.spelled(0), case.matched(0));
    let _ = writeln!(text, "  the right side {}", case.right_side());
    text
}
