//! Reading `dense<...>`, `sparse<...>`, `dense_resource<...>` and `array<...>`.
//!
//! The type comes after the elements, so their text is walked twice: for its shape, and then for
//! its values. Nothing is kept for each element but its bytes.

use foldwright_ir::{Symbol, Type};
use smallvec::SmallVec;

use super::nested::{Goal, Step, Then, need_type};
use super::{Parsed, Parser};
use crate::model::{Attr, AttrData, Scalar, Shape, TypeData};
use crate::text::spelling::read_hex;

/// The text of some elements, before their type is known.
struct Elements {
    start: usize,
    /// What the brackets say; a lone element has none.
    shape: Option<Shape>,
    /// The numbers and strings, each part of a complex number included.
    count: usize,
    pairs: usize,
}

impl Parser<'_> {
    /// Starts on the keyword of an attribute with elements, whose type may be known.
    pub(super) fn begin_elements(&mut self, ty: Option<Type>) -> Parsed<Step> {
        let keyword = self.word();
        self.expect("<")?;
        match keyword {
            b"dense" => {
                let elements = self.survey()?;
                self.need_static_type(ty, move |parser, ty| {
                    parser.dense(&elements, ty).map(Step::from)
                })
            }
            b"sparse" => {
                let indices = self.survey()?;
                if !self.sees(">") {
                    self.expect(",")?;
                }
                let values = self.survey()?;
                self.need_static_type(ty, move |parser, ty| parser.sparse(&indices, &values, ty))
            }
            _ => {
                let key = self.context.symbol(&self.word_or_string()?);
                self.need_shaped_type(ty, move |parser, ty| {
                    parser.made_attr(AttrData::DenseResource { ty, key })
                })
            }
        }
    }

    /// Reads the closing `>`, and asks for the type unless it is known.
    fn need_shaped_type(&mut self, known: Option<Type>, then: impl Then<Type>) -> Parsed<Step> {
        self.expect(">")?;
        let offset = self.at;
        let check = move |parser: &mut Parser<'_>, ty| match parser.context.shaped_element(ty) {
            Some(_) => then(parser, ty),
            None => parser.error_at(offset, "elements literal must be a shaped type"),
        };
        match known {
            Some(ty) => check(self, ty),
            None => self.expect(":").and_then(|()| need_type(Goal::Type, check)),
        }
    }

    fn need_static_type(&mut self, known: Option<Type>, then: impl Then<Type>) -> Parsed<Step> {
        let offset = self.at;
        self.need_shaped_type(known, move |parser, ty| match parser.context.shape(ty) {
            Some(shape) if shape.iter().all(|&size| size >= 0) => then(parser, ty),
            _ => parser.error_at(offset, "elements literal type must have static shape"),
        })
    }

    /// Walks over nested lists of elements, or one element, or nothing.
    fn survey(&mut self) -> Parsed<Elements> {
        const RAGGED: &str = "tensor literal is invalid; ranks are not consistent between elements";
        let mut elements = Elements { start: self.at, shape: None, count: 0, pairs: 0 };
        if self.sees(">") {
            return Ok(elements);
        }
        // The lengths of the open lists so far, and for each depth the length that all lists have.
        let (mut open, mut lengths, mut rank) = (Vec::new(), Vec::new(), None);
        loop {
            while self.eat("[") {
                open.push(0);
            }
            if *rank.get_or_insert(open.len()) != open.len() {
                return self.error(RAGGED);
            }
            lengths.resize(open.len(), None);
            let mut added = 0;
            if !(self.sees("]") && open.last() == Some(&0)) {
                self.skip_element(&mut elements)?;
                added = 1;
            }
            loop {
                let Some(length) = open.pop().map(|length| length + added) else {
                    elements.shape =
                        lengths.into_iter().collect::<Option<Shape>>().filter(|it| !it.is_empty());
                    return Ok(elements);
                };
                if self.eat(",") {
                    open.push(length);
                    break;
                }
                if *lengths[open.len()].get_or_insert(length) != length {
                    return self.error(RAGGED);
                }
                self.expect("]")?;
                added = 1;
            }
        }
    }

    fn skip_element(&mut self, elements: &mut Elements) -> Parsed<()> {
        let mut skip = |parser: &mut Self| {
            elements.count += 1;
            match parser.peek() {
                b'"' => parser.string().map(drop),
                _ if parser.sees_number() => parser.literal().map(drop),
                _ if parser.eat("true") || parser.eat("false") => Ok(()),
                _ => parser.error("expected element literal of primitive type"),
            }
        };
        if !self.eat("(") {
            return skip(self);
        }
        skip(self)?;
        self.expect(",")?;
        skip(self)?;
        elements.pairs += 1;
        self.expect(")")
    }

    /// Goes back to the text of some elements, and calls `read` on each number or string.
    fn revisit(
        &mut self,
        elements: &Elements,
        mut read: impl FnMut(&mut Self) -> Parsed<()>,
    ) -> Parsed<()> {
        let resume = std::mem::replace(&mut self.at, elements.start);
        for _ in 0..elements.count {
            while matches!(self.peek(), b'[' | b']' | b'(' | b')' | b',') {
                self.seek(self.at + 1);
            }
            read(self)?;
        }
        self.at = resume;
        Ok(())
    }

    fn dense(&mut self, elements: &Elements, ty: Type) -> Parsed<Attr> {
        let (context, start) = (self.context, elements.start);
        if elements.shape.as_ref().is_some_and(|shape| context.shape(ty) != Some(shape)) {
            return self.error_at(start, "inferred shape of elements literal does not match type");
        }
        if elements.count == 0 && context.static_size(ty) != Some(0) {
            return self.error_at(start, "parsed zero elements, but the type expects at least 1");
        }
        let Some((number, parts)) = context.dense_layout(ty) else {
            return self.dense_strings(elements, ty);
        };
        if self.byte(start) == b'"' {
            return self.dense_from_hex(start, ty, context.number_bytes(number) * parts);
        }
        if elements.pairs * 2 != if parts == 2 { elements.count } else { 0 } {
            return self.error_at(start, "elements are pairs if and only if their type is complex");
        }
        let mut bytes = Vec::new();
        self.revisit(elements, |parser| {
            parser.element(number).map(|it| it.write_bytes(&mut bytes))
        })?;
        Ok(context.dense_from_bytes(ty, &bytes))
    }

    fn element(&mut self, ty: Type) -> Parsed<Scalar> {
        match self.peek_word() {
            b"" => self.literal().and_then(|literal| self.number(literal, ty)),
            b"true" | b"false" if self.context.integer_width(ty) == Some(1) => {
                Ok(Scalar::Int(foldwright_num::Int::from_bool(self.word() == b"true")))
            }
            _ => self.error("expected a number, or 'true' or 'false' for an i1 type"),
        }
    }

    fn dense_strings(&mut self, elements: &Elements, ty: Type) -> Parsed<Attr> {
        let (context, mut strings) = (self.context, Vec::<Symbol>::new());
        self.revisit(elements, |parser| {
            parser.string().map(|text| strings.push(context.symbol(&text)))
        })?;
        if strings.windows(2).all(|pair| pair[0] == pair[1]) {
            strings.truncate(1);
        }
        Ok(context.make_attr(AttrData::DenseStrings { ty, strings: strings.into() }))
    }

    fn dense_from_hex(&self, start: usize, ty: Type, element_bytes: usize) -> Parsed<Attr> {
        let Some(mut bytes) = self.string_at(start)?.0.strip_prefix(b"0x").and_then(read_hex)
        else {
            return self
                .error_at(start, "expected string containing hex digits starting with `0x`");
        };
        let count = self.context.static_size(ty).and_then(|count| usize::try_from(count).ok());
        let is_bit = self.context.shaped_element(ty).and_then(|it| self.context.integer_width(it))
            == Some(1);
        let is_whole = match (count, &bytes[..]) {
            (_, [0 | 0xFF]) if is_bit => {
                bytes[0] &= 1;
                true
            }
            (Some(count), packed) if is_bit && packed.len() == count.div_ceil(8) => {
                bytes = (0..count).map(|bit| packed[bit / 8] >> (bit % 8) & 1).collect();
                true
            }
            _ if is_bit => false,
            _ => [Some(element_bytes), count.and_then(|it| it.checked_mul(element_bytes))]
                .contains(&Some(bytes.len())),
        };
        if !is_whole {
            return self.error_at(start, "elements hex data size is invalid for provided type");
        }
        Ok(self.context.dense_from_bytes(ty, &bytes))
    }

    fn sparse(&mut self, indices: &Elements, values: &Elements, ty: Type) -> Parsed<Step> {
        let context = self.context;
        let (shape, element) =
            (context.shape(ty).unwrap_or_default(), context.shaped_element(ty).unwrap_or(ty));
        let rank = shape.len() as i64;
        let tensor = |shape, element| {
            context.make_type(TypeData::Tensor { shape: Some(shape), element, encoding: None })
        };
        let index_shape =
            indices.shape.clone().unwrap_or([indices.count.min(1) as i64, rank][..].into());
        let value_shape = values.shape.clone().unwrap_or(index_shape[..1].into());
        let fits = matches!(index_shape[1..], [width] if width == rank)
            || (index_shape.len(), rank) == (1, 1);
        if !fits || value_shape[..] != index_shape[..1] {
            return self.error_at(
                indices.start,
                "the shapes of the sparse indices and values do not match the type",
            );
        }
        let start = indices.start;
        let indices = self.dense(indices, tensor(index_shape, Type::I64))?;
        let values = self.dense(values, tensor(value_shape, element))?;
        let &AttrData::Dense(dense) = context.attr_data(indices) else {
            unreachable!("indices are numbers")
        };
        let places: Vec<Scalar> = context.dense_numbers(dense).collect();
        let checked =
            places.iter().cycle().zip(shape.iter().cycle()).take(places.len().max(shape.len()));
        let is_within = |(place, &size): (&Scalar, &i64)| matches!(place, Scalar::Int(it) if it.low_u64() < size as u64);
        if !checked.into_iter().all(is_within) {
            return self.error_at(start, "a sparse index is not contained within the value shape");
        }
        self.made_attr(AttrData::Sparse { ty, indices, values })
    }

    /// Reads the text after `array`.
    pub(super) fn begin_dense_array(&mut self) -> Parsed<Step> {
        self.expect("<")?;
        let (offset, element) = (self.at, self.scalar_type()?);
        let is_allowed =
            |width| element != Type::INDEX && (width == 1 || (width % 8 == 0 && width <= 64));
        if !self.context.scalar_width(element).is_some_and(is_allowed) {
            return self.error_at(
                offset,
                "expected i1, or an integer or float type of 1 to 8 whole bytes",
            );
        }
        let mut values = SmallVec::new();
        if self.eat(":") {
            self.separated(|parser| {
                values.push(match parser.element(element)? {
                    Scalar::Int(number) => number.to_i64().unwrap_or_default(),
                    Scalar::Float(number) => number.bits() as i64,
                });
                Ok(())
            })?;
        }
        self.expect(">")?;
        self.made_attr(AttrData::DenseArray { element, values })
    }
}
