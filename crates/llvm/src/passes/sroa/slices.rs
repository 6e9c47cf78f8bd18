//! Finds which bytes of a stack slot each of its uses touches.

use std::cmp::Reverse;

use foldwright_ir::{Body, Op, Opcode, Type, Use, Value};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;

use super::{choices, scalable};
use crate::Scope;
use crate::passes::mem2reg::is_hint;

/// One use of a slot, and the bytes that it touches.
#[derive(Clone, Copy)]
pub(super) struct Slice {
    pub begin: u64,
    pub end: u64,
    pub place: Use,
    /// Whether the use may become several, each of some of the bytes.
    pub is_splittable: bool,
}

/// All that is done with the address of a slot.
#[derive(Default)]
pub(super) struct Survey {
    /// By first byte; then those that cannot be split, and the longer, first.
    pub slices: Vec<Slice>,
    /// Addresses within the slot, each after the one that it is computed from.
    pub addresses: Vec<Op>,
    /// Lifetime markers, and the other uses that can be dropped.
    pub hints: Vec<Use>,
    /// Accesses of no byte or outside the slot, copies onto themselves, and unused choices.
    pub pointless: Vec<Op>,
    /// Addresses that a phi or a select may choose, but where no byte of the slot is then accessed.
    pub strays: Vec<Use>,
    /// Instructions that must be rewritten before the slices tell the whole story.
    pub obstacles: Vec<Op>,
    /// Whether a callee may read the slot.
    pub is_lent: bool,
}

struct Surveyor<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    size: u64,
    survey: Survey,
    pending: Vec<(Value, i64)>,
    /// For each copy that has been met, the index of its slice.
    copies: FxHashMap<Op, usize>,
}

impl Survey {
    /// The uses of an `alloca` of `size` bytes. If one may touch bytes that cannot be told, this
    /// gives only the loads and stores of aggregates, which are split all the same.
    pub fn of(
        scope: Scope<'_>,
        body: &Body,
        work: &mut Work<'_>,
        slot: Op,
        size: u64,
    ) -> Option<Self> {
        let pending = vec![(body.result(slot), 0)];
        let mut surveyor = Surveyor {
            scope,
            body,
            size,
            survey: Self::default(),
            pending,
            copies: FxHashMap::default(),
        };
        // The walk goes on after a failure, so that its cost does not depend on the order of uses.
        let mut is_understood = true;
        while let Some((pointer, offset)) = surveyor.pending.pop() {
            work.spend(body.use_count(pointer) as u64);
            for each in body.uses(pointer) {
                is_understood = surveyor.visit(each, offset).is_some() && is_understood;
            }
        }
        let mut survey = surveyor.survey;
        if !is_understood {
            let is_aggregate =
                |op| scope.accessed(body, op).is_some_and(|(_, ty)| scope.context.is_aggregate(ty));
            survey.obstacles.retain(|&op| is_aggregate(op));
            survey.obstacles.first()?;
            survey = Self { obstacles: survey.obstacles, ..Self::default() };
        }
        Some(survey.sorted(body))
    }

    fn sorted(mut self, body: &Body) -> Self {
        self.sort_slices(body);
        self.hints.sort_unstable_by_key(|each| (body.program_order(each.user), each.index));
        for ops in [&mut self.pointless, &mut self.obstacles] {
            ops.sort_unstable_by_key(|&op| body.program_order(op));
            ops.dedup();
        }
        self
    }

    /// Restores the order of `slices`.
    pub fn sort_slices(&mut self, body: &Body) {
        self.slices.sort_unstable_by_key(|it| {
            (
                it.begin,
                it.is_splittable,
                Reverse(it.end),
                body.program_order(it.place.user),
                it.place.index,
            )
        });
    }
}

