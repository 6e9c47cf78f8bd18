//! What can be written only once the whole module has been seen: aliases such as `#map1`, the
//! numbers of distinct attributes, and the resources that are in use.
//!
//! Operations are printed in one pass, with a hole for each type or attribute that has such a part.

use std::ops::Range;

use foldwright_ir::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::render::{Part, Renderer, Typed, put};
use crate::model::{Attr, AttrData, MlirContext};
use crate::text::item::Item;
use crate::text::spelling::write_number;

impl Item {
    fn of(part: Part) -> Option<Self> {
        match part {
            Part::Type(ty) | Part::LlvmType(ty) => Some(Self::Type(ty)),
            Part::Attr(attr, _) | Part::Location(attr) => Some(Self::Attr(attr)),
            Part::Text(_) | Part::Key(_) | Part::Bytes { .. } | Part::LeaveStruct(_) => None,
        }
    }
}

/// Whether the text of a part itself, apart from what is nested in it, must wait.
pub(super) fn is_late(context: &MlirContext, part: Part) -> bool {
    let is_numbered = |attr| {
        matches!(
            context.attr_data(attr),
            AttrData::Distinct { .. } | AttrData::DenseResource { .. }
        )
    };
    Item::of(part).is_some_and(|item| {
        item.alias_stem(context).is_some() || matches!(item, Item::Attr(attr) if is_numbered(attr))
    })
}

/// A use of a type or attribute that may earn it, or what is in it, an alias.
#[derive(Clone, Copy)]
pub(super) struct Visit {
    pub part: Part,
    /// Whether the alias may be defined after the module, as that of an operation's location may.
    pub is_deferrable: bool,
}

struct Visited {
    item: Item,
    stem: Option<&'static str>,
    /// Zero if there is no alias in it. Otherwise it is more than that of anything in it.
    depth: u32,
    is_deferrable: bool,
    children: Vec<usize>,
}

/// Names the aliases, and fills the holes.
pub(super) struct Aliases<'a> {
    context: &'a MlirContext,
    renderer: Renderer<'a>,
    /// In the order of their first visits.
    visited: Vec<Visited>,
    positions: FxHashMap<Item, usize>,
    /// The positions of the items that have an alias, in the order of their definitions.
    order: Vec<usize>,
    names: FxHashMap<Item, (&'static str, u32)>,
    distinct_ids: FxHashMap<Attr, u64>,
    /// The keys of the resources that have been written, each once.
    pub resources: Vec<Symbol>,
    resource_set: FxHashSet<Symbol>,
    /// The text of the holes that have been filled.
    pub texts: Vec<u8>,
    filled: FxHashMap<(Part, bool), Range<usize>>,
}

impl<'a> Aliases<'a> {
    /// Gives aliases in the order that `mlir-opt` does: by depth, by stem, then by first visit.
    pub fn new(context: &'a MlirContext, visits: impl Iterator<Item = Visit>) -> Self {
        let (visited, positions, order, names, distinct_ids) = Default::default();
        let (resources, resource_set, texts, filled) = Default::default();
        let renderer = Renderer::new(context);
        let mut aliases = Self {
            context,
            renderer,
            visited,
            positions,
            order,
            names,
            distinct_ids,
            resources,
            resource_set,
            texts,
            filled,
        };
        visits.for_each(|visit| aliases.visit(visit));
        let Self { visited, order, names, .. } = &mut aliases;
        order.extend((0..visited.len()).filter(|&position| visited[position].stem.is_some()));
        order.sort_by_key(|&position| (visited[position].depth, visited[position].stem));
        let mut counts = FxHashMap::default();
        for (item, stem) in
            order.iter().filter_map(|&it| Some((visited[it].item, visited[it].stem?)))
        {
            let count = counts.entry(stem).or_insert(0);
            names.insert(item, (stem, *count));
            *count += 1;
        }
        aliases
    }

    fn visit(&mut self, Visit { part, is_deferrable }: Visit) {
        // The items being visited, each with what is still to be visited in it; the next is last.
        let mut open = Vec::from_iter(self.enter(part, is_deferrable).1);
        while let Some((parent, rest)) = open.last_mut() {
            let parent = *parent;
            if let Some(part) = rest.pop() {
                let (child, entered) = self.enter(part, is_deferrable);
                self.visited[parent].children.extend(child);
                open.extend(entered);
                continue;
            }
            let deepest =
                self.visited[parent].children.iter().map(|&child| self.visited[child].depth).max();
            if let Some(depth @ 1..) = deepest {
                self.visited[parent].depth = depth + 1;
            }
            open.pop();
        }
    }

