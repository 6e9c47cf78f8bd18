//! Operations on whole vectors.
//!
//! An operand of one lane stands for a splat in a lane-wise operation. Everywhere else, the caller
//! gives every lane.

use foldwright_ir::Opcode;
use foldwright_num::Int;
use smallvec::SmallVec;

use super::{
    FloatEnvironment, Lane, LaneType, Mode, Operation, Outcome, evaluate_lane, evaluate_pair,
};

/// Where a vector's first lane lies when the vector is read as one integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    /// In the lowest bits.
    Little,
    /// In the highest bits.
    Big,
}

/// Evaluates a lane-wise operation, a reduction, `extractelement` or `insertelement`.
pub fn evaluate_lanes(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[&[Lane]],
) -> Outcome<Vec<Lane>> {
    match (operation.opcode, operands) {
        (Opcode::ExtractElement | Opcode::InsertElement, [.., [Lane::Undef]])
            if mode == Mode::Exact =>
        {
            Outcome::Declined
        }
        (Opcode::ExtractElement, [vector, [index]]) => Outcome::Value(vec![
            position(vector, index).map_or(Lane::Poison, |at| vector[at].clone()),
        ]),
        (Opcode::InsertElement, [vector, [element], [index]]) => {
            Outcome::Value(insert(vector, element, index))
        }
        (opcode, [vector]) if let Some(step) = reduction_step(opcode) => {
            reduce(mode, environment, &Operation::new(step, operation.result), vector)
                .map(|lane| vec![lane])
        }
        _ => lane_wise(operands, |lanes| evaluate_lane(mode, environment, operation, lanes)),
    }
}

/// [`evaluate_pair`] for each lane.
pub fn evaluate_pair_lanes(
    mode: Mode,
    environment: &FloatEnvironment,
    operation: &Operation,
    operands: &[&[Lane]],
) -> Outcome<(Vec<Lane>, Vec<Lane>)> {
    lane_wise(operands, |lanes| evaluate_pair(mode, environment, operation, lanes))
}

fn lane_wise<T, C: Default + Extend<T>>(
    operands: &[&[Lane]],
    evaluate: impl Fn(&[Lane]) -> Outcome<T>,
) -> Outcome<C> {
    let count = operands.iter().map(|lanes| lanes.len()).find(|&count| count != 1).unwrap_or(1);
    if operands.iter().any(|lanes| lanes.len() != 1 && lanes.len() != count) {
        return Outcome::Declined;
    }
    let evaluate_at = |index: usize| {
        let lanes = operands.iter().map(|lanes| lanes[index.min(lanes.len() - 1)].clone());
        evaluate(&lanes.collect::<SmallVec<[Lane; 3]>>())
    };
    (0..count).map(evaluate_at).collect()
}

/// `None` for an index that is out of range, or may be.
fn position(vector: &[Lane], index: &Lane) -> Option<usize> {
    usize::try_from(index.as_int()?.to_u64()?).ok().filter(|&at| at < vector.len())
}

fn insert(vector: &[Lane], element: &Lane, index: &Lane) -> Vec<Lane> {
    let Some(at) = position(vector, index) else { return vec![Lane::Poison; vector.len()] };
    let mut lanes = vector.to_vec();
    lanes[at] = element.clone();
    lanes
}

/// The operation that a reduction repeats.
fn reduction_step(opcode: Opcode) -> Option<Opcode> {
    Some(match opcode {
        Opcode::ReduceAdd => Opcode::Add,
        Opcode::ReduceMul => Opcode::Mul,
        Opcode::ReduceAnd => Opcode::And,
        Opcode::ReduceOr => Opcode::Or,
        Opcode::ReduceXor => Opcode::Xor,
        Opcode::ReduceUMin => Opcode::UMin,
        Opcode::ReduceUMax => Opcode::UMax,
        Opcode::ReduceSMin => Opcode::SMin,
        Opcode::ReduceSMax => Opcode::SMax,
        _ => return None,
    })
}

fn reduce(
    mode: Mode,
    environment: &FloatEnvironment,
    step: &Operation,
    vector: &[Lane],
) -> Outcome<Lane> {
    let Some((first, rest)) = vector.split_first() else { return Outcome::Declined };
    rest.iter().fold(Outcome::Value(first.clone()), |total, lane| {
        total.and_then(|total| evaluate_lane(mode, environment, step, &[total, lane.clone()]))
    })
}

/// Picks lanes from `left` followed by `right`. A mask entry past both picks poison.
pub fn shuffle_lanes(left: &[Lane], right: &[Lane], mask: &[u32]) -> Vec<Lane> {
    let pick = |index: usize| left.get(index).or_else(|| right.get(index - left.len()));
    mask.iter().map(|&index| pick(index as usize).cloned().unwrap_or(Lane::Poison)).collect()
}

/// Reads the bits of `lanes`, which have the type `from`, as lanes of the type `to`.
///
/// Where lanes merge, [`Mode::Replace`] takes a part that is poison or undef for zeros.
pub fn bitcast_lanes(
    mode: Mode,
    order: ByteOrder,
    lanes: &[Lane],
    from: LaneType,
    to: LaneType,
) -> Outcome<Vec<Lane>> {
    let (from_bits, to_bits) = (from.bits() as usize, to.bits() as usize);
    let total_bits = lanes.len() * from_bits;
    if !total_bits.is_multiple_of(to_bits)
        || (mode == Mode::Exact && lanes.iter().any(Lane::is_undef))
    {
        return Outcome::Declined;
    }
    let mut lowest_first: Vec<&Lane> = lanes.iter().collect();
    if order == ByteOrder::Big {
        lowest_first.reverse();
    }
    let bytes = pack(&lowest_first, from_bits);
    let all_undef = lanes.iter().all(Lane::is_undef);
    let read = |start: usize| {
        let sources = &lowest_first[start / from_bits..(start + to_bits).div_ceil(from_bits)];
        let poisoned = sources.iter().filter(|lane| lane.is_poison()).count();
        if poisoned == sources.len() || (mode == Mode::Exact && poisoned > 0) {
            Lane::Poison
        } else if all_undef || matches!(sources, [Lane::Undef]) {
            Lane::Undef
        } else {
            let window = &bytes[start / 8..(start + to_bits).div_ceil(8)];
            let bits = Int::from_le_bytes(8 * window.len() as u32, window);
            Lane::from_bits(to, bits.extract(start as u32 % 8, to.bits()))
        }
    };
    let mut result: Vec<Lane> = (0..total_bits).step_by(to_bits).map(read).collect();
    if order == ByteOrder::Big {
        result.reverse();
    }
    Outcome::Value(result)
}

/// The lanes' bits end to end, lowest first, with zeros for poison and undef.
fn pack(lanes: &[&Lane], lane_bits: usize) -> Vec<u8> {
    let mut bytes = vec![0; (lanes.len() * lane_bits).div_ceil(8)];
    for (index, lane) in lanes.iter().enumerate() {
        let Some(bits) = lane.bits() else { continue };
        let start = index * lane_bits;
        let skipped = start as u32 % 8;
        let aligned = bits.zext(bits.width() + skipped).shl(skipped);
        for (byte, part) in bytes[start / 8..].iter_mut().zip(aligned.to_le_bytes()) {
            *byte |= part;
        }
    }
    bytes
}
