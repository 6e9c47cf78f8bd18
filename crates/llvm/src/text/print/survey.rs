//! Decides what the text lists and how it numbers that: each thing in the order of its first use.

use foldwright_ir::{ConstantKind, GlobalId, MetadataId, Symbol, Type, TypeKind, Value};
use foldwright_rewrite::parallel::{batches, map_with_state};
use rustc_hash::FxHashMap;

use super::locals::Locals;
use super::uses::{Collector, Mention, Uses};
use super::{BATCH_LINES, lines_of};
use crate::module::type_rules::type_parts;
use crate::module::{
    Attribute, AttributeSetId, Field, Global, GlobalKind, Metadata, Module, Node, NodeKind, Slot,
};
use crate::seen::Seen;

/// In a table of numbers, what has none.
pub(super) const UNNUMBERED: u32 = u32::MAX;

/// The order and the numbers of all that a module's text lists.
#[derive(Default)]
pub(super) struct Survey {
    /// Variables, aliases, ifuncs and functions.
    pub sections: [Vec<GlobalId>; 4],
    pub global_numbers: FxHashMap<GlobalId, u32>,
    /// The identified structs, the numbered ones first.
    pub structs: Vec<Type>,
    pub struct_numbers: FxHashMap<Type, u32>,
    pub comdats: Vec<u32>,
    pub groups: Vec<AttributeSetId>,
    pub group_numbers: FxHashMap<AttributeSetId, u32>,
    pub nodes: Vec<MetadataId>,
    /// By the index of an id.
    pub node_numbers: Vec<u32>,
    /// The name of each block that a `blockaddress` may mention, unless it is erased.
    pub block_names: FxHashMap<(GlobalId, Symbol), Vec<u8>>,
}

impl Survey {
    pub fn of(module: &Module) -> Self {
        let mut survey = Self::default();
        for (id, global) in module.globals.iter() {
            let section = match global.kind {
                GlobalKind::Variable(_) => 0,
                GlobalKind::Alias { .. } => 1,
                GlobalKind::IFunc { .. } => 2,
                GlobalKind::Function(_) => 3,
            };
            survey.sections[section].push(id);
        }
        let functions = &survey.sections[3];
        let runs = batches(functions.iter().map(|&id| lines_of(module, id)), BATCH_LINES);
        let (uses, _) = map_with_state(
            &runs,
            || Collector::new(module),
            |collector, run| collector.collect(&functions[run.clone()]),
        );
        survey.number_globals(module);
        survey.number_groups(module, &uses);
        survey.number_nodes(module, &uses);
        survey.order_structs(module, &uses);
        survey.name_labelled_blocks(module);
        survey
    }

    fn number_globals(&mut self, module: &Module) {
        let unnamed =
            self.sections.iter().flatten().filter(|&&id| module.globals[id].name.is_empty());
        self.global_numbers = unnamed.copied().zip(0..).collect();
        let [variables, .., functions] = &self.sections;
        let comdats = functions.iter().chain(variables).filter_map(|&id| module.globals[id].comdat);
        let mut seen = Seen::default();
        self.comdats = comdats.filter(|&comdat| seen.insert(comdat)).collect();
    }

    fn number_groups(&mut self, module: &Module, uses: &[Uses]) {
        let lists =
            self.sections.iter().flatten().filter_map(|&id| match &module.globals[id].kind {
                GlobalKind::Variable(variable) => variable.attributes,
                GlobalKind::Function(function) => Some(function.attributes),
                _ => None,
            });
        let declared = lists.map(|list| module.attributes.id_at(list, Slot::Function));
        let called = uses.iter().flat_map(|uses| uses.call_attributes.iter().copied());
        for set in declared.chain(called).filter(|&set| set != AttributeSetId::EMPTY) {
            self.group_numbers.entry(set).or_insert_with(|| {
                self.groups.push(set);
                self.groups.len() as u32 - 1
            });
        }
    }

    fn number_nodes(&mut self, module: &Module, uses: &[Uses]) {
        let data = self.sections[..3].iter().flatten();
        let attached =
            data.flat_map(|&id| module.attached_in_order(module.globals[id].attachments));
        let listed = module.named_metadata.iter().flat_map(|list| &list.nodes);
        let used = uses.iter().flat_map(|uses| &uses.nodes);
        self.node_numbers = vec![UNNUMBERED; module.metadata.capacity()];
        let mut pending = Vec::new();
        for root in attached.map(|it| it.node).chain(listed.chain(used).copied()) {
            pending.push(root);
            while let Some(id) = pending.pop() {
                let number = &mut self.node_numbers[id.index() as usize];
                if *number == UNNUMBERED
                    && let Some(node) = module.metadata.node(id)
                    && node.kind != NodeKind::Expression
                {
                    *number = self.nodes.len() as u32;
                    self.nodes.push(id);
                    pending.extend(linked(node).rev());
                }
            }
        }
    }

