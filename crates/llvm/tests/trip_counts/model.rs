//! Random narrow loops, each of which can be written as IR and can be run without that IR.

use std::fmt::Write;

use fastrand::Rng;
use foldwright_num::IntPredicate::{self, *};

use crate::uses::{DECLARATIONS, Uses};

/// The width of the parameters and of the counters.
pub const WIDTH: u32 = 4;
const SIZE: i32 = 1 << WIDTH;
pub const PREDICATES: [IntPredicate; 10] = [Eq, Ne, Ult, Ule, Ugt, Uge, Slt, Sle, Sgt, Sge];

/// The values of the two parameters.
pub type Inputs = [i32; 2];

/// The low bits of a number, read with or without sign.
fn read(number: i32, signed: bool) -> i32 {
    let bias = if signed { SIZE / 2 } else { 0 };
    (number + bias).rem_euclid(SIZE) - bias
}

fn holds(predicate: IntPredicate, left: i32, right: i32) -> bool {
    predicate.accepts(read(left, predicate.is_signed()).cmp(&read(right, predicate.is_signed())))
}

#[derive(Clone, Copy)]
enum Operand {
    Constant(i32),
    Parameter(usize),
}

impl Operand {
    fn random(random: &mut Rng, percent_constant: u8) -> Self {
        match random.u8(..100) < percent_constant {
            true if random.bool() => Self::Constant(random.i32(-2..3)),
            true => Self::Constant(random.i32(-SIZE / 2..SIZE / 2)),
            false => Self::Parameter(random.usize(..2)),
        }
    }

    fn text(self) -> String {
        match self {
            Self::Constant(number) => number.to_string(),
            Self::Parameter(index) => format!("%p{index}"),
        }
    }

    fn value(self, inputs: Inputs) -> i32 {
        match self {
            Self::Constant(number) => number,
            Self::Parameter(index) => inputs[index],
        }
    }
}

#[derive(Clone, Copy)]
struct Counter {
    start: Operand,
    stride: Operand,
    subtracts: bool,
    nuw: bool,
    nsw: bool,
}

impl Counter {
    fn random(random: &mut Rng) -> Self {
        let (start, stride) = (Operand::random(random, 50), Operand::random(random, 80));
        Self {
            start,
            stride,
            subtracts: random.bool(),
            nuw: random.u8(..3) == 0,
            nsw: random.bool(),
        }
    }

    /// The next value, unless it is poison.
    fn step(self, value: Option<i32>, inputs: Inputs) -> Option<i32> {
        let (value, sign) = (value?, if self.subtracts { -1 } else { 1 });
        let exact = |signed| read(value, signed) + sign * read(self.stride.value(inputs), signed);
        let wraps = |signed| exact(signed) != read(exact(signed), signed);
        (!(self.nuw && wraps(false) || self.nsw && wraps(true))).then(|| read(exact(false), false))
    }
}

/// A comparison of a counter, which must hold for the loop to go on.
#[derive(Clone, Copy)]
struct Test {
    counter: usize,
    is_after_step: bool,
    predicate: IntPredicate,
    /// If there is none, the other counter.
    bound: Option<Operand>,
    /// Whether both sides are extended first, and if so whether by their signs.
    extension: Option<bool>,
}

impl Test {
    fn random(random: &mut Rng) -> Self {
        Self {
            counter: random.usize(..2),
            is_after_step: random.bool(),
            predicate: PREDICATES[random.usize(..PREDICATES.len())],
            bound: (random.u8(..8) > 0).then(|| Operand::random(random, 30)),
            extension: (random.u8(..4) == 0).then(|| random.bool()),
        }
    }

    fn write(self, text: &mut String, name: &str) {
        let stem = if self.is_after_step { "next" } else { "at" };
        let bound = self.bound.map_or(format!("%at{}", 1 - self.counter), Operand::text);
        let (mut sides, mut width) = ([format!("%{stem}{}", self.counter), bound], WIDTH);
        if let Some(signed) = self.extension {
            let cast = if signed { "sext" } else { "zext" };
            for (index, side) in sides.iter_mut().enumerate() {
                writeln!(text, "  {name}.{index} = {cast} i{WIDTH} {side} to i8").unwrap();
                *side = format!("{name}.{index}");
            }
            width = 8;
        }
        let ([left, right], predicate) = (sides, self.predicate.name());
        writeln!(text, "  {name} = icmp {predicate} i{width} {left}, {right}").unwrap();
    }

    /// The truth, unless it is poison.
    fn run(self, now: [Option<i32>; 2], next: [Option<i32>; 2], inputs: Inputs) -> Option<bool> {
        let left = if self.is_after_step { next[self.counter] } else { now[self.counter] }?;
        let right = self.bound.map_or(now[1 - self.counter], |it| Some(it.value(inputs)))?;
        let is_unsigned = self.extension == Some(false);
        Some(holds(
            if is_unsigned { self.predicate.unsigned() } else { self.predicate },
            left,
            right,
        ))
    }
}

/// How the second test joins the first.
#[derive(Clone, Copy, PartialEq)]
enum Join {
    Ignored,
    OwnExit,
    And,
    Select,
    Or,
}

