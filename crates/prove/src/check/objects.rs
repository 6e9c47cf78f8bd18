//! Where objects lie, whether they live, and who knows of them.

use foldwright_ir::{Alignment, Value};
use foldwright_llvm::module::{Global, GlobalKind};

use super::pointer::{Byte, Pointer, is_local, object_number, same_object};
use super::run::Run;
use super::world::{SharedGlobal, Side};
use super::{Function, Modelled, unmodelled};
use crate::smt::{Sort, Term};

/// With more objects than this, it is not stated that each pair of them lies apart.
const MOST_SEPARATED: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Storage {
    Stack,
    /// A stack slot with lifetime markers, which may share its place with another.
    Marked,
    Heap,
    /// The copy behind a `byval` parameter.
    Copy,
}

/// An object that the function makes.
pub(super) struct Local<'t> {
    pub object: Term<'t>,
    pub storage: Storage,
    pub size: Term<'t>,
    pub alignment: u64,
    pub is_alive: Term<'t>,
    /// When a callee or the caller has been given its address.
    pub is_given: Term<'t>,
    /// When its address has been stored in a local object.
    pub is_held: Term<'t>,
    /// When its address has been made an integer.
    pub is_exposed: Term<'t>,
}

pub(super) struct GlobalObject<'t> {
    pub object: Term<'t>,
    size: Term<'t>,
    is_writable: bool,
    /// Whether it may share its address with another constant.
    may_merge: bool,
    pub is_function: bool,
    /// The bytes of a constant.
    pub contents: Option<Vec<Byte<'t>>>,
}

/// When an object of the caller's is freed, and which: one that is named, or any that call chooses.
pub(super) enum Release<'t> {
    Object(Term<'t>),
    ByCall { epoch: Term<'t> },
}

#[derive(Default)]
pub(super) struct Objects<'t> {
    pub globals: Vec<GlobalObject<'t>>,
    pub locals: Vec<Local<'t>>,
    pub releases: Vec<(Term<'t>, Release<'t>)>,
    /// The objects behind `dereferenceable` parameters, which no callee frees.
    pub pinned: Vec<Term<'t>>,
    /// Each term for an object whose bounds have mattered.
    pub measured: Vec<Term<'t>>,
    pub are_addresses_seen: bool,
}

impl Objects<'_> {
    /// Gives each run the contents of the constants that only the other's module has.
    pub fn share_constants(&mut self, target: &mut Self, shared: &[SharedGlobal]) {
        for ((old, new), global) in self.globals.iter_mut().zip(&mut target.globals).zip(shared) {
            match global.ids {
                [None, _] => old.contents.clone_from(&new.contents),
                [_, None] => new.contents.clone_from(&old.contents),
                _ => {}
            }
        }
    }
}

/// The addresses that an object takes up.
struct Place<'t> {
    object: Term<'t>,
    start: Term<'t>,
    end: Term<'t>,
    exists: Term<'t>,
    /// Whether it keeps them for the whole run.
    is_lasting: Term<'t>,
    may_merge: Term<'t>,
}

impl<'t> Place<'t> {
    fn is_apart_from(&self, other: &Self) -> Term<'t> {
        let are_outside = !is_local(self.object) & !is_local(other.object);
        let coexist =
            self.exists & other.exists & (self.is_lasting | other.is_lasting | are_outside);
        let are_distinct =
            !same_object(self.object, other.object) & !(self.may_merge & other.may_merge);
        (coexist & are_distinct).implies(self.end.ule(other.start) | other.end.ule(self.start))
    }
}

fn alignment_of(function: Function<'_>, global: &Global) -> u64 {
    let module = function.scope.module;
    let implied = module.layout_of(global.value_type).map(|it| match global.is_declaration() {
        // LLVM's code generators align any larger definition to 16 bytes.
        false if !global.linkage.is_interposable() && it.bits > 128 => {
            it.preferred_alignment.max(Alignment::of(16))
        }
        false if !global.linkage.is_interposable() => it.preferred_alignment,
        _ => it.alignment,
    });
    global.alignment.or(implied).unwrap_or(Alignment::ONE).bytes()
}

