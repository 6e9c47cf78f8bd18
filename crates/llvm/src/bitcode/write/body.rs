//! The block of one function: its values, their names, and their debug information.

use cranelift_entity::EntityRef;
use foldwright_ir::{
    Block, Body, ConstantKind, DebugRecord, GlobalId, Location, Op, RecordKind, Type, Value,
};
use rustc_hash::FxHashMap;

use super::numbering::Numbering;
use super::stream::{Abbreviation, Form, Stream};
use crate::bitcode::codes::{Member, block, function, metadata, minor};
use crate::module::local_names::TakenNames;
use crate::module::{Module, NodeKind};

pub const NAME_ABBREVIATIONS: &[Abbreviation] = &[
    (minor::VALUE_NAME, &[Form::Variable(8), Form::Bytes]),
    (minor::BLOCK_NAME, &[Form::Variable(8), Form::Bytes]),
];

/// For each function, the indices of the others that use the addresses of its blocks. A reader that
/// takes one function at a time must take those with it.
pub type BlockUsers = FxHashMap<GlobalId, Vec<u64>>;

pub fn block_users(numbering: &Numbering<'_>) -> BlockUsers {
    let (module, mut users) = (numbering.module, BlockUsers::default());
    let bodies = module
        .globals
        .iter()
        .zip(0..)
        .filter_map(|((id, _), index)| Some((id, index, module.body(id)?)));
    for (user, index, body) in bodies.filter(|_| !numbering.labels.is_empty()) {
        for &operand in body.root_ops().flat_map(|op| body.operands(op)) {
            if let Some(&ConstantKind::BlockAddress { function, .. }) =
                module.context.constant_kind(operand)
                && function != user
            {
                let list = users.entry(function).or_default();
                list.extend((list.last() != Some(&index)).then_some(index));
            }
        }
    }
    users
}

/// What one thread keeps from one body to the next, to allocate less.
#[derive(Default)]
pub struct Scratch {
    /// The index of each value, and the position of each block.
    values: Vec<u32>,
    blocks: Vec<u32>,
    /// The numbers of the record that is being made.
    pub numbers: Vec<u64>,
    /// The instructions. They follow the function's own metadata, which is found while they are made.
    pub code: Stream,
    metadata: Stream,
}

/// Writes one body.
pub struct BodyWriter<'w, 'm> {
    pub numbering: &'w Numbering<'m>,
    pub module: &'m Module,
    pub body: &'m Body,
    pub scratch: &'w mut Scratch,
    /// The index that the next result gets.
    pub next_value: u32,
    next_vertex: u64,
    location: Option<Location>,
}

impl Numbering<'_> {
    pub fn write_body(
        &self,
        out: &mut Stream,
        id: GlobalId,
        users: &BlockUsers,
        scratch: &mut Scratch,
    ) {
        let Some(body) = self.module.body(id) else { return };
        let first_vertex = self.vertices.iter().map(|it| it.len() as u64).sum();
        let next_value = (self.module.globals.order.len() + self.constants.len()) as u32;
        let mut it = BodyWriter {
            numbering: self,
            module: self.module,
            body,
            scratch,
            next_value,
            next_vertex: first_vertex,
            location: None,
        };
        let block_count = it.number_locals();
        body.root_ops().for_each(|op| it.statement(op));
        out.block(block::FUNCTION, |out| {
            out.record(function::BLOCKS, &[block_count]);
            if it.next_vertex > first_vertex {
                out.block(block::METADATA, |out| out.append(&mut it.scratch.metadata));
            }
            out.append(&mut it.scratch.code);
            users
                .get(&id)
                .into_iter()
                .for_each(|users| out.record(function::BLOCK_ADDRESS_USERS, users));
            it.write_names(out);
            it.write_attachments(out, id);
        });
    }
}

