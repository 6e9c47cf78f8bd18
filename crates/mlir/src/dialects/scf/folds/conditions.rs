//! Replaces the condition of an `scf.if` by `true` or `false` inside its regions.

use foldwright_ir::{Body, Op, Region, Type, Value};
use rustc_hash::FxHashMap;

use crate::dialects::{OpKind, Scf};
use crate::model::{Builder, MlirContext};

/// One walk serves every `if`. A pattern would search a nest, or a use list, once for each.
pub(crate) fn propagate_conditions(context: &MlirContext, body: &mut Body) {
    // The operations around the walk's place, each with the condition that it was first to decide.
    let mut around: Vec<(Op, Option<Value>)> = Vec::new();
    let mut truths: FxHashMap<Value, bool> = FxHashMap::default();
    let mut known_uses = Vec::new();
    for op in body.walk(Region::ROOT) {
        let parent = body.parent_op(op);
        while let Some((_, decided)) = around.pop_if(|(outer, _)| Some(*outer) != parent) {
            decided.and_then(|condition| truths.remove(&condition));
        }
        if let Some(&(parent, Some(condition))) = around.last() {
            let is_then = body.region_of(body.block_of(op)) == body.regions_of(parent).next();
            truths.insert(condition, is_then);
        }
        if !truths.is_empty() {
            let operands = body.operands(op).iter().enumerate();
            known_uses
                .extend(operands.filter_map(|(index, it)| Some((op, index, *truths.get(it)?))));
        }
        if body.regions_of(op).len() > 0 {
            let condition = (OpKind::of(body, op) == Scf::If).then(|| body.operand(op, 0));
            around.push((
                op,
                condition.filter(|it| !body.has_one_use(*it) && !truths.contains_key(it)),
            ));
        }
    }
    for (user, index, truth) in known_uses {
        let known = Builder::before(context, body, user).int_constant(Type::I1, truth.into());
        body.set_operand(user, index, known);
    }
}
