//! Reading an operation.

use std::ops::Range;

use foldwright_ir::{
    Block, Body, BodyId, Detail, Location, Op, Opcode, Region, Symbol, Type, Value,
};

use super::{Attr, Entries, MlirContext, NamedAttr, Report};
use crate::definition::{Arity, Group, OpInfo, Packed, SEGMENTS, Successors, Traits};
use crate::dialects::OpKind;

/// An operation with all that is needed to read it; see [`MlirContext::op`].
///
/// Methods that speak of groups need an operation that has passed the verifier.
#[derive(Clone, Copy)]
pub struct OpRef<'a> {
    pub context: &'a MlirContext,
    pub body: &'a Body,
    pub op: Op,
}

impl<'a> OpRef<'a> {
    /// Another operation of the same body.
    #[inline]
    pub fn at(self, op: Op) -> Self {
        Self { op, ..self }
    }

    /// Which operation this is.
    #[inline]
    pub fn kind(self) -> OpKind {
        OpKind::of(self.body, self.op)
    }

    /// Whether the operation is of this kind. For a fixed kind this is quicker than [`Self::kind`].
    #[inline(always)]
    pub fn is(self, kind: impl Into<OpKind>) -> bool {
        let number = kind.into().number();
        matches!(self.body.detail(self.op), Detail::Dialect { name, .. } if name == number)
    }

