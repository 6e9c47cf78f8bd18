//! Which `blockaddress` constants are in use, and where.
//!
//! A block whose address is no longer used must count as any other block, as it will once the
//! module is printed and read back. A pass sees one body, so the rest is surveyed before it runs.

use foldwright_ir::{Block, Body, ConstantKind, GlobalId, Symbol, Value};
use rustc_hash::FxHashSet;

use crate::Scope;
use crate::module::Module;

/// The function and the label of each block address among `roots` and their parts.
fn addresses_in(module: &Module, roots: impl Iterator<Item = Value>) -> Vec<(GlobalId, Symbol)> {
    let mut found = Vec::new();
    module.visit_leaves(roots, |leaf| {
        if let ConstantKind::BlockAddress { function, label } = *leaf {
            found.push((function, label));
        }
    });
    found
}

fn operands_of(body: &Body) -> impl Iterator<Item = Value> {
    body.root_ops().flat_map(|op| body.operands(op)).copied()
}

impl Module {
    /// Fills [`Self::shared_block_addresses`]. The bodies must be in the module.
    pub fn survey_block_addresses(&mut self) {
        let functions = self.globals.iter().filter_map(|(_, global)| global.as_function());
        let labels: usize = functions.map(|function| function.labelled_blocks.len()).sum();
        if labels == 0 {
            return;
        }
        let held = self.globals.iter().flat_map(|(_, global)| global.constants());
        let mut shared = FxHashSet::from_iter(addresses_in(self, held));
        // A jump table most often holds them all.
        if shared.len() < labels {
            for (id, body) in self.globals.order.iter().filter_map(|&id| Some((id, self.body(id)?)))
            {
                let used = addresses_in(self, operands_of(body));
                shared.extend(used.into_iter().filter(|&(owner, _)| owner != id));
            }
        }
        self.shared_block_addresses = shared;
    }
}

impl Scope<'_> {
    /// The block of this function whose address `value` is.
    pub fn addressed_block(&self, value: Value) -> Option<Block> {
        match *self.context.constant_kind(value)? {
            ConstantKind::BlockAddress { function, label } if function == self.id => {
                self.function.as_function()?.labelled_blocks.get(&label).copied()
            }
            _ => None,
        }
    }

    /// The blocks that are marked as having their address taken, though nothing uses it any more.
    pub fn blocks_no_longer_addressed(&self, body: &Body) -> FxHashSet<Block> {
        let labelled = self.function.as_function().map(|function| &function.labelled_blocks);
        let Some(labelled) = labelled.filter(|labelled| !labelled.is_empty()) else {
            return FxHashSet::default();
        };
        let own = FxHashSet::from_iter(addresses_in(self.module, operands_of(body)));
        let is_used = |label| {
            [&own, &self.module.shared_block_addresses]
                .iter()
                .any(|it| it.contains(&(self.id, label)))
        };
        labelled.iter().filter(|&(&label, _)| !is_used(label)).map(|(_, &block)| block).collect()
    }
}
