//! Addresses, their differences and their comparisons, where the result is a value that exists.

use foldwright_ir::{Body, ConstantExpr, Detail, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::Facts;

use crate::Scope;
use crate::analysis::{Address, Gep, Step};
use crate::module::{AttributeKind, Global, GlobalKind, UnnamedAddress};

/// How deep in casts and sums a constant address is looked for.
const DEEPEST_EXPRESSION: u32 = 4;

/// `gep(p, 0) --> p`, `gep(C, C) --> C` and `gep(p, q - p) --> q`
pub(super) fn known_address(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    scope.simplify_gep(facts.body, op)
}

/// `ptrtoint(p + A) - ptrtoint(p + B) --> A - B`
pub(super) fn known_distance(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let [left, right] = facts.body.leading_operands(op);
    scope.constant_distance(facts.body, left, right)
}

/// `ptrtoint(inttoptr x) --> x`. The other way round is no identity: the pointer that is made may
/// reach objects which the first may not.
pub(super) fn pointer_round_trip(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, ty) = (facts.body, facts.body.result_type(op));
    let source = body.operand(op, 0);
    scope.number_behind(body, source, ty).or_else(|| {
        // `ptrtoint(p + (x - ptrtoint p))` --> `x`
        let gep = scope
            .as_gep(body, source)
            .filter(|it| it.indexed == Type::I8 && it.indices.len() == 1)?;
        let [number, own] = facts.operands_of(gep.indices[0], Opcode::Sub)?;
        let is_whole = Some(ty) == scope.pointer_sized(body.ty(source))
            && facts.width(number) == Some(scope.index_width(body.ty(source)));
        (is_whole
            && body.ty(number) == ty
            && scope.cast_source(body, own, Opcode::PtrToInt) == Some(gep.base))
        .then_some(number)
    })
}

/// An instruction on a constant that only the linker knows becomes a constant expression.
pub(super) fn constant_expression(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let body = facts.body;
    scope.as_constant_expression(
        body,
        NewOp::new(body.opcode(op), body.operands(op)),
        body.result_type(op),
    )
}

/// `p + 1 == p + 2 --> false`, and `@a == @b --> false`
pub(super) fn compared_addresses(scope: Scope<'_>, facts: &Facts<'_>, op: Op) -> Option<Value> {
    let (body, operands) = (facts.body, facts.body.leading_operands(op));
    let whole_address = |number| {
        let pointer = scope.cast_source(body, number, Opcode::PtrToInt)?;
        (scope.pointer_sized(body.ty(pointer)) == Some(body.ty(number))).then_some(pointer)
    };
    let [left, right] = operands.map(|it| whole_address(it).unwrap_or(it));
    let predicate = body
        .int_predicate(op)
        .filter(|_| body.ty(left).is_pointer() && body.ty(left) == body.ty(right))?;
    scope.compare_addresses(body, predicate, left, right).map(Value::from)
}

