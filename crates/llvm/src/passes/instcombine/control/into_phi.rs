//! Does an operation on each input of a phi, where on all but one it comes to nothing.

use foldwright_ir::{Block, Body, Op, Opcode, Position, Type, Value};
use foldwright_rewrite::{Change, Comparison, Editor, Facts};
use smallvec::SmallVec;

use super::recurrences::is_identity;
use super::{MOST_ENTRIES, MOST_USES, dominators, phi_like};
use crate::Scope;
use crate::edit::cfg::{Branch, jump_target};

type Operands = SmallVec<[Value; 4]>;

/// Whether [`operation_into_phi`] is tried on an opcode.
pub fn is_root(opcode: Opcode) -> bool {
    opcode.is_pure()
        && !matches!(
            opcode,
            Opcode::Freeze | Opcode::Gep | Opcode::InsertValue | Opcode::InsertElement
        )
}

/// `add(phi [1, %a], [%x, %b], 2)  -->  phi [3, %a], [add(%x, 2), %b]`
pub fn operation_into_phi(scope: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let phi = chosen_phi(editor, op)?;
    let (body, tree) = (&*editor.body, dominators(editor));
    let join = body.block_of(phi);
    let mut values: SmallVec<[Value; 4]> = SmallVec::new();
    let mut copies: SmallVec<[(usize, Block, Operands); 1]> = SmallVec::new();
    let mut has_dear_copy = false;
    for (index, (input, source)) in body.pairs(phi).enumerate() {
        let on_edge = |&operand: &Value| match body.defined_by(operand, Opcode::Phi) {
            Some(other) if other == phi => Some(input),
            Some(other) if body.block_of(other) == join => body.incoming_value(other, source),
            _ => Some(operand),
        };
        let operands: Operands = body.operands(op).iter().map(on_edge).collect::<Option<_>>()?;
        let known = value_on_edge(scope, editor, op, &operands, [source, join]);
        values.push(known.unwrap_or(input));
        if known.is_none() {
            // Only ever moving to an earlier block, an operation cannot go round a loop for ever.
            let is_earlier = tree.subtree(source)?.start < tree.subtree(join)?.start;
            let is_second_dear =
                !absorbs_test(body, op, input) && std::mem::replace(&mut has_dear_copy, true);
            (is_earlier && jump_target(body, source).is_some() && !is_second_dear).then_some(())?;
            copies.push((index, source, operands));
        }
    }
    let may_copy = || {
        body.has_one_use(body.result(phi))
            && (scope.is_speculatable(body, op) || is_sure_to_run(scope, body, op, join))
    };
    if !copies.is_empty() && !may_copy() {
        return None;
    }
    for (index, source, operands) in copies {
        let copy = editor.body.create_like(op, &operands);
        editor.body.place(copy, Position::Before(editor.body.terminator(source)));
        scope.drop_undefined_behaviour_annotations(editor.body, copy);
        values[index] = editor.body.result(copy);
    }
    let ty = editor.body.result_type(op);
    Some(Change::Replace(phi_like(editor.body, phi, &values, ty)))
}

/// Whether `op` compares with a constant, and so takes the place of `input` if it is moved there.
pub(super) fn absorbs_test(body: &Body, op: Op, input: Value) -> bool {
    let source = body.defining_op(input).filter(|_| body.has_one_use(input));
    body.opcode(op) == Opcode::ICmp
        && body.operand(op, 1).is_constant()
        && source.is_some_and(|source| match body.opcode(source) {
            Opcode::ZExt => body.ty(body.operand(source, 0)) == Type::I1,
            opcode => matches!(opcode, Opcode::UCmp | Opcode::SCmp),
        })
}

/// Whether `op` runs whenever `block` is entered.
fn is_sure_to_run(scope: Scope<'_>, body: &Body, op: Op, block: Block) -> bool {
    let ends_the_run = |&earlier: &Op| earlier == op || !scope.falls_through(body, earlier);
    body.block_ops(block).take(MOST_USES).find(ends_the_run) == Some(op)
}

