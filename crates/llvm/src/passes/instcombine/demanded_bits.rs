//! Simplifies operands of which only some bits matter.
//!
//! A demand travels down through operations that have one use. The first simplification found is
//! made, and the driver comes back for more.

use foldwright_ir::{Flags, NewOp, Op, Opcode, Position, Value};
use foldwright_num::{Int, IntPredicate, KnownBits};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use crate::Scope;

/// How many operations down a demand travels.
const DEPTH: u32 = 5;
/// Each step costs as much as the width, so wider integers are left alone.
const WIDEST: u32 = 1024;

/// The one edit to make: a new value for an operand.
struct Edit {
    /// The operations from the one whose operand changes up to the root. Their other bits change.
    path: SmallVec<[Op; 6]>,
    index: usize,
    new: New,
}

enum New {
    Value(Value),
    Constant(Int),
    /// The operand's own operation with another opcode.
    Recoded(Opcode),
}

/// `and (or x, 0xF0), 0x0F` --> `and x, 0x0F`, and an operation whose bits are all known.
pub(super) fn drop_unused_bits(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (ty, result) = (facts.body.result_type(op), facts.body.result(op));
    let all = Int::all_ones(facts.width(result).filter(|&width| width <= WIDEST)?);
    if facts.body.opcode(op) != Opcode::ICmp {
        if let Some(number) = facts.result_bits(op).as_constant() {
            return Some(Change::Replace(editor.int(ty, number)));
        }
        if let Some(value) = bypass(&facts, op, &all) {
            return Some(Change::Replace(value));
        }
    }
    let Edit { path, index, new } = search_operands(&facts, op, &all, DEPTH)?;

    let old = editor.body.operand(path[0], index);
    let ty = editor.body.ty(old);
    let value = match new {
        New::Value(value) => value,
        New::Constant(number) => editor.int(ty, number),
        New::Recoded(opcode) => {
            let source = editor.body.defining_op(old)?;
            let operands: SmallVec<[Value; 2]> = editor.body.operands(source).into();
            let new = NewOp::new(opcode, &operands).flags(editor.body.flags(source));
            editor.build_at(Position::Before(source), new, ty)
        }
    };
    editor.body.set_operand(path[0], index, value);
    for changed in path {
        if !keeps_promises(editor.body.opcode(changed)) {
            scope.drop_poison_annotations(editor.body, changed);
        }
        if changed != op {
            editor.body.kill_records(editor.body.result(changed));
        }
    }
    Some(Change::Updated)
}

/// Whether the bits on which this opcode's flags depend are always demanded.
fn keeps_promises(opcode: Opcode) -> bool {
    opcode.is_shift()
}

/// All the bits at or below the highest of `bits`: those on which a sum's or product's depend.
fn with_lower(bits: &Int) -> Int {
    Int::low_bits(bits.width(), bits.active_bits())
}

