//! Finds the expression of a value.

use foldwright_ir::{Detail, Flags, Op, Opcode, Value};
use foldwright_num::{Int, IntPredicate};

use super::{Evolution, Expr, ExprKind, VALUE_DEPTH, Wrap};
use crate::analysis::{Gep, Step};

/// Wider integers have no expression, since each step on them would be costly.
const WIDEST: u32 = 512;

impl Evolution<'_, '_> {
    /// The expression of an integer or a pointer.
    pub fn of(&mut self, value: Value) -> Option<Expr> {
        if let Some(&expr) = self.values.get(&value) {
            return Some(expr);
        }
        let ty = self.body.ty(value);
        if !ty.is_pointer() && ty.int_width()? > WIDEST {
            return None;
        }
        if let Some(number) = self.scope.context.as_int(value) {
            return Some(self.constant(number.clone()));
        }
        let found = self.nested(VALUE_DEPTH, |this| {
            let form = this.closed_form(value).filter(|&expr| !this.is_too_large(expr));
            let expr = form.unwrap_or_else(|| this.unknown(value));
            this.values.insert(value, expr);
            Some(expr)
        });
        Some(found.unwrap_or_else(|| self.unknown(value)))
    }

    /// The expression of an integer, or of a pointer's address.
    pub(super) fn integer_of(&mut self, value: Value) -> Option<Expr> {
        let expr = self.of(value)?;
        self.as_integer(expr)
    }

    fn closed_form(&mut self, value: Value) -> Option<Expr> {
        let body = self.body;
        let op = body.defining_op(value);
        if op.is_some_and(|op| !self.dominators.is_reachable(body.block_of(op))) {
            return None;
        }
        if let Some(gep) = self.scope.as_gep(body, value) {
            let (base, offset) = (self.of(gep.base)?, self.gep_offset(gep)?);
            let is_forward = gep.flags.contains(Flags::NUW)
                || gep.flags.contains(Flags::NUSW) && self.is_non_negative(offset);
            let wrap = if is_forward { Wrap::NUW } else { Wrap::empty() };
            return Some(self.combine(ExprKind::Add, [base, offset], op, wrap));
        }
        if let Some(pointer) = self.scope.cast_source(body, value, Opcode::PtrToInt) {
            let address = self.integer_of(pointer)?;
            return Some(self.resize(address, body.ty(value).int_width()?));
        }
        let op = op?;
        match (body.opcode(op), body.inputs(op)) {
            (Opcode::Phi, _) => self.phi_form(op),
            (Opcode::Select, &[condition, if_true, if_false]) => {
                self.choice_form(condition, [if_true, if_false])
            }
            (Opcode::Trunc | Opcode::ZExt | Opcode::SExt, &[source]) => self.cast_form(op, source),
            (Opcode::Bitcast, &[source]) if body.ty(source) == body.ty(value) => self.of(source),
            (Opcode::ExtractValue, _) => {
                let (opcode, _, operands) = self.checked_arithmetic(value, 0)?;
                self.binary_form(op, opcode, operands)
            }
            (Opcode::Call | Opcode::Invoke, _) => {
                let argument = self.scope.returned_argument(body, op);
                self.of(argument.filter(|&it| body.ty(it) == body.ty(value))?)
            }
            (opcode, &[left, right]) => self.binary_form(op, opcode, [left, right]),
            _ => None,
        }
    }

    /// If `value` is this field of a `with.overflow` call: its operation, whether that is signed,
    /// and its operands.
    pub(super) fn checked_arithmetic(
        &self,
        value: Value,
        field: u32,
    ) -> Option<(Opcode, bool, [Value; 2])> {
        let extract = self.body.defined_by(value, Opcode::ExtractValue)?;
        let Detail::Indices(path) = self.body.detail(extract) else { return None };
        let call = self.body.defining_op(self.body.operand(extract, 0))?;
        let (opcode, signed) = self.body.opcode(call).checked_arithmetic()?;
        (self.scope.context.indices(path) == [field])
            .then(|| (opcode, signed, self.body.leading_operands(call)))
    }

    /// The bytes that a `getelementptr` adds.
    pub(super) fn gep_offset(&mut self, gep: Gep<'_>) -> Option<Expr> {
        let scope = self.scope;
        let width = scope.index_width(self.body.ty(gep.base));
        let bytes = |count: u64| Int::new(64, count).zext_or_trunc(width);
        let mut total = self.constant(Int::zero(width));
        for step in scope.gep_steps(gep) {
            let term = match step {
                Step::Field(offset) => self.constant(bytes(offset)),
                Step::Scaled { index, stride, .. } => {
                    let index = self.converted(index, width, true)?;
                    self.scale(index, bytes(stride))
                }
                Step::Scalable { .. } => return None,
            };
            total = self.add(total, term);
        }
        Some(total)
    }

