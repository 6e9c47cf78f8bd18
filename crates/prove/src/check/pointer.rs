//! Pointers and bytes as terms.
//!
//! A pointer is an address and a provenance: the object that it may reach, and a tag that names the
//! parameter that it is based on. Each byte of memory keeps the provenance of what was stored there.

use crate::smt::{Term, Terms};

pub(super) const OBJECT_BITS: u32 = 8;
pub(super) const TAG_BITS: u32 = 4;
pub(super) const PROVENANCE_BITS: u32 = OBJECT_BITS + TAG_BITS;
/// Objects from this number up are the function's own. Object 0 is that of the null pointer.
pub(super) const FIRST_LOCAL: usize = 1 << (OBJECT_BITS - 1);
/// The tag of a pointer that was made from an integer. Tag 0 is for no parameter.
pub(super) const WILD: i64 = (1 << TAG_BITS) - 1;

#[derive(Clone, Copy)]
pub(super) struct Pointer<'t> {
    pub tag: Term<'t>,
    pub object: Term<'t>,
    pub address: Term<'t>,
}

impl<'t> Pointer<'t> {
    /// The pointer that a lane with these bits is.
    pub fn of(bits: Term<'t>) -> Self {
        let width = bits.width() - PROVENANCE_BITS;
        Self::with_provenance(bits.extract(width, PROVENANCE_BITS), bits.extract(0, width))
    }

    pub fn with_provenance(provenance: Term<'t>, address: Term<'t>) -> Self {
        let tag = provenance.extract(OBJECT_BITS, TAG_BITS);
        Self { tag, object: provenance.extract(0, OBJECT_BITS), address }
    }

    /// A pointer that is based on no parameter.
    pub fn untagged(object: Term<'t>, address: Term<'t>) -> Self {
        Self { tag: object.terms().number(TAG_BITS, 0), object, address }
    }

    pub fn provenance(self) -> Term<'t> {
        self.tag.concat(self.object)
    }

    pub fn bits(self) -> Term<'t> {
        self.provenance().concat(self.address)
    }

    pub fn plus(self, bytes: u64) -> Self {
        Self { address: self.address + self.address.like(bytes as i64), ..self }
    }

    pub fn is_local(self) -> Term<'t> {
        is_local(self.object)
    }

    pub fn is_wild(self) -> Term<'t> {
        self.tag.equals(self.tag.like(WILD))
    }

    pub fn is_aligned(self, bytes: u64) -> Term<'t> {
        match bytes.trailing_zeros().min(self.address.width()) {
            0 => self.address.terms().truth(true),
            bits => self.address.extract(0, bits).is_zero(),
        }
    }
}

pub(super) fn object_number(terms: &Terms, number: usize) -> Term<'_> {
    terms.number(OBJECT_BITS, number as i64)
}

pub(super) fn is_local(object: Term<'_>) -> Term<'_> {
    object.is_negative()
}

/// Equality, spelled so that it folds when only one of the two is known to be local.
pub(super) fn same_object<'t>(one: Term<'t>, other: Term<'t>) -> Term<'t> {
    is_local(one).equals(is_local(other)) & one.equals(other)
}

/// The object that is not local and has the low bits of this number.
pub(super) fn outside_object(number: Term<'_>) -> Term<'_> {
    number.zext(OBJECT_BITS - 1).zext(OBJECT_BITS)
}

#[derive(Clone, Copy)]
pub(super) struct Byte<'t> {
    pub data: Term<'t>,
    pub poison: Term<'t>,
    pub provenance: Term<'t>,
}

impl<'t> Byte<'t> {
    /// A byte that is part of no pointer.
    pub fn plain(data: Term<'t>, poison: Term<'t>) -> Self {
        Self { data, poison, provenance: data.terms().number(PROVENANCE_BITS, 0) }
    }

    /// This byte where `condition` holds, and `other` elsewhere.
    pub fn or_else(self, condition: Term<'t>, other: Self) -> Self {
        Self {
            data: condition.choose(self.data, other.data),
            poison: condition.choose(self.poison, other.poison),
            provenance: condition.choose(self.provenance, other.provenance),
        }
    }
}
