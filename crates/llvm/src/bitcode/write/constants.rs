//! The block of constants.

use std::borrow::Cow;

use foldwright_ir::{
    ConstantExpr, ConstantKind, Detail, Flags, IndexList, InlineAsm, Opcode, Type, TypeKind, Value,
};
use foldwright_num::{FloatKind, Int};

use super::numbering::Numbering;
use super::stream::{Abbreviation, Form, Stream, letters, range, wide_integer};
use crate::bitcode::codes::{CASTS, block, constant, flags_code, folded, operator_code};
use crate::module::Module;

const ABBREVIATIONS: &[Abbreviation] = &[
    (constant::TYPE, &[Form::Variable(6)]),
    (constant::INTEGER, &[Form::Variable(8)]),
    (constant::BYTES, &[Form::Bytes]),
];

/// The constant for the mask of a shuffle whose result has the type `result`.
pub fn mask(module: &Module, result: Type, lanes: IndexList) -> Value {
    let context = &*module.context;
    let lane = |&lane: &u32| {
        if lane == Detail::POISON_LANE {
            context.poison(Type::I32)
        } else {
            context.int(Int::new(32, lane.into()))
        }
    };
    context.aggregate(
        context.with_scalar(result, Type::I32),
        &Vec::from_iter(context.indices(lanes).iter().map(lane)),
    )
}

fn is_number(module: &Module, value: Value) -> bool {
    matches!(
        module.context.constant_kind(value),
        Some(ConstantKind::Int(_) | ConstantKind::Float(_))
    )
}

/// The bits of each element, if a constant is an array or a vector that may be written as those.
fn data(module: &Module, value: Value) -> Option<Vec<u64>> {
    let context = &*module.context;
    let bits = |&element: &Value| match context.constant_kind(element)? {
        ConstantKind::Int(number) if matches!(number.width(), 8 | 16 | 32 | 64) => number.to_u64(),
        ConstantKind::Float(number) if number.kind().bits() <= 64 => Some(number.bits() as u64),
        _ => None,
    };
    match (context.constant_kind(value)?, context.kind(module.constant_type(value))) {
        (ConstantKind::Aggregate(elements), TypeKind::Array { .. } | TypeKind::Vector { .. }) => {
            elements.iter().map(bits).collect()
        }
        _ => None,
    }
}

/// The types that the record of a constant mentions, beside those of its parts.
pub fn types_of(module: &Module, value: Value) -> [Option<Type>; 2] {
    let other = match module.context.constant_kind(value) {
        Some(ConstantKind::Expr(expr)) => expr.indexed,
        Some(ConstantKind::InlineAsm(asm)) => Some(asm.signature),
        _ => None,
    };
    [Some(module.constant_type(value)), other]
}

/// The constants that the record of one mentions.
pub fn parts(module: &Module, value: Value) -> Cow<'_, [Value]> {
    let (context, ty) = (&*module.context, module.constant_type(value));
    match context.constant_kind(value) {
        Some(&ConstantKind::Splat(lane)) if is_number(module, lane) => Cow::Borrowed(&[]),
        // Bitcode holds a scalable splat as the shuffle that makes it.
        Some(&ConstantKind::Splat(lane)) if context.fixed_lanes(ty).is_none() => {
            let operands = [context.poison(ty), lane, context.int(Int::zero(64))].into();
            let first = ConstantExpr {
                opcode: Opcode::InsertElement,
                flags: Flags::empty(),
                operands,
                indexed: None,
                in_range: None,
            };
            let first = context.intern_constant(ty, ConstantKind::Expr(Box::new(first)));
            vec![first, context.poison(ty), context.zero(context.with_scalar(ty, Type::I32))].into()
        }
        // If its block is erased, it is written as this number.
        Some(ConstantKind::BlockAddress { .. }) => vec![context.int(Int::one(32))].into(),
        _ if data(module, value).is_some() => Cow::Borrowed(&[]),
        _ => context.constant_parts(value).into(),
    }
}

