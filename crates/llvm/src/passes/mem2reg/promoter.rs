//! Finds the value that each load of a stack slot reads, and erases the slot.
//!
//! A slot's accesses are sorted into a pre-order of the dominator tree, where one sweep with a
//! stack pairs each read with the nearest write above it. Nothing walks the whole function, so a
//! round that frees just one more slot costs only that slot's uses.

use std::collections::VecDeque;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntitySet, SecondaryMap};
use foldwright_ir::{
    Block, Body, ConstantKind, DebugRecord, Detail, DomTree, NewOp, Op, Opcode, Position,
    Predicate, Region, Type, Use, Value,
};
use foldwright_num::IntPredicate;
use foldwright_rewrite::Work;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::joins::JoinFinder;
use super::{drop_hint, slot_behind};
use crate::Scope;
use crate::edit::Builder;
use crate::module::{AttachmentKind, AttributeKind};

/// A loaded pointer with more uses than this is not searched for a comparison.
const MOST_USES: usize = 16;

#[derive(Clone, Copy)]
enum Action {
    Write(Value),
    Read(Op),
    /// A phi takes the slot's value at the end of one of its incoming blocks.
    Feed {
        phi: Op,
        index: u32,
    },
}

#[derive(Clone, Copy)]
struct Event {
    /// The block's place in the tree's order, whether it is at the start, within or at the end,
    /// and its rank there.
    time: (u32, u8, u64),
    /// The first place in the tree's order that the block does not dominate.
    reach: u32,
    block: Block,
    action: Action,
}

/// Promotes slots of one function, for as long as its edges stay as they are.
pub struct Promoter<'m> {
    scope: Scope<'m>,
    tree: DomTree,
    finder: JoinFinder,
    events: Vec<Event>,
    accesses: Vec<Op>,
    /// What each of `loads` reads, which may be another of them. Uses move only once all are
    /// known, or a chain of copies could move them again and again.
    reads: SecondaryMap<Value, PackedOption<Value>>,
    loads: Vec<Op>,
    phis: Vec<Op>,
    phi_records: Vec<(Block, DebugRecord)>,
}

impl<'m> Promoter<'m> {
    pub fn new(scope: Scope<'m>, body: &Body) -> Self {
        Self {
            scope,
            tree: DomTree::new(body, Region::ROOT),
            finder: JoinFinder::default(),
            events: Vec::new(),
            accesses: Vec::new(),
            reads: SecondaryMap::with_capacity(body.value_capacity()),
            loads: Vec::new(),
            phis: Vec::new(),
            phi_records: Vec::new(),
        }
    }

    /// Promotes `alloca`s that [`super::is_promotable`] accepts. Returns, in order, the other slots
    /// whose addresses they held.
    pub fn promote(&mut self, body: &mut Body, work: &mut Work<'_>, slots: &[Op]) -> Vec<Op> {
        let mut held = Vec::new();
        for &slot in slots {
            if work.is_spent() {
                break;
            }
            self.promote_slot(body, slot, &mut held);
            work.spend(self.finder.steps + self.events.len() as u64);
            work.fired("promote_slot");
        }
        let mut freed: Vec<Op> =
            held.into_iter().filter_map(|it| slot_behind(self.scope, body, it)).collect();
        self.finish(body, work);
        freed.sort_unstable_by_key(|&slot| body.program_order(slot));
        freed.dedup();
        freed
    }

    /// Replaces the loads among `accesses` by what the stores among them wrote, and keeps the
    /// stores. They are all the accesses to some bytes of `slot`, and have the type `ty`.
    pub fn forward(
        &mut self,
        body: &mut Body,
        work: &mut Work<'_>,
        slot: Value,
        ty: Type,
        accesses: &[Op],
    ) {
        self.resolve(body, slot, ty, accesses, &[]);
        work.spend(self.finder.steps + self.events.len() as u64);
        work.fired("forward_slot");
        self.finish(body, work);
    }

    fn promote_slot(&mut self, body: &mut Body, alloca: Op, held: &mut Vec<Value>) {
        let Detail::Alloca { allocated, .. } = body.detail(alloca) else { return };
        let slot = body.result(alloca);
        let mut accesses = std::mem::take(&mut self.accesses);
        accesses.clear();
        accesses.extend(body.users(slot));
        let declarations = self.scope.take_declarations(body, slot);
        self.resolve(body, slot, allocated, &accesses, &declarations);
        for &op in &accesses {
            match body.opcode(op) {
                Opcode::Load => {}
                Opcode::Store => {
                    let value = body.operand(op, 0);
                    held.extend(
                        (body.ty(value).is_pointer() && !value.is_constant()).then_some(value),
                    );
                    for declaration in &declarations {
                        body.add_record(op, self.scope.value_record(body, declaration, value));
                    }
                    body.erase(op);
                }
                Opcode::LifetimeStart | Opcode::LifetimeEnd => body.erase(op),
                _ => self.drop_hints(body, op, slot),
            }
        }
        body.erase(alloca);
        self.accesses = accesses;
    }

