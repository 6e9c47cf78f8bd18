//! How a dialect describes an operation: one constant that gives its shape, syntax and checks.
//!
//! Entries are built from shared shapes by the `const` methods of [`OpInfo`]:
//!
//! ```text
//! const BINARY: OpInfo = OpInfo::new(Traits::PURE)
//!     .operands(&[one(Like(Result(0))), one(Like(Result(0)))])
//!     .results(&[one(Is(&INTEGER_LIKE))])
//!     .syntax(" $0, $1$attrs : $r0");
//! ```

mod inherent;
mod template;
mod type_rules;

use foldwright_ir::Opcode;

pub use self::inherent::{
    AttrClass, AttrRule, FlagSpelling, Inherent, KeywordAttr, Packed, PredicateSpelling, Presence,
};
pub(crate) use self::template::{Piece, Template};
pub use self::type_rules::{Slot, TypeClass, TypeRule, classes};
use crate::dialects::OpKind;
use crate::model::OpRef;
use crate::text::{ParseFn, Parsed, Parser, PrintFn, Printer, ResultNames};
use crate::verify::{Check, Verdict};

/// The property that holds the size of each operand group.
pub const SEGMENTS: &str = "operandSegmentSizes";

bitflags::bitflags! {
    /// What the verifier and the passes know of an operation. One that has none of
    /// [`Traits::KNOWN_EFFECTS`] may have any effect.
    #[derive(Clone, Copy, PartialEq, Eq, Debug)]
    pub struct Traits: u32 {
        /// Has no effect on memory or on the world, but may be undefined on some operands.
        const NO_EFFECT = 1;
        /// May run where the program would not have run it, if what is nested in it may.
        const SPECULATABLE = 1 << 1;
        const READS = 1 << 2;
        const WRITES = 1 << 3;
        /// Allocates its result.
        const ALLOCATES = 1 << 4;
        const FREES = 1 << 5;
        /// Has the effects of the operations nested in it.
        const RECURSIVE_EFFECTS = 1 << 6;
        const TERMINATOR = 1 << 7;
        /// Its one region sees no value from outside, and is a body of its own.
        const ISOLATED = 1 << 8;
        /// A block of its regions need not end in a terminator.
        const NO_TERMINATOR = 1 << 9;
        /// In its regions a use may come before its definition.
        const GRAPH = 1 << 10;
        /// Declares `sym_name` in the module around it.
        const SYMBOL = 1 << 11;
        const SYMBOL_TABLE = 1 << 12;
        /// The values at the top of its regions are valid affine symbols.
        const AFFINE_SCOPE = 1 << 13;
        /// Frees the stack allocations made in its regions when they end.
        const ALLOCATION_SCOPE = 1 << 14;
        /// Records the size of each operand group in [`SEGMENTS`].
        const SEGMENTS = 1 << 15;
        /// Its operands may be put in any order.
        const COMMUTATIVE = 1 << 16;
        /// Applies to each element of its vector or tensor operands, which have one shape.
        const ELEMENTWISE = 1 << 17;
        /// Its regions may run many times.
        const LOOP = 1 << 18;
        /// Has a `function_type`, and perhaps `arg_attrs` and `res_attrs`.
        const FUNCTION = 1 << 19;
    }
}

impl Traits {
    /// No effect, and defined for all operands.
    pub const PURE: Self = Self::NO_EFFECT.union(Self::SPECULATABLE);
    /// The traits that describe effects.
    pub const KNOWN_EFFECTS: Self = Self::NO_EFFECT
        .union(Self::READS)
        .union(Self::WRITES)
        .union(Self::ALLOCATES)
        .union(Self::FREES)
        .union(Self::RECURSIVE_EFFECTS);
}

/// How many values a [`Group`] has.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Arity {
    One,
    Optional,
    Many,
}

/// Some consecutive operands or results.
#[derive(Clone, Copy)]
pub struct Group {
    pub arity: Arity,
    pub rule: TypeRule,
}

/// Exactly one value.
pub const fn one(rule: TypeRule) -> Group {
    Group { arity: Arity::One, rule }
}

/// One value or none.
pub const fn optional(rule: TypeRule) -> Group {
    Group { arity: Arity::Optional, rule }
}

/// Any number of values.
pub const fn many(rule: TypeRule) -> Group {
    Group { arity: Arity::Many, rule }
}

/// How many blocks a region may have.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Blocks {
    Any,
    One,
    AtMostOne,
}

