//! The names of values and blocks, and the uses that come before their definitions.

use foldwright_ir::{Block, Body, Location, Region, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::scopes::{Name, Scopes};
use super::{Parsed, Parser};

/// `%name` or `%name#number`, before its type is known.
#[derive(Clone, Copy, Debug)]
pub struct Operand {
    /// The offset of the `%`.
    start: u32,
    end: u32,
    number: u32,
}

/// A short list of operands.
pub type Operands = SmallVec<[Operand; 4]>;

impl Operand {
    /// Where it is written.
    pub fn offset(self) -> usize {
        self.start as usize
    }

    /// The name from the `%` at `start` to `end`, with no number.
    #[inline]
    pub(super) fn named(start: usize, end: usize) -> Self {
        Self { start: start as u32, end: end as u32, number: 0 }
    }

    /// Where its name ends.
    pub(super) fn end(self) -> usize {
        self.end as usize
    }

    pub(super) fn number(self) -> u32 {
        self.number
    }

    /// Makes this the operand at the same place in a copy, at `to`, of the text at `from`.
    pub(super) fn shift(&mut self, from: usize, to: usize) {
        for offset in [&mut self.start, &mut self.end] {
            *offset = *offset - from as u32 + to as u32;
        }
    }
}

/// An argument of a region's entry block that the operation's own syntax declares.
#[derive(Clone, Copy, Debug)]
pub struct Argument {
    pub name: Operand,
    pub ty: Type,
    pub location: Option<Location>,
}

impl Argument {
    /// An argument whose location is where its name is written.
    pub fn new(name: Operand, ty: Type) -> Self {
        Self { name, ty, location: crate::model::Place::Input(name.offset()).location() }
    }
}

/// A body that is being read, with the names in it.
pub(super) struct Unit<'a> {
    pub body: Body,
    pub scopes: Scopes<'a>,
    forward: FxHashMap<(&'a [u8], u32), (Value, usize)>,
    /// What each placeholder turned out to be, for an operation that took it before its regions.
    pub replaced: FxHashMap<Value, Value>,
    blocks: FxHashMap<(Region, &'a [u8]), Block>,
    /// The blocks of the open regions that were named before their label, and where.
    awaited: Vec<(Block, usize)>,
}

/// How many names a [`Unit`] had when a region opened.
#[derive(Clone, Copy, Default)]
pub(super) struct Mark {
    defined: u32,
    awaited: u32,
}

impl Unit<'_> {
    pub fn new(body: Body) -> Self {
        let (scopes, forward, replaced, blocks) = Default::default();
        Self { body, scopes, forward, replaced, blocks, awaited: Vec::new() }
    }

    pub fn mark(&self) -> Mark {
        Mark { defined: self.scopes.depth() as u32, awaited: self.awaited.len() as u32 }
    }
}

impl<'a> Parser<'a> {
    #[inline(always)]
    pub(super) fn name_of(&self, operand: Operand) -> Name<'a> {
        let start = operand.offset() + 1;
        Name::starting(&self.source[start..], operand.end() - start)
    }

    /// Reads `%name`, as a definition has it.
    #[inline]
    pub fn value_name(&mut self) -> Parsed<Operand> {
        if !self.sees("%") {
            return self.error("expected SSA operand");
        }
        let start = self.at;
        self.sigil_name()?;
        let name = Operand::named(start, self.at);
        self.seek(self.at);
        Ok(name)
    }

    /// Reads `%name` or `%name#number`.
    #[inline]
    pub fn operand(&mut self) -> Parsed<Operand> {
        let mut operand = self.value_name()?;
        if self.sees("#") && self.byte(self.at + 1).is_ascii_digit() {
            self.at += 1;
            operand.number = self.integer()?;
        }
        Ok(operand)
    }

    /// The operand at an offset that has already been passed.
    pub(super) fn operand_at(&mut self, offset: usize) -> Parsed<Operand> {
        let resume = std::mem::replace(&mut self.at, offset);
        let operand = self.operand();
        self.at = resume;
        operand
    }

    /// Reads any number of operands with commas between them.
    #[inline]
    pub fn operands(&mut self) -> Parsed<Operands> {
        let mut operands = Operands::new();
        if self.sees("%") {
            self.separated(|parser| parser.operand().map(|operand| operands.push(operand)))?;
        }
        Ok(operands)
    }

    /// Reads any number of operands in brackets.
    pub fn operands_in(&mut self, open: &str, close: &str) -> Parsed<Operands> {
        self.expect(open)?;
        let operands = self.operands()?;
        self.expect(close).map(|()| operands)
    }

    /// Reads `(%argument = %initial, ...)`, and gives the two lists.
    pub fn assignments(&mut self) -> Parsed<(Operands, Operands)> {
        let (mut names, mut values) = (Operands::new(), Operands::new());
        self.bracketed("(", ")", |parser| {
            names.push(parser.value_name()?);
            parser.expect("=")?;
            parser.operand().map(|value| values.push(value))
        })?;
        Ok((names, values))
    }

    /// The value that an operand names, which must have this type.
    #[inline]
    pub fn resolve(&mut self, operand: Operand, ty: Type) -> Parsed<Value> {
        let name = self.name_of(operand);
        let Unit { body, scopes, forward, .. } = &mut self.unit;
        let value = match scopes.get(name) {
            Some((first, count)) if operand.number < count => {
                Value::from_u32(first.as_u32() + operand.number)
            }
            Some(_) => {
                return self.error_at(operand.offset(), "reference to invalid result number");
            }
            None => {
                forward
                    .entry((name.text(), operand.number))
                    .or_insert_with(|| (body.placeholder(ty), operand.offset()))
                    .0
            }
        };
        if body.ty(value) != ty {
            return self.type_conflict(operand, ty, value);
        }
        self.log.operands.push((operand, value));
        Ok(value)
    }

    #[cold]
    fn type_conflict<T>(&self, operand: Operand, ty: Type, earlier: Value) -> Parsed<T> {
        let [here, before] = [ty, self.unit.body.ty(earlier)].map(|ty| self.context.type_text(ty));
        let name = self.name_of(operand).text().escape_ascii();
        let cause = format!(
            "use of value '%{name}' expects different type than prior uses: '{here}' vs '{before}'"
        );
        self.error_at(operand.offset(), cause)
    }

    /// Gives a name to `count` consecutive values.
    #[inline]
    pub(super) fn define(&mut self, operand: Operand, first: Value, count: u32) -> Parsed<()> {
        let name = self.name_of(operand);
        if self.unit.scopes.get(name).is_some() {
            return self.redefinition(operand);
        }
        self.unit.scopes.push(name, first, count);
        if self.unit.forward.is_empty() {
            return Ok(());
        }
        self.settle_forward_uses(operand, first, count)
    }

    #[cold]
    fn redefinition(&self, operand: Operand) -> Parsed<()> {
        let name = self.name_of(operand).text().escape_ascii();
        self.error_at(operand.offset(), format!("redefinition of SSA value '%{name}'"))
    }

    fn settle_forward_uses(&mut self, operand: Operand, first: Value, count: u32) -> Parsed<()> {
        let name = self.name_of(operand).text();
        for number in 0..count {
            let Some((placeholder, _)) = self.unit.forward.remove(&(name, number)) else {
                continue;
            };
            let value = Value::from_u32(first.as_u32() + number);
            if self.unit.body.ty(value) != self.unit.body.ty(placeholder) {
                return self.type_conflict(operand, self.unit.body.ty(value), placeholder);
            }
            self.unit.body.replace_all_uses(placeholder, value);
            self.unit.replaced.insert(placeholder, value);
        }
        Ok(())
    }

    /// Adds a named argument to a block.
    pub(super) fn define_argument(&mut self, block: Block, argument: Argument) -> Parsed<()> {
        let value = self.unit.body.push_argument(block, argument.ty);
        self.unit.body.set_argument_location(value, argument.location);
        self.define(argument.name, value, 1)
    }

    /// Reads `^name`, and gives that block of the innermost region.
    pub fn block_name(&mut self) -> Parsed<Block> {
        let offset = self.at;
        if !self.sees("^") {
            return self.error("expected block name");
        }
        let name = self.sigil_name()?;
        self.seek(self.at);
        let Unit { body, blocks, awaited, .. } = &mut self.unit;
        Ok(*blocks.entry((self.place.region, name)).or_insert_with(|| {
            let block = body.create_block();
            awaited.push((block, offset));
            block
        }))
    }

    /// Forgets the names of a region that has ended, all of whose blocks must have had their label.
    pub(super) fn close_scope(&mut self, mark: Mark) -> Parsed<()> {
        let Unit { body, scopes, awaited, .. } = &mut self.unit;
        scopes.truncate(mark.defined as usize);
        if awaited.is_empty() {
            return Ok(());
        }
        let undefined = awaited
            .drain(mark.awaited as usize..)
            .find(|&(block, _)| body.region_of(block).is_none());
        undefined
            .map_or(Ok(()), |(_, offset)| self.error_at(offset, "reference to an undefined block"))
    }

    /// Checks that all the values used in a body that has ended were defined in it.
    pub(super) fn check_all_defined(&self) -> Parsed<()> {
        match self.unit.forward.values().map(|&(_, offset)| offset).min() {
            Some(offset) => self.error_at(offset, "use of undeclared SSA value name"),
            None => Ok(()),
        }
    }
}
