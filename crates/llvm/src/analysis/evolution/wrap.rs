//! Finds out that expressions do not wrap.
//!
//! A flag on an instruction says only that its result would be poison. An expression is shared by
//! all the values that compute it, so it takes the flag only if that poison would be undefined
//! behaviour wherever the expression's operands are defined.

use foldwright_ir::{Flags, Op};
use foldwright_num::{Int, IntPredicate, Overflow};

use super::exprs::Operands;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, Wrap};
use crate::analysis::Loop;

impl Wrap {
    /// What the flags of an instruction promise of its result.
    pub(super) fn stated_by(flags: Flags) -> Self {
        let mut wrap = Self::empty();
        wrap.set(Self::NUW, flags.intersects(Flags::NUW | Flags::DISJOINT));
        wrap.set(Self::NSW, flags.intersects(Flags::NSW | Flags::DISJOINT));
        wrap
    }
}

impl Evolution<'_, '_> {
    /// The sum or the product that `op` computes, with as much of `stated` as may move to it.
    pub(super) fn combine(
        &mut self,
        kind: ExprKind,
        operands: [Expr; 2],
        op: Option<Op>,
        stated: Wrap,
    ) -> Expr {
        let is_sum = kind == ExprKind::Add;
        let result = if is_sum { self.sum(&operands) } else { self.product(&operands) };
        if self.wrap(result).contains(stated) || !op.is_some_and(|it| self.is_binding(it, operands))
        {
            return result;
        }
        self.add_wrap_if_made_of(result, kind, &operands, stated);
        // A recurrence that does not wrap, moved or scaled without wrapping on any trip.
        for [moving, fixed] in [operands, [operands[1], operands[0]]] {
            if let Some((_, step, own)) = self.as_affine(moving)
                && self.loop_of(result) == Some(own)
                && self.is_available_at_entry(fixed, own)
            {
                let mut kept = stated & self.wrap(moving);
                if !is_sum {
                    let overflow = self.range(step, true).smul_overflow(&self.range(fixed, true));
                    kept.set(Wrap::NSW, kept.contains(Wrap::NSW) && overflow == Overflow::Never);
                }
                self.exprs.add_wrap(result, kept);
            }
        }
        result
    }

    /// Records `wrap` if simplifying has left `expr` as just this operation on these operands.
    pub(super) fn add_wrap_if_made_of(
        &mut self,
        expr: Expr,
        kind: ExprKind,
        operands: &[Expr],
        wrap: Wrap,
    ) {
        let mut operands = Operands::from_slice(operands);
        if !matches!(kind, ExprKind::Recurrence(_)) {
            self.sort(&mut operands);
        }
        if *self.kind(expr) == kind && self.operands(expr) == operands.as_slice() {
            self.exprs.add_wrap(expr, wrap);
        }
    }

    /// Whether `op` runs whenever the operands are defined, and must not give poison.
    fn is_binding(&mut self, op: Op, operands: [Expr; 2]) -> bool {
        let body = self.body;
        let starts = operands.map(|operand| self.scope_start(operand));
        let start = self.latest(starts.into_iter().flatten()).or(body.first_op(body.entry()));
        // A path that enters a loop says nothing of a recurrence's later trips, but then the
        // recurrence's own header is the later start.
        start.is_some_and(|start| self.surely_reaches(start, op))
            && self.inputs_are_plain(op, operands)
            && self.poison_traps(body.result(op)).iter().any(|&it| self.surely_reaches(op, it))
    }

    /// Whether no operand is read outside the loop that it varies in, where `op` sees only the
    /// last of its values.
    fn inputs_are_plain(&self, op: Op, operands: [Expr; 2]) -> bool {
        let block = self.body.block_of(op);
        let is_past = |part| self.loop_of(part).is_some_and(|it| !self.forest.contains(it, block));
        !operands.iter().any(|&operand| self.any_part(operand, &is_past))
    }

    /// The first operation that runs once all of an expression is defined, unless that is always.
    fn scope_start(&self, expr: Expr) -> Option<Op> {
        match *self.kind(expr) {
            ExprKind::Unknown(value) => {
                let op = self.body.defining_op(value)?;
                Some(self.body.next_op(op).unwrap_or(op))
            }
            ExprKind::Recurrence(own) => self.body.first_non_phi(self.forest.header(own)),
            _ => self.latest(self.operands(expr).iter().filter_map(|&it| self.scope_start(it))),
        }
    }

    fn latest(&self, ops: impl Iterator<Item = Op>) -> Option<Op> {
        ops.max_by_key(|&op| {
            (self.dominators.depth(self.body.block_of(op)), self.body.program_order(op))
        })
    }

    /// Whether an expression can be shown not to wrap in these ways.
    pub fn cannot_wrap(&mut self, expr: Expr, wrap: Wrap) -> bool {
        let epoch = self.epoch_of(expr);
        if !self.wrap(expr).contains(wrap) && self.wrap_epochs.get(&(expr, wrap)) != Some(&epoch) {
            self.nested(EXPR_DEPTH, |this| {
                if this.open_phis == 0 {
                    this.wrap_epochs.insert((expr, wrap), epoch);
                }
                this.infer_wrap(expr, wrap);
                Some(())
            });
        }
        self.wrap(expr).contains(wrap)
    }

