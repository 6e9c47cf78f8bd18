//! The conditions and the right side of a rule as terms.
//!
//! This reads the expressions that the matcher's planner reads, and each operation in them has its
//! one meaning. Recursion follows the rule's text, whose depth the rule checker bounds.

use foldwright_ir::{Flags, Predicate};
use foldwright_rewrite::eval::LaneType;
use foldwright_rewrite::is_well_typed;
use foldwright_rules::{ExprId, ExprKind, PredicateBase, PredicateExpr};
use rustc_hash::FxHashMap;

use super::left::Left;
use crate::semantics::{Lane, Machine, Operation};
use crate::smt::Term;

pub(super) struct Right<'t> {
    /// That the conditions are true, and that every constant can be had.
    pub applies: Term<'t>,
    pub result: Lane<'t>,
    pub target: Machine<'t>,
    /// Whether it sets a flag with no formal meaning that no matched operation has.
    pub invents_licence: Term<'t>,
}

/// The value of an expression, and whether the matcher can work out all the constants in it.
#[derive(Clone, Copy)]
struct Worked<'t> {
    lane: Lane<'t>,
    is_known: Term<'t>,
}

impl<'t> Worked<'t> {
    fn new(bits: Term<'t>, is_known: Term<'t>) -> Self {
        Self { lane: Lane::defined(bits), is_known }
    }

    fn holds(self) -> Term<'t> {
        self.lane.bits.bit(0)
    }
}

struct Encoder<'a, 't, 'r> {
    left: &'a mut Left<'t, 'r>,
    target: Machine<'t>,
    invents_licence: Term<'t>,
    done: FxHashMap<(ExprId, Flags), Worked<'t>>,
}

impl<'t> Right<'t> {
    pub fn new(left: &mut Left<'t, '_>) -> Option<Self> {
        let (terms, rule) = (left.terms, left.rule);
        let (target, invents_licence) = (Machine::new(terms), terms.truth(false));
        let mut encoder = Encoder { left, target, invents_licence, done: FxHashMap::default() };
        let mut applies = terms.truth(true);
        for &condition in &rule.conditions {
            let condition = encoder.work(condition, Flags::empty())?;
            applies &= condition.is_known & condition.holds();
        }
        let Worked { lane: result, is_known } = encoder.work(rule.result, Flags::empty())?;
        let Encoder { target, invents_licence, .. } = encoder;
        Some(Self { applies: applies & is_known, result, target, invents_licence })
    }
}

impl<'t> Encoder<'_, 't, '_> {
    fn type_of(&self, expr: ExprId) -> LaneType {
        self.left.types[self.left.rule.exprs[expr].class]
    }

