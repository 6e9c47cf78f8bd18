//! Splits each stack slot into the parts that are accessed apart, and promotes the parts to values.
//!
//! A slot's uses become [slices] of its bytes. Those that cannot be cut fix the
//! [partitions]; each gets a new slot with a [storage] type, and the slices
//! are [rewritten](rewrite) onto the new slots. What that frees is looked at again.
//!
//! Needs dominators. Keeps the control-flow graph, except that without `<preserve-cfg>` an access
//! through a `select` may become a branch. A split variable gets fragments.

mod bulk;
mod choices;
mod partitions;
mod parts;
mod rewrite;
mod scalable;
mod slices;
mod storage;

use std::collections::VecDeque;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Body, Detail, Op, Opcode, Type, Use, Value};
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;

use self::partitions::Partition;
use self::slices::{Slice, Survey};
use self::storage::Storage;
use super::Options;
use super::mem2reg::{Promoter, drop_hint, entry_slots, is_promotable, slot_behind};
use crate::Scope;
use crate::edit::{Builder, SlotPart};

struct Splitter<'a, 'names> {
    scope: Scope<'a>,
    body: &'a mut Body,
    work: &'a mut Work<'names>,
    may_add_branches: bool,
    queue: VecDeque<Op>,
    queued: SecondaryMap<Op, bool>,
    /// The slots that were found promotable, in order. Some may have been queued again since.
    promotable: Vec<Op>,
    still_promotable: SecondaryMap<Op, bool>,
    /// The addresses that phis and selects take, by slot, offset and type.
    shared_addresses: FxHashMap<(Value, u64, Type), Value>,
    /// Dropped when an edge changes.
    promoter: Option<Promoter<'a>>,
}

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, options: &Options) {
    let mut slots = entry_slots(body);
    let mut splitter = Splitter {
        scope,
        body,
        work,
        may_add_branches: options.switch("preserve-cfg") != Some(true),
        queue: VecDeque::new(),
        queued: SecondaryMap::new(),
        still_promotable: SecondaryMap::new(),
        promotable: Vec::new(),
        shared_addresses: FxHashMap::default(),
        promoter: None,
    };
    while !slots.is_empty() {
        slots.iter().rev().for_each(|&slot| splitter.enqueue(slot));
        while let Some(slot) = splitter.queue.pop_front().filter(|_| !splitter.work.is_spent()) {
            splitter.queued[slot] = false;
            splitter.visit(slot);
        }
        slots = splitter.promote();
    }
}

impl Splitter<'_, '_> {
    fn enqueue(&mut self, slot: Op) {
        self.still_promotable[slot] = false;
        if !std::mem::replace(&mut self.queued[slot], true) {
            self.queue.push_back(slot);
        }
    }

    fn mark_promotable(&mut self, slot: Op) {
        debug_assert!(is_promotable(self.scope, self.body, slot));
        self.still_promotable[slot] = true;
        self.promotable.push(slot);
    }

    /// Looks again at the slot that `pointer` points into, if there is one.
    fn revisit(&mut self, pointer: Value) {
        if let Some(slot) = slot_behind(self.scope, self.body, pointer) {
            self.enqueue(slot);
        }
    }

    /// Promotes what is ready. Returns the slots whose addresses that frees.
    fn promote(&mut self) -> Vec<Op> {
        self.promotable.retain(|&slot| std::mem::take(&mut self.still_promotable[slot]));
        if self.promotable.is_empty() {
            return Vec::new();
        }
        let promoter = self.promoter.get_or_insert_with(|| Promoter::new(self.scope, self.body));
        promoter.promote(self.body, self.work, &std::mem::take(&mut self.promotable))
    }

    fn visit(&mut self, slot: Op) {
        let Detail::Alloca { allocated, inalloca, .. } = self.body.detail(slot) else { return };
        if !self.body.is_placed(slot) {
            return;
        }
        let size = self.scope.alloca_size(self.body, slot).filter(|&size| size > 0 && !inalloca);
        let is_single =
            self.scope.context.as_int(self.body.operand(slot, 0)).is_some_and(|it| it.is_one());
        self.work.spend(self.body.use_count(self.body.result(slot)) as u64);
        let has_parts = size.is_some() && self.scope.context.is_aggregate(allocated);
        if !has_parts && is_promotable(self.scope, self.body, slot) {
            return self.mark_promotable(slot);
        }
        if let Some(size) = size.filter(|_| is_single)
            && let Some(survey) = Survey::of(self.scope, self.body, self.work, slot, size)
        {
            self.act_on(slot, size, survey);
        }
    }

