//! Reads expressions, maps and sets, with an explicit stack for parentheses.

use foldwright_ir::Diagnostic;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{AffineExpr, AffineMap, AffineTable, BinaryOp, Constraint, IntegerSet};

type Result<T> = std::result::Result<T, Diagnostic>;

/// Where each variable of a subscript first occurs, as the offset of its `%`.
#[derive(Default, Debug)]
pub struct OperandNames {
    pub dims: SmallVec<[usize; 4]>,
    pub symbols: SmallVec<[usize; 4]>,
}

/// Reads one map, set or subscript list from a place in a source text.
pub struct AffineReader<'a> {
    table: &'a AffineTable,
    source: &'a [u8],
    offset: usize,
    variables: FxHashMap<&'a [u8], AffineExpr>,
    /// Present while reading subscripts, whose variables are SSA names.
    operands: Option<OperandNames>,
}

/// An operator that waits for its right operand.
#[derive(Clone, Copy)]
enum Waiting {
    Parenthesis,
    Negation,
    Sum { left: AffineExpr, subtract: bool },
    Product { left: AffineExpr, op: BinaryOp, offset: usize },
}

impl<'a> AffineReader<'a> {
    /// A reader at `offset`. White space and comments may come first.
    pub fn new(table: &'a AffineTable, source: &'a [u8], offset: usize) -> Self {
        Self { table, source, offset, variables: FxHashMap::default(), operands: None }
    }

    /// Reads `(d0)[s0] -> (d0 + s0)`, and gives the offset of what follows.
    pub fn map(mut self) -> Result<(AffineMap, usize)> {
        let (dims, symbols) = self.declarations()?;
        if !self.eat(b"->") {
            return Err(self.wrong_arrow(b":", "expected AffineMap, but got IntegerSet"));
        }
        let results = self.list(*b"()", " in affine map range", Self::expression)?;
        Ok((self.table.map(dims, symbols, &results), self.offset))
    }

    /// Reads `(d0)[s0] : (d0 >= s0)`, and gives the offset of what follows.
    pub fn set(mut self) -> Result<(IntegerSet, usize)> {
        let (dims, symbols) = self.declarations()?;
        if !self.eat(b":") {
            return Err(self.wrong_arrow(b"->", "expected IntegerSet, but got AffineMap"));
        }
        let constraints = self.list(*b"()", " in integer set constraint list", Self::constraint)?;
        Ok((self.table.set(dims, symbols, &constraints), self.offset))
    }

    /// Reads `[%i + symbol(%n), 0]` between the given brackets, and gives the offset of what follows.
    pub fn subscripts(mut self, brackets: [u8; 2]) -> Result<(AffineMap, OperandNames, usize)> {
        self.operands = Some(OperandNames::default());
        let results = self.list(brackets, " in affine map", Self::expression)?;
        Ok(self.finish_subscripts(&results))
    }

    /// Reads `%i + symbol(%n)` as a map with one result, and gives the offset of what follows.
    pub fn subscript(mut self) -> Result<(AffineMap, OperandNames, usize)> {
        self.operands = Some(OperandNames::default());
        let result = self.expression()?;
        Ok(self.finish_subscripts(&[result]))
    }

    fn finish_subscripts(self, results: &[AffineExpr]) -> (AffineMap, OperandNames, usize) {
        let names = self.operands.unwrap_or_default();
        let map = self.table.map(names.dims.len() as u32, names.symbols.len() as u32, results);
        (map, names, self.offset)
    }

    fn wrong_arrow(&mut self, other: &[u8], mix_up: &str) -> Diagnostic {
        let is_mix_up = self.rest().starts_with(other);
        self.error(if is_mix_up { mix_up } else { "expected '->' or ':'" })
    }

    fn declarations(&mut self) -> Result<(u32, u32)> {
        let dims = self.declare(*b"()", " in dimensional identifier list", AffineTable::dim)?;
        let symbols = match self.rest() {
            [b'[', ..] => self.declare(*b"[]", " in symbol list", AffineTable::symbol)?,
            _ => 0,
        };
        Ok((dims, symbols))
    }

