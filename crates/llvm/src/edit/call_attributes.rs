//! The attributes of one call that stands for two.

use foldwright_ir::{AttributeList, Body, CallSite, Op, TailCall};
use foldwright_num::Range;

use crate::Scope;
use crate::module::{Attribute, AttributeKind, AttributeSet, AttributeSetId};

impl Scope<'_> {
    /// How one call must call to stand for two, unless they differ in more than promises.
    pub(super) fn merged_call_site(&self, body: &Body, first: Op, second: Op) -> Option<CallSite> {
        let (one, other) = (body.call_site(first)?, body.call_site(second)?);
        let tail = match (one.tail, other.tail) {
            (one, other) if one == other => one,
            (TailCall::None, TailCall::Tail) | (TailCall::Tail, TailCall::None) => TailCall::None,
            _ => return None,
        };
        let attributes = self.merged_attributes(one.attributes, other.attributes)?;
        let [one, other] = [one, other].map(|site| CallSite { attributes, tail, ..site });
        (one == other).then_some(one)
    }

    fn merged_attributes(&self, one: AttributeList, other: AttributeList) -> Option<AttributeList> {
        if one == other {
            return Some(one);
        }
        let table = &self.module.attributes;
        let [one, other] = [one, other].map(|list| table.sets_of(list));
        let merged = (0..one.len().max(other.len())).map(|place| {
            let [one, other] = [one, other]
                .map(|sets| table.set(sets.get(place).copied().unwrap_or(AttributeSetId::EMPTY)));
            Some(self.module.attribute_set(&merged_set(one, other)?))
        });
        Some(table.list(&merged.collect::<Option<Vec<_>>>()?))
    }
}

fn merged_set(one: &AttributeSet, other: &AttributeSet) -> Option<Vec<Attribute>> {
    // The alignment of a copy that is passed on the stack is part of the calling convention.
    let is_binding = |attribute: &&Attribute| match attribute.kind() {
        Some(AttributeKind::Align) => one.has(AttributeKind::ByVal),
        kind => !kind.is_some_and(is_promise),
    };
    let [first, second] = [one, other].map(|set| set.as_slice().iter().filter(is_binding));
    let merge = |attribute: &Attribute| match attribute.kind() {
        Some(kind) => weaker(attribute, other.get(kind)?),
        None => Some(attribute.clone()),
    };
    first.eq(second).then(|| one.as_slice().iter().filter_map(merge).collect())
}

/// Whether a call stays right without an attribute.
fn is_promise(kind: AttributeKind) -> bool {
    use AttributeKind::*;
    matches!(
        kind,
        Align
            | AllocAlign
            | AllocPtr
            | Captures
            | Cold
            | DeadOnReturn
            | DeadOnUnwind
            | Dereferenceable
            | DereferenceableOrNull
            | Hot
            | InlineHint
            | Memory
            | MustProgress
            | NoAlias
            | NoCallback
            | NoCreateUndefOrPoison
            | NoFpClass
            | NoFree
            | NoRecurse
            | NoReturn
            | NoSync
            | NoUndef
            | NoUnwind
            | NonNull
            | Range
            | ReadNone
            | ReadOnly
            | Returned
            | Speculatable
            | WillReturn
            | Writable
            | WriteOnly
    )
}

/// An attribute that promises no more than either of two of one kind.
fn weaker(one: &Attribute, other: &Attribute) -> Option<Attribute> {
    match (one, other) {
        _ if one == other => Some(one.clone()),
        (&Attribute::Number(kind, one), &Attribute::Number(_, other)) => {
            let number = match kind {
                AttributeKind::Memory | AttributeKind::Captures => one | other,
                AttributeKind::NoFpClass => one & other,
                _ => one.min(other),
            };
            (number != 0).then_some(Attribute::Number(kind, number))
        }
        (Attribute::Range(lower, upper), Attribute::Range(other_lower, other_upper)) => {
            let both = Range::new(lower.clone(), upper.clone())
                .union(&Range::new(other_lower.clone(), other_upper.clone()));
            (!both.is_full()).then(|| Attribute::Range(both.lower().clone(), both.upper().clone()))
        }
        _ => None,
    }
}