impl<'m> BodyWriter<'_, 'm> {
    /// Gives the number of blocks.
    fn number_locals(&mut self) -> u32 {
        let (body, Scratch { values, blocks, .. }) = (self.body, &mut *self.scratch);
        values.resize(body.value_capacity(), 0);
        blocks.resize(body.block_capacity(), 0);
        let arguments = body.arguments(body.entry());
        let results = body.root_ops().filter_map(|op| body.first_result(op));
        arguments
            .iter()
            .copied()
            .chain(results)
            .zip(self.next_value..)
            .for_each(|(value, index)| values[value.index()] = index);
        self.next_value += arguments.len() as u32;
        body.blocks().zip(0..).map(|(block, position)| blocks[block.index()] = position).count()
            as u32
    }

    #[inline(always)]
    pub fn index_of(&self, value: Value) -> u32 {
        if value.is_constant() {
            self.numbering.constant(value) as u32
        } else {
            self.scratch.values[value.index()]
        }
    }

    #[inline(always)]
    pub fn position_of(&self, block: Block) -> u64 {
        self.scratch.blocks[block.index()].into()
    }

    #[inline(always)]
    fn statement(&mut self, op: Op) {
        self.instruction(op);
        self.next_value += u32::from(self.body.first_result(op).is_some());
        self.body.location(op).into_iter().for_each(|location| self.locate(location));
        self.body.records_before(op).for_each(|(_, record)| self.debug_record(record));
    }

    fn locate(&mut self, location: Location) {
        let Some(node) =
            self.module.metadata.node(location.into()).filter(|it| it.kind == NodeKind::Location)
        else {
            return;
        };
        if self.location.replace(location) == Some(location) {
            return self.finish_record(function::SAME_LOCATION);
        }
        self.scratch.numbers.extend(
            node.fields
                .iter()
                .map(|&field| field.number().unwrap_or_else(|| self.numbering.link(None, field))),
        );
        self.finish_record(function::LOCATION);
    }

    /// The index of some metadata as a value, or of new metadata that wraps any other value.
    pub fn vertex_of(&mut self, value: Value) -> u64 {
        if let Some(&ConstantKind::Metadata(id)) = self.module.context.constant_kind(value) {
            return self.numbering.vertex(id);
        }
        self.local_vertex(
            metadata::VALUE,
            &[self.numbering.ty(self.body.ty(value)), self.index_of(value).into()],
        )
    }

    fn local_vertex(&mut self, code: u32, numbers: &[u64]) -> u64 {
        self.scratch.metadata.record(code, numbers);
        self.next_vertex += 1;
        self.next_vertex - 1
    }

    fn debug_record(&mut self, record: &DebugRecord) {
        let nodes = [record.location, record.variable].into_iter().chain(record.expression);
        self.scratch.numbers.extend(nodes.map(|id| self.numbering.vertex(id)));
        let described = match record.values[..] {
            _ if record.is_list => {
                let vertices: Vec<u64> =
                    record.values.iter().map(|&it| self.vertex_of(it)).collect();
                Some(self.local_vertex(metadata::ARGUMENT_LIST, &vertices))
            }
            [value]
                if record.kind == RecordKind::Value
                    && self.body.ty(value) != Type::METADATA
                    && self.index_of(value) < self.next_value =>
            {
                self.push_value(value);
                return self.finish_record(function::SIMPLE_VALUE_RECORD);
            }
            _ => record.values.first().map(|&it| self.vertex_of(it)),
        };
        self.scratch.numbers.extend(described);
        if let Some(assignment) = &record.assignment {
            let address = self.vertex_of(assignment.address);
            self.scratch.numbers.extend([
                self.numbering.vertex(assignment.id),
                self.numbering.vertex(assignment.address_expression),
                address,
            ]);
        }
        self.finish_record(record.kind.code() as u32);
    }

    fn write_names(&self, out: &mut Stream) {
        let (body, mut taken, mut names) =
            (self.body, TakenNames::originals(self.body), Vec::new());
        for block in body.blocks() {
            let value_name = |taken: &mut TakenNames<'m>, value| {
                Some((minor::VALUE_NAME, self.index_of(value).into(), taken.of_value(body, value)?))
            };
            names.extend(body.arguments(block).iter().filter_map(|&it| value_name(&mut taken, it)));
            names.extend(
                taken
                    .of_block(body, block)
                    .map(|name| (minor::BLOCK_NAME, self.position_of(block), name)),
            );
            names.extend(
                body.block_ops(block)
                    .filter_map(|op| value_name(&mut taken, body.first_result(op)?)),
            );
        }
        if !names.is_empty() {
            out.block(block::NAMES, |out| {
                names.iter().for_each(|(code, index, name)| {
                    out.short_record(NAME_ABBREVIATIONS, *code, &[*index], Some(name))
                })
            });
        }
    }

    fn write_attachments(&mut self, out: &mut Stream, id: GlobalId) {
        let of_ops = self
            .body
            .root_ops()
            .zip(0..)
            .map(|(op, position)| (Some(position), self.body.attachments(op)));
        let mut all = [(None, self.module.globals[id].attachments)]
            .into_iter()
            .chain(of_ops)
            .filter(|it| it.1.is_some())
            .peekable();
        if all.peek().is_none() {
            return;
        }
        let numbers = &mut self.scratch.numbers;
        out.block(block::ATTACHMENTS, |out| {
            for (position, attachments) in all {
                numbers.extend(
                    position.into_iter().chain(self.numbering.attachment_pairs(attachments)),
                );
                out.record(metadata::ATTACHMENT, numbers);
                numbers.clear();
            }
        });
    }
}
