//! Reads a module from text.
//!
//! A serial scan finds the top-level items. They are then read kind by kind, each kind needing
//! only those before it: the target, types, comdats and attribute groups serially, and then
//! metadata, the headers of globals, and bodies in parallel. Every stage runs even after an error,
//! as far as it can, so that the error with the lowest offset is the one reported.

mod attributes;
mod body;
mod calls;
mod constants;
mod control;
mod cursor;
mod debug_info;
mod declarations;
mod globals;
mod instructions;
mod literals;
mod metadata;
mod parser;
mod scan;
mod stages;
mod symbols;
mod types;
mod use_lists;

use foldwright_ir::Diagnostic;

pub(super) use self::cursor::is_name_byte;
use self::stages::Reader;
use crate::module::Module;
use crate::target::{DataLayout, Triple};
use crate::upgrade::{Checks, upgrade};

/// Handles are 32 bits wide, and every item that takes one takes some text.
const LONGEST_SOURCE: usize = 1 << 31;

/// What the caller decides about a module that is read.
#[derive(Clone, Copy, Default, Debug)]
pub struct ReadOptions<'a> {
    /// The name of the input, which is also the source file's unless the text states that.
    pub identifier: &'a [u8],
    /// A target triple that replaces the text's own.
    pub triple: Option<&'a str>,
    /// A data layout that replaces the text's own.
    pub data_layout: Option<&'a str>,
    /// Whether to refuse a module that is not well formed.
    pub verify: bool,
}

/// One of the two lines that name a module's target.
#[derive(PartialEq)]
pub enum TargetPart {
    Triple,
    Layout,
}

impl ReadOptions<'_> {
    /// Applies the overrides, and parses the data layout. Gives what is wrong with the target.
    pub fn settle_target(&self, module: &mut Module) -> Vec<(TargetPart, String)> {
        if let Some(triple) = self.triple {
            module.triple = Triple::normalize(triple).into();
        }
        if let Some(layout) = self.data_layout {
            module.data_layout_text = layout.into();
        }
        let (triple, mut faults) = (Triple::parse(&module.triple), Vec::new());
        if triple.has_unrecognized_architecture() {
            faults.push((
                TargetPart::Triple,
                format!("unknown architecture '{}'", triple.processor()),
            ));
        }
        if module.data_layout_text.is_empty() {
            module.data_layout_text = triple.data_layout().unwrap_or_default().into();
        }
        match DataLayout::parse(&module.data_layout_text) {
            Ok(layout) => module.set_data_layout(layout),
            Err(cause) => faults.push((TargetPart::Layout, cause)),
        }
        faults
    }
}

/// Reads a module, brings old forms up to date and verifies it. Returns it with any warnings.
pub fn read(
    source: &[u8],
    options: &ReadOptions<'_>,
) -> Result<(Module, Vec<Diagnostic>), Diagnostic> {
    if source.len() > LONGEST_SOURCE {
        return Err(Diagnostic::error(0, "the input is larger than the limit of 2 GiB"));
    }
    let items = scan::scan(source);
    if let Some(summary) = items.summaries.first() {
        return Err(Diagnostic::error(summary.start, "ThinLTO summaries are not supported")
            .with_note("remove the lines that start with '^'"));
    }
    let mut reader = Reader::new(source, &items);
    reader.read(options)?;
    let checks = if options.verify { Checks::Run } else { Checks::Skip };
    match upgrade(&mut reader.module, checks) {
        Ok(warnings) => Ok((reader.module, warnings)),
        Err(error) => {
            Err(Diagnostic::error(reader.locate(error.place).unwrap_or(0), error.message))
        }
    }
}
