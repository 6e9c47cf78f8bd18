//! Makes constant operations, and gathers them at the start of a region.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use foldwright_ir::{Block, Body, Detail, Op, Position, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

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
    homes: SecondaryMap<Block, PackedOption<Block>>,
}

impl ConstantPool {
    /// Forgets all that it knows of the body.
    pub fn clear(&mut self) {
        self.kept.clear();
        self.homes.clear();
    }

    /// Where the constants of `block` go: the entry of the body, or of the nearest region of an
    /// unknown operation, which may be isolated from above.
    fn home(&mut self, body: &Body, block: Block) -> Block {
        let (mut passed, mut inner) = (SmallVec::<[Block; 8]>::new(), block);
        let home = loop {
            if let Some(home) = self.homes[inner].expand() {
                break home;
            }
            passed.push(inner);
            let region = body.region_of(inner).expect("the block is in a region");
            match body.region_parent(region).filter(|&it| !OpKind::of(body, it).is_unknown()) {
                Some(parent) => inner = body.block_of(parent),
                None => break body.first_block(region).unwrap_or(inner),
            }
        };
        passed.into_iter().for_each(|block| self.homes[block] = home.into());
        home
    }

    /// Merges a constant operation with an equal one, or else moves it to the front. One that comes
    /// to stand for another place in the program loses its location. Gives the value that is kept.
    pub fn gather(&mut self, body: &mut Body, constant: Op) -> Value {
        let home = self.home(body, body.block_of(constant));
        let key = |op| (home, body.detail(op), body.result_type(op));
        let kept = *self.kept.entry(key(constant)).or_insert(constant);
        let is_kept = |op| self.kept.get(&key(op)) == Some(&op);
        if kept != constant {
            body.replace(constant, body.result(kept));
            body.set_location(kept, None);
        } else if body.block_of(kept) != home || !body.previous_op(kept).is_none_or(is_kept) {
            body.place(kept, Position::Start(home));
            body.set_location(kept, None);
        }
        body.result(kept)
    }

    /// The constant that `draft` describes, for use in `block`.
    pub fn value(
        &mut self,
        context: &MlirContext,
        body: &mut Body,
        block: Block,
        draft: &Draft,
    ) -> Value {
        let (constant, home) = (context.create(body, draft, None), self.home(body, block));
        body.place(constant, Position::Start(home));
        self.gather(body, constant)
    }
}
