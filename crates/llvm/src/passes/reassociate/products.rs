//! Products: constants and signs are gathered, and powers are taken by squaring.

use foldwright_ir::{Opcode, Value};

use super::emit::Emitter;
use super::trees::{Family, Tree, negated};

/// `(x * 3) * (-y * x) --> ((x * -3) * x) * y`
pub(super) fn rebuild(emitter: &mut Emitter<'_>, tree: &Tree) -> Option<Value> {
    let (scope, body) = (emitter.scope, &*emitter.body);
    let mut is_negative = false;
    let pass_down = |member, index, power: u32| match negated(scope, body, member) {
        // The zero that `x` is taken from is no factor.
        Some(_) if index + 1 < body.operands(member).len() => Some(0),
        Some(_) => {
            is_negative ^= power % 2 == 1;
            Some(power)
        }
        None => Some(power),
    };
    let leaves = tree.leaves(body, 1, pass_down, u32::checked_add)?;
    if leaves.iter().all(|leaf| leaf.weight == 1) {
        emitter.keep_wrap_flags(tree, &leaves.iter().map(|leaf| leaf.value).collect::<Vec<_>>());
    }
    let mut coefficient = emitter.unit(is_negative);
    let mut powers = Vec::new();
    for leaf in leaves.iter().filter(|leaf| leaf.weight > 0) {
        if emitter.is_number(leaf.value) {
            let power = power_of_number(emitter, leaf.value, leaf.weight)?;
            coefficient = emitter.fold(Opcode::Mul, coefficient, power)?;
        } else {
            powers.push((leaf.value, leaf.weight));
        }
    }
    emit(emitter, coefficient, &powers)
}

/// Builds `coefficient` times each value to its power.
pub(super) fn emit(
    emitter: &mut Emitter<'_>,
    coefficient: Value,
    powers: &[(Value, u32)],
) -> Option<Value> {
    if powers.is_empty() || coefficient == emitter.zero() && !emitter.is_float() {
        return Some(coefficient);
    }
    let is_unit = [false, true].map(|negative| coefficient == emitter.unit(negative));
    let highest = powers.iter().map(|power| power.1.ilog2()).max()?;
    let mut product = None;
    for bit in (0..=highest).rev() {
        let odd = powers.iter().filter(|power| power.1 >> bit & 1 == 1).map(|power| power.0);
        let mut factors: Vec<Value> = product.into_iter().chain(product).chain(odd).collect();
        if bit == 0 && is_unit == [false, false] {
            factors.push(coefficient);
        }
        product = emitter.chain(Family::Product, Opcode::Mul, factors);
    }
    product.map(|product| if is_unit == [false, true] { emitter.negate(product) } else { product })
}

fn power_of_number(emitter: &Emitter<'_>, base: Value, exponent: u32) -> Option<Value> {
    (0..exponent.ilog2()).rev().try_fold(base, |power, bit| {
        let square = emitter.fold(Opcode::Mul, power, power)?;
        if exponent >> bit & 1 == 1 {
            emitter.fold(Opcode::Mul, square, base)
        } else {
            Some(square)
        }
    })
}
