//! Finds the expression of a phi: a recurrence at the head of a loop, or else a choice.

use foldwright_ir::{Block, Flags, Op, Opcode, Value};

use super::{Evolution, Expr, Wrap};
use crate::analysis::Loop;
use crate::edit::cfg::Branch;

/// How many operations are searched for the way from a phi's next value back to the phi.
const LONGEST_SEARCH: u32 = 48;
/// A phi with more incoming values has no closed form.
const MOST_INCOMING: usize = 64;

/// What the flags on a counter's increment say: the counter is poison once it has wrapped. That
/// is true of one value, and not of the recurrence, which other values may share.
#[derive(Clone, Copy)]
pub(super) struct Promise {
    /// The recurrence of the phi.
    counter: Expr,
    wrap: Wrap,
    /// Whether the value is the increment, and so one step ahead of the phi.
    is_ahead: bool,
}

/// An operation on the way from a phi to its next value, and which operand leads to the phi.
type Link = (Op, usize);

impl Evolution<'_, '_> {
    pub(super) fn phi_form(&mut self, phi: Op) -> Option<Expr> {
        let (body, block) = (self.body, self.body.block_of(phi));
        if body.operands(phi).len() > MOST_INCOMING {
            return None;
        }
        if let Some(only) = self.common_input(phi, |_| true) {
            let expr = self.of(only)?;
            return self.is_available_before(expr, block).then_some(expr);
        }
        if let Some(own) = self.forest.headed_by(block) {
            return self.header_phi_form(phi, own);
        }
        let form = match self.twin_input(phi) {
            Some(twin) => self.of(body.result(twin))?,
            None => {
                let (condition, arms) = self.as_choice(phi)?;
                self.choice_form(condition, arms)?
            }
        };
        self.is_available_before(form, block).then_some(form)
    }

    /// The one value, other than itself, that a phi takes from the chosen blocks.
    pub(super) fn common_input(&self, phi: Op, chosen: impl Fn(Block) -> bool) -> Option<Value> {
        let own = self.body.result(phi);
        let mut inputs = self.body.pairs(phi).filter(|&(value, source)| {
            value != own && self.dominators.is_reachable(source) && chosen(source)
        });
        let (first, _) = inputs.next()?;
        inputs.all(|(value, _)| value == first).then_some(first)
    }

    /// The values that a header's phi takes on entry and from the latches.
    pub(super) fn start_and_next(&self, phi: Op, own: Loop) -> Option<(Value, Value)> {
        let pairs = self.body.pairs(phi);
        let latches = pairs.filter(|&(_, source)| self.forest.contains(own, source));
        let mut nexts = latches.map(|(value, _)| value);
        let next = nexts.next().filter(|&first| nexts.all(|other| other == first))?;
        Some((self.common_input(phi, |source| !self.forest.contains(own, source))?, next))
    }

    /// One of a phi's inputs, if all are the same arithmetic on the same operands.
    fn twin_input(&self, phi: Op) -> Option<Op> {
        let body = self.body;
        let first = body.defining_op(*body.operands(phi).first()?)?;
        let is_twin = |op| {
            body.is_same_operation(first, op)
                && body.operands(first) == body.operands(op)
                && body.flags(first) == body.flags(op)
        };
        let all = body.operands(phi).iter().all(|&it| body.defining_op(it).is_some_and(is_twin));
        (all && body.opcode(first).is_binary()).then_some(first)
    }

    /// The condition and the two values of a phi that only joins the arms of one branch.
    fn as_choice(&self, phi: Op) -> Option<(Value, [Value; 2])> {
        let (body, join) = (self.body, self.body.block_of(phi));
        let fork = self.dominators.immediate_dominator(join)?;
        let branch = Branch::ending(body, fork).filter(|_| body.operands(phi).len() == 2)?;
        let arm = |target: Block| {
            let comes_through = |&(_, source): &(Value, Block)| match target == join {
                true => source == fork,
                false => {
                    body.sole_predecessor(target).is_some()
                        && self.dominators.is_reachable(source)
                        && self.dominators.dominates(target, source)
                }
            };
            body.pairs(phi).find(comes_through).map(|(value, _)| value)
        };
        Some((branch.condition, [arm(branch.targets[0])?, arm(branch.targets[1])?]))
    }

