//! What the attributes of the function itself promise.

use foldwright_ir::{Flags, Type};
use foldwright_llvm::module::{Attribute, AttributeKind, AttributeSet, MemoryEffects, Slot};

use super::library_names::is_reserved;
use super::objects::Storage;
use super::pointer::{Pointer, WILD, same_object};
use super::promises::Promises;
use super::run::{Ending, Run};
use super::world::Side;
use super::{Function, Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::Term;

/// The licences that have no formal meaning.
const ALGEBRAIC: Flags = Flags::LICENCES.difference(Flags::NSZ);

/// The attributes that say how a value is passed. They must not change.
pub(super) const PASSING: [AttributeKind; 10] = {
    use AttributeKind::*;
    [ZeroExt, SignExt, InReg, ByVal, ByRef, Sret, Nest, SwiftSelf, SwiftAsync, NoExt]
};

/// The attributes of a function that its callees could break.
pub(super) const CONDUCT: [AttributeKind; 5] = {
    use AttributeKind::*;
    [NoFree, NoSync, NoRecurse, NoCallback, MustProgress]
};

/// The attributes of a pointer parameter that a callee could break.
pub(super) const USAGE: [AttributeKind; 7] = {
    use AttributeKind::*;
    [NoAlias, NoFree, ReadNone, ReadOnly, WriteOnly, Captures, Initializes]
};

/// The attributes of a parameter that let the function do more.
const PERMISSIONS: [AttributeKind; 3] =
    [AttributeKind::Writable, AttributeKind::DeadOnReturn, AttributeKind::DeadOnUnwind];

struct Touch<'t> {
    when: Term<'t>,
    at: Pointer<'t>,
    length: Term<'t>,
    writes: bool,
}

#[derive(Default)]
pub(super) struct Contract<'t> {
    forbidden: Vec<Ending>,
    pub may_free: bool,
    pub has_plain_floats: bool,
    /// The licences that some operation of the source has.
    source_licences: Flags,
    /// Whether the target promises something of its callees that the source does not.
    pub promises_more: bool,
    /// The accesses so far, if a parameter is `noalias`.
    touches: Vec<Touch<'t>>,
}

impl Contract<'_> {
    pub fn forbids(&self, ending: Ending) -> bool {
        self.forbidden.contains(&ending)
    }
}

/// What a `captures` attribute allows, if there is one.
fn captured(set: &AttributeSet) -> Option<u64> {
    set.number(AttributeKind::Captures)
}

fn has_plain_floats(Function { scope, .. }: Function<'_>) -> bool {
    let is_odd = |attribute: &Attribute| match *attribute {
        Attribute::Text(key, value) => {
            scope.context.text(key).starts_with(b"denormal-fp-math")
                && scope.context.text(value).split(|&it| it == b',').any(|it| it != b"ieee")
        }
        _ => attribute.kind() == Some(AttributeKind::StrictFp),
    };
    !scope.attributes(Slot::Function).as_slice().iter().any(is_odd)
}

