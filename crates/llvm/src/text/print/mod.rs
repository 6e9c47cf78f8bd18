//! Prints a module as `opt -S` does.
//!
//! A survey first finds the order of types and the numbers of attribute groups and metadata. With
//! those fixed, runs of globals, functions and nodes are printed in parallel.

mod attributes;
mod calls;
mod constants;
mod excerpts;
mod function;
mod globals;
mod instructions;
mod locals;
mod metadata;
mod printer;
mod survey;
mod types;
mod uses;

use std::io::{self, Write};
use std::ops::Range;

use foldwright_ir::{GlobalId, Type};
use foldwright_rewrite::parallel::{InOrder, batches, map_with_state};

pub(crate) use self::excerpts::{Excerpts, Numbering, spell_instruction};
use self::printer::Printer;
use self::survey::Survey;
use crate::module::Module;

/// About how many lines a thread takes at a time.
const BATCH_LINES: usize = 4096;

/// A run of the output.
enum Piece<'m> {
    Preamble,
    /// Globals of one kind, and whether they are its first.
    Globals(&'m [GlobalId], bool),
    GroupsAndLists,
    /// The nodes with these numbers.
    Nodes(Range<usize>),
}

/// The text of a module, in pieces that are to be written in order.
pub fn print(module: &Module) -> Vec<Vec<u8>> {
    let mut texts = Vec::new();
    emit(module, &mut |text| texts.push(text.to_vec()));
    texts
}

/// Writes the text of a module as it is made, so that little of it is in memory at a time.
pub fn print_to(module: &Module, sink: &mut (dyn Write + Send)) -> io::Result<()> {
    let mut outcome = Ok(());
    emit(module, &mut |text| {
        if outcome.is_ok() {
            outcome = sink.write_all(text);
        }
    });
    outcome
}

/// The text of each function that has a body, as it stands in that of the module.
pub fn print_functions(module: &Module) -> Vec<(GlobalId, Vec<u8>)> {
    let survey = Survey::of(module);
    let defined = survey.sections[3].iter().copied().filter(|&id| module.body(id).is_some());
    let print = |printer: &mut Printer<'_>, &id: &GlobalId| {
        printer.global(id, false);
        (id, std::mem::take(&mut printer.out).trim_ascii_start().to_vec())
    };
    map_with_state(&defined.collect::<Vec<_>>(), || Printer::new(module, &survey), print).0
}

/// Hands each part of the text to `consume`, in order.
fn emit(module: &Module, consume: &mut (dyn FnMut(&[u8]) + Send)) {
    let survey = Survey::of(module);
    let pieces = weighed_pieces(module, &survey);
    // Small pieces go together, so that a small module needs no second thread.
    let jobs = batches(pieces.iter().map(|&(_, lines)| lines), BATCH_LINES);
    let jobs: Vec<_> = jobs.into_iter().enumerate().collect();
    let output = InOrder::new(consume);
    let print_job = |printer: &mut Printer<'_>, (position, job): &(usize, Range<usize>)| {
        pieces[job.clone()].iter().for_each(|(piece, _)| printer.piece(piece));
        output.deliver(*position, &mut printer.out);
    };
    map_with_state(&jobs, || Printer::new(module, &survey), print_job);
}

/// All the pieces of the text, each with about how many lines it has.
fn weighed_pieces<'m>(module: &Module, survey: &'m Survey) -> Vec<(Piece<'m>, usize)> {
    let mut pieces = vec![(Piece::Preamble, 1)];
    for section in &survey.sections {
        let runs = batches(section.iter().map(|&id| lines_of(module, id)), BATCH_LINES);
        pieces.extend(runs.into_iter().map(|run| {
            let lines = section[run.clone()].iter().map(|&id| lines_of(module, id)).sum();
            (Piece::Globals(&section[run.clone()], run.start == 0), lines)
        }));
    }
    pieces.push((Piece::GroupsAndLists, 1));
    let runs = batches(survey.nodes.iter().map(|_| 1), BATCH_LINES);
    pieces.extend(runs.into_iter().map(|run| (Piece::Nodes(run.clone()), run.len())));
    pieces
}

/// About how many lines a global takes.
fn lines_of(module: &Module, id: GlobalId) -> usize {
    1 + module.body(id).map_or(0, |body| body.op_capacity())
}

/// A type as a message shows it.
pub(super) fn type_text(module: &Module, ty: Type) -> Vec<u8> {
    let survey = Survey::default();
    let mut printer = Printer::new(module, &survey);
    printer.ty(ty);
    printer.out
}

impl Printer<'_> {
    fn piece(&mut self, piece: &Piece<'_>) {
        match piece {
            Piece::Preamble => self.preamble(),
            Piece::Globals(ids, is_first) => {
                for (index, &id) in ids.iter().enumerate() {
                    self.global(id, *is_first && index == 0);
                }
            }
            Piece::GroupsAndLists => {
                self.attribute_groups();
                self.named_metadata();
            }
            Piece::Nodes(numbers) => {
                numbers.clone().for_each(|number| self.node_definition(number))
            }
        }
    }
}
