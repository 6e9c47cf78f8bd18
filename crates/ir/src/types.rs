//! Types. Scalars are encoded in the handle itself; the rest are interned in the [`Context`].

use std::sync::OnceLock;

use foldwright_num::FloatKind;

use crate::{Context, IndexList, Symbol, hash_of};

const PAYLOAD_BITS: u32 = 24;
const PAYLOAD: u32 = (1 << PAYLOAD_BITS) - 1;
const POINTERS: u32 = 1 << PAYLOAD_BITS;
const FLOATS: u32 = 2 << PAYLOAD_BITS;
const KEYWORDS: u32 = 3 << PAYLOAD_BITS;
const INTERNED: u32 = 4 << PAYLOAD_BITS;

/// A type. Equal types have equal handles.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Type(u32);

impl Type {
    pub const I1: Self = Self::int(1);
    pub const I8: Self = Self::int(8);
    pub const I16: Self = Self::int(16);
    pub const I32: Self = Self::int(32);
    pub const I64: Self = Self::int(64);
    /// A pointer in address space 0.
    pub const PTR: Self = Self::pointer(0);
    pub const VOID: Self = Self(KEYWORDS);
    pub const LABEL: Self = Self(KEYWORDS + 1);
    pub const METADATA: Self = Self(KEYWORDS + 2);
    pub const TOKEN: Self = Self(KEYWORDS + 3);
    pub const X86_AMX: Self = Self(KEYWORDS + 4);
    /// MLIR's `index`.
    pub const INDEX: Self = Self(KEYWORDS + 5);

    /// The width at which `index` values are folded.
    pub const INDEX_WIDTH: u32 = 64;

    /// A signless integer type; `width` is below 2^24.
    #[inline]
    pub const fn int(width: u32) -> Self {
        assert!(width <= PAYLOAD);
        Self(width)
    }

    /// A pointer type; `address_space` is below 2^24.
    #[inline]
    pub const fn pointer(address_space: u32) -> Self {
        assert!(address_space <= PAYLOAD);
        Self(POINTERS + address_space)
    }

    /// A floating-point type.
    #[inline]
    pub const fn float(kind: FloatKind) -> Self {
        Self(FLOATS + kind as u32)
    }

    #[inline]
    fn payload_of(self, family: u32) -> Option<u32> {
        (self.0 & !PAYLOAD == family).then_some(self.0 & PAYLOAD)
    }

    /// The width, if this is a scalar integer type.
    #[inline]
    pub fn int_width(self) -> Option<u32> {
        self.payload_of(0)
    }

    /// The address space, if this is a scalar pointer type.
    #[inline]
    pub fn address_space(self) -> Option<u32> {
        self.payload_of(POINTERS)
    }

    /// The format, if this is a scalar floating-point type.
    #[inline]
    pub fn float_kind(self) -> Option<FloatKind> {
        self.payload_of(FLOATS).map(|index| FloatKind::ALL[index as usize])
    }

    /// Whether this is a scalar integer type.
    #[inline]
    pub fn is_int(self) -> bool {
        self.int_width().is_some()
    }

    /// Whether this is a scalar pointer type.
    #[inline]
    pub fn is_pointer(self) -> bool {
        self.address_space().is_some()
    }

    /// Whether this is a scalar floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        self.payload_of(FLOATS).is_some()
    }

    /// Sixteen bits that no other type has, and that are not all set. The usual types have them.
    #[inline]
    pub fn short_key(self) -> Option<u16> {
        const SHORT_PAYLOAD: u32 = (1 << 13) - 1;
        let family = self.0 >> PAYLOAD_BITS;
        (self.0 & PAYLOAD <= SHORT_PAYLOAD && self.0 < INTERNED + PAYLOAD)
            .then_some((family << 13 | self.0 & SHORT_PAYLOAD) as u16)
    }

    /// For a type with parts, a dense index for side tables. It differs between runs.
    #[inline]
    pub fn composite_index(self) -> Option<u32> {
        self.0.checked_sub(INTERNED)
    }
}

/// The fields of a struct.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct StructBody<'a> {
    pub fields: &'a [Type],
    pub packed: bool,
}

