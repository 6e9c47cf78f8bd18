//! Follows the text of each operation through a pass, to show what each rewrite changed.

use cranelift_entity::{EntityRef, SecondaryMap};
use foldwright_ir::{Block, Body, Op, Region, Value};

use crate::Host;

/// The numbers that the values and blocks with no name had in the text when the pass began.
#[derive(Default)]
pub struct Numbers {
    values: SecondaryMap<Value, Option<u32>>,
    blocks: SecondaryMap<Block, Option<u32>>,
}

impl Numbers {
    /// The numbers that the text of `body` now has, if it is LLVM IR.
    pub fn of(body: &Body) -> Self {
        let (mut numbers, mut next) = (Self::default(), 0..);
        for op in body.walk(Region::ROOT) {
            let block = body.block_of(op);
            let is_first = body.first_op(block) == Some(op);
            let arguments = body.arguments(block).iter().copied().filter(|_| is_first);
            for value in arguments.filter(|&it| body.name(it).is_none()) {
                numbers.values[value] = next.next();
            }
            if is_first && body.block_name(block).is_none() {
                numbers.blocks[block] = next.next();
            }
            for value in body.results(op).filter(|&it| body.name(it).is_none()) {
                numbers.values[value] = next.next();
            }
        }
        numbers
    }

    /// The name of a value, without its `%`.
    pub fn value(&self, body: &Body, value: Value) -> String {
        spelled(body.name(value), self.values[value], value.index())
    }

    /// The name of a block, without its sigil.
    pub fn block(&self, body: &Body, block: Block) -> String {
        spelled(body.block_name(block), self.blocks[block], block.index())
    }
}

fn spelled(name: Option<&[u8]>, number: Option<u32>, index: usize) -> String {
    match (name, number) {
        (Some(name), _) => name.escape_ascii().to_string(),
        (None, Some(number)) => number.to_string(),
        (None, None) => format!("new{index}"),
    }
}

/// An operation's place in [program order](Body::program_order).
type Rank = (u64, u64);

pub(crate) struct Story {
    numbers: Numbers,
    /// The latest text of each operation that is placed, and its rank when it was last seen.
    lines: SecondaryMap<Op, Option<(String, Rank)>>,
}

impl Story {
    pub fn start(host: &dyn Host, body: &mut Body) -> Self {
        let mut story = Self { numbers: Numbers::of(body), lines: SecondaryMap::new() };
        for op in body.walk(Region::ROOT) {
            story.lines[op] = story.line(host, body, op);
        }
        body.swap_touched(Some(Vec::new()));
        story
    }

    fn line(&self, host: &dyn Host, body: &Body, op: Op) -> Option<(String, (u64, u64))> {
        body.is_placed(op).then(|| (host.spell(body, op, &self.numbers), body.program_order(op)))
    }

    /// The lines that have gone and come since the last call, each in program order.
    pub fn changes(&mut self, host: &dyn Host, body: &mut Body) -> [Vec<String>; 2] {
        let [mut before, mut after] = [Vec::new(), Vec::new()];
        for op in body.swap_touched(Some(Vec::new())).unwrap_or_default() {
            let new = self.line(host, body, op);
            let old = std::mem::replace(&mut self.lines[op], new.clone());
            if old.as_ref().map(|it| &it.0) != new.as_ref().map(|it| &it.0) {
                before.extend(old);
                after.extend(new);
            }
        }
        [before, after].map(|mut lines| {
            lines.sort_by(|one, other| (one.1, &one.0).cmp(&(other.1, &other.0)));
            lines.into_iter().map(|it| it.0).collect()
        })
    }
}
