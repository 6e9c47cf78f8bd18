//! Checks the left side of a rule.

use foldwright_ir::{Diagnostic, Flags, Opcode, Predicate};
use foldwright_num::IntPredicate;
use smallvec::smallvec;

use super::expression::named_predicate;
use super::{Binding, Checked, Checker, Deferred, arguments, error, flags_of, literal, operation};
use crate::rule::{
    Class, Domain, ExprId, ExprKind, Pattern, PatternKind, PredicateBase, PredicateExpr, Register,
};
use crate::syntax::{Form, Tree};

/// The matcher keeps its choices of operand order in one machine word.
const MOST_PATTERNS: usize = 32;

/// Where a pattern stands.
#[derive(Clone, Copy)]
struct Place {
    parent: Register,
    operand: usize,
    class: Class,
    /// Whether poison here makes the root poison.
    poisons_root: bool,
}

/// Whether a tree mentions no value, so that it is worked out and not matched.
fn is_constant(tree: &Tree<'_>) -> bool {
    match (tree.form, tree.name) {
        (Form::Number { .. }, _) | (Form::Call, "width") => true,
        (Form::Call, "as") => is_constant(&tree.arguments[0]),
        (Form::Call, "icmp" | "fcmp") => tree.arguments.iter().skip(1).all(is_constant),
        (Form::Call, _) => tree.arguments.iter().all(is_constant),
        (Form::Name, _) => tree.is_capitalised() || matches!(literal(tree), Ok(Some(_))),
    }
}

impl<'a, 'text> Checker<'a, 'text> {
    pub(super) fn left_side(&mut self, tree: &'a Tree<'text>) -> Checked<()> {
        let class = self.classes.fresh(Domain::Any);
        self.pattern(tree, Place { parent: 0, operand: 0, class, poisons_root: true })?;
        match self.patterns[0].kind {
            PatternKind::Operation { .. } => Ok(()),
            _ => error(tree, "the left side must be an operation on some value"),
        }
    }

    fn pattern(&mut self, tree: &'a Tree<'text>, place: Place) -> Checked<Register> {
        match (tree.form, tree.name) {
            (Form::Call, "once") => {
                let register = self.pattern(&tree.arguments[0], place)?;
                self.patterns[register].once = true;
                Ok(register)
            }
            (Form::Call, "@") => {
                let [name, inner] = arguments(tree)?;
                let register = self.pattern(inner, place)?;
                self.bind(name.name, name.offset, Binding::Matched(register))?;
                Ok(register)
            }
            (Form::Call, "as") => {
                let [inner, ty] = arguments(tree)?;
                let class = self.named_class(ty)?;
                self.classes.unify(class, place.class, tree)?;
                self.pattern(inner, place)
            }
            _ if is_constant(tree) => self.constant_pattern(tree, place),
            (Form::Call, _) => self.operation_pattern(tree, place),
            _ => self.variable(tree, place),
        }
    }

    fn add_pattern(
        &mut self,
        tree: &Tree<'_>,
        kind: PatternKind,
        place: Place,
    ) -> Checked<Register> {
        if self.patterns.len() == MOST_PATTERNS {
            return error(tree, format!("a left side may have at most {MOST_PATTERNS} nodes"));
        }
        let Place { parent, operand, class, .. } = place;
        self.patterns.push(Pattern { kind, class, parent, operand, once: false });
        Ok(self.patterns.len() - 1)
    }

    fn variable(&mut self, tree: &Tree<'text>, place: Place) -> Checked<Register> {
        if let Some(Binding::Matched(first)) = self.lookup(tree.name) {
            self.classes.unify(self.patterns[first].class, place.class, tree)?;
            return self.add_pattern(tree, PatternKind::Same(first), place);
        }
        if tree.name == "poison" {
            return error(tree, "'poison' can only be a result");
        }
        let register = self.add_pattern(tree, PatternKind::Any, place)?;
        if tree.name != "_" {
            self.bind(tree.name, tree.offset, Binding::Matched(register))?;
        }
        Ok(register)
    }

    fn constant_pattern(&mut self, tree: &'a Tree<'text>, place: Place) -> Checked<Register> {
        let found = literal(tree)?;
        let kind = PatternKind::Constant {
            literal: found.map(|(literal, _)| literal),
            allows_poison_lanes: place.poisons_root,
        };
        let register = self.add_pattern(tree, kind, place)?;
        if let Some((_, domain)) = found {
            self.classes.restrict(place.class, domain, tree)?;
        } else if tree.is_capitalised() && self.lookup(tree.name).is_none() {
            self.bind(tree.name, tree.offset, Binding::Matched(register))?;
        } else {
            self.deferred.push(Deferred::Constant(register, tree));
        }
        Ok(register)
    }

