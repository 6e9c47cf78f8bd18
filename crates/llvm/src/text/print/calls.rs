//! `call`, `invoke` and `callbr`.

use foldwright_ir::{Body, CallSite, Op, Opcode, TailCall, Type, TypeKind, Value};

use super::instructions::CONTINUATION;
use super::printer::Printer;
use super::types::parameter_list_end;
use crate::module::AttributeSetId;

impl Printer<'_> {
    /// Prints any kind of call; `is_variadic` says whether the function that it is in takes `...`.
    pub fn call(&mut self, body: &Body, op: Op, site: CallSite, is_variadic: bool) {
        let TypeKind::Function { result, parameters, variadic } = self.context.kind(site.signature)
        else {
            unreachable!("a call has a function type");
        };
        let sets = self.module.attributes.sets_of(site.attributes);
        let set = |position: usize| sets.get(position).copied().unwrap_or(AttributeSetId::EMPTY);
        let (opcode, arguments) = (body.opcode(op), self.module.arguments(body, op));
        let callee = *body.operands(op).last().expect("a call has a callee");
        if site.tail != TailCall::None {
            self.keyword(Some(site.tail));
        }
        self.put(if opcode.is_terminator() { opcode.name() } else { "call" });
        self.flags(body.flags(op));
        self.convention(site.convention);
        self.value_attributes(set(1));
        if opcode != Opcode::CallBr {
            self.program_address_space(body.ty(callee).address_space().unwrap_or(0));
        }
        self.put(" ");
        self.ty(if variadic { site.signature } else { result });
        self.put(" ");
        self.value(callee);
        self.put("(");
        self.separated(", ", arguments.iter().enumerate(), |printer, (index, &argument)| {
            let ty = parameters.get(index).copied().unwrap_or_else(|| body.ty(argument));
            printer.ty(ty);
            printer.value_attributes(set(2 + index));
            printer.put(" ");
            if ty == Type::METADATA && body.ty(argument) != ty {
                printer.typed_value(body, argument);
            } else {
                printer.value(argument);
            }
        });
        self.put(parameter_list_end(
            arguments.len(),
            is_variadic && site.tail == TailCall::MustTail,
        ));
        self.group_reference(set(0));
        if site.bundles.is_some() {
            self.bundles(body, op);
        }
        if let Some((&normal, others)) = body.op_blocks(op).split_first() {
            self.put(CONTINUATION);
            self.label("to ", normal);
            match opcode {
                Opcode::Invoke => self.label(" unwind ", others[0]),
                _ => self.labels(others),
            }
        }
    }

    fn bundles(&mut self, body: &Body, call: Op) {
        self.put(" [ ");
        self.separated(", ", self.module.bundles(body, call), |printer, bundle| {
            printer.labelled_string("", Some(bundle.tag));
            printer.put("(");
            printer.typed_values(body, bundle.operands);
            printer.put(")");
        });
        self.put(" ]");
    }

    /// After a `gc.relocate`, prints the base and the derived pointer that it stands for.
    pub fn relocation_comment(&mut self, body: &Body, call: Op) {
        if let Some(pointers) = self.relocated_pointers(body, call) {
            self.put(" ; (");
            self.separated(", ", pointers, Self::value);
            self.put(")");
        }
    }

    fn relocated_pointers(&self, body: &Body, call: Op) -> Option<[Value; 2]> {
        let &[token, base, derived, _] = body.operands(call) else { return None };
        let module = self.module;
        if body.ty(token) != Type::TOKEN
            || !module.calls_intrinsic(body, call, "llvm.experimental.gc.relocate")
        {
            return None;
        }
        if token.is_constant() {
            return Some([self.context.undef(Type::TOKEN); 2]);
        }
        let mut statepoint = body.defining_op(token)?;
        if body.opcode(statepoint) == Opcode::LandingPad {
            statepoint = body.terminator(body.sole_predecessor(body.block_of(statepoint))?);
        }
        body.call_site(statepoint)?;
        let live =
            module.bundles(body, statepoint).find(|it| self.context.text(it.tag) == b"gc-live");
        let live = live.map_or(module.arguments(body, statepoint), |bundle| bundle.operands);
        let pick =
            |index| live.get(self.context.as_int(index)?.to_u32_saturating() as usize).copied();
        Some([pick(base)?, pick(derived)?])
    }
}
