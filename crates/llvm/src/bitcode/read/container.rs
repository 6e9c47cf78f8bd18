//! Finds the parts of a file: the module's own records, its blocks, and the table of strings.

use foldwright_ir::Diagnostic;

use super::stream::{Bits, Entry, Record, Span, Stream};
use super::{Fault, Result, fail};
use crate::bitcode::codes::{block, entry, minor};
use crate::bitcode::{MAGIC, WRAPPER_MAGIC};

/// The bitcode within any wrapper, and where it starts.
pub fn unwrapped(bytes: &[u8]) -> Result<(usize, &[u8])> {
    if !bytes.starts_with(WRAPPER_MAGIC) {
        return Ok((0, bytes));
    }
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let inner = word(8)
        .zip(word(12))
        .and_then(|(start, size)| Some((start, bytes.get(start..)?.get(..size)?)));
    inner.ok_or_else(|| {
        Fault::from("the wrapper states more bytes than the file has").at(bytes.len())
    })
}

#[derive(Default)]
pub struct Container<'a> {
    pub producer: Vec<u8>,
    pub strings: &'a [u8],
    pub records: Vec<Record<'a>>,
    blocks: Vec<Span>,
}

impl<'a> Container<'a> {
    pub fn open(stream: &mut Stream<'a>) -> Result<Self> {
        let (mut container, mut has_module) = (Self::default(), false);
        for span in top_level(stream.bytes)? {
            match span.id {
                block::MODULE if std::mem::replace(&mut has_module, true) => {
                    let cause = "the file holds several modules; take one out with llvm-modextract";
                    return Err(Fault::from(cause).at(span.start));
                }
                block::MODULE => container.read_module(stream, span)?,
                block::IDENTIFICATION | block::STRINGS => {
                    stream.records(span, |record| container.note(span.id, record))?
                }
                _ => {}
            }
        }
        if has_module {
            Ok(container)
        } else {
            Err(Fault::from("the file ends before any module").at(stream.bytes.len()))
        }
    }

    fn note(&mut self, id: u32, record: &mut Record<'a>) -> Result<()> {
        match (id, record.code) {
            (block::STRINGS, minor::SOLE) => self.strings = record.blob,
            (block::IDENTIFICATION, minor::PRODUCER) => self.producer = record.text(),
            (block::IDENTIFICATION, minor::EPOCH) if record.number()? != 0 => {
                return fail("the bitcode is of a later epoch");
            }
            _ => {}
        }
        Ok(())
    }

    fn read_module(&mut self, stream: &mut Stream<'a>, span: Span) -> Result<()> {
        stream.entries(span, |entry| {
            match entry {
                Entry::Record(record) => self.records.push(record.clone()),
                Entry::Block(inner) => self.blocks.push(inner),
            }
            Ok(())
        })?;
        self.blocks(block::INFO).try_for_each(|info| stream.learn(info))
    }

    /// The module's blocks of one kind.
    pub fn blocks(&self, id: u32) -> impl Iterator<Item = Span> {
        self.blocks.iter().copied().filter(move |span| span.id == id)
    }

    /// The major version of the LLVM that wrote the file, if one did.
    pub fn llvm_version(&self) -> Option<u32> {
        str::from_utf8(self.producer.strip_prefix(b"LLVM")?).ok()?.split('.').next()?.parse().ok()
    }

    /// Names what the module holds that is not read, and that its next reader would not make anew.
    pub fn warnings(&self) -> Vec<Diagnostic> {
        let name = |span: &Span| match span.id {
            block::THIN_SUMMARY => Some("the ThinLTO summary".into()),
            block::FULL_SUMMARY => Some("the LTO summary".into()),
            block::INFO
            | block::ATTRIBUTE_LISTS..=block::USE_LISTS
            | block::BUNDLE_TAGS
            | block::ATTACHMENT_KINDS
            | block::SYNC_SCOPES => None,
            id => Some(format!("a block of the unknown kind {id}")),
        };
        let mut names: Vec<String> = self.blocks.iter().filter_map(name).collect();
        names.dedup();
        names.into_iter().map(|name| Diagnostic::warning(format!("dropping {name}"))).collect()
    }
}

fn top_level(bytes: &[u8]) -> Result<Vec<Span>> {
    if !bytes.starts_with(MAGIC) {
        return fail("the file does not start as bitcode does");
    }
    let (mut bits, mut spans) = (Bits { bytes, at: 8 * MAGIC.len() }, Vec::new());
    // Archivers pad their members.
    while bytes[bits.at / 8..].iter().any(|&byte| byte != 0 && byte != b'\n') {
        let offset = bits.at / 8;
        let span = if bits.fixed(2) == entry::BLOCK.into() {
            Span::read(&mut bits)
        } else {
            fail("expected a block")
        };
        spans.push(span.map_err(|fault| fault.at(offset))?);
    }
    Ok(spans)
}
