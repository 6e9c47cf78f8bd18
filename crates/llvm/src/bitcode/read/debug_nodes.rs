//! The fields of debug-info nodes, as their schemas lay them out.

use foldwright_num::Int;

use super::metadata::BlockReader;
use super::stream::{Record, checked_width};
use super::{Result, fail};
use crate::bitcode::codes::{HEADER_FIELDS, LANGUAGE_NAME_MARK, SIGNING_FIELDS, optional_field};
use crate::module::drafts::Operand;
use crate::module::{Field, FieldSpec, FieldType, NodeKind, dwarf};

/// The bit of a record's first number which says that its sizes are metadata, and not numbers.
fn size_bit(kind: NodeKind) -> u64 {
    match kind {
        NodeKind::CompositeType => 4,
        NodeKind::BasicType
        | NodeKind::DerivedType
        | NodeKind::StringType
        | NodeKind::FixedPointType
        | NodeKind::SubrangeType => 2,
        _ => 0,
    }
}

impl BlockReader<'_, '_> {
    /// Reads the fields of a node, and gives whether it is distinct.
    pub fn debug_fields(&mut self, kind: NodeKind, record: &mut Record<'_>) -> Result<bool> {
        let (schema, header) = (kind.schema(), record.number()?);
        let version = schema.stored.version & !size_bit(kind);
        if header & version != version {
            return fail(format!("this form of '!{}' is from before LLVM 14", schema.name));
        }
        self.fields.extend(kind.default_fields());
        let first = record.rest().first().copied().unwrap_or(0);
        for &place in schema.stored.order {
            // A later release adds its fields last.
            let Some(stored) = record.optional() else { break };
            let Some(index) = place else { continue };
            let spec = &schema.fields[index];
            match spec.ty {
                FieldType::Size if header & size_bit(kind) == 0 => {
                    self.fields[index] = Field::Number(stored)
                }
                FieldType::FirmLink if kind == NodeKind::Location => {
                    self.field(index, spec, stored.saturating_add(1))?
                }
                FieldType::WideInteger => {
                    let number = record
                        .wide_integer(checked_width(stored & u64::from(u32::MAX))?, stored >> 32)?;
                    self.fields[index] = self.integer(&number, false);
                }
                _ => self.field(index, spec, stored)?,
            }
        }
        self.unusual_fields(kind, [header, first], record)?;
        self.check_fields(kind)?;
        Ok(header & 1 != 0 || self.is_always_distinct(kind))
    }

    fn field(&mut self, index: usize, spec: &FieldSpec, stored: u64) -> Result<()> {
        let module = &self.reader.module;
        self.fields[index] = match spec.ty {
            FieldType::Bool => Field::Number((stored != 0).into()),
            FieldType::Signed => Field::Number(stored as i32 as u64),
            FieldType::Flags(_) => Field::Number(stored & u64::from(u32::MAX)),
            FieldType::Unsigned(limit) | FieldType::Named(_, limit) => {
                let (absent, added) =
                    if spec.is_optional { optional_field(spec.name) } else { (u64::MAX, 0) };
                match stored.wrapping_sub(added) {
                    _ if spec.is_optional && stored == absent => Field::Null,
                    number if number <= limit => Field::Number(number),
                    _ => return fail(format!("the field '{}' is out of range", spec.name)),
                }
            }
            _ => {
                let field = match self.link(index, stored)? {
                    Operand::Known(field) => field,
                    Operand::Pending(_) if spec.ty == FieldType::Text => {
                        return fail("a string is used before its definition");
                    }
                    Operand::Pending(_) => return Ok(()),
                };
                // A distinct node that waits for others has an id, but nothing to look at.
                let Some(id) = field
                    .link()
                    .filter(|&id| module.metadata.is_defined(id) || spec.ty == FieldType::Text)
                else {
                    return Ok(());
                };
                match spec.ty {
                    FieldType::Text => match module
                        .metadata
                        .is_defined(id)
                        .then(|| module.metadata.string(field))
                        .flatten()
                    {
                        None => return fail(format!("the field '{}' must be a string", spec.name)),
                        Some([]) if !spec.is_optional => Field::Null,
                        Some(_) => field,
                    },
                    FieldType::Size => module
                        .metadata_int(field)
                        .and_then(Int::to_u64)
                        .map_or(field, Field::Number),
                    FieldType::Bound => module
                        .metadata_int(field)
                        .and_then(Int::to_i64)
                        .map_or(field, |it| Field::Number(it as u64)),
                    _ => field,
                }
            }
        };
        Ok(())
    }

