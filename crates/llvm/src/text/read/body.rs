//! The body of a function: its blocks, and the names of its values.

use std::borrow::Cow;

use foldwright_ir::{Block, Body, DebugRecord, NewOp, Op, Position, Region, Type, TypeKind, Value};

use super::cursor::{Cursor, Name, Result, fail};
use super::globals::Definition;
use super::parser::Parser;
use super::scan::Item;
use super::symbols::{NameMap, Numbering};
use crate::module::{Attachment, AttachmentKind};

/// About how many instructions a function has, with a little to spare, to size its arenas.
fn estimated_size(text: &[u8]) -> usize {
    const SHORTEST_INSTRUCTION: usize = "ret void".len();
    // Counting in bytes, a short run at a time, lets the compiler use vector instructions.
    let runs = text.chunks(192).zip(text[1..].chunks(192));
    let indented_lines = runs.map(|(firsts, seconds)| {
        let is_start =
            |(&first, &second): (&u8, &u8)| u8::from((first == b'\n') & (second == b' '));
        usize::from(firsts.iter().zip(seconds).map(is_start).fold(0, u8::wrapping_add))
    });
    let lines = indented_lines.sum::<usize>().min(text.len() / SHORTEST_INSTRUCTION);
    lines + lines / 16
}

/// What a `%name` stands for.
#[derive(Clone, Copy)]
pub(super) enum Local {
    Value(Value, Type),
    Block(Block),
}

#[derive(Clone, Copy)]
struct Binding {
    local: Local,
    /// For a name that was used before its definition, its place in `Locals::early_uses`.
    early_use: Option<std::num::NonZeroU32>,
}

/// What one thread keeps from one body to the next, to allocate less.
#[derive(Default)]
pub(super) struct Locals<'s> {
    bindings: NameMap<'s, Binding>,
    /// Where each name was first used before its definition, until that comes.
    early_uses: Vec<Option<usize>>,
    numbering: Numbering,
    pub operands: Vec<Value>,
    pub blocks: Vec<Block>,
    attachments: Vec<Attachment>,
    /// The debug records that precede the instruction being read.
    pub records: Vec<DebugRecord>,
    /// Where each instruction starts.
    pub offsets: Vec<usize>,
}

impl Locals<'_> {
    /// What a name stands for in the body that was read last.
    pub fn get(&self, name: &Name<'_>) -> Option<Local> {
        self.bindings.get(name).map(|binding| binding.local)
    }
}

/// Reads one body.
pub(super) struct BodyReader<'r, 's> {
    pub parser: &'r mut Parser<'s>,
    pub locals: &'r mut Locals<'s>,
    pub body: &'r mut Body,
    /// Whether the function that is being read takes `...`.
    pub is_variadic: bool,
}

impl<'s> Cursor<'s> {
    /// Whether `name:` is next.
    #[inline]
    pub fn is_at_label(&self) -> bool {
        let length = match self.rest() {
            [b'"', rest @ ..] => memchr::memchr(b'"', rest).map_or(0, |length| length + 2),
            _ => self.peek_name_bytes().len(),
        };
        length > 0 && self.peek_at(length) == b':'
    }

    fn label(&mut self) -> Result<Option<Name<'s>>> {
        if !self.is_at_label() {
            return Ok(None);
        }
        let name = match self.peek_name_bytes() {
            [] => Name::Text(self.quoted_name()?),
            digits if digits.iter().all(u8::is_ascii_digit) => Name::Number(self.unsigned_32()?),
            name => {
                self.at += name.len();
                Name::Text(Cow::Borrowed(name))
            }
        };
        self.advance(1);
        Ok(Some(name))
    }
}

impl<'s> Parser<'s> {
    /// Reads the body of the function `item`, whose header was read before.
    pub fn body(
        &mut self,
        item: &Item,
        definition: &Definition,
        signature: Type,
        locals: &mut Locals<'s>,
    ) -> Result<Box<Body>> {
        let TypeKind::Function { parameters, variadic, .. } = self.context.kind(signature) else {
            unreachable!("a function has a function type");
        };
        self.seek(item);
        let size = estimated_size(self.text.rest());
        let mut body = Box::new(Body::with_capacity(self.module.context.clone(), size));
        locals.bindings.reset(item.len() / 8);
        locals.numbering = Numbering::default();
        locals.early_uses.clear();
        locals.operands.clear();
        locals.blocks.clear();
        locals.records.clear();
        locals.offsets.clear();
        self.item(item, |parser| {
            let mut reader = BodyReader { parser, locals, body: &mut body, is_variadic: variadic };
            let entry = reader.parameters(parameters, definition)?;
            reader.blocks(entry)
        })?;
        Ok(body)
    }
}