impl Numbering<'_> {
    pub fn write_constants(&self, out: &mut Stream) {
        out.block(block::CONSTANTS, |out| {
            out.define(ABBREVIATIONS);
            let mut current = None;
            for &value in &self.constants {
                let ty = self.module.constant_type(value);
                if current.replace(ty) != Some(ty) {
                    out.short_record(ABBREVIATIONS, constant::TYPE, &[self.ty(ty)], None);
                }
                if let Some(ConstantKind::Bytes(bytes)) = self.module.context.constant_kind(value) {
                    out.short_record(ABBREVIATIONS, constant::BYTES, &[], Some(bytes));
                } else {
                    let (code, numbers) = self.constant_record(value, ty);
                    out.short_record(ABBREVIATIONS, code, &numbers, None);
                }
            }
        });
    }

    /// The type and the index of a constant.
    pub fn typed_constant(&self, value: Value) -> [u64; 2] {
        [self.ty(self.module.constant_type(value)), self.constant(value)]
    }

    fn constant_record(&self, value: Value, ty: Type) -> (u32, Vec<u64>) {
        let (module, context) = (self.module, &*self.module.context);
        let indices =
            || parts(module, value).iter().map(|&part| self.constant(part)).collect::<Vec<_>>();
        let global = |id| self.typed_constant(module.address_of(id)).to_vec();
        let kind = match context.constant_kind(value) {
            Some(&ConstantKind::Splat(lane)) if is_number(module, lane) => {
                context.constant_kind(lane)
            }
            kind => kind,
        };
        match kind.expect("only constants are numbered") {
            ConstantKind::Zero => (constant::ZERO, vec![]),
            ConstantKind::Undef => (constant::UNDEF, vec![]),
            ConstantKind::Poison => (constant::POISON, vec![]),
            ConstantKind::Int(number) => match number.to_i64().filter(|_| number.width() <= 64) {
                Some(number) => (constant::INTEGER, vec![folded(number)]),
                None => (constant::WIDE_INTEGER, wide_integer(number)),
            },
            ConstantKind::Float(number) => (
                constant::FLOAT,
                match (number.kind(), number.bits()) {
                    (FloatKind::X87, bits) => vec![(bits >> 16) as u64, bits as u64 & 0xffff],
                    (FloatKind::Quad | FloatKind::PpcDouble, bits) => {
                        vec![bits as u64, (bits >> 64) as u64]
                    }
                    (_, bits) => vec![bits as u64],
                },
            ),
            ConstantKind::Splat(_) => match context.fixed_lanes(ty) {
                Some(lanes) => (constant::AGGREGATE, indices().repeat(lanes as usize)),
                None => (constant::SHUFFLE, indices()),
            },
            ConstantKind::Aggregate(_) => data(module, value)
                .map_or_else(|| (constant::AGGREGATE, indices()), |bits| (constant::DATA, bits)),
            ConstantKind::PtrAuth(_) => (constant::PTRAUTH, indices()),
            ConstantKind::Expr(expr) => self.expression_record(expr, ty),
            ConstantKind::InlineAsm(asm) => (constant::ASM, self.asm_record(asm)),
            &ConstantKind::DsoLocalEquivalent(id) => (constant::DSO_LOCAL, global(id)),
            &ConstantKind::NoCfi(id) => (constant::NO_CFI, global(id)),
            &ConstantKind::BlockAddress { function, label } => {
                match self.labels.get(&(function, label)) {
                    Some(&position) => {
                        (constant::BLOCK_ADDRESS, [global(function), vec![position]].concat())
                    }
                    None => (
                        constant::CAST,
                        [vec![operator_code(Opcode::IntToPtr), self.ty(Type::I32)], indices()]
                            .concat(),
                    ),
                }
            }
            ConstantKind::Bytes(_) | ConstantKind::Global(_) | ConstantKind::Metadata(_) => {
                unreachable!("these have records of their own")
            }
        }
    }

    fn expression_record(&self, expr: &ConstantExpr, ty: Type) -> (u32, Vec<u64>) {
        let typed: Vec<[u64; 2]> =
            expr.operands.iter().map(|&it| self.typed_constant(it)).collect();
        let flags = flags_code(expr.opcode, expr.flags);
        match (expr.opcode, &typed[..]) {
            (Opcode::Gep, _) => {
                let head =
                    vec![self.ty(expr.indexed.expect("an address has an indexed type")), flags];
                let bounds = expr.in_range.as_ref().map(|(lower, upper)| range(lower, upper));
                (
                    if bounds.is_some() { constant::RANGED_GEP } else { constant::GEP },
                    [head, bounds.unwrap_or_default(), typed.concat()].concat(),
                )
            }
            (Opcode::ExtractElement, _) => (constant::EXTRACT, typed.concat()),
            (Opcode::InsertElement, &[[_, vector], [_, lane], [index_type, index]]) => {
                (constant::INSERT, vec![vector, lane, index_type, index])
            }
            (Opcode::ShuffleVector, &[[source, left], [_, right], [_, mask]]) => {
                match source == self.ty(ty) {
                    true => (constant::SHUFFLE, vec![left, right, mask]),
                    false => (constant::RESIZING_SHUFFLE, vec![source, left, right, mask]),
                }
            }
            (opcode, &[[source_type, source]]) if CASTS.contains(&opcode) => {
                (constant::CAST, vec![operator_code(opcode), source_type, source])
            }
            (opcode, _) => {
                (constant::BINARY, vec![operator_code(opcode), typed[0][1], typed[1][1], flags])
            }
        }
    }

    fn asm_record(&self, asm: &InlineAsm) -> Vec<u64> {
        let bits = [asm.side_effect, asm.align_stack, asm.intel_dialect, asm.unwind]
            .into_iter()
            .zip(0..)
            .map(|(is_set, bit)| u64::from(is_set) << bit);
        let mut numbers = vec![self.ty(asm.signature), bits.sum()];
        for text in [asm.text, asm.constraints].map(|it| self.module.context.text(it)) {
            numbers.push(text.len() as u64);
            numbers.extend(letters(text));
        }
        numbers
    }
}
