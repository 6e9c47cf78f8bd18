//! Reads a module from bitcode.
//!
//! A first walk finds the module's blocks. Those are read kind by kind, each needing only the kinds
//! before it, and last the bodies, in parallel. Nothing in the file is trusted: each count is held
//! to the bits that are there, and each index and type is checked.

mod attributes;
mod body;
mod calls;
mod constants;
mod container;
mod debug_nodes;
mod globals;
mod instructions;
mod metadata;
mod stream;
mod types;

use foldwright_ir::{AttributeList, Block, Diagnostic, GlobalId, MetadataId, Symbol, Type};
use foldwright_rewrite::parallel::{batches, map_with_state};
use rustc_hash::FxHashMap;

use self::constants::{BlockReference, Known};
use self::container::Container;
use self::stream::{Span, Stream};
use super::codes::{self, block};
use crate::module::{AttachmentKind, GlobalKind, Module};
use crate::text::ReadOptions;
use crate::text::keywords::numbered_label;
use crate::upgrade::{Checks, upgrade};
use crate::verify::Place;

/// How much bitcode a thread takes at a time.
const BATCH_BYTES: usize = 16 << 10;

/// What is wrong with the bitcode, and at which byte once that is known.
struct Fault(Box<(Option<usize>, String)>);

type Result<T> = std::result::Result<T, Fault>;

impl Fault {
    /// Gives the fault an offset, unless it has one.
    fn at(mut self, offset: usize) -> Self {
        self.0.0.get_or_insert(offset);
        self
    }
}

impl From<String> for Fault {
    #[cold]
    fn from(cause: String) -> Self {
        Self(Box::new((None, cause)))
    }
}

impl From<&str> for Fault {
    #[cold]
    fn from(cause: &str) -> Self {
        cause.to_owned().into()
    }
}

fn fail<T>(cause: impl Into<Fault>) -> Result<T> {
    Err(cause.into())
}

/// The item with this index, of which `what` is the name.
#[inline(always)]
fn lookup<'t, T>(table: &'t [T], index: u64, what: &str) -> Result<&'t T> {
    let item = usize::try_from(index).ok().and_then(|index| table.get(index));
    item.ok_or_else(|| format!("there is no {what} {index}").into())
}

/// The same, where 0 stands for none and other indices are one too high.
#[inline(always)]
fn optional_lookup<T: Copy>(table: &[T], index: u64, what: &str) -> Result<Option<T>> {
    index.checked_sub(1).map(|index| lookup(table, index, what).copied()).transpose()
}

/// A module that is being read, and what the numbers in its file stand for.
struct Reader<'a> {
    stream: Stream<'a>,
    module: Module,
    types: Vec<Type>,
    attribute_lists: Vec<AttributeList>,
    values: Vec<Known>,
    metadata: Vec<MetadataId>,
    attachment_kinds: FxHashMap<u64, AttachmentKind>,
    bundle_tags: Vec<Symbol>,
    sync_scopes: Vec<Symbol>,
    /// For each global, the offset of its body, or else of its record.
    offsets: Vec<usize>,
}

/// Reads a module, brings old forms up to date and verifies it. Returns it with any warnings.
///
/// Bitcode is verified whatever the options say, since damage to it shows in no other way.
pub fn read(
    bytes: &[u8],
    options: &ReadOptions<'_>,
) -> std::result::Result<(Module, Vec<Diagnostic>), Diagnostic> {
    let describe = |fault: Fault, start: usize| {
        let (offset, cause) = *fault.0;
        Diagnostic {
            offset: None,
            ..Diagnostic::error(0, format!("at offset {}: {cause}", start + offset.unwrap_or(0)))
        }
    };
    let (start, bitcode) = container::unwrapped(bytes).map_err(|fault| describe(fault, 0))?;
    read_module(bitcode, options).map_err(|fault| describe(fault, start))
}

fn read_module(bytes: &[u8], options: &ReadOptions<'_>) -> Result<(Module, Vec<Diagnostic>)> {
    let mut stream = Stream::new(bytes);
    let mut container = Container::open(&mut stream)?;
    let (
        module,
        types,
        attribute_lists,
        values,
        metadata,
        attachment_kinds,
        bundle_tags,
        sync_scopes,
        offsets,
    ) = Default::default();
    let mut reader = Reader {
        stream,
        module,
        types,
        attribute_lists,
        values,
        metadata,
        attachment_kinds,
        bundle_tags,
        sync_scopes,
        offsets,
    };
    reader.read(&mut container, options)?;
    let mut warnings = container.warnings();
    warnings.extend(upgrade(&mut reader.module, Checks::Run).map_err(|error| {
        match error.place {
            Place::Global(id) | Place::Op(id, _) => {
                let name = String::from_utf8_lossy(&reader.module.globals[id].name);
                Fault::from(format!("in @{name}: {error}")).at(reader
                    .offsets
                    .get(id.index() as usize)
                    .copied()
                    .unwrap_or(0))
            }
            Place::Metadata(_) => Fault::from(error.message)
                .at(container.blocks(block::METADATA).next().map_or(0, |it| it.start)),
            Place::Module => error.message.into(),
        }
    })?);
    Ok((reader.module, warnings))
}

