//! Simplifies operands of which only some bits matter.
//!
//! A demand travels down through operations that have one use. The first simplification found is
//! made, and the driver comes back for more.

mod demands;
mod substitutes;

use foldwright_ir::{NewOp, Op, Opcode, Position, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts};
use smallvec::{SmallVec, smallvec};

use self::demands::demands;
use self::substitutes::{Term, bypass, cheaper_form, simpler_constant};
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
    new: Term,
}

pub(super) fn is_root(opcode: Opcode) -> bool {
    use Opcode::*;
    opcode.is_binary() || matches!(opcode, Trunc | ZExt | SExt | Select | ICmp | Fshl | Fshr)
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
        if facts.body.opcode(op) == Opcode::Xor
            && let Some(term) = cheaper_form(&facts, op, &all)
        {
            return Some(Change::Replace(build(editor, op, term, ty)));
        }
    }
    let Edit { path, index, new } = search_operands(&facts, op, &all, DEPTH)?;

    let old = editor.body.operand(path[0], index);
    let value =
        build(editor, editor.body.defining_op(old).unwrap_or(path[0]), new, editor.body.ty(old));
    editor.body.set_operand(path[0], index, value);
    for changed in path {
        // The bits on which the flags of a left shift by a constant depend are always demanded.
        if editor.facts().with_constant(editor.body.result(changed), Opcode::Shl).is_none() {
            scope.drop_poison_annotations(editor.body, changed);
        }
        if changed != op {
            editor.body.kill_records(editor.body.result(changed));
        }
    }
    Some(Change::Updated)
}

fn build(editor: &mut Editor<'_, '_>, before: Op, term: Term, ty: Type) -> Value {
    match term {
        Term::Value(value) => value,
        Term::Int(number) => editor.int(ty, number),
        Term::Operation(opcode, flags, terms) => {
            let operands: SmallVec<[Value; 2]> =
                terms.into_iter().map(|term| build(editor, before, term, ty)).collect();
            editor.build_at(
                Position::Before(before),
                NewOp::new(opcode, &operands).flags(flags),
                ty,
            )
        }
    }
}

fn search_operands(facts: &Facts<'_>, op: Op, demanded: &Int, depth: u32) -> Option<Edit> {
    let found = |index, new| Some(Edit { path: smallvec![op], index, new });
    if let Some((index, number)) = simpler_constant(facts, op, demanded) {
        return found(index, Term::Int(number));
    }
    demands(facts, op, demanded)?.into_iter().find_map(|(index, demanded)| {
        let value = facts.body.operand(op, index);
        // What is demanded in full is simplified when it is visited itself.
        let source = facts.definition(value).filter(|_| !demanded.is_all_ones())?;
        let known = facts.known_bits(value);
        if demanded.is_subset_of(&known.known()) {
            return found(index, Term::Int(known.one));
        }
        if let Some(inner) = bypass(facts, source, &demanded) {
            return (!is_rotated(facts, op, index)).then(|| found(index, Term::Value(inner)))?;
        }
        if depth == 0 || !facts.body.has_one_use(value) {
            return None;
        }
        if let Some(term) = cheaper_form(facts, source, &demanded) {
            return found(index, term);
        }
        let mut edit = search_operands(facts, source, &demanded, depth - 1)?;
        edit.path.push(op);
        Some(edit)
    })
}

/// Whether this operand is the value of a rotation, or of one that is about to be recognised.
/// A change to one of its two uses would make a dearer funnel shift of it.
fn is_rotated(facts: &Facts<'_>, op: Op, index: usize) -> bool {
    let (body, value) = (facts.body, facts.body.operand(op, index));
    let opposite = match body.opcode(op) {
        Opcode::Fshl | Opcode::Fshr => return index < 2 && body.operand(op, 1 - index) == value,
        Opcode::Shl => Opcode::LShr,
        Opcode::LShr => Opcode::Shl,
        _ => return false,
    };
    let union = body.sole_user(body.result(op)).filter(|&user| body.opcode(user) == Opcode::Or);
    union.is_some_and(|union| {
        body.operands(union).iter().any(|&half| facts.operands_of(half, opposite) == Some([value]))
    })
}
