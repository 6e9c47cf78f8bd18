//! Metadata: references, attachments, and the definitions of nodes.

use foldwright_ir::{Attachments, MetadataId};
use smallvec::SmallVec;

use super::printer::Printer;
use super::survey::UNNUMBERED;
use crate::module::dwarf::{self, Vocabulary};
use crate::module::{Field, FieldSpec, FieldType, Metadata, Node, NodeKind};
use crate::text::read::is_name_byte;

const RATIONAL_FIXED_POINT: Field = Field::Number(2);

/// Whether a field is printed, for the few where that depends on another.
fn is_shown_by_context(node: &Node, name: &str) -> Option<bool> {
    let number = |name| node.field(name).number().unwrap_or(0);
    match (node.kind, name) {
        (NodeKind::Subprogram, "virtualIndex") => {
            (number("spFlags") & dwarf::SUBPROGRAM_VIRTUALITY != 0).then_some(true)
        }
        (NodeKind::DerivedType, _) if name.starts_with("ptrAuth") => {
            let is_signed = number("ptrAuthKey") != 0;
            (!is_signed || !name.ends_with("Discriminator")).then_some(is_signed)
        }
        (NodeKind::FixedPointType, "factor" | "numerator" | "denominator") => {
            ((node.field("kind") == RATIONAL_FIXED_POINT) == (name == "factor")).then_some(false)
        }
        (NodeKind::MacroFile, "type") => Some(false),
        _ => None,
    }
}

