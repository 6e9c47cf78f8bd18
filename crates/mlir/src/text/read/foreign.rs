//! Reading what starts with `#` or `!`: an alias, or a dialect's attribute or type.

use foldwright_ir::{Diagnostic, Symbol, Type};

use super::nested::{Goal, Item, Step, need_type};
use super::{Parsed, Parser};
use crate::dialects;
use crate::model::{AttrData, TypeData};
use crate::text::spelling::in_name;

/// How many bytes longer than the input an alias may be once the aliases in it are written out.
const EXPANSION_LIMIT: usize = 1 << 24;

/// What `#name` or `!name` stands for.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub item: Item,
    /// The length of its text with the aliases in it written out.
    expanded: usize,
}

enum Reference {
    Alias(Item),
    Dialect { dialect: Symbol, data: Symbol },
}

impl<'a> Parser<'a> {
    /// Reads `#name = attribute` or `!name = type`.
    pub(super) fn define_alias(&mut self) -> Parsed<()> {
        let start = self.at;
        if self.sigil_name()?.contains(&b'.') {
            return self.error_at(start, "names with a '.' are reserved for dialect-defined names");
        }
        let name = &self.source[start..self.at];
        if self.aliases.contains_key(name) {
            return self
                .error_at(start, format!("redefinition of alias '{}'", name.escape_ascii()));
        }
        self.seek(self.at);
        self.expect("=")?;
        self.expanded = 0;
        let item = if name[0] == b'#' {
            Item::Attr(self.attribute()?)
        } else {
            Item::Type(self.fresh_type()?)
        };
        // A location is printed through aliases again, so that sharing costs it nothing.
        let is_location = matches!(item, Item::Attr(attr) if self.is_location(attr));
        let expanded = if is_location { 0 } else { self.expanded + (self.at - start) };
        self.check_expansion(expanded, start)?;
        self.aliases.to_mut().insert(name, Alias { item, expanded });
        Ok(())
    }

    fn check_expansion(&self, expanded: usize, offset: usize) -> Parsed<()> {
        if expanded > self.source.len() + EXPANSION_LIMIT {
            return self.error_at(offset, "this is too large once its aliases are written out");
        }
        Ok(())
    }

    fn use_alias(&mut self, name: &[u8]) -> Option<Item> {
        let alias = *self.aliases.get(name)?;
        self.expanded = self.expanded.saturating_add(alias.expanded);
        Some(alias.item)
    }

    fn reference(&mut self) -> Parsed<Reference> {
        let start = self.at;
        let name = self.sigil_name()?;
        let (dot, has_body) = (memchr::memchr(b'.', name), self.sees("<"));
        if dot.is_none() && !has_body {
            let Some(item) = self.use_alias(&self.source[start..self.at]) else {
                return self.error_at(
                    start,
                    format!("undefined symbol alias id '{}'", name.escape_ascii()),
                );
            };
            self.seek(self.at);
            return Ok(Reference::Alias(item));
        }
        let (dialect, mnemonic) =
            dot.map_or((name, &[][..]), |dot| (&name[..dot], &name[dot + 1..]));
        self.check_dialect(dialect, start)?;
        let mut data = mnemonic.to_vec();
        if has_body {
            self.copy_dialect_body(&mut data)?;
        }
        self.seek(self.at);
        let data = if dot.is_some() { &data } else { &data[1..data.len() - 1] };
        Ok(Reference::Dialect {
            dialect: self.context.symbol(dialect),
            data: self.context.symbol(data),
        })
    }

    /// Refuses a dialect that `mlir-opt` lacks, unless that was allowed.
    pub(super) fn check_dialect(&self, dialect: &[u8], offset: usize) -> Parsed<()> {
        if self.options.allow_unregistered_dialects || dialects::is_registered(dialect) {
            return Ok(());
        }
        let error = Diagnostic::error(
            offset,
            format!("dialect '{}' is not registered", dialect.escape_ascii()),
        );
        Err(error.with_note("if this is intended, use --allow-unregistered-dialect").into())
    }

    /// Copies `<...>`, whose brackets must balance. An alias in it is written out, since the output
    /// will not define it.
    fn copy_dialect_body(&mut self, data: &mut Vec<u8>) -> Parsed<()> {
        let (opening, mut closers) = (self.at, Vec::new());
        loop {
            let (start, mut end) = (self.at, self.at + 1);
            match self.peek() {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte(end) == b'>' => end += 1,
                b'"' => end = self.string_at(start)?.1,
                b'#' | b'!' => end = self.scan(end, in_name),
                closer @ (b'>' | b')' | b']' | b'}') if closers.pop() != Some(closer) => {
                    return self.error("unbalanced bracket in the text of a dialect");
                }
                0 => return self.error_at(opening, "unbalanced '<' in the text of a dialect"),
                _ => {}
            }
            self.at = end;
            let text = &self.source[start..end];
            match (text.len() > 1 && !self.sees("<")).then(|| self.use_alias(text)).flatten() {
                Some(Item::Attr(attr)) => data.extend(self.context.attr_text(attr).bytes()),
                Some(Item::Type(ty)) => data.extend(self.context.type_text(ty).bytes()),
                None if text == b"\r" && self.sees("\n") => {}
                None => data.extend_from_slice(text),
            }
            self.check_expansion(data.len(), opening)?;
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    pub(super) fn begin_dialect_type(&mut self) -> Parsed<Step> {
        let start = self.at;
        if self.sees("!llvm.") {
            self.at += "!llvm.".len();
            if let Some(step) = self.begin_llvm_type() {
                return step;
            }
            self.at = start;
        }
        match self.reference()? {
            Reference::Alias(item) => Ok(Step::Done(item)),
            Reference::Dialect { dialect, .. }
                if dialects::is_complete(self.context.text(dialect)) =>
            {
                self.error_at(start, "this dialect has no types")
            }
            Reference::Dialect { dialect, data } => {
                Ok(self.context.make_type(TypeData::Opaque { dialect, data }).into())
            }
        }
    }

    pub(super) fn begin_dialect_attribute(&mut self) -> Parsed<Step> {
        let start = self.at;
        let (dialect, data) = match self.reference()? {
            Reference::Alias(item) => return Ok(Step::Done(item)),
            Reference::Dialect { dialect, data } => (dialect, data),
        };
        let finish = move |parser: &mut Parser<'_>, ty: Option<Type>| {
            let attr = parser.context.make_attr(AttrData::Opaque {
                dialect,
                data,
                ty: parser.unless_none(ty),
            });
            match dialects::canonical_attribute(parser.context, parser.context.text(dialect), attr)
            {
                Some(attr) => Ok(attr.into()),
                None => parser.error_at(start, "this dialect has no such attribute"),
            }
        };
        if self.eat(":") {
            return need_type(Goal::Type, move |parser, ty| finish(parser, Some(ty)));
        }
        finish(self, None)
    }
}
