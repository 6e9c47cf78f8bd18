//! Reading the `{-# ... #-}` section.

use foldwright_ir::Symbol;

use super::{Parsed, Parser};
use crate::model::{Resource, ResourceSection};
use crate::text::spelling::{read_hex, write_hex, write_string};

impl Parser<'_> {
    pub(super) fn resource_sections(&mut self) -> Parsed<()> {
        self.bracketed("{-#", "#-}", |parser| {
            let section = parser.known_word("a key of the file metadata", |word| match word {
                b"dialect_resources" => Some(ResourceSection::Dialect),
                b"external_resources" => Some(ResourceSection::External),
                _ => None,
            })?;
            parser.expect(":")?;
            parser.bracketed("{", "}", |parser| parser.resource_group(section))
        })
    }

    fn resource_group(&mut self, section: ResourceSection) -> Parsed<()> {
        let (offset, name) = (self.at, self.word_or_string()?);
        if section == ResourceSection::Dialect && !crate::dialects::is_registered(&name) {
            return self.error_at(offset, format!("dialect '{}' is unknown", name.escape_ascii()));
        }
        let group = self.context.symbol(&name);
        self.expect(":")?;
        self.bracketed("{", "}", |parser| parser.resource(section, group))
    }

    fn resource(&mut self, section: ResourceSection, group: Symbol) -> Parsed<()> {
        let key = self.context.symbol(&self.word_or_string()?);
        self.expect(":")?;
        let offset = self.at;
        let mut value = Vec::new();
        if section == ResourceSection::External && matches!(self.peek_word(), b"true" | b"false") {
            value.extend_from_slice(self.word());
        } else {
            let text = self.string()?;
            match text.strip_prefix(b"0x").map(read_hex) {
                // A blob starts with its alignment.
                Some(Some(blob)) if blob.first_chunk().is_some_and(is_alignment) => {
                    value.extend_from_slice(b"\"0x");
                    write_hex(&mut value, &blob);
                    value.push(b'"');
                }
                None if section == ResourceSection::External => write_string(&mut value, &text),
                _ => {
                    return self.error_at(
                        offset,
                        "expected a hex string blob that starts with a 4-byte power of two",
                    );
                }
            }
        }
        self.resources.push(Resource { section, group, key, value: value.into() });
        Ok(())
    }
}

fn is_alignment(bytes: &[u8; 4]) -> bool {
    u32::from_le_bytes(*bytes).count_ones() <= 1
}
