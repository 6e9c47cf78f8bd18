//! Moves the uses of a stack slot onto the slots of its partitions.

use cranelift_entity::EntityRef;
use foldwright_ir::{Access, Alignment, Body, Detail, Flags, NewOp, Op, Opcode, Type, Use, Value};
use rustc_hash::FxHashSet;

use super::choices::is_choice;
use super::partitions::Partition;
use super::parts::{extract_bits, extract_lanes, insert_bits, insert_lanes, place_bits};
use super::slices::{Slice, Survey};
use super::storage::{Parts, Storage};
use super::{Splitter, bulk};
use crate::Scope;
use crate::edit::{Builder, convert, is_convertible};

/// Marking the lifetime of each part is given up if that takes more instructions than this.
const MOST_MARKERS: usize = 4096;

/// The new slot of one partition.
pub(super) struct Part {
    pub slot: Value,
    pub begin: u64,
    pub end: u64,
    pub alignment: Alignment,
    pub storage: Storage,
}

/// The bytes that one slice has in one part.
pub(super) struct Piece<'a> {
    part: &'a Part,
    /// Where they start in the part.
    offset: u64,
    /// Where they start in the slice.
    pub skipped: u64,
    pub bytes: u64,
}

impl Splitter<'_, '_> {
    /// Makes a slot for each partition, and moves the slices and lifetime markers of `slot` there.
    pub(super) fn rewrite(
        &mut self,
        slot: Op,
        survey: &Survey,
        partitions: &[Partition],
        storages: &[Storage],
    ) -> Vec<Part> {
        let parts: Vec<Part> = (partitions.iter().zip(storages).enumerate())
            .map(|(index, (partition, &storage))| self.make_part(slot, index, partition, storage))
            .collect();
        // The accesses of this slot, and of its parts as they are made, are no partners in a copy.
        let own_users = OwnUsers {
            old: survey.slices.iter().map(|it| it.place.user).collect(),
            first_new: self.body.op_capacity(),
        };
        for slice in &survey.slices {
            let first = parts.partition_point(|part| part.end <= slice.begin);
            let touched = parts[first..].iter().take_while(|part| part.begin < slice.end);
            let pieces: smallvec::SmallVec<[Piece<'_>; 4]> =
                touched.map(|it| it.piece_of(slice)).collect();
            self.rewrite_slice(slice, &pieces, &own_users);
        }
        if survey.hints.len() * parts.len() <= MOST_MARKERS.max(survey.hints.len()) {
            survey.hints.iter().for_each(|each| self.copy_marker(each.user, &parts));
        }
        parts
    }

    fn make_part(
        &mut self,
        slot: Op,
        index: usize,
        partition: &Partition,
        storage: Storage,
    ) -> Part {
        let (module, whole) = (self.scope.module, self.body.result(slot));
        let mut alignment =
            self.scope.stated_alignment(self.body, whole).at_offset(partition.begin);
        if let Some(layout) = module.layout_of(storage.ty).filter(|it| alignment <= it.alignment) {
            alignment = layout.preferred_alignment;
        }
        let detail =
            Detail::Alloca { allocated: storage.ty, alignment, inalloca: false, swifterror: false };
        let (count, ty) = ([self.body.operand(slot, 0)], self.body.ty(whole));
        let alloca = Builder::before(self.scope, self.body, slot)
            .op(NewOp::new(Opcode::Alloca, &count).detail(detail), ty);
        let slot = self.body.result(alloca);
        if self.scope.object_size(self.body, whole) == Some(partition.bytes()) {
            self.body.take_name(slot, whole);
        } else if self.body.name(whole).is_some() {
            self.body.derive_name(slot, whole, &format!(".sroa.{index}"));
        }
        Part { slot, begin: partition.begin, end: partition.end, alignment, storage }
    }

    fn copy_marker(&mut self, marker: Op, parts: &[Part]) {
        let opcode = self.body.opcode(marker);
        // Promotion learns from the start of a lifetime that earlier contents are dead.
        let is_wanted = |part: &&Part| {
            opcode == Opcode::LifetimeStart
                || opcode == Opcode::LifetimeEnd && !part.storage.is_value
        };
        for part in parts.iter().filter(is_wanted) {
            let operands = [part.slot, self.body.operand(marker, 1)];
            Builder::before(self.scope, self.body, marker).copy(marker, &operands);
        }
    }

    fn rewrite_slice(&mut self, slice: &Slice, pieces: &[Piece<'_>], own_users: &OwnUsers) {
        let (scope, user) = (self.scope, slice.place.user);
        let accessed = scope.accessed(self.body, user).map(|(_, ty)| ty);
        let is_kept = match (accessed, pieces) {
            (Some(ty), [piece]) => piece.keeps_access(self, user, ty),
            (Some(_), _) => false,
            (None, [piece]) if slice.is_splittable => piece.keeps_bulk(self, user),
            (None, _) => !slice.is_splittable,
        };
        if is_kept {
            return self.retarget(slice.place, &pieces[0]);
        }
        if pieces.len() > 1
            && let Some(partner) =
                copy_partner(self.body, user).filter(|&it| !own_users.contains(it))
        {
            return self.rewrite_copy(user, partner, pieces);
        }
        let mut builder = Builder::before(scope, self.body, user);
        match builder.body.opcode(user) {
            Opcode::Load => return rewrite_load(&mut builder, user, pieces),
            Opcode::Store => rewrite_store(&mut builder, user, pieces),
            Opcode::MemSet => pieces.iter().for_each(|it| bulk::fill(&mut builder, user, it)),
            _ => {
                pieces.iter().for_each(|it| bulk::copy(&mut builder, slice.place, it));
                self.revisit(self.body.operand(user, 1 - slice.place.index));
            }
        }
        self.body.erase(user);
    }

    /// Splits both halves of a copy that is a load and a store, of which `own` accesses the slot.
    fn rewrite_copy(&mut self, own: Op, partner: Op, pieces: &[Piece<'_>]) {
        let scope = self.scope;
        let (Some((pointer, ty)), Some(access)) =
            (scope.accessed(self.body, partner), self.body.access(partner))
        else {
            return;
        };
        let is_loaded = self.body.opcode(own) == Opcode::Load;
        for piece in pieces {
            let mut builder = Builder::before(scope, self.body, own);
            let share = piece.share_of(&builder, ty);
            let read = is_loaded.then(|| piece.read(&mut builder, own, share));
            let mut builder = Builder::before(scope, self.body, partner);
            let address =
                builder.offset_pointer(pointer, piece.skipped as i64, Flags::WITHIN_OBJECT);
            let access = Access::plain(access.alignment.at_offset(piece.skipped));
            let half = match read {
                Some(value) => builder.store(value, address, access),
                None => builder.load(share, address, access),
            };
            scope.annotate_share(self.body, partner, half, piece.skipped, piece.bytes);
            if let Some(value) = self.body.first_result(half) {
                piece.write(&mut Builder::before(scope, self.body, own), own, value);
            }
        }
        self.revisit(pointer);
        self.body.erase(own);
        self.body.erase(partner);
    }

    /// Points a use that stays as it is at its new place.
    fn retarget(&mut self, place: Use, piece: &Piece<'_>) {
        let (scope, user) = (self.scope, place.user);
        let ty = self.body.ty(self.body.operand(user, place.index));
        let is_choice = is_choice(self.body, user);
        let pointer = if piece.part.storage.is_value {
            piece.part.slot
        } else if is_choice {
            self.shared_address(piece, ty)
        } else {
            // A call's signature, and what a volatile access means, depend on the address space.
            let is_free = self.body.access(user).is_some_and(|it| !it.volatile);
            let ty = if is_free { self.body.ty(piece.part.slot) } else { ty };
            piece.address(&mut Builder::before(scope, self.body, user), ty)
        };
        self.body.set_operand(user, place.index, pointer);
        match self.body.access(user) {
            Some(access) => {
                self.body.set_detail(
                    user,
                    Detail::Access(Access { alignment: piece.alignment(), ..access }),
                );
            }
            None if is_choice => self.limit_alignment_through(user, piece.alignment()),
            None => scope.set_argument_alignment(self.body, place, piece.alignment()),
        }
    }

    /// The address of a piece, computed next to its slot and only once, since a phi must take one
    /// value on all edges from a block.
    fn shared_address(&mut self, piece: &Piece<'_>, ty: Type) -> Value {
        let next = self.body.defining_op(piece.part.slot).and_then(|it| self.body.next_op(it));
        let mut builder =
            Builder::before(self.scope, self.body, next.expect("a terminator follows"));
        let key = (piece.part.slot, piece.offset, ty);
        *self.shared_addresses.entry(key).or_insert_with(|| piece.address(&mut builder, ty))
    }
}

struct OwnUsers {
    old: FxHashSet<Op>,
    first_new: usize,
}

impl OwnUsers {
    fn contains(&self, op: Op) -> bool {
        op.index() >= self.first_new || self.old.contains(&op)
    }
}

/// The plain store that alone takes what `op` loads, or the plain load of what only `op` stores.
fn copy_partner(body: &Body, op: Op) -> Option<Op> {
    let partner = match body.opcode(op) {
        Opcode::Load => {
            body.sole_user(body.result(op)).filter(|&it| body.opcode(it) == Opcode::Store)
        }
        Opcode::Store => body
            .defined_by(body.operand(op, 0), Opcode::Load)
            .filter(|&it| body.has_one_use(body.result(it))),
        _ => None,
    };
    // A chosen address may be one in this very slot.
    let is_chosen = |it| {
        body.operands(it)
            .last()
            .and_then(|&it| body.defining_op(it))
            .is_some_and(|it| is_choice(body, it))
    };
    partner.filter(|&it| body.access(it).is_some_and(Access::is_plain) && !is_chosen(it))
}

fn rewrite_load(builder: &mut Builder<'_>, load: Op, pieces: &[Piece<'_>]) {
    let ty = builder.body.result_type(load);
    let mut value = None;
    for piece in pieces {
        let share = piece.share_of(builder, ty);
        let mut read = piece.read(builder, load, share);
        if share != ty {
            read = place_bits(builder, ty, piece.skipped, read);
        }
        value = Some(value.map_or(read, |others| builder.binary(Opcode::Or, others, read)));
    }
    let value = value.expect("a slice has a piece");
    builder.body.take_name(value, builder.body.result(load));
    builder.body.replace(load, value);
}

fn rewrite_store(builder: &mut Builder<'_>, store: Op, pieces: &[Piece<'_>]) {
    let value = builder.body.operand(store, 0);
    let ty = builder.body.ty(value);
    for piece in pieces {
        let share = piece.share_of(builder, ty);
        let written =
            if share == ty { value } else { extract_bits(builder, value, piece.skipped, share) };
        piece.write(builder, store, written);
    }
}

impl Part {
    fn piece_of(&self, slice: &Slice) -> Piece<'_> {
        let (begin, end) = (slice.begin.max(self.begin), slice.end.min(self.end));
        Piece {
            part: self,
            offset: begin - self.begin,
            skipped: begin - slice.begin,
            bytes: end - begin,
        }
    }
}

