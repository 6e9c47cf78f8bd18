//! Folds operations whose operands are all scalar, splat or dense constants.

use foldwright_ir::{Opcode, Type};
use foldwright_num::FloatKind;
use foldwright_rewrite::eval::{
    FloatEnvironment, Lane, LaneType, Mode, Operation, cost, evaluate_lane, evaluate_pair,
};
use smallvec::SmallVec;

use super::{Fold, Folded, Known, Site, on};
use crate::dialects::{Arith, OpKind};
use crate::model::{Attr, AttrData, MlirContext, Scalar};

/// The lanes of an operation's operands or results at one place in their shape.
pub(crate) type Lanes = SmallVec<[Lane; 3]>;

/// About as many ordinary lanes are worth one step of the work budget.
const LANES_PER_STEP: u64 = 256;

pub(super) static FOLDS: &[Fold] = &[on!(constant_operands, if is_evaluated)];

fn is_evaluated(kind: OpKind) -> bool {
    let opcode = kind.info().opcode;
    matches!(kind, OpKind::Arith(_) | OpKind::Math(_))
        && !matches!(opcode, Opcode::Other | Opcode::Constant | Opcode::Select)
}

/// Whether `constant` is `#ub.poison`.
pub(crate) fn is_poison(context: &MlirContext, constant: Attr) -> bool {
    matches!(*context.attr_data(constant), AttrData::Opaque { foreign, .. } if context.text(foreign.dialect) == b"ub")
}

/// The evaluator's form of a number.
#[inline]
pub(crate) fn lane_of(number: Scalar) -> Lane {
    match number {
        Scalar::Int(number) => Lane::Int(number),
        Scalar::Float(number) => Lane::Float(number),
    }
}

/// Whether `ty` is a scalar or has a static shape.
#[inline]
pub(crate) fn can_hold_constant(context: &MlirContext, ty: Type) -> bool {
    !context.is_vector(ty) || context.static_size(ty).is_some()
}

/// The constant of type `ty` with these lanes, or with this one everywhere.
pub(crate) fn attr_of_lanes(
    context: &MlirContext,
    ty: Type,
    lanes: impl IntoIterator<Item = Lane>,
) -> Option<Attr> {
    let number_of = |lane| match lane {
        Lane::Int(number) => Some(Scalar::Int(number)),
        Lane::Float(number) => Some(Scalar::Float(number)),
        Lane::Poison | Lane::Undef => None,
    };
    let mut numbers: SmallVec<[Scalar; 1]> =
        lanes.into_iter().map(number_of).collect::<Option<_>>()?;
    if context.is_vector(ty) && context.static_size(ty)? == 0 {
        numbers.clear();
    }
    Some(context.constant_attr(ty, &numbers))
}

/// The lanes of a constant; a scalar or a splat has one.
pub(crate) fn lanes_of(context: &MlirContext, constant: Attr) -> Option<SmallVec<[Lane; 1]>> {
    LaneType::of(context, context.attr_type(constant)?)?;
    match *context.attr_data(constant) {
        AttrData::Dense(dense) => Some(context.dense_numbers(dense).map(lane_of).collect()),
        _ => Some(SmallVec::from_buf([lane_of(context.as_scalar_or_splat(constant)?)])),
    }
}

