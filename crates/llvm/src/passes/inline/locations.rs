//! The metadata of copied instructions: where they now are, and which run of the callee they are of.

use foldwright_ir::{Body, DebugRecord, Location, MetadataId, Op};
use rustc_hash::FxHashMap;

use crate::Scope;
use crate::edit::FreshScopes;
use crate::module::{AttachmentKind, Field, Metadata, Node, NodeKind};

pub(super) struct Relocator<'m> {
    scope: Scope<'m>,
    call_location: Option<Location>,
    callee_has_locations: bool,
    /// A node for this one call, made when it is first needed.
    inlined_at: Option<MetadataId>,
    /// The copy of each location, loop identity and assignment identity.
    copies: FxHashMap<MetadataId, MetadataId>,
    alias_scopes: FreshScopes,
}

impl<'m> Relocator<'m> {
    pub fn new(scope: Scope<'m>, call_location: Option<Location>, callee: Scope<'_>) -> Self {
        let callee_has_locations = scope.module.subprogram(callee.function).is_some();
        let (copies, alias_scopes) = Default::default();
        Self { scope, call_location, callee_has_locations, inlined_at: None, copies, alias_scopes }
    }

    fn node(&self, id: MetadataId) -> Node {
        self.scope.module.metadata.node(id).expect("the callee is verified").clone()
    }

    /// A location of the callee, as one within the call. There is none if the call has none.
    fn inlined(&mut self, location: MetadataId) -> Option<MetadataId> {
        let (metadata, call) = (&self.scope.module.metadata, self.node(self.call_location?.into()));
        let mut outer = *self.inlined_at.get_or_insert_with(|| {
            metadata.intern(Metadata::Node(Node { distinct: true, ..call }))
        });
        let (mut chain, mut next) = (Vec::new(), Some(location));
        while let Some(link) = next {
            if let Some(&known) = self.copies.get(&link) {
                outer = known;
                break;
            }
            let node = self.node(link);
            next = node.field("inlinedAt").link();
            chain.push((link, node));
        }
        for (link, mut node) in chain.into_iter().rev() {
            node.set_field("inlinedAt", Field::Link(outer));
            outer = metadata.intern(Metadata::Node(node));
            self.copies.insert(link, outer);
        }
        Some(outer)
    }

    /// The location of the copy of an instruction that was at `location`.
    pub fn location(&mut self, location: Option<Location>, is_call: bool) -> Option<Location> {
        match location.filter(|_| self.callee_has_locations) {
            Some(location) => self.inlined(location.into()).map(Location::from),
            None => self.call_location.filter(|_| is_call || !self.callee_has_locations),
        }
    }

    fn assignment(&mut self, id: MetadataId) -> MetadataId {
        let (metadata, node) = (&self.scope.module.metadata, self.node(id));
        *self.copies.entry(id).or_insert_with(|| metadata.intern(Metadata::Node(node)))
    }

    fn loop_identity(&mut self, id: MetadataId) -> MetadataId {
        if let Some(&known) = self.copies.get(&id) {
            return known;
        }
        let metadata = &self.scope.module.metadata;
        let copy = metadata.reserve();
        let field = |&field: &Field| match field.link() {
            Some(link) if link == id => Some(Field::Link(copy)),
            Some(link) if metadata.node(link).is_some_and(|it| it.kind == NodeKind::Location) => {
                self.inlined(link).map(Field::Link)
            }
            _ => Some(field),
        };
        let fields = metadata.fields(id).iter().filter_map(field).collect();
        metadata
            .define(copy, Metadata::Node(Node { kind: NodeKind::Tuple, distinct: true, fields }));
        self.copies.insert(id, copy);
        copy
    }

    /// Gives a copied instruction its own identities and alias scopes.
    pub fn renew_metadata(&mut self, body: &mut Body, op: Op) {
        let (scope, module) = (self.scope, self.scope.module);
        let mut lists = Vec::from_iter(scope.declared_scopes(body, op));
        for attachment in module.attached(body.attachments(op)) {
            let renewed = match attachment.kind {
                AttachmentKind::Loop => self.loop_identity(attachment.node),
                AttachmentKind::AssignId => self.assignment(attachment.node),
                AttachmentKind::AliasScope | AttachmentKind::NoAlias => {
                    lists.push(attachment.node);
                    continue;
                }
                _ => continue,
            };
            module.attach(body, op, attachment.kind, Some(renewed));
        }
        if !lists.is_empty() {
            lists.into_iter().for_each(|list| self.alias_scopes.renew(&module.metadata, list));
            self.alias_scopes.apply(scope, body, op);
        }
    }

    /// The copy of a debug record, whose values are still the callee's.
    pub fn record(&mut self, record: &DebugRecord) -> Option<DebugRecord> {
        let mut copy = DebugRecord { location: self.inlined(record.location)?, ..record.clone() };
        if let Some(assignment) = &mut copy.assignment {
            assignment.id = self.assignment(assignment.id);
        }
        Some(copy)
    }
}
