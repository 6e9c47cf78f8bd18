//! The block of one function: its values, its blocks, and what is said about them afterwards.

use foldwright_ir::{
    Attachments, Block, Body, Detail, GlobalId, Location, NewOp, Op, Opcode, Position, Region,
    Type, TypeKind, Value, hash_of,
};
use foldwright_num::Int;
use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::{BlockReference, Known, Recipe, Shape};
use super::metadata::Vertices;
use super::stream::{Entry, Record, Span};
use super::{Fault, Reader, Result, fail, lookup};
use crate::bitcode::codes::{Coded, block, function, minor};
use crate::module::type_rules::has_constants;
use crate::module::{Attachment, AttachmentKind, Field, NodeKind};

/// About how many bytes an instruction takes, to size a body's arenas.
const INSTRUCTION_BYTES: usize = 6;

/// What a function's block holds.
pub struct Definition {
    pub body: Box<Body>,
    pub attachments: Option<Attachments>,
    pub references: Vec<BlockReference>,
}

/// What one thread keeps from one body to the next, to allocate less.
#[derive(Default)]
pub struct Scratch {
    /// The values after the module's: the parameters, the constants, and the results.
    values: Vec<Known>,
    ops: Vec<Op>,
    pub operands: Vec<Value>,
    pub successors: Vec<Block>,
    /// The table and the operands of the bundles that the next call has.
    pub bundles: (Vec<u32>, Vec<Value>),
    attachments: Vec<Attachment>,
    /// The handle for each attachment that an instruction has had alone.
    sole_attachments: FxHashMap<Attachment, Option<Attachments>>,
    name: Vec<u8>,
}

/// Reads one body.
pub struct BodyReader<'r, 'a> {
    pub reader: &'r Reader<'a>,
    pub scratch: &'r mut Scratch,
    pub body: Box<Body>,
    pub metadata: Vertices,
    block_count: u64,
    /// The number of the block that takes the next instruction.
    current: u64,
    /// What stands for each value that is used before its definition, by its index.
    placeholders: FxHashMap<u64, Value>,
    /// The instruction that gives each constant that takes one, and the last of those.
    computed: (FxHashMap<u64, Value>, Option<Op>),
    location: Option<Location>,
    attachments: Option<Attachments>,
    references: Vec<BlockReference>,
}

impl Reader<'_> {
    pub fn read_body(
        &self,
        function: GlobalId,
        span: Span,
        scratch: &mut Scratch,
    ) -> Result<Definition> {
        let TypeKind::Function { parameters, .. } =
            self.module.context.kind(self.module.globals[function].value_type)
        else {
            unreachable!("a function has a function type");
        };
        let size = span.end - span.start;
        let mut body =
            Box::new(Body::with_capacity(self.module.context.clone(), size / INSTRUCTION_BYTES));
        let entry = body.create_block();
        body.place_block(entry, Region::ROOT, None);
        scratch.values.clear();
        scratch
            .values
            .extend(parameters.iter().map(|&ty| Known::Value(body.push_argument(entry, ty))));
        scratch.ops.clear();
        scratch.operands.clear();
        scratch.successors.clear();
        scratch.bundles = Default::default();
        let (metadata, placeholders, computed, location, attachments, references) =
            Default::default();
        let mut it = BodyReader {
            reader: self,
            scratch,
            body,
            metadata,
            block_count: 0,
            current: 0,
            placeholders,
            computed,
            location,
            attachments,
            references,
        };
        self.stream.entries(span, |entry| match entry {
            Entry::Record(record) if record.code == function::BLOCKS => {
                it.declare_blocks(record.number()?, size)
            }
            Entry::Record(record) => it.record(record),
            Entry::Block(inner) => it.inner_block(inner),
        })?;
        if it.block_count == 0 || it.current < it.block_count || !it.placeholders.is_empty() {
            return Err(
                Fault::from("a function ends before it has defined all that it uses").at(span.end)
            );
        }
        Ok(Definition { body: it.body, attachments: it.attachments, references: it.references })
    }
}

