//! Making operations, and reading and changing their own fields.

use cranelift_entity::EntityRef;

use super::slots::Run;
use super::{Block, Body, Definition, Notes, Op, OpData, Value};
use crate::{Access, Attachments, CallSite, Detail, Flags, Location, Opcode, Predicate, Type};
use foldwright_num::IntPredicate;

/// An operation to be made; see [`Body::create`].
#[derive(Clone, Copy)]
pub struct NewOp<'a> {
    pub opcode: Opcode,
    pub predicate: Option<Predicate>,
    pub flags: Flags,
    pub detail: Detail,
    pub operands: &'a [Value],
    /// The successors, or the incoming blocks of a phi.
    pub blocks: &'a [Block],
}

impl<'a> NewOp<'a> {
    /// An operation with these operands and nothing else.
    #[inline]
    pub fn new(opcode: Opcode, operands: &'a [Value]) -> Self {
        let (flags, detail) = (Flags::empty(), Detail::None);
        Self { opcode, predicate: None, flags, detail, operands, blocks: &[] }
    }

    /// The same with these flags.
    #[inline]
    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    /// The same with this predicate.
    #[inline]
    pub fn predicate(self, predicate: Predicate) -> Self {
        Self { predicate: Some(predicate), ..self }
    }

    /// The same with this detail.
    #[inline]
    pub fn detail(self, detail: Detail) -> Self {
        Self { detail, ..self }
    }

    /// The same with these successors or incoming blocks.
    #[inline]
    pub fn blocks(self, blocks: &'a [Block]) -> Self {
        Self { blocks, ..self }
    }
}

#[inline]
fn names_body(detail: Detail) -> bool {
    matches!(detail, Detail::Dialect { body: Some(_), .. })
}

impl Body {
    /// Makes an operation with results of the given types. It is in no block until it is
    /// [placed](Self::place), but already counts among its operands' users.
    #[inline]
    pub fn create(&mut self, new: NewOp<'_>, result_types: &[Type]) -> Op {
        let op = self.ops.next_key();
        let results = Run { start: self.values.len() as u32, len: result_types.len() as u32 };
        for &ty in result_types {
            self.new_value(ty, Definition::Result(op));
        }
        let operands = self.uses.allocate(op, new.operands);
        let blocks = self.edges.allocate(op, new.blocks);
        let NewOp { opcode, predicate, flags, detail, .. } = new;
        self.ops.push(OpData { opcode, predicate, flags, detail, operands, blocks, results });
        self.may_hold_bodies |= names_body(detail);
        self.notes.push(Notes::default());
        self.op_order.add_member();
        operands.slots().for_each(|slot| self.link_use(slot));
        blocks.slots().for_each(|slot| self.link_edge(slot));
        op
    }

    /// Makes an operation like `op` but with these operands. It has the same blocks, location and
    /// attachments, no region and no name, and is in no block.
    pub fn create_like(&mut self, op: Op, operands: &[Value]) -> Op {
        let OpData { opcode, predicate, flags, detail, .. } = self.ops[op];
        let blocks: smallvec::SmallVec<[Block; 2]> = self.op_blocks(op).into();
        let types: smallvec::SmallVec<[Type; 2]> = self.results(op).map(|it| self.ty(it)).collect();
        let new = NewOp { opcode, predicate, flags, detail, operands, blocks: &blocks };
        let copy = self.create(new, &types);
        self.notes[copy.index()] = self.notes[op.index()];
        copy
    }

    /// What the operation means.
    #[inline]
    pub fn opcode(&self, op: Op) -> Opcode {
        self.ops[op].opcode
    }

    /// Changes the meaning in place. Nothing becomes or stops being a phi.
    pub fn set_opcode(&mut self, op: Op, opcode: Opcode) {
        debug_assert_eq!(self.opcode(op) == Opcode::Phi, opcode == Opcode::Phi);
        self.update(op, opcode, |data| &mut data.opcode);
    }

    /// The flags that the operation carries.
    #[inline]
    pub fn flags(&self, op: Op) -> Flags {
        self.ops[op].flags
    }

    /// Replaces all the flags.
    pub fn set_flags(&mut self, op: Op, flags: Flags) {
        self.update(op, flags, |data| &mut data.flags);
    }

    /// The predicate of a comparison.
    #[inline]
    pub fn predicate(&self, op: Op) -> Option<Predicate> {
        self.ops[op].predicate
    }

