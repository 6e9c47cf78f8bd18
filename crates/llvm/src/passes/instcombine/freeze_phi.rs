//! Moves `freeze` through a phi, and so out of a loop.

use foldwright_ir::{Op, Opcode, Position, Value};
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use super::freeze::{defined_version, freeze_at};
use crate::Scope;

/// The most incoming values, and the most operations of one trip round a loop, that are examined.
const MOST_EXAMINED: usize = 32;

/// The operations between `phi` and the value that comes round a loop to it, if with no flags they
/// give poison only when the phi is poison.
fn trip(facts: &Facts<'_>, phi: Op, next: Value) -> Option<SmallVec<[Op; 4]>> {
    let body = facts.body;
    let (mut ops, mut pending): (SmallVec<[Op; 4]>, SmallVec<[Value; 8]>) =
        (smallvec![], smallvec![next]);
    while let Some(value) = pending.pop() {
        let source = facts.definition(value);
        let is_known = source.is_some_and(|op| op == phi || ops.contains(&op));
        if is_known || facts.before(phi).is_well_defined(value) {
            continue;
        }
        let op = source.filter(|&op| !facts.creates_poison(op))?;
        if ops.len() == MOST_EXAMINED || body.operands(op).len() > MOST_EXAMINED {
            return None;
        }
        ops.push(op);
        pending.extend_from_slice(body.operands(op));
    }
    Some(ops)
}

/// `freeze (phi [0, a], [x, b])` --> `phi [0, a], [freeze x, b]`, and
/// `freeze (i = phi [x, entry], [i + 1, loop])` --> `i = phi [freeze x, entry], [i + 1, loop]`.
pub(super) fn push_freeze_through_phi(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    freeze: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, tree) = (facts.body, facts.surroundings.dominators?);
    let result = body.operand(freeze, 0);
    let phi = body
        .defined_by(result, Opcode::Phi)
        .filter(|&phi| body.operands(phi).len() <= MOST_EXAMINED)?;
    let place_of = |block| tree.subtree(block).map(|places| places.start);

    let mut constants: SmallVec<[(usize, Value); 4]> = smallvec![];
    let mut weakened: SmallVec<[Op; 4]> = smallvec![phi];
    let mut suspect = None;
    for (index, (value, source)) in body.pairs(phi).enumerate() {
        let terminator = body.terminator(source);
        if !tree.is_reachable(source) || facts.before(terminator).is_well_defined(value) {
            continue;
        }
        if let Some(constant) = defined_version(scope, &facts, value) {
            constants.push((index, constant));
        } else if tree.dominates(body.block_of(phi), source) {
            weakened.extend(trip(&facts, phi, value)?);
        } else {
            // A freeze only ever moves to an earlier block, so it cannot circle.
            let is_earlier = place_of(source) < place_of(body.block_of(phi));
            let has_room =
                body.defining_op(value) != Some(terminator) && !body.opcode(terminator).is_pad();
            if !is_earlier || !has_room || suspect.replace((index, value, terminator)).is_some() {
                return None;
            }
        }
    }
    // On a path that may not lead to the phi, a freeze pays only by leaving a loop.
    let is_loop = weakened.len() > 1;
    if suspect.is_some_and(|(.., terminator)| !is_loop && body.opcode(terminator) != Opcode::Br) {
        return None;
    }

    if let Some((index, value, terminator)) = suspect {
        constants.push((index, freeze_at(editor, Position::Before(terminator), value)));
    }
    for (index, value) in constants {
        editor.body.set_operand(phi, index, value);
    }
    for op in weakened {
        scope.drop_poison_annotations(editor.body, op);
    }
    Some(Change::Replace(result))
}