impl Scope<'_> {
    fn simplify_gep(&self, body: &Body, op: Op) -> Option<Value> {
        let (gep, ty) = (self.as_gep(body, body.result(op))?, body.result_type(op));
        if body.operands(op).iter().all(|operand| operand.is_constant()) {
            let constant =
                self.module.constant_gep(gep.indexed, gep.flags, body.operands(op), None)?;
            return Some(self.canonical_constant(body, constant));
        }
        if body.operands(op).iter().any(|&operand| self.context.is_poison(operand)) {
            return Some(self.context.poison(ty));
        }
        if self.context.is_undef(gep.base) {
            return Some(self.context.undef(ty));
        }
        if body.ty(gep.base) != ty {
            return None;
        }
        let adds_nothing = |step| self.step_offset(step) == Some(0);
        if self.gep_steps(gep).all(adds_nothing) { Some(gep.base) } else { self.far_end(body, gep) }
    }

    /// The `q` of `gep(p, q - p)`, if both are in one object.
    fn far_end(&self, body: &Body, gep: Gep<'_>) -> Option<Value> {
        let &[index] = gep.indices else { return None };
        body.defining_op(index)?;
        let Step::Scaled { stride, .. } = self.gep_steps(gep).next()? else { return None };
        let distance = if stride == 1 { index } else { self.exact_dividend(body, index, stride)? };
        let [far, near] =
            self.subtracted_pointers(body, body.defined_by(distance, Opcode::Sub)?)?;
        let [one, other] = [far, near].map(|it| self.underlying_object(body, it));
        (near == gep.base
            && one == other
            && body.ty(distance) == self.module.index_type(body.ty(near)))
        .then_some(far)
    }

    /// The `x` of an exact division of `x` by `divisor`.
    pub(crate) fn exact_dividend(&self, body: &Body, value: Value, divisor: u64) -> Option<Value> {
        let op = body.defining_op(value).filter(|&op| body.flags(op).contains(Flags::EXACT))?;
        let amount =
            self.splat_int(body.operand(op, 1)).filter(|it| !it.is_negative())?.to_u64()?;
        let found = match body.opcode(op) {
            Opcode::AShr | Opcode::LShr => 1u64.checked_shl(amount.try_into().ok()?)?,
            _ => amount,
        };
        (found == divisor).then(|| body.operand(op, 0))
    }

    /// The pointer whose address `value` is, in no more bits than an offset from it has.
    pub(crate) fn pointer_behind(&self, body: &Body, value: Value) -> Option<Value> {
        let whole = self.cast_source(body, value, Opcode::Trunc).unwrap_or(value);
        let pointer = (self.cast_source(body, whole, Opcode::PtrToInt))
            .or_else(|| self.cast_source(body, whole, Opcode::PtrToAddr))?;
        let ty = Some(body.ty(pointer)).filter(|ty| ty.is_pointer())?;
        (body.ty(value).int_width()? <= self.index_width(ty)).then_some(pointer)
    }

    /// The two pointers, of one type, whose addresses a `sub` takes.
    pub(crate) fn subtracted_pointers(&self, body: &Body, sub: Op) -> Option<[Value; 2]> {
        let [left, right] = body.leading_operands(sub);
        let pointers = [self.pointer_behind(body, left)?, self.pointer_behind(body, right)?];
        (body.ty(pointers[0]) == body.ty(pointers[1])).then_some(pointers)
    }

    fn constant_distance(&self, body: &Body, left: Value, right: Value) -> Option<Value> {
        let one = self.strip_constant_offsets(body, self.pointer_behind(body, left)?);
        let other = self.strip_constant_offsets(body, self.pointer_behind(body, right)?);
        (one.base == other.base)
            .then(|| self.context.int_of(body.ty(left), one.offset.wrapping_sub(other.offset)))
    }

    /// The integer type, or vector of it, that has all the bits of a pointer type, if those are
    /// all that there is to it.
    pub(crate) fn pointer_sized(&self, pointer: Type) -> Option<Type> {
        let (layout, space) =
            (&self.module.data_layout, self.context.scalar(pointer).address_space()?);
        (!layout.is_non_integral(space))
            .then(|| self.context.with_scalar(pointer, Type::int(layout.pointer_bits(space))))
    }

    /// What `ptrtoint` to `ty` makes of a pointer that was made from a number.
    fn number_behind(&self, body: &Body, source: Value, ty: Type) -> Option<Value> {
        let number = self.cast_source(body, source, Opcode::IntToPtr)?;
        let pointer_bits = self.context.lane_width(self.pointer_sized(body.ty(source))?)?;
        let width = self.context.lane_width(ty)?;
        match self.context.as_int(number) {
            Some(number) => {
                Some(self.context.int(number.zext_or_trunc(pointer_bits).zext_or_trunc(width)))
            }
            None => (body.ty(number) == ty && width <= pointer_bits).then_some(number),
        }
    }

    /// Compares two addresses in one object, in different objects, or that are plain numbers.
    fn compare_addresses(
        &self,
        body: &Body,
        predicate: IntPredicate,
        left: Value,
        right: Value,
    ) -> Option<bool> {
        if let Some((left, right)) =
            self.numeric_address(body, left).zip(self.numeric_address(body, right))
        {
            return Some(predicate.holds(&left, &right));
        }
        let [one, other] = [left, right].map(|it| self.compared_address(body, it));
        if one.base == other.base {
            let is_ordered =
                predicate.is_unsigned() && (one.flags & other.flags).contains(Flags::INBOUNDS);
            return (predicate.is_equality() || is_ordered || one.offset == other.offset)
                .then(|| predicate.accepts(one.offset.cmp(&other.offset)));
        }
        (predicate.is_equality() && self.are_apart(body, one, other)?)
            .then_some(predicate == IntPredicate::Ne)
    }

    /// A pointer as an offset from another that has the same bits, if not the same provenance.
    fn compared_address(&self, body: &Body, pointer: Value) -> Address {
        let near = self.strip_constant_offsets(body, pointer);
        let further = || {
            if let Some(call) = body.defined_by(near.base, Opcode::Call) {
                return Some((self.returned_argument(body, call)?, 0));
            }
            let sum =
                self.context.as_expr(self.cast_source(body, near.base, Opcode::IntToPtr)?)?;
            let &[address, step] = (sum.opcode == Opcode::Add).then_some(&*sum.operands)? else {
                return None;
            };
            let ty = body.ty(pointer);
            let is_whole = Some(body.ty(address)) == self.pointer_sized(ty)
                && body.ty(address) == self.module.index_type(ty);
            Some((
                self.pointer_behind(body, address).filter(|_| is_whole)?,
                self.context.as_int(step)?.to_i64()?,
            ))
        };
        let far =
            further().filter(|it| body.ty(it.0) == body.ty(pointer)).and_then(|(source, step)| {
                let far = self.strip_constant_offsets(body, source);
                let offset = self.wrap_offset(
                    body.ty(pointer),
                    far.offset.wrapping_add(step).wrapping_add(near.offset),
                )?;
                Some(Address { base: far.base, offset, flags: Flags::empty() })
            });
        far.unwrap_or(near)
    }

    /// Whether two addresses could be equal only if the storage of their bases overlapped.
    fn are_apart(&self, body: &Body, one: Address, other: Address) -> Option<bool> {
        let is_local = !one.base.is_constant() || !other.base.is_constant();
        let [first, second] = [one, other]
            .map(|it| self.own_storage(body, it.base, is_local).filter(|&size| size > 0));
        let (sizes, distance) = ([first?, second?], one.offset.checked_sub(other.offset)?);
        Some(distance.unsigned_abs() < sizes[usize::from(distance < 0)])
    }

    /// The number that a constant pointer is.
    fn numeric_address(&self, body: &Body, pointer: Value) -> Option<Int> {
        let width = self
            .pointer_sized(Some(pointer).filter(|it| it.is_constant()).map(|it| body.ty(it))?)?
            .int_width()?;
        if self.context.is_zero(pointer) {
            return Some(Int::zero(width));
        }
        Some(
            self.context
                .as_int(self.cast_source(body, pointer, Opcode::IntToPtr)?)?
                .zext_or_trunc(width),
        )
    }

    /// How many bytes at `base` no other variable or function can have, or no local variable.
    fn own_storage(&self, body: &Body, base: Value, against_local: bool) -> Option<u64> {
        let may_be_shared = |global: &Global| {
            global.linkage.is_interposable()
                || global.unnamed_address == Some(UnnamedAddress::Global)
        };
        match self.module.global_at(base) {
            Some(global) if may_be_shared(global) && !against_local => None,
            Some(global) if matches!(global.kind, GlobalKind::Function(_)) => Some(1),
            Some(_) => self.dereferenceable_bytes(body, base),
            None => match body.defined_by(base, Opcode::Alloca) {
                // A slot that is made later may take the place of one that a `stackrestore` freed.
                Some(slot) => self
                    .alloca_size(body, slot)
                    .filter(|_| body.placed_block(slot) == Some(body.entry())),
                None => self
                    .value_attribute(body, base, AttributeKind::ByVal)
                    .and_then(|_| self.object_size(body, base)),
            },
        }
    }

    /// The constant expression that does what `new` does, if there can be one.
    pub(crate) fn as_constant_expression(
        &self,
        body: &Body,
        new: NewOp<'_>,
        ty: Type,
    ) -> Option<Value> {
        use Opcode::{Add, AddrSpaceCast, IntToPtr, PtrToAddr, PtrToInt, Sub, Trunc, Xor};
        new.operands.iter().all(|operand| operand.is_constant()).then_some(())?;
        let constant = match (new.opcode, new.operands) {
            (PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast | Trunc, &[source]) => {
                self.module.constant_cast(new.opcode, source, ty)
            }
            (Add | Sub | Xor, &[left, right]) => {
                self.module.constant_binary(new.opcode, Flags::empty(), left, right)
            }
            (Opcode::Gep, operands) if let Detail::Gep(indexed) = new.detail => {
                return self.module.constant_gep(indexed, new.flags, operands, None);
            }
            _ => return None,
        };
        Some(self.canonical_constant(body, constant))
    }

    /// A constant with its addresses put as one offset in bytes, and what that settles folded.
    pub fn canonical_constant(&self, body: &Body, constant: Value) -> Value {
        self.canonical_expression(body, constant, DEEPEST_EXPRESSION).unwrap_or(constant)
    }

    fn canonical_expression(&self, body: &Body, constant: Value, depth: u32) -> Option<Value> {
        let (expr, ty) = (self.context.as_expr(constant)?, body.ty(constant));
        let depth = depth.checked_sub(1)?;
        let part = |it| self.canonical_expression(body, it, depth).unwrap_or(it);
        match (expr.opcode, &*expr.operands) {
            (Opcode::Gep, _) if ty.is_pointer() => self.canonical_address(body, constant),
            (opcode @ Opcode::PtrToInt, &[source]) => {
                let source = part(source);
                let simpler = self.number_behind(body, source, ty);
                Some(simpler.unwrap_or_else(|| self.module.constant_cast(opcode, source, ty)))
            }
            (opcode @ (Opcode::Add | Opcode::Sub | Opcode::Xor), &[left, right]) => {
                let [left, right] = [left, right].map(part);
                let distance =
                    self.constant_distance(body, left, right).filter(|_| opcode == Opcode::Sub);
                Some(distance.unwrap_or_else(|| {
                    self.module.constant_binary(opcode, expr.flags, left, right)
                }))
            }
            (opcode, &[source]) if opcode.is_cast() => {
                Some(self.module.constant_cast(opcode, part(source), ty))
            }
            _ => None,
        }
    }

    /// `gep(gep(@g, A), B) --> gep i8, @g, A + B`. The walk is as long as the constant's own text.
    fn canonical_address(&self, body: &Body, constant: Value) -> Option<Value> {
        let ty = body.ty(constant);
        let mut address = Address { base: constant, offset: 0, flags: Opcode::Gep.allowed_flags() };
        let (mut steps, mut in_range) = (0, None);
        while let Some(nearer) = self.strip_one_offset(body, address) {
            if let (None, Some(ConstantExpr { in_range: Some((start, end)), .. })) =
                (&in_range, self.context.as_expr(address.base))
            {
                let passed = Int::from_i64(start.width(), address.offset);
                in_range = Some((start - &passed, end - &passed));
            }
            (address, steps) = (nearer, steps + 1);
        }
        let Address { base, offset, mut flags } = Some(address).filter(|_| steps > 0)?;
        if let Some(number) =
            self.numeric_address(body, base).filter(|it| it.width() == self.index_width(ty))
        {
            let sum = &number + &Int::from_i64(number.width(), offset);
            return Some(self.module.constant_cast(Opcode::IntToPtr, self.context.int(sum), ty));
        }
        if steps > 1 {
            flags = flags.of_merged_steps();
        }
        let operands = [base, self.context.int_of(self.module.index_type(ty), offset)];
        self.module.constant_gep(
            Type::I8,
            self.inferred_flags(body, base, offset, flags),
            &operands,
            in_range,
        )
    }

    /// The flags of a step of `offset` bytes from `base`, with those that follow from the facts.
    pub(crate) fn inferred_flags(
        &self,
        body: &Body,
        base: Value,
        offset: i64,
        mut flags: Flags,
    ) -> Flags {
        let Ok(offset) = u64::try_from(offset) else { return flags };
        if !flags.contains(Flags::INBOUNDS)
            && self.dereferenceable_bytes(body, base) >= Some(offset)
        {
            flags |= Flags::WITHIN_OBJECT;
        }
        if flags.contains(Flags::NUSW) { flags | Flags::NUW } else { flags }
    }
}
