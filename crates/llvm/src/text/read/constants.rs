//! Constants, read with an explicit stack.

use foldwright_ir::{ConstantKind, Flags, GlobalId, Opcode, Symbol, Type, TypeKind, Value};
use smallvec::SmallVec;

use super::cursor::{Name, Result, fail};
use super::instructions::opcode_named;
use super::parser::{BlockReference, Parser};
use crate::module::checked_constants::{MOST_LANES, Operator, has_constant_form};
use crate::module::type_rules::{has_constants, has_zero};
use crate::text::keywords::numbered_label;

/// A constant whose parts are being read.
enum Shape {
    Array,
    Vector,
    Struct { packed: bool },
    Splat,
    PtrAuth,
    Expression(Operator),
}

struct Open {
    shape: Shape,
    /// The type that the constant must have, unless it is an aliasee that states none.
    ty: Option<Type>,
    offset: usize,
    first_part: usize,
}

enum Start {
    Whole(Value),
    Parts(Shape),
}

impl<'s> Parser<'s> {
    /// Reads a type and a constant of it.
    pub fn typed_constant(&mut self) -> Result<Value> {
        let ty = self.ty()?;
        self.constant(ty)
    }

    /// Reads a constant of type `ty`.
    #[inline(always)]
    pub fn constant(&mut self, ty: Type) -> Result<Value> {
        match self.text.peek() {
            b'0'..=b'9' | b'-' => self.number(ty),
            b'@' => self.global_address(ty),
            _ => self.any_constant(Some(ty)),
        }
    }

    /// Reads a constant of the given type; with none, an expression of any type.
    pub fn any_constant(&mut self, mut ty: Option<Type>) -> Result<Value> {
        let mut stack: SmallVec<[Open; 2]> = SmallVec::new();
        let mut parts: SmallVec<[Value; 8]> = SmallVec::new();
        loop {
            let offset = self.text.at;
            let mut finished = match self.start_constant(ty)? {
                Start::Whole(value) => Some(value),
                Start::Parts(shape) => {
                    stack.push(Open { shape, ty, offset, first_part: parts.len() });
                    None
                }
            };
            while let Some(open) = stack.last() {
                parts.extend(finished.take());
                let own_parts = &parts[open.first_part..];
                if self.has_part(&open.shape, own_parts.is_empty())? {
                    break;
                }
                finished = Some(self.finish_constant(open, own_parts)?);
                parts.truncate(open.first_part);
                stack.pop();
            }
            match finished {
                Some(value) => return Ok(value),
                None => ty = Some(self.ty()?),
            }
        }
    }

    fn start_constant(&mut self, ty: Option<Type>) -> Result<Start> {
        let start = self.text.at;
        let Some(ty) = ty else { return self.start_expression() };
        if !has_constants(self.context, ty) {
            return self.wrong_constant(start, ty);
        }
        let whole = match self.text.rest() {
            [b'0'..=b'9' | b'-' | b'+', ..] | [b'u' | b's', b'0', b'x', ..] => self.number(ty)?,
            [b'@', ..] => self.global_address(ty)?,
            [b'%', ..] => return fail(start, "a constant cannot use a function's own value"),
            _ if self.text.eat(b'[') => return Ok(Start::Parts(Shape::Array)),
            _ if self.text.eat(b'{') => return Ok(Start::Parts(Shape::Struct { packed: false })),
            _ if self.text.eat(b'<') => {
                let packed = self.text.eat(b'{');
                return Ok(Start::Parts(if packed {
                    Shape::Struct { packed }
                } else {
                    Shape::Vector
                }));
            }
            _ => return self.keyword_constant(ty),
        };
        Ok(Start::Whole(whole))
    }

