//! Reads and builds vector instructions at the one that is visited.

use foldwright_ir::{Body, Detail, Flags, NewOp, Op, Opcode, Type, TypeKind, Value};
use foldwright_rewrite::{Change, Editor};

use super::masks::{POISON, Shuffle};
use crate::Scope;

/// A longer vector is left as it is, which bounds the work of each fold.
pub(super) const MOST_LANES: u32 = 128;

/// The visited instruction and its function.
pub(super) struct Site<'m, 'e, 'b, 'names> {
    pub scope: Scope<'m>,
    pub editor: &'e mut Editor<'b, 'names>,
    pub op: Op,
}

/// An `insertelement` at a constant lane that its vector is sure to have.
#[derive(Clone, Copy)]
pub(super) struct Insertion {
    pub result: Value,
    pub base: Value,
    pub scalar: Value,
    pub lane: u32,
}

impl<'m> Site<'m, '_, '_, '_> {
    pub fn body(&self) -> &Body {
        self.editor.body
    }

    pub fn opcode(&self) -> Opcode {
        self.body().opcode(self.op)
    }

    pub fn operands<const N: usize>(&self) -> [Value; N] {
        self.body().leading_operands(self.op)
    }

    pub fn result(&self) -> Value {
        self.body().result(self.op)
    }

    pub fn result_type(&self) -> Type {
        self.body().result_type(self.op)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.body().ty(value)
    }

    pub fn scalar_type(&self, value: Value) -> Type {
        self.scope.context.scalar(self.ty(value))
    }

    pub fn is_vector(&self, value: Value) -> bool {
        self.scope.context.is_vector(self.ty(value))
    }

    /// Whether an instruction makes the value for one use alone.
    pub fn is_private(&self, value: Value) -> bool {
        self.body().defining_op(value).is_some() && self.body().has_one_use(value)
    }

    pub fn operands_of<const N: usize>(&self, value: Value, opcode: Opcode) -> Option<[Value; N]> {
        Some(self.body().leading_operands(self.body().defined_by(value, opcode)?))
    }

    /// What a `bitcast` reads, unless that is an AMX tile, which few casts may touch.
    pub fn uncast(&self, value: Value) -> Option<Value> {
        let [source] = self.operands_of(value, Opcode::Bitcast)?;
        (self.ty(source) != Type::X86_AMX).then_some(source)
    }

    /// The arguments, if the value is a call of this intrinsic.
    pub fn arguments_of(&self, value: Value, name: &str) -> Option<&[Value]> {
        self.scope.gives_intrinsic(self.body(), value, name)
    }

    /// The lanes of a vector that is neither scalable nor too long.
    pub fn lanes(&self, value: Value) -> Option<u32> {
        self.scope.context.fixed_lanes(self.ty(value)).filter(|&lanes| lanes <= MOST_LANES)
    }

    /// The lanes that a vector has, or has for each unit of `vscale`.
    pub fn least_lanes(&self, ty: Type) -> Option<u32> {
        match self.scope.context.kind(ty) {
            TypeKind::Vector { lanes, .. } => Some(lanes),
            _ => None,
        }
    }

    /// A vector type that is scalable if `model` is.
    pub fn vector_like(&self, model: Type, element: Type, lanes: u32) -> Type {
        let context = self.scope.context;
        let scalable = matches!(context.kind(model), TypeKind::Vector { scalable: true, .. });
        context.intern_type(TypeKind::Vector { element, lanes, scalable })
    }

    /// The bits in each lane of integers or floats.
    pub fn lane_bits(&self, ty: Type) -> Option<u32> {
        let scalar = self.scope.context.scalar(ty);
        scalar.int_width().or_else(|| Some(scalar.float_kind()?.bits()))
    }

    /// The number of a lane among `count`, from the least significant; and the other way about.
    pub fn significance(&self, lane: u32, count: u32) -> u32 {
        if self.scope.module.data_layout.is_big_endian() { count - 1 - lane } else { lane }
    }

    /// The lane that an index names, if it is a constant and the vector is sure to have it.
    pub fn lane_named(&self, vector: Value, index: Value) -> Option<u32> {
        let lane = self.scope.context.as_int(index)?.to_u32_saturating();
        (lane < self.least_lanes(self.ty(vector))?).then_some(lane)
    }

    pub fn as_insertion(&self, result: Value) -> Option<Insertion> {
        let [base, scalar, index] = self.operands_of(result, Opcode::InsertElement)?;
        Some(Insertion { result, base, scalar, lane: self.lane_named(base, index)? })
    }

    /// The vector and the lane, if the value is extracted from a constant place.
    pub fn as_extraction(&self, value: Value) -> Option<(Value, u32)> {
        let [vector, index] = self.operands_of(value, Opcode::ExtractElement)?;
        Some((vector, self.lane_named(vector, index)?))
    }

    pub fn as_any_shuffle(&self, result: Value) -> Option<Shuffle<'m>> {
        let (body, context) = (self.body(), self.scope.context);
        let op = body.defined_by(result, Opcode::ShuffleVector)?;
        let (sources, mask) = (body.leading_operands::<2>(op), self.scope.path_of(body, op));
        let fixed = context.fixed_lanes(body.ty(sources[0]));
        let (width, is_unary) = (fixed.unwrap_or(1), context.is_poison(sources[1]));
        (width.max(mask.len() as u32) <= MOST_LANES).then_some(Shuffle {
            result,
            sources,
            mask,
            width,
            is_scalable: fixed.is_none(),
            is_unary,
        })
    }

    /// A shuffle that is not scalable.
    pub fn as_shuffle(&self, value: Value) -> Option<Shuffle<'m>> {
        self.as_any_shuffle(value).filter(|it| !it.is_scalable)
    }

    /// The visited shuffle, if it is not scalable.
    pub fn own_shuffle(&self) -> Option<Shuffle<'m>> {
        self.as_shuffle(self.result())
    }

    /// Whether all lanes are plainly the same, and none is poison unless all are.
    pub fn is_splat(&self, vector: Value) -> bool {
        self.scope.module.splat_lane(vector).is_some()
            || self
                .as_any_shuffle(vector)
                .is_some_and(|it| it.mask.iter().all(|&e| e == it.mask[0]))
    }

    /// A scalar that can stand for every lane of the vector.
    pub fn splat_scalar(&self, vector: Value) -> Option<Value> {
        let Some(shuffle) = self.as_any_shuffle(vector) else {
            return self.scope.module.splat_lane(vector);
        };
        let insertion = self.as_insertion(shuffle.sources[0]).filter(|it| it.lane == 0)?;
        shuffle.mask.iter().all(|&it| it == 0 || it == POISON).then_some(insertion.scalar)
    }

    pub fn poison_like(&self, value: Value) -> Value {
        self.scope.context.poison(self.ty(value))
    }

    pub fn constant_vector(&self, lanes: &[Value]) -> Value {
        let context = self.scope.context;
        context.aggregate(context.vector_type(self.ty(lanes[0]), lanes.len() as u32), lanes)
    }

    pub fn index(&self, lane: u32) -> Value {
        self.scope.context.int_of(Type::I64, lane.into())
    }

    /// The result of an instruction, which is not made if it folds to a constant.
    pub fn build(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        self.scope.fold_constants(new, ty).unwrap_or_else(|| self.editor.build(new, ty))
    }

    /// An operation like `model` on these inputs, in the shape of the first that is a vector.
    pub fn rebuild(&mut self, model: Op, inputs: &[Value]) -> Value {
        self.rebuild_with(model, inputs, self.body().flags(model))
    }

    pub fn rebuild_with(&mut self, model: Op, inputs: &[Value], flags: Flags) -> Value {
        let (body, context) = (self.body(), self.scope.context);
        let scalar = context.scalar(body.result_type(model));
        let shape = inputs.iter().find(|&&it| self.is_vector(it));
        let ty = shape.map_or(scalar, |&it| context.with_scalar(body.ty(it), scalar));
        let detail =
            if body.call_site(model).is_some() { Detail::None } else { body.detail(model) };
        let new = NewOp::new(body.opcode(model), inputs).flags(flags).detail(detail);
        self.build(NewOp { predicate: body.predicate(model), ..new }, ty)
    }

    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.ty(value) == ty { value } else { self.build(NewOp::new(opcode, &[value]), ty) }
    }

    pub fn bitcast(&mut self, value: Value, ty: Type) -> Value {
        self.cast(Opcode::Bitcast, self.uncast(value).unwrap_or(value), ty)
    }

    pub fn extract_at(&mut self, vector: Value, index: Value) -> Value {
        self.build(NewOp::new(Opcode::ExtractElement, &[vector, index]), self.scalar_type(vector))
    }

    pub fn extract(&mut self, vector: Value, lane: u32) -> Value {
        self.extract_at(vector, self.index(lane))
    }

    pub fn insert_at(&mut self, vector: Value, scalar: Value, index: Value) -> Value {
        self.build(NewOp::new(Opcode::InsertElement, &[vector, scalar, index]), self.ty(vector))
    }

    pub fn insert(&mut self, vector: Value, scalar: Value, lane: u32) -> Value {
        self.insert_at(vector, scalar, self.index(lane))
    }

    pub fn mask_detail(&self, mask: &[u32]) -> Detail {
        Detail::Mask(self.scope.context.index_list(mask))
    }

    /// A shuffle with as many lanes as `shape`.
    pub fn shuffle_to(&mut self, sources: [Value; 2], mask: &[u32], shape: Type) -> Value {
        let ty = self.scope.context.with_scalar(shape, self.scalar_type(sources[0]));
        self.build(NewOp::new(Opcode::ShuffleVector, &sources).detail(self.mask_detail(mask)), ty)
    }

    pub fn shuffle(&mut self, sources: [Value; 2], mask: &[u32]) -> Value {
        let shape = self.scope.context.vector_type(self.scalar_type(sources[0]), mask.len() as u32);
        self.shuffle_to(sources, mask, shape)
    }

    pub fn permute(&mut self, source: Value, mask: &[u32]) -> Value {
        self.shuffle([source, self.poison_like(source)], mask)
    }

    /// Replaces the visited instruction by a shuffle.
    pub fn become_shuffle(&mut self, sources: [Value; 2], mask: &[u32]) -> Change {
        Change::Replace(self.shuffle_to(sources, mask, self.result_type()))
    }

    pub fn become_permutation(&mut self, source: Value, mask: &[u32]) -> Change {
        self.become_shuffle([source, self.poison_like(source)], mask)
    }

    /// Replaces the visited instruction by a `bitcast`.
    pub fn become_cast(&mut self, value: Value) -> Change {
        Change::Replace(self.bitcast(value, self.result_type()))
    }

    /// A vector of type `ty` with `scalar` in every lane.
    pub fn splat(&mut self, scalar: Value, ty: Type) -> Value {
        let poison = self.scope.context.poison(ty);
        let first = self.insert(poison, scalar, 0);
        let mask = vec![0; self.scope.context.fixed_lanes(ty).unwrap_or(1) as usize];
        self.shuffle_to([first, poison], &mask, ty)
    }

    pub fn set_operand(&mut self, index: usize, value: Value) -> Change {
        self.editor.body.set_operand(self.op, index, value);
        Change::Updated
    }
}
