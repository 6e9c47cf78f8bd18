//! The store of terms. Equal terms are one node, and a node comes after its operands.

use std::cell::RefCell;
use std::fmt;
use std::hash::{Hash, Hasher};

use foldwright_num::Int;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::bits::BitOp;
use super::floats::Format;

/// The type of a term.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Sort {
    Bool,
    /// A bit-vector, which is at least one bit wide.
    Bits(u32),
    Float(Format),
    Integer,
    Real,
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) enum Head {
    /// A bit-vector, or a truth value as one bit.
    Constant(Int),
    /// The number keeps variables apart.
    Variable(u32),
    /// A function of which nothing is known.
    Uninterpreted(Box<str>),
    Not,
    And,
    Or,
    Equal,
    IfThenElse,
    Bits(BitOp),
    Concat,
    /// From this bit up, as many as the sort has.
    Extract(u32),
    SignExtend,
    /// A function of SMT-LIB that is never folded here, with any leading rounding mode.
    Named(Box<str>),
}

#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub(super) struct Node {
    pub head: Head,
    pub operands: SmallVec<[u32; 3]>,
    pub sort: Sort,
}

#[derive(Default)]
struct Store {
    nodes: Vec<Node>,
    ids: FxHashMap<Node, u32>,
    /// For some bit-vectors, a simpler term for the float that has those bits.
    floats: FxHashMap<(u32, Sort), u32>,
}

/// Owns terms.
#[derive(Default)]
pub struct Terms {
    store: RefCell<Store>,
}

/// A term. Operators and methods build new ones, and fold what is constant or trivial.
#[derive(Clone, Copy)]
pub struct Term<'t> {
    terms: &'t Terms,
    pub(super) id: u32,
}

/// What to put in the place of each of some terms.
pub type Substitution<'t> = Vec<(Term<'t>, Term<'t>)>;

impl Terms {
    /// The number of distinct terms so far.
    pub fn size(&self) -> usize {
        self.store.borrow().nodes.len()
    }

    pub(super) fn term(&self, id: u32) -> Term<'_> {
        Term { terms: self, id }
    }

    pub(super) fn make<'t>(&'t self, head: Head, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        let node = Node { head, operands: operands.iter().map(|it| it.id).collect(), sort };
        let Store { nodes, ids, .. } = &mut *self.store.borrow_mut();
        self.term(*ids.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            nodes.len() as u32 - 1
        }))
    }

    pub fn truth(&self, value: bool) -> Term<'_> {
        self.make(Head::Constant(Int::from_bool(value)), &[], Sort::Bool)
    }

    pub fn constant(&self, value: Int) -> Term<'_> {
        let sort = Sort::Bits(value.width());
        self.make(Head::Constant(value), &[], sort)
    }

    /// The bit-vector of `width` bits that holds `value`, cut or extended by its sign.
    pub fn number(&self, width: u32, value: i64) -> Term<'_> {
        self.constant(Int::from_i64(width, value))
    }

    /// A new variable.
    pub fn variable(&self, sort: Sort) -> Term<'_> {
        self.make(Head::Variable(self.size() as u32), &[], sort)
    }

    /// An application of the unknown function that has this name and these sorts.
    pub fn uninterpreted<'t>(&'t self, name: &str, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        self.make(Head::Uninterpreted(name.into()), operands, sort)
    }

    /// An application of a function or constant of SMT-LIB, by its spelling there.
    pub(crate) fn named<'t>(&'t self, name: &str, operands: &[Term<'t>], sort: Sort) -> Term<'t> {
        self.make(Head::Named(name.into()), operands, sort)
    }

    /// The conjunction of some truth values.
    pub fn all<'t>(&'t self, truths: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        truths.into_iter().fold(self.truth(true), |all, truth| all & truth)
    }

    /// The disjunction of some truth values.
    pub fn any<'t>(&'t self, truths: impl IntoIterator<Item = Term<'t>>) -> Term<'t> {
        truths.into_iter().fold(self.truth(false), |any, truth| any | truth)
    }

    /// The terms that `roots` are made of, each after its operands.
    pub fn parts<'t>(&'t self, roots: &[Term<'t>]) -> Vec<Term<'t>> {
        let nodes = &self.store.borrow().nodes;
        let (mut seen, mut found) = (FxHashSet::default(), Vec::new());
        let mut pending: Vec<u32> = roots.iter().map(|root| root.id).collect();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                found.push(id);
                pending.extend(&nodes[id as usize].operands);
            }
        }
        found.sort_unstable();
        found.into_iter().map(|id| self.term(id)).collect()
    }

    /// `roots` with all of the substitution made at once, and folded anew.
    pub fn substitute<'t>(
        &'t self,
        roots: &[Term<'t>],
        substitution: &[(Term<'t>, Term<'t>)],
    ) -> Vec<Term<'t>> {
        let mut changed: FxHashMap<Term<'t>, Term<'t>> = substitution.iter().copied().collect();
        for part in self.parts(roots) {
            let old = part.operands();
            let new: SmallVec<[Term<'t>; 3]> =
                old.iter().map(|operand| *changed.get(operand).unwrap_or(operand)).collect();
            if new != old {
                changed.entry(part).or_insert_with(|| part.with_operands(&new));
            }
        }
        roots.iter().map(|root| *changed.get(root).unwrap_or(root)).collect()
    }
}

