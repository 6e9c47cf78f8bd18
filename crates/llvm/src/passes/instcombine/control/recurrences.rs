//! Phis that take one value into a loop, and the result of one operation round it.

use foldwright_ir::{Body, Flags, NewOp, Op, Opcode, Position, Value};
use foldwright_rewrite::{Change, Editor};

use super::{MOST_ENTRIES, dominators, phi_like, top_of};
use crate::Scope;

/// `phi(start, next)` with `next = op(phi, step)`.
#[derive(Clone, Copy)]
struct Recurrence {
    phi: Op,
    next: Op,
    /// Which of the phi's two entries is `next`.
    back: usize,
    start: Value,
    step: Value,
}

impl Recurrence {
    fn of_phi(body: &Body, phi: Op) -> Option<Self> {
        let inputs: [Value; 2] = body.operands(phi).try_into().ok()?;
        [0, 1].into_iter().find_map(|back| {
            let next = body.defining_op(inputs[back])?;
            let step = other_operand(body, next, body.result(phi))?;
            Some(Self { phi, next, back, start: inputs[1 - back], step })
        })
    }

    /// The recurrence whose next value is `value`.
    fn of_next(body: &Body, value: Value) -> Option<Self> {
        let next = body.defining_op(value).filter(|&op| body.opcode(op).is_binary())?;
        let mut phis =
            body.operands(next).iter().filter_map(|&it| body.defined_by(it, Opcode::Phi));
        phis.find_map(|phi| Self::of_phi(body, phi).filter(|found| found.next == next))
    }

    /// Whether `phi` is beside this one, and takes its entry `back` on the same edge as `next`.
    fn runs_with(self, body: &Body, phi: Op, back: usize) -> bool {
        body.block_of(phi) == body.block_of(self.phi)
            && body.op_blocks(phi)[back] == body.op_blocks(self.phi)[self.back]
    }
}

/// The `y` of `op(x, y)`, or of `op(y, x)` if that is the same.
fn other_operand(body: &Body, op: Op, x: Value) -> Option<Value> {
    match *body.operands(op) {
        _ if !body.opcode(op).is_binary() => None,
        [left, right] if left == x => Some(right),
        [left, right] if right == x && body.opcode(op).is_commutative() => Some(left),
        _ => None,
    }
}

/// Whether `op(x, constant)` is `x`.
pub(super) fn is_identity(scope: Scope<'_>, opcode: Opcode, constant: Value) -> bool {
    scope.splat_int(constant).is_some_and(|number| match opcode {
        Opcode::Add | Opcode::Or | Opcode::Xor | Opcode::Gep => number.is_zero(),
        Opcode::And => number.is_all_ones(),
        // In one bit, 1 is also -1, by which a product may overflow.
        Opcode::Mul => number.is_one() && number.width() > 1,
        _ => false,
    })
}

/// `p = phi [0, ...], [p * x, ...]  -->  0`
pub fn recurrence_that_stays(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    phi: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let inputs = Some(body.operands(phi)).filter(|inputs| inputs.len() <= MOST_ENTRIES)?;
    let zero = *inputs.iter().find(|&&it| scope.context.is_zero(it))?;
    let keeps_zero = |op| match body.opcode(op) {
        Opcode::FMul => body.flags(op).contains(Flags::NNAN | Flags::NSZ),
        opcode => opcode == Opcode::Mul,
    };
    let is_zero_again = |&input: &Value| {
        input == zero
            || body.defining_op(input).is_some_and(|op| {
                keeps_zero(op) && other_operand(body, op, body.result(phi)).is_some()
            })
    };
    inputs.iter().all(is_zero_again).then_some(Change::Replace(zero))
}

/// `p = phi [a, ...], [n, ...]; n = p | b  -->  n = a | b`, if `b` is the same on every trip
pub fn repeated_idempotent_step(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let Recurrence { phi, start, step, .. } = Recurrence::of_next(body, body.result(op))?;
    let is_fixed = |&value: &Value| {
        body.defining_block(value) != Some(body.block_of(phi))
            && dominators(editor).is_available(body, value, phi)
    };
    [start, step].iter().all(is_fixed).then(|| {
        Change::Replace(editor.binary(editor.body.opcode(op), Flags::empty(), start, step))
    })
}

/// `p = phi [b, ...], [b + i.next, ...]; i = phi [0, ...], [i.next, ...]  -->  p = b + i`
pub fn offset_from_other_recurrence(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    phi: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let inputs: [Value; 2] = body.operands(phi).try_into().ok()?;
    let (model, base, counter) = [0, 1].into_iter().find_map(|back| {
        let (model, base) = (body.defining_op(inputs[back])?, inputs[1 - back]);
        let offset = match *body.operands(model) {
            [pointer, index] if body.opcode(model) == Opcode::Gep && pointer == base => index,
            _ => other_operand(body, model, base)?,
        };
        let counter = Recurrence::of_next(body, offset)
            .filter(|it| it.phi != phi && it.runs_with(body, phi, back))?;
        is_identity(scope, body.opcode(model), counter.start).then_some((model, base, counter.phi))
    })?;
    let is_fixed = body.defining_block(base) != Some(body.block_of(phi))
        && dominators(editor).is_available(body, base, phi);
    let position = top_of(body, body.block_of(phi)).filter(|_| is_fixed)?;
    let new = editor.body.create_like(model, &[base, editor.body.result(counter)]);
    editor.body.place(new, position);
    Some(Change::Replace(editor.body.result(new)))
}

/// `(a, a + 2, ...) + (b, b + 3, ...)  -->  (a + b, a + b + 5, ...)`, for constants
pub fn merge_recurrences(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let (body, opcode) = (&*editor.body, editor.body.opcode(op));
    let is_fit = |it: &Recurrence| {
        body.opcode(it.next) == opcode
            && body.has_one_use(body.result(it.phi))
            && body.use_count(body.result(it.next)) == 2
    };
    let [one, other] =
        body.leading_operands(op).map(|operand| Recurrence::of_next(body, operand).filter(is_fit));
    let (one, other) = (
        one?,
        other.filter(|other| one.is_some_and(|one| other.runs_with(body, one.phi, one.back)))?,
    );
    let mut flags = body.flags(op) & body.flags(one.next) & body.flags(other.next);
    match opcode {
        Opcode::FAdd | Opcode::FMul => flags.contains(Flags::REASSOC | Flags::NSZ).then_some(())?,
        // A sum that does not wrap at the end has not wrapped on the way.
        Opcode::Add => flags &= Flags::NUW,
        _ => flags = Flags::empty(),
    }
    let ty = body.result_type(op);
    let combined = |operands: [Value; 2]| scope.fold_constants(NewOp::new(opcode, &operands), ty);
    let (start, step) = (combined([one.start, other.start])?, combined([one.step, other.step])?);
    let phi = phi_like(editor.body, one.phi, &[start, start], ty);
    let next = editor.build_at(
        Position::Before(one.next),
        NewOp::new(opcode, &[phi, step]).flags(flags),
        ty,
    );
    editor.body.set_operand(editor.body.defining_op(phi)?, one.back, next);
    Some(Change::Replace(next))
}
