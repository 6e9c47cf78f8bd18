//! The reader. [`Parser`] is also what a dialect's own syntax is read with.

mod ahead;
mod attributes;
mod elements;
mod foreign;
mod limits;
mod llvm_types;
mod locations;
mod nested;
mod operations;
mod outline;
mod regions;
mod repeats;
mod resources;
mod scopes;
mod subscripts;
mod template;
mod tokens;
mod types;
mod values;

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};

use foldwright_ir::{Body, BodyId, Diagnostic, Region, Type};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::foreign::Alias;
use self::operations::Pending;
use self::regions::{Insertion, Waiting};
pub use self::values::{Argument, Operand, Operands};
use self::values::{Mark, Unit};
use crate::dialects::{Builtin, OpKind};
use crate::model::{Attr, Draft, MlirContext, Module, Place, Resource};

/// The result of reading something. The error is boxed to keep the common case small.
pub type Parsed<T> = Result<T, Box<Diagnostic>>;

/// Reads an operation's custom form, from after its name or after one of its regions.
pub type ParseFn = fn(&mut Parser<'_>) -> Parsed<Parse>;

/// How far a [`ParseFn`] got.
#[derive(Clone, Copy)]
pub enum Parse {
    /// To the end of the operation, but for its location.
    Done,
    /// Into a region; only [`Parser::region`] says this.
    InRegion,
}

/// What the reader accepts.
#[derive(Clone, Copy, Default, Debug)]
pub struct ReadOptions {
    /// Whether a dialect that `mlir-opt` lacks may be named.
    pub allow_unregistered_dialects: bool,
    /// Whether the module will be printed with no alias, so that the limit on their expansion counts all.
    pub expands_aliases: bool,
}

/// A place in the text, and all that has been read up to there.
pub struct Parser<'a> {
    pub context: &'a MlirContext,
    source: &'a [u8],
    at: usize,
    options: ReadOptions,

    /// By their names, with the `#` or `!`.
    aliases: Cow<'a, FxHashMap<&'a [u8], Alias>>,
    /// The written-out length of the aliases that the operations, or the alias being defined, use.
    expanded: usize,
    /// How many more bytes may go to what takes much more room than its text, as a very wide number does.
    allowance: usize,
    known_types: FxHashMap<&'a [u8], Type>,
    known_subscripts: FxHashMap<&'a [u8], subscripts::Subscripts>,
    /// What each `distinct[id]` refers to.
    distinct: FxHashMap<u64, Attr>,
    has_forward_locations: bool,
    resources: Vec<Resource>,

    op: Box<Pending>,
    spare_ops: SmallVec<[Box<Pending>; 4]>,
    groups: template::Groups,
    outline: Box<outline::Outline>,
    log: repeats::Log,
    records: repeats::Records,
    place: Insertion,
    waiting: Vec<Waiting>,
    unit: Unit<'a>,
    outer_units: Vec<Unit<'a>>,
    /// A guess at the size of the next body.
    expected_ops: usize,

    next_body: &'a AtomicU32,
    bodies: Vec<(BodyId, Box<Body>)>,
    /// The last in the text comes first.
    #[expect(clippy::vec_box, reason = "each is large, and is freed as soon as it is adopted")]
    ahead: Vec<Box<ahead::ReadAhead>>,
}

/// Reads the text of `source` from `start` on, and wraps it in a module unless it is one. Offsets
/// count from the start of `source`. The result has not been verified.
pub fn read_module(source: &[u8], start: usize, options: ReadOptions) -> Parsed<Module> {
    if source[start..].starts_with(b"ML\xEFR") {
        let error = Diagnostic::error(start, "this is MLIR bytecode, and only text can be read");
        return Err(error
            .with_note("turn it into text first: mlir-opt file.mlirbc -o file.mlir")
            .into());
    }
    if source.len() >= Place::INPUT_LIMIT {
        return Err(Diagnostic::error(0, "the input is larger than the limit of 2 GiB").into());
    }
    let (context, next_body) = (MlirContext::default(), AtomicU32::new(Module::TOP.index() + 1));
    let mut parser = Parser::new(source, &context, options, &next_body, Cow::default());
    // The parsers that read ahead have none, and leave such text to this one.
    parser.allowance = parser.size_limit();
    parser.seek(start);
    parser.top_level()?;
    parser.ahead = Vec::new();
    let bodies = parser.body_table()?;
    let resources = std::mem::take(&mut parser.resources);
    drop(parser);
    Ok(Module { context, bodies, resources })
}

