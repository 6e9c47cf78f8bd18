//! Making and ending local objects.
//!
//! An object whose address may leave the source is paired with one of the target's. The two share a
//! number, and so an address: the source is free to put its object there.

use foldwright_ir::{Detail, Op, Opcode, Value};
use foldwright_llvm::analysis::Library;
use foldwright_llvm::module::{AttributeKind, Slot};
use rustc_hash::FxHashMap;

use super::encoding::{Lanes, pieces};
use super::memory::Change;
use super::objects::{Local, Release, Storage};
use super::pointer::{FIRST_LOCAL, Pointer, object_number, same_object};
use super::run::Run;
use super::undef::Role;
use super::world::Side;
use super::{Function, Modelled, unmodelled};
use crate::semantics::{Lane, overflows};
use crate::smt::Term;

/// The number of each local object, by the value that first points to it.
pub(super) struct Numbering([FxHashMap<Value, usize>; 2]);

/// Whether the address of an object is used for more than to read and write it.
fn may_leave(Function { body, .. }: Function<'_>, object: Value) -> bool {
    let mut pending = vec![object];
    while let Some(pointer) = pending.pop() {
        for place in body.uses(pointer) {
            match body.opcode(place.user) {
                // Each has one base, so a walk from an object meets none twice.
                Opcode::Gep if place.index == 0 => pending.push(body.result(place.user)),
                Opcode::Store if place.index == 1 => {}
                Opcode::Load | Opcode::LifetimeStart | Opcode::LifetimeEnd => {}
                Opcode::MemCpy | Opcode::MemMove | Opcode::MemSet => {}
                _ => return true,
            }
        }
    }
    false
}

/// The values that point to new objects. Those of one kind can be paired.
fn allocations(Function { scope, body }: Function<'_>) -> Vec<(Value, Storage)> {
    let is_copy = |index| scope.attributes(Slot::Parameter(index)).has(AttributeKind::ByVal);
    let parameters = body.arguments(body.entry()).iter().enumerate();
    let copies = parameters.filter(|it| is_copy(it.0)).map(|it| (*it.1, Storage::Copy));
    let made = body.root_ops().filter_map(|op| {
        let storage = match scope.library_call(body, op) {
            Some(Library::Malloc | Library::Calloc | Library::New) => Storage::Heap,
            _ => (body.opcode(op) == Opcode::Alloca).then_some(Storage::Stack)?,
        };
        Some((body.result(op), storage))
    });
    copies.chain(made).collect()
}

impl Numbering {
    pub fn new(functions: [Function<'_>; 2]) -> Modelled<Self> {
        let [source, target] = functions.map(allocations);
        if source.len() + target.len() > FIRST_LOCAL {
            return unmodelled(format!("a total of more than {FIRST_LOCAL} local objects"));
        }
        let numbered = |list: &[(Value, Storage)], first| -> FxHashMap<Value, usize> {
            list.iter().map(|it| it.0).zip(first..).collect()
        };
        let mut numbers =
            [numbered(&source, FIRST_LOCAL), numbered(&target, FIRST_LOCAL + source.len())];
        let [mut source, mut target] = [source, target];
        for (list, function) in [&mut source, &mut target].into_iter().zip(functions) {
            list.retain(|&(value, storage)| {
                storage != Storage::Stack || may_leave(function, value)
            });
        }
        for by_name in [true, false] {
            target.retain(|&(value, storage)| {
                let name = functions[1].body.name(value);
                let is_namesake = |other| {
                    storage != Storage::Copy
                        && name.is_some()
                        && functions[0].body.name(other) == name
                };
                let found =
                    source.iter().position(|it| it.1 == storage && (!by_name || is_namesake(it.0)));
                if let Some(index) = found {
                    let number = numbers[0][&source.remove(index).0];
                    numbers[1].insert(value, number);
                }
                found.is_none()
            });
        }
        Ok(Self(numbers))
    }

    /// Whether an object is the target's, or is paired with one that is.
    pub fn is_in_target(&self, side: Side, object: Value) -> bool {
        let number = self.0[side as usize][&object];
        self.0[Side::Target as usize].values().any(|&it| it == number)
    }
}

impl<'t> Run<'_, 't, '_> {
    /// Makes the object that `value` points to. `size` is not negative.
    pub(super) fn allocate(
        &mut self,
        value: Value,
        storage: Storage,
        size: Term<'t>,
        alignment: u64,
    ) -> Pointer<'t> {
        let object = object_number(self.terms, self.world.locals.0[self.side as usize][&value]);
        let never = self.terms.truth(false);
        let is_alive = self.terms.truth(storage != Storage::Marked);
        let [is_given, is_held, is_exposed] = [never; 3];
        self.objects.locals.push(Local {
            object,
            storage,
            size,
            alignment,
            is_alive,
            is_given,
            is_held,
            is_exposed,
        });
        let pointer = Pointer::untagged(object, self.base_of(object));
        self.axioms &= pointer.is_aligned(alignment);
        pointer
    }

