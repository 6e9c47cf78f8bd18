//! What a dialect prints its custom forms with: values, types, attributes and dictionaries.

use foldwright_ir::{Block, Body, Location, Symbol, Type, Value};

use super::aliases::{Visit, is_late};
use super::padded::write_prefix;
use super::render::{Part, Typed, put, write_scalar_type};
use super::{Hole, Printer};
use crate::definition::Packed;
use crate::model::{Attr, AttrData, DYNAMIC, Entries, LocationData, NamedAttr, OpRef, Place};
use crate::text::spelling::{write_number, write_word_or_string};

/// The longest text of a type or attribute that is remembered, so as not to be written again.
const REMEMBERED_BYTES: usize = 1024;
/// Indentation stops growing here, so that the output's size stays linear.
const INDENTED_LEVELS: usize = 64;

impl<'a> Printer<'a> {
    /// The text so far, to append to.
    #[inline]
    pub fn out(&mut self) -> &mut Vec<u8> {
        &mut self.chunk.text
    }

    /// Prints text as it is.
    #[inline]
    pub fn text(&mut self, text: &str) {
        put(self.out(), text);
    }

    /// Prints a number in decimal.
    #[inline]
    pub fn number(&mut self, number: impl itoa::Integer) {
        write_number(self.out(), number);
    }

    /// Starts a line at the operation's own indentation.
    pub fn newline(&mut self) {
        self.text("\n");
        self.indent(self.depth);
    }

    #[inline]
    pub(super) fn indent(&mut self, depth: usize) {
        write_prefix(&[b' '; 2 * INDENTED_LEVELS], 2 * depth.min(INDENTED_LEVELS), self.out());
    }

