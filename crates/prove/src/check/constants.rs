//! Constants as lanes.

use foldwright_ir::{ConstantKind, Type, Value};
use foldwright_num::Int;

use super::encoding::{Lanes, lane_types};
use super::operations::Pure;
use super::pointer::{Pointer, TAG_BITS};
use super::run::Run;
use super::undef::{Origin, Role};
use super::{Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::Term;

impl<'t> Run<'_, 't, '_> {
    /// Enters a constant and its parts among the values.
    pub(super) fn evaluate(&mut self, constant: Value) -> Modelled<()> {
        let mut pending = vec![constant];
        while let Some(&top) = pending.last() {
            let waiting = pending.len();
            if !self.values.contains_key(&top) {
                lane_types(self.scope, self.body.ty(top))?;
                let parts = self.scope.context.constant_parts(top).iter();
                pending.extend(parts.filter(|it| !self.values.contains_key(it)));
                if pending.len() > waiting {
                    continue;
                }
                self.check_size()?;
                let lanes = self.of_parts(top)?;
                self.values.insert(top, lanes);
            }
            pending.pop();
        }
        Ok(())
    }

    /// A lane of `ty` that is `undef`.
    pub(super) fn undef_bits(&mut self, ty: Type, origin: Origin) -> Term<'t> {
        let width = self.world.width_of(ty);
        self.new_undef(if ty.is_pointer() { width - TAG_BITS } else { width }, origin).zext(width)
    }

    fn part(&mut self, constant: Value) -> Lanes<'t> {
        self.sample(&self.values[&constant].clone(), Role::Open)
    }

    fn of_parts(&mut self, value: Value) -> Modelled<Lanes<'t>> {
        let (terms, world) = (self.terms, self.world);
        let constant = self.scope.context.constant(value).expect("a constant");
        let types = lane_types(self.scope, constant.ty)?;
        let number = |bits: Int| Lane::defined(terms.constant(bits));
        let zeros = types.iter().map(|&ty| number(Int::zero(world.width_of(ty))));
        Ok(match &constant.kind {
            ConstantKind::Int(bits) => vec![number(bits.clone())],
            ConstantKind::Float(float) => vec![number(float.to_int_bits())],
            ConstantKind::Bytes(bytes) => {
                bytes.iter().map(|&it| number(Int::from_i64(8, it.into()))).collect()
            }
            ConstantKind::Zero => zeros.collect(),
            ConstantKind::Poison => zeros.map(|it| it.poisoned_if(terms.truth(true))).collect(),
            ConstantKind::Undef => {
                types.iter().map(|&ty| Lane::defined(self.undef_bits(ty, None))).collect()
            }
            ConstantKind::Splat(scalar) => types.iter().flat_map(|_| self.part(*scalar)).collect(),
            ConstantKind::Aggregate(parts) => parts.iter().flat_map(|&it| self.part(it)).collect(),
            ConstantKind::Global(id) => {
                let Some(object) = world.object_of(self.side, *id) else {
                    return unmodelled("the address of an intrinsic");
                };
                vec![Lane::defined(Pointer::untagged(object, self.base_of(object)).bits())]
            }
            ConstantKind::Expr(expr) if expr.in_range.is_none() => {
                let lanes: Vec<_> = expr.operands.iter().map(|&it| self.part(it)).collect();
                let (opcode, flags, operands) = (expr.opcode, expr.flags, &*expr.operands);
                let pure =
                    Pure { opcode, flags, predicate: None, operands, path: &[], ty: constant.ty };
                self.pure(&pure, expr.indexed, &lanes)?
            }
            _ => return unmodelled("a constant of this kind"),
        })
    }
}
