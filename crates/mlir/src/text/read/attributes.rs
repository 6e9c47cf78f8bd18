//! Reading the builtin attributes, but for those with elements and for locations.

use foldwright_ir::Type;
use foldwright_num::{Float, FloatKind, Int};
use smallvec::SmallVec;

use super::nested::{Goal, Step, need_attr, need_type};
use super::tokens::{Form, Literal};
use super::{Parsed, Parser};
use crate::affine::AffineReader;
use crate::model::{Attr, AttrData, DYNAMIC, Entries, NamedAttr, Scalar, Shape, Strides, TypeData};

/// A number this wide takes far more room than its text.
const WIDE_BITS: u32 = 1024;

impl Parser<'_> {
    /// Reads an attribute.
    pub fn attribute(&mut self) -> Parsed<Attr> {
        let step = self.begin_attribute()?;
        Ok(self.complete(step)?.into_attr())
    }

    /// Reads an attribute whose type is known, and so is not written.
    pub fn attribute_of_type(&mut self, ty: Type) -> Parsed<Attr> {
        if self.sees_number() {
            let literal = self.literal()?;
            self.number_attribute(literal, ty)
        } else if self.sees("\"") {
            let text = self.context.symbol(&self.string()?);
            Ok(self.context.make_attr(AttrData::String { text, ty: self.unless_none(Some(ty)) }))
        } else if matches!(self.peek_word(), b"dense" | b"sparse" | b"dense_resource") {
            let step = self.begin_elements(Some(ty))?;
            Ok(self.complete(step)?.into_attr())
        } else {
            self.attribute()
        }
    }

    /// Reads `{name = value, ...}` if it comes next.
    pub fn optional_dictionary(&mut self) -> Parsed<Option<Attr>> {
        self.sees("{").then(|| self.attribute()).transpose()
    }

    pub(super) fn unless_none(&self, ty: Option<Type>) -> Option<Type> {
        ty.filter(|&ty| *self.context.type_data(ty) != TypeData::None)
    }

    pub(super) fn made_attr(&self, data: AttrData) -> Parsed<Step> {
        Ok(self.context.make_attr(data).into())
    }

    pub(super) fn begin_attribute(&mut self) -> Parsed<Step> {
        match self.peek() {
            b'-' | b'0'..=b'9' => self.begin_number(),
            b'#' => self.begin_dialect_attribute(),
            b'"' => self.begin_string(),
            b'@' => self.symbol_reference(),
            b'[' => {
                self.expect("[")?;
                self.need_attrs(Goal::Attribute, "]", |parser, items| {
                    Ok(parser.context.array_attr(&items).into())
                })
            }
            b'{' => {
                let start = self.at;
                self.expect("{")?;
                self.dictionary_entries(Entries::new(), start)
            }
            _ => self.begin_keyword_attribute(),
        }
    }

    fn begin_keyword_attribute(&mut self) -> Parsed<Step> {
        let begin: fn(&mut Self) -> Parsed<Step> = match self.peek_word() {
            b"dense" | b"sparse" | b"dense_resource" => return self.begin_elements(None),
            b"true" => |parser| Ok(parser.context.bool_attr(true).into()),
            b"false" => |parser| Ok(parser.context.bool_attr(false).into()),
            b"unit" => |parser| parser.made_attr(AttrData::Unit),
            b"affine_map" => |parser| parser.affine(|reader| reader.map(), AttrData::AffineMap),
            b"affine_set" => |parser| parser.affine(|reader| reader.set(), AttrData::IntegerSet),
            b"array" => Self::begin_dense_array,
            b"strided" => Self::strided_layout,
            b"distinct" => Self::begin_distinct,
            b"loc" => Self::begin_parenthesized_location,
            b"" if !matches!(self.peek(), b'(' | b'!') => {
                return self.error("expected attribute value");
            }
            _ => return need_type(Goal::Type, |parser, ty| parser.made_attr(AttrData::Type(ty))),
        };
        self.word();
        begin(self)
    }

    fn affine<T>(
        &mut self,
        read: fn(AffineReader<'_>) -> Result<(T, usize), foldwright_ir::Diagnostic>,
        wrap: fn(T) -> AttrData,
    ) -> Parsed<Step> {
        self.expect("<")?;
        let (found, end) = read(AffineReader::new(&self.context.affine, self.source, self.at))?;
        self.seek(end);
        self.expect(">")?;
        self.made_attr(wrap(found))
    }

    fn begin_string(&mut self) -> Parsed<Step> {
        let text = self.context.symbol(&self.string()?);
        if !self.eat(":") {
            return self.made_attr(AttrData::String { text, ty: None });
        }
        need_type(Goal::Type, move |parser, ty| {
            parser.made_attr(AttrData::String { text, ty: parser.unless_none(Some(ty)) })
        })
    }

    fn symbol_reference(&mut self) -> Parsed<Step> {
        let mut path = SmallVec::from_slice(&[self.symbol_name()?]);
        while self.eat("::") {
            path.push(self.symbol_name()?);
        }
        self.made_attr(AttrData::SymbolRef(path))
    }

    /// Goes on with a dictionary after its `{` or after an entry.
    fn dictionary_entries(&mut self, mut entries: Entries, start: usize) -> Parsed<Step> {
        while !self.eat("}") {
            if !entries.is_empty() && !self.eat(",") {
                return self.error("expected ',' or '}' in attribute dictionary");
            }
            let (offset, name) = (self.at, self.word_or_string()?);
            if name.is_empty() {
                return self.error_at(offset, "expected valid attribute name");
            }
            let name = self.context.symbol(&name);
            if self.eat("=") {
                return need_attr(Goal::Attribute, move |parser, value| {
                    entries.push(NamedAttr { name, value });
                    parser.dictionary_entries(entries, start)
                });
            }
            entries.push(NamedAttr { name, value: self.context.unit_attr() });
        }
        let dictionary = self.context.dictionary(entries);
        match self
            .context
            .entries(Some(dictionary))
            .windows(2)
            .find(|pair| pair[0].name == pair[1].name)
        {
            Some(pair) => {
                let name = self.context.text(pair[0].name).escape_ascii();
                self.error_at(start, format!("duplicate key '{name}' in dictionary attribute"))
            }
            None => Ok(dictionary.into()),
        }
    }

    fn begin_number(&mut self) -> Parsed<Step> {
        let literal = self.literal()?;
        let ty = match self.eat(":") {
            true => self.scalar_type()?,
            false if literal.form == Form::Float => Type::float(FloatKind::Double),
            false => Type::I64,
        };
        self.number_attribute(literal, ty).map(Step::from)
    }

    /// Reads a type that must have no parts, and so needs no further step.
    pub(super) fn scalar_type(&mut self) -> Parsed<Type> {
        let offset = self.at;
        match self.begin_type()? {
            Step::Done(item) if self.context.scalar_width(item.into_type()).is_some() => {
                Ok(item.into_type())
            }
            _ => self.error_at(offset, "expected an integer, index or floating-point type"),
        }
    }

    fn number_attribute(&mut self, literal: Literal<'_>, ty: Type) -> Parsed<Attr> {
        let number = self.number(literal, ty)?;
        Ok(self.context.make_attr(match number {
            Scalar::Int(value) => AttrData::Int { ty, value },
            Scalar::Float(number) => AttrData::Float(number),
        }))
    }

    /// The value of a literal in a type.
    pub(super) fn number(&mut self, literal: Literal<'_>, ty: Type) -> Parsed<Scalar> {
        if let Some(width @ WIDE_BITS..) = self.context.integer_width(ty) {
            self.spend(width as usize / 8, literal.offset)?;
        }
        let number = match (ty.float_kind(), self.context.scalar_width(ty)) {
            (Some(kind), _) => float_value(literal, kind).map(Scalar::Float),
            (None, Some(width)) if literal.form != Form::Float => {
                self.int_value(literal, ty, width).map(Scalar::Int)
            }
            _ => Err("this literal is not valid for the specified type"),
        };
        number.or_else(|cause| self.error_at(literal.offset, cause))
    }

    fn int_value(&self, literal: Literal<'_>, ty: Type, width: u32) -> Result<Int, &'static str> {
        const OUT_OF_RANGE: &str = "integer constant out of range for attribute";
        let magnitude = magnitude_in(literal, width).ok_or(OUT_OF_RANGE)?;
        let is_signed = ty == Type::INDEX
            || matches!(self.context.type_data(ty), TypeData::Integer { signed: true, .. });
        let value = if literal.negative { -magnitude } else { magnitude };
        let is_negative = value.is_negative();
        match literal.negative {
            true if self.context.is_unsigned(ty) => {
                Err("negative integer literal not valid for unsigned integer type")
            }
            _ if self.context.integer_width(ty) == Some(0) && !value.is_zero() => Err(OUT_OF_RANGE),
            true if !is_negative => Err(OUT_OF_RANGE),
            false if is_signed && is_negative => Err(OUT_OF_RANGE),
            _ => Ok(value),
        }
    }

    /// Reads `[4, ?]` and the offset of `strided<[4, ?], offset: 2>`.
    fn strided_layout(&mut self) -> Parsed<Step> {
        let size = |parser: &mut Self| match parser.eat("?") {
            true => Ok(DYNAMIC),
            false => match (parser.at, parser.integer()?) {
                (offset, DYNAMIC) => {
                    parser.error_at(offset, "expected a 64-bit signed integer or '?'")
                }
                (_, number) => Ok(number),
            },
        };
        let mut layout = Strides { strides: Shape::new(), offset: 0 };
        self.expect("<")?;
        self.bracketed("[", "]", |parser| size(parser).map(|stride| layout.strides.push(stride)))?;
        if self.eat(",") {
            self.expect("offset")?;
            self.expect(":")?;
            layout.offset = size(self)?;
        }
        self.expect(">")?;
        self.made_attr(AttrData::Strided(layout))
    }

    fn begin_distinct(&mut self) -> Parsed<Step> {
        let start = self.at;
        self.expect("[")?;
        let id = self.integer()?;
        self.expect("]")?;
        self.expect("<")?;
        let finish = move |parser: &mut Parser<'_>, referenced| {
            parser.expect(">")?;
            if *parser.distinct.entry(id).or_insert(referenced) != referenced {
                return parser
                    .error_at(start, "referenced attribute does not match previous definition");
            }
            parser.made_attr(AttrData::Distinct { id, referenced })
        };
        if self.sees(">") {
            finish(self, self.context.unit_attr())
        } else {
            need_attr(Goal::Attribute, finish)
        }
    }
}

