//! The interned forms of expressions, maps and sets, and what is known of each at no cost.

use std::sync::OnceLock;

use foldwright_ir::{Interner, handle, hash_of};

handle!(
    /// An expression over dimensions and symbols; see [`AffineTable::kind`].
    pub AffineExpr
);
handle!(
    /// A list of expressions over the same variables; see [`AffineTable::map_data`].
    pub AffineMap
);
handle!(
    /// The integer points that meet some constraints; see [`AffineTable::set_data`].
    pub IntegerSet
);

/// An input of a map or set, by position. Dimensions sort before symbols.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Variable {
    Dim(u32),
    Symbol(u32),
}

impl Variable {
    /// The variable's place in a list of `dims` dimensions followed by the symbols.
    pub fn input_index(self, dims: u32) -> usize {
        match self {
            Self::Dim(position) => position as usize,
            Self::Symbol(position) => dims as usize + position as usize,
        }
    }
}

/// The operator of an inner node. `a - b` is `a + b * -1`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum BinaryOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

impl BinaryOp {
    /// The operator as it is written.
    pub fn spelling(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Mul => "*",
            Self::Mod => "mod",
            Self::FloorDiv => "floordiv",
            Self::CeilDiv => "ceildiv",
        }
    }

    /// Whether the operator has no value with `right` as its right operand.
    pub fn is_undefined_for(self, right: i64) -> bool {
        match self {
            Self::Add | Self::Mul => false,
            Self::Mod => right < 1,
            Self::FloorDiv | Self::CeilDiv => right == 0,
        }
    }

    /// The exact result, if there is one and it fits.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        if self.is_undefined_for(right) {
            return None;
        }
        match self {
            Self::Add => left.checked_add(right),
            Self::Mul => left.checked_mul(right),
            Self::Mod => Some(left.rem_euclid(right)),
            Self::FloorDiv | Self::CeilDiv => {
                let truncated = left.checked_div(right)?;
                let is_negative = (left < 0) != (right < 0);
                Some(match (left % right != 0, self, is_negative) {
                    (true, Self::FloorDiv, true) => truncated - 1,
                    (true, Self::CeilDiv, false) => truncated + 1,
                    _ => truncated,
                })
            }
        }
    }
}

/// One node of an expression.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ExprKind {
    Constant(i64),
    Variable(Variable),
    Binary(BinaryOp, AffineExpr, AffineExpr),
}

/// A node with the facts that would otherwise take a walk to find.
struct Node {
    kind: ExprKind,
    divisor: u64,
    size: u32,
    has_dims: bool,
    is_pure: bool,
    has_division: bool,
    has_sum_on_right: bool,
    simplified: OnceLock<AffineExpr>,
}

/// What an [`AffineMap`] stands for.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct MapData {
    pub dims: u32,
    pub symbols: u32,
    pub results: Box<[AffineExpr]>,
}

impl MapData {
    /// The number of operands that an application takes.
    pub fn inputs(&self) -> usize {
        self.dims as usize + self.symbols as usize
    }
}

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Constraint {
    pub expr: AffineExpr,
    pub is_equality: bool,
}

/// What an [`IntegerSet`] stands for. There is at least one constraint.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct SetData {
    pub dims: u32,
    pub symbols: u32,
    pub constraints: Box<[Constraint]>,
}

/// Interns expressions, maps and sets. Every method takes `&self`, so threads share one table.
#[derive(Default)]
pub struct AffineTable {
    nodes: Interner<Node>,
    /// Each with the answer of [`Self::is_plain`].
    maps: Interner<(MapData, OnceLock<bool>)>,
    sets: Interner<SetData>,
}

impl AffineTable {
    /// The expression with exactly this root, not simplified.
    pub fn intern(&self, kind: ExprKind) -> AffineExpr {
        let is_match = |node: &Node| node.kind == kind;
        AffineExpr::new(self.nodes.intern_with(hash_of(&kind), is_match, || self.describe(kind)))
    }

