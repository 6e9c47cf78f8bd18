//! Blocks of constants, which may refer to later ones.

use std::sync::Arc;

use foldwright_ir::{
    ConstantKind, Flags, GlobalId, InlineAsm, Opcode, Predicate, Type, TypeKind, Value,
};
use foldwright_num::{Float, FloatKind, Int};

use super::stream::{Record, Span, bytes_of};
use super::{Fault, Reader, Result, fail, lookup};
use crate::bitcode::codes::{self, constant, unfolded};
use crate::module::checked_constants::{Operator, has_constant_form};
use crate::module::type_rules::{has_constants, has_zero};
use crate::text::keywords::numbered_label;

/// What the index of a value stands for.
#[derive(Clone)]
pub enum Known {
    Value(Value),
    /// What was once a constant expression, or holds one, and must now be computed by instructions.
    Computed(Arc<Recipe>),
}

impl Known {
    pub fn constant(&self) -> Result<Value> {
        match self {
            Self::Value(value) => Ok(*value),
            Self::Computed(_) => {
                fail("a global holds a kind of constant expression that LLVM 22 no longer has")
            }
        }
    }
}

/// How a constant is made of others.
pub struct Recipe {
    pub shape: Shape,
    pub ty: Type,
    /// The indices of the others.
    pub parts: Vec<u64>,
    offset: usize,
}

pub enum Shape {
    Aggregate,
    SignedPointer,
    Operation(Operator, Option<Predicate>),
}

/// A `blockaddress`, whose block is found once all bodies are read.
#[derive(Clone, Copy)]
pub struct BlockReference {
    pub function: GlobalId,
    pub number: u32,
    pub offset: usize,
}

