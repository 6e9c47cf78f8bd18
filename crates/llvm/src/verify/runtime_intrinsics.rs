//! What the intrinsics for language runtimes ask of their calls.

use foldwright_ir::{Detail, Op, Opcode, Type, Value};

use super::body::Checker;
use super::intrinsic_calls::IntrinsicCall;
use super::{Check, types};
use crate::module::{AttributeKind, Slot};

const STATEPOINT: &str = "llvm.experimental.gc.statepoint";
const PREALLOCATED_SETUP: &str = "llvm.call.preallocated.setup";

/// A statepoint's id, patch size, target, argument count and flags precede the target's arguments.
const STATEPOINT_HEADER: usize = 5;

impl<'a> Checker<'a> {
    pub fn runtime_call(&mut self, call: IntrinsicCall<'_>) -> Check {
        let IntrinsicCall { op, name, arguments, result } = call;
        if matches!(name, "gcroot" | "gcread" | "gcwrite" | "experimental.gc.statepoint") {
            ensure!(
                self.function.gc.is_some(),
                "llvm.{name} needs a function that names a collector"
            );
        }
        match name {
            "gcroot" => self.root(arguments[0], arguments[1])?,
            "experimental.gc.statepoint" => self.statepoint(call)?,
            "experimental.gc.result" => {
                if let Some(statepoint) = self.statepoint_of(arguments[0])? {
                    ensure!(
                        self.statepoint_target(statepoint)?.result == result,
                        "gc.result must have the type that the statepoint's target returns"
                    );
                }
            }
            "experimental.gc.relocate" => self.relocation(call)?,
            "experimental.gc.get.pointer.base" => ensure!(
                self.ty(arguments[0]) == result,
                "a base has the type of its derived pointer"
            ),
            "experimental.guard" | "experimental.deoptimize" => {
                ensure!(
                    self.bundle(op, b"deopt").is_some(),
                    "llvm.{name} needs a \"deopt\" bundle"
                );
                ensure!(
                    name == "experimental.guard" || self.is_returned_at_once(op),
                    "the result of llvm.{name} must be returned at once"
                );
            }
            "stackprotector" => ensure!(
                self.alloca_under_casts(arguments[1]).is_some(),
                "the slot of llvm.stackprotector must be an alloca"
            ),
            "localescape" => self.escaped_locals(call)?,
            "localrecover" => ensure!(
                self.is_function(arguments[0])
                    && !self.module.global_at(arguments[0]).is_some_and(|it| it.is_declaration()),
                "llvm.localrecover needs a function that is defined here"
            ),
            "eh.exceptioncode" | "eh.exceptionpointer" => ensure!(
                self.body.defined_by(arguments[0], Opcode::CatchPad).is_some(),
                "llvm.{name} needs a catchpad"
            ),
            "callbr.landingpad" => {
                let (body, block) = (self.body, self.body.block_of(op));
                let source = body.defined_by(arguments[0], Opcode::CallBr);
                let is_only_way_in = body
                    .incoming_edges(block)
                    .all(|edge| Some(edge.terminator) == source && edge.index > 0);
                ensure!(
                    source.is_some() && is_only_way_in && body.previous_op(op).is_none(),
                    "llvm.{name} must start a block that only its callbr jumps to"
                );
            }
            "preserve.array.access.index" | "preserve.struct.access.index" => {
                self.element_type(op, 0).map(|_| ())?
            }
            "call.preallocated.setup" => self.preallocation(call)?,
            "call.preallocated.arg" | "call.preallocated.teardown" => {
                ensure!(
                    self.result_of_intrinsic(arguments[0], PREALLOCATED_SETUP).is_some(),
                    "the token must come from {PREALLOCATED_SETUP}"
                );
                ensure!(
                    result == Type::VOID
                        || self.module.call_has(
                            self.body,
                            op,
                            Slot::Function,
                            AttributeKind::Preallocated
                        ),
                    "a call of llvm.{name} must be 'preallocated'"
                );
            }
            _ => {}
        }
        Ok(())
    }

    fn element_type(&self, call: Op, index: usize) -> Check<Type> {
        let [own, _] = self.module.call_attribute_lists(self.body, call);
        let ty =
            self.module.attributes.at(own, Slot::Parameter(index)).ty(AttributeKind::ElementType);
        Ok(ty.ok_or_else(|| format!("argument {index} needs 'elementtype'"))?)
    }

    fn alloca_under_casts(&self, pointer: Value) -> Option<Op> {
        self.body
            .defined_by(crate::upgrade::without_pointer_casts(self.body, pointer), Opcode::Alloca)
    }

    fn is_returned_at_once(&self, call: Op) -> bool {
        let body = self.body;
        let ret = body.next_op(call).filter(|&next| body.opcode(next) == Opcode::Ret);
        ret.is_some_and(|ret| body.operands(ret).first().copied() == body.first_result(call))
    }

    fn root(&self, slot: Value, description: Value) -> Check {
        let detail = self.alloca_under_casts(slot).map(|alloca| self.body.detail(alloca));
        let Some(Detail::Alloca { allocated, .. }) = detail else {
            refuse!("a root must be an alloca")
        };
        ensure!(description.is_constant(), "a root's description must be a constant");
        ensure!(
            allocated.is_pointer() || !self.context.is_zero(description),
            "a root that is no pointer needs a description"
        );
        Ok(())
    }

