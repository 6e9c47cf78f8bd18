//! The module's metadata.

use foldwright_ir::{Attachments, MetadataId};
use foldwright_num::Int;
use smallvec::SmallVec;

use super::numbering::Numbering;
use super::stream::{Abbreviation, Form, Stream, letters, wide_integer};
use crate::bitcode::codes::{
    HEADER_FIELDS, LANGUAGE_NAME_MARK, SIGNING_FIELDS, block, metadata, optional_field,
};
use crate::module::{Field, FieldSpec, FieldType, Module, Node, NodeKind};

const ABBREVIATIONS: &[Abbreviation] =
    &[(metadata::STRINGS, &[Form::Variable(6), Form::Variable(6), Form::Blob])];

/// What a field links to in bitcode, where sizes and bounds are constants.
fn stored_link(module: &Module, spec: Option<&FieldSpec>, field: Field) -> Option<MetadataId> {
    match (spec.map(|it| it.ty), field) {
        (Some(FieldType::WideInteger), _) | (Some(FieldType::Size), Field::Number(0)) => None,
        (Some(FieldType::Size | FieldType::Bound), Field::Number(number)) => {
            Some(module.int_metadata(Int::new(64, number)))
        }
        _ => field.link(),
    }
}

/// All that the record of a node links to.
pub fn operands(module: &Module, id: MetadataId) -> SmallVec<[MetadataId; 12]> {
    let Some(node) = module.metadata.node(id) else { return SmallVec::new() };
    let specs = node.kind.schema().fields;
    node.fields
        .iter()
        .enumerate()
        .filter_map(|(index, &field)| stored_link(module, specs.get(index), field))
        .collect()
}