    /// A link to the narrowest constant whose signed value is that of `number`.
    fn integer(&self, number: &Int, is_unsigned: bool) -> Field {
        let number = if is_unsigned {
            number.zext_or_trunc((number.width() + 1).min(Int::MAX_WIDTH))
        } else {
            number.clone()
        };
        Field::Link(
            self.reader.module.int_metadata(number.sext_or_trunc(number.significant_bits().max(1))),
        )
    }

    fn set(&mut self, kind: NodeKind, name: &str, value: Field) {
        kind.field_index(name).into_iter().for_each(|index| self.fields[index] = value);
    }

    fn get(&self, kind: NodeKind, name: &str) -> Field {
        kind.field_index(name).map_or(Field::Null, |index| self.fields[index])
    }

    /// The fields that have no number to themselves.
    fn unusual_fields(
        &mut self,
        kind: NodeKind,
        [header, first]: [u64; 2],
        record: &mut Record<'_>,
    ) -> Result<()> {
        if let NodeKind::Enumerator | NodeKind::Namespace | NodeKind::Label = kind {
            HEADER_FIELDS
                .into_iter()
                .for_each(|name| self.set(kind, name, Field::Number(header >> 1 & 1)));
        }
        match kind {
            NodeKind::Expression => {
                self.fields.extend(record.rest().iter().copied().map(Field::Number))
            }
            NodeKind::Enumerator => {
                let number =
                    record.wide_integer(checked_width(first)?, record.rest().len() as u64)?;
                self.set(kind, "value", self.integer(&number, header & 2 != 0));
            }
            NodeKind::CompileUnit => {
                let name =
                    if first & LANGUAGE_NAME_MARK == 0 { "language" } else { "sourceLanguageName" };
                self.set(kind, name, Field::Number(first & 0xffff));
            }
            NodeKind::DerivedType => {
                if let Some(bits) = record.optional().filter(|&it| it != 0) {
                    for (name, shift, width) in SIGNING_FIELDS {
                        self.set(kind, name, Field::Number(bits >> shift & ((1 << width) - 1)));
                    }
                }
            }
            NodeKind::File
                if [self.get(kind, "checksum"), self.get(kind, "checksumkind")]
                    .contains(&Field::Null) =>
            {
                ["checksum", "checksumkind"]
                    .into_iter()
                    .for_each(|name| self.set(kind, name, Field::Null));
            }
            _ => {}
        }
        Ok(())
    }

    fn check_fields(&self, kind: NodeKind) -> Result<()> {
        let mut firm =
            kind.schema().fields.iter().enumerate().filter(|it| it.1.ty == FieldType::FirmLink);
        match firm.find(|it| self.is_null(it.0)) {
            Some((_, spec)) => fail(format!("'{}' cannot be null", spec.name)),
            None => Ok(()),
        }
    }

    /// A composite type with an identifier is the same in every module, whatever its fields are.
    fn is_always_distinct(&self, kind: NodeKind) -> bool {
        match kind {
            NodeKind::CompileUnit | NodeKind::AssignId => true,
            NodeKind::CompositeType => self.get(kind, "identifier") != Field::Null,
            NodeKind::Subprogram => self
                .get(kind, "spFlags")
                .number()
                .is_some_and(|it| it & dwarf::SUBPROGRAM_DEFINITION != 0),
            _ => false,
        }
    }
}
