//! What intrinsics ask of their calls, beyond their signatures.

use foldwright_ir::{ConstantKind, MetadataId, Op, Opcode, Type, Value};
use foldwright_num::Int;

use super::body::Checker;
use super::types::have_same_lanes;
use super::{Check, attachments, constants};
use crate::intrinsics::Intrinsic;
use crate::module::{AttributeKind, Bundle, Field, Slot};

const ROUNDING_MODES: [&str; 6] = [
    "round.dynamic",
    "round.tonearest",
    "round.tonearestaway",
    "round.downward",
    "round.upward",
    "round.towardzero",
];
const EXCEPTION_MODES: [&str; 3] = ["fpexcept.ignore", "fpexcept.maytrap", "fpexcept.strict"];
pub(super) const FLOAT_PREDICATES: [&str; 14] = [
    "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule",
    "une",
];

/// The intrinsics that `invoke` can call.
const INVOKABLE: [&str; 13] = [
    "donothing",
    "seh.try.begin",
    "seh.try.end",
    "seh.scope.begin",
    "seh.scope.end",
    "coro.resume",
    "coro.destroy",
    "coro.await.suspend.void",
    "coro.await.suspend.bool",
    "coro.await.suspend.handle",
    "experimental.patchpoint",
    "experimental.patchpoint.void",
    "experimental.gc.statepoint",
];

/// A call that fits its intrinsic's signature.
#[derive(Clone, Copy)]
pub(super) struct IntrinsicCall<'a> {
    pub op: Op,
    /// Without `llvm.` and type suffixes.
    pub name: &'a str,
    pub arguments: &'a [Value],
    pub result: Type,
}

impl<'a> Checker<'a> {
    pub fn intrinsic_call(&mut self, op: Op, intrinsic: &'static Intrinsic) -> Check {
        let (body, name) = (self.body, intrinsic.short_name());
        ensure!(
            !body.opcode(op).is_terminator()
                || body.opcode(op) == Opcode::Invoke && INVOKABLE.contains(&name),
            "llvm.{name} needs a plain call"
        );
        let call = IntrinsicCall {
            op,
            name,
            arguments: self.module.arguments(body, op),
            result: body.result_type(op),
        };
        let is_tile_constant =
            |&argument: &Value| argument.is_constant() && self.ty(argument) == Type::X86_AMX;
        ensure!(
            !call.arguments.iter().any(is_tile_constant),
            "an argument cannot be a constant of type x86_amx"
        );
        self.has_convergence_tokens |= name.starts_with("experimental.convergence.");
        if let Some(operation) = name.strip_prefix("experimental.constrained.") {
            return self.constrained_call(call, operation);
        }
        self.arithmetic_call(call)?;
        self.memory_call(call)?;
        if intrinsic.opcode().is_none() || name.starts_with("vector.") {
            self.vector_call(call)?;
            self.runtime_call(call)?;
        }
        Ok(())
    }

    /// An argument that is a small integer constant, as unsigned.
    pub fn number(&self, argument: Value) -> Check<u64> {
        Ok(self
            .context
            .as_int(argument)
            .and_then(Int::to_u64)
            .ok_or("expected an integer constant as an argument")?)
    }

    /// The metadata that an argument is.
    pub fn metadata_argument(&self, argument: Value) -> Option<MetadataId> {
        match self.context.constant_kind(argument)? {
            ConstantKind::Metadata(id) => Some(*id),
            _ => None,
        }
    }

    /// Whether an argument is one of these metadata strings.
    pub fn is_one_of(&self, argument: Value, words: &[&str]) -> bool {
        let text = self
            .metadata_argument(argument)
            .and_then(|id| self.module.metadata.string(Field::Link(id)));
        words.iter().any(|word| Some(word.as_bytes()) == text)
    }

