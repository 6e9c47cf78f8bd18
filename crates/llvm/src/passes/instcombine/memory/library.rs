//! Calls of the C library: picks the fold, and has those of numbers and characters.

use foldwright_ir::{Access, CallSite, Detail, Flags, NewOp, Op, Opcode, Type, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use super::calls::annotate_accessed;
use crate::analysis::Library;
use crate::{Scope, intrinsics};

/// How many uses of a result are read to learn how it is tested.
const MOST_USES: usize = 16;

/// The visited call of a library function.
pub(super) struct LibraryCall<'a, 'e, 'names> {
    pub scope: Scope<'a>,
    pub editor: &'a mut Editor<'e, 'names>,
    pub arguments: SmallVec<[Value; 4]>,
}

/// Does what a library function does in a cheaper way.
pub(super) fn library_call(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let function = scope.library_call(editor.body, op)?;
    let arguments = scope.module.arguments(editor.body, op).into();
    let mut call = LibraryCall { scope, editor, arguments };
    let Some(value) = call.fold(function) else {
        call.annotate(function);
        return Some(Change::Updated);
    };
    // The call itself goes even if its declaration does not say that it is free of effects.
    let result = editor.body.result(op);
    if editor.body.ty(value) == editor.body.ty(result) {
        editor.body.replace_all_uses(result, value);
    }
    Some(editor.erase(op))
}

/// `call @floor(x) --> llvm.floor(x)`, for functions that cannot set `errno` here
pub(super) fn math_as_intrinsic(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    use Opcode::*;
    let body = &*editor.body;
    let opcode = scope.math_call(body, op)?;
    let has_no_errno = matches!(
        opcode,
        FAbs | CopySign
            | Floor
            | Ceil
            | FTrunc
            | Round
            | RoundEven
            | Rint
            | NearbyInt
            | MinNum
            | MaxNum
    ) || matches!(opcode, Sqrt | Log | Log2 | Log10)
        && !scope.may_write(body, op);
    intrinsics::name_of(opcode).filter(|_| has_no_errno)?;
    // C does not say which zero `fmin` and `fmax` pick.
    let flags = body.flags(op)
        | if matches!(opcode, MinNum | MaxNum) { Flags::NSZ } else { Flags::empty() };
    let (arguments, ty) = (scope.module.arguments(body, op).to_vec(), body.result_type(op));
    let new = builder(scope, editor).intrinsic(opcode, &arguments, ty);
    editor.body.set_flags(new, flags);
    keep_tail_marker(editor, new);
    editor.body.take_name(editor.body.result(new), editor.body.result(op));
    editor.body.replace_all_uses(editor.body.result(op), editor.body.result(new));
    Some(editor.erase(op))
}

fn keep_tail_marker(editor: &mut Editor<'_, '_>, new: Op) {
    if let Some((old, site)) = editor.body.call_site(editor.at).zip(editor.body.call_site(new)) {
        editor.body.set_detail(new, Detail::Call(CallSite { tail: old.tail, ..site }));
    }
}

impl<'a> LibraryCall<'a, '_, '_> {
    /// Builds what does the work of the call. The value is the call's, or if that is unused, any.
    fn fold(&mut self, function: Library) -> Option<Value> {
        let first = *self.arguments.first()?;
        match function {
            Library::Abs | Library::LongAbs => {
                let ty = self.result_type();
                let abs = builder(self.scope, self.editor).intrinsic(
                    Opcode::Abs,
                    &[first, Value::TRUE],
                    ty,
                );
                Some(self.editor.body.result(abs))
            }
            Library::IsDigit => {
                let above_zero = self.editor.binary(
                    Opcode::Sub,
                    Flags::empty(),
                    first,
                    self.result(b'0'.into()),
                );
                Some(self.is_below(above_zero, 10))
            }
            Library::IsAscii => Some(self.is_below(first, 128)),
            Library::ToAscii => {
                Some(self.editor.binary(Opcode::And, Flags::empty(), first, self.result(127)))
            }
            Library::Memcpy => {
                Some(self.bulk(Opcode::MemCpy, self.arguments[1], self.arguments[2]))
            }
            Library::Memmove => {
                Some(self.bulk(Opcode::MemMove, self.arguments[1], self.arguments[2]))
            }
            Library::CheckedMemcpy => self.fold_checked(Library::Memcpy, self.number(2)),
            Library::CheckedMemmove => self.fold_checked(Library::Memmove, self.number(2)),
            Library::CheckedMemset => self.fold_checked(Library::Memset, self.number(2)),
            Library::CheckedStrcpy => {
                self.fold_checked(Library::Strcpy, self.string(1).map(|it| it.len() as u64 + 1))
            }
            Library::Mempcpy => {
                self.bulk(Opcode::MemCpy, self.arguments[1], self.arguments[2]);
                Some(self.advanced(first, self.arguments[2]))
            }
            Library::Memset => {
                let byte = self.editor.resize(self.arguments[1], Type::I8, false);
                Some(self.bulk(Opcode::MemSet, byte, self.arguments[2]))
            }
            Library::Printf | Library::Fprintf | Library::Sprintf | Library::Fputs => {
                self.fold_output(function)
            }
            _ => self.fold_strings(function),
        }
    }

