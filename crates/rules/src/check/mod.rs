//! Turns the tree of a rule into a [`Rule`], or says what is wrong with it.

mod classes;
mod expression;
mod pattern;
mod safety;

use foldwright_ir::{Diagnostic, Flags, Opcode};

use self::classes::Classes;
use crate::rule::{Class, Domain, Expr, ExprId, ExprKind, Literal, Pattern, Register, Rule};
use crate::syntax::{Clause, FlagTree, Form, RuleTree, Tree};

type Checked<T> = Result<T, Diagnostic>;

/// What a name in a rule stands for.
#[derive(Clone, Copy)]
enum Binding {
    Matched(Register),
    Predicate(Register),
    Flags(Register, Flags),
    Let(ExprId),
}

/// A part of the left side that can be checked only once all its names are bound.
enum Deferred<'a, 'text> {
    Constant(Register, &'a Tree<'text>),
    Predicate(Register, &'a Tree<'text>),
}

#[derive(Default)]
struct Checker<'a, 'text> {
    patterns: Vec<Pattern>,
    exprs: Vec<Expr>,
    /// Where each expression is written.
    offsets: Vec<usize>,
    classes: Classes,
    names: Vec<(&'text str, Binding)>,
    deferred: Vec<Deferred<'a, 'text>>,
}

/// Checks one rule, in which definitions and choices are already expanded.
pub fn check(tree: &RuleTree<'_>) -> Checked<Rule> {
    let mut checker = Checker::default();
    checker.left_side(&tree.pattern)?;
    let mut conditions = checker.deferred_conditions()?;
    for clause in &tree.clauses {
        match clause {
            Clause::Let(name, value) => {
                let bound = checker.expression(value)?;
                checker.bind(name, value.offset, Binding::Let(bound))?;
            }
            Clause::If(condition) => conditions.push(checker.condition(condition)?),
        }
    }
    let result = checker.expression(&tree.result)?;
    checker.classes.unify(checker.patterns[0].class, checker.exprs[result].class, &tree.result)?;

    let Checker { mut patterns, mut exprs, offsets, classes, names, .. } = checker;
    let names = names.into_iter().filter_map(|(name, binding)| match binding {
        Binding::Matched(register) => Some((name.into(), register)),
        _ => None,
    });
    let classes = classes.resolve(&mut patterns, &mut exprs, &offsets)?;
    let (name, is_algebraic, names) = (tree.name.clone(), tree.is_algebraic, names.collect());
    let mut rule = Rule { name, is_algebraic, patterns, exprs, conditions, result, classes, names };
    safety::check_licences(&rule).map_err(|cause| Diagnostic::error(tree.pattern.offset, cause))?;
    safety::check_undef(&rule).map_err(|cause| Diagnostic::error(tree.result.offset, cause))?;
    safety::allow_scalar_conditions(&mut rule);
    Ok(rule)
}

fn error<T>(tree: &Tree<'_>, cause: impl Into<String>) -> Checked<T> {
    Err(Diagnostic::error(tree.offset, cause))
}

/// The arguments of a call that takes exactly `N`.
fn arguments<'a, 'text, const N: usize>(call: &'a Tree<'text>) -> Checked<&'a [Tree<'text>; N]> {
    let found = call.arguments.as_slice().try_into();
    found.or_else(|_| error(call, format!("'{}' takes {N} arguments", call.name)))
}

/// A bitcast has a name for each direction, so that its types can be inferred.
pub fn opcode_named(name: &str) -> Option<Opcode> {
    if matches!(name, "to_bits" | "from_bits") {
        Some(Opcode::Bitcast)
    } else {
        Opcode::named(name)
    }
}

