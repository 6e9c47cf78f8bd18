//! Builds minima and maxima in their simplest form.

use foldwright_num::{Int, IntPredicate};
use foldwright_rewrite::{Facts, Surroundings};

use super::exprs::Operands;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind};

/// With more operands than this, no two are compared.
const MOST_COMPARED: usize = 8;

impl ExprKind {
    /// For a minimum or a maximum, how it compares with each of its operands.
    pub(super) fn order(&self) -> Option<IntPredicate> {
        match self {
            Self::UMax => Some(IntPredicate::Uge),
            Self::SMax => Some(IntPredicate::Sge),
            Self::UMin | Self::SequentialUMin => Some(IntPredicate::Ule),
            Self::SMin => Some(IntPredicate::Sle),
            _ => None,
        }
    }

    /// The operation that picks the operand on the left of an ordering.
    pub(super) fn picking(predicate: IntPredicate) -> Option<Self> {
        let kinds = [Self::UMax, Self::SMax, Self::UMin, Self::SMin];
        kinds.into_iter().find(|kind| kind.order() == Some(predicate.non_strict()))
    }
}

impl Evolution<'_, '_> {
    /// The minimum or maximum of this kind, of two integers.
    pub fn min_max(&mut self, kind: ExprKind, left: Expr, right: Expr) -> Expr {
        self.extremum(kind, &[left, right])
    }

    pub(super) fn extremum(&mut self, kind: ExprKind, operands: &[Expr]) -> Expr {
        if kind == ExprKind::SequentialUMin {
            return self.sequential_minimum(operands);
        }
        let order = kind.order().expect("the kind is a minimum or a maximum");
        let mut candidates = self.flattened(&kind, operands);
        self.sort(&mut candidates);
        candidates.dedup();
        let mut kept = Operands::new();
        for candidate in candidates {
            if kept.len() < MOST_COMPARED {
                if kept.iter().any(|&other| self.is_evident(order, other, candidate)) {
                    continue;
                }
                kept.retain(|&mut other| !self.is_evident(order, candidate, other));
            }
            kept.push(candidate);
        }
        self.node(kind, &kept)
    }

    /// `x umin_seq y` --> `x umin y`, where `x` is not zero or `y` brings no poison of its own
    fn sequential_minimum(&mut self, operands: &[Expr]) -> Expr {
        let mut kept = Operands::new();
        for next in self.flattened(&ExprKind::SequentialUMin, operands) {
            if kept.contains(&next) {
                continue;
            }
            let merged = kept.last().and_then(|&last| {
                self.nested(EXPR_DEPTH, |this| {
                    if this.is_evident(IntPredicate::Ule, last, next) {
                        return Some(last);
                    }
                    let is_plain = !this.has_poison_beyond(next, last)
                        || !this.range(last, false).contains(&Int::zero(this.width(last)));
                    is_plain.then(|| this.min_max(ExprKind::UMin, last, next))
                })
            });
            if merged.is_some() {
                kept.pop();
            }
            kept.push(merged.unwrap_or(next));
        }
        self.node(ExprKind::SequentialUMin, &kept)
    }

    /// Whether `expr` may be poison where `other` is not.
    fn has_poison_beyond(&self, expr: Expr, other: Expr) -> bool {
        let may_hide = self.any_part(other, &|it| *self.kind(it) == ExprKind::SequentialUMin);
        self.any_part(expr, &|part| match *self.kind(part) {
            ExprKind::Unknown(value) => {
                (may_hide || !self.any_part(other, &|it| it == part))
                    && !self.facts().is_never_poison(value)
            }
            _ => false,
        })
    }

    /// What holds of values wherever they are defined.
    pub(crate) fn facts(&self) -> Facts<'_> {
        let start = self.body.first_op(self.body.entry()).expect("a block has a terminator");
        Facts::new(&self.scope, self.body, Surroundings::default(), start)
    }
}
