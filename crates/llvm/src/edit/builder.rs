//! Makes instructions at one place of a function.

use foldwright_ir::{
    Access, Alignment, Body, CallSite, Detail, Flags, Location, NewOp, Op, Opcode, Position,
    Predicate, Type, TypeKind, Value,
};
use foldwright_num::Range;
use smallvec::SmallVec;

use crate::{Scope, intrinsics};

/// Puts new instructions just before an old one, in order, and gives them its location.
pub struct Builder<'a> {
    pub scope: Scope<'a>,
    pub body: &'a mut Body,
    before: Op,
    location: Option<Location>,
}

impl<'a> Builder<'a> {
    /// A builder for the place just before `op`.
    pub fn before(scope: Scope<'a>, body: &'a mut Body, op: Op) -> Self {
        Self { scope, location: body.location(op), body, before: op }
    }

    /// Places an instruction that has a result of type `ty`, or none if that is `void`.
    pub fn op(&mut self, new: NewOp<'_>, ty: Type) -> Op {
        let op =
            self.body.create(new, if ty == Type::VOID { &[] } else { std::slice::from_ref(&ty) });
        self.body.set_location(op, self.location);
        self.body.place(op, Position::Before(self.before));
        op
    }

    /// Places a copy of `model` that has other operands.
    pub fn copy(&mut self, model: Op, operands: &[Value]) -> Op {
        let op = self.body.create_like(model, operands);
        self.body.place(op, Position::Before(self.before));
        op
    }

    /// The result of a pure instruction, which is not made if it folds to a constant.
    pub fn value(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        let folded = self.scope.fold_constants(new, ty);
        folded.or_else(|| self.scope.as_constant_expression(self.body, new, ty)).unwrap_or_else(
            || {
                let op = self.op(new, ty);
                self.body.result(op)
            },
        )
    }

    /// A two-operand instruction with no flag.
    pub fn binary(&mut self, opcode: Opcode, left: Value, right: Value) -> Value {
        self.value(NewOp::new(opcode, &[left, right]), self.body.ty(left))
    }

    /// `value` cast to `ty`, unless it has that type.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.body.ty(value) == ty { value } else { self.value(NewOp::new(opcode, &[value]), ty) }
    }

    /// The canonical test of whether an integer is in `range`.
    pub fn is_within(&mut self, value: Value, range: &Range) -> Value {
        let (context, ty) = (self.scope.context, self.body.ty(value));
        let truth_type = context.with_scalar(ty, Type::I1);
        if range.is_empty() || range.is_full() {
            return context.splat(truth_type, range.is_full().into());
        }
        let (predicate, bound, offset) = range.as_comparison();
        let constant = |number| context.splat(ty, context.int(number));
        let moved = if offset.is_zero() {
            value
        } else {
            self.binary(Opcode::Add, value, constant(offset))
        };
        let operands = [moved, constant(bound)];
        self.value(
            NewOp::new(Opcode::ICmp, &operands).predicate(Predicate::Int(predicate)),
            truth_type,
        )
    }

    /// The address a constant number of bytes from `pointer`.
    pub fn offset_pointer(&mut self, pointer: Value, bytes: i64, flags: Flags) -> Value {
        if bytes == 0 {
            return pointer;
        }
        let ty = self.body.ty(pointer);
        let operands =
            [pointer, self.scope.context.int_of(self.scope.module.index_type(ty), bytes)];
        self.value(
            NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(Type::I8)).flags(flags),
            ty,
        )
    }

    /// A vector of type `ty` with `value` in every lane, unless `value` has that type.
    pub fn spread(&mut self, value: Value, ty: Type) -> Value {
        let context = self.scope.context;
        if self.body.ty(value) == ty {
            return value;
        } else if value.is_constant() {
            return context.splat(ty, value);
        }
        let poison = context.poison(ty);
        let operands = [poison, value, context.zero(Type::I64)];
        let first = self.value(NewOp::new(Opcode::InsertElement, &operands), ty);
        let lanes = vec![0; context.fixed_lanes(ty).unwrap_or(1) as usize];
        let mask = Detail::Mask(context.index_list(&lanes));
        self.value(NewOp::new(Opcode::ShuffleVector, &[first, poison]).detail(mask), ty)
    }

    /// A load.
    pub fn load(&mut self, ty: Type, pointer: Value, access: Access) -> Op {
        self.op(NewOp::new(Opcode::Load, &[pointer]).detail(Detail::Access(access)), ty)
    }

    /// A store.
    pub fn store(&mut self, value: Value, pointer: Value, access: Access) -> Op {
        let operands = [value, pointer];
        self.op(NewOp::new(Opcode::Store, &operands).detail(Detail::Access(access)), Type::VOID)
    }

    /// The store to a poison address that says, with no change to the graph, that a place is never
    /// reached.
    pub fn mark_unreachable(&mut self) {
        let nowhere = self.scope.context.poison(Type::PTR);
        self.store(Value::TRUE, nowhere, Access::plain(Alignment::ONE));
    }

    /// The part of type `ty` at `path` within an aggregate.
    pub fn extract_value(&mut self, aggregate: Value, path: &[u32], ty: Type) -> Value {
        let path = Detail::Indices(self.scope.context.index_list(path));
        self.value(NewOp::new(Opcode::ExtractValue, &[aggregate]).detail(path), ty)
    }

    /// An aggregate with another part at `path`.
    pub fn insert_value(&mut self, aggregate: Value, path: &[u32], part: Value) -> Value {
        let (path, ty) =
            (Detail::Indices(self.scope.context.index_list(path)), self.body.ty(aggregate));
        self.value(NewOp::new(Opcode::InsertValue, &[aggregate, part]).detail(path), ty)
    }

    /// A call of the intrinsic that has this opcode.
    pub fn intrinsic(&mut self, opcode: Opcode, arguments: &[Value], ty: Type) -> Op {
        let name = intrinsics::name_of(opcode).expect("the opcode is an intrinsic's");
        self.named_intrinsic(opcode, name, arguments, ty)
    }

    /// A call of the intrinsic `name`, whose opcode is [`Opcode::Call`] if it has none of its own.
    pub fn named_intrinsic(
        &mut self,
        opcode: Opcode,
        name: &str,
        arguments: &[Value],
        ty: Type,
    ) -> Op {
        let types: SmallVec<[Type; 4]> = arguments.iter().map(|&it| self.body.ty(it)).collect();
        let signature = self.scope.context.function_type(ty, &types);
        self.call(
            opcode,
            self.scope.module.declare_intrinsic(name, signature),
            signature,
            arguments,
        )
    }

    /// A call in C's convention, with no attribute.
    pub fn call(
        &mut self,
        opcode: Opcode,
        callee: Value,
        signature: Type,
        arguments: &[Value],
    ) -> Op {
        let TypeKind::Function { result, .. } = self.scope.context.kind(signature) else {
            unreachable!("a signature is a function type")
        };
        let operands: SmallVec<[Value; 5]> = arguments.iter().copied().chain([callee]).collect();
        self.op(
            NewOp::new(opcode, &operands).detail(Detail::Call(CallSite::plain(signature))),
            result,
        )
    }
}