impl Surveyor<'_> {
    /// Notes one use of the address `offset` bytes into the slot, unless it is not understood.
    fn visit(&mut self, place: Use, offset: i64) -> Option<()> {
        let (scope, body, user) = (self.scope, self.body, place.user);
        match (body.opcode(user), place.index) {
            (Opcode::Load, _) | (Opcode::Store, 1) => self.visit_access(place, offset)?,
            (Opcode::Gep, 0) if body.result_type(user).is_pointer() => {
                match scope.gep_constant_offset(body, scope.as_gep(body, body.result(user))?) {
                    Some(step) => self.follow(user, offset.wrapping_add(step))?,
                    None if body.is_unused(user) => self.survey.addresses.push(user),
                    None => self
                        .survey
                        .obstacles
                        .push(choices::chosen_index(scope, body, user).and(Some(user))?),
                }
            }
            (Opcode::Bitcast | Opcode::AddrSpaceCast, _) => self.follow(user, offset)?,
            (Opcode::MemSet | Opcode::MemCpy | Opcode::MemMove, 0 | 1) => {
                self.visit_bulk(place, offset)?
            }
            (Opcode::Phi | Opcode::Select, _) if body.is_unused(user) => {
                self.survey.pointless.push(user)
            }
            (Opcode::Phi | Opcode::Select, _) => {
                let bytes = choices::accessed_bytes(scope, body, user, &mut self.survey.obstacles)?;
                match self.slice(place, offset, bytes, false) {
                    Some(slice) => self.survey.slices.push(slice),
                    None => self.survey.strays.push(place),
                }
            }
            _ if is_hint(scope, body, user) => self.survey.hints.push(place),
            _ => {
                self.survey.is_lent |=
                    scope.only_reads_argument(body, user, place.index).then_some(true)?
            }
        }
        Some(())
    }

    fn follow(&mut self, address: Op, offset: i64) -> Option<()> {
        let ty = Some(self.body.result_type(address)).filter(|ty| ty.is_pointer())?;
        self.pending.push((self.body.result(address), self.scope.wrap_offset(ty, offset)?));
        self.survey.addresses.push(address);
        Some(())
    }

    /// The slice of those of `bytes` bytes at `offset` that are in the slot, if the first is.
    fn slice(&self, place: Use, offset: i64, bytes: u64, is_splittable: bool) -> Option<Slice> {
        let begin = u64::try_from(offset).ok().filter(|&begin| begin < self.size && bytes > 0)?;
        Some(Slice { begin, end: begin.saturating_add(bytes).min(self.size), place, is_splittable })
    }

    fn visit_access(&mut self, place: Use, offset: i64) -> Option<()> {
        let (scope, body, user) = (self.scope, self.body, place.user);
        let (_, ty) = scope.accessed(body, user)?;
        let is_plain = body.access(user)?.is_plain();
        if is_plain
            && (scope.leaves_of(ty).is_some() || scalable::fixed_form(scope, ty, ty).is_some())
        {
            self.survey.obstacles.push(user);
            return Some(());
        }
        let bytes = scope.module.store_size(ty)?;
        // A load that only starts within the slot is kept, as front ends widen loads that way.
        let slice = self.slice(place, offset, bytes, is_plain && is_whole_bytes(ty));
        match slice.filter(|it| body.opcode(user) == Opcode::Load || it.end - it.begin == bytes) {
            Some(slice) => self.survey.slices.push(slice),
            None => self.survey.pointless.push(user),
        }
        Some(())
    }

    fn visit_bulk(&mut self, place: Use, offset: i64) -> Option<()> {
        let (scope, body, user) = (self.scope, self.body, place.user);
        let length = scope.context.as_int(body.operand(user, 2)).and_then(|it| it.to_u64());
        let is_plain = !scope.is_volatile(body, user);
        let Some(mut slice) =
            self.slice(place, offset, length.unwrap_or(u64::MAX), length.is_some())
        else {
            self.survey.pointless.push(user);
            return Some(());
        };
        if body.opcode(user) != Opcode::MemSet
            && let Some(other_end) = self.copies.insert(user, self.survey.slices.len())
        {
            let other_end = &mut self.survey.slices[other_end];
            (other_end.is_splittable, slice.is_splittable) = (false, false);
            self.survey
                .pointless
                .extend((is_plain && other_end.begin == slice.begin).then_some(user));
        }
        self.survey.slices.push(slice);
        Some(())
    }
}

/// Whether `ty` is an integer type that fills the bytes that a store of it writes.
pub(super) fn is_whole_bytes(ty: Type) -> bool {
    ty.int_width().is_some_and(|width| width % 8 == 0)
}
