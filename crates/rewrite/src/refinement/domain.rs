//! The values that one variable of a test case runs through.

use foldwright_ir::{Flags, Predicate};
use foldwright_num::{Float, FloatPredicate, Int, IntPredicate};

use crate::eval::{Lane, LaneType};

/// What a variable stands for, and so how many values it has.
#[derive(Clone, Copy)]
pub enum Sort {
    /// Any bits of a type.
    Bits(LaneType),
    /// Any bits of a type, or poison, which is the last value.
    Input(LaneType),
    /// An `i32` mask of float classes.
    Classes,
    /// One of so many things.
    Choice(u128),
}

/// One thing that a test case is free to choose.
#[derive(Clone, Copy)]
pub struct Variable {
    pub sort: Sort,
    pub value: u128,
}

impl Variable {
    pub fn size(self) -> u128 {
        match self.sort {
            Sort::Bits(ty) => 1 << ty.bits(),
            Sort::Input(ty) => (1 << ty.bits()) + 1,
            Sort::Classes => 1 << 10,
            Sort::Choice(count) => count,
        }
    }

    pub fn lane(self) -> Lane {
        match self.sort {
            Sort::Input(_) if self.value + 1 == self.size() => Lane::Poison,
            Sort::Bits(ty) | Sort::Input(ty) => {
                Lane::from_bits(ty, Int::from_u128(ty.bits(), self.value))
            }
            Sort::Classes => Lane::Int(Int::from_u128(32, self.value)),
            Sort::Choice(_) => Lane::from_bool(self.value == 1),
        }
    }

    /// The subset of `flags` that the value numbers.
    pub fn subset(self, flags: Flags) -> Flags {
        flags
            .iter()
            .enumerate()
            .filter(|(bit, _)| self.value >> bit & 1 == 1)
            .map(|it| it.1)
            .collect()
    }

    pub fn predicate(self) -> Predicate {
        if self.size() == IntPredicate::ALL.len() as u128 {
            Predicate::Int(IntPredicate::ALL[self.value as usize])
        } else {
            Predicate::Float(FloatPredicate::ALL[self.value as usize])
        }
    }
}

/// Moves `variables` to their combination number `round`, counting from 0, or with a sampler to
/// one of so many random ones. Returns false when there is none left.
pub fn advance(
    variables: &mut [Variable],
    round: usize,
    sampler: Option<(&mut Sampler, usize)>,
) -> bool {
    if let Some((sampler, rounds)) = sampler {
        variables.iter_mut().for_each(|variable| variable.value = sampler.pick(*variable));
        return round < rounds;
    }
    if round == 0 {
        variables.iter_mut().for_each(|variable| variable.value = 0);
        return true;
    }
    variables.iter_mut().any(|variable| {
        variable.value = (variable.value + 1) % variable.size();
        variable.value != 0
    })
}

/// Picks values, mostly those at which rules go wrong: small ones, masks and extremes.
pub struct Sampler {
    random: fastrand::Rng,
    previous: u128,
}

impl Default for Sampler {
    fn default() -> Self {
        Self { random: fastrand::Rng::with_seed(0x5EED), previous: 0 }
    }
}

impl Sampler {
    fn pick(&mut self, variable: Variable) -> u128 {
        let ty = match variable.sort {
            Sort::Input(_) if self.random.u8(..16) == 0 => return variable.size() - 1,
            Sort::Bits(ty) | Sort::Input(ty) => ty,
            Sort::Classes => return self.random.u128(..1 << 10) & self.random.u128(..),
            Sort::Choice(count) => return self.random.u128(..count),
        };
        let bits = match (self.random.u8(..8), ty) {
            (0, _) => self.random.u128(..),
            (1, _) => self.previous,
            (_, LaneType::Int(width)) => self.special_int(width),
            (_, LaneType::Float(kind)) => {
                let special = [
                    Float::zero(kind),
                    Float::one(kind),
                    Float::one(kind) + Float::one(kind),
                    Float::infinity(kind, false),
                    Float::nan(kind),
                    Float::largest(kind),
                    Float::smallest(kind),
                ];
                special[self.random.usize(..special.len())].with_sign(self.random.bool()).bits()
            }
        };
        self.previous = bits;
        bits & ((1 << ty.bits()) - 1)
    }

    fn special_int(&mut self, width: u32) -> u128 {
        let bit = 1u128 << self.random.u32(..width);
        let sign = 1 << (width - 1);
        let choices =
            [0, 1, bit, bit - 1, sign, width.into(), self.random.u128(..u128::from(width))];
        let chosen = choices[self.random.usize(..choices.len())];
        if self.random.u8(..4) == 0 { !chosen } else { chosen }
    }
}
