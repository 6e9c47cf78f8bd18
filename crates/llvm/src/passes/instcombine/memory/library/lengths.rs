//! `strlen` and its kin.

use foldwright_ir::{Flags, Opcode, Type, Value};
use foldwright_num::IntPredicate;

use super::LibraryCall;
use crate::analysis::Library;
use crate::passes::instcombine::memory::strides::Stride;

impl LibraryCall<'_, '_, '_> {
    /// `strlen("abc") --> 3`, `strnlen("abc", n) --> umin(n, 3)` and `strlen(p) == 0 --> *p == 0`
    pub(super) fn length(&mut self, function: Library) -> Option<Value> {
        let unit =
            if function == Library::Wcslen { self.scope.c_wide_character()? } else { Type::I8 };
        let (pointer, limit) = (self.arguments[0], self.arguments.get(1).copied());
        if self.number(1) == Some(0) {
            return Some(self.result(0));
        }
        if let Some(length) =
            self.constant_length(pointer, unit).or_else(|| self.chosen_length(unit))
        {
            let capped = |limit| self.editor.binary(Opcode::UMin, Flags::empty(), limit, length);
            return Some(limit.map_or(length, capped));
        }
        let reads_first = limit.is_none() || self.is_non_zero(1);
        let fits_result = unit.int_width() <= self.result_type().int_width();
        if reads_first && fits_result && self.is_only_tested() {
            let first = self.load(pointer, unit);
            return Some(self.editor.resize(first, self.result_type(), false));
        }
        if self.number(1) == Some(1) {
            let first = self.load(pointer, unit);
            let is_character = self.editor.compare(IntPredicate::Ne, first, self.byte(0));
            return Some(self.editor.resize(is_character, self.result_type(), false));
        }
        limit.is_none().then(|| self.length_from_offset(unit))?
    }

    /// How many characters of a constant string come before its end, and if nothing but the
    /// terminator comes after.
    fn measure(&self, pointer: Value, unit: Type) -> Option<(usize, bool)> {
        let tail = self.scope.constant_tail(self.editor.body, pointer)?;
        let mut characters = tail.bytes.chunks_exact(self.scope.module.store_size(unit)? as usize);
        let count = characters.len();
        let length = characters.position(|bytes| bytes.iter().all(|&byte| byte == 0));
        Some((
            length.or(tail.is_whole.then_some(count))?,
            tail.is_whole && length.is_some_and(|it| it + 1 == count),
        ))
    }

    fn constant_length(&self, pointer: Value, unit: Type) -> Option<Value> {
        Some(self.size(self.measure(pointer, unit)?.0))
    }

    /// `strlen(c ? "ab" : "xyz") --> c ? 2 : 3`
    fn chosen_length(&mut self, unit: Type) -> Option<Value> {
        let [condition, yes, no] =
            self.editor.facts().operands_of(self.arguments[0], Opcode::Select)?;
        let [yes, no] = [self.constant_length(yes, unit)?, self.constant_length(no, unit)?];
        Some(self.editor.select(condition, yes, no))
    }

    /// `strlen("abc" + i) --> 3 - i`
    fn length_from_offset(&mut self, unit: Type) -> Option<Value> {
        let step = Stride::of(self.scope, self.editor.body, self.arguments[0])?;
        (self.scope.module.store_size(unit)? == step.bytes).then_some(())?;
        let (length, is_last) = self.measure(step.base, unit)?;
        let fills_object = is_last
            && self.scope.module.global_at(step.base).is_some()
            && step.flags.contains(Flags::NUSW);
        let farthest = self.editor.facts().range(step.index, false).unsigned_max().to_u64();
        (fills_object || farthest.is_some_and(|it| it <= length as u64))
            .then(|| self.editor.binary(Opcode::Sub, Flags::empty(), self.size(length), step.index))
    }

    /// `strspn("aab", "a") --> 2` and `strcspn(p, "") --> strlen(p)`
    pub(super) fn span(&mut self, function: Library) -> Option<Value> {
        let tails = [0, 1].map(|index| self.tail(index));
        match tails.each_ref().map(|tail| tail.as_ref()?.text()) {
            [Some([]), _] => Some(self.size(0)),
            [Some(text), Some(set)] => {
                Some(self.size(span(text, set, function == Library::Strspn)))
            }
            [_, Some([])] if function == Library::Strspn => Some(self.size(0)),
            [_, Some([])] => self.call(Library::Strlen, &[self.arguments[0]]),
            _ => None,
        }
    }
}

/// How many bytes at the start of `text` are in `set`, or else are not.
pub(super) fn span(text: &[u8], set: &[u8], inside: bool) -> usize {
    let mut is_member = [false; 256];
    set.iter().for_each(|&byte| is_member[usize::from(byte)] = true);
    text.iter().take_while(|&&byte| is_member[usize::from(byte)] == inside).count()
}
