//! Widens a counter that the loop extends, so that the extensions go.
//!
//! Each narrow recurrence that comes from the counter gets a wide twin. Wherever the narrow value
//! is not poison, the twin is its extension.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};
use rustc_hash::{FxHashMap, FxHashSet};

use super::expand::Request;
use super::plan::{Draft, Edit, Term};
use super::{Planner, Site};
use crate::analysis::evolution::Expr;

#[derive(Clone, Copy)]
struct Twin {
    narrow: Value,
    wide: Term,
    /// The recurrence of the wide value.
    expr: Expr,
    signed: bool,
}

/// The uses of narrow values, each after the instructions that dominate it.
type Pending = BTreeMap<(Option<u32>, (u64, u64), usize), (Op, Twin)>;

/// The widening of one counter.
struct Widener<'p, 'a, 'names> {
    planner: &'p mut Planner<'a, 'names>,
    site: Site,
    phi: Op,
    ty: Type,
    width: u32,
    root: Twin,
    step: Term,
    /// Once the wide counter has an increment: that, the instruction after it, and the flags that it
    /// has taken from the narrow one.
    next: Option<(Term, Op, Flags)>,
    twins: FxHashMap<Value, Twin>,
    /// The instructions of the loop that have a wide form already, for this counter or another.
    done: &'p mut FxHashSet<Op>,
}

pub(super) fn widen_counters(planner: &mut Planner<'_, '_>, site: Site) {
    let (mut followed, mut done) = (FxHashSet::default(), FxHashSet::default());
    let Some(widest) = planner.scope.module.data_layout.largest_legal_integer() else { return };
    for phi in planner.body.phis(site.header) {
        if planner.body.result_type(phi).int_width().is_some_and(|width| 2 * width <= widest)
            && let Some((ty, signed)) = planner.wanted_extension(site, phi, &mut followed)
            && let Some(widener) = Widener::new(planner, site, phi, ty, signed, &mut done)
        {
            widener.run();
        }
    }
}

impl Planner<'_, '_> {
    /// The widest legal type that the counter is extended to, and whether that is ever by sign.
    /// At twice the width, no wide arithmetic overflows where the narrow flags say it does not.
    fn wanted_extension(
        &mut self,
        site: Site,
        phi: Op,
        followed: &mut FxHashSet<Value>,
    ) -> Option<(Type, bool)> {
        let (body, narrow) = (self.body, self.body.result_type(phi).int_width()?);
        let uses = self.counter_uses(site, phi, followed, |ty| ty == body.result_type(phi));
        let casts = uses.iter().filter_map(|place| {
            let opcode = Some(body.opcode(place.user))
                .filter(|it| matches!(it, Opcode::SExt | Opcode::ZExt))?;
            let ty = body.result_type(place.user);
            let width =
                ty.int_width().filter(|&it| it >= 2 * narrow && narrow > 1 && self.is_legal(it))?;
            Some((width, opcode == Opcode::SExt, ty))
        });
        casts.max_by_key(|&(width, signed, _)| (width, signed)).map(|(_, signed, ty)| (ty, signed))
    }
}

impl<'p, 'a, 'names> Widener<'p, 'a, 'names> {
    /// Drafts the wide phi, if the counter's extension is a recurrence.
    fn new(
        planner: &'p mut Planner<'a, 'names>,
        site: Site,
        phi: Op,
        ty: Type,
        signed: bool,
        done: &'p mut FxHashSet<Op>,
    ) -> Option<Self> {
        let (body, narrow, width) = (planner.body, planner.body.result(phi), ty.int_width()?);
        let expr = planner.evolution.converted(narrow, width, signed)?;
        let (start, step, _) = planner.evolution.as_affine(expr).filter(|it| it.2 == site.own)?;
        let [start, step] =
            [(start, site.start(body, phi)), (step, site.next(body, phi))].map(|(part, model)| {
                let trust = &planner.trusting(model);
                planner.expand(part, Request { at: site.entrance(body), trust })
            });
        let (start, step) = (start?, step?);
        let incoming = [(start, site.preheader), (start, site.latch)];
        let wide = planner.draft(Draft::phi(&incoming, ty, phi));
        planner.plan.name(wide, narrow, ".wide");
        let root = Twin { narrow, wide, expr, signed };
        let twins = FxHashMap::from_iter([(narrow, root)]);
        Some(Self { planner, site, phi, ty, width, root, step, next: None, twins, done })
    }