    /// `flag` is the one fast-math flag that a variable bound by `fast?` now stands for.
    fn work(&mut self, expr: ExprId, flag: Flags) -> Option<Worked<'t>> {
        if let Some(&worked) = self.done.get(&(expr, flag)) {
            return Some(worked);
        }
        let worked = self.work_anew(expr, flag)?;
        self.done.insert((expr, flag), worked);
        Some(worked)
    }

    fn work_anew(&mut self, expr: ExprId, flag: Flags) -> Option<Worked<'t>> {
        let (terms, rule, ty) = (self.left.terms, self.left.rule, self.type_of(expr));
        let always = terms.truth(true);
        let count = |number: Term<'t>, is_known: Term<'t>| {
            let held = number.zext(ty.bits());
            Worked::new(held, is_known & held.zext(number.width()).equals(number))
        };
        let truth = |holds: Term<'t>, is_known| Worked::new(holds.to_bit(), is_known);
        Some(match rule.exprs[expr].kind {
            ExprKind::Matched(register) => {
                Worked { lane: self.left.lanes[register], is_known: always }
            }
            ExprKind::Literal(literal) => {
                let (bits, fits) = self.left.literal(literal, ty);
                Worked::new(bits, fits)
            }
            ExprKind::Poison => Worked {
                lane: Lane { bits: terms.number(ty.bits(), 0), poison: always },
                is_known: always,
            },
            ExprKind::Width(class) => {
                count(terms.number(32, self.left.types[class].bits().into()), always)
            }
            ExprKind::Count(operand) => {
                self.work(operand, flag).map(|it| count(it.lane.bits, it.is_known))?
            }
            ExprKind::Resize { signed, operand } => {
                let Worked { lane, is_known } = self.work(operand, flag)?;
                Worked {
                    lane: Lane { bits: lane.bits.resize(ty.bits(), signed), ..lane },
                    is_known,
                }
            }
            ExprKind::Apply { .. } => self.apply(expr, flag)?,
            ExprKind::Ask(query, about) => {
                Worked::new(self.left.ask(query, about, ty.bits()), always)
            }
            ExprKind::HasFlags(register, group) => {
                let asked = if group == Flags::FAST && !flag.is_empty() { flag } else { group };
                let operation = self.left.operations[register].as_ref()?;
                truth(terms.all(asked.iter().map(|flag| operation.has(terms, flag))), always)
            }
            ExprKind::And(first, second) => {
                let (first, second) = (self.work(first, flag)?, self.work(second, flag)?);
                truth(
                    first.holds() & second.holds(),
                    first.is_known & first.holds().implies(second.is_known),
                )
            }
            ExprKind::Or(first, second) => {
                let (first, second) = (self.work(first, flag)?, self.work(second, flag)?);
                truth(
                    first.holds() | second.holds(),
                    first.is_known & (first.holds() | second.is_known),
                )
            }
            ExprKind::IsDefined(operand) => truth(self.work(operand, flag)?.is_known, always),
            ExprKind::IsOneOf(ref subject, ref choices) => {
                let subject = self.predicates(subject);
                let is_subject = |(choice, when): (Predicate, Term<'t>)| {
                    when & terms.any(subject.iter().filter(|it| it.0 == choice).map(|it| it.1))
                };
                truth(
                    terms.any(choices.iter().flat_map(|it| self.predicates(it)).map(is_subject)),
                    always,
                )
            }
        })
    }

    /// Each predicate that an expression may come to, and when it does.
    fn predicates(&self, expr: &PredicateExpr) -> Vec<(Predicate, Term<'t>)> {
        let bases = match expr.base {
            PredicateBase::Named(predicate) => vec![(predicate, self.left.terms.truth(true))],
            PredicateBase::Matched(register) => {
                self.left.operations[register].iter().flat_map(|it| it.predicates.clone()).collect()
            }
        };
        let stepped = |base| expr.steps.iter().fold(base, |predicate, step| step.apply(predicate));
        bases.into_iter().map(|(base, when)| (stepped(base), when)).collect()
    }

    fn apply(&mut self, expr: ExprId, flag: Flags) -> Option<Worked<'t>> {
        let (terms, rule) = (self.left.terms, self.left.rule);
        let ExprKind::Apply { opcode, flags, predicate, operands } = &rule.exprs[expr].kind else {
            return None;
        };
        let (operand, result) = (self.type_of(operands[0]), self.type_of(expr));
        if !is_well_typed(*opcode, operand, result) {
            return Some(Worked::new(terms.number(result.bits(), 0), terms.truth(false)));
        }
        let worked: Vec<Worked<'t>> =
            operands.iter().map(|&it| self.work(it, flag)).collect::<Option<_>>()?;
        let mut is_known = terms.all(worked.iter().map(|it| it.is_known));
        let mut set = Vec::new();
        for (flag, condition) in
            flags.iter().flat_map(|&(group, it)| group.iter().map(move |flag| (flag, it)))
        {
            let condition = condition
                .map_or(Some(Worked::new(terms.number(1, 1), is_known)), |it| {
                    self.work(it, flag)
                })?;
            is_known &= condition.is_known;
            // The last mention of a flag decides.
            set.retain(|&(earlier, _)| earlier != flag);
            set.push((flag, condition.holds()));
        }
        let predicates = predicate.as_ref().map(|it| self.predicates(it)).unwrap_or_default();
        let operation = Operation { opcode: *opcode, flags: set, predicates, operand, result };
        let lanes: Vec<Lane<'t>> = worked.iter().map(|it| it.lane).collect();

        self.target.flushes_subnormals = self.left.flushes(operand);
        if !rule.exprs[expr].is_constant {
            self.invents_licence |= self.invented_licence(&operation);
            return Some(Worked { lane: self.target.apply(&operation, &lanes)?, is_known });
        }
        // A constant that is poison or undefined only stops the rule.
        let before = std::mem::replace(&mut self.target.undefined, terms.truth(false));
        let lane = self.target.apply(&operation, &lanes)?;
        let is_undefined = std::mem::replace(&mut self.target.undefined, before);
        Some(Worked::new(lane.bits, is_known & !lane.poison & !is_undefined))
    }

    fn invented_licence(&self, built: &Operation<'t>) -> Term<'t> {
        let terms = self.left.terms;
        let informal = (Flags::LICENCES - Flags::NSZ) & built.opcode.allowed_flags();
        let is_matched =
            |flag| terms.any(self.left.operations.iter().flatten().map(|it| it.has(terms, flag)));
        terms.any(informal.iter().map(|flag| built.has(terms, flag) & !is_matched(flag)))
    }
}
