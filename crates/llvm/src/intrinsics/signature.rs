//! The notation for an intrinsic's signature, and matching function types against it.
//!
//! A signature is `result (parameter, ...)`; attributes follow their type. The overloads are `A`,
//! `B` and `C`, in the order that they appear in a mangled name.
//!
//! | Type | Meaning |
//! |---|---|
//! | `i32`, `ptr`, `token`, ... | That type |
//! | `A:int`, `A:float` | Binds `A` to an integer or a float type, or a vector of them |
//! | `A:ptr`, `A:vector`, `A:any` | Binds `A` to a pointer, a vector, or any type |
//! | `B:A.pointers` | Binds `B` to a vector of pointers with as many lanes as `A` |
//! | `A` | The type that `A` is bound to |
//! | `A.mask` | `i1`, or a vector of it with as many lanes as `A` |
//! | `A.element` | The type of a lane of `A` |
//! | `A/2` | `A` with half the lanes |
//! | `{A A.mask}` | A literal struct, as the result |

use foldwright_ir::{Context, StructBody, Type, TypeKind};
use foldwright_num::FloatKind;
use smallvec::SmallVec;

/// The types that `A`, `B` and `C` stand for.
pub type Overloads = SmallVec<[Type; 3]>;

#[derive(Clone, Copy)]
enum Class {
    Any,
    Int,
    Float,
    Pointer,
    Vector,
    PointersLike(usize),
}

#[derive(Clone, Copy)]
enum Shape {
    Exact(Type),
    Binds(usize, Class),
    Same(usize),
    Mask(usize),
    Element(usize),
    Fraction(usize, u32),
}

pub(super) struct Signature {
    /// More than one for a struct.
    results: Vec<Shape>,
    parameters: Vec<Shape>,
    variadic: bool,
    /// The result's attributes, then each parameter's.
    pub attributes: Vec<&'static str>,
}

impl Shape {
    fn parse(word: &str) -> Self {
        let overload = |word: &str| usize::from(word.as_bytes()[0] - b'A');
        match word {
            "void" => return Self::Exact(Type::VOID),
            "ptr" => return Self::Exact(Type::PTR),
            "token" => return Self::Exact(Type::TOKEN),
            "metadata" => return Self::Exact(Type::METADATA),
            "double" => return Self::Exact(Type::float(FloatKind::Double)),
            _ => {}
        }
        let number = |digits: &str| digits.parse().expect("a number in the table");
        match word.split_at(1) {
            ("i", width) => Self::Exact(Type::int(number(width))),
            (name, "") => Self::Same(overload(name)),
            (name, ".mask") => Self::Mask(overload(name)),
            (name, ".element") => Self::Element(overload(name)),
            (name, ":any") => Self::Binds(overload(name), Class::Any),
            (name, ":int") => Self::Binds(overload(name), Class::Int),
            (name, ":float") => Self::Binds(overload(name), Class::Float),
            (name, ":ptr") => Self::Binds(overload(name), Class::Pointer),
            (name, ":vector") => Self::Binds(overload(name), Class::Vector),
            (name, rest) if rest.ends_with(".pointers") => {
                Self::Binds(overload(name), Class::PointersLike(overload(&rest[1..])))
            }
            (name, rest) => Self::Fraction(overload(name), number(&rest[1..])),
        }
    }

    /// The type that this is at the given overloads, if they allow one.
    fn resolve(self, context: &Context, overloads: &[Type]) -> Option<Type> {
        let bound = |index: usize| overloads.get(index).copied();
        match self {
            Self::Exact(ty) => Some(ty),
            Self::Binds(index, class) => {
                bound(index).filter(|&ty| class.admits(context, ty, overloads))
            }
            Self::Same(index) => bound(index),
            Self::Mask(index) => Some(context.with_scalar(bound(index)?, Type::I1)),
            Self::Element(index) => Some(context.scalar(bound(index)?)),
            Self::Fraction(index, parts) => match context.kind(bound(index)?) {
                TypeKind::Vector { element, lanes, scalable } if lanes.is_multiple_of(parts) => {
                    Some(context.intern_type(TypeKind::Vector {
                        element,
                        lanes: lanes / parts,
                        scalable,
                    }))
                }
                _ => None,
            },
        }
    }
}

impl Class {
    fn admits(self, context: &Context, ty: Type, overloads: &[Type]) -> bool {
        let scalar = context.scalar(ty);
        match self {
            Self::Any => true,
            Self::Int => scalar.is_int(),
            Self::Float => scalar.is_float(),
            Self::Pointer => ty.is_pointer(),
            Self::Vector => scalar != ty,
            Self::PointersLike(index) => {
                scalar.is_pointer() && context.with_scalar(overloads[index], scalar) == ty
            }
        }
    }
}

impl Signature {
    pub fn parse(notation: &'static str) -> Self {
        let (result, parameters) =
            notation.split_once(" (").expect("a parameter list in the table");
        let mut attributes = Vec::new();
        let mut with_attributes = |text: &'static str| {
            let (word, rest) = text.split_once(' ').unwrap_or((text, ""));
            attributes.push(rest);
            Shape::parse(word)
        };
        let results = match result.strip_prefix('{') {
            Some(fields) => fields.trim_end_matches('}').split(' ').map(Shape::parse).collect(),
            None => vec![with_attributes(result)],
        };
        let written = parameters[..parameters.len() - 1].split(", ");
        let variadic = notation.ends_with("...)");
        let parameters =
            written.filter(|text| !matches!(*text, "" | "...")).map(with_attributes).collect();
        if results.len() > 1 {
            attributes.insert(0, "");
        }
        Self { results, parameters, variadic, attributes }
    }

    fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.results.iter().chain(&self.parameters).copied()
    }

    pub fn is_overloaded(&self) -> bool {
        self.shapes().any(|shape| matches!(shape, Shape::Binds(..)))
    }

    pub fn overloads(&self, context: &Context, function_type: Type) -> Option<Overloads> {
        let TypeKind::Function { result, parameters, .. } = context.kind(function_type) else {
            return None;
        };
        let results = match context.kind(result) {
            TypeKind::Struct(StructBody { fields, .. }) if self.results.len() > 1 => fields,
            _ => std::slice::from_ref(&result),
        };
        let pairs = self.shapes().zip(results.iter().chain(parameters));
        let overloads: Overloads = pairs
            .filter(|(shape, _)| matches!(shape, Shape::Binds(..)))
            .map(|(_, &ty)| ty)
            .collect();
        (self.instantiate(context, &overloads)? == function_type).then_some(overloads)
    }

    pub fn instantiate(&self, context: &Context, overloads: &[Type]) -> Option<Type> {
        let types: SmallVec<[Type; 8]> =
            self.shapes().map(|shape| shape.resolve(context, overloads)).collect::<Option<_>>()?;
        let (results, parameters) = types.split_at(self.results.len());
        let result = if let [only] = results { *only } else { context.struct_type(results) };
        Some(context.intern_type(TypeKind::Function {
            result,
            parameters,
            variadic: self.variadic,
        }))
    }
}
