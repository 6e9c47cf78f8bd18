//! Sets of rules, read from their files.

use std::sync::OnceLock;

use foldwright_ir::{Diagnostic, Opcode};
use rustc_hash::FxHashSet;

use crate::check::check;
use crate::rule::Rule;
use crate::syntax::{Definitions, Item, Parser, RuleTree};
use crate::table::RuleTable;

const PRELUDE: &str = include_str!("prelude.rules");
/// The most rules that a set may have, counting each copy.
const MOST_RULES: usize = 100_000;

/// The name and text of each of these files of the calling crate's `rules` folder.
#[macro_export]
macro_rules! rule_files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/rules/", $name)))),*]
    };
}

/// A mistake in a rule file, with the index of the file.
pub type FileError = (usize, Diagnostic);

/// A rule, with where and how it is written.
#[derive(Clone, Debug)]
pub struct Listed {
    pub rule: Rule,
    /// The index of its file.
    pub file: usize,
    /// Where its name is.
    pub offset: usize,
    /// All that it says, with definitions and choices expanded, and without its name or layout.
    pub text: String,
}

/// Reads rule files in order; each may use the definitions of those before it.
pub fn list(files: &[&str]) -> Result<Vec<Listed>, FileError> {
    let Parsed { definitions, trees } = Parsed::read(files)?;
    let mut listed = Vec::new();
    for (file, tree) in &trees {
        for number in 0..tree.copies() {
            let located = |error| (*file, error);
            if listed.len() == MOST_RULES {
                let cause = format!("there may be at most {MOST_RULES} rules");
                return Err(located(Diagnostic::error(tree.offset, cause)));
            }
            let copy = definitions.copy(tree, number).map_err(located)?;
            let rule = check(&copy).map_err(located)?;
            listed.push(Listed { rule, file: *file, offset: tree.offset, text: copy.to_string() });
        }
    }
    Ok(listed)
}

/// Rule files whose rules are not yet expanded or checked.
#[derive(Default)]
struct Parsed<'text> {
    definitions: Definitions<'text>,
    /// Each with the index of its file.
    trees: Vec<(usize, RuleTree<'text>)>,
}

impl<'text> Parsed<'text> {
    fn read(files: &[&'text str]) -> Result<Self, FileError> {
        let (mut parsed, mut names) = (Self::default(), FxHashSet::default());
        parsed.read_file(0, PRELUDE, &mut names).expect("the prelude is well formed");
        for (file, text) in files.iter().enumerate() {
            parsed.read_file(file, text, &mut names).map_err(|error| (file, error))?;
        }
        Ok(parsed)
    }

    fn read_file(
        &mut self,
        file: usize,
        text: &'text str,
        names: &mut FxHashSet<String>,
    ) -> Result<(), Diagnostic> {
        let mut parser = Parser::new(text)?;
        while let Some(item) = parser.item()? {
            match item {
                Item::Definition(definition) => self.definitions.add(definition)?,
                Item::Rule(tree) if !names.insert(tree.name.clone()) => {
                    let cause = format!("there is already a rule named '{}'", tree.name);
                    return Err(Diagnostic::error(tree.offset, cause));
                }
                Item::Rule(mut tree) => {
                    tree.definitions = self.definitions.count();
                    self.trees.push((file, tree));
                }
            }
        }
        Ok(())
    }
}

fn by_root(rules: impl IntoIterator<Item = Rule>) -> Vec<Vec<Rule>> {
    let mut lists = vec![Vec::new(); Opcode::ALL.len()];
    rules.into_iter().for_each(|rule| lists[rule.root() as usize].push(rule));
    lists
}

/// The checked rules of the files that [`rule_files!`](crate::rule_files) lists, for
/// [`RuleSet::unpack`]. A build script makes this, so that a run reads no rule's text.
///
/// # Panics
/// If a file has a mistake.
pub fn pack(files: &[(&str, &str)]) -> Vec<u8> {
    let listed =
        list(&Vec::from_iter(files.iter().map(|it| it.1))).unwrap_or_else(|(file, error)| {
            let (name, text) = files[file];
            panic!("{}", error.render(name, text.as_bytes()))
        });
    let roots = by_root(listed.into_iter().map(|it| it.rule));
    let packed: Result<Vec<_>, _> = roots.iter().map(postcard::to_allocvec).collect();
    packed.and_then(|it| postcard::to_allocvec(&it)).expect("a rule is plain data")
}

/// Rules by the opcode at their root, in the order that they are tried.
pub struct RuleSet {
    /// Built-in rules are unpacked only once an operation with their root is met.
    packed: Vec<&'static [u8]>,
    roots: Vec<OnceLock<Vec<Rule>>>,
}

impl RuleSet {
    /// The set of these rules.
    pub fn new(rules: impl IntoIterator<Item = Rule>) -> Self {
        Self { packed: Vec::new(), roots: by_root(rules).into_iter().map(Into::into).collect() }
    }

    /// The set that this build of [`pack`] has made.
    pub fn unpack(bytes: &'static [u8]) -> Self {
        let packed = postcard::from_bytes(bytes).expect("the rules were packed");
        Self { packed, roots: Opcode::ALL.iter().map(|_| OnceLock::new()).collect() }
    }

    /// The rules that replace an operation with this opcode.
    pub fn of_root(&self, opcode: Opcode) -> &[Rule] {
        let unpack =
            || postcard::from_bytes(self.packed[opcode as usize]).expect("the rules were packed");
        self.roots[opcode as usize].get_or_init(unpack)
    }

    /// All the rules.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        Opcode::ALL.iter().flat_map(|&opcode| self.of_root(opcode))
    }

    /// The table of the rules that `wanted` accepts.
    pub fn table<'rules>(
        &'rules self,
        wanted: impl Fn(&Rule) -> bool + Send + Sync + 'rules,
    ) -> RuleTable<'rules> {
        RuleTable::new(self, Box::new(wanted))
    }
}