    fn order_structs(&mut self, module: &Module, uses: &[Uses]) {
        let mut finder = StructFinder::new(module);
        let globals = || self.sections.iter().flatten().map(|&id| &module.globals[id]);
        for global in globals().filter(|global| global.as_function().is_none()) {
            finder.follow(Mention::Type(global.value_type));
            contents(global).into_iter().for_each(|value| finder.follow(Mention::Constant(value)));
        }
        uses.iter().flat_map(|uses| &uses.mentions).for_each(|&mention| finder.follow(mention));
        let listed = module.named_metadata.iter().flat_map(|list| &list.nodes).copied();
        let attached = globals().flat_map(|global| module.attached(global.attachments));
        for node in listed.chain(attached.map(|attachment| attachment.node)) {
            finder.follow(Mention::Metadata(node));
        }
        let is_numbered =
            |&ty: &Type| matches!(module.context.kind(ty), TypeKind::Named { name: None, .. });
        let (numbered, named): (Vec<_>, Vec<_>) = finder.found.into_iter().partition(is_numbered);
        self.struct_numbers = numbered.iter().copied().zip(0..).collect();
        self.structs = [numbered, named].concat();
    }

    fn name_labelled_blocks(&mut self, module: &Module) {
        let mut locals = Locals::default();
        for &id in &self.sections[3] {
            let labels = module.globals[id].as_function().map(|function| &function.labelled_blocks);
            let Some((labels, body)) = labels.filter(|it| !it.is_empty()).zip(module.body(id))
            else {
                continue;
            };
            locals.assign(body);
            let placed = labels.iter().filter(|&(_, &block)| body.region_of(block).is_some());
            self.block_names.extend(placed.map(|(&label, &block)| {
                let mut name = Vec::new();
                locals.write_block(&mut name, block);
                ((id, label), name)
            }));
        }
    }
}

fn contents(global: &Global) -> Option<Value> {
    match global.kind {
        GlobalKind::Variable(ref variable) => variable.initializer,
        GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
            Some(target)
        }
        GlobalKind::Function(_) => None,
    }
}

/// What a node links to that may be a node, in the order that those are numbered.
fn linked(node: &Node) -> impl DoubleEndedIterator<Item = MetadataId> {
    let schema = node.kind.schema();
    let named = schema.numbering_order.iter().map(|&index| node.fields[index]);
    named.chain(node.fields[schema.fields.len()..].iter().copied()).filter_map(Field::link)
}

/// Follows mentions to the identified structs behind them.
struct StructFinder<'m> {
    module: &'m Module,
    found: Vec<Type>,
    pending: Vec<Mention>,
    types: Seen,
    constants: Seen,
    vertices: Seen,
}

impl<'m> StructFinder<'m> {
    fn new(module: &'m Module) -> Self {
        let (found, pending, types, constants, vertices) = Default::default();
        Self { module, found, pending, types, constants, vertices }
    }

    fn follow(&mut self, root: Mention) {
        let (module, context) = (self.module, &*self.module.context);
        self.pending.push(root);
        while let Some(mention) = self.pending.pop() {
            match mention {
                Mention::Type(ty) => self.follow_type(ty),
                Mention::Constant(value) => {
                    let is_new = value.constant_index().is_some_and(|it| self.constants.insert(it));
                    let Some(constant) = context.constant(value).filter(|_| is_new) else {
                        continue;
                    };
                    self.follow_type(constant.ty);
                    match &constant.kind {
                        ConstantKind::Metadata(id) => self.pending.push(Mention::Metadata(*id)),
                        ConstantKind::Expr(expr) => {
                            expr.indexed.into_iter().for_each(|it| self.follow_type(it))
                        }
                        _ => {}
                    }
                    let parts = context.constant_parts(value).iter().rev();
                    self.pending.extend(parts.copied().map(Mention::Constant));
                }
                Mention::Metadata(id) if self.vertices.insert(id.index()) => {
                    match module.metadata.get(id) {
                        Metadata::Node(node) => {
                            self.pending.extend(linked(node).rev().map(Mention::Metadata))
                        }
                        Metadata::Constant(value) => self.pending.push(Mention::Constant(*value)),
                        Metadata::String(_) => {}
                    }
                }
                Mention::Metadata(_) => {}
                Mention::Attributes(list) => {
                    let sets = module.attributes.sets_of(list).iter();
                    for attribute in sets.flat_map(|&set| module.attributes.set(set).as_slice()) {
                        if let Attribute::Type(_, ty) = attribute {
                            self.follow_type(*ty);
                        }
                    }
                }
            }
        }
    }

    /// A type counts as seen once it is queued, which is what gives LLVM's order.
    fn follow_type(&mut self, root: Type) {
        let mut is_new = |ty: &Type| ty.composite_index().is_some_and(|it| self.types.insert(it));
        let mut queued = Vec::from_iter(Some(root).filter(&mut is_new));
        while let Some(ty) = queued.pop() {
            if let TypeKind::Named { .. } = self.module.context.kind(ty) {
                self.found.push(ty);
            }
            queued.extend(type_parts(&self.module.context, ty).rev().filter(&mut is_new));
        }
    }
}
