//! Calls of `printf` and its kin whose format leaves nothing to format.

use foldwright_ir::{Opcode, Type, Value};

use super::library::LibraryCall;
use crate::analysis::Library;

/// All that a call writes.
enum Text<'a> {
    /// A constant string, and its address.
    Literal(&'a [u8], Value),
    String(Value),
    /// A string and then a newline.
    Line(Value),
    Character(Value),
}

impl<'a> LibraryCall<'a, '_, '_> {
    /// What a call writes whose format is its argument `index`.
    fn text_from(&self, index: usize) -> Option<Text<'a>> {
        let has_type = |value, ty| self.editor.body.ty(value) == ty;
        Some(match (self.string(index)?, &self.arguments[index + 1..]) {
            (format, _) if !format.contains(&b'%') => Text::Literal(format, self.arguments[index]),
            (b"%s", &[string]) if has_type(string, Type::PTR) => match self.string(index + 1) {
                Some(text) => Text::Literal(text, string),
                None => Text::String(string),
            },
            (b"%s\n", &[string]) if has_type(string, Type::PTR) => Text::Line(string),
            (b"%c", &[code]) if has_type(code, self.scope.c_int()) => Text::Character(code),
            _ => return None,
        })
    }

    /// `printf("%s\n", s) --> puts(s)`, `fprintf(f, "ab") --> fwrite("ab", 2, 1, f)`,
    /// `sprintf(p, "ab") --> memcpy(p, "ab", 3)`, and the like
    pub(super) fn fold_output(&mut self, function: Library) -> Option<Value> {
        // The simpler functions count what they write differently.
        let is_unused = self.editor.body.is_unused(self.editor.at);
        match function {
            Library::Sprintf => self.print_to_memory(self.text_from(1)?, is_unused),
            _ if !is_unused => None,
            Library::Printf => self.print(self.text_from(0)?),
            Library::Fprintf => self.print_to_file(self.text_from(1)?, self.arguments[0]),
            _ => self.print_to_file(
                Text::Literal(self.string(0)?, self.arguments[0]),
                self.arguments[1],
            ),
        }
    }

    fn print(&mut self, text: Text<'_>) -> Option<Value> {
        match text {
            Text::Literal([], _) => Some(self.result(0)),
            Text::Literal(&[code], _) => self.call(Library::Putchar, &[self.result(code.into())]),
            Text::Character(code) => self.call(Library::Putchar, &[code]),
            Text::Line(string) => self.call(Library::Puts, &[string]),
            Text::Literal(..) | Text::String(_) => None,
        }
    }

    fn print_to_file(&mut self, text: Text<'_>, file: Value) -> Option<Value> {
        match text {
            Text::Literal([], _) => Some(self.result(0)),
            Text::Literal(&[code], _) => {
                self.call(Library::Fputc, &[self.result(code.into()), file])
            }
            Text::Literal(text, string) => {
                self.call(Library::Fwrite, &[string, self.size(text.len()), self.size(1), file])
            }
            Text::Character(code) => self.call(Library::Fputc, &[code, file]),
            Text::String(string) => self.call(Library::Fputs, &[string, file]),
            Text::Line(_) => None,
        }
    }

    fn print_to_memory(&mut self, text: Text<'_>, is_unused: bool) -> Option<Value> {
        match text {
            Text::Literal(text, string) => {
                self.bulk(Opcode::MemCpy, string, self.size(text.len() + 1));
                Some(self.result(text.len() as i64))
            }
            Text::String(string) if is_unused => {
                self.call(Library::Strcpy, &[self.arguments[0], string])
            }
            _ => None,
        }
    }
}
