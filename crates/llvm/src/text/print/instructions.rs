//! Instructions other than calls.

use foldwright_ir::{
    Access, Block, Body, Detail, Op, Opcode, Ordering, Predicate, Type, TypeKind, Value,
};

use super::printer::Printer;
use crate::text::keywords::Keyword;

/// What starts the second and later lines of an instruction.
pub(super) const CONTINUATION: &str = "\n          ";

impl Printer<'_> {
    #[inline(always)]
    pub fn value(&mut self, value: Value) {
        if value.is_constant() {
            self.constant(value);
        } else {
            self.locals.write_value(&mut self.out, value);
        }
    }

    #[inline]
    pub fn typed_value(&mut self, body: &Body, value: Value) {
        if value.is_constant() {
            return self.typed_constant(value);
        }
        self.ty(body.ty(value));
        self.put(" ");
        self.locals.write_value(&mut self.out, value);
    }

    #[inline]
    pub fn typed_values(&mut self, body: &Body, values: &[Value]) {
        self.separated(", ", values, |it, &value| it.typed_value(body, value));
    }

    #[inline]
    pub fn block_name(&mut self, block: Block) {
        self.locals.write_block(&mut self.out, block);
    }

    /// Prints `before` and `label %block`.
    #[inline(always)]
    pub fn label(&mut self, before: &str, block: Block) {
        self.put(before);
        self.put("label ");
        self.block_name(block);
    }

    /// Prints ` [label %a, label %b]`.
    pub fn labels(&mut self, blocks: &[Block]) {
        self.put(" [");
        self.separated(", ", blocks, |it, &block| it.label("", block));
        self.put("]");
    }

    /// Prints an instruction from its keyword to before its attachments.
    #[inline(always)]
    pub fn instruction(&mut self, body: &Body, op: Op, is_variadic: bool) {
        let (opcode, operands) = (body.opcode(op), body.operands(op));
        match body.detail(op) {
            Detail::Access(access) => self.access(body, op, access),
            Detail::Call(site) => self.call(body, op, site, is_variadic),
            Detail::Gep(indexed) => {
                self.put("getelementptr");
                self.flags(body.flags(op));
                self.put(" ");
                self.ty(indexed);
                self.put(", ");
                self.typed_values(body, operands);
            }
            Detail::Alloca { allocated, alignment, inalloca, swifterror } => {
                self.put("alloca ");
                self.put_if(inalloca, "inalloca ");
                self.put_if(swifterror, "swifterror ");
                self.ty(allocated);
                if !self
                    .context
                    .as_int(operands[0])
                    .is_some_and(|it| it.is_one() && it.width() == 32)
                {
                    self.put(", ");
                    self.typed_value(body, operands[0]);
                }
                self.alignment(", align ", Some(alignment));
                self.address_space(", ", body.result_type(op).address_space().unwrap_or(0), false);
            }
            _ if opcode.is_terminator() || opcode.is_pad() => self.control(body, op),
            _ => self.computation(body, op),
        }
    }

    #[inline(always)]
    fn access(&mut self, body: &Body, op: Op, access: Access) {
        let (opcode, is_atomic) = (body.opcode(op), access.ordering != Ordering::NotAtomic);
        match opcode {
            Opcode::Load => self.put("load "),
            Opcode::Store => self.put("store "),
            Opcode::Fence => self.put("fence"),
            _ => self.put(if opcode == Opcode::CmpXchg { "cmpxchg " } else { "atomicrmw " }),
        }
        if !access.is_plain() {
            self.put_if(is_atomic && matches!(opcode, Opcode::Load | Opcode::Store), "atomic ");
            self.put_if(access.weak, "weak ");
            self.put_if(access.volatile, "volatile ");
            self.keyword(access.update);
        }
        if opcode == Opcode::Load {
            self.ty(body.result_type(op));
            self.put(", ");
        }
        self.typed_values(body, body.operands(op));
        if is_atomic {
            self.labelled_string(" syncscope(", access.scope);
            self.put(if access.scope.is_some() { ") " } else { " " });
            self.put(access.ordering.keyword());
            if opcode == Opcode::CmpXchg {
                self.put(" ");
                self.put(access.failure_ordering.keyword());
            }
        }
        self.alignment(", align ", (opcode != Opcode::Fence).then_some(access.alignment));
    }

    fn computation(&mut self, body: &Body, op: Op) {
        let (opcode, operands) = (body.opcode(op), body.operands(op));
        self.put(opcode.name());
        self.flags(body.flags(op));
        self.put(" ");
        if let Some(predicate) = body.predicate(op) {
            self.put(match predicate {
                Predicate::Int(predicate) => predicate.name(),
                Predicate::Float(predicate) => predicate.name(),
            });
            self.put(" ");
        }
        if opcode == Opcode::Phi {
            return self.phi(body, op);
        } else if opcode.is_binary() || opcode.is_comparison() {
            self.typed_value(body, operands[0]);
            self.put(", ");
            return self.value(operands[1]);
        }
        self.typed_values(body, operands);
        match body.detail(op) {
            Detail::Indices(list) => {
                self.put(", ");
                self.separated(
                    ", ",
                    self.context.indices(list).iter().copied(),
                    Self::small_number,
                );
            }
            Detail::Mask(list) => self.mask(body.result_type(op), self.context.indices(list)),
            _ if opcode.is_cast() || opcode == Opcode::VaArg => {
                self.put(if opcode.is_cast() { " to " } else { ", " });
                self.ty(body.result_type(op));
            }
            _ => {}
        }
    }

    fn phi(&mut self, body: &Body, op: Op) {
        self.ty(body.result_type(op));
        self.put(" ");
        self.separated(", ", body.pairs(op), |printer, (value, block)| {
            printer.put("[ ");
            printer.value(value);
            printer.put(", ");
            printer.block_name(block);
            printer.put(" ]");
        });
    }

    fn mask(&mut self, result: Type, lanes: &[u32]) {
        self.put(", ");
        self.ty(self.context.with_scalar(result, Type::I32));
        if lanes.iter().all(|&lane| lane == 0) {
            return self.put(" zeroinitializer");
        } else if lanes.iter().all(|&lane| lane == Detail::POISON_LANE) {
            return self.put(" poison");
        }
        self.put(" <");
        self.separated(", ", lanes, |printer, &lane| {
            printer.put("i32 ");
            match lane {
                Detail::POISON_LANE => printer.put("poison"),
                _ => printer.small_number(lane),
            }
        });
        self.put(">");
    }

    fn control(&mut self, body: &Body, op: Op) {
        let (opcode, operands, blocks) = (body.opcode(op), body.operands(op), body.op_blocks(op));
        match opcode {
            Opcode::Br => self.label("br ", blocks[0]),
            Opcode::CondBr => {
                self.put("br ");
                self.typed_value(body, operands[0]);
                blocks.iter().for_each(|&block| self.label(", ", block));
            }
            Opcode::Unreachable => self.put("unreachable"),
            Opcode::Ret if operands.is_empty() => self.put("ret void"),
            Opcode::Ret | Opcode::Resume | Opcode::IndirectBr | Opcode::Switch => {
                self.put(opcode.name());
                self.put(" ");
                self.typed_value(body, operands[0]);
                if opcode == Opcode::Switch {
                    self.cases(body, op);
                } else if opcode == Opcode::IndirectBr {
                    self.put(",");
                    self.labels(blocks);
                }
            }
            Opcode::LandingPad => self.landing_pad(body, op),
            _ => self.funclet_instruction(body, op),
        }
    }

    fn cases(&mut self, body: &Body, switch: Op) {
        self.label(", ", body.op_blocks(switch)[0]);
        self.put(" [");
        for (case, block) in body.pairs(switch).skip(1) {
            self.put("\n    ");
            self.typed_value(body, case);
            self.label(", ", block);
        }
        self.put("\n  ]");
    }

    fn landing_pad(&mut self, body: &Body, op: Op) {
        self.put("landingpad ");
        self.ty(body.result_type(op));
        if body.detail(op) == (Detail::LandingPad { cleanup: true }) {
            self.put(CONTINUATION);
            self.put("cleanup");
        }
        for &clause in body.operands(op) {
            let is_filter = matches!(self.context.kind(body.ty(clause)), TypeKind::Array { .. });
            self.put(CONTINUATION);
            self.put(if is_filter { "filter " } else { "catch " });
            self.typed_value(body, clause);
        }
    }

    fn funclet_instruction(&mut self, body: &Body, op: Op) {
        let (opcode, operands, blocks) = (body.opcode(op), body.operands(op), body.op_blocks(op));
        self.put(opcode.name());
        self.put(if opcode.is_pad() { " within " } else { " from " });
        self.value(operands[0]);
        let unwind_target = match (opcode, body.detail(op)) {
            (Opcode::CatchRet, _) => return self.label(" to ", blocks[0]),
            (Opcode::CleanupRet, _) => blocks.first(),
            (_, Detail::CatchSwitch { unwinds_to_block }) => {
                let (handlers, rest) =
                    blocks.split_at(blocks.len() - usize::from(unwinds_to_block));
                self.labels(handlers);
                rest.first()
            }
            _ => {
                self.put(" [");
                self.typed_values(body, &operands[1..]);
                return self.put("]");
            }
        };
        match unwind_target {
            Some(&block) => self.label(" unwind ", block),
            None => self.put(" unwind to caller"),
        }
    }
}
