//! Recognises shifts, masks and `or`s that together reverse the bytes or bits of one value.

use foldwright_ir::{NewOp, Op, Opcode, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::SmallVec;

use crate::Scope;

const WIDEST: usize = 128;
/// The most operations that are followed, and so the deepest that the search goes.
const MOST_STEPS: usize = 64;
/// The origin of a bit that is always zero.
const NOWHERE: u8 = u8::MAX;

/// For each bit of a value, the bit of the source that it is.
type Origins = [u8; WIDEST];

struct Tracer<'a, 'f> {
    facts: &'a Facts<'f>,
    source: Option<Value>,
    steps: usize,
    /// The values with several uses that have been followed.
    shared: SmallVec<[(Value, Origins); 2]>,
}

fn origins(width: usize, of_bit: impl Fn(usize) -> Option<u8>) -> Origins {
    let mut all = [NOWHERE; WIDEST];
    (0..width).for_each(|bit| all[bit] = of_bit(bit).unwrap_or(NOWHERE));
    all
}

/// The place that a bit takes when the bytes, or else the bits, of a value are reversed.
fn mirrored(opcode: Opcode, width: usize, bit: usize) -> usize {
    if opcode == Opcode::Bswap { width - 8 - bit / 8 * 8 + bit % 8 } else { width - 1 - bit }
}

impl Tracer<'_, '_> {
    fn trace(&mut self, value: Value) -> Option<Origins> {
        if let Some(known) = self.shared.iter().find(|it| it.0 == value) {
            return Some(known.1);
        }
        let width = Some(self.facts.width(value)? as usize).filter(|&it| it <= WIDEST)?;
        let found = match self.facts.definition(value).filter(|&op| self.moves_bits(op)) {
            Some(op) => self.trace_through(op, width)?,
            None if *self.source.get_or_insert(value) == value => {
                origins(width, |bit| Some(bit as u8))
            }
            None => return None,
        };
        if !self.facts.body.has_one_use(value) {
            self.shared.push((value, found));
        }
        Some(found)
    }

    fn moves_bits(&self, op: Op) -> bool {
        use Opcode::*;
        let last = || self.facts.int(*self.facts.body.inputs(op).last()?);
        match self.facts.body.opcode(op) {
            Or => last().is_none(),
            ZExt | Trunc | Bswap | BitReverse => true,
            And => last().is_some(),
            Shl | LShr | Fshl => last().is_some_and(|it| it.to_u32_saturating() < it.width()),
            _ => false,
        }
    }

    fn trace_through(&mut self, op: Op, width: usize) -> Option<Origins> {
        self.steps += 1;
        (self.steps <= MOST_STEPS).then_some(())?;
        let (opcode, operands) = (self.facts.body.opcode(op), self.facts.body.inputs(op));
        let constant = self.facts.int(*operands.last()?);
        let amount = constant.as_ref().map_or(0, |it| it.to_u32_saturating() as usize);
        let first = self.trace(operands[0])?;
        Some(match opcode {
            Opcode::Or => {
                let second = self.trace(operands[1])?;
                let agree = |(&one, &other): (&u8, &u8)| one == other || one.max(other) == NOWHERE;
                first.iter().zip(&second).all(agree).then_some(())?;
                origins(width, |bit| Some(first[bit].min(second[bit])))
            }
            Opcode::And => {
                origins(width, |bit| constant.as_ref()?.get_bit(bit as u32).then(|| first[bit]))
            }
            Opcode::Shl => origins(width, |bit| Some(first[bit.checked_sub(amount)?])),
            Opcode::LShr => origins(width, |bit| first.get(bit + amount).copied()),
            Opcode::Fshl => {
                let low = self.trace(operands[1])?;
                origins(width, |bit| {
                    Some(
                        bit.checked_sub(amount)
                            .map_or_else(|| low[bit + width - amount], |it| first[it]),
                    )
                })
            }
            Opcode::Bswap | Opcode::BitReverse => {
                origins(width, |bit| Some(first[mirrored(opcode, width, bit)]))
            }
            _ => origins(width, |bit| Some(first[bit])),
        })
    }
}

/// `x << 24 | (x << 8 & 0xFF0000) | (x >> 8 & 0xFF00) | x >> 24` --> `bswap x`; likewise
/// `bitreverse`, and either of them in a narrower type or under a mask.
pub(super) fn reversed_bytes_or_bits(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (result, ty) = (facts.body.result(op), facts.body.result_type(op));
    let whole = facts.width(result).filter(|&width| width > 1)? as usize;
    let mut tracer = Tracer { facts: &facts, source: None, steps: 0, shared: SmallVec::new() };
    let found = tracer.trace(result)?;
    let (source, steps) = (tracer.source.filter(|&source| source != result)?, tracer.steps);
    let width = found.iter().rposition(|&origin| origin != NOWHERE)? + 1;
    let is_reversal = |&opcode: &Opcode| {
        let is_in_place =
            |bit| found[bit] == NOWHERE || found[bit] as usize == mirrored(opcode, width, bit);
        opcode != facts.body.opcode(op)
            && (opcode == Opcode::BitReverse || width.is_multiple_of(16))
            && (0..width).all(is_in_place)
    };
    let opcode = [Opcode::Bswap, Opcode::BitReverse].into_iter().find(is_reversal)?;
    let kept = (0..width).filter(|&bit| found[bit] != NOWHERE);
    let mask = kept.fold(Int::zero(width as u32), |mask, bit| mask.with_bit(bit as u32, true));
    let extras = [facts.width(source)? as usize != width, !mask.is_all_ones(), width != whole];
    // Part of a reversal is only worth making of more operations than it takes.
    let added = extras.into_iter().filter(|&it| it).count();
    (added == 0 || steps > added + 1 && mask.count_ones() > 1).then_some(())?;

    let narrow = scope.context.with_scalar(ty, Type::int(width as u32));
    let source = editor.resize(source, narrow, false);
    let reversed = editor.build(NewOp::new(opcode, &[source]), narrow);
    let masked =
        if mask.is_all_ones() { reversed } else { editor.binary_with(Opcode::And, reversed, mask) };
    Some(Change::Replace(editor.resize(masked, ty, false)))
}
