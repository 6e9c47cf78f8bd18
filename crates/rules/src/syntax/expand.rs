//! Expands `define` and `for`, leaving rules that mention only what the checker knows.

use foldwright_ir::Diagnostic;
use rustc_hash::FxHashMap;

use super::{Clause, DEEPEST, Definition, FlagTree, Form, RuleTree, Tree};

/// The most nodes that one definition or one copy of a rule may expand to.
const MOST_NODES: usize = 4000;
/// The most copies that the `for` lines of one rule may ask for.
const MOST_COPIES: usize = 256;

type Substitution<'a, 'text> = [(&'text str, &'a Tree<'text>)];

/// The definitions read so far. Each body is already expanded, so none can recur.
#[derive(Default)]
pub struct Definitions<'text> {
    by_name: FxHashMap<&'text str, Definition<'text>>,
}

impl<'text> Definitions<'text> {
    pub fn add(&mut self, mut definition: Definition<'text>) -> Result<(), Diagnostic> {
        let Definition { name, offset, .. } = definition;
        definition.body = self.expander(offset).tree(&definition.body, &[], None, 0)?;
        match self.by_name.insert(name, definition) {
            Some(_) => Err(Diagnostic::error(offset, format!("'{name}' is already defined"))),
            None => Ok(()),
        }
    }

    fn expander(&self, offset: usize) -> Expander<'_, 'text> {
        Expander { definitions: self, offset, nodes: 0 }
    }

    /// One rule for each combination of the choices.
    pub fn copies(&self, rule: &RuleTree<'text>) -> Result<Vec<RuleTree<'text>>, Diagnostic> {
        let count = rule.choices.iter().try_fold(1, |count: usize, choices| {
            Some(count * choices.rows.len()).filter(|&count| count <= MOST_COPIES)
        });
        let count = count.ok_or_else(|| {
            Diagnostic::error(rule.offset, format!("a rule may have at most {MOST_COPIES} copies"))
        })?;
        (0..count).map(|number| self.copy(rule, number)).collect()
    }

    fn copy(
        &self,
        rule: &RuleTree<'text>,
        mut number: usize,
    ) -> Result<RuleTree<'text>, Diagnostic> {
        let mut name = rule.name.clone();
        let mut substitution = Vec::new();
        for choices in &rule.choices {
            let row = &choices.rows[number % choices.rows.len()];
            number /= choices.rows.len();
            substitution.extend(choices.names.iter().copied().zip(row));
            name += &format!("[{}]", row.iter().map(Tree::spelling).collect::<Vec<_>>().join(","));
        }
        let mut expander = self.expander(rule.offset);
        let mut expand = |tree| expander.tree(tree, &substitution, None, 0);
        let clauses = rule.clauses.iter().map(|clause| match clause {
            Clause::Let(name, tree) => Ok(Clause::Let(name, expand(tree)?)),
            Clause::If(tree) => Ok(Clause::If(expand(tree)?)),
        });
        let clauses = clauses.collect::<Result<_, Diagnostic>>()?;
        let (pattern, result) = (expand(&rule.pattern)?, expand(&rule.result)?);
        Ok(RuleTree { name, offset: rule.offset, choices: Vec::new(), pattern, clauses, result })
    }
}

struct Expander<'a, 'text> {
    definitions: &'a Definitions<'text>,
    offset: usize,
    nodes: usize,
}

impl<'text> Expander<'_, 'text> {
    /// A definition may come from another file, so its nodes take the place of the `caller`.
    fn tree(
        &mut self,
        tree: &Tree<'text>,
        substitution: &Substitution<'_, 'text>,
        caller: Option<usize>,
        depth: usize,
    ) -> Result<Tree<'text>, Diagnostic> {
        self.nodes += 1;
        if self.nodes > MOST_NODES || depth > DEEPEST {
            return Err(Diagnostic::error(self.offset, "this expands to too large an expression"));
        }
        let replacement = |name| substitution.iter().find(|it| it.0 == name).map(|it| it.1);
        let mut expanded = Tree::leaf(tree.name, caller.unwrap_or(tree.offset), tree.form);
        match (tree.form, replacement(tree.name)) {
            (Form::Name, Some(chosen)) => return self.tree(chosen, &[], None, depth),
            (Form::Call, Some(chosen)) => {
                (expanded.name, expanded.flags) = (chosen.name, chosen.flags.clone());
            }
            _ => {}
        }
        let mut child = |child| self.tree(child, substitution, caller, depth + 1);
        for FlagTree { name, offset, condition } in &tree.flags {
            expanded.flags.push(FlagTree {
                name: replacement(name).map_or(name, |chosen| chosen.name),
                offset: caller.unwrap_or(*offset),
                condition: condition.as_ref().map(&mut child).transpose()?,
            });
        }
        expanded.arguments = tree.arguments.iter().map(child).collect::<Result<_, _>>()?;
        match self.definitions.by_name.get(expanded.name) {
            Some(definition) if tree.form == Form::Call => self.call(definition, expanded, depth),
            None if tree.form == Form::Call && expanded.arguments.is_empty() => {
                Err(Diagnostic::error(expanded.offset, "expected arguments"))
            }
            _ => Ok(expanded),
        }
    }

    /// Flags on the call go to the definition's outermost operation, as in `neg<nsw>(x)`.
    fn call(
        &mut self,
        definition: &Definition<'text>,
        call: Tree<'text>,
        depth: usize,
    ) -> Result<Tree<'text>, Diagnostic> {
        let count = definition.parameters.len();
        if call.arguments.len() != count {
            let cause = format!("'{}' takes {count} arguments", call.name);
            return Err(Diagnostic::error(call.offset, cause));
        }
        let arguments: Vec<_> =
            definition.parameters.iter().copied().zip(&call.arguments).collect();
        let mut body = self.tree(&definition.body, &arguments, Some(call.offset), depth + 1)?;
        body.flags.extend(call.flags);
        Ok(body)
    }
}
