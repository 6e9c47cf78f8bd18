//! The printer. [`Printer`] is also what a dialect's own syntax is printed with.
//!
//! The functions of the outermost module are printed in parallel, each into a chunk of its own.

mod aliases;
mod excerpts;
mod names;
mod operations;
mod padded;
mod pieces;
mod render;
mod repeats;
mod resources;
mod template;

use std::cell::RefCell;
use std::mem::take;
use std::ops::Range;

use foldwright_ir::{BodyId, Symbol, Value};
use foldwright_rewrite::parallel::map_with_state;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::aliases::{Aliases, Visit};
pub use self::names::ResultNames;
use self::names::{Namer, Names};
use self::render::{Part, Renderer};
use crate::dialects::Builtin;
use crate::model::{MlirContext, Module, Nested, OpRef, Place, SignatureMap};

/// Prints an operation's custom form, from after its name or after one of its regions.
pub type PrintFn = fn(&mut Printer<'_>, OpRef<'_>) -> Print;

/// How far a [`PrintFn`] got.
#[derive(Clone, Copy)]
pub enum Print {
    /// To the end of the operation, but for its location.
    Done,
    /// To a region, which is to be printed before `then` is called.
    Region { index: usize, style: RegionStyle, then: PrintFn },
}

impl Print {
    /// Asks for region `index` to be printed, from its `{` to its `}`, and then to be resumed.
    pub fn region(index: usize, style: RegionStyle, then: PrintFn) -> Self {
        Self::Region { index, style, then }
    }
}

/// What is shown of a region's entry block.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// Its label, if it has arguments.
    pub arguments: bool,
    pub terminator: bool,
}

impl RegionStyle {
    /// Nothing is left out.
    pub const WHOLE: Self = Self { arguments: true, terminator: true };

    /// For a region whose arguments the operation has printed itself.
    pub const fn without_arguments(terminator: bool) -> Self {
        Self { arguments: false, terminator }
    }
}

/// How a module is printed.
#[derive(Clone, Copy, Default, Debug)]
pub struct PrintOptions<'a> {
    /// Every operation in the generic form.
    pub generic: bool,
    /// With no alias and no resource.
    pub local_scope: bool,
    /// With locations. This is the name and the text of the input, which they may point into.
    pub locations: Option<(&'a str, &'a [u8])>,
}

/// Turns offsets in the input into lines and columns.
struct Lines {
    file: Symbol,
    starts: Vec<usize>,
}

impl Lines {
    fn new(context: &MlirContext, file: &str, source: &[u8]) -> Self {
        let later = memchr::memchr_iter(b'\n', source).map(|newline| newline + 1);
        Self {
            file: context.symbol(file.as_bytes()),
            starts: std::iter::once(0).chain(later).collect(),
        }
    }

    fn line_and_column(&self, offset: usize) -> (u32, u32) {
        if Place::Input(offset) == Place::WHOLE_INPUT {
            return (0, 0);
        }
        let line = self.starts.partition_point(|&start| start <= offset);
        (line as u32, (offset - self.starts[line - 1] + 1) as u32)
    }
}

/// A type or an attribute whose text is put in later; see [`aliases`].
#[derive(Clone, Copy)]
struct Hole {
    offset: usize,
    part: Part,
    is_spelled_out: bool,
}

/// A stretch of the output.
#[derive(Clone, Default)]
struct Chunk {
    text: Vec<u8>,
    holes: Vec<Hole>,
    visits: Vec<Visit>,
}

impl Chunk {
    /// Gives up the contents with no spare room, and keeps the room for the next.
    fn take_exactly(&mut self) -> Self {
        /// A copy of more than this would raise the peak of memory.
        const MOST_COPIED: usize = 1 << 20;
        if self.text.len() > MOST_COPIED {
            return take(self);
        }
        let copy = self.clone();
        self.text.clear();
        self.holes.clear();
        self.visits.clear();
        copy
    }
}

/// Where in a chunk's text the name of a value stands.
type WrittenName = (Range<usize>, Value);

/// A place in the output, with the names of the values in scope.
pub struct Printer<'a> {
    pub context: &'a MlirContext,
    module: &'a Module,
    options: PrintOptions<'a>,
    lines: Option<&'a Lines>,

    chunk: Chunk,
    finished: Vec<Chunk>,
    /// The operations that other threads have printed, by their bodies.
    printed: FxHashMap<BodyId, Chunk>,
    renderer: Renderer<'a>,
    /// Nothing, for a part whose text must wait.
    known_texts: FxHashMap<Part, Option<Box<[u8]>>>,
    defers_visits: bool,
    forms: SignatureMap<repeats::Form>,
    /// While a form is being learnt, where the name of each value went.
    written_names: RefCell<Option<Vec<WrittenName>>>,

    body: BodyId,
    names: Names,
    waiting_names: FxHashMap<BodyId, Names>,
    depth: usize,
    default_dialect: &'static str,
    last_region: usize,
}

