//! Vectors and tensors of numbers.

use foldwright_ir::{Symbol, Type};
use foldwright_num::{Float, Int};

use super::{Attr, AttrData, MlirContext, TypeData};

/// `dense<...> : ty`. Each number takes a whole number of little-endian bytes, and a complex
/// element is two numbers.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Dense {
    pub ty: Type,
    /// Whether all elements are equal, in which case `bytes` holds only one.
    pub splat: bool,
    pub bytes: Symbol,
}

/// One number of a constant.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Scalar {
    Int(Int),
    Float(Float),
}

impl Scalar {
    /// Appends the bytes that a [`Dense`] keeps for this number.
    pub fn write_bytes(&self, out: &mut Vec<u8>) {
        match self {
            Self::Int(number) => number.write_le_bytes(out),
            Self::Float(number) => number.to_int_bits().write_le_bytes(out),
        }
    }
}

impl MlirContext {
    /// For a shaped type, the type of its numbers and how many make an element.
    pub fn dense_layout(&self, ty: Type) -> Option<(Type, usize)> {
        let element = self.shaped_element(ty)?;
        let (number, parts) = match *self.type_data(element) {
            TypeData::Complex(part) => (part, 2),
            _ => (element, 1),
        };
        self.scalar_width(number).map(|_| (number, parts))
    }

    /// The bytes that a [`Dense`] keeps for one number of this type.
    pub fn number_bytes(&self, number: Type) -> usize {
        self.scalar_width(number).map_or(1, |width| width.div_ceil(8) as usize)
    }

    /// A dense attribute from the bytes of all its elements, or of one for a splat.
    pub fn dense_from_bytes(&self, ty: Type, bytes: &[u8]) -> Attr {
        let (number, parts) = self.dense_layout(ty).expect("the elements are numbers");
        let size = self.number_bytes(number) * parts;
        let first = bytes.get(..size).filter(|first| bytes.chunks(size).all(|it| it == *first));
        let bytes = self.symbol(first.unwrap_or(bytes));
        self.make_attr(AttrData::Dense(Dense { ty, splat: first.is_some(), bytes }))
    }

    /// The numbers that a dense attribute keeps: those of one element, if it is a splat.
    pub fn dense_numbers(&self, dense: Dense) -> impl ExactSizeIterator<Item = Scalar> {
        let (number, _) = self.dense_layout(dense.ty).expect("the elements are numbers");
        let width = self.scalar_width(number).expect("the type is a number's");
        self.text(dense.bytes).chunks(self.number_bytes(number)).map(move |bytes| {
            let bits = Int::from_le_bytes(width, bytes);
            match number.float_kind() {
                Some(kind) => Scalar::Float(Float::from_int_bits(kind, &bits)),
                None => Scalar::Int(bits),
            }
        })
    }

    /// The constant of type `ty` with these numbers. One number makes a scalar or a splat.
    pub fn constant_attr(&self, ty: Type, numbers: &[Scalar]) -> Attr {
        match numbers {
            _ if self.shaped_element(ty).is_some() => {
                let mut bytes = Vec::new();
                numbers.iter().for_each(|number| number.write_bytes(&mut bytes));
                self.dense_from_bytes(ty, &bytes)
            }
            [Scalar::Int(value)] => self.make_attr(AttrData::Int { ty, value: value.clone() }),
            [Scalar::Float(number)] => self.make_attr(AttrData::Float(*number)),
            _ => unreachable!("a scalar constant is one number"),
        }
    }

    /// The number, if `attr` is one or a splat of one.
    pub fn as_scalar_or_splat(&self, attr: Attr) -> Option<Scalar> {
        match self.attr_data(attr) {
            AttrData::Int { value, .. } => Some(Scalar::Int(value.clone())),
            AttrData::Float(number) => Some(Scalar::Float(*number)),
            AttrData::Dense(dense) if dense.splat => {
                let mut numbers = self.dense_numbers(*dense);
                if numbers.len() == 1 { numbers.next() } else { None }
            }
            _ => None,
        }
    }
}
