//! Reading regions and blocks. An operation whose region is open waits on a stack.

use std::mem::replace;

use foldwright_ir::{Block, Position, Region};

use super::operations::Pending;
use super::values::{Mark, Unit};
use super::{Argument, Parse, ParseFn, Parsed, Parser};
use crate::definition::{Blocks, Traits};
use crate::dialects::OpKind;
use crate::model::{Builder, Draft, Place};

/// How many [`Pending`]s are kept for the next regions to use.
const SPARE_OPS: usize = 32;

/// Where operations are being put.
#[derive(Clone, Copy)]
pub(super) struct Insertion {
    pub region: Region,
    pub default_dialect: &'static str,
}

/// An operation that waits for one of its regions to end.
pub(super) struct Waiting {
    pub op: Box<Pending>,
    pub then: ParseFn,
    outer: Insertion,
    mark: Mark,
}

impl Parser<'_> {
    /// Opens the operation's next region, whose entry block gets these arguments. The caller
    /// returns the result at once, and `then` is called after the region's `}`.
    pub fn region(&mut self, arguments: &[Argument], then: ParseFn) -> Parsed<Parse> {
        if !self.eat("{") {
            return self.error("expected '{' to begin a region");
        }
        self.log.arguments.extend_from_slice(arguments);
        self.open_region(arguments, then).map(|()| Parse::InRegion)
    }

    /// The same, from after the `{`.
    pub(super) fn open_region(&mut self, arguments: &[Argument], then: ParseFn) -> Parsed<()> {
        let info = self.op.draft.kind.info();
        let region = if info.traits.contains(Traits::ISOLATED) {
            if self.op.draft.body.is_some() {
                return self.op_error("requires one region");
            }
            let unit = Unit::new(self.context.new_body(std::mem::take(&mut self.expected_ops)));
            self.outer_units.push(replace(&mut self.unit, unit));
            Region::ROOT
        } else {
            self.unit.body.create_region()
        };
        let default_dialect =
            if self.op.is_generic { self.place.default_dialect } else { info.default_dialect };
        let outer = replace(&mut self.place, Insertion { region, default_dialect });
        let op = replace(&mut self.op, self.spare_ops.pop().unwrap_or_else(Pending::new));
        self.waiting.push(Waiting { op, then, outer, mark: self.unit.mark() });
        if !arguments.is_empty() && self.sees("^") {
            return self.error("invalid block name in region with named arguments");
        }
        for &argument in arguments {
            let entry = self.current_block();
            self.define_argument(entry, argument)?;
        }
        Ok(())
    }

    /// Makes the region that was read last the operation's first.
    pub fn move_last_region_first(&mut self) {
        self.op.regions.rotate_right(1);
    }

    /// How many regions of the operation have been read.
    pub fn regions_read(&self) -> usize {
        self.op.regions.len() + usize::from(self.op.draft.body.is_some())
    }

    /// The last block of the innermost region, which gets one if it has none.
    #[inline]
    pub(super) fn current_block(&mut self) -> Block {
        let (body, region) = (&mut self.unit.body, self.place.region);
        body.last_block(region).unwrap_or_else(|| {
            let block = body.create_block();
            body.place_block(block, region, None);
            block
        })
    }

    /// Reads one operation with all that is nested in it.
    pub(super) fn whole_operation(&mut self) -> Parsed<()> {
        let mut state = self.begin_operation()?;
        loop {
            if matches!(state, Parse::Done) {
                self.finish_operation()?;
                if self.waiting.is_empty() {
                    return Ok(());
                }
            }
            state = match self.peek() {
                b'}' => self.close_region()?,
                b'^' => self.block_label().map(|()| Parse::InRegion)?,
                _ if self.adopt_read_ahead() => Parse::InRegion,
                _ => self.statement()?,
            };
        }
    }

    fn block_label(&mut self) -> Parsed<()> {
        let (offset, block) = (self.at, self.block_name()?);
        if self.unit.body.region_of(block).is_some() {
            return self.error_at(offset, "redefinition of block");
        }
        self.unit.body.place_block(block, self.place.region, None);
        if self.sees("(") {
            self.bracketed("(", ")", |parser| {
                let (name, ty) = (parser.value_name()?, parser.colon_type()?);
                let location = parser.location_or(name.offset())?;
                parser.define_argument(block, Argument { name, ty, location })
            })?;
        }
        self.expect(":")
    }

    fn close_region(&mut self) -> Parsed<Parse> {
        self.expect("}")?;
        let Waiting { op, then, outer, mark } = self.waiting.pop().expect("a region is open");
        let inner = replace(&mut self.op, op);
        if self.spare_ops.len() < SPARE_OPS {
            self.spare_ops.push(inner);
        }
        if !self.op.is_generic {
            self.complete_region();
        }
        self.close_scope(mark)?;
        let region = replace(&mut self.place, outer).region;
        if region == Region::ROOT {
            self.check_all_defined()?;
            let outer_unit = self.outer_units.pop().expect("an isolated operation is in a body");
            let body = replace(&mut self.unit, outer_unit).body;
            self.op.draft.body = Some(self.keep_body(body));
        } else {
            self.op.regions.push(region);
        }
        then(self)
    }

    /// Adds what the custom form may leave out: the terminator, and with it the only block.
    fn complete_region(&mut self) {
        let info = self.op.draft.kind.info();
        if info.terminator.is_none() && !info.traits.contains(Traits::NO_TERMINATOR) {
            return;
        }
        let block = self.current_block();
        let (context, body) = (self.context, &mut self.unit.body);
        let is_ended =
            body.last_op(block).is_some_and(|last| context.op(body, last).has(Traits::TERMINATOR));
        if let Some(kind) = info.terminator.filter(|_| !is_ended) {
            let location = Place::Input(self.op.start).location();
            add_terminator(
                Builder { context, body, position: Position::End(block), location },
                kind,
            );
        }
    }
}

fn add_terminator(mut builder: Builder<'_>, kind: OpKind) {
    let terminator = builder.insert(Draft::new(kind, &[], &[]));
    for (region, &blocks) in builder.body.regions_of(terminator).zip(kind.info().regions) {
        if blocks == Blocks::One {
            builder.add_block(region, &[]);
        }
    }
}