    fn run(mut self) {
        let mut pending = BTreeMap::new();
        self.note_users(self.root, &mut pending);
        while let Some((_, (user, twin))) = pending.pop_first() {
            if let Some(made) =
                (!self.done.contains(&user)).then(|| self.widen_use(twin, user)).flatten()
            {
                self.twins.insert(made.narrow, made);
                self.note_users(made, &mut pending);
            }
        }
        let end_of_trip = self.planner.body.terminator(self.site.latch);
        let next = self
            .next
            .map(|it| it.0)
            .unwrap_or_else(|| self.draft_increment(Flags::empty(), end_of_trip));
        self.planner.plan.close_cycle(self.root.wide, next);
    }

    fn note_users(&mut self, twin: Twin, pending: &mut Pending) {
        let Planner { body, dominators, .. } = *self.planner;
        for user in self.planner.users(twin.narrow).into_iter().filter(|&user| user != self.phi) {
            let turn =
                (dominators.depth(body.block_of(user)), body.program_order(user), self.twins.len());
            pending.insert(turn, (user, twin));
        }
    }

    fn draft(&mut self, draft: Draft, model: Value, suffix: &'static str) -> Term {
        let term = self.planner.draft(draft);
        self.planner.plan.name(term, model, suffix);
        term
    }

    fn draft_increment(&mut self, flags: Flags, before: Op) -> Term {
        let sum = Draft::new(Opcode::Add, &[self.root.wide, self.step], self.ty, before);
        self.draft(
            sum.flags(flags | Flags::NSW),
            self.site.next(self.planner.body, self.phi),
            ".wide",
        )
    }

    /// Frees one user from the narrow value, and gives the user's own twin if it has one.
    fn widen_use(&mut self, twin: Twin, user: Op) -> Option<Twin> {
        let body = self.planner.body;
        if body.opcode(user) == Opcode::Phi {
            self.feed_phi(twin, user);
            return None;
        }
        let is_small = self.is_non_negative(twin, user);
        if let Some(made) = self.widen_arithmetic(twin, user, is_small) {
            self.done.insert(user);
            self.planner.plan.edit(user, Edit::Discard);
            return Some(made);
        }
        let widened = match body.opcode(user) {
            Opcode::SExt | Opcode::ZExt => self.replace_extension(twin, user, is_small),
            Opcode::ICmp => self.widen_comparison(twin, user, is_small),
            _ => self.widen_extended_result(twin, user),
        };
        match widened {
            Some(()) => _ = self.done.insert(user),
            None if body.opcode(user).is_pad() => {}
            None => self.truncate_for(twin, user, user, is_small),
        }
        None
    }

    /// Whether the narrow value is not negative where `user` reads it, so that both extensions agree.
    fn is_non_negative(&mut self, twin: Twin, user: Op) -> bool {
        let (body, evolution) = (self.planner.body, &mut self.planner.evolution);
        let Some(expr) = evolution.of(twin.narrow) else { return false };
        let zero = evolution.number(expr, 0);
        let is_sum = body.defined_by(twin.narrow, Opcode::Add).is_some();
        twin.signed && evolution.is_non_negative(twin.expr)
            || evolution.is_known(IntPredicate::Sge, expr, zero)
            || is_sum && evolution.is_known_at(IntPredicate::Sge, expr, zero, body.block_of(user))
    }

    fn truncation(&mut self, twin: Twin, ty: Type, is_small: bool, before: Op) -> Term {
        let mut flags = Flags::empty();
        flags.set(Flags::NUW, is_small || !twin.signed);
        flags.set(Flags::NSW, is_small || twin.signed);
        self.draft(
            Draft::new(Opcode::Trunc, &[twin.wide], ty, before).flags(flags),
            twin.narrow,
            "",
        )
    }

    /// Has `user` read the low bits of the twin, taken before `place`.
    fn truncate_for(&mut self, twin: Twin, user: Op, place: Op, is_small: bool) {
        let body = self.planner.body;
        let narrow = self.truncation(twin, body.ty(twin.narrow), is_small, place);
        for (index, _) in body.operands(user).iter().enumerate().filter(|it| *it.1 == twin.narrow) {
            self.planner.plan.fold("truncate_wide_counter", user, Edit::Operand(index, narrow));
        }
    }

