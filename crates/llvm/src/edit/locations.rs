//! The source locations of instructions that stand for no one place in the source.

use foldwright_ir::{Body, Location, MetadataId};
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{Field, Metadata, Node, NodeKind};

/// How many enclosing scopes and inlined calls are searched for one that two locations share.
const DEEPEST_SCOPE: usize = 64;

impl Scope<'_> {
    /// The location of one instruction that stands for two: their line if they share it, in the
    /// innermost scope that holds both.
    pub fn merged_location(
        &self,
        one: Option<Location>,
        other: Option<Location>,
    ) -> Option<Location> {
        if one == other {
            return one;
        }
        // A call must keep some location, even if only one of the two had any.
        let (one, other): (MetadataId, MetadataId) = (one.or(other)?.into(), other.or(one)?.into());
        let around_other: SmallVec<[_; 8]> = self.enclosing_scopes(other).collect();
        let shared = self.enclosing_scopes(one).find(|it| around_other.contains(it));
        let (scope, inlined_at) = shared.or(around_other.last().copied())?;
        let is_same = |name| self.debug_field(one, name) == self.debug_field(other, name);
        let is_same_line = is_same("line") && is_same("inlinedAt") && one != other;
        let line = if is_same_line { self.debug_field(one, "line") } else { Field::Number(0) };
        Some(self.location_in(line, Field::Link(scope), inlined_at).into())
    }

    /// A location in the same scope, on no line.
    pub fn location_without_line(&self, location: MetadataId) -> MetadataId {
        let [scope, inlined_at] = ["scope", "inlinedAt"].map(|it| self.debug_field(location, it));
        self.location_in(Field::Number(0), scope, inlined_at)
    }

    /// Gives a location on no line to each call that needs one and has none. An indirect call needs
    /// none, and any pass that replaces a value may make it direct.
    pub fn locate_inlinable_calls(&self, body: &mut Body) {
        let Some(subprogram) = self.module.subprogram(self.function) else { return };
        let lacks =
            |&op: &_| body.location(op).is_none() && self.module.may_inline_locations(body, op);
        for call in Vec::from_iter(body.root_ops().filter(lacks)) {
            let location = self.location_in(Field::Number(0), Field::Link(subprogram), Field::Null);
            body.set_location(call, Some(location.into()));
        }
    }

    fn location_in(&self, line: Field, scope: Field, inlined_at: Field) -> MetadataId {
        let fields = NodeKind::Location.default_fields().collect();
        let mut node = Node { kind: NodeKind::Location, distinct: false, fields };
        node.set_field("line", line);
        node.set_field("scope", scope);
        node.set_field("inlinedAt", inlined_at);
        self.module.metadata.intern(Metadata::Node(node))
    }

    /// The scopes around a location, innermost first, each with the call that it is inlined at.
    fn enclosing_scopes(&self, location: MetadataId) -> impl Iterator<Item = (MetadataId, Field)> {
        let innermost = |location| {
            Some((
                self.debug_field(location, "scope").link()?,
                self.debug_field(location, "inlinedAt"),
            ))
        };
        let outer = move |&(scope, inlined_at): &(MetadataId, Field)| match self
            .module
            .metadata
            .node(scope)?
            .kind
        {
            NodeKind::Subprogram => innermost(inlined_at.link()?),
            _ => Some((self.debug_field(scope, "scope").link()?, inlined_at)),
        };
        std::iter::successors(innermost(location), outer).take(DEEPEST_SCOPE)
    }

    /// The field of a debug-info node that the text spells `name`.
    pub(super) fn debug_field(&self, node: MetadataId, name: &str) -> Field {
        self.module.metadata.node(node).map_or(Field::Null, |node| node.field(name))
    }
}
