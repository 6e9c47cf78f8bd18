//! The metadata that is attached to instructions and globals.

use foldwright_ir::{Attachments, Body, MetadataId, Op};
use smallvec::SmallVec;

use super::{AttachmentKind, Global, Module, NodeKind};

/// One `!kind !node`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Attachment {
    pub kind: AttachmentKind,
    pub node: MetadataId,
}

impl Module {
    /// The attachments behind a handle, by the rank of their kinds.
    #[inline]
    pub fn attached(&self, attachments: Option<Attachments>) -> &[Attachment] {
        attachments.map_or(&[], |list| self.metadata.attachments.get(list.index()))
    }

    /// The attachments behind a handle, in the order that they are printed.
    pub fn attached_in_order(&self, attachments: Option<Attachments>) -> SmallVec<[Attachment; 4]> {
        let mut all: SmallVec<[Attachment; 4]> = self.attached(attachments).into();
        all.sort_by_key(|attachment| match attachment.kind {
            AttachmentKind::Custom(name) => {
                Some(self.metadata.custom_kinds.get(&name).copied().unwrap_or(usize::MAX))
            }
            _ => None,
        });
        all
    }

    /// The handle for these attachments, which this sorts.
    #[inline]
    pub fn intern_attachments(&self, attachments: &mut [Attachment]) -> Option<Attachments> {
        attachments.sort_by_key(|attachment| attachment.kind.rank());
        let intern = || Attachments::new(self.metadata.attachments.intern_slice(attachments));
        (!attachments.is_empty()).then(intern)
    }

    /// The node of one kind on an instruction. Its `!dbg` is its location, and is not found here.
    #[inline]
    pub fn attachment(&self, body: &Body, op: Op, kind: AttachmentKind) -> Option<MetadataId> {
        self.attached(body.attachments(op)).iter().find(|it| it.kind == kind).map(|it| it.node)
    }

    /// The `!dbg` of a function.
    pub fn subprogram(&self, function: &Global) -> Option<MetadataId> {
        let attached = self.attached(function.attachments);
        attached.iter().find(|it| it.kind == AttachmentKind::Dbg).map(|it| it.node)
    }

    /// Whether `op` is a call that may bring in code with locations. In a function that has a
    /// subprogram, it must then have one too.
    pub fn may_inline_locations(&self, body: &Body, op: Op) -> bool {
        self.callee(body, op).is_some_and(|it| {
            !it.is_declaration() && !it.linkage.is_interposable() && self.subprogram(it).is_some()
        })
    }

    /// Attaches a node to an instruction in the place of any of that kind, or removes that.
    pub fn attach(&self, body: &mut Body, op: Op, kind: AttachmentKind, node: Option<MetadataId>) {
        if self.attachment(body, op, kind) != node {
            let mut all: SmallVec<[Attachment; 4]> = self.attached(body.attachments(op)).into();
            all.retain(|attachment| attachment.kind != kind);
            all.extend(node.map(|node| Attachment { kind, node }));
            body.set_attachments(op, self.intern_attachments(&mut all));
        }
    }

    /// False if it is plain that nothing in a body is debug information or points to a location.
    pub fn may_have_debug_info(&self, body: &Body) -> bool {
        let is_location =
            |id| self.metadata.node(id).is_some_and(|it| it.kind == NodeKind::Location);
        let is_suspect = |it: &Attachment| match it.kind {
            AttachmentKind::AssignId | AttachmentKind::Custom(_) => true,
            // These hold no location, and may be long lists that many instructions share.
            AttachmentKind::Tbaa
            | AttachmentKind::AliasScope
            | AttachmentKind::NoAlias
            | AttachmentKind::Range => false,
            _ => self.metadata.fields(it.node).iter().filter_map(|it| it.link()).any(is_location),
        };
        // Lists that have passed, so that the many instructions that share one cost little.
        let mut cleared = [None; 32];
        let mut is_new =
            |list: Attachments| cleared[list.index() as usize % 32].replace(list) != Some(list);
        body.has_records()
            || body.all_notes().any(|(location, list)| {
                location.is_some()
                    || list.is_some_and(&mut is_new) && self.attached(list).iter().any(is_suspect)
            })
    }

    /// Those of `attachments` that `keep` accepts.
    pub fn filter_attachments(
        &self,
        attachments: Option<Attachments>,
        keep: impl Fn(Attachment) -> bool,
    ) -> Option<Attachments> {
        let all = self.attached(attachments);
        let mut kept: SmallVec<[Attachment; 4]> =
            all.iter().copied().filter(|&it| keep(it)).collect();
        if kept.len() == all.len() { attachments } else { self.intern_attachments(&mut kept) }
    }
}
