//! Reading a line that differs from an earlier one only in the names of its values, as most lines
//! of machine-made code do.
//!
//! While a dialect's syntax reads a line, the parser logs what becomes of each name. The line is
//! remembered only if the log accounts for all its names and the syntax took just that line. A
//! later line with the same [outline](super::outline) is then made from the record. Whatever does
//! not fit, such as a name of another type, goes to the syntax, so errors come from there alone.

use foldwright_ir::{NewOp, Op, Region, Type, Value};
use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Argument, Operand, Parse, ParseFn, Parsed, Parser};
use crate::model::{Draft, Place};

/// The table starts again when it holds this many lines.
const ROOM: usize = 7000;

/// What the syntax has done with the names of the current line.
#[derive(Default)]
pub(super) struct Log {
    pub operands: Vec<(Operand, Value)>,
    pub arguments: Vec<Argument>,
    /// Whether there were subscripts, in which equal names become one operand.
    pub merges_names: bool,
    /// Whether the operation's name lacked its dialect.
    pub rests_on_place: bool,
}

impl Log {
    #[inline]
    pub fn clear(&mut self) {
        self.operands.clear();
        self.arguments.clear();
        (self.merges_names, self.rests_on_place) = (false, false);
    }
}

/// A name of a line by its position there, with its `#number` and its type.
#[derive(Clone, Copy)]
struct Mention {
    position: usize,
    number: u32,
    ty: Type,
}

/// What a line comes to.
enum Outcome {
    Whole {
        new: NewOp<'static>,
        results: Box<[Type]>,
    },
    /// It ends by opening the operation's first region.
    Head {
        draft: Box<Draft>,
        arguments: Box<[Mention]>,
        then: ParseFn,
    },
}

struct Record {
    hash: u64,
    words: Box<[u64]>,
    /// For each of the leading names, how many results it stands for.
    result_counts: Box<[u32]>,
    /// How far the operation's name is from the last of those, or from the line's start.
    name_distance: usize,
    operands: Box<[Mention]>,
    needs_distinct_names: bool,
    attributes: Option<crate::model::Attr>,
    /// What the line counts toward the limit on the expansion of aliases.
    expanded: usize,
    outcome: Outcome,
}

/// The lines that one parser remembers.
#[derive(Default)]
pub(super) struct Records(HashTable<Record>);

