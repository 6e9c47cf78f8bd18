//! The table of interned expressions.

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};
use foldwright_ir::{Type, TypeKind, Value};
use foldwright_num::Int;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Evolution;
use crate::analysis::Loop;

/// The limits on an expression, taken as a tree. They make recursion on one safe and cheap.
const LARGEST: u32 = 256;
const DEEPEST: u32 = 24;

/// An expression of one [`Exprs`]. Equal handles are equal expressions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Expr(u32);
entity_impl!(Expr, "expr");

pub(crate) type Operands = SmallVec<[Expr; 4]>;

/// What an expression makes of its operands.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum ExprKind {
    Constant(Int),
    /// A value with no closed form.
    Unknown(Value),
    Truncate,
    ZeroExtend,
    SignExtend,
    PtrToInt,
    /// At most one operand is a pointer, and the others then count bytes.
    Add,
    Mul,
    /// The divisor may be zero where the program would not have divided.
    UDiv,
    UMax,
    SMax,
    UMin,
    SMin,
    /// As `UMin`, but poison in an operand does not matter after one that is zero.
    SequentialUMin,
    /// Starts as the first operand. Each trip adds to each operand the one after it.
    Recurrence(Loop),
    /// What would have been too large. Nothing is known of it, and it cannot be computed.
    Opaque,
}

bitflags::bitflags! {
    /// How an expression is sure not to wrap, wherever its operands are defined. For a sum or a
    /// product this speaks of the whole result, and for a recurrence of every trip that starts.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
    pub struct Wrap: u8 {
        /// No unsigned wrap.
        const NUW = 1;
        /// No signed wrap.
        const NSW = 1 << 1;
        /// A recurrence never comes round to its start.
        const NW = 1 << 2;
        /// A recurrence, with its step read as signed, has no unsigned wrap.
        const NUSW = 1 << 3;
    }
}

impl Wrap {
    /// `NSW` or `NUW`.
    pub fn of_sign(signed: bool) -> Self {
        if signed { Self::NSW } else { Self::NUW }
    }
}

/// The unknown values and the loops that an expression is made of, each as one bit that others may
/// share. Values have the low half, and loops the high one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Leaves(u128);