    fn cast_form(&mut self, cast: Op, source: Value) -> Option<Expr> {
        let width = self.body.result_type(cast).int_width()?;
        let signed = self.body.opcode(cast) == Opcode::SExt;
        // `sext (sub nsw x, y)` --> `sext x - sext y`
        if let Some(difference) = self.body.defined_by(source, Opcode::Sub)
            && signed
            && self.body.flags(difference).contains(Flags::NSW)
        {
            let [left, right] = self.body.leading_operands(difference);
            let (left, right) =
                (self.converted(left, width, true)?, self.converted(right, width, true)?);
            return Some(self.subtract(left, right));
        }
        let converted = self.converted(source, width, signed)?;
        if self.body.flags(cast).contains(Flags::NNEG) && self.loop_of(converted).is_none() {
            return Some(self.extend_by_promise(source, width, true).unwrap_or(converted));
        }
        Some(converted)
    }

    /// The expression of an integer value at another width.
    pub(crate) fn converted(&mut self, value: Value, width: u32, signed: bool) -> Option<Expr> {
        let expr = self.of(value)?;
        let converted = self.convert(expr, width, signed);
        if self.width(expr) >= width || self.loop_of(converted).is_some() {
            return Some(converted);
        }
        Some(self.extend_by_promise(value, width, signed).unwrap_or(converted))
    }

    fn binary_form(&mut self, op: Op, opcode: Opcode, values: [Value; 2]) -> Option<Expr> {
        use Opcode::*;
        let flags = self.body.flags(op);
        let is_bit = self.body.ty(values[0]).int_width()? == 1;
        let constant = self.scope.context.as_int(values[1]);
        let has_form = match opcode {
            Add | Sub | Mul | UDiv | URem | SDiv | SRem => true,
            UMin | UMax | SMin | SMax | Abs | USubSat | UAddSat => true,
            And | Xor => is_bit || constant.is_some(),
            Or => is_bit || flags.contains(Flags::DISJOINT),
            Shl | LShr | AShr => constant.is_some_and(|it| it.to_u32_saturating() < it.width()),
            _ => false,
        };
        if !has_form {
            return None;
        }
        let (left, right) = (self.of(values[0])?, self.of(values[1])?);
        let (width, wrap) = (self.width(left), Wrap::stated_by(flags));
        let amount = constant.map_or(0, Int::to_u32_saturating);
        Some(match opcode {
            Or if is_bit => self.min_max(ExprKind::UMax, left, right),
            And if is_bit => self.min_max(ExprKind::UMin, left, right),
            Xor if is_bit => self.add(left, right),
            Add | Or => self.combine(ExprKind::Add, [left, right], Some(op), wrap),
            Sub => {
                let negated = self.negate(right);
                let keeps_sign = !self.range(right, true).contains(&Int::signed_min(width));
                let wrap = if keeps_sign { wrap & Wrap::NSW } else { Wrap::empty() };
                self.combine(ExprKind::Add, [left, negated], Some(op), wrap)
            }
            Mul => self.combine(ExprKind::Mul, [left, right], Some(op), wrap),
            Shl => {
                let factor = self.constant(Int::bit(width, amount));
                let wrap = if amount + 1 < width { wrap } else { wrap & Wrap::NUW };
                self.combine(ExprKind::Mul, [left, factor], Some(op), wrap)
            }
            LShr => self.divide(left, Int::bit(width, amount)),
            AShr => self.signed_shift_form(values[0], amount)?,
            SDiv | SRem if !self.is_non_negative(left) || !self.is_non_negative(right) => {
                return None;
            }
            UDiv | SDiv => self.udiv(left, right),
            URem | SRem => self.urem(left, right),
            And => self.mask_form(values[0], constant?)?,
            Xor if constant?.is_all_ones() => self.complement(left),
            Xor if constant?.is_signed_min() => self.add(left, right),
            _ => self.intrinsic_form(opcode, left, right)?,
        })
    }

    fn intrinsic_form(&mut self, opcode: Opcode, left: Expr, right: Expr) -> Option<Expr> {
        Some(match opcode {
            Opcode::UMin => self.min_max(ExprKind::UMin, left, right),
            Opcode::UMax => self.min_max(ExprKind::UMax, left, right),
            Opcode::SMin => self.min_max(ExprKind::SMin, left, right),
            Opcode::SMax => self.min_max(ExprKind::SMax, left, right),
            Opcode::Abs => {
                let negated = self.negate(left);
                self.min_max(ExprKind::SMax, left, negated)
            }
            Opcode::USubSat => {
                let taken = self.min_max(ExprKind::UMin, left, right);
                self.subtract(left, taken)
            }
            Opcode::UAddSat => {
                let room = self.complement(right);
                let kept = self.min_max(ExprKind::UMin, left, room);
                self.add(kept, right)
            }
            _ => return None,
        })
    }

