//! The attributes that belong to an operation's definition.
//!
//! Overflow, fast-math and `exact` flags and comparison predicates are attributes in the text, but
//! are *packed* into the store's own fields, where the shared evaluator and rules read them.

use foldwright_ir::{Flags, Predicate, Type};

use crate::model::{Attr, AttrData, Foreign, MlirContext};

/// What the store keeps of an operation's attributes in fields of its own.
#[derive(Clone, Copy, PartialEq, Eq, Default, Debug)]
pub struct Packed {
    pub flags: Flags,
    pub predicate: Option<Predicate>,
}

/// One inherent attribute.
#[derive(Clone, Copy)]
pub struct Inherent {
    pub name: &'static str,
    pub rule: AttrRule,
    pub presence: Presence,
}

/// What holds when the text does not give an attribute.
#[derive(Clone, Copy)]
pub enum Presence {
    Required,
    Optional,
    /// It gets this value, which the custom form does not print.
    Default(fn(&MlirContext) -> Attr),
    /// It stays absent and means this value, which the custom form does not print.
    Implied(fn(&MlirContext) -> Attr),
}

impl Inherent {
    /// An attribute that must be there.
    pub const fn required(name: &'static str, rule: AttrRule) -> Self {
        Self { name, rule, presence: Presence::Required }
    }

    /// An attribute that may be absent; so are all flags.
    pub const fn optional(name: &'static str, rule: AttrRule) -> Self {
        Self { name, rule, presence: Presence::Optional }
    }

    /// See [`Presence::Default`].
    pub const fn defaulted(
        name: &'static str,
        rule: AttrRule,
        value: fn(&MlirContext) -> Attr,
    ) -> Self {
        Self { name, rule, presence: Presence::Default(value) }
    }

    /// See [`Presence::Implied`].
    pub const fn implied(
        name: &'static str,
        rule: AttrRule,
        value: fn(&MlirContext) -> Attr,
    ) -> Self {
        Self { name, rule, presence: Presence::Implied(value) }
    }

    /// Whether the custom form leaves this value out.
    pub fn is_default(&self, context: &MlirContext, value: Attr) -> bool {
        matches!(self.presence, Presence::Default(it) | Presence::Implied(it) if it(context) == value)
    }
}

/// A set of attributes.
pub struct AttrClass {
    /// Completes "must be ...".
    pub description: &'static str,
    pub accepts: fn(&MlirContext, Attr) -> bool,
}

/// An attribute `#dialect.mnemonic<case>`.
pub struct KeywordAttr {
    pub dialect: &'static str,
    pub mnemonic: &'static str,
    pub cases: &'static [&'static str],
}

impl KeywordAttr {
    /// The attribute for one case.
    pub fn attr(&self, context: &MlirContext, case: &str) -> Attr {
        context.dialect_attr(self.dialect, format!("{}<{case}>", self.mnemonic).as_bytes())
    }

    /// The case that an attribute names.
    pub fn case(&self, context: &MlirContext, attr: Attr) -> Option<&'static str> {
        let text = context.dialect_parameter(attr, self.dialect, self.mnemonic)?.trim_ascii();
        self.cases.iter().copied().find(|case| case.as_bytes() == text)
    }
}

/// How a dialect spells some flags: `#dialect.mnemonic<nsw, nuw>`.
pub struct FlagSpelling {
    pub dialect: &'static str,
    /// With no mnemonic, the attribute is an `i32` that has bit `n` for case `n`.
    pub mnemonic: &'static str,
    /// In the order that they are printed.
    pub cases: &'static [(&'static str, Flags)],
    pub separator: &'static str,
}

