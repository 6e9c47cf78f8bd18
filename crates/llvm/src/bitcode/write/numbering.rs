//! Numbers all that the functions of a module share, each thing in the order of its first use.
//!
//! Every constant and all metadata are the module's, so that bodies are written with no table of
//! their own to build.

use std::hash::Hash;

use foldwright_ir::{
    AttributeList, Body, ConstantKind, Detail, GlobalId, MetadataId, Symbol, Type, Value,
};
use foldwright_rewrite::parallel::map_with_state;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{constants, metadata};
use crate::module::type_rules::type_parts;
use crate::module::{AttachmentKind, Attribute, GlobalKind, Metadata, Module};
use crate::seen::Seen;

/// Things in the order that they were added.
pub struct Table<T> {
    pub items: Vec<T>,
    numbers: FxHashMap<T, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), numbers: FxHashMap::default() }
    }
}

impl<T: Copy + Eq + Hash> Table<T> {
    /// The number of an item, which is added if it is new.
    pub fn add(&mut self, item: T) -> u64 {
        (*self.numbers.entry(item).or_insert_with(|| {
            self.items.push(item);
            self.items.len() as u32 - 1
        }))
        .into()
    }

    #[inline(always)]
    pub fn number(&self, item: T) -> u64 {
        self.numbers[&item].into()
    }

    fn contains(&self, item: T) -> bool {
        self.numbers.contains_key(&item)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mention {
    Type(Type),
    Constant(Value),
    Metadata(MetadataId),
    Attributes(AttributeList),
    Kind(AttachmentKind),
    BundleTag(Symbol),
    SyncScope(Symbol),
}

/// Lists what bodies mention. A thread takes its bodies in order, so what it leaves out as seen
/// has a first mention in an earlier list.
#[derive(Default)]
struct Collector {
    mentions: Vec<Mention>,
    constants: Seen,
    vertices: Seen,
    others: FxHashSet<Mention>,
}

impl Collector {
    #[inline(always)]
    fn note(&mut self, mention: Mention) {
        let is_new = match mention {
            Mention::Constant(value) => {
                value.constant_index().is_some_and(|index| self.constants.insert(index))
            }
            Mention::Metadata(id) => self.vertices.insert(id.index()),
            _ => !self.others.contains(&mention) && self.others.insert(mention),
        };
        if is_new {
            self.mentions.push(mention);
        }
    }

    fn body(&mut self, module: &Module, body: &Body) {
        for op in body.root_ops() {
            body.operands(op).iter().for_each(|&value| self.note(Mention::Constant(value)));
            body.results(op).for_each(|result| self.note(Mention::Type(body.ty(result))));
            match body.detail(op) {
                Detail::Gep(ty) | Detail::Alloca { allocated: ty, .. } => {
                    self.note(Mention::Type(ty))
                }
                Detail::Access(access) => {
                    access.scope.into_iter().for_each(|it| self.note(Mention::SyncScope(it)))
                }
                Detail::Mask(mask) => self.note(Mention::Constant(constants::mask(
                    module,
                    body.result_type(op),
                    mask,
                ))),
                Detail::Call(site) => {
                    self.note(Mention::Type(site.signature));
                    self.note(Mention::Attributes(site.attributes));
                    module
                        .bundles(body, op)
                        .for_each(|bundle| self.note(Mention::BundleTag(bundle.tag)));
                }
                _ => {}
            }
            for attachment in module.attached(body.attachments(op)) {
                self.note(Mention::Kind(attachment.kind));
                self.note(Mention::Metadata(attachment.node));
            }
            let location =
                body.location(op).map_or(&[][..], |it| module.metadata.fields(it.into()));
            location
                .iter()
                .filter_map(|field| field.link())
                .for_each(|id| self.note(Mention::Metadata(id)));
            for (_, record) in body.records_before(op) {
                let assignment = record.assignment.as_deref();
                let nodes = [record.location, record.variable].into_iter().chain(record.expression);
                nodes
                    .chain(assignment.into_iter().flat_map(|it| [it.id, it.address_expression]))
                    .for_each(|id| self.note(Mention::Metadata(id)));
                record
                    .values
                    .iter()
                    .chain(assignment.map(|it| &it.address))
                    .for_each(|&value| self.note(Mention::Constant(value)));
            }
        }
    }

    fn global(&mut self, module: &Module, id: GlobalId) {
        let global = &module.globals[id];
        let (attributes, contents) = match &global.kind {
            GlobalKind::Function(function) => (
                Some(function.attributes),
                [function.prologue, function.prefix, function.personality],
            ),
            GlobalKind::Variable(variable) => {
                (variable.attributes, [variable.initializer, None, None])
            }
            GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
                (None, [Some(*target), None, None])
            }
        };
        self.note(Mention::Type(global.value_type));
        self.note(Mention::Type(Type::pointer(global.address_space)));
        attributes.into_iter().for_each(|list| self.note(Mention::Attributes(list)));
        contents.into_iter().flatten().for_each(|value| self.note(Mention::Constant(value)));
        for attachment in module.attached_in_order(global.attachments) {
            self.note(Mention::Kind(attachment.kind));
            self.note(Mention::Metadata(attachment.node));
        }
        module.body(id).into_iter().for_each(|body| self.body(module, body));
    }
}

/// The numbers of a module.
pub struct Numbering<'m> {
    pub module: &'m Module,
    pub types: Table<Type>,
    /// The lists that are not empty.
    pub attribute_lists: Table<AttributeList>,
    pub kinds: Table<AttachmentKind>,
    pub bundle_tags: Table<Symbol>,
    pub sync_scopes: Table<Symbol>,
    /// The constants that are no globals, each after its parts.
    pub constants: Vec<Value>,
    /// The strings, the constants, the distinct nodes and the other nodes. Those last come after
    /// their operands, so that a reader can merge equal ones as it goes.
    pub vertices: [Vec<MetadataId>; 4],
    /// The position of each block that a `blockaddress` may name, unless it is erased.
    pub labels: FxHashMap<(GlobalId, Symbol), u64>,
    /// By the index of a constant, and of metadata.
    value_numbers: Vec<u32>,
    vertex_numbers: Vec<u32>,
    seen_constants: Seen,
    seen_vertices: Seen,
}