/// What a [`Type`] is. [`Context::intern_type`] is the way back.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum TypeKind<'a> {
    Int(u32),
    Float(FloatKind),
    Pointer(u32),
    /// One of the constants of [`Type`] that has no parts, such as [`Type::VOID`].
    Keyword(Type),
    Vector {
        element: Type,
        lanes: u32,
        scalable: bool,
    },
    Array {
        element: Type,
        length: u64,
    },
    /// A literal struct.
    Struct(StructBody<'a>),
    /// An identified struct. It has no name if it is numbered, and no body if it is opaque.
    Named {
        name: Option<Symbol>,
        body: Option<StructBody<'a>>,
    },
    Function {
        result: Type,
        parameters: &'a [Type],
        variadic: bool,
    },
    /// LLVM's `target("name", types..., numbers...)`.
    Target {
        name: Symbol,
        types: &'a [Type],
        numbers: IndexList,
    },
    /// An MLIR type, by its index in that crate's table. `element` is set where arithmetic
    /// applies to each element, as in a vector or a tensor.
    Dialect {
        index: u32,
        element: Option<Type>,
    },
}

/// The owned form of a [`TypeKind`] that does not fit in a handle.
pub(crate) enum Composite {
    Flat(TypeKind<'static>),
    Struct(Box<[Type]>, bool),
    Named(Option<Symbol>, OnceLock<(Box<[Type]>, bool)>),
    Function(Type, Box<[Type]>, bool),
    Target(Symbol, Box<[Type]>, IndexList),
}

impl Composite {
    #[inline]
    fn kind(&self) -> TypeKind<'_> {
        match *self {
            Self::Flat(kind) => kind,
            Self::Struct(ref fields, packed) => TypeKind::Struct(StructBody { fields, packed }),
            Self::Named(name, ref body) => {
                let body =
                    body.get().map(|(fields, packed)| StructBody { fields, packed: *packed });
                TypeKind::Named { name, body }
            }
            Self::Function(result, ref parameters, variadic) => {
                TypeKind::Function { result, parameters, variadic }
            }
            Self::Target(name, ref types, numbers) => TypeKind::Target { name, types, numbers },
        }
    }
}

