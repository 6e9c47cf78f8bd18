//! Random expressions keep their values through every transformation, and huge ones finish.

use fastrand::Rng;

use super::BinaryOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::*;

const VARIABLES: [Variable; 4] =
    [Variable::Dim(0), Variable::Dim(1), Variable::Symbol(0), Variable::Symbol(1)];
const EXTREMES: [i64; 4] = [i64::MIN, i64::MAX, 1 << 62, -(1 << 32)];

/// A tree as it was drawn, with no simplification.
fn random_tree(table: &AffineTable, rng: &mut Rng, depth: u32, leaves: &[Variable]) -> AffineExpr {
    if depth == 0 || rng.u8(..6) == 0 {
        return match rng.u8(..60) {
            0 => table.constant(EXTREMES[rng.usize(..4)]),
            1..20 => table.constant(rng.i64(-8..=8)),
            _ => table.variable(leaves[rng.usize(..leaves.len())]),
        };
    }
    let op = [Add, Add, Add, Mul, Mul, Mod, FloorDiv, CeilDiv][rng.usize(..8)];
    let left = random_tree(table, rng, depth - 1, leaves);
    let right = match (op, rng.u8(..4)) {
        (Add, _) => random_tree(table, rng, depth - 1, leaves),
        (_, 0) => random_tree(table, rng, depth / 3, &VARIABLES[2..]),
        (Mul, _) => table.constant(rng.i64(-4..=4)),
        _ => table.constant(rng.i64(1..=6)),
    };
    table.intern(ExprKind::Binary(op, left, right))
}

/// The value over wide integers, written apart from the code under test. A divisor that is not
/// positive gives none.
fn exact_value(table: &AffineTable, expr: AffineExpr, point: [i64; 4]) -> Option<i128> {
    match table.kind(expr) {
        ExprKind::Constant(value) => Some(value.into()),
        ExprKind::Variable(variable) => Some(point[variable.input_index(2)].into()),
        ExprKind::Binary(op, left, right) => {
            let (left, right) =
                (exact_value(table, left, point)?, exact_value(table, right, point)?);
            match op {
                Add => left.checked_add(right),
                Mul => left.checked_mul(right),
                _ if right < 1 => None,
                Mod => Some(left.rem_euclid(right)),
                FloorDiv => Some(left.div_euclid(right)),
                CeilDiv => Some(-(-left).div_euclid(right)),
            }
        }
    }
}

fn random_point(rng: &mut Rng) -> [i64; 4] {
    [rng.i64(-20..=20), rng.i64(-20..=20), rng.i64(-3..=9), rng.i64(1..=9)]
}

fn text_of(table: &AffineTable, expr: AffineExpr) -> String {
    let mut text = Vec::new();
    table.write_expr(&mut text, expr);
    String::from_utf8(text).unwrap()
}

fn read(table: &AffineTable, text: &str) -> AffineExpr {
    let source = format!("(d0, d1)[s0, s1] -> ({text})");
    let (map, end) = AffineReader::new(table, source.as_bytes(), 0).map().unwrap();
    assert_eq!(end, source.len());
    table.map_data(map).results[0]
}

#[test]
fn transformations_keep_values() {
    let (table, mut rng) = (AffineTable::default(), Rng::with_seed(1));
    for _ in 0..20_000 {
        let tree = random_tree(&table, &mut rng, 5, &VARIABLES);
        let built = read(&table, &text_of(&table, tree));
        let simplified = table.simplify(built);
        assert_eq!(table.simplify(simplified), simplified, "{}", text_of(&table, built));
        let reread = read(&table, &text_of(&table, simplified));
        for point in [(); 6].map(|()| random_point(&mut rng)) {
            let Some(expected) = exact_value(&table, tree, point) else { continue };
            let at_point = |variable: Variable| point[variable.input_index(2)];
            let folded = table.substitute(built, |variable| table.constant(at_point(variable)));
            for result in [built, simplified, reread, folded] {
                let actual = exact_value(&table, result, point);
                let texts = || (text_of(&table, tree), text_of(&table, result));
                assert_eq!(actual, Some(expected), "{:?} at {point:?}", texts());
            }
            if let Ok(value) = table.evaluate(built, |variable| Some(at_point(variable))) {
                assert_eq!(i128::from(value), expected);
            }
            assert!(expected.unsigned_abs().is_multiple_of(table.known_divisor(built).into()));
        }
    }
}

