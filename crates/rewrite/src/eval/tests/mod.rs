//! Tests of the evaluator, written as lines of `opcode flags operands -> result`.

mod classes;
mod float;
mod integer;
mod undef;
mod vector;

use foldwright_num::{Float, FloatKind, FloatPredicate, Int, IntPredicate};

use super::*;

/// Reads `i8` or an MLIR float type.
fn lane_type(text: &str) -> LaneType {
    match FloatKind::from_mlir_name(text.as_bytes()) {
        Some(kind) => LaneType::Float(kind),
        None => LaneType::Int(text[1..].parse().unwrap()),
    }
}

/// Reads a value of the type `usual`, unless the text names its own, as in `3:i16`.
fn lane(text: &str, usual: LaneType) -> Lane {
    let (text, of_type) =
        text.split_once(':').map_or((text, usual), |(text, own)| (text, lane_type(own)));
    match (text, of_type) {
        ("poison", _) => Lane::Poison,
        ("undef", _) => Lane::Undef,
        _ if let Some(digits) = text.strip_prefix("0x") => {
            Lane::from_bits(of_type, Int::parse_hex(of_type.bits(), digits.as_bytes()).unwrap())
        }
        (_, LaneType::Int(width)) => Lane::Int(Int::parse_decimal(width, text.as_bytes()).unwrap()),
        ("nan", LaneType::Float(kind)) => Lane::Float(Float::nan(kind)),
        ("inf" | "-inf", LaneType::Float(kind)) => {
            Lane::Float(Float::infinity(kind, text != "inf"))
        }
        (_, LaneType::Float(kind)) => {
            Lane::Float(Float::parse_decimal(kind, text.as_bytes()).unwrap())
        }
    }
}

fn lanes(text: &str, usual: LaneType) -> Vec<Lane> {
    text.split_whitespace().map(|text| lane(text, usual)).collect()
}

/// Reads an opcode, any flags and predicate, and the result's type.
fn operation(text: &str) -> Operation {
    let words: Vec<&str> = text.split_whitespace().collect();
    let [name, modifiers @ .., result] = &words[..] else { panic!("no type in `{text}`") };
    let mut operation = Operation::new(Opcode::named(name).unwrap(), lane_type(result));
    for word in modifiers {
        match (Flags::named(word), operation.opcode) {
            (Some(flag), _) => operation.flags |= flag,
            (None, Opcode::ICmp) => {
                operation.predicate = IntPredicate::from_name(word.as_bytes()).map(Predicate::Int)
            }
            (None, _) => {
                operation.predicate =
                    FloatPredicate::from_name(word.as_bytes()).map(Predicate::Float)
            }
        }
    }
    operation
}

/// Checks lines such as `add nsw i8 | 1 2 | 3 4 -> 4 6`, with one `|` before each operand.
/// A pair's results follow one another.
fn check_in(mode: Mode, environment: &FloatEnvironment, table: &str) {
    for line in table.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (question, answer) = line.split_once(" -> ").unwrap();
        let mut parts = question.split('|');
        let operation = operation(parts.next().unwrap());
        let operands: Vec<Vec<Lane>> = parts.map(|text| lanes(text, operation.result)).collect();
        let operands: Vec<&[Lane]> = operands.iter().map(Vec::as_slice).collect();
        let outcome = if operation.opcode.gives_pair() {
            evaluate_pair_lanes(mode, environment, &operation, &operands)
                .map(|(first, second)| [first, second].concat())
        } else {
            evaluate_lanes(mode, environment, &operation, &operands)
        };
        let expected = match answer {
            "undefined" => Outcome::UndefinedBehaviour,
            "declined" => Outcome::Declined,
            _ => Outcome::Value(lanes(answer, operation.result)),
        };
        assert_eq!(outcome, expected, "in {mode:?} mode: {line}");
    }
}

fn check(mode: Mode, table: &str) {
    check_in(mode, &FloatEnvironment::default(), table);
}

fn check_both_modes(table: &str) {
    check(Mode::Replace, table);
    check(Mode::Exact, table);
}

/// Checks that the lines hold in `Replace` mode, and that `Exact` mode declines each.
fn check_replace_only(environment: &FloatEnvironment, table: &str) {
    check_in(Mode::Replace, environment, table);
    for (question, _) in table.lines().filter_map(|line| line.split_once(" -> ")) {
        check_in(Mode::Exact, environment, &format!("{question} -> declined"));
    }
}
