//! Makes small functions on narrow integers, with flags, branches, loops and a stack slot.

mod loops;

use std::fmt::Write;

use fastrand::Rng;

const PARAMETERS: [u32; 5] = [4, 4, 8, 8, 1];
const WIDTHS: [u32; 7] = [1, 4, 4, 8, 8, 8, 16];
const PREDICATES: [&str; 12] =
    ["eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge"];

/// A number for each parameter, or `None` for poison.
pub fn inputs(random: &mut Rng) -> Vec<Option<i64>> {
    PARAMETERS.iter().map(|&width| (random.u8(..24) > 0).then(|| number(random, width))).collect()
}

/// Mostly a number at which folds go wrong: a small one, a mask or an extreme.
fn number(random: &mut Rng, width: u32) -> i64 {
    let (bit, sign) = (1 << random.u32(..width), 1 << (width - 1));
    let choices = [0, 1, -1, bit, bit - 1, -bit, sign, sign - 1, random.i64(0..8), random.i64(..)];
    choices[random.usize(..choices.len())] << (64 - width) >> (64 - width)
}

/// The text of a module whose function `@f` takes [`inputs`].
pub fn function(seed: u64) -> String {
    module_of(seed, |writer| match writer.random.u8(..8) {
        0 | 1 => writer.branch(),
        2 => writer.counted_loop(),
        _ => writer.instructions(6),
    })
}

/// As [`function`], but mostly of loops.
pub fn function_of_loops(seed: u64) -> String {
    module_of(seed, |writer| writer.loop_nest(2))
}

fn module_of(seed: u64, write_part: fn(&mut Writer)) -> String {
    let values = PARAMETERS.iter().enumerate().map(|(index, &width)| (format!("%p{index}"), width));
    let random = Rng::with_seed(seed);
    let mut writer = Writer {
        random,
        text: String::new(),
        values: values.collect(),
        block: "entry".into(),
        names: 0,
    };
    for _ in 0..writer.random.usize(1..4) {
        write_part(&mut writer);
    }
    let (result, width) = writer.values.last().cloned().expect("the parameters are values");
    let layout = if seed.is_multiple_of(2) { "e-n8:16:32" } else { "E" };
    format!(
        "target datalayout = \"{layout}\"\ndeclare void @observe(...)\n\
         define i{width} @f(i4 %p0, i4 %p1, i8 %p2, i8 %p3, i1 %p4) {{\nentry:\n\
         %slot = alloca i8\nstore i8 %p3, ptr %slot\n{}ret i{width} {result}\n}}\n",
        writer.text
    )
}

struct Writer {
    random: Rng,
    text: String,
    /// The names and widths of the values that may be used here, the latest last.
    values: Vec<(String, u32)>,
    block: String,
    names: u32,
}

