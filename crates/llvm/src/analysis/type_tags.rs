//! What `!tbaa` tags say of two accesses.

use foldwright_ir::MetadataId;
use smallvec::SmallVec;

use crate::Scope;
use crate::module::Field;

/// How far the graph of types is followed.
const DEEPEST_TYPE: usize = 16;

/// An access to a scalar of one type, at an offset within an object of another.
#[derive(Clone, Copy)]
struct Tag {
    container: MetadataId,
    scalar: MetadataId,
    offset: u64,
}

impl Scope<'_> {
    /// Whether accesses with these two tags are sure to touch different memory.
    pub(super) fn tags_differ(&self, first: MetadataId, second: MetadataId) -> bool {
        let differ = || {
            let (first, second) = (self.tag(first)?, self.tag(second)?);
            let common = self.common_type(first.scalar, second.scalar)?;
            let overlaps = match self.contains_access(first, second, common)? {
                Some(overlaps) => overlaps,
                None => self.contains_access(second, first, common)?.unwrap_or(false),
            };
            Some(!overlaps)
        };
        first != second && differ().unwrap_or(false)
    }

    /// A tag that is right for an access that had either of these.
    pub(crate) fn merged_tag(&self, first: MetadataId, second: MetadataId) -> Option<MetadataId> {
        let common = self.common_type(self.tag(first)?.scalar, self.tag(second)?.scalar)?;
        let metadata = &self.module.metadata;
        let zero = self.module.int_metadata(foldwright_num::Int::zero(64));
        // The root of the types is no type of an access.
        (metadata.fields(common).len() > 1).then(|| metadata.tuple([common, common, zero]))
    }

    /// The parts of a tag, unless its types are in the form that states sizes.
    fn tag(&self, node: MetadataId) -> Option<Tag> {
        let metadata = &self.module.metadata;
        let &[container, scalar, offset] = metadata.fields(node).first_chunk()?;
        let (container, scalar) = (container.link()?, scalar.link()?);
        metadata.string(*metadata.fields(scalar).first()?)?;
        Some(Tag { container, scalar, offset: self.module.metadata_int(offset)?.to_u64()? })
    }

    /// The nearest type of which both scalar types are kinds.
    fn common_type(&self, first: MetadataId, second: MetadataId) -> Option<MetadataId> {
        let ancestors = |ty| {
            let parent = |&ty: &MetadataId| self.module.metadata.fields(ty).get(1)?.link();
            std::iter::successors(Some(ty), parent).take(DEEPEST_TYPE)
        };
        let of_second: SmallVec<[MetadataId; 8]> = ancestors(second).collect();
        ancestors(first).find(|ty| of_second.contains(ty))
    }

    /// If the object of `inner` may be a part of that of `outer`, whether the accesses may
    /// overlap. The outer `None` is for types that cannot be followed.
    fn contains_access(&self, outer: Tag, inner: Tag, common: MetadataId) -> Option<Option<bool>> {
        if outer.container == outer.scalar && outer.scalar == common {
            return Some(Some(true));
        }
        let (mut ty, mut offset) = (outer.container, outer.offset);
        for _ in 0..DEEPEST_TYPE {
            if ty == inner.container {
                let is_scalar = ty == outer.scalar || ty == inner.scalar;
                return Some(Some(offset == inner.offset || is_scalar));
            }
            match self.module.metadata.fields(ty) {
                [] | [_] => return Some(None),
                [_, parent] => ty = parent.link()?,
                [_, members @ ..] => (ty, offset) = self.member_at(members, offset)?,
            }
        }
        None
    }

    /// The member that holds `offset`, and the offset within it.
    fn member_at(&self, members: &[Field], offset: u64) -> Option<(MetadataId, u64)> {
        let start = |member: &[Field; 2]| self.module.metadata_int(member[1])?.to_u64();
        let members = members.as_chunks().0;
        let later = members.partition_point(|member| start(member) <= Some(offset));
        let member = members.get(later.checked_sub(1)?)?;
        Some((member[0].link()?, offset.checked_sub(start(member)?)?))
    }
}
