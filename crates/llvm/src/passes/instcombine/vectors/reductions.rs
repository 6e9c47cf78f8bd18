//! Reductions of a vector to one lane.

use foldwright_ir::{Flags, NewOp, Opcode, Type, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::Change;

use super::masks::Shuffle;
use super::site::Site;

/// More truths than this are not packed into an integer.
const MOST_TRUTHS: u32 = 1024;

pub(super) fn is_reduction(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        ReduceAdd
            | ReduceMul
            | ReduceAnd
            | ReduceOr
            | ReduceXor
            | ReduceUMin
            | ReduceUMax
            | ReduceSMin
            | ReduceSMax
    )
}

/// `reduce.add (reverse v)` --> `reduce.add v`, and likewise for any permutation
pub(super) fn reduce_in_any_order(site: &mut Site) -> Option<Change> {
    let position = match site.opcode() {
        Opcode::Call => {
            match site.scope.intrinsic_name(site.body(), site.op)?.strip_prefix("vector.reduce.")? {
                "fadd" | "fmul" => {
                    site.body().flags(site.op).contains(Flags::REASSOC).then_some(1)?
                }
                _ => 0,
            }
        }
        _ => 0,
    };
    let vector = site.body().operand(site.op, position);
    let source = match site.as_shuffle(vector).filter(Shuffle::is_permutation) {
        Some(shuffle) => shuffle.sources[0],
        None => site.arguments_of(vector, "vector.reverse")?[0],
    };
    Some(site.set_operand(position, source))
}

/// `reduce.or (zext c)` --> `zext (bitcast c != 0)`, and so for each reduction of truths
pub(super) fn reduce_truths(site: &mut Site) -> Option<Change> {
    use Opcode::*;
    let ([vector], ty, opcode) = (site.operands(), site.result_type(), site.opcode());
    let extended =
        [ZExt, SExt].into_iter().find_map(|it| Some((it, site.operands_of::<1>(vector, it)?[0])));
    let (extension, source) = extended.unwrap_or((SExt, vector));
    if site.scalar_type(source) != Type::I1 {
        // Bitwise work is as well done on the narrow lanes.
        return (extended.is_some() && matches!(opcode, ReduceAnd | ReduceOr)).then(|| {
            let narrow = site.build(NewOp::new(opcode, &[source]), site.scalar_type(source));
            Change::Replace(site.cast(extension, narrow, ty))
        });
    }
    let canonical = match (opcode, extension) {
        (ReduceAdd | ReduceXor, _) => ReduceAdd,
        (ReduceOr | ReduceUMax, _) | (ReduceSMax, ZExt) | (ReduceSMin, SExt) => ReduceOr,
        _ => ReduceAnd,
    };
    let is_sum = opcode == ReduceAdd && ty != Type::I1;
    let (truth, extension) = match site.scope.context.fixed_lanes(site.ty(source)) {
        Some(lanes) if lanes <= MOST_TRUTHS => {
            let bits = site.bitcast(source, Type::int(lanes));
            if is_sum {
                return Some(Change::Replace(signed_count(site, bits, extension == SExt)));
            }
            // A product of an even number of -1 is 1.
            let is_positive = opcode == ReduceMul && lanes % 2 == 0;
            (test_bits(site, canonical, bits), if is_positive { ZExt } else { extension })
        }
        None if !is_sum && (extended.is_some() || canonical != opcode) => {
            if opcode == ReduceMul && extended.is_some() && extension == SExt {
                return None;
            }
            (site.build(NewOp::new(canonical, &[source]), Type::I1), extension)
        }
        _ => return None,
    };
    Some(Change::Replace(site.cast(extension, truth, ty)))
}

/// The number of bits that are set, or its negation, in the visited instruction's type.
fn signed_count(site: &mut Site, bits: Value, is_negated: bool) -> Value {
    let (count, ty) =
        (site.build(NewOp::new(Opcode::Ctpop, &[bits]), site.ty(bits)), site.result_type());
    let count = site.editor.resize(count, ty, false);
    if is_negated {
        site.editor.binary(Opcode::Sub, Flags::empty(), site.scope.context.zero(ty), count)
    } else {
        count
    }
}

/// Whether any bit is set, or all are, or an odd number.
fn test_bits(site: &mut Site, reduction: Opcode, bits: Value) -> Value {
    let (ty, context) = (site.ty(bits), site.scope.context);
    match reduction {
        Opcode::ReduceOr => site.editor.compare(IntPredicate::Ne, bits, context.zero(ty)),
        Opcode::ReduceAnd => site.editor.compare(IntPredicate::Eq, bits, context.int_of(ty, -1)),
        _ => {
            let count = site.build(NewOp::new(Opcode::Ctpop, &[bits]), ty);
            site.cast(Opcode::Trunc, count, Type::I1)
        }
    }
}

/// `reduce.add (splat x)` --> `x * lanes`, and `reduce.or (splat x)` --> `x`
pub(super) fn reduce_splat(site: &mut Site) -> Option<Change> {
    let ([vector], ty) = (site.operands(), site.result_type());
    let scalar = site.splat_scalar(vector)?;
    let times = match site.opcode() {
        Opcode::ReduceAdd => site.lanes(vector)?,
        Opcode::ReduceXor => site.lanes(vector)? % 2,
        Opcode::ReduceMul => return None,
        _ => return Some(Change::Replace(scalar)),
    };
    let times = site.scope.context.int_of(ty, times.into());
    Some(Change::Replace(site.editor.binary(Opcode::Mul, Flags::empty(), scalar, times)))
}

/// `reduce.add v - reduce.add w` --> `reduce.add (v - w)`
pub(super) fn difference_of_sums(site: &mut Site) -> Option<Change> {
    let summed = |it| site.operands_of::<1>(it, Opcode::ReduceAdd).filter(|_| site.is_private(it));
    let [left, right] = site.operands();
    let ([left], [right]) = (summed(left)?, summed(right)?);
    (site.ty(left) == site.ty(right)).then(|| {
        let lanes = site.editor.binary(Opcode::Sub, Flags::empty(), left, right);
        Change::Replace(site.build(NewOp::new(Opcode::ReduceAdd, &[lanes]), site.result_type()))
    })
}
