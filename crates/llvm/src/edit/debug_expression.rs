//! The `!DIExpression` of a debug record, taken apart so that it can be extended.

use foldwright_ir::MetadataId;
use smallvec::SmallVec;

use crate::module::{Field, Module, NodeKind};

/// The numbers of DWARF's operations, and of those that LLVM adds.
pub mod dwarf {
    pub const DEREF: u64 = 0x06;
    pub const CONSTU: u64 = 0x10;
    pub const CONSTS: u64 = 0x11;
    pub const AND: u64 = 0x1a;
    pub const DIV: u64 = 0x1b;
    pub const MINUS: u64 = 0x1c;
    pub const MOD: u64 = 0x1d;
    pub const MUL: u64 = 0x1e;
    pub const OR: u64 = 0x21;
    pub const PLUS_UCONST: u64 = 0x23;
    pub const SHL: u64 = 0x24;
    pub const SHR: u64 = 0x25;
    pub const SHRA: u64 = 0x26;
    pub const XOR: u64 = 0x27;
    pub const FIRST_BREG: u64 = 0x70;
    pub const LAST_BREG: u64 = 0x8f;
    pub const REGX: u64 = 0x90;
    pub const BREGX: u64 = 0x92;
    pub const DEREF_SIZE: u64 = 0x94;
    pub const STACK_VALUE: u64 = 0x9f;
    pub const FRAGMENT: u64 = 0x1000;
    pub const CONVERT: u64 = 0x1001;
    pub const TAG_OFFSET: u64 = 0x1002;
    pub const ENTRY_VALUE: u64 = 0x1003;
    pub const ARG: u64 = 0x1005;
    pub const EXTRACT_BITS_SEXT: u64 = 0x1006;
    pub const EXTRACT_BITS_ZEXT: u64 = 0x1007;
    /// The encodings that `CONVERT` takes.
    pub const SIGNED: u64 = 0x05;
    pub const UNSIGNED: u64 = 0x08;
}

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
                [dwarf::STACK_VALUE] => expression.is_value = true,
                [dwarf::FRAGMENT, offset, bits] => {
                    expression.fragment = Some(Fragment { offset, bits });
                }
                _ => expression.program.extend_from_slice(operation),
            }
        }
        Some(expression)
    }

    /// The node with these parts.
    pub fn intern(&self, module: &Module) -> MetadataId {
        let value = self.is_value.then_some(dwarf::STACK_VALUE);
        let fragment = self.fragment.iter().flat_map(|it| [dwarf::FRAGMENT, it.offset, it.bits]);
        let numbers = self.program.iter().copied().chain(value).chain(fragment);
        module.metadata.uniqued(NodeKind::Expression, numbers.map(Field::Number))
    }

    /// Runs `prefix` on the record's value number `argument` before anything else sees it.
    pub fn prepend(&mut self, argument: usize, prefix: &[u64]) {
        let names_arguments = operations(&self.program).any(|it| it[0] == dwarf::ARG);
        let mut program = if names_arguments { Program::new() } else { prefix.into() };
        for operation in operations(&self.program) {
            program.extend_from_slice(operation);
            if *operation == [dwarf::ARG, argument as u64] {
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
        1.. => Program::from_slice(&[dwarf::PLUS_UCONST, offset as u64]),
        _ => Program::from_slice(&[dwarf::CONSTU, offset.unsigned_abs(), dwarf::MINUS]),
    }
}

/// Each operation of a program, with its arguments.
fn operations(mut program: &[u64]) -> impl Iterator<Item = &[u64]> {
    use dwarf::*;
    std::iter::from_fn(move || {
        let arguments = match *program.first()? {
            FRAGMENT | CONVERT | BREGX | EXTRACT_BITS_SEXT | EXTRACT_BITS_ZEXT => 2,
            CONSTU | CONSTS | PLUS_UCONST | DEREF_SIZE | REGX | TAG_OFFSET | ENTRY_VALUE | ARG => 1,
            FIRST_BREG..=LAST_BREG => 1,
            _ => 0,
        };
        program.split_off(..program.len().min(1 + arguments))
    })
}
