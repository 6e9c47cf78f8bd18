//! Simplifies integer sets, and finds some of those that are empty.

use rustc_hash::FxHashMap;

use super::{
    AffineExpr, AffineTable, BinaryOp, Constraint, ExprKind, Flattener, IntegerSet, LinearForm,
    SetData, Term,
};

/// Elimination can square the number of rows at each step, so it stops after handling this many
/// coefficients.
const ELIMINATION_WORK: usize = 1 << 18;

/// Forms that are zero, and forms that are at least zero.
#[derive(Clone, Default)]
struct System {
    equalities: Vec<LinearForm>,
    inequalities: Vec<LinearForm>,
}

impl AffineTable {
    /// The set `1 == 0`.
    pub fn empty_set(&self, dims: u32, symbols: u32) -> IntegerSet {
        self.set(dims, symbols, &[Constraint { expr: self.constant(1), is_equality: true }])
    }

    /// An equal set: `1 == 0` if it is found to be empty, and otherwise its equalities and then
    /// its inequalities, in lowest terms and without those that another plainly implies.
    pub fn simplify_set(&self, set: IntegerSet) -> IntegerSet {
        let SetData { dims, symbols, ref constraints } = *self.set_data(set);
        let mut flattener = Flattener::new(self);
        let Some(mut system) = System::of(self, &mut flattener, constraints) else { return set };
        if !system.reduce() || system.with_local_bounds(self, &mut flattener).refutes_itself() {
            return self.empty_set(dims, symbols);
        }
        let equalities = system.equalities.iter().map(|form| (form, true));
        let simplified: Vec<_> = equalities
            .chain(system.inequalities.iter().map(|form| (form, false)))
            .map(|(form, is_equality)| Constraint { expr: flattener.to_expr(form), is_equality })
            .collect();
        let size = |list: &[Constraint]| list.iter().map(|it| u64::from(self.size(it.expr))).sum();
        if Self::is_much_larger(size(&simplified), size(constraints)) {
            return set;
        }
        self.set(dims, symbols, &simplified)
    }
}

impl System {
    fn of(
        table: &AffineTable,
        flattener: &mut Flattener<'_>,
        constraints: &[Constraint],
    ) -> Option<Self> {
        let mut system = Self::default();
        for &Constraint { expr, is_equality } in constraints {
            let rows = if is_equality { &mut system.equalities } else { &mut system.inequalities };
            rows.push(flattener.flatten(table.simplify(expr))?);
        }
        Some(system)
    }

    /// A copy that also says how each quotient relates to its dividend.
    fn with_local_bounds(&self, table: &AffineTable, flattener: &mut Flattener<'_>) -> Self {
        let mut system = self.clone();
        let mut work = 0;
        for local in flattener.locals().to_vec() {
            work += table.size(local) as usize;
            if work > ELIMINATION_WORK {
                break;
            }
            system
                .inequalities
                .extend(quotient_bounds(table, flattener, local).into_iter().flatten());
        }
        system
    }

    /// Puts each row in lowest terms and keeps the tightest of parallel inequalities. Answers
    /// `false` if some row has no integer solution.
    fn reduce(&mut self) -> bool {
        for form in &mut self.equalities {
            let common = form.common_factor(0);
            if form.constant % common != 0 || form.as_constant().is_some_and(|value| value != 0) {
                return false;
            }
            *form = form.divided(common);
        }
        self.equalities.retain(|form| !form.terms.is_empty());
        let mut tightest = FxHashMap::default();
        let mut kept: Vec<Option<LinearForm>> = Vec::new();
        for form in self.inequalities.drain(..) {
            match form.as_constant() {
                Some(..0) => return false,
                Some(_) => continue,
                None => {}
            }
            let form = form.divided(form.common_factor(0));
            let rival = tightest.entry(form.terms.clone()).or_insert(kept.len());
            if let Some(looser) = kept.get_mut(*rival) {
                if looser.take_if(|looser| looser.constant > form.constant).is_none() {
                    continue;
                }
                *rival = kept.len();
            }
            kept.push(Some(form));
        }
        self.inequalities.extend(kept.into_iter().flatten());
        true
    }