impl Site<'_> {
    /// If every operand is constant, the results whose lanes `compute` gives from the operands'.
    /// Nothing is folded if it declines any lane, or gives poison.
    pub(crate) fn map_lanes(
        &mut self,
        compute: impl Fn(&[Lane]) -> Option<Lanes>,
    ) -> Option<Folded> {
        let (context, operands) = (self.context, self.view().operands());
        let constants: SmallVec<[Attr; 3]> =
            operands.iter().map(|&operand| self.constant(operand)).collect::<Option<_>>()?;
        let inputs: SmallVec<[_; 3]> =
            constants.iter().map(|&it| lanes_of(context, it)).collect::<Option<_>>()?;
        let count = inputs.iter().map(SmallVec::len).find(|&count| count != 1).unwrap_or(1);
        if !self.work.spend(count as u64 / LANES_PER_STEP) {
            return None;
        }
        let types = self.view().result_types();
        let mut outputs: SmallVec<[SmallVec<[Lane; 1]>; 2]> =
            types.clone().map(|_| SmallVec::new()).collect();
        for index in 0..count {
            let lanes: Lanes =
                inputs.iter().map(|all| all[index.min(all.len() - 1)].clone()).collect();
            outputs.iter_mut().zip(compute(&lanes)?).for_each(|(all, lane)| all.push(lane));
        }
        let constant = |(ty, lanes)| attr_of_lanes(context, ty, lanes).map(Known::Constant);
        types.zip(outputs).map(constant).collect::<Option<_>>().map(Folded::Results)
    }
}

/// What an operation without flags gives on one lane, unless that is undefined.
pub(crate) fn apply(operation: &Operation, operands: &[Lane]) -> Option<Lane> {
    evaluate_lane(Mode::Replace, &FloatEnvironment::default(), operation, operands).value()
}

/// `op(A, B)` --> `C`. Flags are ignored, since any number refines the poison that they would give.
fn constant_operands(site: &mut Site<'_>) -> Option<Folded> {
    let (context, view) = (site.context, site.view());
    let last = site.constant(*view.operands().last()?)?;
    let (opcode, result) = (site.body.opcode(site.op), LaneType::of(context, view.result_type())?);
    let operation =
        Operation { predicate: view.packed().predicate, ..Operation::new(opcode, result) };
    if let Some(number) = context.as_scalar_or_splat(last).filter(|_| result.bits() > 64) {
        let lane = lane_of(number);
        site.work.spend(cost(&operation, &[lane.clone(), lane])?);
    }
    site.map_lanes(|lanes| {
        if opcode.gives_pair() {
            let pair =
                evaluate_pair(Mode::Replace, &FloatEnvironment::default(), &operation, lanes);
            return pair.value().map(|(first, second)| Lanes::from_iter([first, second]));
        }
        let lane = match (opcode, &lanes[0], result) {
            // Only an exact conversion is the same under every rounding mode.
            (Opcode::FpExt | Opcode::FpTrunc, Lane::Float(number), LaneType::Float(kind)) => {
                Lane::Float(number.convert_exactly(kind).filter(|_| !number.is_signalling())?)
            }
            _ => apply(&operation, lanes).filter(|lane| is_worth_folding(opcode, lanes, lane))?,
        };
        Some(Lanes::from_iter([lane]))
    })
}

/// A function that a library computes is folded in the formats that libraries have, and within
/// its domain.
pub(crate) fn is_worth_folding(opcode: Opcode, operands: &[Lane], result: &Lane) -> bool {
    use Opcode::*;
    let (Some(operand), Some(result)) = (operands[0].as_float(), result.as_float()) else {
        return true;
    };
    let is_common = matches!(result.kind(), FloatKind::Single | FloatKind::Double);
    match opcode {
        Sqrt | Log | Log2 | Log10 | Log1p => is_common && (operand.is_nan() || !result.is_nan()),
        Pow | Exp | Exp2 | ExpM1 | Sin | Cos | Tan | Asin | Acos | Atan | Atan2 | Sinh | Cosh
        | Tanh | Asinh | Acosh | Atanh | Cbrt | Erf | Erfc => is_common,
        _ => true,
    }
}

/// `op(poison, x)` --> `poison`, with the fold's name.
pub(super) fn spread_poison(site: &Site<'_>) -> Option<(&'static str, Folded)> {
    let view = site.view();
    let kind = view.kind();
    if !matches!(kind, OpKind::Arith(_) | OpKind::Math(_)) || kind == Arith::Select {
        return None;
    }
    let mut constants = view.operands().iter().filter_map(|&operand| site.constant(operand));
    let poison = Known::Constant(constants.find(|&it| is_poison(site.context, it))?);
    Some(("spread_poison", Folded::Results(view.result_types().map(|_| poison).collect())))
}
