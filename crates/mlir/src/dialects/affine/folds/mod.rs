//! The folds and canonicalisation patterns of the `affine` dialect.

mod compose;
mod control;
mod counters;
mod digits;
mod extrema;
mod maps;

pub use self::compose::folded_apply;
pub use self::control::trip_count;
use super::{Affine, Application, MAP, MapPlace};
use crate::dialects::OpKind;
use crate::dialects::memref::folds::access_through_cast;
use crate::fold::{Fold, Folded, Known, Pattern, Site, on};
use foldwright_ir::Type;

pub(crate) static FOLDS: &[Fold] = &[
    on!(maps::evaluate_apply, Affine::Apply),
    on!(access_through_cast, Affine::Load, Affine::Store, Affine::Prefetch),
    on!(access_through_cast, Affine::DmaStart, Affine::DmaWait),
    on!(maps::load_constant_global, Affine::Load),
    on!(extrema::evaluate_extremum, Affine::Min, Affine::Max),
    on!(control::skip_idle_loop, Affine::For),
    on!(control::normalize_loop_bounds, Affine::For),
    on!(control::normalize_parallel_bounds, Affine::Parallel),
    on!(control::normalize_condition, Affine::If),
    on!(digits::make_basis_static, Affine::Delinearize, Affine::Linearize),
    on!(digits::evaluate_delinearize, Affine::Delinearize),
    on!(digits::evaluate_linearize, Affine::Linearize),
];

pub(crate) static PATTERNS: &[Pattern] = &[
    on!(extrema::single_result_to_apply, Affine::Min, Affine::Max),
    on!(extrema::merge_extrema, Affine::Min, Affine::Max),
    on!(maps::normalize_map, if has_one_map),
    on!(digits::recognize_whole_index, if has_one_map),
    on!(extrema::sort_results, Affine::Min, Affine::Max),
    on!(control::drop_empty_else, Affine::If),
    on!(control::inline_decided_branch, Affine::If),
    on!(digits::drop_unit_results, Affine::Delinearize),
    on!(digits::cancel_joined_tail, Affine::Delinearize),
    on!(digits::rejoin_cut_digits, Affine::Linearize),
    on!(digits::drop_zero_digits, Affine::Linearize),
];

fn has_one_map(kind: OpKind) -> bool {
    kind.info().find_inherent(MAP.as_bytes()).is_some() && matches!(kind, OpKind::Affine(_))
}

/// Changes map or set `index` of the operation. `None` if `change` leaves it as it is.
fn update(
    site: &mut Site<'_>,
    index: usize,
    change: impl FnOnce(&Site<'_>, &Application) -> Application,
) -> Option<()> {
    let place = MapPlace::all(site.view()).swap_remove(index);
    let old = place.read(site.view());
    let mut new = change(site, &old);
    site.context.affine.regroup_as_read(
        new.dims.len() as u32,
        new.symbols.len() as u32,
        &mut new.exprs,
    );
    (new != old).then(|| place.write(site.context, site.body, site.op, &new))
}

fn index_constant(site: &Site<'_>, number: i64) -> Known {
    Known::Constant(site.context.int_attr(Type::INDEX, number))
}

fn results(known: impl IntoIterator<Item = Known>) -> Folded {
    Folded::Results(known.into_iter().collect())
}