    /// The position of a part's item, and if it is new, that again with what is nested in it.
    fn enter(
        &mut self,
        part: Part,
        is_deferrable: bool,
    ) -> (Option<usize>, Option<(usize, Vec<Part>)>) {
        let Some(item) = Item::of(part) else { return (None, None) };
        if let Some(&position) = self.positions.get(&item) {
            if !is_deferrable {
                self.forbid_deferring(position);
            }
            return (Some(position), None);
        }
        let (position, stem) = (self.visited.len(), item.alias_stem(self.context));
        self.positions.insert(item, position);
        self.visited.push(Visited {
            item,
            stem,
            depth: stem.is_some().into(),
            is_deferrable,
            children: Vec::new(),
        });
        (Some(position), Some((position, self.nested_in(item))))
    }

    fn nested_in(&mut self, item: Item) -> Vec<Part> {
        let part = match item {
            Item::Type(ty) => Part::Type(ty),
            Item::Attr(attr) => match *self.context.attr_data(attr) {
                AttrData::AffineMap(_) | AttrData::IntegerSet(_) => return Vec::new(),
                AttrData::Location(_) => Part::Location(attr),
                _ => Part::Attr(attr, Typed::Always),
            },
        };
        self.renderer.expand(part, &mut Vec::new());
        let nested = std::mem::take(&mut self.renderer.pending);
        self.renderer.abandon();
        nested
    }

    fn forbid_deferring(&mut self, position: usize) {
        if !self.visited[position].is_deferrable {
            return;
        }
        let mut pending = vec![position];
        while let Some(next) = pending.pop() {
            if std::mem::take(&mut self.visited[next].is_deferrable) {
                pending.extend(&self.visited[next].children);
            }
        }
    }

    /// The lines that define the aliases before the module, or those after it.
    pub fn definitions(&mut self, deferred: bool) -> Vec<u8> {
        let mut out = Vec::new();
        for index in 0..self.order.len() {
            let Visited { item, is_deferrable, .. } = self.visited[self.order[index]];
            if is_deferrable == deferred {
                self.write_name(item, &mut out);
                put(&mut out, " = ");
                let part = match item {
                    Item::Type(ty) => Part::Type(ty),
                    Item::Attr(attr) => Part::Attr(attr, Typed::Always),
                };
                self.write(part, true, &mut out);
                out.push(b'\n');
            }
        }
        out
    }

    /// Where in [`Self::texts`] the text of a hole is.
    pub fn fill(&mut self, part: Part, is_spelled_out: bool) -> Range<usize> {
        if let Some(range) = self.filled.get(&(part, is_spelled_out)) {
            return range.clone();
        }
        let mut texts = std::mem::take(&mut self.texts);
        let start = texts.len();
        self.write(part, is_spelled_out, &mut texts);
        self.texts = texts;
        self.filled.insert((part, is_spelled_out), start..self.texts.len());
        start..self.texts.len()
    }

    fn write_name(&self, item: Item, out: &mut Vec<u8>) -> bool {
        let Some(&(stem, number)) = self.names.get(&item) else { return false };
        put(out, stem);
        if number > 0 {
            write_number(out, number);
        }
        true
    }

    /// Writes a part with aliases for what is in it, and for itself unless it is spelled out.
    fn write(&mut self, part: Part, is_spelled_out: bool, out: &mut Vec<u8>) {
        let spelled_out = Item::of(part).filter(|_| is_spelled_out);
        self.renderer.pending.push(part);
        while let Some(next) = self.renderer.pending.pop() {
            let item = Item::of(next);
            if item == spelled_out || !item.is_some_and(|item| self.write_name(item, out)) {
                self.expand(next, out);
            }
        }
    }

    fn expand(&mut self, part: Part, out: &mut Vec<u8>) {
        if let Part::Attr(attr, _) = part {
            match *self.context.attr_data(attr) {
                AttrData::Distinct { referenced, .. } => {
                    let next_id = self.distinct_ids.len() as u64;
                    let id = *self.distinct_ids.entry(attr).or_insert(next_id);
                    return self.renderer.expand_distinct(id, referenced, out);
                }
                AttrData::DenseResource { key, .. } if self.resource_set.insert(key) => {
                    self.resources.push(key)
                }
                _ => {}
            }
        }
        self.renderer.expand(part, out);
    }
}
