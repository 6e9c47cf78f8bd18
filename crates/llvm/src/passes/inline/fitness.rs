//! Whether a callee would still mean the same inside a caller.

use cranelift_entity::EntitySet;
use foldwright_ir::{Body, Op, Opcode, Region, TailCall, TypeKind, reverse_post_order};

use super::cost::Summary;
use crate::Scope;
use crate::module::{Attribute, AttributeKind, AttributeSet, Slot};

/// Intrinsics that speak of the frame that they are in.
const OF_FRAME: [&str; 6] = [
    "llvm.experimental.convergence",
    "llvm.experimental.deoptimize",
    "llvm.experimental.guard",
    "llvm.icall.branch.funnel",
    "llvm.localescape",
    "llvm.va_start",
];

/// String attributes that change how code is made, and not what it means.
const TUNING: [&[u8]; 7] = [
    b"alloc-family",
    b"frame-pointer",
    b"no-trapping-math",
    b"stack-protector-buffer-size",
    b"trap-func-name",
    b"tune-cpu",
    b"warn-stack-size",
];

/// What a body asks of any function that it is copied into.
pub(super) struct Needs {
    /// Whether it has landing pads or resumes.
    handles_exceptions: bool,
    /// Whether it may loop for ever.
    may_spin: bool,
    /// Whether it makes stack slots as it runs.
    grows_stack: bool,
}

/// Whether a slot is part of the frame from the start.
pub(super) fn is_static_slot(body: &Body, op: Op) -> bool {
    body.opcode(op) == Opcode::Alloca
        && body.operand(op, 0).is_constant()
        && body.block_of(op) == body.entry()
}

fn is_tied_to_frame(scope: Scope<'_>, body: &Body, call: Op) -> bool {
    let Some(site) = body.call_site(call) else { return false };
    let callee = scope.module.callee(body, call);
    site.tail == TailCall::MustTail
        || [AttributeKind::ReturnsTwice, AttributeKind::NoDuplicate]
            .iter()
            .any(|&it| scope.is_call_with(body, call, it))
        || callee.is_some_and(|it| std::ptr::eq(it, scope.function))
        || callee.is_some_and(|it| it.is_intrinsic())
            && OF_FRAME.iter().any(|it| scope.module.calls_intrinsic(body, call, it))
}

pub(super) fn needs_of(scope: Scope<'_>, body: &Body) -> Option<Needs> {
    use AttributeKind::{
        InAlloca, MustProgress, Naked, OptNone, Preallocated, PresplitCoroutine, SwiftError,
        WillReturn,
    };
    let is_odd = |index| {
        [InAlloca, Preallocated, SwiftError]
            .iter()
            .any(|&it| scope.attributes(Slot::Parameter(index)).has(it))
    };
    if scope.function.linkage.is_interposable()
        || [Naked, OptNone, PresplitCoroutine].iter().any(|&it| scope.function_has(it))
        || (0..body.arguments(body.entry()).len()).any(is_odd)
        || body.blocks().any(|block| body.is_address_taken(block))
    {
        return None;
    }
    let mut needs = Needs { handles_exceptions: false, may_spin: false, grows_stack: false };
    for op in body.root_ops() {
        match body.opcode(op) {
            Opcode::LandingPad | Opcode::Resume => needs.handles_exceptions = true,
            Opcode::Alloca => needs.grows_stack |= !is_static_slot(body, op),
            Opcode::IndirectBr | Opcode::CallBr => return None,
            opcode if opcode.is_pad() || is_tied_to_frame(scope, body, op) => return None,
            _ => {}
        }
    }
    if !scope.function_has(MustProgress) && !scope.function_has(WillReturn) {
        let order = reverse_post_order(body, Region::ROOT);
        let mut is_seen = EntitySet::new();
        needs.may_spin = order.iter().any(|&block| {
            is_seen.insert(block);
            body.successors(block).iter().any(|&it| is_seen.contains(it))
        });
    }
    Some(needs)
}

