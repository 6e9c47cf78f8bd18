//! Reads the items of a rule file.

use foldwright_ir::Diagnostic;

use super::lexer::{Token, TokenKind, token_at};
use super::{Choices, Clause, DEEPEST, Definition, FlagTree, Form, Item, RuleTree, Tree};

type Parsed<T> = Result<T, Diagnostic>;

const KEYWORDS: [&str; 9] = ["rule", "algebraic", "define", "for", "in", "let", "if", "once", "as"];
/// The version of the language. A file that names none is taken for version 1.
const VERSION: u32 = 1;
/// The most copies that the `for` lines of one rule may ask for.
const MOST_COPIES: usize = 256;

/// How tightly an infix operator binds, the call that it stands for, and that call's predicate.
fn infix(spelling: &str) -> Option<(u8, &'static str, Option<&'static str>)> {
    let compare = |predicate| Some((3, "icmp", Some(predicate)));
    match spelling {
        "||" => Some((1, "||", None)),
        "&&" => Some((2, "&&", None)),
        "==" => compare("eq"),
        "!=" => compare("ne"),
        "<u" => compare("ult"),
        "<=u" => compare("ule"),
        ">u" => compare("ugt"),
        ">=u" => compare("uge"),
        "<s" => compare("slt"),
        "<=s" => compare("sle"),
        ">s" => compare("sgt"),
        ">=s" => compare("sge"),
        "|" => Some((4, "or", None)),
        "^" => Some((5, "xor", None)),
        "&" => Some((6, "and", None)),
        "<<" => Some((7, "shl", None)),
        "+" => Some((8, "add", None)),
        "-" => Some((8, "sub", None)),
        "*" => Some((9, "mul", None)),
        "as" => Some((10, "as", None)),
        _ => None,
    }
}

/// A cursor over the items of one file.
pub struct Parser<'text> {
    source: &'text str,
    token: Token<'text>,
    depth: usize,
}

impl<'text> Parser<'text> {
    pub fn new(source: &'text str) -> Parsed<Self> {
        let start = source.len() - source.trim_start_matches('\u{feff}').len();
        let mut parser = Self { source, token: token_at(source, start)?, depth: 0 };
        if parser.accept("version")? {
            match parser.token.text.parse() {
                Ok(1..=VERSION) => parser.advance()?,
                Ok(later @ 1..) => {
                    let cause = format!(
                        "these rules are of version {later}, and this foldwright reads up to version {VERSION}"
                    );
                    return Err(Diagnostic::error(parser.token.offset, cause));
                }
                _ => return Err(parser.expected("a version number")),
            };
        }
        Ok(parser)
    }