impl Numbering<'_> {
    pub fn write_attachment_kinds(&self, out: &mut Stream) {
        out.block(block::ATTACHMENT_KINDS, |out| {
            for (kind, id) in self.kinds.items.iter().zip(0..) {
                out.record(
                    metadata::KIND,
                    &Vec::from_iter(
                        [id].into_iter().chain(letters(kind.name(&self.module.context))),
                    ),
                );
            }
        });
    }

    /// The kind and the node of each attachment.
    pub fn attachment_pairs(&self, attachments: Option<Attachments>) -> impl Iterator<Item = u64> {
        self.module
            .attached(attachments)
            .iter()
            .flat_map(|it| [self.kinds.number(it.kind), self.vertex(it.node)])
    }

    pub fn write_metadata(&self, out: &mut Stream) {
        let (module, [strings, constants, distinct, uniqued]) = (self.module, &self.vertices);
        out.block(block::METADATA, |out| {
            out.define(ABBREVIATIONS);
            self.write_strings(out, strings);
            for value in
                constants.iter().filter_map(|&id| module.metadata.constant(Field::Link(id)))
            {
                out.record(metadata::VALUE, &self.typed_constant(value));
            }
            let mut numbers = Vec::new();
            for node in distinct.iter().chain(uniqued).filter_map(|&id| module.metadata.node(id)) {
                numbers.clear();
                out.record(self.node_record(node, &mut numbers), &numbers);
            }
            for list in &module.named_metadata {
                out.record(metadata::NAME, &list.name);
                out.record(
                    metadata::NAMED,
                    &Vec::from_iter(list.nodes.iter().map(|&id| self.vertex(id))),
                );
            }
            for ((id, global), index) in module.globals.iter().zip(0..) {
                if global.attachments.is_some() && module.body(id).is_none() {
                    out.record(
                        metadata::GLOBAL_ATTACHMENT,
                        &Vec::from_iter(
                            [index].into_iter().chain(self.attachment_pairs(global.attachments)),
                        ),
                    );
                }
            }
        });
    }

    fn write_strings(&self, out: &mut Stream, strings: &[MetadataId]) {
        let texts =
            || strings.iter().filter_map(|&id| self.module.metadata.string(Field::Link(id)));
        let mut lengths = Stream::default();
        texts().for_each(|text| lengths.variable(text.len() as u64, 6));
        let mut blob = lengths.finish();
        let numbers = [strings.len() as u64, blob.len() as u64];
        texts().for_each(|text| blob.extend_from_slice(text));
        if !strings.is_empty() {
            out.short_record(ABBREVIATIONS, metadata::STRINGS, &numbers, Some(&blob));
        }
    }

    /// One more than the index of what a field links to, or 0 for null.
    pub fn link(&self, spec: Option<&FieldSpec>, field: Field) -> u64 {
        stored_link(self.module, spec, field).map_or(0, |id| self.vertex(id) + 1)
    }

    /// An integer's width and words. It is at least as wide as compilers make it.
    fn integer(&self, field: Field, is_unsigned: bool) -> (u64, Vec<u64>) {
        let number = self.module.metadata_int(field).cloned().unwrap_or(Int::zero(1));
        let width = if is_unsigned { number.active_bits() } else { number.width() }.max(64);
        (width.into(), wide_integer(&number.sext_or_trunc(width)))
    }

    /// Adds the numbers of a node's record, and gives its code.
    fn node_record(&self, node: &Node, numbers: &mut Vec<u64>) -> u32 {
        let schema = node.kind.schema();
        if node.kind != NodeKind::Tuple {
            numbers.push(schema.stored.version | u64::from(node.distinct));
        }
        for &place in schema.stored.order {
            let Some((spec, field)) =
                place.map(|index| (&schema.fields[index], node.fields[index]))
            else {
                numbers.push(0);
                continue;
            };
            match spec.ty {
                FieldType::Unsigned(_) | FieldType::Named(..) if spec.is_optional => {
                    let (absent, added) = optional_field(spec.name);
                    numbers.push(field.number().map_or(absent, |number| number + added));
                }
                FieldType::Unsigned(_)
                | FieldType::Named(..)
                | FieldType::Signed
                | FieldType::Bool
                | FieldType::Flags(_) => numbers.push(field.number().unwrap_or(0)),
                FieldType::FirmLink if node.kind == NodeKind::Location => {
                    numbers.push(self.link(None, field).saturating_sub(1))
                }
                FieldType::WideInteger => {
                    let (width, words) = self.integer(field, false);
                    numbers.push((words.len() as u64) << 32 | width);
                    numbers.extend(words);
                }
                _ => numbers.push(self.link(Some(spec), field)),
            }
        }
        numbers.extend(
            node.fields[schema.fields.len()..]
                .iter()
                .map(|&field| field.number().unwrap_or_else(|| self.link(None, field))),
        );
        self.unusual_fields(node, numbers);
        if node.kind == NodeKind::Tuple && node.distinct {
            metadata::DISTINCT_TUPLE
        } else {
            schema.stored.code
        }
    }

    /// The fields that have no number to themselves.
    fn unusual_fields(&self, node: &Node, numbers: &mut Vec<u64>) {
        let number = |name| node.field(name).number();
        if let NodeKind::Enumerator | NodeKind::Namespace | NodeKind::Label = node.kind {
            numbers[0] |= HEADER_FIELDS.into_iter().find_map(number).unwrap_or(0) << 1;
        }
        match node.kind {
            NodeKind::Enumerator => {
                let (width, words) =
                    self.integer(node.field("value"), number("isUnsigned") == Some(1));
                numbers[1] = width;
                numbers.extend(words);
            }
            NodeKind::CompileUnit => {
                numbers[1] = number("language")
                    .or(number("sourceLanguageName").map(|it| it | LANGUAGE_NAME_MARK))
                    .unwrap_or(0)
            }
            NodeKind::DerivedType => numbers.push(
                SIGNING_FIELDS
                    .into_iter()
                    .map(|(name, shift, _)| number(name).unwrap_or(0) << shift)
                    .sum(),
            ),
            _ => {}
        }
    }
}
