//! Selects of addresses.

use foldwright_ir::{NewOp, Op, Opcode, Value};
use foldwright_rewrite::{Change, Editor};

use super::builder;
use super::strides::Stride;
use crate::Scope;

/// Builds a select like `model` between two other values.
pub(super) fn choose(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    model: Op,
    arms: [Value; 2],
) -> Value {
    let (condition, ty) = (editor.body.operand(model, 0), editor.body.ty(arms[0]));
    let select =
        builder(scope, editor).op(NewOp::new(Opcode::Select, &[condition, arms[0], arms[1]]), ty);
    editor.body.set_attachments(select, editor.body.attachments(model));
    editor.body.result(select)
}

/// `select(c, gep(p, x), gep(p, y)) --> gep(p, select(c, x, y))`, and the like for two bases and
/// for an arm that is `p` itself
pub(super) fn step_after_select(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    select: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let [_, arms @ ..] = body.leading_operands::<3>(select);
    let steps = arms.map(|arm| Stride::of(scope, body, arm).filter(|_| body.has_one_use(arm)));
    let standing = |step: Stride| Stride { index: scope.context.zero(body.ty(step.index)), ..step };
    let [yes, no] = match steps {
        [Some(yes), _] if yes.base == arms[1] => [yes, standing(yes)],
        [_, Some(no)] if no.base == arms[0] => [standing(no), no],
        _ => [steps[0]?, steps[1]?],
    };
    let shared = Stride { flags: yes.flags & no.flags, ..yes };
    let step = match (yes.base == no.base, yes.index == no.index) {
        _ if yes.bytes != no.bytes => return None,
        (true, _) => {
            Stride { index: choose(scope, editor, select, [yes.index, no.index]), ..shared }
        }
        (_, true) => Stride { base: choose(scope, editor, select, [yes.base, no.base]), ..shared },
        _ => return None,
    };
    Some(Change::Replace(step.build(scope, editor)))
}

/// `gep(select(c, @a, @b), 4) --> select(c, gep(@a, 4), gep(@b, 4))`
pub(super) fn step_from_each_constant(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let body = &*editor.body;
    let select = body.defined_by(body.operand(op, 0), Opcode::Select)?;
    let step = Stride::of(scope, body, body.result(op)).filter(|it| it.index.is_constant())?;
    let moved = |side| {
        let base = Some(body.operand(select, side)).filter(|it| it.is_constant())?;
        scope.module.constant_gep(step.element, step.flags, &[base, step.index], None)
    };
    let arms = [moved(1)?, moved(2)?];
    Some(Change::Replace(choose(scope, editor, select, arms)))
}
