//! An LLVM module: its globals, their bodies, and the tables that they share.
//!
//! While function passes run, the bodies are taken out and the rest is frozen. All that a pass may
//! add (types, constants, attributes, metadata, declarations) is interned through `&Module`.

mod attachment_kind;
mod attachments;
mod attribute_kind;
mod attributes;
mod calls;
pub(crate) mod checked_constants;
mod constant_exprs;
mod debug_nodes;
pub(crate) mod drafts;
pub mod dwarf;
mod globals;
mod layout;
pub(crate) mod local_names;
mod metadata;
pub mod type_rules;

use std::sync::Arc;

use foldwright_ir::{Body, Context, GlobalId, MetadataId, Symbol};
use rustc_hash::FxHashSet;

pub use self::attachment_kind::AttachmentKind;
pub use self::attachments::Attachment;
pub use self::attribute_kind::AttributeKind;
pub use self::attributes::{
    Attribute, AttributeSet, AttributeSetId, AttributeTable, Captures, MemoryEffects, Slot,
};
pub use self::calls::Bundle;
pub use self::debug_nodes::{FieldSpec, FieldType, Schema, Stored};
pub use self::globals::{
    Comdat, ComdatSelection, DllStorage, Function, Global, GlobalKind, Globals, Linkage,
    ThreadLocal, UnnamedAddress, Variable, Visibility,
};
pub use self::layout::TypeLayout;
pub use self::metadata::{Field, Metadata, MetadataTable, Node, NodeKind};
use crate::target::DataLayout;

/// A module-level list of nodes, such as `!llvm.module.flags`.
#[derive(Clone, Debug)]
pub struct NamedMetadata {
    pub name: Box<[u8]>,
    pub nodes: Vec<MetadataId>,
}

/// One `.ll` or `.bc` file.
#[derive(Default)]
pub struct Module {
    pub context: Arc<Context>,
    /// What the `; ModuleID` comment shows: the name of the input.
    pub identifier: Vec<u8>,
    pub source_filename: Vec<u8>,
    pub triple: Vec<u8>,
    pub data_layout_text: Vec<u8>,
    /// Set this before asking for any size: the answers are kept.
    pub data_layout: DataLayout,
    /// The `module asm` lines, each ended by a newline.
    pub inline_asm: Vec<u8>,
    pub comdats: Vec<Comdat>,
    pub globals: Globals,
    /// The body of each defined function, by the index of its [`GlobalId`]. Empty while function
    /// passes run; [`Global::is_declaration`] says at any time whether there is one.
    pub bodies: Vec<Option<Box<Body>>>,
    pub attributes: AttributeTable,
    pub metadata: MetadataTable,
    pub named_metadata: Vec<NamedMetadata>,
    /// The function and the label of each `blockaddress` that is used outside that function's
    /// body, as of the last [survey](Self::survey_block_addresses).
    pub shared_block_addresses: FxHashSet<(GlobalId, Symbol)>,
    layouts: layout::Cache,
}

impl Module {
    /// The body of a defined function.
    pub fn body(&self, function: GlobalId) -> Option<&Body> {
        self.bodies.get(function.index() as usize)?.as_deref()
    }

    /// Takes `optnone` from each function, with the `noinline` that it needs.
    pub fn ignore_optnone(&mut self) {
        let kinds = [AttributeKind::OptNone, AttributeKind::NoInline];
        for id in self.globals.order.clone() {
            let Some(list) = self.globals[id].as_function().map(|it| it.attributes) else {
                continue;
            };
            let without = self.without_attributes(list, Slot::Function, &kinds);
            if self.attributes.at(list, Slot::Function).has(AttributeKind::OptNone)
                && let GlobalKind::Function(function) = &mut self.globals[id].kind
            {
                function.attributes = without;
            }
        }
    }

    /// The value of the module flag `name`.
    pub fn flag(&self, name: &[u8]) -> Option<Field> {
        self.named_nodes(b"llvm.module.flags").iter().find_map(|&node| {
            let &[_, key, value] = self.metadata.fields(node) else { return None };
            (self.metadata.string(key) == Some(name)).then_some(value)
        })
    }

    /// The nodes of the named metadata `name`, or none.
    pub fn named_nodes(&self, name: &[u8]) -> &[MetadataId] {
        self.named_metadata.iter().find(|it| *it.name == *name).map_or(&[], |it| &it.nodes)
    }
}