    /// A phi at an exit takes the wide value, which is truncated after the loop.
    fn feed_phi(&mut self, twin: Twin, phi: Op) -> Option<()> {
        let (around, value) = (self.planner.around(), self.planner.body.result(phi));
        let (body, block) = (around.body, around.body.block_of(phi));
        let home = body.defining_op(twin.narrow)?;
        let is_small = self.is_non_negative(twin, home);
        if let (&[source], Some(place)) = (body.op_blocks(phi), around.first_place(block))
            && !around.forest.contains(self.site.own, block)
        {
            let wide = self.draft(Draft::phi(&[(twin.wide, source)], self.ty, phi), value, ".wide");
            let narrow = self.truncation(
                Twin { wide, narrow: value, ..twin },
                body.ty(value),
                is_small,
                place,
            );
            self.planner.plan.fold("truncate_after_loop", phi, Edit::Replace(narrow));
            return Some(());
        }
        let sources = body.pairs(phi).filter(|it| it.0 == twin.narrow).map(|it| Some(it.1));
        let above =
            sources.reduce(|all, it| around.dominators.common_dominator(all?, it?)).flatten();
        let is_fit =
            |&it: &_| around.forest.innermost(it) == around.forest.innermost(body.block_of(home));
        let place = body.terminator(above.filter(is_fit).unwrap_or(body.block_of(home)));
        (!body.opcode(place).is_pad()).then(|| self.truncate_for(twin, phi, place, is_small))
    }

    /// `sext i` --> `i.wide`
    fn replace_extension(&mut self, twin: Twin, cast: Op, is_small: bool) -> Option<()> {
        let (body, ty) = (self.planner.body, self.planner.body.result_type(cast));
        let is_small = is_small || body.flags(cast).contains(Flags::NNEG);
        if !is_small && twin.signed != (body.opcode(cast) == Opcode::SExt) {
            return None;
        }
        let edit = match ty.int_width()?.cmp(&self.width) {
            Ordering::Less => Edit::Replace(self.truncation(twin, ty, is_small, cast)),
            Ordering::Equal => Edit::Replace(twin.wide),
            Ordering::Greater => Edit::Operand(0, twin.wide),
        };
        self.planner.plan.fold("widen_counter", cast, edit);
        Some(())
    }

    /// The wide form of an operand: its twin if that is extended in this way, or else a cast.
    fn wide_operand(&mut self, twin: Twin, operand: Value, signed: bool, user: Op) -> Term {
        match self.twins.get(&operand) {
            Some(other) if operand == twin.narrow || other.signed == signed => other.wide,
            _ => self.planner.extended(operand.into(), self.ty, signed, user),
        }
    }

    /// `icmp slt i, n` --> `icmp slt i.wide, sext n`
    fn widen_comparison(&mut self, twin: Twin, compare: Op, is_small: bool) -> Option<()> {
        let body = self.planner.body;
        let (predicate, sides) =
            (body.int_predicate(compare)?, body.leading_operands::<2>(compare));
        let signed = match body.flags(compare).contains(Flags::SAMESIGN) {
            true => twin.signed,
            false if predicate.is_equality() => twin.signed && !is_small,
            false => predicate.is_signed(),
        };
        if !is_small && signed != twin.signed {
            return None;
        }
        for (index, side) in sides.into_iter().enumerate() {
            let wide = self.wide_operand(twin, side, signed, compare);
            self.planner.plan.edit(compare, Edit::Operand(index, wide));
        }
        Some(())
    }

    /// `add nsw i, n` --> `add nsw i.wide, sext n`, where the result is a recurrence
    fn widen_arithmetic(&mut self, twin: Twin, user: Op, is_small: bool) -> Option<Twin> {
        let body = self.planner.body;
        let narrow = body.first_result(user).filter(|_| body.opcode(user).is_binary())?;
        let (expr, signed, other_signed) = self.wide_recurrence(twin, user, is_small)?;
        let is_ahead = expr == self.planner.evolution.next_iteration(self.root.expr);
        let increment = is_ahead.then(|| self.increment_for(twin, user)).flatten();
        let wide = increment.unwrap_or_else(|| self.draft_wide_copy(twin, user, other_signed));
        Some(Twin { narrow, wide, expr, signed })
    }

    /// The wide counter's increment, if it can be the twin of `user`, which is one step ahead.
    fn increment_for(&mut self, twin: Twin, user: Op) -> Option<Term> {
        let Planner { body, dominators, forest, .. } = *self.planner;
        let is_alike = body.opcode(user) == Opcode::Add && twin.narrow == self.root.narrow;
        let (flags, block) =
            (if is_alike { body.flags(user) } else { Flags::empty() }, body.block_of(user));
        if let Some((next, first, promised)) = self.next {
            return (dominators.op_dominates(body, first, user) && flags.contains(promised))
                .then_some(next);
        }
        let is_the_increment = body.result(user) == self.site.next(body, self.phi);
        let promised = if is_the_increment { flags & Flags::NUW } else { Flags::empty() };
        (forest.innermost(block) == Some(self.site.own)
            && dominators.dominates(block, self.site.latch))
        .then(|| {
            let next = self.draft_increment(promised, user);
            self.next.insert((next, user, promised)).0
        })
    }

