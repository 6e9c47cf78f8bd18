//! `strcmp`, `memcmp` and their kin.

use foldwright_ir::{Alignment, Flags, Opcode, Type, Value};
use foldwright_num::IntPredicate;

use super::LibraryCall;
use crate::analysis::Library;
use crate::module::AttributeKind;

impl LibraryCall<'_, '_, '_> {
    fn difference_of_first_bytes(&mut self) -> Value {
        let [left, right] = [0, 1].map(|index| {
            let byte = match self.tail(index).and_then(|tail| tail.bytes.first().copied()) {
                Some(byte) => self.byte(byte),
                None => self.load(self.arguments[index], Type::I8),
            };
            self.editor.resize(byte, self.result_type(), false)
        });
        self.editor.binary(Opcode::Sub, Flags::empty(), left, right)
    }

    /// The result of comparing bytes that first differ at `position`, within the call's limit.
    fn order_at(&mut self, position: usize, [left, right]: [u8; 2]) -> Value {
        let order = self.result(left.cmp(&right) as i64);
        let Some(&limit) = self.arguments.get(2) else { return order };
        let is_reached = self.editor.compare(IntPredicate::Ugt, limit, self.size(position));
        self.editor.select(is_reached, order, self.result(0))
    }

    /// `strcmp("a", "b") --> -1`, `strcmp(p, p) --> 0` and `strcmp(p, "") --> *p`
    pub(super) fn compare_strings(&mut self) -> Option<Value> {
        if self.arguments[0] == self.arguments[1] || self.number(2) == Some(0) {
            return Some(self.result(0));
        }
        let tails = [0, 1].map(|index| self.tail(index));
        let texts = tails.each_ref().map(|tail| tail.as_ref()?.text());
        if let [Some(left), Some(right)] = texts {
            let position = common_prefix(left, right);
            let bytes = [left, right].map(|text| text.get(position).copied().unwrap_or(0));
            return Some(self.order_at(position, bytes));
        }
        let limit = if self.arguments.len() == 2 { usize::MAX } else { self.number(2)? };
        if limit == 1 || texts.contains(&Some(&[])) {
            return Some(self.difference_of_first_bytes());
        }
        self.compare_strings_as_memory(limit)
    }

    /// `strcmp(p, "ab") --> memcmp(p, "ab", 3)`, where three bytes can be read at `p`
    fn compare_strings_as_memory(&mut self, limit: usize) -> Option<Value> {
        let lengths = [0, 1].map(|index| self.known_length(index));
        let bytes = (lengths.into_iter().flatten().min()? + 1).min(limit);
        // Bytes past a terminator may be uninitialized, which that sanitizer would report.
        let may_read_on = self.is_only_compared(self.result(0), |_| true)
            && !self.scope.function_has(AttributeKind::SanitizeMemory);
        let is_readable = |index: usize| {
            lengths[index].is_some()
                || may_read_on
                    && self.scope.is_dereferenceable(
                        self.editor.body,
                        self.arguments[index],
                        bytes as u64,
                        Alignment::ONE,
                    )
        };
        (is_readable(0) && is_readable(1)).then_some(())?;
        self.call(Library::Memcmp, &[self.arguments[0], self.arguments[1], self.size(bytes)])
    }

    /// `memcmp("a", "b", 1) --> -1`, `memcmp(p, q, 4) == 0 --> *(i32*)p == *(i32*)q`, and
    /// otherwise `memcmp(p, q, n) == 0 --> bcmp(p, q, n) == 0`
    pub(super) fn compare_memory(&mut self, function: Library) -> Option<Value> {
        let length = self.number(2);
        if self.arguments[0] == self.arguments[1] || length == Some(0) {
            return Some(self.result(0));
        }
        if let Some(order) = self.compare_constants(length) {
            return Some(order);
        }
        if length == Some(1) {
            return Some(self.difference_of_first_bytes());
        }
        self.is_only_tested().then_some(())?;
        let arguments = self.arguments.clone();
        (length.and_then(|length| self.compare_as_integers(length))).or_else(|| {
            (function == Library::Memcmp).then(|| self.call(Library::Bcmp, &arguments))?
        })
    }

    fn compare_constants(&mut self, length: Option<usize>) -> Option<Value> {
        let tails = [self.tail(0)?, self.tail(1)?];
        let position = common_prefix(&tails[0].bytes, &tails[1].bytes);
        if let [Some(&left), Some(&right)] = tails.each_ref().map(|tail| tail.bytes.get(position)) {
            return Some(self.order_at(position, [left, right]));
        }
        let ends_there = tails.iter().any(|tail| tail.is_whole && tail.bytes.len() == position);
        (ends_there || length.is_some_and(|length| length <= position)).then(|| self.result(0))
    }

    fn compare_as_integers(&mut self, length: usize) -> Option<Value> {
        let (scope, body) = (self.scope, &*self.editor.body);
        let ty = u32::try_from(length)
            .ok()?
            .checked_mul(8)
            .filter(|&it| scope.module.data_layout.is_legal_integer(it))
            .map(Type::int)?;
        let pointers = [self.arguments[0], self.arguments[1]];
        let is_cheap = |&pointer: &Value| {
            scope.known_alignment(body, pointer) >= scope.module.abi_alignment(ty)
                || scope.load_constant(body, pointer, ty).is_some()
        };
        pointers.iter().all(is_cheap).then(|| {
            let [left, right] = pointers.map(|it| {
                scope.load_constant(self.editor.body, it, ty).unwrap_or_else(|| self.load(it, ty))
            });
            let differ = self.editor.compare(IntPredicate::Ne, left, right);
            self.editor.resize(differ, self.result_type(), false)
        })
    }
}

fn common_prefix(left: &[u8], right: &[u8]) -> usize {
    left.iter().zip(right).take_while(|(left, right)| left == right).count()
}