impl Reader<'_> {
    /// The value with this index, where `own` holds those after the module's.
    #[inline(always)]
    pub fn known<'t>(&'t self, own: &'t [Known], index: u64) -> Option<&'t Known> {
        match (index as usize).checked_sub(self.values.len()) {
            Some(index) => own.get(index),
            None => self.values.get(index as usize),
        }
    }

    /// Adds the constants of a block to `own`.
    pub fn read_constants(
        &self,
        span: Span,
        own: &mut Vec<Known>,
        references: &mut Vec<BlockReference>,
    ) -> Result<()> {
        let (mut ty, first) = (Type::I32, own.len());
        self.stream.records(span, |record| {
            if record.code == constant::TYPE {
                ty = self.ty(record.number()?)?;
                return if has_constants(&self.module.context, ty) {
                    Ok(())
                } else {
                    fail("no constant has this type")
                };
            }
            own.push(match self.simple_constant(record, ty, references)? {
                Some(value) if self.module.constant_type(value) == ty => Known::Value(value),
                Some(_) => return fail("a constant has the wrong type"),
                None => Known::Computed(Arc::new(self.recipe(record, ty)?)),
            });
            Ok(())
        })?;
        self.finish_constants(own, first)
    }

    fn simple_constant(
        &self,
        record: &mut Record<'_>,
        ty: Type,
        references: &mut Vec<BlockReference>,
    ) -> Result<Option<Value>> {
        let (context, wrong_type) = (&*self.module.context, "a constant has the wrong type");
        let lane = context.scalar(ty);
        let kind = match record.code {
            constant::ZERO => {
                return Ok(Some(
                    has_zero(context, ty).then(|| context.zero(ty)).ok_or(wrong_type)?,
                ));
            }
            constant::UNDEF => ConstantKind::Undef,
            constant::POISON => ConstantKind::Poison,
            constant::INTEGER | constant::WIDE_INTEGER => {
                let width = lane.int_width().ok_or(wrong_type)?;
                let number = match record.code {
                    constant::INTEGER => Int::from_i64(width, unfolded(record.number()?)),
                    _ => record.wide_integer(width, record.rest().len() as u64)?,
                };
                return Ok(Some(context.splat(ty, context.int(number))));
            }
            constant::FLOAT => {
                let (kind, first, second) = (
                    lane.float_kind().ok_or(wrong_type)?,
                    u128::from(record.number()?),
                    u128::from(record.or_zero()),
                );
                let bits = if kind == FloatKind::X87 {
                    first << 16 | second & 0xffff
                } else {
                    second << 64 | first
                };
                return Ok(Some(context.splat(ty, context.float(Float::from_bits(kind, bits)))));
            }
            constant::BYTES => return Ok(Some(context.bytes(&record.text()))),
            constant::C_STRING => {
                return Ok(Some(context.bytes(&[record.text(), vec![0]].concat())));
            }
            constant::DATA => return Ok(Some(self.data(record.rest(), ty).ok_or(wrong_type)?)),
            constant::ASM if ty == Type::PTR => {
                ConstantKind::InlineAsm(Box::new(self.inline_asm(record)?))
            }
            constant::BLOCK_ADDRESS | constant::DSO_LOCAL | constant::NO_CFI => {
                let address = lookup(&self.values, record.take(2)?[1], "global")?.constant()?;
                let id = context
                    .as_global(address)
                    .filter(|_| self.module.constant_type(address) == ty)
                    .ok_or(wrong_type)?;
                match record.code {
                    constant::NO_CFI => ConstantKind::NoCfi(id),
                    constant::BLOCK_ADDRESS => {
                        let number = record.at_most(u32::MAX.into())? as u32;
                        references.push(BlockReference {
                            function: id,
                            number,
                            offset: record.offset,
                        });
                        ConstantKind::BlockAddress {
                            function: id,
                            label: numbered_label(context, number),
                        }
                    }
                    _ if matches!(
                        context.kind(self.module.globals[id].value_type),
                        TypeKind::Function { .. }
                    ) =>
                    {
                        ConstantKind::DsoLocalEquivalent(id)
                    }
                    _ => return fail("'dso_local_equivalent' must name a function"),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(context.intern_constant(ty, kind)))
    }

    /// An array or a vector of numbers that are given by their bits.
    fn data(&self, numbers: &[u64], ty: Type) -> Option<Value> {
        let context = &*self.module.context;
        let (TypeKind::Array { element, .. } | TypeKind::Vector { element, scalable: false, .. }) =
            context.kind(ty)
        else {
            return None;
        };
        let lane = |&bits: &u64| match context.kind(element) {
            TypeKind::Int(width @ ..=64) => Some(context.int(Int::new(width, bits))),
            TypeKind::Float(kind) => Some(context.float(Float::from_bits(kind, bits.into()))),
            _ => None,
        };
        let lanes: Vec<Value> = numbers.iter().map(lane).collect::<Option<_>>()?;
        (context.element_count(ty) == Some(lanes.len() as u64))
            .then(|| context.aggregate(ty, &lanes))
    }

    fn inline_asm(&self, record: &mut Record<'_>) -> Result<InlineAsm> {
        let (signature, bits) = (self.ty(record.number()?)?, record.number()?);
        if !matches!(self.module.context.kind(signature), TypeKind::Function { .. }) {
            return fail("inline assembly needs a function's type");
        }
        let mut string = || {
            record
                .number()
                .and_then(|length| Ok(self.module.context.symbol(&bytes_of(record.take(length)?))))
        };
        let [side_effect, align_stack, intel_dialect, unwind] =
            [0, 1, 2, 3].map(|bit| bits >> bit & 1 != 0);
        Ok(InlineAsm {
            signature,
            text: string()?,
            constraints: string()?,
            side_effect,
            align_stack,
            intel_dialect,
            unwind,
        })
    }

    fn recipe(&self, record: &mut Record<'_>, ty: Type) -> Result<Recipe> {
        let is_float = self.module.context.scalar(ty).is_float();
        let (malformed, offset) = ("a constant expression is malformed", record.offset);
        let (mut flags, mut predicate) = (0, None);
        let (opcode, parts) = match (record.code, record.rest()) {
            (constant::AGGREGATE, parts) => {
                return Ok(Recipe { shape: Shape::Aggregate, ty, parts: parts.into(), offset });
            }
            (constant::SHORT_PTRAUTH | constant::PTRAUTH, parts) => {
                return Ok(Recipe { shape: Shape::SignedPointer, ty, parts: parts.into(), offset });
            }
            (
                constant::OLD_GEP
                | constant::OLD_INBOUNDS_GEP
                | constant::OLD_RANGED_GEP
                | constant::RANGED_GEP
                | constant::GEP,
                _,
            ) => return self.address_recipe(record, ty),
            (constant::BINARY, &[code, left, right, ref rest @ ..]) => {
                flags = rest.first().copied().unwrap_or(0);
                (codes::binary_opcode(code, is_float).ok_or(malformed)?, vec![left, right])
            }
            (constant::CAST, &[code, _, source]) => {
                (*lookup(&codes::CASTS, code, "cast")?, vec![source])
            }
            (constant::NEGATION, &[_, source]) => (Opcode::FNeg, vec![source]),
            (constant::SELECT, parts @ [_, _, _]) => (Opcode::Select, parts.into()),
            (constant::COMPARISON, &[_, left, right, code]) => {
                let (opcode, found) = codes::comparison(code).ok_or(malformed)?;
                predicate = Some(found);
                (opcode, vec![left, right])
            }
            (constant::EXTRACT, &[_, vector, _, index]) => {
                (Opcode::ExtractElement, vec![vector, index])
            }
            (constant::INSERT, &[vector, lane, _, index]) => {
                (Opcode::InsertElement, vec![vector, lane, index])
            }
            (constant::SHUFFLE, &[left, right, mask])
            | (constant::RESIZING_SHUFFLE, &[_, left, right, mask]) => {
                (Opcode::ShuffleVector, vec![left, right, mask])
            }
            (code, _) => return fail(format!("a constant of kind {code} is unknown or malformed")),
        };
        let operator = Operator {
            opcode,
            flags: codes::flags_from_code(opcode, flags),
            indexed: None,
            in_range: None,
        };
        Ok(Recipe { shape: Shape::Operation(operator, predicate), ty, parts, offset })
    }

    fn address_recipe(&self, record: &mut Record<'_>, ty: Type) -> Result<Recipe> {
        let indexed = Some(self.ty(record.number()?)?);
        let flags = match record.code {
            constant::OLD_GEP => Flags::empty(),
            constant::OLD_INBOUNDS_GEP => Flags::WITHIN_OBJECT,
            // The other bits name an index that was `inrange`, which now says nothing.
            constant::OLD_RANGED_GEP => codes::flags_from_code(Opcode::Gep, record.number()? & 1),
            _ => codes::flags_from_code(Opcode::Gep, record.number()?),
        };
        let in_range = (record.code == constant::RANGED_GEP)
            .then(|| record.width().and_then(|width| record.range(width)))
            .transpose()?;
        let parts: Vec<u64> = record.rest().chunks_exact(2).map(|pair| pair[1]).collect();
        if parts.is_empty() {
            return fail("a constant 'getelementptr' has no base");
        }
        let shape =
            Shape::Operation(Operator { opcode: Opcode::Gep, flags, indexed, in_range }, None);
        Ok(Recipe { shape, ty, parts, offset: record.offset })
    }

    /// Follows the recipes of `own` from `first` on, parts first.
    fn finish_constants(&self, own: &mut [Known], first: usize) -> Result<()> {
        #[derive(Clone, Copy, PartialEq)]
        enum State {
            New,
            Open,
            Done,
        }
        let (base, mut states) =
            ((self.values.len() + first) as u64, vec![State::New; own.len() - first]);
        let mut pending: Vec<(usize, bool)> =
            (0..states.len()).rev().map(|it| (it, false)).collect();
        while let Some((index, has_parts)) = pending.pop() {
            let Known::Computed(recipe) = &own[first + index] else { continue };
            if has_parts {
                let made = self.follow(recipe, own).map_err(|fault| fault.at(recipe.offset))?;
                made.into_iter().for_each(|value| own[first + index] = Known::Value(value));
                states[index] = State::Done;
            } else if states[index] == State::Open {
                return Err(Fault::from("a constant contains itself").at(recipe.offset));
            } else if states[index] == State::New {
                states[index] = State::Open;
                pending.push((index, true));
                let parts = recipe.parts.iter().filter_map(|part| part.checked_sub(base));
                pending.extend(
                    parts
                        .filter(|&part| part < states.len() as u64)
                        .map(|part| (part as usize, false)),
                );
            }
        }
        Ok(())
    }

    /// The constant that a recipe gives, unless it takes instructions.
    fn follow(&self, recipe: &Recipe, own: &[Known]) -> Result<Option<Value>> {
        let (module, context, ty) = (&self.module, &*self.module.context, recipe.ty);
        let mut parts = Vec::with_capacity(recipe.parts.len());
        for &index in &recipe.parts {
            match self.known(own, index) {
                Some(Known::Computed(_)) => {}
                Some(Known::Value(part))
                    if context
                        .constant_kind(*part)
                        .is_some_and(|it| !matches!(it, ConstantKind::InlineAsm(_))) =>
                {
                    parts.push(*part)
                }
                _ => return fail(format!("there is no constant {index}")),
            }
        }
        let is_whole = context.element_count(ty) == Some(recipe.parts.len() as u64);
        let made = match &recipe.shape {
            Shape::Aggregate if !is_whole => {
                return fail("a constant has the wrong number of parts");
            }
            _ if parts.len() < recipe.parts.len() => return Ok(None),
            Shape::Operation(operator, _) if !has_constant_form(operator.opcode) => {
                return Ok(None);
            }
            Shape::Operation(operator, _) => Some(module.checked_expression(operator, &parts, ty)?),
            Shape::SignedPointer => Some(module.signed_pointer(&parts)?),
            Shape::Aggregate => {
                let fits = parts.iter().zip(0..).all(|(&part, index)| {
                    context.element_type(ty, index) == Some(module.constant_type(part))
                });
                fits.then(|| context.aggregate(ty, &parts))
            }
        };
        Ok(Some(
            made.filter(|&it| module.constant_type(it) == ty)
                .ok_or("a constant has the wrong type")?,
        ))
    }
}
