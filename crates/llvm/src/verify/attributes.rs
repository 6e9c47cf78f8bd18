//! Where each attribute may stand, and the attributes of parameters and results.

use foldwright_ir::{AttributeList, Type, TypeKind};

use super::types::{self, Signature};
use super::{Check, function_attributes};
use crate::module::AttributeKind::{self, *};
use crate::module::{Attribute, AttributeSet, AttributeSetId, MemoryEffects, Module, Slot};

/// Each says how an argument is passed. `inreg` is one more, but may go with `sret`.
const PASSING_MODES: [AttributeKind; 6] = [ByVal, InAlloca, Preallocated, Sret, Nest, ByRef];

const CONFLICTS: [(AttributeKind, AttributeKind); 10] = [
    (InAlloca, ReadOnly),
    (Sret, Returned),
    (ZeroExt, SignExt),
    (ZeroExt, NoExt),
    (SignExt, NoExt),
    (ReadNone, ReadOnly),
    (ReadNone, WriteOnly),
    (ReadOnly, WriteOnly),
    (Writable, ReadNone),
    (Writable, ReadOnly),
];

/// At most one parameter has each.
const UNIQUE: [AttributeKind; 6] = [Nest, Returned, Sret, SwiftSelf, SwiftAsync, SwiftError];

/// What has the attributes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Callee {
    Intrinsic,
    InlineAsm,
    Ordinary,
}

fn fits_result(kind: AttributeKind) -> bool {
    matches!(
        kind,
        Align
            | AlignStack
            | Dereferenceable
            | DereferenceableOrNull
            | InReg
            | NoAlias
            | NoExt
            | NoFpClass
            | NoUndef
            | NonNull
            | Range
            | SignExt
            | ZeroExt
    )
}

fn fits_parameter(kind: AttributeKind) -> bool {
    fits_result(kind)
        || needs_pointer(kind)
        || matches!(
            kind,
            AllocAlign | ImmArg | NoFree | Returned | SwiftAsync | SwiftSelf | WriteOnly
        )
}

pub(super) fn fits_function(kind: AttributeKind) -> bool {
    !fits_parameter(kind) || matches!(kind, AlignStack | NoFree | Preallocated)
}

fn needs_pointer(kind: AttributeKind) -> bool {
    matches!(
        kind,
        AllocPtr
            | ByRef
            | ByVal
            | Captures
            | DeadOnReturn
            | DeadOnUnwind
            | Dereferenceable
            | DereferenceableOrNull
            | ElementType
            | InAlloca
            | Initializes
            | Nest
            | NoAlias
            | NonNull
            | Preallocated
            | ReadNone
            | ReadOnly
            | Sret
            | SwiftError
            | Writable
    )
}

/// Checks the attributes of a function or a call. `arguments` are the types of the parameters,
/// and then of a call's variadic arguments.
#[inline]
pub(super) fn check_list(
    module: &Module,
    list: AttributeList,
    signature: Signature<'_>,
    arguments: impl ExactSizeIterator<Item = Type>,
    callee: Callee,
) -> Check {
    let sets = module.attributes.sets_of(list);
    let count = arguments.len();
    ensure!(sets.len() <= 2 + count, "there are attributes after the last parameter");
    let function = module.attributes.at(list, Slot::Function);
    function_attributes::check(module, function, signature)?;
    check_value(
        module,
        module.attributes.at(list, Slot::Result),
        signature.result,
        fits_result,
        "a result",
    )?;
    let mut seen = [false; UNIQUE.len()];
    for (index, (&id, ty)) in sets.iter().skip(2).zip(arguments).enumerate() {
        let set = module.attributes.set(id);
        if id == AttributeSetId::EMPTY {
            continue;
        }
        check_value(module, set, ty, fits_parameter, "a parameter")?;
        for (kind, seen) in UNIQUE.into_iter().zip(&mut seen).filter(|(kind, _)| set.has(*kind)) {
            ensure!(
                !std::mem::replace(seen, true),
                "only one parameter can be '{}'",
                kind.keyword()
            );
        }
        ensure!(
            !set.has(InAlloca) || index + 1 == count,
            "only the last parameter can be 'inalloca'"
        );
        let can_write =
            || function.memory().contains(MemoryEffects::ARGUMENT & MemoryEffects::WRITE);
        ensure!(
            !set.has(Writable) || can_write(),
            "'writable' needs a function that may write its arguments' memory"
        );
        check_role(module, set, index, ty, signature, callee)?;
    }
    Ok(())
}