    fn describe(&self, kind: ExprKind) -> Node {
        let leaf = Node {
            kind,
            divisor: 1,
            size: 1,
            has_dims: false,
            is_pure: true,
            has_division: false,
            has_sum_on_right: false,
            simplified: OnceLock::new(),
        };
        let (op, left, right) = match kind {
            ExprKind::Constant(value) => return Node { divisor: value.unsigned_abs(), ..leaf },
            ExprKind::Variable(Variable::Dim(_)) => return Node { has_dims: true, ..leaf },
            ExprKind::Variable(Variable::Symbol(_)) => return leaf,
            ExprKind::Binary(op, left, right) => (op, self.node(left), self.node(right)),
        };
        let by_constant = matches!(right.kind, ExprKind::Constant(_));
        let is_sum_of_sum =
            matches!((op, right.kind), (BinaryOp::Add, ExprKind::Binary(BinaryOp::Add, ..)));
        let divisor = match op {
            BinaryOp::Add | BinaryOp::Mod => gcd(left.divisor, right.divisor),
            BinaryOp::Mul => left.divisor.checked_mul(right.divisor).unwrap_or(right.divisor),
            _ if by_constant && left.divisor.checked_rem(right.divisor) == Some(0) => {
                left.divisor / right.divisor
            }
            BinaryOp::FloorDiv | BinaryOp::CeilDiv => 1,
        };
        Node {
            kind,
            divisor,
            size: left.size.saturating_add(right.size).saturating_add(1),
            has_dims: left.has_dims || right.has_dims,
            is_pure: left.is_pure && right.is_pure && (op == BinaryOp::Add || by_constant),
            has_division: left.has_division
                || right.has_division
                || !matches!(op, BinaryOp::Add | BinaryOp::Mul),
            has_sum_on_right: left.has_sum_on_right || right.has_sum_on_right || is_sum_of_sum,
            ..leaf
        }
    }

    #[inline]
    fn node(&self, expr: AffineExpr) -> &Node {
        self.nodes.get(expr.index())
    }

    /// Where [`Self::simplify`] keeps its answer.
    pub(super) fn simplified(&self, expr: AffineExpr) -> &OnceLock<AffineExpr> {
        &self.node(expr).simplified
    }

    /// The root of an expression.
    #[inline]
    pub fn kind(&self, expr: AffineExpr) -> ExprKind {
        self.node(expr).kind
    }

