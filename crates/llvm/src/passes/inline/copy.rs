//! Puts a copy of a callee's body in the place of one call.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{
    Alignment, Block, Body, CallSite, Detail, NewOp, Op, Opcode, Position, Region, TailCall, Type,
    Value, reverse_post_order,
};
use smallvec::SmallVec;

use super::exceptions::unwind_to;
use super::fitness::is_static_slot;
use super::locations::Relocator;
use crate::Scope;
use crate::edit::Builder;
use crate::edit::cfg::CfgEditor;
use crate::module::{Attribute, AttributeKind, Slot};

const SUFFIX: &str = ".i";

/// The tables of one copy, kept for the next.
#[derive(Default)]
pub(super) struct Frame {
    values: SecondaryMap<Value, Option<Value>>,
    blocks: SecondaryMap<Block, Option<Block>>,
}

struct Copier<'a, 'm> {
    cfg: CfgEditor<'a>,
    frame: &'a mut Frame,
    callee: &'a Body,
    relocator: Relocator<'m>,
    call: Op,
    /// A stand-in for the start of the callee.
    start: Op,
    /// Whether a `tail` call of the callee is still sure not to be given a slot of the caller's.
    keeps_tail_calls: bool,
    /// The copies other than phis, static slots and returns, in order.
    copies: Vec<Op>,
    /// The new static slots that have no lifetime markers.
    unmarked_slots: Vec<Value>,
    /// A stand-in for each return, and its value.
    returns: Vec<(Op, Option<Value>)>,
}

/// Inlines `call`, and gives the calls that came with the callee.
pub(super) fn inline(
    scope: Scope<'_>,
    body: &mut Body,
    frame: &mut Frame,
    call: Op,
    callee: &Body,
    inner: Scope<'_>,
) -> Vec<Op> {
    frame.values.clear();
    frame.blocks.clear();
    let relocator = Relocator::new(scope, body.location(call), inner);
    let keeps_tail_calls = body.call_site(call).is_some_and(|it| it.tail == TailCall::Tail);
    let (mut cfg, (copies, unmarked_slots, returns)) =
        (CfgEditor::new(scope, body), Default::default());
    let start = cfg.insert(call, NewOp::new(Opcode::Unreachable, &[]), Type::VOID);
    let mut copier = Copier {
        cfg,
        frame,
        callee,
        relocator,
        call,
        start,
        keeps_tail_calls,
        copies,
        unmarked_slots,
        returns,
    };
    copier.run(inner);
    let Copier { cfg, mut copies, .. } = copier;
    copies.retain(|&op| {
        cfg.body.is_placed(op) && matches!(cfg.body.opcode(op), Opcode::Call | Opcode::Invoke)
    });
    copies
}

impl Copier<'_, '_> {
    fn run(&mut self, inner: Scope<'_>) {
        let (callee, call) = (self.callee, self.call);
        let pad = self.cfg.body.op_blocks(call).get(1).copied();
        let is_straight =
            pad.is_none() && callee.opcode(callee.terminator(callee.entry())) == Opcode::Ret;
        self.pass_arguments(inner);
        let order = match is_straight {
            true => vec![callee.entry()],
            false => reverse_post_order(callee, Region::ROOT),
        };
        let exit = (!is_straight).then(|| self.make_blocks(&order, self.cfg.body.block_of(call)));
        let mut phis = Vec::new();
        for &block in &order {
            let position = self.frame.blocks[block].map_or(Position::Before(call), Position::End);
            callee.block_ops(block).for_each(|op| self.copy(op, position, &mut phis));
        }
        self.fill_phis(&phis);
        self.bracket();
        if let Some((exit, pad)) = exit.zip(pad) {
            unwind_to(&mut self.cfg, &self.copies, pad, exit);
        }
        self.return_to(exit);
        self.cfg.body.erase(self.start);
    }

    fn value(&self, value: Value) -> Value {
        match value.is_constant() {
            true => value,
            // Only a debug record can name what is not reached before it.
            false => self.frame.values[value]
                .unwrap_or_else(|| self.cfg.scope.context.poison(self.callee.ty(value))),
        }
    }

