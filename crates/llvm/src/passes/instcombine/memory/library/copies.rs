//! `memcpy`, `strcpy`, `strcat` and their kin.

use foldwright_ir::{Opcode, Type, Value};
use foldwright_num::IntPredicate;

use super::LibraryCall;
use crate::analysis::Library;

/// The most bytes that are written by one store of an integer.
const WIDEST_STORE: usize = 8;

impl LibraryCall<'_, '_, '_> {
    /// `memcpy(p, q, n) --> llvm.memcpy(p, q, n), p`
    pub(super) fn as_intrinsic(&mut self, function: Library) -> Value {
        let [first, second, length] = [0, 1, 2].map(|index| self.arguments[index]);
        match function {
            Library::Memmove => self.bulk(Opcode::MemMove, [first, second, length]),
            Library::Bcopy => self.bulk(Opcode::MemMove, [second, first, length]),
            Library::Memset => {
                let byte = self.editor.resize(second, Type::I8, false);
                self.bulk(Opcode::MemSet, [first, byte, length]);
            }
            _ => self.bulk(Opcode::MemCpy, [first, second, length]),
        }
        if function == Library::Mempcpy { self.advanced(first, length) } else { first }
    }

    /// `memccpy(p, "abc", 'b', 9) --> memcpy(p, "abc", 2), p + 2`
    pub(super) fn copy_up_to_byte(&mut self) -> Option<Value> {
        let limit = self.number(3)?;
        if limit == 0 {
            return Some(self.null());
        }
        let tail = self.tail(1)?;
        let end = memchr::memchr(self.character(2)?, &tail.bytes)
            .map(|it| it + 1)
            .filter(|&it| it <= limit);
        self.copy_from(self.arguments[1], end.or((limit <= tail.bytes.len()).then_some(limit))?);
        Some(end.map_or(self.null(), |end| self.address_at(end)))
    }

    /// `strcpy(p, "abc") --> memcpy(p, "abc", 4)`, and `stpcpy` whose result is unused `--> strcpy`
    pub(super) fn copy_string(&mut self, function: Library) -> Option<Value> {
        let [target, source] = [self.arguments[0], self.arguments[1]];
        let gives_end = function == Library::Stpcpy;
        match self.known_length(1) {
            Some(length) => {
                self.copy_from(source, length + 1);
                Some(self.address_at(if gives_end { length } else { 0 }))
            }
            None if gives_end && self.is_unused() => self.call(Library::Strcpy, &[target, source]),
            None if target != source => None,
            None if gives_end => {
                self.call(Library::Strlen, &[source]).map(|it| self.advanced(target, it))
            }
            None => Some(target),
        }
    }

    /// `strncpy(p, "abc", 2) --> memcpy(p, "abc", 2)` and `strncpy(p, "", n) --> memset(p, 0, n)`
    pub(super) fn copy_padded(&mut self, function: Library) -> Option<Value> {
        let [target, source, limit] = [0, 1, 2].map(|index| self.arguments[index]);
        let (gives_end, tail) = (function == Library::Stpncpy, self.tail(1));
        let copied = match (tail.as_ref().and_then(|tail| tail.text()), self.number(2)) {
            (_, Some(0)) => 0,
            (Some([]), _) => {
                self.bulk(Opcode::MemSet, [target, self.byte(0), limit]);
                0
            }
            (Some(text), Some(limit)) => {
                self.write_padded(text, limit);
                text.len().min(limit)
            }
            (None, Some(1)) => {
                let first = self.load(source, Type::I8);
                self.store_at(0, first);
                let is_character = self.editor.compare(IntPredicate::Ne, first, self.byte(0));
                let next = self.address_at(usize::from(gives_end));
                return Some(self.editor.select(is_character, next, target));
            }
            _ => return None,
        };
        Some(self.address_at(if gives_end { copied } else { 0 }))
    }

    /// Writes `size` bytes: those of `text`, which the second argument holds, and then zeros.
    fn write_padded(&mut self, text: &[u8], size: usize) {
        if size <= text.len() + 1 {
            self.annotate_string(1);
            return self.copy_from(self.arguments[1], size);
        }
        let as_number = (size.is_power_of_two() && size <= WIDEST_STORE).then(|| {
            let mut bytes = text.to_vec();
            bytes.resize(size, 0);
            self.scope.constant_of_bytes(&bytes, Type::int(8 * size as u32))
        });
        if let Some(number) = as_number.flatten() {
            return self.store_at(0, number);
        }
        self.copy_from(self.arguments[1], text.len());
        let padding = self.address_at(text.len());
        self.bulk(Opcode::MemSet, [padding, self.byte(0), self.size(size - text.len())]);
    }

    /// Writes as much of a string of `length` bytes, and its terminator, as fits in `room` bytes.
    pub(super) fn write_truncated(&mut self, source: Value, length: usize, room: usize) {
        if length < room {
            self.copy_from(source, length + 1);
        } else if room > 0 {
            self.copy_from(source, room - 1);
            self.store_at(room - 1, self.byte(0));
        }
    }

    /// `strlcpy(p, "abc", 3) --> memcpy(p, "abc", 2); p[2] = 0; 3`
    pub(super) fn copy_truncated(&mut self) -> Option<Value> {
        let (source, room) = (self.arguments[1], self.number(2)?);
        if let Some(length) = self.known_length(1) {
            self.write_truncated(source, length, room);
            return Some(self.size(length));
        }
        (room <= 1 && self.scope.may_call(Library::Strlen)).then_some(())?;
        self.write_truncated(source, room, room);
        self.call(Library::Strlen, &[source])
    }

    /// `strcat(p, "abc") --> memcpy(p + strlen(p), "abc", 4)`
    pub(super) fn append(&mut self) -> Option<Value> {
        let [target, source] = [self.arguments[0], self.arguments[1]];
        if self.number(2) == Some(0) {
            return Some(target);
        }
        let length = self.tail(1)?.string()?.len();
        if length > 0 {
            (self.arguments.len() == 2 || self.number(2)? >= length).then_some(())?;
            let start = self.call(Library::Strlen, &[target])?;
            let end = self.advanced(target, start);
            self.bulk(Opcode::MemCpy, [end, source, self.size(length + 1)]);
        }
        Some(target)
    }

    /// `strndup("abc", 9) --> strdup("abc")`
    pub(super) fn duplicate_whole(&mut self) -> Option<Value> {
        (self.tail(0)?.string()?.len() <= self.number(1)?).then_some(())?;
        self.call(Library::Strdup, &[self.arguments[0]])
    }
}
