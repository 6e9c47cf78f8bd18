//! What spares the solver work must not change an answer.

use fastrand::Rng;
use foldwright_num::Int;
use foldwright_prove::smt::{Answer, Sort, Substitution, Term, Terms};

/// Adds a random operation on earlier terms. The first six kinds are those of a ring.
fn grow<'t>(pool: &mut Vec<Term<'t>>, kinds: u32, rng: &mut Rng) {
    let [a, b, c] = [(); 3].map(|()| pool[rng.usize(..pool.len())]);
    let (width, cut) = (a.width(), rng.u32(1..=a.width()));
    pool.push(match rng.u32(..kinds) {
        0 => a + b,
        1 => a - b,
        2 => a * b,
        3 => a << b,
        4 => !a,
        5 => a.ult(b).choose(b, c),
        6 => a & b,
        7 => a | b,
        8 => a ^ b,
        9 => a.lshr(b),
        10 => a.ashr(b),
        11 => a.slt(b).choose(c, a),
        12 => a.extract(width - cut, cut).resize(width, rng.bool()),
        13 => a.concat(b).extract(cut, width),
        14 => a.udiv(b | b.like(1)),
        15 => a.urem(b | b.like(1)),
        16 => a.sdiv(b | b.like(1)),
        _ => a.srem(b | b.like(1)),
    });
}

fn random_values<'t>(variables: &[Term<'t>], rng: &mut Rng) -> Substitution<'t> {
    let value = |it: Term<'t>| (it, it.with_value(Int::from_i64(it.width(), rng.i64(..))));
    variables.iter().copied().map(value).collect()
}

#[test]
fn terms_that_are_equal_in_a_ring_have_equal_values() {
    let (mut rng, mut found) = (Rng::with_seed(1), 0);
    for _ in 0..100 {
        let terms = Terms::default();
        let variables = [(); 2].map(|()| terms.variable(Sort::Bits(3)));
        let mut pool = [&variables[..], &[terms.number(3, rng.i64(..))]].concat();
        (0..24).for_each(|_| grow(&mut pool, 6, &mut rng));
        let runs = [(); 8].map(|()| terms.substitute(&pool, &random_values(&variables, &mut rng)));
        for (i, j) in (0..pool.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            if pool[i] != pool[j] && pool[i].equals(pool[j]).is_true() {
                found += 1;
                assert!(runs.iter().all(|run| run[i] == run[j]), "{:?}, {:?}", pool[i], pool[j]);
            }
        }
    }
    assert!(found > 50, "only {found} equalities were tried");
}

#[test]
fn what_is_possible_in_bits_is_possible_in_integers() {
    let (mut rng, mut solver) = (Rng::with_seed(2), crate::solver());
    for round in 0..150 {
        let (terms, width) = (Terms::default(), [1, 2, 3, 5][round % 4]);
        let variables = [(); 3].map(|()| terms.variable(Sort::Bits(width)));
        let mut pool = variables.to_vec();
        (0..6).for_each(|_| grow(&mut pool, 18, &mut rng));
        let values = terms.substitute(&pool, &random_values(&variables, &mut rng));
        let readings = pool.iter().zip(values);
        let holds = terms
            .all(readings.map(|(&it, value)| it.equals(value) & it.sle(value) & value.sle(it)));
        let answer = solver.solve(holds.over_integers().unwrap(), &[]).unwrap();
        assert_eq!(answer, Answer::Possible(Vec::new()), "in round {round}");
    }
}
