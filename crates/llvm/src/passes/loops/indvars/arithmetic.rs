//! Arithmetic on counters: flags that it has earned, and cheaper divisions.

use foldwright_ir::{Block, Detail, Flags, Op, Opcode, Value};
use foldwright_num::IntPredicate;

use super::Planner;
use super::plan::{Draft, Edit, Term};
use super::users::CounterUse;
use crate::analysis::evolution::Expr;

fn no_wrap(signed: bool) -> Flags {
    if signed { Flags::NSW } else { Flags::NUW }
}

impl Planner<'_, '_> {
    pub(super) fn simplify_arithmetic(&mut self, place: CounterUse) -> Option<()> {
        let user = place.user;
        match self.body.opcode(user) {
            Opcode::Add | Opcode::Sub | Opcode::Mul => self.strengthen_flags(user),
            Opcode::URem | Opcode::SRem => {
                self.shorten_remainder(place).or_else(|| self.drop_sign(user, Opcode::SRem))
            }
            Opcode::SDiv => self.drop_sign(user, Opcode::SDiv),
            Opcode::LShr | Opcode::UDiv => self.skip_lost_bits(place),
            Opcode::Shl => self.mark_exact_shifts(place),
            Opcode::UAddSat => self.drop_saturation(user, Opcode::Add, false),
            Opcode::SAddSat => self.drop_saturation(user, Opcode::Add, true),
            Opcode::USubSat => self.drop_saturation(user, Opcode::Sub, false),
            Opcode::SSubSat => self.drop_saturation(user, Opcode::Sub, true),
            _ => self.drop_overflow_check(user),
        }
    }

    /// Of the `wanted` wrap flags, those that this arithmetic on the first two operands of `op`
    /// keeps in `block`.
    fn flags_kept(&mut self, arithmetic: Opcode, op: Op, block: Block, wanted: Flags) -> Flags {
        let operands = self.body.leading_operands(op);
        let holds = |&flag: &Flags| {
            self.evolution.cannot_overflow(arithmetic, flag == Flags::NSW, operands, block)
        };
        (wanted & Flags::NO_WRAP).iter().filter(holds).collect()
    }

    /// Of the `wanted` flags, those by which an instruction in `block` would never give poison.
    pub(super) fn proved_flags(&mut self, op: Op, block: Block, wanted: Flags) -> Flags {
        match self.body.opcode(op) {
            opcode @ (Opcode::Add | Opcode::Sub | Opcode::Mul) => {
                self.flags_kept(opcode, op, block, wanted)
            }
            _ => Flags::empty(),
        }
    }

    /// `add i, 1` --> `add nuw nsw i, 1`
    fn strengthen_flags(&mut self, op: Op) -> Option<()> {
        let stated = self.body.flags(op);
        let flags = stated | self.proved_flags(op, self.body.block_of(op), !stated);
        (flags != stated).then(|| self.plan.annotate("counter_cannot_wrap", op, Edit::Flags(flags)))
    }

    /// The expressions of the first two operands, as they are where the instruction runs.
    pub(super) fn operand_exprs(&mut self, op: Op) -> Option<[Expr; 2]> {
        let block = self.body.block_of(op);
        let [left, right] = self.body.leading_operands(op).map(|operand| {
            let expr = self.evolution.of(operand)?;
            Some(self.evolution.seen_from(expr, block))
        });
        Some([left?, right?])
    }

    /// Drafts an instruction of this opcode on the first two operands of `op`.
    fn redraft(&mut self, op: Op, opcode: Opcode, flags: Flags) -> Term {
        let operands = self.body.leading_operands::<2>(op);
        let draft = Draft::new(opcode, &operands.map(Term::Old), self.body.ty(operands[0]), op);
        self.draft(draft.flags(flags))
    }

    fn replace_by_draft(&mut self, name: &'static str, op: Op, draft: Term) {
        self.plan.name(draft, self.body.result(op), "");
        self.plan.fold(name, op, Edit::Replace(draft));
    }

    /// `sdiv i, n` --> `udiv i, n`, and likewise `srem`, where neither operand is negative
    fn drop_sign(&mut self, op: Op, signed: Opcode) -> Option<()> {
        let operands = self.operand_exprs(op).filter(|_| self.body.opcode(op) == signed)?;
        operands.into_iter().all(|it| self.evolution.is_non_negative(it)).then(|| {
            let unsigned = if signed == Opcode::SDiv { Opcode::UDiv } else { Opcode::URem };
            let division = self.redraft(op, unsigned, self.body.flags(op));
            self.replace_by_draft("divide_without_sign", op, division);
        })
    }

