//! Memory, as the list of changes made to it. A read looks back through them.

use foldwright_ir::Block;

use super::objects::{Local, Storage};
use super::pointer::{
    Byte, OBJECT_BITS, PROVENANCE_BITS, Pointer, is_local, outside_object, same_object,
};
use super::run::{COUNT_BITS, Run};
use crate::smt::{Sort, Term, Terms};

/// Some objects, each with the condition on which it belongs.
#[derive(Clone, Default)]
pub(super) struct Reach<'t> {
    /// Whether all that are not local belong.
    pub has_outside: bool,
    pub objects: Vec<(Term<'t>, Term<'t>)>,
}

impl<'t> Reach<'t> {
    pub fn holds(&self, object: Term<'t>) -> Term<'t> {
        let terms = object.terms();
        let listed = self.objects.iter().map(|&(it, when)| when & same_object(it, object));
        terms.truth(self.has_outside) & !is_local(object) | terms.any(listed)
    }

    /// The provenance that a callee which knows these objects makes from any bits.
    pub fn provenance(&self, bits: Term<'t>) -> Term<'t> {
        let wanted = bits.extract(0, OBJECT_BITS);
        let object = (is_local(wanted) & self.holds(wanted)).choose(wanted, outside_object(wanted));
        object.zext(PROVENANCE_BITS)
    }
}

#[derive(Clone)]
pub(super) enum Change<'t> {
    Bytes(Vec<Byte<'t>>),
    /// With no byte, the memory is left uninitialised.
    Fill {
        length: Term<'t>,
        byte: Option<Byte<'t>>,
    },
    Copy {
        length: Term<'t>,
        from: Pointer<'t>,
    },
    /// What a callee leaves in the objects that it may write, given those that it knows.
    Call {
        epoch: Term<'t>,
        written: Reach<'t>,
        known: Reach<'t>,
    },
}

#[derive(Clone)]
struct Entry<'t> {
    block: Block,
    when: Term<'t>,
    at: Pointer<'t>,
    change: Change<'t>,
}

/// A point in a run.
#[derive(Clone, Copy)]
pub(super) struct Moment {
    changes: usize,
    block: Block,
}

pub(super) struct Memory<'t> {
    entries: Vec<Entry<'t>>,
    /// How many writes that a callee might see have been made.
    pub writes: Term<'t>,
}

impl<'t> Memory<'t> {
    pub fn new(terms: &'t Terms) -> Self {
        Self { entries: Vec::new(), writes: terms.number(COUNT_BITS, 0) }
    }

    /// How deep a read may have to look through copies.
    pub fn copies(&self) -> usize {
        self.entries.iter().filter(|it| matches!(it.change, Change::Copy { .. })).count()
    }
}

/// The byte at `offset`, which is within the list.
fn byte_at<'t>(bytes: &[Byte<'t>], offset: Term<'t>) -> Byte<'t> {
    if let Some(offset) = offset.value() {
        return bytes[(offset.low_u64() as usize).min(bytes.len() - 1)];
    }
    let mut level = bytes.to_vec();
    for bit in 0..bytes.len().next_power_of_two().ilog2() {
        let pick = |pair: &[Byte<'t>]| pair[pair.len() - 1].or_else(offset.bit(bit), pair[0]);
        level = level.chunks(2).map(pick).collect();
    }
    level[0]
}

impl<'t> Run<'_, 't, '_> {
    pub(super) fn now(&self) -> Moment {
        Moment { changes: self.memory.entries.len(), block: self.block }
    }

    pub(super) fn change(&mut self, at: Pointer<'t>, change: Change<'t>) {
        let is_hidden = |it: &Local<'t>| (it.is_given | it.is_held | it.is_exposed).is_false();
        let counts = self.path & !self.is_local_where(at.object, is_hidden);
        self.memory.writes = self.memory.writes + counts.to_bit().zext(COUNT_BITS);
        self.memory.entries.push(Entry { block: self.block, when: self.path, at, change });
    }

    /// The byte that is at `place` at some moment. This recurses once for each [`Change::Copy`].
    pub(super) fn byte(&mut self, moment: Moment, place: Pointer<'t>) -> Byte<'t> {
        let mut layers = Vec::new();
        let mut bottom = None;
        for index in (0..moment.changes).rev() {
            let Entry { block, when, at, change } = &self.memory.entries[index];
            let (block, offset) = (*block, place.address - at.address);
            let within = |length| same_object(at.object, place.object) & offset.ult(length);
            let mut hits = match change {
                Change::Bytes(bytes) => within(self.world.size(bytes.len() as u64)),
                Change::Fill { length, .. } | Change::Copy { length, .. } => within(*length),
                Change::Call { written, .. } => {
                    written.holds(place.object) & self.is_writable(place.object)
                }
            };
            if !self.dominators.dominates(block, moment.block) {
                hits &= *when;
            }
            if hits.is_false() {
                continue;
            }
            let byte = match change {
                Change::Bytes(bytes) => byte_at(bytes, offset),
                Change::Fill { byte, .. } => (*byte).unwrap_or_else(|| self.undef_byte()),
                Change::Copy { from, .. } => {
                    let from = Pointer { address: from.address + offset, ..*from };
                    self.byte(Moment { changes: index, block }, from)
                }
                Change::Call { epoch, known, .. } => self.foreign_byte(*epoch, known, place),
            };
            if hits.is_true() {
                bottom = Some(byte);
                break;
            }
            layers.push((hits, byte));
        }
        let bottom = bottom.unwrap_or_else(|| self.first_byte(place));
        layers.into_iter().rev().fold(bottom, |below, (hits, byte)| byte.or_else(hits, below))
    }

    /// What the caller, or the callee that begins an epoch, has left at `place`.
    fn foreign_byte(&self, epoch: Term<'t>, known: &Reach<'t>, place: Pointer<'t>) -> Byte<'t> {
        let unknown =
            |name, sort| self.world.unknown(name, &[epoch, place.object, place.address], sort);
        Byte {
            data: unknown("data", Sort::Bits(8)),
            poison: unknown("poison", Sort::Bool),
            provenance: known.provenance(unknown("provenance", Sort::Bits(OBJECT_BITS))),
        }
    }

    fn first_byte(&mut self, place: Pointer<'t>) -> Byte<'t> {
        let mut byte =
            self.foreign_byte(self.terms.number(COUNT_BITS, 0), &Reach::default(), place);
        let is_new = self.is_local_where(place.object, |it| it.storage != Storage::Copy);
        if !is_new.is_false() {
            byte = self.undef_byte().or_else(is_new, byte);
        }
        for index in 0..self.objects.globals.len() {
            let object = self.objects.globals[index].object;
            let (hits, offset) =
                (same_object(object, place.object), place.address - self.base_of(object));
            if let Some(bytes) = self.objects.globals[index].contents.as_ref()
                && !(bytes.is_empty() || hits.is_false())
            {
                let is_inside = offset.ult(self.world.size(bytes.len() as u64));
                byte = byte_at(bytes, offset).or_else(hits & is_inside, byte);
            }
        }
        byte
    }
}