impl<'t> Term<'t> {
    /// The store that holds the term.
    pub fn terms(self) -> &'t Terms {
        self.terms
    }

    fn read<T>(self, look: impl FnOnce(&Node) -> T) -> T {
        look(&self.terms.store.borrow().nodes[self.id as usize])
    }

    pub fn sort(self) -> Sort {
        self.read(|node| node.sort)
    }

    /// The width of a bit-vector. A truth value counts as one bit.
    pub fn width(self) -> u32 {
        match self.sort() {
            Sort::Bool => 1,
            Sort::Bits(width) => width,
            sort => unreachable!("a term of sort {sort:?} has no width"),
        }
    }

    pub(super) fn head(self) -> Head {
        self.read(|node| node.head.clone())
    }

    pub(super) fn operands(self) -> SmallVec<[Self; 3]> {
        self.read(|node| node.operands.iter().map(|&id| self.terms.term(id)).collect())
    }

    /// The operands, if the term has this head.
    pub(super) fn operands_under<const N: usize>(self, head: &Head) -> Option<[Self; N]> {
        self.read(|node| node.head == *head).then(|| self.operands()[..].try_into().ok())?
    }

    /// The value of a constant. A truth value gives one bit.
    pub fn value(self) -> Option<Int> {
        self.read(
            |node| if let Head::Constant(value) = &node.head { Some(value.clone()) } else { None },
        )
    }

    /// Whether this is the constant `true`, or a constant with every bit set.
    pub fn is_true(self) -> bool {
        self.value().is_some_and(|value| value.is_all_ones())
    }

    /// Whether this is the constant `false`, or a constant with no bit set.
    pub fn is_false(self) -> bool {
        self.value().is_some_and(|value| value.is_zero())
    }

    pub fn is_variable(self) -> bool {
        self.read(|node| matches!(node.head, Head::Variable(_)))
    }

    /// Whether this is a truth value or a bit-vector that an unknown function gives.
    pub(super) fn is_unknown_bits(self) -> bool {
        self.read(|node| {
            matches!((&node.head, node.sort), (Head::Uninterpreted(_), Sort::Bool | Sort::Bits(_)))
        })
    }

    /// The constant of this term's sort, a truth value or a bit-vector, that has these bits.
    pub fn with_value(self, value: Int) -> Self {
        self.terms.make(Head::Constant(value), &[], self.sort())
    }

    /// The term with all of the substitution made at once.
    pub fn substitute(self, substitution: &[(Self, Self)]) -> Self {
        self.terms.substitute(&[self], substitution)[0]
    }

    pub(super) fn with_operands(self, operands: &[Self]) -> Self {
        match (self.head(), operands) {
            (Head::Not, &[only]) => !only,
            (Head::And, &[left, right]) => left & right,
            (Head::Or, &[left, right]) => left | right,
            (Head::Equal, &[left, right]) => left.equals(right),
            (Head::IfThenElse, &[test, yes, no]) => test.choose(yes, no),
            (Head::Bits(op), &[left, right]) => left.apply(op, right),
            (Head::Concat, &[high, low]) => high.concat(low),
            (Head::Extract(offset), &[whole]) => whole.extract(offset, self.width()),
            (Head::SignExtend, &[narrow]) => narrow.sext(self.width()),
            (head, _) => self.terms.make(head, operands, self.sort()),
        }
    }

    pub(super) fn known_float(self, format: Format) -> Option<Self> {
        let id = self.terms.store.borrow().floats.get(&(self.id, Sort::Float(format))).copied();
        id.map(|id| self.terms.term(id))
    }

    /// Notes that these are the bits of `float`. All NaNs are one float, so what is computed from
    /// these bits then does not depend on which NaN was chosen.
    pub fn being(self, float: Self) -> Self {
        let key = (self.id, float.sort());
        self.terms.store.borrow_mut().floats.entry(key).or_insert(float.id);
        self
    }
}

impl PartialEq for Term<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Term<'_> {}

impl Hash for Term<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.id.hash(state);
    }
}

impl fmt::Debug for Term<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.read(|node| write!(formatter, "t{} = {node:?}", self.id))
    }
}