impl Context {
    /// What `ty` is.
    #[inline]
    pub fn kind(&self, ty: Type) -> TypeKind<'_> {
        if let Some(index) = ty.composite_index() {
            self.types.get(index).kind()
        } else if let Some(width) = ty.int_width() {
            TypeKind::Int(width)
        } else if let Some(address_space) = ty.address_space() {
            TypeKind::Pointer(address_space)
        } else {
            ty.float_kind().map_or(TypeKind::Keyword(ty), TypeKind::Float)
        }
    }

    /// The type of the given kind. Each call with [`TypeKind::Named`] makes a new type.
    pub fn intern_type(&self, kind: TypeKind<'_>) -> Type {
        let intern = |make: &dyn Fn() -> Composite| {
            let index = self.types.intern_with(hash_of(&kind), |known| known.kind() == kind, make);
            Type(INTERNED + index)
        };
        match kind {
            TypeKind::Int(width) => Type::int(width),
            TypeKind::Float(format) => Type::float(format),
            TypeKind::Pointer(address_space) => Type::pointer(address_space),
            TypeKind::Keyword(ty) => ty,
            TypeKind::Vector { element, lanes, scalable } => {
                intern(&|| Composite::Flat(TypeKind::Vector { element, lanes, scalable }))
            }
            TypeKind::Array { element, length } => {
                intern(&|| Composite::Flat(TypeKind::Array { element, length }))
            }
            TypeKind::Dialect { index, element } => {
                intern(&|| Composite::Flat(TypeKind::Dialect { index, element }))
            }
            TypeKind::Struct(body) => {
                intern(&|| Composite::Struct(body.fields.into(), body.packed))
            }
            TypeKind::Function { result, parameters, variadic } => {
                intern(&|| Composite::Function(result, parameters.into(), variadic))
            }
            TypeKind::Target { name, types, numbers } => {
                intern(&|| Composite::Target(name, types.into(), numbers))
            }
            TypeKind::Named { name, body } => {
                let ty =
                    INTERNED + self.types.push_distinct(Composite::Named(name, OnceLock::new()));
                if let Some(body) = body {
                    self.define_struct(Type(ty), body);
                }
                Type(ty)
            }
        }
    }

    /// Gives an opaque identified struct its body. Returns false if it is no such struct.
    pub fn define_struct(&self, ty: Type, body: StructBody<'_>) -> bool {
        match ty.composite_index().map(|index| self.types.get(index)) {
            Some(Composite::Named(_, slot)) => slot.set((body.fields.into(), body.packed)).is_ok(),
            _ => false,
        }
    }

    /// A vector of a fixed number of lanes.
    pub fn vector_type(&self, element: Type, lanes: u32) -> Type {
        self.intern_type(TypeKind::Vector { element, lanes, scalable: false })
    }

    /// An array type.
    pub fn array_type(&self, element: Type, length: u64) -> Type {
        self.intern_type(TypeKind::Array { element, length })
    }

    /// A literal struct type that is not packed.
    pub fn struct_type(&self, fields: &[Type]) -> Type {
        self.intern_type(TypeKind::Struct(StructBody { fields, packed: false }))
    }

    /// A function type that is not variadic.
    pub fn function_type(&self, result: Type, parameters: &[Type]) -> Type {
        self.intern_type(TypeKind::Function { result, parameters, variadic: false })
    }

    /// The type of one lane of a vector or tensor; any other type is its own.
    #[inline(always)]
    pub fn scalar(&self, ty: Type) -> Type {
        if ty.composite_index().is_some() { self.lane_of_composite(ty) } else { ty }
    }

    #[inline(never)]
    fn lane_of_composite(&self, ty: Type) -> Type {
        match self.kind(ty) {
            TypeKind::Vector { element, .. } | TypeKind::Dialect { element: Some(element), .. } => {
                element
            }
            _ => ty,
        }
    }

    /// The width of an integer or `index` type, or of the lanes of a vector of them.
    #[inline(always)]
    pub fn lane_width(&self, ty: Type) -> Option<u32> {
        let scalar = self.scalar(ty);
        scalar.int_width().or((scalar == Type::INDEX).then_some(Type::INDEX_WIDTH))
    }

    /// Whether `ty` is a vector or tensor.
    #[inline(always)]
    pub fn is_vector(&self, ty: Type) -> bool {
        self.scalar(ty) != ty
    }

    /// The number of lanes, if `ty` is an LLVM vector that is not scalable.
    pub fn fixed_lanes(&self, ty: Type) -> Option<u32> {
        match self.kind(ty) {
            TypeKind::Vector { lanes, scalable: false, .. } => Some(lanes),
            _ => None,
        }
    }

    /// `scalar`, or if `shape` is an LLVM vector, a vector of it with as many lanes.
    #[inline]
    pub fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        match self.kind(shape) {
            TypeKind::Vector { lanes, scalable, .. } => {
                self.intern_type(TypeKind::Vector { element: scalar, lanes, scalable })
            }
            _ => scalar,
        }
    }

    /// The fields of a literal struct, or of an identified one that is not opaque.
    #[inline]
    pub fn struct_body(&self, ty: Type) -> Option<StructBody<'_>> {
        match self.kind(ty) {
            TypeKind::Struct(body) => Some(body),
            TypeKind::Named { body, .. } => body,
            _ => None,
        }
    }

    /// Whether `ty` is an array or a struct.
    pub fn is_aggregate(&self, ty: Type) -> bool {
        matches!(
            self.kind(ty),
            TypeKind::Array { .. } | TypeKind::Struct(_) | TypeKind::Named { .. }
        )
    }

    /// The number of elements of an array, a struct with a body, or a fixed vector.
    pub fn element_count(&self, ty: Type) -> Option<u64> {
        match self.kind(ty) {
            TypeKind::Array { length, .. } => Some(length),
            TypeKind::Vector { lanes, scalable, .. } => (!scalable).then_some(lanes.into()),
            _ => self.struct_body(ty).map(|body| body.fields.len() as u64),
        }
    }

    /// The type of element `index` of an array, struct or vector, if it surely has one.
    pub fn element_type(&self, ty: Type, index: u64) -> Option<Type> {
        match self.kind(ty) {
            TypeKind::Array { element, length } => (index < length).then_some(element),
            TypeKind::Vector { element, lanes, .. } => (index < lanes.into()).then_some(element),
            _ => self.struct_body(ty)?.fields.get(usize::try_from(index).ok()?).copied(),
        }
    }
}
