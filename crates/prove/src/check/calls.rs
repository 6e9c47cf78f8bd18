//! Calls of functions that may do anything that their attributes allow.
//!
//! A call that may write is an event. What it gives and leaves in memory depends only on how many
//! events came before, so two runs stay in step for as long as their events agree. Any other call
//! is a query, whose answer depends on its arguments and on the memory that it can read.

use foldwright_ir::{Op, Opcode, TailCall, Type};
use foldwright_llvm::module::{
    AttributeKind, AttributeSet, Captures as Captured, MemoryEffects, Slot,
};

use super::comparison::refines;
use super::contract::{CONDUCT, PASSING, USAGE};
use super::encoding::{Lanes, choose_lane, lane_types};
use super::library_names::is_reserved;
use super::memory::{Change, Moment, Reach};
use super::objects::{Local, Release, Storage};
use super::pointer::{OBJECT_BITS, Pointer};
use super::promises::Promises;
use super::run::{COUNT_BITS, Ending, Run};
use super::undef::Role;
use super::world::Side;
use super::{Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::{Sort, Term};

/// Intrinsics with effects that are just like those of an unknown function.
const PLAIN_EVENTS: [&str; 4] =
    ["llvm.trap", "llvm.debugtrap", "llvm.ubsantrap", "llvm.sideeffect"];

/// What a call comes to.
#[derive(Clone)]
struct Outcome<'t> {
    value: Lanes<'t>,
    unwinds: Term<'t>,
    halts: Term<'t>,
}

#[derive(Clone)]
pub(super) struct Call<'t> {
    pub when: Term<'t>,
    /// The callee's name, if it has one.
    pub name: Option<String>,
    /// The callee's address, or zero for an intrinsic.
    callee: Term<'t>,
    /// What two calls must share to be compared: the intrinsic, the types and how they are passed.
    shape: String,
    pub types: Vec<Type>,
    pub arguments: Lanes<'t>,
    effects: MemoryEffects,
    /// What it promises besides its effects.
    promises: Vec<(Slot, AttributeKind, Option<u64>)>,
    pub is_speculatable: bool,
    /// Whether more may be known of the callee than its attributes say.
    pub is_familiar: bool,
    pub read: Reach<'t>,
    pub moment: Moment,
    /// How many events, and for a query how many writes, come before it and bear on it.
    pub epoch: Term<'t>,
    writes: Term<'t>,
    outcome: Outcome<'t>,
}

impl<'t> Call<'t> {
    pub fn is_event(&self) -> bool {
        self.effects.intersects(MemoryEffects::WRITE)
    }

    /// Whether it may touch all that a callee can.
    pub fn is_unrestricted(&self) -> bool {
        self.effects.is_all()
    }

    pub fn has_callee_of(&self, other: &Self) -> Term<'t> {
        self.when.terms().truth(self.shape == other.shape) & self.callee.equals(other.callee)
    }

    /// Whether `other` promises nothing that this call does not.
    pub fn promises_all_of(&self, other: &Self) -> bool {
        other.effects.contains(self.effects)
            && other.promises.iter().all(|it| self.promises.contains(it))
    }

    /// When this query of the source answers one of the target's, if memory is the same.
    pub fn answers(&self, other: &Self) -> Term<'t> {
        let terms = self.when.terms();
        if self.is_event() || self.shape != other.shape || !self.promises_all_of(other) {
            return terms.truth(false);
        }
        let arguments = self.arguments.iter().zip(&other.arguments).zip(&self.types);
        let refines = arguments.map(|((&old, &new), &ty)| refines(old, new, ty, false));
        let is_same_time = self.epoch.equals(other.epoch) & self.writes.equals(other.writes);
        self.when & self.has_callee_of(other) & is_same_time & terms.all(refines)
    }
}

