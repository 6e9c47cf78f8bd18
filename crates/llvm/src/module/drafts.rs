//! Turns nodes that refer to later ones into metadata in which equal nodes are one.
//!
//! A node can only be compared with others once its operands are known. One that is read too early
//! for that becomes a draft, with a hole for each such operand; the drafts are finished last.

use std::sync::OnceLock;

use foldwright_ir::MetadataId;
use rustc_hash::FxHashMap;

use crate::module::{Field, Metadata, MetadataTable, Node, NodeKind};

/// A node that has no id yet.
#[derive(Clone, Copy)]
pub(crate) enum Pending {
    /// By the index of its `!N = ...`.
    Definition(u32),
    /// By its index among the drafts.
    Draft(u32),
}

/// One operand, as far as it is known.
#[derive(Clone, Copy)]
pub(crate) enum Operand {
    Known(Field),
    Pending(Pending),
}

impl From<MetadataId> for Operand {
    fn from(id: MetadataId) -> Self {
        Self::Known(Field::Link(id))
    }
}

/// The index of a field, and the node that belongs there.
pub(crate) type Hole = (u32, Pending);

struct Draft {
    node: Node,
    holes: Box<[Hole]>,
    /// Reserved from the start for a `distinct` node, and for another once it is found on a cycle.
    id: Option<MetadataId>,
    is_visited: bool,
}

/// The nodes that wait for others.
#[derive(Default)]
pub(crate) struct Drafts {
    drafts: Vec<Draft>,
    /// The definitions that are drafts, with the index of each among those.
    definitions: Vec<(u32, u32)>,
}

impl Drafts {
    /// The node with these fields: interned if it has no hole, and otherwise a new draft.
    pub fn node(
        &mut self,
        table: &MetadataTable,
        (kind, distinct): (NodeKind, bool),
        fields: &[Field],
        holes: &[Hole],
    ) -> Operand {
        if holes.is_empty() && !distinct {
            return table.intern_node(kind, fields).into();
        }
        let node = Node { kind, distinct, fields: fields.into() };
        if holes.is_empty() {
            return table.intern(Metadata::Node(node)).into();
        }
        let id = distinct.then(|| table.reserve());
        let pending = Operand::Pending(Pending::Draft(self.drafts.len() as u32));
        self.drafts.push(Draft { node, holes: holes.into(), id, is_visited: false });
        id.map_or(pending, Operand::from)
    }

    /// Notes that a definition is the draft `draft`.
    pub fn define(&mut self, definition: u32, draft: u32) {
        self.definitions.push((definition, draft));
    }

    /// Adds the drafts of a later part of the file.
    pub fn append(&mut self, mut later: Self) {
        let shift = self.drafts.len() as u32;
        for (_, pending) in later.drafts.iter_mut().flat_map(|draft| &mut draft.holes) {
            if let Pending::Draft(index) = pending {
                *index += shift;
            }
        }
        self.drafts.append(&mut later.drafts);
        let definitions = later.definitions.into_iter();
        self.definitions.extend(definitions.map(|(definition, draft)| (definition, draft + shift)));
    }

    /// Finishes every draft, operands first, and gives each of `definitions` its id.
    pub fn finish(mut self, table: &MetadataTable, definitions: &[OnceLock<MetadataId>]) {
        let mut draft_of = vec![0; definitions.len()];
        for &(definition, draft) in &self.definitions {
            draft_of[definition as usize] = draft as usize;
        }
        let mut cyclic = FxHashMap::default();
        let mut stack: Vec<(usize, usize)> = Vec::new();
        for root in 0..self.drafts.len() {
            if !std::mem::replace(&mut self.drafts[root].is_visited, true) {
                stack.push((root, 0));
            }
            while let Some((index, filled)) = stack.pop() {
                let Some(&(field, pending)) = self.drafts[index].holes.get(filled) else {
                    self.drafts[index].complete(table, &mut cyclic);
                    continue;
                };
                let target = match pending {
                    Pending::Draft(target) => Err(target as usize),
                    Pending::Definition(it) => {
                        definitions[it as usize].get().copied().ok_or(draft_of[it as usize])
                    }
                };
                match target.or_else(|target| self.id_for(target, index, table).ok_or(target)) {
                    Ok(id) => {
                        self.drafts[index].node.fields[field as usize] = Field::Link(id);
                        stack.push((index, filled + 1));
                    }
                    Err(target) => stack.extend([(index, filled), (target, 0)]),
                }
            }
        }
        for (definition, draft) in self.definitions {
            let id = self.drafts[draft as usize].id.expect("every draft is complete");
            definitions[definition as usize].get_or_init(|| id);
        }
    }

    /// The id by which `user` refers to the draft `target`; none if that must be finished first.
    fn id_for(&mut self, target: usize, user: usize, table: &MetadataTable) -> Option<MetadataId> {
        let draft = &mut self.drafts[target];
        // A node that is its own operand cannot be compared with others.
        draft.node.distinct |= target == user;
        if draft.id.is_none() && std::mem::replace(&mut draft.is_visited, true) {
            draft.id = Some(table.reserve());
        }
        draft.id
    }
}

impl Draft {
    /// `cyclic` holds the nodes that needed an id before their fields were known, which the
    /// table therefore cannot find.
    fn complete(&mut self, table: &MetadataTable, cyclic: &mut FxHashMap<Node, MetadataId>) {
        let node = Node { fields: std::mem::take(&mut self.node.fields), ..self.node };
        match self.id {
            Some(id) => {
                if !node.distinct {
                    cyclic.insert(node.clone(), id);
                }
                table.define(id, Metadata::Node(node));
            }
            None => {
                let known = cyclic.get(&node).copied();
                self.id = Some(known.unwrap_or_else(|| table.intern_node(node.kind, &node.fields)));
            }
        }
    }
}
