//! Loads, stores, copies and fills.

use foldwright_ir::{Op, Opcode};

use super::encoding::Lanes;
use super::memory::Change;
use super::objects::Storage;
use super::pointer::{Byte, Pointer, same_object};
use super::promises::Promises;
use super::run::Run;
use super::undef::Role;
use super::{Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::Term;

/// A copy of up to this many bytes is made byte by byte.
const MOST_SPELLED_OUT: u64 = 32;
/// A read takes time that is exponential in the number of other copies.
const MOST_COPIES: usize = 8;

impl<'t> Run<'_, 't, '_> {
    /// Makes it undefined behaviour, where `happens`, unless the bytes can be accessed.
    pub(super) fn access(
        &mut self,
        at: Pointer<'t>,
        length: Term<'t>,
        happens: Term<'t>,
        writes: bool,
    ) {
        let is_dead = !self.is_alive(at.object);
        let is_allowed =
            self.is_within(at, length) & (self.terms.truth(!writes) | self.is_writable(at.object));
        let is_idle_slot =
            self.is_local_where(at.object, |it| !writes && it.storage != Storage::Heap);
        self.undefined_if(happens & (!is_allowed | is_dead & !is_idle_slot));
        self.perhaps_undefined(
            happens & is_dead & is_idle_slot,
            "a read outside a slot's lifetime",
        );
        self.check_permission(at, length, happens, writes);
        self.doubt(happens & at.is_wild(), "the object that an integer points to");
        let is_any_exposed =
            self.terms.any(self.objects.locals.iter().map(|it| it.is_exposed | it.is_held));
        self.gap(
            happens & at.is_wild() & is_any_exposed,
            "an integer that may point to a local object",
        );
    }

    pub(super) fn is_misaligned(&mut self, pointer: Pointer<'t>, alignment: u64) -> Term<'t> {
        let is_by_luck = self.is_local_where(pointer.object, |it| it.alignment < alignment);
        self.doubt(is_by_luck, "the address of a local object");
        !pointer.is_aligned(alignment)
    }

    /// The address of a load or a store, once it is known to be good.
    fn accessed(&mut self, op: Op, writes: bool) -> Modelled<(Pointer<'t>, u64)> {
        let access = self.body.access(op).filter(|it| it.is_plain());
        let Some((access, (address, ty))) = access.zip(self.scope.accessed(self.body, op)) else {
            return unmodelled("a volatile or atomic access");
        };
        let (at, size) =
            (Pointer::of(self.defined_operand(address)?[0].bits), self.stored_size(ty)?);
        self.access(at, self.world.size(size), self.terms.truth(size > 0), writes);
        let is_misaligned = self.is_misaligned(at, access.alignment.bytes());
        self.undefined_if(is_misaligned & self.terms.truth(size > 0));
        Ok((at, size))
    }

    pub(super) fn bytes_at(&mut self, at: Pointer<'t>, count: u64) -> Modelled<Vec<Byte<'t>>> {
        let byte = |offset| self.check_size().map(|()| self.byte(self.now(), at.plus(offset)));
        (0..count).map(byte).collect()
    }

    pub(super) fn load(&mut self, op: Op) -> Modelled<Lanes<'t>> {
        let ((at, size), ty) = (self.accessed(op, false)?, self.body.result_type(op));
        let bytes = self.bytes_at(at, size)?;
        let lanes = self.lanes_of(&bytes, ty)?;
        let lanes = self.sample(&lanes, Role::Open);
        self.hold_to(&Promises::default().with_metadata(self.scope, self.body, op), lanes, ty)
    }

    pub(super) fn store(&mut self, op: Op) -> Modelled<()> {
        let value = self.body.operand(op, 0);
        let (lanes, ty) = (self.operand(value)?, self.body.ty(value));
        let (at, _) = self.accessed(op, true)?;
        for (pointer, is_real) in self.pointers_in(&lanes, ty)? {
            self.give_away(pointer, is_real & !at.is_local());
            self.update_local(pointer.object, |local, when| local.is_held |= when & at.is_local());
            self.perhaps_captured(pointer, is_real & at.is_local());
        }
        let bytes = self.bytes_of(&lanes, ty)?;
        self.doubt(self.terms.truth(self.has_spare_bits(ty)?), "the padding of a stored value");
        self.change(at, Change::Bytes(bytes));
        Ok(())
    }

    /// A length that must be well defined, at the width of an address.
    pub(super) fn length(&mut self, lane: Lane<'t>) -> Term<'t> {
        let length = self.well_defined(&[lane])[0].bits;
        let cut = length.zext(self.world.pointer_bits);
        self.undefined_if(cut.zext(length.width()).differs(length));
        cut
    }

    /// A pointer to `length` bytes. With a length of zero it may be anything.
    pub(super) fn span(&mut self, lane: Lane<'t>, length: Term<'t>, writes: bool) -> Pointer<'t> {
        let path = self.path;
        self.path &= !length.is_zero();
        let at = Pointer::of(self.well_defined(&[lane])[0].bits);
        self.path = path;
        self.perhaps_undefined(lane.poison & length.is_zero(), "a poison pointer to no bytes");
        self.access(at, length, !length.is_zero(), writes);
        at
    }

    /// `memcpy`, `memmove` or `memset`, on its first three arguments.
    pub(super) fn bulk(&mut self, op: Op, opcode: Opcode, arguments: &[Lanes<'t>]) -> Modelled<()> {
        if self.scope.is_volatile(self.body, op) {
            return unmodelled("a volatile or atomic access");
        }
        let length = self.length(arguments[2][0]);
        let at = self.span(arguments[0][0], length, true);
        if opcode == Opcode::MemSet {
            let Lane { bits, poison } = arguments[1][0];
            self.change(at, Change::Fill { length, byte: Some(Byte::plain(bits.zext(8), poison)) });
            return Ok(());
        }
        let from = self.span(arguments[1][0], length, false);
        if opcode == Opcode::MemCpy {
            let distance = at.address - from.address;
            let overlaps = !distance.is_zero() & (distance.ult(length) | (-distance).ult(length));
            self.undefined_if(same_object(at.object, from.object) & overlaps);
        }
        let leaves = self.path & from.is_local() & !at.is_local();
        for local in &mut self.objects.locals {
            local.is_exposed |= leaves & local.is_held;
        }
        let change = match length.value().and_then(|it| it.to_u64()) {
            Some(count @ ..=MOST_SPELLED_OUT) => Change::Bytes(self.bytes_at(from, count)?),
            _ if self.memory.copies() < MOST_COPIES => Change::Copy { length, from },
            _ => return unmodelled(format!("a run of more than {MOST_COPIES} long copies")),
        };
        self.change(at, change);
        Ok(())
    }
}
