//! What an operation may do besides giving its results.

use std::cell::RefCell;

use cranelift_entity::EntitySet;
use foldwright_ir::{Op, Opcode};
use foldwright_num::Int;
use rustc_hash::FxHashSet;

use super::evaluate::lane_of;
use crate::affine::{AffineExpr, BinaryOp, ExprKind};
use crate::definition::Traits;
use crate::dialects::{Affine, MemRefOp, OpKind, Scf, affine};
use crate::model::{AttrData, NamedAttr, OpRef};

/// The effects that an operation of unknown effects has.
pub const ANY_EFFECT: Traits =
    Traits::READS.union(Traits::WRITES).union(Traits::ALLOCATES).union(Traits::FREES);
/// The effects that can be seen even if no result is used.
pub const LASTING_EFFECTS: Traits = Traits::WRITES.union(Traits::FREES);

/// The effects of an operation, apart from those of the operations nested in it.
#[inline]
pub fn own_effects(op: OpRef<'_>) -> Traits {
    let traits = op.info().traits;
    if traits.intersects(Traits::KNOWN_EFFECTS) {
        traits & ANY_EFFECT
    } else if !op.context.pure_operations.is_empty() && is_declared_pure(op) {
        Traits::empty()
    } else {
        ANY_EFFECT
    }
}

/// Whether the user says that an unknown operation has no effect. That is not believed of one that
/// has regions or that may be a terminator.
fn is_declared_pure(op: OpRef<'_>) -> bool {
    let is_named = |pattern: &String| match pattern.strip_suffix('*') {
        Some(prefix) => op.name().starts_with(prefix.as_bytes()),
        None => op.name() == pattern.as_bytes(),
    };
    OpKind::named(op.name()).is_none()
        && op.body.regions_of(op.op).len() == 0
        && op.body.next_op(op.op).is_some()
        && op.context.pure_operations.iter().any(is_named)
}

/// Tells which operations may be erased once their results have no use.
///
/// It remembers those that it has found an effect in, so that no nest is searched twice. That
/// errs on the safe side after an edit.
#[derive(Default)]
pub struct DeadCode {
    hold_effects: RefCell<EntitySet<Op>>,
}

impl DeadCode {
    /// Whether nothing would miss `op` but the users of its results.
    #[inline]
    pub fn is_removable(&self, op: OpRef<'_>) -> bool {
        let must_stay = op.has(Traits::TERMINATOR | Traits::SYMBOL)
            || own_effects(op).intersects(LASTING_EFFECTS)
            || op.has(Traits::RECURSIVE_EFFECTS) && self.holds_effect(op);
        !must_stay
    }

    fn holds_effect(&self, op: OpRef<'_>) -> bool {
        let mut known = self.hold_effects.borrow_mut();
        if known.contains(op.op) {
            return true;
        }
        let mut nested = op.body.regions_of(op.op).flat_map(|region| op.body.walk(region));
        let is_culprit = |inner: &Op| {
            own_effects(op.at(*inner)).intersects(LASTING_EFFECTS) || known.contains(*inner)
        };
        let Some(mut inner) = nested.find(is_culprit) else { return false };
        while inner != op.op
            && let Some(parent) = op.body.parent_op(inner)
        {
            known.insert(parent);
            inner = parent;
        }
        true
    }

    /// Forgets what edits may have made untrue.
    pub fn clear(&self) {
        self.hold_effects.borrow_mut().clear();
    }
}

