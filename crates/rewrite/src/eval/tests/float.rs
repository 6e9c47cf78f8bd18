//! Float operations, in each mode and each environment.

use super::*;

#[test]
fn what_ieee_fixes_is_exact() {
    check_both_modes(
        "fadd f64 | 0.1 | 0.2 -> 0.30000000000000004
        fdiv f32 | 1 -1 | 0 -> inf -inf
        frem f16 | -7 | 4 -> -3
        fma f64 | 0.1 | 10 | -1 -> 0x3C90000000000000
        fmuladd f64 | 3 | 2 | 1 -> 7
        sqrt f128 | 6.25 -> 2.5
        floor f80 | -0.5 0.5 -> -1 0
        round f32 | 2.5 -> 3
        rint f32 | 2.5 -> 2
        fneg f32 | nan -> 0xFFC00000
        copysign f32 | 2 | -0 -> -2
        minnum f32 | nan 1 | 2 -> 2 1
        minimum f32 | 0 | -0 -> -0
        fcmp ult i1 | nan:f32 2:f32 | 1:f32 -> 1 0
        is_fpclass i1 | -0:f32 0:f32 | 32:i32 -> 1 0
        fptosi i8 | -128.9:f32 128:f32 nan:f32 -> -128 poison poison
        fptoui i8 | -0.9:f32 -1:f32 -> 0 poison
        fptosi_sat i8 | 1e9:f32 nan:f32 -> 127 0
        uitofp f16 | -1:i16 -> inf
        fptrunc f32 | 0.1:f64 -> 0.1
        bitcast i32 | 1:f32 -> 0x3F800000",
    );
}

#[test]
fn a_broken_flag_gives_poison() {
    check_both_modes(
        "fsub nnan f32 | inf nan 1 | inf -> poison poison -inf
        fmul ninf f32 | 1e30 1 | 1e30 -> poison 1e30
        fcmp nnan uno i1 | nan:f32 | 1:f32 -> poison
        select nnan f32 | 1:i1 0:i1 | nan | 1 -> poison 1
        uitofp nneg f32 | -1:i8 -> poison",
    );
}

#[test]
fn what_run_time_need_not_repeat_is_only_replaced() {
    check_replace_only(
        &FloatEnvironment::default(),
        "fsub f64 | inf | inf -> nan
        fadd f32 | 0x7F800001 | 1 -> 0x7FC00001
        sqrt f32 | -1 -> nan
        fadd reassoc f32 | 1 | 2 -> 3
        fadd nsz f32 | 1 | 2 -> 3
        fadd !llvm.ppc_fp128 | 1 | 2 -> 3
        fmuladd f64 | 0.1 | 10 | -1 -> 0x3C90000000000000
        minnum f32 | 0 | -0 -> -0
        maxnum f32 | 0x7F800001 | 1 -> 0x7FC00001
        sin f64 | 1 -> 0.8414709848078965
        log f32 | 0 -1 -> -inf nan
        pow f32 | 2 1 | 10 nan -> 1024 1
        powi f16 | -2 | 3:i32 -> -8
        ldexp f64 | 3 | 4294967298:i64 -4294967294:i64 -> inf 0
        ldexp f64 | 3 | 0x10000000000000002:i128 -> inf
        frexp i32 | 12:f32 -> 0.75:f32 4",
    );
    let relaxed = FloatEnvironment { relaxed_accuracy: true, ..Default::default() };
    check_replace_only(&relaxed, "fdiv f32 | 9 | 3 -> 3");
}

#[test]
fn results_that_a_type_cannot_hold_are_declined() {
    check_both_modes(
        "fptrunc f6E2M3FN | inf:f64 -> declined
        fptrunc f6E2M3FN | nan:f64 -> declined
        fptrunc f8E4M3FN | 1000:f64 -> declined
        fptrunc f8E8M0FNU | -1:f64 -> declined
        fdiv f4E2M1FN | 1 | 0 -> declined
        ceil f6E2M3FN | 7.5 -> declined
        fptrunc f6E2M3FN | 7.3:f64 -> 7.5
        frexp i4 | 1e30:f32 -> declined
        sin f80 | 1 -> declined",
    );
}

