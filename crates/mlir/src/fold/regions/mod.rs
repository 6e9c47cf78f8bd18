//! Simplifications that need a whole region in view.

mod liveness;
mod merging;

use foldwright_ir::{Body, Region};

use super::Folder;

/// How far to simplify regions. Unreachable blocks are erased in any case.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum RegionEffort {
    Disabled,
    /// Erases block arguments and cycles of operations that nothing needs.
    Normal,
    /// Also merges equal blocks, and drops arguments that always get one value.
    Aggressive,
}

/// Simplifies all the regions of a body that has no unreachable block.
pub(super) fn simplify_regions(folder: &Folder<'_>, body: &mut Body, effort: RegionEffort) {
    if effort != RegionEffort::Disabled {
        liveness::erase_dead_code(folder, body);
    }
    if effort == RegionEffort::Aggressive {
        let context = folder.scope.context;
        let nested = body.walk(Region::ROOT).flat_map(|op| body.regions_of(op));
        for region in nested.chain([Region::ROOT]).collect::<Vec<_>>() {
            if body.first_block(region) != body.last_block(region) {
                merging::merge_equal_blocks(context, body, region);
                merging::drop_redundant_arguments(context, body, region);
            }
        }
    }
}
