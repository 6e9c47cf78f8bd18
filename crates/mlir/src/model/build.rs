//! Making operations, and changing their attributes and operand groups.

use foldwright_ir::{
    Attachments, Block, Body, BodyId, Detail, Flags, Location, NewOp, Op, Position, Predicate,
    Properties, Region, Type, Value, hash_of,
};
use smallvec::SmallVec;

use super::context::is_same_name;
use super::{Attr, AttrData, Entries, MlirContext, NamedAttr, Types};
use crate::definition::{Inherent, Packed, Presence, SEGMENTS, Successors, Traits};
use crate::dialects::{Arith, OpKind};

/// An inherent attribute with its name.
type Property = (&'static str, Attr);

/// The dictionary that some properties of a [`Draft`] make. Most operations repeat an earlier one's.
pub(super) struct Completion {
    kind: OpKind,
    given: Box<[Property]>,
    sizes: Box<[i64]>,
    dictionary: Option<Attr>,
}

/// An operation to be made; see [`Builder::insert`].
#[derive(Clone)]
pub struct Draft {
    pub kind: OpKind,
    pub operands: SmallVec<[Value; 6]>,
    /// The sizes of the operand groups, for an operation that records them.
    pub group_sizes: SmallVec<[i64; 4]>,
    pub results: Types,
    pub successors: SmallVec<[Block; 2]>,
    pub packed: Packed,
    pub properties: SmallVec<[Property; 3]>,
    /// The dictionary of discardable attributes.
    pub attributes: Option<Attr>,
    pub body: Option<BodyId>,
}

impl Draft {
    /// An operation with these operands and results, and nothing else.
    #[inline]
    pub fn new(kind: impl Into<OpKind>, operands: &[Value], results: &[Type]) -> Self {
        Self {
            kind: kind.into(),
            operands: SmallVec::from_slice(operands),
            group_sizes: SmallVec::new(),
            results: SmallVec::from_slice(results),
            successors: SmallVec::new(),
            packed: Packed::default(),
            properties: SmallVec::new(),
            attributes: None,
            body: None,
        }
    }

    /// An operation whose operands are given group by group, as one with [`Traits::SEGMENTS`] needs.
    pub fn grouped(kind: impl Into<OpKind>, groups: &[&[Value]], results: &[Type]) -> Self {
        let mut draft = Self::new(kind, &[], results);
        for group in groups {
            draft.operands.extend_from_slice(group);
            draft.group_sizes.push(group.len() as i64);
        }
        draft
    }

    /// The same with these overflow, fast-math or `exact` flags.
    #[inline]
    pub fn flags(mut self, flags: Flags) -> Self {
        self.packed.flags = flags;
        self
    }

    /// The same with this predicate.
    #[inline]
    pub fn predicate(mut self, predicate: Predicate) -> Self {
        self.packed.predicate = Some(predicate);
        self
    }

    /// The same with one more inherent attribute.
    #[inline]
    pub fn property(mut self, name: &'static str, value: Attr) -> Self {
        self.properties.push((name, value));
        self
    }

    /// The same with this dictionary of discardable attributes.
    pub fn attributes(mut self, dictionary: Option<Attr>) -> Self {
        self.attributes = dictionary;
        self
    }

    /// The same with these successors.
    pub fn successors(mut self, blocks: &[Block]) -> Self {
        self.successors = SmallVec::from_slice(blocks);
        self
    }

    /// The same with this body, which an operation that is isolated from above must have.
    pub fn body(mut self, body: BodyId) -> Self {
        self.body = Some(body);
        self
    }

    /// The properties, with the group sizes and the defaults that the table asks for.
    #[inline]
    fn complete_properties(&self, context: &MlirContext) -> Option<Attr> {
        let info = self.kind.info();
        let has_segments = info.traits.contains(Traits::SEGMENTS);
        let has_default = |inherent: &Inherent| matches!(inherent.presence, Presence::Default(_));
        if self.properties.is_empty() && !has_segments && !info.inherent.iter().any(has_default) {
            return None;
        }
        let sizes = if has_segments { &self.group_sizes[..] } else { &[] };
        let seed = hash_of(&(self.kind, sizes));
        let hash = self.properties.iter().fold(seed, |hash, &(_, value)| hash_of(&(hash, value)));
        let is_match = |known: &Completion| {
            let is_same = |(one, other): (&Property, &Property)| {
                one.1 == other.1 && is_same_name(one.0, other.0)
            };
            (known.kind, known.given.len()) == (self.kind, self.properties.len())
                && known.sizes.iter().eq(sizes)
                && known.given.iter().zip(&self.properties).all(is_same)
        };
        let make = || Completion {
            kind: self.kind,
            given: self.properties[..].into(),
            sizes: sizes.into(),
            dictionary: self.dictionary(context),
        };
        context.completions.get(context.completions.intern_with(hash, is_match, make)).dictionary
    }

    fn dictionary(&self, context: &MlirContext) -> Option<Attr> {
        let info = self.kind.info();
        let is_given = |name| self.properties.iter().any(|&(given, _)| given == name);
        let mut entries: Entries =
            self.properties.iter().map(|&(name, value)| context.named(name, value)).collect();
        if info.traits.contains(Traits::SEGMENTS) && !is_given(SEGMENTS) {
            entries
                .push(context.named(SEGMENTS, context.dense_array(Type::I32, &self.group_sizes)));
        }
        for inherent in info.inherent {
            if let Presence::Default(default) = inherent.presence
                && !is_given(inherent.name)
            {
                entries.push(context.named(inherent.name, default(context)));
            }
        }
        context.dictionary_if_any(entries)
    }
}

/// Puts new operations at one place, one after another, all with one location.
pub struct Builder<'a> {
    pub context: &'a MlirContext,
    pub body: &'a mut Body,
    pub position: Position,
    pub location: Option<Location>,
}