/// The text of a module that has passed the verifier, in pieces to be written one after another.
pub fn print_module(module: &Module, options: PrintOptions<'_>) -> Vec<Vec<u8>> {
    let lines = options.locations.map(|(file, source)| Lines::new(&module.context, file, source));
    let new_printer = || Printer::new(module, options, lines.as_ref());
    let (root, mut printer) = (module.root(), new_printer());
    // Otherwise the names in one function depend on what is outside it.
    if !options.generic && module.body(root.body).value_capacity() == 0 {
        let members: Vec<Nested> = module
            .body(root.body)
            .root_ops()
            .filter_map(|op| {
                let body = module.context.op(module.body(root.body), op).nested_body()?;
                Some(Nested { body, parent: root.body, op })
            })
            .collect();
        let print = |worker: &mut Printer<'_>, &member: &Nested| {
            (member.body, worker.print_alone(member, 1))
        };
        printer.printed = map_with_state(&members, new_printer, print).0.into_iter().collect();
    }
    let last = printer.print_alone(root, 0);
    printer.finished.push(last);
    assemble(module, options, printer.finished)
}

/// The text of one function, with no alias.
pub fn print_function(module: &Module, function: Nested) -> Vec<u8> {
    let options = PrintOptions { local_scope: true, ..PrintOptions::default() };
    let mut printer = Printer::new(module, options, None);
    let last = printer.print_alone(function, 0);
    printer.finished.push(last);
    assemble(module, options, printer.finished).concat()
}

impl<'a> Printer<'a> {
    fn new(module: &'a Module, options: PrintOptions<'a>, lines: Option<&'a Lines>) -> Self {
        Self {
            context: &module.context,
            module,
            options,
            lines,
            chunk: Chunk::default(),
            finished: Vec::new(),
            printed: FxHashMap::default(),
            renderer: Renderer::new(&module.context),
            known_texts: FxHashMap::default(),
            defers_visits: false,
            forms: SignatureMap::default(),
            written_names: RefCell::default(),
            body: Module::TOP,
            names: Names::default(),
            waiting_names: FxHashMap::default(),
            depth: 0,
            default_dialect: Builtin::NAME,
            last_region: 0,
        }
    }

    /// Prints an isolated operation that has no operand and no result, and gives the last chunk.
    fn print_alone(&mut self, nested: Nested, depth: usize) -> Chunk {
        self.waiting_names.clear();
        let is_printed = |body| self.printed.contains_key(&body);
        Namer::new(self.module, self.options.generic).name_all(
            nested.body,
            is_printed,
            &mut self.waiting_names,
        );
        (self.body, self.depth) = (nested.parent, depth);
        self.whole_operation(nested.op);
        self.chunk.take_exactly()
    }

    /// Takes the text of an operation, if another thread has printed it.
    #[inline]
    fn adopt_printed(&mut self, op: OpRef<'_>) -> bool {
        let Some(chunk) = op.nested_body().and_then(|body| self.printed.remove(&body)) else {
            return false;
        };
        self.finished.extend([take(&mut self.chunk), chunk]);
        true
    }
}

/// Fills the holes, and adds the aliases' definitions and the resources.
fn assemble(module: &Module, options: PrintOptions<'_>, chunks: Vec<Chunk>) -> Vec<Vec<u8>> {
    let visits = chunks.iter().filter(|_| !options.local_scope).flat_map(|chunk| &chunk.visits);
    let mut aliases = Aliases::new(&module.context, visits.copied());
    let mut pieces = vec![aliases.definitions(false)];
    let mut fill = |hole: &Hole| aliases.fill(hole.part, hole.is_spelled_out);
    let fillings: Vec<Vec<_>> =
        chunks.iter().map(|chunk| chunk.holes.iter().map(&mut fill).collect()).collect();
    let texts = &aliases.texts;
    pieces.par_extend(chunks.into_par_iter().zip(fillings).map(|(chunk, fillings)| {
        if fillings.is_empty() {
            return chunk.text;
        }
        let added: usize = fillings.iter().map(ExactSizeIterator::len).sum();
        let (mut filled, mut copied) = (Vec::with_capacity(chunk.text.len() + added), 0);
        for (hole, filling) in chunk.holes.iter().zip(fillings) {
            filled.extend_from_slice(&chunk.text[copied..hole.offset]);
            filled.extend_from_slice(&texts[filling]);
            copied = hole.offset;
        }
        filled.extend_from_slice(&chunk.text[copied..]);
        filled
    }));
    if !options.local_scope {
        pieces.push(aliases.definitions(true));
        pieces.push(resources::resource_section(module, &aliases.resources));
        pieces.push(b"\n".to_vec());
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces
}