#[test]
fn composition_is_evaluation_in_turn() {
    let (table, mut rng) = (AffineTable::default(), Rng::with_seed(2));
    for _ in 0..5_000 {
        let [outer, inner] = [(); 2].map(|()| random_tree(&table, &mut rng, 3, &VARIABLES));
        let plug =
            |variable| if variable == VARIABLES[0] { inner } else { table.variable(variable) };
        let composed = table.simplify(table.substitute(outer, plug));
        let point @ [_, d1, s0, s1] = random_point(&mut rng);
        let middle = exact_value(&table, inner, point).and_then(|value| value.try_into().ok());
        if let Some(expected) = middle.and_then(|d0| exact_value(&table, outer, [d0, d1, s0, s1])) {
            assert_eq!(exact_value(&table, composed, point), Some(expected));
        }
    }
}

#[test]
fn simplified_sets_hold_the_same_points() {
    let (table, mut rng) = (AffineTable::default(), Rng::with_seed(3));
    let contains = |set, point| {
        table.set_data(set).constraints.iter().try_fold(true, |holds, constraint| {
            let value = exact_value(&table, constraint.expr, point)?;
            Some(holds && if constraint.is_equality { value == 0 } else { value >= 0 })
        })
    };
    let mut found_empty = 0;
    for _ in 0..3_000 {
        let constraints = [(); 3].map(|()| Constraint {
            expr: random_tree(&table, &mut rng, 3, &VARIABLES[..1]),
            is_equality: rng.u8(..5) == 0,
        });
        let set = table.set(2, 2, &constraints);
        let simplified = table.simplify_set(set);
        found_empty += usize::from(simplified == table.empty_set(2, 2));
        for point in [(); 40].map(|()| random_point(&mut rng)) {
            if let Some(expected) = contains(set, point) {
                assert_eq!(contains(simplified, point), Some(expected));
            }
        }
    }
    assert!(found_empty > 100);
}

#[test]
fn finds_empty_sets() {
    let table = AffineTable::default();
    for (constraints, is_empty) in [
        ("x * 4 + y * 6 == 7", true),
        ("x >= y + 1, y >= n, n >= x", true),
        ("x >= y, y >= n, n >= x", false),
        ("x * 3 >= 1, x * 3 <= 2", true),
        ("x mod 4 == 1, x mod 2 == 0", true),
        ("x mod 4 == 2, x mod 2 == 0", false),
        ("x ceildiv 8 >= 2, x <= 8", true),
        ("x ceildiv 8 >= 2, x <= 9", false),
    ] {
        let source = format!("(x, y)[n] : ({constraints})");
        let (set, _) = AffineReader::new(&table, source.as_bytes(), 0).set().unwrap();
        assert_eq!(table.simplify_set(set) == table.empty_set(2, 1), is_empty, "{constraints}");
    }
}

#[test]
fn simplifies_to_the_expected_text() {
    let table = AffineTable::default();
    for (before, after) in [
        ("s0 + d1 + 3 + d0 - d1", "d0 + s0 + 3"),
        ("(d0 * 6 + 4) floordiv 8", "(d0 * 3 + 2) floordiv 4"),
        ("(d1 floordiv 7) * 7 + d1 mod 7", "d1"),
        ("(d0 * s1 + s1) ceildiv s1", "d0 + 1"),
        ("(d0 - d1 - (d0 - d1) mod s0) mod s0", "0"),
        ("(s0 floordiv 2 + s0) floordiv s0", "(s0 + s0 floordiv 2) floordiv s0"),
        ("d1 + d0 mod 0 + d1", "d1 + d0 mod 0 + d1"),
        ("(d0 * 4611686018427387904) * 4", "(d0 * 4611686018427387904) * 4"),
        ("d0 - 9223372036854775807 - 1", "d0 + (-9223372036854775807 - 1)"),
    ] {
        assert_eq!(text_of(&table, table.simplify(read(&table, before))), after);
    }
}

#[test]
fn deep_and_shared_expressions_finish() {
    const DEPTH: usize = 50_000;
    let table = AffineTable::default();
    let nest = format!("{}d0{}", "(".repeat(DEPTH), " + d1) mod 7 * 3".repeat(DEPTH));
    let nest = read(&table, &nest);
    assert_eq!(table.simplify(nest), nest);
    assert_eq!(read(&table, &text_of(&table, nest)), nest);

    let sum = read(&table, &format!("({}0) floordiv 2", "d0 * 4 + s0 * 2 + ".repeat(DEPTH)));
    assert_eq!(text_of(&table, table.simplify(sum)), "d0 * 100000 + s0 * 50000");

    let step = |(older, newer), _| (newer, table.add(newer, older));
    let (_, fibonacci) = (0..80).fold((table.dim(0), table.dim(1)), step);
    let expected = "d0 * 23416728348467685 + d1 * 37889062373143906";
    assert_eq!(text_of(&table, table.simplify(fibonacci)), expected);
}
