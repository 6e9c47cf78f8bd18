//! Sets of rules, read from their files.

use foldwright_ir::Diagnostic;
use rustc_hash::FxHashSet;

use crate::check::check;
use crate::rule::Rule;
use crate::syntax::{Definitions, Item, Parser};
use crate::table::RuleTable;

const PRELUDE: &str = include_str!("prelude.rules");

/// The name and text of each of these files of the calling crate's `rules` folder.
#[macro_export]
macro_rules! rule_files {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name)))),*]
    };
}

/// Rules in the order that they are tried.
#[derive(Default)]
pub struct RuleSet {
    rules: Vec<Rule>,
}

impl RuleSet {
    /// Reads rule files in order; each may use the definitions of those before it. An error comes
    /// with the index of its file.
    pub fn read(files: &[&str]) -> Result<Self, (usize, Diagnostic)> {
        let mut set = Self::default();
        let (mut definitions, mut names) = (Definitions::default(), FxHashSet::default());
        set.read_file(PRELUDE, &mut definitions, &mut names).expect("the prelude is well formed");
        for (index, text) in files.iter().enumerate() {
            set.read_file(text, &mut definitions, &mut names).map_err(|error| (index, error))?;
        }
        Ok(set)
    }

    /// Reads the files that [`rule_files!`](crate::rule_files) lists, which must be well formed.
    pub fn built_in(files: &[(&str, &str)]) -> Self {
        let texts: Vec<&str> = files.iter().map(|(_, text)| *text).collect();
        Self::read(&texts).unwrap_or_else(|(file, error)| {
            let (name, text) = files[file];
            panic!("a built-in rule is malformed: {}", error.render(name, text.as_bytes()))
        })
    }

    fn read_file<'text>(
        &mut self,
        text: &'text str,
        definitions: &mut Definitions<'text>,
        names: &mut FxHashSet<String>,
    ) -> Result<(), Diagnostic> {
        let mut parser = Parser::new(text)?;
        while let Some(item) = parser.item()? {
            match item {
                Item::Definition(definition) => definitions.add(definition)?,
                Item::Rule(tree) if !names.insert(tree.name.clone()) => {
                    let cause = format!("there is already a rule named '{}'", tree.name);
                    return Err(Diagnostic::error(tree.offset, cause));
                }
                Item::Rule(tree) => {
                    for copy in definitions.copies(&tree)? {
                        self.rules.push(check(&copy)?);
                    }
                }
            }
        }
        Ok(())
    }

    /// All the rules.
    pub fn rules(&self) -> &[Rule] {
        &self.rules
    }

    /// The table of the rules that `wanted` accepts.
    pub fn table(&self, wanted: impl Fn(&Rule) -> bool) -> RuleTable<'_> {
        RuleTable::new(self.rules.iter().filter(|rule| wanted(rule)))
    }
}