impl Piece<'_> {
    pub fn alignment(&self) -> Alignment {
        self.part.alignment.at_offset(self.offset)
    }

    fn is_whole(&self) -> bool {
        self.bytes == self.part.end - self.part.begin
    }

    /// The type in which the piece is copied or filled, unless it must be moved as memory.
    pub fn bulk_type(&self, scope: Scope<'_>) -> Option<Type> {
        self.part.storage.type_of_share(scope, self.bytes, self.part.end - self.part.begin)
    }

    /// The type of this piece of a load or a store of type `ty`.
    fn share_of(&self, builder: &Builder<'_>, ty: Type) -> Type {
        let is_all = builder.scope.module.store_size(ty) == Some(self.bytes);
        if is_all { ty } else { Type::int(self.bytes as u32 * 8) }
    }

    /// Whether an access of type `ty`, of which this is the only piece, just gets a new address.
    fn keeps_access(&self, splitter: &Splitter<'_, '_>, access: Op, ty: Type) -> bool {
        let storage = self.part.storage;
        let is_plain = splitter.body.access(access).is_some_and(Access::is_plain);
        self.is_whole() && ty == storage.ty
            || !storage.is_value
                && (!is_plain
                    || !self.is_whole()
                    || !is_convertible(splitter.scope, ty, storage.ty))
    }

    /// Whether a copy or a fill, of which this is the only piece, just gets a new address.
    fn keeps_bulk(&self, splitter: &Splitter<'_, '_>, bulk: Op) -> bool {
        let length = splitter.scope.context.as_int(splitter.body.operand(bulk, 2));
        !self.part.storage.is_value
            && length.and_then(|it| it.to_u64()) == Some(self.bytes)
            && self.bulk_type(splitter.scope).is_none()
    }

    /// The address of the piece, as a pointer of type `ty`.
    pub fn address(&self, builder: &mut Builder<'_>, ty: Type) -> Value {
        let flags = Flags::WITHIN_OBJECT;
        let pointer = builder.offset_pointer(self.part.slot, self.offset as i64, flags);
        builder.cast(Opcode::AddrSpaceCast, pointer, ty)
    }

    /// The address and the type of the access to memory that reads or writes the piece as `ty`.
    fn container(&self, builder: &mut Builder<'_>, ty: Type) -> (Value, Type, Access) {
        let Storage { ty: whole, parts, .. } = self.part.storage;
        if parts != Parts::Addressed || self.is_whole() && is_convertible(builder.scope, whole, ty)
        {
            return (self.part.slot, whole, Access::plain(self.part.alignment));
        }
        let pointer = self.address(builder, builder.body.ty(self.part.slot));
        (pointer, ty, Access::plain(self.alignment()))
    }

    pub fn annotate(&self, builder: &mut Builder<'_>, model: Op, access: Op) {
        if !self.part.storage.is_value {
            builder.scope.annotate_share(builder.body, model, access, self.skipped, self.bytes);
        }
    }

    fn integer_type(&self) -> Type {
        Type::int((self.part.end - self.part.begin) as u32 * 8)
    }

    /// The contents of the piece, as `ty`, for the instruction `model`.
    pub fn read(&self, builder: &mut Builder<'_>, model: Op, ty: Type) -> Value {
        let (pointer, container, access) = self.container(builder, ty);
        let load = builder.load(container, pointer, access);
        self.annotate(builder, model, load);
        let contents = builder.body.result(load);
        let share = match (
            self.part.storage.parts,
            self.bulk_type(builder.scope).filter(|_| !self.is_whole()),
        ) {
            (Parts::Bits, Some(share)) => {
                let bits = convert(builder, contents, self.integer_type());
                extract_bits(builder, bits, self.offset, share)
            }
            (Parts::Lanes(lane_bytes), Some(share)) => {
                extract_lanes(builder, contents, (self.offset / lane_bytes) as u32, share)
            }
            _ => contents,
        };
        convert(builder, share, ty)
    }

    /// Makes `value` the contents of the piece, for the instruction `model`.
    pub fn write(&self, builder: &mut Builder<'_>, model: Op, mut value: Value) {
        let (pointer, container, access) = self.container(builder, builder.body.ty(value));
        if let Some(share) = self.bulk_type(builder.scope).filter(|_| !self.is_whole()) {
            let load = builder.load(container, pointer, access);
            let (old, new) = (builder.body.result(load), convert(builder, value, share));
            value = match self.part.storage.parts {
                Parts::Lanes(lane_bytes) => {
                    insert_lanes(builder, old, (self.offset / lane_bytes) as u32, new)
                }
                _ => {
                    let bits = convert(builder, old, self.integer_type());
                    insert_bits(builder, bits, self.offset, new)
                }
            };
        }
        let value = convert(builder, value, container);
        let store = builder.store(value, pointer, access);
        self.annotate(builder, model, store);
    }
}
