//! The arenas of one function: operations, values, uses, blocks and regions.
//!
//! Nothing is ever freed or reused, so a handle stays valid after its item is erased. Handles and
//! the order of use lists change when a file is printed and read back: no result may rest on them.

mod blocks;
mod debug;
mod edges;
mod layout;
mod names;
mod operands;
mod ops;
mod sequence;
mod slots;
#[cfg(test)]
mod tests;
mod values;

use std::sync::Arc;

use cranelift_entity::packed_option::PackedOption;
use cranelift_entity::{EntityList, ListPool, PrimaryMap, SecondaryMap, entity_impl};

pub use self::debug::{Assignment, DebugRecord, Record, RecordKind};
pub use self::edges::Edge;
pub use self::layout::Position;
pub use self::operands::Use;
pub use self::ops::NewOp;
use self::sequence::{Ends, Sequences};
use self::slots::{Referrers, Run, Slots};
pub use self::values::{Definition, Value};
use crate::{Attachments, Context, Detail, Flags, Location, Opcode, Predicate, Type};

/// An LLVM instruction or an MLIR operation.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Op(u32);
entity_impl!(Op, "op");

/// A basic block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A list of blocks, of which the first is the entry.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Region(u32);
entity_impl!(Region, "region");

impl Region {
    /// The region that every body starts with, and the only one of an LLVM function.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone)]
struct OpData {
    opcode: Opcode,
    predicate: Option<Predicate>,
    flags: Flags,
    detail: Detail,
    operands: Run,
    /// The successors, or the incoming blocks of a phi.
    blocks: Run,
    results: Run,
}

/// What changes no operation's meaning, kept apart from what the folds read.
#[derive(Clone, Copy, Default)]
struct Notes {
    location: Option<Location>,
    attachments: Option<Attachments>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    definition: Definition,
    uses: Referrers,
}

#[derive(Clone, Default)]
struct BlockData {
    ops: Ends<Op>,
    predecessors: Referrers,
    arguments: EntityList<Value>,
    address_taken: bool,
}

#[derive(Clone, Default)]
struct RegionData {
    blocks: Ends<Block>,
    parent: PackedOption<Op>,
}

/// What has been edited since a driver last looked, so that any code that edits a body keeps a
/// worklist informed.
#[derive(Clone, Default)]
pub struct Journal {
    /// Operations that were placed, moved or changed.
    pub changed: Vec<Op>,
    /// Values that lost a use.
    pub released: Vec<Value>,
}

/// The operations of one LLVM function, or of one MLIR operation that is isolated from above.
///
/// An LLVM function's parameters are the arguments of its entry block.
#[derive(Clone)]
pub struct Body {
    context: Arc<Context>,
    ops: PrimaryMap<Op, OpData>,
    notes: Vec<Notes>,
    op_order: Sequences<Op, Block>,
    values: PrimaryMap<Value, ValueData>,
    uses: Slots<Value>,
    edges: Slots<Block>,
    blocks: PrimaryMap<Block, BlockData>,
    block_order: Sequences<Block, Region>,
    arguments: ListPool<Value>,
    regions: PrimaryMap<Region, RegionData>,
    op_regions: SecondaryMap<Op, Run>,
    argument_locations: SecondaryMap<Value, Option<Location>>,
    names: names::Names,
    debug: Option<Box<debug::Records>>,
    journal: Option<Journal>,
    /// The operations that were changed or taken out, while someone explains a pass.
    touched: Option<Vec<Op>>,
    edits: u64,
    may_hold_bodies: bool,
}

impl Body {
    /// A body whose root region is empty.
    pub fn new(context: Arc<Context>) -> Self {
        Self::with_capacity(context, 0)
    }

    /// An empty body with room for about `ops` operations.
    pub fn with_capacity(context: Arc<Context>, ops: usize) -> Self {
        Self {
            context,
            ops: PrimaryMap::with_capacity(ops),
            notes: Vec::with_capacity(ops),
            op_order: Sequences::with_capacity(ops),
            values: PrimaryMap::with_capacity(ops),
            uses: Slots::with_capacity(2 * ops),
            edges: Slots::with_capacity(ops / 4),
            blocks: PrimaryMap::with_capacity(ops / 6),
            block_order: Sequences::with_capacity(ops / 6),
            arguments: ListPool::new(),
            regions: [RegionData::default()].into_iter().collect(),
            op_regions: SecondaryMap::new(),
            argument_locations: SecondaryMap::new(),
            names: names::Names::default(),
            debug: None,
            journal: None,
            touched: None,
            edits: 0,
            may_hold_bodies: false,
        }
    }

    /// Gives back the room that the arenas of operations have to grow into.
    pub fn shrink_to_fit(&mut self) {
        self.ops.shrink_to_fit();
        self.notes.shrink_to_fit();
        self.op_order.shrink_to_fit();
        self.values.shrink_to_fit();
        self.uses.shrink_to_fit();
        self.edges.shrink_to_fit();
    }

    /// The tables of the module that this body belongs to.
    #[inline]
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// A count that grows with each real edit, and with nothing else. Names and debug information
    /// do not count.
    #[inline]
    pub fn edits(&self) -> u64 {
        self.edits
    }

    /// False if no operation here has ever had a body of its own.
    pub fn may_hold_bodies(&self) -> bool {
        self.may_hold_bodies
    }

    /// The number of operations and operands, erased ones included: what a work budget grows with.
    pub fn size(&self) -> usize {
        self.ops.len() + self.uses.count()
    }

    /// One more than the highest index of an operation, erased ones included.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// One more than the highest index of a value, erased ones included.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// One more than the highest index of a block, erased ones included.
    pub fn block_capacity(&self) -> usize {
        self.blocks.len()
    }

    /// Starts to record edits into `journal`, or with `None` stops. Returns the record so far.
    #[inline]
    pub fn swap_journal(&mut self, journal: Option<Journal>) -> Option<Journal> {
        std::mem::replace(&mut self.journal, journal)
    }

    /// As [`Self::swap_journal`], for a list of the operations that are changed or taken out.
    pub fn swap_touched(&mut self, touched: Option<Vec<Op>>) -> Option<Vec<Op>> {
        std::mem::replace(&mut self.touched, touched)
    }

    #[inline]
    fn note_touched(&mut self, op: Op) {
        self.edits += 1;
        if let Some(touched) = &mut self.touched {
            touched.push(op);
        }
    }

    #[inline]
    fn note_changed(&mut self, op: Op) {
        self.note_touched(op);
        if let Some(journal) = &mut self.journal {
            journal.changed.push(op);
        }
    }
}
