//! Tests a rule by running both of its sides through the evaluator.
//!
//! At small widths every case is tried: each constant, flag and predicate; each input, poison
//! included; each sound answer of an analysis, not only the best; and each value that a `freeze`
//! may choose. At wider types, and where the cases are too many, a seeded sample is tried.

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
/// With more cases than this, types up to three bits wide are sampled too.
const MOST_TINY_CASES: u128 = 1 << 28;
/// With more cases than this, any other types are sampled.
const MOST_CASES: u128 = 1 << 17;
const SAMPLED_MATCHES: usize = 400;
const SAMPLED_INPUTS: usize = 16;

/// How thoroughly a rule was tested.
#[derive(Clone, Copy, Default, Debug)]
pub struct Coverage {
    /// The number of cases in which the rule applied and its left side was defined.
    pub cases: u64,
    /// Whether every case was tried in which no type is wider than three bits.
    pub is_exhaustive_when_tiny: bool,
}

/// [`test_rule`] for a built-in rule, which must also apply somewhere and be tested in full at small
/// widths.
pub fn test_built_in_rule(rule: &Rule) -> Result<(), String> {
    let coverage = test_rule(rule)?;
    if coverage.cases == 0 {
        return Err("the rule applied in no case, so nothing was tested".into());
    }
    if !coverage.is_exhaustive_when_tiny {
        return Err("the rule has too many cases to try them all at small widths".into());
    }
    Ok(())
}

/// Checks that the right side refines the left wherever the rule applies. The error is a
/// counterexample.
pub fn test_rule(rule: &Rule) -> Result<Coverage, String> {
    let mut coverage = Coverage { cases: 0, is_exhaustive_when_tiny: true };
    let mut sampler = Sampler::default();
    for types in type_assignments(rule) {
        let is_tiny = rule
            .classes
            .iter()
            .zip(&types)
            .all(|(class, ty)| matches!(class.domain, Domain::Fixed(_)) || ty.bits() <= 3);
        let Some(mut case) = Case::new(rule, types) else { continue };
        let is_exhaustive = case.count() <= if is_tiny { MOST_TINY_CASES } else { MOST_CASES };
        coverage.is_exhaustive_when_tiny &= is_exhaustive || !is_tiny;
        let mut sampler = (!is_exhaustive).then_some(&mut sampler);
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
                    Verdict::Refines => coverage.cases += 1,
                    Verdict::Vacuous => {}
                    Verdict::Wrong(counterexample) => return Err(counterexample),
                }
            }
        }
    }
    Ok(coverage)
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
        assignments.retain(|types| is_valid(rule, types) && !all.contains(types));
        all.extend(assignments);
    }
    all
}

fn is_valid(rule: &Rule, types: &[LaneType]) -> bool {
    rule.patterns.windows(2).all(|pair| match pair[0].kind {
        PatternKind::Operation { opcode, .. } => {
            is_well_typed(opcode, types[pair[1].class], types[pair[0].class])
        }
        _ => true,
    })
}