/// An operand that has the same demanded bits as the result of `op`.
fn bypass(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<Value> {
    let opcode = facts.body.opcode(op);
    let &[left, right] = facts.body.operands(op) else { return None };
    let passes = |kept: Value, other: Value| {
        let (kept, other) = (|| facts.known_bits(kept), || facts.known_bits(other));
        match opcode {
            Opcode::And => demanded.is_subset_of(&(other().one | kept().zero)),
            Opcode::Or => demanded.is_subset_of(&(other().zero | kept().one)),
            Opcode::Xor => demanded.is_subset_of(&other().zero),
            Opcode::Add | Opcode::Sub => with_lower(demanded).is_subset_of(&other().zero),
            _ => false,
        }
    };
    if opcode == Opcode::AShr {
        // `ashr (shl x, C), C` changes only the high bits of `x`.
        let [source, amount] = facts.operands_of(left, Opcode::Shl)?;
        let is_spared = facts.int(right)?.to_u32_saturating() <= demanded.leading_zeros();
        return (amount == right && is_spared).then_some(source);
    }
    if passes(left, right) {
        return Some(left);
    }
    (opcode != Opcode::Sub && !right.is_constant() && passes(right, left)).then_some(right)
}

fn search_operands(facts: &Facts<'_>, op: Op, demanded: &Int, depth: u32) -> Option<Edit> {
    let found = |index, new| Some(Edit { path: smallvec![op], index, new });
    if let Some(number) = simpler_constant(facts, op, demanded) {
        return found(1, New::Constant(number));
    }
    demands(facts, op, demanded)?.into_iter().find_map(|(index, demanded)| {
        let value = facts.body.operand(op, index);
        // What is demanded in full is simplified when it is visited itself.
        let source = facts.definition(value).filter(|_| !demanded.is_all_ones())?;
        let known = facts.known_bits(value);
        if demanded.is_subset_of(&known.known()) {
            return found(index, New::Constant(known.one));
        }
        if let Some(inner) = bypass(facts, source, &demanded) {
            return found(index, New::Value(inner));
        }
        if depth == 0 || !facts.body.has_one_use(value) {
            return None;
        }
        if let Some(opcode) = zero_filling_form(facts, source, &demanded) {
            return found(index, New::Recoded(opcode));
        }
        let mut edit = search_operands(facts, source, &demanded, depth - 1)?;
        edit.path.push(op);
        Some(edit)
    })
}

/// `zext` for `sext`, or `lshr` for `ashr`, where no copy of the sign is demanded.
fn zero_filling_form(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<Opcode> {
    let (copies, opcode) = match (facts.body.opcode(op), facts.body.operands(op)) {
        (Opcode::SExt, &[source]) => (demanded.width() - facts.width(source)?, Opcode::ZExt),
        (Opcode::AShr, &[_, amount]) => (facts.int(amount)?.to_u32_saturating(), Opcode::LShr),
        _ => return None,
    };
    (copies <= demanded.leading_zeros()).then_some(opcode)
}

/// The second operand of `op` without the bits that do not matter, if it is a constant with some.
fn simpler_constant(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<Int> {
    let &[left, right] = facts.body.operands(op) else { return None };
    let number = facts.int(right)?;
    let simpler = match facts.body.opcode(op) {
        Opcode::And => &number & demanded & !facts.known_bits(left).zero,
        // A complement is the simplest `xor`.
        Opcode::Xor if demanded.is_subset_of(&number) => Int::all_ones(number.width()),
        Opcode::Or | Opcode::Xor => &number & demanded,
        Opcode::Add | Opcode::Mul => &number & with_lower(demanded),
        _ => return None,
    };
    (simpler != number).then_some(simpler)
}

/// The bits of each operand on which the demanded bits of `op` depend.
fn demands(facts: &Facts<'_>, op: Op, demanded: &Int) -> Option<SmallVec<[(usize, Int); 2]>> {
    let (body, width) = (facts.body, demanded.width());
    let (opcode, flags) = (body.opcode(op), body.flags(op));
    let known = |index| -> KnownBits { facts.known_bits(body.operand(op, index)) };
    let source_width = || facts.width(body.operand(op, 0)).filter(|&width| width <= WIDEST);
    let amount =
        || Some(facts.int(body.operand(op, 1))?.to_u32_saturating()).filter(|&it| it < width);
    let only = match opcode {
        // Only one side may lean on what is known of the other, since either may change.
        Opcode::And => {
            return Some(smallvec![(1, demanded.clone()), (0, demanded & !known(1).zero)]);
        }
        Opcode::Or => return Some(smallvec![(1, demanded.clone()), (0, demanded & !known(1).one)]),
        Opcode::Xor => return Some(smallvec![(1, demanded.clone()), (0, demanded.clone())]),
        Opcode::Select => return Some(smallvec![(1, demanded.clone()), (2, demanded.clone())]),
        Opcode::Add | Opcode::Sub | Opcode::Mul => {
            return Some(smallvec![(1, with_lower(demanded)), (0, with_lower(demanded))]);
        }
        Opcode::Trunc if flags.is_empty() => demanded.zext(source_width()?),
        Opcode::ZExt => demanded.trunc(source_width()?),
        Opcode::SExt => {
            let narrow = demanded.trunc(source_width()?);
            let needs_sign = demanded.active_bits() > narrow.width();
            if needs_sign { narrow.with_bit(narrow.width() - 1, true) } else { narrow }
        }
        Opcode::Shl => {
            let promised = if flags.is_empty() {
                0
            } else {
                amount()? + u32::from(flags.contains(Flags::NSW))
            };
            demanded.lshr(amount()?) | Int::high_bits(width, promised)
        }
        Opcode::LShr | Opcode::AShr => {
            let amount = amount()?;
            let promised = Int::low_bits(width, if flags.is_empty() { 0 } else { amount });
            let needs_sign = opcode == Opcode::AShr && demanded.leading_zeros() < amount;
            demanded.shl(amount) | promised | Int::high_bits(width, needs_sign.into())
        }
        Opcode::Bswap => demanded.swap_bytes(),
        Opcode::ICmp if source_width().is_some() => compared_bits(facts, op)?,
        _ => return None,
    };
    Some(smallvec![(0, only)])
}

/// The bits that decide a comparison with a constant.
fn compared_bits(facts: &Facts<'_>, op: Op) -> Option<Int> {
    let bound = facts.int(facts.body.operand(op, 1))?;
    let width = bound.width();
    let ignored = match facts.body.int_predicate(op)? {
        IntPredicate::Slt if bound.is_zero() => width - 1,
        IntPredicate::Sgt if bound.is_all_ones() => width - 1,
        IntPredicate::Ugt => bound.trailing_ones(),
        IntPredicate::Ult => bound.trailing_zeros(),
        _ => return None,
    };
    Some(!Int::low_bits(width, ignored))
}
