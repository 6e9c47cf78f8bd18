//! Writes terms as SMT-LIB, and reads values back.
//!
//! Every name in a script is made here from a number, so no text of the input reaches the solver.

use std::fmt::Write;

use foldwright_num::Int;
use rustc_hash::FxHashMap;

use super::terms::{Head, Sort, Term};

fn sort_text(sort: Sort) -> String {
    match sort {
        Sort::Bool => "Bool".into(),
        Sort::Bits(width) => format!("(_ BitVec {width})"),
        Sort::Float(format) => format!("(_ FloatingPoint {})", format.indices()),
        Sort::Integer => "Int".into(),
        Sort::Real => "Real".into(),
    }
}

/// The declarations of one query.
#[derive(Default)]
pub(super) struct Script {
    /// The number of each unknown function, by its name and sorts.
    functions: FxHashMap<(Box<str>, Vec<Sort>), usize>,
    pub declarations: String,
}

fn signature(name: Box<str>, term: Term<'_>) -> (Box<str>, Vec<Sort>) {
    (name, term.operands().into_iter().chain([term]).map(Term::sort).collect())
}

impl Script {
    /// Declares what `parts` mention, but for the variables that a quantifier binds.
    pub fn declaring(parts: &[Term<'_>], bound: &[Term<'_>]) -> Self {
        let mut script = Self::default();
        for &part in parts {
            let name = match part.head() {
                Head::Variable(_) if !bound.contains(&part) => format!("t{}", part.id),
                Head::Uninterpreted(name) => {
                    let next = script.functions.len();
                    if *script.functions.entry(signature(name, part)).or_insert(next) != next {
                        continue;
                    }
                    format!("f{next}")
                }
                _ => continue,
            };
            let takes: Vec<String> =
                part.operands().iter().map(|it| sort_text(it.sort())).collect();
            let (takes, gives) = (takes.join(" "), sort_text(part.sort()));
            let _ = writeln!(script.declarations, "(declare-fun {name} ({takes}) {gives})");
        }
        script
    }

    /// The term, closed over `bound`, with each shared part written once.
    pub fn expression(&self, root: Term<'_>, bound: &[Term<'_>]) -> String {
        let (mut text, mut open) = (String::new(), 0);
        if !bound.is_empty() {
            let binder = |it: &Term<'_>| format!("(t{} {})", it.id, sort_text(it.sort()));
            text = format!("(forall ({}) ", bound.iter().map(binder).collect::<String>());
            open += 1;
        }
        for part in root.terms().parts(&[root]).into_iter().filter(|it| !it.is_variable()) {
            let operands: String =
                part.operands().iter().map(|it| format!(" t{}", it.id)).collect();
            let head = self.head_text(part);
            let _ = if operands.is_empty() {
                writeln!(text, "(let ((t{} {head}))", part.id)
            } else {
                writeln!(text, "(let ((t{} ({head}{operands})))", part.id)
            };
            open += 1;
        }
        format!("{text}t{}{}", root.id, ")".repeat(open))
    }

    fn head_text(&self, term: Term<'_>) -> String {
        let is_truth = term.sort() == Sort::Bool;
        let connective = |name: &str| if is_truth { name.to_owned() } else { format!("bv{name}") };
        match term.head() {
            Head::Constant(value) if is_truth => value.is_one().to_string(),
            Head::Constant(value) => {
                let mut digits = Vec::new();
                value.write_unsigned(&mut digits);
                format!("(_ bv{} {})", String::from_utf8_lossy(&digits), value.width())
            }
            Head::Variable(_) => format!("t{}", term.id),
            Head::Uninterpreted(name) => format!("f{}", self.functions[&signature(name, term)]),
            Head::Not => connective("not"),
            Head::And => connective("and"),
            Head::Or => connective("or"),
            Head::Equal => "=".into(),
            Head::IfThenElse => "ite".into(),
            Head::Bits(op) => format!("bv{op:?}").to_lowercase(),
            Head::Concat => "concat".into(),
            Head::Extract(offset) => format!("(_ extract {} {offset})", offset + term.width() - 1),
            Head::SignExtend => {
                format!("(_ sign_extend {})", term.width() - term.operands()[0].width())
            }
            Head::Named(name) => name.into(),
        }
    }
}

/// A truth value or bit-vector of `width` bits, as the solver writes it.
pub(super) fn read_value(text: &str, width: u32) -> Option<Int> {
    let (radix, digits) = match text.split_at_checked(2)? {
        ("#x", digits) => (16, digits),
        ("#b", digits) => (2, digits),
        _ => return text.parse().ok().map(Int::from_bool),
    };
    Some(Int::parse_magnitude(digits.as_bytes(), radix)?.zext_or_trunc(width))
}
