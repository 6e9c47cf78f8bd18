//! Reading functions on other threads, ahead of the main parser.
//!
//! Each line that looks like the start of a function is read as one, from text that stops at the
//! next such line. The main parser takes a result only if it arrives at that very offset, and reads
//! the text itself where the guess failed, so errors and output do not depend on the guesses.

use std::borrow::Cow;

use foldwright_ir::{Body, BodyId, Location};
use foldwright_rewrite::parallel::map_with_state;
use memchr::memmem;
use smallvec::SmallVec;

use super::Parser;
use crate::model::Draft;

/// Shorter text is read sooner than threads start.
const PARALLEL_BYTES: usize = 64 << 10;
/// Few operations take less text, so a function of many empty lines reserves little.
const LEAST_BYTES_PER_OP: usize = 16;

/// A function that has been read.
pub(super) struct ReadAhead {
    start: usize,
    end: usize,
    draft: Draft,
    location: Option<Location>,
    bodies: SmallVec<[(BodyId, Box<Body>); 1]>,
    has_forward_locations: bool,
    expanded: usize,
}

impl Parser<'_> {
    /// Reads the functions from here on. The aliases that they use must have been read.
    pub(super) fn read_ahead(&mut self) {
        if self.source.len() < PARALLEL_BYTES {
            return;
        }
        let mut starts = self.function_starts();
        starts.push(self.source.len());
        let (source, context, options, next_body) =
            (self.source, self.context, self.options, self.next_body);
        let aliases = &*self.aliases;
        let worker = || Parser::new(source, context, options, next_body, Cow::Borrowed(aliases));
        let read = |parser: &mut Parser<'_>, span: &&[usize]| {
            let found = parser.read_function(span[0], span[1]);
            if found.is_none() {
                parser.reset();
            }
            found.map(Box::new)
        };
        let (functions, _) = map_with_state(&Vec::from_iter(starts.windows(2)), worker, read);
        self.ahead = functions.into_iter().flatten().collect();
        self.ahead.reverse();
    }

    /// The offsets of the function names that start a line of the outermost module.
    fn function_starts(&self) -> Vec<usize> {
        let rest = &self.source[self.at..];
        let start_of = |dot: usize| {
            let before = rest[..dot].strip_suffix(b"func").or(rest[..dot].strip_suffix(b"llvm"))?;
            let before = before.strip_suffix(b"\"").unwrap_or(before);
            let starts_line =
                before.is_empty() || before.ends_with(b"\n") || before.ends_with(b"\n  ");
            starts_line.then_some(self.at + before.len())
        };
        memmem::find_iter(rest, b".func").filter_map(start_of).collect()
    }

    fn read_function(&mut self, start: usize, limit: usize) -> Option<ReadAhead> {
        let whole = self.source;
        // The line that closes a region stands for the terminator that is left out.
        let lines = memchr::memchr_iter(b'\n', &whole[start..limit]).count();
        self.expected_ops = (lines + lines / 16).min((limit - start) / LEAST_BYTES_PER_OP);
        (self.source, self.at) = (&whole[..limit], start);
        let outcome = self.whole_operation();
        self.source = whole;
        outcome.ok()?;
        let (body, draft) = (&self.unit.body, &self.op.draft);
        // These would tie the function to the text around it.
        let is_alone =
            draft.operands.is_empty() && draft.successors.is_empty() && self.distinct.is_empty();
        let op = body.last_op(body.entry()).filter(|_| is_alone && draft.body.is_some())?;
        Some(ReadAhead {
            start,
            end: self.at,
            draft: draft.clone(),
            location: body.location(op),
            bodies: self.bodies.drain(..).collect(),
            has_forward_locations: self.has_forward_locations,
            expanded: std::mem::take(&mut self.expanded),
        })
    }

    fn reset(&mut self) {
        let aliases = std::mem::take(&mut self.aliases);
        *self = Parser::new(self.source, self.context, self.options, self.next_body, aliases);
    }

    /// Takes the function that starts here, if it has been read.
    #[inline]
    pub(super) fn adopt_read_ahead(&mut self) -> bool {
        while let Some(function) = self.ahead.pop_if(|next| next.start <= self.at) {
            if function.start == self.at {
                let op =
                    self.context.create(&mut self.unit.body, &function.draft, function.location);
                self.append(op);
                self.bodies.extend(function.bodies);
                self.has_forward_locations |= function.has_forward_locations;
                self.expanded = self.expanded.saturating_add(function.expanded);
                self.seek(function.end);
                return true;
            }
        }
        false
    }
}