    fn header_phi_form(&mut self, phi: Op, own: Loop) -> Option<Expr> {
        let (start, next) = self.start_and_next(phi, own)?;
        let (value, mut links) = (self.body.result(phi), Vec::new());
        if !self.find_links(value, next, own, &mut links, &mut { LONGEST_SEARCH }) {
            return self.follower_form(phi, start, next, own);
        }
        self.accumulators.insert(value, start);
        let start = self.of(start)?;
        let is_fixed = |&(op, way): &Link| {
            let mut others = self.body.inputs(op).iter().enumerate().filter(|it| it.0 != way);
            others.all(|(_, &other)| !self.forest.defines(self.body, own, other))
        };
        let (step, wrap) = match links.iter().all(is_fixed) {
            true => self.total_step(&links)?,
            false => self.with_open_phi(value, |this| this.total_step(&links))?,
        };
        let is_regular = self.is_available_at_entry(step, own) || self.loop_of(step) == Some(own);
        if !is_regular || !self.is_available_at_entry(start, own) {
            return None;
        }
        let counter = self.recurrence(start, step, own);
        if !wrap.is_empty() && self.as_affine(counter).is_some_and(|it| it.2 == own) {
            self.promises.insert(value, Promise { counter, wrap, is_ahead: false });
            self.promises.insert(next, Promise { counter, wrap, is_ahead: true });
            self.keep_promise(counter, wrap, [value, next], own);
        }
        Some(counter)
    }

    /// Asks a question in which a phi stands for itself, so that the question cannot come round.
    fn with_open_phi<T>(&mut self, phi: Value, ask: impl FnOnce(&mut Self) -> T) -> T {
        let itself = self.unknown(phi);
        self.values.insert(phi, itself);
        self.open_phis += 1;
        let answer = ask(self);
        self.open_phis -= 1;
        answer
    }

    /// `phi [0, entry], [{1,+,1}, latch]` --> `{0,+,1}`
    fn follower_form(&mut self, phi: Op, start: Value, next: Value, own: Loop) -> Option<Expr> {
        let (body, value) = (self.body, self.body.result(phi));
        let source = |&value: &Value| {
            let op = body.defining_op(value).filter(|&op| body.opcode(op).is_pure())?;
            body.inputs(op).first().copied()
        };
        let root = std::iter::successors(Some(next), source).take(4).last()?;
        let leader = body.defined_by(root, Opcode::Phi).filter(|&leader| leader != phi)?;
        if body.block_of(leader) != body.block_of(phi) {
            return None;
        }
        let ahead = self.with_open_phi(value, |this| this.of(next))?;
        let (second, step, _) = self.as_affine(ahead).filter(|it| it.2 == own)?;
        let start = self.of(start)?;
        (self.add(start, step) == second).then(|| self.recurrence(start, step, own))
    }

    /// Whether `value` is `phi` with things added, and if so the additions from the phi onward.
    fn find_links(
        &self,
        phi: Value,
        value: Value,
        own: Loop,
        links: &mut Vec<Link>,
        allowance: &mut u32,
    ) -> bool {
        let body = self.body;
        let inside = |&op: &Op| *allowance > 0 && self.forest.contains(own, body.block_of(op));
        let Some(mut op) = body.defining_op(value).filter(inside).filter(|_| value != phi) else {
            return value == phi;
        };
        *allowance -= 1;
        if body.opcode(op) == Opcode::Phi && body.operands(op).len() <= MOST_INCOMING {
            if self.forest.headed_by(body.block_of(op)).is_some() {
                return false;
            }
            if let Some(only) = self.common_input(op, |_| true) {
                return self.find_links(phi, only, own, links, allowance);
            }
            op = self.twin_input(op).unwrap_or(op);
        } else if self.checked_arithmetic(value, 0).is_some() {
            op = body.defining_op(body.operand(op, 0)).unwrap_or(op);
        }
        let ways = match body.opcode(op) {
            Opcode::Add | Opcode::UAddOverflow | Opcode::SAddOverflow => 2,
            Opcode::Or if body.flags(op).contains(Flags::DISJOINT) => 2,
            Opcode::Sub | Opcode::USubOverflow | Opcode::SSubOverflow | Opcode::Gep => 1,
            _ => 0,
        };
        let way = (0..ways)
            .find(|&way| self.find_links(phi, body.operand(op, way), own, links, allowance));
        links.extend(way.map(|way| (op, way)));
        way.is_some()
    }

