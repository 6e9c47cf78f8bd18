//! Type-based alias analysis tags, in both of their formats.
//!
//! A tag is `{base, accessed, offset[, size][, constant]}`. A type is `{name, (field, offset)...}`,
//! or in the format that has sizes, `{parent, size, name, (field, offset, size)...}`.

use foldwright_ir::MetadataId;
use foldwright_num::Int;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Check;
use super::attachments::node_at;
use crate::module::{Field, Module};

#[derive(Default)]
pub(super) struct Memo {
    /// Types whose fields are well formed, in the format with sizes or the other.
    sound_types: FxHashSet<(MetadataId, bool)>,
    is_scalar: FxHashMap<MetadataId, bool>,
}

struct Walk<'a> {
    module: &'a Module,
    memo: &'a mut Memo,
    has_sizes: bool,
}

pub(super) fn check_tag(module: &Module, tag: MetadataId, memo: &mut Memo) -> Check {
    let [base, accessed, offset, rest @ ..] = module.metadata.fields(tag) else {
        refuse!("a TBAA tag must hold two types and an offset")
    };
    let (base, accessed) = node_at(module, *base)
        .zip(node_at(module, *accessed))
        .ok_or("the types of a TBAA tag must be nodes")?;
    let offset = module.metadata_int(*offset).ok_or("a TBAA offset must be an integer")?;
    let has_sizes = matches!(module.metadata.fields(accessed), [parent, _, _, ..] if node_at(module, *parent).is_some());
    let flags = match rest {
        [size, flags @ ..] if has_sizes && module.metadata_int(*size).is_some() => flags,
        _ if has_sizes => refuse!("this TBAA tag needs a size"),
        flags => flags,
    };
    let is_flag = |&field: &Field| {
        module.metadata_int(field).is_some_and(|flag| flag.is_zero() || flag.is_one())
    };
    ensure!(
        flags.len() <= 1 && flags.iter().all(is_flag),
        "a TBAA tag may end with just one flag, 0 or 1"
    );
    let mut walk = Walk { module, memo, has_sizes };
    ensure!(
        has_sizes || walk.is_scalar(accessed),
        "the accessed type of a TBAA tag must be a scalar"
    );
    walk.find_access(base, accessed, offset.clone())
}

impl<'a> Walk<'a> {
    fn fields(&self, ty: MetadataId) -> &'a [Field] {
        self.module.metadata.fields(ty)
    }

    fn is_root(&self, ty: MetadataId) -> bool {
        self.fields(ty).len() < 2
    }

    fn scalar_parent(&self, ty: MetadataId) -> Option<MetadataId> {
        let [name, parent, offset @ ..] = self.fields(ty) else { return None };
        let is_zero = |&field: &Field| self.module.metadata_int(field).is_some_and(Int::is_zero);
        let is_scalar = self.module.metadata.string(*name).is_some()
            && offset.len() <= 1
            && offset.iter().all(is_zero);
        node_at(self.module, *parent).filter(|_| is_scalar)
    }

    /// Whether a chain of scalar types leads from `ty` to a root.
    fn is_scalar(&mut self, ty: MetadataId) -> bool {
        let (mut chain, mut cursor) = (Vec::new(), ty);
        let answer = loop {
            if let Some(&known) = self.memo.is_scalar.get(&cursor) {
                break known;
            }
            // Meeting this entry again means a cycle.
            self.memo.is_scalar.insert(cursor, false);
            chain.push(cursor);
            match self.scalar_parent(cursor) {
                Some(parent) if self.is_root(parent) => break true,
                Some(parent) => cursor = parent,
                None => break false,
            }
        };
        self.memo.is_scalar.extend(chain.into_iter().map(|link| (link, answer)));
        answer
    }

    /// The `(type, offset[, size])` entries of a struct type.
    fn members(&self, ty: MetadataId) -> std::slice::ChunksExact<'a, Field> {
        let (header, stride) = if self.has_sizes { (3, 3) } else { (1, 2) };
        self.fields(ty).get(header..).unwrap_or_default().chunks_exact(stride)
    }

    fn check_type(&mut self, ty: MetadataId) -> Check {
        let (module, fields) = (self.module, self.fields(ty));
        if !self.memo.sound_types.insert((ty, self.has_sizes)) {
            return Ok(());
        }
        if fields.len() == 2 {
            ensure!(self.is_scalar(ty), "a TBAA type with two fields must be a scalar");
            return Ok(());
        }
        let has_header = if self.has_sizes {
            module.metadata_int(fields[1]).is_some()
        } else {
            module.metadata.string(fields[0]).is_some()
        };
        ensure!(
            has_header && self.members(ty).remainder().is_empty(),
            "a TBAA type must hold a header and whole members"
        );
        let mut previous: Option<&Int> = None;
        for member in self.members(ty) {
            let is_sound = node_at(module, member[0]).is_some()
                && member[1..].iter().all(|&field| module.metadata_int(field).is_some());
            let offset = module
                .metadata_int(member[1])
                .filter(|_| is_sound)
                .ok_or("a TBAA member must hold a type and integers")?;
            ensure!(
                previous.replace(offset).is_none_or(
                    |it| it.width() == offset.width() && it.unsigned_cmp(offset).is_le()
                ),
                "the offsets in a TBAA type must have one width, and ascend"
            );
        }
        Ok(())
    }

    /// The member of a sound type that holds `offset`, and the offset within that member.
    fn member_at(&self, ty: MetadataId, offset: Int) -> Check<(Option<MetadataId>, Int)> {
        let (module, fields) = (self.module, self.fields(ty));
        if self.members(ty).len() == 0 {
            return Ok((node_at(module, fields[usize::from(fields.len() == 2)]), offset));
        }
        let found = if self.has_sizes {
            last_member_from::<3>(module, &fields[3..], &offset)
        } else {
            last_member_from::<2>(module, &fields[1..], &offset)
        };
        let (member, start) = found.ok_or("a TBAA type has no member at the tag's offset")?;
        Ok((member, &offset - start))
    }

    /// Descends from `base` through the members at `offset` until it meets `accessed`.
    fn find_access(&mut self, base: MetadataId, accessed: MetadataId, mut offset: Int) -> Check {
        let (mut cursor, mut path) = (Some(base), FxHashSet::default());
        while let Some(ty) = cursor.filter(|&ty| !self.is_root(ty)) {
            ensure!(path.insert(ty), "TBAA types cannot form a cycle");
            self.check_type(ty)?;
            ensure!(
                offset.is_zero() || ty != accessed && !self.is_scalar(ty),
                "a TBAA tag's offset is within a scalar"
            );
            if ty == accessed {
                return Ok(());
            }
            (cursor, offset) = self.member_at(ty, offset)?;
        }
        refuse!("a TBAA tag's base does not have the accessed type at that offset")
    }
}

/// The type and offset of the last of some sorted members that starts at or before `offset`.
fn last_member_from<'m, const STRIDE: usize>(
    module: &'m Module,
    fields: &[Field],
    offset: &Int,
) -> Option<(Option<MetadataId>, &'m Int)> {
    let members = fields.as_chunks::<STRIDE>().0;
    let start = |member: &[Field; STRIDE]| {
        module.metadata_int(member[1]).filter(|it| it.width() == offset.width())
    };
    let count = members
        .partition_point(|member| start(member).is_some_and(|it| it.unsigned_cmp(offset).is_le()));
    let member = members[..count].last()?;
    Some((member[0].link(), start(member)?))
}