/// Whether the code of `callee` may be made and optimised as that of `caller` is.
fn have_like_attributes(caller: Scope<'_>, callee: Scope<'_>) -> bool {
    use AttributeKind::*;
    let [outer, inner] = [caller, callee].map(|it| it.attributes(Slot::Function));
    if std::ptr::eq(outer, inner) {
        return true;
    }
    let must_agree = [
        StrictFp,
        SafeStack,
        ShadowCallStack,
        SanitizeAddress,
        SanitizeHwAddress,
        SanitizeMemTag,
        SanitizeMemory,
        SanitizeThread,
        SanitizeType,
        SanitizeNumericalStability,
        NoProfile,
        SkipProfile,
    ];
    let must_carry = [NullPointerIsValid, NoImplicitFloat, SpeculativeLoadHardening];
    let protection =
        |set: &AttributeSet| [Ssp, SspStrong, SspReq].iter().rposition(|&it| set.has(it));
    let context = caller.context;
    let is_carried = |attribute: &Attribute| {
        let &Attribute::Text(key, value) = attribute else { return true };
        let (own, other) = (context.text(value), outer.text(key).map(|it| context.text(it)));
        let number = |text| str::from_utf8(text).ok().and_then(|it| it.parse::<u32>().ok());
        match context.text(key) {
            b"target-features" => {
                let has = |feature| {
                    other.is_some_and(|all| all.split(|&it| it == b',').any(|it| it == feature))
                };
                own.split(|&it| it == b',').all(has)
            }
            // No target passes vectors of up to 128 bits in another way for this.
            b"min-legal-vector-width" => {
                other.is_none_or(|it| number(own) <= number(it).max(Some(128)))
            }
            key => TUNING.contains(&key) || other == Some(own),
        }
    };
    let is_granted = |attribute: &Attribute| match *attribute {
        Attribute::Text(key, value) if context.text(key).windows(7).any(|it| it == b"fp-math") => {
            inner.text(key) == Some(value)
        }
        _ => true,
    };
    must_agree.iter().all(|&it| outer.has(it) == inner.has(it))
        && must_carry.iter().all(|&it| outer.has(it) || !inner.has(it))
        && protection(inner) <= protection(outer)
        && inner.as_slice().iter().all(is_carried)
        && outer.as_slice().iter().all(is_granted)
}

/// Whether `call` may be replaced by the body of `callee`.
pub(super) fn allows(
    scope: Scope<'_>,
    body: &Body,
    call: Op,
    callee: Scope<'_>,
    summary: &Summary,
) -> bool {
    let functions = scope.function.as_function().zip(callee.function.as_function());
    let (Some((outer, inner)), Some(site), Some(needs)) =
        (functions, body.call_site(call), &summary.needs)
    else {
        return false;
    };
    let is_forced = scope.is_call_with(body, call, AttributeKind::AlwaysInline);
    let says = |kind| scope.module.attributes.at(site.attributes, Slot::Function).has(kind);
    let is_refused = says(AttributeKind::NoInline)
        || callee.function_has(AttributeKind::NoInline) && !says(AttributeKind::AlwaysInline);
    let has_landing_pad =
        |&pad| body.first_non_phi(pad).is_some_and(|it| body.opcode(it) == Opcode::LandingPad);
    let is_variadic =
        matches!(scope.context.kind(site.signature), TypeKind::Function { variadic: true, .. });
    !is_refused
        && matches!(body.opcode(call), Opcode::Call | Opcode::Invoke)
        && body.op_blocks(call).get(1).is_none_or(has_landing_pad)
        && (site.bundles.is_none()
            && site.tail != TailCall::MustTail
            && site.convention == inner.convention)
        && (!is_variadic || is_forced)
        && (!needs.grows_stack || is_forced)
        && (!needs.may_spin || !scope.function_has(AttributeKind::MustProgress))
        && (!needs.handles_exceptions || outer.personality == inner.personality)
        && inner.gc.is_none_or(|gc| outer.gc == Some(gc))
        && have_like_attributes(scope, callee)
}
