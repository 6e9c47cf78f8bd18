//! Builds sums and recurrences in their simplest form.

use foldwright_num::Int;

use super::exprs::Operands;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, Wrap};
use crate::analysis::Loop;

/// A sum, as a constant and a multiple of each other term.
struct Terms {
    constant: Int,
    scaled: Vec<(Expr, Int)>,
    /// Whether collecting them has merged two terms, or has brought a constant out of a product.
    is_simpler: bool,
}

impl Evolution<'_, '_> {
    /// `left + right`, of which at most one is a pointer.
    pub fn add(&mut self, left: Expr, right: Expr) -> Expr {
        self.sum(&[left, right])
    }

    /// `left - right`, where `right` is an integer.
    pub fn subtract(&mut self, left: Expr, right: Expr) -> Expr {
        if left == right {
            return self.number(left, 0);
        }
        let negated = self.negate(right);
        self.add(left, negated)
    }

    /// `-expr`.
    pub fn negate(&mut self, expr: Expr) -> Expr {
        self.scale(expr, Int::all_ones(self.width(expr)))
    }

    /// `expr + amount`.
    pub(crate) fn offset(&mut self, expr: Expr, amount: i64) -> Expr {
        let amount = self.number(expr, amount);
        self.add(expr, amount)
    }

    /// `~expr`.
    pub(super) fn complement(&mut self, expr: Expr) -> Expr {
        let negated = self.negate(expr);
        self.offset(negated, -1)
    }

    pub(crate) fn sum(&mut self, operands: &[Expr]) -> Expr {
        if let &[only] = operands {
            return only;
        }
        let simplified = self.nested(EXPR_DEPTH, |this| {
            let terms = this.merge_like_terms(operands);
            let folded = this.fold_into_recurrence(&terms).or_else(|| this.factor_out(&terms));
            Some(folded.unwrap_or_else(|| this.sorted_node(ExprKind::Add, terms)))
        });
        simplified.unwrap_or_else(|| self.sorted_node(ExprKind::Add, operands.into()))
    }

    /// `1 + x + 2 + 3 * x` --> `3 + 4 * x`
    fn merge_like_terms(&mut self, operands: &[Expr]) -> Operands {
        let width = self.width(operands[0]);
        let mut flat = self.flattened(&ExprKind::Add, operands);
        let mut terms = Terms { constant: Int::zero(width), scaled: Vec::new(), is_simpler: false };
        self.collect_terms(&flat, &Int::one(width), &mut terms);
        if terms.is_simpler {
            flat = self.group_by_factor(terms.scaled);
        } else {
            flat.retain(|&mut term| self.as_constant(term).is_none());
        }
        if !terms.constant.is_zero() || flat.is_empty() {
            flat.push(self.constant(terms.constant));
        }
        flat
    }

    fn collect_terms(&mut self, operands: &[Expr], scale: &Int, terms: &mut Terms) {
        for &operand in operands {
            if let Some(number) = self.as_constant(operand) {
                terms.constant = &terms.constant + &(number * scale);
                terms.is_simpler |= !scale.is_one();
                continue;
            }
            let (factor, term) = self.split_factor(operand);
            let factor = &factor * scale;
            if *self.kind(term) == ExprKind::Add {
                self.collect_terms(&self.parts(term), &factor, terms);
            } else if let Some((_, total)) = terms.scaled.iter_mut().find(|it| it.0 == term) {
                *total = &*total + &factor;
                terms.is_simpler = true;
            } else {
                terms.scaled.push((term, factor));
            }
        }
    }

    /// `2 * x + y + 2 * z` --> `2 * (x + z) + y`
    fn group_by_factor(&mut self, mut scaled: Vec<(Expr, Int)>) -> Operands {
        scaled.retain(|(_, factor)| !factor.is_zero());
        scaled.sort_by(|left, right| left.1.unsigned_cmp(&right.1));
        let mut groups = Operands::new();
        for group in scaled.chunk_by(|left, right| left.1 == right.1) {
            let members: Operands = group.iter().map(|it| it.0).collect();
            if group[0].1.is_one() {
                groups.extend(members);
            } else {
                let total = self.sum(&members);
                groups.push(self.scale(total, group[0].1.clone()));
            }
        }
        groups.retain(|&mut group| !self.is_zero(group));
        self.flattened(&ExprKind::Add, &groups)
    }

