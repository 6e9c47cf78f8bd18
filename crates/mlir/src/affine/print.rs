//! Writes expressions, maps and sets as MLIR does.

use smallvec::SmallVec;

use super::table::BinaryOp::{Add, Mul};
use super::{AffineExpr, AffineMap, AffineTable, BinaryOp, ExprKind, IntegerSet, Variable};

/// The reader takes no literal whose magnitude exceeds the largest positive index.
const MINIMUM_INDEX: &str = "(-9223372036854775807 - 1)";

/// Something that is still to be written.
#[derive(Clone, Copy)]
enum Piece {
    Text(&'static str),
    Number(i64),
    Bare(AffineExpr),
    /// In parentheses, unless it is a leaf.
    Operand(AffineExpr),
}

impl AffineTable {
    /// Writes an expression over `d0, d1, ...` and `s0, s1, ...`.
    pub fn write_expr(&self, out: &mut Vec<u8>, expr: AffineExpr) {
        self.write_expr_with(out, expr, write_variable);
    }

    /// Writes an expression, leaving the name of each variable to `write_name`.
    pub fn write_expr_with(
        &self,
        out: &mut Vec<u8>,
        expr: AffineExpr,
        mut write_name: impl FnMut(&mut Vec<u8>, Variable),
    ) {
        let mut pending: SmallVec<[Piece; 16]> = SmallVec::new();
        pending.push(Piece::Bare(expr));
        while let Some(piece) = pending.pop() {
            match piece {
                Piece::Text(text) => out.extend_from_slice(text.as_bytes()),
                Piece::Number(value) => write_number(out, value),
                Piece::Bare(expr) | Piece::Operand(expr) => match self.kind(expr) {
                    ExprKind::Constant(value) => write_number(out, value),
                    ExprKind::Variable(variable) => write_name(out, variable),
                    ExprKind::Binary(op, left, right) => {
                        if matches!(piece, Piece::Operand(_)) {
                            out.push(b'(');
                            pending.push(Piece::Text(")"));
                        }
                        let push = |pieces: &[Piece]| pending.extend(pieces.iter().rev().copied());
                        self.spell_binary(op, left, right, push);
                    }
                },
            }
        }
    }

    fn spell_binary(
        &self,
        op: BinaryOp,
        left: AffineExpr,
        right: AffineExpr,
        emit: impl FnOnce(&[Piece]),
    ) {
        use Piece::{Bare, Number, Operand, Text};
        let is_negative = |value: i64| value < 0 && value != i64::MIN;
        match (op, self.as_constant(right), self.term_and_factor(right)) {
            (Mul, Some(-1), _) => emit(&[Text("-"), Operand(left)]),
            (Add, Some(value), _) if is_negative(value) => {
                emit(&[Bare(left), Text(" - "), Number(-value)]);
            }
            (Add, _, (term, -1)) if self.as_binary(Add, term).is_none() => {
                emit(&[Bare(left), Text(" - "), Bare(term)]);
            }
            (Add, _, (term, -1)) => emit(&[Bare(left), Text(" - "), Operand(term)]),
            (Add, _, (term, factor)) if is_negative(factor) => {
                emit(&[Bare(left), Text(" - "), Operand(term), Text(" * "), Number(-factor)]);
            }
            (Add, ..) => emit(&[Bare(left), Text(" + "), Bare(right)]),
            _ => emit(&[Operand(left), Text(" "), Text(op.spelling()), Text(" "), Operand(right)]),
        }
    }

    /// Writes `(d0)[s0] -> (d0 + s0)`, without `affine_map<` and `>`.
    pub fn write_map(&self, out: &mut Vec<u8>, map: AffineMap) {
        let map = self.map_data(map);
        write_variables(out, map.dims, map.symbols);
        out.extend_from_slice(b" -> ");
        write_list(out, *b"()", &map.results, |out, &result| self.write_expr(out, result));
    }

    /// Writes `(d0)[s0] : (d0 - s0 >= 0)`, without `affine_set<` and `>`.
    pub fn write_set(&self, out: &mut Vec<u8>, set: IntegerSet) {
        let set = self.set_data(set);
        write_variables(out, set.dims, set.symbols);
        out.extend_from_slice(b" : ");
        write_list(out, *b"()", &set.constraints, |out, constraint| {
            self.write_expr(out, constraint.expr);
            out.extend_from_slice(if constraint.is_equality { b" == 0" } else { b" >= 0" });
        });
    }
}

fn write_number(out: &mut Vec<u8>, value: i64) {
    let mut buffer = itoa::Buffer::new();
    let text = if value == i64::MIN { MINIMUM_INDEX } else { buffer.format(value) };
    out.extend_from_slice(text.as_bytes());
}

fn write_variable(out: &mut Vec<u8>, variable: Variable) {
    let (letter, position) = match variable {
        Variable::Dim(position) => (b'd', position),
        Variable::Symbol(position) => (b's', position),
    };
    out.push(letter);
    write_number(out, position.into());
}

fn write_variables(out: &mut Vec<u8>, dims: u32, symbols: u32) {
    write_list(out, *b"()", (0..dims).map(Variable::Dim), write_variable);
    if symbols > 0 {
        write_list(out, *b"[]", (0..symbols).map(Variable::Symbol), write_variable);
    }
}

fn write_list<T>(
    out: &mut Vec<u8>,
    [open, close]: [u8; 2],
    items: impl IntoIterator<Item = T>,
    mut write_item: impl FnMut(&mut Vec<u8>, T),
) {
    out.push(open);
    for (index, item) in items.into_iter().enumerate() {
        if index > 0 {
            out.extend_from_slice(b", ");
        }
        write_item(out, item);
    }
    out.push(close);
}