    fn act_on(&mut self, slot: Op, size: u64, mut survey: Survey) {
        if !survey.obstacles.is_empty() {
            survey.obstacles.iter().for_each(|&op| self.clear_obstacle(op, slot));
            return self.enqueue(slot);
        }
        if survey.is_lent {
            return self.forward_stores(slot, &survey);
        }
        self.erase_pointless(&mut survey);
        let Some(partitions) = partitions::find(self.body, &mut survey, size) else { return };
        self.work.spend(partitions.iter().map(|it| it.slices.len() as u64).sum());
        let storages: Vec<Storage> =
            partitions.iter().map(|it| Storage::choose(self.scope, self.body, slot, it)).collect();
        if self.resolve_choices(&partitions, &storages) {
            return self.enqueue(slot);
        }
        self.split(slot, size, &survey, &partitions, &storages);
    }

    /// Rewrites an instruction that hides which bytes are accessed.
    fn clear_obstacle(&mut self, op: Op, slot: Op) {
        match self.body.opcode(op) {
            _ if !self.body.is_placed(op) => {}
            Opcode::Load | Opcode::Store => {
                let ty = self.scope.accessed(self.body, op).map(|(_, ty)| ty);
                if let Some(leaves) = ty.and_then(|ty| self.scope.leaves_of(ty)) {
                    self.scope.split_access(self.body, op, &leaves);
                    self.work.spend(leaves.len() as u64);
                    self.work.fired("split_aggregate_access");
                } else if let Detail::Alloca { allocated, .. } = self.body.detail(slot)
                    && let Some(form) =
                        ty.and_then(|ty| scalable::fixed_form(self.scope, ty, allocated))
                {
                    form.rewrite(&mut Builder::before(self.scope, self.body, op), op);
                    self.work.fired("access_as_fixed_vector");
                }
            }
            _ => self.unfold_choice(op),
        }
    }

    /// Erases the accesses that touch nothing or are undefined.
    fn erase_pointless(&mut self, survey: &mut Survey) {
        for &Use { user, index } in &survey.strays {
            let poison = self.scope.context.poison(self.body.result_type(user));
            self.body.set_operand(user, index, poison);
        }
        for &op in &survey.pointless {
            if self.body.is_placed(op) {
                if let Some(result) = self.body.first_result(op) {
                    self.body
                        .replace_all_uses(result, self.scope.context.poison(self.body.ty(result)));
                }
                self.erase_user(op);
                self.work.fired("erase_pointless_access");
            }
        }
        survey.slices.retain(|slice| self.body.is_placed(slice.place.user));
    }

    /// Erases a user of a slot, and looks again at any slot that it names.
    fn erase_user(&mut self, op: Op) {
        for index in 0..self.body.operands(op).len() {
            self.revisit(self.body.operand(op, index));
        }
        let part = self
            .body
            .operands(op)
            .first()
            .and_then(|&it| self.body.defined_by(it, Opcode::ExtractValue));
        self.body.erase(op);
        if let Some(part) = part.filter(|&it| self.body.is_unused(it)) {
            self.scope.erase_salvaging(self.body, part);
        }
    }

    /// For a slot that must stay because callees read it, forwards stores to loads of the same bytes.
    fn forward_stores(&mut self, slot: Op, survey: &Survey) {
        for group in partitions::overlapping_groups(&survey.slices) {
            let shape = |slice: &Slice| {
                self.body.access(slice.place.user).filter(|access| access.is_plain())?;
                Some((slice.begin, self.scope.accessed(self.body, slice.place.user)?.1))
            };
            let accesses: Vec<Op> = group.iter().map(|slice| slice.place.user).collect();
            if let Some(first @ (_, ty)) = shape(&group[0])
                && group.iter().all(|slice| shape(slice) == Some(first))
                && accesses.iter().any(|&op| self.body.opcode(op) == Opcode::Load)
            {
                let address = self.body.result(slot);
                let promoter =
                    self.promoter.get_or_insert_with(|| Promoter::new(self.scope, self.body));
                promoter.forward(self.body, self.work, address, ty, &accesses);
            }
        }
    }

    fn split(
        &mut self,
        slot: Op,
        size: u64,
        survey: &Survey,
        partitions: &[Partition],
        storages: &[Storage],
    ) {
        let parts = self.rewrite(slot, survey, partitions, storages);
        survey.hints.iter().for_each(|&each| drop_hint(self.scope, self.body, each));
        for &address in survey.addresses.iter().rev() {
            self.scope.erase_salvaging(self.body, address);
        }
        let described = parts.iter().map(|it| SlotPart {
            slot: it.slot,
            offset: it.begin,
            bytes: it.end - it.begin,
        });
        self.scope.split_declarations(self.body, self.body.result(slot), described);
        self.body.erase(slot);
        self.work.fired("split_slot");
        for part in &parts {
            let alloca = self.body.defining_op(part.slot).expect("a part is an alloca");
            if part.storage.is_value {
                self.mark_promotable(alloca);
            } else if self.scope.alloca_size(self.body, alloca) < Some(size) {
                // Its own type may show how a smaller slot can be split further.
                self.enqueue(alloca);
            }
        }
    }
}
