//! Reading locations.

use foldwright_ir::{Body, Location, Region};

use super::nested::{Goal, Step, need_attr};
use super::{Parsed, Parser};
use crate::model::{Attr, AttrData, LocationData, Place};
use crate::text::item::Item;

impl Parser<'_> {
    /// Reads `loc(...)` if it comes next; otherwise the location is `offset`.
    #[inline]
    pub fn location_or(&mut self, offset: usize) -> Parsed<Option<Location>> {
        let place = if self.eat("loc") {
            Place::Stated(self.trailing_location()?)
        } else {
            Place::Input(offset)
        };
        Ok(place.location())
    }

    /// Reads `(...)`, which here alone may hold an alias that is defined further on.
    fn trailing_location(&mut self) -> Parsed<Attr> {
        let opening = self.at;
        self.expect("(")?;
        let offset = self.at;
        if self.sees("#") && !self.sigil_name()?.contains(&b'.') {
            let name = &self.source[offset..self.at];
            if !self.aliases.contains_key(name) {
                self.seek(self.at);
                self.expect(")")?;
                self.has_forward_locations = true;
                let forward = LocationData::Forward { alias: self.context.symbol(name), offset };
                return Ok(self.context.make_attr(AttrData::Location(forward)));
            }
        }
        self.at = opening;
        let step = self.begin_parenthesized_location()?;
        Ok(self.complete(step)?.into_attr())
    }

    pub(super) fn is_location(&self, attr: Attr) -> bool {
        matches!(self.context.attr_data(attr), AttrData::Location(_))
    }

    pub(super) fn begin_parenthesized_location(&mut self) -> Parsed<Step> {
        self.expect("(")?;
        need_attr(Goal::Location, |parser, location| parser.expect(")").map(|()| location.into()))
    }

    fn made_location(&self, data: LocationData) -> Parsed<Step> {
        self.made_attr(AttrData::Location(data))
    }

    pub(super) fn begin_location(&mut self) -> Parsed<Step> {
        let offset = self.at;
        match self.word() {
            b"unknown" => self.made_location(LocationData::Unknown),
            b"callsite" => self.begin_call_site(),
            b"fused" if self.eat("<") => need_attr(Goal::Attribute, |parser, metadata| {
                parser.expect(">")?;
                parser.begin_fused(Some(metadata))
            }),
            b"fused" => self.begin_fused(None),
            b"" if self.sees("\"") => self.begin_file_or_name(),
            b"" if self.sees("#") => need_attr(Goal::Attribute, move |parser, attr| {
                if parser.is_location(attr) {
                    Ok(attr.into())
                } else {
                    parser.error_at(offset, "expected location attribute")
                }
            }),
            _ => self.error_at(offset, "expected location instance"),
        }
    }

    fn begin_call_site(&mut self) -> Parsed<Step> {
        self.expect("(")?;
        need_attr(Goal::Location, |parser, callee| {
            parser.expect("at")?;
            need_attr(Goal::Location, move |parser, caller| {
                parser.expect(")")?;
                parser.made_location(LocationData::CallSite { callee, caller })
            })
        })
    }

    fn begin_fused(&mut self, metadata: Option<Attr>) -> Parsed<Step> {
        self.expect("[")?;
        self.need_attrs(Goal::Location, "]", move |parser, parts| {
            let context = parser.context;
            let fused = context.fused_location(&parts, metadata);
            if let AttrData::Location(LocationData::Fused { parts: all, .. }) =
                context.attr_data(fused)
            {
                // The parts of an inner fusion are copied.
                parser
                    .spend(size_of::<Attr>() * all.len().saturating_sub(parts.len()), parser.at)?;
            }
            Ok(fused.into())
        })
    }

    fn begin_file_or_name(&mut self) -> Parsed<Step> {
        let name = self.context.symbol(&self.string()?);
        if self.eat("(") {
            return need_attr(Goal::Location, move |parser, child| {
                parser.expect(")")?;
                parser.made_location(LocationData::Name { name, child })
            });
        }
        if !self.eat(":") {
            let child = self.context.unknown_location();
            return self.made_location(LocationData::Name { name, child });
        }
        let line = self.integer()?;
        let has_column = self.eat(":");
        let start = (line, if has_column { self.integer()? } else { 0 });
        let mut end = start;
        if has_column && self.eat("to") {
            if !self.sees(":") {
                end.0 = self.integer()?;
            }
            self.expect(":")?;
            end.1 = self.integer()?;
        }
        self.made_location(LocationData::File { file: name, start, end })
    }

    /// Puts its alias's location in the place of each forward one.
    pub(super) fn resolve_forward_locations(&mut self, body: &mut Body) -> Parsed<()> {
        let ops: Vec<_> = body.walk(Region::ROOT).collect();
        let regions = ops.iter().flat_map(|&op| body.regions_of(op)).chain([Region::ROOT]);
        let blocks = regions.flat_map(|region| body.region_blocks(region));
        for argument in blocks.flat_map(|block| body.arguments(block)).copied().collect::<Vec<_>>()
        {
            body.set_argument_location(argument, self.resolved(body.argument_location(argument))?);
        }
        for op in ops {
            body.set_location(op, self.resolved(body.location(op))?);
        }
        Ok(())
    }

    fn resolved(&mut self, location: Option<Location>) -> Parsed<Option<Location>> {
        let Some(Place::Stated(attr)) = location.map(Place::of) else { return Ok(location) };
        let &AttrData::Location(LocationData::Forward { alias, offset }) =
            self.context.attr_data(attr)
        else {
            return Ok(location);
        };
        let item = self.use_alias(self.context.text(alias));
        self.check_expansion(offset)?;
        match item {
            Some(Item::Attr(attr)) if self.is_location(attr) => Ok(Place::Stated(attr).location()),
            Some(_) => self.error_at(offset, "expected location, but found another attribute"),
            None => self.error_at(offset, "operation location alias was never defined"),
        }
    }
}
