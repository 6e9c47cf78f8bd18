//! Finds the few rules that may match an operation, from what is plain to see of it.
//!
//! Each feature of an [`Outline`] has a set of the rules that allow it, as bits. The candidates
//! are the intersection of those sets, so more rules cost little until they can match.

use std::sync::OnceLock;

use foldwright_ir::{Opcode, Predicate};
use foldwright_num::IntPredicate;
use smallvec::SmallVec;

use crate::rule::{
    Domain, ExprId, ExprKind, Literal, Pattern, PatternKind, PredicateBase, PredicateExpr,
    Register, Rule,
};
use crate::set::RuleSet;

/// The number of leading operands that an outline shows.
const OPERANDS: usize = 3;
const OPERAND_KINDS: usize = Opcode::ALL.len() + 5;

/// What is plain to see of an operand.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Operand {
    /// The result of an operation. [`Opcode::Constant`] stands for any constant that is not one of
    /// those below, and [`Opcode::Other`] for a value that is no result.
    Result(Opcode),
    /// These five are integers of more than one bit.
    Zero,
    One,
    AllOnes,
    SignBit,
    OtherNumber,
}

impl Operand {
    #[inline]
    fn number(self) -> usize {
        match self {
            Self::Result(opcode) => opcode as usize,
            Self::SignBit => OPERAND_KINDS - 5,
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
    /// Whether the lanes of the result are single bits.
    pub gives_bits: bool,
    /// The predicate and the operands of the first operand, if that compares integers. It may be
    /// left out.
    pub comparison: Option<(IntPredicate, [Operand; 2])>,
}

/// Rules indexed by the outlines that they may match.
pub struct RuleTable<'rules> {
    set: &'rules RuleSet,
    wanted: Box<Filter<'rules>>,
    /// By opcode, each made when it is first needed.
    roots: Vec<OnceLock<Root<'rules>>>,
}

type Filter<'rules> = dyn Fn(&Rule) -> bool + Send + Sync + 'rules;

/// Where the sets of a [`Root`] start: for each kind of each operand and then of each operand of the
/// comparison, for each predicate of the root and of the comparison, for every rule, for wide
/// operands, for a wide result, and for distinct operands.
const PREDICATES: usize = (OPERANDS + 2) * OPERAND_KINDS;
const COMPARISON_PREDICATES: usize = PREDICATES + IntPredicate::ALL.len();
const EVERY_RULE: usize = COMPARISON_PREDICATES + IntPredicate::ALL.len();
const WIDE: usize = EVERY_RULE + 1;
const WIDE_RESULT: usize = WIDE + 1;
const DISTINCT: usize = WIDE_RESULT + 1;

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
        // For each operand, the rules that take any there.
        let mut indifferent = vec![0; (OPERANDS + 2) * words];
        for (index, rule) in rules.iter().enumerate() {
            let (word, bit) = (index / 64, 1 << (index % 64));
            let mut allow = |feature: usize| sets[feature * words + word] |= bit;
            for (place, pattern) in outlined_operands(rule).into_iter().enumerate() {
                match pattern.and_then(|it| accepted_operands(&it.kind)) {
                    Some(kinds) => kinds.for_each(|it| allow(place * OPERAND_KINDS + it.number())),
                    None => indifferent[place * words + word] |= bit,
                }
            }
            each_other_allowed_feature(rule, allow);
        }
        for (feature, set) in sets.chunks_mut(words.max(1)).take(PREDICATES).enumerate() {
            let any = &indifferent[feature / OPERAND_KINDS * words..];
            set.iter_mut().zip(any).for_each(|(word, any)| *word |= any);
        }
        Self { rules, words, sets }
    }

    /// Those of the rules `among`, from one word of a set, that allow all these features.
    #[inline(always)]
    fn allowing(&self, among: u64, features: &[usize], word: usize) -> u64 {
        features.iter().fold(among, |bits, feature| bits & self.sets[feature * self.words + word])
    }
}

/// The register of the comparison of integers that a rule wants as its root's first operand.
fn leading_comparison(rule: &Rule) -> Option<Register> {
    matches!(rule.patterns[1].kind, PatternKind::Operation { opcode: Opcode::ICmp, .. })
        .then_some(1)
}

/// The patterns of the root's operands, and then those of its leading comparison's.
fn outlined_operands(rule: &Rule) -> [Option<&Pattern>; OPERANDS + 2] {
    let nth = |parent, index| rule.operands_of(parent).nth(index).map(|it| &rule.patterns[it]);
    std::array::from_fn(|place| match place.checked_sub(OPERANDS) {
        None => nth(0, place),
        Some(index) => nth(leading_comparison(rule)?, index),
    })
}

