//! Random uses of a loop's counters, for the loop passes to simplify.

use std::fmt::Write;

use fastrand::Rng;

use crate::model::{PREDICATES, WIDTH};

pub const DECLARATIONS: &str = r#"
declare void @see1(i1) nounwind willreturn
declare void @see4(i4) nounwind willreturn
declare void @see8(i8) nounwind willreturn
"#;
/// Makes the counters' type legal, and one twice as wide.
pub const LAYOUT: &str = "target datalayout = \"n4:8\"\n";

const ARITHMETIC: &[&str] = &[
    "add",
    "add nsw",
    "add nuw",
    "sub",
    "sub nsw",
    "sub nuw",
    "mul",
    "mul nsw",
    "mul nuw",
    "or disjoint",
    "shl nsw",
    "shl",
    "lshr",
    "and",
    "udiv",
    "sdiv",
    "urem",
    "srem",
];
const INTRINSICS: &[&str] = &["uadd.sat", "sadd.sat", "usub.sat", "ssub.sat", "smax", "umin"];

pub struct Uses {
    /// The instructions before the first test, and those after it.
    pub in_head: String,
    pub in_latch: String,
    /// What is returned from the first exit, and from the second.
    pub results: [String; 2],
}

impl Uses {
    pub fn none() -> Self {
        Self {
            in_head: String::new(),
            in_latch: String::new(),
            results: ["0", "0"].map(Into::into),
        }
    }

    pub fn random(random: &mut Rng) -> Self {
        let values = ["%at0", "%at1", "%next0", "%next1"].map(String::from).to_vec();
        let mut writer = Writer { is_watched: random.u8(..3) > 0, random, values, count: 0 };
        let (in_head, early) = (writer.instructions(), writer.result());
        let (in_latch, late) = (writer.instructions(), writer.result());
        Self { in_head, in_latch, results: [early, late] }
    }
}

struct Writer<'r> {
    random: &'r mut Rng,
    /// The narrow values that have been defined so far.
    values: Vec<String>,
    count: usize,
    /// Whether the loop shows what it computes. If not, it has no effect.
    is_watched: bool,
}

impl Writer<'_> {
    fn value(&mut self) -> String {
        self.random.choice(&self.values).unwrap().clone()
    }

    fn result(&mut self) -> String {
        if self.random.u8(..3) == 0 { self.random.u8(..4).to_string() } else { self.value() }
    }

    fn operand(&mut self) -> String {
        match self.random.u8(..4) {
            0 => self.value(),
            1 => format!("%p{}", self.random.u8(..2)),
            _ => self.random.i32(-2..5).to_string(),
        }
    }

    fn instructions(&mut self) -> String {
        let mut text = String::new();
        for _ in 0..self.random.u8(..4) {
            let (name, (definition, width)) = (format!("%use{}", self.count), self.definition());
            self.count += 1;
            writeln!(text, "  {name} = {definition}").unwrap();
            if self.is_watched && (width != WIDTH || self.random.bool()) {
                writeln!(text, "  call void @see{width}(i{width} {name})").unwrap();
            }
            self.values.extend((width == WIDTH).then_some(name));
        }
        text
    }

    /// An instruction, and the width of its result.
    fn definition(&mut self) -> (String, u32) {
        let mut sides = [self.value(), self.operand()];
        let (kind, [counter, _]) = (self.random.u8(..10), sides.clone());
        sides.rotate_left(usize::from(self.random.u8(..4) == 0));
        let [left, right] = sides;
        match kind {
            0..4 => {
                let operation = self.random.choice(ARITHMETIC).unwrap();
                (format!("{operation} i{WIDTH} {left}, {right}"), WIDTH)
            }
            4..7 => {
                let cast = self.random.choice(["sext", "zext", "zext nneg"]).unwrap();
                (format!("{cast} i{WIDTH} {counter} to i8"), 8)
            }
            7..9 => {
                let predicate = self.random.choice(PREDICATES).unwrap().name();
                (format!("icmp {predicate} i{WIDTH} {left}, {right}"), 1)
            }
            _ => {
                let name = self.random.choice(INTRINSICS).unwrap();
                (format!("call i{WIDTH} @llvm.{name}(i{WIDTH} {left}, i{WIDTH} {right})"), WIDTH)
            }
        }
    }
}
