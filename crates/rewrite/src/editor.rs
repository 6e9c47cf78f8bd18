//! What a fold edits a body with.

use foldwright_ir::{
    Body, CallSite, Detail, Flags, NewOp, Op, Opcode, Position, Predicate, TailCall, Type, Value,
};
use foldwright_num::{Int, IntPredicate};
use foldwright_rules::RuleTable;
use smallvec::SmallVec;

use crate::eval::Lane;
use crate::matcher::first_match;
use crate::matcher::plan::{Plan, Planned};
use crate::{Controls, Facts, Host, SharedMemo, Surroundings, Work};

/// What a fold did to the operation that it was given. A fold that does nothing answers `None`,
/// and must then have made no edit.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Change {
    /// Every use of the result is to become a use of this value.
    Replace(Value),
    /// The fold made its own edits, which may include erasing the operation.
    Updated,
}

/// A body, and the operation being visited. New operations go just before that one, at its
/// location. The driver learns of every edit from the body's journal, so a fold may also edit
/// [`Self::body`] directly.
pub struct Editor<'a, 'names> {
    pub host: &'a dyn Host,
    /// The host's, which are asked for too often to go through it.
    pub controls: &'a Controls,
    pub body: &'a mut Body,
    pub surroundings: Surroundings<'a>,
    pub work: &'a mut Work<'names>,
    pub at: Op,
    /// It serves only this editor's surroundings.
    pub memo: &'a SharedMemo,
}

