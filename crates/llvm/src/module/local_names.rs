//! Tells apart the names that passes have derived from others.

use std::borrow::Cow;

use foldwright_ir::{Block, Body, Value};
use rustc_hash::FxHashMap;

/// The names in use in one body, each with the last suffix that was tried on it.
#[derive(Default)]
pub struct TakenNames<'body>(FxHashMap<Cow<'body, [u8]>, u32>);

impl<'body> TakenNames<'body> {
    /// The names that no pass derived, which all differ; none if there is nothing to tell apart.
    pub fn originals(body: &'body Body) -> Self {
        if !body.has_derived_names() {
            return Self::default();
        }
        let results = body.root_ops().filter_map(|op| body.first_result(op));
        let values = body.arguments(body.entry()).iter().copied().chain(results);
        let values = values.filter(|&value| !body.is_name_derived(value)).map(|it| body.name(it));
        let blocks = body.blocks().filter(|&block| !body.is_block_name_derived(block));
        let names = values.chain(blocks.map(|block| body.block_name(block))).flatten();
        Self(names.map(|name| (Cow::Borrowed(name), 0)).collect())
    }

    /// The name of a value. Ask once for each value and block, in the order of the text.
    #[inline(always)]
    pub fn of_value(&mut self, body: &'body Body, value: Value) -> Option<Cow<'body, [u8]>> {
        let name = body.name(value)?;
        Some(if body.is_name_derived(value) { self.take(name) } else { name.into() })
    }

    /// The name of a block.
    #[inline(always)]
    pub fn of_block(&mut self, body: &'body Body, block: Block) -> Option<Cow<'body, [u8]>> {
        let name = body.block_name(block)?;
        Some(if body.is_block_name_derived(block) { self.take(name) } else { name.into() })
    }

    /// Takes `stem`, with a number after it if that is needed to tell it from the names in use.
    fn take(&mut self, stem: &'body [u8]) -> Cow<'body, [u8]> {
        let mut name = Cow::Borrowed(stem);
        if let Some(mut suffix) = self.0.get(stem).copied() {
            while self.0.contains_key(&name) {
                suffix += 1;
                name = [stem, itoa::Buffer::new().format(suffix).as_bytes()].concat().into();
            }
            self.0.insert(Cow::Borrowed(stem), suffix);
        }
        self.0.insert(name.clone(), 0);
        name
    }
}
