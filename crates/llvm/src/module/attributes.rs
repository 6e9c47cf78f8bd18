//! Attributes, interned as sets and as lists of sets.

use foldwright_ir::{AttributeList, Interner, Symbol, Type, handle, hash_of};
use foldwright_num::Int;
use smallvec::SmallVec;

use super::{AttributeKind, Module};

/// One attribute.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Attribute {
    Flag(AttributeKind),
    Type(AttributeKind, Type),
    /// Bytes for sizes and alignments; the bits of [`MemoryEffects`] or [`Captures`]; for the other
    /// kinds, the number that bitcode holds.
    Number(AttributeKind, u64),
    /// The lower and the excluded upper bound of `range`.
    Range(Int, Int),
    Initializes(Box<[(i64, i64)]>),
    /// A key, and a value that may be empty.
    Text(Symbol, Symbol),
}

impl Attribute {
    /// The kind, unless this is a string attribute.
    pub fn kind(&self) -> Option<AttributeKind> {
        match self {
            Self::Flag(kind) | Self::Type(kind, _) | Self::Number(kind, _) => Some(*kind),
            Self::Range(..) => Some(AttributeKind::Range),
            Self::Initializes(_) => Some(AttributeKind::Initializes),
            Self::Text(..) => None,
        }
    }
}

bitflags::bitflags! {
    /// What `memory(...)` allows: a read bit and then a write bit for each kind of location.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct MemoryEffects: u64 {
        const ARGUMENT = 0b11;
        const INACCESSIBLE = 0b11 << 2;
        const ERRNO = 0b11 << 4;
        const OTHER = 0b11 << 6;
        const TARGET_0 = 0b11 << 8;
        const TARGET_1 = 0b11 << 10;
        const READ = 0x555;
        const WRITE = 0xAAA;
    }

    /// What `captures(...)` allows. The same four bits, four places up, are for the return value.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Captures: u64 {
        const ADDRESS_IS_NULL = 0b1;
        const ADDRESS = 0b11;
        const READ_PROVENANCE = 0b100;
        const PROVENANCE = 0b1100;
        const THROUGH_RETURN = 0xF0;
    }
}

/// The attributes of one function, result or parameter, in printing order.
#[derive(Clone, Default, Debug)]
pub struct AttributeSet {
    kinds: u128,
    attributes: Box<[Attribute]>,
}

impl AttributeSet {
    /// All the attributes.
    pub fn as_slice(&self) -> &[Attribute] {
        &self.attributes
    }

    /// Whether the set has an attribute of this kind.
    #[inline]
    pub fn has(&self, kind: AttributeKind) -> bool {
        self.kinds >> kind as u8 & 1 != 0
    }

    /// The attribute of this kind.
    #[inline]
    pub fn get(&self, kind: AttributeKind) -> Option<&Attribute> {
        let earlier = self.kinds & ((1 << kind as u8) - 1);
        self.has(kind).then(|| &self.attributes[earlier.count_ones() as usize])
    }

    /// The number of an attribute that has one.
    #[inline]
    pub fn number(&self, kind: AttributeKind) -> Option<u64> {
        match self.get(kind)? {
            Attribute::Number(_, number) => Some(*number),
            _ => None,
        }
    }

    /// The type of an attribute that has one.
    pub fn ty(&self, kind: AttributeKind) -> Option<Type> {
        match self.get(kind)? {
            Attribute::Type(_, ty) => Some(*ty),
            _ => None,
        }
    }

    /// The value of the string attribute `key`.
    pub fn text(&self, key: Symbol) -> Option<Symbol> {
        self.attributes.iter().find_map(|attribute| match *attribute {
            Attribute::Text(found, value) if found == key => Some(value),
            _ => None,
        })
    }

    /// What a function with these attributes may do to memory.
    #[inline]
    pub fn memory(&self) -> MemoryEffects {
        self.number(AttributeKind::Memory)
            .map_or(MemoryEffects::all(), MemoryEffects::from_bits_truncate)
    }
}

handle!(
    /// An interned [`AttributeSet`].
    pub AttributeSetId
);

impl AttributeSetId {
    /// The set with no attribute.
    pub const EMPTY: Self = Self::new(0);
}

/// One place in an [`AttributeList`].
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Slot {
    Function,
    Result,
    Parameter(usize),
}

impl Slot {
    fn position(self) -> usize {
        match self {
            Self::Function => 0,
            Self::Result => 1,
            Self::Parameter(index) => 2 + index,
        }
    }
}

/// All the sets and lists of a module.
pub struct AttributeTable {
    sets: Interner<AttributeSet>,
    lists: Interner<List>,
    /// What adding an attribute to a set has given, since passes add the same few again and again.
    additions: Interner<(AttributeSetId, Attribute, AttributeSetId)>,
}

struct List {
    /// The kinds that any of its sets has.
    kinds: u128,
    sets: Box<[AttributeSetId]>,
}

impl Default for AttributeTable {
    fn default() -> Self {
        let table = Self {
            sets: Interner::default(),
            lists: Interner::default(),
            additions: Interner::default(),
        };
        table.sets.push_distinct(AttributeSet::default());
        table.lists.push_distinct(List { kinds: 0, sets: Box::default() });
        table
    }
}