impl<'names> Editor<'_, 'names> {
    /// What is known just before the visited operation.
    #[inline]
    pub fn facts(&self) -> Facts<'_> {
        Facts::sharing(self.host, self.body, self.surroundings, self.at, self.memo)
    }

    /// Runs the fold `name` on the visited operation, and traces it if it changed anything.
    /// Replacing a value with itself is no change, and neither is an update with no edit.
    #[inline(always)]
    pub fn attempt(
        &mut self,
        name: &'names str,
        fold: impl FnOnce(&mut Self) -> Option<Change>,
    ) -> Option<Change> {
        let (op, edits) = (self.at, self.body.edits());
        if !self.controls.allow(name) {
            return None;
        }
        let change = fold(self);
        self.at = op;
        debug_assert!(
            change.is_some() || self.body.edits() == edits,
            "{name} gave up after an edit"
        );
        self.accept(name, change?, self.body.edits() != edits)
    }

    #[inline(never)]
    fn accept(&mut self, name: &'names str, change: Change, was_edited: bool) -> Option<Change> {
        let change = match change {
            Change::Replace(value) if self.body.first_result(self.at) != Some(value) => change,
            _ if was_edited => Change::Updated,
            _ => return None,
        };
        self.work.fired(name);
        Some(change)
    }

    /// Applies the first rule of `table` that matches the visited operation.
    #[inline]
    pub fn apply_rules<'rules: 'names>(&mut self, table: &RuleTable<'rules>) -> Option<Change> {
        table.has_root(self.body.opcode(self.at)).then(|| self.apply_first_match(table))?
    }

    fn apply_first_match<'rules: 'names>(&mut self, table: &RuleTable<'rules>) -> Option<Change> {
        let shape = self.body.ty(self.body.first_result(self.at)?);
        let (name, plan, resolved) =
            first_match(table, &self.facts(), self.at, |rule, found, plan| {
                let ty = |class| self.host.with_scalar(shape, found.scalar_type(rule, class));
                let resolved = plan.steps.iter().map(|step| match *step {
                    Planned::Matched(register) => Resolved::Value(found.value(register)),
                    Planned::Constant { class, is_scalar: true, .. } => {
                        Resolved::Type(found.scalar_type(rule, class))
                    }
                    Planned::Constant { class, .. }
                    | Planned::Vector { class, .. }
                    | Planned::Operation { class, .. } => Resolved::Type(ty(class)),
                });
                let resolved: SmallVec<[Resolved; 8]> = resolved.collect();
                (rule.name.as_str(), plan, resolved)
            })?;
        self.attempt(name, |editor| Some(editor.carry_out(&plan, &resolved)))
    }

    fn carry_out(&mut self, plan: &Plan, resolved: &[Resolved]) -> Change {
        let mut values: SmallVec<[Value; 8]> = SmallVec::new();
        for (index, (step, resolved)) in plan.steps.iter().zip(resolved).enumerate() {
            let value = match (step, *resolved) {
                (_, Resolved::Value(value)) => value,
                (Planned::Constant { lane, .. }, Resolved::Type(ty)) => {
                    self.constant(ty, lane.clone())
                }
                (
                    Planned::Operation { opcode, flags, predicate, operands, .. },
                    Resolved::Type(ty),
                ) => {
                    let operands: SmallVec<[Value; 3]> =
                        operands.iter().map(|&it| values[it]).collect();
                    let new = NewOp {
                        predicate: *predicate,
                        ..NewOp::new(*opcode, &operands).flags(*flags)
                    };
                    if index == plan.result_index() {
                        return self.rewrite_as(new);
                    }
                    self.build(new, ty)
                }
                (Planned::Vector { lanes, .. }, Resolved::Type(ty)) => {
                    self.host.make_vector(ty, lanes).expect("the lanes came from the host")
                }
                (Planned::Matched(_), Resolved::Type(_)) => unreachable!("a match is a value"),
            };
            values.push(value);
        }
        Change::Replace(values[plan.result_index()])
    }

    /// Makes the visited operation into `new`, of the same type. It is edited in place where it
    /// keeps its opcode and carries nothing that the edit could make untrue.
    pub fn rewrite_as(&mut self, new: NewOp<'_>) -> Change {
        let (body, op) = (&mut *self.body, self.at);
        let is_bare = match body.detail(op) {
            Detail::None => body.attachments(op).is_none() && new.detail == Detail::None,
            Detail::Dialect { .. } => true,
            _ => false,
        };
        if body.opcode(op) != new.opcode || !is_bare {
            let ty = body.result_type(op);
            let (site, is_same) = (body.call_site(op), body.opcode(op) == new.opcode);
            let value = self.build(new, ty);
            // An intrinsic that only has other arguments stays a tail call.
            let call = self.body.defining_op(value).filter(|_| is_same);
            if let Some((call, old)) = call.zip(site)
                && let Some(site) = self.body.call_site(call).filter(|_| old.tail == TailCall::Tail)
            {
                self.body.set_detail(call, Detail::Call(CallSite { tail: old.tail, ..site }));
            }
            return Change::Replace(value);
        }
        body.set_operands(op, new.operands);
        body.set_flags(op, new.flags);
        if let Some(predicate) = new.predicate {
            body.set_predicate(op, predicate);
        }
        Change::Updated
    }

    /// Builds a pure operation with a result of type `ty`.
    pub fn build(&mut self, new: NewOp<'_>, ty: Type) -> Value {
        self.build_at(Position::Before(self.at), new, ty)
    }

    /// Builds a pure operation elsewhere, still at the visited operation's location.
    pub fn build_at(&mut self, position: Position, new: NewOp<'_>, ty: Type) -> Value {
        let op = self.host.create(self.body, self.at, new, ty);
        self.body.set_location(op, self.body.location(self.at));
        self.body.place(op, position);
        self.body.result(op)
    }

    /// A constant with `lane` in every lane.
    pub fn constant(&mut self, ty: Type, lane: Lane) -> Value {
        self.host.make_constant(self.body, self.at, ty, lane)
    }

    /// An integer constant with `number` in every lane.
    pub fn int(&mut self, ty: Type, number: Int) -> Value {
        self.constant(ty, Lane::Int(number))
    }

    /// Builds an operation whose two operands and result have one type.
    pub fn binary(&mut self, opcode: Opcode, flags: Flags, left: Value, right: Value) -> Value {
        self.build(NewOp::new(opcode, &[left, right]).flags(flags), self.body.ty(left))
    }

    /// Builds an operation on a value and an integer constant of the same type.
    pub fn binary_with(&mut self, opcode: Opcode, left: Value, number: Int) -> Value {
        let right = self.int(self.body.ty(left), number);
        self.binary(opcode, Flags::empty(), left, right)
    }

    /// Builds a cast, unless the value has that type already.
    pub fn cast(&mut self, opcode: Opcode, value: Value, ty: Type) -> Value {
        if self.body.ty(value) == ty { value } else { self.build(NewOp::new(opcode, &[value]), ty) }
    }

    /// Extends or truncates an integer to `ty`, unless it has that type already.
    pub fn resize(&mut self, value: Value, ty: Type, signed: bool) -> Value {
        let width = |ty| self.body.context().lane_width(ty);
        let extension = if signed { Opcode::SExt } else { Opcode::ZExt };
        let narrows = width(ty) < width(self.body.ty(value));
        self.cast(if narrows { Opcode::Trunc } else { extension }, value, ty)
    }

    /// Builds an integer comparison.
    pub fn compare(&mut self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        let ty = self.host.with_scalar(self.body.ty(left), Type::I1);
        self.build(
            NewOp::new(Opcode::ICmp, &[left, right]).predicate(Predicate::Int(predicate)),
            ty,
        )
    }

    /// Builds a `select`.
    pub fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.build(
            NewOp::new(Opcode::Select, &[condition, if_true, if_false]),
            self.body.ty(if_true),
        )
    }

    /// Builds the complement of an integer.
    pub fn not(&mut self, value: Value) -> Value {
        let width = self.facts().width(value).expect("the value is an integer");
        self.binary_with(Opcode::Xor, value, Int::all_ones(width))
    }

    /// Erases an operation that has no use.
    pub fn erase(&mut self, op: Op) -> Change {
        self.host.erase(self.body, op);
        Change::Updated
    }
}

/// What a step of a plan needs from the match, kept so that the body can be edited.
#[derive(Clone, Copy)]
enum Resolved {
    Value(Value),
    Type(Type),
}