impl BodyReader<'_, '_> {
    /// Each block has a terminator, which takes at least two bits.
    fn declare_blocks(&mut self, count: u64, size: usize) -> Result<()> {
        if self.block_count != 0 || count > 4 * size as u64 {
            return fail("a function states the wrong number of blocks");
        }
        self.block_count = count;
        for _ in 1..count {
            let block = self.body.create_block();
            self.body.place_block(block, Region::ROOT, None);
        }
        Ok(())
    }

    #[inline(always)]
    fn record(&mut self, record: &mut Record<'_>) -> Result<()> {
        match record.code {
            function::LOCATION | function::SAME_LOCATION => self.locate(record),
            function::BUNDLE => self.bundle(record),
            function::BLOCK_ADDRESS_USERS => Ok(()),
            function::SIMPLE_VALUE_RECORD => {
                self.debug_record(foldwright_ir::RecordKind::Value, record)
            }
            code @ 61.. => self.debug_record(
                Coded::from_code(code.into())
                    .ok_or_else(|| format!("unknown kind of instruction {code}"))?,
                record,
            ),
            _ => self.instruction(record),
        }
    }

    fn inner_block(&mut self, span: Span) -> Result<()> {
        let reader = self.reader;
        match span.id {
            block::CONSTANTS if self.scratch.ops.is_empty() && self.placeholders.is_empty() => {
                reader.read_constants(span, &mut self.scratch.values, &mut self.references)
            }
            block::METADATA => {
                reader.read_metadata(span, Some(&self.scratch.values), &mut self.metadata).map(drop)
            }
            block::ATTACHMENTS => reader.stream.records(span, |record| self.attach(record)),
            block::NAMES => {
                let mut taken = FxHashSet::default();
                reader.stream.records(span, |record| self.name(record, &mut taken))
            }
            block::USE_LISTS => Ok(()),
            id => fail(format!("a function cannot hold a block of kind {id} here")),
        }
    }

    /// The instruction that a location or a debug record is about.
    pub fn last_op(&self) -> Result<Op> {
        self.scratch
            .ops
            .last()
            .copied()
            .ok_or_else(|| "debug information comes before any instruction".into())
    }

    fn locate(&mut self, record: &mut Record<'_>) -> Result<()> {
        if record.code == function::LOCATION {
            let (line, column) =
                (record.at_most(u32::MAX.into())?, record.at_most(u16::MAX.into())?);
            let mut link = || match record.number()?.checked_sub(1) {
                Some(index) => self.reader.node(&self.metadata.ids, index).map(Field::Link),
                None => Ok(Field::Null),
            };
            let (scope, inlined_at) = (link()?, link()?);
            let [is_implicit, group, rank] =
                [(record.or_zero() != 0).into(), record.or_zero(), record.or_zero() & 0xff]
                    .map(Field::Number);
            let fields = [
                Field::Number(line),
                Field::Number(column),
                scope,
                inlined_at,
                is_implicit,
                group,
                rank,
            ];
            self.location = scope.link().map(|_| {
                self.reader.module.metadata.intern_node(NodeKind::Location, &fields).into()
            });
        }
        self.body.set_location(self.last_op()?, self.location);
        Ok(())
    }

    /// A record of pairs is about the function, and one with a number before them an instruction.
    fn attach(&mut self, record: &mut Record<'_>) -> Result<()> {
        let Scratch { ops, attachments: list, sole_attachments, .. } = self.scratch;
        let module = &self.reader.module;
        let op = (record.rest().len() % 2 == 1)
            .then(|| lookup(ops, record.or_zero(), "instruction"))
            .transpose()?;
        self.reader.attachments(&self.metadata.ids, record, list)?;
        let Some(&op) = op else {
            self.attachments = module.intern_attachments(list);
            return Ok(());
        };
        let mut kinds = FxHashSet::default();
        let handle = match list[..] {
            [sole] if sole.kind != AttachmentKind::Dbg => {
                *sole_attachments.entry(sole).or_insert_with(|| module.intern_attachments(list))
            }
            _ if list.iter().all(|it| it.kind != AttachmentKind::Dbg && kinds.insert(it.kind)) => {
                module.intern_attachments(list)
            }
            _ => return fail("an instruction has two attachments of one kind"),
        };
        self.body.set_attachments(op, handle);
        Ok(())
    }

