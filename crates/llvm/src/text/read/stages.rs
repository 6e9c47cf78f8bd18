//! The order of the reader's stages, and those of them that run in parallel.

use std::borrow::Cow;
use std::ops::Range;

use cranelift_entity::EntityRef;
use foldwright_ir::{Body, Diagnostic, GlobalId, Type, TypeKind};
use foldwright_rewrite::parallel::{batches, map_with_state};
use rustc_hash::FxHashMap;

use super::ReadOptions;
use super::body::{Local, Locals};
use super::cursor::{Name, Result, fail};
use super::globals::Definition;
use super::parser::{BlockReference, Findings, Parser};
use super::scan::{Item, Items};
use super::symbols::Symbols;
use crate::module::drafts::Drafts;
use crate::module::{Global, GlobalKind, Module, Variable};
use crate::text::keywords::NUMBERED_LABEL;
use crate::verify::Place;

/// How much text a thread takes at a time.
const BATCH_BYTES: usize = 48 << 10;

/// The error with the lowest offset so far.
#[derive(Default)]
pub(super) struct FirstError(Option<Box<Diagnostic>>);

impl FirstError {
    /// Keeps the error of `outcome` if it is the first, and returns what else that holds.
    pub fn note<T>(&mut self, outcome: Result<T>) -> Option<T> {
        let error = match outcome {
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        if self.0.as_ref().is_none_or(|first| error.offset < first.offset) {
            self.0 = Some(error);
        }
        None
    }

    pub fn add(&mut self, offset: usize, cause: impl Into<String>) {
        self.note::<()>(fail(offset, cause));
    }

    /// Whether no error is known to come before `offset`.
    fn is_after(&self, offset: usize) -> bool {
        self.0.as_ref().is_none_or(|first| Some(offset) < first.offset)
    }
}

/// A module that is being read.
pub(super) struct Reader<'s> {
    pub source: &'s [u8],
    pub items: &'s Items,
    pub module: Module,
    pub symbols: Symbols<'s>,
    pub errors: FirstError,
    pub findings: Vec<Findings>,
    /// For each global, where its body is if it has one.
    definitions: Vec<Option<Definition>>,
}

impl<'s> Reader<'s> {
    pub fn new(source: &'s [u8], items: &'s Items) -> Self {
        let (module, symbols, errors, findings, definitions) = Default::default();
        Self { source, items, module, symbols, errors, findings, definitions }
    }

