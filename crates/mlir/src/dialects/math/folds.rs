//! Constant folds of the `math` operations that have no opcode.

use foldwright_num::{Float, Int};
use foldwright_rewrite::eval::Lane;

use super::Math;
use crate::dialects::OpKind;
use crate::fold::evaluate::Lanes;
use crate::fold::{Fold, Folded, Site, on};

/// A power of a wider integer takes too long.
const WIDEST_POWER: u32 = 1024;

pub(crate) static FOLDS: &[Fold] = &[
    on!(constant_integer_function, Math::AbsI, Math::Ctlz, Math::Cttz, Math::IPowI),
    on!(constant_class, Math::IsFinite, Math::IsInf, Math::IsNaN, Math::IsNormal),
];

/// `ctlz(A)` --> `B`.
fn constant_integer_function(site: &mut Site<'_>) -> Option<Folded> {
    let kind = site.view().kind();
    site.map_lanes(|lanes| {
        let number = lanes[0].as_int()?;
        let count = |count: u32| Int::new(number.width(), count.into());
        let result = match kind {
            OpKind::Math(Math::AbsI) => number.abs(),
            OpKind::Math(Math::Ctlz) => count(number.leading_zeros()),
            OpKind::Math(Math::Cttz) => count(number.trailing_zeros()),
            _ => power(number, lanes[1].as_int()?)?,
        };
        Some(Lanes::from_iter([Lane::Int(result)]))
    })
}

/// A negative power rounds toward zero, and is undefined for zero.
fn power(base: &Int, exponent: &Int) -> Option<Int> {
    let width = Some(base.width()).filter(|&width| width <= WIDEST_POWER)?;
    if exponent.is_negative() && !base.is_one() && !base.is_all_ones() {
        return (!base.is_zero()).then(|| Int::zero(width));
    }
    // For 1 and -1 the unsigned reading of a negative exponent has the same parity.
    Some((0..exponent.active_bits()).rev().fold(Int::one(width), |partial, bit| {
        let square = &partial * &partial;
        if exponent.get_bit(bit) { &square * base } else { square }
    }))
}

/// `isnan(A)` --> `true` or `false`.
fn constant_class(site: &mut Site<'_>) -> Option<Folded> {
    let test = match site.view().kind() {
        OpKind::Math(Math::IsFinite) => Float::is_finite,
        OpKind::Math(Math::IsInf) => Float::is_infinite,
        OpKind::Math(Math::IsNaN) => Float::is_nan,
        _ => Float::is_normal,
    };
    site.map_lanes(|lanes| Some(Lanes::from_iter([Lane::from_bool(test(lanes[0].as_float()?))])))
}