impl FlagSpelling {
    /// The cases of every dialect's overflow flags.
    pub const OVERFLOW: &'static [(&'static str, Flags)] =
        &[("nsw", Flags::NSW), ("nuw", Flags::NUW)];

    /// All the flags that can be spelled.
    pub fn mask(&self) -> Flags {
        self.cases.iter().fold(Flags::empty(), |mask, &(_, flag)| mask | flag)
    }

    /// The flags that one word stands for.
    pub fn word(&self, word: &[u8]) -> Option<Flags> {
        match word {
            b"none" => Some(Flags::empty()),
            b"fast" if self.mask() == Flags::FAST => Some(Flags::FAST),
            _ => self.cases.iter().find(|(name, _)| name.as_bytes() == word).map(|case| case.1),
        }
    }

    /// Appends the words for some flags.
    pub fn write(&self, flags: Flags, out: &mut Vec<u8>) {
        let flags = flags & self.mask();
        if flags.is_empty() || flags == Flags::FAST {
            return out.extend_from_slice(if flags.is_empty() { b"none" } else { b"fast" });
        }
        let mut separator = "";
        for (name, _) in self.cases.iter().filter(|(_, flag)| flags.contains(*flag)) {
            out.extend_from_slice(separator.as_bytes());
            out.extend_from_slice(name.as_bytes());
            separator = self.separator;
        }
    }

    /// The attribute for some flags.
    pub fn attr(&self, context: &MlirContext, flags: Flags) -> Attr {
        if self.mnemonic.is_empty() {
            let bits = self.cases.iter().zip(0..).filter(|(case, _)| flags.contains(case.1));
            return context.int_attr(Type::I32, bits.map(|(_, bit)| 1 << bit).sum());
        }
        let mut data = [self.mnemonic.as_bytes(), b"<"].concat();
        self.write(flags, &mut data);
        data.push(b'>');
        context.dialect_attr(self.dialect, &data)
    }

    /// The flags that an attribute stands for.
    pub fn flags(&self, context: &MlirContext, attr: Attr) -> Option<Flags> {
        if self.mnemonic.is_empty() {
            let bits = context.as_i64(attr).filter(|bits| bits >> self.cases.len() == 0)?;
            let set = self.cases.iter().zip(0..).filter(|(_, bit)| bits >> bit & 1 != 0);
            return Some(set.map(|(case, _)| case.1).collect());
        }
        let words = context.dialect_parameter(attr, self.dialect, self.mnemonic)?;
        words.split(|&byte| byte == b',').map(|word| self.word(word.trim_ascii())).collect()
    }
}

/// How a dialect spells the predicate of a comparison.
pub struct PredicateSpelling {
    /// The attribute is the `i64` position in this list, unless there is a `wrapper`.
    pub cases: &'static [(&'static str, Predicate)],
    /// The dialect and mnemonic of an attribute `#dialect<mnemonic case>`.
    pub wrapper: Option<(&'static str, &'static str)>,
}

impl PredicateSpelling {
    /// The predicate that a word stands for.
    pub fn word(&self, word: &[u8]) -> Option<Predicate> {
        self.cases.iter().find(|(name, _)| name.as_bytes() == word).map(|case| case.1)
    }

    /// The position of a predicate among the cases.
    pub fn position(&self, predicate: Option<Predicate>) -> Option<usize> {
        self.cases.iter().position(|case| Some(case.1) == predicate)
    }

    fn attr(&self, context: &MlirContext, position: usize) -> Attr {
        let Some((dialect, mnemonic)) = self.wrapper else {
            return context.int_attr(Type::I64, position as i64);
        };
        context.dialect_attr(dialect, format!("{mnemonic} {}", self.cases[position].0).as_bytes())
    }

    fn predicate(&self, context: &MlirContext, attr: Attr) -> Option<Predicate> {
        match (context.attr_data(attr), self.wrapper) {
            (AttrData::Int { ty: Type::I64, value }, None) => {
                Some(self.cases.get(usize::try_from(value.low_u64()).ok()?)?.1)
            }
            (
                &AttrData::Opaque { foreign: Foreign { dialect, data, .. }, .. },
                Some((wanted, mnemonic)),
            ) => {
                let word = context.text(data).trim_ascii().strip_prefix(mnemonic.as_bytes())?;
                self.word(word.trim_ascii()).filter(|_| context.text(dialect) == wanted.as_bytes())
            }
            _ => None,
        }
    }
}

