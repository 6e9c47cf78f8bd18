//! Negations around a product of matrices.

use foldwright_ir::{Flags, Op, Opcode};
use foldwright_rewrite::{Change, Editor};

use super::build::{BuildFloats, change_operand};
use crate::Scope;
use crate::edit::Builder;

/// `(-a) * (-b)` --> `a * b`, and `(-a) * b` --> `a * (-b)` if `b` has fewer elements. With `nsz`,
/// which a sum of opposite products needs, the negation may also move to the result.
pub(super) fn negate_smallest_matrix(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let body = facts.body;
    let factors = *scope.module.arguments(body, op).first_chunk::<2>()?;
    let sources = factors.map(|it| facts.operands_of(it, Opcode::FNeg).map(|[source]| source));
    let side = sources.iter().position(Option::is_some)?;
    (scope.intrinsic_name(body, op)? == "matrix.multiply").then_some(())?;
    let (source, flags) = (sources[side]?, body.flags(op));
    let size = |value| scope.context.fixed_lanes(body.ty(value));
    let [own, other, product] = [size(source)?, size(factors[1 - side])?, size(body.result(op))?];
    let pays = body.has_one_use(factors[side]);
    let negated_other = match sources[1 - side] {
        Some(other_source) => other_source,
        None if pays && product < own.min(other) && flags.contains(Flags::NSZ) => {
            let mut operands = body.operands(op).to_vec();
            operands[side] = source;
            let copy = Builder::before(scope, editor.body, op).copy(op, &operands);
            change_operand(scope, editor.body, copy, side, source);
            return Some(Change::Replace(editor.apply(
                Opcode::FNeg,
                flags,
                &[editor.body.result(copy)],
            )));
        }
        None if pays && other < own => {
            editor.apply(Opcode::FNeg, Flags::empty(), &[factors[1 - side]])
        }
        None => return None,
    };
    change_operand(scope, editor.body, op, side, source);
    change_operand(scope, editor.body, op, 1 - side, negated_other);
    Some(Change::Updated)
}
