//! Turns a load or a store of an aggregate into one of each scalar in it.

use foldwright_ir::{Access, Body, Detail, Flags, NewOp, Op, Opcode, Type, Value};
use smallvec::SmallVec;

use super::Builder;
use crate::Scope;
use crate::analysis::Leaf;

impl Scope<'_> {
    /// `load {a, b}, p --> insertvalue(insertvalue(poison, load a, p), load b, p + n)`, and the
    /// like for a store. The access is plain, and `leaves` are those of its type.
    pub fn split_access(&self, body: &mut Body, op: Op, leaves: &[Leaf]) {
        let (Some((pointer, ty)), Some(access)) = (self.accessed(body, op), body.access(op)) else {
            return;
        };
        let is_load = body.opcode(op) == Opcode::Load;
        let mut whole = if is_load { self.context.poison(ty) } else { body.operand(op, 0) };
        let mut builder = Builder::before(*self, body, op);
        for leaf in leaves {
            let path =
                [0].iter().chain(&leaf.path).map(|&it| self.context.int_of(Type::I32, it.into()));
            let operands: SmallVec<[Value; 6]> = [pointer].into_iter().chain(path).collect();
            let step = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(ty));
            let address = builder.value(step.flags(Flags::WITHIN_OBJECT), builder.body.ty(pointer));
            let access = Access::plain(access.alignment.at_offset(leaf.offset));
            let part = if is_load {
                let load = builder.load(leaf.ty, address, access);
                whole = builder.insert_value(whole, &leaf.path, builder.body.result(load));
                load
            } else {
                let value = builder.extract_value(whole, &leaf.path, leaf.ty);
                builder.store(value, address, access)
            };
            let bytes = self.module.store_size(leaf.ty).unwrap_or(0);
            self.annotate_share(builder.body, op, part, leaf.offset, bytes);
        }
        if is_load {
            body.take_name(whole, body.result(op));
            body.replace_all_uses(body.result(op), whole);
        }
        body.erase(op);
    }
}
