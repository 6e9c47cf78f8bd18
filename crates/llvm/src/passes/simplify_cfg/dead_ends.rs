//! Spreads `unreachable` backward: over the code before it, and over the edges that lead to it.

use foldwright_ir::{Block, CallSite, Detail, Edge, Op, Opcode, Type};

use super::build;
use crate::edit::cfg::{Branch, CfgEditor, Switch, is_dead_end};
use crate::module::{Attribute, AttributeKind, Slot};

/// `store ...; unreachable  -->  unreachable`
pub(super) fn erase_doomed_code(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    let end = cfg.body.terminator(block);
    let is_doomed = |&op: &Op| cfg.scope.falls_through(cfg.body, op);
    let first = cfg.body.ops_before(end).take_while(is_doomed).last()?;
    let location = cfg.body.location(end);
    cfg.make_unreachable(first);
    cfg.body.set_location(cfg.body.terminator(block), location);
    // A pad may be gone, so no edge may be left to unwind here.
    remove_edges(cfg, block);
    Some(())
}

/// `br %c, %a, %dead  -->  assume(%c); br %a`, where `%dead` is just `unreachable`.
pub(super) fn remove_edges(cfg: &mut CfgEditor<'_>, block: Block) -> Option<()> {
    if !is_dead_end(cfg.body, block) {
        return None;
    }
    let edits = cfg.body.edits();
    for source in cfg.sources_of(block) {
        let terminator = cfg.body.terminator(source);
        let unwinds_here = cfg.body.op_blocks(terminator).last() == Some(&block);
        match cfg.body.opcode(terminator) {
            Opcode::Invoke if unwinds_here => {
                let call = cfg.invoke_to_call(terminator);
                mark_no_unwind(cfg, call);
            }
            Opcode::CatchSwitch => cfg.remove_unwind_edge(source),
            Opcode::CleanupRet => cfg.make_unreachable(terminator),
            // The switch drops its cases itself, all at once.
            Opcode::Switch => cfg.touched.push(source),
            _ => avoid(cfg, source, block),
        }
    }
    (cfg.body.edits() != edits).then_some(())
}

fn mark_no_unwind(cfg: &mut CfgEditor<'_>, call: Op) {
    let may_throw = cfg.scope.may_throw(cfg.body, call);
    if let Some(site) = cfg.body.call_site(call).filter(|_| may_throw) {
        let no_unwind = Attribute::Flag(AttributeKind::NoUnwind);
        let attributes =
            cfg.scope.module.with_attribute(site.attributes, Slot::Function, no_unwind);
        cfg.body.set_detail(call, Detail::Call(CallSite { attributes, ..site }));
    }
}

/// Uses the fact that control never goes from `source` to `target`, if a branch or a switch leads there.
pub(super) fn avoid(cfg: &mut CfgEditor<'_>, source: Block, target: Block) {
    let terminator = cfg.body.terminator(source);
    if let Some(branch) = Branch::ending(cfg.body, source) {
        let kept = usize::from(branch.targets[0] == target);
        let holds = build::condition_for(cfg, branch.op, branch.condition, kept);
        cfg.before(branch.op).intrinsic(Opcode::Assume, &[holds], Type::VOID);
        cfg.jump(source, branch.targets[kept]);
    } else if matches!(cfg.body.opcode(terminator), Opcode::Br | Opcode::CondBr) {
        cfg.make_unreachable(terminator);
    } else if cfg.body.opcode(terminator) == Opcode::Switch {
        let dead_end = cfg.new_dead_end(source);
        for index in 0..cfg.body.op_blocks(terminator).len() {
            if cfg.body.op_blocks(terminator)[index] == target {
                cfg.redirect(Edge { terminator, index }, dead_end);
            }
        }
    }
}

/// Gives a switch a default that is never taken.
pub(super) fn close_default(cfg: &mut CfgEditor<'_>, block: Block, switch: &mut Switch) {
    (switch.default, switch.default_weight) = (cfg.new_dead_end(block), 0);
}