/// The size of an integer literal at `width` bits, if it fits.
fn magnitude_in(literal: Literal<'_>, width: u32) -> Option<Int> {
    let magnitude = match literal.magnitude() {
        Some(small) => Int::new(64, small),
        // A digit is worth more than three bits, so longer text need not be converted.
        None if literal.digits.iter().skip_while(|&&digit| digit == b'0').count()
            > width as usize / 3 + 1 =>
        {
            return None;
        }
        None => {
            Int::parse_magnitude(literal.digits, if literal.form == Form::Hex { 16 } else { 10 })?
        }
    };
    (magnitude.active_bits() <= width).then(|| magnitude.zext_or_trunc(width))
}

fn float_value(literal: Literal<'_>, kind: FloatKind) -> Result<Float, &'static str> {
    match literal.form {
        Form::Decimal => Err("unexpected decimal integer literal for a floating point value"),
        Form::Hex if literal.negative => {
            Err("hexadecimal float literal should not have a leading minus")
        }
        Form::Hex => match magnitude_in(literal, kind.bits()) {
            Some(bits) => Ok(Float::from_int_bits(kind, &bits)),
            None => Err("hexadecimal float constant out of range for type"),
        },
        // MLIR reads every decimal literal as a double first.
        Form::Float => {
            let double = Float::parse_decimal(FloatKind::Double, literal.digits)
                .ok_or("invalid float literal")?;
            Ok(double.with_sign(literal.negative).convert(kind).0)
        }
    }
}
