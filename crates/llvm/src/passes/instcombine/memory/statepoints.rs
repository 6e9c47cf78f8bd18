//! The pointers that a garbage collector is told of.

use foldwright_ir::{Body, CallSite, Detail, Op, Opcode, Type, Value};
use foldwright_rewrite::{Change, Editor};
use rustc_hash::FxHashMap;

use super::arguments::add_result_attribute;
use crate::Scope;
use crate::module::{Attribute, AttributeKind, Bundle};

const LIVE: &[u8] = b"gc-live";

fn live_values<'a>(scope: Scope<'a>, body: &'a Body, statepoint: Op) -> Option<Bundle<'a>> {
    body.call_site(statepoint)?;
    scope.module.bundles(body, statepoint).find(|it| scope.context.text(it.tag) == LIVE)
}

/// The places among the live values of the base and of the pointer that a call relocates.
fn places_of(scope: Scope<'_>, body: &Body, relocate: Op) -> Option<[usize; 2]> {
    let place = |index| {
        usize::try_from(scope.context.as_int(body.operand(relocate, index))?.to_u64()?).ok()
    };
    Some([place(1)?, place(2)?])
}

/// `gc.relocate(null) --> null`, and a pointer that was not null is not null after it has moved
pub(super) fn relocate(scope: Scope<'_>, editor: &mut Editor<'_, '_>, call: Op) -> Option<Change> {
    let body = &*editor.body;
    let mut statepoint = body.defining_op(body.operand(call, 0))?;
    if body.opcode(statepoint) == Opcode::LandingPad {
        statepoint = body.terminator(body.sole_predecessor(body.block_of(statepoint))?);
    }
    let pointer =
        *live_values(scope, body, statepoint)?.operands.get(places_of(scope, body, call)?[1])?;
    (body.ty(pointer) == body.result_type(call)).then_some(())?;
    if scope.context.is_zero(pointer) || scope.context.is_undef_or_poison(pointer) {
        return Some(Change::Replace(pointer));
    }
    (body.ty(pointer).is_pointer() && editor.facts().is_non_zero(pointer)).then(|| {
        add_result_attribute(scope, editor.body, call, Attribute::Flag(AttributeKind::NonNull));
        Change::Updated
    })
}

/// Leaves each value that is relocated once in the list of live values, and no other.
pub(super) fn prune_live_values(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    statepoint: Op,
) -> Option<Change> {
    let body = &mut *editor.body;
    let (site, live) = (body.call_site(statepoint)?, live_values(scope, body, statepoint)?);
    let mut tokens = vec![body.result(statepoint)];
    if let &[_, unwind] = body.op_blocks(statepoint) {
        body.sole_predecessor(unwind)?;
        tokens.extend(body.first_result(body.first_non_phi(unwind)?));
    }
    let users = tokens.iter().flat_map(|&token| body.users(token));
    let relocates =
        users.filter(|&it| scope.module.calls_intrinsic(body, it, "llvm.experimental.gc.relocate"));
    let values_of = |it| {
        let [base, pointer] =
            places_of(scope, body, it)?.map(|place| live.operands.get(place).copied());
        Some((it, [base?, pointer?]))
    };
    let relocates: Vec<(Op, [Value; 2])> = relocates.map(values_of).collect::<Option<_>>()?;
    let mut places: FxHashMap<Value, Option<usize>> =
        relocates.iter().flat_map(|it| it.1).map(|value| (value, None)).collect();
    (places.len() < live.operands.len()).then_some(())?;
    let mut kept: Vec<Value> = Vec::new();
    for value in live.operands {
        if let Some(place @ None) = places.get_mut(value) {
            *place = Some(kept.len());
            kept.push(*value);
        }
    }
    let row = |it: Bundle<'_>| {
        [it.tag.index(), if it.tag == live.tag { kept.len() } else { it.operands.len() } as u32]
    };
    let table: Vec<u32> = scope.module.bundles(body, statepoint).flat_map(row).collect();
    let mut operands = body.operands(statepoint).to_vec();
    operands.splice(live.first_operand..live.first_operand + live.operands.len(), kept);
    body.set_operands(statepoint, &operands);
    body.set_detail(
        statepoint,
        Detail::Call(CallSite { bundles: Some(scope.context.index_list(&table)), ..site }),
    );
    for (relocate, values) in relocates {
        for (index, value) in (1..).zip(values) {
            let place = places[&value].expect("each relocated value is live");
            body.set_operand(relocate, index, scope.context.int_of(Type::I32, place as i64));
        }
    }
    Some(Change::Updated)
}