impl<'t> Run<'_, 't, '_> {
    pub(super) fn lay_out_globals(&mut self) -> Modelled<()> {
        let (world, always) = (self.world, self.terms.truth(true));
        let mut initializers: Vec<Option<Value>> = Vec::new();
        for (index, shared) in world.globals.iter().enumerate() {
            let of = |side: Side| {
                let function = world.functions[side as usize];
                Some((function, &function.scope.module.globals[shared.ids[side as usize]?]))
            };
            let either =
                |first| of(first).or(of(Side::Source)).or(of(Side::Target)).expect("a side");
            let (function, global) = either(self.side);
            let is_odd = matches!(global.kind, GlobalKind::Alias { .. } | GlobalKind::IFunc { .. });
            if is_odd || global.may_be_missing() {
                return unmodelled("an alias or an extern_weak global");
            }
            let object = object_number(self.terms, index + 1);
            let stated = match global.as_variable() {
                Some(_) => function.scope.module.alloc_size(global.value_type).unwrap_or(0),
                None => 1,
            };
            let mut size = world.size(stated);
            if global.is_declaration() || global.linkage.is_interposable() {
                let least = std::mem::replace(&mut size, self.unknown_size(object));
                self.axioms &= least.ule(size);
                self.doubt(
                    self.terms.truth(stated > 0 && global.as_variable().is_some())
                        & size.differs(least),
                    "the size of an external global",
                );
            }
            let is_writable = global.as_variable().is_some_and(|it| !it.is_constant);
            let may_merge = !is_writable && global.unnamed_address.is_some();
            self.objects.globals.push(GlobalObject {
                object,
                size,
                is_writable,
                may_merge,
                is_function: global.as_function().is_some(),
                contents: None,
            });
            // The program is linked with the target's globals.
            let (linked, placed) = either(Side::Target);
            let base = Pointer::untagged(object, self.base_of(object));
            self.axioms &= base.is_aligned(alignment_of(linked, placed));
            if alignment_of(linked, placed) < alignment_of(function, global) {
                self.gap(always, "a lowered alignment of a global");
            }
            initializers.push(of(self.side).and_then(|it| it.1.constant_contents()));
        }
        for (index, initializer) in initializers.into_iter().enumerate() {
            let Some(initializer) = initializer else { continue };
            let ty = self.body.ty(initializer);
            match self.operand(initializer).and_then(|lanes| self.bytes_of(&lanes, ty)) {
                Ok(bytes) => self.objects.globals[index].contents = Some(bytes),
                Err(_) => self.gap(always, "the contents of a large or unusual constant"),
            }
        }
        Ok(())
    }

