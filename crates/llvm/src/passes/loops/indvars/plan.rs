//! Edits that are decided while the function is being analysed, and made afterwards.

use foldwright_ir::{
    Block, Body, Detail, Flags, NewOp, Op, Opcode, Position, Predicate, Type, Value,
};
use foldwright_num::IntPredicate;
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::{Planner, Round};
use crate::Scope;
use crate::edit::Builder;

/// A value that exists, or the result of a [`Draft`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Term {
    Old(Value),
    New(usize),
}

impl From<Value> for Term {
    fn from(value: Value) -> Self {
        Self::Old(value)
    }
}

/// An instruction to be made, if an edit comes to need it.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Draft {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: Option<IntPredicate>,
    pub operands: SmallVec<[Term; 2]>,
    /// The incoming blocks of a phi.
    pub blocks: SmallVec<[Block; 2]>,
    pub ty: Type,
    pub before: Op,
}

impl Draft {
    pub fn new(opcode: Opcode, operands: &[Term], ty: Type, before: Op) -> Self {
        let (flags, blocks) = (Flags::empty(), SmallVec::new());
        Self { opcode, flags, predicate: None, operands: operands.into(), blocks, ty, before }
    }

    pub fn comparison(predicate: IntPredicate, sides: [Term; 2], before: Op) -> Self {
        Self { predicate: Some(predicate), ..Self::new(Opcode::ICmp, &sides, Type::I1, before) }
    }

    /// A phi that goes before the phi `before`.
    pub fn phi(incoming: &[(Term, Block)], ty: Type, before: Op) -> Self {
        let (operands, blocks) = incoming.iter().copied().unzip();
        Self { operands, blocks, ..Self::new(Opcode::Phi, &[], ty, before) }
    }

    pub fn flags(self, flags: Flags) -> Self {
        Self { flags, ..self }
    }

    fn as_new_op<'a>(&'a self, operands: &'a [Value]) -> NewOp<'a> {
        let detail = if self.opcode == Opcode::Gep { Detail::Gep(Type::I8) } else { Detail::None };
        let (opcode, predicate) = (self.opcode, self.predicate.map(Predicate::Int));
        NewOp { opcode, predicate, flags: self.flags, detail, operands, blocks: &self.blocks }
    }

    /// The constant that the instruction gives, if its operands are constants.
    fn folded(&self, scope: Scope<'_>, body: &Body) -> Option<Value> {
        let constant = |term: &Term| match *term {
            Term::Old(value) => Some(value).filter(|it| it.is_constant()),
            Term::New(_) => None,
        };
        let operands: SmallVec<[Value; 2]> =
            self.operands.iter().map(constant).collect::<Option<_>>()?;
        let new = self.as_new_op(&operands);
        scope
            .fold_constants(new, self.ty)
            .or_else(|| scope.as_constant_expression(body, new, self.ty))
    }

    fn build(&self, scope: Scope<'_>, body: &mut Body, operands: &[Value]) -> Op {
        let mut builder = Builder::before(scope, body, self.before);
        match self.opcode {
            Opcode::UMin | Opcode::UMax | Opcode::SMin | Opcode::SMax => {
                builder.intrinsic(self.opcode, operands, self.ty)
            }
            _ => builder.op(self.as_new_op(operands), self.ty),
        }
    }
}

/// A change to an instruction that exists.
#[derive(Clone, Copy)]
pub(super) enum Edit {
    Replace(Term),
    Operand(usize, Term),
    Flags(Flags),
    /// Changes the predicate, and drops `samesign`.
    Predicate(IntPredicate),
    /// Changes the predicate, and sets `samesign`.
    SameSign(IntPredicate),
    /// Moves it up to just before another instruction, unless it is above that already.
    MoveBefore(Op),
    /// Erases it if nothing uses it.
    Discard,
}