/// The phi among the operands of `op` into which it is worth folding.
#[inline]
fn chosen_phi(editor: &Editor<'_, '_>, op: Op) -> Option<Op> {
    let (body, opcode) = (&*editor.body, editor.body.opcode(op));
    let chosen = *body.inputs(op).iter().find(|input| !input.is_constant())?;
    let phi = body
        .defined_by(chosen, Opcode::Phi)
        .filter(|&phi| body.operands(phi).len() <= MOST_ENTRIES)?;
    let join = body.block_of(phi);
    let is_sibling =
        |value| body.defined_by(value, Opcode::Phi).is_some_and(|it| body.block_of(it) == join);
    let is_fit = match opcode {
        Opcode::Select => {
            let is_known_on_entry = |&arm: &Value| {
                is_sibling(arm)
                    || body.defining_block(arm) != Some(join)
                        && dominators(editor).is_available(body, arm, phi)
            };
            chosen == body.operand(op, 0)
                && body.has_one_use(chosen)
                && body.inputs(op).iter().all(is_known_on_entry)
        }
        _ if opcode.is_cast()
            && !editor.host.may_change_type(body.ty(chosen), body.result_type(op)) =>
        {
            false
        }
        _ if is_test_of_constants(body, op, phi) => true,
        _ => body
            .inputs(op)
            .iter()
            .all(|&it| it.is_constant() || is_sibling(it) && body.has_one_use(it)),
    };
    is_fit.then_some(phi)
}

/// A phi of truth values lets a branch be threaded, so it is worth having beside the old phi.
fn is_test_of_constants(body: &Body, op: Op, phi: Op) -> bool {
    body.opcode(op) == Opcode::ICmp
        && body.operand(op, 1).is_constant()
        && body.operands(phi).iter().all(|input| input.is_constant())
}

/// What `op` gives for `operands` on an edge, if that takes no instruction.
fn value_on_edge(
    scope: Scope<'_>,
    editor: &Editor<'_, '_>,
    op: Op,
    operands: &[Value],
    [source, join]: [Block; 2],
) -> Option<Value> {
    let (body, opcode) = (&*editor.body, editor.body.opcode(op));
    let inputs = &operands[..body.inputs(op).len()];
    let is_neutral = |value| is_identity(scope, opcode, value);
    scope.fold_with(body, op, inputs).or_else(|| match (opcode, inputs) {
        (Opcode::Select, &[Value::TRUE, arm, _] | &[Value::FALSE, _, arm]) => Some(arm),
        (Opcode::Select, &[condition, arm, _]) if scope.context.is_undef_or_poison(condition) => {
            Some(arm)
        }
        (Opcode::ICmp, &[left, right]) if body.result_type(op).is_int() => {
            let asked = Comparison::new(body.int_predicate(op)?, left, right);
            let facts = editor.facts().before(body.terminator(source));
            let by_branch = || {
                let branch =
                    Branch::ending(body, source).filter(|it| it.targets[0] != it.targets[1])?;
                let known =
                    facts.comparison(branch.condition)?.with_truth(branch.targets[0] == join);
                let narrowed = || facts.comparison_implies(known, behind_extension(&facts, asked)?);
                let supposed =
                    || facts.assuming(branch.condition, branch.targets[0] == join).decide(asked);
                facts.comparison_implies(known, asked).or_else(narrowed).or_else(supposed)
            };
            facts.decide(asked).or_else(by_branch).map(Value::from)
        }
        (Opcode::Bitcast | Opcode::Trunc, &[cast]) => {
            let undone =
                if opcode == Opcode::Trunc { [Opcode::ZExt, Opcode::SExt] } else { [opcode; 2] };
            let source = undone.iter().find_map(|&it| scope.cast_source(body, cast, it))?;
            (body.ty(source) == body.result_type(op)).then_some(source)
        }
        (Opcode::ExtractValue, &[whole]) => Some(
            scope.holder_of(body, whole, scope.path_of(body, op)).filter(|it| it.1.is_empty())?.0,
        ),
        (_, &[left, right]) if is_neutral(right) => Some(left),
        (_, &[left, right]) if is_neutral(left) => Some(right),
        _ => None,
    })
}

/// `zext(%x) + 1 == 5` as `%x == 4`, which is how a branch on it would have been rewritten.
fn behind_extension(facts: &Facts<'_>, asked: Comparison) -> Option<Comparison> {
    let bound = facts.int(asked.right).filter(|_| asked.predicate.is_equality())?;
    let (wide, bound) = match facts.with_constant(asked.left, Opcode::Add) {
        Some((wide, added)) => (wide, &bound - &added),
        None => (asked.left, bound),
    };
    let [narrow] = facts.operands_of(wide, Opcode::ZExt)?;
    let width = facts.width(narrow).filter(|&it| bound.active_bits() <= it)?;
    Some(Comparison::new(asked.predicate, narrow, facts.body.context().int(bound.trunc(width))))
}
