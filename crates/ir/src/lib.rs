//! The operation store that foldwright's LLVM IR and MLIR share.
//!
//! A [`Body`] holds the operations of one function in index arenas. A [`Context`] interns what
//! bodies share (types, constants, strings) and may be used from many threads at once.

mod analysis;
mod body;
mod constant;
mod context;
mod detail;
mod diagnostic;
mod flags;
mod handle;
mod interner;
mod opcode;
mod table;
mod types;

pub use analysis::{DomTree, post_order, reverse_post_order};
pub use body::{
    Assignment, Block, Body, DebugRecord, Definition, Edge, Journal, NewOp, Op, Position, Record,
    RecordKind, Region, Use, Value,
};
pub use constant::{Constant, ConstantExpr, ConstantKind, InlineAsm};
pub use context::Context;
pub use detail::{Access, Alignment, AtomicOp, CallSite, Detail, Ordering, Predicate, TailCall};
pub use diagnostic::{Diagnostic, Severity, suggestion};
pub use flags::Flags;
pub use handle::{
    Attachments, AttributeList, BodyId, GlobalId, IndexList, Location, MetadataId, Properties,
    Symbol,
};
pub use interner::{Interner, hash_of, widened_hash};
pub use opcode::Opcode;
pub use types::{StructBody, Type, TypeKind};
