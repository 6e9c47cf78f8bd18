//! Results on `undef` operands against every choice of their values.

use std::collections::HashSet;

use super::*;

/// Every list that has one item from each of `options`.
fn product(options: &[Vec<Lane>]) -> Vec<Vec<Lane>> {
    options.iter().fold(vec![Vec::new()], |lists, items| {
        let extend = |list: &Vec<Lane>| {
            Vec::from_iter(
                items.iter().map(|item| [&list[..], std::slice::from_ref(item)].concat()),
            )
        };
        lists.iter().flat_map(extend).collect()
    })
}

fn every_value(lane_type: LaneType) -> Vec<Lane> {
    let width = lane_type.bits();
    (0..1 << width).map(|bits| Lane::from_bits(lane_type, Int::new(width, bits))).collect()
}

/// A pair comes back as its two lanes.
fn run(operation: &Operation, operands: &[Lane]) -> Outcome<Vec<Lane>> {
    let environment = FloatEnvironment::default();
    if operation.opcode.gives_pair() {
        evaluate_pair(Mode::Replace, &environment, operation, operands)
            .map(|(first, second)| vec![first, second])
    } else {
        evaluate_lane(Mode::Replace, &environment, operation, operands).map(|lane| vec![lane])
    }
}

fn check_refinement(operation: &Operation, types: &[LaneType]) {
    let with_undef = |&lane_type: &LaneType| [every_value(lane_type), vec![Lane::Undef]].concat();
    let mut inputs = product(&Vec::from_iter(types.iter().map(with_undef)));
    inputs.retain(|operands| operands.contains(&Lane::Undef));
    for operands in inputs {
        let choices = operands.iter().zip(types).map(|(operand, &lane_type)| match operand {
            Lane::Undef => every_value(lane_type),
            defined => vec![defined.clone()],
        });
        let outcomes =
            product(&Vec::from_iter(choices)).into_iter().map(|chosen| run(operation, &chosen));
        let Outcome::<HashSet<Vec<Lane>>>::Value(possible) = outcomes.collect() else { continue };
        let is_legal = match run(operation, &operands) {
            Outcome::Value(_) if possible.contains(&vec![Lane::Poison]) => true,
            Outcome::Value(result) if result == [Lane::Undef] => {
                possible.len() == 1 << operation.result.bits()
            }
            Outcome::Value(result) => possible.contains(&result),
            Outcome::UndefinedBehaviour | Outcome::Declined => false,
        };
        assert!(is_legal, "{operation:?} of {operands:?}");
    }
}

#[test]
fn integer_results_are_legal() {
    let names = "add sub mul udiv sdiv urem srem ceil_udiv ceil_sdiv floor_sdiv shl lshr ashr and or xor \
        umin umax smin smax uadd_sat sadd_sat usub_sat ssub_sat ushl_sat sshl_sat ucmp scmp fshl fshr \
        ctpop bitreverse freeze uadd_with_overflow sadd_with_overflow usub_with_overflow \
        ssub_with_overflow umul_with_overflow smul_with_overflow umul_extended smul_extended";
    for opcode in names.split_whitespace().map(|name| Opcode::named(name).unwrap()) {
        for lane_type in [2, 3].map(LaneType::Int) {
            for flags in opcode.allowed_flags().iter().chain([Flags::empty()]) {
                let operation = Operation { flags, ..Operation::new(opcode, lane_type) };
                check_refinement(&operation, &vec![lane_type; opcode.arity().unwrap()]);
            }
        }
    }
    let (bit, narrow) = (LaneType::Int(1), LaneType::Int(3));
    for predicate in IntPredicate::ALL {
        check_refinement(&operation(&format!("icmp {} i1", predicate.name())), &[narrow; 2]);
    }
    for text in ["abs i3", "ctlz i3", "cttz i3"] {
        check_refinement(&operation(text), &[narrow, bit]);
    }
    for text in ["zext i5", "sext i5", "trunc i2", "sitofp f16"] {
        check_refinement(&operation(text), &[narrow]);
    }
    check_refinement(&operation("select i3"), &[bit, narrow, narrow]);
}

#[test]
fn float_results() {
    check_replace_only(
        &FloatEnvironment::default(),
        "fadd f32 | undef | undef -0 0 2 -> undef undef nan nan
        frem f32 | undef | undef -> nan
        fneg f32 | undef -> undef
        fpext f64 | undef -> 0
        fcmp ult i1 | undef | 1:f32 -> 1
        fcmp olt i1 | undef | undef -> 0
        minnum f32 | undef | 2 -> 2
        ldexp f32 | 2 undef | undef 1:i32 -> 2 nan
        is_fpclass i1 | undef | 0:i32 3:i32 1023:i32 -> 0 undef 1
        fabs f32 | undef -> declined",
    );
}