impl Leaves {
    pub fn has_all(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn has_any(self, other: Self) -> bool {
        other.0 & self.0 != 0
    }

    pub fn has_loop(self) -> bool {
        self.0 >> 64 != 0
    }

    /// Only the loops, if there are any.
    pub fn most_telling(self) -> Self {
        if self.has_loop() { Self(self.0 >> 64 << 64) } else { self }
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Form {
    kind: ExprKind,
    ty: Type,
    operands: Operands,
}

struct Node {
    form: Form,
    width: u32,
    size: u32,
    depth: u32,
    wrap: Wrap,
    leaves: Leaves,
}

/// Expressions, each of at most 256 parts and 24 levels.
#[derive(Default)]
pub struct Exprs {
    nodes: PrimaryMap<Expr, Node>,
    interned: FxHashMap<Form, Expr>,
    unknown_count: usize,
}

impl Exprs {
    /// What the expression computes.
    pub fn kind(&self, expr: Expr) -> &ExprKind {
        &self.nodes[expr].form.kind
    }

    /// The operands. Where their order means nothing, a constant is first.
    pub fn operands(&self, expr: Expr) -> &[Expr] {
        &self.nodes[expr].form.operands
    }

    /// An integer or pointer type.
    pub fn ty(&self, expr: Expr) -> Type {
        self.nodes[expr].form.ty
    }

    /// The width of an integer, or of a pointer's offsets.
    pub fn width(&self, expr: Expr) -> u32 {
        self.nodes[expr].width
    }

    /// What has been found so far about wrapping.
    pub fn wrap(&self, expr: Expr) -> Wrap {
        self.nodes[expr].wrap
    }

    pub(super) fn leaves(&self, expr: Expr) -> Leaves {
        self.nodes[expr].leaves
    }

    /// The number, if the expression is one.
    pub fn as_constant(&self, expr: Expr) -> Option<&Int> {
        match self.kind(expr) {
            ExprKind::Constant(number) => Some(number),
            _ => None,
        }
    }

    /// The start, the step and the loop of a recurrence whose step does not change.
    pub fn as_affine(&self, expr: Expr) -> Option<(Expr, Expr, Loop)> {
        match (self.kind(expr), self.operands(expr)) {
            (&ExprKind::Recurrence(own), &[start, step]) => Some((start, step, own)),
            _ => None,
        }
    }

    /// The loop of a recurrence.
    pub fn loop_of(&self, expr: Expr) -> Option<Loop> {
        match *self.kind(expr) {
            ExprKind::Recurrence(own) => Some(own),
            _ => None,
        }
    }

    /// Whether a builder gave up on the expression.
    pub fn is_too_large(&self, expr: Expr) -> bool {
        *self.kind(expr) == ExprKind::Opaque
    }

    /// Whether the expression, or any part of it, passes the test.
    pub fn any_part(&self, expr: Expr, test: &impl Fn(Expr) -> bool) -> bool {
        test(expr) || self.operands(expr).iter().any(|&operand| self.any_part(operand, test))
    }

    pub(crate) fn is_zero(&self, expr: Expr) -> bool {
        self.as_constant(expr).is_some_and(Int::is_zero)
    }

    /// A copy of the operands.
    pub(crate) fn parts(&self, expr: Expr) -> Operands {
        Operands::from_slice(self.operands(expr))
    }

    /// The operands, with each of this kind replaced by its own.
    pub(super) fn flattened(&self, kind: &ExprKind, operands: &[Expr]) -> Operands {
        let mut flat = Operands::new();
        for &operand in operands {
            if self.kind(operand) == kind {
                flat.extend_from_slice(self.operands(operand));
            } else {
                flat.push(operand);
            }
        }
        flat
    }

    /// Puts operands whose order means nothing into the one order that they are interned in.
    pub(super) fn sort(&self, operands: &mut [Expr]) {
        operands.sort_by_key(|&operand| {
            let rank = match self.kind(operand) {
                ExprKind::Constant(_) => 0,
                ExprKind::Truncate => 1,
                ExprKind::ZeroExtend => 2,
                ExprKind::SignExtend => 3,
                ExprKind::Add => 4,
                ExprKind::Mul => 5,
                ExprKind::UDiv => 6,
                ExprKind::Recurrence(_) => 7,
                ExprKind::Unknown(_) | ExprKind::Opaque => 10,
                ExprKind::PtrToInt => 9,
                _ => 8,
            };
            (rank, self.ty(operand).is_pointer(), operand)
        });
    }

    /// Records what holds of a sum, a product or a recurrence wherever its operands are defined.
    pub(super) fn add_wrap(&mut self, expr: Expr, wrap: Wrap) {
        let node = &mut self.nodes[expr];
        match node.form.kind {
            ExprKind::Add | ExprKind::Mul => node.wrap |= wrap & (Wrap::NUW | Wrap::NSW),
            ExprKind::Recurrence(_) if !wrap.is_empty() && node.form.operands.len() == 2 => {
                node.wrap |= wrap | Wrap::NW;
            }
            _ => {}
        }
    }

    fn intern(&mut self, form: Form, width: u32) -> Expr {
        if let Some(&expr) = self.interned.get(&form) {
            return expr;
        }
        let operands = || form.operands.iter().map(|&operand| &self.nodes[operand]);
        let size = 1 + operands().map(|it| it.size).sum::<u32>();
        let depth = 1 + operands().map(|it| it.depth).max().unwrap_or(0);
        let own = match form.kind {
            ExprKind::Unknown(_) => 1 << (self.unknown_count % 64),
            ExprKind::Recurrence(own) => 1 << (64 + own.index() % 64),
            _ => 0,
        };
        let (wrap, leaves) =
            (Wrap::empty(), operands().fold(Leaves(own), |all, it| all.union(it.leaves)));
        self.unknown_count += usize::from(matches!(form.kind, ExprKind::Unknown(_)));
        if size > LARGEST || depth > DEEPEST {
            // Its size makes all that is built from it opaque too.
            let form = Form { kind: ExprKind::Opaque, ty: form.ty, operands: Operands::new() };
            return self.nodes.push(Node { form, width, size: LARGEST, depth: 1, wrap, leaves });
        }
        let expr = self.nodes.push(Node { form: form.clone(), width, size, depth, wrap, leaves });
        self.interned.insert(form, expr);
        expr
    }
}

impl Evolution<'_, '_> {
    /// The expression of a number.
    pub fn constant(&mut self, number: Int) -> Expr {
        let width = number.width();
        self.sized_node(ExprKind::Constant(number), &[], width)
    }

    /// A small number that is as wide as `like`.
    pub(crate) fn number(&mut self, like: Expr, number: i64) -> Expr {
        self.constant(Int::from_i64(self.width(like), number))
    }

    pub(super) fn unknown(&mut self, value: Value) -> Expr {
        let ty = self.body.ty(value);
        let width = ty.int_width().unwrap_or_else(|| self.scope.index_width(ty));
        let form = Form { kind: ExprKind::Unknown(value), ty, operands: Operands::new() };
        self.exprs.intern(form, width)
    }

    /// An integer expression just as it is given.
    pub(super) fn sized_node(&mut self, kind: ExprKind, operands: &[Expr], width: u32) -> Expr {
        let ty = self.scope.context.intern_type(TypeKind::Int(width));
        self.exprs.intern(Form { kind, ty, operands: Operands::from_slice(operands) }, width)
    }

    /// An expression of its operands' type just as it is given, or else its only operand.
    pub(super) fn node(&mut self, kind: ExprKind, operands: &[Expr]) -> Expr {
        if let &[only] = operands {
            return only;
        }
        let pointer = operands.iter().find(|&&operand| self.ty(operand).is_pointer());
        let model = *pointer.unwrap_or(&operands[0]);
        let (form, width) = (
            Form { kind, ty: self.ty(model), operands: Operands::from_slice(operands) },
            self.width(model),
        );
        self.exprs.intern(form, width)
    }

    /// As [`Self::node`], for operands whose order means nothing.
    pub(super) fn sorted_node(&mut self, kind: ExprKind, mut operands: Operands) -> Expr {
        self.sort(&mut operands);
        self.node(kind, &operands)
    }

    /// What `change` makes of each operand.
    pub(super) fn map_operands(
        &mut self,
        expr: Expr,
        mut change: impl FnMut(&mut Self, Expr) -> Expr,
    ) -> Operands {
        self.parts(expr).into_iter().map(|operand| change(self, operand)).collect()
    }

    /// The simplest form of the operation of `expr` on other operands.
    pub(super) fn rebuild(&mut self, expr: Expr, operands: &[Expr]) -> Expr {
        let width = self.width(expr);
        match self.kind(expr).clone() {
            ExprKind::Constant(_) | ExprKind::Unknown(_) | ExprKind::Opaque => expr,
            ExprKind::Truncate => self.truncate(operands[0], width),
            ExprKind::ZeroExtend => self.zero_extend(operands[0], width),
            ExprKind::SignExtend => self.sign_extend(operands[0], width),
            ExprKind::PtrToInt => self.as_integer(operands[0]).unwrap_or(expr),
            ExprKind::Add => self.sum(operands),
            ExprKind::Mul => self.product(operands),
            ExprKind::UDiv => self.udiv(operands[0], operands[1]),
            ExprKind::Recurrence(own) => self.chain(operands, own),
            kind => self.extremum(kind, operands),
        }
    }
}