    /// `__memcpy_chk(p, q, 4, 8) --> memcpy(p, q, 4)`, if the check of `written` bytes cannot fail
    fn fold_checked(&mut self, unchecked: Library, written: Option<u64>) -> Option<Value> {
        let room = self.scope.context.as_int(*self.arguments.last()?)?;
        let fits =
            room.is_all_ones() || written.zip(room.to_u64()).is_some_and(|(it, room)| it <= room);
        fits.then(|| self.fold(unchecked))?
    }

    /// Notes which arguments a call that stays is sure to read.
    fn annotate(&mut self, function: Library) {
        let (count, bytes) = match function {
            Library::Strlen
            | Library::Strchr
            | Library::Strrchr
            | Library::Puts
            | Library::Printf => (1, Some(1)),
            Library::Strcmp | Library::Strcpy | Library::Stpcpy | Library::Sprintf => (2, Some(1)),
            Library::Strncmp => (2, self.number(2).map(|it| it.min(1))),
            Library::Memcmp | Library::Bcmp => (2, self.number(2)),
            _ => return,
        };
        for index in 0..count {
            annotate_accessed(
                self.scope,
                self.editor.body,
                Use { user: self.editor.at, index },
                bytes.unwrap_or(0),
            );
        }
    }

    fn is_below(&mut self, value: Value, bound: i64) -> Value {
        let test = self.editor.compare(IntPredicate::Ult, value, self.result(bound));
        self.editor.resize(test, self.result_type(), false)
    }

    pub fn result_type(&self) -> Type {
        self.editor.body.result_type(self.editor.at)
    }

    /// A constant of the call's integer type.
    pub fn result(&self, number: i64) -> Value {
        self.scope.context.int_of(self.result_type(), number)
    }

    /// A constant of type `size_t`.
    pub fn size(&self, bytes: usize) -> Value {
        self.scope.context.int_of(self.scope.module.index_type(Type::PTR), bytes as i64)
    }

    /// The argument, if it is a constant integer.
    pub fn number(&self, index: usize) -> Option<u64> {
        self.scope.context.as_int(*self.arguments.get(index)?)?.to_u64()
    }

    /// The constant string that an argument points to.
    pub fn string(&self, index: usize) -> Option<&'a [u8]> {
        self.scope.constant_string(self.editor.body, *self.arguments.get(index)?)
    }

    /// Whether all that is asked of the result is whether it is zero.
    pub fn is_only_tested(&self) -> bool {
        let (body, result) = (&*self.editor.body, self.editor.body.result(self.editor.at));
        let is_test = |user| {
            body.int_predicate(user).is_some_and(IntPredicate::is_equality)
                && self.scope.context.is_zero(body.operand(user, 1))
        };
        body.use_count(result) <= MOST_USES && body.users(result).all(is_test)
    }

    /// Builds a copy or a fill at the first argument, and returns that.
    pub fn bulk(&mut self, opcode: Opcode, source: Value, length: Value) -> Value {
        let arguments = [self.arguments[0], source, length, Value::FALSE];
        let new = builder(self.scope, self.editor).intrinsic(opcode, &arguments, Type::VOID);
        keep_tail_marker(self.editor, new);
        self.arguments[0]
    }

    /// Builds the address so many bytes further into the same object.
    pub fn advanced(&mut self, pointer: Value, bytes: Value) -> Value {
        let operands = [pointer, bytes];
        let new = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(Type::I8));
        builder(self.scope, self.editor).value(new.flags(Flags::WITHIN_OBJECT), Type::PTR)
    }

    /// Builds a load that has the alignment of its type.
    pub fn load(&mut self, pointer: Value, ty: Type) -> Value {
        let alignment = self.scope.module.abi_alignment(ty);
        let load = builder(self.scope, self.editor).load(ty, pointer, Access::plain(alignment));
        self.editor.body.result(load)
    }

    /// Builds a call of another library function, if that may be done here.
    pub fn call(&mut self, function: Library, arguments: &[Value]) -> Option<Value> {
        let (callee, signature) =
            self.scope.may_call(function).then(|| self.scope.declare_library(function))?;
        let new = builder(self.scope, self.editor).call(Opcode::Call, callee, signature, arguments);
        keep_tail_marker(self.editor, new);
        Some(self.editor.body.result(new))
    }
}
