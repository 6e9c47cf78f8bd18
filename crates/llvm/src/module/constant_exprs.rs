//! Builds constant expressions, with the folding that LLVM does whenever it makes one.
//!
//! None of it reads the data layout or what a global is. The operands must be valid constants.

use foldwright_ir::{ConstantExpr, ConstantKind, Detail, Flags, Opcode, Type, TypeKind, Value};
use foldwright_num::{Float, FloatKind, Int};

use super::Module;

/// Longer vectors are not folded lane by lane, since a few bytes of text can declare a huge one.
const MOST_FOLDED_LANES: u32 = 1 << 16;

/// How many levels of expressions a fold looks through.
const DEEPEST_FOLD: u32 = 6;

impl Module {
    /// The type of a value that is a constant.
    #[inline]
    pub fn constant_type(&self, constant: Value) -> Type {
        self.context.constant(constant).expect("the value is a constant").ty
    }

    fn unfolded(&self, ty: Type, opcode: Opcode, flags: Flags, operands: &[Value]) -> Value {
        let operands = operands.into();
        let expr = ConstantExpr { opcode, flags, operands, indexed: None, in_range: None };
        self.context.intern_constant(ty, ConstantKind::Expr(Box::new(expr)))
    }

    /// The scalar in every lane of a vector.
    pub(crate) fn splat_lane(&self, vector: Value) -> Option<Value> {
        match self.context.constant_kind(vector)? {
            ConstantKind::Splat(_) | ConstantKind::Zero => self.context.element(vector, 0),
            _ => None,
        }
    }

    /// The vector of type `ty` with the lanes that `lane` gives, if it gives them all.
    fn vector_of(&self, ty: Type, lane: impl Fn(u64) -> Option<Value>) -> Option<Value> {
        let count = self.context.fixed_lanes(ty).filter(|&count| count <= MOST_FOLDED_LANES)?;
        let lanes: Vec<Value> = (0..count.into()).map(lane).collect::<Option<_>>()?;
        Some(self.context.aggregate(ty, &lanes))
    }

    /// A `trunc`, `bitcast` or pointer cast of a constant.
    pub fn constant_cast(&self, mut opcode: Opcode, mut operand: Value, ty: Type) -> Value {
        let context = &*self.context;
        while let Some(inner) = context.as_expr(operand)
            && let Some(merged) = self.merged_cast(inner, opcode, ty)
        {
            (opcode, operand) = (merged, inner.operands[0]);
        }
        let source = self.constant_type(operand);
        if source == ty {
            operand
        } else if context.is_poison(operand) {
            context.poison(ty)
        } else if context.is_undef(operand) {
            context.undef(ty)
        } else if context.is_zero(operand) && opcode != Opcode::AddrSpaceCast && ty != Type::X86_AMX
        {
            context.zero(ty)
        } else {
            self.cast_lanes(opcode, operand, ty)
                .or_else(|| self.cast_bits(opcode, operand, ty))
                .unwrap_or_else(|| self.unfolded(ty, opcode, Flags::empty(), &[operand]))
        }
    }

    /// The one cast that does what `inner` and then `outer` to `ty` do.
    fn merged_cast(&self, inner: &ConstantExpr, outer: Opcode, ty: Type) -> Option<Opcode> {
        let source = self.constant_type(inner.operands[0]);
        let has_same_shape =
            self.context.with_scalar(source, Type::I1) == self.context.with_scalar(ty, Type::I1);
        match (inner.opcode, outer) {
            (Opcode::Bitcast, Opcode::Bitcast) => Some(outer),
            (Opcode::Trunc | Opcode::PtrToInt, Opcode::Trunc) => Some(inner.opcode),
            (Opcode::AddrSpaceCast, Opcode::AddrSpaceCast) if has_same_shape => Some(outer),
            _ => None,
        }
    }

