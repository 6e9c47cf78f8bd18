//! Exception handling: landing pads, and funclets with their nesting.

use foldwright_ir::{Block, ConstantKind, Detail, Edge, Op, Opcode, Type, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::body::Checker;
use super::{Check, VerifyError};
use crate::module::{AttributeKind, Slot};

/// Where the exceptions that leave each pad go; `None` is the caller.
type Exits = FxHashMap<Op, Option<Op>>;

impl Checker<'_> {
    /// The pad that starts a block.
    pub fn pad_of(&self, block: Block) -> Option<Op> {
        self.body.first_non_phi(block).filter(|&op| self.body.opcode(op).is_pad())
    }

    /// The `catchpad` or `cleanuppad` whose token `value` is.
    pub fn funclet_pad(&self, value: Value) -> Option<Op> {
        self.body
            .defining_op(value)
            .filter(|&op| matches!(self.body.opcode(op), Opcode::CatchPad | Opcode::CleanupPad))
    }

    pub fn exception_instruction(&mut self, op: Op, opcode: Opcode) -> Check {
        let (body, name) = (self.body, opcode.name());
        ensure!(
            self.function.personality.is_some(),
            "{name} needs a function that has a personality"
        );
        ensure!(
            !opcode.is_pad() || body.block_of(op) != body.entry(),
            "{name} cannot be in the entry block"
        );
        match opcode {
            Opcode::LandingPad => self.landing_pad(op),
            Opcode::Resume => self.note_exception_type(self.ty(body.operand(op, 0))),
            _ => {
                self.has_funclets = true;
                self.funclet_instruction(op, opcode)
            }
        }
    }

    fn note_exception_type(&mut self, ty: Type) -> Check {
        ensure!(
            *self.exception_type.get_or_insert(ty) == ty,
            "the landing pads and resumes of a function must have one type"
        );
        Ok(())
    }

    fn is_unwind_of_invoke(&self, Edge { terminator, index }: Edge) -> bool {
        self.body.opcode(terminator) == Opcode::Invoke && index == 1
    }

    fn landing_pad(&mut self, op: Op) -> Check {
        let (body, context) = (self.body, self.context);
        let clauses = body.operands(op);
        ensure!(
            !clauses.is_empty() || body.detail(op) == Detail::LandingPad { cleanup: true },
            "a landingpad needs a clause, or to be a cleanup"
        );
        for &clause in clauses {
            let is_valid = context.constant(clause).is_some_and(|it| match context.kind(it.ty) {
                TypeKind::Array { .. } => {
                    matches!(it.kind, ConstantKind::Aggregate(_) | ConstantKind::Zero)
                }
                _ => it.ty.is_pointer(),
            });
            ensure!(is_valid, "a clause must be a constant pointer, or an array of constants");
        }
        ensure!(
            body.incoming_edges(body.block_of(op)).all(|edge| self.is_unwind_of_invoke(edge)),
            "only the unwind edge of an invoke can reach a landingpad"
        );
        self.note_exception_type(body.result_type(op))
    }

    fn funclet_instruction(&self, op: Op, opcode: Opcode) -> Check {
        let (body, name) = (self.body, opcode.name());
        let &parent = body.operands(op).first().ok_or("a pad needs a parent")?;
        let parent_kind = body.defining_op(parent).map(|parent| body.opcode(parent));
        let is_parent_right = match opcode {
            Opcode::CatchPad => parent_kind == Some(Opcode::CatchSwitch),
            Opcode::CatchRet => parent_kind == Some(Opcode::CatchPad),
            Opcode::CleanupRet => parent_kind == Some(Opcode::CleanupPad),
            _ => self.context.is_zero(parent) || self.funclet_pad(parent).is_some(),
        };
        ensure!(is_parent_right, "{name} cannot belong to this kind of pad");
        if let Some(target) = self.unwind_target(op) {
            ensure!(
                self.pad_of(target).is_some_and(|pad| body.opcode(pad) != Opcode::LandingPad),
                "{name} must unwind to a pad that is no landingpad"
            );
        }
        if opcode == Opcode::CatchSwitch {
            let targets = body.op_blocks(op);
            let handlers =
                &targets[..targets.len() - usize::from(self.unwind_target(op).is_some())];
            let is_catch = |&handler: &Block| {
                self.pad_of(handler).is_some_and(|pad| body.opcode(pad) == Opcode::CatchPad)
            };
            ensure!(
                !handlers.is_empty() && handlers.iter().all(is_catch),
                "a catchswitch needs handlers, and each starts with a catchpad"
            );
        }
        if opcode.is_pad() {
            let is_proper = |edge: Edge| match opcode {
                Opcode::CatchPad => {
                    Some(edge.terminator) == body.defining_op(parent) && !self.is_unwind_edge(edge)
                }
                _ => self.is_unwind_edge(edge),
            };
            ensure!(
                body.incoming_edges(body.block_of(op)).all(is_proper),
                "an edge of the wrong kind reaches this {name}"
            );
        }
        Ok(())
    }

    fn unwind_target(&self, op: Op) -> Option<Block> {
        let unwinds = matches!(self.body.opcode(op), Opcode::Invoke | Opcode::CleanupRet)
            || self.body.detail(op) == Detail::CatchSwitch { unwinds_to_block: true };
        self.body.op_blocks(op).last().copied().filter(|_| unwinds)
    }

    fn is_unwind_edge(&self, edge: Edge) -> bool {
        self.unwind_target(edge.terminator).is_some()
            && edge.index + 1 == self.body.op_blocks(edge.terminator).len()
    }

    /// The pad that a pad or a `cleanupret` is directly within.
    fn parent_pad(&self, op: Op) -> Option<Op> {
        self.body.defining_op(*self.body.operands(op).first()?)
    }

    /// Checks the unwind edges of a function whose instructions are each sound.
    pub fn funclets(&self) -> Result<(), VerifyError> {
        let body = self.body;
        let terminators = || body.blocks().map(|block| body.terminator(block));
        let mut exits = Exits::default();
        let (switches, others): (Vec<Op>, Vec<Op>) =
            terminators().partition(|&op| body.opcode(op) == Opcode::CatchSwitch);
        for &op in switches.iter().chain(&others) {
            self.at(op, self.note_exits(op, &mut exits))?;
        }
        let mut first_reached_from = FxHashMap::default();
        for start in body.blocks().filter_map(|block| self.pad_of(block)) {
            let mut cursor = Some(start);
            while let Some(pad) = cursor {
                if let Some(&earlier) = first_reached_from.get(&pad) {
                    if earlier == start {
                        return self
                            .at(pad, Err("pads cannot handle each other's exceptions".into()));
                    }
                    break;
                }
                first_reached_from.insert(pad, start);
                cursor = exits.get(&pad).copied().flatten();
            }
        }
        self.funclet_tokens()
    }

    /// Records where the exceptions of a terminator take each pad that they leave.
    fn note_exits(&self, op: Op, exits: &mut Exits) -> Check {
        let body = self.body;
        let target = self.unwind_target(op).and_then(|block| self.pad_of(block));
        let mut cursor = match body.opcode(op) {
            // That a catchswitch unwinds to the caller may only mean that it never unwinds.
            Opcode::CatchSwitch if target.is_none() => {
                exits.insert(op, None);
                return Ok(());
            }
            Opcode::CatchSwitch => Some(op),
            Opcode::CleanupRet => self.parent_pad(op),
            Opcode::Invoke if !self.is_inert_invoke(op, target) => {
                self.bundle(op, b"funclet").and_then(|bundle| self.funclet_pad(bundle.operands[0]))
            }
            _ => return Ok(()),
        };
        let enclosing = target.and_then(|pad| self.parent_pad(pad));
        ensure!(
            body.opcode(op) != Opcode::CleanupRet || cursor != enclosing,
            "a cleanupret must leave its cleanup"
        );
        while cursor != enclosing {
            let pad = cursor.ok_or("an unwind edge can enter only one pad")?;
            ensure!(cursor != target, "a pad cannot handle the exceptions raised within it");
            if let Some(earlier) = exits.insert(pad, target) {
                ensure!(
                    earlier == target,
                    "all the unwind edges that leave a pad must go to one place"
                );
                break;
            }
            cursor = self.parent_pad(pad);
        }
        Ok(())
    }

    /// Whether an invoke has no part in the nesting of funclets.
    fn is_inert_invoke(&self, op: Op, target: Option<Op>) -> bool {
        let calls_intrinsic =
            self.module.callee(self.body, op).is_some_and(|callee| callee.is_intrinsic());
        target.is_some_and(|pad| self.body.opcode(pad) == Opcode::LandingPad)
            || calls_intrinsic
                && self.module.call_has(self.body, op, Slot::Function, AttributeKind::NoUnwind)
    }

    /// Within a funclet, an intrinsic that becomes a real call must say which funclet it is in.
    fn funclet_tokens(&self) -> Result<(), VerifyError> {
        let body = self.body;
        let is_funclet = |pad| matches!(body.opcode(pad), Opcode::CatchPad | Opcode::CleanupPad);
        let mut pending: Vec<Block> =
            body.blocks().filter(|&block| self.pad_of(block).is_some_and(is_funclet)).collect();
        let mut seen: FxHashSet<Block> = pending.iter().copied().collect();
        while let Some(block) = pending.pop() {
            for op in body.block_ops(block) {
                let becomes_call = self.module.callee(body, op).is_some_and(|it| {
                    it.name.starts_with(b"llvm.objc.") && !it.name.starts_with(b"llvm.objc.clang.")
                });
                if becomes_call && self.bundle(op, b"funclet").is_none() {
                    return self.at(
                        op,
                        Err("this call is in a funclet, and needs a \"funclet\" bundle".into()),
                    );
                }
            }
            if body.opcode(body.terminator(block)) != Opcode::CatchRet {
                pending.extend(
                    body.successors(block)
                        .iter()
                        .filter(|&&next| self.pad_of(next).is_none() && seen.insert(next)),
                );
            }
        }
        Ok(())
    }
}
