//! Finds the few rules that may match an operation, from what is plain to see of it.
//!
//! Each feature of an [`Outline`] has a set of the rules that allow it, as bits. The candidates
//! are the intersection of those sets, so more rules cost little until they can match.

use std::sync::OnceLock;

use foldwright_ir::{Opcode, Predicate};
use foldwright_num::IntPredicate;

use crate::rule::{Domain, ExprKind, Literal, PatternKind, PredicateBase, PredicateExpr, Rule};
use crate::set::RuleSet;

/// The number of leading operands that an outline shows.
const OPERANDS: usize = 3;
const OPERAND_KINDS: usize = Opcode::ALL.len() + 4;

/// What is plain to see of an operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    /// The result of an operation. [`Opcode::Constant`] stands for any constant that is not one of
    /// those below, and [`Opcode::Other`] for a value that is no result.
    Result(Opcode),
    /// These four are scalar integers of more than one bit.
    Zero,
    One,
    AllOnes,
    OtherNumber,
}

impl Operand {
    #[inline]
    fn number(self) -> usize {
        match self {
            Self::Result(opcode) => opcode as usize,
            Self::Zero => OPERAND_KINDS - 4,
            Self::One => OPERAND_KINDS - 3,
            Self::AllOnes => OPERAND_KINDS - 2,
            Self::OtherNumber => OPERAND_KINDS - 1,
        }
    }
}

/// What is plain to see of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub opcode: Opcode,
    pub predicate: Option<IntPredicate>,
    pub operands: [Operand; OPERANDS],
    /// Whether the lanes of the second operand, or of the only one, are single bits.
    pub is_on_bits: bool,
    /// Whether the first two operands are one value.
    pub repeats_operand: bool,
}

/// Rules indexed by the outlines that they may match.
pub struct RuleTable<'rules> {
    set: &'rules RuleSet,
    wanted: Box<Filter<'rules>>,
    /// By opcode, each made when it is first needed.
    roots: Vec<OnceLock<Vec<Group<'rules>>>>,
}

type Filter<'rules> = dyn Fn(&Rule) -> bool + Send + Sync + 'rules;

/// Up to 64 rules of one root, and for each feature a bit for each rule that allows it.
struct Group<'rules> {
    rules: Vec<&'rules Rule>,
    any_operand: [u64; OPERANDS],
    operand: [[u64; OPERAND_KINDS]; OPERANDS],
    predicate: [u64; IntPredicate::ALL.len()],
    wide_operands: u64,
    distinct_operands: u64,
}

