//! Makes constant operations, and gathers them at the start of a region.

use foldwright_ir::{Block, Body, Detail, Op, Position, Type};
use rustc_hash::FxHashMap;

use super::evaluate::is_poison;
use crate::dialects::{Arith, Func, Index, OpKind, Ub};
use crate::model::{Attr, Draft, MlirContext};

/// The operation by which the dialect of `folded` spells a constant of type `ty`, if it has one.
pub fn constant_draft(
    context: &MlirContext,
    folded: OpKind,
    constant: Attr,
    ty: Type,
) -> Option<Draft> {
    let has_type = context.attr_type(constant) == Some(ty);
    let is_signless = || context.lane_width(ty).is_some() || context.scalar(ty).is_float();
    let kind: OpKind = match folded {
        _ if is_poison(context, constant) => Ub::Poison.into(),
        _ if context.as_flat_symbol(constant).is_some() => {
            context.as_signature(ty).map(|_| Func::Constant)?.into()
        }
        _ if !has_type => return None,
        OpKind::Index(_) if ty == Type::INDEX => Index::Constant.into(),
        OpKind::Index(_) if ty == Type::I1 => Index::BoolConstant.into(),
        OpKind::Index(_) => return None,
        _ if is_signless() || context.is_vector(ty) => Arith::Constant.into(),
        _ => return None,
    };
    Some(Draft::new(kind, &[], &[ty]).property("value", constant))
}

/// Keeps one of each constant, at the start of a block that dominates all its uses.
#[derive(Default)]
pub(crate) struct ConstantPool {
    kept: FxHashMap<(Block, Detail, Type), Op>,
}

impl ConstantPool {
    /// Forgets all the constants.
    pub fn clear(&mut self) {
        self.kept.clear();
    }

    /// Merges a constant operation with an equal one of `home`, or else moves it there. One that
    /// comes to stand for another place in the program loses its location.
    pub fn gather(&mut self, body: &mut Body, constant: Op, home: Block) {
        let key = |op| (home, body.detail(op), body.result_type(op));
        let kept = *self.kept.entry(key(constant)).or_insert(constant);
        let is_kept = |op| self.kept.get(&key(op)) == Some(&op);
        if kept != constant {
            body.replace(constant, body.result(kept));
        } else if body.block_of(constant) == home && body.previous_op(constant).is_none_or(is_kept)
        {
            return;
        } else {
            body.place(constant, Position::Start(home));
        }
        body.set_location(kept, None);
    }
}