    /// Whether eliminating every term ends in a contradiction. `false` proves nothing.
    fn refutes_itself(mut self) -> bool {
        let mut work_left = ELIMINATION_WORK;
        while self.reduce() {
            let eliminated = match self.equalities.pop() {
                Some(equality) => self.substitute(&equality, &mut work_left),
                None => self.project(&mut work_left),
            };
            if eliminated.is_none() {
                return false;
            }
        }
        true
    }

    /// Gaussian elimination of the term of `equality` that has the smallest coefficient.
    fn substitute(&mut self, equality: &LinearForm, work_left: &mut usize) -> Option<()> {
        let &(term, _) = equality.terms.iter().min_by_key(|(_, weight)| weight.unsigned_abs())?;
        for row in self.equalities.iter_mut().chain(&mut self.inequalities) {
            *row = cancel(term, row, equality, work_left)?;
        }
        Some(())
    }

    /// Fourier-Motzkin elimination of the term that makes the fewest new rows.
    fn project(&mut self, work_left: &mut usize) -> Option<()> {
        let mut uses: Vec<_> = self.inequalities.iter().flat_map(|row| &row.terms).collect();
        *work_left = work_left.checked_sub(uses.len())?;
        uses.sort_by_key(|(term, _)| term);
        let new_rows = |run: &&[&(Term, i64)]| {
            let lower_bounds = run.iter().filter(|(_, coefficient)| *coefficient > 0).count();
            lower_bounds * (run.len() - lower_bounds)
        };
        let term = uses.chunk_by(|first, second| first.0 == second.0).min_by_key(new_rows)?[0].0;
        let rows = std::mem::take(&mut self.inequalities);
        let with_sign =
            |sign| rows.iter().filter(move |row| coefficient(row, term).signum() == sign);
        let upper_bounds: Vec<_> = with_sign(-1).collect();
        self.inequalities.extend(with_sign(0).cloned());
        for lower in with_sign(1) {
            for upper in &upper_bounds {
                self.inequalities.push(cancel(term, lower, upper, work_left)?);
            }
        }
        Some(())
    }
}

fn coefficient(form: &LinearForm, term: Term) -> i64 {
    form.terms.binary_search_by_key(&term, |&(term, _)| term).map_or(0, |at| form.terms[at].1)
}

/// A positive multiple of `row`, plus the multiple of `pivot` that makes `term` vanish.
fn cancel(
    term: Term,
    row: &LinearForm,
    pivot: &LinearForm,
    work_left: &mut usize,
) -> Option<LinearForm> {
    *work_left = work_left.checked_sub(row.terms.len() + pivot.terms.len())?;
    let (in_row, in_pivot) = (coefficient(row, term), coefficient(pivot, term));
    row.combined(in_pivot.checked_abs()?, pivot, in_row.checked_mul(-in_pivot.signum())?)
}

/// Two inequalities which say that `quotient` leaves a remainder smaller than its divisor.
fn quotient_bounds(
    table: &AffineTable,
    flattener: &mut Flattener<'_>,
    quotient: AffineExpr,
) -> Option<[LinearForm; 2]> {
    let ExprKind::Binary(op, dividend, divisor) = table.kind(quotient) else { return None };
    let divisor = table.as_constant(divisor)?;
    let sign = match op {
        BinaryOp::FloorDiv => 1,
        BinaryOp::CeilDiv => -1,
        _ => return None,
    };
    let (dividend, quotient) = (flattener.flatten(dividend)?, flattener.flatten(quotient)?);
    let remainder = dividend.combined(sign, &quotient, -sign * divisor)?;
    let largest = LinearForm { constant: divisor - 1, ..LinearForm::default() };
    let slack = largest.combined(1, &remainder, -1)?;
    Some([remainder, slack])
}
