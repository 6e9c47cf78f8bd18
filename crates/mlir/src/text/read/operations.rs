//! Reading one operation: its result names, its name, the generic form, and making it.

use foldwright_ir::{Diagnostic, Op, Position, Region, Type, Value};
use smallvec::SmallVec;

use super::{Operand, Operands, Parse, Parsed, Parser};
use crate::definition::{Packed, SEGMENTS, Syntax, Traits};
use crate::dialects::{self, Builtin, OpKind};
use crate::model::{Attr, AttrData, Draft, Entries};

/// All that is known so far of an operation that is being read.
pub(super) struct Pending {
    pub draft: Draft,
    /// The offset of its name.
    pub start: usize,
    pub is_generic: bool,
    /// Each name, and how many results it stands for.
    pub result_names: SmallVec<[(Operand, u32); 1]>,
    /// The operands of the generic form, whose types come after the regions.
    untyped: Vec<Operand>,
    /// The properties of an unknown operation.
    opaque_properties: Option<Attr>,
    noted_numbers: Vec<i64>,
    pub regions: SmallVec<[Region; 2]>,
}

impl Pending {
    pub fn new() -> Box<Self> {
        Box::new(Self {
            draft: Draft::new(Builtin::Module, &[], &[]),
            start: 0,
            is_generic: false,
            result_names: SmallVec::new(),
            untyped: Vec::new(),
            opaque_properties: None,
            noted_numbers: Vec::new(),
            regions: SmallVec::new(),
        })
    }

    /// Forgets all but the result names, and keeps the memory.
    #[inline]
    fn restart(&mut self, kind: OpKind, start: usize, is_generic: bool) {
        let draft = &mut self.draft;
        (draft.kind, draft.packed, draft.attributes, draft.body) =
            (kind, Packed::default(), None, None);
        draft.operands.clear();
        draft.group_sizes.clear();
        draft.results.clear();
        draft.successors.clear();
        draft.properties.clear();
        (self.start, self.is_generic, self.opaque_properties) = (start, is_generic, None);
        self.noted_numbers.clear();
        self.regions.clear();
    }

    /// Whether the draft and the result names are all that is known so far.
    pub fn is_all_in_draft(&self) -> bool {
        !self.is_generic && self.noted_numbers.is_empty() && self.regions.is_empty()
    }

    /// Starts as another operation did of which [all is in](Self::is_all_in_draft) `earlier`.
    #[inline]
    pub fn resume(&mut self, earlier: &Draft, start: usize, operands: &[Value]) {
        self.restart(earlier.kind, start, false);
        let draft = &mut self.draft;
        (draft.packed, draft.attributes) = (earlier.packed, earlier.attributes);
        operands.iter().for_each(|&it| draft.operands.push(it));
        earlier.group_sizes.iter().for_each(|&it| draft.group_sizes.push(it));
        earlier.results.iter().for_each(|&it| draft.results.push(it));
        earlier.properties.iter().for_each(|&it| draft.properties.push(it));
    }
}

