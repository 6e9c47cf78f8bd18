//! New alias scopes for copied code.
//!
//! `!alias.scope` and `!noalias` speak of one run of the code that declares their scopes. If a copy
//! kept them, they would also say that its accesses differ from those of the original.

use foldwright_ir::{Body, ConstantKind, MetadataId, Op, Type};
use rustc_hash::FxHashMap;

use crate::Scope;
use crate::module::{AttachmentKind, Field, Metadata, MetadataTable, Node, NodeKind};

const LISTS: [AttachmentKind; 2] = [AttachmentKind::AliasScope, AttachmentKind::NoAlias];

impl Scope<'_> {
    /// The list of scopes that `op` declares, if it calls `llvm.experimental.noalias.scope.decl`.
    pub fn declared_scopes(&self, body: &Body, op: Op) -> Option<MetadataId> {
        if !self.module.calls_intrinsic(body, op, "llvm.experimental.noalias.scope.decl") {
            return None;
        }
        match *self.context.constant_kind(body.operand(op, 0))? {
            ConstantKind::Metadata(list) => Some(list),
            _ => None,
        }
    }
}

/// The scope, or the domain, that stands for each old one in a copy.
#[derive(Default)]
pub struct FreshScopes(FxHashMap<MetadataId, MetadataId>);

impl FreshScopes {
    /// Makes a new scope for each of a list, in the domain that it has.
    pub fn renew(&mut self, metadata: &MetadataTable, list: MetadataId) {
        for scope in metadata.fields(list).iter().filter_map(|it| it.link()) {
            let rest = metadata.fields(scope).iter().skip(1).copied();
            self.0.entry(scope).or_insert_with(|| self_naming_node(metadata, rest));
        }
    }

    /// Puts the new scopes in the place of the old, wherever `op` names them.
    pub fn apply(&self, scope: Scope<'_>, body: &mut Body, op: Op) {
        let metadata = &scope.module.metadata;
        let renewed = |list| {
            let scopes = metadata.fields(list).iter().filter_map(|it| it.link());
            metadata.tuple(scopes.map(|old| self.0.get(&old).copied().unwrap_or(old)))
        };
        for kind in LISTS {
            let list = scope.module.attachment(body, op, kind);
            scope.module.attach(body, op, kind, list.map(renewed));
        }
        if let Some(list) = scope.declared_scopes(body, op) {
            let list = ConstantKind::Metadata(renewed(list));
            body.set_operand(op, 0, scope.context.intern_constant(Type::METADATA, list));
        }
    }
}

/// A distinct tuple whose first operand is itself, as a scope, a domain or a loop's identity is.
fn self_naming_node(metadata: &MetadataTable, rest: impl Iterator<Item = Field>) -> MetadataId {
    let id = metadata.reserve();
    let fields = [Field::Link(id)].into_iter().chain(rest).collect();
    metadata.define(id, Metadata::Node(Node { kind: NodeKind::Tuple, distinct: true, fields }));
    id
}
