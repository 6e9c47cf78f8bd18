//! The struct that stands for an unranked memref: its rank, and a pointer to a ranked descriptor
//! in memory, whose fields are reached by address.

use foldwright_ir::{Flags, Type, Value};

use super::super::conversion::{Index, Lowering};
use super::descriptor::{ALIGNED, ALLOCATED, Converted};
use crate::dialects::Llvm;

pub(super) const RANK: i64 = 0;
pub(super) const RANKED: i64 = 1;

impl Lowering<'_> {
    /// The address of one of the first three fields of a descriptor in memory.
    pub(super) fn field_address(&mut self, ranked: Value, pointer: Type, field: i64) -> Value {
        if field == ALLOCATED {
            ranked
        } else {
            self.advance(ranked, pointer, Index::Fixed(field as i32))
        }
    }

    /// The address of a field of a descriptor in memory, taken as one of type `ty`.
    pub(super) fn member_address(&mut self, ranked: Value, ty: Type, field: i64) -> Value {
        self.address(ranked, ty, &[Index::Fixed(0), Index::Fixed(field as i32)], Flags::empty())
    }

    /// One of the two pointers of a descriptor in memory.
    pub(super) fn load_pointer(&mut self, ranked: Value, pointer: Type, field: i64) -> Value {
        let address = self.field_address(ranked, pointer, field);
        self.load(address, pointer)
    }

    /// One of the two pointers of a ranked or unranked memref.
    pub(super) fn pointer_of(&mut self, ty: Converted<'_>, descriptor: Value, field: i64) -> Value {
        if ty.is_ranked() {
            return self.field(descriptor, &[field]);
        }
        let ranked = self.field(descriptor, &[RANKED]);
        self.load_pointer(ranked, ty.pointer, field)
    }

    /// Both pointers of a ranked or unranked memref.
    pub(super) fn pointers_of(&mut self, ty: Converted<'_>, descriptor: Value) -> [Value; 2] {
        if ty.is_ranked() {
            return [ALLOCATED, ALIGNED].map(|field| self.field(descriptor, &[field]));
        }
        let ranked = self.field(descriptor, &[RANKED]);
        [ALLOCATED, ALIGNED].map(|field| self.load_pointer(ranked, ty.pointer, field))
    }

    /// Fills the first fields of a descriptor in memory.
    pub(super) fn store_fields(&mut self, ranked: Value, pointer: Type, values: &[Value]) {
        for (&value, field) in values.iter().zip(0..) {
            let address = self.field_address(ranked, pointer, field);
            self.store(value, address);
        }
    }

    /// The bytes of the ranked descriptor: two pointers, an offset, and two numbers a dimension.
    fn ranked_bytes(&mut self, unranked: Value) -> Value {
        let index_bytes = self.target.index_width().div_ceil(8).into();
        let [one, two, index_bytes, pointer_bytes] = [1, 2, index_bytes, self.target.pointer_bytes]
            .map(|number| self.index_constant(number));
        let pointers = self.binary(Llvm::Mul, two, pointer_bytes);
        let rank = self.field(unranked, &[RANK]);
        let numbers = self.binary(Llvm::Mul, two, rank);
        let numbers = self.binary(Llvm::Add, numbers, one);
        let numbers = self.binary(Llvm::Mul, numbers, index_bytes);
        self.binary(Llvm::Add, pointers, numbers)
    }

    /// An unranked memref whose ranked descriptor is new room on the stack. Gives the memref, that
    /// room and its size.
    pub(super) fn new_unranked(&mut self, rank: Value) -> [Value; 3] {
        let unranked = self.aggregate(self.unranked_descriptor_type(), &[rank]);
        let bytes = self.ranked_bytes(unranked);
        let ranked = self.alloca(Type::I8, bytes);
        [self.with_field(unranked, &[RANKED], ranked), ranked, bytes]
    }

    /// A copy whose ranked descriptor outlives the function.
    pub(in super::super) fn move_descriptor_to_heap(&mut self, unranked: Value) -> Value {
        let bytes = self.ranked_bytes(unranked);
        let allocation = self.call_library("malloc", &[bytes], Type::PTR);
        let (new, old) = (self.body.result(allocation), self.field(unranked, &[RANKED]));
        self.copy_bytes(new, old, bytes);
        self.pointing_to(unranked, new)
    }

    /// The inverse of [`Self::move_descriptor_to_heap`], which frees what that allocated.
    pub(in super::super) fn move_descriptor_to_stack(&mut self, unranked: Value) -> Value {
        let bytes = self.ranked_bytes(unranked);
        let (new, old) = (self.alloca(Type::I8, bytes), self.field(unranked, &[RANKED]));
        self.copy_bytes(new, old, bytes);
        self.call_library("free", &[old], Type::VOID);
        self.pointing_to(unranked, new)
    }

    fn pointing_to(&mut self, unranked: Value, ranked: Value) -> Value {
        let (empty, rank) = (self.poison(self.ty(unranked)), self.field(unranked, &[RANK]));
        let partial = self.with_field(empty, &[RANK], rank);
        self.with_field(partial, &[RANKED], ranked)
    }
}