    pub fn parser(&self) -> Parser<'_> {
        Parser::new(self.source, &self.module, &self.symbols)
    }

    /// Runs all the stages.
    pub fn read(&mut self, options: &ReadOptions<'_>) -> std::result::Result<(), Diagnostic> {
        self.read_preamble(options);
        self.read_types();
        self.read_comdats();
        self.read_attribute_groups();
        self.name_globals();
        self.name_nodes();
        self.read_nodes();
        self.read_named_metadata();
        self.read_headers();
        self.read_bodies();
        self.read_use_list_orders();
        if self.errors.0.is_none() {
            self.settle_findings();
        }
        self.errors.0.take().map_or(Ok(()), |error| Err(*error))
    }

    /// Where in the text the verifier found a fault. No positions are kept, so that reading valid
    /// input pays nothing for them.
    pub fn locate(&self, place: Place) -> Option<usize> {
        let start_of =
            |id: GlobalId| self.items.globals.get(id.index() as usize).map(|it| it.start);
        match place {
            Place::Module => None,
            Place::Global(id) => start_of(id),
            Place::Op(function, op) => {
                let (start, mut locals) = (start_of(function)?, Locals::default());
                // The upgrade may have changed what the text refers to, so this may stop early.
                let _ = self.body(function.index() as usize, &mut self.parser(), &mut locals);
                Some(locals.offsets.get(op.index()).copied().unwrap_or(start))
            }
            Place::Metadata(id) => {
                let index = self.symbols.nodes.iter().position(|node| node.get() == Some(&id))?;
                Some(self.items.nodes[index].start)
            }
        }
    }

    fn batches(items: &[Item]) -> Vec<Range<usize>> {
        batches(items.iter().map(Item::len), BATCH_BYTES)
    }

    fn read_nodes(&mut self) {
        let items = &self.items.nodes;
        let (outcomes, parsers) = map_with_state(
            &Self::batches(items),
            || self.parser(),
            |parser, batch| {
                let mut errors = FirstError::default();
                for index in batch.clone() {
                    let outcome = parser.item(&items[index], |it| it.node_definition(index as u32));
                    if errors.note(outcome).is_none() {
                        // A stand-in lets the other stages look for an earlier error.
                        self.symbols.nodes[index].get_or_init(|| self.module.metadata.tuple([]));
                    }
                }
                (std::mem::take(&mut parser.drafts), errors)
            },
        );
        let findings: Vec<_> = parsers.into_iter().map(|parser| parser.findings).collect();
        self.findings.extend(findings);
        let mut all_drafts = Drafts::default();
        for (drafts, errors) in outcomes {
            all_drafts.append(drafts);
            self.errors.note(errors.0.map_or(Ok(()), Err));
        }
        all_drafts.finish(&self.module.metadata, &self.symbols.nodes);
    }

    fn read_headers(&mut self) {
        const LONGEST_USUAL_HEADER: usize = 256;
        let items = &self.items.globals;
        let weights = items.iter().map(|item| match self.source[item.start] {
            b'@' => item.len(),
            _ => item.len().min(LONGEST_USUAL_HEADER),
        });
        let (outcomes, parsers) = map_with_state(
            &batches(weights, BATCH_BYTES),
            || self.parser(),
            |parser, batch| {
                let read = |item| {
                    parser.seek(item);
                    parser.global()
                };
                items[batch.clone()].iter().map(read).collect::<Vec<_>>()
            },
        );
        let findings: Vec<_> = parsers.into_iter().map(|parser| parser.findings).collect();
        self.findings.extend(findings);
        for outcome in outcomes.into_iter().flatten() {
            let is_readable = outcome.is_ok();
            let stand_in =
                || (Global::new(b"", Type::I8, GlobalKind::Variable(Variable::default())), None);
            let (global, definition) = self.errors.note(outcome).unwrap_or_else(stand_in);
            let id = self.module.globals.push(global);
            self.symbols.unreadable_globals.extend((!is_readable).then_some(id));
            self.definitions.push(definition);
        }
    }

    /// Reads the body of a global, if it has one.
    pub fn body<'p>(
        &self,
        index: usize,
        parser: &mut Parser<'p>,
        locals: &mut Locals<'p>,
    ) -> Result<Option<Box<Body>>> {
        let (item, Some(definition)) = (&self.items.globals[index], &self.definitions[index])
        else {
            return Ok(None);
        };
        let signature = self.module.globals[GlobalId::new(index as u32)].value_type;
        parser.body(item, definition, signature, locals).map(Some)
    }

    fn read_bodies(&mut self) {
        let items = &self.items.globals;
        let wanted = items.partition_point(|item| self.errors.is_after(item.start));
        let new_state = || (self.parser(), Locals::default());
        let (outcomes, states) = map_with_state(
            &Self::batches(&items[..wanted]),
            new_state,
            |(parser, locals), batch| {
                batch
                    .clone()
                    .map(|index| self.body(index, parser, locals))
                    .collect::<Result<Vec<_>>>()
            },
        );
        let findings: Vec<_> = states.into_iter().map(|(parser, _)| parser.findings).collect();
        self.findings.extend(findings);
        for outcome in outcomes {
            self.module.bodies.extend(self.errors.note(outcome).into_iter().flatten());
        }
    }

    fn read_use_list_orders(&mut self) {
        for item in &self.items.use_list_orders {
            let mut parser = self.parser();
            let outcome = parser.item(item, Parser::module_use_list_order);
            self.findings.push(parser.findings);
            self.errors.note(outcome);
        }
    }

    /// Checks and records what could not be while it was read.
    fn settle_findings(&mut self) {
        let mut references: FxHashMap<GlobalId, Vec<BlockReference>> = FxHashMap::default();
        let (mut functions, mut custom_kinds) = (Vec::new(), Vec::new());
        let parser = Parser::new(self.source, &self.module, &self.symbols);
        for findings in std::mem::take(&mut self.findings) {
            for (id, ty, offset) in findings.early_uses {
                self.errors.note(parser.check_global_use(id, ty, offset));
            }
            for (id, offset) in findings.function_uses {
                let kind = self.module.context.kind(self.module.globals[id].value_type);
                if !matches!(kind, TypeKind::Function { .. }) {
                    self.errors.add(offset, "this must name a function");
                }
            }
            for reference in findings.block_references {
                let of_function = references.entry(reference.function).or_default();
                functions.extend(of_function.is_empty().then_some(reference.function));
                of_function.push(reference);
            }
            custom_kinds.extend(findings.custom_kinds);
        }
        for function in functions {
            self.label_blocks(function, &references[&function]);
        }
        for (offset, kind) in custom_kinds {
            let first = self.module.metadata.custom_kinds.entry(kind).or_insert(offset);
            *first = offset.min(*first);
        }
    }

    /// Finds the blocks that `blockaddress` constants name. A body keeps no numbers, so this reads
    /// it once more, which makes the same blocks.
    fn label_blocks(&mut self, function: GlobalId, references: &[BlockReference]) {
        let index = function.index() as usize;
        let mut locals = Locals::default();
        let has_body = matches!(self.body(index, &mut self.parser(), &mut locals), Ok(Some(_)));
        let find = |reference: &BlockReference| {
            let name = match *self.module.context.text(reference.label) {
                [NUMBERED_LABEL, a, b, c, d] => Name::Number(u32::from_le_bytes([a, b, c, d])),
                ref text => Name::Text(Cow::Borrowed(text)),
            };
            match locals.get(&name) {
                Some(Local::Block(block)) if has_body => Ok((reference.label, block)),
                _ => fail(reference.offset, format!("the function has no block '%{name}'")),
            }
        };
        let found: Vec<_> = references.iter().map(find).collect();
        drop(locals);
        for outcome in found {
            if let Some((label, block)) = self.errors.note(outcome)
                && let Some(body) = &mut self.module.bodies[index]
                && let GlobalKind::Function(function) = &mut self.module.globals[function].kind
            {
                body.mark_address_taken(block);
                function.labelled_blocks.insert(label, block);
            }
        }
    }
}
