//! `call`, `invoke` and `callbr`: arguments, attributes and bundles.

use foldwright_ir::{
    Alignment, CallSite, ConstantKind, Detail, GlobalId, Op, Opcode, TailCall, Type, TypeKind,
    Value,
};

use super::attributes::{self, Callee};
use super::body::Checker;
use super::functions::convention;
use super::types::{self, Signature};
use super::{Check, constants};
use crate::intrinsics;
use crate::module::{Attribute, AttributeKind, AttributeSet, Bundle, Slot};
use crate::upgrade::written_name;

/// A call has at most one bundle with each of these tags.
const UNIQUE_BUNDLES: [&[u8]; 10] = [
    b"deopt",
    b"gc-transition",
    b"funclet",
    b"cfguardtarget",
    b"ptrauth",
    b"kcfi",
    b"preallocated",
    b"gc-live",
    b"clang.arc.attachedcall",
    b"convergencectrl",
];

/// The attributes that ask more of an argument than its type.
const DEMANDING: [AttributeKind; 4] = [
    AttributeKind::ImmArg,
    AttributeKind::InAlloca,
    AttributeKind::SwiftError,
    AttributeKind::Preallocated,
];

const ATTACHABLE_FUNCTIONS: [&[u8]; 3] = [
    b"retainAutoreleasedReturnValue",
    b"claimAutoreleasedReturnValue",
    b"unsafeClaimAutoreleasedReturnValue",
];

impl<'a> Checker<'a> {
    pub fn call(&mut self, op: Op, site: &CallSite) -> Check {
        let (module, body) = (self.module, self.body);
        let signature = types::signature(self.context, site.signature)?;
        let &callee = body.operands(op).last().ok_or("a call needs a callee")?;
        ensure!(self.ty(callee).is_pointer(), "a callee must be a pointer");
        ensure!(
            body.result_type(op) == signature.result,
            "the result does not have the type that the call states"
        );
        ensure!(
            !convention::is_entry_point(site.convention),
            "a function of this calling convention cannot be called"
        );
        let (arguments, kind) = (module.arguments(body, op), self.callee_kind(callee));
        self.argument_types(arguments, signature, kind)?;
        self.call_successors(op, kind)?;
        self.call_attributes(op, site, signature, kind)?;
        if site.bundles.is_some() {
            self.bundles(op, signature)?;
        }
        if site.tail == TailCall::MustTail {
            self.must_tail_call(op, site, signature, kind)?;
        }
        match self.context.constant_kind(callee) {
            Some(&ConstantKind::Global(id)) if kind == Callee::Intrinsic => {
                self.intrinsic_callee(op, site, id)
            }
            _ if !matches!(body.opcode(op), Opcode::Call | Opcode::Invoke | Opcode::CallBr) => {
                refuse!("{} must call its intrinsic", body.opcode(op).name())
            }
            Some(ConstantKind::InlineAsm(asm)) => self.inline_asm(op, site, asm),
            _ => constants::check(module, callee, &mut self.memo.constants),
        }
    }

    fn callee_kind(&self, callee: Value) -> Callee {
        match self.context.constant_kind(callee) {
            Some(ConstantKind::InlineAsm(_)) => Callee::InlineAsm,
            Some(&ConstantKind::Global(id)) if self.module.globals[id].is_intrinsic() => {
                Callee::Intrinsic
            }
            _ => Callee::Ordinary,
        }
    }

    fn argument_types(&self, arguments: &[Value], signature: Signature<'_>, kind: Callee) -> Check {
        let (given, named) = (arguments.len(), signature.parameters.len());
        ensure!(
            given == named || signature.variadic && given > named,
            "the call has {given} arguments, and its type has {named} parameters"
        );
        for (index, (&argument, &ty)) in arguments.iter().zip(signature.parameters).enumerate() {
            // A local value stands for the metadata that wraps it.
            ensure!(
                self.ty(argument) == ty || ty == Type::METADATA && !argument.is_constant(),
                "argument {index} does not have its parameter's type"
            );
        }
        if kind == Callee::Intrinsic {
            return Ok(());
        }
        for &ty in signature.parameters.iter().chain([&signature.result]) {
            ensure!(
                !matches!(ty, Type::METADATA | Type::TOKEN),
                "only an intrinsic can take or return metadata or a token"
            );
            if let TypeKind::Vector { .. } = self.context.kind(ty) {
                let size = self.module.layout_of(ty).map_or(0, |layout| layout.store_size());
                ensure!(
                    size <= Alignment::MAX.bytes(),
                    "a vector this large cannot be passed or returned"
                );
            }
        }
        ensure!(signature.result != Type::X86_AMX, "only an intrinsic can return x86_amx");
        Ok(())
    }