impl<'a> Builder<'a> {
    /// A builder that puts operations just before `op`, with its location.
    #[inline]
    pub fn before(context: &'a MlirContext, body: &'a mut Body, op: Op) -> Self {
        Self { context, location: body.location(op), body, position: Position::Before(op) }
    }

    /// Makes an operation and places it. It gets its table entry's number of regions, all empty.
    pub fn insert(&mut self, draft: Draft) -> Op {
        let op = self.context.create(self.body, &draft, self.location);
        if draft.body.is_none() {
            for _ in 0..draft.kind.info().regions.len() {
                self.body.push_region(op);
            }
        }
        self.body.place(op, self.position);
        if matches!(self.position, Position::After(_) | Position::Start(_)) {
            self.position = Position::After(op);
        }
        op
    }

    /// Makes an operation, and gives its first result.
    #[inline]
    pub fn value(&mut self, draft: Draft) -> Value {
        let op = self.insert(draft);
        self.body.result(op)
    }

    /// Makes an operation whose one result has the type of its first operand.
    pub fn same_type(&mut self, kind: impl Into<OpKind>, operands: &[Value]) -> Value {
        self.value(Draft::new(kind, operands, &[self.body.ty(operands[0])]))
    }

    /// Makes an `arith.constant` from an attribute that has a type.
    pub fn constant(&mut self, value: Attr) -> Value {
        let ty = self.context.attr_type(value).expect("a constant has a type");
        self.value(Draft::new(Arith::Constant, &[], &[ty]).property("value", value))
    }

    /// Makes an `arith.constant` of an integer type or of `index`.
    pub fn int_constant(&mut self, ty: Type, number: i64) -> Value {
        self.constant(self.context.int_attr(ty, number))
    }

    /// Adds a last block with arguments of these types to a region.
    pub fn add_block(&mut self, region: Region, arguments: &[Type]) -> Block {
        let block = self.body.create_block();
        self.body.place_block(block, region, None);
        for &ty in arguments {
            let argument = self.body.push_argument(block, ty);
            self.body.set_argument_location(argument, self.location);
        }
        block
    }
}

impl MlirContext {
    /// Makes an operation that has no region and is in no block.
    #[inline]
    pub fn create(&self, body: &mut Body, draft: &Draft, location: Option<Location>) -> Op {
        let new = NewOp {
            opcode: draft.kind.info().opcode,
            predicate: draft.packed.predicate,
            flags: draft.packed.flags,
            detail: detail(draft.kind, draft.complete_properties(self), draft.body),
            operands: &draft.operands,
            blocks: &draft.successors,
        };
        let op = body.create(new, &draft.results);
        body.set_location(op, location);
        self.set_attributes(body, op, draft.attributes);
        op
    }

