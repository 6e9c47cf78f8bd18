//! The temporary linear form of an expression: a weighted sum of variables and locals.
//!
//! A local stands for a quotient or a semi-affine product; `x mod c` is `x - c * (x floordiv c)`.
//! Coefficients are pushed from the root down into one accumulator, so a long sum takes linear
//! time. All arithmetic is checked, and any failure is `None`.

use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::table::gcd;
use super::{AffineExpr, AffineTable, BinaryOp, Variable, Visit};

/// Each level of `mod` copies its dividend's terms, so a nest of them has to be cut short.
const WORK_PER_NODE: usize = 32;

/// What a coefficient multiplies. Locals are numbered in the order that the walk meets them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Term {
    Variable(Variable),
    Local(u32),
}

/// A constant plus terms, which are sorted and distinct and have no zero coefficient.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct LinearForm {
    pub terms: SmallVec<[(Term, i64); 4]>,
    pub constant: i64,
}

impl LinearForm {
    /// The constant, if there is nothing else.
    pub fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// Adds `other * factor`, leaving the terms unsorted.
    fn append_scaled(&mut self, other: &Self, factor: i64) -> Option<()> {
        for &(term, coefficient) in &other.terms {
            self.terms.push((term, coefficient.checked_mul(factor)?));
        }
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        Some(())
    }

    fn sorted(mut self) -> Option<Self> {
        self.terms.sort_by_key(|&(term, _)| term);
        let mut terms = SmallVec::new();
        for run in self.terms.chunk_by(|first, second| first.0 == second.0) {
            let total: i128 = run.iter().map(|&(_, coefficient)| i128::from(coefficient)).sum();
            if total != 0 {
                terms.push((run[0].0, total.try_into().ok()?));
            }
        }
        Some(Self { terms, constant: self.constant })
    }

    /// The form `self * own_factor + other * other_factor`.
    pub(super) fn combined(
        &self,
        own_factor: i64,
        other: &Self,
        other_factor: i64,
    ) -> Option<Self> {
        let mut sum = Self::default();
        sum.append_scaled(self, own_factor)?;
        sum.append_scaled(other, other_factor)?;
        sum.sorted()
    }

    /// The form `self * factor`.
    pub(super) fn scaled(&self, factor: i64) -> Option<Self> {
        self.combined(factor, &Self::default(), 0)
    }

    /// The largest number that divides `seed` and every coefficient, or 1 if it does not fit.
    pub(super) fn common_factor(&self, seed: i64) -> i64 {
        let magnitudes = self.terms.iter().map(|(_, coefficient)| coefficient.unsigned_abs());
        magnitudes.fold(seed.unsigned_abs(), gcd).try_into().unwrap_or(1).max(1)
    }

    /// Divides by a common factor of the coefficients. The constant rounds down.
    pub(super) fn divided(&self, factor: i64) -> Self {
        Self {
            terms: self.terms.iter().map(|&(term, weight)| (term, weight / factor)).collect(),
            constant: self.constant.div_euclid(factor),
        }
    }
}

/// A node of the expression, with its operands as indices of earlier steps.
#[derive(Clone, Copy)]
enum Step {
    Constant(i64),
    Variable(Variable),
    Sum(u32, u32),
    Scaled(u32, i64),
    /// An index into `Flattener::forms`.
    Flat(u32),
}

/// Makes linear forms that share their locals.
pub struct Flattener<'a> {
    table: &'a AffineTable,
    locals: Vec<AffineExpr>,
    local_numbers: FxHashMap<AffineExpr, u32>,
    steps: Vec<Step>,
    /// What has been pushed into each step and not yet passed on.
    weights: Vec<Option<i64>>,
    forms: Vec<LinearForm>,
    work_left: usize,
}

impl<'a> Flattener<'a> {
    /// A flattener with no locals yet.
    pub fn new(table: &'a AffineTable) -> Self {
        Self {
            table,
            locals: Vec::new(),
            local_numbers: FxHashMap::default(),
            steps: Vec::new(),
            weights: Vec::new(),
            forms: Vec::new(),
            work_left: 0,
        }
    }

    /// What each local stands for, by number.
    pub fn locals(&self) -> &[AffineExpr] {
        &self.locals
    }

    /// The linear form of `expr`, unless it overflows, has a constant divisor that is not
    /// positive, or takes more than linear work.
    pub fn flatten(&mut self, expr: AffineExpr) -> Option<LinearForm> {
        // An earlier failure may have left weights behind.
        self.steps.clear();
        self.weights.clear();
        self.forms.clear();
        let mut has_failed = false;
        let root = self.table.reduce(expr, |_, node| {
            let step = if has_failed { None } else { self.step(node) };
            has_failed = step.is_none();
            self.steps.push(step?);
            self.weights.push(None);
            self.work_left += WORK_PER_NODE;
            u32::try_from(self.steps.len() - 1).ok()
        })?;
        self.accumulate(root)
    }

