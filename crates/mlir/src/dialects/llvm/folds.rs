//! The folds of the `llvm` dialect, which see through the descriptors that the lowerings build.

use super::Llvm;
use crate::fold::{Fold, Folded, Site, on};

pub(crate) static FOLDS: &[Fold] = &[on!(field_of_insertion, Llvm::ExtractValue)];

/// How many insertions into other fields are looked past.
const CHAIN_LIMIT: usize = 64;

/// `extractvalue(insertvalue(s, x, P), P)` --> `x`, looking past insertions into other fields
fn field_of_insertion(site: &mut Site<'_>) -> Option<Folded> {
    let (wanted, mut aggregate) = (site.view().array_property("position"), site.operand(0));
    for _ in 0..CHAIN_LIMIT {
        let insertion = site.producer(aggregate, Llvm::InsertValue)?;
        let written = insertion.array_property("position");
        if written == wanted {
            return Some(Folded::value(insertion.operand(1)));
        }
        (!written.starts_with(wanted) && !wanted.starts_with(written)).then_some(())?;
        aggregate = insertion.operand(0);
    }
    None
}