    fn operation_pattern(&mut self, tree: &'a Tree<'text>, place: Place) -> Checked<Register> {
        let (opcode, predicate, operands) = operation(tree)?;
        let signature = self.classes.signature(opcode, tree)?;
        self.classes.unify(signature.result, place.class, tree)?;
        let register = self.patterns.len();
        let kind = PatternKind::Operation {
            opcode,
            flags: self.flag_patterns(tree, opcode, register)?,
            predicate: match predicate {
                Some(predicate) => self.predicate_pattern(predicate, opcode, register)?,
                None => None,
            },
            may_swap: opcode.is_commutative() || opcode.is_comparison(),
            allows_scalar_condition: false,
        };
        self.add_pattern(tree, kind, place)?;
        for (operand, (child, class)) in operands.iter().zip(signature.operands).enumerate() {
            let hides_poison = opcode == Opcode::Freeze || opcode == Opcode::Select && operand > 0;
            let poisons_root = place.poisons_root && !hides_poison;
            self.pattern(child, Place { parent: register, operand, class, poisons_root })?;
        }
        Ok(register)
    }

    /// Binds each `flag?name`, and gives the flags that are required.
    fn flag_patterns(
        &mut self,
        tree: &Tree<'text>,
        opcode: Opcode,
        at: Register,
    ) -> Checked<Flags> {
        let mut required = Flags::empty();
        for flag in &tree.flags {
            let flags = flags_of(opcode, flag)?;
            match &flag.condition {
                None => required |= flags,
                Some(name) if name.form == Form::Name => {
                    self.bind(name.name, name.offset, Binding::Flags(at, flags))?;
                }
                Some(_) => return Err(Diagnostic::error(flag.offset, "expected a name after '?'")),
            }
        }
        Ok(required)
    }

    /// The predicate that is required, unless any is accepted at first.
    fn predicate_pattern(
        &mut self,
        tree: &'a Tree<'text>,
        opcode: Opcode,
        register: Register,
    ) -> Checked<Option<Predicate>> {
        let named = named_predicate(tree, opcode);
        if tree.is_capitalised() && self.lookup(tree.name).is_none() {
            self.bind(tree.name, tree.offset, Binding::Predicate(register))?;
        } else if named.is_none() {
            self.deferred.push(Deferred::Predicate(register, tree));
        }
        Ok(named)
    }

    /// The conditions that the left side's constant and predicate expressions amount to.
    pub(super) fn deferred_conditions(&mut self) -> Checked<Vec<ExprId>> {
        let deferred = std::mem::take(&mut self.deferred);
        deferred.into_iter().map(|part| self.deferred_condition(part)).collect()
    }

    fn deferred_condition(&mut self, part: Deferred<'a, 'text>) -> Checked<ExprId> {
        let (tree, kind) = match part {
            Deferred::Constant(register, tree) => {
                let class = self.patterns[register].class;
                let found = self.push(tree, ExprKind::Matched(register), class, true);
                let wanted = self.expression(tree)?;
                self.classes.unify(class, self.exprs[wanted].class, tree)?;
                self.classes.restrict(class, Domain::Int, tree)?;
                let equal = PredicateExpr::from(Predicate::Int(IntPredicate::Eq));
                let kind = ExprKind::Apply {
                    opcode: Opcode::ICmp,
                    flags: smallvec![],
                    predicate: Some(equal),
                    operands: smallvec![found, wanted],
                };
                (tree, kind)
            }
            Deferred::Predicate(register, tree) => {
                let found =
                    PredicateExpr { base: PredicateBase::Matched(register), steps: smallvec![] };
                let wanted = self.predicate(tree, self.matched_opcode(register))?;
                (tree, ExprKind::IsOneOf(found, vec![wanted]))
            }
        };
        let boolean = self.classes.boolean();
        Ok(self.push(tree, kind, boolean, true))
    }

    /// The opcode of the operation in a register.
    pub(super) fn matched_opcode(&self, register: Register) -> Opcode {
        match self.patterns[register].kind {
            PatternKind::Operation { opcode, .. } => opcode,
            _ => Opcode::Other,
        }
    }
}
