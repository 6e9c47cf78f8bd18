//! Pointers that are signed only to be authenticated.

use foldwright_ir::{Body, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::SmallVec;

use super::builder;
use crate::Scope;

/// The key and the discriminator with which a pointer is checked or signed, if it is.
type Scheme = Option<[Value; 2]>;

/// The pointer that a call takes, how it checks that, and how it signs its result.
fn parts_of(scope: Scope<'_>, body: &Body, call: Op) -> Option<(Value, Scheme, Scheme)> {
    body.call_site(call).filter(|site| site.bundles.is_none())?;
    let calls = |name| scope.module.calls_intrinsic(body, call, name);
    Some(match *scope.module.arguments(body, call) {
        [pointer, key, extra] if calls("llvm.ptrauth.auth") => (pointer, Some([key, extra]), None),
        [pointer, key, extra] if calls("llvm.ptrauth.sign") => (pointer, None, Some([key, extra])),
        [pointer, old_key, old_extra, key, extra] if calls("llvm.ptrauth.resign") => {
            (pointer, Some([old_key, old_extra]), Some([key, extra]))
        }
        _ => return None,
    })
}

/// `auth(sign(p, k, d), k, d) --> p`, and the like where either is a `resign`
pub(super) fn skip_signing(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let (body, ty) = (&*editor.body, editor.body.result_type(call));
    let (signed, expected, last) = parts_of(scope, body, call)?;
    let (pointer, first, given) = parts_of(scope, body, body.defining_op(signed)?)?;
    (given == expected).then_some(())?;
    let name = match (first, last) {
        (None, None) => return Some(replace(editor, call, pointer)),
        (None, Some(_)) => "llvm.ptrauth.sign",
        (Some(_), None) => "llvm.ptrauth.auth",
        (Some(_), Some(_)) => "llvm.ptrauth.resign",
    };
    let schemes = [first, last].into_iter().flatten().flatten();
    let arguments: SmallVec<[Value; 5]> = [pointer].into_iter().chain(schemes).collect();
    let new = builder(scope, editor).named_intrinsic(Opcode::Call, name, &arguments, ty);
    Some(replace(editor, call, editor.body.result(new)))
}

/// The call may trap, so having no use would not remove it.
fn replace(editor: &mut Editor<'_, '_>, call: Op, value: Value) -> Change {
    editor.body.replace(call, value);
    Change::Updated
}
