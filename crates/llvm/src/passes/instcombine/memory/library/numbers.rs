//! The functions of numbers and characters, and those that read a number from a string.

use foldwright_ir::{Access, Flags, NewOp, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate};

use super::LibraryCall;
use crate::analysis::Library;
use crate::passes::instcombine::memory::builder;

impl LibraryCall<'_, '_, '_> {
    /// `abs(x) --> llvm.abs(x)`, `isdigit(c) --> c - '0' < 10`, `ffs(x) --> x ? cttz(x) + 1 : 0`
    pub(super) fn compute_number(&mut self, function: Library) -> Option<Value> {
        let (number, ty) = (self.arguments[0], self.result_type());
        let own_type = self.editor.body.ty(number);
        let constant = |number| self.scope.context.int_of(own_type, number);
        let (editor, none) = (&mut *self.editor, Flags::empty());
        let value = match function {
            Library::IsDigit => {
                let above_zero = editor.binary(Opcode::Sub, none, number, constant(b'0'.into()));
                editor.compare(IntPredicate::Ult, above_zero, constant(10))
            }
            Library::IsAscii => editor.compare(IntPredicate::Ult, number, constant(128)),
            Library::ToAscii => editor.binary(Opcode::And, none, number, constant(127)),
            Library::Ffs => {
                let zeros =
                    editor.build(NewOp::new(Opcode::Cttz, &[number, Value::TRUE]), own_type);
                let place = editor.binary(Opcode::Add, none, zeros, constant(1));
                let place = editor.resize(place, ty, false);
                let is_zero = editor.compare(IntPredicate::Eq, number, constant(0));
                editor.select(is_zero, self.scope.context.zero(ty), place)
            }
            Library::Fls => {
                let width = constant(own_type.int_width()?.into());
                let zeros =
                    editor.build(NewOp::new(Opcode::Ctlz, &[number, Value::FALSE]), own_type);
                editor.binary(Opcode::Sub, none, width, zeros)
            }
            _ => editor.build(NewOp::new(Opcode::Abs, &[number, Value::TRUE]), own_type),
        };
        Some(editor.resize(value, ty, false))
    }

    /// `atoi("12") --> 12`, and `strtol("0x1f", &end, 0) --> end = "0x1f" + 4, 31`
    pub(super) fn parse_number(&mut self, function: Library) -> Option<Value> {
        let has_base = self.arguments.len() == 3;
        let base = if has_base { u32::try_from(self.number(2)?).ok()? } else { 10 };
        let tail = self.tail(0)?;
        let text = tail.text()?;
        let width = self.result_type().int_width().filter(|&width| width <= u64::BITS)?;
        let number = parse(text, base, width, function != Library::Strtoul)?;
        if has_base && !self.is_null(1) {
            self.is_non_zero(1).then_some(())?;
            let (end, alignment) =
                (self.address_at(text.len()), self.scope.module.abi_alignment(Type::PTR));
            builder(self.scope, self.editor).store(
                end,
                self.arguments[1],
                Access::plain(alignment),
            );
        }
        Some(self.scope.context.int(number))
    }
}

/// The number that all of `text` spells, if it fits. All libraries and locales agree on those, and
/// leave `errno` alone.
fn parse(text: &[u8], base: u32, width: u32, signed: bool) -> Option<Int> {
    let start = text.iter().position(|byte| !matches!(byte, b' ' | b'\t'..=b'\r'))?;
    let is_negative = text[start] == b'-';
    let unsigned = &text[start + usize::from(is_negative || text[start] == b'+')..];
    let (digits, base) = match (unsigned, base) {
        ([b'0', b'x' | b'X', digits @ ..], 0 | 16) => (digits, 16),
        ([b'0', ..], 0) => (unsigned, 8),
        (_, 0) => (unsigned, 10),
        (_, 2..=36) => (unsigned, base),
        _ => return None,
    };
    digits.first().filter(|first| first.is_ascii_alphanumeric())?;
    let magnitude = u64::from_str_radix(str::from_utf8(digits).ok()?, base).ok()?;
    let largest = if signed { Int::signed_max(width) } else { Int::all_ones(width) }.low_u64();
    let number = Int::new(width, if is_negative { magnitude.wrapping_neg() } else { magnitude });
    (magnitude <= largest + u64::from(signed && is_negative)).then_some(number)
}