    fn arithmetic_call(
        &self,
        IntrinsicCall { name, arguments, result, .. }: IntrinsicCall<'_>,
    ) -> Check {
        let width = self.context.lane_width(result).unwrap_or(0);
        match name {
            "bswap" => {
                ensure!(width.is_multiple_of(16), "llvm.bswap needs an even number of bytes")
            }
            "is.fpclass" | "vp.is.fpclass" => ensure!(
                self.number(arguments[1])? < 1024,
                "the mask has a bit that stands for no class"
            ),
            "smul.fix" | "smul.fix.sat" | "sdiv.fix" | "sdiv.fix.sat" => ensure!(
                self.number(arguments[2])? < width.into(),
                "a signed scale must be less than the width"
            ),
            "umul.fix" | "umul.fix.sat" | "udiv.fix" | "udiv.fix.sat" => ensure!(
                self.number(arguments[2])? <= width.into(),
                "an unsigned scale cannot exceed the width"
            ),
            "scmp" | "ucmp" | "lrint" | "llrint" | "lround" | "llround" => {
                ensure!(
                    have_same_lanes(self.context, result, self.ty(arguments[0])),
                    "llvm.{name} gives as many lanes as it takes"
                );
                ensure!(
                    !name.ends_with("cmp") || width >= 2,
                    "the result of llvm.{name} needs two bits"
                );
            }
            "fptrunc.round" => ensure!(
                self.is_one_of(arguments[1], &ROUNDING_MODES[1..]),
                "expected a rounding mode that is not dynamic"
            ),
            "expect.with.probability" => {
                let probability =
                    self.context.as_float(arguments[2]).map(|it| f64::from_bits(it.bits() as u64));
                ensure!(
                    probability.is_some_and(|it| (0.0..=1.0).contains(&it)),
                    "a probability is from 0 to 1"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn constrained_call(
        &self,
        IntrinsicCall { arguments, result, .. }: IntrinsicCall<'_>,
        operation: &str,
    ) -> Check {
        let (context, source) = (self.context, self.ty(arguments[0]));
        let [.., before_last, last] = *arguments else { refuse!("the exception mode is missing") };
        ensure!(
            self.is_one_of(last, &EXCEPTION_MODES),
            "expected an exception mode, such as !\"fpexcept.strict\""
        );
        if operation.starts_with("fcmp") {
            ensure!(
                self.is_one_of(before_last, &FLOAT_PREDICATES),
                "expected a predicate, such as !\"oeq\""
            );
        } else if self.ty(before_last) == Type::METADATA {
            ensure!(
                self.is_one_of(before_last, &ROUNDING_MODES),
                "expected a rounding mode, such as !\"round.dynamic\""
            );
        }
        ensure!(
            have_same_lanes(context, source, result),
            "the result must have as many lanes as the operand"
        );
        let is_valid = match operation {
            "lrint" | "llrint" | "lround" | "llround" => !context.is_vector(result),
            "fptrunc" => super::is_valid_cast(self.module, Opcode::FpTrunc, source, result),
            "fpext" => super::is_valid_cast(self.module, Opcode::FpExt, source, result),
            _ => true,
        };
        ensure!(is_valid, "constrained {operation} cannot convert between these types");
        Ok(())
    }

    fn memory_call(&self, call: IntrinsicCall<'_>) -> Check {
        let (IntrinsicCall { op, name, arguments, result }, module) = (call, self.module);
        match name {
            "lifetime.start" | "lifetime.end" => ensure!(
                self.body.defined_by(arguments[0], Opcode::Alloca).is_some()
                    || self.context.is_poison(arguments[0]),
                "llvm.{name} needs an alloca or poison"
            ),
            "assume" => {
                module.bundles(self.body, op).try_for_each(|bundle| self.assumption(bundle))?
            }
            "memcpy.element.unordered.atomic" | "memmove.element.unordered.atomic" => {
                self.atomic_elements(call, 2)?
            }
            "memset.element.unordered.atomic" => self.atomic_elements(call, 1)?,
            "experimental.memset.pattern" => ensure!(
                module.layout_of(self.ty(arguments[1])).is_some(),
                "a pattern needs a type that has a size"
            ),
            "prefetch" => {
                for (&argument, limit) in arguments[1..].iter().zip([1, 3, 1]) {
                    ensure!(
                        self.number(argument)? <= limit,
                        "an argument of llvm.prefetch is above its limit of {limit}"
                    );
                }
            }
            "ptrmask" => {
                ensure!(self.context.scalar(result).is_pointer(), "llvm.ptrmask needs pointers");
                ensure!(
                    self.ty(arguments[1]) == module.index_type(result),
                    "the mask must have the pointer's index type"
                );
            }
            "threadlocal.address" => ensure!(
                module.global_at(arguments[0]).is_some_and(|it| it.thread_local.is_some()),
                "llvm.{name} needs a thread_local global"
            ),
            "invariant.start" | "invariant.end" => {
                let size = self.context.as_int(arguments[arguments.len() - 2]);
                ensure!(
                    size.is_some_and(|size| !size.is_negative() || size.is_all_ones()),
                    "the size must be -1 or not negative"
                );
            }
            "get.dynamic.area.offset" => ensure!(
                result
                    == Type::int(
                        module.data_layout.pointer_bits(module.data_layout.alloca_address_space())
                    ),
                "llvm.{name} gives an integer as wide as a stack pointer"
            ),
            "va_start" => {
                ensure!(self.signature.variadic, "llvm.va_start needs a variadic function")
            }
            "init.trampoline" => {
                ensure!(self.is_function(arguments[1]), "a trampoline must lead to a function")
            }
            "experimental.noalias.scope.decl" => {
                let list = self
                    .metadata_argument(arguments[0])
                    .filter(|&list| module.metadata.fields(list).len() == 1);
                attachments::alias_scopes(
                    module,
                    list.ok_or("expected a list of just one scope")?,
                )?;
            }
            _ => {}
        }
        Ok(())
    }

    pub fn is_function(&self, value: Value) -> bool {
        self.module
            .global_at(constants::without_casts(self.module, value))
            .is_some_and(|it| it.as_function().is_some())
    }

    fn atomic_elements(&self, call: IntrinsicCall<'_>, pointer_count: usize) -> Check {
        let size = self.number(call.arguments[3])?;
        ensure!(size.is_power_of_two(), "an element's size must be a power of two");
        let [own, _] = self.module.call_attribute_lists(self.body, call.op);
        let alignment = |index| {
            self.module.attributes.at(own, Slot::Parameter(index)).number(AttributeKind::Align)
        };
        ensure!(
            (0..pointer_count).all(|index| alignment(index) >= Some(size)),
            "each pointer needs an 'align' of at least an element's size"
        );
        Ok(())
    }

    /// One bundle of `llvm.assume`.
    fn assumption(&self, Bundle { tag, operands, .. }: Bundle<'_>) -> Check {
        let tag = self.context.text(tag);
        let is_pointer = |value| self.ty(value).is_pointer();
        let are_integers = |values: &[Value]| values.iter().all(|&value| self.ty(value).is_int());
        let kind = AttributeKind::from_keyword(tag);
        let fits = match (kind, operands) {
            (None, _) if tag == b"ignore" => true,
            (None, _) if tag == b"separate_storage" => {
                matches!(*operands, [one, other] if is_pointer(one) && is_pointer(other))
            }
            (None, _) => refuse!("the tag of an assumption must be an attribute's name"),
            (Some(AttributeKind::Align), [pointer, rest @ ..]) => {
                is_pointer(*pointer) && matches!(rest.len(), 1 | 2) && are_integers(rest)
            }
            (Some(AttributeKind::Dereferenceable), [pointer, size]) => {
                is_pointer(*pointer) && are_integers(&[*size])
            }
            (Some(kind), _) if (AttributeKind::Align..AttributeKind::Range).contains(&kind) => {
                matches!(*operands, [_, number] if self.context.as_int(number).is_some())
            }
            (Some(kind), _)
                if kind == AttributeKind::NoFree || !super::attributes::fits_function(kind) =>
            {
                operands.len() == 1
            }
            (Some(_), _) => operands.is_empty(),
        };
        ensure!(fits, "the operands of the \"{}\" assumption do not fit it", tag.escape_ascii());
        Ok(())
    }
}