/// Whether an operation with no effect is defined for all the operands that it could be given, so
/// that it may run where the program would not have run it. What is nested in it is not looked at,
/// and neither is whether it [may branch on poison](may_branch_on_poison).
pub fn is_speculatable(op: OpRef<'_>) -> bool {
    let constant = |index| {
        let constant = op.context.constant_of(op.body, op.operand(index))?;
        op.context.as_scalar_or_splat(constant).map(lane_of)?.as_int().cloned()
    };
    let opcode = op.body.opcode(op.op);
    match op.kind() {
        // The low half of the divisor is all that a narrow target sees.
        OpKind::Index(_) if opcode.is_division() => {
            constant(1).is_some_and(|divisor| is_safe_divisor(opcode, &divisor.trunc(32)))
        }
        _ if opcode.is_division() => constant(1).is_some_and(|it| is_safe_divisor(opcode, &it)),
        // With any other step the counter could pass the bound and wrap for ever.
        OpKind::Scf(Scf::For) => constant(2).is_some_and(|step| step.is_one()),
        OpKind::Affine(Affine::For) => {
            op.int_property(affine::STEP) == Some(1) && !may_divide_by_zero(op)
        }
        OpKind::Affine(Affine::If) => !may_divide_by_zero(op),
        OpKind::Affine(_) => op.has(Traits::SPECULATABLE) && !may_divide_by_zero(op),
        OpKind::MemRefOp(MemRefOp::Dim) => {
            let rank = op.context.shape(op.operand_type(0)).map_or(0, <[i64]>::len);
            constant(1).and_then(|index| index.to_u64()).is_some_and(|index| index < rank as u64)
        }
        _ => op.has(Traits::SPECULATABLE),
    }
}

/// Whether an operation chooses its way through its regions by a value that is not a known number.
pub fn may_branch_on_poison(op: OpRef<'_>) -> bool {
    let deciding = match op.kind() {
        _ if op.body.regions_of(op.op).len() == 0 => 0,
        OpKind::Scf(Scf::For) | OpKind::Affine(Affine::For) => {
            op.operands().len() - op.result_types().len()
        }
        _ => op.operands().len(),
    };
    op.operands()[..deciding].iter().any(|&it| op.context.constant_i64(op.body, it).is_none())
}

/// How often the body of an `scf.for` or an `affine.for` runs, if its bounds show that.
pub fn constant_trips(op: OpRef<'_>) -> Option<u64> {
    if op.kind() == Affine::For {
        return affine::trip_count(op);
    }
    let bound = |index| op.context.constant_i64(op.body, op.operand(index));
    let (lower, upper, step) =
        (op.kind() == Scf::For).then(|| Some((bound(0)?, bound(1)?, bound(2)?)))??;
    let is_signed = op.property("unsignedCmp").is_none() || lower.min(upper) >= 0;
    (is_signed && step > 0).then(|| upper.max(lower).abs_diff(lower).div_ceil(step.unsigned_abs()))
}

/// Whether `op` is a loop whose bounds show that it runs at least once.
pub fn is_sure_to_run(op: OpRef<'_>) -> bool {
    let bound = |index| op.context.constant_i64(op.body, op.operand(index));
    match op.kind() {
        OpKind::Scf(Scf::For) => bound(0).zip(bound(1)).is_some_and(|(lower, upper)| {
            lower < upper && (lower >= 0 || op.property("unsignedCmp").is_none())
        }),
        OpKind::Affine(Affine::For) => affine::trip_count(op).is_some_and(|trips| trips > 0),
        _ => false,
    }
}

fn is_safe_divisor(opcode: Opcode, divisor: &Int) -> bool {
    let is_unsigned = matches!(opcode, Opcode::UDiv | Opcode::URem | Opcode::CeilUDiv);
    !divisor.is_zero() && (is_unsigned || !divisor.is_all_ones())
}

/// Whether an `affine` operation divides by anything but a positive constant.
fn may_divide_by_zero(op: OpRef<'_>) -> bool {
    let table = &op.context.affine;
    let exprs_of = |entry: &NamedAttr| match *op.context.attr_data(entry.value) {
        AttrData::AffineMap(map) => table.map_data(map).results.to_vec(),
        AttrData::IntegerSet(set) => {
            table.set_data(set).constraints.iter().map(|it| it.expr).collect()
        }
        _ => Vec::new(),
    };
    let mut pending: Vec<AffineExpr> = op.properties().iter().flat_map(exprs_of).collect();
    let mut seen = FxHashSet::default();
    while let Some(expr) = pending.pop() {
        if let ExprKind::Binary(operator, left, right) = table.kind(expr) {
            let divides = !matches!(operator, BinaryOp::Add | BinaryOp::Mul);
            if divides && table.as_constant(right).is_none_or(|divisor| divisor <= 0) {
                return true;
            }
            pending.extend([left, right].into_iter().filter(|&part| seen.insert(part)));
        }
    }
    op.kind() == Affine::Delinearize && op.operands().len() > 1
}
