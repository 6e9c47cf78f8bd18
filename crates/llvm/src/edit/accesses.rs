//! What an access to memory says of itself, carried over to the accesses that replace it.

use foldwright_ir::{Alignment, Body, CallSite, Detail, MetadataId, Op, Use};
use foldwright_num::Int;
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{Attachment, AttachmentKind, Attribute, AttributeKind, Field, NodeKind, Slot};

impl Scope<'_> {
    /// The alignment that a call states of one of its arguments, if it states any.
    pub fn stated_argument_alignment(
        &self,
        body: &Body,
        Use { user, index }: Use,
    ) -> Option<Alignment> {
        match self.module.call_attribute(
            body,
            user,
            Slot::Parameter(index),
            AttributeKind::Align,
        )? {
            &Attribute::Number(_, bytes) => Some(Alignment::of(bytes)),
            _ => None,
        }
    }

    /// The alignment that a call may count on in one of its arguments.
    pub fn argument_alignment(&self, body: &Body, place: Use) -> Alignment {
        self.stated_argument_alignment(body, place).unwrap_or(Alignment::ONE)
    }

    /// States the alignment of one argument of a call.
    pub fn set_argument_alignment(&self, body: &mut Body, place: Use, alignment: Alignment) {
        self.add_argument_attribute(
            body,
            place,
            Attribute::Number(AttributeKind::Align, alignment.bytes()),
        );
    }

    /// Gives one argument of a call an attribute, in the place of any of its kind.
    pub fn add_argument_attribute(
        &self,
        body: &mut Body,
        Use { user, index }: Use,
        new: Attribute,
    ) {
        if let Some(site) = body.call_site(user) {
            let attributes =
                self.module.with_attribute(site.attributes, Slot::Parameter(index), new);
            body.set_detail(user, Detail::Call(CallSite { attributes, ..site }));
        }
    }

    /// Gives `share`, which accesses `bytes` bytes at `offset` within what `whole` did, those
    /// attachments of `whole` that speak of the memory and not of the value.
    pub fn annotate_share(&self, body: &mut Body, whole: Op, share: Op, offset: u64, bytes: u64) {
        use AttachmentKind::*;
        let mut kept: SmallVec<[Attachment; 4]> = SmallVec::new();
        for &attachment in self.module.attached(body.attachments(whole)) {
            match attachment.kind {
                Tbaa | AliasScope | NoAlias | AccessGroup | ParallelLoopAccess | NonTemporal
                | NoSanitize | Annotation => {
                    kept.push(attachment);
                }
                TbaaStruct if kept.iter().all(|it| it.kind != Tbaa) => {
                    let is_copy = body.call_site(share).is_some();
                    kept.extend(self.tags_of_share(attachment.node, offset, bytes, is_copy));
                }
                _ => {}
            }
        }
        body.set_attachments(share, self.module.intern_attachments(&mut kept));
    }

    /// What a `!tbaa.struct` node says of some of its bytes: for a copy, the fields among them,
    /// and for a load or a store, the tag of the one field that they are.
    fn tags_of_share(
        &self,
        node: MetadataId,
        offset: u64,
        bytes: u64,
        is_copy: bool,
    ) -> Option<Attachment> {
        let number =
            |field| self.module.metadata_int(field).and_then(Int::to_u64).unwrap_or(u64::MAX);
        let fields = self.module.metadata.fields(node).as_chunks::<3>().0;
        let [first, last] =
            [offset, offset + bytes].map(|at| fields.partition_point(|it| number(it[0]) < at));
        let within = fields.get(first..last)?;
        let end_of = |&[start, size, _]: &[Field; 3]| number(start).saturating_add(number(size));
        // Bytes that no field covers are padding, which need not be copied.
        let is_cut = fields[..first].last().is_some_and(|it| end_of(it) > offset)
            || end_of(within.last()?) > offset + bytes;
        match *within {
            _ if is_cut || within.iter().any(|it| number(it[0]) < offset) => None,
            [[_, size, tag]] if !is_copy && number(size) == bytes => {
                Some(Attachment { kind: AttachmentKind::Tbaa, node: tag.link()? })
            }
            _ if is_copy => {
                let moved = |start| {
                    Field::Link(self.module.int_metadata(Int::new(64, number(start) - offset)))
                };
                let fields =
                    within.iter().flat_map(|&[start, size, tag]| [moved(start), size, tag]);
                let node = self.module.metadata.uniqued(NodeKind::Tuple, fields);
                Some(Attachment { kind: AttachmentKind::TbaaStruct, node })
            }
            _ => None,
        }
    }
}