impl Reader<'_> {
    fn read(&mut self, container: &mut Container<'_>, options: &ReadOptions<'_>) -> Result<()> {
        self.read_preamble(container, options)?;
        container.blocks(block::TYPES).try_for_each(|span| self.read_types(span))?;
        self.read_attributes(container)?;
        let contents = self.read_globals(container)?;
        self.bundle_tags = self.read_symbols(container, block::BUNDLE_TAGS)?;
        self.sync_scopes = self.read_symbols(container, block::SYNC_SCOPES)?;
        container
            .blocks(block::ATTACHMENT_KINDS)
            .try_for_each(|span| self.read_attachment_kinds(span))?;
        let mut references = Vec::new();
        for span in container.blocks(block::CONSTANTS) {
            let mut constants = Vec::new();
            self.read_constants(span, &mut constants, &mut references)?;
            self.values.append(&mut constants);
        }
        self.fill_globals(contents)?;
        container.blocks(block::METADATA).try_for_each(|span| self.read_module_metadata(span))?;
        references.extend(self.read_bodies(container.blocks(block::FUNCTION).collect())?);
        references
            .into_iter()
            .try_for_each(|it| self.label_block(it).map_err(|fault| fault.at(it.offset)))
    }

    fn read_symbols(&self, container: &Container<'_>, id: u32) -> Result<Vec<Symbol>> {
        let mut symbols = Vec::new();
        for span in container.blocks(id) {
            self.stream.records(span, |record| {
                symbols.extend(
                    (record.code == codes::minor::SOLE)
                        .then(|| self.module.context.symbol(&record.text())),
                );
                Ok(())
            })?;
        }
        Ok(symbols)
    }

    #[inline(always)]
    fn ty(&self, index: u64) -> Result<Type> {
        lookup(&self.types, index, "type").copied()
    }

    fn attribute_list(&self, index: u64) -> Result<AttributeList> {
        Ok(optional_lookup(&self.attribute_lists, index, "list of attributes")?
            .unwrap_or(AttributeList::EMPTY))
    }

    fn read_bodies(&mut self, spans: Vec<Span>) -> Result<Vec<BlockReference>> {
        let defined = self
            .module
            .globals
            .iter()
            .filter(|it| it.1.as_function().is_some_and(|it| it.has_body));
        let functions: Vec<GlobalId> = defined.map(|it| it.0).collect();
        if functions.len() != spans.len() {
            return fail(format!(
                "the module defines {} functions, but holds {} bodies",
                functions.len(),
                spans.len()
            ));
        }
        let runs = batches(spans.iter().map(|it| it.end - it.start), BATCH_BYTES);
        let (outcomes, _) = map_with_state(&runs, body::Scratch::default, |scratch, run| {
            run.clone()
                .map(|index| self.read_body(functions[index], spans[index], scratch))
                .collect::<Result<Vec<_>>>()
        });
        let definitions = outcomes.into_iter().collect::<Result<Vec<_>>>()?.into_iter().flatten();
        self.module.bodies.resize_with(self.offsets.len(), || None);
        let mut references = Vec::new();
        for ((id, span), definition) in functions.into_iter().zip(spans).zip(definitions) {
            self.offsets[id.index() as usize] = span.start;
            self.module.bodies[id.index() as usize] = Some(definition.body);
            self.module.globals[id].attachments = definition.attachments;
            references.extend(definition.references);
        }
        Ok(references)
    }

    /// Finds the block that a `blockaddress` names. A body's blocks are made in the file's order.
    fn label_block(
        &mut self,
        BlockReference { function, number, .. }: BlockReference,
    ) -> Result<()> {
        let label = numbered_label(&self.module.context, number);
        let body = self.module.bodies[function.index() as usize].as_mut();
        let body = body
            .filter(|it| (number as usize) < it.block_capacity())
            .ok_or("a 'blockaddress' names no block")?;
        let block = Block::from_u32(number);
        body.mark_address_taken(block);
        if let GlobalKind::Function(function) = &mut self.module.globals[function].kind {
            function.labelled_blocks.insert(label, block);
        }
        Ok(())
    }
}
