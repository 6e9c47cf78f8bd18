//! Reading the builtin types.

use foldwright_ir::Type;
use foldwright_num::FloatKind;
use smallvec::SmallVec;

use super::nested::{Goal, Step, Then, need_attr, need_type};
use super::tokens::REMEMBERED_BYTES;
use super::{Parsed, Parser};
use crate::model::{Attr, AttrData, DYNAMIC, MemRef, Shape, TypeData, Types};

/// The widest integer type.
const WIDTH_LIMIT: u32 = (1 << 24) - 1;

impl Parser<'_> {
    /// Reads a type.
    pub fn ty(&mut self) -> Parsed<Type> {
        if !matches!(self.peek(), b'm' | b'v' | b't') {
            return self.fresh_type();
        }
        let (start, spelling) = (self.at, self.short_text_through(b'>'));
        if let Some(&ty) = self.known_types.get(spelling) {
            self.seek(start + spelling.len());
            return Ok(ty);
        }
        let expanded = self.expanded;
        let ty = self.fresh_type()?;
        let end = self.at;
        self.seek(start + spelling.len());
        // Each use of a long alias must count toward the limit on expansion.
        if std::mem::replace(&mut self.at, end) == end
            && self.expanded - expanded <= REMEMBERED_BYTES
        {
            self.known_types.insert(spelling, ty);
        }
        Ok(ty)
    }

    #[inline]
    pub(super) fn fresh_type(&mut self) -> Parsed<Type> {
        let step = self.begin_type()?;
        Ok(self.complete(step)?.into_type())
    }

    /// Reads `: type`.
    #[inline]
    pub fn colon_type(&mut self) -> Parsed<Type> {
        self.expect(":")?;
        self.ty()
    }

    /// Reads one or more types with commas between them.
    pub fn type_list(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.separated(|parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads `(types)`.
    pub fn parenthesized_types(&mut self) -> Parsed<Types> {
        let mut types = Types::new();
        self.bracketed("(", ")", |parser| parser.ty().map(|ty| types.push(ty)))?;
        Ok(types)
    }

    /// Reads `-> type` or `-> (types)`, if an arrow comes next.
    pub fn arrow_types(&mut self) -> Parsed<Types> {
        match self.eat("->") {
            true if self.sees("(") => self.parenthesized_types(),
            true => Ok(Types::from_slice(&[self.ty()?])),
            false => Ok(Types::new()),
        }
    }

    /// Reads a function type, and gives its inputs and results.
    pub fn signature(&mut self) -> Parsed<(Types, Types)> {
        if !self.sees("(") {
            let (offset, ty) = (self.at, self.ty()?);
            return match self.context.as_signature(ty) {
                Some((inputs, results)) => Ok((inputs.into(), results.into())),
                None => self.error_at(offset, "expected function type"),
            };
        }
        let inputs = self.parenthesized_types()?;
        if !self.sees("->") {
            return self.error("expected '->' in function type");
        }
        Ok((inputs, self.arrow_types()?))
    }

    #[inline]
    pub(super) fn begin_type(&mut self) -> Parsed<Step> {
        let offset = self.at;
        match self.word() {
            b"index" => Ok(Type::INDEX.into()),
            b"f32" => Ok(Type::float(FloatKind::Single).into()),
            b"memref" => self.begin_memref(offset),
            b"tensor" => self.begin_tensor(),
            b"vector" => self.begin_vector(),
            b"complex" => self.begin_complex(),
            b"none" => Ok(self.context.none_type().into()),
            b"tuple" => {
                self.expect("<")?;
                self.need_types(Goal::Type, ">", |parser, types| {
                    parser.made(TypeData::Tuple(types))
                })
            }
            b"" if self.eat("(") => self.begin_function_type(),
            b"" if self.sees("!") => self.begin_dialect_type(),
            word => self.number_type(word, offset).map(Step::from),
        }
    }

    fn made(&self, data: TypeData) -> Parsed<Step> {
        Ok(self.context.make_type(data).into())
    }

    fn number_type(&self, word: &[u8], offset: usize) -> Parsed<Type> {
        let (signed, digits) = match word {
            [b'i', digits @ ..] => (None, digits),
            [sign @ (b's' | b'u'), b'i', digits @ ..] => (Some(*sign == b's'), digits),
            _ => (None, &[][..]),
        };
        if digits.is_empty() || !digits.iter().all(u8::is_ascii_digit) {
            let float = FloatKind::from_mlir_name(word).map(Type::float);
            return float.map_or_else(|| self.error_at(offset, "expected a type"), Ok);
        }
        let push =
            |width: u32, digit: &u8| width.saturating_mul(10).saturating_add((digit - b'0').into());
        match (digits.iter().fold(0, push), signed) {
            (width, _) if width > WIDTH_LIMIT => {
                self.error_at(offset, format!("integer bitwidth is limited to {WIDTH_LIMIT} bits"))
            }
            (width, Some(signed)) => {
                Ok(self.context.make_type(TypeData::Integer { width, signed }))
            }
            (width, None) => Ok(Type::int(width)),
        }
    }

    fn begin_function_type(&mut self) -> Parsed<Step> {
        self.need_types(Goal::Type, ")", |parser, inputs| {
            parser.expect("->")?;
            let finish = |parser: &mut Parser<'_>, results| {
                parser.made(TypeData::Function { inputs, results })
            };
            if parser.eat("(") {
                return parser.need_types(Goal::Type, ")", finish);
            }
            need_type(Goal::Type, |parser, result| finish(parser, Types::from_slice(&[result])))
        })
    }

    /// Asks for the element type of a `container`, which `accepts` must allow.
    fn need_element(
        &self,
        container: &'static str,
        accepts: fn(Type, &TypeData) -> bool,
        then: impl Then<Type>,
    ) -> Parsed<Step> {
        let offset = self.at;
        need_type(Goal::Type, move |parser, element| {
            if !accepts(element, parser.context.type_data(element)) {
                return parser.error_at(offset, format!("invalid {container} element type"));
            }
            then(parser, element)
        })
    }

    fn begin_complex(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        let accepts = |ty, data: &TypeData| ty != Type::INDEX && is_number(ty, data);
        self.need_element("complex", accepts, |parser, part| {
            parser.expect(">")?;
            parser.made(TypeData::Complex(part))
        })
    }

    /// Reads the digits of a size. `0x4` is two sizes here, and no hexadecimal number.
    pub(super) fn size(&mut self) -> Parsed<i64> {
        let end = self.scan(self.at, |byte| byte.is_ascii_digit());
        match str::from_utf8(&self.source[self.at..end]).ok().and_then(|digits| digits.parse().ok())
        {
            Some(size) => {
                self.seek(end);
                Ok(size)
            }
            None => self.error("invalid dimension"),
        }
    }

    /// Reads the `x` after a size, which the next size or type may touch.
    pub(super) fn times(&mut self) -> Parsed<()> {
        if self.peek() != b'x' {
            return self.error("expected 'x' in dimension list");
        }
        self.seek(self.at + 1);
        Ok(())
    }

    /// Reads `<4x?x` or `<*x`.
    fn open_shape(&mut self) -> Parsed<Option<Shape>> {
        self.expect("<")?;
        if self.eat("*") {
            return self.times().map(|()| None);
        }
        let mut shape = Shape::new();
        while matches!(self.peek(), b'?' | b'0'..=b'9') {
            shape.push(if self.eat("?") { DYNAMIC } else { self.size()? });
            self.times()?;
        }
        Ok(Some(shape))
    }

    fn begin_vector(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        let (mut shape, mut scalable) = (Shape::new(), SmallVec::new());
        while matches!(self.peek(), b'[' | b'0'..=b'9') {
            let (offset, is_scalable) = (self.at, self.eat("["));
            shape.push(self.size()?);
            if shape.last() == Some(&0) {
                return self.error_at(offset, "vector types must have positive constant sizes");
            }
            if is_scalable {
                self.expect("]")?;
            }
            scalable.push(is_scalable);
            self.times()?;
        }
        let accepts = |ty, data: &TypeData| is_number(ty, data) || is_foreign(data);
        self.need_element("vector", accepts, |parser, element| {
            parser.expect(">")?;
            parser.made(TypeData::Vector { shape, scalable, element })
        })
    }

    fn begin_tensor(&mut self) -> Parsed<Step> {
        let shape = self.open_shape()?;
        self.need_element("tensor", is_tensor_element, |parser, element| {
            let has_encoding = shape.is_some() && parser.eat(",");
            let finish = move |parser: &mut Parser<'_>, encoding| {
                parser.expect(">")?;
                parser.made(TypeData::Tensor { shape, element, encoding })
            };
            if has_encoding {
                return need_attr(Goal::Attribute, |parser, encoding| {
                    finish(parser, Some(encoding))
                });
            }
            finish(parser, None)
        })
    }

    fn begin_memref(&mut self, offset: usize) -> Parsed<Step> {
        let shape = self.open_shape()?;
        let accepts = |ty, data: &TypeData| {
            is_tensor_element(ty, data) || matches!(data, TypeData::MemRef(_))
        };
        self.need_element("memref", accepts, move |parser, element| {
            let mut memref = MemRef { shape, element, layout: None, space: None };
            if !parser.eat(",") || parser.sees(">") {
                parser.expect(">")?;
                return parser.made(TypeData::MemRef(memref));
            }
            parser.need_attrs(Goal::Attribute, ">", move |parser, attributes| {
                match attributes
                    .into_iter()
                    .try_for_each(|attr| parser.add_to_memref(&mut memref, attr))
                {
                    Ok(()) => parser.made(TypeData::MemRef(memref)),
                    Err(cause) => parser.error_at(offset, cause),
                }
            })
        })
    }

    /// Takes an attribute as the layout or as the memory space.
    fn add_to_memref(&self, memref: &mut MemRef, attr: Attr) -> Result<(), &'static str> {
        if memref.space.is_some() {
            return Err("expected the memory space to be last in a memref type");
        }
        let rank = match self.context.attr_data(attr) {
            AttrData::AffineMap(map) => self.context.affine.map_data(*map).dims as usize,
            AttrData::Strided(layout) => layout.strides.len(),
            AttrData::Int { .. }
            | AttrData::String { .. }
            | AttrData::Dictionary(_)
            | AttrData::Opaque { .. } => {
                memref.space = Some(attr);
                return Ok(());
            }
            _ => return Err("unsupported memory space Attribute"),
        };
        memref.layout = Some(attr);
        match &memref.shape {
            None => Err("an unranked memref type cannot have a layout"),
            Some(shape) if shape.len() != rank => {
                Err("the layout does not match the memref's rank")
            }
            Some(_) => Ok(()),
        }
    }
}

fn is_number(ty: Type, data: &TypeData) -> bool {
    ty.is_int() || ty.is_float() || ty == Type::INDEX || matches!(data, TypeData::Integer { .. })
}

/// Only its dialect knows what such a type may be an element of.
fn is_foreign(data: &TypeData) -> bool {
    matches!(data, TypeData::Core | TypeData::Opaque(_))
}

fn is_tensor_element(ty: Type, data: &TypeData) -> bool {
    is_number(ty, data)
        || is_foreign(data)
        || matches!(data, TypeData::Complex(_) | TypeData::Vector { .. })
}