    fn escaped_locals(&mut self, call: IntrinsicCall<'_>) -> Check {
        let body = self.body;
        ensure!(
            body.block_of(call.op) == body.entry(),
            "llvm.localescape must be in the entry block"
        );
        ensure!(
            !std::mem::replace(&mut self.has_escaped_locals, true),
            "a function calls llvm.localescape at most once"
        );
        let is_static = |alloca| body.operand(alloca, 0).is_constant();
        let is_local = |&local: &Value| {
            self.context.is_zero(local) || self.alloca_under_casts(local).is_some_and(is_static)
        };
        ensure!(call.arguments.iter().all(is_local), "only allocas of a constant size can escape");
        Ok(())
    }

    fn preallocation(&self, setup: IntrinsicCall<'_>) -> Check {
        let (module, body, count) = (self.module, self.body, self.number(setup.arguments[0])?);
        let mut consumers = 0;
        let is_sound = body.users(body.result(setup.op)).all(|user| {
            if body.call_site(user).is_none() {
                return false;
            }
            let arguments = module.arguments(body, user);
            if module.calls_intrinsic(body, user, "llvm.call.preallocated.arg") {
                return arguments
                    .get(1)
                    .is_some_and(|&index| self.number(index).is_ok_and(|index| index < count));
            }
            if module.calls_intrinsic(body, user, "llvm.call.preallocated.teardown") {
                return true;
            }
            consumers += 1;
            let is_preallocated = |&index: &usize| {
                module.call_has(body, user, Slot::Parameter(index), AttributeKind::Preallocated)
            };
            count > 0
                && (0..arguments.len()).filter(is_preallocated).count() as u64 == count
                && self.bundle(user, b"preallocated").is_some()
        });
        ensure!(
            is_sound && consumers <= 1,
            "the token must go to one call that has {count} 'preallocated' arguments, and to their llvm.call.preallocated.arg"
        );
        Ok(())
    }

    fn statepoint_target(&self, statepoint: Op) -> Check<types::Signature<'a>> {
        types::signature(self.context, self.element_type(statepoint, 2)?)
    }

    fn statepoint(&self, IntrinsicCall { op, arguments, .. }: IntrinsicCall<'_>) -> Check {
        let target = self.statepoint_target(op)?;
        ensure!(
            self.number(arguments[1])? < 1 << 31 && self.number(arguments[4])? <= 3,
            "a statepoint's patch size or flags are out of range"
        );
        let count = usize::try_from(self.number(arguments[3])?).unwrap_or(usize::MAX);
        let Some((passed, &[transition, deopt])) =
            arguments[STATEPOINT_HEADER..].split_at_checked(count)
        else {
            refuse!("a statepoint must have {count} arguments for its target, and then two more")
        };
        ensure!(
            self.context.is_zero(transition) && self.context.is_zero(deopt),
            "a statepoint ends with two zeros; its state goes in bundles"
        );
        let named = target.parameters.len();
        ensure!(
            count == named || target.variadic && count > named && target.result == Type::VOID,
            "the statepoint has the wrong number of arguments for its target"
        );
        ensure!(
            passed.iter().zip(target.parameters).all(|(&value, &ty)| self.ty(value) == ty),
            "an argument does not have the type that the target takes"
        );
        let reads_statepoint = |user| {
            ["llvm.experimental.gc.result", "llvm.experimental.gc.relocate"]
                .iter()
                .any(|name| self.module.calls_intrinsic(self.body, user, name))
        };
        ensure!(
            self.body.users(self.body.result(op)).all(reads_statepoint),
            "only gc.result and gc.relocate can use a statepoint's token"
        );
        Ok(())
    }

    /// The statepoint that a token stands for; none if it is undefined.
    fn statepoint_of(&self, token: Value) -> Check<Option<Op>> {
        let body = self.body;
        if self.context.is_undef_or_poison(token) {
            return Ok(None);
        }
        let statepoint = match body.defined_by(token, Opcode::LandingPad) {
            Some(pad) => {
                body.sole_predecessor(body.block_of(pad)).map(|block| body.terminator(block))
            }
            None => body.defining_op(token),
        };
        let statepoint = statepoint.filter(|&op| self.module.calls_intrinsic(body, op, STATEPOINT));
        Ok(Some(statepoint.ok_or("the token must come from a statepoint")?))
    }

    fn relocation(&self, IntrinsicCall { arguments, result, .. }: IntrinsicCall<'_>) -> Check {
        ensure!(self.context.scalar(result).is_pointer(), "gc.relocate gives pointers");
        let Some(statepoint) = self.statepoint_of(arguments[0])? else { return Ok(()) };
        let live = self
            .bundle(statepoint, b"gc-live")
            .map_or(self.module.arguments(self.body, statepoint), |it| it.operands);
        let live_at = |index| {
            Ok::<_, Box<str>>(
                *live
                    .get(self.number(index)? as usize)
                    .ok_or("an index of gc.relocate is past the live pointers")?,
            )
        };
        live_at(arguments[1])?;
        let derived = self.ty(live_at(arguments[2])?);
        ensure!(
            self.context.scalar(derived) == self.context.scalar(result)
                && self.context.is_vector(derived) == self.context.is_vector(result),
            "gc.relocate must keep the pointer's type"
        );
        Ok(())
    }
}