impl Parser<'_> {
    /// Like [`Self::begin_operation`], but it may also finish the operation.
    #[inline]
    pub(super) fn statement(&mut self) -> Parsed<Parse> {
        if self.outline_line().is_none() {
            return self.begin_operation();
        }
        let (records, outline) = (std::mem::take(&mut self.records), &self.outline);
        let is_same = |it: &Record| it.words.iter().eq(outline.words());
        let repeated = records.0.find(outline.hash, is_same).map(|record| self.repeat(record));
        self.records = records;
        match repeated {
            Some(Some(outcome)) => outcome.map(|()| Parse::InRegion),
            Some(None) => self.begin_operation(),
            None => self.read_and_record(),
        }
    }

    /// Makes the line's operation from a record, unless the names do not fit it.
    #[inline]
    fn repeat(&mut self, record: &Record) -> Option<Parsed<()>> {
        let (names, mut operands) = (self.outline.names(), SmallVec::<[Value; 12]>::new());
        for (index, &Mention { position, number, ty }) in record.operands.iter().enumerate() {
            let name = self.name_of(names[position]);
            let (first, _) = self.unit.scopes.get(name).filter(|it| number < it.1)?;
            let value = Value::from_u32(first.as_u32() + number);
            let shares_name = |(earlier, mention): (&Value, &Mention)| {
                earlier.as_u32() - mention.number == first.as_u32()
            };
            let mut earlier = operands[..index].iter().zip(&record.operands);
            if self.unit.body.ty(value) != ty
                || record.needs_distinct_names && earlier.any(shares_name)
            {
                return None;
            }
            operands.push(value);
        }
        let result_names = &names[..record.result_counts.len()];
        let start = result_names.last().map_or(self.at, |last| last.end()) + record.name_distance;
        self.at = self.outline.next;
        self.expanded = self.expanded.saturating_add(record.expanded);
        Some(match &record.outcome {
            Outcome::Whole { new, results } => {
                let body = &mut self.unit.body;
                let op = body.create(NewOp { operands: &operands, ..*new }, results);
                body.set_location(op, Place::Input(start).location());
                self.context.set_attributes(body, op, record.attributes);
                self.append(op);
                self.name_repeated_results(op, &record.result_counts)
            }
            Outcome::Head { draft, arguments, then } => {
                self.op.resume(draft, start, &operands);
                self.op.result_names.clear();
                for (&name, &count) in result_names.iter().zip(&record.result_counts) {
                    self.op.result_names.push((name, count));
                }
                let mut declared = SmallVec::<[Argument; 4]>::new();
                for argument in arguments {
                    declared.push(Argument::new(names[argument.position], argument.ty));
                }
                self.open_region(&declared, *then)
            }
        })
    }

    #[inline]
    fn name_repeated_results(&mut self, op: Op, counts: &[u32]) -> Parsed<()> {
        let mut next = self.unit.body.first_result(op).map_or(0, Value::as_u32);
        for (position, &count) in counts.iter().enumerate() {
            self.define(self.outline.names()[position], Value::from_u32(next), count)?;
            next += count;
        }
        Ok(())
    }

    fn read_and_record(&mut self) -> Parsed<Parse> {
        let (line_start, expanded, allowance) = (self.at, self.expanded, self.allowance);
        let state = self.begin_operation()?;
        let is_repeatable = self.at == self.outline.next
            && self.allowance == allowance
            && self.distinct.is_empty()
            && !self.log.rests_on_place;
        if !is_repeatable {
            return Ok(state);
        }
        let record = match state {
            Parse::Done => {
                let op = self.finish_operation()?;
                self.whole_outcome(op).and_then(|it| self.record(&self.op, it, line_start))
            }
            Parse::InRegion => self.waiting.last().and_then(|waiting| {
                self.record(&waiting.op, self.head_outcome(&waiting.op, waiting.then)?, line_start)
            }),
        };
        if let Some(record) = record {
            if self.records.0.len() == ROOM {
                self.records.0.clear();
            }
            let record = Record { expanded: self.expanded - expanded, ..record };
            self.records.0.insert_unique(record.hash, record, |it| it.hash);
        }
        Ok(Parse::InRegion)
    }

    fn whole_outcome(&self, op: Op) -> Option<Outcome> {
        let (body, view) = (&self.unit.body, self.context.op(&self.unit.body, op));
        let is_plain = body.regions_of(op).len() == 0 && view.nested_body().is_none();
        let new = NewOp::new(body.opcode(op), &[]).flags(body.flags(op)).detail(body.detail(op));
        let new = NewOp { predicate: body.predicate(op), ..new };
        is_plain.then(|| Outcome::Whole { new, results: view.result_types().collect() })
    }

    fn head_outcome(&self, op: &super::Pending, then: ParseFn) -> Option<Outcome> {
        if self.place.region == Region::ROOT || !op.is_all_in_draft() {
            return None;
        }
        let mention = |argument: &Argument| {
            let is_plain = argument.location == Argument::new(argument.name, argument.ty).location;
            self.mention(argument.name, argument.ty).filter(|_| is_plain)
        };
        let arguments = self.log.arguments.iter().map(mention).collect::<Option<_>>()?;
        Some(Outcome::Head { draft: Box::new(op.draft.clone()), arguments, then })
    }

    fn mention(&self, operand: Operand, ty: Type) -> Option<Mention> {
        let position =
            self.outline.names().iter().position(|it| it.offset() == operand.offset())?;
        Some(Mention { position, number: operand.number(), ty })
    }

    fn record(&self, op: &super::Pending, outcome: Outcome, line_start: usize) -> Option<Record> {
        let (draft, logged) = (&op.draft, &self.log.operands);
        if !draft.successors.is_empty() || !logged.iter().map(|it| &it.1).eq(&draft.operands) {
            return None;
        }
        let mention =
            |&(operand, value): &(_, Value)| self.mention(operand, self.unit.body.ty(value));
        let operands: Box<[Mention]> = logged.iter().map(mention).collect::<Option<_>>()?;
        let arguments = match &outcome {
            Outcome::Whole { .. } => &[][..],
            Outcome::Head { arguments, .. } => arguments,
        };
        let is_mentioned =
            |position| operands.iter().chain(arguments).any(|it| it.position == position);
        let (names, results) = (self.outline.names(), &op.result_names);
        let leads = results
            .iter()
            .map(|it| it.0.offset())
            .eq(names.iter().map(|it| it.offset()).take(results.len()));
        (leads && (results.len()..names.len()).all(is_mentioned)).then(|| Record {
            hash: self.outline.hash,
            words: self.outline.words().into(),
            result_counts: results.iter().map(|it| it.1).collect(),
            name_distance: op.start - results.last().map_or(line_start, |it| it.0.end()),
            operands,
            needs_distinct_names: self.log.merges_names,
            attributes: draft.attributes,
            expanded: 0,
            outcome,
        })
    }
}
