//! Writes a module as bitcode.
//!
//! All that functions share is numbered first. A function's block starts and ends on a word, so
//! the blocks are then made in parallel, and joined.

mod body;
mod constants;
mod globals;
mod instructions;
mod metadata;
mod numbering;
mod stream;
mod tables;

use foldwright_ir::Symbol;
use foldwright_rewrite::parallel::{batches, map_with_state};

use self::numbering::Numbering;
use self::stream::{Abbreviation, Form, Stream};
use super::codes::{block, minor, module};
use super::{MAGIC, WRAPPER_MAGIC};
use crate::module::Module;
use crate::target::{Architecture, ObjectFormat, Triple};

/// How many instructions a thread takes at a time.
const BATCH_SIZE: usize = 2048;
const STRING_ABBREVIATIONS: &[Abbreviation] = &[(minor::SOLE, &[Form::Blob])];

/// The bitcode of a verified module.
pub fn write(module: &Module) -> Vec<u8> {
    let order = &module.globals.order;
    let runs = batches(
        order.iter().map(|&id| 1 + module.body(id).map_or(0, |it| it.op_capacity())),
        BATCH_SIZE,
    );
    let numbering = Numbering::of(module, &runs);
    let users = body::block_users(&numbering);
    let write_bodies = || {
        map_with_state(&runs, body::Scratch::default, |scratch, run| {
            let mut out = Stream::default();
            order[run.clone()]
                .iter()
                .for_each(|&id| numbering.write_body(&mut out, id, &users, scratch));
            out.finish()
        })
    };
    let ((head, strings), (bodies, _)) = match runs.len() {
        ..=1 => (numbering.head(), write_bodies()),
        _ => rayon::join(|| numbering.head(), write_bodies),
    };
    let mut out = Stream::default();
    out.words(MAGIC);
    out.outer_block(block::IDENTIFICATION, |out| {
        out.record(minor::PRODUCER, b"foldwright");
        out.record(minor::EPOCH, &[0u8]);
    });
    out.outer_block(block::MODULE, |out| {
        [head].into_iter().chain(bodies).for_each(|bytes| out.words(&bytes))
    });
    out.outer_block(block::STRINGS, |out| {
        out.define(STRING_ABBREVIATIONS);
        out.short_record(STRING_ABBREVIATIONS, minor::SOLE, &[], Some(&strings));
    });
    wrapped(out.finish(), Triple::parse(&module.triple))
}

impl Numbering<'_> {
    /// All of the module's block that comes before the bodies, and the table of strings.
    fn head(&self) -> (Vec<u8>, Vec<u8>) {
        let mut out = Stream::default();
        out.record(module::VERSION, &[2u8]);
        out.block(block::INFO, |out| {
            for (id, abbreviations) in [
                (block::FUNCTION, instructions::ABBREVIATIONS),
                (block::NAMES, body::NAME_ABBREVIATIONS),
            ] {
                out.record(minor::SOLE, &[id]);
                out.define(abbreviations);
            }
        });
        self.write_types(&mut out);
        self.write_attributes(&mut out);
        let strings = self.write_globals(&mut out);
        self.write_constants(&mut out);
        self.write_attachment_kinds(&mut out);
        self.write_metadata(&mut out);
        self.write_symbols(&mut out, block::BUNDLE_TAGS, &self.bundle_tags.items);
        self.write_symbols(&mut out, block::SYNC_SCOPES, &self.sync_scopes.items);
        (out.finish(), strings)
    }

    fn write_symbols(&self, out: &mut Stream, id: u32, symbols: &[Symbol]) {
        out.block(id, |out| {
            symbols.iter().for_each(|&it| out.record(minor::SOLE, self.module.context.text(it)))
        });
    }
}

/// Apple's tools expect a header that names the processor, and a length that 16 divides.
fn wrapped(bitcode: Vec<u8>, triple: Triple<'_>) -> Vec<u8> {
    const HEADER_SIZE: u32 = 20;
    if triple.object_format() != ObjectFormat::MachO {
        return bitcode;
    }
    let wide = u32::from(triple.is_wide()) << 24;
    let processor = match triple.architecture() {
        Some(Architecture::X86) => 7 | wide,
        Some(Architecture::Arm) => 12,
        Some(Architecture::PowerPc) => 18 | wide,
        _ => u32::MAX,
    };
    let header = [0, HEADER_SIZE, bitcode.len() as u32, processor].map(u32::to_le_bytes);
    let mut bytes = [WRAPPER_MAGIC, header.as_flattened(), &bitcode].concat();
    bytes.resize(bytes.len().next_multiple_of(16), 0);
    bytes
}
