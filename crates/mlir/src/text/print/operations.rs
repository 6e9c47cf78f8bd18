//! Printing operations, blocks and regions. An operation whose region is open waits on a stack.

use std::mem::{replace, take};

use foldwright_ir::{Block, BodyId, Op, Region};

use super::aliases::Visit;
use super::render::{Part, Typed};
use super::{Print, PrintFn, Printer, RegionStyle};
use crate::definition::{Syntax, Traits};
use crate::dialects::affine::has_unreadable_subscripts;
use crate::model::OpRef;
use crate::text::spelling::write_string;

/// An operation that waits for one of its regions to end.
struct Waiting {
    op: Op,
    outer_body: BodyId,
    outer_dialect: &'static str,
    region: usize,
    then: PrintFn,
    block: Option<Block>,
    next: Option<Op>,
    /// The terminator that is left out.
    omitted: Option<Op>,
}

impl<'a> Printer<'a> {
    fn view(&self, op: Op) -> OpRef<'a> {
        self.context.op(self.module.body(self.body), op)
    }

    /// Which region of the operation has just been printed.
    pub fn last_region(&self) -> usize {
        self.last_region
    }

    /// Prints one operation of the current body, with all that is nested in it.
    pub(super) fn whole_operation(&mut self, mut op: Op) {
        let mut waiting = Vec::new();
        let mut state = self.begin_operation(self.view(op));
        loop {
            match state {
                Print::Done => self.end_operation(self.view(op)),
                Print::Region { index, style, then } => {
                    waiting.push(self.open_region(op, index, style, then))
                }
            }
            let Some(innermost) = waiting.last_mut() else { return };
            if let Some(next) = self.next_operation(innermost) {
                (op, state) = (next, self.begin_operation(self.view(next)));
            } else if let Some(finished) = waiting.pop() {
                (op, state) = (finished.op, self.close_region(finished));
            }
        }
    }

    #[inline]
    fn begin_operation(&mut self, op: OpRef<'_>) -> Print {
        if let Some(part) = self.shown_location(op.location()) {
            self.chunk.visits.push(Visit { part, is_deferrable: true });
        }
        self.indent(self.depth);
        self.result_names(op);
        let info = op.info();
        if self.options.generic
            || matches!(info.syntax, Syntax::Generic)
            || has_unreadable_subscripts(self, op)
        {
            return self.generic_head(op);
        }
        let short = match info.name.as_bytes().get(self.default_dialect.len()) {
            Some(b'.') => info.name.strip_prefix(self.default_dialect).map(|it| &it[1..]),
            _ => None,
        };
        self.text(short.filter(|short| !short.contains('.')).unwrap_or(info.name));
        self.repeatable(op, |printer| match info.syntax {
            Syntax::Custom(_, print) => print(printer, op),
            _ => printer.template(op),
        })
    }

    #[inline]
    fn end_operation(&mut self, op: OpRef<'_>) {
        if let Some(location) = self.shown_location(op.location()) {
            self.trailing_location(location, false);
        }
        self.text("\n");
    }

    #[inline]
    fn result_names(&mut self, op: OpRef<'_>) {
        let Some(first) = op.body.first_result(op.op) else { return };
        if op.body.results(op.op).len() == 1 {
            self.names.write(first, &mut self.chunk.text);
            return self.text(" = ");
        }
        let mut is_first = true;
        for result in op.body.results(op.op) {
            let size = self.names.group_size(result);
            if size > 0 {
                if !take(&mut is_first) {
                    self.text(", ");
                }
                self.names.write(result, &mut self.chunk.text);
            }
            if size > 1 {
                let end = self.chunk.text.len() - "#0".len();
                self.chunk.text.truncate(end);
                self.text(":");
                self.number(size);
            }
        }
        self.text(" = ");
    }

    fn open_region(&mut self, op: Op, index: usize, style: RegionStyle, then: PrintFn) -> Waiting {
        let (owner, outer_body) = (self.view(op), self.body);
        let region = owner.nested_body().map_or_else(|| owner.region(index), |_| Region::ROOT);
        self.switch_body(owner.nested_body().unwrap_or(outer_body));
        let outer_dialect = replace(&mut self.default_dialect, owner.info().default_dialect);
        self.text("{\n");
        self.depth += 1;
        let body = self.module.body(self.body);
        let block = body.first_block(region);
        let (next, last) =
            block.map_or((None, None), |entry| (body.first_op(entry), body.last_op(entry)));
        // Without its label, the generic form's empty block would be read back as no block.
        let must_show = next.is_none()
            && (self.options.generic || matches!(owner.info().syntax, Syntax::Generic));
        if let Some(entry) =
            block.filter(|&it| must_show || (style.arguments && !body.arguments(it).is_empty()))
        {
            self.block_label(entry);
        }
        let omitted =
            last.filter(|&last| !style.terminator && self.view(last).has(Traits::TERMINATOR));
        Waiting { op, outer_body, outer_dialect, region: index, then, block, next, omitted }
    }

    fn close_region(&mut self, waiting: Waiting) -> Print {
        self.depth -= 1;
        self.indent(self.depth);
        self.text("}");
        self.switch_body(waiting.outer_body);
        (self.default_dialect, self.last_region) = (waiting.outer_dialect, waiting.region);
        (waiting.then)(self, self.view(waiting.op))
    }

    pub(super) fn switch_body(&mut self, body: BodyId) {
        if body != self.body {
            let names = self.waiting_names.remove(&body).unwrap_or_default();
            self.waiting_names
                .insert(replace(&mut self.body, body), replace(&mut self.names, names));
        }
    }

    /// Goes to the next operation of a region that is still to be printed, past any labels.
    #[inline]
    fn next_operation(&mut self, waiting: &mut Waiting) -> Option<Op> {
        let body = self.module.body(self.body);
        loop {
            let Some(op) = waiting.next else {
                let block = body.next_block(waiting.block?)?;
                (waiting.block, waiting.next) = (Some(block), body.first_op(block));
                self.block_label(block);
                continue;
            };
            waiting.next = body.next_op(op);
            if Some(op) != waiting.omitted && !self.adopt_printed(self.view(op)) {
                return Some(op);
            }
        }
    }

    fn block_label(&mut self, block: Block) {
        let body = self.module.body(self.body);
        self.indent(self.depth - 1);
        self.block_name(block);
        if !body.arguments(block).is_empty() {
            self.text("(");
            self.list(body.arguments(block), |printer, &argument| {
                printer.value(argument);
                printer.argument_tail(body, argument, &[]);
            });
            self.text(")");
        }
        self.text(":");
        let sources = body.ordered_predecessors(block);
        match sources.len() {
            0 if body.previous_block(block).is_none() => {}
            0 => self.text("  // no predecessors"),
            1 => self.text("  // pred: "),
            count => {
                self.text("  // ");
                self.number(count);
                self.text(" preds: ");
            }
        }
        self.list(sources.into_iter().rev(), Self::block_name);
        self.text("\n");
    }

    fn generic_head(&mut self, op: OpRef<'_>) -> Print {
        write_string(self.out(), op.name());
        self.text("(");
        self.values(op.operands());
        self.text(")");
        if !op.successors().is_empty() {
            self.text("[");
            self.list(op.successors().iter().copied(), Self::block_name);
            self.text("]");
        }
        let properties = match op.kind().is_unknown() {
            true => op.properties_attr(),
            false => self.context.dictionary_if_any(op.unpacked_properties()),
        };
        if let Some(properties) = properties {
            self.text(" <");
            self.defers_visits = true;
            self.attr(properties);
            self.defers_visits = false;
            self.text(">");
        }
        if region_count(op) == 0 {
            return self.generic_tail(op);
        }
        self.text(" (");
        Print::region(0, RegionStyle::WHOLE, generic_after_region)
    }

    /// Aliases are numbered as if the types came first, then all the attributes by name.
    fn generic_tail(&mut self, op: OpRef<'_>) -> Print {
        for ty in
            op.operand_types().chain(op.result_types()).filter(|ty| ty.composite_index().is_some())
        {
            self.visit(Part::Type(ty));
        }
        let inherent = if op.kind().is_unknown() { &[] } else { op.properties() };
        let mut entries: crate::model::Entries =
            inherent.iter().chain(op.attributes()).copied().collect();
        entries.sort_unstable_by_key(|entry| self.context.text(entry.name));
        entries.iter().for_each(|entry| self.visit(Part::Attr(entry.value, Typed::Always)));
        self.entries(" ", op.attributes());
        self.text(" : ");
        self.signature(op.operand_types(), op.result_types());
        Print::Done
    }
}

fn region_count(op: OpRef<'_>) -> usize {
    op.body.regions_of(op.op).len() + usize::from(op.nested_body().is_some())
}

fn generic_after_region(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let next = printer.last_region() + 1;
    if next < region_count(op) {
        printer.text(", ");
        return Print::region(next, RegionStyle::WHOLE, generic_after_region);
    }
    printer.text(")");
    printer.generic_tail(op)
}
