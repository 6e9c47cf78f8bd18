//! Checks conditions and the right side of a rule.

use foldwright_ir::{Opcode, Predicate};
use foldwright_num::{FloatPredicate, IntPredicate};
use smallvec::{SmallVec, smallvec};

use super::{Binding, Checked, Checker, arguments, error, flags_of, literal, operation};
use crate::rule::{
    Domain, ExprId, ExprKind, PatternKind, PredicateBase, PredicateExpr, PredicateStep, Query,
    is_scalar_operand,
};
use crate::syntax::{Form, Tree};

/// The predicate of `icmp` or `fcmp` that a tree names.
pub(super) fn named_predicate(tree: &Tree<'_>, comparison: Opcode) -> Option<Predicate> {
    let name = (tree.form == Form::Name).then_some(tree.name.as_bytes())?;
    match comparison {
        Opcode::ICmp => IntPredicate::from_name(name).map(Predicate::Int),
        _ => FloatPredicate::from_name(name).map(Predicate::Float),
    }
}

impl From<Predicate> for PredicateExpr {
    fn from(predicate: Predicate) -> Self {
        Self { base: PredicateBase::Named(predicate), steps: smallvec![] }
    }
}

impl Checker<'_, '_> {
    pub(super) fn expression(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        if let Some((literal, domain)) = literal(tree)? {
            let class = self.classes.fresh(domain);
            return Ok(self.push(tree, ExprKind::Literal(literal), class, true));
        }
        match (tree.form, tree.name) {
            (Form::Name, _) => self.name(tree),
            (_, "once" | "@") => error(tree, format!("'{}' belongs on the left side", tree.name)),
            (_, "as") => {
                let [inner, ty] = arguments(tree)?;
                let (inner, class) = (self.expression(inner)?, self.named_class(ty)?);
                self.classes.unify(self.exprs[inner].class, class, tree)?;
                Ok(inner)
            }
            (_, "&&" | "||" | "is_defined" | "is_one_of") => self.test(tree),
            (_, "width" | "count" | "zext_or_trunc" | "sext_or_trunc") => self.conversion(tree),
            (_, name) => match Query::named(name) {
                Some((query, count)) => self.query(tree, query, count),
                None => self.application(tree),
            },
        }
    }

    fn constant(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        let expr = self.expression(tree)?;
        if !self.exprs[expr].is_constant {
            return error(tree, "this is not known until run time; expected a constant");
        }
        Ok(expr)
    }

    pub(super) fn condition(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        let expr = self.constant(tree)?;
        self.classes.restrict(self.exprs[expr].class, Domain::Fixed(1), tree)?;
        Ok(expr)
    }

    fn name(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        match self.lookup(tree.name) {
            Some(Binding::Let(expr)) => Ok(expr),
            Some(Binding::Matched(register)) => {
                let pattern = &self.patterns[register];
                let is_constant = matches!(pattern.kind, PatternKind::Constant { .. });
                Ok(self.push(tree, ExprKind::Matched(register), pattern.class, is_constant))
            }
            Some(Binding::Flags(register, flags)) => {
                let class = self.classes.boolean();
                Ok(self.push(tree, ExprKind::HasFlags(register, flags), class, true))
            }
            Some(Binding::Predicate(_)) => error(tree, "expected a value, not a predicate"),
            None if tree.name == "poison" => {
                let class = self.classes.fresh(Domain::Any);
                Ok(self.push(tree, ExprKind::Poison, class, false))
            }
            None => error(tree, format!("'{}' is not bound by the left side", tree.name)),
        }
    }

    fn test(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        let kind = match (tree.name, tree.arguments.as_slice()) {
            ("&&", [left, right]) => ExprKind::And(self.condition(left)?, self.condition(right)?),
            ("||", [left, right]) => ExprKind::Or(self.condition(left)?, self.condition(right)?),
            ("is_one_of", [subject, choices @ ..]) => {
                let comparison = self.comparison_of(subject);
                let choices = choices.iter().map(|choice| self.predicate(choice, comparison));
                let choices = choices.collect::<Checked<_>>()?;
                ExprKind::IsOneOf(self.predicate(subject, comparison)?, choices)
            }
            _ => ExprKind::IsDefined(self.constant(&arguments::<1>(tree)?[0])?),
        };
        let class = self.classes.boolean();
        Ok(self.push(tree, kind, class, true))
    }

    fn conversion(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        let [argument] = arguments(tree)?;
        let class = self.classes.fresh(Domain::Int);
        if tree.name == "width" {
            let measured = self.named_class(argument)?;
            self.classes.restrict(measured, Domain::Int, argument)?;
            return Ok(self.push(tree, ExprKind::Width(measured), class, true));
        }
        let is_count = tree.name == "count";
        let operand = if is_count { self.constant(argument)? } else { self.expression(argument)? };
        self.classes.restrict(self.exprs[operand].class, Domain::Int, argument)?;
        let signed = tree.name == "sext_or_trunc";
        let kind =
            if is_count { ExprKind::Count(operand) } else { ExprKind::Resize { signed, operand } };
        Ok(self.push(tree, kind, class, self.exprs[operand].is_constant))
    }