    /// The entry of the dialect's table.
    #[inline]
    pub fn info(self) -> &'static OpInfo {
        OpKind::info_of(self.body, self.op)
    }

    /// Whether the operation has any of these traits. An unknown operation has none.
    #[inline]
    pub fn has(self, traits: Traits) -> bool {
        self.info().traits.intersects(traits)
    }

    /// The full name, such as `arith.addi`.
    #[inline]
    pub fn name(self) -> &'a [u8] {
        self.kind().name(self.context)
    }

    /// Where the operation came from.
    #[inline]
    pub fn location(self) -> Option<Location> {
        self.body.location(self.op)
    }

    /// An error of the form `'name' op message`.
    #[cold]
    pub fn error(self, message: impl std::fmt::Display) -> Report {
        let name = String::from_utf8_lossy(self.name());
        Report::error(self.location(), format!("'{name}' op {message}"))
    }

    /// The body that holds the region of an operation that is isolated from above.
    #[inline]
    pub fn nested_body(self) -> Option<BodyId> {
        match self.body.detail(self.op) {
            Detail::Dialect { body, .. } => body,
            _ => None,
        }
    }

    /// The dictionary of inherent attributes; for an unknown operation, any attribute.
    #[inline]
    pub fn properties_attr(self) -> Option<Attr> {
        match self.body.detail(self.op) {
            Detail::Dialect { properties, .. } => Some(Attr::new(properties?.index())),
            _ => None,
        }
    }

    /// The inherent attributes, without those that the store keeps as flags or as a predicate.
    #[inline]
    pub fn properties(self) -> &'a [NamedAttr] {
        self.context.entries(self.properties_attr())
    }

    /// The inherent attribute called `name`, unless the store keeps it as flags or as a predicate.
    #[inline]
    pub fn property(self, name: &str) -> Option<Attr> {
        self.context.find(self.properties(), name)
    }

    /// The flags and the predicate.
    #[inline]
    pub fn packed(self) -> Packed {
        Packed { flags: self.body.flags(self.op), predicate: self.body.predicate(self.op) }
    }

    /// All the inherent attributes as the generic form shows them, in no order.
    pub fn unpacked_properties(self) -> Entries {
        let unpacked = self.info().inherent.iter().filter_map(|inherent| {
            let value = inherent.rule.unpack(self.context, self.packed())?;
            Some(self.context.named(inherent.name, value))
        });
        self.properties().iter().copied().chain(unpacked).collect()
    }

    /// The signed reading of an integer property.
    pub fn int_property(self, name: &str) -> Option<i64> {
        self.context.as_i64(self.property(name)?)
    }

    /// The numbers of an `array<...>` property; none if it is absent.
    pub fn array_property(self, name: &str) -> &'a [i64] {
        self.property(name).and_then(|attr| self.context.as_dense_array(attr)).unwrap_or_default()
    }

    /// The type that a property holds.
    pub fn type_property(self, name: &str) -> Option<Type> {
        self.context.as_type(self.property(name)?)
    }

    /// The dictionary of discardable attributes.
    #[inline]
    pub fn attributes_attr(self) -> Option<Attr> {
        self.body.attachments(self.op).map(|attachments| Attr::new(attachments.index()))
    }

    /// The discardable attributes, sorted by name.
    #[inline]
    pub fn attributes(self) -> &'a [NamedAttr] {
        self.context.entries(self.attributes_attr())
    }

    /// The discardable attribute called `name`.
    pub fn attribute(self, name: &str) -> Option<Attr> {
        self.context.find(self.attributes(), name)
    }

    /// The name that the operation declares in its module.
    pub fn symbol_name(self) -> Option<Symbol> {
        self.context.as_string(self.property("sym_name").or_else(|| self.attribute("sym_name"))?)
    }

    /// All the operands.
    #[inline]
    pub fn operands(self) -> &'a [Value] {
        self.body.operands(self.op)
    }

    /// Operand `index`.
    #[inline]
    pub fn operand(self, index: usize) -> Value {
        self.body.operand(self.op, index)
    }

    /// The type of operand `index`.
    #[inline]
    pub fn operand_type(self, index: usize) -> Type {
        self.body.ty(self.operand(index))
    }

    /// The types of some values of this body.
    #[inline]
    pub fn types(self, values: &[Value]) -> impl ExactSizeIterator<Item = Type> + Clone {
        values.iter().map(move |&value| self.body.ty(value))
    }

    /// The types of all the operands.
    #[inline]
    pub fn operand_types(self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.types(self.operands())
    }

    /// The type of the first result.
    #[inline]
    pub fn result_type(self) -> Type {
        self.body.result_type(self.op)
    }

    /// The types of all the results.
    #[inline]
    pub fn result_types(self) -> impl ExactSizeIterator<Item = Type> + Clone {
        self.body.results(self.op).map(move |result| self.body.ty(result))
    }

    /// Which operands belong to one of the groups that the table declares.
    #[inline]
    pub fn group_range(self, group: usize) -> Range<usize> {
        if self.has(Traits::SEGMENTS) {
            let sizes = self.array_property(SEGMENTS);
            let start = sizes[..group].iter().sum::<i64>() as usize;
            return start..start + sizes[group] as usize;
        }
        share_of(self.info().operands, self.operands().len(), group)
    }

    /// The operands of one group.
    #[inline]
    pub fn group(self, group: usize) -> &'a [Value] {
        &self.operands()[self.group_range(group)]
    }

    /// The results of one of the groups that the table declares.
    #[inline]
    pub fn result_group(
        self,
        group: usize,
    ) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        let results = self.body.results(self.op);
        let range = share_of(self.info().results, results.len(), group);
        results.skip(range.start).take(range.len())
    }

    /// The successors.
    #[inline]
    pub fn successors(self) -> &'a [Block] {
        self.body.op_blocks(self.op)
    }

    /// For each successor in turn, which operands become its arguments. An operation that does not
    /// say, as an unknown one does not, gives nothing.
    pub fn successor_ranges(self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let (groups, sizes, mut next) = match self.info().successors {
            Successors::None => (&[][..], &[][..], 0),
            Successors::Groups(groups) => (groups, &[][..], 0),
            Successors::Cases => {
                (&[1][..], self.array_property(Successors::CASE_SIZES), self.group_range(2).start)
            }
        };
        let cases = sizes.iter().map(move |&size| {
            let start = next;
            next += size as usize;
            start..next
        });
        groups.iter().map(move |&group| self.group_range(group)).chain(cases)
    }

    /// Each successor with the operands that become its arguments.
    pub fn successor_operands(self) -> impl Iterator<Item = (Block, &'a [Value])> + use<'a> {
        let operands = self.successor_ranges().map(move |range| &self.operands()[range]);
        self.successors().iter().copied().zip(operands)
    }

    /// Region `index` of an operation that is not isolated from above.
    #[inline]
    pub fn region(self, index: usize) -> Region {
        let mut regions = self.body.regions_of(self.op);
        assert!(index < regions.len(), "the operation has that region");
        // An operation's regions have consecutive handles, and there may be a million.
        regions.next().map_or(Region::ROOT, |first| Region::from_u32(first.as_u32() + index as u32))
    }

    /// The first block of region `index`, unless that is empty.
    #[inline]
    pub fn entry(self, index: usize) -> Option<Block> {
        self.body.first_block(self.region(index))
    }

    /// The arguments of region `index`.
    #[inline]
    pub fn region_arguments(self, index: usize) -> &'a [Value] {
        self.entry(index).map_or(&[], |block| self.body.arguments(block))
    }

    /// The last operation of the first block of region `index`.
    #[inline]
    pub fn region_terminator(self, index: usize) -> Option<Self> {
        Some(self.at(self.body.last_op(self.entry(index)?)?))
    }

    /// The operation around this one, unless that is the owner of the body.
    #[inline]
    pub fn parent(self) -> Option<Self> {
        Some(self.at(self.body.parent_op(self.op)?))
    }

    /// The attribute that a constant operation stands for.
    #[inline]
    pub fn constant(self) -> Option<Attr> {
        // Every constant operation has one property, whatever it is called.
        let is_constant = self.body.opcode(self.op) == Opcode::Constant;
        is_constant.then(|| self.properties().first()).flatten().map(|entry| entry.value)
    }
}

/// Which of `total` values belong to `group`, when the groups that vary all have one size.
#[inline]
fn share_of(groups: &[Group], total: usize, group: usize) -> Range<usize> {
    if groups[..=group].iter().all(|it| it.arity == Arity::One) {
        return group..group + 1;
    }
    let varying = |groups: &[Group]| groups.iter().filter(|it| it.arity != Arity::One).count();
    let all = varying(groups);
    if all == 1 && group + 1 == groups.len() {
        return group..total;
    }
    let (size, before) = ((total + all - groups.len()) / all, varying(&groups[..group]));
    let start = group - before + before * size;
    start..start + if groups[group].arity == Arity::One { 1 } else { size }
}

impl MlirContext {
    /// The attribute that `value` stands for, if a constant operation defines it.
    #[inline]
    pub fn constant_of(&self, body: &Body, value: Value) -> Option<Attr> {
        self.op(body, body.defining_op(value)?).constant()
    }

    /// The signed reading of `value`, if it is an integer or `index` constant that fits.
    #[inline]
    pub fn constant_i64(&self, body: &Body, value: Value) -> Option<i64> {
        self.as_i64(self.constant_of(body, value)?)
    }
}
