//! Tests a rule by running both of its sides through the matcher's own planner and the evaluator.
//! That would show a rule that the prover reads in one way and the matcher in another.
//!
//! Where the cases are few, every one is tried: each constant, flag and predicate; each input, poison
//! included; each sound answer of an analysis, not only the best; and each value that a `freeze`
//! may choose. Elsewhere a seeded sample is tried.

mod case;
mod domain;
#[cfg(test)]
mod tests;

use foldwright_num::FloatKind;
use foldwright_rules::{Domain, PatternKind, Rule};

use self::case::{Case, Verdict};
use self::domain::Sampler;
use crate::eval::LaneType;
use crate::matcher::plan::{is_well_typed, plan};

const SMALL_WIDTHS: [u32; 4] = [1, 2, 3, 4];
const WIDE_WIDTHS: [u32; 4] = [8, 16, 32, 64];
const FLOAT_KINDS: [FloatKind; 4] =
    [FloatKind::F8E5M2, FloatKind::Half, FloatKind::Single, FloatKind::Double];
/// With more cases than this, they are sampled.
const MOST_CASES: u128 = 1 << 13;
const SAMPLED_MATCHES: usize = 100;
const SAMPLED_INPUTS: usize = 8;

/// Checks that the right side refines the left wherever the rule applies. Gives the number of cases
/// in which it applied and its left side was defined, or else a counterexample.
pub fn test_rule(rule: &Rule) -> Result<u64, String> {
    let mut cases = 0;
    let mut sampler = Sampler::default();
    for types in type_assignments(rule) {
        let Some(mut case) = Case::new(rule, types) else { continue };
        let mut sampler = (case.count() > MOST_CASES).then_some(&mut sampler);
        for round in 0.. {
            if !case.next_match(round, sampler.as_deref_mut().map(|it| (it, SAMPLED_MATCHES))) {
                break;
            }
            let Some(plan) = plan(rule, &case) else { continue };
            for round in 0.. {
                if !case.next_inputs(round, sampler.as_deref_mut().map(|it| (it, SAMPLED_INPUTS))) {
                    break;
                }
                match case.judge(&plan) {
                    Verdict::Refines => cases += 1,
                    Verdict::Vacuous => {}
                    Verdict::Wrong(counterexample) => return Err(counterexample),
                }
            }
        }
    }
    Ok(cases)
}

/// Each way to give the classes types, all small or all wide, under which the left side is valid.
fn type_assignments(rule: &Rule) -> Vec<Vec<LaneType>> {
    let mut all = Vec::new();
    for widths in [SMALL_WIDTHS, WIDE_WIDTHS] {
        let mut assignments = vec![Vec::new()];
        for class in &rule.classes {
            let choices = match class.domain {
                Domain::Fixed(width) => vec![LaneType::Int(width)],
                Domain::Float => FLOAT_KINDS.map(LaneType::Float).to_vec(),
                _ => widths.map(LaneType::Int).to_vec(),
            };
            let extended = |types: &Vec<LaneType>| {
                choices.iter().map(|&choice| [&types[..], &[choice]].concat()).collect::<Vec<_>>()
            };
            assignments = assignments.iter().flat_map(extended).collect();
        }
        assignments.retain(|types| has_valid_left_side(rule, types) && !all.contains(types));
        all.extend(assignments);
    }
    all
}

/// Whether the casts of the left side can have these types, one for each class.
pub fn has_valid_left_side(rule: &Rule, types: &[LaneType]) -> bool {
    rule.patterns.windows(2).all(|pair| match pair[0].kind {
        PatternKind::Operation { opcode, .. } => {
            is_well_typed(opcode, types[pair[1].class], types[pair[0].class])
        }
        _ => true,
    })
}