/// The successors of a branch, and the operands that become their arguments.
#[derive(Clone, Copy)]
pub enum Successors {
    None,
    /// One successor for each of these operand groups.
    Groups(&'static [usize]),
    /// A default that takes group 1, then cases that share group 2 by [`Self::CASE_SIZES`].
    Cases,
}

impl Successors {
    /// The property that holds the number of operands of each case.
    pub const CASE_SIZES: &'static str = "case_operand_segments";
}

/// The custom form of an operation, after its name.
#[derive(Clone, Copy)]
pub enum Syntax {
    /// There is only the generic form.
    Generic,
    /// The text as it is printed, spaces included, with these variables:
    ///
    /// | Variable | Stands for |
    /// |---|---|
    /// | `$0` | the operands of group 0 |
    /// | `$t0`, `$r0` | the types of operand group 0, and of result group 0 |
    /// | `$fn0` | `(types of operand group 0) -> all result types` |
    /// | `$name` | an inherent attribute, spelled as its [`AttrRule`] says |
    /// | `$0\|name` | the numbers of an `array<i64>`, with an operand of group 0 for each `?` |
    /// | `$attrs`, `$attributes` | ` {the other attributes}`, without or with the keyword |
    /// | `$^0` | successor 0 |
    /// | `$region0` | region 0, with its arguments and terminator; after all operands and types |
    /// | `$&0` | [`Hook`] 0 |
    /// | `{...}` | text that is left out when no variable in it has a value |
    ///
    /// A type that the text does not give must follow from the group's [`TypeRule`].
    Template(&'static str),
    Custom(ParseFn, PrintFn),
}

/// A part of a template that code reads and prints.
#[derive(Clone, Copy)]
pub struct Hook {
    /// Gives operands to the template through [`Parser::set_group`].
    pub parse: fn(&mut Parser<'_>) -> Parsed<()>,
    pub print: fn(&mut Printer<'_>, OpRef<'_>),
    /// The inherent attributes that it spells, which `$attrs` leaves out.
    pub covers: &'static [&'static str],
}

/// One operation of a dialect.
#[derive(Clone, Copy)]
pub struct OpInfo {
    /// With the dialect, as in `arith.addi`.
    pub name: &'static str,
    pub opcode: Opcode,
    pub traits: Traits,
    /// Unless there is [`Traits::SEGMENTS`], the groups that vary all have one size.
    pub operands: &'static [Group],
    pub results: &'static [Group],
    pub regions: &'static [Blocks],
    /// How many blocks each further region may have, if there may be any.
    pub more_regions: Option<Blocks>,
    pub successors: Successors,
    pub inherent: &'static [Inherent],
    /// The operations that may be directly around this one; any may if there is none.
    pub parents: &'static [OpKind],
    /// What ends each block of its regions. The custom form may leave it out.
    pub terminator: Option<OpKind>,
    /// The dialect whose name is left out directly inside its regions.
    pub default_dialect: &'static str,
    pub syntax: Syntax,
    pub hooks: &'static [Hook],
    /// A rule on nothing but the operation's attributes and types, which runs once for like operations.
    pub verify_types: Option<fn(&Check<'_>) -> Verdict>,
    /// Runs once all the operations of the body have the shape that their entries describe.
    pub verify: Option<fn(&Check<'_>) -> Verdict>,
    pub result_names: Option<fn(OpRef<'_>, &mut ResultNames)>,
}

/// Declares a `const` method that replaces one field.
macro_rules! setters {
    ($($method:ident($argument:ident: $type:ty) => $field:ident: $value:expr;)*) => {$(
        #[doc = concat!("The same with other [`", stringify!($field), "`](field@Self::", stringify!($field), ").")]
        pub const fn $method(self, $argument: $type) -> Self {
            Self { $field: $value, ..self }
        }
    )*};
}

impl OpInfo {
    /// An operation with these traits, and with no operand, result, region or attribute.
    pub const fn new(traits: Traits) -> Self {
        Self {
            name: "",
            opcode: Opcode::Other,
            traits,
            operands: &[],
            results: &[],
            regions: &[],
            more_regions: None,
            successors: Successors::None,
            inherent: &[],
            parents: &[],
            terminator: None,
            default_dialect: "",
            syntax: Syntax::Generic,
            hooks: &[],
            verify_types: None,
            verify: None,
            result_names: None,
        }
    }

    /// The same with these traits too.
    pub const fn with(self, traits: Traits) -> Self {
        Self { traits: self.traits.union(traits), ..self }
    }

    /// The same without these traits.
    pub const fn without(self, traits: Traits) -> Self {
        Self { traits: self.traits.difference(traits), ..self }
    }

    /// The same with a custom form that code reads and prints.
    pub const fn custom(self, parse: ParseFn, print: PrintFn) -> Self {
        Self { syntax: Syntax::Custom(parse, print), ..self }
    }

    setters! {
        named(name: &'static str) => name: name;
        opcode(opcode: Opcode) => opcode: opcode;
        operands(groups: &'static [Group]) => operands: groups;
        results(groups: &'static [Group]) => results: groups;
        regions(regions: &'static [Blocks]) => regions: regions;
        more_regions(blocks: Blocks) => more_regions: Some(blocks);
        successors(successors: Successors) => successors: successors;
        inherent(attributes: &'static [Inherent]) => inherent: attributes;
        parents(kinds: &'static [OpKind]) => parents: kinds;
        terminator(kind: OpKind) => terminator: Some(kind);
        default_dialect(name: &'static str) => default_dialect: name;
        syntax(template: &'static str) => syntax: Syntax::Template(template);
        hooks(hooks: &'static [Hook]) => hooks: hooks;
        verify_types(check: fn(&Check<'_>) -> Verdict) => verify_types: Some(check);
        verify(check: fn(&Check<'_>) -> Verdict) => verify: Some(check);
        result_names(name: fn(OpRef<'_>, &mut ResultNames)) => result_names: Some(name);
    }

    /// The inherent attribute called `name`.
    #[inline]
    pub fn find_inherent(&self, name: &[u8]) -> Option<&'static Inherent> {
        static SIZES: Inherent =
            Inherent::required(SEGMENTS, AttrRule::DenseArray(foldwright_ir::Type::I32));
        let sizes = self.traits.contains(Traits::SEGMENTS).then_some(&SIZES);
        self.inherent.iter().chain(sizes).find(|inherent| inherent.name.as_bytes() == name)
    }

    /// How many blocks region `index` may have, if there may be such a region.
    pub fn blocks_of(&self, index: usize) -> Option<Blocks> {
        self.regions.get(index).copied().or(self.more_regions)
    }
}