/// The opcode of a call, its predicate if it is a comparison, and its operands.
fn operation<'a, 'text>(
    call: &'a Tree<'text>,
) -> Checked<(Opcode, Option<&'a Tree<'text>>, &'a [Tree<'text>])> {
    let Some(opcode) = opcode_named(call.name) else {
        return error(call, format!("'{}' is no operation or function", call.name));
    };
    let predicates = usize::from(opcode.is_comparison());
    let count = predicates + opcode.arity().unwrap_or(call.arguments.len());
    if call.arguments.len() != count {
        return error(call, format!("'{}' takes {count} arguments", call.name));
    }
    let (predicate, operands) = call.arguments.split_at(predicates);
    Ok((opcode, predicate.first(), operands))
}

fn flags_of(opcode: Opcode, flag: &FlagTree<'_>) -> Checked<Flags> {
    let flags = if flag.name == "fast" { Some(Flags::FAST) } else { Flags::named(flag.name) };
    flags.filter(|&flags| opcode.allowed_flags().contains(flags)).ok_or_else(|| {
        Diagnostic::error(flag.offset, format!("'{}' has no flag '{}'", opcode.name(), flag.name))
    })
}

/// The constant that a number or a reserved name spells, and the types that it may have.
fn literal(tree: &Tree<'_>) -> Checked<Option<(Literal, Domain)>> {
    let negative = match (tree.form, tree.name) {
        (Form::Number { negative }, _) => negative,
        (Form::Name, "true") => return Ok(Some((Literal::Int(1), Domain::Fixed(1)))),
        (Form::Name, "false") => return Ok(Some((Literal::Int(0), Domain::Fixed(1)))),
        (Form::Name, "signed_min") => return Ok(Some((Literal::SignedMin, Domain::Int))),
        (Form::Name, "signed_max") => return Ok(Some((Literal::SignedMax, Domain::Int))),
        (Form::Name, "infinity") => {
            return Ok(Some((Literal::Float(f64::INFINITY), Domain::Float)));
        }
        _ => return Ok(None),
    };
    let int = |number: i64| (Literal::Int(if negative { -number } else { number }), Domain::Int);
    let float = |it: f64| (Literal::Float(if negative { -it } else { it }), Domain::Float);
    let parsed = match tree.name.strip_prefix("0x") {
        Some(digits) => i64::from_str_radix(digits, 16).ok().map(int),
        None if tree.name.contains('.') => tree.name.parse().ok().map(float),
        None => tree.name.parse().ok().map(int),
    };
    parsed.map_or_else(|| error(tree, "this is no number, or too large a one"), |it| Ok(Some(it)))
}

impl<'text> Checker<'_, 'text> {
    fn lookup(&self, name: &str) -> Option<Binding> {
        self.names.iter().find(|(bound, _)| *bound == name).map(|&(_, binding)| binding)
    }

    fn bind(&mut self, name: &'text str, offset: usize, binding: Binding) -> Checked<()> {
        if self.lookup(name).is_some() {
            return Err(Diagnostic::error(
                offset,
                format!("'{name}' already stands for something"),
            ));
        }
        self.names.push((name, binding));
        Ok(())
    }

    fn push(&mut self, tree: &Tree<'_>, kind: ExprKind, class: Class, is_constant: bool) -> ExprId {
        self.exprs.push(Expr { kind, class, is_constant });
        self.offsets.push(tree.offset);
        self.exprs.len() - 1
    }

    /// The class that `as` names: a width such as `i8`, or that of a bound name.
    fn named_class(&mut self, tree: &Tree<'_>) -> Checked<Class> {
        let width = tree.name.strip_prefix('i').and_then(|digits| digits.parse::<u16>().ok());
        match (self.lookup(tree.name), width) {
            (Some(Binding::Matched(register)), _) => Ok(self.patterns[register].class),
            (Some(Binding::Let(expr)), _) => Ok(self.exprs[expr].class),
            (None, Some(width @ 1..)) => Ok(self.classes.fresh(Domain::Fixed(width.into()))),
            _ => error(tree, "expected a type such as i8, or the name of a value"),
        }
    }
}
