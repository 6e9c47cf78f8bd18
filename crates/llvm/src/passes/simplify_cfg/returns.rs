//! Gives a function one `ret` and one `resume`, so that the paths to them meet and can be merged.

use foldwright_ir::{Block, NewOp, Op, Opcode, TailCall, Type, TypeKind, Value};

use crate::edit::cfg::CfgEditor;

/// `ret %x ... ret %y  -->  br %exit ... br %exit; exit: ret phi(%x, %y)`, and so for `resume`.
pub(super) fn merge_exits(cfg: &mut CfgEditor<'_>) -> bool {
    let mut merged = false;
    for opcode in [Opcode::Ret, Opcode::Resume] {
        let ends = cfg.body.blocks().map(|block| cfg.body.terminator(block));
        let mut exits: Vec<Op> =
            ends.filter(|&op| cfg.body.opcode(op) == opcode && can_move(cfg, op)).collect();
        let operand_type = |op| cfg.body.operands(op).first().map(|&it| cfg.body.ty(it));
        let ty = exits.first().and_then(|&first| operand_type(first));
        exits.retain(|&op| operand_type(op) == ty);
        if exits.len() > 1 && ty.is_none_or(|ty| can_be_phi(cfg, ty)) {
            merge(cfg, opcode, &exits, ty);
            merged = true;
        }
    }
    merged
}

fn can_be_phi(cfg: &CfgEditor<'_>, ty: Type) -> bool {
    ty != Type::TOKEN && !matches!(cfg.scope.context.kind(ty), TypeKind::Target { .. })
}

/// Whether an exit need not directly follow the call before it.
fn can_move(cfg: &CfgEditor<'_>, exit: Op) -> bool {
    // A cast may come between the two.
    !cfg.body.ops_before(exit).take(2).any(|op| {
        cfg.body.call_site(op).is_some_and(|site| site.tail == TailCall::MustTail)
            || cfg.scope.module.calls_intrinsic(cfg.body, op, "llvm.experimental.deoptimize")
    })
}

fn merge(cfg: &mut CfgEditor<'_>, opcode: Opcode, exits: &[Op], ty: Option<Type>) {
    let sources: Vec<Block> = exits.iter().map(|&exit| cfg.body.block_of(exit)).collect();
    let values: Vec<Value> =
        exits.iter().flat_map(|&exit| cfg.body.operands(exit)).copied().collect();
    let last = sources[sources.len() - 1];
    let shared = cfg.new_block(cfg.body.next_block(last), NewOp::new(opcode, &[]));
    cfg.body.derive_block_name(shared, last, ".exit");
    let end = cfg.body.terminator(shared);
    if let Some(ty) = ty {
        let value = cfg.compute(end, NewOp::new(Opcode::Phi, &values).blocks(&sources), ty);
        cfg.body.push_operand(end, value);
    }
    let locations = exits.iter().map(|&exit| cfg.body.location(exit));
    let location = locations.reduce(|one, other| cfg.scope.merged_location(one, other));
    cfg.body.set_location(end, location.flatten());
    for &exit in exits {
        cfg.insert(exit, NewOp::new(Opcode::Br, &[]).blocks(&[shared]), Type::VOID);
        cfg.body.erase(exit);
    }
}
