//! Holds the number types to brute force, to each other and to the host's hardware.

mod float;
mod int;
mod known_bits;
mod order;
mod range;

use foldwright_num::Int;

/// Every integer of a small width.
fn all_ints(width: u32) -> impl Iterator<Item = Int> + Clone {
    (0..1 << width).map(move |value| Int::new(width, value))
}

/// Every ordered pair of items.
fn pairs<'a, T>(left: &'a [T], right: &'a [T]) -> impl Iterator<Item = (&'a T, &'a T)> {
    left.iter().flat_map(move |first| right.iter().map(move |second| (first, second)))
}

/// The result, unless it overflows in a way that a flag forbids.
fn unless_wrapping(
    signed: (Int, bool),
    unsigned: (Int, bool),
    nsw: bool,
    nuw: bool,
) -> Option<Int> {
    (!(nsw && signed.1 || nuw && unsigned.1)).then_some(signed.0)
}

/// The amount of a shift that is not poison.
fn shift_amount(amount: &Int) -> Option<u32> {
    Some(amount.to_u32_saturating()).filter(|&by| by < amount.width())
}

/// The quotient of a signed division that is defined.
fn defined_sdiv(left: &Int, right: &Int) -> Option<Int> {
    left.sdiv(right).filter(|_| !(left.is_signed_min() && right.is_all_ones()))
}

/// The answer that all of `answers` share.
fn unanimous(mut answers: impl Iterator<Item = bool>) -> Option<bool> {
    answers.next().filter(|&first| answers.all(|answer| answer == first))
}

const FLAG_PAIRS: [(bool, bool); 4] = [(false, false), (true, false), (false, true), (true, true)];
