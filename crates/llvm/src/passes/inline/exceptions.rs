//! Leads what unwinds out of an inlined body to the pad of the `invoke` that it replaces.

use foldwright_ir::{
    Block, CallSite, ConstantKind, Detail, GlobalId, NewOp, Op, Opcode, Position, TailCall, Type,
    Value,
};

use super::schedule::Progress;
use crate::edit::cfg::CfgEditor;
use crate::module::{AttachmentKind, GlobalKind, Module};

/// Gives each function with no personality that of a function it may inline, and lists them.
/// The module is frozen while bodies are copied, so this cannot wait until it is needed.
pub(super) fn lend_personalities(module: &mut Module, progress: &Progress) -> Vec<GlobalId> {
    let mut borrowers = Vec::new();
    for &id in progress.order() {
        let personality_of = |id| module.globals[id].as_function()?.personality;
        let lent = progress.earlier_mentions(id).find_map(personality_of);
        if let GlobalKind::Function(function) = &mut module.globals[id].kind
            && function.personality.is_none()
            && lent.is_some()
        {
            function.personality = lent;
            borrowers.push(id);
        }
    }
    borrowers
}

pub(super) fn take_back_personalities(module: &mut Module, borrowers: &[GlobalId]) {
    for &id in borrowers {
        let is_needed = module.body(id).is_some_and(|body| {
            body.root_ops().any(|op| matches!(body.opcode(op), Opcode::LandingPad | Opcode::Resume))
        });
        if let GlobalKind::Function(function) = &mut module.globals[id].kind
            && !is_needed
        {
            function.personality = None;
        }
    }
}

/// Whether a copied instruction is a call that must now unwind to the pad.
fn may_unwind(cfg: &CfgEditor<'_>, op: Op) -> bool {
    let callee = || cfg.scope.context.constant_kind(*cfg.body.operands(op).last()?);
    cfg.body.opcode(op) == Opcode::Call
        && cfg.scope.may_throw(cfg.body, op)
        && !matches!(callee(), Some(ConstantKind::InlineAsm(asm)) if !asm.unwind)
        && !cfg.scope.module.callee(cfg.body, op).is_some_and(|it| it.is_intrinsic())
}

/// `copies` are the callee's instructions in order. The phis of `pad` have an entry for `source`,
/// which stands for them all. A call that becomes an `invoke` keeps its handle.
pub(super) fn unwind_to(cfg: &mut CfgEditor<'_>, copies: &[Op], pad: Block, source: Block) {
    let outer = cfg.body.first_non_phi(pad).expect("a pad has its instruction");
    let entries: Vec<(Op, Value)> =
        cfg.phis(pad).into_iter().map(|phi| (phi, cfg.incoming(phi, source))).collect();
    let mut resumes = Vec::new();
    for &op in copies.iter().rev() {
        match cfg.body.opcode(op) {
            Opcode::Resume => resumes.push(op),
            Opcode::LandingPad => {
                for clause in cfg.body.operands(outer).to_vec() {
                    cfg.body.push_operand(op, clause);
                }
                if let cleans @ Detail::LandingPad { cleanup: true } = cfg.body.detail(outer) {
                    cfg.body.set_detail(op, cleans);
                }
            }
            _ if may_unwind(cfg, op) => {
                let block = cfg.body.block_of(op);
                let rest = cfg
                    .split_block(cfg.body.next_op(op).expect("a call is no terminator"), ".cont");
                cfg.body.erase(cfg.body.terminator(block));
                let site = cfg.body.call_site(op).expect("a call");
                cfg.body.set_detail(op, Detail::Call(CallSite { tail: TailCall::None, ..site }));
                cfg.body.set_opcode(op, Opcode::Invoke);
                cfg.scope.retain_attachments(cfg.body, op, |kind| kind != AttachmentKind::Prof);
                [rest, pad].into_iter().for_each(|target| cfg.body.push_op_block(op, target));
                entries.iter().for_each(|&(phi, value)| cfg.add_incoming(phi, value, block));
            }
            _ => {}
        }
    }
    if !resumes.is_empty() {
        resume_past(cfg, outer, &entries, &resumes);
    }
}

/// Makes each `resume` a jump to just after the landing pad `outer`.
fn resume_past(cfg: &mut CfgEditor<'_>, outer: Op, entries: &[(Op, Value)], resumes: &[Op]) {
    let pad = cfg.body.block_of(outer);
    let handler =
        cfg.split_block(cfg.body.next_op(outer).expect("a pad is no terminator"), ".body");
    let phis = entries.iter().map(|&(phi, value)| (phi, Some(value)));
    let mut merged = Vec::new();
    for (defined, value) in phis.chain([(outer, None)]) {
        let old = cfg.body.result(defined);
        let phi = cfg.body.create(NewOp::new(Opcode::Phi, &[]), &[cfg.body.ty(old)]);
        cfg.body.place(phi, Position::Start(handler));
        merged.push((phi, old));
        for &resume in resumes {
            cfg.body.push_pair(
                phi,
                value.unwrap_or(cfg.body.operand(resume, 0)),
                cfg.body.block_of(resume),
            );
        }
    }
    for (phi, old) in merged {
        cfg.body.replace_all_uses(old, cfg.body.result(phi));
        cfg.body.push_pair(phi, old, pad);
    }
    for &resume in resumes {
        cfg.insert(resume, NewOp::new(Opcode::Br, &[]).blocks(&[handler]), Type::VOID);
        cfg.body.erase(resume);
    }
}
