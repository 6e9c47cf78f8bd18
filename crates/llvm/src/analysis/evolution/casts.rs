//! Builds casts, and moves them toward the leaves where that keeps the value.

use foldwright_num::{Int, Range};

use super::exprs::Operands;
use super::guards::Guards;
use super::{EXPR_DEPTH, Evolution, Expr, ExprKind, Wrap};

impl Evolution<'_, '_> {
    /// The low bits of an integer that is at least this wide.
    pub fn truncate(&mut self, expr: Expr, width: u32) -> Expr {
        if self.width(expr) == width {
            return expr;
        }
        self.nested(EXPR_DEPTH, |this| this.push_truncation(expr, width))
            .unwrap_or_else(|| self.sized_node(ExprKind::Truncate, &[expr], width))
    }

    /// An integer that is at most this wide, with zeros before it.
    pub fn zero_extend(&mut self, expr: Expr, width: u32) -> Expr {
        self.extend(expr, width, false)
    }

    /// An integer that is at most this wide, with copies of its sign before it.
    pub fn sign_extend(&mut self, expr: Expr, width: u32) -> Expr {
        self.extend(expr, width, true)
    }

    /// An integer, truncated or extended with zeros.
    pub fn resize(&mut self, expr: Expr, width: u32) -> Expr {
        self.convert(expr, width, false)
    }

    pub(super) fn convert(&mut self, expr: Expr, width: u32, signed: bool) -> Expr {
        if self.width(expr) > width {
            self.truncate(expr, width)
        } else {
            self.extend(expr, width, signed)
        }
    }

    /// The integer with all but its low `count` bits cleared.
    pub(super) fn low_bits(&mut self, expr: Expr, count: u32) -> Expr {
        let (width, low) = (self.width(expr), self.truncate(expr, count));
        self.zero_extend(low, width)
    }

    pub(crate) fn extend(&mut self, expr: Expr, width: u32, signed: bool) -> Expr {
        if self.width(expr) == width {
            return expr;
        }
        let kind = if signed { ExprKind::SignExtend } else { ExprKind::ZeroExtend };
        let pushed = self.nested(EXPR_DEPTH, |this| {
            this.push_extension(expr, width, signed)
                .or_else(|| this.extend_without_low_bits(expr, width, signed))
                .or_else(|| {
                    (signed && this.is_non_negative(expr)).then(|| this.zero_extend(expr, width))
                })
        });
        pushed.unwrap_or_else(|| self.sized_node(kind, &[expr], width))
    }

    fn push_truncation(&mut self, expr: Expr, width: u32) -> Option<Expr> {
        let is_cast = |kind: &ExprKind| {
            matches!(kind, ExprKind::Truncate | ExprKind::ZeroExtend | ExprKind::SignExtend)
        };
        match self.kind(expr).clone() {
            ExprKind::Constant(number) => return Some(self.constant(number.trunc(width))),
            kind if is_cast(&kind) => {
                let source = self.operands(expr)[0];
                return Some(self.convert(source, width, kind == ExprKind::SignExtend));
            }
            kind @ (ExprKind::Add | ExprKind::Mul | ExprKind::Recurrence(_)) => {
                let narrow = self.map_operands(expr, |this, it| this.truncate(it, width));
                let new_casts = self.operands(expr).iter().zip(&narrow).filter(|&(&old, &new)| {
                    !is_cast(self.kind(old)) && *self.kind(new) == ExprKind::Truncate
                });
                if matches!(kind, ExprKind::Recurrence(_)) || new_casts.count() < 2 {
                    return Some(self.rebuild(expr, &narrow));
                }
            }
            _ => {}
        }
        (self.multiple(expr, Guards::NONE).trailing_zeros() >= width)
            .then(|| self.constant(Int::zero(width)))
    }

