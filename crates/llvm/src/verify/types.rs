//! Questions about types that several checks ask.

use foldwright_ir::{Context, Opcode, Type, TypeKind};
use rustc_hash::FxHashSet;

use crate::module::Module;

/// The number of lanes and whether it is scaled, if `ty` is a vector.
#[inline]
pub(super) fn lanes(context: &Context, ty: Type) -> Option<(u32, bool)> {
    match context.kind(ty) {
        TypeKind::Vector { lanes, scalable, .. } => Some((lanes, scalable)),
        _ => None,
    }
}

/// Whether two types are both scalars, or vectors of as many lanes.
#[inline]
pub(super) fn have_same_lanes(context: &Context, one: Type, other: Type) -> bool {
    lanes(context, one) == lanes(context, other)
}

/// The parts of a function type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Signature<'a> {
    pub result: Type,
    pub parameters: &'a [Type],
    pub variadic: bool,
}

#[inline]
pub(super) fn signature(context: &Context, ty: Type) -> super::Check<Signature<'_>> {
    match context.kind(ty) {
        TypeKind::Function { result, parameters, variadic } => {
            Ok(Signature { result, parameters, variadic })
        }
        _ => refuse!("expected a function type"),
    }
}

/// Whether an instruction can make or take a value of this type.
pub(super) fn is_value_type(context: &Context, ty: Type) -> bool {
    !matches!(ty, Type::VOID | Type::LABEL | Type::METADATA)
        && !matches!(context.kind(ty), TypeKind::Function { .. })
}

/// Whether fast-math flags and `nofpclass` apply to values of this type.
pub(super) fn is_made_of_floats(context: &Context, mut ty: Type) -> bool {
    if let TypeKind::Struct(body) = context.kind(ty) {
        let is_uniform = body.fields.windows(2).all(|pair| pair[0] == pair[1]);
        return is_uniform
            && body.fields.first().is_some_and(|&field| context.scalar(field).is_float());
    }
    while let TypeKind::Array { element, .. } = context.kind(ty) {
        ty = element;
    }
    context.scalar(ty).is_float()
}

/// Whether `root` is or holds a type that `is_sought` accepts. Types in `searched` are skipped.
pub(super) fn holds(
    context: &Context,
    root: Type,
    searched: &mut FxHashSet<Type>,
    is_sought: impl Fn(TypeKind<'_>) -> bool,
) -> bool {
    if root.composite_index().is_none() || searched.contains(&root) {
        return false;
    }
    let mut pending = vec![root];
    while let Some(ty) = pending.pop() {
        if ty.composite_index().is_none() || !searched.insert(ty) {
            continue;
        }
        match context.kind(ty) {
            kind if is_sought(kind) => return true,
            TypeKind::Array { element, .. } => pending.push(element),
            _ => pending.extend(context.struct_body(ty).map_or(&[][..], |body| body.fields)),
        }
    }
    false
}

/// Whether this is a type of a target's own that may not be on the stack.
pub(super) fn is_barred_from_stack(context: &Context, kind: TypeKind<'_>) -> bool {
    let allowed =
        ["spirv.", "dx.", "aarch64.svcount", "riscv.vector.tuple", "llvm.test.vectorelement"];
    is_target_type_outside(context, kind, &allowed)
}

/// Whether this is a type that a global variable may not hold.
pub(super) fn is_barred_from_globals(context: &Context, kind: TypeKind<'_>) -> bool {
    matches!(kind, TypeKind::Vector { scalable: true, .. })
        || is_target_type_outside(context, kind, &["spirv.", "dx.", "amdgcn.named.barrier"])
}

fn is_target_type_outside(context: &Context, kind: TypeKind<'_>, prefixes: &[&str]) -> bool {
    let TypeKind::Target { name, .. } = kind else { return false };
    !prefixes.iter().any(|prefix| context.text(name).starts_with(prefix.as_bytes()))
}

/// Whether the cast `opcode` can turn a value of type `from` into one of type `to`.
pub fn is_valid_cast(module: &Module, opcode: Opcode, from: Type, to: Type) -> bool {
    let context = &*module.context;
    if opcode == Opcode::Bitcast {
        return is_valid_bitcast(context, from, to);
    }
    let (source, target) = (context.scalar(from), context.scalar(to));
    let int_widths = source.int_width().zip(target.int_width());
    let float_widths = || Some((source.float_kind()?.bits(), target.float_kind()?.bits()));
    let are_lanes_right = match opcode {
        Opcode::Trunc => int_widths.is_some_and(|(from, to)| from > to),
        Opcode::ZExt | Opcode::SExt => int_widths.is_some_and(|(from, to)| from < to),
        Opcode::FpTrunc => float_widths().is_some_and(|(from, to)| from > to),
        Opcode::FpExt => float_widths().is_some_and(|(from, to)| from < to),
        Opcode::FpToUi | Opcode::FpToSi => source.is_float() && target.is_int(),
        Opcode::UiToFp | Opcode::SiToFp => source.is_int() && target.is_float(),
        Opcode::PtrToInt => source.is_pointer() && target.is_int(),
        Opcode::PtrToAddr => source.is_pointer() && target == module.index_type(source),
        Opcode::IntToPtr => source.is_int() && target.is_pointer(),
        Opcode::AddrSpaceCast => source.is_pointer() && target.is_pointer() && source != target,
        _ => false,
    };
    are_lanes_right && have_same_lanes(context, from, to)
}

pub(super) fn is_valid_bitcast(context: &Context, from: Type, to: Type) -> bool {
    let (source, target) = (context.scalar(from), context.scalar(to));
    let [from_lanes, to_lanes] = [from, to].map(|ty| lanes(context, ty).unwrap_or((1, false)));
    if source.is_pointer() || target.is_pointer() {
        return source == target && from_lanes == to_lanes;
    }
    let size = |scalar: Type, (lanes, scalable): (u32, bool)| {
        let float_bits = || scalar.float_kind().map(|kind| kind.bits());
        let bits =
            scalar.int_width().or_else(float_bits).or((scalar == Type::X86_AMX).then_some(8192));
        bits.map(|bits| (u64::from(bits) * u64::from(lanes), scalable))
    };
    let is_plain = |ty| is_value_type(context, ty) && !context.is_aggregate(ty);
    is_plain(from) && is_plain(to) && size(source, from_lanes) == size(target, to_lanes)
}