    fn unknown_size(&self, object: Term<'t>) -> Term<'t> {
        self.world.unknown("size", &[object], Sort::Bits(self.world.pointer_bits))
    }

    /// A property of `object`, given that of the locals, of the globals and of all others.
    fn property(
        &self,
        object: Term<'t>,
        of_local: impl Fn(&Local<'t>) -> Term<'t>,
        of_global: impl Fn(&GlobalObject<'t>) -> Term<'t>,
        of_other: Term<'t>,
    ) -> Term<'t> {
        let locals = self.objects.locals.iter().map(|it| (it.object, of_local(it)));
        let globals = self.objects.globals.iter().map(|it| (it.object, of_global(it)));
        let pick = |other, (own, value)| same_object(object, own).choose(value, other);
        locals.chain(globals).fold(of_other, pick)
    }

    pub(super) fn size_of(&self, object: Term<'t>) -> Term<'t> {
        let is_nothing =
            is_local(object) | object.is_zero() & self.terms.truth(!self.world.is_null_valid);
        let other = is_nothing.choose(self.world.size(0), self.unknown_size(object));
        self.property(object, |it| it.size, |it| it.size, other)
    }

    /// The address at which an object starts.
    pub(super) fn base_of(&mut self, object: Term<'t>) -> Term<'t> {
        let world = self.world;
        let placed = world.unknown("base", &[object], Sort::Bits(world.pointer_bits));
        let base = object.is_zero().choose(world.size(0), placed);
        if !self.objects.measured.contains(&object) {
            self.objects.measured.push(object);
            let size = self.size_of(object);
            let may_be_null = is_local(object) & self.terms.truth(world.is_null_valid);
            self.axioms &=
                (may_be_null | !placed.is_zero()) & !size.is_negative() & base.ule(!size);
        }
        base
    }

    /// Whether `bytes` bytes from a pointer lie within its object.
    pub(super) fn is_within(&mut self, pointer: Pointer<'t>, bytes: Term<'t>) -> Term<'t> {
        let offset = pointer.address - self.base_of(pointer.object);
        let size = self.size_of(pointer.object);
        bytes.ule(size) & offset.ule(size - bytes)
    }

    fn was_alive_on_entry(&self, object: Term<'t>) -> Term<'t> {
        !is_local(object) & self.world.unknown("alive", &[object], Sort::Bool)
    }

    pub(super) fn is_alive(&self, object: Term<'t>) -> Term<'t> {
        let is_pinned =
            self.terms.any(self.objects.pinned.iter().map(|&it| same_object(it, object)));
        let is_freed = self.terms.any(self.objects.releases.iter().map(|(when, release)| {
            *when
                & match *release {
                    Release::Object(freed) => same_object(freed, object),
                    Release::ByCall { epoch } => {
                        !is_pinned & self.world.unknown("frees", &[epoch, object], Sort::Bool)
                    }
                }
        }));
        let other = self.was_alive_on_entry(object) & (object.is_zero() | !is_freed);
        self.property(object, |it| it.is_alive, |_| self.terms.truth(true), other)
    }

    pub(super) fn is_writable(&self, object: Term<'t>) -> Term<'t> {
        let (truth, other) =
            (|it| self.terms.truth(it), self.world.unknown("writable", &[object], Sort::Bool));
        self.property(object, |_| truth(true), |it| truth(it.is_writable), other)
    }

    pub(super) fn is_on_heap(&self, object: Term<'t>) -> Term<'t> {
        let (truth, other) =
            (|it| self.terms.truth(it), self.world.unknown("heap", &[object], Sort::Bool));
        self.property(object, |it| truth(it.storage == Storage::Heap), |_| truth(false), other)
    }

    /// Whether `object` is a local one of which `holds` is true.
    pub(super) fn is_local_where(
        &self,
        object: Term<'t>,
        holds: impl Fn(&Local<'t>) -> bool,
    ) -> Term<'t> {
        let chosen = self.objects.locals.iter().filter(|it| holds(it));
        self.terms.any(chosen.map(|it| same_object(object, it.object)))
    }

    /// Changes each local, given when it is `object` and the current block is reached.
    pub(super) fn update_local(
        &mut self,
        object: Term<'t>,
        change: impl Fn(&mut Local<'t>, Term<'t>),
    ) {
        for local in &mut self.objects.locals {
            change(local, self.path & same_object(local.object, object));
        }
    }

    /// Notes that a pointer is left where the caller or a later callee can find it.
    pub(super) fn give_away(&mut self, pointer: Pointer<'t>, condition: Term<'t>) {
        self.update_local(pointer.object, |local, when| local.is_given |= when & condition);
        let breaks_promise = self.is_uncaptured(pointer) & condition;
        self.undefined_if(breaks_promise);
    }

    /// That objects which exist at one time do not overlap. `others` are the other run's terms.
    pub(super) fn separation(&mut self, others: &[Term<'t>]) -> Option<Term<'t>> {
        others.iter().for_each(|&object| _ = self.base_of(object));
        let objects = self.objects.measured.clone();
        if objects.len() > MOST_SEPARATED {
            return None;
        }
        let [never, always] = [false, true].map(|it| self.terms.truth(it));
        let truth = |it| if it { always } else { never };
        let place = |object| {
            let start = self.base_of(object);
            let lasts =
                |it: &Local<'t>| truth(matches!(it.storage, Storage::Stack | Storage::Copy));
            Place {
                object,
                start,
                end: start + self.size_of(object),
                exists: self.property(
                    object,
                    |_| always,
                    |_| always,
                    self.was_alive_on_entry(object),
                ),
                is_lasting: self.property(object, lasts, |_| always, never),
                may_merge: self.property(object, |_| never, |it| truth(it.may_merge), never),
            }
        };
        let places: Vec<_> = objects.into_iter().map(place).collect();
        let mut all = always;
        for (index, one) in places.iter().enumerate() {
            all &= self.terms.all(places[..index].iter().map(|other| one.is_apart_from(other)));
        }
        Some(all)
    }
}
