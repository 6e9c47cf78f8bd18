//! Holds the SMT meaning of each operation to the evaluator, on seeded random inputs.

use fastrand::Rng;
use foldwright_ir::{Flags, Opcode, Predicate};
use foldwright_num::{Float, FloatKind, FloatPredicate, Int, IntPredicate};
use foldwright_prove::semantics::{self, Machine};
use foldwright_prove::smt::{Answer, Solver, Term, Terms};
use foldwright_rewrite::eval::{
    FloatEnvironment, Lane, LaneType, Mode, Operation, Outcome, evaluate_lane, evaluate_pair,
};

const CASES_FOR_EACH_OPCODE: usize = 60;

fn random_int_type(random: &mut Rng) -> LaneType {
    LaneType::Int(random.choice([1, 2, 3, 5, 8, 16, 32, 64]).unwrap())
}

fn random_float_type(random: &mut Rng) -> LaneType {
    LaneType::Float(random.choice([FloatKind::Half, FloatKind::Single, FloatKind::Double]).unwrap())
}

fn random_lane(random: &mut Rng, ty: LaneType) -> Lane {
    let width = ty.bits();
    let bits = match (random.u8(..16), ty) {
        (0, _) => return Lane::Poison,
        (1..4, _) => Int::new(64, random.u64(..)).zext_or_trunc(width),
        (4..8, LaneType::Int(_)) => Int::bit(width, random.u32(..width)),
        (8, LaneType::Int(_)) => Int::signed_max(width),
        (_, LaneType::Int(_)) => Int::from_i64(width, random.i64(-2..=i64::from(width))),
        (4..10, LaneType::Float(kind)) => {
            let number = f64::from(random.i32(-12..12) << random.choice([0, 0, 5, 14]).unwrap());
            Float::from_f64(number / 4.0).convert(kind).0.to_int_bits()
        }
        (_, LaneType::Float(kind)) => {
            let infinity = Float::infinity(kind, false);
            let signalling = Float::from_bits(kind, infinity.bits() + 1);
            let (zero, one, nan) = (Float::zero(kind), Float::one(kind), Float::nan(kind));
            let special =
                [zero, one, infinity, nan, signalling, Float::largest(kind), Float::smallest(kind)];
            random.choice(special).unwrap().with_sign(random.bool()).to_int_bits()
        }
    };
    Lane::from_bits(ty, bits)
}

/// The types of the operands and of the result.
fn random_signature(random: &mut Rng, opcode: Opcode) -> (Vec<LaneType>, LaneType) {
    use Opcode::*;
    let (int, float, bit) = (random_int_type(random), random_float_type(random), LaneType::Int(1));
    let wider = LaneType::Int(int.bits() + random.u32(1..9));
    let [half, double] = [FloatKind::Half, FloatKind::Double].map(LaneType::Float);
    let either = if random.bool() { int } else { float };
    match opcode {
        Trunc => (vec![wider], int),
        ZExt | SExt => (vec![int], wider),
        FpTrunc => (vec![double], half),
        FpExt => (vec![half], double),
        FpToUi | FpToSi | FpToUiSat | FpToSiSat => (vec![float], int),
        UiToFp | SiToFp => (vec![int], float),
        ICmp => (vec![int, int], bit),
        FCmp => (vec![float, float], bit),
        UCmp | SCmp => (vec![int, int], wider),
        Select => (vec![bit, either, either], either),
        Abs | Ctlz | Cttz => (vec![int, bit], int),
        Bswap => (vec![LaneType::Int(48)], LaneType::Int(48)),
        IsFpClass => (vec![float, LaneType::Int(32)], bit),
        Ldexp | Powi => (vec![float, LaneType::Int(32)], float),
        _ => {
            let ty = if opcode.allowed_flags() == Flags::FAST { float } else { int };
            (vec![ty; opcode.arity().unwrap()], ty)
        }
    }
}

struct Case {
    operation: Operation,
    types: Vec<LaneType>,
    operands: Vec<Lane>,
}

