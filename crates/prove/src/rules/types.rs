//! The types at which a rule is proved.

use foldwright_num::FloatKind;
use foldwright_rewrite::eval::LaneType;
use foldwright_rewrite::refinement::has_valid_left_side;
use foldwright_rules::{Domain, Rule};

const WIDTHS: [u32; 8] = [1, 2, 3, 4, 8, 16, 32, 64];
const FLOAT_KINDS: [FloatKind; 3] = [FloatKind::Half, FloatKind::Single, FloatKind::Double];
/// A record says through which of these a rule holds.
pub(super) const LEVELS: [u32; 4] = [8, 16, 32, 64];
/// With more independent widths than this, 2, 3 and 4 bits are not mixed with 16 and more.
const MOST_FREELY_MIXED: usize = 2;
const MOST_ASSIGNMENTS: usize = 1 << 16;

/// A type for each class of a rule.
type Assignment = Vec<LaneType>;

fn choices(domain: Domain) -> Vec<LaneType> {
    match domain {
        Domain::Fixed(width) => vec![LaneType::Int(width)],
        // Such values are only passed on, which no width changes but a fast-math flag may.
        Domain::Any => vec![LaneType::Int(8), LaneType::Float(FloatKind::Half)],
        Domain::Float => FLOAT_KINDS.map(LaneType::Float).to_vec(),
        Domain::Int | Domain::Comparable => WIDTHS.map(LaneType::Int).to_vec(),
    }
}

/// The sizes of the types that were chosen and not given, as levels count them.
fn chosen_sizes(rule: &Rule, types: &[LaneType]) -> Vec<u32> {
    let chosen = rule
        .classes
        .iter()
        .zip(types)
        .filter(|(class, _)| !matches!(class.domain, Domain::Fixed(_) | Domain::Any));
    chosen
        .map(|(_, &ty)| if ty == LaneType::Float(FloatKind::Half) { 8 } else { ty.bits() })
        .collect()
}

/// Each level with its assignments, narrowest first, unless they are too many.
pub(super) fn by_level(rule: &Rule) -> Option<Vec<(u32, Vec<Assignment>)>> {
    let mut all: Vec<Assignment> = vec![Vec::new()];
    for class in &rule.classes {
        let choices = choices(class.domain);
        (all.len() * choices.len() <= MOST_ASSIGNMENTS).then_some(())?;
        all = all
            .iter()
            .flat_map(|types| choices.iter().map(move |&ty| [&types[..], &[ty]].concat()))
            .collect();
    }
    all.retain(|types| {
        let sizes = chosen_sizes(rule, types);
        let is_far_apart =
            sizes.iter().any(|size| (2..=4).contains(size)) && sizes.iter().any(|&size| size > 8);
        has_valid_left_side(rule, types) && (sizes.len() <= MOST_FREELY_MIXED || !is_far_apart)
    });
    // A counterexample reads best at a byte, so those types go first.
    all.sort_by_key(|types| {
        chosen_sizes(rule, types).iter().map(|size| size.abs_diff(8)).sum::<u32>()
    });
    let level_of =
        |types: &Assignment| chosen_sizes(rule, types).into_iter().fold(LEVELS[0], u32::max);
    let at =
        |level| (level, all.iter().filter(|types| level_of(types) == level).cloned().collect());
    Some(LEVELS.map(at).to_vec())
}
