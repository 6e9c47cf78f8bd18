//! The intrinsics that rearrange the lanes of vectors, or make masks.

use foldwright_ir::{ConstantKind, Op, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::Facts;

use super::constants::MOST_ELEMENTS;
use super::shuffles::is_splat;
use crate::Scope;

/// `vector.reverse(vector.reverse(v))` --> `v`, and any of these intrinsics on constants.
pub(super) fn vector_result(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    call: Op,
    name: &str,
) -> Option<Value> {
    let (body, context) = (facts.body, scope.context);
    let (arguments, ty) = (scope.module.arguments(body, call), body.result_type(call));
    let inner = |value, name| scope.gives_intrinsic(body, value, name);
    let place = |index| usize::try_from(context.as_int(index)?.to_u64()?).ok();
    match (name, arguments) {
        ("get.active.lane.mask", &[start, end]) => active_lanes(scope, start, end, ty),
        ("vector.reverse" | "experimental.vp.reverse", &[vector, ..])
            if is_splat(scope, facts, vector) =>
        {
            Some(vector)
        }
        ("vector.reverse", &[vector]) if vector.is_constant() => {
            let lanes: Vec<Value> = scope.elements_of(vector)?.into_iter().rev().collect();
            Some(context.aggregate(ty, &lanes))
        }
        ("vector.reverse" | "experimental.vp.reverse", &[vector, ref rest @ ..]) => {
            let (&source, inner_rest) = inner(vector, name)?.split_first()?;
            (inner_rest.last() == rest.last()).then_some(source)
        }
        ("vector.extract", &[vector, index]) => match inner(vector, "vector.insert") {
            Some(&[_, part, at]) => (at == index && body.ty(part) == ty).then_some(part),
            _ => {
                let lanes = scope.elements_of(vector)?;
                Some(context.aggregate(
                    ty,
                    lanes.get(place(index)?..)?.get(..context.fixed_lanes(ty)? as usize)?,
                ))
            }
        },
        ("vector.insert", &[vector, part, index]) => match inner(part, "vector.extract") {
            Some(&[source, at]) if at == index && body.ty(source) == ty => (source == vector
                || super::aggregates::may_stand_for(scope, facts, source, vector))
            .then_some(source),
            _ => {
                let (mut lanes, part) = (scope.elements_of(vector)?, scope.elements_of(part)?);
                lanes.get_mut(place(index)?..)?.get_mut(..part.len())?.copy_from_slice(&part);
                Some(context.aggregate(ty, &lanes))
            }
        },
        (_, &[first, ..]) if name.starts_with("vector.interleave") => {
            if let Some(lane) =
                uniform_lane(scope, first).filter(|_| arguments.iter().all(|&it| it == first))
            {
                return Some(context.splat(ty, lane));
            }
            let parts: Vec<Vec<Value>> =
                arguments.iter().map(|&it| scope.elements_of(it)).collect::<Option<_>>()?;
            let lanes =
                (0..parts[0].len()).flat_map(|lane| parts.iter().map(move |part| part[lane]));
            Some(context.aggregate(ty, &lanes.collect::<Vec<_>>()))
        }
        (_, &[vector]) if name.starts_with("vector.deinterleave") => {
            deinterleaved(scope, vector, ty)
        }
        _ => None,
    }
}

/// What every lane of a constant vector holds, even of a scalable one.
pub(super) fn uniform_lane(scope: Scope<'_>, vector: Value) -> Option<Value> {
    use ConstantKind::{Poison, Splat, Undef, Zero};
    matches!(scope.context.constant_kind(vector)?, Splat(_) | Zero | Undef | Poison)
        .then(|| scope.context.element(vector, 0))?
}

fn deinterleaved(scope: Scope<'_>, vector: Value, ty: Type) -> Option<Value> {
    let context = scope.context;
    let fields = context.struct_body(ty)?.fields;
    let part = |(first, &field): (usize, &Type)| match uniform_lane(scope, vector) {
        Some(lane) => Some(context.splat(field, lane)),
        None => {
            let lanes = scope.elements_of(vector)?.into_iter().skip(first).step_by(fields.len());
            Some(context.aggregate(field, &lanes.collect::<Vec<_>>()))
        }
    };
    Some(context.aggregate(ty, &fields.iter().enumerate().map(part).collect::<Option<Vec<_>>>()?))
}

/// The mask of the lanes `i` for which `start + i < end`, where the sum does not wrap.
fn active_lanes(scope: Scope<'_>, start: Value, end: Value, ty: Type) -> Option<Value> {
    let context = scope.context;
    let end = context.as_int(end)?;
    let active = if end.is_zero() { Int::zero(1) } else { end.usub_sat(context.as_int(start)?) };
    let active = active.to_u64().unwrap_or(u64::MAX);
    if active == 0 {
        return Some(context.zero(ty));
    }
    if active >= scope.most_lanes(ty)? {
        return Some(context.splat(ty, Value::TRUE));
    }
    let count = context.fixed_lanes(ty).map(u64::from).filter(|&count| count <= MOST_ELEMENTS)?;
    Some(
        context
            .aggregate(ty, &(0..count).map(|lane| Value::from(lane < active)).collect::<Vec<_>>()),
    )
}