impl<'a> Parser<'a> {
    fn new(
        source: &'a [u8],
        context: &'a MlirContext,
        options: ReadOptions,
        next_body: &'a AtomicU32,
        aliases: Cow<'a, FxHashMap<&'a [u8], Alias>>,
    ) -> Self {
        Self {
            context,
            source,
            at: 0,
            options,
            aliases,
            expanded: 0,
            allowance: 0,
            known_types: FxHashMap::default(),
            known_subscripts: FxHashMap::default(),
            distinct: FxHashMap::default(),
            has_forward_locations: false,
            resources: Vec::new(),
            op: Pending::new(),
            spare_ops: SmallVec::new(),
            groups: template::Groups::default(),
            outline: outline::Outline::new(),
            log: repeats::Log::default(),
            records: repeats::Records::default(),
            place: Insertion { region: Region::ROOT, default_dialect: Builtin::NAME },
            waiting: Vec::new(),
            unit: Unit::new(context.new_body(0)),
            outer_units: Vec::new(),
            expected_ops: 0,
            next_body,
            bodies: Vec::new(),
            ahead: Vec::new(),
        }
    }

    fn top_level(&mut self) -> Parsed<()> {
        let mut has_read_ahead = false;
        while !self.is_at_end() {
            match self.peek() {
                b'#' | b'!' => self.define_alias()?,
                b'{' if self.sees("{-#") => self.resource_sections()?,
                _ => {
                    if !std::mem::replace(&mut has_read_ahead, true) {
                        self.read_ahead();
                    }
                    let start = self.at;
                    if !self.adopt_read_ahead() {
                        self.whole_operation()?;
                    }
                    self.check_expansion(start)?;
                }
            }
        }
        self.close_scope(Mark::default())?;
        self.check_all_defined()
    }

    fn keep_body(&mut self, body: Body) -> BodyId {
        let id = BodyId::new(self.next_body.fetch_add(1, Ordering::Relaxed));
        self.bodies.push((id, Box::new(body)));
        id
    }

    /// Puts the bodies in their places, with a lone module in the top one.
    fn body_table(&mut self) -> Parsed<Vec<Body>> {
        let (context, block) = (self.context, self.current_block());
        let body = &self.unit.body;
        let only = body.first_op(block).filter(|&first| body.next_op(first).is_none());
        if only.is_none_or(|op| OpKind::of(body, op) != Builtin::Module) {
            let inner = std::mem::replace(&mut self.unit.body, context.new_body(1));
            let draft = Draft::new(Builtin::Module, &[], &[]).body(self.keep_body(inner));
            let module = context.create(&mut self.unit.body, &draft, Place::WHOLE_INPUT.location());
            self.append(module);
        }
        let count = self.next_body.load(Ordering::Relaxed) as usize;
        let mut table: Vec<Option<Box<Body>>> =
            std::iter::repeat_with(|| None).take(count).collect();
        let top =
            (Module::TOP, Box::new(std::mem::replace(&mut self.unit.body, context.new_body(0))));
        for (id, mut body) in std::mem::take(&mut self.bodies).into_iter().chain([top]) {
            if self.has_forward_locations {
                self.resolve_forward_locations(&mut body)?;
            }
            table[id.index() as usize] = Some(body);
        }
        Ok(table
            .into_iter()
            .map(|body| body.map_or_else(|| context.new_body(0), |it| *it))
            .collect())
    }
}
