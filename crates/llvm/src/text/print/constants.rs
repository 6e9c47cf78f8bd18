//! Constants, printed with an explicit stack.

use foldwright_ir::{
    Constant, ConstantExpr, ConstantKind, GlobalId, InlineAsm, Type, TypeKind, Value,
};

use super::printer::{Memo, Printer};

enum Step<'m> {
    Text(&'static str),
    Type(Type),
    /// These constants, each after a comma and with its type.
    Rest(&'m [Value]),
    /// Likewise one constant, so many times.
    Repeat(Value, u32),
    Typed(Value),
}

impl<'m> Printer<'m> {
    /// Prints a constant with its type.
    #[inline(always)]
    pub fn typed_constant(&mut self, value: Value) {
        let index = value.constant_index().expect("the value is a constant");
        self.memoized(Memo::TypedConstant, index, |it| it.constant_steps(vec![Step::Typed(value)]));
    }

    /// Prints a constant without its type.
    #[inline(always)]
    pub fn constant(&mut self, value: Value) {
        let index = value.constant_index().expect("the value is a constant");
        self.memoized(Memo::Constant, index, |printer| {
            let mut pending = Vec::new();
            printer.open_constant(printer.constant_data(value), &mut pending);
            printer.constant_steps(pending);
        });
    }

    fn constant_data(&self, value: Value) -> &'m Constant {
        self.context.constant(value).expect("the value is a constant")
    }

    fn constant_steps(&mut self, mut pending: Vec<Step<'m>>) {
        while let Some(step) = pending.pop() {
            match step {
                Step::Text(text) => self.put(text),
                Step::Type(ty) => self.ty(ty),
                Step::Rest([]) | Step::Repeat(_, 0) => {}
                Step::Rest([first, rest @ ..]) => {
                    self.put(", ");
                    pending.extend([Step::Rest(rest), Step::Typed(*first)]);
                }
                Step::Repeat(value, count) => {
                    self.put(", ");
                    pending.extend([Step::Repeat(value, count - 1), Step::Typed(value)]);
                }
                Step::Typed(value) => {
                    let constant = self.constant_data(value);
                    self.ty(constant.ty);
                    self.put(" ");
                    self.open_constant(constant, &mut pending);
                }
            }
        }
    }

    fn open_list(
        &mut self,
        ends: [&'static str; 2],
        parts: &'m [Value],
        pending: &mut Vec<Step<'m>>,
    ) {
        self.put(ends[0]);
        pending.push(Step::Text(ends[1]));
        if let Some((&first, rest)) = parts.split_first() {
            pending.extend([Step::Rest(rest), Step::Typed(first)]);
        }
    }

    /// Prints the start of a constant, and queues the rest.
    fn open_constant(&mut self, constant: &'m Constant, pending: &mut Vec<Step<'m>>) {
        let ty = constant.ty;
        match &constant.kind {
            ConstantKind::Int(bit) if ty == Type::I1 => {
                self.put(if bit.is_zero() { "false" } else { "true" })
            }
            ConstantKind::Int(number) => number.write_signed(&mut self.out),
            ConstantKind::Float(number) => number.write_llvm(&mut self.out),
            ConstantKind::Zero if ty.is_pointer() => self.put("null"),
            ConstantKind::Zero if ty == Type::TOKEN => self.put("none"),
            ConstantKind::Zero => self.put("zeroinitializer"),
            ConstantKind::Undef => self.put("undef"),
            ConstantKind::Poison => self.put("poison"),
            ConstantKind::Splat(lane) => self.open_splat(ty, lane, pending),
            ConstantKind::Aggregate(parts) => {
                let ends = match self.context.kind(ty) {
                    TypeKind::Array { .. } => ["[", "]"],
                    TypeKind::Vector { .. } => ["<", ">"],
                    _ if self.context.struct_body(ty).is_some_and(|body| body.packed) => {
                        ["<{ ", " }>"]
                    }
                    _ => ["{ ", " }"],
                };
                self.open_list(ends, parts, pending);
            }
            ConstantKind::Bytes(bytes) => {
                self.put("c");
                self.string(bytes);
            }
            ConstantKind::Global(id) => self.global_name("", *id),
            ConstantKind::DsoLocalEquivalent(id) => self.global_name("dso_local_equivalent ", *id),
            ConstantKind::NoCfi(id) => self.global_name("no_cfi ", *id),
            ConstantKind::Expr(expr) => self.open_expression(ty, expr, pending),
            ConstantKind::BlockAddress { function, label } => {
                if let Some(name) = self.survey.block_names.get(&(*function, *label)) {
                    self.global_name("blockaddress(", *function);
                    self.put(", ");
                    self.out.extend_from_slice(name);
                } else {
                    self.put("inttoptr (i32 1 to ");
                    self.ty(ty);
                }
                self.put(")");
            }
            ConstantKind::PtrAuth(parts) => {
                let last_stated = parts.iter().rposition(|&part| !self.context.is_zero(part));
                self.open_list(
                    ["ptrauth (", ")"],
                    &parts[..=last_stated.unwrap_or(0).max(1)],
                    pending,
                );
            }
            ConstantKind::InlineAsm(asm) => self.inline_asm(asm),
            ConstantKind::Metadata(id) => self.metadata(*id),
        }
    }

    /// Only a number has the short form; any other scalar is spelled out in each lane.
    fn open_splat(&mut self, ty: Type, lane: &'m Value, pending: &mut Vec<Step<'m>>) {
        if let ConstantKind::Int(_) | ConstantKind::Float(_) = self.constant_data(*lane).kind {
            self.open_list(["splat (", ")"], std::slice::from_ref(lane), pending);
        } else if let Some(count) = self.context.fixed_lanes(ty) {
            self.put("<");
            pending.extend([Step::Text(">"), Step::Repeat(*lane, count - 1), Step::Typed(*lane)]);
        } else {
            let steps = [
                Step::Text("shufflevector ("),
                Step::Type(ty),
                Step::Text(" insertelement ("),
                Step::Type(ty),
                Step::Text(" poison, "),
                Step::Typed(*lane),
                Step::Text(", i64 0), "),
                Step::Type(ty),
                Step::Text(" poison, "),
                Step::Type(self.context.with_scalar(ty, Type::I32)),
                Step::Text(" zeroinitializer)"),
            ];
            pending.extend(steps.into_iter().rev());
        }
    }

    fn open_expression(&mut self, ty: Type, expr: &'m ConstantExpr, pending: &mut Vec<Step<'m>>) {
        self.put(expr.opcode.name());
        self.flags(expr.flags);
        if let Some((lower, upper)) = &expr.in_range {
            self.put(" inrange(");
            self.separated(", ", [lower, upper], |it, bound| bound.write_signed(&mut it.out));
            self.put(")");
        }
        self.put(" (");
        if let Some(indexed) = expr.indexed {
            self.ty(indexed);
            self.put(", ");
        }
        if expr.opcode.is_cast() {
            pending.extend([Step::Text(")"), Step::Type(ty)]);
        }
        self.open_list(
            ["", if expr.opcode.is_cast() { " to " } else { ")" }],
            &expr.operands,
            pending,
        );
    }

    fn inline_asm(&mut self, asm: &InlineAsm) {
        self.put("asm");
        self.put_if(asm.side_effect, " sideeffect");
        self.put_if(asm.align_stack, " alignstack");
        self.put_if(asm.intel_dialect, " inteldialect");
        self.put_if(asm.unwind, " unwind");
        self.labelled_string(" ", Some(asm.text));
        self.labelled_string(", ", Some(asm.constraints));
    }

    /// Prints `before` and `@name`.
    pub fn global_name(&mut self, before: &str, id: GlobalId) {
        self.put(before);
        match &*self.module.globals[id].name {
            [] => {
                self.put("@");
                self.number(self.survey.global_numbers.get(&id).copied().unwrap_or(u32::MAX));
            }
            name => self.name("@", name),
        }
    }
}
