//! Sums: like terms are gathered, and a factor that several terms have is taken out.

use foldwright_ir::{Op, Opcode, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::emit::Emitter;
use super::products;
use super::trees::{Family, Leaf, Tree, negated};

/// A product of more instructions than this is one opaque factor.
const MOST_PRODUCT_INSTRUCTIONS: usize = 8;
/// How many factors are taken out of one sum in turn, and how deep they nest.
const MOST_FACTORINGS: usize = 4;

type Factors = SmallVec<[Value; 2]>;

/// A number times other values, which are sorted. With none it is a constant.
struct Term {
    coefficient: Value,
    factors: Factors,
}

/// `(a*b + 3) + (a*c - 3) --> a * (b + c)`
pub(super) fn rebuild(emitter: &mut Emitter<'_>, tree: &Tree) -> Option<Value> {
    let (body, one) = (&*emitter.body, emitter.unit(false));
    let pass_down = |member, index, weight| match (body.opcode(member), index) {
        (Opcode::FNeg, _) | (Opcode::Sub | Opcode::FSub, 1) => emitter.opposite(weight),
        _ => Some(weight),
    };
    let add = |left, right| emitter.fold(Opcode::Add, left, right);
    let mut leaves = tree.leaves(body, one, pass_down, add)?;
    let values: Vec<Value> = leaves.iter().map(|leaf| leaf.value).collect();
    expand_complements(emitter, &mut leaves)?;

    let terms: Vec<Term> =
        leaves.iter().map(|leaf| read_term(emitter, leaf)).collect::<Option<_>>()?;
    let is_plain =
        |term: &Term| term.factors.is_empty() || term.coefficient == one && term.factors.len() == 1;
    let has_plain_terms = values.len() == tree.members.len() + 1
        && leaves.len() == values.len()
        && terms
            .iter()
            .zip(&values)
            .all(|(term, value)| is_plain(term) && term.factors.iter().all(|it| it == value));
    if has_plain_terms {
        emitter.keep_wrap_flags(tree, &values);
    }
    let terms = gather_like_terms(emitter, terms)?;
    emit(emitter, terms, MOST_FACTORINGS)
}

/// `x + ~x --> x - x - 1`
fn expand_complements(emitter: &Emitter<'_>, leaves: &mut Vec<Leaf<Value>>) -> Option<()> {
    let facts = emitter.facts();
    let mut values: Option<FxHashSet<Value>> = None;
    for index in 0..leaves.len() {
        if let Some(plain) = facts.negated(leaves[index].value)
            && values
                .get_or_insert_with(|| leaves.iter().map(|it| it.value).collect())
                .contains(&plain)
        {
            let weight = emitter.opposite(leaves[index].weight)?;
            leaves[index] = Leaf { value: plain, weight, is_private: false };
            leaves.push(Leaf { value: emitter.unit(false), weight, is_private: false });
        }
    }
    Some(())
}

/// A leaf as a term. A small product that only this sum uses is taken apart.
fn read_term(emitter: &mut Emitter<'_>, leaf: &Leaf<Value>) -> Option<Term> {
    let mut term = Term { coefficient: leaf.weight, factors: Factors::new() };
    let mut absorbed: SmallVec<[Op; 4]> = SmallVec::new();
    let mut pending: SmallVec<[(Value, bool); 4]> = smallvec![(leaf.value, leaf.is_private)];
    while let Some((value, is_private)) = pending.pop() {
        let body = &*emitter.body;
        let op = body.defining_op(value).filter(|_| is_private);
        let with_privacy = |operand| (operand, body.has_one_use(operand));
        // A product with zero is written to keep a NaN or an infinity in sight.
        let is_float_zero = !absorbed.is_empty() && emitter.is_float() && emitter.is_zero(value);
        if absorbed.len() > MOST_PRODUCT_INSTRUCTIONS || is_float_zero {
            return Some(Term { coefficient: leaf.weight, factors: smallvec![leaf.value] });
        } else if emitter.is_number(value) {
            term.coefficient = emitter.fold(Opcode::Mul, term.coefficient, value)?;
        } else if let Some(op) = op.filter(|&op| Family::of(body, op) == Some(Family::Product)) {
            pending.extend(body.operands(op).iter().copied().map(with_privacy));
            absorbed.push(op);
        } else if let Some(operand) = op.and_then(|op| negated(emitter.scope, body, op)) {
            term.coefficient = emitter.opposite(term.coefficient)?;
            pending.push(with_privacy(operand));
            absorbed.extend(op);
        } else {
            term.factors.push(value);
        }
    }
    absorbed.into_iter().for_each(|op| emitter.absorb(op));
    let place = |value| emitter.body.defining_op(value).map(|op| emitter.body.program_order(op));
    term.factors.sort_by_key(|&factor| (emitter.ranks.of(factor), place(factor)));
    Some(term)
}

/// `2*x + 3*x --> 5*x`
fn gather_like_terms(emitter: &Emitter<'_>, terms: Vec<Term>) -> Option<Vec<Term>> {
    let mut gathered: Vec<Term> = Vec::with_capacity(terms.len());
    let mut places: FxHashMap<Factors, usize> = FxHashMap::default();
    for term in terms {
        let place = *places.entry(term.factors.clone()).or_insert(gathered.len());
        match gathered.get_mut(place) {
            Some(like) => {
                like.coefficient = emitter.fold(Opcode::Add, like.coefficient, term.coefficient)?
            }
            None => gathered.push(term),
        }
    }
    gathered.retain(|term| !emitter.is_zero(term.coefficient));
    Some(gathered)
}

/// Builds a sum. Recurses at most `depth` deep.
fn emit(emitter: &mut Emitter<'_>, mut terms: Vec<Term>, depth: usize) -> Option<Value> {
    for _ in 0..depth {
        let Some(factor) = commonest_factor(emitter, &terms) else { break };
        let mut quotients = Vec::new();
        terms.retain(|term| quotient(emitter, term, factor).map(|it| quotients.push(it)).is_none());
        let rest = emit(emitter, quotients, depth - 1)?;
        let product = times(emitter, rest, factor)?;
        terms.push(Term { coefficient: emitter.unit(false), factors: smallvec![product] });
    }
    let mut addends: Vec<(Value, bool)> =
        terms.iter().map(|term| emit_term(emitter, term)).collect::<Option<_>>()?;
    emitter.arrange(Family::Sum, &mut addends, |addend| addend.0);
    let Some(first) = addends.iter().position(|addend| !addend.1) else {
        let values = addends.iter().map(|addend| addend.0).collect();
        let sum = emitter.chain(Family::Sum, Opcode::Add, values);
        return Some(sum.map_or(emitter.zero(), |sum| emitter.negate(sum)));
    };
    let (start, _) = addends.remove(first);
    Some(addends.into_iter().fold(start, |sum, (value, is_subtracted)| {
        emitter.binary(if is_subtracted { Opcode::Sub } else { Opcode::Add }, sum, value)
    }))
}

/// `rest * factor`, as one product if `rest` is one that was just built.
fn times(emitter: &mut Emitter<'_>, rest: Value, factor: Value) -> Option<Value> {
    let is_private = emitter.body.use_count(rest) == 0;
    let mut term =
        read_term(emitter, &Leaf { value: rest, weight: emitter.unit(false), is_private })?;
    match emitter.is_number(factor) {
        true => term.coefficient = emitter.fold(Opcode::Mul, term.coefficient, factor)?,
        false => term.factors.push(factor),
    }
    products::emit(emitter, term.coefficient, &powers(&term))
}

fn powers(term: &Term) -> SmallVec<[(Value, u32); 4]> {
    term.factors.chunk_by(|one, other| one == other).map(|run| (run[0], run.len() as u32)).collect()
}

/// Builds a term or its opposite, and says whether it was the latter.
fn emit_term(emitter: &mut Emitter<'_>, term: &Term) -> Option<(Value, bool)> {
    // A positive factor lets `x * 2.0` serve both `a + x * 2.0` and `b + x * -2.0`.
    let is_subtracted = !term.factors.is_empty()
        && (term.coefficient == emitter.unit(true)
            || emitter.is_float() && emitter.is_negative(term.coefficient));
    let coefficient =
        if is_subtracted { emitter.opposite(term.coefficient)? } else { term.coefficient };
    Some((products::emit(emitter, coefficient, &powers(term))?, is_subtracted))
}

/// The magnitude of a term's coefficient, if it takes a multiplication.
fn scale(emitter: &Emitter<'_>, term: &Term) -> Option<Value> {
    let magnitude = match emitter.is_negative(term.coefficient) {
        true => emitter.opposite(term.coefficient)?,
        false => term.coefficient,
    };
    (!term.factors.is_empty() && magnitude != emitter.unit(false)).then_some(magnitude)
}

/// The factors whose removal from a term saves a multiplication.
fn removable_factors(emitter: &Emitter<'_>, term: &Term) -> Factors {
    let scale = scale(emitter, term);
    let mut factors = Factors::new();
    if term.factors.len() + usize::from(scale.is_some()) > 1 {
        factors.extend(powers(term).iter().map(|power| power.0).chain(scale));
    }
    factors
}

/// The factor that the most terms have, if two do. Of equals, the first to reach that count.
fn commonest_factor(emitter: &Emitter<'_>, terms: &[Term]) -> Option<Value> {
    let mut counts: FxHashMap<Value, usize> = FxHashMap::default();
    let (mut commonest, mut most) = (None, 1);
    for factor in terms.iter().flat_map(|term| removable_factors(emitter, term)) {
        let count = counts.entry(factor).or_default();
        *count += 1;
        if *count > most {
            (commonest, most) = (Some(factor), *count);
        }
    }
    commonest
}

/// `term` without one of its removable factors.
fn quotient(emitter: &Emitter<'_>, term: &Term, factor: Value) -> Option<Term> {
    removable_factors(emitter, term).contains(&factor).then(|| {
        let mut rest = Term { coefficient: term.coefficient, factors: term.factors.clone() };
        match term.factors.iter().position(|&it| it == factor) {
            Some(place) => drop(rest.factors.remove(place)),
            None => rest.coefficient = emitter.unit(term.coefficient != factor),
        }
        rest
    })
}
