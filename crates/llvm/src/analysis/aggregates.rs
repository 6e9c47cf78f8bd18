//! The parts of aggregate types, and where the parts of an aggregate value come from.

use foldwright_ir::{Body, Detail, Op, Opcode, Type, Value};
use smallvec::SmallVec;

use crate::Scope;

/// An aggregate with more parts than this, at all depths, is not taken apart, so no longer chain
/// of insertions is looked through either.
const MOST_PARTS: usize = 1024;
/// Nor is one that is nested deeper than this.
const DEEPEST_PART: usize = 32;
/// An aggregate with more elements is not followed element by element.
const MOST_ELEMENTS: u64 = 16;

/// A scalar or a vector within an aggregate.
pub struct Leaf {
    pub path: SmallVec<[u32; 4]>,
    pub ty: Type,
    pub offset: u64,
}

impl<'m> Scope<'m> {
    /// The leaves in order, if `root` is an aggregate that is small enough to take apart.
    pub fn leaves_of(&self, root: Type) -> Option<Vec<Leaf>> {
        self.context.is_aggregate(root).then(|| self.module.store_size(root))??;
        let (mut leaves, mut allowance) = (Vec::new(), MOST_PARTS as u64);
        let mut pending = vec![Leaf { path: SmallVec::new(), ty: root, offset: 0 }];
        while let Some(part) = pending.pop() {
            if !self.context.is_aggregate(part.ty) {
                leaves.push(part);
                continue;
            }
            let count =
                self.context.element_count(part.ty).filter(|_| part.path.len() < DEEPEST_PART)?;
            allowance = allowance.checked_sub(count)?;
            for index in (0..count).rev() {
                pending.push(Leaf {
                    path: part.path.iter().copied().chain([index as u32]).collect(),
                    ty: self.context.element_type(part.ty, index)?,
                    offset: part.offset + self.module.element_offset(part.ty, index)?,
                });
            }
        }
        Some(leaves)
    }

    /// The path of an `extractvalue` or an `insertvalue`, or the mask of a `shufflevector`.
    pub fn path_of(&self, body: &Body, op: Op) -> &'m [u32] {
        match body.detail(op) {
            Detail::Indices(list) | Detail::Mask(list) => self.context.indices(list),
            _ => &[],
        }
    }

    /// The innermost value that is known to hold the part at `path` of `whole`, and the part's
    /// path within that.
    pub fn holder_of<'p>(
        &self,
        body: &Body,
        mut whole: Value,
        mut path: &'p [u32],
    ) -> Option<(Value, &'p [u32])> {
        for _ in 0..MOST_PARTS + DEEPEST_PART {
            let Some((&first, rest)) = path.split_first() else { return Some((whole, path)) };
            if let Some(element) = self.context.element(whole, first.into()) {
                (whole, path) = (element, rest);
                continue;
            }
            let Some(insertion) = body.defined_by(whole, Opcode::InsertValue) else {
                return Some((whole, path));
            };
            let written = self.path_of(body, insertion);
            match path.strip_prefix(written) {
                Some(rest) => (whole, path) = (body.operand(insertion, 1), rest),
                None if written.starts_with(path) => return Some((whole, path)),
                None => whole = body.operand(insertion, 0),
            }
        }
        None
    }

    /// Each element of a small aggregate that insertions have made.
    pub fn inserted_elements(&self, body: &Body, whole: Value) -> Option<SmallVec<[Value; 4]>> {
        let count = self.context.element_count(body.ty(whole)).filter(|&it| it <= MOST_ELEMENTS)?;
        let element = |index| match self.holder_of(body, whole, &[index])? {
            (element, []) => Some(element),
            _ => None,
        };
        (0..count as u32).map(element).collect()
    }

    /// The aggregate of type `ty` from which each of `elements` was extracted, at its own index.
    pub fn common_source(&self, body: &Body, ty: Type, elements: &[Value]) -> Option<Value> {
        let mut sources = (0..).zip(elements).map(|(index, &element)| {
            let extraction = body.defined_by(element, Opcode::ExtractValue)?;
            (self.path_of(body, extraction) == [index]).then(|| body.operand(extraction, 0))
        });
        let first = sources.next()?.filter(|&source| body.ty(source) == ty)?;
        sources.all(|source| source == Some(first)).then_some(first)
    }
}
