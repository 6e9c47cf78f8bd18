//! Recognises shifts, masks and `or`s that together reverse the bytes or bits of one value.

use foldwright_ir::{NewOp, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor, Facts};

use crate::Scope;

const WIDEST: usize = 64;
/// The most operations that are followed; a reversal of 64 bits in six rounds needs under 300.
const MOST_STEPS: u32 = 400;
const DEPTH: u32 = 20;

/// For each bit of a value, the bit of the source that it is, or `None` if it is zero.
type Origins = [Option<u8>; WIDEST];

struct Tracer<'a, 'f> {
    facts: &'a Facts<'f>,
    width: usize,
    source: Option<Value>,
    steps: u32,
}

impl Tracer<'_, '_> {
    fn trace(&mut self, value: Value, depth: u32) -> Option<Origins> {
        self.steps += 1;
        if self.steps > MOST_STEPS || depth == 0 {
            return None;
        }
        let (facts, width) = (self.facts, self.width);
        let opcode = facts
            .definition(value)
            .filter(|_| self.source != Some(value))
            .map(|op| facts.body.opcode(op));
        let operands = facts.definition(value).map_or(&[][..], |op| facts.body.inputs(op));
        let constant = operands.last().and_then(|&last| facts.int(last));
        let amount =
            constant.as_ref().map(|it| it.to_u32_saturating() as usize).filter(|&it| it < width);
        let mut operand = |index: usize| self.trace(operands[index], depth - 1);
        let from = |pick: &dyn Fn(usize) -> Option<u8>| {
            Some(std::array::from_fn(|bit| pick(bit).filter(|_| bit < width)))
        };
        match (opcode, &constant, amount) {
            (Some(Opcode::Or), None, _) => {
                let (left, right) = (operand(0)?, operand(1)?);
                let agree =
                    left.iter().zip(&right).all(|(one, other)| one.is_none() || other.is_none());
                from(&|bit| left[bit].or(right[bit])).filter(|_| agree)
            }
            (Some(Opcode::And), Some(mask), _) => {
                let inner = operand(0)?;
                from(&|bit| inner[bit].filter(|_| mask.get_bit(bit as u32)))
            }
            (Some(Opcode::Shl), _, Some(amount)) => {
                let inner = operand(0)?;
                from(&|bit| inner[bit.checked_sub(amount)?])
            }
            (Some(Opcode::LShr), _, Some(amount)) => {
                let inner = operand(0)?;
                from(&|bit| *inner.get(bit + amount)?)
            }
            (Some(Opcode::Fshl), _, Some(amount)) => {
                let (high, low) = (operand(0)?, operand(1)?);
                from(&|bit| {
                    bit.checked_sub(amount).map_or_else(|| low[bit + width - amount], |it| high[it])
                })
            }
            _ => {
                from(&|bit| Some(bit as u8)).filter(|_| *self.source.get_or_insert(value) == value)
            }
        }
    }
}

/// `x << 24 | (x << 8 & 0xFF0000) | (x >> 8 & 0xFF00) | x >> 24` --> `bswap x`; likewise `bitreverse`.
pub(super) fn reversed_bytes_or_bits(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let result = facts.body.result(op);
    let width = Some(facts.width(result)? as usize).filter(|width| (8..=WIDEST).contains(width))?;
    let mut tracer = Tracer { facts: &facts, width, source: None, steps: 0 };
    let origins = tracer.trace(result, DEPTH)?;
    let source = tracer.source.filter(|&source| source != result)?;
    let is = |origin_of: &dyn Fn(usize) -> usize| {
        (0..width).all(|bit| origins[bit] == Some(origin_of(bit) as u8))
    };
    let opcode = if width.is_multiple_of(16) && is(&|bit| width - 8 - bit / 8 * 8 + bit % 8) {
        Opcode::Bswap
    } else {
        is(&|bit| width - 1 - bit).then_some(Opcode::BitReverse)?
    };
    Some(Change::Replace(editor.build(NewOp::new(opcode, &[source]), editor.body.ty(source))))
}