impl<'t, 'm> Run<'_, 't, 'm> {
    fn parameter_sets(&self) -> impl Iterator<Item = &'m AttributeSet> + use<'m> {
        let scope = self.scope;
        (0..self.world.arguments.len()).map(move |index| scope.attributes(Slot::Parameter(index)))
    }

    pub(super) fn read_contract(&mut self) -> Modelled<()> {
        use AttributeKind::{
            InAlloca, Initializes, NoAlias, NoFree, NoReturn, NoUnwind, Preallocated, SwiftError,
            WillReturn,
        };
        let (scope, source) = (self.scope, self.world.functions[0]);
        let endings =
            [(NoReturn, Ending::Returns), (NoUnwind, Ending::Unwinds), (WillReturn, Ending::Halts)];
        self.contract = Contract {
            forbidden: endings
                .iter()
                .filter(|it| scope.function_has(it.0))
                .map(|it| it.1)
                .collect(),
            may_free: !scope.function_has(NoFree),
            has_plain_floats: self.world.functions.into_iter().all(has_plain_floats),
            source_licences: source.body.root_ops().map(|op| source.body.flags(op)).collect(),
            ..Contract::default()
        };
        let [before, after] = [source.scope, scope].map(|it| it.attributes(Slot::Function));
        self.contract.promises_more = !after.memory().contains(before.memory())
            || CONDUCT.iter().any(|&kind| after.has(kind) && !before.has(kind));
        let is_library = is_reserved(&scope.function.name);
        self.doubt(self.terms.truth(is_library), "what the C library promises of this function");
        let parameters = (0..self.world.arguments.len()).map(Slot::Parameter);
        for slot in parameters.chain([Slot::Result]) {
            let [before, after] = [source.scope, scope].map(|it| it.attributes(slot));
            let is_new = |kind| {
                after.has(kind) && (!before.has(kind) || before.number(kind) != after.number(kind))
            };
            self.contract.promises_more |= USAGE.into_iter().any(is_new);
            let is_changed = |&kind: &AttributeKind| before.has(kind) != after.has(kind);
            let is_untagged = matches!(slot, Slot::Parameter(index) if index as i64 >= WILD - 2);
            let odd = (PASSING.into_iter().find(is_changed))
                .or_else(|| PERMISSIONS.into_iter().find(|&it| is_new(it)))
                .or_else(|| {
                    [InAlloca, Preallocated, SwiftError].into_iter().find(|&it| after.has(it))
                })
                .or_else(|| USAGE.into_iter().find(|&it| is_untagged && after.has(it)))
                .or_else(|| Some(NoAlias).filter(|&it| slot == Slot::Result && is_new(it)))
                .or_else(|| Some(NoFree).filter(|&it| is_new(it)));
            if let Some(kind) = odd {
                return unmodelled(format!("this use of {}", kind.keyword()));
            }
            if after.has(Initializes) {
                self.unread_promise("initializes".into());
            }
            for kind in PERMISSIONS.into_iter().filter(|&it| after.has(it)) {
                self.doubt(self.terms.truth(true), kind.keyword());
            }
        }
        Ok(())
    }

    pub(super) fn receive_arguments(&mut self) -> Modelled<()> {
        let (body, world) = (self.body, self.world);
        for (index, (set, inputs)) in self.parameter_sets().zip(&world.arguments).enumerate() {
            let parameter = body.arguments(body.entry())[index];
            // What is undefined in the source from the start need not be tried.
            let stated =
                Promises::of(&[world.functions[0].scope.attributes(Slot::Parameter(index))]);
            let is_defined = stated.is_well_defined || stated.dereferenceable > 0;
            let mut lanes = Vec::new();
            for (lane, input) in inputs.iter().enumerate() {
                let mut bits = input.lane.bits;
                if input.ty.is_pointer() {
                    let pointer = Pointer::of(bits);
                    self.axioms &= pointer.address.is_zero().implies(pointer.object.is_zero());
                }
                if is_defined {
                    self.axioms &= !input.is_undef;
                } else if !input.is_undef.is_false() {
                    bits =
                        input.is_undef.choose(self.undef_bits(input.ty, Some((index, lane))), bits);
                }
                lanes.push(Lane { bits, ..input.lane });
            }
            if let Some(ty) = set.ty(AttributeKind::ByVal) {
                let size = world.size(self.size_of_type(ty)?);
                let alignment = set
                    .number(AttributeKind::Align)
                    .unwrap_or(self.scope.module.abi_alignment(ty).bytes());
                let copy = self.allocate(parameter, Storage::Copy, size, alignment);
                let tag = Pointer::of(inputs[0].lane.bits).tag;
                lanes = vec![Lane::defined(Pointer { tag, ..copy }.bits())];
            }
            let mut promises = Promises::of(&[set]);
            if let Some(ty) = set.ty(AttributeKind::Sret).filter(|_| promises.alignment == 0) {
                promises.alignment = self.scope.module.abi_alignment(ty).bytes();
            }
            let lanes = self.hold_to(&promises, lanes, body.ty(parameter))?;
            if stated.dereferenceable > 0 {
                self.objects.pinned.push(Pointer::of(lanes[0].bits).object);
            }
            self.values.insert(parameter, lanes);
        }
        Ok(())
    }

    pub(super) fn size_of_type(&self, ty: Type) -> Modelled<u64> {
        self.scope.module.alloc_size(ty).map_or_else(|| unmodelled("a scalable vector"), Ok)
    }

    /// Whether a pointer is based on a parameter of whose attributes `holds` is true.
    pub(super) fn is_based_on(
        &self,
        pointer: Pointer<'t>,
        holds: impl Fn(&AttributeSet) -> bool,
    ) -> Term<'t> {
        let tags = (1..WILD - 1).zip(self.parameter_sets()).filter(|it| holds(it.1));
        self.terms.any(tags.map(|(tag, _)| pointer.tag.equals(pointer.tag.like(tag))))
    }

    pub(super) fn is_uncaptured(&mut self, pointer: Pointer<'t>) -> Term<'t> {
        let is_partly = self.is_based_on(pointer, |set| captured(set).is_some_and(|it| it != 0));
        self.is_based_on(pointer, |set| captured(set) == Some(0))
            | self.perhaps(is_partly, "captures")
    }

    /// Notes a use that may or may not count as a capture.
    pub(super) fn perhaps_captured(&mut self, pointer: Pointer<'t>, condition: Term<'t>) {
        let is_promised = self.is_based_on(pointer, |set| captured(set).is_some());
        self.perhaps_undefined(condition & is_promised, "captures");
    }

    /// Makes an access undefined where the function has promised not to make it.
    pub(super) fn check_permission(
        &mut self,
        at: Pointer<'t>,
        length: Term<'t>,
        happens: Term<'t>,
        writes: bool,
    ) {
        use AttributeKind::{NoAlias, ReadNone, ReadOnly, WriteOnly};
        let terms = self.terms;
        let (kind, barred) = if writes {
            (MemoryEffects::WRITE, ReadOnly)
        } else {
            (MemoryEffects::READ, WriteOnly)
        };
        let effects = self.scope.attributes(Slot::Function).memory() & kind;
        let [bars_arguments, bars_others] = [MemoryEffects::ARGUMENT, MemoryEffects::OTHER]
            .map(|it| terms.truth(!effects.intersects(it)));
        let is_argument = !at.tag.is_zero() & !at.is_wild();
        let is_barred = happens & is_argument.choose(bars_arguments, bars_others & !at.is_local());
        // Constants can always be read, and null has no owner.
        let is_plain = self.is_writable(at.object) & !at.object.is_zero() & !at.is_local();
        self.undefined_if(is_barred & is_plain);
        self.perhaps_undefined(is_barred & !is_plain, "which memory an access counts as");
        let is_refused = self.is_based_on(at, |set| set.has(ReadNone) || set.has(barred));
        self.undefined_if(happens & is_refused);
        if !self.parameter_sets().any(|set| set.has(NoAlias)) {
            return;
        }
        let is_exclusive = |pointer| self.is_based_on(pointer, |set| set.has(NoAlias));
        let conflicts = self.contract.touches.iter().filter(|it| writes || it.writes).map(|it| {
            let distance = at.address - it.at.address;
            let overlaps = same_object(at.object, it.at.object)
                & (distance.ult(it.length) | (-distance).ult(length));
            it.when
                & overlaps
                & at.tag.differs(it.at.tag)
                & (is_exclusive(at) | is_exclusive(it.at))
        });
        self.undefined_if(happens & terms.any(conflicts));
        self.contract.touches.push(Touch { when: self.path & happens, at, length, writes });
    }

    /// Notes what the function's own promises may say of a callee, which is not modelled.
    pub(super) fn doubt_promises_of_callee(&mut self, effects: MemoryEffects) {
        let restricts = !self.scope.attributes(Slot::Function).memory().contains(effects)
            || self
                .parameter_sets()
                .any(|set| USAGE.iter().any(|&it| it != AttributeKind::Captures && set.has(it)));
        let matters = !effects.is_empty();
        self.doubt(
            self.terms.truth(matters && restricts),
            "what the function promises of its callees",
        );
        self.gap(
            self.terms.truth(matters && self.contract.promises_more),
            "a new promise about callees",
        );
    }

    /// Checks that a parameter with `returned` is what is returned.
    pub(super) fn check_returned(&mut self, result: &[Lane<'t>]) -> Modelled<()> {
        if let Some(index) = self.parameter_sets().position(|set| set.has(AttributeKind::Returned))
        {
            let lanes = self.operand(self.body.arguments(self.body.entry())[index])?;
            let differs = lanes.iter().zip(result).map(|(&one, &other)| {
                if one.bits.sort() == other.bits.sort() {
                    !one.is_refined_by(other)
                } else {
                    self.terms.truth(true)
                }
            });
            self.perhaps_undefined(self.terms.any(differs), "returned");
        }
        Ok(())
    }

    pub(super) fn note_licences(&mut self, flags: Flags) {
        for (name, flag) in (flags & ALGEBRAIC).iter_names() {
            if self.side == Side::Source || !self.contract.source_licences.contains(flag) {
                self.unread_promise(format!("the flag {}", name.to_lowercase()));
            }
        }
    }
}
