//! Calls of `printf` and its kin whose format leaves nothing to format.

use foldwright_ir::{Flags, Opcode, Type, Value};

use super::LibraryCall;
use crate::analysis::Library;
use crate::module::AttributeKind;

/// All that a call writes.
#[derive(Clone, Copy)]
enum Text {
    /// The address of a constant string, and its length.
    Literal(Value, usize),
    String(Value),
    /// A string and then a newline.
    Line(Value),
    /// An integer of any type.
    Character(Value),
}

impl LibraryCall<'_, '_, '_> {
    fn string_at(&self, index: usize) -> Text {
        let string = self.arguments[index];
        self.known_length(index)
            .map_or(Text::String(string), |length| Text::Literal(string, length))
    }

    /// What a call writes whose format is its argument `index`.
    fn formatted(&self, index: usize) -> Option<Text> {
        let type_of = |value| self.editor.body.ty(value);
        Some(match (self.tail(index)?.text()?, &self.arguments[index + 1..]) {
            (format, _) if !format.contains(&b'%') => self.string_at(index),
            (b"%%", _) => Text::Character(self.byte(b'%')),
            (b"%s", &[string, ..]) if type_of(string) == Type::PTR => self.string_at(index + 1),
            (b"%s\n", &[string, ..]) if type_of(string) == Type::PTR => Text::Line(string),
            (b"%c", &[code, ..]) if type_of(code).is_int() => Text::Character(code),
            _ => return None,
        })
    }

    /// `printf("%s\n", s) --> puts(s)`, `fprintf(f, "ab") --> fwrite("ab", 2, 1, f)`, and the like
    pub(super) fn print(&mut self, function: Library) -> Option<Value> {
        let (text, file) = match function {
            Library::Printf => (self.formatted(0)?, None),
            Library::Puts if self.known_length(0)? == 0 => {
                (Text::Character(self.byte(b'\n')), None)
            }
            Library::Fprintf => (self.formatted(1)?, Some(self.arguments[0])),
            Library::Fputs => (self.string_at(0), Some(self.arguments[1])),
            Library::Fwrite => {
                let bytes = self.number(1)?.checked_mul(self.number(2)?)?;
                (Text::Literal(self.arguments[0], bytes), Some(self.arguments[3]))
            }
            _ => return None,
        };
        let is_small =
            [AttributeKind::OptSize, AttributeKind::MinSize].map(|it| self.scope.function_has(it));
        match (text, file) {
            (Text::Literal(_, 0), _) if function != Library::Fputs => Some(self.result(0)),
            // The simpler functions count what they write differently.
            _ if !self.is_unused() => None,
            (Text::Literal(_, 0), _) => Some(self.result(0)),
            (Text::Literal(_, 1) | Text::Character(_), _) => self.put_character(text, file),
            (Text::Literal(..), _) if function == Library::Fputs && is_small.contains(&true) => {
                None
            }
            (Text::Literal(string, length), Some(file)) if function != Library::Fwrite => {
                self.call(Library::Fwrite, &[string, self.size(length), self.size(1), file])
            }
            (Text::String(string), Some(file)) if function == Library::Fprintf => {
                self.call(Library::Fputs, &[string, file])
            }
            (Text::Literal(string, _), None) if function == Library::Printf => {
                self.put_line(string)
            }
            (Text::Line(string), None) => self.call(Library::Puts, &[string]),
            _ => None,
        }
    }

    /// `printf("ab\n") --> puts("ab")`
    fn put_line(&mut self, string: Value) -> Option<Value> {
        let tail = self.scope.constant_tail(self.editor.body, string)?;
        let line = tail.string()?.strip_suffix(b"\n")?;
        let is_ordinary = self.scope.module.data_layout.global_address_space() == 0;
        (is_ordinary && self.scope.may_call(Library::Puts)).then_some(())?;
        self.call(Library::Puts, &[self.scope.constant_string(line)?])
    }

    fn put_character(&mut self, text: Text, file: Option<Value>) -> Option<Value> {
        let function = if file.is_some() { Library::Fputc } else { Library::Putchar };
        self.scope.may_call(function).then_some(())?;
        let code = match text {
            Text::Character(code) => code,
            Text::Literal(string, _) | Text::String(string) | Text::Line(string) => {
                self.load(string, Type::I8)
            }
        };
        let code = self.editor.resize(code, self.scope.c_int(), false);
        self.call(function, &[code].into_iter().chain(file).collect::<Vec<_>>())
    }

    /// `sprintf(p, "ab") --> memcpy(p, "ab", 3), 2` and `sprintf(p, "%s", s) --> stpcpy(p, s) - p`
    pub(super) fn print_to_memory(&mut self) -> Option<Value> {
        let target = self.arguments[0];
        match self.formatted(1)? {
            Text::String(string) if self.is_unused() => {
                self.call(Library::Strcpy, &[target, string])
            }
            Text::String(string) => {
                let end = self.call(Library::Stpcpy, &[target, string])?;
                let size_type = self.scope.module.index_type(Type::PTR);
                let [end, start] =
                    [end, target].map(|it| self.editor.cast(Opcode::PtrToInt, it, size_type));
                let length = self.editor.binary(Opcode::Sub, Flags::empty(), end, start);
                Some(self.editor.resize(length, self.result_type(), false))
            }
            text => self.write_known(text, usize::MAX),
        }
    }

    /// `snprintf(p, 2, "ab") --> memcpy(p, "ab", 1); p[1] = 0; 2`
    pub(super) fn print_to_bounded_memory(&mut self) -> Option<Value> {
        // POSIX has the call fail if the room is more than an `int` can count.
        let room = self.number(1).filter(|&room| self.fits_result(room))?;
        self.write_known(self.formatted(2)?, room)
    }

    fn fits_result(&self, count: usize) -> bool {
        self.result_type().int_width().is_some_and(|width| count >> (width - 1) == 0)
    }

    fn write_known(&mut self, text: Text, room: usize) -> Option<Value> {
        match text {
            Text::Literal(string, length) if self.fits_result(length) => {
                self.write_truncated(string, length, room);
                Some(self.result(length as i64))
            }
            Text::Character(code) => {
                if room > 1 {
                    let byte = self.editor.resize(code, Type::I8, false);
                    self.store_at(0, byte);
                }
                if room > 0 {
                    self.store_at(usize::from(room > 1), self.byte(0));
                }
                Some(self.result(1))
            }
            _ => None,
        }
    }
}
