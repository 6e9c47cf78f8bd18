//! Operations on pointers that touch no memory.

use foldwright_ir::{Flags, Opcode, Type};
use foldwright_llvm::analysis::{Gep, Step};

use super::encoding::{Lanes, lane_types};
use super::operations::{Pure, lane_at};
use super::pointer::{OBJECT_BITS, PROVENANCE_BITS, Pointer, WILD, outside_object, same_object};
use super::run::Run;
use super::{Modelled, unmodelled};
use crate::semantics::{Lane, overflows};
use crate::smt::{Sort, Term};

impl<'t> Run<'_, 't, '_> {
    /// The `count` lanes of a `getelementptr`.
    pub(super) fn address(
        &mut self,
        pure: &Pure<'_>,
        indexed: Type,
        operands: &[Lanes<'t>],
        count: usize,
    ) -> Modelled<Lanes<'t>> {
        let gep = Gep {
            base: pure.operands[0],
            indices: &pure.operands[1..],
            indexed,
            flags: pure.flags,
        };
        let steps: Vec<Step> = self.scope.gep_steps(gep).collect();
        let lane = |index| {
            let lanes: Vec<_> = operands.iter().map(|it| lane_at(it, index)).collect();
            self.stepped(lanes[0], &steps, &lanes[1..], pure.flags)
        };
        (0..count).map(lane).collect()
    }

    fn stepped(
        &mut self,
        base: Lane<'t>,
        steps: &[Step],
        indices: &[Lane<'t>],
        flags: Flags,
    ) -> Modelled<Lane<'t>> {
        let (terms, width, start) = (self.terms, self.world.pointer_bits, Pointer::of(base.bits));
        let [signed, unsigned] =
            [Flags::NUSW, Flags::NUW].map(|it| terms.truth(flags.contains(it)));
        let wraps = |opcode, left, right| {
            signed & overflows(opcode, true, left, right)
                | unsigned & overflows(opcode, false, left, right)
        };
        let (mut poison, mut total, mut moves) =
            (base.poison, self.world.size(0), terms.truth(false));
        let mut visited = vec![start];
        for (&step, index) in steps.iter().zip(indices) {
            let offset = match step {
                Step::Field(offset) => self.world.size(offset),
                Step::Scaled { stride, .. } => {
                    let (count, stride) = (index.bits.sext(width), self.world.size(stride));
                    if index.bits.width() > width {
                        let loses =
                            |sign| count.resize(index.bits.width(), sign).differs(index.bits);
                        poison |= signed & loses(true) | unsigned & loses(false);
                    }
                    poison |= wraps(Opcode::Mul, count, stride);
                    count * stride
                }
                Step::Scalable { .. } => return unmodelled("a scalable vector"),
            };
            let from = visited[visited.len() - 1].address;
            let address = from + offset;
            let crosses_zero = offset.is_negative().choose(from.ult(address), address.ult(from));
            poison |= index.poison | wraps(Opcode::Add, total, offset);
            poison |= signed & crosses_zero | unsigned & address.ult(from);
            (total, moves) = (total + offset, moves | !offset.is_zero());
            visited.push(Pointer { address, ..start });
        }
        let end = visited[visited.len() - 1];
        if flags.contains(Flags::INBOUNDS) && !moves.is_false() {
            let nothing = self.world.size(0);
            let inside: Vec<_> = visited.iter().map(|&it| self.is_within(it, nothing)).collect();
            poison |= moves & !terms.all(inside);
            self.doubt(start.is_wild(), "the object that an integer points to");
        }
        Ok(Lane { bits: end.bits(), poison })
    }

    /// A pointer to whichever of the caller's objects is at this address.
    pub(super) fn pointer_from_integer(&self, address: Term<'t>) -> Pointer<'t> {
        let owner = self.world.unknown("owner", &[address], Sort::Bits(OBJECT_BITS - 1));
        let mut wild = Pointer::untagged(outside_object(owner), address);
        wild.tag = wild.tag.like(WILD);
        let none = self.terms.number(PROVENANCE_BITS, 0);
        Pointer::with_provenance(address.is_zero().choose(none, wild.provenance()), address)
    }

    pub(super) fn pointer_cast(&mut self, opcode: Opcode, lane: Lane<'t>, width: u32) -> Lane<'t> {
        if opcode == Opcode::IntToPtr {
            let pointer = self.pointer_from_integer(lane.bits.zext(self.world.pointer_bits));
            return Lane { bits: pointer.bits(), ..lane };
        }
        let pointer = Pointer::of(lane.bits);
        self.objects.are_addresses_seen = true;
        self.doubt(pointer.is_local(), "the address of a local object");
        self.perhaps_captured(pointer, self.terms.truth(true));
        if opcode == Opcode::PtrToInt {
            self.update_local(pointer.object, |local, when| local.is_exposed |= when);
        }
        Lane { bits: pointer.address.zext(width), ..lane }
    }

    /// The numbers that an `icmp` of two pointers compares.
    pub(super) fn compared_addresses(&mut self, lanes: [Lane<'t>; 2]) -> [Lane<'t>; 2] {
        let [left, right] = lanes.map(|it| Pointer::of(it.bits));
        let has_null = left.bits().is_zero() | right.bits().is_zero();
        self.objects.are_addresses_seen |= !has_null.is_true();
        let are_apart = !has_null & !same_object(left.object, right.object);
        self.doubt(
            are_apart & (left.is_local() | right.is_local()),
            "the address of a local object",
        );
        lanes.map(|it| Lane { bits: Pointer::of(it.bits).address, ..it })
    }

    /// The pointers among the lanes of a value, each with when it is not poison.
    pub(super) fn pointers_in(
        &self,
        lanes: &[Lane<'t>],
        ty: Type,
    ) -> Modelled<Vec<(Pointer<'t>, Term<'t>)>> {
        let pointers = lanes.iter().zip(lane_types(self.scope, ty)?).filter(|it| it.1.is_pointer());
        Ok(pointers.map(|(lane, _)| (Pointer::of(lane.bits), !lane.poison)).collect())
    }
}
