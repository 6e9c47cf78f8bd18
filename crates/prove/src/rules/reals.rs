//! Checks an algebraic rule over the reals, where each operation is exact.
//!
//! Recursion follows the rule's text, whose depth the rule checker bounds.

use std::cmp::Ordering;

use foldwright_ir::{Opcode, Predicate};
use foldwright_num::{Float, FloatKind};
use foldwright_rules::{
    Domain, ExprId, ExprKind, Literal, PatternKind, PredicateBase, Register, Rule,
};

use super::{Claim, Flaw, Standing, Verdict, types};
use crate::smt::{Answer, Format, Solver, SolverError, Sort, Term, Terms};

pub(super) fn check(rule: &Rule, solver: &mut Solver) -> Result<Verdict, SolverError> {
    if !can_apply(rule, solver)? {
        return Ok(Err(Flaw::NeverApplies));
    }
    let standing = |holds_over_reals| Ok(Ok(Standing::Algebraic { holds_over_reals }));
    let terms = Terms::default();
    let (assumed, numbers) = (terms.truth(true), vec![None; rule.patterns.len()]);
    let mut reals = Reals { terms: &terms, rule, numbers, assumed, has_skipped_condition: false };
    let Some(sides) = reals.matched(0).zip(reals.number(rule.result)) else {
        return standing(false);
    };
    rule.conditions.iter().for_each(|&condition| reals.assume(condition));
    let differ = reals.assumed & sides.0.differs(sides.1);
    match solver.solve(differ, &[])? {
        Answer::Impossible => standing(true),
        Answer::Possible(_) if !reals.has_skipped_condition => {
            Ok(Err(Flaw::Wrong(reals.describe(solver, differ, sides)?)))
        }
        _ => standing(false),
    }
}

fn can_apply(rule: &Rule, solver: &mut Solver) -> Result<bool, SolverError> {
    for types in
        types::by_level(rule).into_iter().flatten().flat_map(|(_, assignments)| assignments)
    {
        let terms = Terms::default();
        let Some(claim) = Claim::new(&terms, rule, &types) else { return Ok(true) };
        if solver.solve(claim.can_apply(), &[])? != Answer::Impossible {
            return Ok(true);
        }
    }
    Ok(false)
}

struct Reals<'t, 'r> {
    terms: &'t Terms,
    rule: &'r Rule,
    /// By register.
    numbers: Vec<Option<Term<'t>>>,
    /// That the conditions hold, no divisor is zero, and no root is of a negative number.
    assumed: Term<'t>,
    /// Whether a condition says what the reals cannot, so that a counterexample may be false.
    has_skipped_condition: bool,
}