    /// Frees `slot` of a hint, or of a derived address and the hints that use it.
    fn drop_hints(&self, body: &mut Body, user: Op, slot: Value) {
        let uses: Vec<Use> = match body.first_result(user) {
            Some(derived) => body.uses(derived).collect(),
            None => (0..body.operands(user).len())
                .filter(|&index| body.operand(user, index) == slot)
                .map(|index| Use { user, index })
                .collect(),
        };
        uses.into_iter().for_each(|each| drop_hint(self.scope, body, each));
        if body.first_result(user).is_some() {
            body.erase(user);
        }
    }

    /// Makes the phis of one slot, and notes what each of its loads reads.
    fn resolve(
        &mut self,
        body: &mut Body,
        slot: Value,
        ty: Type,
        accesses: &[Op],
        declarations: &[DebugRecord],
    ) {
        let initial = self.sole_content(body, accesses);
        let unwritten = initial.unwrap_or_else(|| self.scope.context.undef(ty));
        self.events.clear();
        for &op in accesses {
            let action = match body.opcode(op) {
                Opcode::Load => Action::Read(op),
                Opcode::Store if initial.is_none() => Action::Write(body.operand(op, 0)),
                Opcode::LifetimeStart if initial.is_none() => Action::Write(unwritten),
                _ => continue,
            };
            let is_reachable =
                self.add_event(body.block_of(op), 1, body.program_order(op).1, action);
            if !is_reachable && let Action::Read(load) = action {
                self.note_read(body, load, self.scope.context.poison(ty));
            }
        }
        self.events.sort_unstable_by_key(|event| event.time);
        let mut joins = self.find_joins(body);
        if !joins.is_empty() {
            joins.sort_unstable_by_key(|&block| body.block_rank(block));
            for (version, block) in joins.into_iter().enumerate() {
                let phi = self.add_phi(body, block, ty);
                if body.name(slot).is_some() {
                    body.derive_name(phi, slot, &format!(".{version}"));
                }
                let records = declarations.iter().map(|it| self.scope.value_record(body, it, phi));
                self.phi_records.extend(records.map(|record| (block, record)));
            }
            self.events.sort_unstable_by_key(|event| event.time);
        }
        self.sweep(body, unwritten);
    }

    /// The value of a slot's only store, if a load that comes before it may take that too: the
    /// value is there from the start, and is no worse than `undef`.
    fn sole_content(&self, body: &Body, accesses: &[Op]) -> Option<Value> {
        let mut stores = accesses.iter().filter(|&&op| body.opcode(op) == Opcode::Store);
        let value = body.operand(*stores.next().filter(|_| stores.next().is_none())?, 0);
        let is_defined = match self.scope.context.constant_kind(value) {
            Some(kind) => {
                use ConstantKind::{Float, Global, Int, Zero};
                matches!(kind, Int(_) | Float(_) | Zero | Global(_))
            }
            None => self.scope.parameter_attributes(body, value)?.has(AttributeKind::NoUndef),
        };
        is_defined.then_some(value)
    }

    /// Returns false, and adds nothing, if the block is unreachable.
    fn add_event(&mut self, block: Block, stage: u8, rank: u64, action: Action) -> bool {
        let Some(places) = self.tree.subtree(block) else { return false };
        let time = (places.start as u32, stage, rank);
        self.events.push(Event { time, reach: places.end as u32, block, action });
        true
    }

    fn find_joins(&mut self, body: &Body) -> Vec<Block> {
        let mut writers: SmallVec<[Block; 8]> = SmallVec::new();
        let mut readers: SmallVec<[Block; 16]> = SmallVec::new();
        let is_write = |event: &Event| matches!(event.action, Action::Write(_));
        for events in self.events.chunk_by(|one, other| one.block == other.block) {
            readers.extend((!is_write(&events[0])).then_some(events[0].block));
            writers.extend(events.iter().any(is_write).then_some(events[0].block));
        }
        self.finder.find(body, &self.tree, &writers, &readers)
    }

    fn add_phi(&mut self, body: &mut Body, block: Block, ty: Type) -> Value {
        let mut sources = body.ordered_predecessors(block);
        sources.reverse();
        // An unreachable predecessor is never fed, and keeps this.
        let unfed = SmallVec::<[Value; 8]>::from_elem(self.scope.context.poison(ty), sources.len());
        let phi = body.create(NewOp::new(Opcode::Phi, &unfed).blocks(&sources), &[ty]);
        body.place(phi, Position::Start(block));
        self.phis.push(phi);
        self.add_event(block, 0, 0, Action::Write(body.result(phi)));
        for (index, source) in (0..).zip(sources) {
            self.add_event(source, 2, 0, Action::Feed { phi, index });
        }
        body.result(phi)
    }

