//! The record of each instruction.

use foldwright_ir::{
    Access, Block, CallSite, Detail, Op, Opcode, Ordering, TailCall, Type, TypeKind, Value,
};

use super::body::BodyWriter;
use super::constants;
use super::globals::alignment_code;
use super::stream::Abbreviation;
use super::stream::Form::{Fixed, Variable};
use crate::bitcode::codes::{
    METADATA_MARK, Member, alloca, call, flags_code, folded, function, operator_code,
    predicate_code,
};

pub const ABBREVIATIONS: &[Abbreviation] = &[
    (function::LOAD, &[Variable(6), Variable(6), Fixed(3), Fixed(1)]),
    (function::STORE, &[Variable(6), Variable(6), Fixed(3), Fixed(1)]),
    (function::BR, &[Variable(6)]),
    (function::BR, &[Variable(6), Variable(6), Variable(4)]),
    (function::GEP, &[Fixed(3), Variable(6), Variable(6), Variable(8)]),
    (function::GEP, &[Fixed(3), Variable(6), Variable(6), Variable(8), Variable(8)]),
    (function::COMPARISON, &[Variable(6), Variable(8), Fixed(6)]),
    (function::CAST, &[Variable(6), Variable(6), Fixed(4)]),
    (function::BINARY, &[Variable(6), Variable(8), Fixed(4)]),
    (function::BINARY, &[Variable(6), Variable(8), Fixed(4), Fixed(2)]),
    (
        function::LOCATION,
        &[Variable(8), Variable(6), Variable(8), Variable(6), Fixed(1), Variable(2), Variable(2)],
    ),
    (function::SAME_LOCATION, &[]),
];

impl BodyWriter<'_, '_> {
    #[inline(always)]
    fn push(&mut self, number: impl Into<u64>) {
        self.scratch.numbers.push(number.into());
    }

    #[inline(always)]
    fn push_type(&mut self, ty: Type) {
        self.push(self.numbering.ty(ty));
    }

    /// A value is given by how long ago it was defined, which wraps at 32 bits.
    #[inline(always)]
    pub fn push_value(&mut self, value: Value) {
        self.push(self.next_value.wrapping_sub(self.index_of(value)));
    }

    /// A value, and its type too if it is not defined yet.
    #[inline(always)]
    fn push_typed(&mut self, value: Value) {
        let index = self.index_of(value);
        self.push(self.next_value.wrapping_sub(index));
        if index >= self.next_value {
            self.push_type(self.body.ty(value));
        }
    }

    fn push_metadata(&mut self, value: Value) {
        let index = self.vertex_of(value) as u32;
        self.push(self.next_value.wrapping_sub(index));
    }

    /// A value with its type, or metadata with its mark.
    fn push_any(&mut self, value: Value) {
        if self.body.ty(value) != Type::METADATA {
            return self.push_typed(value);
        }
        self.push(METADATA_MARK);
        self.push_metadata(value);
    }

    fn push_blocks(&mut self, blocks: &[Block]) {
        blocks.iter().for_each(|&block| self.push(self.position_of(block)));
    }

    #[inline(always)]
    pub fn finish_record(&mut self, code: u32) {
        self.scratch.code.short_record(ABBREVIATIONS, code, &self.scratch.numbers, None);
        self.scratch.numbers.clear();
    }

    #[inline(always)]
    pub fn instruction(&mut self, op: Op) {
        let (body, opcode) = (self.body, self.body.opcode(op));
        let code = match body.detail(op) {
            Detail::Access(access) => self.access(op, access),
            Detail::Call(site) => self.call(op, site),
            Detail::Gep(indexed) => {
                self.push(flags_code(opcode, body.flags(op)));
                self.push_type(indexed);
                body.operands(op).iter().for_each(|&value| self.push_typed(value));
                function::GEP
            }
            Detail::Alloca { allocated, alignment, inalloca, swifterror } => {
                let (count, alignment) = (body.operand(op, 0), alignment_code(alignment));
                [allocated, body.ty(count)].into_iter().for_each(|ty| self.push_type(ty));
                self.push(self.index_of(count));
                let marks = u64::from(inalloca) << alloca::INALLOCA
                    | 1 << alloca::EXPLICIT_TYPE
                    | u64::from(swifterror) << alloca::SWIFTERROR;
                self.push(alignment & 31 | marks | alignment >> 5 << alloca::HIGH_ALIGNMENT);
                let space = body
                    .result_type(op)
                    .address_space()
                    .filter(|&it| it != self.module.data_layout.alloca_address_space());
                space.into_iter().for_each(|space| self.push(space));
                function::ALLOCA
            }
            _ if opcode.is_terminator() || opcode.is_pad() => self.control(op),
            _ => {
                let code = self.computation(op);
                if !body.flags(op).is_empty() {
                    self.push(flags_code(opcode, body.flags(op)));
                }
                code
            }
        };
        self.finish_record(code);
    }

