//! Reading a custom form by its template.

use foldwright_ir::{Flags, Type};

use super::{Operand, Operands, Parse, Parsed, Parser};
use crate::definition::{Arity, AttrRule, FlagSpelling, Group, Inherent, Piece, Slot, Template};
use crate::model::{AttrData, DYNAMIC, Shape, Types};

/// What a template has read of the groups, whose types may come later or follow from others.
#[derive(Default)]
pub(super) struct Groups {
    operands: Vec<Operands>,
    operand_types: Vec<Option<Types>>,
    result_types: Vec<Option<Types>>,
}

impl Groups {
    #[inline]
    fn types(&self, slot: Slot) -> Option<&Types> {
        match slot {
            Slot::Operand(group) => self.operand_types[group].as_ref(),
            Slot::Result(group) => self.result_types[group].as_ref(),
        }
    }
}

impl Parser<'_> {
    /// For a hook: gives the template the operands of one group.
    pub fn set_group(&mut self, group: usize, operands: Operands) {
        self.groups.operands[group] = operands;
    }

    /// For a hook: gives the template the types of one group.
    #[inline]
    pub fn set_types(&mut self, slot: Slot, types: Types) {
        match slot {
            Slot::Operand(group) => self.groups.operand_types[group] = Some(types),
            Slot::Result(group) => self.groups.result_types[group] = Some(types),
        }
    }

    /// For a hook: the types that the template has read for one group.
    pub fn types_read(&self, slot: Slot) -> &[Type] {
        self.groups.types(slot).map_or(&[], |types| types)
    }

    /// Reads numbers and operands with commas between them. An operand's number is [`DYNAMIC`].
    pub fn mixed_list(&mut self) -> Parsed<(Operands, Shape)> {
        let (mut operands, mut numbers) = (Operands::new(), Shape::new());
        if self.sees("%") || self.sees_number() {
            self.separated(|parser| {
                let is_operand = parser.sees("%");
                numbers.push(if is_operand { DYNAMIC } else { parser.integer()? });
                operands.extend(is_operand.then(|| parser.operand()).transpose()?);
                Ok(())
            })?;
        }
        Ok((operands, numbers))
    }

    /// Reads `nsw, nuw`.
    pub fn flags(&mut self, spelling: &FlagSpelling) -> Parsed<Flags> {
        let mut flags = Flags::empty();
        self.separated(|parser| {
            parser.known_word("flags", |word| spelling.word(word)).map(|it| flags |= it)
        })?;
        Ok(flags)
    }

    pub(super) fn begin_template(&mut self) -> Parsed<Parse> {
        let info = self.op.draft.kind.info();
        let Groups { operands, operand_types, result_types } = &mut self.groups;
        operands.clear();
        operands.resize_with(info.operands.len(), Operands::new);
        for (types, groups) in [(operand_types, info.operands), (result_types, info.results)] {
            types.clear();
            types.resize_with(groups.len(), || None);
        }
        let has_region = self.read_pieces(&Template::of(self.op.draft.kind).pieces)?;
        self.resolve_groups()?;
        self.end_or_region(has_region)
    }

    fn end_or_region(&mut self, has_region: bool) -> Parsed<Parse> {
        if !has_region {
            return Ok(Parse::Done);
        }
        self.region(&[], |parser| {
            let rest = Template::of(parser.op.draft.kind).after_region(parser.regions_read() - 1);
            let has_region = parser.read_pieces(rest)?;
            parser.end_or_region(has_region)
        })
    }

    /// Reads up to the end or to a region, and says whether it met a region.
    fn read_pieces(&mut self, mut pieces: &'static [Piece]) -> Parsed<bool> {
        let info = self.op.draft.kind.info();
        while let Some((piece, rest)) = pieces.split_first() {
            pieces = rest;
            match *piece {
                Piece::Literal(_, ref tokens) => {
                    tokens.iter().try_for_each(|token| self.expect(token))?
                }
                Piece::Operands(group) => self.read_group(group, info.operands[group].arity)?,
                Piece::Types(slot) => self.read_types(slot)?,
                Piece::FunctionType(group) => {
                    let (inputs, results) = self.signature()?;
                    self.set_types(Slot::Operand(group), inputs);
                    match info.results {
                        [] if !results.is_empty() => return self.op_error("has no results"),
                        [] => {}
                        _ => self.set_types(Slot::Result(0), results),
                    }
                }
                Piece::Property(inherent) => self.property(inherent)?,
                Piece::Mixed { group, numbers: name } => {
                    let (operands, numbers) = self.mixed_list()?;
                    self.set_group(group, operands);
                    self.set(name, self.context.dense_array(Type::I64, &numbers));
                }
                Piece::Attributes { keyword: false } => self.attr_dict()?,
                Piece::Attributes { keyword: true } => self.attr_dict_with_keyword()?,
                Piece::Successor(_) => self.successor()?,
                Piece::Region(_) => return Ok(true),
                Piece::Hook(index) => (info.hooks[index].parse)(self)?,
                Piece::Optional(length) if !self.sees_start_of(&pieces[..length]) => {
                    pieces = &pieces[length..]
                }
                Piece::Optional(_) => {}
            }
        }
        Ok(false)
    }

    #[inline]
    fn sees_start_of(&self, pieces: &[Piece]) -> bool {
        let is_next = |piece: &Piece| match piece {
            Piece::Literal(_, tokens) => tokens.first().map(|token| self.sees(token)),
            Piece::Operands(_) => Some(self.sees("%")),
            Piece::Property(inherent) => Some(match inherent.rule {
                AttrRule::Enum(_, cases) => {
                    cases.iter().any(|case| !case.is_empty() && self.sees(case))
                }
                AttrRule::Keyword(keyword) => keyword.cases.iter().any(|case| self.sees(case)),
                AttrRule::SymbolName | AttrRule::FlatSymbol => self.sees("@"),
                AttrRule::String => self.sees("\""),
                AttrRule::DenseArray(_) => self.sees("["),
                _ => self.sees_number(),
            }),
            _ => unreachable!("optional text starts with a token, operands or an attribute"),
        };
        pieces.iter().find_map(is_next).unwrap_or(false)
    }

    #[inline]
    fn read_group(&mut self, group: usize, arity: Arity) -> Parsed<()> {
        if arity == Arity::Many {
            self.groups.operands[group] = self.operands()?;
        } else if arity == Arity::One || self.sees("%") {
            let operand: Operand = self.operand()?;
            self.groups.operands[group].push(operand);
        }
        Ok(())
    }

    #[inline]
    fn read_types(&mut self, slot: Slot) -> Parsed<()> {
        let info = self.op.draft.kind.info();
        let (arity, is_absent) = match slot {
            Slot::Operand(group) => {
                (info.operands[group].arity, self.groups.operands[group].is_empty())
            }
            Slot::Result(group) => (info.results[group].arity, false),
        };
        let types = match arity {
            Arity::Many | Arity::Optional if self.sees(")") || (is_absent && !self.sees_type()) => {
                Types::new()
            }
            Arity::Many => self.type_list()?,
            Arity::One | Arity::Optional => Types::from_slice(&[self.ty()?]),
        };
        self.set_types(slot, types);
        Ok(())
    }

    fn sees_type(&mut self) -> bool {
        let start = self.at;
        let is_type = self.ty().is_ok();
        self.at = start;
        is_type
    }

    /// Reads an inherent attribute as its rule spells it, and gives it to the operation.
    pub fn property(&mut self, inherent: &Inherent) -> Parsed<()> {
        let (context, name) = (self.context, inherent.name);
        let value = match inherent.rule {
            AttrRule::Flag(flag) => {
                self.op.draft.packed.flags |= flag;
                return Ok(());
            }
            AttrRule::Flags(spelling) => {
                return self.flags(spelling).map(|it| self.op.draft.packed.flags |= it);
            }
            AttrRule::Predicate(spelling) => {
                let predicate = self.known_word(name, |word| spelling.word(word));
                return predicate.map(|it| self.op.draft.packed.predicate = Some(it));
            }
            AttrRule::FlagsAttr(spelling) => spelling.attr(context, self.flags(spelling)?),
            AttrRule::Unit => context.unit_attr(),
            AttrRule::SymbolName => {
                context.make_attr(AttrData::String { text: self.symbol_name()?, ty: None })
            }
            AttrRule::String => self.attribute_of_type(context.none_type())?,
            AttrRule::Int(ty) => self.attribute_of_type(ty)?,
            AttrRule::DenseArray(ty) => context.dense_array(ty, &self.integer_list()?),
            AttrRule::Enum(ty, cases) => context.int_attr(ty, self.case_among(name, cases)? as i64),
            AttrRule::Keyword(keyword) => {
                keyword.attr(context, keyword.cases[self.case_among(name, keyword.cases)?])
            }
            _ => self.attribute()?,
        };
        self.set(name, value);
        Ok(())
    }

    fn case_among(&mut self, name: &str, cases: &[&str]) -> Parsed<usize> {
        self.known_word(name, |word| cases.iter().position(|case| case.as_bytes() == word))
    }

    /// The type that follows from a group's rule.
    #[inline]
    fn inferred(&self, group: Group) -> Option<Type> {
        let info = self.op.draft.kind.info();
        let property = |name: &str| self.get(name);
        let read = |slot| self.groups.types(slot)?.first().copied();
        // The value that a rule names may itself follow from a third.
        let type_of = |slot| {
            let (Slot::Operand(index) | Slot::Result(index)) = slot;
            let groups = if slot == Slot::Operand(index) { info.operands } else { info.results };
            read(slot).or_else(|| groups[index].rule.required(self.context, read, property))
        };
        group.rule.required(self.context, type_of, property)
    }

    fn resolve_groups(&mut self) -> Parsed<()> {
        const UNKNOWN: &str = "has a type or an attribute from which its other types do not follow";
        let info = self.op.draft.kind.info();
        for (index, &group) in info.operands.iter().enumerate() {
            let operands = std::mem::take(&mut self.groups.operands[index]);
            match self.groups.types(Slot::Operand(index)) {
                Some(types) => self.add_typed_operands(&operands, &Types::from_slice(types))?,
                None if operands.is_empty() => self.add_typed_operands(&[], &[])?,
                None => match self.inferred(group) {
                    Some(ty) => self.add_operands(&operands, ty)?,
                    None => return self.op_error(UNKNOWN),
                },
            }
        }
        for (index, &group) in info.results.iter().enumerate() {
            match &self.groups.result_types[index] {
                Some(types) => self.op.draft.results.extend_from_slice(types),
                None if group.arity != Arity::One => {}
                None => match self.inferred(group) {
                    Some(ty) => self.op.draft.results.push(ty),
                    None => return self.op_error(UNKNOWN),
                },
            }
        }
        Ok(())
    }
}
