//! Runs random narrow loops on all inputs, and holds scalar evolution to what happened: each count,
//! each maximum, the trip multiple, and the range and last value of a counter. Then holds the
//! loop passes to the same runs.
//!
//! `FOLDWRIGHT_SEEDS=FIRST:LAST` tries other loops.

#[path = "../random_functions/interpreter.rs"]
mod interpreter;
mod model;
mod passes;
mod uses;

use foldwright_ir::{Body, DomTree, Region};
use foldwright_llvm::Scope;
use foldwright_llvm::analysis::LoopForest;
use foldwright_llvm::analysis::evolution::{Evolution, Expr, ExprKind, Exprs};
use foldwright_llvm::module::Module;
use foldwright_llvm::text::{self, ReadOptions};
use foldwright_num::Int;
use foldwright_rewrite::Work;

use crate::model::{Inputs, Model, Run, WIDTH};
use crate::uses::Uses;

/// Few enough that some loops outlast it.
const EXECUTED_TRIPS: u32 = 12;

fn evaluate(exprs: &Exprs, body: &Body, expr: Expr, inputs: Inputs) -> Int {
    let operands = exprs.operands(expr).iter().map(|&it| evaluate(exprs, body, it, inputs));
    let (kind, width) = (exprs.kind(expr), exprs.width(expr));
    let joined = operands.reduce(|left, right| match kind {
        ExprKind::Add => left + right,
        ExprKind::Mul => left * right,
        ExprKind::UDiv => left.udiv(&right).unwrap_or(Int::zero(width)),
        ExprKind::UMax => left.umax(&right),
        ExprKind::SMax => left.smax(&right),
        ExprKind::UMin | ExprKind::SequentialUMin => left.umin(&right),
        ExprKind::SMin => left.smin(&right),
        _ => panic!("a count holds {kind:?}"),
    });
    match kind {
        ExprKind::Constant(number) => number.clone(),
        ExprKind::Unknown(value) => {
            Int::from_i64(width, inputs[body.position_among_siblings(*value).unwrap()].into())
        }
        ExprKind::SignExtend => joined.unwrap().sext(width),
        _ => joined.unwrap().zext_or_trunc(width),
    }
}

fn read(source: &str) -> Result<Module, String> {
    let options = ReadOptions { verify: true, ..ReadOptions::default() };
    Ok(text::read(source.as_bytes(), &options).map_err(|it| it.cause)?.0)
}

/// Whether the loop has an exact count, or else the first claim that a run contradicts.
fn check(model: &Model, source: &str) -> Result<bool, String> {
    let module = read(source)?;
    let id = module.globals.order[0];
    let (body, scope) = (module.body(id).unwrap(), Scope::new(&module, id));
    let dominators = DomTree::new(body, Region::ROOT);
    let (forest, mut work) = (LoopForest::new(body, &dominators), Work::new(body.size()));
    let mut evolution =
        Evolution::new(scope, body, &dominators, &forest, &mut work, EXECUTED_TRIPS);
    let only = forest.children(None).next().unwrap();
    let counter = body.result(body.first_op(forest.header(only)).unwrap());
    let (count, multiple) = (evolution.count(only), evolution.trip_multiple(only));
    let (expr, last) = (evolution.of(counter).unwrap(), evolution.exit_value(counter, only));
    let ranges = [false, true].map(|signed| evolution.range(expr, signed));

    for inputs in (0..1 << (2 * WIDTH)).map(|both| [both >> WIDTH, both % (1 << WIDTH)]) {
        let trips = match model.run(inputs) {
            Run::Ends(trips) => trips,
            Run::Endless if count.symbolic_max.is_some() => {
                return Err(format!("the loop has a maximum, but never ends on {inputs:?}"));
            }
            Run::Endless | Run::Unconstrained => continue,
        };
        let (taken, value) =
            (trips.len() - 1, |expr| evaluate(&evolution, body, expr, inputs).low_u64());
        let is_in_range =
            |&seen: &i32| ranges.iter().all(|it| it.contains(&Int::from_i64(WIDTH, seen.into())));
        let claims = [
            ("exact count", count.exact.is_none_or(|it| value(it) == taken as u64)),
            ("symbolic maximum", count.symbolic_max.is_none_or(|it| value(it) >= taken as u64)),
            ("constant maximum", count.constant_max.iter().all(|it| it.low_u64() >= taken as u64)),
            ("trip multiple", trips.len() % multiple as usize == 0),
            ("last value", last.zip(trips[taken]).is_none_or(|it| value(it.0) == it.1 as u64)),
            ("range", trips.iter().flatten().all(is_in_range)),
        ];
        if let Some((claim, _)) = claims.iter().find(|it| !it.1) {
            return Err(format!("wrong {claim} on {inputs:?}, which takes {taken} back edges"));
        }
    }
    Ok(count.exact.is_some())
}

/// Checks a loop for each seed. The check must find something to check in a fifth of them.
fn for_each_seed(
    default_seeds: &str,
    write: fn(&Model, &mut fastrand::Rng) -> String,
    check: fn(&Model, &str) -> Result<bool, String>,
) {
    let seeds = std::env::var("FOLDWRIGHT_SEEDS").unwrap_or(default_seeds.to_owned());
    let (first, last) = seeds.split_once(':').expect("the seeds are FIRST:LAST");
    let seeds = first.parse::<u64>().unwrap()..last.parse().unwrap();
    let (mut telling, mut failures) = (0, Vec::new());
    for seed in seeds.clone() {
        let random = &mut fastrand::Rng::with_seed(seed);
        let model = Model::random(random);
        let source = write(&model, random);
        match check(&model, &source) {
            Ok(is_telling) => telling += usize::from(is_telling),
            Err(cause) => failures.push(format!("seed {seed}: {cause}\n{source}")),
        }
    }
    let shown = failures[..failures.len().min(4)].join("\n");
    assert!(failures.is_empty(), "{} loops fail\n{shown}", failures.len());
    assert!(telling >= seeds.count() / 5, "only {telling} loops were counted or changed");
}

#[test]
fn predictions_agree_with_every_run() {
    for_each_seed("0:3000", |model, _| model.text(&Uses::none()), check);
}

#[test]
fn loop_passes_keep_every_run() {
    for_each_seed("0:200", passes::source, passes::check);
}
