//! Trees of `and`, of `or` and of `xor`: repeats and opposites cancel, and masks merge.

use foldwright_ir::{Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::Facts;
use rustc_hash::{FxHashMap, FxHashSet};

use super::emit::Emitter;
use super::trees::{Family, Leaf, Tree};

/// `(x & 12) & (y & x) & 6 --> (x & 4) & y`
pub(super) fn rebuild(emitter: &mut Emitter<'_>, tree: &Tree, opcode: Opcode) -> Option<Value> {
    let combine =
        |one: bool, other: bool| Some(if opcode == Opcode::Xor { one ^ other } else { true });
    let mut leaves = tree.leaves(emitter.body, true, |_, _, counts| Some(counts), combine)?;
    leaves.retain(|leaf| leaf.weight);
    let (zero, ones) = (emitter.zero(), emitter.unit(true));
    let (identity, absorbing) = if opcode == Opcode::And { (ones, zero) } else { (zero, ones) };

    let mut constant = identity;
    for number in leaves.extract_if(.., |leaf| emitter.is_number(leaf.value)) {
        constant = emitter.fold(opcode, constant, number.value)?;
    }
    let mut operands: Vec<Value> = leaves.iter().map(|leaf| leaf.value).collect();
    if opcode == Opcode::Xor {
        operands = merge_masks(emitter, &leaves, &mut constant)?;
    } else if constant == absorbing || has_opposites(&emitter.facts(), &operands) {
        return Some(absorbing);
    }
    operands.extend((constant != identity).then_some(constant));
    Some(emitter.chain(Family::Bitwise(opcode), opcode, operands).unwrap_or(identity))
}

fn has_opposites(facts: &Facts<'_>, operands: &[Value]) -> bool {
    let plain: FxHashSet<Value> = operands.iter().filter_map(|&it| facts.negated(it)).collect();
    operands.iter().any(|operand| plain.contains(operand))
}

/// Operands of an `xor` that together are `(source & mask) ^ flipped`.
struct Masked {
    source: Value,
    mask: Int,
    flipped: Int,
    operands: Vec<Value>,
    /// How many instructions go if those operands do.
    saved: usize,
}

impl Masked {
    fn read(facts: &Facts<'_>, leaf: &Leaf<bool>, width: u32) -> Self {
        let [and, or] = [Opcode::And, Opcode::Or].map(|it| facts.with_constant(leaf.value, it));
        let (source, mask, flipped) = match (and, or) {
            (Some((source, mask)), _) => (source, mask, Int::zero(width)),
            (_, Some((source, set))) => (source, !&set, set),
            _ => (leaf.value, Int::all_ones(width), Int::zero(width)),
        };
        let saved = 1 + usize::from(leaf.is_private && source != leaf.value);
        Self { source, mask, flipped, operands: vec![leaf.value], saved }
    }
}

/// `(x | A) ^ (x & B) --> (x & (~A ^ B)) ^ A`, where that takes no more instructions.
fn merge_masks(
    emitter: &mut Emitter<'_>,
    leaves: &[Leaf<bool>],
    constant: &mut Value,
) -> Option<Vec<Value>> {
    let (context, ty) = (emitter.scope.context, emitter.ty);
    let width = context.lane_width(ty)?;
    let mut groups: Vec<Masked> = Vec::new();
    let mut places: FxHashMap<Value, usize> = FxHashMap::default();
    for leaf in leaves {
        let masked = Masked::read(&emitter.facts(), leaf, width);
        let place = *places.entry(masked.source).or_insert(groups.len());
        match groups.get_mut(place) {
            Some(group) => {
                group.mask = &group.mask ^ &masked.mask;
                group.flipped = &group.flipped ^ &masked.flipped;
                group.operands.push(leaf.value);
                group.saved += masked.saved;
            }
            None => groups.push(masked),
        }
    }
    let mut operands = Vec::new();
    for Masked { source, mask, flipped, operands: old, saved } in groups {
        let number = |number| context.splat(ty, context.int(number));
        let merged = emitter.fold(Opcode::Xor, *constant, number(flipped))?;
        let takes_xor = |constant| usize::from(constant != emitter.zero());
        let added = if mask.is_zero() { 0 } else { 1 + usize::from(!mask.is_all_ones()) };
        let (before, after) = (saved + takes_xor(*constant), added + takes_xor(merged));
        if after > before || after == before && old.len() == 1 {
            operands.extend(old);
            continue;
        }
        *constant = merged;
        if mask.is_all_ones() {
            operands.push(source);
        } else if !mask.is_zero() {
            operands.push(emitter.binary(Opcode::And, source, number(mask)));
        }
    }
    Some(operands)
}