    /// What the links add together, and how their flags say that it does not wrap.
    fn total_step(&mut self, links: &[Link]) -> Option<(Expr, Wrap)> {
        let (mut total, mut wrap) = self.link_step(*links.first()?)?;
        for &link in &links[1..] {
            let (step, stated) = self.link_step(link)?;
            // Steps of one object, or without sign, cannot overflow when added to each other.
            let flags = self.body.flags(link.0) & self.body.flags(links[0].0);
            let kept = if flags.contains(Flags::INBOUNDS) { Wrap::all() } else { Wrap::NUW };
            (total, wrap) = (self.add(total, step), wrap & stated & kept);
        }
        let rises = wrap.contains(Wrap::NUSW) && self.is_non_negative(total);
        Some((total, if rises { wrap | Wrap::NUW } else { wrap }))
    }

    fn link_step(&mut self, (op, way): Link) -> Option<(Expr, Wrap)> {
        let flags = self.body.flags(op);
        let mut wrap = Wrap::stated_by(flags);
        if let Some(gep) = self.scope.as_gep(self.body, self.body.result(op)) {
            wrap.set(Wrap::NUSW, flags.contains(Flags::NUSW));
            return Some((self.gep_offset(gep)?, wrap));
        }
        let amount = self.of(self.body.operand(op, 1 - way))?;
        if !matches!(
            self.body.opcode(op),
            Opcode::Sub | Opcode::USubOverflow | Opcode::SSubOverflow
        ) {
            return Some((amount, wrap));
        }
        let least = self.range(amount, true).signed_min();
        let mut negated = Wrap::empty();
        negated.set(Wrap::NSW, wrap.contains(Wrap::NSW) && !least.is_signed_min());
        negated.set(Wrap::NUSW, wrap.contains(Wrap::NUW) && !least.is_negative());
        Some((self.negate(amount), negated))
    }

    /// Makes a promise a fact about the recurrence, as far as breaking it would be undefined.
    fn keep_promise(&mut self, counter: Expr, wrap: Wrap, [phi, next]: [Value; 2], own: Loop) {
        let of_next = self.poison_traps(next);
        let precedes_latches = |&trap: &Op| self.precedes_latches(self.body.block_of(trap), own);
        let is_kept = of_next.iter().any(precedes_latches)
            || self.poison_traps(phi).into_iter().any(|trap| self.runs_every_trip(trap, own));
        if is_kept {
            self.exprs.add_wrap(counter, wrap);
        }
        if of_next.into_iter().any(|trap| self.runs_every_trip(trap, own)) {
            let ahead = self.next_iteration(counter);
            self.exprs.add_wrap(counter, wrap);
            self.exprs.add_wrap(ahead, wrap);
        }
    }

    /// The ways in which the recurrence of `value` has not wrapped so far, unless `value` is poison.
    pub(super) fn promised_wrap(&self, value: Value) -> Wrap {
        let extension = [Opcode::SExt, Opcode::ZExt].map(|it| self.body.defined_by(value, it));
        let stated = |value| self.promises.get(&value).map_or(Wrap::empty(), |it| it.wrap);
        let wrap = match extension {
            [Some(cast), _] => stated(self.body.operand(cast, 0)) & Wrap::NSW,
            [_, Some(cast)] => stated(self.body.operand(cast, 0)) & Wrap::NUW,
            _ => stated(value),
        };
        if wrap.is_empty() { wrap } else { wrap | Wrap::NW }
    }

    /// `sext counter` --> `{sext start,+,sext step}`, where the counter is poison once it wraps
    pub(super) fn extend_by_promise(
        &mut self,
        value: Value,
        width: u32,
        signed: bool,
    ) -> Option<Expr> {
        let promise = *self.promises.get(&value)?;
        let (start, step, own) = self.as_affine(promise.counter)?;
        promise.wrap.contains(Wrap::of_sign(signed)).then(|| {
            let [start, step] = [start, step].map(|it| self.extend(it, width, signed));
            let wide = self.recurrence(start, step, own);
            if promise.is_ahead { self.next_iteration(wide) } else { wide }
        })
    }
}
