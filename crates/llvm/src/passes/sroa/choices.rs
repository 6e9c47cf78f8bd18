//! Phis and selects of addresses: moves what is done with the chosen address to each candidate.

use foldwright_ir::{Access, Alignment, Body, Detail, NewOp, Op, Opcode, Position, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::Splitter;
use super::partitions::Partition;
use super::storage::Storage;
use crate::Scope;
use crate::edit::Builder;
use crate::edit::cfg::CfgEditor;
use crate::module::AttachmentKind;

/// How many uses of a chosen address are followed, and how far after a phi its loads may be.
const MOST_USES: usize = 64;
/// A phi of more addresses than this is not looked into.
const MOST_CANDIDATES: usize = 1024;

/// Whether `op` is a phi or a select.
pub(super) fn is_choice(body: &Body, op: Op) -> bool {
    matches!(body.opcode(op), Opcode::Phi | Opcode::Select)
}

/// The addresses that a phi or a select chooses from.
fn candidates(body: &Body, choice: Op) -> &[Value] {
    &body.operands(choice)[usize::from(body.opcode(choice) == Opcode::Select)..]
}

/// The address that a phi or a select is sure to choose.
fn foregone(body: &Body, choice: Op) -> Option<Value> {
    let value = match (body.opcode(choice), body.operands(choice), candidates(body, choice)) {
        (Opcode::Select, &[Value::TRUE, value, _] | &[Value::FALSE, _, value], _) => value,
        (_, _, [first, others @ ..]) if others.iter().all(|it| it == first) => *first,
        _ => return None,
    };
    (value != body.result(choice)).then_some(value)
}

/// The users of a chosen address, and of choices among it and others, unless they are too many.
fn users_through(body: &Body, choice: Op) -> Option<SmallVec<[Op; 8]>> {
    let mut found: SmallVec<[Op; 8]> = smallvec![choice];
    let (mut next, mut allowance) = (0, MOST_USES);
    while let Some(&op) = found.get(next) {
        next += 1;
        if is_choice(body, op) {
            allowance = allowance.checked_sub(body.use_count(body.result(op)))?;
            for user in body.users(body.result(op)) {
                found.extend((!found.contains(&user)).then_some(user));
            }
        }
    }
    Some(found)
}

/// The most bytes that are loaded or stored at a chosen address, if nothing else is done with it.
/// Adds to `obstacles` what [`Splitter::unfold_choice`] must rewrite first.
pub(super) fn accessed_bytes(
    scope: Scope<'_>,
    body: &Body,
    choice: Op,
    obstacles: &mut Vec<Op>,
) -> Option<u64> {
    if body.operands(choice).len() > MOST_CANDIDATES {
        return None;
    }
    if foregone(body, choice).is_some() {
        obstacles.push(choice);
        return Some(0);
    }
    let users = users_through(body, choice)?;
    let is_chosen = |value| {
        body.defining_op(value).is_some_and(|it| is_choice(body, it) && users.contains(&it))
    };
    let mut most = 0;
    for &user in &users {
        match body.opcode(user) {
            Opcode::Phi | Opcode::Select => {}
            Opcode::Gep if is_unfoldable(scope, body, user) => obstacles.push(user),
            Opcode::Store if is_chosen(body.operand(user, 0)) => return None,
            _ => most = most.max(scope.module.store_size(scope.accessed(body, user)?.1)?),
        }
    }
    Some(most)
}

/// Whether a `getelementptr` of a chosen address can be computed for each candidate instead. A phi
/// of anything but fixed addresses may be a loop's, where that would never end.
fn is_unfoldable(scope: Scope<'_>, body: &Body, gep: Op) -> bool {
    let is_fixed = |&address: &Value| {
        let base = scope.strip_constant_offsets(body, address).base;
        body.defining_op(base).is_none_or(|op| body.opcode(op) == Opcode::Alloca)
    };
    body.result_type(gep).is_pointer()
        && body.operands(gep)[1..].iter().all(|index| index.is_constant())
        && body.defining_op(body.operand(gep, 0)).is_some_and(|choice| match body.opcode(choice) {
            Opcode::Phi => {
                candidates(body, choice).iter().all(is_fixed) && has_room_on_edges(body, choice)
            }
            _ => !candidates(body, choice).contains(&body.result(gep)),
        })
}

/// Whether code may be put at the end of each block that a phi takes a value from.
fn has_room_on_edges(body: &Body, phi: Op) -> bool {
    body.op_blocks(phi).iter().all(|&source| {
        matches!(
            body.opcode(body.terminator(source)),
            Opcode::Br | Opcode::CondBr | Opcode::Switch | Opcode::IndirectBr
        )
    })
}

/// The place of a `getelementptr`'s one varying index, if that is a choice among constants.
pub(super) fn chosen_index(scope: Scope<'_>, body: &Body, gep: Op) -> Option<usize> {
    let mut varying =
        (1..body.operands(gep).len()).filter(|&it| !body.operand(gep, it).is_constant());
    let place = varying.next().filter(|_| varying.next().is_none())?;
    let choice = body.defining_op(body.operand(gep, place)).filter(|&it| is_choice(body, it))?;
    let has_room = body.opcode(choice) == Opcode::Select
        || body.defined_by(body.operand(gep, 0), Opcode::Alloca).is_some()
            && has_room_on_edges(body, choice);
    let indices = Some(candidates(body, choice)).filter(|it| it.len() <= MOST_CANDIDATES)?;
    (has_room && indices.iter().all(|&it| scope.context.as_int(it).is_some())).then_some(place)
}

impl Splitter<'_, '_> {
    /// `gep(select(c, p, q), n) --> select(c, gep(p, n), gep(q, n))`, the like for a phi and for a
    /// chosen index, and `select(c, p, p) --> p`
    pub(super) fn unfold_choice(&mut self, op: Op) {
        self.work.fired("unfold_chosen_address");
        if is_choice(self.body, op) {
            if let Some(address) = foregone(self.body, op) {
                self.body.replace_all_uses(self.body.result(op), address);
                self.scope.erase_with_operands(self.body, op);
            }
            return;
        }
        let place = chosen_index(self.scope, self.body, op).unwrap_or(0);
        let chosen = self.body.defining_op(self.body.operand(op, place));
        let Some(choice) = chosen.filter(|&it| is_choice(self.body, it)) else { return };
        let mut operands = self.body.operands(op).to_vec();
        self.distribute(choice, op, |builder, candidate| {
            operands[place] = candidate;
            let new = NewOp::new(Opcode::Gep, &operands).detail(builder.body.detail(op));
            builder.value(new.flags(builder.body.flags(op)), builder.body.result_type(op))
        });
    }

    /// Replaces `user` by a choice like `choice`, among what `make` gives for each candidate.
    fn distribute(
        &mut self,
        choice: Op,
        user: Op,
        mut make: impl FnMut(&mut Builder<'_>, Value) -> Value,
    ) {
        let mut operands = self.body.operands(choice).to_vec();
        let is_phi = self.body.opcode(choice) == Opcode::Phi;
        self.work.spend(operands.len() as u64);
        // A phi takes one value on all the edges from a block.
        let mut made: FxHashMap<(Op, Value), Value> = FxHashMap::default();
        for (index, candidate) in operands.iter_mut().enumerate().skip(usize::from(!is_phi)) {
            self.revisit(*candidate);
            let place = if is_phi {
                self.body.terminator(self.body.op_blocks(choice)[index])
            } else {
                user
            };
            let mut builder = Builder::before(self.scope, self.body, place);
            *candidate =
                *made.entry((place, *candidate)).or_insert_with(|| make(&mut builder, *candidate));
        }
        let new = self.body.create_like(choice, &operands);
        self.body.set_type(self.body.result(new), self.body.result_type(user));
        self.body.place(new, Position::Before(if is_phi { choice } else { user }));
        self.body.take_name(self.body.result(new), self.body.result(user));
        self.body.replace(user, self.body.result(new));
        self.scope.erase_if_dead(self.body, choice);
    }

    /// Lowers to `limit` the alignment of the accesses at a chosen address.
    pub(super) fn limit_alignment_through(&mut self, choice: Op, limit: Alignment) {
        for user in users_through(self.body, choice).unwrap_or_default() {
            if let Some(access) = self.body.access(user) {
                let alignment = access.alignment.min(limit);
                self.body.set_detail(user, Detail::Access(Access { alignment, ..access }));
            }
        }
    }

    /// Does away with the choices that alone keep a partition in memory. Returns whether any went.
    pub(super) fn resolve_choices(
        &mut self,
        partitions: &[Partition],
        storages: &[Storage],
    ) -> bool {
        let edits = self.body.edits();
        let is_hopeful = |(_, it): &(_, &Storage)| it.is_value_but_for_choices && !it.is_value;
        for (partition, _) in partitions.iter().zip(storages).filter(is_hopeful) {
            let users = partition.slices.iter().map(|slice| slice.place.user);
            let mut choices: Vec<Op> =
                users.filter(|&op| self.body.is_placed(op) && is_choice(self.body, op)).collect();
            choices.dedup();
            if choices.iter().all(|&choice| self.is_resolvable(choice)) {
                choices.into_iter().for_each(|choice| self.resolve(choice));
            }
        }
        self.body.edits() != edits
    }

    fn is_resolvable(&self, choice: Op) -> bool {
        let body = &*self.body;
        body.users(body.result(choice)).all(|user| {
            body.access(user).is_some_and(Access::is_unordered)
                && match body.opcode(choice) {
                    Opcode::Phi => self.can_load_on_edges(choice, user),
                    _ => self.can_load_both(choice, user) || self.can_branch_at(user),
                }
        })
    }

    fn is_safe_at(&self, load: Op, pointer: Value, place: Op) -> bool {
        let alignment = self.body.access(load).map_or(Alignment::ONE, |it| it.alignment);
        self.body.opcode(load) == Opcode::Load
            && self.scope.is_safe_to_load(
                self.body,
                pointer,
                self.body.result_type(load),
                alignment,
                place,
            )
    }

    fn can_load_both(&self, select: Op, load: Op) -> bool {
        candidates(self.body, select).iter().all(|&pointer| self.is_safe_at(load, pointer, load))
    }

    /// Whether a load at the address that a phi chooses may be made before the phi's block.
    fn can_load_on_edges(&self, phi: Op, load: Op) -> bool {
        let (scope, body) = (self.scope, &*self.body);
        let is_passable = |&op: &Op| scope.falls_through(body, op) && !scope.may_write(body, op);
        let is_safe = |(pointer, source)| {
            body.successors(source).len() == 1
                || self.is_safe_at(load, pointer, body.terminator(source))
        };
        body.opcode(load) == Opcode::Load
            && body.ops_after(phi).take(MOST_USES).take_while(is_passable).any(|op| op == load)
            && has_room_on_edges(body, phi)
            && body.pairs(phi).all(is_safe)
    }

    /// An `alloca` that left the entry block would no longer be a fixed part of the frame.
    fn can_branch_at(&self, op: Op) -> bool {
        let body = &*self.body;
        self.may_add_branches
            && (body.block_of(op) != body.entry()
                || body.ops_after(op).all(|it| body.opcode(it) != Opcode::Alloca))
    }

    /// `load(select(c, p, q)) --> select(c, load p, load q)`, and the like for a phi
    fn resolve(&mut self, choice: Op) {
        let scope = self.scope;
        let mut users: Vec<Op> = self.body.users(self.body.result(choice)).collect();
        // Taken last first, a block is split with less and less to move.
        users.sort_unstable_by_key(|&user| std::cmp::Reverse(self.body.program_order(user)));
        for user in users {
            if self.body.opcode(choice) == Opcode::Select && !self.can_load_both(choice, user) {
                self.branch_around(choice, user);
                continue;
            }
            self.work.fired("load_each_candidate");
            self.distribute(choice, user, |builder, pointer| {
                let load = builder.copy(user, &[pointer]);
                scope.retain_attachments(builder.body, load, |kind| kind == AttachmentKind::Tbaa);
                builder.body.result(load)
            });
        }
    }

    /// `store x, select(c, p, q) --> if c { store x, p } else { store x, q }`, and the like for a load
    fn branch_around(&mut self, select: Op, access: Op) {
        let [condition, pointers @ ..] = self.body.leading_operands::<3>(select);
        let head = self.body.block_of(access);
        pointers.iter().for_each(|&pointer| self.revisit(pointer));
        let (scope, mut operands) = (self.scope, self.body.operands(access).to_vec());
        // A load that is safe either way needs no block of its own.
        let early_side =
            pointers.iter().position(|&pointer| self.is_safe_at(access, pointer, access));
        let mut graph = CfgEditor::new(scope, self.body);
        let tail = graph.split_block(access, ".cont");
        let blocks = [(0, ".then"), (1, ".else")].map(|(side, suffix)| {
            if early_side == Some(side) { head } else { graph.new_jump_to(tail, suffix) }
        });
        let branch =
            graph.branch(head, condition, blocks.map(|it| if it == head { tail } else { it }));
        scope.copy_attachments(self.body, branch, select, &[AttachmentKind::Prof]);
        self.work.spend(self.body.block_ops(tail).count() as u64);
        let [yes, no] = [0, 1].map(|side| {
            *operands.last_mut().expect("the address is last") = pointers[side];
            let exit = self.body.terminator(blocks[side]);
            let copy = Builder::before(scope, self.body, exit).copy(access, &operands);
            if early_side == Some(side) {
                scope.drop_undefined_behaviour_annotations(self.body, copy);
            }
            copy
        });
        let ty = self.body.result_type(access);
        if ty != Type::VOID {
            let loaded = [yes, no].map(|load| self.body.result(load));
            let phi = self.body.create(NewOp::new(Opcode::Phi, &loaded).blocks(&blocks), &[ty]);
            self.body.place(phi, Position::Start(tail));
            self.body.take_name(self.body.result(phi), self.body.result(access));
            self.body.replace_all_uses(self.body.result(access), self.body.result(phi));
        }
        self.body.erase(access);
        if self.body.is_unused(select) {
            self.body.erase(select);
        }
        self.promoter = None;
        self.work.fired("branch_around_access");
    }
}