/// Checks what a parameter's attributes say of the function as a whole.
#[inline]
fn check_role(
    module: &Module,
    set: &AttributeSet,
    index: usize,
    ty: Type,
    signature: Signature<'_>,
    callee: Callee,
) -> Check {
    ensure!(!set.has(ImmArg) || callee == Callee::Intrinsic, "'immarg' is only for intrinsics");
    ensure!(
        !set.has(ElementType) || callee != Callee::Ordinary,
        "'elementtype' is only for intrinsics and inline assembly"
    );
    // A statepoint passes its variadic arguments on to another function.
    let may_be_result =
        if index < signature.parameters.len() { index < 2 } else { callee == Callee::Intrinsic };
    ensure!(
        !set.has(Sret) || may_be_result,
        "only the first or second named parameter can be 'sret'"
    );
    if set.has(Returned) {
        let (context, result) = (&module.context, signature.result);
        let are_vectors =
            [ty, result].iter().all(|&ty| context.is_vector(ty) || ty == Type::X86_AMX);
        ensure!(
            ty == result || are_vectors && types::is_valid_bitcast(context, ty, result),
            "a 'returned' parameter must have the result's type"
        );
    }
    Ok(())
}

/// Checks the attributes of one parameter or result of type `ty`.
#[inline]
fn check_value(
    module: &Module,
    set: &AttributeSet,
    ty: Type,
    fits: fn(AttributeKind) -> bool,
    place: &str,
) -> Check {
    for attribute in set.as_slice() {
        let Some(kind) = attribute.kind() else { continue };
        ensure!(fits(kind), "'{}' does not apply to {place}", kind.keyword());
        ensure!(
            fits_type(module, attribute, kind, ty),
            "'{}' does not apply to this type",
            kind.keyword()
        );
        check_payload(module, attribute)?;
    }
    if set.as_slice().len() > 1 {
        check_conflicts(set)?;
    }
    Ok(())
}

#[inline]
fn fits_type(module: &Module, attribute: &Attribute, kind: AttributeKind, ty: Type) -> bool {
    let context = &module.context;
    match (kind, attribute) {
        (NoUndef, _) => ty != Type::VOID,
        (AllocAlign | SignExt | ZeroExt, _) => ty.is_int(),
        (Align, _) => context.scalar(ty).is_pointer(),
        (NoFpClass, _) => types::is_made_of_floats(context, ty),
        (_, Attribute::Range(low, _)) => context.scalar(ty).int_width() == Some(low.width()),
        _ => ty.is_pointer() || !needs_pointer(kind),
    }
}

#[inline]
fn check_payload(module: &Module, attribute: &Attribute) -> Check {
    match attribute {
        Attribute::Type(kind @ (ByVal | ByRef | InAlloca | Preallocated), pointee) => {
            let (keyword, context) = (kind.keyword(), &module.context);
            let Some(layout) = module.layout_of(*pointee) else {
                refuse!("'{keyword}' needs a type that has a size")
            };
            ensure!(
                layout.alloc_size() < 1 << 32,
                "a '{keyword}' argument must be smaller than 4 GiB"
            );
            let is_barred = |kind: TypeKind<'_>| types::is_barred_from_stack(context, kind);
            ensure!(
                *kind != ByVal
                    || !types::holds(context, *pointee, &mut Default::default(), is_barred),
                "this target type cannot be passed 'byval'"
            );
        }
        Attribute::Number(NoFpClass, classes) => ensure!(
            (1..1024).contains(classes),
            "'nofpclass' needs at least one class, and no unknown one"
        ),
        Attribute::Initializes(ranges) => {
            let are_apart = ranges.windows(2).all(|pair| pair[0].1 < pair[1].0);
            ensure!(
                !ranges.is_empty() && are_apart && ranges.iter().all(|(low, high)| low < high),
                "the ranges of 'initializes' must ascend and not touch"
            );
        }
        _ => {}
    }
    Ok(())
}

fn check_conflicts(set: &AttributeSet) -> Check {
    check_pairs(set, &CONFLICTS)?;
    let modes = PASSING_MODES.iter().filter(|&&kind| set.has(kind)).count()
        + usize::from(set.has(InReg) && !set.has(Sret));
    ensure!(
        modes <= 1,
        "byval, byref, inalloca, inreg, nest, preallocated and sret exclude each other"
    );
    ensure!(
        !set.has(ImmArg) || set.as_slice().len() == 1 + usize::from(set.has(Range)),
        "only 'range' may go with 'immarg'"
    );
    Ok(())
}

/// Refuses a set that has both attributes of any pair.
#[inline]
pub(super) fn check_pairs(set: &AttributeSet, pairs: &[(AttributeKind, AttributeKind)]) -> Check {
    for &(one, other) in pairs {
        ensure!(
            !(set.has(one) && set.has(other)),
            "'{}' and '{}' exclude each other",
            one.keyword(),
            other.keyword()
        );
    }
    Ok(())
}
