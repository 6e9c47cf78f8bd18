//! Instructions that allocate, address, read and write memory.

use foldwright_ir::{
    Access, AtomicOp, ConstantKind, Detail, Op, Opcode, Ordering, Type, TypeKind, Use, Value,
};

use super::body::Checker;
use super::{Check, types};
use crate::module::{AttributeKind, Slot};

impl Checker<'_> {
    pub fn alloca(&mut self, op: Op, result: Type) -> Check {
        let Detail::Alloca { allocated, swifterror, .. } = self.body.detail(op) else {
            refuse!("alloca lacks its type")
        };
        let (context, count) = (self.context, self.body.operand(op, 0));
        ensure!(result.is_pointer(), "alloca gives a pointer");
        ensure!(self.module.layout_of(allocated).is_some(), "alloca needs a type that has a size");
        ensure!(self.ty(count).is_int(), "the count of alloca must be an integer");
        let is_barred = |kind: TypeKind<'_>| types::is_barred_from_stack(context, kind);
        ensure!(
            !types::holds(context, allocated, &mut self.memo.stack_types, is_barred),
            "this target type cannot be on the stack"
        );
        ensure!(
            result == Type::pointer(5) || !self.module.triple.starts_with(b"amdgcn"),
            "on AMD GPUs, alloca must be in address space 5"
        );
        if swifterror {
            let is_single = context.as_int(count).is_some_and(|count| count.is_one());
            ensure!(allocated.is_pointer() && is_single, "a swifterror alloca holds one pointer");
            self.swift_error_uses(self.body.result(op))?;
        }
        Ok(())
    }

    pub fn swift_error_uses(&self, slot: Value) -> Check {
        let is_allowed = |Use { user, index }| match self.body.opcode(user) {
            Opcode::Load => true,
            Opcode::Store => index == 1,
            Opcode::Call | Opcode::Invoke => self.module.call_has(
                self.body,
                user,
                Slot::Parameter(index),
                AttributeKind::SwiftError,
            ),
            _ => false,
        };
        ensure!(
            self.body.uses(slot).all(is_allowed),
            "a swifterror slot can only be loaded, stored to, or passed as swifterror"
        );
        Ok(())
    }

    /// `getelementptr`.
    pub fn address(&self, op: Op, result: Type) -> Check {
        let (Detail::Gep(indexed), [base, indices @ ..]) =
            (self.body.detail(op), self.body.operands(op))
        else {
            refuse!("getelementptr lacks its type or its base")
        };
        let (context, base) = (self.context, self.ty(*base));
        ensure!(context.scalar(base).is_pointer(), "the base of getelementptr must be a pointer");
        let layout =
            self.module.layout_of(indexed).ok_or("getelementptr needs a type that has a size")?;
        ensure!(
            !layout.scalable || context.struct_body(indexed).is_none(),
            "getelementptr cannot index a struct of scalable vectors"
        );
        let (mut shape, mut current) = (types::lanes(context, base), indexed);
        for (position, &index) in indices.iter().enumerate() {
            let ty = self.ty(index);
            if !ty.is_int() {
                let lanes = types::lanes(context, ty);
                ensure!(context.scalar(ty).is_int(), "an index must be an integer");
                ensure!(
                    shape.is_none() || shape == lanes,
                    "the vectors of getelementptr must have as many lanes"
                );
                shape = lanes;
            }
            if position > 0 {
                current = self
                    .indexed_part(current, index)
                    .ok_or("an index names no part of its type")?;
            }
        }
        ensure!(
            context.scalar(result) == context.scalar(base)
                && types::lanes(context, result) == shape,
            "the result of getelementptr does not fit its base and indices"
        );
        Ok(())
    }

    fn indexed_part(&self, whole: Type, index: Value) -> Option<Type> {
        let context = self.context;
        if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } =
            context.kind(whole)
        {
            return Some(element);
        }
        let constant = context.constant(index)?;
        let field = match &constant.kind {
            _ if context.scalar(constant.ty) != Type::I32 => return None,
            _ if matches!(types::lanes(context, constant.ty), Some((_, true))) => return None,
            ConstantKind::Int(number) => number.to_u64()?,
            ConstantKind::Splat(lane) => context.as_int(*lane)?.to_u64()?,
            ConstantKind::Zero => 0,
            _ => return None,
        };
        context.element_type(whole, field)
    }

    #[inline]
    pub fn memory_access(&self, op: Op, opcode: Opcode, result: Type) -> Check {
        let (name, operands) = (opcode.name(), self.body.operands(op));
        let Some(access) = self.body.access(op) else {
            refuse!("{name} lacks its alignment and ordering")
        };
        let (address, ty) = match opcode {
            Opcode::Fence => return orderings(opcode, access),
            Opcode::Load => (operands[0], result),
            Opcode::Store => (operands[1], self.ty(operands[0])),
            _ => (operands[0], self.ty(operands[1])),
        };
        ensure!(self.ty(address).is_pointer(), "the address of {name} must be a pointer");
        ensure!(
            ty.is_int() || ty.is_pointer() || self.module.layout_of(ty).is_some(),
            "{name} needs a type that has a size"
        );
        match opcode {
            Opcode::CmpXchg => {
                ensure!(self.ty(operands[2]) == ty, "the values of cmpxchg must have one type");
                ensure!(
                    result == self.context.struct_type(&[ty, Type::I1]),
                    "cmpxchg gives a value and an i1"
                );
            }
            Opcode::AtomicRmw => ensure!(result == ty, "atomicrmw gives the type of its value"),
            _ if access.ordering == Ordering::NotAtomic => {
                ensure!(access.scope.is_none(), "only an atomic {name} has a syncscope");
                return Ok(());
            }
            _ => {}
        }
        orderings(opcode, access)?;
        self.atomic_type(opcode, access, ty)
    }

    fn atomic_type(&self, opcode: Opcode, access: Access, ty: Type) -> Check {
        use AtomicOp::*;
        let is_simple = |ty: Type| ty.is_int() || ty.is_pointer() || ty.is_float();
        let is_allowed = match (opcode, access.update) {
            (Opcode::CmpXchg, _) => ty.is_int() || ty.is_pointer(),
            (Opcode::AtomicRmw, None) => false,
            (Opcode::AtomicRmw, Some(Xchg)) => is_simple(ty),
            (Opcode::AtomicRmw, Some(FAdd | FSub | FMax | FMin | FMaximum | FMinimum)) => {
                self.context.scalar(ty).is_float()
            }
            (Opcode::AtomicRmw, Some(_)) => ty.is_int(),
            _ => is_simple(self.context.scalar(ty)),
        };
        ensure!(is_allowed, "this atomic {} cannot work on this type", opcode.name());
        let has_whole_size = self.module.layout_of(ty).is_some_and(|layout| {
            !layout.scalable && layout.bits >= 8 && layout.bits.is_power_of_two()
        });
        ensure!(has_whole_size, "the size of an atomic access must be a power of two bytes");
        Ok(())
    }
}

fn orderings(opcode: Opcode, access: Access) -> Check {
    use Ordering::*;
    let is_allowed = match opcode {
        Opcode::Load => !matches!(access.ordering, Release | AcquireRelease),
        Opcode::Store => !matches!(access.ordering, Acquire | AcquireRelease),
        Opcode::Fence => !matches!(access.ordering, NotAtomic | Unordered | Monotonic),
        _ => !matches!(access.ordering, NotAtomic | Unordered),
    };
    let can_fail_so =
        matches!(access.failure_ordering, Monotonic | Acquire | SequentiallyConsistent);
    ensure!(
        is_allowed && (opcode != Opcode::CmpXchg || can_fail_so),
        "{} cannot have this ordering",
        opcode.name()
    );
    Ok(())
}
