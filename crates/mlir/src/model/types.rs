//! The builtin types.
//!
//! Signless integers, floats and `index` are the store's inline types, and the `llvm` dialect's
//! types are the store's pointers, arrays, structs and functions. The rest are described here.

use foldwright_ir::{Type, TypeKind};
use smallvec::{SmallVec, smallvec};

use super::{Attr, Foreign, MlirContext};

/// The size, stride or offset that is spelled `?`.
pub const DYNAMIC: i64 = i64::MIN;

/// The sizes of the dimensions, or their strides.
pub type Shape = SmallVec<[i64; 4]>;
/// A short list of types.
pub type Types = SmallVec<[Type; 4]>;

/// What a type is; see [`MlirContext::type_data`] and [`MlirContext::make_type`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum TypeData {
    /// One of the store's own types, which [`foldwright_ir::Context::kind`] describes.
    Core,
    /// `si8` or `ui8`.
    Integer {
        width: u32,
        signed: bool,
    },
    None,
    Complex(Type),
    Tuple(Types),
    Function {
        inputs: Types,
        results: Types,
    },
    /// `scalable` has one entry for each dimension.
    Vector {
        shape: Shape,
        scalable: SmallVec<[bool; 8]>,
        element: Type,
    },
    /// An unranked tensor has no shape.
    Tensor {
        shape: Option<Shape>,
        element: Type,
        encoding: Option<Attr>,
    },
    MemRef(MemRef),
    /// A type of another dialect.
    Opaque(Foreign),
}

/// The parts of a `memref` type.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MemRef {
    /// An unranked memref has no shape.
    pub shape: Option<Shape>,
    pub element: Type,
    /// The identity layout is left out.
    pub layout: Option<Attr>,
    /// The default memory space is left out.
    pub space: Option<Attr>,
}

impl MemRef {
    /// A ranked memref with the identity layout, in the default memory space.
    pub fn plain(shape: &[i64], element: Type) -> Self {
        Self { shape: Some(shape.into()), element, layout: None, space: None }
    }

    /// The sizes; an unranked memref has none.
    pub fn sizes(&self) -> &[i64] {
        self.shape.as_deref().unwrap_or_default()
    }
}

/// A strided layout. Any of the numbers may be [`DYNAMIC`].
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Strides {
    pub strides: Shape,
    pub offset: i64,
}

impl Strides {
    /// The strides of a contiguous buffer whose last dimension varies fastest.
    pub fn row_major(shape: &[i64]) -> Self {
        let mut strides: Shape = smallvec![1; shape.len()];
        for outer in (1..shape.len()).rev() {
            let (stride, size) = (strides[outer], shape[outer]);
            let is_known = stride != DYNAMIC && size > 0;
            strides[outer - 1] = stride.checked_mul(size).filter(|_| is_known).unwrap_or(DYNAMIC);
        }
        Self { strides, offset: 0 }
    }
}

impl MlirContext {
    /// What `ty` is.
    #[inline]
    pub fn type_data(&self, ty: Type) -> &TypeData {
        match ty.composite_index().map(|_| self.kind(ty)) {
            Some(TypeKind::Dialect { index, .. }) => self.types.get(index),
            _ => &TypeData::Core,
        }
    }

    /// The type with these parts. A memref loses a layout or a memory space that is the default.
    pub fn make_type(&self, mut data: TypeData) -> Type {
        debug_assert_ne!(data, TypeData::Core);
        if let TypeData::MemRef(MemRef { layout, space, .. }) = &mut data {
            layout.take_if(|it| self.as_map(*it).is_some_and(|map| self.affine.is_identity(map)));
            space.take_if(|it| self.as_i64(*it) == Some(0));
        }
        let element = match data {
            TypeData::Vector { element, .. } | TypeData::Tensor { element, .. } => Some(element),
            _ => None,
        };
        self.intern_type(TypeKind::Dialect { index: self.types.intern(&data), element })
    }

    /// The type `none`.
    pub fn none_type(&self) -> Type {
        self.make_type(TypeData::None)
    }

    /// The builtin function type `(inputs) -> results`.
    pub fn signature_type(&self, inputs: &[Type], results: &[Type]) -> Type {
        self.make_type(TypeData::Function { inputs: inputs.into(), results: results.into() })
    }

    /// The inputs and results of a builtin function type.
    pub fn as_signature(&self, ty: Type) -> Option<(&[Type], &[Type])> {
        match self.type_data(ty) {
            TypeData::Function { inputs, results } => Some((inputs, results)),
            _ => None,
        }
    }

    /// A vector of which no dimension is scalable.
    pub fn fixed_vector(&self, shape: &[i64], element: Type) -> Type {
        let scalable = smallvec![false; shape.len()];
        self.make_type(TypeData::Vector { shape: shape.into(), scalable, element })
    }

    /// The parts of a ranked or unranked memref type.
    #[inline]
    pub fn as_memref(&self, ty: Type) -> Option<&MemRef> {
        match self.type_data(ty) {
            TypeData::MemRef(memref) => Some(memref),
            _ => None,
        }
    }

    /// The sizes of a vector, a ranked tensor or a ranked memref.
    #[inline]
    pub fn shape(&self, ty: Type) -> Option<&[i64]> {
        match self.type_data(ty) {
            TypeData::Vector { shape, .. } => Some(shape),
            TypeData::Tensor { shape, .. } | TypeData::MemRef(MemRef { shape, .. }) => {
                shape.as_deref()
            }
            _ => None,
        }
    }

    /// The number of elements of a type whose shape is static, if that fits.
    pub fn static_size(&self, ty: Type) -> Option<u64> {
        let multiply = |count: u64, &size| count.checked_mul(u64::try_from(size).ok()?);
        self.shape(ty)?.iter().try_fold(1, multiply)
    }

    /// The element type of a vector, a tensor or a memref.
    #[inline]
    pub fn shaped_element(&self, ty: Type) -> Option<Type> {
        match *self.type_data(ty) {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef(MemRef { element, .. }) => Some(element),
            _ => None,
        }
    }

    /// A type of the same shape as `shaped` with this element; if that is no shaped type, `element`.
    pub fn with_element(&self, shaped: Type, new: Type) -> Type {
        let mut data = self.type_data(shaped).clone();
        match &mut data {
            TypeData::Vector { element, .. }
            | TypeData::Tensor { element, .. }
            | TypeData::MemRef(MemRef { element, .. }) => *element = new,
            _ => return new,
        }
        self.make_type(data)
    }

    /// Whether this is a vector with a scalable dimension.
    pub fn is_scalable(&self, ty: Type) -> bool {
        matches!(self.type_data(ty), TypeData::Vector { scalable, .. } if scalable.contains(&true))
    }

    /// The width of a signless, signed or unsigned integer type.
    #[inline]
    pub fn integer_width(&self, ty: Type) -> Option<u32> {
        match *self.type_data(ty) {
            TypeData::Integer { width, .. } => Some(width),
            _ => ty.int_width(),
        }
    }

    /// The width at which a value of an integer, `index` or float type is kept. The one value of
    /// `i0` is kept as a zero of one bit.
    #[inline]
    pub fn scalar_width(&self, ty: Type) -> Option<u32> {
        match ty {
            Type::INDEX => Some(Type::INDEX_WIDTH),
            _ => self
                .integer_width(ty)
                .map(|width| width.max(1))
                .or(ty.float_kind().map(|kind| kind.bits())),
        }
    }

    /// Whether this is an unsigned integer type.
    pub fn is_unsigned(&self, ty: Type) -> bool {
        matches!(self.type_data(ty), TypeData::Integer { signed: false, .. })
    }
}