impl Printer<'_> {
    /// Prints a reference to metadata.
    #[inline(always)]
    pub fn metadata(&mut self, id: MetadataId) {
        match self.survey.node_numbers.get(id.index() as usize).copied().unwrap_or(UNNUMBERED) {
            UNNUMBERED => self.unnumbered_metadata(id),
            number => {
                self.put("!");
                self.small_number(number);
            }
        }
    }

    fn unnumbered_metadata(&mut self, id: MetadataId) {
        match self.module.metadata.get(id) {
            Metadata::String(text) => {
                self.put("!");
                self.string(text);
            }
            Metadata::Constant(value) => self.typed_constant(*value),
            Metadata::Node(node) => self.expression(node),
        }
    }

    fn operand_field(&mut self, field: Field) {
        match field {
            Field::Null => self.put("null"),
            Field::Link(id) => self.metadata(id),
            Field::Number(number) => self.number(number),
        }
    }

    fn metadata_name(&mut self, name: &[u8]) {
        let leading_digit = usize::from(name.first().is_some_and(u8::is_ascii_digit));
        self.put("!");
        self.escaped(&name[..leading_digit], |_| false);
        self.escaped(&name[leading_digit..], is_name_byte);
    }

    /// Prints each attachment after `separator`.
    pub fn attachments(&mut self, separator: &str, attachments: Option<Attachments>) {
        for attachment in self.module.attached_in_order(attachments) {
            self.put(separator);
            self.metadata_name(attachment.kind.name(self.context));
            self.put(" ");
            self.metadata(attachment.node);
        }
    }

    pub fn named_metadata(&mut self) {
        self.put_if(!self.module.named_metadata.is_empty(), "\n");
        for list in &self.module.named_metadata {
            self.metadata_name(&list.name);
            self.put(" = !{");
            self.separated(", ", list.nodes.iter().copied(), Self::metadata);
            self.put("}\n");
        }
    }

    /// Prints `!N = ...`.
    pub fn node_definition(&mut self, number: usize) {
        let id = self.survey.nodes[number];
        let node = self.module.metadata.node(id).expect("only nodes are numbered");
        self.put_if(number == 0, "\n");
        self.metadata(id);
        self.put(if node.distinct { " = distinct !" } else { " = !" });
        if node.kind == NodeKind::Tuple {
            self.operand_list(&node.fields);
        } else {
            self.debug_node(node);
        }
        self.put("\n");
    }

    fn operand_list(&mut self, operands: &[Field]) {
        self.put("{");
        self.separated(", ", operands.iter().copied(), Self::operand_field);
        self.put("}");
    }

    fn debug_node(&mut self, node: &Node) {
        let schema = node.kind.schema();
        self.put(schema.name);
        self.put("(");
        let shown = schema.fields.iter().zip(&node.fields).filter(|&(spec, &field)| {
            is_shown_by_context(node, spec.name)
                .unwrap_or(spec.is_always_shown || field != spec.default)
        });
        self.separated(", ", shown, |printer, (spec, &field)| {
            printer.put(spec.name);
            printer.put(": ");
            printer.field(spec, field);
        });
        if node.fields.len() > schema.fields.len() {
            self.put(", operands: ");
            self.operand_list(&node.fields[schema.fields.len()..]);
        }
        self.put(")");
    }

    fn field(&mut self, spec: &FieldSpec, field: Field) {
        let table = &self.module.metadata;
        match (spec.ty, field) {
            (FieldType::Text, _) => self.string(table.string(field).unwrap_or_default()),
            (FieldType::Bool, Field::Number(truth)) => {
                self.put(if truth == 0 { "false" } else { "true" })
            }
            (FieldType::Signed | FieldType::Bound, Field::Number(number)) => {
                self.number(number as i64)
            }
            (FieldType::Named(names, _), Field::Number(number)) => self.named_number(names, number),
            (FieldType::Flags(names), Field::Number(flags)) => self.debug_flags(names, flags),
            (FieldType::Size | FieldType::Bound | FieldType::WideInteger, Field::Link(_)) => {
                match self.module.metadata_int(field) {
                    Some(number) if matches!(spec.ty, FieldType::Size) => {
                        number.write_unsigned(&mut self.out)
                    }
                    Some(number) => number.write_signed(&mut self.out),
                    None => self.operand_field(field),
                }
            }
            (FieldType::ExpressionBound, Field::Link(id)) => match *table.fields(id) {
                [Field::Number(dwarf::OP_CONSTS), Field::Number(number)]
                | [
                    Field::Number(dwarf::OP_CONSTS),
                    Field::Number(number),
                    Field::Number(dwarf::OP_STACK_VALUE),
                ] => {
                    self.number(number as i64);
                }
                _ => self.metadata(id),
            },
            _ => self.operand_field(field),
        }
    }

    fn named_number(&mut self, names: &Vocabulary, number: u64) {
        match names.name(number) {
            Some(name) => {
                self.put(names.prefix);
                self.put(name);
            }
            None => self.number(number),
        }
    }

    fn debug_flags(&mut self, names: &Vocabulary, flags: u64) {
        let mut rest = flags;
        for (mask, name) in names.entries() {
            if mask != 0 && rest & mask == mask {
                self.put_if(rest != flags, " | ");
                self.put(names.prefix);
                self.put(name);
                rest &= !mask;
            }
        }
        if rest != 0 || flags == 0 {
            self.put_if(rest != flags, " | ");
            self.number(rest);
        }
    }

    /// Prints a `!DIExpression`; one that is malformed is shown as plain numbers.
    fn expression(&mut self, node: &Node) {
        let elements: SmallVec<[u64; 8]> =
            node.fields.iter().filter_map(|it| it.number()).collect();
        self.put("!DIExpression(");
        if dwarf::is_valid_expression(&elements) {
            let (mut operation, mut arguments_left) = (0, 0);
            self.separated(", ", elements, |printer, element| match arguments_left {
                0 => {
                    (operation, arguments_left) =
                        (element, dwarf::argument_count(element).unwrap_or(0));
                    printer.named_number(dwarf::OPERATIONS, element);
                }
                1 if operation == dwarf::OP_CONVERT => {
                    arguments_left = 0;
                    printer.named_number(dwarf::ENCODINGS, element);
                }
                _ => {
                    arguments_left -= 1;
                    printer.number(element);
                }
            });
        } else {
            self.separated(", ", elements, Self::number);
        }
        self.put(")");
    }
}
