//! Which value stands for which, and the casts that join lowered operations to the others.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use foldwright_ir::{Block, Definition, Op, Position, Type, Value};
use rustc_hash::FxHashMap;

use super::super::reconcile::reconcile;
use super::{Lowered, Lowering, Values};
use crate::dialects::Builtin;
use crate::model::{Draft, Types};

#[derive(Default)]
pub(super) struct Replacements {
    /// What replaced a value, which may in turn have been replaced.
    next: SecondaryMap<Value, PackedOption<Value>>,
    /// The latest cast of a value.
    cast_of: SecondaryMap<Value, PackedOption<Value>>,
    /// The memref arguments that were passed in parts and that nothing has needed yet.
    parts: FxHashMap<Value, Values>,
    replaced_values: Vec<Value>,
    replaced_ops: Vec<Op>,
    casts: Vec<Op>,
}

impl Replacements {
    /// The end of the chain of replacements that starts at `value`.
    #[inline]
    fn resolve(&mut self, mut value: Value) -> Value {
        while let Some(next) = self.next[value].expand() {
            // Halving the path keeps a long chain of folds linear.
            let Some(further) = self.next[next].expand() else { return next };
            self.next[value] = further.into();
            value = further;
        }
        value
    }
}

impl Lowering<'_> {
    /// What stands for `value` in the `llvm` dialect.
    #[inline]
    pub fn lowered(&mut self, value: Value) -> Option<Value> {
        let ty = self.converted_type(value)?;
        Some(self.current_as(value, ty))
    }

    /// What stands for each operand of `op`. Declines if an operand or a result has no type.
    pub fn lowered_operands(&mut self, op: Op) -> Option<Values> {
        self.converted_results(op)?;
        let mut operands: Values = self.body.operands(op).into();
        for operand in &mut operands {
            *operand = self.lowered(*operand)?;
        }
        Some(operands)
    }

    /// The types that stand for those of the results of `op`.
    pub fn converted_results(&mut self, op: Op) -> Option<Types> {
        self.body.results(op).map(|result| self.converted_type(result)).collect()
    }

    /// What stands for `value` now, cast to `ty` where it is defined if it has another type.
    #[inline]
    fn current_as(&mut self, value: Value, ty: Type) -> Value {
        let mut current = self.replacements.resolve(value);
        if !self.replacements.parts.is_empty() {
            current = self.assembled(current);
        }
        if self.ty(current) == ty {
            return current;
        }
        let known = self.replacements.cast_of[current].expand();
        known
            .filter(|&cast| self.ty(cast) == ty)
            .unwrap_or_else(|| self.cast_at_definition(current, ty))
    }

    fn cast_at_definition(&mut self, value: Value, ty: Type) -> Value {
        let position = match self.body.definition(value) {
            Definition::Result(op) => Position::After(op),
            _ => Position::Start(self.body.defining_block(value).expect("an argument has a block")),
        };
        let draft = Draft::new(Builtin::UnrealizedConversionCast, &[value], &[ty]);
        let cast = self.at(position, |lowering| lowering.insert(draft));
        self.replacements.casts.push(cast);
        self.replacements.cast_of[value] = self.body.result(cast).into();
        self.body.result(cast)
    }

    /// The descriptor of an argument that was passed in parts; any other value is itself.
    fn assembled(&mut self, value: Value) -> Value {
        let Some(parts) = self.replacements.parts.remove(&value) else { return value };
        let (ty, start) = (self.ty(value), Position::Start(self.body.entry()));
        let descriptor = self.at(start, |lowering| lowering.assemble_argument(ty, &parts));
        self.replacements.next[value] = descriptor.into();
        descriptor
    }

    /// Whether replacing `old` by `new` would make it stand for itself, as only a cycle can.
    pub(super) fn leads_back(&mut self, old: Value, new: Value) -> bool {
        self.replacements.resolve(new) == old
    }

    /// Makes `new` stand for `old`.
    pub fn replace_value(&mut self, old: Value, mut new: Value) {
        if self.leads_back(old, new) {
            // Nothing on the cycle computes anything.
            new = self.poison(self.ty(new));
        }
        self.replacements.next[old] = new.into();
        self.replacements.replaced_values.push(old);
    }

    /// Makes some arguments of the entry block stand for a memref, whose descriptor is put
    /// together only if something needs it.
    pub fn replace_by_parts(&mut self, old: Value, parts: &[Value]) {
        self.replacements.parts.insert(old, parts.into());
        self.replacements.replaced_values.push(old);
    }

    /// Makes `values` stand for the results of `op`, which is then done with.
    #[inline]
    pub fn replace(&mut self, op: Op, values: &[Value]) -> Lowered {
        self.body.results(op).zip(values).for_each(|(old, &new)| self.replace_value(old, new));
        if values.is_empty() {
            self.body.erase(op);
        } else {
            self.replacements.replaced_ops.push(op);
        }
        Some(())
    }

    /// Replaces `op` by one new operation.
    #[inline]
    pub fn replace_with(&mut self, op: Op, draft: Draft) -> Lowered {
        let new = self.insert(draft);
        self.replace(op, &self.body.results(new).collect::<Values>())
    }

    /// A new argument, not yet in a block, that has the location of `old`.
    pub fn argument_like(&mut self, old: Value, ty: Type) -> Value {
        let argument = self.body.placeholder(ty);
        self.body.set_argument_location(argument, self.body.argument_location(old));
        argument
    }

    /// Gives a block arguments of the converted types, which must all exist.
    pub fn convert_arguments(&mut self, block: Block) {
        let mut arguments: Values = self.body.arguments(block).into();
        for argument in &mut arguments {
            let old = *argument;
            if let Some(ty) = self.converted_type(old).filter(|&ty| ty != self.ty(old)) {
                *argument = self.argument_like(old, ty);
                self.replace_value(old, *argument);
            }
        }
        self.body.set_arguments(block, &arguments);
    }

    /// Erases what was replaced, and gives the operations that are left values of the old types.
    pub(super) fn commit(&mut self) {
        for op in std::mem::take(&mut self.replacements.replaced_ops) {
            self.body.erase(op);
        }
        for old in std::mem::take(&mut self.replacements.replaced_values) {
            if self.body.use_count(old) > 0 {
                self.location = match self.body.defining_op(old) {
                    Some(op) => self.body.location(op),
                    None => self.body.argument_location(old),
                };
                let new = self.current_as(old, self.ty(old));
                self.body.replace_all_uses(old, new);
            }
        }
        reconcile(self.body, &self.replacements.casts);
    }
}
