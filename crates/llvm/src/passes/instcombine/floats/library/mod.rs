//! The functions of `<math.h>`, whether they are called as intrinsics or from the library.
//!
//! A library call may set `errno`, so a fold keeps each domain error, pole error and overflow, unless
//! a flag promises that it does not happen. C leaves it open whether an underflow sets `errno`.

pub(super) mod calls;
pub(super) mod exponentials;
pub(super) mod powers;
pub(super) mod symmetry;

use foldwright_ir::{AttributeList, CallSite, Detail, Flags, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use super::build::{BuildFloats, sole_source};
use crate::Scope;
use crate::analysis::MathFunction;
use crate::edit::Builder;
use crate::module::{AttachmentKind, AttributeKind, Slot};

/// A call of a math function.
#[derive(Clone, Copy)]
struct Math<'m> {
    scope: Scope<'m>,
    op: Op,
    function: Opcode,
    /// The first argument.
    argument: Value,
    flags: Flags,
    may_set_errno: bool,
}

/// How a new call is made.
enum Callee {
    Intrinsic(Opcode),
    Library(MathFunction),
}

impl<'m> Math<'m> {
    fn of(scope: Scope<'m>, facts: &Facts<'_>, op: Op) -> Option<Self> {
        let body = facts.body;
        body.call_site(op)?;
        facts.float_kind(body.first_result(op)?)?;
        let (function, may_set_errno) = match body.opcode(op) {
            Opcode::Call => (scope.math_call(body, op)?, scope.may_write(body, op)),
            opcode => (opcode.is_pure().then_some(opcode)?, false),
        };
        let (argument, flags) = (body.operand(op, 0), body.flags(op));
        (!facts.host.float_environment().strict).then_some(Self {
            scope,
            op,
            function,
            argument,
            flags,
            may_set_errno,
        })
    }

    /// The call, if it is one of `function`.
    fn of_function(scope: Scope<'m>, facts: &Facts<'_>, op: Op, function: Opcode) -> Option<Self> {
        Self::of(scope, facts, op).filter(|it| it.function == function)
    }

    /// The call that gives the first argument, and has no other use.
    fn inner(self, facts: &Facts<'_>) -> Option<Self> {
        Self::of(self.scope, facts, sole_source(facts, self.argument)?)
    }

    fn has(self, flags: Flags) -> bool {
        self.flags.contains(flags)
    }

    /// Whether no pole error or overflow needs to be reported.
    fn has_no_range_errors(self) -> bool {
        !self.may_set_errno || self.has(Flags::NINF)
    }

    /// How to call `function` in place of this call, so that it sets `errno` if this one may.
    fn callee(self, facts: &Facts<'_>, function: Opcode) -> Option<Callee> {
        if !self.may_set_errno {
            return Some(Callee::Intrinsic(function));
        }
        let ty = facts.body.result_type(self.op);
        let parameters =
            if function == Opcode::Ldexp { &[ty, self.scope.c_int()][..] } else { &[ty] };
        self.scope.math_function(function.name(), ty, parameters).map(Callee::Library)
    }

    /// Builds a call that has the flags of this one.
    fn call(self, editor: &mut Editor<'_, '_>, callee: Callee, arguments: &[Value]) -> Value {
        match callee {
            Callee::Intrinsic(function) => editor.apply(function, self.flags, arguments),
            Callee::Library(function) => {
                call_library(self.scope, editor, self.op, &function, arguments)
            }
        }
    }

    /// Replaces the call, which goes even if it may set `errno`.
    fn replace(self, editor: &mut Editor<'_, '_>, value: Value) -> Change {
        replace_call(editor, self.op, value)
    }

    /// The same for a call that takes over its work, and so its marks.
    fn hand_over(self, editor: &mut Editor<'_, '_>, value: Value) -> Change {
        let body = &mut *editor.body;
        if let Some(new) = body.defining_op(value) {
            if let Some((old, site)) = body.call_site(self.op).zip(body.call_site(new)) {
                body.set_detail(new, Detail::Call(CallSite { tail: old.tail, ..site }));
            }
            self.scope.copy_attachments(body, new, self.op, &[AttachmentKind::FpMath]);
            body.take_name(value, body.result(self.op));
        }
        self.replace(editor, value)
    }
}

fn replace_call(editor: &mut Editor<'_, '_>, call: Op, value: Value) -> Change {
    editor.body.replace_all_uses(editor.body.result(call), value);
    editor.erase(call)
}

/// Builds a call of a library function with the flags and the effects of the call `model`.
fn call_library(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    model: Op,
    function: &MathFunction,
    arguments: &[Value],
) -> Value {
    let effects: SmallVec<[_; 2]> = [AttributeKind::Memory, AttributeKind::WillReturn]
        .into_iter()
        .filter_map(|kind| {
            scope.module.call_attribute(editor.body, model, Slot::Function, kind).cloned()
        })
        .collect();
    let attributes = effects.into_iter().fold(AttributeList::EMPTY, |list, it| {
        scope.module.with_attribute(list, Slot::Function, it)
    });
    let (callee, signature) = (scope.declare_math(function), function.signature);
    let new = Builder::before(scope, editor.body, editor.at).call(
        Opcode::Call,
        callee,
        signature,
        arguments,
    );
    editor
        .body
        .set_detail(new, Detail::Call(CallSite { attributes, ..CallSite::plain(signature) }));
    editor.body.set_flags(new, editor.body.flags(model));
    editor.body.result(new)
}
