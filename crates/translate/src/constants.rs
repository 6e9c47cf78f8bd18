//! Constants, from the attributes that hold them.

use foldwright_ir::{Symbol, Type, TypeKind, Value};
use foldwright_mlir::model::{Attr, AttrData, Dense, Scalar};
use foldwright_num::{Float, Int};

use crate::{Translated, Translator};

/// LLVM IR spells out each element of an array, unless all are zero.
const LONGEST_SPLAT: u64 = 1 << 26;
const MISFIT: &str =
    "has a value that does not fit its type, or of a kind that cannot be translated";

impl Translator<'_> {
    /// The constant of the LLVM type `ty` that an attribute holds.
    pub fn constant(&self, attr: Attr, ty: Type) -> Translated<Value> {
        let target = &*self.module.context;
        let made = match *self.context.attr_data(attr) {
            AttrData::String { text, .. } => Some(target.bytes(self.context.text(text))),
            AttrData::Dense(dense) => return self.elements(dense, ty),
            AttrData::DenseResource { ty: shape, key } => {
                return self.elements(self.resource(shape, key).ok_or(MISFIT)?, ty);
            }
            AttrData::Array(ref items) if target.element_count(ty) == Some(items.len() as u64) => {
                let field = |(&item, index)| {
                    self.number(
                        self.context.as_scalar_or_splat(item)?,
                        target.element_type(ty, index)?,
                    )
                };
                items
                    .iter()
                    .zip(0..)
                    .map(field)
                    .collect::<Option<Vec<_>>>()
                    .map(|fields| target.aggregate(ty, &fields))
            }
            _ => self.context.as_scalar_or_splat(attr).and_then(|number| self.number(number, ty)),
        };
        made.filter(|&it| self.module.constant_type(it) == ty).ok_or_else(|| MISFIT.into())
    }

    /// A float of a format that LLVM lacks is its bits.
    fn number(&self, number: Scalar, ty: Type) -> Option<Value> {
        let target = &*self.module.context;
        Some(match (number, target.kind(ty)) {
            (Scalar::Int(number), TypeKind::Int(width)) => target.int(number.sext_or_trunc(width)),
            (Scalar::Float(number), TypeKind::Int(width)) if number.kind().bits() == width => {
                target.int(number.to_int_bits())
            }
            (Scalar::Float(number), TypeKind::Float(kind))
                if number.kind().bits() == kind.bits() =>
            {
                target.float(Float::from_bits(kind, number.bits()))
            }
            _ => return None,
        })
    }

    /// A blob is its alignment in four bytes, and then its data.
    fn resource(&self, ty: Type, key: Symbol) -> Option<Dense> {
        let resource = self
            .source
            .resources
            .iter()
            .find(|it| it.key == key && self.context.is_named(it.group, "builtin"))?;
        let digits = resource.value.strip_prefix(b"\"0x")?.strip_suffix(b"\"")?.get(8..)?;
        let bytes = digits
            .chunks(2)
            .map(|pair| Some(Int::parse_hex(8, pair)?.low_u64() as u8))
            .collect::<Option<Vec<_>>>()?;
        self.context.dense_layout(ty).map(|_| Dense {
            ty,
            splat: false,
            bytes: self.context.symbol(&bytes),
        })
    }

    /// Nested arrays, vectors and pairs of numbers, which are built from the innermost out.
    fn elements(&self, dense: Dense, ty: Type) -> Translated<Value> {
        let target = &*self.module.context;
        let mut levels = Vec::from_iter(std::iter::successors(Some(ty), |&it| {
            if target.is_vector(it) { Some(target.scalar(it)) } else { target.element_type(it, 0) }
        }));
        let leaf = levels.pop().unwrap_or(ty);
        if self.context.static_size(dense.ty) == Some(0)
            || dense.splat && self.context.text(dense.bytes).iter().all(|&byte| byte == 0)
        {
            return Ok(target.zero(ty));
        }
        let mut parts: Vec<Value> = self
            .context
            .dense_numbers(dense)
            .map(|it| self.number(it, leaf))
            .collect::<Option<_>>()
            .ok_or(MISFIT)?;
        let mut total = 1u64;
        for &level in levels.iter().rev() {
            let count = target.element_count(level).unwrap_or(1);
            total = total.saturating_mul(count);
            let is_uniform = target
                .struct_body(level)
                .is_none_or(|body| body.fields.iter().all(|&it| it == body.fields[0]));
            parts = match parts[..] {
                _ if !is_uniform => return Err(MISFIT.into()),
                [lane] if dense.splat && target.is_vector(level) => vec![target.splat(level, lane)],
                [_] if dense.splat && total > LONGEST_SPLAT => {
                    return Err(format!(
                        "repeats a value that is not zero more than {LONGEST_SPLAT} times"
                    ));
                }
                [only] if dense.splat => vec![target.aggregate(level, &vec![only; count as usize])],
                _ if target.element_count(level).is_some()
                    && (parts.len() as u64).is_multiple_of(count) =>
                {
                    parts.chunks(count as usize).map(|it| target.aggregate(level, it)).collect()
                }
                _ => return Err(MISFIT.into()),
            };
        }
        if let [whole] = parts[..] { Ok(whole) } else { Err(MISFIT.into()) }
    }
}