    /// `x * y + x * z` --> `x * (y + z)`, and `x + x * y` --> `x * (1 + y)`
    fn factor_out(&mut self, terms: &[Expr]) -> Option<Expr> {
        let factors = |term| self.flattened(&ExprKind::Mul, &[term]);
        let mut products = terms.iter().enumerate().filter(|it| *self.kind(*it.1) == ExprKind::Mul);
        let (first, second, common) = products.find_map(|(first, &product)| {
            let mut shared = self.operands(product).iter();
            shared.find_map(|&common| {
                let has_it =
                    |&other: &usize| other != first && factors(terms[other]).contains(&common);
                let second = (0..terms.len()).find(has_it)?;
                self.as_constant(common).is_none().then_some((first, second, common))
            })
        })?;
        let cofactors = [first, second].map(|index| {
            let mut rest = self.flattened(&ExprKind::Mul, &[terms[index]]);
            let place = rest.iter().position(|&it| it == common).expect("the factor is shared");
            rest[place] = self.number(common, 1);
            self.product(&rest)
        });
        let cofactor = self.sum(&cofactors);
        let others = (0..terms.len()).filter(|&index| index != first && index != second);
        let mut rest: Operands = others.map(|index| terms[index]).collect();
        rest.push(self.multiply(common, cofactor));
        Some(self.sum(&rest))
    }

    /// Of the loops of these recurrences, the one that control reaches last.
    pub(super) fn latest_loop(&self, operands: &[Expr]) -> Option<Loop> {
        let loops = operands.iter().filter_map(|&operand| self.loop_of(operand));
        loops.max_by_key(|&it| (self.dominators.depth(self.forest.header(it)), it))
    }

    /// `x + {a,+,b} + {c,+,d}` --> `{x + a + c,+,b + d}`
    fn fold_into_recurrence(&mut self, terms: &[Expr]) -> Option<Expr> {
        let own = self.latest_loop(terms)?;
        let mut columns: Vec<Operands> = vec![Operands::new()];
        let (mut rest, mut recurrences) = (Operands::new(), Operands::new());
        for &term in terms {
            if self.loop_of(term) == Some(own) {
                recurrences.push(term);
                columns.resize(columns.len().max(self.operands(term).len()), Operands::new());
                columns.iter_mut().zip(self.operands(term)).for_each(|(all, &it)| all.push(it));
            } else if self.is_available_at_entry(term, own) {
                columns[0].push(term);
            } else {
                rest.push(term);
            }
        }
        if columns[0].len() == 1 {
            return None;
        }
        let operands: Operands = columns.iter().map(|column| self.sum(column)).collect();
        let folded = self.chain(&operands, own);
        if let &[only] = recurrences.as_slice() {
            let kept = self.wrap(only) & Wrap::NW;
            self.exprs.add_wrap(folded, kept);
        }
        rest.push(folded);
        Some(self.sum(&rest))
    }

    /// `{start,+,step}`. The step is invariant in the loop, or is a recurrence of it.
    pub fn recurrence(&mut self, start: Expr, step: Expr, own: Loop) -> Expr {
        let mut operands = self.flattened(&ExprKind::Recurrence(own), &[step]);
        operands.insert(0, start);
        self.chain(&operands, own)
    }

    /// `{a,+,b,+,0}` --> `{a,+,b}`
    pub(super) fn chain(&mut self, operands: &[Expr], own: Loop) -> Expr {
        let last = operands.iter().rposition(|&operand| !self.is_zero(operand)).unwrap_or(0);
        self.node(ExprKind::Recurrence(own), &operands[..=last])
    }

    /// The value that a recurrence has one trip later. Any other expression stays as it is.
    pub fn next_iteration(&mut self, recurrence: Expr) -> Expr {
        let Some(own) = self.loop_of(recurrence) else { return recurrence };
        let mut operands = self.parts(recurrence);
        for index in 1..operands.len() {
            operands[index - 1] = self.add(operands[index - 1], operands[index]);
        }
        self.chain(&operands, own)
    }

    /// The constant term of an expression, or of the start of a recurrence, and the rest.
    pub(super) fn split_constant(&mut self, expr: Expr) -> (Int, Expr) {
        let mut operands = self.parts(expr);
        match *self.kind(expr) {
            ExprKind::Constant(ref number) => (number.clone(), self.number(expr, 0)),
            ExprKind::Add => match self.as_constant(operands[0]).cloned() {
                Some(number) => (number, self.node(ExprKind::Add, &operands[1..])),
                None => (Int::zero(self.width(expr)), expr),
            },
            ExprKind::Recurrence(own) => {
                let (number, start) = self.split_constant(operands[0]);
                operands[0] = start;
                (number, self.chain(&operands, own))
            }
            _ => (Int::zero(self.width(expr)), expr),
        }
    }

    /// `left - right`, if they differ only in their constant terms.
    pub(super) fn constant_difference(&mut self, left: Expr, right: Expr) -> Option<Int> {
        let (left, right) = (self.split_constant(left), self.split_constant(right));
        (left.1 == right.1).then(|| &left.0 - &right.0)
    }
}