fn assign(numbers: &mut Vec<u32>, index: u32, number: usize) {
    numbers.resize(numbers.len().max(index as usize + 1), u32::MAX);
    numbers[index as usize] = number as u32;
}

impl<'m> Numbering<'m> {
    /// `runs` are ranges of the module's globals, which threads take one at a time.
    pub fn of(module: &'m Module, runs: &[std::ops::Range<usize>]) -> Self {
        let (types, attribute_lists, kinds, bundle_tags, sync_scopes, constants, vertices) =
            Default::default();
        let (labels, value_numbers, vertex_numbers, seen_constants, seen_vertices) =
            Default::default();
        let mut it = Self {
            module,
            types,
            attribute_lists,
            kinds,
            bundle_tags,
            sync_scopes,
            constants,
            vertices,
            labels,
            value_numbers,
            vertex_numbers,
            seen_constants,
            seen_vertices,
        };
        // A reader may take the first two scopes for granted.
        [&b"singlethread"[..], b""]
            .into_iter()
            .for_each(|name| _ = it.sync_scopes.add(module.context.symbol(name)));
        it.number_globals();
        let (lists, _) = map_with_state(runs, Collector::default, |collector, run| {
            module.globals.order[run.clone()].iter().for_each(|&id| collector.global(module, id));
            std::mem::take(&mut collector.mentions)
        });
        let named = module
            .named_metadata
            .iter()
            .flat_map(|list| &list.nodes)
            .map(|&id| Mention::Metadata(id));
        named.chain(lists.into_iter().flatten()).for_each(|mention| it.follow(mention));
        for (number, id) in it.vertices.iter().flatten().enumerate() {
            assign(&mut it.vertex_numbers, id.index(), number);
        }
        it.order_kinds();
        it
    }

    fn number_globals(&mut self) {
        for (number, (id, global)) in self.module.globals.iter().enumerate() {
            let index =
                self.module.address_of(id).constant_index().expect("an address is a constant");
            self.seen_constants.insert(index);
            assign(&mut self.value_numbers, index, number);
            let labelled =
                global.as_function().map(|it| &it.labelled_blocks).filter(|it| !it.is_empty());
            if let Some((labelled, body)) = labelled.zip(self.module.body(id)) {
                let positions: FxHashMap<_, u64> = body.blocks().zip(0..).collect();
                self.labels.extend(
                    labelled
                        .iter()
                        .filter_map(|(&label, block)| Some(((id, label), *positions.get(block)?))),
                );
            }
        }
    }

