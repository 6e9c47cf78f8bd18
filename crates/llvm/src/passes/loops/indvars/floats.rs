//! Floats that only ever hold small whole numbers.

use std::cmp::Ordering;

use foldwright_ir::{Op, Opcode, Predicate, Type, Value};
use foldwright_num::{FloatKind, FloatPredicate, IntPredicate};

use super::plan::{Draft, Edit, Term};
use super::users::CounterUse;
use super::{Planner, Site};

/// A float counter that an exit compares, after each step, with a constant.
struct FloatCounter {
    increment: Op,
    compare: Op,
    start: i64,
    step: i64,
    bound: i64,
    predicate: IntPredicate,
    staying: bool,
}

/// `x = phi [0.0, x + 1.0]; x + 1.0 < 9.0` --> `i = phi [0, i + 1]; i + 1 < 9`, with `x = sitofp i`
pub(super) fn count_in_integers(planner: &mut Planner<'_, '_>, site: Site) {
    for phi in planner.body.phis(site.header) {
        if let Some(kind) = planner.body.result_type(phi).float_kind()
            && let Some(counter) = planner.as_float_counter(site, phi)
            && counter.stays_exact(kind)
        {
            planner.replace_float_counter(site, phi, &counter);
        }
    }
}

/// The comparison that integers make where floats that are not NaN make this one.
fn for_integers(predicate: FloatPredicate) -> Option<IntPredicate> {
    use IntPredicate::{Eq, Ne, Sge, Sgt, Sle, Slt};
    let orders = [Ordering::Less, Ordering::Equal, Ordering::Greater];
    let agrees = |it: &IntPredicate| {
        orders.iter().all(|&order| it.accepts(order) == predicate.accepts(Some(order)))
    };
    [Eq, Ne, Slt, Sle, Sgt, Sge].into_iter().find(agrees)
}

impl FloatCounter {
    /// The value on which the loop is left, if the counter comes to one.
    fn last(&self) -> Option<i64> {
        let leaves = |value: &i64| self.predicate.accepts(value.cmp(&self.bound)) != self.staying;
        // The answer changes only on the first step, and on reaching or passing the bound.
        let near = (self.bound - self.start).checked_div(self.step)?.max(1);
        [1, near, near + 1].map(|steps| self.start + steps * self.step).into_iter().find(leaves)
    }

    /// Whether the float type and `i32` both hold every value that the counter takes.
    fn stays_exact(&self, kind: FloatKind) -> bool {
        let most = (1 << kind.precision().min(31)).min(i64::from(i32::MAX));
        self.last().is_some_and(|last| last.abs() <= most && self.start.abs() <= most)
    }
}

impl Planner<'_, '_> {
    /// The number, if `value` is a float constant that `sitofp` gives from an `i32`.
    fn whole_number(&self, value: Value) -> Option<i64> {
        let number = self.scope.context.as_float(value)?;
        let is_whole = number.is_integer() && !number.is_negative_zero();
        let whole = number.to_int(64, true).0.to_i64().filter(|_| is_whole)?;
        i32::try_from(whole).ok().map(i64::from)
    }

    fn as_float_counter(&self, site: Site, phi: Op) -> Option<FloatCounter> {
        let (body, next) = (self.body, site.next(self.body, phi));
        let increment =
            body.defined_by(next, Opcode::FAdd).filter(|_| body.use_count(next) == 2)?;
        let step = match body.leading_operands(increment) {
            [counter, step] | [step, counter] if counter == body.result(phi) => step,
            _ => return None,
        };
        let compare = body.users(next).find(|&user| body.opcode(user) == Opcode::FCmp)?;
        let Predicate::Float(predicate) = body.predicate(compare)? else { return None };
        let branch = body.sole_user(body.result(compare))?;
        let exit =
            site.exit(self.around(), body.block_of(branch)).filter(|it| it.branch.op == branch)?;
        let leaves =
            !self.forest.contains(site.own, exit.branch.targets[usize::from(exit.staying)]);
        Some(FloatCounter {
            increment,
            compare,
            start: self.whole_number(site.start(body, phi)).filter(|_| leaves)?,
            step: self.whole_number(step)?,
            bound: self.whole_number(body.operand(compare, 1))?,
            predicate: for_integers(predicate)?,
            staying: exit.staying,
        })
    }

    fn replace_float_counter(&mut self, site: Site, phi: Op, counter: &FloatCounter) -> Option<()> {
        let (scope, body, place) = (self.scope, self.body, self.around().first_place(site.header)?);
        let [start, step, bound] = [counter.start, counter.step, counter.bound]
            .map(|number| Term::Old(scope.context.int_of(Type::I32, number)));
        let incoming = [(start, site.preheader), (start, site.latch)];
        let whole = self.draft(Draft::phi(&incoming, Type::I32, phi));
        let float = self.draft(Draft::new(Opcode::SiToFp, &[whole], body.result_type(phi), place));
        let next =
            self.draft(Draft::new(Opcode::Add, &[whole, step], Type::I32, counter.increment));
        let test = self.draft(Draft::comparison(counter.predicate, [next, bound], counter.compare));
        self.plan.close_cycle(whole, next);
        for (term, model, suffix) in [
            (whole, phi, ".int"),
            (next, counter.increment, ".int"),
            (float, phi, ""),
            (test, counter.compare, ""),
        ] {
            self.plan.name(term, body.result(model), suffix);
        }
        self.plan.edit(counter.compare, Edit::Replace(test));
        self.plan.fold("count_in_integers", phi, Edit::Replace(float));
        Some(())
    }

    /// `fptosi (sitofp i)` --> `i`, where the float holds each value of the counter
    pub(super) fn skip_float_round_trips(
        &mut self,
        CounterUse { user, counter }: CounterUse,
    ) -> Option<()> {
        let (body, signed) = (self.body, self.body.opcode(user) == Opcode::SiToFp);
        let (expr, kind) = (self.evolution.of(counter)?, body.result_type(user).float_kind()?);
        let range = self.evolution.range(expr, signed);
        let magnitude = if signed { range.abs() } else { range.clone() }.unsigned_max();
        if magnitude.active_bits() > kind.precision() {
            return None;
        }
        for back in self.users(body.result(user)) {
            if matches!(body.opcode(back), Opcode::FpToSi | Opcode::FpToUi) {
                // A negative number is poison as the result of `fptoui`.
                let keeps_sign = signed && body.opcode(back) == Opcode::FpToSi;
                let (ty, extension) =
                    (body.result_type(back), if keeps_sign { Opcode::SExt } else { Opcode::ZExt });
                let cast = |opcode| Draft::new(opcode, &[counter.into()], ty, back);
                let whole = match ty.int_width()?.cmp(&range.width()) {
                    Ordering::Equal => counter.into(),
                    Ordering::Less => self.draft(cast(Opcode::Trunc)),
                    Ordering::Greater => self.draft(cast(extension)),
                };
                self.plan.name(whole, body.result(back), "");
                self.plan.fold("float_round_trip", back, Edit::Replace(whole));
            }
        }
        Some(())
    }
}
