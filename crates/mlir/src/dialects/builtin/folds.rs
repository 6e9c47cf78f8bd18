//! The folds of the `builtin` dialect.

use super::Builtin;
use crate::fold::{Fold, Folded, Known, Site, on};

pub(crate) static FOLDS: &[Fold] = &[on!(needless_cast, Builtin::UnrealizedConversionCast)];

/// `cast(x)` and `cast(cast(x))` --> `x`, where that has the types of the results.
fn needless_cast(site: &mut Site<'_>) -> Option<Folded> {
    let cast = site.view();
    let has_result_types = |values: &&[_]| cast.types(values).eq(cast.result_types());
    let through_inner = || {
        let inner = site.producer(*cast.operands().first()?, Builtin::UnrealizedConversionCast)?;
        site.body.results(inner.op).eq(cast.operands().iter().copied()).then(|| inner.operands())
    };
    let sources = Some(cast.operands()).filter(has_result_types);
    let sources = sources.or_else(|| through_inner().filter(has_result_types))?;
    Some(Folded::Results(sources.iter().copied().map(Known::Value).collect()))
}