    fn cast_lanes(&self, opcode: Opcode, operand: Value, ty: Type) -> Option<Value> {
        let context = &*self.context;
        let (source, element) = (self.constant_type(operand), context.scalar(ty));
        if !context.is_vector(source) || context.with_scalar(source, element) != ty {
            return None;
        }
        let cast = |lane| self.constant_cast(opcode, lane, element);
        match context.constant_kind(operand)? {
            ConstantKind::Splat(lane) => Some(context.splat(ty, cast(*lane))),
            _ => self.vector_of(ty, |index| Some(cast(self.lane(operand, index)))),
        }
    }

    fn cast_bits(&self, opcode: Opcode, operand: Value, ty: Type) -> Option<Value> {
        let context = &*self.context;
        let bits_of = |scalar| match context.constant_kind(scalar)? {
            ConstantKind::Int(number) => Some(number.clone()),
            ConstantKind::Float(number) => Some(number.to_int_bits()),
            _ => None,
        };
        let element = context.scalar(ty);
        let width = element.int_width().or(element.float_kind().map(FloatKind::bits))?;
        let with_bits = |bits: Int| match element.float_kind() {
            Some(kind) => context.float(Float::from_int_bits(kind, &bits)),
            None => context.int(bits),
        };
        if opcode == Opcode::Trunc {
            return Some(context.int(bits_of(operand)?.trunc(width)));
        }
        if bits_of(self.splat_lane(operand).unwrap_or(operand))?.is_all_ones() {
            return Some(context.splat(ty, with_bits(Int::all_ones(width))));
        }
        let (bits, source) = (bits_of(operand)?, self.constant_type(operand));
        if context.is_vector(ty) {
            let one_lane = context.splat(context.vector_type(source, 1), operand);
            return Some(self.constant_cast(Opcode::Bitcast, one_lane, ty));
        }
        // The order of the two halves of a `ppc_fp128` depends on the target.
        let pair = Type::float(FloatKind::PpcDouble);
        (source != pair && ty != pair && source.is_int() != ty.is_int()).then(|| with_bits(bits))
    }

    /// An `add`, `sub` or `xor` of two constants.
    pub fn constant_binary(
        &self,
        opcode: Opcode,
        flags: Flags,
        left: Value,
        right: Value,
    ) -> Value {
        self.binary_within(DEEPEST_FOLD, opcode, flags, [left, right])
    }

    fn binary_within(
        &self,
        depth: u32,
        opcode: Opcode,
        flags: Flags,
        operands: [Value; 2],
    ) -> Value {
        let ([mut left, mut right], ty) = (operands, self.constant_type(operands[0]));
        let (opcode, flags) =
            if ty == Type::I1 { (Opcode::Xor, Flags::empty()) } else { (opcode, flags) };
        if opcode.is_commutative() && self.context.as_int(left).is_some() {
            (left, right) = (right, left);
        }
        self.fold_binary(opcode, left, right)
            .or_else(|| self.fold_binary_lanes(opcode, left, right))
            .or_else(|| self.reassociate(depth.checked_sub(1)?, opcode, left, right))
            .unwrap_or_else(|| self.unfolded(ty, opcode, flags, &[left, right]))
    }

    fn fold_binary(&self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let (context, ty) = (&*self.context, self.constant_type(left));
        if context.is_zero(right) {
            return Some(left);
        }
        if context.is_zero(left) && opcode != Opcode::Sub {
            return Some(right);
        }
        if context.is_poison(left) || context.is_poison(right) {
            return Some(context.poison(ty));
        }
        if (context.is_undef(left) || context.is_undef(right)) && context.fixed_lanes(ty).is_none()
        {
            let cancels = opcode == Opcode::Xor && left == right;
            return Some(if cancels { context.zero(ty) } else { context.undef(ty) });
        }
        let (left, right) = (context.as_int(left)?, context.as_int(right)?);
        Some(context.int(match opcode {
            Opcode::Add => left + right,
            Opcode::Sub => left - right,
            _ => left ^ right,
        }))
    }

