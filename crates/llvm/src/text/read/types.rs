//! Types, read with an explicit stack.

use foldwright_ir::{StructBody, Symbol, Type, TypeKind};
use foldwright_num::{FloatKind, Int};
use smallvec::SmallVec;

use super::cursor::{Result, fail};
use super::parser::Parser;
use crate::module::type_rules::{Whole, check_part, check_result, check_target_type};
use crate::text::keywords::Keyword;

/// A type whose parts are being read.
#[derive(Clone, Copy)]
enum Open {
    Array { length: u64 },
    Vector { lanes: u32, scalable: bool },
    Struct { packed: bool },
    Function { result: Type },
    Target { name: Symbol },
}

#[derive(Default)]
struct Stack {
    /// Each open type, with where it starts in the text and where its parts start in `parts`.
    open: SmallVec<[(Open, usize, usize); 4]>,
    parts: SmallVec<[Type; 16]>,
}

impl Parser<'_> {
    /// Reads a type other than `void`.
    #[inline(always)]
    pub fn ty(&mut self) -> Result<Type> {
        match self.common_type() {
            Some(ty) => Ok(ty),
            None => self.uncommon_type(),
        }
    }

    /// Reads a type that may be `void`.
    pub fn result_type(&mut self) -> Result<Type> {
        let mut after = self.text;
        if after.eat_word("void") && matches!(after.peek(), b'@' | b'%') {
            self.text = after;
            return Ok(Type::VOID);
        }
        self.common_type().map_or_else(|| self.any_type(), Ok)
    }

    /// Takes one of the types that most of a program is made of.
    #[inline(always)]
    fn common_type(&mut self) -> Option<Type> {
        let (ty, length) = match self.text.rest().first_chunk::<4>()? {
            [b'p', b't', b'r', b' ' | b','] => (Type::PTR, 3),
            [b'i', b'3', b'2', b' ' | b','] => (Type::I32, 3),
            [b'i', b'6', b'4', b' ' | b','] => (Type::I64, 3),
            [b'i', b'8', b' ' | b',', _] => (Type::I8, 2),
            [b'i', b'1', b' ' | b',', _] => (Type::I1, 2),
            _ => return None,
        };
        let mut after = self.text;
        after.advance(length);
        if matches!(after.peek(), b'*' | b'(') || after.rest().starts_with(b"ad") {
            return None;
        }
        self.text.at = after.at;
        Some(ty)
    }

    fn uncommon_type(&mut self) -> Result<Type> {
        let (start, mut after) = (self.text.at, self.text);
        if after.peek() == b'%'
            && let Ok(name) = after.name()
            && after.peek() == b','
            && let Some(ty) = self.symbols.types.get(&name).filter(|&ty| ty != Type::VOID)
        {
            self.text = after;
            return Ok(ty);
        }
        match self.any_type()? {
            Type::VOID => fail(start, "only the result of a function can be 'void'"),
            ty => Ok(ty),
        }
    }

    fn any_type(&mut self) -> Result<Type> {
        let mut stack = Stack::default();
        let mut finished = None;
        loop {
            let Some((ty, start)) = finished else {
                let start = self.text.at;
                finished = self.start_type(&mut stack)?.map(|ty| (ty, start));
                continue;
            };
            let ty = self.pointer_suffixes(ty)?;
            finished = if self.text.eat(b'(') {
                self.check_result_type(ty, start)?;
                stack.open.push((Open::Function { result: ty }, start, stack.parts.len()));
                self.continue_type(&mut stack, true)?
            } else if let Some(&(open, ..)) = stack.open.last() {
                self.check_part(open, ty, start)?;
                stack.parts.push(ty);
                self.continue_type(&mut stack, false)?
            } else {
                return Ok(ty);
            };
        }
    }

    /// Reads a type with no parts, or opens one that has some.
    fn start_type(&mut self, stack: &mut Stack) -> Result<Option<Type>> {
        let start = self.text.at;
        let open = match self.text.peek() {
            b'%' => {
                let name = self.text.name()?;
                let undefined = || fail(start, format!("use of undefined type '%{name}'"));
                return self.symbols.types.get(&name).map_or_else(undefined, |ty| Ok(Some(ty)));
            }
            _ if self.text.eat(b'[') => Open::Array { length: self.length(u64::MAX)? },
            _ if self.text.eat(b'{') => Open::Struct { packed: false },
            _ if self.text.eat(b'<') => self.open_vector_or_packed_struct()?,
            _ if self.text.eat_word("target") => {
                self.text.expect(b'(')?;
                Open::Target { name: self.symbol()? }
            }
            _ => return self.keyword_type().map(Some),
        };
        stack.open.push((open, start, stack.parts.len()));
        Ok(self.continue_type(stack, true)?.map(|(ty, _)| ty))
    }

    fn length(&mut self, limit: u64) -> Result<u64> {
        let length = self.text.unsigned(limit)?;
        self.text.expect_word("x")?;
        Ok(length)
    }

    fn open_vector_or_packed_struct(&mut self) -> Result<Open> {
        if self.text.eat(b'{') {
            return Ok(Open::Struct { packed: true });
        }
        let scalable = self.text.eat_word("vscale");
        if scalable {
            self.text.expect_word("x")?;
        }
        let start = self.text.at;
        match self.length(u32::MAX.into())? {
            0 => fail(start, "a vector needs at least one element"),
            lanes => Ok(Open::Vector { lanes: lanes as u32, scalable }),
        }
    }

    fn keyword_type(&mut self) -> Result<Type> {
        let start = self.text.at;
        if self.text.peek() == b'i'
            && let Some((width, end)) = self.text.short_decimal(start + 1)
        {
            if !(1..=Int::MAX_WIDTH.into()).contains(&width) {
                return fail(start, format!("an integer has 1 to {} bits", Int::MAX_WIDTH));
            }
            self.text.advance_to(end);
            return Ok(Type::int(width as u32));
        }
        match self.text.word() {
            b"ptr" => {
                let ty = Type::pointer(self.address_space()?.unwrap_or(0));
                match self.text.peek() {
                    b'*' => fail(self.text.at, "'ptr*' is no type; write 'ptr'"),
                    _ => Ok(ty),
                }
            }
            word => Type::from_keyword(word)
                .or_else(|| FloatKind::from_keyword(word).map(Type::float))
                .map_or_else(|| fail(start, "expected a type"), Ok),
        }
    }

    /// Reads the `*` and `addrspace(N)*` of typed pointers, which are plain pointers today.
    #[inline]
    fn pointer_suffixes(&mut self, mut ty: Type) -> Result<Type> {
        while self.text.peek() == b'*' || self.text.is_at("addrspace") {
            if matches!(ty, Type::VOID | Type::LABEL | Type::METADATA | Type::TOKEN | Type::X86_AMX)
            {
                return fail(self.text.at, "nothing can point to this type; write 'ptr'");
            }
            ty = Type::pointer(self.address_space()?.unwrap_or(0));
            self.text.expect(b'*')?;
        }
        Ok(ty)
    }

    /// Checks that a function may return `ty`.
    #[inline]
    pub fn check_result_type(&self, ty: Type, offset: usize) -> Result<()> {
        check_result(self.context, ty).or_else(|cause| fail(offset, cause))
    }

    /// Checks that a function may take `ty`.
    pub fn check_parameter_type(&self, ty: Type, offset: usize) -> Result<()> {
        self.check_part(Open::Function { result: Type::VOID }, ty, offset)
    }

    fn check_part(&self, open: Open, part: Type, offset: usize) -> Result<()> {
        let whole = match open {
            Open::Array { .. } => Whole::Array,
            Open::Struct { .. } => Whole::Struct,
            Open::Vector { .. } => Whole::Vector,
            Open::Function { .. } => Whole::Signature,
            Open::Target { .. } => return Ok(()),
        };
        check_part(self.context, whole, part).or_else(|cause| fail(offset, cause))
    }

    /// Goes on to the next part of the innermost open type, or closes it and says where it began.
    fn continue_type(&mut self, stack: &mut Stack, is_new: bool) -> Result<Option<(Type, usize)>> {
        let &(open, start, first_part) = stack.open.last().expect("a type is open");
        let (text, parts) = (&mut self.text, &stack.parts[first_part..]);
        let kind = match open {
            Open::Array { .. } | Open::Vector { .. } if is_new => return Ok(None),
            Open::Array { length } => {
                text.expect(b']')?;
                TypeKind::Array { element: parts[0], length }
            }
            Open::Vector { lanes, scalable } => {
                text.expect(b'>')?;
                TypeKind::Vector { element: parts[0], lanes, scalable }
            }
            Open::Struct { .. } if text.has_element(is_new, b'}')? => return Ok(None),
            Open::Struct { packed } => {
                if packed {
                    text.expect(b'>')?;
                }
                TypeKind::Struct(StructBody { fields: parts, packed })
            }
            Open::Function { result } => {
                let variadic = text.has_element(is_new, b')')?;
                if variadic {
                    if !text.eat_ellipsis() {
                        return Ok(None);
                    }
                    text.expect(b')')?;
                }
                TypeKind::Function { result, parameters: parts, variadic }
            }
            Open::Target { name } => {
                let mut numbers = Vec::new();
                while text.has_element(false, b')')? {
                    if numbers.is_empty() && !text.peek().is_ascii_digit() {
                        return Ok(None);
                    }
                    numbers.push(text.unsigned_32()?);
                }
                check_target_type(self.context.text(name), parts.len(), numbers.len())
                    .or_else(|cause| fail(start, cause))?;
                TypeKind::Target { name, types: parts, numbers: self.context.index_list(&numbers) }
            }
        };
        let ty = self.context.intern_type(kind);
        stack.open.pop();
        stack.parts.truncate(first_part);
        Ok(Some((ty, start)))
    }
}
