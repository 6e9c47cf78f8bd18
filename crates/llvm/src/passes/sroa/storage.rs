//! Chooses the type of a partition's new slot, so that it can become one value if any type can.

use foldwright_ir::{Body, Detail, Op, Opcode, StructBody, Type, TypeKind};
use smallvec::SmallVec;

use super::partitions::Partition;
use super::slices::{Slice, is_whole_bytes};
use crate::Scope;
use crate::edit::{is_convertible, is_single_value};

/// The largest partition, in bytes, that becomes one integer or one vector.
const LARGEST_VALUE: u64 = 4096;
/// How deep a type is searched for a part that fits a partition.
const DEEPEST_TYPE: usize = 64;
/// How many vector types are tried for one partition.
const MOST_CANDIDATES: usize = 8;

/// How an access to only some bytes of a partition is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Parts {
    /// Through an address, so that the slot stays in memory.
    Addressed,
    /// As bits of an integer.
    Bits,
    /// As lanes, of this many bytes, of a vector.
    Lanes(u64),
}

/// How a partition is kept.
#[derive(Clone, Copy)]
pub(super) struct Storage {
    pub ty: Type,
    pub parts: Parts,
    /// Whether every slice becomes loads and stores of the whole, so that the slot can be promoted.
    pub is_value: bool,
    /// Whether that would be so but for phis and selects of its address.
    pub is_value_but_for_choices: bool,
}

impl Storage {
    pub fn choose(scope: Scope<'_>, body: &Body, slot: Op, partition: &Partition) -> Self {
        let chooser = Chooser { scope, body, partition };
        let (ty, parts) = chooser.type_and_parts(slot);
        let mut storage = Self { ty, parts, is_value: true, is_value_but_for_choices: true };
        for slice in &partition.slices {
            if parts == Parts::Addressed && !chooser.moves_whole(slice, ty) {
                storage.is_value = false;
                storage.is_value_but_for_choices &=
                    matches!(body.opcode(slice.place.user), Opcode::Phi | Opcode::Select);
            }
        }
        storage
    }

    /// The type in which `bytes` of the partition's `total` are copied or filled, unless they must
    /// be moved as memory.
    pub fn type_of_share(&self, scope: Scope<'_>, bytes: u64, total: u64) -> Option<Type> {
        match self.parts {
            _ if bytes == total && fills(scope, self.ty, total) => Some(self.ty),
            Parts::Addressed => None,
            Parts::Bits => integer_of(bytes),
            Parts::Lanes(lane_bytes) => Some(lanes_type(scope, self.ty, bytes / lane_bytes)),
        }
    }
}

/// The integer type of so many bytes, if it is of a sensible size.
pub(super) fn integer_of(bytes: u64) -> Option<Type> {
    (bytes <= LARGEST_VALUE).then(|| Type::int(bytes as u32 * 8))
}

/// The type of `count` lanes of a vector.
fn lanes_type(scope: Scope<'_>, vector: Type, count: u64) -> Type {
    let element = scope.context.scalar(vector);
    if count == 1 { element } else { scope.context.vector_type(element, count as u32) }
}

/// Whether `ty` is a scalar or a vector that holds every bit of so many bytes.
fn fills(scope: Scope<'_>, ty: Type, bytes: u64) -> bool {
    is_single_value(scope, ty)
        && scope.module.layout_of(ty).map(|it| it.bits) == bytes.checked_mul(8)
}

struct Chooser<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    partition: &'a Partition,
}