    fn keyword_constant(&mut self, ty: Type) -> Result<Start> {
        let (start, context) = (self.text.at, self.context);
        let word = self.text.word();
        let value = match word {
            b"null" if ty.is_pointer() => context.zero(ty),
            b"none" if ty == Type::TOKEN => context.zero(ty),
            b"zeroinitializer" if has_zero(context, ty) => context.zero(ty),
            b"true" | b"false" if ty == Type::I1 => Value::from(word == b"true"),
            b"undef" => context.undef(ty),
            b"poison" => context.poison(ty),
            b"c" => {
                let bytes = context.bytes(&self.text.string()?);
                self.of_type(bytes, ty, start)?
            }
            b"blockaddress" => self.in_parentheses(|parser| parser.block_address(ty))?,
            b"dso_local_equivalent" => {
                let function = self.global_reference(ty)?;
                self.findings.function_uses.push((function, start));
                context.intern_constant(ty, ConstantKind::DsoLocalEquivalent(function))
            }
            b"no_cfi" => {
                context.intern_constant(ty, ConstantKind::NoCfi(self.global_reference(ty)?))
            }
            b"splat" | b"ptrauth" => {
                self.text.expect(b'(')?;
                return Ok(Start::Parts(if word == b"splat" {
                    Shape::Splat
                } else {
                    Shape::PtrAuth
                }));
            }
            b"null" | b"none" | b"zeroinitializer" | b"true" | b"false" => {
                return self.wrong_constant(start, ty);
            }
            _ => {
                self.text.at = start;
                return self.start_expression();
            }
        };
        Ok(Start::Whole(value))
    }

    fn start_expression(&mut self) -> Result<Start> {
        let start = self.text.at;
        let Some(opcode) = self.text.eat_known(opcode_named) else {
            return self.text.expected("a value");
        };
        if !has_constant_form(opcode) {
            return fail(start, format!("'{}' is no constant expression", opcode.name()));
        }
        let has_flags = matches!(opcode, Opcode::Add | Opcode::Sub | Opcode::Gep);
        let flags = if has_flags { self.flags(opcode) } else { Flags::empty() };
        let mut operator = Operator { opcode, flags, indexed: None, in_range: None };
        if opcode == Opcode::Gep && self.text.eat_word("inrange") {
            operator.in_range = Some(self.in_parentheses(|parser| {
                let lower = parser.text.integer()?;
                parser.text.expect(b',')?;
                Ok((lower, parser.text.integer()?))
            })?);
        }
        self.text.expect(b'(')?;
        if opcode == Opcode::Gep {
            operator.indexed = Some(self.ty()?);
            self.text.expect(b',')?;
        }
        Ok(Start::Parts(Shape::Expression(operator)))
    }

    fn has_part(&mut self, shape: &Shape, is_first: bool) -> Result<bool> {
        let closer = match shape {
            Shape::Expression(operator) if operator.opcode.is_cast() => return Ok(is_first),
            Shape::Array => b']',
            Shape::Vector => b'>',
            Shape::Struct { .. } => b'}',
            Shape::Splat | Shape::PtrAuth | Shape::Expression(_) => b')',
        };
        self.text.has_element(is_first, closer)
    }

    fn finish_constant(&mut self, open: &Open, parts: &[Value]) -> Result<Value> {
        let &Open { ref shape, ty, offset, .. } = open;
        let value = match (shape, ty) {
            (Shape::Expression(operator), _) => self.expression(operator, parts, offset)?,
            (Shape::PtrAuth, _) => {
                self.module.signed_pointer(parts).or_else(|cause| fail(offset, cause))?
            }
            (_, None) => return fail(offset, "expected a type"),
            (Shape::Splat, Some(ty))
                if self.context.fixed_lanes(ty) > Some(MOST_LANES)
                    && parts.iter().any(|&lane| {
                        self.context.as_int(lane).is_none() && self.context.as_float(lane).is_none()
                    }) =>
            {
                return fail(
                    offset,
                    format!("only a number can fill more than {MOST_LANES} lanes"),
                );
            }
            (_, Some(ty)) => {
                if matches!(shape, Shape::Struct { packed: true }) {
                    self.text.expect(b'>')?;
                }
                let aggregate = self.aggregate(shape, ty, parts);
                return aggregate.map_or_else(|| self.wrong_constant(offset, ty), Ok);
            }
        };
        ty.map_or(Ok(value), |ty| self.of_type(value, ty, offset))
    }

