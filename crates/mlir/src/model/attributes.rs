//! The builtin attributes.

use foldwright_ir::{Symbol, Type, handle};
use foldwright_num::{Float, Int};
use smallvec::SmallVec;

use super::{Dense, LocationData, MlirContext, Strides};
use crate::affine::{AffineMap, IntegerSet};

handle!(
    /// An attribute. Equal attributes have equal handles.
    pub Attr
);

/// One entry of a dictionary.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct NamedAttr {
    pub name: Symbol,
    pub value: Attr,
}

/// The entries of a dictionary.
pub type Entries = SmallVec<[NamedAttr; 4]>;

/// What an attribute is; see [`MlirContext::attr_data`] and [`MlirContext::make_attr`].
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum AttrData {
    Unit,
    /// A number of any integer type or of `index`; `true` and `false` are those of `i1`.
    Int {
        ty: Type,
        value: Int,
    },
    Float(Float),
    String {
        text: Symbol,
        ty: Option<Type>,
    },
    Type(Type),
    Array(SmallVec<[Attr; 4]>),
    /// Sorted by name; see [`MlirContext::dictionary`].
    Dictionary(Entries),
    /// `@outer::@inner`.
    SymbolRef(SmallVec<[Symbol; 2]>),
    AffineMap(AffineMap),
    IntegerSet(IntegerSet),
    Strided(Strides),
    /// `array<i32: 1, 2>`. Integers are sign-extended, and floats are their bits.
    DenseArray {
        element: Type,
        values: SmallVec<[i64; 4]>,
    },
    Dense(Dense),
    /// `dense<["a", "b"]>`; a splat has one string.
    DenseStrings {
        ty: Type,
        strings: Box<[Symbol]>,
    },
    /// `dense_resource<key>`.
    DenseResource {
        ty: Type,
        key: Symbol,
    },
    /// Both parts are dense attributes.
    Sparse {
        ty: Type,
        indices: Attr,
        values: Attr,
    },
    /// `distinct[id]<referenced>`, with the number that the input gave it.
    Distinct {
        id: u64,
        referenced: Attr,
    },
    Location(LocationData),
    /// An attribute of another dialect.
    Opaque {
        foreign: Foreign,
        ty: Option<Type>,
    },
}

/// A type or an attribute of another dialect, kept as text.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Foreign {
    pub dialect: Symbol,
    /// What follows the dialect's name, with a [`Self::HOLE`] for each item of `inner`.
    pub data: Symbol,
    /// An array of what the text named by an alias, and of its distinct attributes.
    pub inner: Option<Attr>,
}

impl Foreign {
    /// The byte that stands for an inner attribute.
    pub const HOLE: u8 = 0;
}

impl MlirContext {
    /// What `attr` is.
    #[inline]
    pub fn attr_data(&self, attr: Attr) -> &AttrData {
        self.attributes.get(attr.index())
    }

    /// The attribute with these parts.
    #[inline]
    pub fn make_attr(&self, data: AttrData) -> Attr {
        Attr::new(self.attributes.intern(&data))
    }

    /// The attribute `unit`.
    pub fn unit_attr(&self) -> Attr {
        self.make_attr(AttrData::Unit)
    }

    /// A number of an integer type or of `index`, wrapped to its width.
    pub fn int_attr(&self, ty: Type, number: i64) -> Attr {
        let width = self.scalar_width(ty).expect("the type is an integer or index");
        self.make_attr(AttrData::Int { ty, value: Int::from_i64(width, number) })
    }

    /// `true` or `false`.
    pub fn bool_attr(&self, truth: bool) -> Attr {
        self.int_attr(Type::I1, truth.into())
    }

    /// A string with no type.
    pub fn string_attr(&self, text: &[u8]) -> Attr {
        self.make_attr(AttrData::String { text: self.symbol(text), ty: None })
    }

    /// A type as an attribute.
    pub fn type_attr(&self, ty: Type) -> Attr {
        self.make_attr(AttrData::Type(ty))
    }

    /// `[items]`.
    pub fn array_attr(&self, items: &[Attr]) -> Attr {
        self.make_attr(AttrData::Array(items.into()))
    }

    /// `@name`.
    pub fn symbol_ref(&self, name: Symbol) -> Attr {
        self.make_attr(AttrData::SymbolRef([name][..].into()))
    }

    /// `array<element: values>`, for an integer type.
    pub fn dense_array(&self, element: Type, values: &[i64]) -> Attr {
        self.make_attr(AttrData::DenseArray { element, values: values.into() })
    }

