//! Reading what starts with `#` or `!`: an alias, or a dialect's attribute or type.

use foldwright_ir::{Diagnostic, Type};

use super::nested::{Goal, Step, need_type};
use super::{Parsed, Parser};
use crate::dialects;
use crate::model::{Attr, AttrData, Foreign, TypeData};
use crate::text::item::Item;
use crate::text::spelling::{in_name, in_word, starts_word};

/// What `#name` or `!name` stands for.
#[derive(Clone, Copy)]
pub(super) struct Alias {
    pub item: Item,
    /// The length of its text with the aliases in it written out.
    expanded: usize,
}

enum Reference {
    Alias(Item),
    Dialect(Foreign),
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
        let outside = std::mem::take(&mut self.expanded);
        let item = if name[0] == b'#' {
            Item::Attr(self.attribute()?)
        } else {
            Item::Type(self.fresh_type()?)
        };
        let length = std::mem::replace(&mut self.expanded, outside).saturating_add(self.at - start);
        // What is printed through an alias again costs nothing to share.
        let is_shared = !self.options.expands_aliases && item.alias_stem(self.context).is_some();
        self.aliases
            .to_mut()
            .insert(name, Alias { item, expanded: if is_shared { 0 } else { length } });
        Ok(())
    }

    pub(super) fn use_alias(&mut self, name: &[u8]) -> Option<Item> {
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
        let (mut data, mut inner) = (mnemonic.to_vec(), Vec::new());
        if has_body {
            self.copy_dialect_body(&mut data, &mut inner)?;
        }
        self.seek(self.at);
        let data = if dot.is_some() { &data } else { &data[1..data.len() - 1] };
        Ok(Reference::Dialect(Foreign {
            dialect: self.context.symbol(dialect),
            data: self.context.symbol(data),
            inner: (!inner.is_empty()).then(|| self.context.array_attr(&inner)),
        }))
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

    /// Copies `<...>`, whose brackets must balance. An alias or a distinct attribute in it goes to
    /// `inner`, since the output has other names and numbers for them.
    fn copy_dialect_body(&mut self, data: &mut Vec<u8>, inner: &mut Vec<Attr>) -> Parsed<()> {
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
                first if starts_word(first) => end = self.scan(end, in_word),
                _ => {}
            }
            self.at = end;
            let text = &self.source[start..end];
            if let Some(attr) = self.embedded(text) {
                data.push(Foreign::HOLE);
                inner.push(attr);
            } else if text.contains(&Foreign::HOLE) {
                return self.error_at(start, "a null character in the text of a dialect");
            } else if text != b"\r" || !self.sees("\n") {
                data.extend_from_slice(text);
            }
            if closers.is_empty() {
                return Ok(());
            }
        }
    }

    /// What the token just passed stands for, if it is an alias or starts `distinct[id]<>`.
    fn embedded(&mut self, token: &[u8]) -> Option<Attr> {
        if token == b"distinct" && self.sees("[") {
            let end = self.scan(self.at + 1, |byte| byte.is_ascii_digit());
            let id = str::from_utf8(&self.source[self.at + 1..end]).ok()?.parse().ok()?;
            self.at = self.source[end..].starts_with(b"]<>").then_some(end + "]<>".len())?;
            return Some(
                self.context
                    .make_attr(AttrData::Distinct { id, referenced: self.context.unit_attr() }),
            );
        }
        if !matches!(token[0], b'#' | b'!') || self.sees("<") {
            return None;
        }
        Some(match self.use_alias(token)? {
            Item::Attr(attr) => attr,
            Item::Type(ty) => self.context.type_attr(ty),
        })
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
            Reference::Dialect(Foreign { dialect, .. })
                if dialects::is_complete(self.context.text(dialect)) =>
            {
                self.error_at(start, "this dialect has no types")
            }
            Reference::Dialect(foreign) => {
                Ok(self.context.make_type(TypeData::Opaque(foreign)).into())
            }
        }
    }

    pub(super) fn begin_dialect_attribute(&mut self) -> Parsed<Step> {
        let start = self.at;
        let foreign = match self.reference()? {
            Reference::Alias(item) => return Ok(Step::Done(item)),
            Reference::Dialect(foreign) => foreign,
        };
        let finish = move |parser: &mut Parser<'_>, ty: Option<Type>| {
            let attr =
                parser.context.make_attr(AttrData::Opaque { foreign, ty: parser.unless_none(ty) });
            match dialects::canonical_attribute(
                parser.context,
                parser.context.text(foreign.dialect),
                attr,
            ) {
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