impl Parser<'_> {
    /// The operation that is being read, as far as it is known.
    #[inline]
    pub fn draft(&mut self) -> &mut Draft {
        &mut self.op.draft
    }

    /// A list of the operation's own, for numbers that it reads between its regions.
    pub fn noted_numbers(&mut self) -> &mut Vec<i64> {
        &mut self.op.noted_numbers
    }

    /// An error about the operation as a whole.
    #[cold]
    pub fn op_error<T>(&self, cause: impl std::fmt::Display) -> Parsed<T> {
        let name = self.op.draft.kind.name(self.context).escape_ascii();
        self.error_at(self.op.start, format!("'{name}' op {cause}"))
    }

    /// Gives the operation an inherent attribute that is not packed.
    #[inline]
    pub fn set(&mut self, name: &'static str, value: Attr) {
        let properties = &mut self.op.draft.properties;
        match properties.iter_mut().find(|(given, _)| *given == name) {
            Some(property) => property.1 = value,
            None => properties.push((name, value)),
        }
    }

    /// The inherent attribute called `name`, if it has been read.
    #[inline]
    pub fn get(&self, name: &str) -> Option<Attr> {
        self.op.draft.properties.iter().find(|(given, _)| *given == name).map(|property| property.1)
    }

    /// Gives the operation a group of operands that all have one type.
    #[inline]
    pub fn add_operands(&mut self, operands: &[Operand], ty: Type) -> Parsed<()> {
        self.add_group(operands, std::iter::repeat(ty))
    }

    /// Gives the operation a group of operands, each with its own type.
    #[inline]
    pub fn add_typed_operands(&mut self, operands: &[Operand], types: &[Type]) -> Parsed<()> {
        if operands.len() != types.len() {
            return self.op_error(format_args!(
                "has {} operands but {} types for them",
                operands.len(),
                types.len()
            ));
        }
        self.add_group(operands, types.iter().copied())
    }

    #[inline]
    fn add_group(&mut self, operands: &[Operand], types: impl Iterator<Item = Type>) -> Parsed<()> {
        for (&operand, ty) in operands.iter().zip(types) {
            let value = self.resolve(operand, ty)?;
            self.op.draft.operands.push(value);
        }
        self.op.draft.group_sizes.push(operands.len() as i64);
        Ok(())
    }

    /// Reads `^name` as the operation's next successor.
    pub fn successor(&mut self) -> Parsed<()> {
        let block = self.block_name()?;
        self.op.draft.successors.push(block);
        Ok(())
    }

    /// Reads `{name = value, ...}` if it comes next, and gives the operation those attributes.
    #[inline]
    pub fn attr_dict(&mut self) -> Parsed<()> {
        if !self.sees("{") || self.sees("{-#") {
            return Ok(());
        }
        let dictionary = self.attribute()?;
        let mut discardable: Entries = self.context.entries(self.op.draft.attributes).into();
        for entry in self.context.entries(Some(dictionary)) {
            if !self.take_inherent(self.context.text(entry.name), entry.value)? {
                discardable.push(*entry);
            }
        }
        self.op.draft.attributes = self.context.dictionary_if_any(discardable);
        Ok(())
    }

    /// Reads `attributes {...}` if it comes next.
    pub fn attr_dict_with_keyword(&mut self) -> Parsed<()> {
        match self.eat("attributes") {
            true if !self.sees("{") => self.expect("{"),
            true => self.attr_dict(),
            false => Ok(()),
        }
    }

    /// Sets an attribute if the operation's definition has it.
    fn take_inherent(&mut self, name: &[u8], value: Attr) -> Parsed<bool> {
        let name = if name == b"operand_segment_sizes" { SEGMENTS.as_bytes() } else { name };
        let Some(inherent) = self.op.draft.kind.info().find_inherent(name) else {
            return Ok(false);
        };
        if !self.op.is_generic && self.get(inherent.name).is_some() {
            return self
                .op_error(format_args!("has the attribute '{}' more than once", inherent.name));
        }
        if !inherent.rule.pack(self.context, value, &mut self.op.draft.packed) {
            self.set(inherent.name, value);
        }
        Ok(true)
    }

    /// Reads an operation up to its first region or to its end.
    pub(super) fn begin_operation(&mut self) -> Parsed<Parse> {
        self.log.clear();
        self.op.result_names.clear();
        if self.sees("%") {
            self.separated(|parser| {
                parser.result_name().map(|name| parser.op.result_names.push(name))
            })?;
            self.expect("=")?;
        }
        let (start, is_generic) = (self.at, self.sees("\""));
        let kind = if is_generic { self.generic_name()? } else { self.custom_name()? };
        self.op.restart(kind, start, is_generic);
        match kind.info().syntax {
            _ if is_generic => self.generic_head(),
            Syntax::Template(_) => self.begin_template(),
            Syntax::Custom(parse, _) => parse(self),
            Syntax::Generic => self.op_error("has no custom assembly form"),
        }
    }

    #[inline]
    fn result_name(&mut self) -> Parsed<(Operand, u32)> {
        let name = self.value_name()?;
        match if self.eat(":") { self.integer()? } else { 1 } {
            0 => self.error_at(name.offset(), "expected named operation to have at least 1 result"),
            count => Ok((name, count)),
        }
    }

    fn custom_name(&mut self) -> Parsed<OpKind> {
        let (start, name) = (self.at, self.word());
        let in_default_dialect = || {
            let mut full = SmallVec::<[u8; 48]>::from_slice(self.place.default_dialect.as_bytes());
            full.push(b'.');
            full.extend_from_slice(name);
            OpKind::named(&full)
        };
        let named = OpKind::named(name);
        let kind = named.or_else(in_default_dialect);
        self.log.rests_on_place = named.is_none();
        match kind {
            Some(kind) => Ok(kind),
            None if name.is_empty() => self.error("expected operation name in quotes"),
            None => Err(Diagnostic::error(
                start,
                format!("custom op '{}' is unknown", name.escape_ascii()),
            )
            .with_note("any dialect can be read in generic form: mlir-opt --mlir-print-op-generic")
            .into()),
        }
    }

    fn generic_name(&mut self) -> Parsed<OpKind> {
        let (start, name) = (self.at, self.string()?);
        if let Some(kind) = OpKind::named(&name) {
            return Ok(kind);
        }
        if name.is_empty() || name.contains(&0) {
            return self
                .error_at(start, "an operation name must not be empty or hold a null character");
        }
        let dialect = &name[..memchr::memchr(b'.', &name).unwrap_or(name.len())];
        if dialects::is_complete(dialect) && dialect.len() < name.len() {
            return self.error_at(
                start,
                format!("unregistered operation '{}' in a known dialect", name.escape_ascii()),
            );
        }
        self.check_dialect(dialect, start)?;
        Ok(OpKind::Unknown(self.context.symbol(&name)))
    }

    fn generic_head(&mut self) -> Parsed<Parse> {
        self.op.untyped = Operands::into_vec(self.operands_in("(", ")")?);
        if self.eat("[") {
            self.separated(Self::successor)?;
            self.expect("]")?;
        }
        if self.eat("<") {
            self.generic_properties()?;
            self.expect(">")?;
        }
        if self.eat("(") { self.region(&[], generic_after_region) } else { self.generic_tail() }
    }

    fn generic_properties(&mut self) -> Parsed<()> {
        let properties = self.attribute()?;
        match self.context.attr_data(properties) {
            _ if self.op.draft.kind.is_unknown() => self.op.opaque_properties = Some(properties),
            AttrData::Dictionary(entries) => {
                // As in MLIR, a property that the operation does not have is dropped.
                for entry in entries {
                    self.take_inherent(self.context.text(entry.name), entry.value)?;
                }
            }
            _ => return self.op_error("expects a dictionary of properties"),
        }
        Ok(())
    }

    fn generic_tail(&mut self) -> Parsed<Parse> {
        self.attr_dict()?;
        self.expect(":")?;
        let (inputs, results) = self.signature()?;
        let operands = std::mem::take(&mut self.op.untyped);
        self.add_typed_operands(&operands, &inputs)?;
        self.op.draft.results = results;
        self.op.draft.group_sizes.clear();
        Ok(Parse::Done)
    }

    /// Makes the operation that has been read, last in the current block.
    pub(super) fn finish_operation(&mut self) -> Parsed<Op> {
        let location = self.location_or(self.op.start)?;
        let info = self.op.draft.kind.info();
        if info.traits.contains(Traits::ISOLATED) && self.op.draft.body.is_none() {
            if self.op.is_generic {
                return self.op_error("requires one region");
            }
            self.op.draft.body = Some(self.keep_body(self.context.new_body(0)));
        }
        let (Pending { draft, regions, .. }, body) = (&mut *self.op, &mut self.unit.body);
        if !regions.is_empty() && !self.unit.replaced.is_empty() {
            for operand in &mut draft.operands {
                *operand = self.unit.replaced.get(operand).copied().unwrap_or(*operand);
            }
        }
        let op = self.context.create(body, draft, location);
        regions.iter().for_each(|&read| body.adopt_region(op, read));
        if !self.op.is_generic && self.op.draft.body.is_none() {
            for _ in self.op.regions.len()..info.regions.len() {
                body.push_region(op);
            }
        }
        if self.op.opaque_properties.is_some() {
            self.context.set_properties(body, op, self.op.opaque_properties);
        }
        self.append(op);
        self.name_results(op).map(|()| op)
    }

    /// Puts an operation last in the current block, which it starts if the region has none.
    #[inline]
    pub(super) fn append(&mut self, op: Op) {
        let block = self.current_block();
        self.unit.body.place(op, Position::End(block));
    }

    fn name_results(&mut self, op: Op) -> Parsed<()> {
        if self.op.result_names.is_empty() {
            return Ok(());
        }
        let names = &self.op.result_names;
        let mut results = self.unit.body.results(op);
        let named: u64 = names.iter().map(|&(_, count)| u64::from(count)).sum();
        if named != results.len() as u64 {
            let cause = format!(
                "operation defines {} results but was provided {named} to bind",
                results.len()
            );
            return self.error_at(names[0].0.offset(), cause);
        }
        for index in 0..names.len() {
            let (name, count) = self.op.result_names[index];
            let first = results.clone().next().expect("the counts add up");
            results.nth(count as usize - 1);
            self.define(name, first, count)?;
        }
        Ok(())
    }
}

fn generic_after_region(parser: &mut Parser<'_>) -> Parsed<Parse> {
    if parser.eat(",") {
        return parser.region(&[], generic_after_region);
    }
    parser.expect(")")?;
    parser.generic_tail()
}
