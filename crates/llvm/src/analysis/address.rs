//! What address a `getelementptr` computes, as an instruction or as a constant expression.

use foldwright_ir::{Body, Detail, Flags, Opcode, Type, TypeKind, Value};

use crate::Scope;

/// How many address computations a walk toward the object goes through.
pub(super) const MOST_STEPS: usize = 12;

/// A `getelementptr` instruction or constant expression.
#[derive(Clone, Copy)]
pub struct Gep<'a> {
    pub base: Value,
    pub indices: &'a [Value],
    pub indexed: Type,
    pub flags: Flags,
}

/// What one index of a `getelementptr` adds to the address.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Step {
    /// The offset of a struct's field.
    Field(u64),
    /// The index, times the bytes from one `element` to the next.
    Scaled { index: Value, element: Type, stride: u64 },
    /// The index, times a size that only run time knows.
    Scalable { index: Value },
}

/// A pointer, as another pointer and a number of bytes from it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Address {
    pub base: Value,
    /// Wrapped at the index width, and extended by its sign.
    pub offset: i64,
    /// The flags that every step from the base has.
    pub flags: Flags,
}

impl<'m> Scope<'m> {
    /// The `getelementptr` that `value` is.
    #[inline]
    pub fn as_gep<'a>(&self, body: &'a Body, value: Value) -> Option<Gep<'a>> {
        let (operands, indexed, flags) = match body.defining_op(value) {
            Some(op) => match body.detail(op) {
                Detail::Gep(indexed) => (body.operands(op), indexed, body.flags(op)),
                _ => return None,
            },
            None => {
                let expr = body.context().as_expr(value)?;
                (&*expr.operands, expr.indexed?, expr.flags)
            }
        };
        Some(Gep { base: operands[0], indices: &operands[1..], indexed, flags })
    }

    /// The operand, if `value` is this cast as an instruction or as a constant expression.
    #[inline]
    pub fn cast_source(&self, body: &Body, value: Value, opcode: Opcode) -> Option<Value> {
        match body.defined_by(value, opcode) {
            Some(cast) => Some(body.operand(cast, 0)),
            None => Some(self.context.as_expr(value).filter(|it| it.opcode == opcode)?.operands[0]),
        }
    }

    /// What each index of a `getelementptr` adds, in order.
    #[inline]
    pub fn gep_steps(&self, gep: Gep<'_>) -> impl Iterator<Item = Step> {
        let mut outer: Option<Type> = None;
        gep.indices.iter().map(move |&index| {
            let (inner, step) = match outer {
                None => (gep.indexed, None),
                Some(outer) => self.step_into(outer, index),
            };
            outer = Some(inner);
            step.unwrap_or_else(|| match self.module.alloc_size(inner) {
                Some(stride) => Step::Scaled { index, element: inner, stride },
                None => Step::Scalable { index },
            })
        })
    }

    /// The type that `index` selects within `outer`, and its step unless that is the type's size.
    #[inline]
    fn step_into(&self, outer: Type, index: Value) -> (Type, Option<Step>) {
        match self.context.kind(outer) {
            TypeKind::Array { element, .. } => (element, None),
            TypeKind::Vector { element, .. } => {
                let stride = self.module.store_size(element);
                (element, stride.map(|stride| Step::Scaled { index, element, stride }))
            }
            _ => {
                let field = self.splat_int(index).map_or(0, |it| it.low_u64());
                let offset = self.module.field_offsets(outer).get(field as usize);
                let step = match offset.filter(|_| self.module.alloc_size(outer).is_some()) {
                    Some(&offset) => Step::Field(offset),
                    None => Step::Scalable { index },
                };
                (self.context.element_type(outer, field).unwrap_or(outer), Some(step))
            }
        }
    }

    /// The bytes that a step adds, modulo 2^64, if that is a constant.
    #[inline]
    pub fn step_offset(&self, step: Step) -> Option<i64> {
        match step {
            Step::Field(offset) => Some(offset as i64),
            Step::Scaled { stride: 0, .. } => Some(0),
            Step::Scaled { index, stride, .. } => {
                let index = self.splat_int(index)?;
                let index = index.to_i64().unwrap_or_else(|| index.low_u64() as i64);
                Some(index.wrapping_mul(stride as i64))
            }
            Step::Scalable { index } => self.context.is_zero(index).then_some(0),
        }
    }

    /// The bytes that a `getelementptr` adds in every lane, if that is a constant.
    #[inline]
    pub fn gep_constant_offset(&self, body: &Body, gep: Gep<'_>) -> Option<i64> {
        let add = |sum: i64, step| Some(sum.wrapping_add(self.step_offset(step)?));
        self.wrap_offset(body.ty(gep.base), self.gep_steps(gep).try_fold(0, add)?)
    }

    /// As [`Self::gep_constant_offset`], if no step wraps or turns back. The flags of such a
    /// `getelementptr` then say just what they would of one step by that offset.
    #[inline]
    pub fn gep_direct_offset(&self, body: &Body, gep: Gep<'_>) -> Option<i64> {
        let add = |sum: i64, step| {
            let bytes = match step {
                Step::Scaled { index, stride, .. } => {
                    self.splat_int(index)?.to_i64()?.checked_mul(stride.try_into().ok()?)?
                }
                _ => self.step_offset(step)?,
            };
            sum.checked_add(bytes).filter(|_| sum.signum() * bytes.signum() >= 0)
        };
        let offset = self.gep_steps(gep).try_fold(0, add)?;
        self.wrap_offset(body.ty(gep.base), offset).filter(|&wrapped| wrapped == offset)
    }

    /// The width at which offsets from a pointer, or from a vector of them, are computed.
    #[inline]
    pub fn index_width(&self, pointer: Type) -> u32 {
        let address_space = self.context.scalar(pointer).address_space().unwrap_or(0);
        self.module.data_layout.index_bits(address_space)
    }

    /// An offset as a pointer of this type sees it, unless its indices have more than 64 bits.
    #[inline]
    pub fn wrap_offset(&self, pointer: Type, offset: i64) -> Option<i64> {
        let spare = 64u32.checked_sub(self.index_width(pointer))?;
        Some(offset << spare >> spare)
    }

    /// `pointer` as a constant number of bytes from another pointer of the same type.
    pub fn strip_constant_offsets(&self, body: &Body, pointer: Value) -> Address {
        let flags = Opcode::Gep.allowed_flags();
        let mut address = Address { base: pointer, offset: 0, flags };
        for _ in 0..MOST_STEPS {
            match self.strip_one_offset(body, address) {
                Some(nearer) => address = nearer,
                None => break,
            }
        }
        address
    }

    /// The same address from the pointer that its base is a constant offset from.
    #[inline]
    pub fn strip_one_offset(&self, body: &Body, address: Address) -> Option<Address> {
        let gep = self.as_gep(body, address.base)?;
        let ty = Some(body.ty(gep.base)).filter(|&ty| ty == body.ty(address.base))?;
        let offset = address.offset.wrapping_add(self.gep_constant_offset(body, gep)?);
        let offset = self.wrap_offset(ty, offset)?;
        Some(Address { base: gep.base, offset, flags: address.flags & gep.flags })
    }
}