    /// A name that may be taken counts as derived, so that the printer tells the two apart.
    fn name(&mut self, record: &mut Record<'_>, taken: &mut FxHashSet<u64>) -> Result<()> {
        let index = record.number()?;
        let block = (record.code == minor::BLOCK_NAME).then(|| self.block(index)).transpose()?;
        let name = &mut self.scratch.name;
        name.clear();
        name.extend(record.rest().iter().map(|&it| it as u8));
        if name.is_empty() || name.contains(&0) {
            return fail("a name is empty, or holds a zero byte");
        }
        match (
            block,
            self.reader.known(&self.scratch.values, index),
            taken.insert(hash_of(&name[..])),
        ) {
            (Some(block), _, true) => self.body.set_block_name(block, name),
            (Some(block), _, false) => self.body.name_block_after(block, name, ""),
            (None, Some(&Known::Value(value)), true) if !value.is_constant() => {
                self.body.set_name(value, name)
            }
            (None, Some(&Known::Value(value)), false) if !value.is_constant() => {
                self.body.name_after(value, name, "")
            }
            _ => return fail("a name is given to no value of the function"),
        }
        Ok(())
    }

    #[inline(always)]
    pub fn block(&self, number: u64) -> Result<Block> {
        if number < self.block_count {
            Ok(Block::from_u32(number as u32))
        } else {
            fail(format!("there is no block {number}"))
        }
    }

    /// The index that the next result gets.
    #[inline(always)]
    pub fn next_index(&self) -> u64 {
        (self.reader.values.len() + self.scratch.values.len()) as u64
    }

    /// The index of what was defined `distance` values ago, which wraps at 32 bits.
    #[inline(always)]
    pub fn index_at(&self, distance: u64) -> u64 {
        (self.next_index().wrapping_sub(distance) as u32).into()
    }

    /// The value with this index, which must have the type `ty`.
    #[inline(always)]
    pub fn value_at(&mut self, index: u64, ty: Type) -> Result<Value> {
        let value = match self.reader.known(&self.scratch.values, index) {
            Some(&Known::Value(value)) => value,
            _ => self.unready_value(index, Some(ty))?,
        };
        if self.body.ty(value) == ty { Ok(value) } else { fail("an operand has the wrong type") }
    }

    /// Reads a value whose type is known.
    #[inline(always)]
    pub fn value(&mut self, record: &mut Record<'_>, ty: Type) -> Result<Value> {
        self.value_at(self.index_at(record.number()?), ty)
    }

    /// Reads a value, whose type follows it if it is not defined yet.
    #[inline(always)]
    pub fn typed_value(&mut self, record: &mut Record<'_>) -> Result<Value> {
        let index = self.index_at(record.number()?);
        match self.reader.known(&self.scratch.values, index) {
            Some(&Known::Value(value)) => Ok(value),
            Some(Known::Computed(_)) => self.unready_value(index, None),
            None => self.value_at(index, self.reader.ty(record.number()?)?),
        }
    }

    fn unready_value(&mut self, index: u64, ty: Option<Type>) -> Result<Value> {
        match ty.filter(|_| index >= self.next_index()) {
            Some(ty) if has_constants(&self.reader.module.context, ty) => {
                Ok(*self.placeholders.entry(index).or_insert_with(|| self.body.placeholder(ty)))
            }
            Some(_) => fail("an operand cannot have this type"),
            None => self.compute(index),
        }
    }