    fn declare(
        &mut self,
        brackets: [u8; 2],
        context: &str,
        make: fn(&AffineTable, u32) -> AffineExpr,
    ) -> Result<u32> {
        let mut count = 0;
        self.list(brackets, context, |reader| {
            let name = reader.word();
            if name.is_empty() {
                return Err(reader.error("expected bare identifier"));
            }
            if reader.variables.insert(name, make(reader.table, count)).is_some() {
                let name = String::from_utf8_lossy(name);
                return Err(reader.error(format!("redefinition of identifier '{name}'")));
            }
            reader.offset += name.len();
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn list<T>(
        &mut self,
        [open, close]: [u8; 2],
        context: &str,
        mut item: impl FnMut(&mut Self) -> Result<T>,
    ) -> Result<SmallVec<[T; 4]>> {
        self.expect(open, context)?;
        let mut items = SmallVec::new();
        if !self.eat(&[close]) {
            items.push(item(self)?);
            while self.eat(b",") {
                items.push(item(self)?);
            }
            self.expect(close, context)?;
        }
        Ok(items)
    }

    fn constraint(&mut self) -> Result<Constraint> {
        let left = self.expression()?;
        let relation = [b'>', b'<', b'='].into_iter().find(|&first| self.eat(&[first]));
        let Some(relation) = relation.filter(|_| self.eat(b"=")) else {
            return Err(self.error(
                "expected '== affine-expr' or '>= affine-expr' at end of affine constraint",
            ));
        };
        let right = self.expression()?;
        let (larger, smaller) = if relation == b'<' { (right, left) } else { (left, right) };
        Ok(Constraint { expr: self.table.subtract(larger, smaller), is_equality: relation == b'=' })
    }

    fn expression(&mut self) -> Result<AffineExpr> {
        let mut waiting: SmallVec<[Waiting; 8]> = SmallVec::new();
        'operand: loop {
            if self.eat(b"(") {
                waiting.push(Waiting::Parenthesis);
                continue;
            }
            if self.eat_minus() {
                waiting.push(Waiting::Negation);
                continue;
            }
            let mut value = self.leaf(waiting.last().copied())?;
            loop {
                let next = self.operator();
                let binds_tighter = next.is_some_and(|(op, _)| op != BinaryOp::Add);
                while let Some(done) = self.complete(waiting.last(), value, binds_tighter)? {
                    value = done;
                    waiting.pop();
                }
                if let Some((op, length)) = next {
                    waiting.push(match op {
                        BinaryOp::Add => {
                            Waiting::Sum { left: value, subtract: self.rest()[0] == b'-' }
                        }
                        _ => Waiting::Product { left: value, op, offset: self.offset },
                    });
                    self.offset += length;
                    continue 'operand;
                }
                if waiting.pop().is_none() {
                    return Ok(value);
                }
                self.expect(b')', "")?;
            }
        }
    }

    /// Applies a waiting operator to `right`, unless the next one has the better claim on it.
    fn complete(
        &self,
        waiting: Option<&Waiting>,
        right: AffineExpr,
        next_binds_tighter: bool,
    ) -> Result<Option<AffineExpr>> {
        let table = self.table;
        Ok(match waiting {
            None | Some(Waiting::Parenthesis) => None,
            Some(Waiting::Negation) => Some(table.scale(right, -1)),
            Some(Waiting::Sum { .. }) if next_binds_tighter => None,
            Some(&Waiting::Sum { left, subtract: true }) => Some(table.subtract(left, right)),
            Some(&Waiting::Sum { left, subtract: false }) => Some(table.add(left, right)),
            Some(&Waiting::Product { left, op, offset }) => {
                if !(table.is_symbolic(right) || (op == BinaryOp::Mul && table.is_symbolic(left))) {
                    return Err(not_affine(op, offset));
                }
                Some(table.binary(op, left, right))
            }
        })
    }

    /// The binary operator that comes next, and its length. A minus sign counts as `Add`.
    fn operator(&mut self) -> Option<(BinaryOp, usize)> {
        match self.rest() {
            [b'-', b'>', ..] => None,
            [b'+' | b'-', ..] => Some((BinaryOp::Add, 1)),
            [b'*', ..] => Some((BinaryOp::Mul, 1)),
            _ => {
                let word = self.word();
                [BinaryOp::Mod, BinaryOp::FloorDiv, BinaryOp::CeilDiv]
                    .into_iter()
                    .find(|op| op.spelling().as_bytes() == word)
                    .map(|op| (op, word.len()))
            }
        }
    }

    fn leaf(&mut self, waiting: Option<Waiting>) -> Result<AffineExpr> {
        let cause = match (self.word(), self.rest(), waiting) {
            (b"symbol", ..) => return self.symbol_operand(),
            (name @ [_, ..], ..) => {
                let found = self.variables.get(name).copied();
                let variable = found.ok_or_else(|| self.error("use of undeclared identifier"))?;
                self.offset += name.len();
                return Ok(variable);
            }
            (_, [b'%', ..], _) => return self.operand(false),
            (_, [b'0'..=b'9', ..], _) => return self.number(),
            (.., Some(Waiting::Sum { .. } | Waiting::Product { .. })) => {
                "missing right operand of binary operator"
            }
            (.., Some(Waiting::Negation)) => "missing operand of negation",
            (_, [b')', ..], Some(Waiting::Parenthesis)) => "no expression inside parentheses",
            (_, [b'+' | b'*', ..], _) => "missing left operand of binary operator",
            _ => "expected affine expression",
        };
        Err(self.error(cause))
    }

    fn number(&mut self) -> Result<AffineExpr> {
        let (radix, prefix) = match self.rest() {
            [b'0', b'x', digit, ..] if digit.is_ascii_hexdigit() => (16, 2),
            _ => (10, 0),
        };
        let (mut value, mut length) = (Some(0_i64), prefix);
        for digit in self.rest()[prefix..].iter().map_while(|&it| char::from(it).to_digit(radix)) {
            value = value.and_then(|it| it.checked_mul(radix.into())?.checked_add(digit.into()));
            length += 1;
        }
        let value = value.ok_or_else(|| self.error("constant too large for index"))?;
        self.offset += length;
        Ok(self.table.constant(value))
    }

    fn symbol_operand(&mut self) -> Result<AffineExpr> {
        self.offset += "symbol".len();
        self.expect(b'(', " at start of SSA symbol")?;
        let symbol = self.operand(true)?;
        self.expect(b')', " at end of SSA symbol")?;
        Ok(symbol)
    }

    /// Reads `%name` or `%name#3`. A name keeps the role that it had on its first use.
    fn operand(&mut self, is_symbol: bool) -> Result<AffineExpr> {
        let (rest, start) = (self.rest(), self.offset);
        let Some(names) = &mut self.operands else {
            return Err(self.error("unexpected ssa identifier"));
        };
        let Some(length) = ssa_name_length(rest) else {
            return Err(self.error("expected ssa identifier"));
        };
        self.offset += length;
        Ok(*self.variables.entry(&rest[..length]).or_insert_with(|| {
            let list = if is_symbol { &mut names.symbols } else { &mut names.dims };
            let position = list.len() as u32;
            list.push(start);
            if is_symbol { self.table.symbol(position) } else { self.table.dim(position) }
        }))
    }

    /// Skips white space and comments, and gives the text from there on.
    fn rest(&mut self) -> &'a [u8] {
        loop {
            let rest = &self.source[self.offset..];
            self.offset += match rest {
                [b' ' | b'\t' | b'\n' | b'\r', ..] => 1,
                [b'/', b'/', ..] => memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()),
                _ => return rest,
            };
        }
    }

