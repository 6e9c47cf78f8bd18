//! What an instruction promises through flags, attributes and metadata, and how much of that stays
//! true when it moves or comes to stand for another.

use foldwright_ir::{Body, CallSite, Detail, Flags, MetadataId, Op, Use};
use foldwright_num::{Int, Range};
use smallvec::SmallVec;

use crate::Scope;
use crate::module::{Attachment, AttachmentKind, AttributeKind, Bundle, Field, NodeKind, Slot};

/// The attributes of a result that make it poison when their promise is broken.
const POISON_ATTRIBUTES: [AttributeKind; 4] =
    [AttributeKind::Range, AttributeKind::NonNull, AttributeKind::Align, AttributeKind::NoFpClass];
/// The attributes of a result or an argument whose broken promise is undefined behaviour.
const STRICT_ATTRIBUTES: [AttributeKind; 3] =
    [AttributeKind::NoUndef, AttributeKind::Dereferenceable, AttributeKind::DereferenceableOrNull];
/// Lists of ranges or scopes that are longer than this are dropped, not merged.
const LONGEST_MERGED_LIST: usize = 64;

fn makes_poison(kind: AttachmentKind) -> bool {
    matches!(kind, AttachmentKind::Range | AttachmentKind::NonNull | AttachmentKind::Align)
}