impl<'t> Reals<'t, '_> {
    fn literal(&self, literal: Literal) -> Option<Term<'t>> {
        let Literal::Float(number) = literal else { return None };
        let size = self.terms.named(&format!("{:.30}", number.abs()), &[], Sort::Real);
        number
            .is_finite()
            .then(|| if number < 0.0 { self.terms.named("-", &[size], Sort::Real) } else { size })
    }

    fn matched(&mut self, register: Register) -> Option<Term<'t>> {
        let (rule, pattern) = (self.rule, &self.rule.patterns[register]);
        (rule.classes[pattern.class].domain == Domain::Float).then_some(())?;
        self.numbers[register] = match pattern.kind {
            PatternKind::Same(first) => self.numbers[first],
            PatternKind::Constant { literal: Some(literal), .. } => self.literal(literal),
            PatternKind::Any | PatternKind::Constant { .. } => {
                Some(self.terms.variable(Sort::Real))
            }
            PatternKind::Operation { opcode, .. } => {
                let operands: Vec<_> =
                    rule.operands_of(register).map(|it| self.matched(it)).collect::<Option<_>>()?;
                self.apply(opcode, &operands)
            }
        };
        self.numbers[register]
    }

    fn number(&mut self, expr: ExprId) -> Option<Term<'t>> {
        match &self.rule.exprs[expr].kind {
            ExprKind::Matched(register) => self.numbers[*register],
            ExprKind::Literal(literal) => self.literal(*literal),
            ExprKind::Apply { opcode, operands, .. } => {
                let operands: Vec<_> =
                    operands.iter().map(|&it| self.number(it)).collect::<Option<_>>()?;
                self.apply(*opcode, &operands)
            }
            _ => None,
        }
    }

    fn less(&self, left: Term<'t>, right: Term<'t>) -> Term<'t> {
        self.terms.named("<", &[left, right], Sort::Bool)
    }

    fn apply(&mut self, opcode: Opcode, operands: &[Term<'t>]) -> Option<Term<'t>> {
        let (terms, zero) = (self.terms, self.literal(Literal::Float(0.0))?);
        let real = |name, operands: &[Term<'t>]| terms.named(name, operands, Sort::Real);
        Some(match (opcode, operands) {
            (Opcode::FAdd, _) => real("+", operands),
            (Opcode::FSub | Opcode::FNeg, _) => real("-", operands),
            (Opcode::FMul, _) => real("*", operands),
            (Opcode::FpExt | Opcode::FpTrunc, &[value]) => value,
            (Opcode::FAbs, &[value]) => self.less(value, zero).choose(real("-", &[value]), value),
            (Opcode::Fma | Opcode::FMulAdd, &[left, right, addend]) => {
                real("+", &[real("*", &[left, right]), addend])
            }
            (Opcode::FDiv, &[_, divisor]) => {
                self.assumed &= divisor.differs(zero);
                real("/", operands)
            }
            (Opcode::Sqrt, &[square]) => {
                let root = terms.variable(Sort::Real);
                self.assumed &= !self.less(root, zero) & real("*", &[root, root]).equals(square);
                root
            }
            _ => return None,
        })
    }

    fn assume(&mut self, condition: ExprId) {
        match &self.rule.exprs[condition].kind {
            &ExprKind::And(first, second) => {
                [first, second].into_iter().for_each(|it| self.assume(it))
            }
            other => match self.comparison(other) {
                Some(holds) => self.assumed &= holds,
                None => self.has_skipped_condition = true,
            },
        }
    }

    fn comparison(&mut self, condition: &ExprKind) -> Option<Term<'t>> {
        let ExprKind::Apply { predicate: Some(expr), operands, .. } = condition else {
            return None;
        };
        let PredicateBase::Named(Predicate::Float(predicate)) = expr.base else { return None };
        let (left, right) = self
            .number(operands[0])
            .zip(self.number(operands[1]))
            .filter(|_| expr.steps.is_empty())?;
        let outcomes = [
            (Ordering::Less, self.less(left, right)),
            (Ordering::Equal, left.equals(right)),
            (Ordering::Greater, self.less(right, left)),
        ];
        Some(
            self.terms.any(
                outcomes.into_iter().filter(|it| predicate.accepts(Some(it.0))).map(|it| it.1),
            ),
        )
    }

    fn describe(
        &self,
        solver: &mut Solver,
        differ: Term<'t>,
        sides: (Term<'t>, Term<'t>),
    ) -> Result<String, SolverError> {
        let named = self
            .rule
            .names
            .iter()
            .filter_map(|(name, at)| Some((format!("{name} ="), self.numbers[*at]?)));
        let results = [
            ("the left side gives".to_owned(), sides.0),
            ("the right side gives".to_owned(), sides.1),
        ];
        let (labels, numbers): (Vec<String>, Vec<Term<'t>>) = named.chain(results).unzip();
        let double = Format::of(FloatKind::Double).expect("a double is an IEEE format");
        let watched: Vec<_> =
            numbers.iter().map(|it| it.round_to(double, true).float_bits()).collect();
        let Answer::Possible(values) = solver.solve(differ, &watched)? else {
            return Ok(
                "  the sides differ over the reals, at a number that is not rational\n".into()
            );
        };
        let line = |(label, bits)| {
            format!("  {label} {:?}\n", Float::from_int_bits(FloatKind::Double, bits).to_f64())
        };
        Ok(labels.iter().zip(&values).map(line).collect())
    }
}
