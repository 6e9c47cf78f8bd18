//! Does a computation in the type that it is cast to, so that the casts around it cancel.

use foldwright_ir::{NewOp, Op, Opcode, Position, Type, Value};
use foldwright_num::Int;
use foldwright_rewrite::{Change, Editor, Facts, Host};
use smallvec::SmallVec;

use crate::Scope;

/// The deepest expression that is redone.
const DEPTH: u32 = 6;

/// `trunc (add (zext a), (zext b))` --> `add a, b`, and `zext (add (trunc a), 1)` -->
/// `and (add a, 1), mask`.
pub(super) fn compute_in_cast_type(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    cast: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (opcode, source, ty) =
        (facts.body.opcode(cast), facts.body.operand(cast, 0), facts.body.result_type(cast));
    // Two casts in a row are the rules' business.
    facts.definition(source).filter(|&op| !facts.body.opcode(op).is_cast())?;
    let (from, to) = (facts.width(source)?, facts.width(facts.body.result(cast))?);
    let may_become = |ty| match scope.context.is_vector(ty) {
        true => to < from,
        false => scope.may_change_type(facts.body.ty(source), ty),
    };
    if from == 1 || !may_become(ty) || !can_redo(&facts, source, to, DEPTH) {
        // A part of the way is a gain too, as for the average of two bytes.
        let double =
            (2 * to < from && to > 1 && !scope.context.is_vector(ty)).then(|| Type::int(2 * to))?;
        (may_become(double) && can_redo(&facts, source, 2 * to, DEPTH)).then_some(())?;
        let redone = redo(scope, editor, source, double);
        return Some(Change::Replace(editor.cast(Opcode::Trunc, redone, ty)));
    }
    let redone = redo(scope, editor, source, ty);
    Some(Change::Replace(match opcode {
        Opcode::ZExt => editor.binary_with(Opcode::And, redone, Int::low_bits(to, from)),
        Opcode::SExt if editor.facts().sign_bits(redone) <= to - from => {
            let spare = Int::new(to, (to - from).into());
            let raised = editor.binary_with(Opcode::Shl, redone, spare.clone());
            editor.binary_with(Opcode::AShr, raised, spare)
        }
        _ => redone,
    }))
}

/// Whether the low bits that `value` shares with a type of this width can be computed in that
/// type with no more instructions.
fn can_redo(facts: &Facts<'_>, value: Value, width: u32, depth: u32) -> bool {
    let body = facts.body;
    let Some(op) = facts.definition(value) else {
        return value.is_constant() && facts.host.constant(body, value, false).is_some()
            || facts.host.lanes(value).is_some();
    };
    let own_width = facts.width(value).unwrap_or(width);
    let is_cast = matches!(body.opcode(op), Opcode::ZExt | Opcode::SExt | Opcode::Trunc);
    if is_cast && facts.width(body.operand(op, 0)) == Some(width) {
        return true;
    }
    let is_squared = || {
        body.use_count(value) == 2
            && body.users(value).all(|user| body.operands(user) == [value, value])
    };
    if depth == 0 || !body.has_one_use(value) && !is_squared() {
        return false;
    }
    let operand = |index| can_redo(facts, body.operand(op, index), width, depth - 1);
    let shifts_within = || {
        let most = facts.known_bits(body.operand(op, 1)).unsigned_max().to_u32_saturating();
        most < width.min(own_width) && (width < own_width || body.operand(op, 1).is_constant())
    };
    // These operations read high bits, so are narrowed only where those say nothing.
    let cut = own_width.checked_sub(width);
    let fits = |index| {
        cut.is_some_and(|cut| facts.known_bits(body.operand(op, index)).min_leading_zeros() >= cut)
    };
    // The zeros that a narrower shift brings in may all be cut off by its user.
    let is_cut_short = || {
        let user = body.sole_user(value).filter(|&user| body.opcode(user) == Opcode::Trunc);
        let kept =
            user.and_then(|user| facts.width(body.result(user))).filter(|_| user == Some(facts.at));
        let most = facts.known_bits(body.operand(op, 1)).unsigned_max().to_u32_saturating();
        kept.is_some_and(|kept| most.saturating_add(kept) <= width)
    };
    match body.opcode(op) {
        Opcode::Add | Opcode::Sub | Opcode::Mul | Opcode::And | Opcode::Or | Opcode::Xor => {
            operand(1) && (body.operand(op, 0) == body.operand(op, 1) || operand(0))
        }
        Opcode::Select => operand(1) && operand(2),
        Opcode::Shl => operand(1) && operand(0) && shifts_within(),
        Opcode::LShr => operand(1) && operand(0) && shifts_within() && (fits(0) || is_cut_short()),
        Opcode::AShr => {
            operand(1)
                && operand(0)
                && shifts_within()
                && cut.is_some_and(|cut| facts.sign_bits(body.operand(op, 0)) > cut)
        }
        // What is known of a divisor must hold where the division is, which may be before the cast.
        Opcode::UDiv | Opcode::URem => {
            facts.int(body.operand(op, 1)).is_some() && operand(0) && fits(1) && fits(0)
        }
        _ => is_cast,
    }
}

/// Builds what [`can_redo`] accepted, each operation beside its original and with no flags.
fn redo(scope: Scope<'_>, editor: &mut Editor<'_, '_>, value: Value, ty: Type) -> Value {
    let width = |editor: &Editor<'_, '_>, ty| {
        editor.body.context().lane_width(ty).expect("an integer type")
    };
    let Some(op) = editor.body.defining_op(value) else {
        let narrows = width(editor, ty) < width(editor, editor.body.ty(value));
        let cast = if narrows { Opcode::Trunc } else { Opcode::SExt };
        return scope
            .fold_constants(NewOp::new(cast, &[value]), ty)
            .expect("a leaf has only plain lanes");
    };
    let mut opcode = editor.body.opcode(op);
    let mut operands: SmallVec<[Value; 3]> = editor.body.operands(op).into();
    if opcode.is_cast() {
        let source = editor.body.ty(operands[0]);
        if source == ty {
            return operands[0];
        } else if width(editor, source) > width(editor, ty) {
            opcode = Opcode::Trunc;
        } else if opcode == Opcode::Trunc {
            opcode = Opcode::ZExt;
        }
    } else if operands.len() == 2 && operands[0] == operands[1] {
        let only = redo(scope, editor, operands[0], ty);
        operands.fill(only);
    } else {
        for operand in operands.iter_mut().skip(usize::from(opcode == Opcode::Select)) {
            *operand = redo(scope, editor, *operand, ty);
        }
    }
    let redone = editor.build_at(Position::Before(op), NewOp::new(opcode, &operands), ty);
    if let Some(new) = editor.body.defining_op(redone) {
        editor.body.set_location(new, editor.body.location(op));
        editor.body.set_attachments(new, editor.body.attachments(op));
    }
    editor.body.take_name(redone, value);
    redone
}
