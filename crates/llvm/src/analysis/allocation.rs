//! Calls that allocate or free memory, by their names or by their attributes.

use foldwright_ir::{Alignment, Body, Op, Value};

use super::Library;
use crate::Scope;
use crate::module::{Attribute, AttributeKind, Slot};

/// The bits of `allockind`.
const ALLOCATES: u64 = 1;
const FREES: u64 = 1 << 2;
const UNINITIALIZED: u64 = 1 << 3;
const ZEROES: u64 = 1 << 4;
/// What `allocsize` holds in the place of a second argument that it does not have.
const NO_COUNT_ARGUMENT: u32 = u32::MAX;

/// Which allocator an object belongs to.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Family<'m>(&'m [u8]);

impl Family<'_> {
    /// That of C's library.
    pub const MALLOC: Self = Self(b"malloc");
}

const NEW: Family<'_> = Family(b"new");

/// What new memory holds.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Filling {
    Uninitialized,
    Zeros,
    Unknown,
}

impl Library {
    fn is_new(self) -> bool {
        matches!(self, Self::New | Self::NewAligned | Self::NewNoThrow | Self::NewAlignedNoThrow)
    }

    fn is_delete(self) -> bool {
        use Library::*;
        matches!(
            self,
            Delete | DeleteSized | DeleteSizedAligned | DeleteNoThrow | DeleteAlignedNoThrow
        )
    }
}

impl<'m> Scope<'m> {
    /// The bits of a call's `allockind`, and its `"alloc-family"`.
    fn stated_allocator(&self, body: &Body, call: Op) -> Option<(u64, Family<'m>)> {
        let &Attribute::Number(_, kind) =
            self.module.call_attribute(body, call, Slot::Function, AttributeKind::AllocKind)?
        else {
            return None;
        };
        let key = self.context.symbol(b"alloc-family");
        let lists = self.module.call_attribute_lists(body, call);
        let family =
            lists.iter().find_map(|&it| self.module.attributes.at(it, Slot::Function).text(key));
        Some((kind, Family(family.map_or(&[], |name| self.context.text(name)))))
    }

    /// The first argument of a call that has an attribute.
    pub fn argument_with(&self, body: &Body, call: Op, kind: AttributeKind) -> Option<Value> {
        body.call_site(call)?;
        let arguments = self.module.arguments(body, call);
        let has = |&index: &usize| self.module.call_has(body, call, Slot::Parameter(index), kind);
        Some(arguments[(0..arguments.len()).find(has)?])
    }

    /// If `op` is a call that only allocates: its allocator, and what the memory holds.
    pub fn allocation(&self, body: &Body, op: Op) -> Option<(Family<'m>, Filling)> {
        body.call_site(op).filter(|_| body.result_type(op).is_pointer())?;
        match self.library_call(body, op) {
            Some(Library::Malloc) => Some((Family::MALLOC, Filling::Uninitialized)),
            Some(Library::Calloc) => Some((Family::MALLOC, Filling::Zeros)),
            Some(Library::Strdup | Library::Strndup) => Some((Family::MALLOC, Filling::Unknown)),
            Some(function) if function.is_new() => Some((NEW, Filling::Uninitialized)),
            _ => {
                let (kind, family) = self.stated_allocator(body, op)?;
                let filling = match kind & (ZEROES | UNINITIALIZED) {
                    ZEROES => Filling::Zeros,
                    UNINITIALIZED => Filling::Uninitialized,
                    _ => Filling::Unknown,
                };
                (kind & ALLOCATES != 0).then_some((family, filling))
            }
        }
    }

    /// If `op` is a call that only frees: its allocator, and the pointer.
    pub fn deallocation(&self, body: &Body, op: Op) -> Option<(Family<'m>, Value)> {
        body.call_site(op).filter(|_| body.first_result(op).is_none())?;
        match self.library_call(body, op) {
            Some(Library::Free) => Some((Family::MALLOC, body.operand(op, 0))),
            Some(function) if function.is_delete() => Some((NEW, body.operand(op, 0))),
            _ => {
                let (_, family) =
                    self.stated_allocator(body, op).filter(|(kind, _)| kind & FREES != 0)?;
                Some((family, self.argument_with(body, op, AttributeKind::AllocPtr)?))
            }
        }
    }

    /// The bytes that a call allocates, unless it gives null.
    pub(super) fn allocation_size(&self, body: &Body, call: Op) -> Option<u64> {
        body.call_site(call)?;
        let argument = |index: u32| {
            self.context.as_int(*self.module.arguments(body, call).get(index as usize)?)?.to_u64()
        };
        let stated =
            self.module.call_attribute(body, call, Slot::Function, AttributeKind::AllocSize);
        if let Some(&Attribute::Number(_, packed)) = stated {
            let count =
                if packed as u32 == NO_COUNT_ARGUMENT { 1 } else { argument(packed as u32)? };
            return argument((packed >> 32) as u32)?.checked_mul(count);
        }
        let copied =
            || Some(self.constant_tail(body, body.operand(call, 0))?.string()?.len() as u64);
        match self.library_call(body, call)? {
            Library::Strdup => Some(copied()? + 1),
            Library::Strndup => Some(copied()?.min(argument(1)?) + 1),
            function => argument(0).filter(|_| function.is_new()),
        }
    }

    /// The alignment that a call is asked to give to what it allocates.
    pub fn allocation_alignment(&self, body: &Body, call: Op) -> Option<Alignment> {
        let asked = match self.library_call(body, call) {
            Some(Library::NewAligned | Library::NewAlignedNoThrow) => body.operand(call, 1),
            _ => self.argument_with(body, call, AttributeKind::AllocAlign)?,
        };
        let bytes = self.context.as_int(asked)?.to_u64()?;
        Some(Alignment::of(bytes)).filter(|alignment| alignment.bytes() == bytes)
    }
}
