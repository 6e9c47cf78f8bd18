//! Picks the fold for an intrinsic of memory that has no opcode, and has the small ones.

use foldwright_ir::{Body, ConstantKind, MetadataId, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor, Work};
use rustc_hash::FxHashSet;

use super::arguments::raise_result_alignment;
use super::{masked, masks, signatures, statepoints};
use crate::Scope;
use crate::module::AttachmentKind;

/// How many instructions around a `stackrestore` are searched.
const MOST_SCANNED: usize = 32;
const GROUP_BARRIERS: [&str; 2] = ["llvm.launder.invariant.group", "llvm.strip.invariant.group"];
const SCOPE_DECLARATION: &str = "llvm.experimental.noalias.scope.decl";

pub(super) fn memory_intrinsic(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    call: Op,
) -> Option<Change> {
    let callee = scope.module.callee(editor.body, call).filter(|callee| callee.is_intrinsic())?;
    let fold = match crate::intrinsics::lookup(&callee.name)?.short_name() {
        "experimental.gc.statepoint" => statepoints::prune_live_values,
        _ if editor.body.opcode(call) == Opcode::Invoke => return None,
        "launder.invariant.group" | "strip.invariant.group" => merge_group_barriers,
        "masked.gather" => masked::gather,
        "masked.load" => masked::load,
        "masked.scatter" => masked::scatter,
        "masked.store" => masked::store,
        "objectsize" => known_object_size,
        "ptrauth.auth" | "ptrauth.resign" => signatures::skip_signing,
        "ptrmask" => masks::combine,
        "stackrestore" => erase_needless_restore,
        "threadlocal.address" => align_thread_local,
        "va_end" => erase_unused_argument_list,
        "experimental.gc.relocate" => statepoints::relocate,
        _ => return None,
    };
    fold(scope, editor, call)
}

/// The operand, if `value` has its address and differs only in `!invariant.group`.
pub(super) fn behind_group_barrier(scope: Scope<'_>, body: &Body, value: Value) -> Option<Value> {
    let call = body.defined_by(value, Opcode::Call)?;
    GROUP_BARRIERS
        .iter()
        .any(|name| scope.module.calls_intrinsic(body, call, name))
        .then(|| body.operand(call, 0))
}

/// `va_start(p); va_end(p) -->`, and the same after `va_copy(p, q)`
fn erase_unused_argument_list(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    end: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let start = body.previous_op(end).filter(|&it| {
        ["llvm.va_start", "llvm.va_copy"]
            .iter()
            .any(|name| scope.module.calls_intrinsic(body, it, name))
    })?;
    (body.operand(start, 0) == body.operand(end, 0)).then(|| {
        editor.erase(start);
        editor.erase(end)
    })
}

/// `strip(launder(p)) --> strip(p)` and `launder(null) --> null`
fn merge_group_barriers(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let body = &mut *editor.body;
    let pointer = body.operand(call, 0);
    let has_no_object =
        scope.context.is_zero(pointer) && !scope.is_null_valid(body.ty(pointer).address_space()?);
    if has_no_object || scope.context.is_undef_or_poison(pointer) {
        return Some(Change::Replace(pointer));
    }
    body.set_operand(call, 0, behind_group_barrier(scope, body, pointer)?);
    Some(Change::Updated)
}

/// `threadlocal.address(@g) --> align 8 threadlocal.address(@g)`
fn align_thread_local(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let alignment = scope.known_alignment(editor.body, editor.body.operand(call, 0));
    raise_result_alignment(scope, editor.body, call, alignment);
    Some(Change::Updated)
}

/// A `stackrestore` goes if the stack has not grown since it was saved, or is about to be restored
/// again or left.
fn erase_needless_restore(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    restore: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let calls = |op, name| scope.module.calls_intrinsic(body, op, name);
    let minds_stack = |&op: &Op| match body.opcode(op) {
        Opcode::Call => {
            scope.module.callee(body, op).is_none_or(|it| !it.is_intrinsic())
                || scope.has_side_effects(body, op)
        }
        opcode => opcode == Opcode::Alloca || opcode.is_terminator(),
    };
    let save = body.defining_op(body.operand(restore, 0)).filter(|&op| calls(op, "llvm.stacksave"));
    let is_unmoved =
        save.is_some() && body.ops_before(restore).take(MOST_SCANNED).find(minds_stack) == save;
    let is_overtaken =
        body.ops_after(restore).take(MOST_SCANNED).find(minds_stack).is_some_and(|next| {
            matches!(body.opcode(next), Opcode::Ret | Opcode::Resume)
                || calls(next, "llvm.stackrestore")
        });
    (is_unmoved || is_overtaken).then(|| editor.erase(restore))
}

/// `objectsize(gep(@g, 4)) --> size - 4`, also for a select of two such pointers
fn known_object_size(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    scope.known_object_size(editor.body, call).map(Change::Replace)
}

/// Erases the declarations of alias scopes that tell no two accesses apart: those that are not
/// both in an `!alias.scope` and in a `!noalias`.
pub fn erase_unused_scopes(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>) {
    let module = scope.module;
    if module.globals.named(SCOPE_DECLARATION.as_bytes()).is_none() {
        return;
    }
    let declarations: Vec<Op> =
        body.root_ops().filter(|&op| module.calls_intrinsic(body, op, SCOPE_DECLARATION)).collect();
    if declarations.is_empty() {
        return;
    }
    let members = |list| module.metadata.fields(list).iter().filter_map(|field| field.link());
    let mentioned = [AttachmentKind::AliasScope, AttachmentKind::NoAlias].map(|kind| {
        let mut lists: FxHashSet<MetadataId> = FxHashSet::default();
        let attached = body.root_ops().filter_map(|op| module.attachment(body, op, kind));
        attached.filter(|&list| lists.insert(list)).flat_map(members).collect::<FxHashSet<_>>()
    });
    for declaration in declarations {
        let Some(&ConstantKind::Metadata(list)) =
            scope.context.constant_kind(body.operand(declaration, 0))
        else {
            continue;
        };
        if !members(list).any(|declared| mentioned.iter().all(|scopes| scopes.contains(&declared)))
        {
            body.erase(declaration);
            work.fired("erase_unused_scope");
        }
    }
}