impl Writer {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.random.usize(..choices.len())]
    }

    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn line(&mut self, line: &str) {
        writeln!(self.text, "{line}").unwrap();
    }

    fn define(&mut self, width: u32, instruction: &str) -> String {
        let name = self.fresh("%v");
        self.line(&format!("{name} = {instruction}"));
        self.values.push((name.clone(), width));
        name
    }

    fn start(&mut self, block: &str) {
        self.line(&format!("{block}:"));
        self.block = block.into();
    }

    /// Mostly a recent value, so that expressions grow deep.
    fn value(&mut self, width: u32) -> String {
        let mut found = self.values.iter().rev().filter(|value| value.1 == width);
        let chosen = found.nth(self.random.usize(..4).min(self.random.usize(..4)));
        chosen.map_or_else(|| number(&mut self.random, width).to_string(), |value| value.0.clone())
    }

    fn operand(&mut self, width: u32) -> String {
        if self.random.bool() {
            number(&mut self.random, width).to_string()
        } else {
            self.value(width)
        }
    }

    fn flags(&mut self, allowed: &[&str]) -> String {
        allowed.iter().filter(|_| self.random.u8(..4) == 0).map(|flag| format!(" {flag}")).collect()
    }

    fn recent_width(&mut self) -> u32 {
        self.values[self.values.len() - 1 - self.random.usize(..2)].1
    }

    fn instructions(&mut self, most: usize) {
        for _ in 0..self.random.usize(most / 2..=most) {
            let width = self.recent_width();
            match self.random.u8(..32) {
                0..12 => self.arithmetic(width),
                12..17 => drop(self.comparison()),
                17..21 => self.cast(width),
                21..25 => self.select(),
                25..28 => self.intrinsic(width),
                _ => self.other(width),
            }
        }
    }

    fn arithmetic(&mut self, width: u32) {
        let (opcode, allowed): (&str, &[&str]) = match self.random.u8(..16) {
            0..5 => (self.pick(&["add", "add", "sub", "mul"]), &["nuw", "nsw"]),
            5..9 => (self.pick(&["and", "and", "xor"]), &[]),
            9..11 => ("or", &["disjoint"]),
            11 => ("shl", &["nuw", "nsw"]),
            12..15 => (self.pick(&["lshr", "ashr", "lshr", "ashr", "udiv", "sdiv"]), &["exact"]),
            _ => (self.pick(&["urem", "srem"]), &[]),
        };
        let (flags, mut left, mut right) =
            (self.flags(allowed), self.value(width), self.operand(width));
        if opcode.contains("sh") && !right.starts_with('%') {
            right = self.random.u32(..width).to_string();
        } else if self.random.u8(..6) == 0 {
            std::mem::swap(&mut left, &mut right);
        }
        self.define(width, &format!("{opcode}{flags} i{width} {left}, {right}"));
    }

    fn comparison(&mut self) -> String {
        let width = if self.recent_width() == 1 { self.pick(&WIDTHS) } else { self.recent_width() };
        let flags = if self.random.u8(..10) == 0 { " samesign" } else { "" };
        let (predicate, left, right) =
            (self.pick(&PREDICATES), self.value(width), self.operand(width));
        self.define(1, &format!("icmp{flags} {predicate} i{width} {left}, {right}"))
    }

    fn condition(&mut self) -> String {
        if self.random.bool() { self.comparison() } else { self.value(1) }
    }

    fn cast(&mut self, from: u32) {
        let to = self.pick(&WIDTHS);
        let opcode = match to.cmp(&from) {
            std::cmp::Ordering::Less => format!("trunc{}", self.flags(&["nuw", "nsw"])),
            std::cmp::Ordering::Equal => return,
            _ if self.random.bool() => "sext".into(),
            _ => format!("zext{}", self.flags(&["nneg"])),
        };
        let source = self.value(from);
        self.define(to, &format!("{opcode} i{from} {source} to i{to}"));
    }

    fn select(&mut self) {
        let (width, condition) = (self.recent_width(), self.condition());
        let (if_true, if_false) = (self.operand(width), self.operand(width));
        self.define(
            width,
            &format!("select i1 {condition}, i{width} {if_true}, i{width} {if_false}"),
        );
    }

    fn intrinsic(&mut self, width: u32) {
        let first = format!("i{width} {}", self.value(width));
        let [second, third] = [(); 2].map(|()| format!("i{width} {}", self.operand(width)));
        let (name, arguments) = match self.random.u8(..8) {
            0..3 => (self.pick(&["umin", "umax", "smin", "smax"]), format!("{first}, {second}")),
            3 => (
                self.pick(&["uadd.sat", "usub.sat", "sadd.sat", "ssub.sat"]),
                format!("{first}, {second}"),
            ),
            4 => {
                (self.pick(&["abs", "ctlz", "cttz"]), format!("{first}, i1 {}", self.random.bool()))
            }
            5 => (self.pick(&["ctpop", "bitreverse"]), first),
            6 => (self.pick(&["fshl", "fshr"]), format!("{first}, {second}, {third}")),
            _ => {
                let name = self.pick(&["uadd", "sadd", "usub", "ssub", "umul", "smul"]);
                let (pair, ty, half) =
                    (self.fresh("%pair"), format!("{{i{width}, i1}}"), self.random.usize(..2));
                self.line(&format!(
                    "{pair} = call {ty} @llvm.{name}.with.overflow.i{width}({first}, {second})"
                ));
                self.define([width, 1][half], &format!("extractvalue {ty} {pair}, {half}"));
                return;
            }
        };
        self.define(width, &format!("call i{width} @llvm.{name}.i{width}({arguments})"));
    }

    fn other(&mut self, width: u32) {
        let (value, byte, condition) = (self.value(width), self.value(8), self.value(1));
        match self.random.u8(..10) {
            0..3 => drop(self.define(width, &format!("freeze i{width} {value}"))),
            3..6 => self.line(&format!("call void (...) @observe(i{width} {value})")),
            6 => self.line(&format!("call void @llvm.assume(i1 {condition})")),
            7 | 8 => self.line(&format!("store i8 {byte}, ptr %slot")),
            _ => drop(self.define(8, "load i8, ptr %slot")),
        }
    }

    /// Two or three arms, of which one may be empty, that meet in a phi.
    fn branch(&mut self) {
        let (width, join) = (self.pick(&WIDTHS), self.fresh("join"));
        let mut arms: Vec<String> =
            (0..self.random.usize(2..4)).map(|_| self.fresh("arm")).collect();
        let mut incoming = Vec::new();
        if self.random.u8(..3) == 0 {
            incoming.push(format!("[{}, %{}]", self.operand(width), self.block));
            let direct = self.random.usize(..arms.len());
            arms[direct].clone_from(&join);
        }
        let terminator = match arms.as_slice() {
            [if_true, if_false] => {
                format!("br i1 {}, label %{if_true}, label %{if_false}", self.condition())
            }
            _ => {
                let (key, first) = (self.value(4), self.random.i8(-8..6));
                let second = first + self.random.i8(1..3);
                let cases =
                    format!("i4 {first}, label %{} i4 {second}, label %{}", arms[1], arms[2]);
                format!("switch i4 {key}, label %{} [{cases}]", arms[0])
            }
        };
        self.line(&terminator);
        let visible = self.values.len();
        for arm in arms.iter().filter(|&arm| *arm != join) {
            self.start(arm);
            let most = self.random.usize(..4);
            self.instructions(most);
            incoming.push(format!("[{}, %{arm}]", self.operand(width)));
            self.line(&format!("br label %{join}"));
            self.values.truncate(visible);
        }
        self.start(&join);
        self.define(width, &format!("phi i{width} {}", incoming.join(", ")));
        self.instructions(3);
    }

    /// Three trips of a body that carries one value round.
    fn counted_loop(&mut self) {
        let (width, before) = (self.recent_width(), self.block.clone());
        let [header, exit, counter, carried, more] =
            ["loop", "exit", "%count", "%carried", "%more"].map(|stem| self.fresh(stem));
        let start = self.operand(width);
        self.line(&format!("br label %{header}"));
        self.start(&header);
        let trips = self.define(4, &format!("phi i4 [0, %{before}], [{counter}, %{header}]"));
        self.define(width, &format!("phi i{width} [{start}, %{before}], [{carried}, %{header}]"));
        self.instructions(4);
        let last = self.value(width);
        self.line(&format!("{carried} = bitcast i{width} {last} to i{width}"));
        self.line(&format!("{counter} = add i4 {trips}, 1\n{more} = icmp ult i4 {counter}, 3"));
        self.line(&format!("br i1 {more}, label %{header}, label %{exit}"));
        self.start(&exit);
    }
}