    /// The next item, or `None` at the end.
    pub fn item(&mut self) -> Parsed<Option<Item<'text>>> {
        if self.token.kind == TokenKind::End {
            Ok(None)
        } else if self.accept("rule")? {
            Ok(Some(Item::Rule(self.rule()?)))
        } else if self.accept("algebraic")? {
            self.expect("rule")?;
            Ok(Some(Item::Rule(RuleTree { is_algebraic: true, ..self.rule()? })))
        } else if self.accept("define")? {
            Ok(Some(Item::Definition(self.definition()?)))
        } else {
            Err(self.expected("'rule' or 'define'"))
        }
    }

    fn advance(&mut self) -> Parsed<Token<'text>> {
        let next = token_at(self.source, self.token.offset + self.token.text.len())?;
        Ok(std::mem::replace(&mut self.token, next))
    }

    fn accept(&mut self, text: &str) -> Parsed<bool> {
        let is_next = self.token.text == text;
        if is_next {
            self.advance()?;
        }
        Ok(is_next)
    }

    fn expected(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.token.offset, format!("expected {what}"))
    }

    fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.accept(text)? { Ok(()) } else { Err(self.expected(&format!("'{text}'"))) }
    }

    fn word(&mut self) -> Parsed<Token<'text>> {
        if self.token.kind != TokenKind::Word || KEYWORDS.contains(&self.token.text) {
            return Err(self.expected("a name"));
        }
        self.advance()
    }

    /// One or more of something, with commas between.
    fn list<T>(&mut self, mut element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut elements = vec![element(self)?];
        while self.accept(",")? {
            elements.push(element(self)?);
        }
        Ok(elements)
    }

    fn enclosed<T>(&mut self, element: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.expect("(")?;
        let elements = if self.token.text == ")" { Vec::new() } else { self.list(element)? };
        self.expect(")")?;
        Ok(elements)
    }

    fn definition(&mut self) -> Parsed<Definition<'text>> {
        let Token { text: name, offset, .. } = self.word()?;
        let parameters = self.enclosed(|parser| Ok(parser.word()?.text))?;
        self.expect("=")?;
        Ok(Definition { name, offset, parameters, body: self.expression()? })
    }

    fn rule(&mut self) -> Parsed<RuleTree<'text>> {
        let Token { text: name, offset, .. } = self.word()?;
        let mut choices = Vec::new();
        while self.accept("for")? {
            choices.push(self.choices()?);
        }
        let pattern = self.expression()?;
        let mut clauses = Vec::new();
        while !self.accept("=>")? {
            if self.accept("if")? {
                clauses.push(Clause::If(self.expression()?));
            } else if self.accept("let")? {
                let name = self.word()?.text;
                self.expect("=")?;
                clauses.push(Clause::Let(name, self.expression()?));
            } else {
                return Err(self.expected("'if', 'let' or '=>'"));
            }
        }
        let result = self.expression()?;
        let (name, is_algebraic, definitions) = (name.to_owned(), false, 0);
        let rule =
            RuleTree { name, offset, is_algebraic, definitions, choices, pattern, clauses, result };
        if rule.copies() > MOST_COPIES {
            return Err(Diagnostic::error(
                offset,
                format!("a rule may have at most {MOST_COPIES} copies"),
            ));
        }
        Ok(rule)
    }

    fn choices(&mut self) -> Parsed<Choices<'text>> {
        let names = self.list(|parser| Ok(parser.word()?.text))?;
        self.expect("in")?;
        let rows = self.list(|parser| {
            let offset = parser.token.offset;
            let row = match names.len() {
                1 => vec![parser.prefixed()?],
                _ => parser.enclosed(Self::expression)?,
            };
            if row.len() != names.len() {
                return Err(Diagnostic::error(offset, format!("expected {} choices", names.len())));
            }
            Ok(row)
        })?;
        Ok(Choices { names, rows })
    }

    fn expression(&mut self) -> Parsed<Tree<'text>> {
        self.binding_at_least(0)
    }

    fn deepen(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(self.expected(&format!("at most {DEEPEST} levels of nesting")));
        }
        Ok(())
    }

    fn binding_at_least(&mut self, least: u8) -> Parsed<Tree<'text>> {
        let outer_depth = self.depth;
        let mut left = self.prefixed()?;
        while let Some((strength, name, predicate)) = infix(self.token.text)
            && strength >= least
        {
            self.deepen()?;
            let offset = self.advance()?.offset;
            let predicate = predicate.map(|name| Tree::leaf(name, offset, Form::Name));
            let operands = [left, self.binding_at_least(strength + 1)?];
            left = Tree::call(name, offset, predicate.into_iter().chain(operands).collect());
        }
        self.depth = outer_depth;
        Ok(left)
    }

    fn prefixed(&mut self) -> Parsed<Tree<'text>> {
        self.deepen()?;
        let offset = self.token.offset;
        let number = |text, negative| Tree::leaf(text, offset, Form::Number { negative });
        let tree = if self.accept("once")? {
            Tree::call("once", offset, vec![self.prefixed()?])
        } else if self.accept("~")? {
            Tree::call("xor", offset, vec![self.prefixed()?, number("1", true)])
        } else if self.accept("!")? {
            Tree::call(
                "xor",
                offset,
                vec![self.prefixed()?, Tree::leaf("true", offset, Form::Name)],
            )
        } else if self.accept("-")? {
            match self.token.kind {
                TokenKind::Number => number(self.advance()?.text, true),
                _ => Tree::call("sub", offset, vec![number("0", false), self.prefixed()?]),
            }
        } else if self.token.kind == TokenKind::Number {
            number(self.advance()?.text, false)
        } else if self.accept("(")? {
            let inner = self.expression()?;
            self.expect(")")?;
            inner
        } else {
            self.named()?
        };
        self.depth -= 1;
        Ok(tree)
    }

    fn named(&mut self) -> Parsed<Tree<'text>> {
        let Token { text, offset, .. } = self.word()?;
        let mut tree = Tree::leaf(text, offset, Form::Name);
        if self.accept("@")? {
            return Ok(Tree::call("@", offset, vec![tree, self.prefixed()?]));
        }
        if self.accept("<")? {
            tree.flags = self.list(Self::flag)?;
            self.expect(">")?;
        }
        if self.token.text == "(" {
            (tree.form, tree.arguments) = (Form::Call, self.enclosed(Self::expression)?);
        }
        Ok(tree)
    }

    fn flag(&mut self) -> Parsed<FlagTree<'text>> {
        let Token { text: name, offset, .. } = self.word()?;
        let condition = if self.accept("?")? { Some(self.prefixed()?) } else { None };
        Ok(FlagTree { name, offset, condition })
    }
}
