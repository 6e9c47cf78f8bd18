//! `memchr`, `strchr`, `strstr` and their kin.

use foldwright_ir::{Flags, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Range};

use super::LibraryCall;
use super::lengths::span;
use crate::analysis::Library;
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

    /// `*p == c ? p : null`
    fn match_first_byte(&mut self) -> Value {
        let (first, sought) = (self.load(self.arguments[0], Type::I8), self.sought());
        let is_match = self.editor.compare(IntPredicate::Eq, first, sought);
        self.editor.select(is_match, self.arguments[0], self.null())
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
                Some(self.scope.module.constant_cast(Opcode::IntToPtr, self.size(1), Type::PTR))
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
            _ => self.find_in_constant(is_forward).or_else(|| {
                (is_forward && self.only_tests_start() && self.is_non_zero(2))
                    .then(|| self.match_first_byte())
            }),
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
        if matches.len() > MOST_COMPARISONS {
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
        let is_cheap = runs.len() <= MOST_COMPARISONS && members.len() <= u8::MAX.into();
        (is_cheap && self.number(2).is_some() && self.is_only_tested()).then_some(())?;
        let (sought, mut is_member) = (self.sought(), Value::FALSE);
        for run in runs {
            let [first, last] = [run[0], run[run.len() - 1]].map(|byte| Int::new(8, byte.into()));
            let is_within =
                builder(self.scope, self.editor).is_within(sought, &Range::inclusive(first, last));
            is_member = self.editor.binary(Opcode::Or, Flags::empty(), is_member, is_within);
        }
        let not_null = self.scope.module.constant_cast(Opcode::IntToPtr, self.size(1), Type::PTR);
        Some(self.editor.select(is_member, not_null, self.null()))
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
        Some(self.editor.select(starts_so, text, self.null()))
    }

    fn call_strchr(&mut self, byte: u8) -> Option<Value> {
        let code = self.scope.context.int_of(self.scope.c_int(), byte.into());
        self.call(Library::Strchr, &[self.arguments[0], code])
    }
}
