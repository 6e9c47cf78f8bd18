//! The spelling of each value and block of one function.

use cranelift_entity::EntityRef;
use foldwright_ir::{Block, Body, Value};

use super::printer::write_name;
use crate::module::local_names::TakenNames;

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
        let (mut word, mut length, mut rest) = (0u128, 1, number);
        while length == 1 || rest > 0 {
            (word, length, rest) =
                (word << 8 | u128::from(b'0' + (rest % 10) as u8), length + 1, rest / 10);
        }
        let text = (word << 8 | u128::from(b'%')).to_le_bytes();
        let bytes = *text.first_chunk().expect("a number has at most ten digits");
        Self { bytes, length }
    }
}

#[derive(Default)]
pub(super) struct Locals {
    values: Vec<Spelling>,
    blocks: Vec<Spelling>,
    long: Vec<u8>,
    next_number: u32,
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
        let mut taken = TakenNames::originals(body);
        for block in body.blocks() {
            for &argument in body.arguments(block) {
                self.assign_value(body, argument, &mut taken);
            }
            self.blocks[block.index()] = match taken.of_block(body, block) {
                None => self.next_numbered(),
                Some(name) => self.named(&name),
            };
            for result in body.block_ops(block).filter_map(|op| body.first_result(op)) {
                self.assign_value(body, result, &mut taken);
            }
        }
    }

    #[inline(always)]
    fn assign_value<'body>(
        &mut self,
        body: &'body Body,
        value: Value,
        taken: &mut TakenNames<'body>,
    ) {
        self.values[value.index()] = match taken.of_value(body, value) {
            None => self.next_numbered(),
            Some(name) => self.named(&name),
        };
    }

    #[inline(always)]
    fn next_numbered(&mut self) -> Spelling {
        self.next_number += 1;
        Spelling::numbered(self.next_number - 1)
    }

    fn named(&mut self, name: &[u8]) -> Spelling {
        let start = self.long.len();
        self.long.push(b'%');
        write_name(&mut self.long, name);
        self.spelled_from(start)
    }

    /// Spells one value as `%` and `text`.
    pub fn spell_value(&mut self, value: Value, text: &str) {
        self.values.resize(self.values.len().max(value.index() + 1), Spelling::DANGLING);
        self.values[value.index()] = self.verbatim(text);
    }

    /// Spells one block as `%` and `text`.
    pub fn spell_block(&mut self, block: Block, text: &str) {
        self.blocks.resize(self.blocks.len().max(block.index() + 1), Spelling::DANGLING);
        self.blocks[block.index()] = self.verbatim(text);
    }

    fn verbatim(&mut self, text: &str) -> Spelling {
        let start = self.long.len();
        self.long.extend([b'%'].iter().chain(text.as_bytes()));
        self.spelled_from(start)
    }

    /// The spelling that `long` ends in.
    fn spelled_from(&mut self, start: usize) -> Spelling {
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
