//! Phis that carry a value in another type than the one in which it is made and used.

use foldwright_ir::{Body, Flags, Op, Opcode, Position, Type, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::{SmallVec, smallvec};

use super::{MOST_ENTRIES, MOST_USES};
use crate::Scope;
use crate::edit::Builder;

/// The most phis that change their type together.
const LARGEST_WEB: usize = 16;

fn is_plain(body: &Body, op: Op, opcode: Opcode) -> bool {
    body.opcode(op) == opcode && body.access(op).is_some_and(|access| access.is_plain())
}

/// The phis that feed `first`, if a cast to `ty` costs nothing on any way in or out of them.
fn web_of(scope: Scope<'_>, body: &Body, first: Op, ty: Type) -> Option<SmallVec<[Op; 4]>> {
    let (mut web, mut searched): (SmallVec<[Op; 4]>, _) = (smallvec![first], 0);
    while let Some(&phi) = web.get(searched) {
        for &input in Some(body.operands(phi)).filter(|it| it.len() <= MOST_ENTRIES)? {
            let is_free = match body.defining_op(input) {
                Some(op) if body.opcode(op) == Opcode::Phi => {
                    web.extend(Some(op).filter(|it| !web.contains(it)));
                    web.len() <= LARGEST_WEB
                }
                Some(op) if body.opcode(op) == Opcode::Bitcast => {
                    body.ty(body.operand(op, 0)) == ty
                }
                Some(op) => is_plain(body, op, Opcode::Load) && body.has_one_use(input),
                None => input.is_constant() && scope.bitcast_constant(input, ty).is_some(),
            };
            is_free.then_some(())?;
        }
        searched += 1;
    }
    let takes_either = |user| match body.opcode(user) {
        Opcode::Bitcast => body.result_type(user) == ty,
        _ => is_plain(body, user, Opcode::Store) || web.contains(&user),
    };
    let is_private =
        |value| body.use_count(value) <= MOST_USES && body.users(value).all(takes_either);
    web.iter().all(|&phi| is_private(body.result(phi))).then(|| web.clone())
}

/// `bitcast(phi [bitcast %x, ...], [load %p, ...])  -->  phi [%x, ...], [load %p, ...]`
pub fn phis_in_cast_type(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    cast: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let (source, ty) = (body.operand(cast, 0), body.result_type(cast));
    let first = body.defined_by(source, Opcode::Phi)?;
    let is_data = |ty| ty != Type::X86_AMX && !scope.context.scalar(ty).is_pointer();
    // A cast that is only stored is about to go.
    let is_stored =
        body.sole_user(body.result(cast)).is_some_and(|it| body.opcode(it) == Opcode::Store);
    (is_data(ty) && is_data(body.ty(source)) && !is_stored).then_some(())?;
    let web = web_of(scope, body, first, ty)?;
    for &phi in &web {
        for index in 0..body.operands(phi).len() {
            let input = retyped_input(scope, body, body.operand(phi, index), ty);
            body.set_operand(phi, index, input);
        }
    }
    for phi in web {
        let value = body.result(phi);
        body.kill_records(value);
        body.set_type(value, ty);
        body.set_flags(phi, Flags::empty());
        let casts: SmallVec<[Op; 2]> =
            body.users(value).filter(|&it| body.opcode(it) == Opcode::Bitcast).collect();
        casts.into_iter().for_each(|cast| body.replace(cast, value));
    }
    Some(Change::Updated)
}

fn retyped_input(scope: Scope<'_>, body: &mut Body, input: Value, ty: Type) -> Value {
    match body.defining_op(input) {
        Some(op) if body.opcode(op) == Opcode::Phi => input,
        Some(op) if body.opcode(op) == Opcode::Bitcast => body.operand(op, 0),
        // The load takes the type of its one user in its own turn.
        Some(load) => {
            let cast = Builder::before(scope, body, load).cast(Opcode::Bitcast, input, ty);
            body.place(
                body.defining_op(cast).expect("a load is no constant"),
                Position::After(load),
            );
            cast
        }
        None => scope.bitcast_constant(input, ty).expect("the web has only constants that fold"),
    }
}
