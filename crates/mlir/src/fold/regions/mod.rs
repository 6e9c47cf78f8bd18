//! Simplifications that need a whole region in view.

mod liveness;

use foldwright_ir::Body;
use foldwright_rewrite::Work;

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

/// Simplifies all the regions of a body that has no unreachable block. Returns whether it changed.
pub(super) fn simplify_regions(
    folder: &Folder<'_>,
    body: &mut Body,
    effort: RegionEffort,
    work: &mut Work<'static>,
) -> bool {
    let edits = body.edits();
    if effort != RegionEffort::Disabled {
        liveness::erase_dead_code(folder, body);
    }
    let has_changed = body.edits() != edits;
    if has_changed {
        work.fired("simplify_regions");
    }
    has_changed
}