    fn pass_arguments(&mut self, inner: Scope<'_>) {
        let (scope, call) = (self.cfg.scope, self.call);
        for (index, &parameter) in self.callee.arguments(self.callee.entry()).iter().enumerate() {
            let mut argument = self.cfg.body.operand(call, index);
            let stated = inner.attributes(Slot::Parameter(index));
            if let Some(&Attribute::Type(_, ty)) = scope.module.call_attribute(
                self.cfg.body,
                call,
                Slot::Parameter(index),
                AttributeKind::ByVal,
            ) {
                let alignment = Alignment::of(stated.number(AttributeKind::Align).unwrap_or(1))
                    .max(scope.module.abi_alignment(ty));
                argument = self.private_copy(argument, ty, alignment);
            }
            self.frame.values[parameter] = Some(argument);
        }
    }

    /// The copy that a `byval` argument stands for.
    fn private_copy(&mut self, argument: Value, allocated: Type, alignment: Alignment) -> Value {
        let (scope, ty) = (self.cfg.scope, self.cfg.body.ty(argument));
        let detail = Detail::Alloca { allocated, alignment, inalloca: false, swifterror: false };
        let slot = self.cfg.body.create(
            NewOp::new(Opcode::Alloca, &[scope.context.int_of(Type::I32, 1)]).detail(detail),
            &[ty],
        );
        self.cfg.body.place(slot, Position::Start(self.cfg.body.entry()));
        let size =
            scope.context.int_of(Type::I64, scope.module.alloc_size(allocated).unwrap_or(0) as i64);
        let slot = self.cfg.body.result(slot);
        self.cfg.before(self.call).intrinsic(
            Opcode::MemCpy,
            &[slot, argument, size, Value::FALSE],
            Type::VOID,
        );
        self.keeps_tail_calls = false;
        slot
    }

    /// Splits `head` before the call, puts a block for each of the callee's between the two halves,
    /// and gives the second half.
    fn make_blocks(&mut self, order: &[Block], head: Block) -> Block {
        let (callee, exit) = (self.callee, self.cfg.split_block(self.call, ".exit"));
        order
            .iter()
            .for_each(|&block| self.frame.blocks[block] = Some(self.cfg.body.create_block()));
        for block in callee.blocks() {
            let Some(copy) = self.frame.blocks[block] else { continue };
            self.cfg.body.place_block(copy, Region::ROOT, Some(exit));
            if let Some(name) = callee.block_name(block) {
                self.cfg.body.name_block_after(copy, name, SUFFIX);
            }
        }
        let entry = self.frame.blocks[callee.entry()].expect("the entry is reached");
        self.cfg.body.set_op_block(self.cfg.body.terminator(head), 0, entry);
        exit
    }

    fn copy(&mut self, op: Op, position: Position, phis: &mut Vec<(Op, Op)>) {
        let (callee, opcode) = (self.callee, self.callee.opcode(op));
        let is_open = matches!(opcode, Opcode::Phi | Opcode::Ret);
        let operands: SmallVec<[Value; 4]> =
            callee.operands(op).iter().filter(|_| !is_open).map(|&it| self.value(it)).collect();
        let targets = callee.op_blocks(op).iter().filter(|_| !is_open);
        let blocks: SmallVec<[Block; 2]> =
            targets.filter_map(|&it| self.frame.blocks[it]).collect();
        let detail = match callee.detail(op) {
            Detail::Call(site) if site.tail == TailCall::Tail && !self.keeps_tail_calls => {
                Detail::Call(CallSite { tail: TailCall::None, ..site })
            }
            detail => detail,
        };
        let new = NewOp {
            opcode,
            predicate: callee.predicate(op),
            flags: callee.flags(op),
            detail,
            operands: &operands,
            blocks: &blocks,
        };
        let result = callee.first_result(op);
        let copy = self.cfg.body.create(new, result.map(|it| callee.ty(it)).as_slice());
        let is_static = is_static_slot(callee, op);
        self.cfg
            .body
            .place(copy, if is_static { Position::Start(self.cfg.body.entry()) } else { position });
        if let Some((old, new)) = result.zip(self.cfg.body.first_result(copy)) {
            self.frame.values[old] = Some(new);
            callee
                .name(old)
                .into_iter()
                .for_each(|name| self.cfg.body.name_after(new, name, SUFFIX));
        }
        self.copy_notes(op, copy, is_static);
        match opcode {
            Opcode::Phi => phis.push((op, copy)),
            Opcode::Ret => {
                self.returns.push((copy, callee.operands(op).first().map(|&it| self.value(it))))
            }
            _ if !is_static => self.copies.push(copy),
            _ if callee
                .users(callee.result(op))
                .any(|it| callee.opcode(it) == Opcode::LifetimeStart) => {}
            _ => self.unmarked_slots.push(self.cfg.body.result(copy)),
        }
    }