#[derive(Default)]
pub(super) struct Plan {
    drafts: Vec<Draft>,
    shared: FxHashMap<Draft, Term>,
    /// Each with the name under which it is traced, if it is the main edit of a fold.
    edits: Vec<(Op, Edit, Option<&'static str>)>,
    annotation_count: usize,
    replaced: FxHashSet<Op>,
    /// Drafts, each with a value and a suffix that make its name.
    names: Vec<(usize, Value, &'static str)>,
}

impl Planner<'_, '_> {
    /// The result of a new instruction, or the constant that it folds to.
    pub(super) fn draft(&mut self, draft: Draft) -> Term {
        if let Some(constant) = draft.folded(self.scope, self.body) {
            return constant.into();
        }
        self.plan.drafts.push(draft);
        Term::New(self.plan.drafts.len() - 1)
    }

    /// As [`Self::draft`], but one instruction serves all who ask for it at the same place.
    pub(super) fn shared_draft(&mut self, draft: Draft) -> Term {
        if let Some(&term) = self.plan.shared.get(&draft) {
            return term;
        }
        let term = self.draft(draft.clone());
        self.plan.shared.insert(draft, term);
        term
    }
}

impl Plan {
    /// Gives a drafted phi the value of its second edge, which could not be drafted before it.
    pub fn close_cycle(&mut self, phi: Term, next: Term) {
        if let Term::New(index) = phi {
            self.drafts[index].operands[1] = next;
        }
    }

    /// Names a draft after `model`.
    pub fn name(&mut self, term: Term, model: Value, suffix: &'static str) {
        if let Term::New(index) = term {
            self.names.push((index, model, suffix));
        }
    }

    pub fn ty(&self, body: &Body, term: Term) -> Type {
        match term {
            Term::Old(value) => body.ty(value),
            Term::New(index) => self.drafts[index].ty,
        }
    }

    pub fn defining_block(&self, body: &Body, term: Term) -> Option<Block> {
        match term {
            Term::Old(value) => body.defining_block(value),
            Term::New(index) => Some(body.block_of(self.drafts[index].before)),
        }
    }

    /// Plans the edit that a fold is traced by.
    pub fn fold(&mut self, name: &'static str, op: Op, edit: Edit) {
        self.push(op, edit, Some(name));
    }

    /// Plans a fold that only states what the analysis knows, and so leaves that as good as new.
    pub fn annotate(&mut self, name: &'static str, op: Op, edit: Edit) {
        self.annotation_count += 1;
        self.fold(name, op, edit);
    }

    /// Plans a further edit of a fold.
    pub fn edit(&mut self, op: Op, edit: Edit) {
        self.push(op, edit, None);
    }

    fn push(&mut self, op: Op, edit: Edit, name: Option<&'static str>) {
        if matches!(edit, Edit::Replace(_)) {
            self.replaced.insert(op);
        }
        self.edits.push((op, edit, name));
    }

    pub fn is_replaced(&self, op: Op) -> bool {
        self.replaced.contains(&op)
    }

    /// How many edits do more than [annotate](Self::annotate).
    pub fn edit_count(&self) -> usize {
        self.edits.len() - self.annotation_count
    }

    /// Makes the edits, and then erases what they have left unused.
    pub fn apply(self, round: &mut Round<'_, '_>) {
        let (scope, body) = (round.scope, &mut *round.body);
        let built = self.build_drafts(scope, body);
        let mut replacements: FxHashMap<Value, Value> = FxHashMap::default();
        let mut maybe_dead: Vec<Op> = built.iter().flatten().copied().collect();
        for &(op, edit, name) in &self.edits {
            let mut current = |term| {
                let mut value = value_of(body, &built, term).expect("what an edit needs is built");
                while let Some(&newer) = replacements.get(&value) {
                    round.work.spend(1);
                    value = newer;
                }
                value
            };
            match edit {
                Edit::Replace(term) => {
                    let (old, new) = (body.result(op), current(term));
                    if old != new {
                        body.replace_all_uses(old, new);
                        replacements.insert(old, new);
                    }
                }
                Edit::Operand(index, term) => {
                    let new = current(term);
                    maybe_dead.extend(body.defining_op(body.operand(op, index)));
                    body.set_operand(op, index, new);
                }
                Edit::Flags(flags) => body.set_flags(op, flags),
                Edit::Predicate(predicate) | Edit::SameSign(predicate) => {
                    let is_same_sign = matches!(edit, Edit::SameSign(_));
                    body.set_flags(op, if is_same_sign { Flags::SAMESIGN } else { Flags::empty() });
                    body.set_predicate(op, Predicate::Int(predicate));
                }
                Edit::MoveBefore(later) if round.dominators.op_dominates(body, later, op) => {
                    body.detach(op);
                    body.place(op, Position::Before(later));
                }
                Edit::MoveBefore(_) | Edit::Discard => {}
            }
            maybe_dead.push(op);
            name.into_iter().for_each(|name| round.work.fired(name));
        }
        maybe_dead.into_iter().for_each(|op| _ = scope.erase_if_dead(body, op));
    }

    /// Makes the drafts that the edits need, in the order that they were drafted.
    fn build_drafts(&self, scope: Scope<'_>, body: &mut Body) -> Vec<Option<Op>> {
        let mut built = vec![None; self.drafts.len()];
        let mut cycles = Vec::new();
        for (index, _) in self.needed_drafts().into_iter().enumerate().filter(|it| it.1) {
            let draft = &self.drafts[index];
            let operand = |&term| {
                value_of(body, &built, term).unwrap_or_else(|| scope.context.zero(draft.ty))
            };
            let operands: SmallVec<[Value; 3]> = draft.operands.iter().map(operand).collect();
            let op = draft.build(scope, body, &operands);
            built[index] = Some(op);
            if let (Opcode::Phi, &[_, next]) = (draft.opcode, draft.operands.as_slice()) {
                cycles.push((op, next));
            }
        }
        for (phi, next) in cycles {
            body.set_operand(phi, 1, value_of(body, &built, next).expect("its phi needs it"));
        }
        for &(index, model, suffix) in &self.names {
            built[index].inspect(|&op| body.derive_name(body.result(op), model, suffix));
        }
        built
    }

    fn needed_drafts(&self) -> Vec<bool> {
        let mut is_needed = vec![false; self.drafts.len()];
        let terms = self.edits.iter().filter_map(|&(_, edit, _)| match edit {
            Edit::Replace(term) | Edit::Operand(_, term) => Some(term),
            _ => None,
        });
        let mut pending: Vec<Term> = terms.collect();
        while let Some(term) = pending.pop() {
            if let Term::New(index) = term
                && !std::mem::replace(&mut is_needed[index], true)
            {
                pending.extend(&self.drafts[index].operands);
            }
        }
        is_needed
    }
}

fn value_of(body: &Body, built: &[Option<Op>], term: Term) -> Option<Value> {
    match term {
        Term::Old(value) => Some(value),
        Term::New(index) => built[index].map(|op| body.result(op)),
    }
}
