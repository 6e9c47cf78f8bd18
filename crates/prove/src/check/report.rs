//! Words a counterexample to a pair of functions.

use std::fmt::Write;

use foldwright_ir::Type;
use foldwright_num::Int;
use foldwright_rewrite::eval::LaneType;
use rustc_hash::{FxHashMap, FxHashSet};

use super::comparison::Comparison;
use super::pointer::{FIRST_LOCAL, OBJECT_BITS};
use crate::semantics::{Lane, value_text};
use crate::smt::{Sort, Term};

/// How far the probe is into its object.
fn probe_offset<'t>(comparison: &Comparison<'_, 't, '_>) -> Term<'t> {
    let world = comparison.source.world;
    world.probe.address
        - world.unknown("base", &[world.probe.object], Sort::Bits(world.pointer_bits))
}

/// The terms whose values a counterexample shows.
pub(super) fn watched<'t>(comparison: &Comparison<'_, 't, '_>) -> Vec<Term<'t>> {
    let world = comparison.source.world;
    let inputs = world.arguments.iter().flatten();
    let compared = comparison.failures.iter().flat_map(|it| &it.pairs).flat_map(|it| it.lanes);
    let lanes = inputs.clone().map(|it| it.lane).chain(compared);
    let mut terms: Vec<_> = lanes.flat_map(|it| [it.bits, it.poison]).collect();
    terms.extend(inputs.map(|it| it.is_undef));
    terms.extend(comparison.failures.iter().map(|it| it.when));
    terms.extend(comparison.caveats().map(|it| it.0));
    terms.extend([world.probe.object, probe_offset(comparison)]);
    let mut seen = FxHashSet::default();
    terms.retain(|&it| it.value().is_none() && seen.insert(it));
    terms
}

pub(super) struct Case<'c, 'w, 't, 'm> {
    comparison: &'c Comparison<'w, 't, 'm>,
    values: FxHashMap<Term<'t>, Int>,
}

impl<'c, 'w, 't, 'm> Case<'c, 'w, 't, 'm> {
    pub fn new(
        comparison: &'c Comparison<'w, 't, 'm>,
        watched: &[Term<'t>],
        values: Vec<Int>,
    ) -> Self {
        Self { comparison, values: watched.iter().copied().zip(values).collect() }
    }

    fn value(&self, term: Term<'t>) -> Int {
        term.value().unwrap_or_else(|| self.values[&term].clone())
    }

    fn holds(&self, truth: Term<'t>) -> bool {
        self.value(truth).is_one()
    }

    /// Why this case is no counterexample.
    pub fn doubt(&self) -> Option<String> {
        self.comparison.caveats().find(|it| self.holds(it.0)).map(|it| it.1)
    }

    fn object(&self, number: &Int) -> String {
        let number = number.low_u64() as usize;
        match self.comparison.source.world.globals.get(number.wrapping_sub(1)) {
            Some(global) => format!("@{}", String::from_utf8_lossy(&global.name)),
            None if number == 0 => "no object".into(),
            None if number >= FIRST_LOCAL => format!("local object {}", number - FIRST_LOCAL),
            None => format!("object {number}"),
        }
    }

    fn lane(&self, lane: Lane<'t>, ty: Type) -> String {
        let (bits, width) = (self.value(lane.bits), self.comparison.source.world.pointer_bits);
        if self.holds(lane.poison) {
            "poison".into()
        } else if !ty.is_pointer() {
            value_text(&bits, ty.float_kind().map_or(LaneType::Int(bits.width()), LaneType::Float))
        } else if bits.extract(0, width + OBJECT_BITS).is_zero() {
            "ptr null".into()
        } else {
            let object = self.object(&bits.extract(width, OBJECT_BITS));
            format!("ptr {:#x} (of {object})", bits.extract(0, width).low_u64())
        }
    }

    /// A line for each argument, and lines for the first failure.
    pub fn describe(&self) -> String {
        let (run, mut text) = (&self.comparison.source, String::new());
        let list = |lanes: Vec<String>| match &lanes[..] {
            [only] => only.clone(),
            _ => format!("<{}>", lanes.join(", ")),
        };
        let mut unnamed = 0..;
        for (&parameter, inputs) in
            run.body.arguments(run.body.entry()).iter().zip(&run.world.arguments)
        {
            let name = match run.body.name(parameter) {
                Some(name) => String::from_utf8_lossy(name).into_owned(),
                None => unnamed.next().unwrap_or(0).to_string(),
            };
            let lanes = inputs.iter().map(|it| {
                match self.holds(it.is_undef) && !self.holds(it.lane.poison) {
                    true => "undef".into(),
                    false => self.lane(it.lane, it.ty),
                }
            });
            let _ = writeln!(text, "  %{name} = {}", list(lanes.collect()));
        }
        let Some(failure) = self.comparison.failures.iter().find(|it| self.holds(it.when)) else {
            return text;
        };
        text += &format!("  {}", failure.what);
        if failure.is_in_memory {
            let object = self.object(&self.value(run.world.probe.object));
            let _ = write!(
                text,
                " at byte {} of {object}",
                self.value(probe_offset(self.comparison)).low_u64()
            );
        }
        text.push('\n');
        for (side, name) in
            ["source", "target"].into_iter().enumerate().filter(|_| !failure.pairs.is_empty())
        {
            let lanes = failure.pairs.iter().map(|it| self.lane(it.lanes[side], it.ty));
            let _ = writeln!(text, "  the {name} has {}", list(lanes.collect()));
        }
        text
    }
}