    fn push_extension(&mut self, expr: Expr, width: u32, signed: bool) -> Option<Expr> {
        let (operands, wrap) = (self.parts(expr), Wrap::of_sign(signed));
        let commutes = match (self.kind(expr).clone(), signed) {
            (ExprKind::Constant(number), _) => {
                return Some(self.constant(if signed {
                    number.sext(width)
                } else {
                    number.zext(width)
                }));
            }
            (ExprKind::ZeroExtend, _) => return Some(self.zero_extend(operands[0], width)),
            (ExprKind::SignExtend, true) => return Some(self.sign_extend(operands[0], width)),
            (ExprKind::Truncate, _) => {
                let (kept, whole) = (Range::full(self.width(expr)), self.width(operands[0]));
                let kept = if signed { kept.sext(whole) } else { kept.zext(whole) };
                let is_lossless = kept.contains_range(&self.range(operands[0], signed));
                return is_lossless.then(|| self.convert(operands[0], width, signed));
            }
            (ExprKind::Recurrence(_), _) => return self.extend_recurrence(expr, width, signed),
            (ExprKind::Add, _) | (ExprKind::Mul, false) => self.cannot_wrap(expr, wrap),
            (
                ExprKind::UDiv | ExprKind::UMin | ExprKind::UMax | ExprKind::SequentialUMin,
                false,
            )
            | (ExprKind::SMin | ExprKind::SMax, true) => true,
            _ => false,
        };
        commutes.then(|| {
            let wide = self.map_operands(expr, |this, it| this.extend(it, width, signed));
            let extended = self.rebuild(expr, &wide);
            self.add_wrap_if_made_of(extended, self.kind(expr).clone(), &wide, wrap);
            extended
        })
    }

    /// `zext {a,+,b}` --> `{zext a,+,zext b}`, where it does not wrap
    fn extend_recurrence(&mut self, expr: Expr, width: u32, signed: bool) -> Option<Expr> {
        let (start, step, own) = self.as_affine(expr)?;
        let choices: &[Wrap] = if signed { &[Wrap::NSW] } else { &[Wrap::NUW, Wrap::NUSW] };
        let wrap = *choices.iter().find(|&&wrap| self.cannot_wrap(expr, wrap))?;
        let step_is_signed = wrap != Wrap::NUW;
        let wide_step = self.extend(step, width, step_is_signed);
        let wide_start = match self.before_first_step(start, step, own, wrap) {
            Some(earlier) => {
                let earlier = self.extend(earlier, width, signed);
                self.add(earlier, wide_step)
            }
            None => self.extend(start, width, signed),
        };
        let extended = self.recurrence(wide_start, wide_step, own);
        self.exprs.add_wrap(extended, wrap | Wrap::NSW);
        Some(extended)
    }

    /// `zext (5 + 4 * x)` --> `1 + zext (4 + 4 * x)`, since the low bits carry nothing
    fn extend_without_low_bits(&mut self, expr: Expr, width: u32, signed: bool) -> Option<Expr> {
        let has_constant_start =
            self.as_affine(expr).is_some_and(|(start, ..)| self.as_constant(start).is_some());
        if *self.kind(expr) != ExprKind::Add && !has_constant_start {
            return None;
        }
        let (constant, rest) = self.split_constant(expr);
        let free_bits = self.multiple(rest, Guards::NONE).trailing_zeros();
        let low = &constant & &Int::low_bits(constant.width(), free_bits.min(constant.width() - 1));
        if low.is_zero() {
            return None;
        }
        let high = self.constant(&constant - &low);
        let aligned = self.add(high, rest);
        let (wide, low) = (self.extend(aligned, width, signed), self.constant(low.zext(width)));
        let total = self.add(low, wide);
        self.add_wrap_if_made_of(total, ExprKind::Add, &[low, wide], Wrap::NUW | Wrap::NSW);
        Some(total)
    }

    /// An integer as it is, or the address of a pointer if its offsets span all of that.
    pub fn as_integer(&mut self, expr: Expr) -> Option<Expr> {
        let Some(space) = self.ty(expr).address_space() else { return Some(expr) };
        let (layout, width) = (&self.scope.module.data_layout, self.width(expr));
        if layout.is_non_integral(space) || layout.pointer_bits(space) != width {
            return None;
        }
        match self.kind(expr).clone() {
            ExprKind::Unknown(value) if self.scope.context.is_zero(value) => {
                Some(self.number(expr, 0))
            }
            ExprKind::Unknown(_) | ExprKind::Opaque => {
                Some(self.sized_node(ExprKind::PtrToInt, &[expr], width))
            }
            kind => {
                let operands = self.parts(expr).into_iter().map(|it| self.as_integer(it));
                let operands = operands.collect::<Option<Operands>>()?;
                let address = self.rebuild(expr, &operands);
                self.add_wrap_if_made_of(address, kind, &operands, self.wrap(expr));
                Some(address)
            }
        }
    }
}
