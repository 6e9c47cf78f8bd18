//! Folds pure operations on constants, through the shared evaluator.

use foldwright_ir::{Body, ConstantKind, Detail, NewOp, Op, Opcode, Type, Value};
use foldwright_rewrite::eval::{
    ByteOrder, FloatEnvironment, Lane, LaneType, Mode, Operation, Outcome, bitcast_lanes,
    evaluate_lanes, evaluate_pair_lanes, is_extreme,
};
use foldwright_rewrite::{Facts, Host};
use smallvec::{SmallVec, smallvec};

use crate::Scope;

/// A constant with more elements than this is never spelled out: a short text can declare one.
pub(super) const MOST_ELEMENTS: u64 = 4096;

pub(super) type Lanes = SmallVec<[Lane; 1]>;

/// `add 2, 3` --> `5`, and likewise for every pure opcode.
pub(super) fn constant_operands(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let operands = facts.body.inputs(op);
    operands
        .iter()
        .all(|operand| operand.is_constant())
        .then(|| scope.fold_whole(facts.body, op, operands))?
}

impl Scope<'_> {
    /// What `op` would give with these constants for its [inputs](Body::inputs).
    ///
    /// The answer holds lane by lane, since a caller may be supposing the constants for some lanes
    /// alone. That rules out a division in which one bad lane spoils the others.
    pub fn fold_with(&self, body: &Body, op: Op, operands: &[Value]) -> Option<Value> {
        let mixes_lanes =
            body.opcode(op).is_division() && self.context.is_vector(body.result_type(op));
        self.fold_whole(body, op, operands)
            .filter(|&value| !(mixes_lanes && self.context.is_poison(value)))
    }

    fn fold_whole(&self, body: &Body, op: Op, operands: &[Value]) -> Option<Value> {
        let (opcode, predicate, flags) = (body.opcode(op), body.predicate(op), body.flags(op));
        let new =
            NewOp { opcode, predicate, flags, detail: body.detail(op), operands, blocks: &[] };
        self.fold_constants(new, body.result_type(op))
    }

    /// The constant of type `ty` that a pure operation gives, if its operands are all constants
    /// and decide it. Where running it would be undefined, that is poison.
    pub fn fold_constants(&self, new: NewOp<'_>, ty: Type) -> Option<Value> {
        let context = self.context;
        if !new.opcode.is_pure() || !new.operands.iter().all(|operand| operand.is_constant()) {
            return None;
        }
        match (new.opcode, new.detail, new.operands) {
            (Opcode::ExtractValue, Detail::Indices(path), &[whole]) => {
                let step = |part, &index: &u32| context.element(part, index.into());
                context.indices(path).iter().try_fold(whole, step)
            }
            (Opcode::InsertValue, Detail::Indices(path), &[whole, part]) => {
                self.with_part(whole, context.indices(path), part)
            }
            (Opcode::ExtractElement, _, &[vector, index]) => {
                context.element(vector, context.as_int(index)?.to_u64()?)
            }
            (Opcode::InsertElement, _, &[vector, lane, index]) => {
                self.with_part(vector, &[context.as_int(index)?.to_u32_saturating()], lane)
            }
            (Opcode::ShuffleVector, Detail::Mask(mask), &[left, right]) => {
                self.shuffled([left, right], context.indices(mask), ty)
            }
            (Opcode::Bitcast, _, &[source]) => self.bitcast_constant(source, ty),
            (opcode, _, &[other, vague] | &[vague, other])
                if is_extreme(opcode) && context.is_poison(vague) =>
            {
                Some(other)
            }
            // Which value a frozen `undef` becomes is best chosen by its users.
            (Opcode::Freeze | Opcode::Gep, ..) => None,
            _ => self.evaluate(new, ty),
        }
    }

    fn evaluate(&self, new: NewOp<'_>, ty: Type) -> Option<Value> {
        let NewOp { opcode, flags, predicate, .. } = new;
        let is_by_lane = opcode.is_lane_wise() || opcode.gives_pair();
        let lanes =
            |&operand| if is_by_lane { self.lanes_of(operand) } else { self.all_lanes_of(operand) };
        let operands: SmallVec<[Lanes; 3]> =
            new.operands.iter().map(lanes).collect::<Option<_>>()?;
        let operands: SmallVec<[&[Lane]; 3]> =
            operands.iter().map(|lanes| lanes.as_slice()).collect();
        let has_floats = operands.iter().copied().flatten().any(|lane| lane.as_float().is_some())
            || self.context.scalar(ty).is_float();
        let environment =
            if has_floats { self.float_environment() } else { FloatEnvironment::default() };
        let operation = |ty| {
            Some(Operation { opcode, flags, predicate, result: LaneType::of(self.context, ty)? })
        };
        if opcode.gives_pair() {
            let &[first, second] = self.context.struct_body(ty)?.fields else { return None };
            let operation = operation(if opcode == Opcode::Frexp { second } else { first })?;
            let pair =
                evaluate_pair_lanes(Mode::Replace, &environment, &operation, &operands).value()?;
            let fields =
                [self.constant_of_lanes(first, pair.0), self.constant_of_lanes(second, pair.1)];
            return Some(self.context.aggregate(ty, &fields));
        }
        match evaluate_lanes(Mode::Replace, &environment, &operation(ty)?, &operands) {
            Outcome::Value(lanes) => Some(self.constant_of_lanes(ty, lanes)),
            Outcome::UndefinedBehaviour => Some(self.context.poison(ty)),
            Outcome::Declined => None,
        }
    }

    /// The constant of type `ty` that has the bits of the constant `source`.
    pub fn bitcast_constant(&self, source: Value, ty: Type) -> Option<Value> {
        let inner = self.context.as_expr(source).filter(|expr| expr.opcode == Opcode::Bitcast);
        let source = inner.map_or(source, |expr| expr.operands[0]);
        let constant = self.context.constant(source)?;
        let (from, to) =
            (LaneType::of(self.context, constant.ty)?, LaneType::of(self.context, ty)?);
        let lanes = match constant.kind {
            ConstantKind::Undef => return Some(self.context.undef(ty)),
            ConstantKind::Zero => return Some(self.context.zero(ty)),
            _ if from.bits() == to.bits() => self.lanes_of(source)?,
            _ if self.context.element_count(ty).is_some_and(|count| count > MOST_ELEMENTS) => {
                return None;
            }
            _ => self.all_lanes_of(source)?,
        };
        let is_big = self.module.data_layout.is_big_endian();
        let order = if is_big { ByteOrder::Big } else { ByteOrder::Little };
        let cast = bitcast_lanes(Mode::Replace, order, &lanes, from, to).value()?;
        Some(self.constant_of_lanes(ty, cast))
    }

    fn shuffled(&self, sources: [Value; 2], mask: &[u32], ty: Type) -> Option<Value> {
        let context = self.context;
        let Some(lanes) = context.fixed_lanes(context.constant(sources[0])?.ty) else {
            return (mask == [0])
                .then(|| Some(context.splat(ty, context.element(sources[0], 0)?)))?;
        };
        let pick = |&index: &u32| match index {
            Detail::POISON_LANE => Some(context.poison(context.scalar(ty))),
            _ => context.element(sources[(index / lanes) as usize], (index % lanes).into()),
        };
        Some(context.aggregate(ty, &mask.iter().map(pick).collect::<Option<Vec<_>>>()?))
    }

    /// The elements of a constant array, struct or fixed vector that is not too large.
    pub fn elements_of(&self, value: Value) -> Option<Vec<Value>> {
        let count = self.context.element_count(self.context.constant(value)?.ty)?;
        (count <= MOST_ELEMENTS)
            .then(|| (0..count).map(|index| self.context.element(value, index)).collect())?
    }

    /// The constant `whole` with `part` at the end of `path`.
    fn with_part(&self, whole: Value, path: &[u32], part: Value) -> Option<Value> {
        let mut levels = Vec::new();
        let mut current = whole;
        for &index in path {
            let (ty, elements) = (self.context.constant(current)?.ty, self.elements_of(current)?);
            current = *elements.get(index as usize)?;
            levels.push((ty, elements, index as usize));
        }
        Some(levels.into_iter().rev().fold(part, |inner, (ty, mut elements, index)| {
            elements[index] = inner;
            self.context.aggregate(ty, &elements)
        }))
    }

    /// A scalar integer or float constant, `undef` or poison, as the evaluator takes it.
    pub(super) fn lane_of(&self, scalar: Value) -> Option<Lane> {
        match self.context.constant_kind(scalar)? {
            ConstantKind::Int(number) => Some(Lane::Int(number.clone())),
            ConstantKind::Float(number) => Some(Lane::Float(*number)),
            ConstantKind::Undef => Some(Lane::Undef),
            ConstantKind::Poison => Some(Lane::Poison),
            _ => None,
        }
    }

    /// The lanes of a constant; just one where they are all the same.
    pub(super) fn lanes_of(&self, value: Value) -> Option<Lanes> {
        let constant = self.context.constant(value)?;
        let lane_type = LaneType::of(self.context, constant.ty)?;
        match &constant.kind {
            ConstantKind::Aggregate(lanes) => {
                lanes.iter().map(|&lane| self.lane_of(lane)).collect()
            }
            ConstantKind::Splat(scalar) => Some(smallvec![self.lane_of(*scalar)?]),
            ConstantKind::Zero => Some(smallvec![Lane::zero(lane_type)]),
            _ => Some(smallvec![self.lane_of(value)?]),
        }
    }

    /// The constant of type `ty` that `compute` makes of each lane of some constants.
    pub(super) fn map_lanes(
        &self,
        ty: Type,
        operands: &[Value],
        compute: impl Fn(&[Lane]) -> Option<Lane>,
    ) -> Option<Value> {
        let operands: SmallVec<[Lanes; 3]> =
            operands.iter().map(|&it| self.lanes_of(it)).collect::<Option<_>>()?;
        let at = |index: usize| {
            let lanes = operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)].clone());
            compute(&lanes.collect::<SmallVec<[Lane; 3]>>())
        };
        let count = operands.iter().map(|lanes| lanes.len()).max()?;
        Some(self.constant_of_lanes(ty, (0..count).map(at).collect::<Option<_>>()?))
    }

    fn all_lanes_of(&self, value: Value) -> Option<Lanes> {
        if !self.context.is_vector(self.context.constant(value)?.ty) {
            return self.lanes_of(value);
        }
        self.elements_of(value)?.into_iter().map(|lane| self.lane_of(lane)).collect()
    }

    /// The constant of type `ty` that has `lane` in every lane.
    pub(crate) fn constant_of(&self, ty: Type, lane: Lane) -> Value {
        match lane {
            Lane::Poison => self.context.poison(ty),
            Lane::Undef => self.context.undef(ty),
            Lane::Int(number) => self.context.splat(ty, self.context.int(number)),
            Lane::Float(number) => self.context.splat(ty, self.context.float(number)),
        }
    }

    pub(super) fn constant_of_lanes(&self, ty: Type, mut lanes: Vec<Lane>) -> Value {
        if lanes.len() == 1 {
            return self.constant_of(ty, lanes.remove(0));
        }
        let scalar = self.context.scalar(ty);
        let lanes: Vec<Value> =
            lanes.into_iter().map(|lane| self.constant_of(scalar, lane)).collect();
        self.context.aggregate(ty, &lanes)
    }
}
