//! The names of values and blocks, as `mlir-opt` chooses them.
//!
//! A region is numbered after the whole of the region around it. In the custom form each region
//! starts where that one ended, so siblings share names; in the generic form no name comes twice.

use foldwright_ir::{Block, Body, BodyId, Region, Value};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::padded::write_prefix;
use crate::model::{Module, OpRef};
use crate::text::spelling::write_number;

type Word = SmallVec<[u8; 24]>;

/// The names that an operation asks for its results. Each starts a group that runs to the next.
#[derive(Default)]
pub struct ResultNames {
    wanted: Vec<(usize, usize)>,
    text: Vec<u8>,
}

impl ResultNames {
    /// Names a result; results must come in order. The caller may append to the text.
    #[inline]
    pub fn name(&mut self, result: usize, name: &str) -> &mut Vec<u8> {
        self.wanted.push((result, self.text.len()));
        self.text.extend_from_slice(name.as_bytes());
        &mut self.text
    }

    /// Gives one name to each of the first results.
    pub fn each(&mut self, names: &[&str]) {
        for (result, name) in names.iter().enumerate() {
            self.name(result, name);
        }
    }
}

/// Most names have at most this many bytes, and are copied as one word.
const SHORT: usize = 8;

#[derive(Clone, Copy, Default)]
struct Name {
    /// The text if it is short, and otherwise where it starts in `Names::long`.
    word: u64,
    length: u32,
    /// For the first result of a group, its size.
    group: u32,
}

/// The names in one body.
#[derive(Default)]
pub(super) struct Names {
    long: Vec<u8>,
    values: Vec<Name>,
    blocks: Vec<u32>,
}

impl Names {
    fn for_body(body: &Body) -> Self {
        let values = vec![Name::default(); body.value_capacity()];
        Self { long: Vec::new(), values, blocks: vec![0; body.block_capacity()] }
    }

    /// Appends the text of a use, with its `%`.
    #[inline(always)]
    pub fn write(&self, value: Value, out: &mut Vec<u8>) {
        let Name { word, length, .. } = self.values[value.as_u32() as usize];
        match length as usize {
            length @ 1..=SHORT => {
                let end = out.len() + length;
                out.extend_from_slice(&word.to_le_bytes());
                out.truncate(end);
            }
            0 => out.extend_from_slice(b"<<UNKNOWN SSA VALUE>>"),
            length => write_prefix(&self.long[word as usize..], length, out),
        }
    }

    /// The number of results in the group that `result` starts, or zero.
    #[inline]
    pub fn group_size(&self, result: Value) -> u32 {
        self.values[result.as_u32() as usize].group
    }

    pub fn block(&self, block: Block) -> u32 {
        self.blocks[block.as_u32() as usize]
    }

    /// As [`Self::set_group`], for a name that is a stem of up to three bytes and a number.
    #[inline(always)]
    fn set_numbered(&mut self, first: u32, size: u32, stem: &[u8], number: u32) {
        if size > 1 || number >= 10_000 {
            let name = [stem, itoa::Buffer::new().format(number).as_bytes()].concat();
            return self.set_group(first, size, &name);
        }
        let (mut word, mut length, mut rest) = (0, 0, number);
        while length == 0 || rest > 0 {
            (word, length, rest) =
                (word << 8 | u64::from(b'0' + (rest % 10) as u8), length + 1, rest / 10);
        }
        let word =
            stem.iter().rev().chain(b"%").fold(word, |word, &byte| word << 8 | u64::from(byte));
        self.values[first as usize] =
            Name { word, length: length + stem.len() as u32 + 1, group: 1 };
    }