impl Chooser<'_> {
    fn type_and_parts(&self, slot: Op) -> (Type, Parts) {
        let (context, bytes) = (self.scope.context, self.partition.bytes());
        let as_vector = self.vector_storage();
        let as_bits = |ty| self.suits_bits(ty).then_some((ty, Parts::Bits));
        // An integer with spare bits suits only accesses of its own type.
        let suits_others = |&ty: &Type| {
            !ty.is_int()
                || is_whole_bytes(ty)
                || self.partition.slices.iter().all(|it| self.moves_whole(it, ty))
        };
        let exact_types = || self.exact_slices().filter_map(|slice| self.share_type(slice));
        if let Some(ty) =
            exact_types().next().filter(|&ty| exact_types().all(|it| it == ty)).filter(suits_others)
        {
            return as_vector.or_else(|| as_bits(ty)).unwrap_or((ty, Parts::Addressed));
        }
        let widest = exact_types().filter(|&ty| is_whole_bytes(ty)).max_by_key(|ty| ty.int_width());
        let register = integer_of(bytes).filter(|_| self.is_register_sized(bytes));
        let declared = match self.body.detail(slot) {
            Detail::Alloca { allocated, .. } => self.part_of(allocated),
            _ => None,
        };
        let declared = declared.map(|ty| match context.kind(ty) {
            TypeKind::Array { element, .. } if element.is_int() => register.unwrap_or(ty),
            _ => ty,
        });
        let fallback = || {
            declared.or(widest).or(register).unwrap_or_else(|| context.array_type(Type::I8, bytes))
        };
        (as_vector.filter(|&(ty, _)| context.scalar(ty).is_float()))
            .or_else(|| as_bits(declared?))
            .or(as_vector)
            .or_else(|| as_bits(widest?))
            .or_else(|| as_bits(fallback()))
            .unwrap_or_else(|| (fallback(), Parts::Addressed))
    }

    fn is_register_sized(&self, bytes: u64) -> bool {
        bytes <= LARGEST_VALUE && self.scope.module.data_layout.is_legal_integer(bytes as u32 * 8)
    }

    fn exact_slices(&self) -> impl Iterator<Item = &Slice> {
        self.partition.slices.iter().filter(|slice| self.partition.is_exactly(slice))
    }

    /// The type that a load or a store has within the partition, if it can be kept to it.
    fn share_type(&self, slice: &Slice) -> Option<Type> {
        let (_, ty) = self.scope.accessed(self.body, slice.place.user)?;
        let (begin, end) = self.partition.share_of(slice);
        if self.scope.module.store_size(ty) == Some(end - begin) {
            return Some(ty);
        }
        let is_plain = self.body.access(slice.place.user)?.is_plain();
        integer_of(end - begin).filter(|_| is_plain && is_whole_bytes(ty))
    }

    /// As [`Self::share_type`], for an access that may be rewritten freely.
    fn free_type(&self, slice: &Slice) -> Option<Type> {
        self.share_type(slice).filter(|_| !self.scope.is_volatile(self.body, slice.place.user))
    }

    fn is_free_bulk(&self, slice: &Slice) -> bool {
        let user = slice.place.user;
        slice.is_splittable
            && self.body.access(user).is_none()
            && !self.scope.is_volatile(self.body, user)
    }

    fn covers(&self, slice: &Slice) -> bool {
        self.partition.share_of(slice) == (0, self.partition.bytes())
    }

    /// Whether a slice can become a load or a store of a whole slot of type `ty`.
    fn moves_whole(&self, slice: &Slice, ty: Type) -> bool {
        let bytes = self.partition.bytes();
        let is_fill = self.body.opcode(slice.place.user) == Opcode::MemSet;
        let can_fill =
            || integer_of(bytes).is_some_and(|bits| is_convertible(self.scope, bits, ty));
        self.covers(slice)
            && match self.free_type(slice) {
                Some(accessed) => is_convertible(self.scope, accessed, ty),
                None => {
                    self.is_free_bulk(slice)
                        && fills(self.scope, ty, bytes)
                        && (!is_fill || can_fill())
                }
            }
    }

    /// Whether a slot of type `ty` can be kept as the bits of one integer, and that is worth it
    /// because some access takes them all at once.
    fn suits_bits(&self, ty: Type) -> bool {
        let Partition { begin, end, .. } = *self.partition;
        let Some(bits) = integer_of(end - begin).filter(|&it| is_convertible(self.scope, it, ty))
        else {
            return false;
        };
        let suits = |slice: &Slice| match self.free_type(slice) {
            _ if slice.end > end => false,
            Some(accessed) if is_whole_bytes(accessed) => slice.begin >= begin,
            Some(accessed) => self.covers(slice) && is_convertible(self.scope, accessed, bits),
            None => self.is_free_bulk(slice),
        };
        let is_scalar =
            |slice| self.share_type(slice).is_some_and(|it| !self.scope.context.is_vector(it));
        self.partition.slices.iter().all(suits) && self.exact_slices().any(is_scalar)
    }

    /// A vector type, as large as one that is accessed, of which every slice takes whole lanes.
    fn vector_storage(&self) -> Option<(Type, Parts)> {
        let (context, bytes) = (self.scope.context, self.partition.bytes());
        let is_whole_vector =
            |&ty: &Type| context.fixed_lanes(ty).is_some() && fills(self.scope, ty, bytes);
        let whole =
            self.exact_slices().filter_map(|it| self.share_type(it)).filter(is_whole_vector);
        let mut elements: SmallVec<[Type; MOST_CANDIDATES]> = SmallVec::new();
        let mut add = |element| {
            if elements.len() < MOST_CANDIDATES && !elements.contains(&element) {
                elements.push(element);
            }
        };
        whole.map(|ty| add(context.scalar(ty))).last().filter(|_| bytes <= LARGEST_VALUE)?;
        let others = self.partition.slices.iter().filter(|slice| !self.covers(slice));
        others.filter_map(|it| self.share_type(it)).for_each(|ty| add(context.scalar(ty)));
        let is_mixed = elements.len() > 1;
        let lanes = elements.into_iter().filter_map(|element| self.lanes_of(element, is_mixed));
        let mut lanes: SmallVec<[(Type, u64); MOST_CANDIDATES]> = lanes.collect();
        // Pointers come first, since integers would lose what they point into.
        lanes.sort_by_key(|&(ty, lane_bytes)| {
            (!context.scalar(ty).is_pointer(), bytes / lane_bytes)
        });
        let (ty, lane_bytes) =
            lanes.into_iter().find(|&(ty, lane_bytes)| self.suits_lanes(ty, lane_bytes))?;
        Some((ty, Parts::Lanes(lane_bytes)))
    }

    /// The vector of `element`, or of integers like it, that fills the partition, and its lanes' size.
    fn lanes_of(&self, element: Type, wants_integers: bool) -> Option<(Type, u64)> {
        let bytes = self.partition.bytes();
        let lane_bytes = self.scope.module.store_size(element)?;
        (fills(self.scope, element, lane_bytes) && bytes.is_multiple_of(lane_bytes))
            .then_some(())?;
        let element =
            if wants_integers && element.is_float() { integer_of(lane_bytes)? } else { element };
        Some((self.scope.context.vector_type(element, (bytes / lane_bytes) as u32), lane_bytes))
    }

    fn suits_lanes(&self, vector: Type, lane_bytes: u64) -> bool {
        self.partition.slices.iter().all(|slice| {
            let (begin, end) = self.partition.share_of(slice);
            if !begin.is_multiple_of(lane_bytes) || !end.is_multiple_of(lane_bytes) {
                return false;
            }
            let lanes = lanes_type(self.scope, vector, (end - begin) / lane_bytes);
            let is_fill = self.body.opcode(slice.place.user) == Opcode::MemSet;
            let moved = self.free_type(slice).or_else(|| match self.is_free_bulk(slice) {
                true if is_fill => integer_of(end - begin),
                is_free => is_free.then_some(lanes),
            });
            moved.is_some_and(|ty| is_convertible(self.scope, ty, lanes))
        })
    }

    /// The part of the slot's declared type that has just the partition's bytes.
    fn part_of(&self, mut ty: Type) -> Option<Type> {
        let module = self.scope.module;
        let (mut offset, bytes) = (self.partition.begin, self.partition.bytes());
        for _ in 0..DEEPEST_TYPE {
            let Some((element, start)) = self.element_at(ty, offset) else { break };
            if offset + bytes > start.saturating_add(module.alloc_size(element)?) {
                break;
            }
            (ty, offset) = (element, offset - start);
        }
        if (offset, Some(bytes)) == (0, module.alloc_size(ty)) {
            return Some(ty);
        }
        self.run_of_elements(ty, offset).filter(|&run| module.alloc_size(run) == Some(bytes))
    }

    /// The element of an aggregate that holds the byte at `offset`, and where that starts.
    fn element_at(&self, ty: Type, offset: u64) -> Option<(Type, u64)> {
        let (index, start) = self.scope.module.element_at(ty, offset)?;
        let element = self.scope.context.element_type(ty, index)?;
        self.scope.context.is_aggregate(ty).then_some((element, start))
    }

    /// The aggregate of those elements of `ty` that start in the partition, which is at `offset`.
    fn run_of_elements(&self, ty: Type, offset: u64) -> Option<Type> {
        let (context, bytes) = (self.scope.context, self.partition.bytes());
        let (element, _) = self.element_at(ty, offset).filter(|&(_, start)| start == offset)?;
        let Some(whole) = context.struct_body(ty) else {
            return Some(
                context.array_type(element, bytes / self.scope.module.alloc_size(element)?),
            );
        };
        let offsets = self.scope.module.field_offsets(ty);
        let [first, last] =
            [offset, offset + bytes].map(|at| offsets.partition_point(|&it| it < at));
        Some(context.intern_type(TypeKind::Struct(StructBody {
            fields: &whole.fields[first..last],
            ..whole
        })))
    }
}
