//! The text of a rule file, as trees.

mod expand;
mod lexer;
mod parser;
mod print;

pub use expand::Definitions;
pub use parser::Parser;

/// The deepest that a tree may be, before or after definitions are expanded. Everything that
/// walks a tree recurses, and rests on this.
pub const DEEPEST: usize = 48;

/// A name, a number, or a call. Operators are calls too: `a + b` is `add(a, b)`, and `once x`,
/// `m @ x`, `x as y`, `&&` and `||` keep their own spellings as names.
#[derive(Clone, Debug)]
pub struct Tree<'text> {
    pub name: &'text str,
    pub offset: usize,
    pub form: Form,
    pub flags: Vec<FlagTree<'text>>,
    pub arguments: Vec<Tree<'text>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Form {
    Name,
    Number { negative: bool },
    Call,
}

/// `flag` or `flag?condition`.
#[derive(Clone, Debug)]
pub struct FlagTree<'text> {
    pub name: &'text str,
    pub offset: usize,
    pub condition: Option<Tree<'text>>,
}

impl<'text> Tree<'text> {
    fn leaf(name: &'text str, offset: usize, form: Form) -> Self {
        Self { name, offset, form, flags: Vec::new(), arguments: Vec::new() }
    }

    fn call(name: &'text str, offset: usize, arguments: Vec<Self>) -> Self {
        Self { arguments, ..Self::leaf(name, offset, Form::Call) }
    }

    /// The name or number with its flags, and without its arguments.
    fn spelling(&self) -> String {
        let sign = if self.form == (Form::Number { negative: true }) { "-" } else { "" };
        let flags = self.flags.iter().flat_map(|flag| ["<", flag.name, ">"]);
        [sign, self.name].into_iter().chain(flags).collect()
    }

    /// Whether this is the name of a constant or a predicate, which starts with a capital.
    pub fn is_capitalised(&self) -> bool {
        self.form == Form::Name && self.name.starts_with(|first: char| first.is_ascii_uppercase())
    }
}

/// A `let` or an `if` between the two sides of a rule.
#[derive(Clone, Debug)]
pub enum Clause<'text> {
    Let(&'text str, Tree<'text>),
    If(Tree<'text>),
}

/// `for a, b in (x, y), (z, w)`: the names, and a row of choices for each copy of the rule.
#[derive(Clone, Debug)]
pub struct Choices<'text> {
    pub names: Vec<&'text str>,
    pub rows: Vec<Vec<Tree<'text>>>,
}

/// A rule as it is written.
#[derive(Clone, Debug)]
pub struct RuleTree<'text> {
    pub name: String,
    pub offset: usize,
    pub is_algebraic: bool,
    /// How many definitions come before the rule. It can use only those.
    pub definitions: usize,
    pub choices: Vec<Choices<'text>>,
    pub pattern: Tree<'text>,
    pub clauses: Vec<Clause<'text>>,
    pub result: Tree<'text>,
}

impl RuleTree<'_> {
    /// The number of combinations of the choices.
    pub fn copies(&self) -> usize {
        self.choices.iter().fold(1, |count, choices| count.saturating_mul(choices.rows.len()))
    }
}

/// `define name(parameters) = body`.
#[derive(Clone, Debug)]
pub struct Definition<'text> {
    pub name: &'text str,
    pub offset: usize,
    pub parameters: Vec<&'text str>,
    pub body: Tree<'text>,
}

/// One top-level item of a file.
pub enum Item<'text> {
    Rule(RuleTree<'text>),
    Definition(Definition<'text>),
}
