//! Lists what a run of functions mentions, in the order that decides the module's numbering.

use foldwright_ir::{
    Attachments, AttributeList, Body, ConstantKind, DebugRecord, Detail, GlobalId, MetadataId, Op,
    Type, Value,
};

use crate::module::{AttributeSetId, Global, Module, Slot};
use crate::seen::Seen;

/// Something that may lead to a struct type.
#[derive(Clone, Copy)]
pub(super) enum Mention {
    Type(Type),
    Constant(Value),
    Metadata(MetadataId),
    Attributes(AttributeList),
}

/// What some functions mention, each list in order. What an earlier function has may be left out.
#[derive(Default)]
pub(super) struct Uses {
    pub mentions: Vec<Mention>,
    pub nodes: Vec<MetadataId>,
    pub call_attributes: Vec<AttributeSetId>,
}

/// Gathers [`Uses`]. It must be given functions in the module's order, though it need not get all.
pub(super) struct Collector<'m> {
    module: &'m Module,
    uses: Uses,
    types: Seen,
    constants: Seen,
    lists: Seen,
    call_lists: Seen,
    attachments: Seen,
    nodes: Seen,
}

impl<'m> Collector<'m> {
    pub fn new(module: &'m Module) -> Self {
        let (uses, types, constants, lists, call_lists, attachments, nodes) = Default::default();
        Self { module, uses, types, constants, lists, call_lists, attachments, nodes }
    }

    pub fn collect(&mut self, functions: &[GlobalId]) -> Uses {
        for &id in functions {
            self.header(&self.module.globals[id]);
            if let Some(body) = self.module.body(id) {
                for block in body.blocks() {
                    body.block_ops(block).for_each(|op| self.instruction(body, op));
                }
            }
        }
        std::mem::take(&mut self.uses)
    }

    fn header(&mut self, global: &Global) {
        self.ty(global.value_type);
        if let Some(function) = global.as_function() {
            self.attributes(function.attributes);
            let operands = [function.personality, function.prefix, function.prologue];
            operands.into_iter().flatten().for_each(|operand| self.value(operand));
        }
        for attachment in self.module.attached_in_order(global.attachments) {
            self.node(attachment.node);
        }
    }

    #[inline(always)]
    fn instruction(&mut self, body: &Body, op: Op) {
        if body.has_records() {
            body.records_before(op).for_each(|(_, record)| self.record_nodes(record));
        }
        self.ty(body.result_type(op));
        body.operands(op).iter().for_each(|&operand| self.value(operand));
        match body.detail(op) {
            Detail::Gep(ty) | Detail::Alloca { allocated: ty, .. } => self.ty(ty),
            Detail::Call(site) if self.call_lists.insert(site.attributes.index()) => {
                self.attributes(site.attributes);
                let set = self.module.attributes.id_at(site.attributes, Slot::Function);
                self.uses.call_attributes.push(set);
            }
            _ => {}
        }
        if let Some(location) = body.location(op) {
            self.node(location.into());
        }
        if let Some(list) =
            body.attachments(op).filter(|list| self.attachments.insert(list.index()))
        {
            self.attachment_list(list);
        }
        if body.has_records() {
            body.records_before(op)
                .flat_map(|(_, it)| record_values(it))
                .for_each(|it| self.value(it));
        }
    }

    fn attachment_list(&mut self, list: Attachments) {
        for attachment in self.module.attached_in_order(Some(list)) {
            self.node(attachment.node);
            self.uses.mentions.push(Mention::Metadata(attachment.node));
        }
    }

    fn record_nodes(&mut self, record: &DebugRecord) {
        record.values.iter().for_each(|&value| self.wrapped_node(value));
        self.node(record.variable);
        record.expression.into_iter().for_each(|expression| self.node(expression));
        if let Some(assignment) = &record.assignment {
            self.node(assignment.id);
            self.wrapped_node(assignment.address);
            self.node(assignment.address_expression);
        }
        self.node(record.location);
    }

    fn wrapped_node(&mut self, value: Value) {
        if let Some(&ConstantKind::Metadata(id)) = self.module.context.constant_kind(value) {
            self.node(id);
        }
    }

    #[inline(always)]
    fn ty(&mut self, ty: Type) {
        if ty.composite_index().is_some_and(|index| self.types.insert(index)) {
            self.uses.mentions.push(Mention::Type(ty));
        }
    }

    #[inline(always)]
    fn value(&mut self, value: Value) {
        if value.constant_index().is_some_and(|index| self.constants.insert(index)) {
            self.uses.mentions.push(Mention::Constant(value));
            self.wrapped_node(value);
        }
    }

    fn attributes(&mut self, list: AttributeList) {
        if self.lists.insert(list.index()) {
            self.uses.mentions.push(Mention::Attributes(list));
        }
    }

    #[inline(always)]
    fn node(&mut self, id: MetadataId) {
        if self.nodes.insert(id.index()) {
            self.uses.nodes.push(id);
        }
    }
}

fn record_values(record: &DebugRecord) -> impl Iterator<Item = Value> {
    record.values.iter().copied().chain(record.assignment.as_ref().map(|it| it.address))
}
