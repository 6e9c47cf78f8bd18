//! Blocks of metadata, in the module and in functions.

use std::sync::OnceLock;

use foldwright_ir::{ConstantKind, GlobalId, MetadataId, Type};
use rustc_hash::FxHashMap;

use super::constants::Known;
use super::stream::{Bits, Record, Span};
use super::{Fault, Reader, Result, fail, lookup};
use crate::bitcode::codes::metadata;
use crate::module::drafts::{Drafts, Hole, Operand, Pending};
use crate::module::type_rules::has_constants;
use crate::module::{Attachment, AttachmentKind, Field, Metadata, NamedMetadata, NodeKind};

/// Metadata that only a function can hold.
#[derive(Clone)]
pub enum Local {
    /// The index and the type of a value.
    Value(u64, Type),
    /// A `!DIArgList`, by the indices of its metadata.
    List(Vec<u64>),
}

/// The metadata of one block, or of one function.
#[derive(Default)]
pub struct Vertices {
    pub ids: Vec<MetadataId>,
    /// By the index that the file gives it. `ids` has a stand-in there.
    pub locals: FxHashMap<u64, Local>,
}

/// Reads one block.
pub struct BlockReader<'r, 'a> {
    pub reader: &'r Reader<'a>,
    /// The function's metadata from any earlier block.
    earlier: &'r [MetadataId],
    defined: Vec<OnceLock<MetadataId>>,
    drafts: Drafts,
    /// How many of its own the block must define, to have all that it has mentioned.
    needed: u64,
    pub fields: Vec<Field>,
    holes: Vec<Hole>,
}

impl BlockReader<'_, '_> {
    fn first_index(&self) -> u64 {
        (self.reader.metadata.len() + self.earlier.len()) as u64
    }

    /// Puts in a field the metadata whose index is one less than `stored`, or null for 0.
    pub fn link(&mut self, field: usize, stored: u64) -> Result<Operand> {
        let Some(index) = stored.checked_sub(1) else { return Ok(Operand::Known(Field::Null)) };
        let id = match index.checked_sub(self.first_index()) {
            None => self.reader.vertex(self.earlier, index)?,
            Some(own) => match self.defined.get(own as usize).and_then(OnceLock::get) {
                Some(&id) => id,
                None => {
                    self.needed = self.needed.max(own + 1);
                    self.holes.push((field as u32, Pending::Definition(own as u32)));
                    return Ok(Operand::Pending(Pending::Definition(own as u32)));
                }
            },
        };
        self.fields[field] = Field::Link(id);
        Ok(id.into())
    }

    /// Whether a field links to nothing, neither now nor later.
    pub fn is_null(&self, field: usize) -> bool {
        self.fields[field] == Field::Null && self.holes.iter().all(|hole| hole.0 as usize != field)
    }

    fn node(&mut self, kind: NodeKind, record: &mut Record<'_>) -> Result<()> {
        self.fields.clear();
        self.holes.clear();
        let is_distinct = match kind {
            NodeKind::Tuple => record.code == metadata::DISTINCT_TUPLE,
            _ => self.debug_fields(kind, record)?,
        };
        if let NodeKind::Tuple | NodeKind::Generic = kind {
            for &stored in record.rest() {
                self.fields.push(Field::Null);
                self.link(self.fields.len() - 1, stored)?;
            }
        }
        match self.drafts.node(
            &self.reader.module.metadata,
            (kind, is_distinct),
            &self.fields,
            &self.holes,
        ) {
            Operand::Known(Field::Link(id)) => self.defined.push(id.into()),
            Operand::Pending(Pending::Draft(draft)) => {
                self.drafts.define(self.defined.len() as u32, draft);
                self.defined.push(OnceLock::new());
            }
            _ => unreachable!("a new node has an id or is a draft"),
        }
        Ok(())
    }

    /// The lengths come first in the blob, and then all the bytes.
    fn strings(&mut self, record: &mut Record<'_>) -> Result<()> {
        let (count, start, malformed) =
            (record.number()?, record.number()?, "the strings of the metadata are cut off");
        let (lengths, mut bytes) = record.blob.split_at_checked(start as usize).ok_or(malformed)?;
        let mut lengths = Bits { bytes: lengths, at: 0 };
        for _ in 0..count {
            let text = bytes
                .split_off(..lengths.variable(6) as usize)
                .filter(|_| lengths.at <= 8 * lengths.bytes.len());
            self.defined
                .push(self.reader.module.metadata.intern_string(text.ok_or(malformed)?).into());
        }
        Ok(())
    }

    /// Reads metadata that wraps values. `values` are the function's own, if this is in one.
    fn wrapper(
        &mut self,
        record: &mut Record<'_>,
        values: Option<&[Known]>,
    ) -> Result<Option<Local>> {
        let module = &self.reader.module;
        let local = if record.code == metadata::ARGUMENT_LIST {
            Local::List(record.rest().into())
        } else {
            let (ty, index) = (self.reader.ty(record.number()?)?, record.number()?);
            let constant = match self.reader.known(values.unwrap_or_default(), index) {
                _ if !has_constants(&module.context, ty) => {
                    return fail("metadata cannot hold a value of this type");
                }
                Some(Known::Computed(_)) => Some(module.context.poison(ty)),
                Some(&Known::Value(value)) => module
                    .context
                    .constant_kind(value)
                    .filter(|it| !matches!(it, ConstantKind::InlineAsm(_)))
                    .map(|_| value),
                None => None,
            };
            if let Some(constant) = constant {
                self.defined.push(module.metadata.intern(Metadata::Constant(constant)).into());
                return Ok(None);
            }
            Local::Value(index, ty)
        };
        self.defined.push(module.metadata.tuple([]).into());
        values
            .map(|_| Some(local))
            .ok_or_else(|| "the module's metadata holds a function's value".into())
    }
}

