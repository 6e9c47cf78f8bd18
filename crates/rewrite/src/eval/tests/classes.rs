//! Holds the classes that an operation is said to give to what the evaluator gives.

use foldwright_num::FloatClasses;

use super::*;

const KINDS: [FloatKind; 5] =
    [FloatKind::F8E5M2, FloatKind::F8E4M3, FloatKind::Half, FloatKind::BFloat, FloatKind::Double];
const MODES: [&str; 4] = ["ieee", "preserve-sign", "positive-zero,ieee", "ieee,positive-zero"];

/// Mostly a value at or next to the end of a class.
fn random_float(random: &mut fastrand::Rng, kind: FloatKind) -> Float {
    let ends = [
        Float::zero(kind),
        Float::smallest(kind),
        Float::smallest_normal(kind),
        Float::one(kind),
        Float::largest(kind),
        Float::infinity(kind, false),
        Float::nan(kind),
    ];
    let bits = match random.choice(ends) {
        Some(end) if random.u8(..4) > 0 => end.bits().wrapping_add_signed(random.i128(-2..=2) / 2),
        _ => random.u128(..),
    };
    Float::from_bits(kind, bits).with_sign(random.bool())
}

#[test]
fn results_have_a_predicted_class() {
    use Opcode::*;
    let mut random = fastrand::Rng::with_seed(1);
    let computes_float = |opcode: &&Opcode| {
        opcode.is_lane_wise()
            && opcode.allowed_flags() == Flags::FAST
            && !matches!(opcode, FCmp | Select | FNeg | FAbs | CopySign)
    };
    for &opcode in Opcode::ALL.iter().filter(computes_float) {
        let mut evaluated = 0;
        for _ in 0..3000 {
            let from = random.choice(KINDS).unwrap();
            let to = if opcode.is_cast() { random.choice(KINDS).unwrap() } else { from };
            let mode = SubnormalMode::parse(random.choice(MODES).unwrap().as_bytes());
            let environment = FloatEnvironment { single: mode, other: mode, ..Default::default() };
            let mut operands: Vec<Lane> = (0..opcode.arity().unwrap())
                .map(|_| Lane::Float(random_float(&mut random, from)))
                .collect();
            let takes_exponent = matches!(opcode, Ldexp | Powi);
            let repeats_operand = operands.len() > 1 && !takes_exponent && random.u8(..4) == 0;
            if takes_exponent {
                operands[1] = Lane::Int(Int::from_i64(32, random.i64(-40..40)));
            } else if repeats_operand {
                operands[1] = operands[0].clone();
            }
            let operation = Operation::new(opcode, LaneType::Float(to));
            let outcome = evaluate_lane(Mode::Replace, &environment, &operation, &operands);
            let Some(Lane::Float(result)) = outcome.value() else { continue };
            let classes: Vec<FloatClasses> =
                operands.iter().filter_map(Lane::as_float).map(Float::class).collect();
            let (flags, from, to) = (Flags::empty(), (from, mode), (to, mode));
            let predicted =
                ClassOperation { opcode, flags, from, to, repeats_operand }.result(&classes);
            assert!(
                predicted.contains(result.class()),
                "{opcode:?} {mode:?} {operands:?}: {result:?}"
            );
            evaluated += 1;
        }
        assert!(evaluated > 1000, "{opcode:?}");
    }
}

#[test]
fn outcomes_against_a_number_are_exact() {
    let all: Vec<Float> = (0..256).map(|bits| Float::from_bits(FloatKind::F8E5M2, bits)).collect();
    for &bound in &all {
        for class in FloatClasses::all().each() {
            let predicted = class.outcomes_against(bound);
            for outcome in ["oeq", "ogt", "olt", "uno"] {
                let outcome = FloatPredicate::from_name(outcome.as_bytes()).unwrap();
                let occurs = all.iter().any(|&it| it.class() == class && outcome.holds(it, bound));
                assert_eq!(predicted as u8 & outcome as u8 != 0, occurs, "{class:?} {bound:?}");
            }
        }
    }
}
