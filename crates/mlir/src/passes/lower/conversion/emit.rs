//! Short ways to make the `llvm` dialect's operations.

use foldwright_ir::{Block, Flags, Op, Predicate, Symbol, Type, Value};
use foldwright_num::IntPredicate;

use super::{Lowering, Stamp, Values};
use crate::dialects::{Llvm, llvm};
use crate::model::{Attr, Draft, Shape};

/// One index of a `getelementptr`.
#[derive(Clone, Copy)]
pub enum Index {
    Fixed(i32),
    Computed(Value),
}

impl Lowering<'_> {
    /// `llvm.mlir.constant(value) : ty`
    pub fn constant(&mut self, value: Attr, ty: Type) -> Value {
        self.value(Draft::new(Llvm::Constant, &[], &[ty]).property("value", value))
    }

    /// A constant of the type that `index` becomes.
    pub fn index_constant(&mut self, number: i64) -> Value {
        let (context, stamp) = (self.context, Stamp::new(Llvm::Constant, &[number]));
        self.stamped(stamp, (&[], Flags::empty()), self.target.index, |draft| {
            draft.property("value", context.int_attr(Type::INDEX, number))
        })
    }

    /// A constant of an integer type.
    pub fn int_constant(&mut self, ty: Type, number: i64) -> Value {
        self.constant(self.context.int_attr(ty, number), ty)
    }

    pub fn poison(&mut self, ty: Type) -> Value {
        self.value(Draft::new(Llvm::Poison, &[], &[ty]))
    }

    /// An operation whose result has the type of its first operand.
    pub fn compute(&mut self, kind: Llvm, operands: &[Value], flags: Flags) -> Value {
        self.value(Draft::new(kind, operands, &[self.ty(operands[0])]).flags(flags))
    }

    /// A binary operation with no flag.
    pub fn binary(&mut self, kind: Llvm, left: Value, right: Value) -> Value {
        self.compute(kind, &[left, right], Flags::empty())
    }

    pub fn cast(&mut self, kind: Llvm, value: Value, ty: Type) -> Value {
        self.value(Draft::new(kind, &[value], &[ty]))
    }

    /// An integer or a vector of them at another width, with `extension` if that is greater.
    pub fn resize(&mut self, value: Value, ty: Type, extension: Llvm) -> Value {
        match self.context.lane_width(self.ty(value)).cmp(&self.context.lane_width(ty)) {
            std::cmp::Ordering::Less => self.cast(extension, value, ty),
            std::cmp::Ordering::Equal => value,
            std::cmp::Ordering::Greater => self.cast(Llvm::Trunc, value, ty),
        }
    }

    /// A pointer in the address space of `ty`.
    pub fn in_address_space(&mut self, pointer: Value, ty: Type) -> Value {
        if self.ty(pointer) == ty { pointer } else { self.cast(Llvm::AddrSpaceCast, pointer, ty) }
    }

    /// A comparison of two scalars.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        self.value(
            Draft::new(Llvm::ICmp, &[left, right], &[Type::I1])
                .predicate(Predicate::Int(predicate)),
        )
    }

    /// `llvm.extractvalue`
    pub fn field(&mut self, aggregate: Value, path: &[i64]) -> Value {
        let ty =
            llvm::field_type(self.context, self.ty(aggregate), path).expect("the field exists");
        self.at_path(Llvm::ExtractValue, &[aggregate], path, ty)
    }

    /// `llvm.insertvalue`
    pub fn with_field(&mut self, aggregate: Value, path: &[i64], value: Value) -> Value {
        self.at_path(Llvm::InsertValue, &[aggregate, value], path, self.ty(aggregate))
    }

    fn at_path(&mut self, kind: Llvm, operands: &[Value], path: &[i64], result: Type) -> Value {
        let context = self.context;
        self.stamped(Stamp::new(kind, path), (operands, Flags::empty()), result, |draft| {
            draft.property("position", context.dense_array(Type::I64, path))
        })
    }

    /// The first `count` fields of a struct.
    pub fn fields(&mut self, aggregate: Value, count: usize) -> Values {
        (0..count as i64).map(|index| self.field(aggregate, &[index])).collect()
    }

    /// A struct of type `ty` whose first fields are `fields`.
    pub fn aggregate(&mut self, ty: Type, fields: &[Value]) -> Value {
        let empty = self.poison(ty);
        fields
            .iter()
            .zip(0..)
            .fold(empty, |partial, (&field, index)| self.with_field(partial, &[index], field))
    }

    /// `llvm.getelementptr`
    pub fn address(
        &mut self,
        base: Value,
        element: Type,
        indices: &[Index],
        flags: Flags,
    ) -> Value {
        let (context, mut operands, mut numbers) =
            (self.context, Values::from_slice(&[base]), Shape::new());
        for &index in indices {
            numbers.push(match index {
                Index::Fixed(number) => number.into(),
                Index::Computed(value) => {
                    operands.push(value);
                    llvm::COMPUTED_INDEX
                }
            });
        }
        let stamp = Stamp { ty: element, ..Stamp::new(Llvm::Gep, &numbers) };
        self.stamped(stamp, (&operands, flags), self.ty(base), |draft| {
            let draft =
                draft.property("rawConstantIndices", context.dense_array(Type::I32, &numbers));
            draft.property("elem_type", context.type_attr(element))
        })
    }

    /// The address `count` elements past `base`.
    pub fn advance(&mut self, base: Value, element: Type, count: Index) -> Value {
        self.address(base, element, &[count], Flags::empty())
    }

    /// The size in bytes of `count` elements, whatever the data layout turns out to be.
    pub fn size_of(&mut self, element: Type, count: Index) -> Value {
        let null = self.value(Draft::new(Llvm::Zero, &[], &[Type::PTR]));
        let end = self.advance(null, element, count);
        self.cast(Llvm::PtrToInt, end, self.target.index)
    }

    pub fn load(&mut self, pointer: Value, ty: Type) -> Value {
        self.value(Draft::new(Llvm::Load, &[pointer], &[ty]))
    }

    pub fn store(&mut self, value: Value, pointer: Value) {
        self.insert(Draft::new(Llvm::Store, &[value, pointer], &[]));
    }

    /// Room on the stack for `count` elements.
    pub fn alloca(&mut self, element: Type, count: Value) -> Value {
        let draft = Draft::new(Llvm::Alloca, &[count], &[Type::PTR]);
        self.value(draft.property("elem_type", self.context.type_attr(element)))
    }

    /// Stores `value` in a new stack slot, and gives the slot. `one` is the constant 1.
    pub fn spill_with(&mut self, value: Value, one: Value) -> Value {
        let slot = self.alloca(self.ty(value), one);
        self.store(value, slot);
        slot
    }

    /// Stores `value` in a new stack slot, and gives the slot.
    pub fn spill(&mut self, value: Value) -> Value {
        let one = self.index_constant(1);
        self.spill_with(value, one)
    }

    pub fn copy_bytes(&mut self, target: Value, source: Value, count: Value) {
        let draft = Draft::new(Llvm::Memcpy, &[target, source, count], &[]);
        self.insert(draft.property("isVolatile", self.context.bool_attr(false)));
    }

    pub fn address_of(&mut self, name: Symbol, pointer: Type) -> Value {
        let draft = Draft::new(Llvm::AddressOf, &[], &[pointer]);
        self.value(draft.property("global_name", self.context.symbol_ref(name)))
    }

    /// A call of `callee`, or with none, of the first operand. `result` may be `void`.
    pub fn call_draft(&self, callee: Option<Symbol>, operands: &[Value], result: Type) -> Draft {
        let results = if result == Type::VOID { &[][..] } else { &[result] };
        let mut draft = Draft::grouped(Llvm::Call, &[operands, &[]], results);
        draft.properties.extend(callee.map(|name| ("callee", self.context.symbol_ref(name))));
        draft
    }

    pub fn call(&mut self, callee: Symbol, arguments: &[Value], result: Type) -> Op {
        self.insert(self.call_draft(Some(callee), arguments, result))
    }

    pub fn jump(&mut self, target: Block, arguments: &[Value]) {
        self.insert(Draft::new(Llvm::Br, arguments, &[]).successors(&[target]));
    }

    /// A branch that passes `arguments` to the second of its targets only.
    pub fn branch(&mut self, condition: Value, targets: [Block; 2], arguments: &[Value]) {
        self.insert(
            Draft::grouped(Llvm::CondBr, &[&[condition], &[], arguments], &[]).successors(&targets),
        );
    }
}