    /// `and x, 0b1100` --> `4 * zext (trunc (x /u 4) to i2)`
    fn mask_form(&mut self, source: Value, mask: &Int) -> Option<Expr> {
        if mask.is_zero() {
            return Some(self.constant(mask.clone()));
        }
        let (width, low) = (mask.width(), mask.trailing_zeros());
        let count = width - mask.leading_zeros() - low;
        let holes = &Int::low_bits(width, count).shl(low) ^ mask;
        if !holes.is_zero() && !holes.is_subset_of(&self.facts().known_bits(source).zero) {
            return None;
        }
        let whole = self.of(source)?;
        // The bits that a constant factor loses on the way down are masked off anyway.
        let (factor, rest) = self.split_factor(whole);
        let cancelled = factor.trailing_zeros().min(low);
        let reduced = if cancelled > 0 { self.scale(rest, factor.lshr(cancelled)) } else { whole };
        let shifted = self.divide(reduced, Int::bit(width, low - cancelled));
        let field = self.low_bits(shifted, count);
        Some(self.scale(field, Int::bit(width, low)))
    }

    /// `ashr (shl x, 24), 24` --> `sext (trunc x to i8)`
    fn signed_shift_form(&mut self, source: Value, amount: u32) -> Option<Expr> {
        let width = self.body.ty(source).int_width()?;
        let (value, shift) = match self.facts().with_constant(source, Opcode::Add) {
            Some((inner, addend)) => (inner, addend.lshr(amount)),
            None => (source, Int::zero(width)),
        };
        let (inner, raised) = self.facts().with_constant(value, Opcode::Shl)?;
        let raised = Some(raised.to_u32_saturating()).filter(|it| (amount..width).contains(it))?;
        let (inner, shift) = (self.of(inner)?, self.constant(shift));
        let scaled = self.scale(inner, Int::bit(width, raised - amount));
        let total = self.add(scaled, shift);
        let narrow = self.truncate(total, width - amount);
        Some(self.sign_extend(narrow, width))
    }

    /// The expression of a choice between two values, if it is a minimum or a maximum.
    pub(super) fn choice_form(&mut self, condition: Value, arms: [Value; 2]) -> Option<Expr> {
        if let Some(truth) = self.scope.context.as_int(condition) {
            return self.of(arms[usize::from(truth.is_zero())]);
        }
        let width = self.body.ty(arms[0]).int_width()?;
        let ordered = self.compared_choice(condition, arms, width);
        if ordered.is_some() || width != 1 {
            return ordered;
        }
        // `c ? x : k` --> `k + (c umin_seq (x - k))`
        let fixed = arms.iter().rposition(|&arm| self.scope.context.as_int(arm).is_some())?;
        let (mut chosen, base) = (self.of(condition)?, self.of(arms[fixed])?);
        if fixed == 0 {
            chosen = self.complement(chosen);
        }
        let other = self.of(arms[1 - fixed])?;
        let change = self.subtract(other, base);
        let applied = self.min_max(ExprKind::SequentialUMin, chosen, change);
        Some(self.add(base, applied))
    }

    fn compared_choice(&mut self, condition: Value, arms: [Value; 2], width: u32) -> Option<Expr> {
        let compare = self.body.defined_by(condition, Opcode::ICmp)?;
        let (predicate, [left, right]) =
            (self.body.int_predicate(compare)?, self.body.leading_operands(compare));
        let (left, right) = (self.integer_of(left)?, self.integer_of(right)?);
        if self.width(left) > width {
            return None;
        }
        let [left, right] = [left, right].map(|it| self.extend(it, width, predicate.is_signed()));
        let (if_true, if_false) = (self.of(arms[0])?, self.of(arms[1])?);
        if predicate.is_equality() {
            // `x == 0 ? 1 + y : x + y` --> `(x umax 1) + y`
            let (at_zero, other) = if predicate == IntPredicate::Eq {
                (if_true, if_false)
            } else {
                (if_false, if_true)
            };
            let rest = self.subtract(other, left);
            let least = self.subtract(at_zero, rest);
            if !self.is_zero(right) || self.as_constant(least)?.active_bits() > 1 {
                return None;
            }
            let greater = self.min_max(ExprKind::UMax, left, least);
            return Some(self.add(greater, rest));
        }
        // `x > y ? x + z : y + z` --> `max(x, y) + z`
        for (order, first, second) in [(predicate, left, right), (predicate.swapped(), right, left)]
        {
            let rest = self.subtract(if_true, first);
            if rest == self.subtract(if_false, second) {
                let picked = self.min_max(ExprKind::picking(order)?, left, right);
                return Some(self.add(picked, rest));
            }
        }
        None
    }
}
