//! Folds of bitwise logic that are no fixed tree patterns.

mod complements;
mod cut;
mod masks;
mod synthesis;

use foldwright_ir::Opcode;

pub(super) use self::complements::{Complement, complemented};
use super::Combine;
use crate::fold::{Fold, fold};

/// Tried before the rules, which would move the complements that these consume.
pub(super) static EARLY_FOLDS: &[Fold<Combine>] = &[
    fold!(complements::subtract_complements, Sub),
    fold!(complements::subtract_extreme_of_complement, Sub),
    fold!(masks::merge_by_cast_mask, Or | Xor),
];

/// Tried after the rules.
pub(super) static FOLDS: &[Fold<Combine>] = &[
    fold!(synthesis::rebuild_logic, And | Or | Xor | Select),
    fold!(complements::absorb_complement, Xor),
    fold!(complements::complement_after_extreme, UMin | UMax | SMin | SMax),
    fold!(complements::compare_complements, [COMPUTED | PHI], ICmp),
    fold!(masks::narrow_masked_by_operand, And),
];