    fn call_successors(&self, op: Op, kind: Callee) -> Check {
        match (self.body.opcode(op), self.body.op_blocks(op)) {
            (Opcode::Invoke, &[_, unwind]) => ensure!(
                self.pad_of(unwind).is_some(),
                "an invoke must unwind to a block that starts with a pad"
            ),
            (Opcode::CallBr, [_, ..]) => {
                ensure!(kind != Callee::Ordinary, "callbr needs inline assembly or an intrinsic")
            }
            (opcode, targets) => ensure!(
                !opcode.is_terminator() && targets.is_empty(),
                "{} has the wrong number of successors",
                opcode.name()
            ),
        }
        Ok(())
    }

    #[inline]
    fn call_attributes(
        &mut self,
        op: Op,
        site: &CallSite,
        signature: Signature<'_>,
        kind: Callee,
    ) -> Check {
        let (module, body) = (self.module, self.body);
        let (arguments, lists) =
            (module.arguments(body, op), module.call_attribute_lists(body, op));
        let types = arguments.iter().map(|&argument| body.ty(argument));
        let key = (site.signature, lists, kind);
        let has_stated_types =
            !signature.variadic && !signature.parameters.contains(&Type::METADATA);
        if has_stated_types && self.memo.calls.contains(&key) {
            return Ok(());
        }
        attributes::check_list(module, site.attributes, signature, types, kind)?;
        self.argument_attributes(op, arguments)?;
        let has = |&kind| lists.iter().any(|&list| module.attributes.has_anywhere(list, kind));
        let is_speculatable =
            module.attributes.has_anywhere(site.attributes, AttributeKind::Speculatable);
        if has_stated_types && !is_speculatable && !DEMANDING.iter().any(has) {
            self.memo.calls.insert(key);
        }
        Ok(())
    }

    /// Checks what the attributes of a call and of its callee ask of the arguments.
    fn argument_attributes(&self, op: Op, arguments: &[Value]) -> Check {
        let table = &self.module.attributes;
        let [own, declared] = self.module.call_attribute_lists(self.body, op);
        let own_function = table.at(own, Slot::Function);
        let is_callee_speculatable = || {
            let callee = self
                .body
                .operands(op)
                .last()
                .and_then(|&callee| self.module.global_at(callee)?.as_function());
            callee.is_some_and(|it| {
                table.at(it.attributes, Slot::Function).has(AttributeKind::Speculatable)
            })
        };
        ensure!(
            !own_function.has(AttributeKind::Speculatable) || is_callee_speculatable(),
            "a call can be 'speculatable' only if its callee is"
        );

        ensure!(
            !own_function.has(AttributeKind::Preallocated)
                || self.module.calls_intrinsic(self.body, op, "llvm.call.preallocated.arg"),
            "only a call of llvm.call.preallocated.arg can itself be 'preallocated'"
        );
        let described =
            table.sets_of(own).len().max(table.sets_of(declared).len()).saturating_sub(2);
        for (index, &argument) in arguments.iter().enumerate().take(described) {
            let sets = [own, declared].map(|list| table.at(list, Slot::Parameter(index)));
            ensure!(
                !sets[0].has(AttributeKind::ImmArg) || sets[1].has(AttributeKind::ImmArg),
                "an argument can be 'immarg' only if its parameter is"
            );
            self.argument(op, argument, sets)
                .map_err(|fault| format!("argument {index} {fault}"))?;
        }
        Ok(())
    }

    #[inline]
    fn argument(&self, op: Op, argument: Value, sets: [&AttributeSet; 2]) -> Check {
        let has = |kind| sets.iter().any(|set| set.has(kind));
        let alloca = || {
            self.body.defined_by(argument, Opcode::Alloca).map(|alloca| self.body.detail(alloca))
        };
        if has(AttributeKind::ImmArg) {
            self.immediate(argument, sets.iter().find_map(|set| set.get(AttributeKind::Range)))?;
        }
        if has(AttributeKind::InAlloca) {
            ensure!(
                !matches!(alloca(), Some(Detail::Alloca { inalloca: false, .. })),
                "is 'inalloca', but its alloca is not"
            );
        }
        if has(AttributeKind::SwiftError) {
            let is_parameter = self
                .parameter_attributes(argument)
                .is_some_and(|set| set.has(AttributeKind::SwiftError));
            ensure!(
                is_parameter || matches!(alloca(), Some(Detail::Alloca { swifterror: true, .. })),
                "must be a swifterror alloca or parameter"
            );
        }
        if has(AttributeKind::Preallocated) {
            let is_must_tail =
                self.body.call_site(op).is_some_and(|site| site.tail == TailCall::MustTail);
            ensure!(
                self.bundle(op, b"preallocated").is_some() != is_must_tail,
                "is 'preallocated', so the call needs either that bundle or musttail"
            );
        }
        Ok(())
    }

