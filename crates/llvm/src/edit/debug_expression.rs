//! The `!DIExpression` of a debug record, taken apart so that it can be extended.

use foldwright_ir::MetadataId;
use smallvec::SmallVec;

use crate::module::{Field, Module, NodeKind, dwarf};

/// Operations, each followed by its arguments.
pub type Program = SmallVec<[u64; 8]>;

/// The bits of a variable that a record describes.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Fragment {
    pub offset: u64,
    pub bits: u64,
}

/// The parts of a `!DIExpression`.
#[derive(Clone, Default)]
pub struct DebugExpression {
    /// All but the two closing operations below.
    pub program: Program,
    /// Whether the program gives the variable's value, and not the place where it is.
    pub is_value: bool,
    pub fragment: Option<Fragment>,
}

impl DebugExpression {
    /// The parts of a node, unless it is no well-formed expression.
    pub fn read(module: &Module, node: MetadataId) -> Option<Self> {
        let node = module.metadata.node(node).filter(|it| it.kind == NodeKind::Expression)?;
        let numbers: Program = node.fields.iter().map(|it| it.number()).collect::<Option<_>>()?;
        let mut expression = Self::default();
        for operation in operations(&numbers) {
            match *operation {
                [dwarf::OP_STACK_VALUE] => expression.is_value = true,
                [dwarf::OP_FRAGMENT, offset, bits] => {
                    expression.fragment = Some(Fragment { offset, bits });
                }
                _ => expression.program.extend_from_slice(operation),
            }
        }
        Some(expression)
    }

    /// The node with these parts.
    pub fn intern(&self, module: &Module) -> MetadataId {
        let value = self.is_value.then_some(dwarf::OP_STACK_VALUE);
        let fragment = self.fragment.iter().flat_map(|it| [dwarf::OP_FRAGMENT, it.offset, it.bits]);
        let numbers = self.program.iter().copied().chain(value).chain(fragment);
        module.metadata.uniqued(NodeKind::Expression, numbers.map(Field::Number))
    }

    /// Runs `prefix` on the record's value number `argument` before anything else sees it.
    pub fn prepend(&mut self, argument: usize, prefix: &[u64]) {
        let names_arguments = operations(&self.program).any(|it| it[0] == dwarf::OP_ARG);
        let mut program = if names_arguments { Program::new() } else { prefix.into() };
        for operation in operations(&self.program) {
            program.extend_from_slice(operation);
            if *operation == [dwarf::OP_ARG, argument as u64] {
                program.extend_from_slice(prefix);
            }
        }
        self.program = program;
    }
}

/// The program that adds a constant.
pub fn adding(offset: i64) -> Program {
    match offset {
        0 => Program::new(),
        1.. => Program::from_slice(&[dwarf::OP_PLUS_UCONST, offset as u64]),
        _ => Program::from_slice(&[dwarf::OP_CONSTU, offset.unsigned_abs(), dwarf::OP_MINUS]),
    }
}

/// Each operation of a program, with its arguments.
fn operations(mut program: &[u64]) -> impl Iterator<Item = &[u64]> {
    std::iter::from_fn(move || {
        let arguments = dwarf::argument_count(*program.first()?).unwrap_or(0);
        program.split_off(..program.len().min(1 + arguments))
    })
}
