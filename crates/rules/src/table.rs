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
    /// These four are integers of more than one bit.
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
    roots: Vec<OnceLock<Root<'rules>>>,
}

type Filter<'rules> = dyn Fn(&Rule) -> bool + Send + Sync + 'rules;

/// Where the sets of a [`Root`] start: for each kind of each operand, for each predicate and for
/// none, for wide operands, and for distinct operands.
const PREDICATES: usize = OPERANDS * OPERAND_KINDS;
const NO_PREDICATE: usize = PREDICATES + IntPredicate::ALL.len();
const WIDE: usize = NO_PREDICATE + 1;
const DISTINCT: usize = WIDE + 1;

/// The rules of one root, and for each feature the set of those that allow it. The words of one set
/// lie together, so a look-up touches few cache lines.
struct Root<'rules> {
    rules: Vec<&'rules Rule>,
    /// How many words each set has.
    words: usize,
    sets: Vec<u64>,
}

impl<'rules> Root<'rules> {
    fn of(rules: Vec<&'rules Rule>) -> Self {
        let words = rules.len().div_ceil(64);
        let mut sets = vec![0; if words == 0 { 0 } else { (DISTINCT + 1) * words }];
        for (index, rule) in rules.iter().enumerate() {
            each_allowed_feature(rule, |feature| {
                sets[feature * words + index / 64] |= 1 << (index % 64)
            });
        }
        Self { rules, words, sets }
    }

    /// One word of the set of the rules that allow all these features.
    #[inline]
    fn allowing(&self, features: &[usize], word: usize) -> u64 {
        features
            .iter()
            .fold(u64::MAX, |bits, feature| bits & self.sets[feature * self.words + word])
    }
}

fn each_allowed_feature(rule: &Rule, mut allow: impl FnMut(usize)) {
    let operands: Vec<_> = rule.operands_of(0).map(|register| &rule.patterns[register]).collect();
    for index in 0..OPERANDS {
        match operands.get(index).and_then(|pattern| accepted_operands(&pattern.kind)) {
            Some(kinds) => kinds.iter().for_each(|it| allow(index * OPERAND_KINDS + it.number())),
            None => (0..OPERAND_KINDS).for_each(|kind| allow(index * OPERAND_KINDS + kind)),
        }
    }
    let predicates = IntPredicate::ALL.into_iter().filter(|&it| allows_predicate(rule, it));
    predicates.for_each(|predicate| allow(PREDICATES + predicate as usize));
    allow(NO_PREDICATE);
    let second = operands[operands.len().min(2) - 1];
    if rule.classes[second.class].domain != Domain::Fixed(1) {
        allow(WIDE);
    }
    if !matches!(second.kind, PatternKind::Same(1)) {
        allow(DISTINCT);
    }
}

impl Outline {
    /// The features that a rule must allow. Every rule allows [`NO_PREDICATE`].
    #[inline]
    fn features(self, is_swapped: bool) -> [usize; 6] {
        let operand =
            |index: usize, source: usize| index * OPERAND_KINDS + self.operands[source].number();
        let predicate = self.predicate.map(|it| if is_swapped { it.swapped() } else { it });
        [
            operand(0, usize::from(is_swapped)),
            operand(1, usize::from(!is_swapped)),
            operand(2, 2),
            predicate.map_or(NO_PREDICATE, |it| PREDICATES + it as usize),
            if self.is_on_bits { NO_PREDICATE } else { WIDE },
            if self.repeats_operand { NO_PREDICATE } else { DISTINCT },
        ]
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
    fn root(&self, root: Opcode) -> &Root<'rules> {
        let find =
            || Root::of(self.set.of_root(root).iter().filter(|it| (self.wanted)(it)).collect());
        self.roots[root as usize].get_or_init(find)
    }

    /// Whether any rule has this opcode at its root.
    #[inline]
    pub fn has_root(&self, root: Opcode) -> bool {
        self.root(root).words > 0
    }

    /// In order, the rules that may match an operation with this outline.
    #[inline]
    pub fn candidates(&self, outline: Outline) -> impl Iterator<Item = &'rules Rule> {
        let (root, opcode) = (self.root(outline.opcode), outline.opcode);
        let (plain, other) = (
            outline.features(false),
            outline.features(opcode.is_commutative() || opcode.is_comparison()),
        );
        let (mut words, mut bits, mut first) = (0..root.words, 0u64, 0);
        std::iter::from_fn(move || {
            while bits == 0 {
                let word = words.next()?;
                (bits, first) =
                    (root.allowing(&plain, word) | root.allowing(&other, word), 64 * word);
            }
            let rule = root.rules[first + bits.trailing_zeros() as usize];
            bits &= bits - 1;
            Some(rule)
        })
    }
}
