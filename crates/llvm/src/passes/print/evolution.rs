//! `print<scalar-evolution>`: the expression of each instruction, and the counts of each loop.

use std::fmt::Write;

use foldwright_ir::{Block, Op};
use foldwright_num::Int;
use foldwright_rewrite::Work;

use super::{DEEPEST_SHOWN, Page, TripCount};
use crate::analysis::Loop;
use crate::analysis::evolution::{Count, Evolution, Expr, ExprKind, Wrap};

struct Writer<'page, 'a, 'names> {
    page: &'page mut Page<'a>,
    evolution: Evolution<'page, 'names>,
}

pub(super) fn print(page: &mut Page<'_>, work: &mut Work<'_>) {
    let Page { scope, body, dominators, forest, settings, .. } = *page;
    let evolution = Evolution::new(scope, body, dominators, forest, work, settings.executed_trips);
    let mut writer = Writer { page, evolution };
    // In the order of control, each question finds the answers that it needs already there.
    for counted in forest.children(None).flat_map(|outer| forest.nest(outer)) {
        writer.evolution.count(counted);
    }
    let (name, function) = (writer.page.plain_name(), writer.page.excerpts.function());
    writer.line(&format!("Printing analysis 'Scalar Evolution Analysis' for function '{name}':"));
    if settings.classify_expressions {
        writer.line(&format!("Classifying expressions for: {function}"));
        body.root_ops().for_each(|op| _ = writer.classify(op));
    }
    writer.line(&format!("Determining loop execution counts for: {function}"));
    for outer in writer.page.outermost_loops() {
        forest.nest_from_inside(outer).into_iter().for_each(|counted| writer.counts(counted));
    }
}

pub(super) fn list_counts(page: &mut Page<'_>, work: &mut Work<'_>) {
    let Page { scope, body, dominators, forest, settings, .. } = *page;
    let evolution = Evolution::new(scope, body, dominators, forest, work, settings.executed_trips);
    let mut writer = Writer { page, evolution };
    for counted in forest.children(None).flat_map(|outer| forest.nest(outer)) {
        let count = writer.evolution.count(counted);
        let trips = |repeats: &Int| repeats.to_u64()?.checked_add(1);
        let listed = TripCount {
            function: writer.page.plain_name(),
            header: writer.loop_name(counted),
            exact: count.exact.and_then(|it| trips(writer.evolution.as_constant(it)?)),
            at_most: count.constant_max.as_ref().and_then(trips),
            repeats: count.exact.map(|it| writer.expression(it)),
        };
        writer.page.trip_counts.push(listed);
    }
}

fn number(number: &Int) -> String {
    if number.width() == 1 { number.is_one().to_string() } else { number.to_string() }
}