    /// Computes an old constant expression at the start of the function, parts first.
    #[cold]
    fn compute(&mut self, root: u64) -> Result<Value> {
        let mut pending = vec![(root, false)];
        while let Some((index, has_parts)) = pending.pop() {
            let known = self
                .reader
                .known(&self.scratch.values, index)
                .filter(|_| !self.computed.0.contains_key(&index));
            let value = match known.cloned() {
                None => continue,
                Some(Known::Value(value)) => value,
                Some(Known::Computed(recipe)) if has_parts => {
                    let parts: Vec<Value> =
                        recipe.parts.iter().map(|part| self.computed.0[part]).collect();
                    self.follow(&recipe, &parts)?
                }
                Some(Known::Computed(recipe)) => {
                    pending.push((index, true));
                    pending.extend(recipe.parts.iter().map(|&part| (part, false)));
                    continue;
                }
            };
            self.computed.0.insert(index, value);
        }
        Ok(self.computed.0[&root])
    }

    fn follow(&mut self, recipe: &Recipe, parts: &[Value]) -> Result<Value> {
        let (module, ty) = (&self.reader.module, recipe.ty);
        let context = &*module.context;
        let (operator, predicate) = match &recipe.shape {
            Shape::SignedPointer => {
                return fail(
                    "'ptrauth' holds a kind of constant expression that LLVM 22 no longer has",
                );
            }
            Shape::Operation(operator, predicate) => (operator, *predicate),
            Shape::Aggregate => {
                let insert = |whole, (&part, index): (&Value, u32)| match context.is_vector(ty) {
                    true => self.prepend(
                        NewOp::new(
                            Opcode::InsertElement,
                            &[whole, part, context.int(Int::new(32, index.into()))],
                        ),
                        ty,
                    ),
                    false => self.prepend(
                        NewOp::new(Opcode::InsertValue, &[whole, part])
                            .detail(Detail::Indices(context.index_list(&[index]))),
                        ty,
                    ),
                };
                return Ok(parts.iter().zip(0..).fold(context.poison(ty), insert));
            }
        };
        let mut new =
            NewOp { predicate, ..NewOp::new(operator.opcode, parts).flags(operator.flags) };
        new.detail = operator.indexed.map_or(Detail::None, Detail::Gep);
        if let (Opcode::ShuffleVector, &[left, right, mask]) = (new.opcode, parts) {
            new.detail = Detail::Mask(context.index_list(&module.shuffle_mask(
                self.body.ty(left),
                self.body.ty(right),
                mask,
            )?));
            new.operands = &parts[..2];
        } else if new.opcode.is_division()
            && context.as_int(parts[1]).is_none_or(|it| it.is_zero() || it.is_all_ones())
        {
            return fail("a constant division that may trap is not supported");
        }
        Ok(self.prepend(new, ty))
    }

    fn prepend(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        let op = self.body.create(new, &[ty]);
        self.body.place(
            op,
            self.computed.1.replace(op).map_or(Position::Start(self.body.entry()), Position::After),
        );
        self.body.result(op)
    }

    /// Makes the next instruction of `new` and the operands and successors that were gathered.
    #[inline(always)]
    pub fn make(&mut self, new: NewOp<'_>, ty: Type) -> Result<()> {
        let block = self.block(self.current)?;
        let new =
            NewOp { operands: &self.scratch.operands, ..new }.blocks(&self.scratch.successors);
        self.current += u64::from(new.opcode.is_terminator());
        let op = self.body.create(new, &[ty][..usize::from(ty != Type::VOID)]);
        self.body.place(op, Position::End(block));
        self.scratch.operands.clear();
        self.scratch.successors.clear();
        self.scratch.ops.push(op);
        if ty == Type::VOID {
            return Ok(());
        }
        let result = self.body.result(op);
        if !self.placeholders.is_empty()
            && let Some(placeholder) = self.placeholders.remove(&self.next_index())
        {
            if self.body.ty(placeholder) != ty {
                return fail("a value was used with another type");
            }
            self.body.replace_all_uses(placeholder, result);
        }
        self.scratch.values.push(Known::Value(result));
        Ok(())
    }
}