    /// `#dialect.data`, as in `dialect_attr("llvm", b"linkage<internal>")`.
    pub fn dialect_attr(&self, dialect: &str, data: &[u8]) -> Attr {
        let (dialect, data) = (self.symbol(dialect.as_bytes()), self.symbol(data));
        self.make_attr(AttrData::Opaque {
            foreign: Foreign { dialect, data, inner: None },
            ty: None,
        })
    }

    /// An entry for a dictionary.
    #[inline]
    pub fn named(&self, name: &str, value: Attr) -> NamedAttr {
        NamedAttr { name: self.symbol(name.as_bytes()), value }
    }

    /// A dictionary of entries whose names differ, given in any order.
    pub fn dictionary(&self, mut entries: Entries) -> Attr {
        entries.sort_unstable_by_key(|entry| self.text(entry.name));
        self.make_attr(AttrData::Dictionary(entries))
    }

    /// The entries of a dictionary, sorted by name. Anything else has none.
    #[inline]
    pub fn entries(&self, dictionary: Option<Attr>) -> &[NamedAttr] {
        match dictionary.map(|attr| self.attr_data(attr)) {
            Some(AttrData::Dictionary(entries)) => entries,
            _ => &[],
        }
    }

    /// The value of the entry called `name`.
    #[inline]
    pub fn find(&self, entries: &[NamedAttr], name: &str) -> Option<Attr> {
        entries.iter().find(|entry| self.is_named(entry.name, name)).map(|it| it.value)
    }

    /// The number, if `attr` is an integer of any type.
    #[inline]
    pub fn as_integer(&self, attr: Attr) -> Option<&Int> {
        match self.attr_data(attr) {
            AttrData::Int { value, .. } => Some(value),
            _ => None,
        }
    }

    /// The signed reading of an integer attribute, if it fits. That of `true` is -1.
    #[inline]
    pub fn as_i64(&self, attr: Attr) -> Option<i64> {
        self.as_integer(attr)?.to_i64()
    }

    /// The text, if `attr` is a string.
    pub fn as_string(&self, attr: Attr) -> Option<Symbol> {
        match *self.attr_data(attr) {
            AttrData::String { text, .. } => Some(text),
            _ => None,
        }
    }

    /// The type, if `attr` is one.
    pub fn as_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Type(ty) => Some(ty),
            _ => None,
        }
    }

    /// The items, if `attr` is an array.
    pub fn as_array(&self, attr: Attr) -> Option<&[Attr]> {
        match self.attr_data(attr) {
            AttrData::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The numbers, if `attr` is an `array<...>`.
    #[inline]
    pub fn as_dense_array(&self, attr: Attr) -> Option<&[i64]> {
        match self.attr_data(attr) {
            AttrData::DenseArray { values, .. } => Some(values),
            _ => None,
        }
    }

    /// The name, if `attr` is `@name` with no nested part.
    pub fn as_flat_symbol(&self, attr: Attr) -> Option<Symbol> {
        match self.attr_data(attr) {
            AttrData::SymbolRef(path) if path.len() == 1 => Some(path[0]),
            _ => None,
        }
    }

    /// The map, if `attr` is one.
    #[inline]
    pub fn as_map(&self, attr: Attr) -> Option<AffineMap> {
        match *self.attr_data(attr) {
            AttrData::AffineMap(map) => Some(map),
            _ => None,
        }
    }

    /// The set, if `attr` is one.
    pub fn as_set(&self, attr: Attr) -> Option<IntegerSet> {
        match *self.attr_data(attr) {
            AttrData::IntegerSet(set) => Some(set),
            _ => None,
        }
    }

    /// The text between the brackets, if `attr` is `#dialect.mnemonic<text>`.
    pub fn dialect_parameter(&self, attr: Attr, dialect: &str, mnemonic: &str) -> Option<&[u8]> {
        match *self.attr_data(attr) {
            AttrData::Opaque { foreign: Foreign { dialect: found, data, .. }, .. }
                if self.text(found) == dialect.as_bytes() =>
            {
                let brackets = self.text(data).strip_prefix(mnemonic.as_bytes())?;
                brackets.strip_prefix(b"<")?.strip_suffix(b">")
            }
            _ => None,
        }
    }

    /// The type of the value that an attribute stands for, if it has one.
    #[inline]
    pub fn attr_type(&self, attr: Attr) -> Option<Type> {
        match *self.attr_data(attr) {
            AttrData::Int { ty, .. }
            | AttrData::Dense(Dense { ty, .. })
            | AttrData::DenseStrings { ty, .. }
            | AttrData::DenseResource { ty, .. }
            | AttrData::Sparse { ty, .. } => Some(ty),
            AttrData::Float(number) => Some(Type::float(number.kind())),
            AttrData::String { ty, .. } | AttrData::Opaque { ty, .. } => {
                Some(ty.unwrap_or_else(|| self.none_type()))
            }
            _ => None,
        }
    }
}
