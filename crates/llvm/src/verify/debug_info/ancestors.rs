//! Climbs chains of scopes and of inlined calls, which may be long or cyclic.

use foldwright_ir::MetadataId;
use rustc_hash::FxHashMap;

use crate::module::{MetadataTable, NodeKind};

/// The ends of chains of links, each link followed only once. Keep one for each question.
#[derive(Default)]
pub(super) struct Ancestors(FxHashMap<MetadataId, Option<MetadataId>>);

enum Step {
    End(Option<MetadataId>),
    Next(MetadataId),
}

impl Ancestors {
    /// The subprogram that a scope is or is in.
    pub fn subprogram_of(
        &mut self,
        table: &MetadataTable,
        scope: MetadataId,
    ) -> Option<MetadataId> {
        self.find(scope, |id| match table.node(id) {
            Some(node) if node.kind == NodeKind::Subprogram => Step::End(Some(id)),
            node => {
                node.and_then(|node| node.field("scope").link()).map_or(Step::End(None), Step::Next)
            }
        })
    }

    /// The scope of the call that was not itself inlined, in the chain that starts at `location`.
    pub fn outermost_scope(
        &mut self,
        table: &MetadataTable,
        location: MetadataId,
    ) -> Option<MetadataId> {
        self.find(location, |id| {
            let link = |name| table.node(id)?.field(name).link();
            link("inlinedAt").map_or_else(|| Step::End(link("scope")), Step::Next)
        })
    }

    /// The end of the chain from `start`; none if it is a cycle.
    fn find(&mut self, start: MetadataId, step: impl Fn(MetadataId) -> Step) -> Option<MetadataId> {
        let (mut chain, mut cursor) = (Vec::new(), start);
        let end = loop {
            if let Some(&known) = self.0.get(&cursor) {
                break known;
            }
            self.0.insert(cursor, None);
            chain.push(cursor);
            match step(cursor) {
                Step::End(end) => break end,
                Step::Next(next) => cursor = next,
            }
        };
        self.0.extend(chain.into_iter().map(|link| (link, end)));
        end
    }
}