impl<'rules> Group<'rules> {
    fn of(rules: &[&'rules Rule]) -> Self {
        let mut group = Self {
            rules: Vec::new(),
            any_operand: [0; OPERANDS],
            operand: [[0; OPERAND_KINDS]; OPERANDS],
            predicate: [0; IntPredicate::ALL.len()],
            wide_operands: 0,
            distinct_operands: 0,
        };
        rules.iter().for_each(|rule| group.add(rule));
        group
    }

    fn add(&mut self, rule: &'rules Rule) {
        let bit = 1 << self.rules.len();
        self.rules.push(rule);
        let operands: Vec<_> =
            rule.operands_of(0).map(|register| &rule.patterns[register]).collect();
        for index in 0..OPERANDS {
            match operands.get(index).and_then(|pattern| accepted_operands(&pattern.kind)) {
                Some(kinds) => kinds.iter().for_each(|it| self.operand[index][it.number()] |= bit),
                None => self.any_operand[index] |= bit,
            }
        }
        for predicate in IntPredicate::ALL.into_iter().filter(|&it| allows_predicate(rule, it)) {
            self.predicate[predicate as usize] |= bit;
        }
        let second = operands[operands.len().min(2) - 1];
        if rule.classes[second.class].domain != Domain::Fixed(1) {
            self.wide_operands |= bit;
        }
        if !matches!(second.kind, PatternKind::Same(1)) {
            self.distinct_operands |= bit;
        }
    }

    #[inline]
    fn allowing(&self, operands: [Operand; OPERANDS], predicate: Option<IntPredicate>) -> u64 {
        let at =
            |index: usize| self.any_operand[index] | self.operand[index][operands[index].number()];
        at(0) & at(1) & at(2) & predicate.map_or(u64::MAX, |it| self.predicate[it as usize])
    }

    #[inline]
    fn candidates(&self, outline: Outline) -> u64 {
        let Outline { opcode, predicate, operands: [first, second, third], .. } = outline;
        let mut bits = self.allowing(outline.operands, predicate);
        if opcode.is_commutative() || opcode.is_comparison() {
            bits |= self.allowing([second, first, third], predicate.map(IntPredicate::swapped));
        }
        let unless = |waived: bool, rules: u64| if waived { u64::MAX } else { rules };
        bits & unless(outline.is_on_bits, self.wide_operands)
            & unless(outline.repeats_operand, self.distinct_operands)
    }
}

/// The operands that a pattern may match, unless that is any.
fn accepted_operands(pattern: &PatternKind) -> Option<Vec<Operand>> {
    use Operand::{AllOnes, One, OtherNumber, Zero};
    let numbers: &[Operand] = match *pattern {
        PatternKind::Any | PatternKind::Same(_) => return None,
        PatternKind::Operation { opcode, .. } => return Some(vec![Operand::Result(opcode)]),
        PatternKind::Constant { literal: Some(Literal::Int(0)), .. } => &[Zero],
        PatternKind::Constant { literal: Some(Literal::Int(1)), .. } => &[One],
        PatternKind::Constant { literal: Some(Literal::Int(-1)), .. } => &[AllOnes],
        PatternKind::Constant { .. } => &[Zero, One, AllOnes, OtherNumber],
    };
    Some([numbers, &[Operand::Result(Opcode::Constant)]].concat())
}

/// False where the root's pattern, or a condition that lists predicates, rules `predicate` out.
fn allows_predicate(rule: &Rule, predicate: IntPredicate) -> bool {
    let predicate = Predicate::Int(predicate);
    if let PatternKind::Operation { predicate: Some(required), .. } = rule.patterns[0].kind {
        return required == predicate;
    }
    let mut pending = rule.conditions.clone();
    while let Some(condition) = pending.pop() {
        match &rule.exprs[condition].kind {
            ExprKind::And(left, right) => pending.extend([left, right]),
            ExprKind::IsOneOf(subject, choices)
                if matches!(subject.base, PredicateBase::Matched(0))
                    && subject.steps.is_empty() =>
            {
                let is_other = |choice: &PredicateExpr| {
                    choice.steps.is_empty()
                        && matches!(choice.base, PredicateBase::Named(it) if it != predicate)
                };
                if choices.iter().all(is_other) {
                    return false;
                }
            }
            _ => {}
        }
    }
    true
}

impl<'rules> RuleTable<'rules> {
    pub(crate) fn new(set: &'rules RuleSet, wanted: Box<Filter<'rules>>) -> Self {
        Self { set, wanted, roots: Opcode::ALL.iter().map(|_| OnceLock::new()).collect() }
    }

    #[inline]
    fn groups(&self, root: Opcode) -> &[Group<'rules>] {
        self.roots[root as usize].get_or_init(|| {
            let rules: Vec<_> =
                self.set.of_root(root).iter().filter(|it| (self.wanted)(it)).collect();
            rules.chunks(u64::BITS as usize).map(Group::of).collect()
        })
    }

    /// Whether any rule has this opcode at its root.
    #[inline]
    pub fn has_root(&self, root: Opcode) -> bool {
        !self.groups(root).is_empty()
    }

    /// In order, the rules that may match an operation with this outline.
    #[inline]
    pub fn candidates(&self, outline: Outline) -> impl Iterator<Item = &'rules Rule> {
        self.groups(outline.opcode).iter().flat_map(move |group| {
            let mut bits = group.candidates(outline);
            std::iter::from_fn(move || {
                let rule = group.rules.get(bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(*rule)
            })
        })
    }
}
