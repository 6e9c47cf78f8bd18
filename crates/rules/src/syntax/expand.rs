//! Expands `define` and `for`, leaving rules that mention only what the checker knows.

use foldwright_ir::Diagnostic;
use rustc_hash::FxHashMap;

use super::{Clause, DEEPEST, Definition, FlagTree, Form, RuleTree, Tree};

/// The most nodes that one definition or one copy of a rule may expand to.
const MOST_NODES: usize = 4000;

/// Each name, what it stands for, and how many of the entries before it that may mention in turn.
type Substitution<'a, 'text> = [(&'text str, &'a Tree<'text>, usize)];

/// The definitions read so far. Each body is already expanded, so none can recur.
#[derive(Default)]
pub struct Definitions<'text> {
    /// Each with the number of those before it.
    by_name: FxHashMap<&'text str, (usize, Definition<'text>)>,
}

/// The row of each `for` line that copy `number` of a rule takes.
fn chosen_rows<'a, 'text>(
    rule: &'a RuleTree<'text>,
    mut number: usize,
) -> impl Iterator<Item = (&'a [&'text str], &'a [Tree<'text>])> {
    rule.choices.iter().map(move |choices| {
        let row = &choices.rows[number % choices.rows.len()];
        number /= choices.rows.len();
        (&choices.names[..], &row[..])
    })
}

impl<'text> Definitions<'text> {
    pub fn add(&mut self, mut definition: Definition<'text>) -> Result<(), Diagnostic> {
        let Definition { name, offset, .. } = definition;
        definition.body =
            self.expander(offset, self.count()).tree(&definition.body, &[], None, 0)?;
        match self.by_name.insert(name, (self.count(), definition)) {
            Some(_) => Err(Diagnostic::error(offset, format!("'{name}' is already defined"))),
            None => Ok(()),
        }
    }

    pub fn count(&self) -> usize {
        self.by_name.len()
    }

    /// The definition of `name` among the first `visible`.
    fn get(&self, name: &str, visible: usize) -> Option<&Definition<'text>> {
        self.by_name.get(name).filter(|(before, _)| *before < visible).map(|it| &it.1)
    }

    fn expander(&self, offset: usize, visible: usize) -> Expander<'_, 'text> {
        Expander { definitions: self, visible, offset, nodes: 0 }
    }

    /// The rule with one combination of its choices.
    pub fn copy(
        &self,
        rule: &RuleTree<'text>,
        number: usize,
    ) -> Result<RuleTree<'text>, Diagnostic> {
        let mut name = rule.name.clone();
        let mut substitution = Vec::new();
        for (names, row) in chosen_rows(rule, number) {
            let earlier = substitution.len();
            substitution.extend(names.iter().zip(row).map(|(&name, tree)| (name, tree, earlier)));
            name += &format!("[{}]", row.iter().map(Tree::spelling).collect::<Vec<_>>().join(","));
        }
        let mut expander = self.expander(rule.offset, rule.definitions);
        let mut expand = |tree| expander.tree(tree, &substitution, None, 0);
        let clauses = rule.clauses.iter().map(|clause| match clause {
            Clause::Let(name, tree) => Ok(Clause::Let(name, expand(tree)?)),
            Clause::If(tree) => Ok(Clause::If(expand(tree)?)),
        });
        let clauses = clauses.collect::<Result<_, Diagnostic>>()?;
        let (pattern, result) = (expand(&rule.pattern)?, expand(&rule.result)?);
        Ok(RuleTree { name, choices: Vec::new(), pattern, clauses, result, ..*rule })
    }
}

struct Expander<'a, 'text> {
    definitions: &'a Definitions<'text>,
    visible: usize,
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
        let replacement = |name| substitution.iter().find(|it| it.0 == name);
        let mut expanded = Tree::leaf(tree.name, caller.unwrap_or(tree.offset), tree.form);
        match (tree.form, replacement(tree.name)) {
            (Form::Name, Some(&(_, chosen, earlier))) => {
                return self.tree(chosen, &substitution[..earlier], None, depth);
            }
            (Form::Call, Some((_, chosen, _))) => {
                (expanded.name, expanded.flags) = (chosen.name, chosen.flags.clone());
            }
            _ => {}
        }
        let mut child = |child| self.tree(child, substitution, caller, depth + 1);
        for FlagTree { name, offset, condition } in &tree.flags {
            expanded.flags.push(FlagTree {
                name: replacement(name).map_or(name, |chosen| chosen.1.name),
                offset: caller.unwrap_or(*offset),
                condition: condition.as_ref().map(&mut child).transpose()?,
            });
        }
        expanded.arguments = tree.arguments.iter().map(child).collect::<Result<_, _>>()?;
        match self.definitions.get(expanded.name, self.visible) {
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
        let arguments: Vec<_> = definition
            .parameters
            .iter()
            .zip(&call.arguments)
            .map(|(&name, tree)| (name, tree, 0))
            .collect();
        let mut body = self.tree(&definition.body, &arguments, Some(call.offset), depth + 1)?;
        body.flags.extend(call.flags);
        Ok(body)
    }
}
