//! The spelling of each value and block of one function.

use cranelift_entity::EntityRef;
use foldwright_ir::{Block, Body, Value};
use rustc_hash::FxHashMap;

use super::printer::write_name;

/// `%name` or `%N`. Most are short enough to be copied as one word.
#[derive(Clone, Copy)]
struct Spelling {
    /// The text if it fits, and otherwise where it starts in `Locals::long`.
    bytes: [u8; SHORT],
    length: u32,
}

const SHORT: usize = 12;

impl Spelling {
    /// What a value or block that is in no block or function is shown as.
    const DANGLING: Self = Self { bytes: *b"<badref>    ", length: 8 };

    #[inline(always)]
    fn numbered(number: u32) -> Self {
        let length = number.checked_ilog10().unwrap_or(0) + 2;
        let (mut bytes, mut rest) = ([b'%'; SHORT], number);
        for digit in bytes[1..length as usize].iter_mut().rev() {
            *digit = b'0' + (rest % 10) as u8;
            rest /= 10;
        }
        Self { bytes, length }
    }
}

#[derive(Default)]
pub(super) struct Locals {
    values: Vec<Spelling>,
    blocks: Vec<Spelling>,
    long: Vec<u8>,
    next_number: u32,
    /// If passes have derived names: each name in use, with the last suffix tried on it.
    taken: FxHashMap<Vec<u8>, u32>,
}

impl Locals {
    /// Names and numbers all that `body` defines.
    pub fn assign(&mut self, body: &Body) {
        self.values.clear();
        self.values.resize(body.value_capacity(), Spelling::DANGLING);
        self.blocks.clear();
        self.blocks.resize(body.block_capacity(), Spelling::DANGLING);
        self.long.clear();
        self.next_number = 0;
        if body.has_derived_names() {
            self.taken = original_names(body).map(|name| (name.to_vec(), 0)).collect();
        }
        for block in body.blocks() {
            body.arguments(block).iter().for_each(|&argument| self.assign_value(body, argument));
            self.blocks[block.index()] =
                self.spell(body.block_name(block), || body.is_block_name_derived(block));
            for result in body.block_ops(block).filter_map(|op| body.first_result(op)) {
                self.assign_value(body, result);
            }
        }
    }

    #[inline(always)]
    fn assign_value(&mut self, body: &Body, value: Value) {
        self.values[value.index()] = self.spell(body.name(value), || body.is_name_derived(value));
    }

    #[inline(always)]
    fn spell(&mut self, name: Option<&[u8]>, is_derived: impl FnOnce() -> bool) -> Spelling {
        match name {
            None => {
                self.next_number += 1;
                Spelling::numbered(self.next_number - 1)
            }
            Some(name) if is_derived() => {
                let name = self.unused_name(name);
                self.named(&name)
            }
            Some(name) => self.named(name),
        }
    }

    /// `stem`, with a number after it if that is needed to tell it from the names in use.
    fn unused_name(&mut self, stem: &[u8]) -> Vec<u8> {
        let mut name = stem.to_vec();
        if let Some(mut suffix) = self.taken.get(stem).copied() {
            while self.taken.contains_key(&name) {
                suffix += 1;
                name = [stem, itoa::Buffer::new().format(suffix).as_bytes()].concat();
            }
            self.taken.insert(stem.to_vec(), suffix);
        }
        self.taken.insert(name.clone(), 0);
        name
    }

    fn named(&mut self, name: &[u8]) -> Spelling {
        let start = self.long.len();
        self.long.push(b'%');
        write_name(&mut self.long, name);
        let (mut bytes, length) = ([0; SHORT], self.long.len() - start);
        if length <= SHORT {
            bytes[..length].copy_from_slice(&self.long[start..]);
            self.long.truncate(start);
        } else {
            bytes[..size_of::<usize>()].copy_from_slice(&start.to_le_bytes());
        }
        Spelling { bytes, length: length as u32 }
    }

    #[inline(always)]
    fn write(&self, out: &mut Vec<u8>, spelling: &Spelling) {
        let length = spelling.length as usize;
        if length <= SHORT {
            let end = out.len() + length;
            out.extend_from_slice(&spelling.bytes);
            out.truncate(end);
        } else if let Some(start) = spelling.bytes.first_chunk() {
            out.extend_from_slice(&self.long[usize::from_le_bytes(*start)..][..length]);
        }
    }

    #[inline(always)]
    pub fn write_value(&self, out: &mut Vec<u8>, value: Value) {
        self.write(out, self.values.get(value.index()).unwrap_or(&Spelling::DANGLING));
    }

    #[inline(always)]
    pub fn write_block(&self, out: &mut Vec<u8>, block: Block) {
        self.write(out, &self.blocks[block.index()]);
    }
}

/// The names in a body that no pass derived, which all differ.
fn original_names(body: &Body) -> impl Iterator<Item = &[u8]> {
    let results = body.root_ops().filter_map(|op| body.first_result(op));
    let values = body.arguments(body.entry()).iter().copied().chain(results);
    let values = values.filter(|&value| !body.is_name_derived(value)).map(|value| body.name(value));
    let blocks = body.blocks().filter(|&block| !body.is_block_name_derived(block));
    values.chain(blocks.map(|block| body.block_name(block))).flatten()
}
