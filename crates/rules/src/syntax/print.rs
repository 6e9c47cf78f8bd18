//! Writes a rule in one fixed form, which keys its proof.

use std::fmt::{Display, Formatter, Result};

use super::{Clause, Form, RuleTree, Tree};

impl Display for Tree<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> Result {
        match (self.name, &self.arguments[..]) {
            ("once", [inner]) => return write!(formatter, "once {inner}"),
            ("@" | "as" | "&&" | "||", [left, right]) => {
                return write!(formatter, "({left} {} {right})", self.name);
            }
            _ if self.form == (Form::Number { negative: true }) => formatter.write_str("-")?,
            _ => {}
        }
        formatter.write_str(self.name)?;
        for (index, flag) in self.flags.iter().enumerate() {
            write!(formatter, "{}{}", if index == 0 { "<" } else { ", " }, flag.name)?;
            flag.condition.iter().try_for_each(|condition| write!(formatter, "?{condition}"))?;
        }
        formatter.write_str(if self.flags.is_empty() { "" } else { ">" })?;
        for (index, argument) in self.arguments.iter().enumerate() {
            write!(formatter, "{}{argument}", if index == 0 { "(" } else { ", " })?;
        }
        formatter.write_str(if self.arguments.is_empty() { "" } else { ")" })
    }
}

impl Display for RuleTree<'_> {
    fn fmt(&self, formatter: &mut Formatter<'_>) -> Result {
        write!(formatter, "{}{}", if self.is_algebraic { "algebraic " } else { "" }, self.pattern)?;
        for clause in &self.clauses {
            match clause {
                Clause::Let(name, value) => write!(formatter, " let {name} = {value}")?,
                Clause::If(condition) => write!(formatter, " if {condition}")?,
            }
        }
        write!(formatter, " => {}", self.result)
    }
}
