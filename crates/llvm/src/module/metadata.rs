//! Metadata, as a flat graph.

use std::sync::OnceLock;

use foldwright_ir::{Interner, MetadataId, Symbol, Value, hash_of};
use foldwright_num::Int;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Attachment, Module};

/// What kind of node this is: a tuple, or the debug-info node of that name.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum NodeKind {
    Tuple,
    Location,
    /// Its fields are its opcodes and their arguments, each a [`Field::Number`].
    Expression,
    GlobalVariableExpression,
    Generic,
    Subrange,
    Enumerator,
    BasicType,
    DerivedType,
    CompositeType,
    SubroutineType,
    File,
    CompileUnit,
    Subprogram,
    LexicalBlock,
    LexicalBlockFile,
    Namespace,
    Module,
    TemplateTypeParameter,
    TemplateValueParameter,
    GlobalVariable,
    LocalVariable,
    Label,
    ObjCProperty,
    ImportedEntity,
    AssignId,
    Macro,
    MacroFile,
    CommonBlock,
    StringType,
    GenericSubrange,
    SubrangeType,
    FixedPointType,
}

/// One operand of a tuple, or one field of a debug-info node.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Field {
    /// `null`, or a field that is left out.
    Null,
    Link(MetadataId),
    Number(u64),
}

impl Field {
    /// What the field refers to.
    pub fn link(self) -> Option<MetadataId> {
        match self {
            Self::Link(target) => Some(target),
            Self::Null | Self::Number(_) => None,
        }
    }

    /// The number that the field holds.
    pub fn number(self) -> Option<u64> {
        match self {
            Self::Number(number) => Some(number),
            Self::Null | Self::Link(_) => None,
        }
    }
}

/// A tuple or a debug-info node.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct Node {
    pub kind: NodeKind,
    pub distinct: bool,
    pub fields: Box<[Field]>,
}

/// One vertex of the graph.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum Metadata {
    String(Box<[u8]>),
    Constant(Value),
    Node(Node),
}

/// All the metadata of a module. Equal vertices have one id, unless they are `distinct` or were
/// [reserved](Self::reserve).
#[derive(Default)]
pub struct MetadataTable {
    vertices: Interner<OnceLock<Metadata>>,
    pub(super) attachments: Interner<Box<[Attachment]>>,
    /// Where the input first has each attachment name of the producer's own, which orders them.
    pub custom_kinds: FxHashMap<Symbol, usize>,
}

impl MetadataTable {
    /// One more than the highest index of an id.
    pub fn capacity(&self) -> usize {
        self.vertices.len()
    }

    /// The vertex with this id.
    #[inline]
    pub fn get(&self, id: MetadataId) -> &Metadata {
        self.vertices.get(id.index()).get().expect("a reserved vertex is defined before it is read")
    }

    /// Whether an id has its vertex, as all have but those that are only [reserved](Self::reserve).
    pub fn is_defined(&self, id: MetadataId) -> bool {
        self.vertices.get(id.index()).get().is_some()
    }

    /// The id of a vertex; a `distinct` node always gets a new one.
    pub fn intern(&self, vertex: Metadata) -> MetadataId {
        match vertex {
            Metadata::String(text) => self.intern_string(&text),
            Metadata::Constant(value) => {
                self.intern_with(hash_of(&value), |known| *known == vertex, || vertex.clone())
            }
            Metadata::Node(node) if !node.distinct => self.intern_node(node.kind, &node.fields),
            Metadata::Node(_) => MetadataId::new(self.vertices.push_distinct(vertex.into())),
        }
    }

    /// The id of a string.
    pub fn intern_string(&self, text: &[u8]) -> MetadataId {
        self.intern_with(
            hash_of(text),
            |known| matches!(known, Metadata::String(known) if **known == *text),
            || Metadata::String(text.into()),
        )
    }

    /// The id of the node that is not `distinct` and has these fields.
    pub fn intern_node(&self, kind: NodeKind, fields: &[Field]) -> MetadataId {
        let is_match = |node: &Node| node.kind == kind && !node.distinct && *node.fields == *fields;
        self.intern_with(
            hash_of(&(kind, fields)),
            |known| matches!(known, Metadata::Node(node) if is_match(node)),
            || Metadata::Node(Node { kind, distinct: false, fields: fields.into() }),
        )
    }

    #[inline]
    fn intern_with(
        &self,
        hash: u64,
        is_match: impl Fn(&Metadata) -> bool,
        make: impl FnOnce() -> Metadata,
    ) -> MetadataId {
        let is_match = |known: &OnceLock<Metadata>| known.get().is_some_and(&is_match);
        MetadataId::new(self.vertices.intern_with(hash, is_match, || make().into()))
    }

    /// An id whose vertex is [defined](Self::define) later, so that nodes can form a cycle.
    pub fn reserve(&self) -> MetadataId {
        MetadataId::new(self.vertices.push_distinct(OnceLock::new()))
    }

    /// Gives a reserved id its vertex. Returns false if it has one already.
    pub fn define(&self, id: MetadataId, vertex: Metadata) -> bool {
        self.vertices.get(id.index()).set(vertex).is_ok()
    }

    /// Changes a vertex for all that refer to it. It may come to equal another.
    pub fn redefine(&mut self, id: MetadataId, vertex: Metadata) {
        *self.vertices.get_mut(id.index()) = vertex.into();
    }

    /// The node with this id, unless it is a string or a constant.
    #[inline]
    pub fn node(&self, id: MetadataId) -> Option<&Node> {
        match self.get(id) {
            Metadata::Node(node) => Some(node),
            Metadata::String(_) | Metadata::Constant(_) => None,
        }
    }

    /// The fields of a node; none for a string or a constant.
    pub fn fields(&self, id: MetadataId) -> &[Field] {
        self.node(id).map_or(&[], |node| &node.fields)
    }

    /// The string that a field refers to.
    pub fn string(&self, field: Field) -> Option<&[u8]> {
        match self.get(field.link()?) {
            Metadata::String(text) => Some(text),
            _ => None,
        }
    }

    /// The constant that a field refers to.
    pub fn constant(&self, field: Field) -> Option<Value> {
        match self.get(field.link()?) {
            Metadata::Constant(value) => Some(*value),
            _ => None,
        }
    }

    /// The node that is not `distinct` and has these fields.
    pub fn uniqued(&self, kind: NodeKind, fields: impl IntoIterator<Item = Field>) -> MetadataId {
        self.intern_node(kind, &fields.into_iter().collect::<SmallVec<[Field; 8]>>())
    }

    /// The tuple of these vertices.
    pub fn tuple(&self, operands: impl IntoIterator<Item = MetadataId>) -> MetadataId {
        self.uniqued(NodeKind::Tuple, operands.into_iter().map(Field::Link))
    }
}

impl Module {
    /// An integer constant, as metadata.
    pub fn int_metadata(&self, number: Int) -> MetadataId {
        self.metadata.intern(Metadata::Constant(self.context.int(number)))
    }

    /// The integer constant that a field refers to.
    pub fn metadata_int(&self, field: Field) -> Option<&Int> {
        self.context.as_int(self.metadata.constant(field)?)
    }
}