fn random_case(random: &mut Rng, opcode: Opcode) -> Case {
    let (types, result) = random_signature(random, opcode);
    let flags = opcode.allowed_flags().iter().filter(|_| random.u8(..5) == 0).collect::<Flags>();
    let predicate = match opcode {
        Opcode::ICmp => random.choice(IntPredicate::ALL).map(Predicate::Int),
        Opcode::FCmp => random.choice(FloatPredicate::ALL).map(Predicate::Float),
        _ => None,
    };
    let operands = types.iter().map(|&ty| random_lane(random, ty)).collect();
    Case { operation: Operation { opcode, flags, predicate, result }, types, operands }
}

fn symbolic<'t>(terms: &'t Terms, lane: &Lane, ty: LaneType) -> semantics::Lane<'t> {
    let bits = terms.constant(lane.bits().unwrap_or(Int::zero(ty.bits())));
    semantics::Lane { bits, poison: terms.truth(lane.is_poison()) }
}

fn is_same<'t>(meaning: semantics::Lane<'t>, value: &Lane) -> Term<'t> {
    match value.bits() {
        Some(bits) => !meaning.poison & meaning.bits.equals(meaning.bits.with_value(bits)),
        None => meaning.poison,
    }
}

fn is_possible(solver: &mut Solver, formula: Term<'_>) -> bool {
    let answer = solver.solve(formula, &[]).unwrap();
    assert_ne!(answer, Answer::Unknown);
    answer != Answer::Impossible
}

/// Whether the evaluator gave an answer to compare.
fn compare(solver: &mut Solver, Case { operation, types, operands }: &Case) -> bool {
    let terms = Terms::default();
    let mut machine = Machine::new(&terms);
    let lanes: Vec<_> =
        operands.iter().zip(types).map(|(it, &ty)| symbolic(&terms, it, ty)).collect();
    let known = semantics::Operation::known(&terms, operation, types[0]);
    let Some(meaning) = machine.apply(&known, &lanes) else { return false };
    let evaluate = |mode| evaluate_lane(mode, &FloatEnvironment::default(), operation, operands);
    let context = format!("{operation:?} of {operands:?}");
    match evaluate(Mode::Replace) {
        Outcome::Declined => return false,
        Outcome::UndefinedBehaviour => assert!(machine.undefined.is_true(), "{context}"),
        Outcome::Value(value) => {
            assert!(machine.undefined.is_false(), "{context}");
            assert!(is_possible(solver, is_same(meaning, &value)), "{context} cannot be {value:?}");
        }
    }
    if let (Outcome::Value(value), None) = (evaluate(Mode::Exact), machine.approximated) {
        assert!(!is_possible(solver, !is_same(meaning, &value)), "{context} is not only {value:?}");
    }
    true
}

#[test]
fn the_evaluator_gives_a_result_that_the_meaning_allows_and_in_exact_mode_the_only_one() {
    let (mut solver, mut random) = (crate::solver(), Rng::with_seed(5));
    let addresses = [Opcode::PtrToInt, Opcode::PtrToAddr, Opcode::IntToPtr, Opcode::AddrSpaceCast];
    for &opcode in Opcode::ALL.iter().filter(|it| it.is_lane_wise() && !addresses.contains(it)) {
        let cases = (0..CASES_FOR_EACH_OPCODE).map(|_| random_case(&mut random, opcode));
        let compared = cases.filter(|case| compare(&mut solver, case)).count();
        assert!(compared > CASES_FOR_EACH_OPCODE / 2, "{opcode:?} was compared {compared} times");
    }
}

#[test]
fn both_results_of_a_pair_are_the_evaluators() {
    let mut random = Rng::with_seed(6);
    for &opcode in Opcode::ALL.iter().filter(|it| it.gives_pair() && it.arity() == Some(2)) {
        for _ in 0..CASES_FOR_EACH_OPCODE {
            let Case { operation, types, operands } = random_case(&mut random, opcode);
            let environment = FloatEnvironment::default();
            let expected =
                evaluate_pair(Mode::Exact, &environment, &operation, &operands).value().unwrap();
            let terms = Terms::default();
            let [left, right] = [0, 1].map(|index| symbolic(&terms, &operands[index], types[0]));
            let [first, second] = Machine::apply_pair(opcode, left, right).unwrap();
            let agrees = is_same(first, &expected.0) & is_same(second, &expected.1);
            assert!(agrees.is_true(), "{opcode:?} of {operands:?}");
        }
    }
}