    /// The predicate of an integer comparison.
    #[inline]
    pub fn int_predicate(&self, op: Op) -> Option<IntPredicate> {
        match self.predicate(op)? {
            Predicate::Int(predicate) => Some(predicate),
            Predicate::Float(_) => None,
        }
    }

    /// Changes the predicate of a comparison.
    pub fn set_predicate(&mut self, op: Op, predicate: Predicate) {
        self.update(op, Some(predicate), |data| &mut data.predicate);
    }

    /// What the operation holds besides its opcode, flags and operands.
    #[inline]
    pub fn detail(&self, op: Op) -> Detail {
        self.ops[op].detail
    }

    /// Replaces the detail.
    pub fn set_detail(&mut self, op: Op, detail: Detail) {
        self.may_hold_bodies |= names_body(detail);
        self.update(op, detail, |data| &mut data.detail);
    }

    /// How the operation touches memory, if it is a load, a store, an atomic update or a fence.
    #[inline]
    pub fn access(&self, op: Op) -> Option<Access> {
        match self.detail(op) {
            Detail::Access(access) => Some(access),
            _ => None,
        }
    }

    /// How the operation calls, if it is any kind of LLVM call, that of an intrinsic included.
    #[inline]
    pub fn call_site(&self, op: Op) -> Option<CallSite> {
        match self.detail(op) {
            Detail::Call(site) => Some(site),
            _ => None,
        }
    }

    fn update<T: PartialEq>(&mut self, op: Op, new: T, field: impl Fn(&mut OpData) -> &mut T) {
        let field = field(&mut self.ops[op]);
        if *field != new {
            *field = new;
            self.note_changed(op);
        }
    }

    /// The results, in order.
    #[inline]
    pub fn results(&self, op: Op) -> impl ExactSizeIterator<Item = Value> + Clone + use<> {
        self.ops[op].results.slots().map(Value::from_u32)
    }

    /// The first result, if there is one. An LLVM instruction of type `void` has none.
    #[inline]
    pub fn first_result(&self, op: Op) -> Option<Value> {
        let results = self.ops[op].results;
        (results.len > 0).then(|| Value::from_u32(results.start))
    }

    /// The first result of an operation that has one.
    #[inline]
    pub fn result(&self, op: Op) -> Value {
        self.first_result(op).expect("the operation has a result")
    }

    /// The type of the first result, or `void`.
    #[inline]
    pub fn result_type(&self, op: Op) -> Type {
        self.first_result(op).map_or(Type::VOID, |result| self.values[result].ty)
    }

    /// Gives results to an operation that was made with none, for a reader that learns their
    /// types only after the regions.
    pub fn add_results(&mut self, op: Op, types: &[Type]) {
        debug_assert_eq!(self.ops[op].results.len, 0);
        self.ops[op].results = Run { start: self.values.len() as u32, len: types.len() as u32 };
        for &ty in types {
            self.new_value(ty, Definition::Result(op));
        }
    }

    /// The operation's place in the source program.
    #[inline]
    pub fn location(&self, op: Op) -> Option<Location> {
        self.notes[op.index()].location
    }

    /// Changes the location, which is no edit of the code.
    #[inline]
    pub fn set_location(&mut self, op: Op, location: Option<Location>) {
        self.notes[op.index()].location = location;
    }

    /// The operation's metadata other than its location, or its discardable attributes.
    #[inline]
    pub fn attachments(&self, op: Op) -> Option<Attachments> {
        self.notes[op.index()].attachments
    }

    /// The location and the attachments of every operation, erased ones included, in no order.
    pub fn all_notes(&self) -> impl Iterator<Item = (Option<Location>, Option<Attachments>)> {
        self.notes.iter().map(|notes| (notes.location, notes.attachments))
    }

    /// Replaces all the attachments.
    #[inline]
    pub fn set_attachments(&mut self, op: Op, attachments: Option<Attachments>) {
        if self.attachments(op) != attachments {
            self.notes[op.index()].attachments = attachments;
            self.note_changed(op);
        }
    }

    /// Whether two operations differ in nothing but operands, blocks, regions, flags and notes.
    pub fn is_same_operation(&self, first: Op, second: Op) -> bool {
        let (one, other) = (&self.ops[first], &self.ops[second]);
        let types = |op| self.results(op).map(|result| self.values[result].ty);
        (one.opcode, one.predicate, one.detail) == (other.opcode, other.predicate, other.detail)
            && one.operands.len == other.operands.len
            && types(first).eq(types(second))
    }
}