    fn computation(&mut self, op: Op) -> u32 {
        let (body, opcode, operands) = (self.body, self.body.opcode(op), self.body.operands(op));
        match (opcode, operands) {
            (Opcode::Phi, _) => {
                self.push_type(body.result_type(op));
                for (value, block) in body.pairs(op) {
                    self.push(folded(i64::from(self.next_value) - i64::from(self.index_of(value))));
                    self.push(self.position_of(block));
                }
                function::PHI
            }
            (Opcode::Select, &[third, first, second])
            | (Opcode::InsertElement, &[first, second, third]) => {
                self.push_typed(first);
                self.push_value(second);
                self.push_typed(third);
                if opcode == Opcode::Select { function::SELECT } else { function::INSERT_ELEMENT }
            }
            (Opcode::VaArg, &[list]) => {
                self.push_type(body.ty(list));
                self.push_value(list);
                self.push_type(body.result_type(op));
                function::VA_ARG
            }
            (_, &[left, right])
                if opcode.is_binary()
                    || opcode.is_comparison()
                    || opcode == Opcode::ShuffleVector =>
            {
                self.push_typed(left);
                self.push_value(right);
                if let Detail::Mask(lanes) = body.detail(op) {
                    self.push_value(constants::mask(self.module, body.result_type(op), lanes));
                    return function::SHUFFLE;
                }
                self.push(body.predicate(op).map_or_else(|| operator_code(opcode), predicate_code));
                if opcode.is_binary() { function::BINARY } else { function::COMPARISON }
            }
            _ => {
                operands.iter().for_each(|&value| self.push_typed(value));
                if let Detail::Indices(path) = body.detail(op) {
                    self.module.context.indices(path).iter().for_each(|&index| self.push(index));
                }
                match opcode {
                    Opcode::ExtractValue => function::EXTRACT_VALUE,
                    Opcode::InsertValue => function::INSERT_VALUE,
                    Opcode::ExtractElement => function::EXTRACT_ELEMENT,
                    Opcode::Freeze => function::FREEZE,
                    Opcode::FNeg => {
                        self.push(0u64);
                        function::NEGATION
                    }
                    _ => {
                        self.push_type(body.result_type(op));
                        self.push(operator_code(opcode));
                        function::CAST
                    }
                }
            }
        }
    }

    fn push_atomicity(&mut self, access: Access) {
        self.push(access.ordering.code());
        self.push(
            self.numbering
                .sync_scopes
                .number(access.scope.unwrap_or_else(|| self.module.context.symbol(b""))),
        );
    }

    #[inline(always)]
    fn access(&mut self, op: Op, access: Access) -> u32 {
        let (opcode, operands) = (self.body.opcode(op), self.body.operands(op));
        if let Opcode::Load | Opcode::Store = opcode {
            operands.iter().rev().for_each(|&value| self.push_typed(value));
            self.body
                .first_result(op)
                .into_iter()
                .for_each(|result| self.push_type(self.body.ty(result)));
            self.push(alignment_code(access.alignment));
            self.push(access.volatile);
            if access.ordering == Ordering::NotAtomic {
                return if opcode == Opcode::Load { function::LOAD } else { function::STORE };
            }
            self.push_atomicity(access);
            return if opcode == Opcode::Load {
                function::ATOMIC_LOAD
            } else {
                function::ATOMIC_STORE
            };
        } else if opcode == Opcode::Fence {
            self.push_atomicity(access);
            return function::FENCE;
        }
        operands[..2].iter().for_each(|&value| self.push_typed(value));
        match operands.get(2) {
            Some(&replacement) => self.push_value(replacement),
            None => self.push(access.update.code()),
        }
        self.push(access.volatile);
        self.push_atomicity(access);
        if opcode == Opcode::CmpXchg {
            self.push(access.failure_ordering.code());
            self.push(access.weak);
        }
        self.push(alignment_code(access.alignment));
        if opcode == Opcode::CmpXchg { function::CMPXCHG } else { function::ATOMIC_RMW }
    }

