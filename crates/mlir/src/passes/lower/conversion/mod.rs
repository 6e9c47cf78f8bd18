//! The framework of the conversions to the `llvm` dialect.
//!
//! A conversion visits each operation once. It tries to fold it, and otherwise hands it to the
//! lowering of its dialect, which may decline and leave it as it is. Replaced operations stay in
//! place until the body is done, so folds and lowerings always read the program as it was given.
//! Where a lowered operation meets one that is not, `builtin.unrealized_conversion_cast` joins them.

mod affine_users;
mod driver;
mod elementwise;
mod emit;
mod folding;
mod requests;
mod stamps;
mod target;
mod types;
mod values;

use cranelift_entity::packed_option::ReservedValue;
use foldwright_ir::{Block, Body, BodyId, Detail, Location, Op, Position, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) use self::driver::{convert_body, convert_module, is_lowered};
pub(super) use self::emit::Index;
pub(super) use self::requests::Request;
use self::stamps::Stamp;
use self::target::Target;
pub(super) use self::target::{Dialects, Settings};
use self::values::Replacements;
use super::blocks;
use crate::model::{Builder, Declaration, Draft, MlirContext, OpRef, Report, Symbols};

/// A short list of values.
pub(super) type Values = SmallVec<[Value; 8]>;

/// `None` if a lowering declined. It must decline before it makes any operation.
pub(super) type Lowered = Option<()>;

/// What is known of a body from outside.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub body: BodyId,
    /// The operation whose region the body is, as it was before the conversion.
    pub owner: Declaration,
    pub symbols: &'a Symbols,
    /// For each body of the module, whether it has no block.
    is_empty: &'a [bool],
}

impl Site<'_> {
    /// Whether a function is only declared.
    pub fn is_external(self, function: Declaration) -> bool {
        function.body.is_none_or(|body| self.is_empty[body.index() as usize])
    }
}

/// The conversion of one body.
pub(super) struct Lowering<'a> {
    pub context: &'a MlirContext,
    pub body: &'a mut Body,
    /// Where the next operation goes.
    pub position: Position,
    pub location: Option<Location>,
    pub site: Site<'a>,
    pub target: Target,
    /// What the body needs of its module.
    pub requests: Vec<Request>,
    converted_types: FxHashMap<Type, Option<Type>>,
    stamps: FxHashMap<Stamp, Detail>,
    replacements: Replacements,
    error: Option<Report>,
}

impl<'a> Lowering<'a> {
    fn new(context: &'a MlirContext, body: &'a mut Body, site: Site<'a>, target: Target) -> Self {
        Self {
            context,
            body,
            position: Position::End(Block::reserved_value()),
            location: site.owner.location,
            site,
            target,
            requests: Vec::new(),
            converted_types: FxHashMap::default(),
            stamps: FxHashMap::default(),
            replacements: Replacements::default(),
            error: None,
        }
    }

    /// A view of an operation of the body.
    #[inline]
    pub fn op(&self, op: Op) -> OpRef<'_> {
        self.context.op(self.body, op)
    }

    /// The type of a value of the body.
    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.body.ty(value)
    }

    /// Makes an operation at the current position.
    #[inline]
    pub fn insert(&mut self, draft: Draft) -> Op {
        let Self { context, position, location, .. } = *self;
        let mut builder = Builder { context, body: self.body, position, location };
        let op = builder.insert(draft);
        self.position = builder.position;
        op
    }

    /// Makes an operation at the current position, and gives its first result.
    #[inline]
    pub fn value(&mut self, draft: Draft) -> Value {
        let op = self.insert(draft);
        self.body.result(op)
    }

    /// Runs `build` at another position, and comes back.
    pub fn at<T>(&mut self, position: Position, build: impl FnOnce(&mut Self) -> T) -> T {
        let saved = std::mem::replace(&mut self.position, position);
        let built = build(self);
        self.position = saved;
        built
    }

    /// Ends the conversion with an error.
    pub fn fail<T>(&mut self, report: Report) -> Option<T> {
        self.error.get_or_insert(report);
        None
    }

    /// Checks that `op` may be lowered to several blocks, and ends the conversion if not.
    pub fn need_blocks(&mut self, op: Op) -> Lowered {
        blocks::check_room_for_blocks(self.op(op), self.site.owner.kind.info())
            .map_or_else(|it| self.fail(it), Some)
    }
}