    /// Names `size` consecutive values, with `#0` and so on if there are several.
    fn set_group(&mut self, first: u32, size: u32, name: &[u8]) {
        for member in 0..size {
            let start = self.long.len();
            self.long.push(b'%');
            self.long.extend_from_slice(name);
            if size > 1 {
                self.long.push(b'#');
                write_number(&mut self.long, member);
            }
            let (length, mut word) = (self.long.len() - start, start as u64);
            if length <= SHORT {
                word = self
                    .long
                    .drain(start..)
                    .rev()
                    .fold(0, |word, byte| word << 8 | u64::from(byte));
            }
            let group = if member == 0 { size } else { 0 };
            self.values[(first + member) as usize] = Name { word, length: length as u32, group };
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Counters {
    values: u32,
    arguments: u32,
    conflicts: u32,
    /// How many words the regions around have taken.
    words: usize,
}

/// Names the values of a body and of all that are nested in it.
pub(super) struct Namer<'a> {
    module: &'a Module,
    is_generic: bool,
    counters: Counters,
    taken: FxHashSet<Word>,
    taken_in_order: Vec<Word>,
    result_names: ResultNames,
}

impl<'a> Namer<'a> {
    pub fn new(module: &'a Module, is_generic: bool) -> Self {
        let (counters, taken, taken_in_order, result_names) = Default::default();
        Self { module, is_generic, counters, taken, taken_in_order, result_names }
    }

    /// Adds the names of `root` and of the bodies in it to `table`, but for those that `skip` picks.
    pub fn name_all(
        &mut self,
        root: BodyId,
        skip: impl Fn(BodyId) -> bool,
        table: &mut FxHashMap<BodyId, Names>,
    ) {
        let mut pending = vec![(root, Region::ROOT, Counters::default())];
        while let Some((id, region, outer)) = pending.pop() {
            if !self.is_generic {
                self.counters = outer;
                self.taken_in_order
                    .drain(outer.words..)
                    .for_each(|word| _ = self.taken.remove(&word));
            }
            let (body, siblings) = (self.module.body(id), pending.len());
            let names = table.entry(id).or_insert_with(|| Names::for_body(body));
            for (block, number) in body.region_blocks(region).zip(0..) {
                names.blocks[block.as_u32() as usize] = number;
                self.name_arguments(body.arguments(block), number == 0, names);
                for op in body.block_ops(block).map(|op| self.module.context.op(body, op)) {
                    self.name_results(op, names);
                    body.regions_of(op.op).for_each(|inner| pending.push((id, inner, outer)));
                    if let Some(inner) = op.nested_body().filter(|&inner| !skip(inner)) {
                        pending.push((inner, Region::ROOT, outer));
                    }
                }
            }
            self.counters.words = self.taken_in_order.len();
            pending[siblings..].iter_mut().for_each(|inner| inner.2 = self.counters);
        }
    }

    fn name_arguments(&mut self, arguments: &[Value], is_entry: bool, names: &mut Names) {
        let Counters { arguments: next_argument, values: next_value, .. } = &mut self.counters;
        let (stem, next): (&[u8], _) =
            if is_entry { (b"arg", next_argument) } else { (b"", next_value) };
        for argument in arguments {
            names.set_numbered(argument.as_u32(), 1, stem, *next);
            *next += 1;
        }
    }

    #[inline]
    fn name_results(&mut self, op: OpRef<'_>, names: &mut Names) {
        let Some(first) = op.body.first_result(op.op).map(Value::as_u32) else { return };
        let count = op.body.results(op.op).len();
        let mut unnamed = count;
        if let Some(ask) = op.info().result_names.filter(|_| !self.is_generic) {
            let mut asked = std::mem::take(&mut self.result_names);
            ask(op, &mut asked);
            for (index, &(result, start)) in asked.wanted.iter().enumerate() {
                let (next, end) =
                    asked.wanted.get(index + 1).copied().unwrap_or((count, asked.text.len()));
                let word = self.unique(&asked.text[start..end]);
                names.set_group(first + result as u32, (next - result) as u32, &word);
                unnamed = unnamed.min(result);
            }
            asked.wanted.clear();
            asked.text.clear();
            self.result_names = asked;
        }
        if unnamed > 0 {
            names.set_numbered(first, unnamed as u32, b"", self.counters.values);
            self.counters.values += 1;
        }
    }

    /// `wanted`, or that with a number after it if it is taken.
    fn unique(&mut self, wanted: &[u8]) -> Word {
        let mut word = Word::from_slice(wanted);
        while !self.taken.insert(Word::from_slice(&word)) {
            word.truncate(wanted.len());
            word.push(b'_');
            word.extend_from_slice(itoa::Buffer::new().format(self.counters.conflicts).as_bytes());
            self.counters.conflicts += 1;
        }
        self.taken_in_order.push(Word::from_slice(&word));
        word
    }
}
