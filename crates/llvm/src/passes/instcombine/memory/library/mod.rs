//! Calls of the C library: picks the fold, and has what all the folds build with.

mod accessed;
mod checked;
mod comparisons;
mod copies;
mod lengths;
mod numbers;
mod output;
mod searches;

use foldwright_ir::{Access, Alignment, CallSite, Detail, Flags, NewOp, Op, Opcode, Type, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use crate::Scope;
use crate::analysis::{Library, Tail};
use crate::module::{AttachmentKind, AttributeKind, Slot};

/// How many uses of a result are read to learn how it is tested.
const MOST_USES: usize = 16;

/// The visited call of a library function.
struct LibraryCall<'a, 'e, 'names> {
    scope: Scope<'a>,
    editor: &'a mut Editor<'e, 'names>,
    arguments: SmallVec<[Value; 4]>,
}

/// Does what a library function does in a cheaper way.
pub(super) fn library_call(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let function = scope.library_call(editor.body, op)?;
    let arguments: SmallVec<[Value; 4]> = scope.module.arguments(editor.body, op).into();
    let is_ordinary = arguments
        .iter()
        .copied()
        .chain(editor.body.results(op))
        .all(|value| editor.body.ty(value).address_space().is_none_or(|space| space == 0));
    let mut call = LibraryCall { scope, editor, arguments };
    let Some(value) = is_ordinary.then(|| call.fold(function)).flatten() else {
        call.annotate(function);
        return Some(Change::Updated);
    };
    // The call itself goes even if its declaration does not say that it is free of effects.
    if let Some(result) = editor.body.first_result(op).filter(|_| !editor.body.is_unused(op)) {
        editor.body.replace_all_uses(result, value);
    }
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
        use Library::*;
        match function {
            Abs | LongAbs | Ffs | Fls | IsAscii | IsDigit | ToAscii => {
                self.compute_number(function)
            }
            Atoi | Atol | Strtol | Strtoul => self.parse_number(function),
            Strlen | Strnlen | Wcslen => self.length(function),
            Strspn | Strcspn => self.span(function),
            Strcmp | Strncmp => self.compare_strings(),
            Memcmp | Bcmp => self.compare_memory(function),
            Memchr | Memrchr => self.find_in_memory(function),
            Strchr | Strrchr => self.find_in_string(function),
            Strpbrk => self.find_any(),
            Strstr => self.find_substring(),
            Memcpy | Mempcpy | Memmove | Memset | Bcopy => Some(self.as_intrinsic(function)),
            Memccpy => self.copy_up_to_byte(),
            Strcpy | Stpcpy => self.copy_string(function),
            Strncpy | Stpncpy => self.copy_padded(function),
            Strlcpy => self.copy_truncated(),
            Strcat | Strncat => self.append(),
            Strndup => self.duplicate_whole(),
            Printf | Fprintf | Fputs | Fwrite | Puts => self.print(function),
            Sprintf => self.print_to_memory(),
            Snprintf => self.print_to_bounded_memory(),
            // `realloc(null, n) --> malloc(n)`
            Realloc if self.is_null(0) => self.call(Malloc, &[self.arguments[1]]),
            _ => self.drop_check(function),
        }
    }

    fn result_type(&self) -> Type {
        self.editor.body.result_type(self.editor.at)
    }

    /// A constant of the call's integer type.
    fn result(&self, number: i64) -> Value {
        self.scope.context.int_of(self.result_type(), number)
    }

    /// A constant of type `size_t`.
    fn size(&self, bytes: usize) -> Value {
        self.scope.context.int_of(self.scope.module.index_type(Type::PTR), bytes as i64)
    }

    fn byte(&self, byte: u8) -> Value {
        self.scope.context.int_of(Type::I8, byte.into())
    }

    fn null(&self) -> Value {
        self.scope.context.zero(Type::PTR)
    }

    fn is_null(&self, index: usize) -> bool {
        self.scope.context.is_zero(self.arguments[index])
    }

    /// The argument, if it is a constant integer.
    fn number(&self, index: usize) -> Option<usize> {
        let number = self.scope.context.as_int(*self.arguments.get(index)?)?.to_u64()?;
        usize::try_from(number).ok()
    }

    /// The argument as an `unsigned char`, if it is constant.
    fn character(&self, index: usize) -> Option<u8> {
        Some(self.scope.context.as_int(self.arguments[index])?.low_u64() as u8)
    }

    fn is_non_zero(&self, index: usize) -> bool {
        self.editor.facts().is_non_zero(self.arguments[index])
    }

    /// The constant bytes that an argument points to.
    fn tail(&self, index: usize) -> Option<Tail<'a>> {
        self.scope.constant_tail(self.editor.body, *self.arguments.get(index)?)
    }

    /// The length of the constant string that an argument points to, or of each that it may.
    fn known_length(&self, index: usize) -> Option<usize> {
        let (body, pointer) = (&*self.editor.body, self.arguments[index]);
        let length = |pointer| Some(self.scope.constant_tail(body, pointer)?.text()?.len());
        match self.editor.facts().operands_of(pointer, Opcode::Select) {
            Some([_, yes, no]) => length(yes).filter(|&it| length(no) == Some(it)),
            None => length(pointer),
        }
    }

    fn is_unused(&self) -> bool {
        self.editor.body.is_unused(self.editor.at)
    }

    /// Whether the result is only compared with `other`, by predicates that `accept` takes.
    fn is_only_compared(&self, other: Value, accept: fn(IntPredicate) -> bool) -> bool {
        let (body, result) = (&*self.editor.body, self.editor.body.result(self.editor.at));
        let is_test = |user| {
            body.int_predicate(user).is_some_and(accept) && body.operands(user).contains(&other)
        };
        body.use_count(result) <= MOST_USES && body.users(result).all(is_test)
    }

    /// Whether all that is asked of the result is whether it is zero.
    fn is_only_tested(&self) -> bool {
        self.is_only_compared(
            self.scope.context.zero(self.result_type()),
            IntPredicate::is_equality,
        )
    }

    /// Gives the comparisons that are all the call's users their results, from whether the call's
    /// result is equal to what they compare it with. No use is left for the value that this gives.
    fn answer_tests(&mut self, is_equal: Value) -> Value {
        let body = &*self.editor.body;
        let tests: SmallVec<[Op; 2]> = body.users(body.result(self.editor.at)).collect();
        let is_unequal = self.editor.not(is_equal);
        for test in tests {
            let asks_equal = self.editor.body.int_predicate(test) == Some(IntPredicate::Eq);
            self.editor.body.replace(test, if asks_equal { is_equal } else { is_unequal });
        }
        self.null()
    }

    /// Builds a copy or a fill at `target`. It is told what the call was of the same pointers.
    fn bulk(&mut self, opcode: Opcode, [target, source, length]: [Value; 3]) {
        let arguments = [target, source, length, Value::FALSE];
        let new = builder(self.scope, self.editor).intrinsic(opcode, &arguments, Type::VOID);
        for (index, pointer) in [target, source].into_iter().enumerate() {
            let body = &*self.editor.body;
            if body.operand(self.editor.at, index) == pointer && body.ty(pointer).is_pointer() {
                self.pass_attributes(index, new, index);
            }
        }
        keep_tail_marker(self.editor, new);
        self.scope.copy_attachments(
            self.editor.body,
            new,
            self.editor.at,
            &[AttachmentKind::Annotation],
        );
    }

    /// Builds a copy of the first `bytes` bytes at `source` to the first argument.
    fn copy_from(&mut self, source: Value, bytes: usize) {
        self.bulk(Opcode::MemCpy, [self.arguments[0], source, self.size(bytes)]);
    }

    /// Gives argument `index` of `new` the attributes of argument `place` of the visited call.
    fn pass_attributes(&mut self, place: usize, new: Op, index: usize) {
        let (body, module) = (&mut *self.editor.body, self.scope.module);
        if let Some((old, site)) = body.call_site(self.editor.at).zip(body.call_site(new)) {
            let slot = Slot::Parameter(index);
            let set = module.attributes.id_at(old.attributes, Slot::Parameter(place));
            let attributes = module.attributes.with_set(site.attributes, slot, set);
            let attributes =
                module.without_attributes(attributes, slot, &[AttributeKind::Returned]);
            body.set_detail(new, Detail::Call(CallSite { attributes, ..site }));
        }
    }

    /// Builds the address so many bytes further into the same object.
    fn advanced(&mut self, pointer: Value, bytes: Value) -> Value {
        let operands = [pointer, bytes];
        let new = NewOp::new(Opcode::Gep, &operands).detail(Detail::Gep(Type::I8));
        builder(self.scope, self.editor).value(new.flags(Flags::WITHIN_OBJECT), Type::PTR)
    }

    /// Builds the address of a byte of the first argument.
    fn address_at(&mut self, position: usize) -> Value {
        builder(self.scope, self.editor).offset_pointer(
            self.arguments[0],
            position as i64,
            Flags::WITHIN_OBJECT,
        )
    }

    /// Builds a load that has the alignment of its type.
    fn load(&mut self, pointer: Value, ty: Type) -> Value {
        let alignment = self.scope.module.abi_alignment(ty);
        let load = builder(self.scope, self.editor).load(ty, pointer, Access::plain(alignment));
        self.editor.body.result(load)
    }

    /// Builds a store into the first argument, with no alignment.
    fn store_at(&mut self, position: usize, value: Value) {
        let address = self.address_at(position);
        builder(self.scope, self.editor).store(value, address, Access::plain(Alignment::ONE));
    }

    /// Builds a call of another library function, if that may be done here.
    fn call(&mut self, function: Library, arguments: &[Value]) -> Option<Value> {
        let (callee, signature) =
            self.scope.may_call(function).then(|| self.scope.declare_library(function))?;
        let new = builder(self.scope, self.editor).call(Opcode::Call, callee, signature, arguments);
        keep_tail_marker(self.editor, new);
        Some(self.editor.body.result(new))
    }
}