    fn immediate(&self, argument: Value, range: Option<&Attribute>) -> Check {
        match (self.context.constant_kind(argument), range) {
            (Some(ConstantKind::Int(number)), Some(Attribute::Range(low, high)))
                if number.width() == low.width() =>
            {
                ensure!(
                    (number - low).unsigned_cmp(&(high - low)).is_lt(),
                    "is outside its 'range'"
                );
            }
            (Some(ConstantKind::Int(_) | ConstantKind::Float(_)), _) => {}
            _ => refuse!("is 'immarg', so it must be an integer or float constant"),
        }
        Ok(())
    }

    /// The first bundle of a call with this tag.
    pub fn bundle(&self, call: Op, tag: &[u8]) -> Option<Bundle<'a>> {
        self.module.bundles(self.body, call).find(|bundle| self.context.text(bundle.tag) == tag)
    }

    /// Whether operand `index` of `op` names the function that runs on a call's result.
    pub fn is_attached_call(&self, op: Op, index: usize) -> bool {
        self.body.call_site(op).is_some()
            && self
                .bundle(op, b"clang.arc.attachedcall")
                .is_some_and(|bundle| bundle.first_operand == index)
    }

    fn bundles(&mut self, op: Op, signature: Signature<'_>) -> Check {
        let mut seen = [false; UNIQUE_BUNDLES.len()];
        for bundle in self.module.bundles(self.body, op) {
            let tag = self.context.text(bundle.tag);
            if let Some(position) = UNIQUE_BUNDLES.iter().position(|&unique| unique == tag) {
                ensure!(
                    !std::mem::replace(&mut seen[position], true),
                    "a call has at most one \"{}\" bundle",
                    tag.escape_ascii()
                );
                ensure!(
                    self.fits_bundle(op, tag, bundle.operands, signature),
                    "the operands of the \"{}\" bundle do not fit it",
                    tag.escape_ascii()
                );
            }
            self.has_convergence_tokens |= tag == b"convergencectrl";
        }
        Ok(())
    }

    fn fits_bundle(
        &self,
        op: Op,
        tag: &[u8],
        operands: &[Value],
        signature: Signature<'_>,
    ) -> bool {
        let is_i32 = |value| self.context.as_int(value).is_some_and(|number| number.width() == 32);
        match (tag, operands) {
            (b"deopt" | b"gc-transition" | b"gc-live", _)
            | (b"cfguardtarget" | b"convergencectrl", [_]) => true,
            (b"funclet", &[pad]) => self.funclet_pad(pad).is_some(),
            (b"kcfi", &[hash]) => is_i32(hash),
            (b"ptrauth", &[key, discriminator]) => {
                is_i32(key)
                    && self.ty(discriminator) == Type::I64
                    && self.module.callee(self.body, op).is_none()
            }
            (b"preallocated", &[token]) => {
                self.result_of_intrinsic(token, "llvm.call.preallocated.setup").is_some()
            }
            (b"clang.arc.attachedcall", &[function]) => {
                let name = self.module.global_at(function).and_then(|it| {
                    it.name.strip_prefix(b"llvm.objc.").or(it.name.strip_prefix(b"objc_"))
                });
                let never_returns =
                    self.module.call_has(self.body, op, Slot::Function, AttributeKind::NoReturn);
                name.is_some_and(|name| ATTACHABLE_FUNCTIONS.contains(&name))
                    && (signature.result.is_pointer()
                        || never_returns && signature.result == Type::VOID)
            }
            _ => false,
        }
    }

    /// The call of the intrinsic `name` whose result `value` is.
    pub fn result_of_intrinsic(&self, value: Value, name: &str) -> Option<Op> {
        self.body.defining_op(value).filter(|&op| self.module.calls_intrinsic(self.body, op, name))
    }

    fn intrinsic_callee(&mut self, op: Op, site: &CallSite, id: GlobalId) -> Check {
        let (callee, opcode) = (&self.module.globals[id], self.body.opcode(op));
        let name = || written_name(&callee.name).0.escape_ascii();
        ensure!(callee.value_type == site.signature, "this call's type is not that of @{}", name());
        let intrinsic = match self.memo.intrinsics.get(&id) {
            Some(&known) => known,
            None => {
                let found = intrinsics::lookup(&callee.name);
                ensure!(
                    found.is_none_or(|it| it.overloads(self.context, callee.value_type).is_some()),
                    "the intrinsic @{} cannot have this type",
                    name()
                );
                *self.memo.intrinsics.entry(id).or_insert(found)
            }
        };
        let is_generic = matches!(opcode, Opcode::Call | Opcode::Invoke | Opcode::CallBr);
        ensure!(
            is_generic || intrinsic.and_then(|it| it.opcode()) == Some(opcode),
            "{} cannot call @{}",
            opcode.name(),
            name()
        );
        intrinsic.map_or(Ok(()), |intrinsic| self.intrinsic_call(op, intrinsic))
    }
}