    fn fold_binary_lanes(&self, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let (context, ty) = (&*self.context, self.constant_type(left));
        if !context.is_vector(ty) {
            return None;
        }
        let apply = |left, right| self.constant_binary(opcode, Flags::empty(), left, right);
        if let Some((left, right)) = self.splat_lane(left).zip(self.splat_lane(right)) {
            return Some(context.splat(ty, apply(left, right)));
        }
        self.vector_of(ty, |index| Some(apply(self.lane(left, index), self.lane(right, index))))
    }

    /// `(a + b) + c --> a + (b + c)` where `b + c` folds, and likewise for `xor`.
    fn reassociate(&self, depth: u32, opcode: Opcode, left: Value, right: Value) -> Option<Value> {
        let is_expr = |value| self.context.as_expr(value).is_some();
        let same = |value| self.context.as_expr(value).filter(|expr| expr.opcode == opcode);
        let (nested, outer) = if is_expr(left) { (left, right) } else { (right, left) };
        let inner = same(nested).filter(|_| opcode.is_commutative())?;
        let apply = |operands| self.binary_within(depth, opcode, Flags::empty(), operands);
        let joined = apply([inner.operands[1], outer]);
        same(joined).is_none().then(|| apply([inner.operands[0], joined]))
    }

    /// A `getelementptr` of a base and its indices, unless those do not fit `indexed`, or that is
    /// scalable, which no constant may index.
    pub fn constant_gep(
        &self,
        indexed: Type,
        flags: Flags,
        operands: &[Value],
        in_range: Option<(Int, Int)>,
    ) -> Option<Value> {
        if operands.len() > 1 && self.layout_of(indexed).is_some_and(|layout| layout.scalable) {
            return None;
        }
        let (context, base) = (&*self.context, operands[0]);
        let mut types = operands.iter().map(|&operand| self.constant_type(operand));
        let shape = types.find(|&ty| context.is_vector(ty)).unwrap_or(Type::PTR);
        let ty = context.with_scalar(shape, context.scalar(self.constant_type(base)));
        let spread = |value| match self.constant_type(value) {
            own if context.is_vector(own) => value,
            own => context.splat(context.with_scalar(shape, own), value),
        };
        let mut canonical = vec![base];
        canonical.extend(operands.get(1).copied().map(spread));
        let mut inner = indexed;
        for &index in operands.iter().skip(2) {
            if let TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } =
                context.kind(inner)
            {
                inner = element;
                canonical.push(spread(index));
            } else {
                let field = self.splat_lane(index).unwrap_or(index);
                let number = context.as_int(field).filter(|number| number.width() == 32)?;
                inner = context.element_type(inner, number.to_u64()?)?;
                canonical.push(field);
            }
        }
        let is_nothing =
            |&index: &Value| context.is_zero(index) || context.is_undef_or_poison(index);
        Some(if context.is_poison(base) {
            context.poison(ty)
        } else if context.is_undef(base) {
            context.undef(ty)
        } else if operands.len() == 1 || in_range.is_none() && operands[1..].iter().all(is_nothing)
        {
            spread(base)
        } else {
            let (operands, indexed) = (canonical.into(), Some(indexed));
            let expr = ConstantExpr { opcode: Opcode::Gep, flags, operands, indexed, in_range };
            context.intern_constant(ty, ConstantKind::Expr(Box::new(expr)))
        })
    }

    /// Whether a constant index picks no lane of `vector`.
    fn misses_lanes(&self, vector: Type, index: Value) -> bool {
        let number = self.context.as_int(index).map(Int::to_u32_saturating);
        self.context.is_undef_or_poison(index)
            || number.zip(self.context.fixed_lanes(vector)).is_some_and(|(it, lanes)| it >= lanes)
    }

    /// An `extractelement` of constants.
    pub fn constant_extract_element(&self, vector: Value, index: Value) -> Value {
        self.extract_within(DEEPEST_FOLD, vector, index)
    }

    fn extract_within(&self, depth: u32, vector: Value, index: Value) -> Value {
        let (context, ty) = (&*self.context, self.constant_type(vector));
        let element = context.scalar(ty);
        if context.is_poison(vector) || context.is_undef_or_poison(index) {
            return context.poison(element);
        } else if context.is_undef(vector) {
            return context.undef(element);
        } else if self.misses_lanes(ty, index) {
            return context.poison(element);
        }
        let lane = context.as_int(index).and_then(|index| context.element(vector, index.to_u64()?));
        lane.or_else(|| {
            self.expression_lane(depth.checked_sub(1)?, context.as_expr(vector)?, index)
        })
        .unwrap_or_else(|| {
            self.unfolded(element, Opcode::ExtractElement, Flags::empty(), &[vector, index])
        })
    }

    /// `extractelement (gep a, b), i --> gep a[i], b[i]`, and a look through `insertelement`.
    fn expression_lane(&self, depth: u32, expr: &ConstantExpr, index: Value) -> Option<Value> {
        let context = &*self.context;
        let number = |index| context.as_int(index).and_then(Int::to_u64);
        let (wanted, lane_of) =
            (number(index)?, |vector| self.extract_within(depth, vector, index));
        match (expr.opcode, &*expr.operands) {
            (Opcode::InsertElement, &[vector, lane, changed]) => {
                Some(if number(changed)? == wanted { lane } else { lane_of(vector) })
            }
            (Opcode::Gep, operands) => {
                let is_vector = |value| context.is_vector(self.constant_type(value));
                let scalars: Vec<Value> = operands
                    .iter()
                    .map(|&it| if is_vector(it) { lane_of(it) } else { it })
                    .collect();
                self.constant_gep(expr.indexed?, expr.flags, &scalars, expr.in_range.clone())
            }
            _ => None,
        }
    }

    /// An `insertelement` of constants.
    pub fn constant_insert_element(&self, vector: Value, lane: Value, index: Value) -> Value {
        let (context, ty) = (&*self.context, self.constant_type(vector));
        if context.is_zero(vector) && context.is_zero(lane) && !context.is_undef_or_poison(index) {
            return vector;
        } else if self.misses_lanes(ty, index) {
            return context.poison(ty);
        }
        let folded = context.as_int(index).and_then(Int::to_u64).and_then(|changed| {
            self.vector_of(ty, |at| Some(if at == changed { lane } else { self.lane(vector, at) }))
        });
        folded.unwrap_or_else(|| {
            self.unfolded(ty, Opcode::InsertElement, Flags::empty(), &[vector, lane, index])
        })
    }

    fn lane(&self, vector: Value, index: u64) -> Value {
        self.constant_extract_element(vector, self.context.int(Int::new(32, index)))
    }

    /// A `shufflevector` of constants; `lanes` is `mask` as a [`Detail::Mask`] has it.
    pub fn constant_shuffle(&self, left: Value, right: Value, mask: Value, lanes: &[u32]) -> Value {
        let (context, source) = (&*self.context, self.constant_type(left));
        let ty = context.with_scalar(self.constant_type(mask), context.scalar(source));
        if lanes.iter().all(|&lane| lane == Detail::POISON_LANE) {
            return context.poison(ty);
        }
        if lanes.iter().all(|&lane| lane == 0) {
            let inserted = context.as_expr(left).and_then(|expr| match *expr.operands {
                [_, lane, index] if expr.opcode == Opcode::InsertElement => {
                    context.is_zero(index).then_some(lane)
                }
                _ => None,
            });
            return context.splat(ty, inserted.unwrap_or_else(|| self.lane(left, 0)));
        }
        let folded = context.fixed_lanes(source).and_then(|count| {
            self.vector_of(ty, |index| {
                Some(match lanes[index as usize] {
                    Detail::POISON_LANE => context.undef(context.scalar(ty)),
                    lane if lane < count => self.lane(left, lane.into()),
                    lane => self.lane(right, (lane - count).into()),
                })
            })
        });
        folded.unwrap_or_else(|| {
            self.unfolded(ty, Opcode::ShuffleVector, Flags::empty(), &[left, right, mask])
        })
    }
}