    /// The expression for one term.
    pub fn term_expr(&self, term: Term) -> AffineExpr {
        match term {
            Term::Variable(variable) => self.table.variable(variable),
            Term::Local(number) => self.locals[number as usize],
        }
    }

    /// The sum of the terms in their order, and then the constant.
    pub fn to_expr(&self, form: &LinearForm) -> AffineExpr {
        let table = self.table;
        let products = form.terms.iter().map(|&(term, by)| table.scale(self.term_expr(term), by));
        let summands = products.chain([table.constant(form.constant)]);
        summands.fold(table.constant(0), |sum, summand| table.add(sum, summand))
    }

    fn step(&mut self, node: Visit<Option<u32>>) -> Option<Step> {
        let (op, left, right) = match node {
            Visit::Constant(value) => return Some(Step::Constant(value)),
            Visit::Variable(variable) => return Some(Step::Variable(variable)),
            Visit::Binary(op, left, right) => (op, left?, right?),
        };
        match (op, self.steps[right as usize]) {
            (BinaryOp::Add, _) => Some(Step::Sum(left, right)),
            (BinaryOp::Mul, Step::Constant(factor)) => Some(Step::Scaled(left, factor)),
            _ => {
                let (left, right) = (self.accumulate(left)?, self.accumulate(right)?);
                let form = self.nonlinear(op, &left, &right)?;
                self.forms.push(form);
                Some(Step::Flat(self.forms.len() as u32 - 1))
            }
        }
    }

    /// Steps come after their operands, so the latest one has received all that it ever will.
    fn accumulate(&mut self, root: u32) -> Option<LinearForm> {
        let mut form = LinearForm::default();
        let mut waiting = BinaryHeap::new();
        self.push_weight(&mut waiting, root, 1)?;
        while let Some(index) = waiting.pop() {
            let weight = self.weights[index as usize].take()?;
            let terms_before = form.terms.len();
            match self.steps[index as usize] {
                Step::Constant(value) => {
                    form.constant = form.constant.checked_add(value.checked_mul(weight)?)?;
                }
                Step::Variable(variable) => form.terms.push((Term::Variable(variable), weight)),
                Step::Sum(left, right) => {
                    self.push_weight(&mut waiting, left, weight)?;
                    self.push_weight(&mut waiting, right, weight)?;
                }
                Step::Scaled(operand, factor) => {
                    self.push_weight(&mut waiting, operand, weight.checked_mul(factor)?)?;
                }
                Step::Flat(flat) => form.append_scaled(&self.forms[flat as usize], weight)?,
            }
            self.work_left = self.work_left.checked_sub(1 + form.terms.len() - terms_before)?;
        }
        form.sorted()
    }

    fn push_weight(&mut self, waiting: &mut BinaryHeap<u32>, step: u32, weight: i64) -> Option<()> {
        let total = self.weights[step as usize].get_or_insert_with(|| {
            waiting.push(step);
            0
        });
        *total = total.checked_add(weight)?;
        Some(())
    }

    fn nonlinear(
        &mut self,
        op: BinaryOp,
        left: &LinearForm,
        right: &LinearForm,
    ) -> Option<LinearForm> {
        match (op, left.as_constant(), right.as_constant()) {
            (BinaryOp::Mul, _, Some(factor)) => left.scaled(factor),
            (BinaryOp::Mul, Some(factor), _) => right.scaled(factor),
            (_, _, None) => Some(self.local(op, left, self.to_expr(right))),
            (_, _, Some(..=0)) => None,
            (BinaryOp::Mod, _, Some(modulus)) => {
                left.combined(1, &self.quotient(BinaryOp::FloorDiv, left, modulus), -modulus)
            }
            (_, _, Some(divisor)) => Some(self.quotient(op, left, divisor)),
        }
    }

    /// `(x * 6 + 4) floordiv 8 --> (x * 3 + 2) floordiv 4`
    fn quotient(&mut self, op: BinaryOp, dividend: &LinearForm, divisor: i64) -> LinearForm {
        let seed = gcd(divisor.unsigned_abs(), dividend.constant.unsigned_abs());
        let common = dividend.common_factor(seed.cast_signed());
        let dividend = dividend.divided(common);
        match divisor / common {
            1 => dividend,
            divisor => self.local(op, &dividend, self.table.constant(divisor)),
        }
    }

    fn local(&mut self, op: BinaryOp, left: &LinearForm, right: AffineExpr) -> LinearForm {
        let expr = self.table.binary(op, self.to_expr(left), right);
        if let Some(constant) = self.table.as_constant(expr) {
            return LinearForm { constant, ..LinearForm::default() };
        }
        let number = *self.local_numbers.entry(expr).or_insert_with(|| {
            self.locals.push(expr);
            self.locals.len() as u32 - 1
        });
        LinearForm { terms: smallvec![(Term::Local(number), 1)], constant: 0 }
    }
}