fn each_other_allowed_feature(rule: &Rule, mut allow: impl FnMut(usize)) {
    for predicate in IntPredicate::ALL {
        if rule.root() != Opcode::ICmp || allows_predicate(rule, 0, predicate) {
            allow(PREDICATES + predicate as usize);
        }
        if leading_comparison(rule).is_none_or(|it| allows_predicate(rule, it, predicate)) {
            allow(COMPARISON_PREDICATES + predicate as usize);
        }
    }
    allow(EVERY_RULE);
    let is_wide = |pattern: &Pattern| rule.classes[pattern.class].domain != Domain::Fixed(1);
    let second = &rule.patterns[rule.operands_of(0).nth(1).unwrap_or(1)];
    let others = [
        (WIDE, is_wide(second)),
        (WIDE_RESULT, is_wide(&rule.patterns[0])),
        (DISTINCT, !matches!(second.kind, PatternKind::Same(1))),
    ];
    others.into_iter().filter(|it| it.1).for_each(|(feature, _)| allow(feature));
}

impl Outline {
    /// The features that a rule must allow, whatever the order of the operands.
    #[inline(always)]
    fn fixed_features(&self) -> [usize; 4] {
        let unless = |holds: bool, feature: usize| if holds { EVERY_RULE } else { feature };
        [
            2 * OPERAND_KINDS + self.operands[2].number(),
            unless(self.is_on_bits, WIDE),
            unless(self.gives_bits, WIDE_RESULT),
            unless(self.repeats_operand, DISTINCT),
        ]
    }

    /// The features of which a rule must allow those of one order, and any that it must allow besides.
    #[inline(always)]
    fn ordered_features(&self) -> ([[usize; 3]; 2], Option<[usize; 3]>) {
        let both_orders = |first: usize,
                           predicates: usize,
                           predicate: Option<IntPredicate>,
                           [left, right]: [Operand; 2]| {
            let features = |predicate: Option<IntPredicate>, left: Operand, right: Operand| {
                let by_predicate = predicate.map_or(EVERY_RULE, |it| predicates + it as usize);
                [first + left.number(), first + OPERAND_KINDS + right.number(), by_predicate]
            };
            [
                features(predicate, left, right),
                features(predicate.map(IntPredicate::swapped), right, left),
            ]
        };
        let own = both_orders(0, PREDICATES, self.predicate, [self.operands[0], self.operands[1]]);
        match self.comparison {
            _ if self.opcode.is_commutative() || self.opcode.is_comparison() => (own, None),
            Some((predicate, operands)) => {
                let first = OPERANDS * OPERAND_KINDS;
                (both_orders(first, COMPARISON_PREDICATES, Some(predicate), operands), Some(own[0]))
            }
            None => ([own[0]; 2], None),
        }
    }
}

/// The operands that a pattern may match, unless that is any.
fn accepted_operands(pattern: &PatternKind) -> Option<impl Iterator<Item = Operand>> {
    use Operand::{AllOnes, One, OtherNumber, SignBit, Zero};
    let (opcode, numbers): (_, &[Operand]) = match *pattern {
        PatternKind::Any | PatternKind::Same(_) => return None,
        PatternKind::Operation { opcode, .. } => (opcode, &[]),
        PatternKind::Constant { literal, .. } => (
            Opcode::Constant,
            match literal {
                Some(Literal::Int(0)) => &[Zero],
                Some(Literal::Int(1)) => &[One],
                Some(Literal::Int(-1)) => &[AllOnes],
                Some(Literal::SignedMin) => &[SignBit],
                _ => &[Zero, One, AllOnes, SignBit, OtherNumber],
            },
        ),
    };
    Some(numbers.iter().copied().chain([Operand::Result(opcode)]))
}

/// False where a comparison's pattern, or a condition that lists predicates, rules `predicate` out.
fn allows_predicate(rule: &Rule, comparison: Register, predicate: IntPredicate) -> bool {
    let predicate = Predicate::Int(predicate);
    if let PatternKind::Operation { predicate: Some(required), .. } = rule.patterns[comparison].kind
    {
        return required == predicate;
    }
    let mut pending = SmallVec::<[ExprId; 8]>::from_slice(&rule.conditions);
    while let Some(condition) = pending.pop() {
        match &rule.exprs[condition].kind {
            ExprKind::And(left, right) => pending.extend([*left, *right]),
            ExprKind::IsOneOf(subject, choices)
                if matches!(subject.base, PredicateBase::Matched(it) if it == comparison)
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
    #[inline(always)]
    pub fn candidates(&self, outline: &Outline) -> SmallVec<[&'rules Rule; 16]> {
        let (root, mut found) = (self.root(outline.opcode), SmallVec::new());
        let (fixed, ([plain, swapped], besides)) =
            (outline.fixed_features(), outline.ordered_features());
        for word in 0..root.words {
            let mut bits =
                root.allowing(u64::MAX, &plain, word) | root.allowing(u64::MAX, &swapped, word);
            if bits != 0 {
                bits = root.allowing(bits, &fixed, word);
                bits = besides.map_or(bits, |features| root.allowing(bits, &features, word));
            }
            while bits != 0 {
                found.push(root.rules[64 * word + bits.trailing_zeros() as usize]);
                bits &= bits - 1;
            }
        }
        found
    }
}