impl<'a> Reader<'a> {
    /// The metadata with this index, where `own` holds what comes after the module's.
    #[inline(always)]
    pub fn vertex(&self, own: &[MetadataId], index: u64) -> Result<MetadataId> {
        let found = match (index as usize).checked_sub(self.metadata.len()) {
            Some(index) => own.get(index),
            None => self.metadata.get(index as usize),
        };
        found.copied().ok_or_else(|| format!("there is no metadata {index}").into())
    }

    /// The same, for a node.
    #[inline(always)]
    pub fn node(&self, own: &[MetadataId], index: u64) -> Result<MetadataId> {
        let id = self.vertex(own, index)?;
        self.module.metadata.node(id).map(|_| id).ok_or_else(|| "expected a metadata node".into())
    }

    /// The rest of a record, as pairs of a kind and a node.
    pub fn attachments(
        &self,
        own: &[MetadataId],
        record: &mut Record<'_>,
        list: &mut Vec<Attachment>,
    ) -> Result<()> {
        list.clear();
        while let Some(kind) = record.optional() {
            let &kind =
                self.attachment_kinds.get(&kind).ok_or("there is no such kind of attachment")?;
            list.push(Attachment { kind, node: self.node(own, record.number()?)? });
        }
        Ok(())
    }

    pub fn read_attachment_kinds(&mut self, span: Span) -> Result<()> {
        self.stream.records(span, |record| {
            let (id, name) = (record.number()?, record.text());
            if record.code != metadata::KIND || name.is_empty() {
                return fail("a kind of attachment is malformed");
            }
            let kind = AttachmentKind::named(&self.module.context, &name);
            if let AttachmentKind::Custom(name) = kind {
                self.module.metadata.custom_kinds.entry(name).or_insert(id as usize);
            }
            self.attachment_kinds.insert(id, kind);
            Ok(())
        })
    }

    /// Adds the metadata of a block to `own`, and gives its records that define none.
    pub fn read_metadata(
        &self,
        span: Span,
        values: Option<&[Known]>,
        own: &mut Vertices,
    ) -> Result<Vec<Record<'a>>> {
        let (defined, drafts, fields, holes, mut others) = <(_, _, _, _, Vec<_>)>::default();
        let mut block = BlockReader {
            reader: self,
            earlier: &own.ids,
            defined,
            drafts,
            needed: 0,
            fields,
            holes,
        };
        self.stream.records(span, |record| match record.code {
            metadata::STRINGS => block.strings(record),
            metadata::DISTINCT_TUPLE => block.node(NodeKind::Tuple, record),
            metadata::VALUE | metadata::ARGUMENT_LIST => {
                let index = block.first_index() + block.defined.len() as u64;
                block
                    .wrapper(record, values)
                    .map(|local| own.locals.extend(local.map(|it| (index, it))))
            }
            metadata::INDEX | metadata::INDEX_OFFSET => Ok(()),
            metadata::NAME | metadata::NAMED | metadata::GLOBAL_ATTACHMENT => {
                others.push(record.clone());
                Ok(())
            }
            code => block.node(
                NodeKind::stored_as(code)
                    .ok_or_else(|| format!("unknown kind of metadata {code}"))?,
                record,
            ),
        })?;
        let BlockReader { defined, drafts, needed, .. } = block;
        if needed > defined.len() as u64 {
            return Err(Fault::from("metadata refers to a node that is not defined").at(span.start));
        }
        drafts.finish(&self.module.metadata, &defined);
        own.ids.extend(
            defined.into_iter().map(|id| id.into_inner().expect("every draft is finished")),
        );
        Ok(others)
    }

    pub fn read_module_metadata(&mut self, span: Span) -> Result<()> {
        let (mut own, mut name) = (Vertices::default(), Vec::new());
        let others = self.read_metadata(span, None, &mut own)?;
        self.metadata.append(&mut own.ids);
        others.into_iter().try_for_each(|mut record| {
            self.use_of_metadata(&mut record, &mut name).map_err(|fault| fault.at(record.offset))
        })
    }

    fn use_of_metadata(&mut self, record: &mut Record<'_>, name: &mut Vec<u8>) -> Result<()> {
        match record.code {
            metadata::NAME => *name = record.text(),
            metadata::NAMED if name.is_empty() => return fail("named metadata has no name"),
            metadata::NAMED => {
                let nodes = record
                    .rest()
                    .iter()
                    .map(|&index| self.node(&[], index))
                    .collect::<Result<_>>()?;
                self.module
                    .named_metadata
                    .push(NamedMetadata { name: std::mem::take(name).into(), nodes });
            }
            _ => {
                let (index, mut list) = (record.number()?, Vec::new());
                lookup(&self.offsets, index, "global")?;
                self.attachments(&[], record, &mut list)?;
                self.module.globals[GlobalId::new(index as u32)].attachments =
                    self.module.intern_attachments(&mut list);
            }
        }
        Ok(())
    }
}
