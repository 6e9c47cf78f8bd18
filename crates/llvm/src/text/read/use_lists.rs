//! `uselistorder` directives, which are checked and dropped: no result here rests on use order.

use super::cursor::{Result, fail};
use super::parser::Parser;

impl Parser<'_> {
    /// Reads a directive that stands outside all functions.
    pub fn module_use_list_order(&mut self) -> Result<()> {
        if self.text.word() == b"uselistorder" {
            self.typed_constant()?;
        } else {
            let (start, name) = (self.text.at, self.text.expect_name(b'@', "a function's name")?);
            let Some(function) = self.symbols.globals.get(&name) else {
                return fail(start, format!("use of undefined value '@{name}'"));
            };
            self.text.expect(b',')?;
            self.block_reference(function)?;
        }
        self.use_list_indices(None)
    }

    /// Reads `, { ... }`, which must reorder all the uses of a value.
    pub fn use_list_indices(&mut self, uses: Option<usize>) -> Result<()> {
        self.text.expect(b',')?;
        let (start, mut indices) = (self.text.at, Vec::new());
        self.text.expect(b'{')?;
        self.list(b'}', |parser| parser.text.unsigned_32().map(|index| indices.push(index)))?;
        if indices.is_sorted() {
            return fail(start, "the indices must change the order of at least two uses");
        }
        indices.sort_unstable();
        if !indices.iter().copied().eq(0..indices.len() as u32) {
            return fail(start, "the indices must count from 0, and each come once");
        }
        match uses {
            Some(uses) if uses != indices.len() => {
                fail(start, format!("the value has {uses} uses"))
            }
            _ => Ok(()),
        }
    }
}