    fn query(&mut self, tree: &Tree<'_>, query: Query, count: usize) -> Checked<ExprId> {
        if tree.arguments.len() != count {
            return error(tree, format!("'{}' takes {count} arguments", tree.name));
        }
        let register = |argument: &Tree<'_>| match self.lookup(argument.name) {
            Some(Binding::Matched(register)) if argument.form == Form::Name => Ok(register),
            _ => error(argument, "expected the name of a matched value"),
        };
        let registers = [register(&tree.arguments[0])?, register(&tree.arguments[count - 1])?];
        let [first, second] = registers.map(|register| self.patterns[register].class);
        let domain = match query {
            Query::FloatClasses | Query::HasExactReciprocal | Query::KeepsSubnormals => {
                Domain::Float
            }
            Query::IsNonZero | Query::Differ => Domain::Comparable,
            Query::HasAtMostOneBit | Query::MayChangeType | Query::Holds(_) => Domain::Int,
            _ if query.gives_number() => Domain::Int,
            _ => Domain::Any,
        };
        self.classes.restrict(first, domain, tree)?;
        self.classes.restrict(second, domain, tree)?;
        if matches!(query, Query::Differ | Query::Holds(_)) {
            self.classes.unify(first, second, tree)?;
        }
        let class = match query {
            Query::FloatClasses => self.classes.fresh(Domain::Fixed(32)),
            _ if query.gives_number() => first,
            _ => self.classes.boolean(),
        };
        Ok(self.push(tree, ExprKind::Ask(query, registers), class, true))
    }

    fn application(&mut self, tree: &Tree<'_>) -> Checked<ExprId> {
        let (opcode, predicate, trees) = operation(tree)?;
        let signature = self.classes.signature(opcode, tree)?;
        let mut operands: SmallVec<[ExprId; 3]> = SmallVec::new();
        for (index, (child, class)) in trees.iter().zip(signature.operands).enumerate() {
            let is_scalar = is_scalar_operand(opcode, index);
            let operand = if is_scalar { self.constant(child)? } else { self.expression(child)? };
            self.classes.unify(self.exprs[operand].class, class, child)?;
            operands.push(operand);
        }
        let mut flags = SmallVec::new();
        for flag in &tree.flags {
            let condition = flag.condition.as_ref().map(|tree| self.condition(tree)).transpose()?;
            flags.push((flags_of(opcode, flag)?, condition));
        }
        let predicate = predicate.map(|tree| self.predicate(tree, opcode)).transpose()?;
        let is_constant = operands.iter().all(|&operand| self.exprs[operand].is_constant);
        let kind = ExprKind::Apply { opcode, flags, predicate, operands };
        Ok(self.push(tree, kind, signature.result, is_constant))
    }

    /// Whether a predicate expression is one of `icmp` or of `fcmp`.
    fn comparison_of(&self, tree: &Tree<'_>) -> Opcode {
        match (tree.arguments.first(), self.lookup(tree.name)) {
            (Some(inner), _) => self.comparison_of(inner),
            (None, Some(Binding::Predicate(register))) => self.matched_opcode(register),
            (None, _) => Opcode::ICmp,
        }
    }

    pub(super) fn predicate(&self, tree: &Tree<'_>, comparison: Opcode) -> Checked<PredicateExpr> {
        if let Some(predicate) = named_predicate(tree, comparison) {
            return Ok(predicate.into());
        }
        let step = match (tree.form, tree.name, self.lookup(tree.name)) {
            (Form::Name, _, Some(Binding::Predicate(at)))
                if self.matched_opcode(at) == comparison =>
            {
                return Ok(PredicateExpr { base: PredicateBase::Matched(at), steps: smallvec![] });
            }
            (Form::Call, "swapped", _) => PredicateStep::Swapped,
            (Form::Call, "inverted", _) => PredicateStep::Inverted,
            (Form::Call, "signed", _) => PredicateStep::Signed,
            (Form::Call, "unsigned", _) => PredicateStep::Unsigned,
            (Form::Call, "strict", _) => PredicateStep::Strict,
            (Form::Call, "non_strict", _) => PredicateStep::NonStrict,
            _ => return error(tree, format!("expected a predicate of '{}'", comparison.name())),
        };
        let mut inner = self.predicate(&arguments::<1>(tree)?[0], comparison)?;
        inner.steps.push(step);
        Ok(inner)
    }
}