    fn infer_wrap(&mut self, expr: Expr, wanted: Wrap) {
        let operands = self.parts(expr);
        let found = match (self.kind(expr).clone(), self.as_affine(expr)) {
            (_, Some((start, step, own))) => self.wrap_from_count(start, step, own),
            (kind @ (ExprKind::Add | ExprKind::Mul), _) => self.wrap_from_ranges(&kind, &operands),
            _ => return,
        };
        self.exprs.add_wrap(expr, found);
        if (wanted - self.wrap(expr)).contains(Wrap::NUW)
            && operands.iter().all(|&it| self.is_non_negative(it))
            && self.cannot_wrap(expr, Wrap::NSW)
        {
            self.exprs.add_wrap(expr, Wrap::NUW);
        }
        if let Some((_, step, own)) = self.as_affine(expr) {
            // Any of the other three keeps a recurrence from coming round.
            let useful = if wanted.contains(Wrap::NW) { Wrap::all() - Wrap::NW } else { wanted };
            for flag in useful {
                if !self.wrap(expr).contains(wanted)
                    && self.has_room_at_latch(expr, step, own, flag)
                {
                    self.exprs.add_wrap(expr, flag);
                }
            }
        }
    }

    fn wrap_from_ranges(&mut self, kind: &ExprKind, operands: &[Expr]) -> Wrap {
        let &[left, right] = operands else { return Wrap::empty() };
        if self.as_constant(left).is_none() {
            return Wrap::empty();
        }
        let unsigned = (self.range(left, false), self.range(right, false));
        let signed = (self.range(left, true), self.range(right, true));
        let (unsigned, signed) = match kind {
            ExprKind::Add => {
                (unsigned.0.uadd_overflow(&unsigned.1), signed.0.sadd_overflow(&signed.1))
            }
            _ => (unsigned.0.umul_overflow(&unsigned.1), signed.0.smul_overflow(&signed.1)),
        };
        let mut wrap = Wrap::empty();
        wrap.set(Wrap::NUW, unsigned == Overflow::Never);
        wrap.set(Wrap::NSW, signed == Overflow::Never);
        wrap
    }

    /// The loop ends before the recurrence has gone far enough to wrap.
    fn wrap_from_count(&mut self, start: Expr, step: Expr, own: Loop) -> Wrap {
        let width = self.width(start);
        let most = self.count(own).constant_max.filter(|most| most.active_bits() <= width);
        let Some(most) = most.map(|most| most.zext_or_trunc(width)) else { return Wrap::empty() };
        let guards = self.guards_at(self.forest.header(own));
        let travel =
            |stride: Int| Some(stride.umul_overflow(&most)).filter(|it| !it.1).map(|it| it.0);
        let (zero, (least, greatest)) =
            (Int::zero(width), self.range_under(step, true, guards).signed_bounds());
        let signed_travel = travel(-&least.smin(&zero)).zip(travel(greatest.smax(&zero)));
        let unsigned_travel = travel(self.range_under(step, false, guards).unsigned_max());
        // Each start, as a distance from the least value of its order.
        let unsigned = self.range_under(start, false, guards).unsigned_bounds();
        let signed =
            self.range_under(start, true, guards).offset(&Int::signed_min(width)).unsigned_bounds();
        let fits = |(first, last): &(Int, Int), travel: Option<&(Int, Int)>| {
            travel.is_some_and(|(down, up)| down.ule(first) && !last.uadd_overflow(up).1)
        };
        let mut wrap = Wrap::empty();
        wrap.set(Wrap::NUW, fits(&unsigned, unsigned_travel.map(|up| (zero, up)).as_ref()));
        wrap.set(Wrap::NSW, fits(&signed, signed_travel.as_ref()));
        wrap.set(Wrap::NUSW, fits(&unsigned, signed_travel.as_ref()));
        wrap.set(Wrap::NW, signed_travel.is_some());
        wrap
    }

    /// Whether the back edge is taken only while there is room for another step.
    fn has_room_at_latch(&mut self, recurrence: Expr, step: Expr, own: Loop, wrap: Wrap) -> bool {
        self.room_for_step(step, wrap).is_some_and(|(predicate, limit)| {
            self.is_known_at_latch(predicate, recurrence, limit, own)
                || self.holds_by_induction(predicate, recurrence, limit)
        })
    }

    /// A comparison with a constant, under which adding `step` does not wrap in the given way.
    fn room_for_step(&mut self, step: Expr, wrap: Wrap) -> Option<(IntPredicate, Expr)> {
        let width = self.width(step);
        let (least, greatest) = self.range(step, true).signed_bounds();
        let (predicate, limit) = if wrap == Wrap::NUW {
            (IntPredicate::Ule, !&self.range(step, false).unsigned_max())
        } else if wrap == Wrap::NSW && !least.is_negative() {
            (IntPredicate::Sle, &Int::signed_max(width) - &greatest)
        } else if !greatest.is_negative() {
            return None;
        } else if wrap == Wrap::NSW {
            (IntPredicate::Sge, &Int::signed_min(width) - &least)
        } else {
            (IntPredicate::Uge, -&least)
        };
        Some((predicate, self.constant(limit)))
    }

    /// For a start of the form `x + step`, `x`, if that addition does not wrap on entry.
    pub(super) fn before_first_step(
        &mut self,
        start: Expr,
        step: Expr,
        own: Loop,
        wrap: Wrap,
    ) -> Option<Expr> {
        if *self.kind(start) != ExprKind::Add || !self.operands(start).contains(&step) {
            return None;
        }
        let earlier = self.subtract(start, step);
        let (predicate, limit) = self.room_for_step(step, wrap).filter(|_| wrap != Wrap::NUSW)?;
        self.is_known_at(predicate, earlier, limit, self.forest.header(own)).then_some(earlier)
    }
}