    /// A reader orders the attachments of the producer's own kinds as it meets those kinds.
    fn order_kinds(&mut self) {
        let mut kinds = std::mem::take(&mut self.kinds).items;
        kinds.sort_by_key(|kind| match kind {
            AttachmentKind::Custom(name) => (
                u8::MAX,
                self.module.metadata.custom_kinds.get(name).copied().unwrap_or(usize::MAX),
            ),
            known => (known.rank(), 0),
        });
        kinds.into_iter().for_each(|kind| _ = self.kinds.add(kind));
    }

    fn follow(&mut self, mention: Mention) {
        match mention {
            Mention::Type(ty) => self.follow_type(ty),
            Mention::Constant(value) => match self.module.context.constant_kind(value) {
                Some(&ConstantKind::Metadata(id)) => self.follow_metadata(id),
                _ => self.follow_constant(value),
            },
            Mention::Metadata(id) => self.follow_metadata(id),
            Mention::Attributes(AttributeList::EMPTY) => {}
            Mention::Attributes(list) => {
                self.attribute_lists.add(list);
                let table = &self.module.attributes;
                for attribute in
                    table.sets_of(list).iter().flat_map(|&set| table.set(set).as_slice())
                {
                    if let Attribute::Type(_, ty) = *attribute {
                        self.follow_type(ty);
                    }
                }
            }
            Mention::Kind(kind) => _ = self.kinds.add(kind),
            Mention::BundleTag(tag) => _ = self.bundle_tags.add(tag),
            Mention::SyncScope(scope) => _ = self.sync_scopes.add(scope),
        }
    }

    fn follow_type(&mut self, root: Type) {
        let mut pending = Vec::from_iter((!self.types.contains(root)).then_some((root, false)));
        while let Some((ty, has_parts)) = pending.pop() {
            if has_parts {
                self.types.add(ty);
            } else if !self.types.contains(ty) {
                pending.push((ty, true));
                pending
                    .extend(type_parts(&self.module.context, ty).rev().map(|part| (part, false)));
            }
        }
    }

    fn follow_constant(&mut self, root: Value) {
        let mut pending = vec![(root, false)];
        while let Some((value, has_parts)) = pending.pop() {
            let index = value.constant_index().expect("a constant is made of constants");
            if has_parts {
                assign(
                    &mut self.value_numbers,
                    index,
                    self.module.globals.order.len() + self.constants.len(),
                );
                self.constants.push(value);
            } else if self.seen_constants.insert(index) {
                constants::types_of(self.module, value)
                    .into_iter()
                    .flatten()
                    .for_each(|ty| self.follow_type(ty));
                pending.push((value, true));
                pending.extend(
                    constants::parts(self.module, value).iter().rev().map(|&part| (part, false)),
                );
            }
        }
    }

    fn follow_metadata(&mut self, root: MetadataId) {
        let (module, mut pending, mut distinct) = (self.module, vec![(root, false)], Vec::new());
        let operands = |id| metadata::operands(module, id).into_iter().rev().map(|it| (it, false));
        while let Some((id, has_operands)) = pending.pop() {
            match module.metadata.get(id) {
                _ if has_operands => self.vertices[3].push(id),
                _ if !self.seen_vertices.insert(id.index()) => {}
                Metadata::String(_) => self.vertices[0].push(id),
                &Metadata::Constant(value) => {
                    self.vertices[1].push(id);
                    self.follow_constant(value);
                }
                Metadata::Node(node) if node.distinct => {
                    self.vertices[2].push(id);
                    distinct.push(id);
                }
                Metadata::Node(_) => {
                    pending.push((id, true));
                    pending.extend(operands(id));
                }
            }
            if pending.is_empty() {
                pending.extend(distinct.drain(..).flat_map(operands));
            }
        }
    }

    #[inline(always)]
    pub fn ty(&self, ty: Type) -> u64 {
        self.types.number(ty)
    }

    /// The index of a constant, or of the address of a global.
    #[inline(always)]
    pub fn constant(&self, value: Value) -> u64 {
        self.value_numbers[value.constant_index().expect("a constant") as usize].into()
    }

    #[inline(always)]
    pub fn vertex(&self, id: MetadataId) -> u64 {
        self.vertex_numbers[id.index() as usize].into()
    }

    /// One more than the index of a list, or 0 for the empty one.
    pub fn attributes(&self, list: AttributeList) -> u64 {
        if list == AttributeList::EMPTY { 0 } else { self.attribute_lists.number(list) + 1 }
    }
}