    fn draft_wide_copy(&mut self, twin: Twin, user: Op, other_signed: bool) -> Term {
        let body = self.planner.body;
        let operands = body
            .leading_operands::<2>(user)
            .map(|it| self.wide_operand(twin, it, other_signed, user));
        let draft = Draft::new(body.opcode(user), &operands, self.ty, user).flags(body.flags(user));
        self.draft(draft, body.result(user), ".wide")
    }

    /// The recurrence of the user's twin, whether that is an extension by sign, and whether the
    /// other operand is to be extended by sign.
    fn wide_recurrence(
        &mut self,
        twin: Twin,
        user: Op,
        is_small: bool,
    ) -> Option<(Expr, bool, bool)> {
        let (body, narrow) = (self.planner.body, self.planner.body.result(user));
        let signs = if is_small { &[twin.signed, !twin.signed][..] } else { &[twin.signed] };
        let by_flags = signs.iter().find_map(|&signed| {
            let promise = if signed { Flags::NSW } else { Flags::NUW } | Flags::DISJOINT;
            let expr = body
                .flags(user)
                .intersects(promise)
                .then(|| self.wide_result(twin, user, signed))?;
            Some((expr?, signed, signed))
        });
        by_flags.or_else(|| {
            signs.iter().find_map(|&signed| {
                let expr = self.planner.evolution.converted(narrow, self.width, signed)?;
                let gives_it = |&other: &bool| self.wide_result(twin, user, other) == Some(expr);
                Some((expr, signed, [twin.signed, !twin.signed].into_iter().find(gives_it)?))
            })
        })
    }

    /// The recurrence that the user's operation would give on wide operands.
    fn wide_result(&mut self, twin: Twin, user: Op, other_signed: bool) -> Option<Expr> {
        let (body, evolution) = (self.planner.body, &mut self.planner.evolution);
        let [left, right] =
            body.leading_operands(user).map(|operand| match operand == twin.narrow {
                true => Some(twin.expr),
                false => evolution.converted(operand, self.width, other_signed),
            });
        let (left, right) = (left?, right?);
        let narrow_width = body.ty(twin.narrow).int_width()?;
        let amount = evolution.as_constant(right).map(|it| it.to_u32_saturating());
        let power = amount.filter(|&it| it < narrow_width).map(|it| Int::bit(self.width, it));
        let expr = match body.opcode(user) {
            Opcode::Add => evolution.add(left, right),
            Opcode::Or if body.flags(user).contains(Flags::DISJOINT) => evolution.add(left, right),
            Opcode::Sub => evolution.subtract(left, right),
            Opcode::Mul => evolution.multiply(left, right),
            Opcode::Shl => evolution.scale(left, power?),
            Opcode::LShr => evolution.divide(left, power?),
            Opcode::UDiv if amount.is_some_and(|it| it > 0) => evolution.udiv(left, right),
            _ => return None,
        };
        (evolution.loop_of(expr) == Some(self.site.own)).then_some(expr)
    }

    /// `sext (add nsw i, x)` --> `add nsw i.wide, sext x`, where the sum is only ever extended
    fn widen_extended_result(&mut self, twin: Twin, user: Op) -> Option<()> {
        let body = self.planner.body;
        let (promise, extension) =
            if twin.signed { (Flags::NSW, Opcode::SExt) } else { (Flags::NUW, Opcode::ZExt) };
        if !matches!(body.opcode(user), Opcode::Add | Opcode::Sub | Opcode::Mul)
            || !body.flags(user).contains(promise)
        {
            return None;
        }
        let casts = self.planner.users(body.result(user));
        let is_wide =
            |&cast: &Op| body.opcode(cast) == extension && body.result_type(cast) == self.ty;
        if casts.is_empty() || !casts.iter().all(is_wide) {
            return None;
        }
        let wide = self.draft_wide_copy(twin, user, twin.signed);
        casts
            .into_iter()
            .for_each(|cast| self.planner.plan.fold("widen_counter", cast, Edit::Replace(wide)));
        Some(())
    }
}
