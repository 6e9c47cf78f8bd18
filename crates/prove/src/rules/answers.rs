//! What an analysis may answer: anything that is true where the values are not poison.

use foldwright_rules::{Query, Register};

use super::left::Left;
use crate::semantics::{compare, count_leading_zeros, format_of, in_classes};
use crate::smt::{Format, Term};

/// Whether the answer says something of what its values are at run time.
pub(super) fn is_about_values(query: Query) -> bool {
    use Query::{HasOneUse, IsConstant, IsNeverUndef, KeepsSubnormals, MayChangeType};
    !matches!(query, HasOneUse | IsConstant | MayChangeType | KeepsSubnormals | IsNeverUndef)
}

pub(super) fn is_sound<'t>(
    left: &Left<'t, '_>,
    query: Query,
    about: [Register; 2],
    answer: Term<'t>,
) -> Term<'t> {
    let ([first, second], ty) =
        (about.map(|register| left.lanes[register]), left.type_of(about[0]));
    let (value, anything) = (first.bits, left.terms.truth(true));
    let if_yes = |claim| answer.bit(0).implies(claim);
    let holds = match query {
        Query::IsNeverPoison => return if_yes(!first.poison),
        Query::PoisonImplies => return if_yes(first.poison.implies(second.poison)),
        Query::KeepsSubnormals => return if_yes(!left.flushes(ty)),
        Query::HasOneUse | Query::IsConstant | Query::MayChangeType | Query::IsNeverUndef => {
            anything
        }
        Query::KnownZero => (answer & value).is_zero(),
        Query::KnownOne => (answer & !value).is_zero(),
        Query::SignBits => {
            answer.ule(count_leading_zeros(value.is_negative().choose(!value, value)))
        }
        Query::UnsignedMin => answer.ule(value),
        Query::UnsignedMax => value.ule(answer),
        Query::SignedMin => answer.sle(value),
        Query::SignedMax => value.sle(answer),
        Query::IsNonZero => if_yes(!value.is_zero()),
        Query::HasAtMostOneBit => if_yes((value & (value - value.like(1))).is_zero()),
        Query::Differ => if_yes(value.differs(second.bits)),
        Query::Holds(predicate) => if_yes(compare(predicate, value, second.bits)),
        Query::FloatClasses => format_of(ty).map_or(anything, |it| in_classes(value, it, answer)),
        Query::HasExactReciprocal => {
            format_of(ty).map_or(anything, |it| if_yes(has_exact_reciprocal(value, it)))
        }
    };
    first.poison | second.poison | holds
}

/// The reciprocal of the greatest power of two is subnormal.
fn has_exact_reciprocal(bits: Term<'_>, format: Format) -> Term<'_> {
    let exponent = bits.extract(format.fraction_bits, format.exponent_bits);
    bits.zext(format.fraction_bits).is_zero()
        & !exponent.is_zero()
        & exponent.ult(exponent.like(-2))
}
