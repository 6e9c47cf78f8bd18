//! Calls of `<string.h>` whose strings or lengths are constant.

use foldwright_ir::{Flags, Opcode, Type, Value};
use foldwright_num::IntPredicate;

use super::library::LibraryCall;
use crate::analysis::Library;

impl LibraryCall<'_, '_, '_> {
    pub(super) fn fold_strings(&mut self, function: Library) -> Option<Value> {
        match function {
            Library::Strlen => self.length(),
            Library::Strnlen => {
                let limit = self.number(1)?;
                let length = if limit == 0 { 0 } else { self.string(0)?.len() as u64 };
                Some(self.result(length.min(limit) as i64))
            }
            Library::Strcmp => self.compare_strings(Some(u64::MAX)),
            Library::Strncmp => self.compare_strings(self.number(2)),
            Library::Memcmp | Library::Bcmp => self.compare_memory(function),
            Library::Strcpy | Library::Stpcpy => self.copy_string(function),
            Library::Strchr | Library::Strrchr => self.find_in_string(function),
            Library::Memchr => self.find_in_memory(),
            _ => None,
        }
    }

    /// The first byte at an argument, as the call's type.
    fn first_byte(&mut self, index: usize) -> Value {
        let byte = self.load(self.arguments[index], Type::I8);
        self.editor.resize(byte, self.result_type(), false)
    }

    /// `strlen("abc") --> 3`, and `strlen(p) == 0 --> *p == 0`
    fn length(&mut self) -> Option<Value> {
        match self.string(0) {
            Some(text) => Some(self.result(text.len() as i64)),
            None => self.is_only_tested().then(|| self.first_byte(0)),
        }
    }

    fn difference_of_first_bytes(&mut self) -> Value {
        let [left, right] = [0, 1].map(|index| self.first_byte(index));
        self.editor.binary(Opcode::Sub, Flags::empty(), left, right)
    }

    /// `strcmp("a", "b") --> -1`, `strcmp(p, p) --> 0` and `strcmp(p, "") --> *p`
    fn compare_strings(&mut self, limit: Option<u64>) -> Option<Value> {
        if self.arguments[0] == self.arguments[1] || limit == Some(0) {
            return Some(self.result(0));
        }
        let limit = usize::try_from(limit?).unwrap_or(usize::MAX);
        match [0, 1].map(|index| self.string(index).map(|text| &text[..text.len().min(limit)])) {
            [Some(left), Some(right)] => Some(self.result(left.cmp(right) as i64)),
            [Some([]), _] | [_, Some([])] => Some(self.difference_of_first_bytes()),
            _ => (limit == 1).then(|| self.difference_of_first_bytes()),
        }
    }

    /// `memcmp("a", "b", 1) --> -1`, `memcmp(p, q, 4) == 0 --> *(i32*)p == *(i32*)q`, and
    /// otherwise `memcmp(p, q, n) == 0 --> bcmp(p, q, n) == 0`
    fn compare_memory(&mut self, function: Library) -> Option<Value> {
        let length = self.number(2);
        if self.arguments[0] == self.arguments[1] || length == Some(0) {
            return Some(self.result(0));
        }
        let constant = |index: usize| {
            self.scope
                .constant_bytes(self.editor.body, self.arguments[index])?
                .get(..usize::try_from(length?).ok()?)
        };
        if let [Some(left), Some(right)] = [0, 1].map(constant) {
            return Some(self.result(left.cmp(right) as i64));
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

    fn compare_as_integers(&mut self, length: u64) -> Option<Value> {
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

    /// `strcpy(p, "abc") --> memcpy(p, "abc", 4)`
    fn copy_string(&mut self, function: Library) -> Option<Value> {
        let length = self.string(1)?.len();
        let target = self.bulk(Opcode::MemCpy, self.arguments[1], self.size(length + 1));
        Some(if function == Library::Stpcpy {
            self.advanced(target, self.size(length))
        } else {
            target
        })
    }

    fn sought_byte(&self) -> Option<u8> {
        Some(self.scope.context.as_int(self.arguments[1])?.low_u64() as u8)
    }

    /// The address of a byte of the first argument, or null.
    fn found_at(&mut self, position: Option<usize>) -> Value {
        match position {
            Some(position) => self.advanced(self.arguments[0], self.size(position)),
            None => self.scope.context.zero(Type::PTR),
        }
    }

    /// `strchr("abc", 'b') --> "abc" + 1`, and `strchr(p, 0) --> p + strlen(p)`
    fn find_in_string(&mut self, function: Library) -> Option<Value> {
        let (pointer, byte) = (self.arguments[0], self.sought_byte()?);
        let position = match (self.string(0), byte) {
            (Some(text), 0) => Some(text.len()),
            (Some(text), _) if function == Library::Strchr => memchr::memchr(byte, text),
            (Some(text), _) => memchr::memrchr(byte, text),
            (None, 0) => {
                return self.call(Library::Strlen, &[pointer]).map(|it| self.advanced(pointer, it));
            }
            (None, _) => return None,
        };
        Some(self.found_at(position))
    }

    /// `memchr("abc", 'b', 3) --> "abc" + 1`, and `memchr(p, c, 0) --> null`
    fn find_in_memory(&mut self) -> Option<Value> {
        let length = usize::try_from(self.number(2)?).ok()?;
        if length == 0 {
            return Some(self.found_at(None));
        }
        let known = self.scope.constant_bytes(self.editor.body, self.arguments[0])?;
        let position = memchr::memchr(self.sought_byte()?, &known[..known.len().min(length)]);
        (position.is_some() || length <= known.len()).then(|| self.found_at(position))
    }
}