impl AttributeTable {
    /// The set with this id.
    #[inline]
    pub fn set(&self, id: AttributeSetId) -> &AttributeSet {
        self.sets.get(id.index())
    }

    /// The sets of a list: the function's, the result's, then the parameters', up to the last
    /// that is not empty.
    #[inline]
    pub fn sets_of(&self, list: AttributeList) -> &[AttributeSetId] {
        &self.lists.get(list.index()).sets
    }

    /// The id of the set at one place of a list.
    #[inline]
    pub fn id_at(&self, list: AttributeList, slot: Slot) -> AttributeSetId {
        self.sets_of(list).get(slot.position()).copied().unwrap_or(AttributeSetId::EMPTY)
    }

    /// The set at one place of a list.
    #[inline]
    pub fn at(&self, list: AttributeList, slot: Slot) -> &AttributeSet {
        self.set(self.id_at(list, slot))
    }

    /// Whether a list has an attribute of this kind at any place.
    #[inline(always)]
    pub fn has_anywhere(&self, list: AttributeList, kind: AttributeKind) -> bool {
        self.lists.get(list.index()).kinds & 1 << kind as u8 != 0
    }

    /// The attribute of one kind at one place of a list.
    #[inline(always)]
    pub fn find(&self, list: AttributeList, slot: Slot, kind: AttributeKind) -> Option<&Attribute> {
        self.has_anywhere(list, kind).then(|| self.at(list, slot).get(kind))?
    }

    /// The list of these sets, given as [`Self::sets_of`] gives them.
    #[inline]
    pub fn list(&self, sets: &[AttributeSetId]) -> AttributeList {
        let Some(last) = sets.iter().rposition(|&set| set != AttributeSetId::EMPTY) else {
            return AttributeList::EMPTY;
        };
        let sets = &sets[..=last];
        let kinds = || sets.iter().fold(0, |kinds, &set| kinds | self.set(set).kinds);
        let make = || List { kinds: kinds(), sets: sets.into() };
        AttributeList::new(self.lists.intern_with(
            hash_of(sets),
            |known| known.sets.iter().eq(sets),
            make,
        ))
    }

    /// `list` with another set at one place.
    pub fn with_set(&self, list: AttributeList, slot: Slot, set: AttributeSetId) -> AttributeList {
        let mut sets: SmallVec<[AttributeSetId; 8]> = self.sets_of(list).into();
        sets.resize(sets.len().max(slot.position() + 1), AttributeSetId::EMPTY);
        sets[slot.position()] = set;
        self.list(&sets)
    }
}

impl Module {
    /// Interns a set. Of two attributes with one kind or key, the later holds.
    pub fn attribute_set(&self, attributes: &[Attribute]) -> AttributeSetId {
        let key = |attribute: &Attribute| match attribute {
            Attribute::Text(key, _) => (u8::MAX, self.context.text(*key)),
            _ => (attribute.kind().map_or(u8::MAX, |kind| kind as u8), &[][..]),
        };
        if attributes.is_empty() {
            return AttributeSetId::EMPTY;
        }
        let mut sorted: SmallVec<[&Attribute; 16]> = attributes.iter().rev().collect();
        sorted.sort_by_key(|attribute| key(attribute));
        sorted.dedup_by_key(|attribute| key(attribute));
        AttributeSetId::new(self.attributes.sets.intern_with(
            hash_of(&sorted),
            |known| known.attributes.iter().eq(sorted.iter().copied()),
            || AttributeSet {
                kinds: sorted.iter().filter_map(|it| it.kind()).map(|kind| 1 << kind as u8).sum(),
                attributes: sorted.iter().copied().cloned().collect(),
            },
        ))
    }

    /// `list` with one more attribute, which replaces any of its kind at that place.
    pub fn with_attribute(&self, list: AttributeList, slot: Slot, new: Attribute) -> AttributeList {
        let (table, old) = (&self.attributes, self.attributes.id_at(list, slot));
        let add = || {
            let attributes = [table.set(old).as_slice(), std::slice::from_ref(&new)].concat();
            (old, new.clone(), self.attribute_set(&attributes))
        };
        let is_match = |known: &(_, _, _)| (known.0, &known.1) == (old, &new);
        let addition = table.additions.intern_with(hash_of(&(old, &new)), is_match, add);
        table.with_set(list, slot, table.additions.get(addition).2)
    }

    /// `list` without the attributes of these kinds at one place.
    pub fn without_attributes(
        &self,
        list: AttributeList,
        slot: Slot,
        kinds: &[AttributeKind],
    ) -> AttributeList {
        let set = self.attributes.at(list, slot);
        if !kinds.iter().any(|&kind| set.has(kind)) {
            return list;
        }
        let mut attributes = set.as_slice().to_vec();
        attributes.retain(|attribute| attribute.kind().is_none_or(|kind| !kinds.contains(&kind)));
        self.attributes.with_set(list, slot, self.attribute_set(&attributes))
    }
}