    fn call(&mut self, op: Op, site: CallSite) -> u32 {
        let (body, module) = (self.body, self.module);
        for bundle in module.bundles(body, op) {
            self.push(self.numbering.bundle_tags.number(bundle.tag));
            bundle.operands.iter().for_each(|&value| self.push_any(value));
            self.finish_record(function::BUNDLE);
        }
        self.push(self.numbering.attributes(site.attributes));
        let code = self.call_header(op, site);
        self.push_type(site.signature);
        self.push_typed(*body.operands(op).last().expect("a call has a callee"));
        let TypeKind::Function { parameters, .. } = module.context.kind(site.signature) else {
            unreachable!("a call has a function type")
        };
        for (index, &argument) in module.arguments(body, op).iter().enumerate() {
            match parameters.get(index) {
                Some(&Type::METADATA) => self.push_metadata(argument),
                Some(_) => self.push_value(argument),
                None => self.push_any(argument),
            }
        }
        code
    }

    /// What comes between a call's attributes and its type.
    fn call_header(&mut self, op: Op, site: CallSite) -> u32 {
        let (convention, blocks) = (u64::from(site.convention), self.body.op_blocks(op));
        match self.body.opcode(op) {
            Opcode::Invoke => {
                self.push(convention | 1 << call::EXPLICIT_INVOKE_TYPE);
                self.push_blocks(blocks);
                function::INVOKE
            }
            Opcode::CallBr => {
                self.push(convention << 1 | 1 << call::EXPLICIT_TYPE);
                self.push_blocks(&blocks[..1]);
                self.push(blocks.len() as u64 - 1);
                self.push_blocks(&blocks[1..]);
                function::CALL_BR
            }
            _ => {
                let flags = flags_code(Opcode::Call, self.body.flags(op));
                let tail = match site.tail {
                    TailCall::None => 0,
                    TailCall::Tail => 1 << call::TAIL,
                    TailCall::MustTail => 1 << call::TAIL | 1 << call::MUST_TAIL,
                    TailCall::NoTail => 1 << call::NO_TAIL,
                };
                self.push(
                    convention << 1
                        | 1 << call::EXPLICIT_TYPE
                        | tail
                        | u64::from(flags != 0) << call::HAS_FLAGS,
                );
                self.scratch.numbers.extend((flags != 0).then_some(flags));
                function::CALL
            }
        }
    }

    fn control(&mut self, op: Op) -> u32 {
        let (body, opcode, operands, blocks) =
            (self.body, self.body.opcode(op), self.body.operands(op), self.body.op_blocks(op));
        match opcode {
            Opcode::Br | Opcode::CondBr => {
                self.push_blocks(blocks);
                operands.iter().for_each(|&condition| self.push_value(condition));
                function::BR
            }
            Opcode::Unreachable => function::UNREACHABLE,
            Opcode::Ret | Opcode::Resume => {
                operands.iter().for_each(|&value| self.push_typed(value));
                if opcode == Opcode::Ret { function::RET } else { function::RESUME }
            }
            Opcode::Switch | Opcode::IndirectBr => {
                self.push_type(body.ty(operands[0]));
                self.push_value(operands[0]);
                for (index, &block) in blocks.iter().enumerate() {
                    operands
                        .get(index)
                        .filter(|_| index > 0)
                        .into_iter()
                        .for_each(|&case| self.push(self.index_of(case)));
                    self.push(self.position_of(block));
                }
                if opcode == Opcode::Switch { function::SWITCH } else { function::INDIRECT_BR }
            }
            Opcode::LandingPad => {
                self.push_type(body.result_type(op));
                self.push(body.detail(op) == Detail::LandingPad { cleanup: true });
                self.push(operands.len() as u64);
                for &clause in operands {
                    self.push(matches!(
                        self.module.context.kind(body.ty(clause)),
                        TypeKind::Array { .. }
                    ));
                    self.push_typed(clause);
                }
                function::LANDING_PAD
            }
            _ => self.funclet_instruction(op),
        }
    }

    fn funclet_instruction(&mut self, op: Op) -> u32 {
        let (opcode, operands, blocks) =
            (self.body.opcode(op), self.body.operands(op), self.body.op_blocks(op));
        self.push_value(operands[0]);
        if let Detail::CatchSwitch { unwinds_to_block } = self.body.detail(op) {
            self.push(blocks.len() as u64 - u64::from(unwinds_to_block));
        } else if opcode.is_pad() {
            self.push(operands.len() as u64 - 1);
            operands[1..].iter().for_each(|&value| self.push_any(value));
        }
        self.push_blocks(blocks);
        match opcode {
            Opcode::CatchSwitch => function::CATCH_SWITCH,
            Opcode::CatchPad => function::CATCH_PAD,
            Opcode::CleanupPad => function::CLEANUP_PAD,
            Opcode::CatchRet => function::CATCH_RET,
            _ => function::CLEANUP_RET,
        }
    }
}
