//! Makes constant operations, and gathers them at the start of a region.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use foldwright_ir::{Block, Body, Detail, Op, Position, Region, Type, Value};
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

/// What tells constants apart: the region that they go to, their meaning and their type.
type Key = (Region, Detail, Type);

/// Keeps one of each constant, at the start of a region around all its uses.
#[derive(Default)]
pub(crate) struct ConstantPool {
    kept: FxHashMap<Key, Op>,
    /// Constants that are still where a fold made them.
    loose: FxHashMap<Key, Op>,
    homes: SecondaryMap<Block, PackedOption<Region>>,
}

impl ConstantPool {
    /// Forgets all that it knows of the body.
    pub fn clear(&mut self) {
        self.kept.clear();
        self.loose.clear();
        self.homes.clear();
    }

    /// Where the constants of `block` go: the root region, or the nearest one of an unknown
    /// operation, which may be isolated from above.
    fn home(&mut self, body: &Body, block: Block) -> Region {
        let (mut passed, mut inner) = (SmallVec::<[Block; 8]>::new(), block);
        let home = loop {
            if let Some(home) = self.homes[inner].expand() {
                break home;
            }
            passed.push(inner);
            let region = body.region_of(inner).expect("the block is in a region");
            match body.region_parent(region).filter(|&it| !OpKind::of(body, it).is_unknown()) {
                Some(parent) => inner = body.block_of(parent),
                None => break region,
            }
        };
        passed.into_iter().for_each(|block| self.homes[block] = home.into());
        home
    }

    fn key(&mut self, body: &Body, constant: Op) -> Key {
        let home = self.home(body, body.block_of(constant));
        (home, body.detail(constant), body.result_type(constant))
    }

    /// Merges a constant operation with an equal one, or else moves it to the front. One that comes
    /// to stand for another place in the program loses its location. Gives the value that is kept.
    pub fn gather(&mut self, body: &mut Body, constant: Op) -> Value {
        let key @ (home, ..) = self.key(body, constant);
        let kept = self.kept.entry(key).or_insert(constant);
        if !body.is_placed(*kept) {
            *kept = constant;
        }
        let (kept, entry) = (*kept, entry_of(body, home));
        let is_kept =
            |op| self.kept.get(&(home, body.detail(op), body.result_type(op))) == Some(&op);
        if kept != constant {
            body.replace(constant, body.result(kept));
            body.set_location(kept, None);
        } else if body.block_of(kept) != entry || !body.previous_op(kept).is_none_or(is_kept) {
            body.place(kept, Position::Start(entry));
            body.set_location(kept, None);
        }
        body.result(kept)
    }

    /// Merges a new constant operation with an equal one, so that later folds see one value. If
    /// there is none it stays, and the next sweep gathers it in the order that `mlir-opt` would.
    pub fn merge_duplicate(&mut self, body: &mut Body, constant: Op) {
        let key = self.key(body, constant);
        let is_other = |op: &Op| *op != constant && body.is_placed(*op);
        let is_kept = self.kept.get(&key).is_some_and(is_other);
        let earlier = self.loose.insert(key, constant).filter(is_other);
        if let Some(earlier) = earlier {
            self.gather(body, earlier);
        }
        if is_kept || earlier.is_some() {
            self.gather(body, constant);
        }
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
        body.place(constant, Position::Start(entry_of(body, home)));
        self.gather(body, constant)
    }
}

fn entry_of(body: &Body, home: Region) -> Block {
    body.first_block(home).expect("the region holds a constant")
}