    /// Checks and folds an expression. The rest of a cast is still to be read.
    fn expression(
        &mut self,
        operator: &Operator,
        operands: &[Value],
        offset: usize,
    ) -> Result<Value> {
        let mut target = Type::VOID;
        if operator.opcode.is_cast() {
            self.text.expect_word("to")?;
            target = self.ty()?;
            self.text.expect(b')')?;
        }
        self.module
            .checked_expression(operator, operands, target)
            .or_else(|cause| fail(offset, cause))
    }

    /// The aggregate or splat of type `ty` with these parts, if they fit it.
    fn aggregate(&self, shape: &Shape, ty: Type, parts: &[Value]) -> Option<Value> {
        let context = self.context;
        let mut types = parts.iter().map(|&part| self.module.constant_type(part));
        let fits = match (shape, context.kind(ty)) {
            (Shape::Array, TypeKind::Array { length: 0, .. }) if parts.is_empty() => {
                return Some(context.poison(ty));
            }
            (Shape::Splat, TypeKind::Vector { element, .. }) => {
                return types.eq([element]).then(|| context.splat(ty, parts[0]));
            }
            (Shape::Array, TypeKind::Array { element, .. })
            | (Shape::Vector, TypeKind::Vector { element, .. }) => {
                context.element_count(ty) == Some(parts.len() as u64)
                    && types.all(|it| it == element)
            }
            (&Shape::Struct { packed }, _) => {
                let body = context.struct_body(ty)?;
                body.packed == packed && types.eq(body.fields.iter().copied())
            }
            _ => false,
        };
        fits.then(|| context.aggregate(ty, parts))
    }

    fn of_type(&self, value: Value, ty: Type, offset: usize) -> Result<Value> {
        let found = self.module.constant_type(value);
        if found == ty { Ok(value) } else { self.mismatch(offset, found, ty) }
    }

    /// Reads `@name`, whose address has the type `ty`.
    fn global_address(&mut self, ty: Type) -> Result<Value> {
        let id = self.global_reference(ty)?;
        let intern = || self.context.intern_constant(ty, ConstantKind::Global(id));
        // Until the headers are read, two uses of one global may claim different types.
        Ok(if self.knows_globals() { self.caches.addresses.get_or(id, intern) } else { intern() })
    }

    fn knows_globals(&self) -> bool {
        !self.module.globals.order.is_empty()
    }

    fn global_reference(&mut self, ty: Type) -> Result<GlobalId> {
        let start = self.text.at;
        let name = self.text.expect_name(b'@', "a global's name")?;
        let Some(id) = self.symbols.globals.get(&name) else {
            return fail(start, format!("use of undefined value '@{name}'"));
        };
        if self.knows_globals() {
            self.check_global_use(id, ty, start)?;
        } else {
            self.findings.early_uses.push((id, ty, start));
        }
        Ok(id)
    }

    /// Checks that the address of a global has the type `ty`.
    #[inline]
    pub fn check_global_use(&self, id: GlobalId, ty: Type, offset: usize) -> Result<()> {
        let found = Type::pointer(self.module.globals[id].address_space);
        if found == ty || self.symbols.unreadable_globals.contains(&id) {
            return Ok(());
        }
        self.mismatch(offset, found, ty)
    }

    fn block_address(&mut self, ty: Type) -> Result<Value> {
        let function = self.global_reference(ty)?;
        self.text.expect(b',')?;
        let label = self.block_reference(function)?;
        Ok(self.context.intern_constant(ty, ConstantKind::BlockAddress { function, label }))
    }

    /// Reads the name of a block of `function`, and returns the label that stands for it.
    pub fn block_reference(&mut self, function: GlobalId) -> Result<Symbol> {
        let offset = self.text.at;
        let label = match self.text.expect_name(b'%', "a block's name")? {
            Name::Text(name) => self.context.symbol(&name),
            Name::Number(number) => numbered_label(self.context, number),
        };
        self.findings.block_references.push(BlockReference { function, label, offset });
        Ok(label)
    }
}