    /// The dictionary of these entries, unless there is none.
    #[inline]
    pub fn dictionary_if_any(&self, entries: Entries) -> Option<Attr> {
        (!entries.is_empty()).then(|| self.dictionary(entries))
    }

    /// The dictionary of `entries`, which are sorted, with `name` set to `value`, or removed.
    pub fn with_entry(
        &self,
        entries: &[NamedAttr],
        name: &str,
        value: Option<Attr>,
    ) -> Option<Attr> {
        if let Some(value) = value
            && let Some(index) = entries.iter().position(|entry| self.is_named(entry.name, name))
        {
            let mut entries = Entries::from_slice(entries);
            entries[index].value = value;
            return Some(self.make_attr(AttrData::Dictionary(entries)));
        }
        let name = self.symbol(name.as_bytes());
        let others = entries.iter().copied().filter(|entry| entry.name != name);
        self.dictionary_if_any(others.chain(value.map(|value| NamedAttr { name, value })).collect())
    }

    /// Replaces all the inherent attributes but the flags and the predicate.
    pub fn set_properties(&self, body: &mut Body, op: Op, properties: Option<Attr>) {
        let view = self.op(body, op);
        body.set_detail(op, detail(view.kind(), properties, view.nested_body()));
    }

    /// Sets or removes one inherent attribute.
    pub fn set_property(&self, body: &mut Body, op: Op, name: &str, value: Option<Attr>) {
        let properties = self.with_entry(self.op(body, op).properties(), name, value);
        self.set_properties(body, op, properties);
    }

    /// Replaces the dictionary of discardable attributes.
    #[inline]
    pub fn set_attributes(&self, body: &mut Body, op: Op, dictionary: Option<Attr>) {
        body.set_attachments(op, dictionary.map(|attr| Attachments::new(attr.index())));
    }

    /// Makes an operation one of another kind, with the same operands, attributes and regions.
    pub fn set_kind(&self, body: &mut Body, op: Op, kind: impl Into<OpKind>) {
        let (view, kind) = (self.op(body, op), kind.into());
        body.set_detail(op, detail(kind, view.properties_attr(), view.nested_body()));
        body.set_opcode(op, kind.info().opcode);
    }

    /// Replaces the operands of one group, and mends the recorded sizes.
    pub fn set_group(&self, body: &mut Body, op: Op, group: usize, values: &[Value]) {
        let view = self.op(body, op);
        let (range, old) = (view.group_range(group), view.operands());
        let operands = [&old[..range.start], values, &old[range.end..]].concat();
        if view.has(Traits::SEGMENTS) && range.len() != values.len() {
            let mut sizes = view.array_property(SEGMENTS).to_vec();
            sizes[group] = values.len() as i64;
            self.set_property(body, op, SEGMENTS, Some(self.dense_array(Type::I32, &sizes)));
        }
        body.set_operands(op, &operands);
    }

    /// Replaces the operands that a branch passes on, with one list for each successor.
    pub fn set_successor_operands(&self, body: &mut Body, op: Op, lists: &[impl AsRef<[Value]>]) {
        match self.op(body, op).info().successors {
            Successors::None => {}
            Successors::Groups(groups) => {
                for (&group, list) in groups.iter().zip(lists) {
                    self.set_group(body, op, group, list.as_ref());
                }
            }
            Successors::Cases => {
                let cases = lists[1..].iter().map(AsRef::as_ref);
                let sizes: Vec<i64> = cases.clone().map(|list| list.len() as i64).collect();
                self.set_group(body, op, 1, lists[0].as_ref());
                self.set_group(body, op, 2, &cases.flatten().copied().collect::<Vec<_>>());
                let sizes = self.dense_array(Type::I32, &sizes);
                self.set_property(body, op, Successors::CASE_SIZES, Some(sizes));
            }
        }
    }
}

#[inline]
fn detail(kind: OpKind, properties: Option<Attr>, body: Option<BodyId>) -> Detail {
    let properties = properties.map(|attr| Properties::new(attr.index()));
    Detail::Dialect { name: kind.number(), properties, body }
}
