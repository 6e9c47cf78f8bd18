//! What the folds of floats build and edit with.

use foldwright_ir::{Body, CallSite, Detail, Flags, NewOp, Op, Opcode, Predicate, Type, Value};
use foldwright_num::{Float, FloatClasses, FloatPredicate};
use foldwright_rewrite::eval::{Lane, SubnormalMode};
use foldwright_rewrite::{Editor, Facts};

use crate::Scope;
use crate::module::{AttributeKind, Slot};

/// The flags that make an operation poison for some floats.
pub(super) const PROMISES: Flags = Flags::NNAN.union(Flags::NINF);

/// The float that a constant has in each lane that is not poison.
pub(super) fn number(facts: &Facts<'_>, value: Value) -> Option<Float> {
    value.is_constant().then(|| facts.host.constant(facts.body, value, true))??.as_float()
}

/// Whether a constant is this number in each lane that is not poison.
pub(super) fn is_number(facts: &Facts<'_>, value: Value, wanted: f64) -> bool {
    number(facts, value)
        .is_some_and(|it| Float::from_f64(wanted).convert_exactly(it.kind()) == Some(it))
}

/// Whether no operation flushes a subnormal number of the value's type.
pub(super) fn never_flushes(facts: &Facts<'_>, value: Value) -> bool {
    facts.subnormal_mode(value) == SubnormalMode::default()
}

/// The operation that defines a value of one use.
pub(super) fn sole_source(facts: &Facts<'_>, value: Value) -> Option<Op> {
    facts.definition(value).filter(|_| facts.body.has_one_use(value))
}

/// Builds operations on floats before the visited one.
pub(super) trait BuildFloats {
    /// An operation whose result has the type of its first operand.
    fn apply(&mut self, opcode: Opcode, flags: Flags, operands: &[Value]) -> Value;
    /// The constant of the type of `like` that is nearest to `number`.
    fn float_like(&mut self, like: Value, number: f64) -> Value;
    fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        operands: [Value; 2],
    ) -> Value;
    fn test_classes(&mut self, subject: Value, classes: FloatClasses) -> Value;
    fn select_with(&mut self, flags: Flags, operands: [Value; 3]) -> Value;
}

impl BuildFloats for Editor<'_, '_> {
    fn apply(&mut self, opcode: Opcode, flags: Flags, operands: &[Value]) -> Value {
        self.build(NewOp::new(opcode, operands).flags(flags), self.body.ty(operands[0]))
    }

    fn float_like(&mut self, like: Value, number: f64) -> Value {
        let kind = self.facts().float_kind(like).expect("the value is a float");
        self.constant(self.body.ty(like), Lane::Float(Float::from_f64(number).convert(kind).0))
    }

    fn compare_floats(
        &mut self,
        predicate: FloatPredicate,
        flags: Flags,
        operands: [Value; 2],
    ) -> Value {
        let ty = self.host.with_scalar(self.body.ty(operands[0]), Type::I1);
        let new = NewOp::new(Opcode::FCmp, &operands).predicate(Predicate::Float(predicate));
        self.build(new.flags(flags), ty)
    }

    fn test_classes(&mut self, subject: Value, classes: FloatClasses) -> Value {
        let mask = self.body.context().int_of(Type::I32, classes.bits().into());
        let ty = self.host.with_scalar(self.body.ty(subject), Type::I1);
        self.build(NewOp::new(Opcode::IsFpClass, &[subject, mask]), ty)
    }

    fn select_with(&mut self, flags: Flags, operands: [Value; 3]) -> Value {
        self.build(NewOp::new(Opcode::Select, &operands).flags(flags), self.body.ty(operands[1]))
    }
}

/// Changes an operand. What a call said of the old one, and of its result, is dropped.
pub(super) fn change_operand(
    scope: Scope<'_>,
    body: &mut Body,
    op: Op,
    index: usize,
    value: Value,
) {
    body.set_operand(op, index, value);
    if let Some(site) = body.call_site(op) {
        let kinds = [AttributeKind::NoFpClass, AttributeKind::NoUndef];
        let attributes = [Slot::Parameter(index), Slot::Result]
            .into_iter()
            .fold(site.attributes, |list, slot| {
                scope.module.without_attributes(list, slot, &kinds)
            });
        body.set_detail(op, Detail::Call(CallSite { attributes, ..site }));
    }
}