    /// The product of a count and a size, and when that is too large for an object.
    pub(super) fn total_size(&self, count: Term<'t>, each: Term<'t>) -> (Term<'t>, Term<'t>) {
        let cut = count.zext(each.width());
        let is_cut = cut.zext(count.width()).differs(count);
        let is_huge =
            is_cut | overflows(Opcode::Mul, false, cut, each) | (cut * each).is_negative();
        (is_huge.choose(each.like(0), cut * each), is_huge)
    }

    pub(super) fn alloca(&mut self, op: Op) -> Modelled<Lanes<'t>> {
        let (body, slot) = (self.body, self.body.result(op));
        let Detail::Alloca { allocated, alignment, inalloca: false, swifterror: false } =
            body.detail(op)
        else {
            return unmodelled("an inalloca or swifterror slot");
        };
        pieces(self.scope, body.ty(slot))?;
        let Some(each) = self.scope.module.alloc_size(allocated) else {
            return unmodelled("a scalable vector");
        };
        let count = self.operand(body.operand(op, 0))?;
        let settled = self.sample(&count, Role::Settled)[0];
        let (size, is_huge) = self.total_size(settled.bits, self.world.size(each));
        self.perhaps_undefined(settled.poison | is_huge, "the size of a stack slot");
        let is_marked = body.users(slot).any(|it| body.opcode(it) == Opcode::LifetimeStart);
        let storage = if is_marked { Storage::Marked } else { Storage::Stack };
        Ok(vec![Lane::defined(self.allocate(slot, storage, size, alignment.bytes()).bits())])
    }

    pub(super) fn mark_lifetime(&mut self, slot: Lane<'t>, starts: bool) {
        if slot.poison.is_true() {
            return;
        }
        let at = Pointer::of(slot.bits);
        self.update_local(at.object, |local, when| {
            local.is_alive = when.choose(when.terms().truth(starts), local.is_alive);
        });
        self.change(at, Change::Fill { length: self.size_of(at.object), byte: None });
    }

    pub(super) fn free(&mut self, lane: Lane<'t>) {
        let pointer = Pointer::of(self.well_defined(&[lane])[0].bits);
        let (object, does_something) = (pointer.object, !pointer.address.is_zero());
        let is_start = pointer.address.equals(self.base_of(object));
        let is_allowed = pointer.is_local() | self.terms.truth(self.contract.may_free);
        let is_valid = is_start & is_allowed & self.is_alive(object) & self.is_on_heap(object);
        self.undefined_if(does_something & !is_valid);
        self.check_permission(pointer, self.world.size(1), does_something, true);
        self.update_local(object, |local, when| local.is_alive &= !(when & does_something));
        let is_callers = does_something & !pointer.is_local();
        self.objects.releases.push((self.path & is_callers, Release::Object(object)));
    }

    /// Ends the objects on the stack.
    pub(super) fn end_frame(&mut self) {
        for local in self.objects.locals.iter_mut().filter(|it| it.storage != Storage::Heap) {
            local.is_alive &= !self.path;
        }
    }

    /// When the source could not put an object where the target has its partner.
    pub(super) fn is_mispaired_with(&self, target: &Self) -> Term<'t> {
        let pairs = self
            .objects
            .locals
            .iter()
            .flat_map(|one| target.objects.locals.iter().map(move |it| (one, it)));
        self.terms.any(pairs.map(|(one, other)| {
            let is_looser = other.alignment < one.alignment
                || other.storage == Storage::Marked && one.storage != Storage::Marked;
            same_object(one.object, other.object)
                & (self.terms.truth(is_looser) | one.size.differs(other.size))
        }))
    }
}
