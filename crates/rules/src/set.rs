//! Sets of rules, and the tables that find the few that may match an operation.

use foldwright_ir::{Diagnostic, Opcode};
use rustc_hash::FxHashSet;

use crate::check::check;
use crate::rule::{PatternKind, Rule};
use crate::syntax::{Definitions, Item, Parser};

const PRELUDE: &str = include_str!("prelude.rules");
/// The number of leading operands by whose opcodes rules are indexed.
const INDEXED: usize = 3;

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
        let mut roots: Vec<Root<'_>> = Opcode::ALL.iter().map(|_| Root::default()).collect();
        for rule in self.rules.iter().filter(|rule| wanted(rule)) {
            roots[rule.root() as usize].add(rule);
        }
        RuleTable { roots }
    }
}

/// Rules indexed by the opcodes of their root and of its operands.
pub struct RuleTable<'rules> {
    roots: Vec<Root<'rules>>,
}

/// The rules of one root opcode, in groups of 64.
#[derive(Default)]
struct Root<'rules> {
    rules: Vec<&'rules Rule>,
    groups: Vec<Group>,
}

/// For each operand, a bit for each rule that accepts anything there, or a given opcode.
struct Group {
    accept_any: [u64; INDEXED],
    accept: [[u64; Opcode::ALL.len()]; INDEXED],
}

impl Group {
    #[inline]
    fn accepting(&self, operands: [Opcode; INDEXED]) -> u64 {
        let at =
            |index: usize| self.accept_any[index] | self.accept[index][operands[index] as usize];
        at(0) & at(1) & at(2)
    }
}

impl<'rules> Root<'rules> {
    fn add(&mut self, rule: &'rules Rule) {
        let (number, bit) = (self.rules.len() / 64, 1 << (self.rules.len() % 64));
        if number == self.groups.len() {
            let accept = [[0; Opcode::ALL.len()]; INDEXED];
            self.groups.push(Group { accept_any: [0; INDEXED], accept });
        }
        let group = &mut self.groups[number];
        let mut operands = rule.operands_of(0);
        for index in 0..INDEXED {
            let accepting = match operands.next().map(|register| &rule.patterns[register].kind) {
                Some(PatternKind::Operation { opcode, .. }) => {
                    &mut group.accept[index][*opcode as usize]
                }
                Some(PatternKind::Constant { .. }) => {
                    &mut group.accept[index][Opcode::Constant as usize]
                }
                _ => &mut group.accept_any[index],
            };
            *accepting |= bit;
        }
        self.rules.push(rule);
    }
}

impl<'rules> RuleTable<'rules> {
    /// Whether any rule has this opcode at its root.
    #[inline]
    pub fn has_root(&self, root: Opcode) -> bool {
        !self.roots[root as usize].rules.is_empty()
    }

    /// In order, the rules that may match an operation whose first operands are defined by these
    /// opcodes: [`Opcode::Constant`] for any constant, and [`Opcode::Other`] for no operation.
    #[inline]
    pub fn candidates(
        &self,
        opcode: Opcode,
        operands: [Opcode; INDEXED],
    ) -> impl Iterator<Item = &'rules Rule> {
        let root = &self.roots[opcode as usize];
        let may_swap = opcode.is_commutative() || opcode.is_comparison();
        root.groups.iter().zip(root.rules.chunks(64)).flat_map(move |(group, rules)| {
            let mut bits = group.accepting(operands);
            if may_swap {
                bits |= group.accepting([operands[1], operands[0], operands[2]]);
            }
            std::iter::from_fn(move || {
                let rule = rules.get(bits.trailing_zeros() as usize)?;
                bits &= bits - 1;
                Some(*rule)
            })
        })
    }
}
