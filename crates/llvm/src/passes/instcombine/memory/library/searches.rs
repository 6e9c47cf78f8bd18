//! `memchr`, `strchr`, `strstr` and their kin.

use foldwright_ir::{Flags, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};

use super::LibraryCall;
use super::lengths::span;
use crate::analysis::Library;
use crate::module::AttributeKind;
use crate::passes::instcombine::memory::builder;

/// A search among at most so many values, or ranges of them, is done by comparisons.
const MOST_COMPARISONS: usize = 2;

impl LibraryCall<'_, '_, '_> {
    /// The address of a byte of the first argument, or null.
    fn found_at(&mut self, position: Option<usize>) -> Value {
        position.map_or(self.null(), |position| self.address_at(position))
    }

    /// The second argument, as the byte that is looked for.
    fn sought(&mut self) -> Value {
        self.editor.resize(self.arguments[1], Type::I8, false)
    }

    /// Whether the result only tells if the match is at the very start.
    fn only_tests_start(&self) -> bool {
        self.is_only_compared(self.arguments[0], IntPredicate::is_equality)
            && !self.scope.is_null_valid(0)
    }

    fn is_first_byte_sought(&mut self) -> Value {
        let (first, sought) = (self.load(self.arguments[0], Type::I8), self.sought());
        self.editor.compare(IntPredicate::Eq, first, sought)
    }

    /// `*p == c ? p : null`
    fn match_first_byte(&mut self) -> Value {
        let is_match = self.is_first_byte_sought();
        match self.only_tests_start() {
            true => self.answer_tests(is_match),
            false => self.editor.select(is_match, self.arguments[0], self.null()),
        }
    }

    /// `memchr("ab", c, n) == "ab" --> n != 0 && c == 'a'`
    fn test_start_of_memory(&mut self) -> Option<Value> {
        let is_non_empty = self.is_non_zero(2);
        let is_readable = is_non_empty || self.tail(0).is_some_and(|tail| !tail.bytes.is_empty());
        (is_readable && self.only_tests_start()).then_some(())?;
        let is_match = self.is_first_byte_sought();
        let has_first = match is_non_empty {
            true => Value::TRUE,
            false => self.editor.compare(IntPredicate::Ne, self.arguments[2], self.size(0)),
        };
        let is_found = self.editor.select(has_first, is_match, Value::FALSE);
        Some(self.answer_tests(is_found))
    }

    /// `strchr("abc", 'b') --> "abc" + 1`, `strchr("abc", c) --> memchr("abc", c, 4)` and
    /// `strchr(p, 0) --> p + strlen(p)`
    pub(super) fn find_in_string(&mut self, function: Library) -> Option<Value> {
        let (pointer, tail, is_forward) =
            (self.arguments[0], self.tail(0), function == Library::Strchr);
        match (tail.as_ref().and_then(|tail| tail.text()), self.character(1)) {
            (Some(text), Some(0)) => Some(self.address_at(text.len())),
            (Some(text), Some(byte)) if is_forward => {
                Some(self.found_at(memchr::memchr(byte, text)))
            }
            (Some(text), Some(byte)) => Some(self.found_at(memchr::memrchr(byte, text))),
            (_, Some(0)) if self.is_only_tested() && !self.scope.is_null_valid(0) => {
                Some(self.answer_tests(Value::FALSE))
            }
            _ if is_forward && self.only_tests_start() => Some(self.match_first_byte()),
            (Some(text), None) => {
                let search = if is_forward { Library::Memchr } else { Library::Memrchr };
                self.call(search, &[pointer, self.arguments[1], self.size(text.len() + 1)])
            }
            (None, Some(0)) => {
                self.call(Library::Strlen, &[pointer]).map(|it| self.advanced(pointer, it))
            }
            (None, _) => None,
        }
    }

    /// `memchr("abc", 'b', n) --> n > 1 ? "abc" + 1 : null`, and `memchr(p, c, 0) --> null`
    pub(super) fn find_in_memory(&mut self, function: Library) -> Option<Value> {
        let is_forward = function == Library::Memchr;
        match self.number(2) {
            Some(0) => Some(self.null()),
            Some(1) => Some(self.match_first_byte()),
            _ => self
                .find_in_constant(is_forward)
                .or_else(|| is_forward.then(|| self.test_start_of_memory())?),
        }
    }

    fn find_in_constant(&mut self, is_forward: bool) -> Option<Value> {
        let (tail, length) = (self.tail(0)?, self.number(2));
        let bytes = &tail.bytes[..tail.bytes.len().min(length.unwrap_or(usize::MAX))];
        let sees_all = tail.is_whole || length == Some(bytes.len());
        let first = |byte| memchr::memchr(byte, bytes);
        let position = match self.character(1) {
            Some(byte) if is_forward && (sees_all || first(byte).is_some()) => first(byte),
            // With a length that varies, which match is the last is known only if there is one.
            Some(byte)
                if sees_all
                    && (length.is_some() || memchr::memrchr(byte, bytes) == first(byte)) =>
            {
                memchr::memrchr(byte, bytes)
            }
            None if sees_all && (is_forward || length.is_some() || bytes.is_empty()) => {
                return self.find_unknown_byte(bytes, is_forward);
            }
            _ => return None,
        };
        let found = self.found_at(position);
        let Some(position) = position else { return Some(found) };
        let is_too_short =
            self.editor.compare(IntPredicate::Ule, self.arguments[2], self.size(position));
        Some(self.editor.select(is_too_short, self.null(), found))
    }

    /// `memchr("aab", c, 3) --> c == 'a' ? "aab" : c == 'b' ? "aab" + 2 : null`
    fn find_unknown_byte(&mut self, bytes: &[u8], is_forward: bool) -> Option<Value> {
        let mut positions = [None; 256];
        for (position, &byte) in bytes.iter().enumerate() {
            let kept = &mut positions[usize::from(byte)];
            *kept = kept.filter(|_| is_forward).or(Some(position));
        }
        let mut matches: Vec<(usize, u8)> =
            (0..=u8::MAX).filter_map(|byte| Some((positions[usize::from(byte)]?, byte))).collect();
        if matches.len() > MOST_COMPARISONS || self.number(2).is_some() && self.is_only_tested() {
            let members: Vec<u8> = matches.iter().map(|found| found.1).collect();
            return self.test_membership(&members);
        }
        matches.sort_unstable();
        let (sought, mut result) = (self.sought(), self.null());
        for &(position, byte) in matches.iter().rev() {
            let mut is_match = self.editor.compare(IntPredicate::Eq, sought, self.byte(byte));
            if self.number(2).is_none() {
                let is_reached =
                    self.editor.compare(IntPredicate::Ugt, self.arguments[2], self.size(position));
                is_match = self.editor.binary(Opcode::And, Flags::empty(), is_reached, is_match);
            }
            let found = self.address_at(position);
            result = self.editor.select(is_match, found, result);
        }
        Some(result)
    }

    /// `memchr("0123", c, 4) != null --> c - '0' < 4`. The members are sorted.
    fn test_membership(&mut self, members: &[u8]) -> Option<Value> {
        let runs: Vec<&[u8]> = members.chunk_by(|&byte, &next| next - byte == 1).collect();
        let is_short = members.len() <= MOST_COMPARISONS
            || ![AttributeKind::OptSize, AttributeKind::MinSize]
                .iter()
                .any(|&it| self.scope.function_has(it));
        (is_short && self.number(2).is_some() && self.is_only_tested()).then_some(())?;
        let is_member = if runs.len() <= MOST_COMPARISONS {
            let sought = self.sought();
            runs.iter().fold(Value::FALSE, |is_member, run| {
                let [first, last] =
                    [run[0], run[run.len() - 1]].map(|byte| Int::new(8, byte.into()));
                let is_within = builder(self.scope, self.editor)
                    .is_within(sought, &Range::inclusive(first, last));
                self.editor.binary(Opcode::Or, Flags::empty(), is_member, is_within)
            })
        } else {
            self.test_bit(members)?
        };
        let is_missing = self.editor.not(is_member);
        Some(self.answer_tests(is_missing))
    }

    /// `c < 16 && 1 << c & 0b10010010`, if a register has a bit for each member
    fn test_bit(&mut self, members: &[u8]) -> Option<Value> {
        let width = (u32::from(*members.last()?) + 1).max(8).next_power_of_two();
        (Some(width) <= self.scope.module.data_layout.largest_legal_integer()).then_some(())?;
        let bits =
            members.iter().fold(Int::zero(width), |bits, &it| bits.with_bit(it.into(), true));
        let (sought, ty) = (self.sought(), Type::int(width));
        let number = |number: u32| self.scope.context.int_of(ty, number.into());
        let place = self.editor.resize(sought, ty, false);
        let has_bit = self.editor.compare(IntPredicate::Ult, place, number(width));
        let bit = self.editor.binary(Opcode::Shl, Flags::empty(), number(1), place);
        let found = self.editor.binary_with(Opcode::And, bit, bits);
        let is_set = self.editor.compare(IntPredicate::Ne, found, number(0));
        Some(self.editor.select(has_bit, is_set, Value::FALSE))
    }

    /// `strpbrk("abc", "cb") --> "abc" + 1` and `strpbrk(p, "a") --> strchr(p, 'a')`
    pub(super) fn find_any(&mut self) -> Option<Value> {
        let tails = [0, 1].map(|index| self.tail(index));
        match tails.each_ref().map(|tail| tail.as_ref()?.text()) {
            [Some([]), _] | [_, Some([])] => Some(self.null()),
            [Some(text), Some(set)] => {
                Some(self.found_at(Some(span(text, set, false)).filter(|&it| it < text.len())))
            }
            [_, Some(&[byte])] => self.call_strchr(byte),
            _ => None,
        }
    }

    /// `strstr("abc", "bc") --> "abc" + 1`, `strstr(p, "") --> p` and `strstr(p, "a") --> strchr(p, 'a')`
    pub(super) fn find_substring(&mut self) -> Option<Value> {
        let tails = [0, 1].map(|index| self.tail(index));
        match tails.each_ref().map(|tail| tail.as_ref()?.text()) {
            _ if self.arguments[0] == self.arguments[1] => Some(self.arguments[0]),
            [_, Some([])] => Some(self.arguments[0]),
            [Some(text), Some(part)] => Some(self.found_at(memchr::memmem::find(text, part))),
            [_, Some(&[byte])] => self.call_strchr(byte),
            _ => self.test_prefix(),
        }
    }

    /// `strstr(p, q) == p --> strncmp(p, q, strlen(q)) == 0`
    fn test_prefix(&mut self) -> Option<Value> {
        let [text, prefix] = [self.arguments[0], self.arguments[1]];
        (self.only_tests_start() && !self.is_unused() && self.scope.may_call(Library::Strncmp))
            .then_some(())?;
        let length = self.call(Library::Strlen, &[prefix])?;
        let order = self.call(Library::Strncmp, &[text, prefix, length])?;
        let starts_so = self.editor.compare(
            IntPredicate::Eq,
            order,
            self.scope.context.zero(self.scope.c_int()),
        );
        Some(self.answer_tests(starts_so))
    }

    fn call_strchr(&mut self, byte: u8) -> Option<Value> {
        let code = self.scope.context.int_of(self.scope.c_int(), byte.into());
        self.call(Library::Strchr, &[self.arguments[0], code])
    }
}