    /// The identifier that comes next, not consumed. It is empty if there is none.
    fn word(&mut self) -> &'a [u8] {
        match self.rest() {
            rest @ [b'a'..=b'z' | b'A'..=b'Z' | b'_', ..] => &rest[..span(rest, is_word_byte)],
            _ => &[],
        }
    }

    fn eat(&mut self, text: &[u8]) -> bool {
        let found = self.rest().starts_with(text);
        self.offset += if found { text.len() } else { 0 };
        found
    }

    fn eat_minus(&mut self) -> bool {
        !self.rest().starts_with(b"->") && self.eat(b"-")
    }

    fn expect(&mut self, mark: u8, context: &str) -> Result<()> {
        if self.eat(&[mark]) {
            return Ok(());
        }
        Err(self.error(format!("expected '{}'{context}", char::from(mark))))
    }

    fn error(&self, cause: impl Into<String>) -> Diagnostic {
        Diagnostic::error(self.offset, cause)
    }
}

fn not_affine(op: BinaryOp, offset: usize) -> Diagnostic {
    let operand = match op {
        BinaryOp::Mul => "at least one of the multiply operands".to_owned(),
        _ => format!("right operand of {}", op.spelling()),
    };
    let cause = format!("non-affine expression: {operand} has to be either a constant or symbolic");
    Diagnostic::error(offset, cause)
}

fn span(text: &[u8], accepts: impl Fn(u8) -> bool) -> usize {
    text.iter().position(|&byte| !accepts(byte)).unwrap_or(text.len())
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.')
}

fn ssa_name_length(text: &[u8]) -> Option<usize> {
    let digits = |text: &[u8]| span(text, |byte| byte.is_ascii_digit());
    let name = text.strip_prefix(b"%")?;
    let length = match digits(name) {
        0 => span(name, |byte| is_word_byte(byte) || byte == b'-'),
        length => length,
    };
    let result_number = name[length..].strip_prefix(b"#").map_or(0, |rest| 1 + digits(rest));
    (length > 0).then_some(1 + length + result_number)
}