impl Writer<'_, '_, '_> {
    fn line(&mut self, line: &str) {
        let _ = writeln!(self.page.text, "{line}");
    }

    fn loop_name(&mut self, of: Loop) -> String {
        self.page.excerpts.block(self.page.forest.header(of))
    }

    fn classify(&mut self, op: Op) -> Option<()> {
        let body = self.page.body;
        let value = body.first_result(op).filter(|_| !body.opcode(op).is_comparison())?;
        let (expr, block) = (self.evolution.of(value)?, body.block_of(op));
        let mut text = self.page.excerpts.instruction(op) + &self.with_ranges(expr);
        let settled = self.evolution.seen_from(expr, block);
        if settled != expr {
            text += &self.with_ranges(settled);
        }
        if let Some(own) = self.page.forest.innermost(block) {
            let last = self.evolution.exit_value(value, own);
            let last = last.map_or("<<Unknown>>".to_owned(), |last| self.expression(last));
            let dispositions = self.dispositions(expr, own);
            let _ = write!(text, "\t\tExits: {last}\t\tLoopDispositions: {{ {dispositions} }}");
        }
        self.line(&text);
        Some(())
    }

    fn with_ranges(&mut self, expr: Expr) -> String {
        let [unsigned, signed] = [false, true].map(|signed| self.evolution.range(expr, signed));
        format!("  -->  {} U: {unsigned} S: {signed}", self.expression(expr))
    }

    /// How the expression changes in its own loop, in those around that, and in those inside it.
    fn dispositions(&mut self, expr: Expr, own: Loop) -> String {
        let forest = self.page.forest;
        let around = std::iter::successors(Some(own), |&inner| forest.parent(inner));
        let shown = around.chain(forest.nest(own).skip(1)).take(DEEPEST_SHOWN as usize);
        let describe = |within| {
            let disposition = if self.evolution.is_invariant(expr, within) {
                "Invariant"
            } else if self.is_computable(expr, within) {
                "Computable"
            } else {
                "Variant"
            };
            format!("{}: {disposition}", self.loop_name(within))
        };
        Vec::from_iter(shown.map(describe)).join(", ")
    }

    /// Whether all that changes in the loop is a recurrence of that loop.
    fn is_computable(&self, expr: Expr, within: Loop) -> bool {
        let evolution = &self.evolution;
        evolution.is_invariant(expr, within)
            || match (evolution.loop_of(expr), evolution.operands(expr)) {
                (Some(own), _) => own == within,
                (None, []) => false,
                (None, operands) => operands.iter().all(|&it| self.is_computable(it, within)),
            }
    }

    fn counts(&mut self, of: Loop) {
        let (name, count) = (self.loop_name(of), self.evolution.count(of));
        let mut exits: Vec<Block> =
            self.page.forest.exiting_blocks(of).take(DEEPEST_SHOWN as usize).collect();
        let plural = if exits.len() == 1 { "" } else { "<multiple exits> " };
        if exits.len() == 1 {
            exits.clear();
        }
        let exact = count.exact.map(|exact| self.count_text(exact));
        self.count_line(&format!("Loop {name}: {plural}"), "", exact);
        self.exit_lines(of, &exits, "", |count| count.exact);
        let most = count.constant_max.map(|most| format!("i{} {}", most.width(), number(&most)));
        self.count_line(&format!("Loop {name}: "), "constant max ", most);
        let most = count.symbolic_max.map(|most| self.count_text(most));
        self.count_line(&format!("Loop {name}: "), "symbolic max ", most);
        self.exit_lines(of, &exits, "symbolic max ", |count| count.symbolic_max);
        if count.exact.is_some() {
            let multiple = self.evolution.trip_multiple(of);
            self.line(&format!("Loop {name}: Trip multiple is {multiple}"));
        }
    }

    fn count_line(&mut self, start: &str, sort: &str, count: Option<String>) {
        let end = if sort.is_empty() { "" } else { " " };
        self.line(&match count {
            Some(count) => format!("{start}{sort}backedge-taken count is {count}"),
            None => format!("{start}Unpredictable {sort}backedge-taken count.{end}"),
        });
    }

    fn exit_lines(
        &mut self,
        of: Loop,
        exits: &[Block],
        sort: &str,
        pick: fn(Count) -> Option<Expr>,
    ) {
        for &exit in exits {
            let name = String::from_utf8_lossy(self.page.body.block_name(exit).unwrap_or_default());
            let count = pick(self.evolution.exit_count(of, exit));
            let count = count.map_or("***COULDNOTCOMPUTE***".to_owned(), |it| self.count_text(it));
            self.line(&format!("  {sort}exit count for {name}: {count}"));
        }
    }

    fn count_text(&mut self, count: Expr) -> String {
        let has_type = self.evolution.as_constant(count).is_some();
        if has_type { self.typed(count) } else { self.expression(count) }
    }

    fn typed(&mut self, expr: Expr) -> String {
        format!("{} {}", self.page.excerpts.ty(self.evolution.ty(expr)), self.expression(expr))
    }

    fn expression(&mut self, expr: Expr) -> String {
        let (kind, operands) = (self.evolution.kind(expr).clone(), self.evolution.parts(expr));
        let word = match kind {
            ExprKind::Constant(ref constant) => return number(constant),
            ExprKind::Unknown(value) => return self.page.excerpts.value(value),
            ExprKind::Opaque => return "***COULDNOTCOMPUTE***".to_owned(),
            ExprKind::Truncate => "trunc",
            ExprKind::ZeroExtend => "zext",
            ExprKind::SignExtend => "sext",
            ExprKind::PtrToInt => "ptrtoint",
            ExprKind::Add | ExprKind::Recurrence(_) => "+",
            ExprKind::Mul => "*",
            ExprKind::UDiv => "/u",
            ExprKind::UMax => "umax",
            ExprKind::SMax => "smax",
            ExprKind::UMin => "umin",
            ExprKind::SMin => "smin",
            ExprKind::SequentialUMin => "umin_seq",
        };
        if let &[source] = operands.as_slice() {
            let ty = self.page.excerpts.ty(self.evolution.ty(expr));
            return format!("({word} {} to {ty})", self.typed(source));
        }
        let texts: Vec<String> = operands.iter().map(|&it| self.expression(it)).collect();
        let flags = self.flags(expr);
        match kind {
            ExprKind::Recurrence(own) => {
                format!("{{{}}}{flags}<{}>", texts.join(",+,"), self.loop_name(own))
            }
            _ => format!("({}){flags}", texts.join(&format!(" {word} "))),
        }
    }

    fn flags(&mut self, expr: Expr) -> &'static str {
        match [Wrap::NUW, Wrap::NSW, Wrap::NW].map(|it| self.evolution.cannot_wrap(expr, it)) {
            [true, true, _] => "<nuw><nsw>",
            [true, false, _] => "<nuw>",
            [false, true, _] => "<nsw>",
            [false, false, true] => "<nw>",
            [false, false, false] => "",
        }
    }
}
