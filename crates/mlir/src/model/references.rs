//! Finds the symbols that the attributes of operations name.

use foldwright_ir::Symbol;
use rustc_hash::FxHashSet;

use super::{Attr, AttrData, MlirContext};

/// A search that looks into each attribute only once, however many operations share it.
#[derive(Default)]
pub struct References {
    seen: FxHashSet<Attr>,
}

impl References {
    /// Calls `found` on each path `@outer::@inner` in `attrs` that it has not met before. In the text
    /// of another dialect's attribute, whatever looks like a path counts as one.
    pub fn search(
        &mut self,
        context: &MlirContext,
        attrs: impl IntoIterator<Item = Attr>,
        mut found: impl FnMut(&[Symbol]),
    ) {
        let mut pending: Vec<Attr> = attrs.into_iter().filter(|&it| self.seen.insert(it)).collect();
        while let Some(attr) = pending.pop() {
            let mut visit = |part: Attr| pending.extend(self.seen.insert(part).then_some(part));
            match context.attr_data(attr) {
                AttrData::SymbolRef(path) => found(path),
                AttrData::Array(items) => items.iter().copied().for_each(visit),
                AttrData::Dictionary(entries) => entries.iter().for_each(|it| visit(it.value)),
                AttrData::Distinct { referenced, .. } => visit(*referenced),
                AttrData::Opaque { foreign, .. } => {
                    foreign.inner.into_iter().for_each(visit);
                    paths_in_text(context, context.text(foreign.data))
                        .iter()
                        .for_each(|path| found(path));
                }
                _ => {}
            }
        }
    }
}

fn paths_in_text(context: &MlirContext, text: &[u8]) -> Vec<Vec<Symbol>> {
    let mut paths: Vec<Vec<Symbol>> = Vec::new();
    for at in memchr::memchr_iter(b'@', text) {
        let is_bare = |byte: &u8| byte.is_ascii_alphanumeric() || b"_$.".contains(byte);
        let name = match &text[at + 1..] {
            [b'"', quoted @ ..] => quoted.split(|&byte| byte == b'"').next(),
            bare => bare.split(|byte| !is_bare(byte)).next(),
        };
        let name = context.symbol(name.unwrap_or_default());
        match paths.last_mut().filter(|_| text[..at].ends_with(b"::")) {
            Some(path) => path.push(name),
            None => paths.push(vec![name]),
        }
    }
    paths
}