    fn copy_notes(&mut self, op: Op, copy: Op, is_static: bool) {
        let callee = self.callee;
        let location = self.relocator.location(callee.location(op), callee.call_site(op).is_some());
        self.cfg.body.set_location(copy, location.filter(|_| !is_static));
        self.cfg.body.set_attachments(copy, callee.attachments(op));
        self.relocator.renew_metadata(self.cfg.body, copy);
        for (_, record) in callee.records_before(op) {
            let Some(mut record) = self.relocator.record(record) else { continue };
            let address = record.assignment.as_mut().map(|it| &mut it.address);
            record.values.iter_mut().chain(address).for_each(|it| *it = self.value(*it));
            // A slot goes to the caller's entry, and the records before it stay with the call.
            self.cfg.body.add_record(if is_static { self.start } else { copy }, record);
        }
    }

    fn fill_phis(&mut self, phis: &[(Op, Op)]) {
        for &(phi, copy) in phis {
            for (value, source) in self.callee.pairs(phi) {
                if let Some(source) = self.frame.blocks[source] {
                    self.cfg.body.push_pair(copy, self.value(value), source);
                }
            }
        }
    }

    /// Makes the callee's slots live from its start to each return, and no longer.
    fn bracket(&mut self) {
        let (scope, body) = (self.cfg.scope, &mut *self.cfg.body);
        for &slot in &self.unmarked_slots {
            Builder::before(scope, body, self.start).intrinsic(
                Opcode::LifetimeStart,
                &[slot],
                Type::VOID,
            );
            for &(end, _) in &self.returns {
                Builder::before(scope, body, end).intrinsic(
                    Opcode::LifetimeEnd,
                    &[slot],
                    Type::VOID,
                );
            }
        }
        if self.copies.iter().any(|&op| body.opcode(op) == Opcode::Alloca) {
            let ty = Type::pointer(scope.module.data_layout.alloca_address_space());
            let saved = Builder::before(scope, body, self.start).named_intrinsic(
                Opcode::Call,
                "llvm.stacksave",
                &[],
                ty,
            );
            let saved = [body.result(saved)];
            for &(end, _) in &self.returns {
                Builder::before(scope, body, end).named_intrinsic(
                    Opcode::Call,
                    "llvm.stackrestore",
                    &saved,
                    Type::VOID,
                );
            }
        }
    }

    /// Replaces the returns and the call. `exit` is the block of the call, if it was split off.
    fn return_to(&mut self, exit: Option<Block>) {
        let (cfg, call) = (&mut self.cfg, self.call);
        if let Some(result) = cfg
            .body
            .first_result(call)
            .filter(|&it| cfg.body.use_count(it) > 0 || cfg.body.has_records())
        {
            let values: Vec<Value> = self.returns.iter().filter_map(|it| it.1).collect();
            let value = match values[..] {
                // Only code that is never reached can pass a call its own result.
                [only] if only != result => only,
                [] | [_] => cfg.scope.context.poison(cfg.body.ty(result)),
                _ => {
                    let sources: Vec<Block> =
                        self.returns.iter().map(|it| cfg.body.block_of(it.0)).collect();
                    let phi = cfg.body.create(
                        NewOp::new(Opcode::Phi, &values).blocks(&sources),
                        &[cfg.body.ty(result)],
                    );
                    cfg.body.place(phi, Position::Start(cfg.body.block_of(call)));
                    cfg.body.take_name(cfg.body.result(phi), result);
                    cfg.body.result(phi)
                }
            };
            cfg.body.replace_all_uses(result, value);
        }
        for &(end, _) in &self.returns {
            if let Some(exit) = exit {
                cfg.insert(end, NewOp::new(Opcode::Br, &[]).blocks(&[exit]), Type::VOID);
            }
            cfg.body.erase(end);
        }
        if let &[normal, pad] = cfg.body.op_blocks(call) {
            cfg.remove_entries(pad, cfg.body.block_of(call));
            cfg.insert(call, NewOp::new(Opcode::Br, &[]).blocks(&[normal]), Type::VOID);
        }
        cfg.body.erase(call);
    }
}