    /// `i % n` --> `i` where `i < n`, and `i == n ? 0 : i` where `i <= n`
    fn shorten_remainder(&mut self, CounterUse { user, counter }: CounterUse) -> Option<()> {
        let [dividend, divisor] = self.body.leading_operands(user);
        let [left, right] = self.operand_exprs(user).filter(|_| dividend == counter)?;
        let signed = self.body.opcode(user) == Opcode::SRem;
        if signed && !self.evolution.is_non_negative(left) {
            return None;
        }
        let less = if signed { IntPredicate::Slt } else { IntPredicate::Ult };
        if self.evolution.is_known(less, left, right) {
            self.plan.fold("remainder_of_less", user, Edit::Replace(dividend.into()));
            return Some(());
        }
        let previous = self.evolution.offset(left, -1);
        self.evolution.is_known(less, previous, right).then(|| {
            let (ty, sides) = (self.body.ty(dividend), [dividend.into(), divisor.into()]);
            let wraps = self.draft(Draft::comparison(IntPredicate::Eq, sides, user));
            let arms = [wraps, self.scope.context.zero(ty).into(), dividend.into()];
            let choice = self.draft(Draft::new(Opcode::Select, &arms, ty, user));
            self.replace_by_draft("remainder_of_at_most", user, choice);
        })
    }

    /// `(i + 1) >> 2` --> `i >> 2`, where `i` is even
    fn skip_lost_bits(&mut self, CounterUse { user, counter }: CounterUse) -> Option<()> {
        let [dividend, amount] = self.body.leading_operands(user);
        let facts = self.evolution.facts();
        let (source, addend) = facts
            .with_constant(dividend, Opcode::Add)
            .or_else(|| facts.with_constant(dividend, Opcode::Or))
            .filter(|_| dividend == counter)?;
        let amount = self.scope.context.as_int(amount)?;
        let lost = match self.body.opcode(user) {
            Opcode::LShr => amount.to_u32_saturating(),
            _ => amount.trailing_zeros(),
        };
        let source_expr = self.evolution.of(source)?;
        (addend.active_bits() <= lost.min(self.evolution.trailing_zeros(source_expr))).then(|| {
            self.plan.fold("addend_is_shifted_out", user, Edit::Operand(0, source.into()));
            self.plan.edit(user, Edit::Flags(Flags::empty()));
        })
    }

    /// `(x << i) >> 2` --> `(x << i) >>exact 2`, where `i` is at least 2
    fn mark_exact_shifts(&mut self, CounterUse { user, counter }: CounterUse) -> Option<()> {
        let body = self.body;
        let raised = self.evolution.of(counter).filter(|_| body.operand(user, 1) == counter)?;
        let least = self.evolution.range(raised, false).unsigned_min();
        for shift in self.users(body.result(user)) {
            if matches!(body.opcode(shift), Opcode::LShr | Opcode::AShr)
                && body.flags(shift).is_empty()
                && self
                    .scope
                    .context
                    .as_int(body.operand(shift, 1))
                    .is_some_and(|it| it.ule(&least))
            {
                self.plan.annotate("shift_loses_nothing", shift, Edit::Flags(Flags::EXACT));
            }
        }
        Some(())
    }

    /// Plain arithmetic on the operands of `op`, if it does not overflow in this way.
    fn unchecked(&mut self, op: Op, arithmetic: Opcode, signed: bool) -> Option<Term> {
        let flags = self.flags_kept(arithmetic, op, self.body.block_of(op), Flags::NO_WRAP);
        flags.contains(no_wrap(signed)).then(|| self.redraft(op, arithmetic, flags))
    }

    /// `uadd.sat(i, 1)` --> `add nuw i, 1`
    fn drop_saturation(&mut self, op: Op, arithmetic: Opcode, signed: bool) -> Option<()> {
        let plain = self.unchecked(op, arithmetic, signed)?;
        self.replace_by_draft("counter_never_saturates", op, plain);
        Some(())
    }

    /// `sadd.with.overflow(i, 1)` --> `add nsw i, 1` and `false`
    fn drop_overflow_check(&mut self, op: Op) -> Option<()> {
        let (arithmetic, signed) = self.body.opcode(op).checked_arithmetic()?;
        let plain = self.unchecked(op, arithmetic, signed)?;
        for user in self.users(self.body.result(op)) {
            if let (Opcode::ExtractValue, Detail::Indices(path)) =
                (self.body.opcode(user), self.body.detail(user))
            {
                let is_result = self.scope.context.indices(path) == [0];
                let field = if is_result { plain } else { Value::FALSE.into() };
                self.plan.fold("counter_never_overflows", user, Edit::Replace(field));
            }
        }
        Some(())
    }
}