    fn sweep(&mut self, body: &mut Body, unwritten: Value) {
        let mut writes: SmallVec<[(u32, Value); 16]> = SmallVec::new();
        for index in 0..self.events.len() {
            let Event { time: (place, ..), reach, action, .. } = self.events[index];
            while writes.last().is_some_and(|&(reach, _)| reach <= place) {
                writes.pop();
            }
            let current = writes.last().map_or(unwritten, |&(_, value)| value);
            match action {
                Action::Write(value) => writes.push((reach, value)),
                Action::Read(load) => self.note_read(body, load, current),
                Action::Feed { phi, index } => body.set_operand(phi, index as usize, current),
            }
        }
    }

    fn note_read(&mut self, body: &Body, load: Op, value: Value) {
        self.reads[body.result(load)] = value.into();
        self.loads.push(load);
    }

    /// What a load reads, through any other loads that are about to go.
    fn final_value(&mut self, loaded: Value) -> Value {
        let next =
            |reads: &SecondaryMap<Value, PackedOption<Value>>, value: Value| reads[value].expand();
        let last = std::iter::successors(Some(loaded), |&it| next(&self.reads, it))
            .last()
            .unwrap_or(loaded);
        let mut link = loaded;
        while let Some(following) = next(&self.reads, link) {
            self.reads[link] = last.into();
            link = following;
        }
        last
    }

    fn finish(&mut self, body: &mut Body, work: &mut Work<'_>) {
        let mut anchors = FxHashMap::default();
        for (block, record) in self.phi_records.drain(..) {
            let after_pad = || {
                body.block_ops(block)
                    .find(|&op| body.opcode(op) != Opcode::Phi && !body.opcode(op).is_pad())
            };
            if let Some(anchor) = *anchors.entry(block).or_insert_with(after_pad) {
                body.add_first_record(anchor, record);
            }
        }
        let mut loads = std::mem::take(&mut self.loads);
        for &load in &loads {
            let value = self.final_value(body.result(load));
            self.keep_promises(body, load, value);
        }
        for load in loads.drain(..) {
            let value = self.final_value(body.result(load));
            body.replace(load, value);
        }
        self.loads = loads;
        self.simplify_phis(body, work);
    }

    /// States in another way what the metadata of `load` says of `value`, where a fold can use it.
    fn keep_promises(&self, body: &mut Body, load: Op, value: Value) {
        let (scope, loaded) = (self.scope, body.result(load));
        let has = |kind| scope.module.attachment(body, load, kind).is_some();
        if !has(AttachmentKind::NoUndef) || !self.tree.is_reachable(body.block_of(load)) {
            return;
        }
        if scope.context.is_undef_or_poison(value) {
            Builder::before(scope, body, load).mark_unreachable();
        } else if has(AttachmentKind::NonNull)
            && body.use_count(loaded) <= MOST_USES
            && body.users(loaded).any(|user| body.opcode(user) == Opcode::ICmp)
            && !scope.is_known_non_null(body, value)
        {
            let operands = [value, scope.context.zero(body.ty(value))];
            let mut builder = Builder::before(scope, body, load);
            let test =
                NewOp::new(Opcode::ICmp, &operands).predicate(Predicate::Int(IntPredicate::Ne));
            let is_non_null = builder.value(test, Type::I1);
            builder.intrinsic(Opcode::Assume, &[is_non_null], Type::VOID);
        }
    }

    /// Replaces the new phis that choose nothing, and those that do so in turn.
    fn simplify_phis(&mut self, body: &mut Body, work: &mut Work<'_>) {
        let place = |op| self.tree.subtree(body.block_of(op)).map(|places| places.start);
        self.phis.sort_by_cached_key(|&phi| place(phi));
        let mut pending: VecDeque<Op> = self.phis.drain(..).collect();
        // The phis that have been looked at since an operand last changed.
        let mut settled = EntitySet::new();
        while let Some(phi) = pending.pop_front().filter(|_| !work.is_spent()) {
            work.spend(body.operands(phi).len() as u64);
            let Some(value) = self.scope.simplify(body, Some(&self.tree), phi) else {
                settled.insert(phi);
                continue;
            };
            let mut woken: SmallVec<[Op; 4]> =
                body.users(body.result(phi)).filter(|&user| settled.remove(user)).collect();
            woken.sort_unstable_by_key(|&user| body.program_order(user));
            pending.extend(woken);
            work.spend(body.use_count(body.result(phi)) as u64);
            body.replace(phi, value);
        }
    }
}