/// How a run of the function goes.
pub enum Run {
    /// The loop is not entered, or the run is undefined.
    Unconstrained,
    Endless,
    /// The value of the first counter on each trip, where it is not poison.
    Ends(Vec<Option<i32>>),
}

pub struct Model {
    counters: [Counter; 2],
    tests: [Test; 2],
    join: Join,
    guard: Option<(IntPredicate, Operand, Operand)>,
    must_progress: bool,
}

impl Model {
    pub fn random(random: &mut Rng) -> Self {
        let mut counters = [Counter::random(random), Counter::random(random)];
        if random.bool() {
            // Two counters with one recurrence, whose flags must not leak to each other.
            counters[1] = Counter { nuw: counters[1].nuw, nsw: counters[1].nsw, ..counters[0] };
        }
        let joins = [Join::OwnExit, Join::OwnExit, Join::And, Join::Select, Join::Or];
        let predicate = PREDICATES[random.usize(..PREDICATES.len())];
        let guard = (predicate, Operand::random(random, 0), Operand::random(random, 40));
        Self {
            counters,
            tests: [Test::random(random), Test::random(random)],
            join: joins.get(random.usize(..10)).copied().unwrap_or(Join::Ignored),
            guard: random.bool().then_some(guard),
            must_progress: random.u8(..3) == 0,
        }
    }

    /// The function, with `uses` in its loop and after it.
    pub fn text(&self, uses: &Uses) -> String {
        let attribute = if self.must_progress { "mustprogress" } else { "" };
        let mut text =
            format!("define i{WIDTH} @f(i{WIDTH} %p0, i{WIDTH} %p1) {attribute} {{\nentry:\n");
        text += &self.guard.map_or("  br label %head\n".to_owned(), |(predicate, left, right)| {
            let (predicate, left, right) = (predicate.name(), left.text(), right.text());
            format!(
                "  %enters = icmp {predicate} i{WIDTH} {left}, {right}\n  \
                 br i1 %enters, label %head, label %skip\n"
            )
        });
        text += "head:\n";
        for (index, counter) in self.counters.iter().enumerate() {
            let start = counter.start.text();
            writeln!(text, "  %at{index} = phi i{WIDTH} [{start}, %entry], [%next{index}, %latch]")
                .unwrap();
        }
        for (index, counter) in self.counters.iter().enumerate() {
            let words = [
                (!counter.subtracts, "add"),
                (counter.subtracts, "sub"),
                (counter.nuw, "nuw"),
                (counter.nsw, "nsw"),
            ];
            let operation = Vec::from_iter(words.iter().filter(|it| it.0).map(|it| it.1)).join(" ");
            let stride = counter.stride.text();
            writeln!(text, "  %next{index} = {operation} i{WIDTH} %at{index}, {stride}").unwrap();
        }
        text += &uses.in_head;
        self.tests[0].write(&mut text, "%first");
        self.tests[1].write(&mut text, "%second");
        text += match self.join {
            Join::OwnExit => "  br i1 %first, label %latch, label %early\nlatch:\n",
            _ => "  br label %latch\nlatch:\n",
        };
        text += &uses.in_latch;
        let (definition, condition) = match self.join {
            Join::Ignored => ("", "%first"),
            Join::OwnExit => ("", "%second"),
            Join::And => ("  %both = and i1 %first, %second\n", "%both"),
            Join::Select => ("  %both = select i1 %first, i1 %second, i1 false\n", "%both"),
            Join::Or => ("  %either = or i1 %first, %second\n", "%either"),
        };
        let [early, late] = &uses.results;
        format!(
            "{text}{definition}  br i1 {condition}, label %head, label %done
\
             early:
  ret i{WIDTH} {early}
done:
  ret i{WIDTH} {late}
\
             skip:
  ret i{WIDTH} 0
}}
{DECLARATIONS}"
        )
    }

    pub fn run(&self, inputs: Inputs) -> Run {
        if self.guard.is_some_and(|it| !holds(it.0, it.1.value(inputs), it.2.value(inputs))) {
            return Run::Unconstrained;
        }
        let mut now = self.counters.map(|it| Some(read(it.start.value(inputs), false)));
        let mut trips = Vec::new();
        // By then each counter has become poison, or has been through all its values twice.
        for _ in 0..2 * SIZE + 2 {
            trips.push(now[0]);
            let next = [0, 1].map(|index| self.counters[index].step(now[index], inputs));
            let [first, second] = self.tests.map(|test| test.run(now, next, inputs));
            let goes_on = match self.join {
                Join::Ignored => first,
                Join::OwnExit | Join::Select => {
                    first.and_then(|it| if it { second } else { first })
                }
                Join::And => first.zip(second).map(|it| it.0 && it.1),
                Join::Or => first.zip(second).map(|it| it.0 || it.1),
            };
            match goes_on {
                None => return Run::Unconstrained,
                Some(false) => return Run::Ends(trips),
                Some(true) => now = next,
            }
        }
        if self.must_progress { Run::Unconstrained } else { Run::Endless }
    }
}
