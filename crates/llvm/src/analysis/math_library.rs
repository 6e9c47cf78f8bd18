//! New calls of the functions of `<math.h>`.

use foldwright_ir::{Type, Value};
use foldwright_num::FloatKind;

use crate::Scope;
use crate::target::{Architecture, Triple};

/// A function of `<math.h>` that may be called.
pub struct MathFunction {
    name: String,
    pub signature: Type,
}

impl Scope<'_> {
    /// The form for `result` of the function whose name for `double` is `name`, if a new call of it
    /// may be made here. A type that is wider than `double` must be the target's `long double`.
    pub fn math_function(
        &self,
        name: &str,
        result: Type,
        parameters: &[Type],
    ) -> Option<MathFunction> {
        let suffix = match result.float_kind()? {
            FloatKind::Double => "",
            FloatKind::Single => "f",
            kind => (kind.bits() > 64).then_some("l")?,
        };
        // Microsoft's headers define these forms inline, and its library lacks them.
        let triple = Triple::parse(&self.module.triple);
        let is_32_bit_x86 = self.architecture() == Some(Architecture::X86) && !triple.is_wide();
        let is_missing = triple.is_msvc()
            && (suffix == "l" || suffix == "f" && (is_32_bit_x86 || name == "ldexp"));
        let (name, signature) =
            (format!("{name}{suffix}"), self.context.function_type(result, parameters));
        let takes_int = parameters.contains(&self.c_int());
        (!is_missing && self.may_call_by_name(&name, signature, takes_int))
            .then_some(MathFunction { name, signature })
    }

    /// The address of the function.
    pub fn declare_math(&self, function: &MathFunction) -> Value {
        self.declare_by_name(function.name.as_bytes(), function.signature)
    }
}