fn keep_last_of_each_kind(list: &mut Vec<Attachment>) {
    list.reverse();
    list.sort_by_key(|attachment| match attachment.kind {
        AttachmentKind::Custom(name) => (u8::MAX, name.index()),
        known => (known.rank(), 0),
    });
    list.dedup_by_key(|attachment| attachment.kind);
}

impl<'s> BodyReader<'_, 's> {
    /// Makes the entry block with its arguments, and goes to the opening brace.
    fn parameters(&mut self, types: &[Type], definition: &Definition) -> Result<Block> {
        let entry = self.body.create_block();
        for (&ty, &offset) in types.iter().zip(&definition.parameter_names) {
            self.parser.text.at = offset.unwrap_or(definition.body_start);
            let start = self.parser.text.at;
            let name = offset.map(|_| self.parser.text.name()).transpose()?;
            let argument = self.body.push_argument(entry, ty);
            self.define_value(name, argument, ty, start)?;
        }
        self.parser.text.at = definition.body_start;
        Ok(entry)
    }

    fn blocks(&mut self, entry: Block) -> Result<()> {
        self.parser.text.expect(b'{')?;
        if self.parser.text.peek() == b'}' {
            return fail(self.parser.text.at, "a function's body needs at least one block");
        }
        let mut entry = Some(entry);
        while entry.is_some() || !self.is_after_last_block() {
            let (start, label) = (self.parser.text.at, self.parser.text.label()?);
            let block = self.define_block(label, entry.take(), start)?;
            while !self.statement(block)? {}
        }
        while !self.parser.text.eat(b'}') {
            self.use_list_order()?;
        }
        match self.locals.early_uses.iter().flatten().next() {
            Some(&offset) => {
                let name = Cursor { at: offset, ..self.parser.text }.name()?;
                fail(offset, format!("use of undefined value '%{name}'"))
            }
            None => Ok(()),
        }
    }

    fn is_after_last_block(&self) -> bool {
        self.parser.text.peek() == b'}' || self.parser.text.is_at("uselistorder")
    }

    /// Reads one instruction, with the debug records before it. Returns whether it ends its block.
    #[inline(always)]
    fn statement(&mut self, block: Block) -> Result<bool> {
        while self.parser.text.peek() == b'#' {
            self.debug_record()?;
        }
        let start = self.parser.text.at;
        let mut name = None;
        if self.parser.text.peek() == b'%' {
            name = Some(self.parser.text.name()?);
            self.parser.text.expect(b'=')?;
        }
        self.locals.offsets.push(start);
        let (op, ty) = self.instruction()?;
        self.body.place(op, Position::End(block));
        if self.parser.text.peek() == b',' {
            self.attachments(op)?;
        }
        if !self.locals.records.is_empty() {
            for record in self.locals.records.drain(..) {
                self.body.add_record(op, record);
            }
        }
        if ty != Type::VOID {
            self.define_value(name, self.body.result(op), ty, start)?;
        } else if name.is_some() {
            return fail(start, "an instruction with no result cannot have a name");
        }
        Ok(self.body.opcode(op).is_terminator())
    }

    fn attachments(&mut self, op: Op) -> Result<()> {
        let list = &mut self.locals.attachments;
        list.clear();
        while self.parser.text.eat(b',') {
            let attachment = self.parser.attachment()?;
            if attachment.kind == AttachmentKind::Dbg {
                self.body.set_location(op, Some(attachment.node.into()));
            } else {
                list.push(attachment);
            }
        }
        if list.len() > 1 {
            keep_last_of_each_kind(list);
        }
        if !list.is_empty() {
            self.body.set_attachments(op, self.parser.instruction_attachments(list));
        }
        Ok(())
    }

    /// Makes an instruction whose result has the type `ty`.
    #[inline(always)]
    pub fn create(body: &mut Body, new: NewOp<'_>, ty: Type) -> (Op, Type) {
        let results = [ty];
        (body.create(new, &results[..usize::from(ty != Type::VOID)]), ty)
    }

    /// What the earlier binding of a name that is now being defined stood in for.
    fn settle(&mut self, earlier: Binding, offset: usize) -> Result<Local> {
        let Some(index) = earlier.early_use else {
            return fail(offset, "this name is defined twice in its function");
        };
        self.locals.early_uses[index.get() as usize - 1] = None;
        Ok(earlier.local)
    }

    #[inline(always)]
    fn define_value(
        &mut self,
        name: Option<Name<'s>>,
        value: Value,
        ty: Type,
        offset: usize,
    ) -> Result<()> {
        let name = self.locals.numbering.assign(name, offset)?;
        if let Name::Text(text) = &name {
            self.body.set_name(value, text);
        }
        let binding = Binding { local: Local::Value(value, ty), early_use: None };
        let Some(earlier) = self.locals.bindings.insert(name, binding) else { return Ok(()) };
        match self.settle(earlier, offset)? {
            Local::Value(placeholder, used_as) if used_as == ty => {
                self.body.replace_all_uses(placeholder, value);
                Ok(())
            }
            Local::Value(_, used_as) => self.parser.mismatch(offset, ty, used_as),
            Local::Block(_) => self.parser.mismatch(offset, ty, Type::LABEL),
        }
    }

    fn define_block(
        &mut self,
        label: Option<Name<'s>>,
        entry: Option<Block>,
        offset: usize,
    ) -> Result<Block> {
        let name = self.locals.numbering.assign(label, offset)?;
        let earlier = self.locals.bindings.get(&name);
        let block = match earlier.map(|earlier| self.settle(earlier, offset)).transpose()? {
            Some(Local::Block(block)) => block,
            Some(Local::Value(_, used_as)) => {
                return self.parser.mismatch(offset, Type::LABEL, used_as);
            }
            None => entry.unwrap_or_else(|| self.body.create_block()),
        };
        self.body.place_block(block, Region::ROOT, None);
        if let Name::Text(text) = &name {
            self.body.set_block_name(block, text);
        }
        self.locals.bindings.insert(name, Binding { local: Local::Block(block), early_use: None });
        Ok(block)
    }

    fn bind_early(&mut self, name: Name<'s>, local: Local, offset: usize) {
        self.locals.early_uses.push(Some(offset));
        let early_use = std::num::NonZeroU32::new(self.locals.early_uses.len() as u32);
        self.locals.bindings.insert(name, Binding { local, early_use });
    }

    /// Reads a value of type `ty`.
    #[inline]
    pub fn value(&mut self, ty: Type) -> Result<Value> {
        if self.parser.text.peek() != b'%' {
            return self.parser.constant(ty);
        }
        let (start, name) = (self.parser.text.at, self.parser.text.name()?);
        match self.locals.get(&name) {
            Some(Local::Value(value, found)) if found == ty => Ok(value),
            other => self.unknown_value(name, other, ty, start),
        }
    }

    #[cold]
    fn unknown_value(
        &mut self,
        name: Name<'s>,
        found: Option<Local>,
        ty: Type,
        offset: usize,
    ) -> Result<Value> {
        let is_function = matches!(self.parser.context.kind(ty), TypeKind::Function { .. });
        match found {
            _ if ty == Type::LABEL || is_function => {
                fail(offset, "an operand cannot have this type")
            }
            Some(Local::Value(_, found)) => self.parser.mismatch(offset, found, ty),
            Some(Local::Block(_)) => self.parser.mismatch(offset, Type::LABEL, ty),
            None => {
                let placeholder = self.body.placeholder(ty);
                self.bind_early(name, Local::Value(placeholder, ty), offset);
                Ok(placeholder)
            }
        }
    }

    /// Reads a type and a value of it.
    #[inline]
    pub fn typed_value(&mut self) -> Result<(Value, Type)> {
        let ty = self.parser.ty()?;
        Ok((self.value(ty)?, ty))
    }

    /// Reads a comma, a type and a value of it.
    #[inline(always)]
    pub fn next_typed_value(&mut self) -> Result<(Value, Type)> {
        self.parser.text.expect(b',')?;
        self.typed_value()
    }

    /// Reads `%block`.
    pub fn block(&mut self) -> Result<Block> {
        let start = self.parser.text.at;
        let name = self.parser.text.expect_name(b'%', "a block's name")?;
        match self.locals.get(&name) {
            Some(Local::Block(block)) => Ok(block),
            Some(Local::Value(_, found)) => self.parser.mismatch(start, found, Type::LABEL),
            None => {
                let block = self.body.create_block();
                self.bind_early(name, Local::Block(block), start);
                Ok(block)
            }
        }
    }

    /// Reads `label %block`.
    #[inline]
    pub fn label(&mut self) -> Result<Block> {
        self.parser.text.expect_word("label")?;
        self.block()
    }

    /// Reads the elements of a list up to its closing bracket.
    #[inline]
    pub fn list(
        &mut self,
        closer: u8,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut is_first = true;
        while self.parser.text.has_element(std::mem::take(&mut is_first), closer)? {
            element(self)?;
        }
        Ok(())
    }

    /// Checks a `uselistorder`, which is then dropped.
    fn use_list_order(&mut self) -> Result<()> {
        self.parser.text.expect_word("uselistorder")?;
        let uses = if self.parser.text.is_at("label") {
            self.label().map(|_| None)?
        } else {
            let (value, _) = self.typed_value()?;
            (!value.is_constant()).then(|| self.body.use_count(value))
        };
        self.parser.use_list_indices(uses)
    }
}
