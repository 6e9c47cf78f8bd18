//! Printing a custom form by its template.

use super::{Print, Printer, RegionStyle};
use crate::definition::{AttrRule, Inherent, Piece, Slot, Template};
use crate::model::OpRef;

impl Printer<'_> {
    pub(super) fn template(&mut self, op: OpRef<'_>) -> Print {
        let template = Template::of(op.kind());
        self.pieces(op, template, &template.pieces)
    }

    fn pieces(&mut self, op: OpRef<'_>, template: &Template, mut pieces: &[Piece]) -> Print {
        while let Some((piece, rest)) = pieces.split_first() {
            pieces = rest;
            match *piece {
                Piece::Literal(text, _) => self.text(text),
                Piece::Operands(group) => self.values(op.group(group)),
                Piece::Types(Slot::Operand(group)) => self.types(op.types(op.group(group))),
                Piece::Types(Slot::Result(group)) => {
                    self.types(op.result_group(group).map(|it| op.body.ty(it)))
                }
                Piece::FunctionType(group) => {
                    self.signature(op.types(op.group(group)), op.result_types())
                }
                Piece::Property(inherent) => self.property(op, inherent),
                Piece::Mixed { group, numbers } => {
                    self.mixed_list(op.array_property(numbers), op.group(group))
                }
                Piece::Attributes { keyword: false } => self.attr_dict(op, &template.covered),
                Piece::Attributes { keyword: true } => {
                    self.attr_dict_with_keyword(op, &template.covered)
                }
                Piece::Successor(index) => self.block_name(op.successors()[index]),
                Piece::Region(index) => {
                    return Print::region(index, template_style(op, index), after_region);
                }
                Piece::Hook(index) => (op.info().hooks[index].print)(self, op),
                Piece::Optional(length) if !pieces[..length].iter().any(|it| has_value(op, it)) => {
                    pieces = &pieces[length..];
                }
                Piece::Optional(_) => {}
            }
        }
        Print::Done
    }

    /// Prints an inherent attribute as its rule spells it, if the operation has it.
    pub fn property(&mut self, op: OpRef<'_>, inherent: &Inherent) {
        let context = op.context;
        match (inherent.rule, op.property(inherent.name)) {
            (AttrRule::Flags(spelling), _) => spelling.write(op.packed().flags, self.out()),
            (AttrRule::Predicate(spelling), _) => {
                self.text(
                    spelling
                        .position(op.packed().predicate)
                        .map_or("", |case| spelling.cases[case].0),
                );
            }
            (AttrRule::Unit, _) | (_, None) => {}
            (AttrRule::FlagsAttr(spelling), Some(value)) => {
                spelling.write(spelling.flags(context, value).unwrap_or_default(), self.out());
            }
            (AttrRule::SymbolName, Some(value)) => {
                self.symbol_name(context.as_string(value).expect("it is verified"))
            }
            (AttrRule::Int(_) | AttrRule::String, Some(value)) => self.attr_without_type(value),
            (AttrRule::DenseArray(_), Some(_)) => {
                self.text("[");
                self.mixed_list(op.array_property(inherent.name), &[]);
                self.text("]");
            }
            (AttrRule::Enum(_, cases), Some(value)) => {
                self.text(cases[context.as_i64(value).unwrap_or(0) as usize])
            }
            (AttrRule::Keyword(keyword), Some(value)) => {
                self.text(keyword.case(context, value).unwrap_or_default())
            }
            (_, Some(value)) => self.attr(value),
        }
    }
}

fn after_region(printer: &mut Printer<'_>, op: OpRef<'_>) -> Print {
    let template = Template::of(op.kind());
    printer.pieces(op, template, template.after_region(printer.last_region()))
}

/// A terminator that the reader would put back is left out.
fn template_style(op: OpRef<'_>, index: usize) -> RegionStyle {
    let is_implied = |last: OpRef<'_>| last.operands().is_empty() && last.attributes().is_empty();
    let omits =
        op.info().terminator.is_some() && op.region_terminator(index).is_some_and(is_implied);
    RegionStyle { arguments: true, terminator: !omits }
}

#[inline]
fn has_value(op: OpRef<'_>, piece: &Piece) -> bool {
    match *piece {
        Piece::Operands(group) | Piece::Types(Slot::Operand(group)) => !op.group(group).is_empty(),
        Piece::Types(Slot::Result(group)) => op.result_group(group).len() > 0,
        Piece::Property(inherent) => inherent.rule.is_set(op.packed()).unwrap_or_else(|| {
            op.property(inherent.name).is_some_and(|value| !inherent.is_default(op.context, value))
        }),
        Piece::Mixed { numbers, .. } => !op.array_property(numbers).is_empty(),
        _ => false,
    }
}