impl Scope<'_> {
    /// Whether an attachment or a result attribute may make an instruction's result poison.
    /// Flags are not counted.
    pub fn has_poison_annotations(&self, body: &Body, op: Op) -> bool {
        self.module.attached(body.attachments(op)).iter().any(|it| makes_poison(it.kind))
            || body.call_site(op).is_some_and(|site| {
                let result = self.module.attributes.at(site.attributes, Slot::Result);
                POISON_ATTRIBUTES.iter().any(|&kind| result.has(kind))
            })
    }

    /// Drops the flags, attachments and result attributes that may make a result poison.
    pub fn drop_poison_annotations(&self, body: &mut Body, op: Op) {
        body.set_flags(op, body.flags(op) - Flags::POISON_GENERATING);
        self.retain_attachments(body, op, |kind| !makes_poison(kind));
        self.drop_call_attributes(body, op, Slot::Result, &POISON_ATTRIBUTES);
    }

    /// Drops all that may be untrue, and so undefined, where the program did not run `op`.
    pub fn drop_undefined_behaviour_annotations(&self, body: &mut Body, op: Op) {
        use AttachmentKind::{Annotation, FpMath, Prof};
        self.retain_attachments(body, op, |kind| {
            makes_poison(kind) || matches!(kind, Annotation | FpMath | Prof)
        });
        if body.call_site(op).is_some() {
            let parameters = (0..self.module.arguments(body, op).len()).map(Slot::Parameter);
            for slot in parameters.chain([Slot::Result]) {
                self.drop_call_attributes(body, op, slot, &STRICT_ATTRIBUTES);
            }
        }
    }

    /// Keeps the attachments of the kinds that `keep` accepts.
    pub fn retain_attachments(
        &self,
        body: &mut Body,
        op: Op,
        keep: impl Fn(AttachmentKind) -> bool,
    ) {
        let kept = self.module.filter_attachments(body.attachments(op), |it| keep(it.kind));
        body.set_attachments(op, kept);
    }

    /// Drops attributes from one place of a call; any other instruction stays as it is.
    pub fn drop_call_attributes(
        &self,
        body: &mut Body,
        op: Op,
        slot: Slot,
        kinds: &[AttributeKind],
    ) {
        if let Some(site) = body.call_site(op) {
            let attributes = self.module.without_attributes(site.attributes, slot, kinds);
            body.set_detail(op, Detail::Call(CallSite { attributes, ..site }));
        }
    }

    /// Takes one operand of a bundle from an assumption, which then ignores that bundle.
    pub fn ignore_bundle_operand(&self, body: &mut Body, Use { user, index }: Use) {
        let Some(site) = body.call_site(user) else { return };
        let ignore = self.context.symbol(b"ignore");
        let row = |bundle: Bundle<'_>| {
            let is_hit = (bundle.first_operand..bundle.first_operand + bundle.operands.len())
                .contains(&index);
            [if is_hit { ignore } else { bundle.tag }.index(), bundle.operands.len() as u32]
        };
        let table: Vec<u32> = self.module.bundles(body, user).flat_map(row).collect();
        let bundles = Some(self.context.index_list(&table));
        body.set_detail(user, Detail::Call(CallSite { bundles, ..site }));
        body.set_operand(user, index, self.context.poison(body.ty(body.operand(user, index))));
    }

    /// Whether two instructions differ only in operands and in what the functions below merge.
    pub fn is_mergeable_operation(&self, body: &Body, first: Op, second: Op) -> bool {
        body.is_same_operation(first, second)
            || body.opcode(first) == body.opcode(second)
                && body.operands(first).len() == body.operands(second).len()
                && self.merged_call_site(body, first, second).is_some()
    }

    /// Keeps of the promises of `kept` those that `replaced` makes too, for when `kept` moves to
    /// where it stands for either. The location is merged as well.
    pub fn merge_annotations(&self, body: &mut Body, kept: Op, replaced: Op) {
        self.merge_promises(body, kept, replaced, |_| false);
        let location = self.merged_location(body.location(kept), body.location(replaced));
        body.set_location(kept, location);
    }

    /// Prepares `kept`, which stays where it is, to give its result to the users of `replaced`.
    /// A promise whose breach is undefined behaviour still holds there, and is kept.
    pub fn weaken_annotations(&self, body: &mut Body, kept: Op, replaced: Op) {
        let is_strict = self.module.attachment(body, kept, AttachmentKind::NoUndef).is_some();
        self.merge_promises(body, kept, replaced, |kind| match kind {
            AttachmentKind::FpMath | AttachmentKind::NonTemporal | AttachmentKind::NoSanitize => {
                false
            }
            _ => is_strict || !makes_poison(kind),
        });
    }

    fn merge_promises(
        &self,
        body: &mut Body,
        kept: Op,
        replaced: Op,
        still_holds: impl Fn(AttachmentKind) -> bool,
    ) {
        body.set_flags(kept, body.flags(kept) & body.flags(replaced));
        if let Some(site) = self.merged_call_site(body, kept, replaced) {
            body.set_detail(kept, Detail::Call(site));
        }
        if body.attachments(kept).is_none() || body.attachments(kept) == body.attachments(replaced)
        {
            return;
        }
        let merge = |&Attachment { kind, node }: &Attachment| {
            let node = match self.module.attachment(body, replaced, kind) {
                _ if still_holds(kind) => node,
                other => self.merged_node(kind, node, other?)?,
            };
            Some(Attachment { kind, node })
        };
        let mut merged: SmallVec<[Attachment; 4]> =
            self.module.attached(body.attachments(kept)).iter().filter_map(merge).collect();
        body.set_attachments(kept, self.module.intern_attachments(&mut merged));
    }

    /// A node that promises no more than either of two.
    fn merged_node(
        &self,
        kind: AttachmentKind,
        one: MetadataId,
        other: MetadataId,
    ) -> Option<MetadataId> {
        use AttachmentKind::*;
        let metadata = &self.module.metadata;
        let constant = |node| metadata.constant(*metadata.fields(node).first()?);
        match kind {
            _ if one == other => Some(one),
            Tbaa => self.merged_tag(one, other),
            Range => self.merged_ranges(one, other),
            Align | Dereferenceable | DereferenceableOrNull => {
                let number = |node| self.context.as_int(constant(node)?)?.to_u64();
                Some(if number(one)? <= number(other)? { one } else { other })
            }
            FpMath => {
                let error = |node| self.context.as_float(constant(node)?);
                Some(if error(one)?.compare(error(other)?)?.is_le() { one } else { other })
            }
            NoAlias | ParallelLoopAccess => {
                let [one, other] = [one, other].map(|node| metadata.fields(node));
                let shared = one.iter().copied().filter(|field| other.contains(field));
                (one.len().min(other.len()) <= LONGEST_MERGED_LIST && shared.clone().count() > 0)
                    .then(|| metadata.uniqued(NodeKind::Tuple, shared))
            }
            _ => None,
        }
    }

    /// The `!range` node of all the values that either of two allows.
    fn merged_ranges(&self, one: MetadataId, other: MetadataId) -> Option<MetadataId> {
        let range = |&[lower, upper]: &[Field; 2]| {
            let bound = |field| self.module.metadata_int(field).cloned();
            Some(Range::new(bound(lower)?, bound(upper)?))
        };
        let pairs = |node| self.module.metadata.fields(node).as_chunks().0;
        let mut ranges: Vec<Range> =
            pairs(one).iter().chain(pairs(other)).map(range).collect::<Option<_>>()?;
        let width = ranges.first()?.width();
        if ranges.len() > LONGEST_MERGED_LIST || ranges.iter().any(|it| it.width() != width) {
            return None;
        }
        ranges.sort_by(|one, other| one.lower().signed_cmp(other.lower()));
        ranges.dedup_by(|next, last| last.exact_union(next).map(|both| *last = both).is_some());
        // Only the last range can wrap around to meet the first ones.
        while let [first, .., last] = ranges.as_mut_slice()
            && let Some(both) = last.exact_union(first)
        {
            *last = both;
            ranges.remove(0);
        }
        let bounds = ranges.iter().flat_map(|it| [it.lower(), it.upper()]).map(Int::clone);
        let node = || self.module.metadata.tuple(bounds.map(|it| self.module.int_metadata(it)));
        (!ranges.iter().any(Range::is_full)).then(node)
    }
}