    /// The number, if the expression is just a number.
    #[inline]
    pub fn as_constant(&self, expr: AffineExpr) -> Option<i64> {
        match self.kind(expr) {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The variable, if the expression is just a variable.
    pub fn as_variable(&self, expr: AffineExpr) -> Option<Variable> {
        match self.kind(expr) {
            ExprKind::Variable(variable) => Some(variable),
            _ => None,
        }
    }

    /// The operands, if the root is `wanted`.
    #[inline]
    pub fn as_binary(
        &self,
        wanted: BinaryOp,
        expr: AffineExpr,
    ) -> Option<(AffineExpr, AffineExpr)> {
        match self.kind(expr) {
            ExprKind::Binary(op, left, right) if op == wanted => Some((left, right)),
            _ => None,
        }
    }

    /// The operands, if the root is `wanted` with a number on its right.
    #[inline]
    pub fn as_binary_with_constant(
        &self,
        wanted: BinaryOp,
        expr: AffineExpr,
    ) -> Option<(AffineExpr, i64)> {
        let (left, right) = self.as_binary(wanted, expr)?;
        Some((left, self.as_constant(right)?))
    }

    /// Whether the expression mentions no dimension.
    pub fn is_symbolic(&self, expr: AffineExpr) -> bool {
        !self.node(expr).has_dims
    }

    /// Whether every product and quotient is by a number. Otherwise it is semi-affine.
    pub fn is_pure(&self, expr: AffineExpr) -> bool {
        self.node(expr).is_pure
    }

    /// Whether some part is a quotient or a remainder.
    pub fn has_division(&self, expr: AffineExpr) -> bool {
        self.node(expr).has_division
    }

    /// Whether some part is `a + (b + c)`, which is printed without its parentheses.
    pub(super) fn has_sum_on_right(&self, expr: AffineExpr) -> bool {
        self.node(expr).has_sum_on_right
    }

    /// The number of nodes that printing would visit, or `u32::MAX` if it is more.
    pub fn size(&self, expr: AffineExpr) -> u32 {
        self.node(expr).size
    }

    /// A number that divides every value of the expression. It is zero only for zero.
    pub fn known_divisor(&self, expr: AffineExpr) -> u64 {
        self.node(expr).divisor
    }

    /// Whether every value of the expression is known to be a multiple of `factor`.
    pub fn is_multiple_of(&self, expr: AffineExpr, factor: i64) -> bool {
        self.known_divisor(expr).is_multiple_of(factor.unsigned_abs())
    }

    /// A number.
    pub fn constant(&self, value: i64) -> AffineExpr {
        self.intern(ExprKind::Constant(value))
    }

    /// A dimension or a symbol.
    pub fn variable(&self, variable: Variable) -> AffineExpr {
        self.intern(ExprKind::Variable(variable))
    }

    /// The dimension `d<position>`.
    pub fn dim(&self, position: u32) -> AffineExpr {
        self.variable(Variable::Dim(position))
    }

    /// The symbol `s<position>`.
    pub fn symbol(&self, position: u32) -> AffineExpr {
        self.variable(Variable::Symbol(position))
    }

    /// The map `(dims)[symbols] -> (results)`.
    pub fn map(&self, dims: u32, symbols: u32, results: &[AffineExpr]) -> AffineMap {
        AffineMap::new(self.maps.intern_with(
            hash_of(&(dims, symbols, results)),
            |(known, _)| {
                (known.dims, known.symbols) == (dims, symbols) && *known.results == *results
            },
            || (MapData { dims, symbols, results: results.into() }, OnceLock::new()),
        ))
    }

    /// The variable counts and results of a map.
    #[inline]
    pub fn map_data(&self, map: AffineMap) -> &MapData {
        &self.maps.get(map.index()).0
    }

    /// Whether a map uses all its variables, divides nothing, and is simplified and as it reads back.
    #[inline]
    pub fn is_plain(&self, map: AffineMap) -> bool {
        let (map, is_plain) = self.maps.get(map.index());
        *is_plain.get_or_init(|| {
            let mut is_used = vec![false; map.inputs()];
            let is_settled = |&expr: &AffineExpr| {
                self.for_each_variable(expr, |it| is_used[it.input_index(map.dims)] = true);
                !self.has_division(expr)
                    && !self.has_sum_on_right(expr)
                    && self.simplify(expr) == expr
            };
            map.results.iter().all(is_settled) && !is_used.contains(&false)
        })
    }

    /// The map `(d0, d1, ...) -> (d0, d1, ...)`.
    pub fn identity_map(&self, dims: u32) -> AffineMap {
        self.map(dims, 0, &(0..dims).map(|position| self.dim(position)).collect::<Vec<_>>())
    }

    /// The map `() -> (value)`.
    pub fn constant_map(&self, value: i64) -> AffineMap {
        self.map(0, 0, &[self.constant(value)])
    }

    /// Whether the results are the dimensions, in order. Symbols do not matter.
    pub fn is_identity(&self, map: AffineMap) -> bool {
        let MapData { dims, results, .. } = self.map_data(map);
        let is_own_dim =
            |(&result, position)| self.as_variable(result) == Some(Variable::Dim(position));
        results.len() == *dims as usize && results.iter().zip(0..).all(is_own_dim)
    }

    /// The number, if the map has one result and that is a number.
    pub fn as_constant_map(&self, map: AffineMap) -> Option<i64> {
        match *self.map_data(map).results {
            [only] => self.as_constant(only),
            _ => None,
        }
    }

    /// The set `(dims)[symbols] : (constraints)`. With no constraint, it gets `0 == 0`.
    pub fn set(&self, dims: u32, symbols: u32, constraints: &[Constraint]) -> IntegerSet {
        let constraints = match constraints {
            [] => [Constraint { expr: self.constant(0), is_equality: true }].into(),
            _ => constraints.into(),
        };
        IntegerSet::new(self.sets.intern(&SetData { dims, symbols, constraints }))
    }

    /// The variable counts and constraints of a set.
    pub fn set_data(&self, set: IntegerSet) -> &SetData {
        self.sets.get(set.index())
    }
}

/// The greatest common divisor; `gcd(0, n)` is `n`.
pub(crate) fn gcd(mut first: u64, mut second: u64) -> u64 {
    while second != 0 {
        (first, second) = (second, first % second);
    }
    first
}
