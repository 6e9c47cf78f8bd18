//! Makes random functions of `affine.apply`, `affine.min` and `affine.max` that feed one another.

use fastrand::Rng;

/// A module whose function has the parameters of [`crate::generate::module`].
pub fn module(random: &mut Rng) -> String {
    let mut text = "func.func @f(%a: i8, %b: i8, %c: i1, %d: i1, %v0: index) -> (index, index) {
        %v1 = arith.constant 5 : index
        %v2 = arith.xori %v0, %v1 : index\n"
        .to_owned();
    let last = random.usize(3..7);
    for result in 3..=last {
        let name = pick(random, &["apply", "apply", "min", "max"]);
        let count = if name == "apply" { 1 } else { random.u8(1..4) };
        let results = (0..count).map(|_| expression(random, 3)).collect::<Vec<_>>().join(", ");
        let (dim, symbol) = (result - 1, random.usize(..result));
        text += &format!(
            "%v{result} = affine.{name} affine_map<(d)[s] -> ({results})>(%v{dim})[%v{symbol}]\n"
        );
    }
    format!("{text}return %v{last}, %v{} : index, index\n}}", random.usize(..last))
}

fn pick(random: &mut Rng, choices: &[&'static str]) -> &'static str {
    choices[random.usize(..choices.len())]
}

fn expression(random: &mut Rng, depth: u32) -> String {
    if depth == 0 || random.u8(..5) == 0 {
        return pick(random, &["d", "d", "s", "s", "3", "-4"]).to_owned();
    }
    let operator = pick(random, &["+", "+", "-", "*", "mod", "floordiv", "ceildiv"]);
    let right = match operator {
        "+" | "-" => expression(random, depth - 1),
        _ => pick(random, &["2", "3", "4", "8", "(s mod 3 + 1)"]).to_owned(),
    };
    format!("({} {operator} {right})", expression(random, depth - 1))
}