/// The values that an inherent attribute may have, and how a template spells them. Unless a note
/// says otherwise, it spells them as any attribute.
#[derive(Clone, Copy)]
pub enum AttrRule {
    Any,
    Is(&'static AttrClass),
    /// Spelled by nothing: it is there if the optional text around it is.
    Unit,
    Bool,
    String,
    /// A string, spelled `@name`.
    SymbolName,
    FlatSymbol,
    Type,
    AffineMap,
    IntegerSet,
    /// An array of dictionaries.
    Dictionaries,
    /// A number of this type, spelled without it.
    Int(Type),
    /// A number of this type, spelled by the word at that position. An empty word is no case.
    Enum(Type, &'static [&'static str]),
    /// An `array<type: ...>`, spelled `[1, 2]`.
    DenseArray(Type),
    /// Spelled by its case alone.
    Keyword(&'static KeywordAttr),
    /// Flags that stay an attribute, since none differs from absent. Spelled `nsw, nuw`.
    FlagsAttr(&'static FlagSpelling),
    /// Packed flags, spelled `nsw, nuw`. The generic form always shows them.
    Flags(&'static FlagSpelling),
    /// A packed flag that is a unit attribute.
    Flag(Flags),
    /// A packed predicate, spelled by its word.
    Predicate(&'static PredicateSpelling),
}

impl AttrRule {
    /// Whether the rule allows this value.
    pub fn accepts(self, context: &MlirContext, attr: Attr) -> bool {
        let is_dictionary =
            |&item: &Attr| matches!(context.attr_data(item), AttrData::Dictionary(_));
        match (self, context.attr_data(attr)) {
            (Self::Any, _)
            | (Self::Unit | Self::Flag(_), AttrData::Unit)
            | (Self::Bool, AttrData::Int { ty: Type::I1, .. })
            | (Self::String | Self::SymbolName, AttrData::String { .. })
            | (Self::Type, AttrData::Type(_))
            | (Self::AffineMap, AttrData::AffineMap(_))
            | (Self::IntegerSet, AttrData::IntegerSet(_)) => true,
            (Self::Is(class), _) => (class.accepts)(context, attr),
            (Self::FlatSymbol, AttrData::SymbolRef(path)) => path.len() == 1,
            (Self::Dictionaries, AttrData::Array(items)) => items.iter().all(is_dictionary),
            (Self::Int(wanted), AttrData::Int { ty, .. })
            | (Self::DenseArray(wanted), AttrData::DenseArray { element: ty, .. }) => *ty == wanted,
            (Self::Enum(wanted, cases), AttrData::Int { ty, value }) => {
                let case = cases.get(value.to_u32_saturating() as usize);
                *ty == wanted && case.is_some_and(|word| !word.is_empty())
            }
            (Self::Keyword(keyword), _) => keyword.case(context, attr).is_some(),
            (Self::Flags(spelling) | Self::FlagsAttr(spelling), _) => {
                spelling.flags(context, attr).is_some()
            }
            (Self::Predicate(spelling), _) => spelling.predicate(context, attr).is_some(),
            _ => false,
        }
    }

    /// Completes "must be ...".
    pub fn description(self) -> &'static str {
        match self {
            Self::Any => "an attribute",
            Self::Is(class) => class.description,
            Self::Unit | Self::Flag(_) => "a unit attribute",
            Self::Bool => "true or false",
            Self::String | Self::SymbolName => "a string",
            Self::FlatSymbol => "a flat symbol reference",
            Self::Type => "a type",
            Self::AffineMap => "an affine map",
            Self::IntegerSet => "an integer set",
            Self::Dictionaries => "an array of dictionaries",
            Self::Int(_) => "an integer of the right type",
            Self::DenseArray(_) => "a dense array of the right type",
            Self::Enum(..) | Self::Keyword(_) => "one of its cases",
            Self::Flags(_) | Self::FlagsAttr(_) => "a set of its flags",
            Self::Predicate(_) => "a comparison predicate",
        }
    }

    /// For a packed attribute, whether it has a value that the custom form shows.
    #[inline]
    pub fn is_set(self, packed: Packed) -> Option<bool> {
        match self {
            Self::Flag(flag) => Some(packed.flags.contains(flag)),
            Self::Flags(spelling) => {
                Some(!packed.flags.is_empty() && packed.flags.intersects(spelling.mask()))
            }
            Self::Predicate(_) => Some(packed.predicate.is_some()),
            _ => None,
        }
    }

    /// Moves a value into `packed`. Returns false if the rule is not packed or refuses the value.
    pub fn pack(self, context: &MlirContext, attr: Attr, packed: &mut Packed) -> bool {
        match self {
            Self::Flag(flag) => self.accepts(context, attr).then(|| packed.flags |= flag),
            Self::Flags(spelling) => {
                spelling.flags(context, attr).map(|flags| packed.flags |= flags)
            }
            Self::Predicate(spelling) => {
                spelling.predicate(context, attr).map(|it| packed.predicate = Some(it))
            }
            _ => None,
        }
        .is_some()
    }

    /// The value of a packed attribute, as the generic form shows it.
    pub fn unpack(self, context: &MlirContext, packed: Packed) -> Option<Attr> {
        match self {
            Self::Flag(flag) => packed.flags.contains(flag).then(|| context.unit_attr()),
            Self::Flags(spelling) => Some(spelling.attr(context, packed.flags)),
            Self::Predicate(spelling) => {
                Some(spelling.attr(context, spelling.position(packed.predicate)?))
            }
            _ => None,
        }
    }
}