    /// Prints items with commas between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut print: impl FnMut(&mut Self, T),
    ) {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.text(", ");
            }
            print(self, item);
        }
    }

    /// Prints the name of a value.
    #[inline]
    pub fn value(&mut self, value: Value) {
        self.with_names(|out, write_name| write_name(out, value));
    }

    /// Prints the names of values with commas between them.
    #[inline]
    pub fn values(&mut self, values: &[Value]) {
        self.list(values, |printer, &value| printer.value(value));
    }

    /// Calls `write` with the text so far and with a way to append the name of a value to it.
    #[inline]
    pub fn with_names(&mut self, write: impl FnOnce(&mut Vec<u8>, &dyn Fn(&mut Vec<u8>, Value))) {
        write(&mut self.chunk.text, &|out, value| {
            let start = out.len();
            self.names.write(value, out);
            if let Some(written) = &mut *self.written_names.borrow_mut() {
                written.push((start..out.len(), value));
            }
        });
    }

    /// Prints `%argument = %initial, ...`.
    pub fn assignments(&mut self, arguments: &[Value], initial: &[Value]) {
        self.list(arguments.iter().zip(initial), |printer, (&argument, &value)| {
            printer.value(argument);
            printer.text(" = ");
            printer.value(value);
        });
    }

    /// Prints numbers with commas between them, with the next operand for each [`DYNAMIC`].
    pub fn mixed_list(&mut self, numbers: &[i64], operands: &[Value]) {
        let mut operands = operands.iter();
        self.list(numbers, |printer, &number| {
            match (number == DYNAMIC).then(|| operands.next()).flatten() {
                Some(&operand) => printer.value(operand),
                None => printer.number(number),
            }
        });
    }

    /// Prints the name of a block.
    pub fn block_name(&mut self, block: Block) {
        self.text("^bb");
        self.number(self.names.block(block));
    }

    /// Prints `@name`.
    pub fn symbol_name(&mut self, name: Symbol) {
        self.text("@");
        write_word_or_string(&mut self.chunk.text, self.context.text(name));
    }

    /// Prints a type.
    #[inline]
    pub fn ty(&mut self, ty: Type) {
        if !write_scalar_type(self.out(), ty) {
            self.part(Part::Type(ty));
        }
    }

    /// Prints a type without `!llvm.`.
    pub fn llvm_type(&mut self, ty: Type) {
        self.part(Part::LlvmType(ty));
    }

    /// Prints types with commas between them.
    #[inline]
    pub fn types(&mut self, types: impl IntoIterator<Item = Type>) {
        self.list(types, Self::ty);
    }

    /// Prints ` -> type` or ` -> (types)`.
    pub fn arrow_types(&mut self, types: impl ExactSizeIterator<Item = Type> + Clone) {
        let is_bare =
            types.len() == 1 && types.clone().all(|ty| self.context.as_signature(ty).is_none());
        self.text(if is_bare { " -> " } else { " -> (" });
        self.types(types);
        self.text(if is_bare { "" } else { ")" });
    }

    /// Prints `(inputs) -> results`.
    pub fn signature(
        &mut self,
        inputs: impl IntoIterator<Item = Type>,
        results: impl ExactSizeIterator<Item = Type> + Clone,
    ) {
        self.text("(");
        self.types(inputs);
        self.text(")");
        self.arrow_types(results);
    }

    /// Prints an attribute with its type.
    #[inline]
    pub fn attr(&mut self, attr: Attr) {
        self.part(Part::Attr(attr, Typed::Always));
    }

    /// Prints an attribute without its type.
    pub fn attr_without_type(&mut self, attr: Attr) {
        self.part(Part::Attr(attr, Typed::Never));
    }

    /// Prints ` {name = value, ...}` for the attributes that are not `covered` and are no default.
    #[inline]
    pub fn attr_dict(&mut self, op: OpRef<'_>, covered: &[&str]) {
        let is_covered =
            |entry: &NamedAttr| covered.iter().any(|it| op.context.is_named(entry.name, it));
        if op.packed() == Packed::default() && op.properties().iter().all(is_covered) {
            return self.entries(" ", op.attributes());
        }
        self.entries(" ", &shown_attributes(op, covered));
    }

    /// Like [`Self::attr_dict`], with the keyword `attributes` first.
    pub fn attr_dict_with_keyword(&mut self, op: OpRef<'_>, covered: &[&str]) {
        self.entries(" attributes ", &shown_attributes(op, covered));
    }

    /// Prints `before` and `{name = value, ...}`, unless there is no entry.
    #[inline]
    pub fn entries(&mut self, before: &str, entries: &[NamedAttr]) {
        if entries.is_empty() {
            return;
        }
        self.text(before);
        self.text("{");
        self.list(entries, |printer, entry| {
            write_word_or_string(&mut printer.chunk.text, printer.context.text(entry.name));
            if !matches!(printer.context.attr_data(entry.value), AttrData::Unit) {
                printer.text(" = ");
                printer.attr(entry.value);
            }
        });
        self.text("}");
    }

    /// The body of an operation that is isolated from above.
    pub fn own_body(&self, op: OpRef<'_>) -> &'a Body {
        self.module.body(op.nested_body().expect("the operation is isolated"))
    }

    /// Prints `%name: type {attributes} loc(...)` for an argument of [`Self::own_body`].
    pub fn own_argument(&mut self, op: OpRef<'_>, argument: Value, attributes: &[NamedAttr]) {
        let id = op.nested_body().expect("the operation is isolated");
        self.waiting_names[&id].write(argument, &mut self.chunk.text);
        self.argument_tail(self.module.body(id), argument, attributes);
    }

    /// Prints `: type {attributes} loc(...)`.
    pub(super) fn argument_tail(&mut self, body: &Body, argument: Value, attributes: &[NamedAttr]) {
        self.text(": ");
        self.ty(body.ty(argument));
        self.entries(" ", attributes);
        self.argument_location(body, argument);
    }

    /// Prints ` loc(...)` for a block argument, if locations are printed.
    pub fn argument_location(&mut self, body: &Body, argument: Value) {
        if let Some(location) = self.shown_location(body.argument_location(argument)) {
            self.chunk.visits.push(Visit { part: location, is_deferrable: false });
            self.trailing_location(location, true);
        }
    }

    /// The location, if locations are printed.
    #[inline]
    pub(super) fn shown_location(&self, location: Option<Location>) -> Option<Part> {
        let lines = self.lines?;
        Some(Part::Location(match location.map(Place::of) {
            Some(Place::Stated(attr)) => attr,
            Some(Place::Input(offset)) => {
                let start = lines.line_and_column(offset);
                self.context.make_attr(AttrData::Location(LocationData::File {
                    file: lines.file,
                    start,
                    end: start,
                }))
            }
            None => self.context.unknown_location(),
        }))
    }

    pub(super) fn trailing_location(&mut self, part: Part, is_spelled_out: bool) {
        self.text(" loc(");
        self.chunk.holes.push(Hole { offset: self.chunk.text.len(), part, is_spelled_out });
        self.text(")");
    }

    /// Prints a part, or leaves a hole for it.
    fn part(&mut self, part: Part) {
        if !self.write_unless_late(part) {
            self.chunk.holes.push(Hole {
                offset: self.chunk.text.len(),
                part,
                is_spelled_out: false,
            });
            if !self.defers_visits {
                self.chunk.visits.push(Visit { part, is_deferrable: false });
            }
        }
    }

    /// Counts a part as used here for the order of aliases, without printing it.
    pub(super) fn visit(&mut self, part: Part) {
        let end = self.chunk.text.len();
        if !self.write_unless_late(part) {
            self.chunk.visits.push(Visit { part, is_deferrable: false });
        }
        self.chunk.text.truncate(end);
    }

    fn write_unless_late(&mut self, part: Part) -> bool {
        let out = &mut self.chunk.text;
        if let Some(known) = self.known_texts.get(&part) {
            out.extend_from_slice(known.as_deref().unwrap_or_default());
            return known.is_some();
        }
        let start = out.len();
        self.renderer.pending.push(part);
        while let Some(next) = self.renderer.pending.pop() {
            if is_late(self.context, next) {
                self.renderer.abandon();
                out.truncate(start);
                self.known_texts.insert(part, None);
                return false;
            }
            self.renderer.expand(next, out);
        }
        if out.len() - start <= REMEMBERED_BYTES {
            self.known_texts.insert(part, Some(out[start..].into()));
        }
        true
    }
}

fn shown_attributes(op: OpRef<'_>, covered: &[&str]) -> Entries {
    let (context, info, packed) = (op.context, op.info(), op.packed());
    let mut shown = Entries::from_slice(op.attributes());
    for entry in op.properties() {
        let is_default = || {
            info.find_inherent(context.text(entry.name))
                .is_some_and(|it| it.is_default(context, entry.value))
        };
        if !covered.iter().any(|it| context.is_named(entry.name, it)) && !is_default() {
            shown.push(*entry);
        }
    }
    for inherent in info.inherent {
        if inherent.rule.is_set(packed) == Some(true) && !covered.contains(&inherent.name) {
            shown.extend(
                inherent.rule.unpack(context, packed).map(|it| context.named(inherent.name, it)),
            );
        }
    }
    shown.sort_unstable_by_key(|entry| context.text(entry.name));
    shown
}
