//! Loads from constants, and the intrinsics that take pointers.

use foldwright_ir::{NewOp, Op, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::eval::Lane;
use foldwright_rewrite::{Facts, Host};

use crate::Scope;

/// `load (gep @constant, 4) --> C`
pub(super) fn load_from_constant(scope: Scope<'_>, facts: &Facts<'_>, load: Op) -> Option<Value> {
    let (pointer, ty) = scope.accessed(facts.body, load)?;
    let loaded = scope.load_constant(facts.body, pointer, ty)?;
    (!scope.is_volatile(facts.body, load)).then(|| scope.canonical_constant(facts.body, loaded))
}

/// `ptrmask(p, -1)` --> `p`, `masked.load(p, zeroinitializer, v)` --> `v`, and so on.
pub(super) fn pointer_result(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    call: Op,
    name: &str,
) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let ty = body.result_type(call);
    match (name, scope.module.arguments(body, call)) {
        ("ptrmask", &[pointer, mask]) => masked_pointer(scope, facts, pointer, mask),
        ("launder.invariant.group" | "strip.invariant.group", &[pointer]) => {
            let is_nothing = context.is_zero(pointer) && !scope.is_null_valid(ty.address_space()?);
            (is_nothing || context.is_undef_or_poison(pointer)).then_some(pointer)
        }
        ("masked.load" | "masked.gather", &[_, mask, otherwise])
            if context.is_zero(mask) || context.is_undef_or_poison(mask) =>
        {
            Some(otherwise)
        }
        ("masked.load", &[pointer, mask, otherwise]) => {
            let loaded = scope.load_constant(body, pointer, ty)?;
            scope.fold_constants(NewOp::new(Opcode::Select, &[mask, loaded, otherwise]), ty)
        }
        ("load.relative", &[table, offset]) => {
            relative_entry(scope, facts, table, offset).filter(|&it| body.ty(it) == ty)
        }
        _ => None,
    }
}

fn masked_pointer(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    pointer: Value,
    mask: Value,
) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let ty = body.ty(pointer);
    if context.is_poison(pointer) || context.is_poison(mask) {
        return Some(context.poison(ty));
    }
    if context.is_undef(pointer) || context.is_zero(pointer) {
        return Some(context.zero(ty));
    }
    let is_own_address = scope.cast_source(body, mask, Opcode::PtrToInt) == Some(pointer);
    let keeps_all = || {
        (facts.known_bits(mask).one | cleared_bits(scope, facts, pointer, MOST_MASKS)).is_all_ones()
    };
    (context.is_undef(mask) || is_own_address || keeps_all()).then_some(pointer)
}

/// How many masks and offsets deep the low bits of an address are followed.
const MOST_MASKS: u32 = 4;

/// Bits that are zero in an address, at the width of its offsets.
fn cleared_bits(scope: Scope<'_>, facts: &Facts<'_>, pointer: Value, depth: u32) -> Int {
    let (body, width) = (facts.body, scope.index_width(facts.body.ty(pointer)));
    let aligned = Int::low_bits(width, scope.known_alignment(body, pointer).log2().min(width));
    let Some(depth) = depth.checked_sub(1) else { return aligned };
    if let Some(&[source, mask]) = scope.gives_intrinsic(body, pointer, "ptrmask") {
        return aligned | facts.known_bits(mask).zero | cleared_bits(scope, facts, source, depth);
    }
    let address = scope.strip_constant_offsets(body, pointer);
    let kept = match address.base == pointer {
        true => 0,
        false => cleared_bits(scope, facts, address.base, depth)
            .trailing_ones()
            .min(address.offset.trailing_zeros()),
    };
    aligned | Int::low_bits(width, kept)
}

/// The pointer whose distance from `table` is the `i32` constant at `offset` in it.
fn relative_entry(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    table: Value,
    offset: Value,
) -> Option<Value> {
    let (body, start) = (facts.body, scope.strip_constant_offsets(facts.body, table));
    let Lane::Int(offset) = scope.constant(body, offset, false)? else { return None };
    let place = start.offset.checked_add(offset.to_i64()?)?.try_into().ok()?;
    let entry = scope.read_constant(scope.constant_object(start.base)?, place, Type::I32)?;
    let distance =
        scope.context.as_expr(scope.cast_source(body, entry, Opcode::Trunc).unwrap_or(entry))?;
    let &[far, near] = (distance.opcode == Opcode::Sub).then_some(&*distance.operands)? else {
        return None;
    };
    let near = scope.strip_constant_offsets(body, scope.cast_source(body, near, Opcode::PtrToInt)?);
    (near.base == start.base && near.offset == start.offset)
        .then(|| scope.cast_source(body, far, Opcode::PtrToInt))?
}
