//! The serial stages: the target, named types, comdats, attribute groups, and the names of the rest.

use std::sync::OnceLock;

use foldwright_ir::{GlobalId, Type, TypeKind};
use rustc_hash::FxHashMap;

use super::cursor::{Cursor, Name, Result, fail};
use super::parser::Parser;
use super::scan::Item;
use super::stages::Reader;
use super::symbols::Numbering;
use super::{ReadOptions, TargetPart};
use crate::module::type_rules::first_recursive;
use crate::module::{Comdat, NamedMetadata};

/// Where the text states its target.
#[derive(Default)]
struct TargetOffsets {
    triple: usize,
    layout: usize,
}

impl<'s> Reader<'s> {
    fn cursor(&self, item: &Item) -> Cursor<'s> {
        Cursor { source: &self.source[..item.end], at: item.start }
    }

    /// Reads the lines about the module as a whole, and settles its data layout.
    pub fn read_preamble(&mut self, options: &ReadOptions<'_>) {
        self.module.identifier = options.identifier.into();
        self.module.source_filename = options.identifier.into();
        let mut offsets = TargetOffsets::default();
        for item in &self.items.preamble {
            let outcome = self.preamble_line(self.cursor(item), &mut offsets);
            self.errors.note(outcome);
        }
        for (part, cause) in options.settle_target(&mut self.module) {
            self.errors.add(
                if part == TargetPart::Triple { offsets.triple } else { offsets.layout },
                cause,
            );
        }
    }

    fn preamble_line(&mut self, mut text: Cursor<'_>, offsets: &mut TargetOffsets) -> Result<()> {
        let module = &mut self.module;
        if text.eat_word("module") {
            text.expect_word("asm")?;
            module.inline_asm.extend(&*text.string()?);
            if module.inline_asm.last().is_some_and(|&last| last != b'\n') {
                module.inline_asm.push(b'\n');
            }
        } else if text.eat_word("source_filename") {
            text.expect(b'=')?;
            module.source_filename = text.string()?.into();
        } else if text.eat_word("target") {
            let is_triple = text.eat_word("triple");
            if !is_triple && !text.eat_word("datalayout") {
                return text.expected("'triple' or 'datalayout'");
            }
            text.expect(b'=')?;
            if is_triple {
                offsets.triple = text.at;
                module.triple = text.string()?.into();
            } else {
                offsets.layout = text.at;
                module.data_layout_text = text.string()?.into();
            }
        }
        text.expect_item_end()
    }

    /// Names every struct first, so that any may mention any other, and then reads their fields.
    pub fn read_types(&mut self) {
        self.symbols.types.reset(self.items.types.len());
        let (mut structs, mut aliases) = (Vec::new(), Vec::new());
        for item in &self.items.types {
            let mut text = self.cursor(item);
            let Some(name) = self.errors.note(type_name(&mut text)) else { continue };
            let rest = text.at..item.end;
            text.eat(b'<');
            if text.peek() != b'{' && !text.is_at("opaque") {
                aliases.push((name, item.start, rest));
                continue;
            }
            let context = &self.module.context;
            let symbol = match &name {
                Name::Text(text) => Some(context.symbol(text)),
                Name::Number(_) => None,
            };
            let ty = context.intern_type(TypeKind::Named { name: symbol, body: None });
            self.name_type(name, ty, item.start);
            structs.push((ty, rest));
        }
        for (name, offset, rest) in aliases {
            let read = self.parser().item(&rest, Parser::ty);
            if let Some(ty) = self.errors.note(read) {
                self.name_type(name, ty, offset);
            }
        }
        let mut parser = Parser::new(self.source, &self.module, &self.symbols);
        for (ty, rest) in &structs {
            self.errors.note(parser.item(rest, |parser| parser.struct_definition(*ty)));
        }
        if let Some(index) =
            first_recursive(&self.module.context, structs.iter().map(|&(ty, _)| ty))
        {
            self.errors.add(structs[index].1.start, "this struct contains itself");
        }
    }

    fn name_type(&mut self, name: Name<'s>, ty: Type, offset: usize) {
        if self.symbols.types.insert(name, ty).is_some() {
            self.errors.add(offset, "this type is defined twice");
        }
    }

    pub fn read_comdats(&mut self) {
        for item in &self.items.comdats {
            let outcome = self.comdat(self.cursor(item));
            self.errors.note(outcome);
        }
    }

    fn comdat(&mut self, mut text: Cursor<'s>) -> Result<()> {
        let start = text.at;
        let Name::Text(name) = text.name()? else {
            return fail(start, "a comdat needs a name");
        };
        text.expect(b'=')?;
        text.expect_word("comdat")?;
        let selection = text.expect_keyword("a kind of selection")?;
        let index = self.module.comdats.len() as u32;
        self.module.comdats.push(Comdat { name: (*name).into(), selection });
        if self.symbols.comdats.insert(Name::Text(name), index).is_some() {
            return fail(start, "this comdat is defined twice");
        }
        text.expect_item_end()
    }

    pub fn read_attribute_groups(&mut self) {
        let mut parser = Parser::new(self.source, &self.module, &self.symbols);
        let items = self.items.attribute_groups.iter();
        let groups: Vec<_> = items
            .filter_map(|item| self.errors.note(parser.item(item, Parser::attribute_group)))
            .collect();
        self.symbols.attribute_groups.extend(groups);
    }

    /// Gives each global the id of its position, before any is read.
    pub fn name_globals(&mut self) {
        self.symbols.globals.reset(self.items.globals.len());
        let mut numbering = Numbering::default();
        for (index, &at) in self.items.global_names.iter().enumerate() {
            // The reader of the header reports a name that is malformed or missing.
            let Ok(name) = Cursor { source: self.source, at }.expect_name(b'@', "") else {
                continue;
            };
            let Some(name) = self.errors.note(numbering.assign(Some(name), at)) else { continue };
            if self.symbols.globals.insert(name.clone(), GlobalId::new(index as u32)).is_some() {
                self.errors.add(at, format!("'@{name}' is defined twice"));
            }
        }
    }

    /// Notes which definition each `!N` means, before any is read.
    pub fn name_nodes(&mut self) {
        self.symbols.node_indices.reset(self.items.nodes.len());
        self.symbols.nodes.resize_with(self.items.nodes.len(), OnceLock::new);
        for (index, item) in self.items.nodes.iter().enumerate() {
            if let Ok(name) = self.cursor(item).name()
                && self.symbols.node_indices.insert(name, index as u32).is_some()
            {
                self.errors.add(item.start, "this metadata is defined twice");
            }
        }
    }

    pub fn read_named_metadata(&mut self) {
        let mut parser = Parser::new(self.source, &self.module, &self.symbols);
        let (mut lists, mut positions) = (Vec::<NamedMetadata>::new(), FxHashMap::default());
        for item in &self.items.named_metadata {
            self.errors.note(parser.item(item, |parser| {
                let name = parser.text.metadata_name()?;
                let position = *positions.entry(name.clone()).or_insert_with(|| {
                    lists.push(NamedMetadata { name: name.into(), nodes: Vec::new() });
                    lists.len() - 1
                });
                b"=!{".iter().try_for_each(|&byte| parser.text.expect(byte))?;
                parser
                    .list(b'}', |parser| parser.node().map(|node| lists[position].nodes.push(node)))
            }));
        }
        self.findings.push(parser.findings);
        self.module.named_metadata = lists;
    }
}

/// Reads `%name = type`.
fn type_name<'s>(text: &mut Cursor<'s>) -> Result<Name<'s>> {
    let name = text.name()?;
    text.expect(b'=')?;
    text.expect_word("type")?;
    Ok(name)
}

impl Parser<'_> {
    fn struct_definition(&mut self, ty: Type) -> Result<()> {
        if self.text.eat_word("opaque") {
            return Ok(());
        }
        let (start, literal) = (self.text.at, self.ty()?);
        let Some(body) = self.context.struct_body(literal) else {
            return fail(start, "expected the fields of a struct");
        };
        self.context.define_struct(ty, body);
        Ok(())
    }
}