#[test]
fn strict_code_folds_only_sign_operations() {
    let strict = FloatEnvironment { strict: true, ..Default::default() };
    check_replace_only(&strict, "fabs f32 | -1 -> 1\nfadd f32 | 1 | 0.1 -> declined");
    check_in(Mode::Exact, &strict, "add i8 | 1 | 2 -> 3");
}

#[test]
fn subnormals_follow_the_function() {
    let with = |text: &str| FloatEnvironment {
        single: SubnormalMode::parse(text.as_bytes()),
        ..Default::default()
    };
    check_replace_only(&with("ieee,preserve-sign"), "fmul f32 | -1e-40 | 1e30 -> -0");
    check_replace_only(&with("ieee,positive-zero"), "fmul f32 | -1e-40 | 1e30 -> 0");
    check_replace_only(&with("preserve-sign,ieee"), "fmul f32 | -1e-30 | 1e-10 -> -0");
    check_replace_only(&with("preserve-sign"), "fcmp oeq i1 | 1e-40:f32 | 0:f32 -> 1");
    check_replace_only(&with("dynamic"), "fcmp oeq i1 | 1e-40:f32 | 0:f32 -> declined");
    check_replace_only(&with("dynamic,ieee"), "fmul f32 | 1e-30 | 1e-10 -> declined");
    check_in(
        Mode::Exact,
        &with("dynamic"),
        "fneg f32 | 1e-40 -> -1e-40\nfadd f64 | 0x1 | 0x1 -> 0x2",
    );
}

#[test]
fn errno_is_judged_in_the_type_of_the_call() {
    let calls = [
        ("pow f32", "7 60", true),
        ("pow f64", "7 60", false),
        ("pow f32", "7 -60", true),
        ("pow f64", "0 -1", true),
        ("pow f64", "0 2", false),
        ("exp f32", "-100", true),
        ("exp f64", "-inf", false),
        ("exp f64", "inf", false),
        ("log f64", "0", true),
        ("log f64", "1", false),
        ("sqrt f64", "-1", true),
        ("sqrt f64", "nan", false),
        ("sin f64", "inf", true),
        ("sin f80", "1", true),
        ("frem f64", "1 0", true),
        ("frem f64", "4 2", false),
        ("ldexp f32", "1 200:i32", true),
        ("floor f32", "1e-40", false),
    ];
    for (function, operands, expected) in calls {
        let Operation { opcode, result, .. } = operation(function);
        assert_eq!(
            may_set_errno(opcode, &lanes(operands, result)),
            expected,
            "{function} {operands}"
        );
    }
}

#[test]
fn a_pair_of_doubles_with_distant_halves_is_not_rounded() {
    // 2^200 + 0.5, and its negation.
    let pair = "0x3FE00000000000004C70000000000000";
    let negated = "0xBFE0000000000000CC70000000000000";
    check_replace_only(
        &FloatEnvironment::default(),
        &format!(
            "floor !llvm.ppc_fp128 | {pair} -> declined\nfneg !llvm.ppc_fp128 | {pair} -> {negated}"
        ),
    );
}

#[test]
fn exact_results_agree_with_replacements_on_any_bits() {
    let mut rng = fastrand::Rng::with_seed(3);
    let environment = FloatEnvironment::default();
    let takes_floats =
        |opcode: &&Opcode| opcode.is_lane_wise() && opcode.allowed_flags() == Flags::FAST;
    for &opcode in Opcode::ALL.iter().filter(takes_floats) {
        for kind in FloatKind::ALL.repeat(40) {
            let mut random = |_| {
                // Patterns that are nearly all ones or all zeros reach the special values.
                let bits = (0..rng.u8(1..8)).fold(0, |bits, _| bits | rng.u128(..));
                Lane::Float(Float::from_bits(kind, if rng.bool() { bits } else { !bits }))
            };
            let operands = Vec::from_iter((0..opcode.arity().unwrap()).map(&mut random));
            let operation = Operation::new(opcode, LaneType::Float(kind));
            let [exact, replaced] = [Mode::Exact, Mode::Replace]
                .map(|mode| evaluate_lane(mode, &environment, &operation, &operands));
            assert!(exact == replaced || exact == Outcome::Declined, "{opcode:?} of {operands:x?}");
        }
    }
}
