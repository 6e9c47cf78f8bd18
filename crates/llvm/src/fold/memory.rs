//! Loads from constants, and calls of the library on constants.

use foldwright_ir::{Body, ConstantKind, Op, Value};
use foldwright_rewrite::eval::{self, Lane, LaneType, Mode, Operation};
use foldwright_rewrite::{Facts, Host};
use smallvec::SmallVec;

use crate::Scope;

/// `load (gep @constant, 4) --> C`
pub(super) fn load_from_constant(scope: Scope<'_>, facts: &Facts<'_>, load: Op) -> Option<Value> {
    let (pointer, ty) = scope.accessed(facts.body, load)?;
    scope.load_constant(facts.body, pointer, ty).filter(|_| !scope.is_volatile(facts.body, load))
}

/// `call @cos(0.0) --> 1.0`
pub(super) fn math_of_constants(scope: Scope<'_>, facts: &Facts<'_>, call: Op) -> Option<Value> {
    scope.evaluate_math_call(facts.body, call)
}

/// `is.constant(3) --> true`. Of anything else, later passes may still find that it is.
pub(super) fn is_constant_number(scope: Scope<'_>, facts: &Facts<'_>, call: Op) -> Option<Value> {
    use ConstantKind::{Float, Int, Zero};
    let is_number = matches!(
        scope.context.constant_kind(facts.body.operand(call, 0))?,
        Int(_) | Float(_) | Zero
    );
    (is_number && scope.module.calls_intrinsic(facts.body, call, "llvm.is.constant"))
        .then_some(Value::TRUE)
}

impl Scope<'_> {
    /// The result of a call of `<math.h>` on constants, if it leaves `errno` alone.
    pub(crate) fn evaluate_math_call(&self, body: &Body, call: Op) -> Option<Value> {
        let kind = body.result_type(call).float_kind()?;
        let lane = |&argument| self.context.as_float(argument).map(Lane::Float);
        let lanes: SmallVec<[Lane; 2]> =
            self.module.arguments(body, call).iter().map(lane).collect::<Option<_>>()?;
        let opcode = self.math_call(body, call).filter(|&it| !eval::may_set_errno(it, &lanes))?;
        let operation = Operation::new(opcode, LaneType::Float(kind));
        let result =
            eval::evaluate_lane(Mode::Replace, &self.float_environment(), &operation, &lanes);
        Some(self.context.float(result.value()?.as_float()?))
    }
}