impl<'t, 'm> Run<'_, 't, 'm> {
    fn attribute_sets(&self, op: Op, slot: Slot) -> [&'m AttributeSet; 2] {
        let module = self.scope.module;
        module.call_attribute_lists(self.body, op).map(|list| module.attributes.at(list, slot))
    }

    fn is_tail(&self, op: Op) -> bool {
        self.body
            .call_site(op)
            .is_some_and(|it| matches!(it.tail, TailCall::Tail | TailCall::MustTail))
    }

    pub(super) fn call(&mut self, op: Op) -> Modelled<Lanes<'t>> {
        let (module, body) = (self.scope.module, self.body);
        if body.opcode(op) != Opcode::Assume && module.bundles(body, op).next().is_some() {
            return unmodelled("an operand bundle");
        }
        let mut arguments = Vec::new();
        for (index, &argument) in module.arguments(body, op).iter().enumerate() {
            let promises = Promises::of(&self.attribute_sets(op, Slot::Parameter(index)));
            let lanes = self.operand(argument)?;
            if self.is_tail(op)
                && !module.call_has(body, op, Slot::Parameter(index), AttributeKind::ByVal)
            {
                for (pointer, is_real) in self.pointers_in(&lanes, body.ty(argument))? {
                    let is_on_stack =
                        self.is_local_where(pointer.object, |it| it.storage != Storage::Heap);
                    self.perhaps_undefined(
                        is_real & is_on_stack,
                        "a tail call that is given a stack slot",
                    );
                }
            }
            arguments.push(self.hold_to(&promises, lanes, body.ty(argument))?);
        }
        let ty = body.first_result(op).map_or(Type::VOID, |it| body.ty(it));
        let lanes = match self.known_call(op, &arguments)? {
            Some(lanes) => lanes,
            None => {
                let lanes = self.unknown_call(op, &arguments, ty)?;
                self.with_float_flags(op, lanes)?
            }
        };
        let promises = Promises::of(&self.attribute_sets(op, Slot::Result));
        self.hold_to(&promises.with_metadata(self.scope, body, op), lanes, ty)
    }

    fn unknown_call(&mut self, op: Op, arguments: &[Lanes<'t>], ty: Type) -> Modelled<Lanes<'t>> {
        let (scope, body, terms) = (self.scope, self.body, self.terms);
        let mut call = self.describe(op, arguments, ty)?;
        let (written, known) = self.pass_pointers(op, arguments, &mut call)?;
        self.doubt_promises_of_callee(call.effects);
        let is_event = call.is_event();
        let mut key = vec![call.epoch];
        if !is_event {
            let exact = |it: &Lane<'t>| [it.poison, it.poison.choose(it.bits.like(0), it.bits)];
            let settled = self.sample(&call.arguments, Role::Settled);
            self.doubt(
                terms.truth(settled != call.arguments),
                "undef passed to a call without effects",
            );
            key.extend(
                [call.writes, call.callee].into_iter().chain(settled.iter().flat_map(exact)),
            );
        }
        call.outcome =
            self.outcome(if is_event { "event" } else { &call.shape }, &key, ty, &known)?;
        for earlier in self.source_calls.iter().rev().filter(|_| !is_event) {
            let answers = earlier.answers(&call);
            if !answers.is_false() {
                call.outcome = earlier.outcome.or_else(answers, &call.outcome);
            }
        }
        let has = |kind| scope.is_call_with(body, op, kind);
        if is_event {
            let epoch = self.epoch;
            self.epoch = epoch + self.path.to_bit().zext(COUNT_BITS);
            if self.contract.may_free && !has(AttributeKind::NoFree) {
                self.objects.releases.push((self.path, Release::ByCall { epoch }));
                let is_given = |it: &Local<'t>| {
                    it.storage == Storage::Heap && !known.holds(it.object).is_false()
                };
                if self.objects.locals.iter().any(is_given) {
                    self.gap(terms.truth(true), "a callee that may free a new object");
                }
            }
            self.change(
                self.world.probe,
                Change::Call { epoch: epoch + epoch.like(1), written, known },
            );
        }
        let Outcome { mut value, unwinds, halts } = call.outcome.clone();
        self.calls.push(call);
        let unwinds = unwinds & terms.truth(!has(AttributeKind::NoUnwind));
        let halts = halts & !unwinds & terms.truth(!has(AttributeKind::WillReturn));
        match body.opcode(op) {
            Opcode::Invoke => self.gap(unwinds, "exception handling"),
            _ => self.exit(unwinds, Ending::Unwinds, Vec::new()),
        }
        self.exit(halts, Ending::Halts, Vec::new());
        self.stopped |= self.path & (unwinds | halts);
        self.undefined_if(terms.truth(has(AttributeKind::NoReturn)));
        let is_returned = |index| {
            self.attribute_sets(op, Slot::Parameter(index))
                .iter()
                .any(|it| it.has(AttributeKind::Returned))
        };
        if let Some(index) = (0..arguments.len()).find(|&index| is_returned(index)) {
            if body.ty(body.operand(op, index)) != ty {
                return unmodelled("'returned' at another type");
            }
            value = self.sample(&arguments[index], Role::Open);
        }
        Ok(value)
    }

    /// All of a call that needs no look at its pointers.
    fn describe(&mut self, op: Op, arguments: &[Lanes<'t>], ty: Type) -> Modelled<Call<'t>> {
        use AttributeKind::{
            AllocKind, AllocSize, Convergent, InAlloca, NoAlias, NoReturn, NoUnwind, Preallocated,
            ReturnsTwice, Speculatable, SwiftError, WillReturn,
        };
        let (scope, body, terms) = (self.scope, self.body, self.terms);
        let (site, direct) = (body.call_site(op).expect("a call"), scope.module.callee(body, op));
        let name = direct.map(|it| String::from_utf8_lossy(&it.name).into_owned());
        let effects = scope.memory_effects(body, op);
        let intrinsic = name.as_deref().filter(|_| direct.is_some_and(|it| it.is_intrinsic()));
        if let Some(name) = intrinsic
            .filter(|it| effects.intersects(MemoryEffects::WRITE) && !PLAIN_EVENTS.contains(it))
        {
            return unmodelled(name);
        }
        let mut callee = self.world.size(0);
        if intrinsic.is_none() {
            let value = body.operand(op, body.operands(op).len() - 1);
            callee = Pointer::of(self.defined_operand(value)?[0].bits).address;
            self.undefined_if(callee.is_zero() & terms.truth(!self.world.is_null_valid));
            let functions =
                self.objects.globals.iter().filter(|it| it.is_function && direct.is_none());
            for function in functions.map(|it| it.object).collect::<Vec<_>>() {
                let is_it = callee.equals(self.base_of(function));
                self.doubt(is_it, "which function an indirect call reaches");
            }
            let convention = direct.and_then(|it| it.as_function()).map(|it| it.convention);
            let is_mismatched = convention.map_or(value.is_constant(), |it| it != site.convention);
            self.perhaps_undefined(
                terms.truth(is_mismatched),
                "a call that does not fit its callee",
            );
        }
        let mut types = Vec::new();
        for &argument in scope.module.arguments(body, op) {
            types.extend(lane_types(scope, body.ty(argument))?);
        }
        let mut shape =
            format!("{intrinsic:?} {types:?} {:?} {}", lane_types(scope, ty)?, site.convention);
        let mut promises = Vec::new();
        for slot in (0..arguments.len()).map(Slot::Parameter).chain([Slot::Result, Slot::Function])
        {
            let attribute = |kind| scope.module.call_attribute(body, op, slot, kind);
            if let Some(kind) = [InAlloca, Preallocated, SwiftError, ReturnsTwice, Convergent]
                .into_iter()
                .find(|&it| attribute(it).is_some())
            {
                return unmodelled(kind.keyword());
            }
            for kind in PASSING.into_iter().filter(|&it| attribute(it).is_some()) {
                let sizes =
                    self.attribute_sets(op, slot).map(|set| scope.module.alloc_size(set.ty(kind)?));
                shape += &format!(" {slot:?} {kind:?} {:?}", sizes[0].or(sizes[1]));
            }
            let kinds = USAGE.into_iter().chain(CONDUCT).chain([NoReturn, NoUnwind, WillReturn]);
            for kind in kinds.filter(|&it| attribute(it).is_some()) {
                promises.push((
                    slot,
                    kind,
                    self.attribute_sets(op, slot).iter().find_map(|it| it.number(kind)),
                ));
            }
        }
        // Its pad may be undefined, and where it unwinds nothing is proved in any case.
        if self.side == Side::Source && body.opcode(op) == Opcode::Invoke {
            promises.push((Slot::Function, NoUnwind, None));
        }
        let has = |slot, kind| scope.module.call_has(body, op, slot, kind);
        let allocates = has(Slot::Result, NoAlias)
            || has(Slot::Function, AllocSize)
            || has(Slot::Function, AllocKind);
        let is_library = direct.is_some_and(|it| is_reserved(&it.name))
            || ty.float_kind().is_some_and(|kind| scope.math_name(body, op, kind).is_some());
        let is_familiar = is_library
            || intrinsic.is_some_and(|it| !PLAIN_EVENTS.contains(&it))
            || direct.is_some_and(|it| !it.is_declaration());
        let what = format!("what @{} does", name.as_deref().unwrap_or_default());
        self.doubt(terms.truth(is_library || allocates || is_familiar && ty != Type::VOID), what);
        let (never, zero) = (terms.truth(false), terms.number(COUNT_BITS, 0));
        Ok(Call {
            when: self.here(),
            name,
            callee,
            shape,
            types,
            arguments: arguments.concat(),
            effects,
            promises,
            is_speculatable: has(Slot::Function, Speculatable) && effects.is_empty(),
            is_familiar,
            read: Reach::default(),
            moment: self.now(),
            epoch: if effects.is_empty() { zero } else { self.epoch },
            writes: if effects.is_empty() { zero } else { self.memory.writes },
            outcome: Outcome { value: Vec::new(), unwinds: never, halts: never },
        })
    }

    /// Fills in what a call may read, and gives what it may write and what it knows of.
    fn pass_pointers(
        &mut self,
        op: Op,
        arguments: &[Lanes<'t>],
        call: &mut Call<'t>,
    ) -> Modelled<(Reach<'t>, Reach<'t>)> {
        use AttributeKind::{ByVal, Captures, ReadNone, ReadOnly, WriteOnly};
        let (mut written, effects) = (Reach::default(), call.effects);
        let allows = |place, kind| effects.intersects(place & kind);

        let mut passed = Reach::default();
        for (index, lanes) in arguments.iter().enumerate() {
            let sets = self.attribute_sets(op, Slot::Parameter(index));
            let has = |kind| sets.iter().any(|set| set.has(kind));
            for (pointer, is_real) in
                self.pointers_in(lanes, self.body.ty(self.body.operand(op, index)))?
            {
                let entry =
                    (self.sample(&[Lane::defined(pointer.object)], Role::Settled)[0].bits, is_real);
                if let Some(ty) = sets.iter().find_map(|set| set.ty(ByVal)) {
                    self.span(lanes[0], self.world.size(self.size_of_type(ty)?), false);
                    call.read.objects.push(entry);
                    call.is_familiar = true;
                    continue;
                }
                passed.objects.push(entry);
                if allows(MemoryEffects::ARGUMENT, MemoryEffects::READ)
                    && !has(ReadNone)
                    && !has(WriteOnly)
                {
                    call.read.objects.push(entry);
                }
                if allows(MemoryEffects::ARGUMENT, MemoryEffects::WRITE)
                    && !has(ReadNone)
                    && !has(ReadOnly)
                {
                    written.objects.push(entry);
                }
                if !sets.iter().any(|set| set.number(Captures) == Some(0)) {
                    // With less than all of its provenance, a callee may or may not reach the object.
                    let allowed = sets
                        .iter()
                        .filter_map(|set| set.number(Captures))
                        .fold(u64::MAX, |all, it| all & it);
                    let is_whole =
                        Captured::from_bits_truncate(allowed).contains(Captured::PROVENANCE);
                    self.update_local(pointer.object, |local, when| {
                        *if is_whole { &mut local.is_given } else { &mut local.is_exposed } |=
                            when & is_real;
                    });
                    self.perhaps_captured(pointer, self.terms.truth(true));
                }
            }
        }
        let known = self.known_to_callee(&passed, self.is_tail(op));
        for (reach, kind) in
            [(&mut call.read, MemoryEffects::READ), (&mut written, MemoryEffects::WRITE)]
        {
            if allows(MemoryEffects::OTHER | MemoryEffects::ERRNO, kind) {
                reach.has_outside = true;
                reach.objects.extend(&known.objects);
            }
        }
        Ok((written, known))
    }

    /// The local objects that a callee could find, besides through what it is `passed`.
    fn known_to_callee(&mut self, passed: &Reach<'t>, is_tail: bool) -> Reach<'t> {
        let locals = &self.objects.locals;
        let sees_any = self
            .terms
            .any(locals.iter().map(|it| it.is_given | it.is_exposed | passed.holds(it.object)));
        let (mut known, mut is_unsure) = (Reach::default(), self.terms.truth(false));
        for local in self.objects.locals.iter_mut() {
            local.is_exposed |= self.path & local.is_held & sees_any;
            let is_known = local.is_given | local.is_exposed;
            is_unsure |= is_known & (!local.is_given | self.terms.truth(is_tail));
            known.objects.extend(Some((local.object, is_known)).filter(|_| !is_known.is_false()));
        }
        self.doubt(is_unsure, "whether a callee can find a local object");
        known
    }

    /// Any outcome that depends only on `key`.
    fn outcome(
        &mut self,
        name: &str,
        key: &[Term<'t>],
        ty: Type,
        known: &Reach<'t>,
    ) -> Modelled<Outcome<'t>> {
        let (world, types) = (self.world, lane_types(self.scope, ty)?);
        let unknown = |what: &str, sort| world.unknown(&format!("{name} {what}"), key, sort);
        let lane = |(index, ty): (usize, Type)| {
            let width = if ty.is_pointer() { world.pointer_bits } else { world.width_of(ty) };
            let mut bits = unknown(&format!("bits {index}"), Sort::Bits(width));
            if ty.is_pointer() {
                let object = unknown(&format!("object {index}"), Sort::Bits(OBJECT_BITS));
                self.axioms &= bits.is_zero().implies(object.is_zero());
                bits = known.provenance(object).concat(bits);
            }
            Lane { bits, poison: unknown(&format!("poison {index}"), Sort::Bool) }
        };
        let value = types.into_iter().enumerate().map(lane).collect();
        Ok(Outcome {
            value,
            unwinds: unknown("unwinds", Sort::Bool),
            halts: unknown("halts", Sort::Bool),
        })
    }
}

impl<'t> Outcome<'t> {
    fn or_else(&self, condition: Term<'t>, other: &Self) -> Self {
        let lanes = self.value.iter().zip(&other.value);
        Self {
            value: lanes.map(|(&yes, &no)| choose_lane(condition, yes, no)).collect(),
            unwinds: condition.choose(self.unwinds, other.unwinds),
            halts: condition.choose(self.halts, other.halts),
        }
    }
}
