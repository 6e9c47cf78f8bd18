//! Phis that need not be, and those that say the same as a branch's condition.

use foldwright_ir::{Block, Body, DomTree, Flags, NewOp, Op, Opcode, Position, Type, Value};
use foldwright_rewrite::{Change, Editor};
use smallvec::{SmallVec, smallvec};

use super::{MOST_ENTRIES, dominators, top_of};
use crate::Scope;
use crate::edit::cfg::{Branch, CfgEditor};

/// The most instructions that are examined together.
const LARGEST_WEB: usize = 16;

/// `%i = phi [0, ...], [%next, ...]; %next = add %i, 1  -->` nothing, if nothing else uses either.
pub fn unused_cycle(scope: Scope<'_>, editor: &mut Editor<'_, '_>, phi: Op) -> Option<Change> {
    let body = &*editor.body;
    let mut web: SmallVec<[Op; LARGEST_WEB]> = smallvec![phi];
    let mut searched = 0;
    while let Some(&member) = web.get(searched) {
        let value = Some(body.result(member)).filter(|&it| body.use_count(it) <= MOST_ENTRIES)?;
        for user in body.users(value) {
            if !web.contains(&user) {
                let is_inert = body.opcode(user) == Opcode::Phi || body.opcode(user).is_pure();
                (is_inert && web.len() < LARGEST_WEB).then(|| web.push(user))?;
            }
        }
        searched += 1;
    }
    let mut cfg = CfgEditor::new(scope, editor.body);
    for member in web {
        cfg.erase_with_uses(member);
    }
    Some(Change::Updated)
}

/// `%a = phi [%x, ...], [%b, ...]; %b = phi [%x, ...], [%a, ...]  -->  %x`
pub fn web_of_one_value(_: Scope<'_>, editor: &mut Editor<'_, '_>, phi: Op) -> Option<Change> {
    let body = &*editor.body;
    let mut web: SmallVec<[Op; LARGEST_WEB]> = smallvec![phi];
    let (mut searched, mut only) = (0, None);
    while let Some(&member) = web.get(searched) {
        for &input in Some(body.operands(member)).filter(|inputs| inputs.len() <= MOST_ENTRIES)? {
            match body.defined_by(input, Opcode::Phi) {
                Some(other) if web.contains(&other) => {}
                Some(other) => (web.len() < LARGEST_WEB).then(|| web.push(other))?,
                None => (*only.get_or_insert(input) == input).then_some(())?,
            }
        }
        searched += 1;
    }
    only.filter(|&value| dominators(editor).is_available(body, value, phi)).map(Change::Replace)
}

/// `add(phi [%x, %a], [%y, %b], phi [%y, %a], [%x, %b])  -->  add(%x, %y)`
pub fn commuted_phis(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let body = &*editor.body;
    let [left, right] =
        body.leading_operands(op).map(|operand| body.defined_by(operand, Opcode::Phi));
    let (left, right) = (left?, right?);
    if body.block_of(left) != body.block_of(right) || body.operands(left).len() > MOST_ENTRIES {
        return None;
    }
    let pair = |(value, source)| Some([value, body.incoming_value(right, source)?]);
    let [one, other] = pair(body.pairs(left).next()?)?;
    if !body.pairs(left).map(pair).all(|it| it == Some([one, other]) || it == Some([other, one]))
        || ![one, other].iter().all(|&value| dominators(editor).is_available(body, value, left))
    {
        return None;
    }
    editor.body.set_operand(op, 0, one);
    editor.body.set_operand(op, 1, other);
    Some(Change::Updated)
}

/// `phi [%x | 4, ...], ... == 0  -->  phi [1, ...], ... == 0`
pub fn phi_tested_for_zero(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    phi: Op,
) -> Option<Change> {
    let (body, value) = (&*editor.body, editor.body.result(phi));
    let tests_for_zero = |user| {
        body.int_predicate(user).is_some_and(|it| it.is_equality())
            && scope.context.is_zero(body.operand(user, 1))
    };
    let is_small = body.use_count(value) <= 2 && body.operands(phi).len() <= MOST_ENTRIES;
    let passes_on = |user| {
        body.opcode(user) == Opcode::Or
            && body.sole_user(body.result(user)).is_some_and(tests_for_zero)
    };
    if !body.ty(value).is_int()
        || !is_small
        || !body.users(value).all(|it| tests_for_zero(it) || passes_on(it))
    {
        return None;
    }
    let is_non_zero = |&(_, (input, source)): &(usize, (Value, Block))| {
        !input.is_constant() && editor.facts().before(body.terminator(source)).is_non_zero(input)
    };
    let positions: SmallVec<[usize; 4]> =
        body.pairs(phi).enumerate().filter(is_non_zero).map(|it| it.0).collect();
    positions.first()?;
    let mut constants = body.operands(phi).iter().copied();
    let stand_in =
        constants.find(|&it| scope.context.as_int(it).is_some_and(|number| !number.is_zero()));
    let stand_in = stand_in.unwrap_or_else(|| scope.context.int_of(body.ty(value), 1));
    positions.into_iter().for_each(|position| editor.body.set_operand(phi, position, stand_in));
    editor.body.kill_records(value);
    for user in editor.body.users(value).collect::<SmallVec<[Op; 2]>>() {
        editor.body.set_flags(user, Flags::empty());
        if editor.body.opcode(user) == Opcode::Or {
            let joined = editor.body.result(user);
            editor.body.kill_records(joined);
            editor.body.set_flags(editor.body.sole_user(joined)?, Flags::empty());
        }
    }
    Some(Change::Updated)
}

/// Of two phis that take the same values, one goes. A block's first phi sees to them all.
pub fn equal_phis(scope: Scope<'_>, editor: &mut Editor<'_, '_>, phi: Op) -> Option<Change> {
    let block = editor.body.block_of(phi);
    (editor.body.first_op(block) == Some(phi)).then(|| {
        CfgEditor::new(scope, editor.body).merge_equal_phis(block);
        Change::Updated
    })
}

/// `br %c, %a, %b; ...; phi [true, %a], [false, %b]  -->  %c`, and so for the cases of a switch.
pub fn phi_of_condition(scope: Scope<'_>, editor: &mut Editor<'_, '_>, phi: Op) -> Option<Change> {
    let (body, tree) = (&*editor.body, dominators(editor));
    let join = body.block_of(phi);
    body.operands(phi).iter().all(|&it| scope.context.as_int(it).is_some()).then_some(())?;
    let head = tree.immediate_dominator(join)?;
    let choice = body.terminator(head);
    let is_small = body.op_blocks(choice).len().max(body.operands(phi).len()) <= MOST_ENTRIES;
    if !matches!(body.opcode(choice), Opcode::CondBr | Opcode::Switch) || !is_small {
        return None;
    }
    let tested =
        Some(body.operand(choice, 0)).filter(|&it| body.ty(it) == body.result_type(phi))?;
    let comes_only_on = |constant: Value, source: Block| {
        successor_on(body, choice, constant).is_some_and(|target| {
            body.op_blocks(choice).iter().filter(|&&it| it == target).count() == 1
                && passes_edge(body, tree, [head, target], [source, join])
        })
    };
    if body.pairs(phi).all(|(value, source)| comes_only_on(value, source)) {
        return Some(Change::Replace(tested));
    }
    let complement = |value| scope.context.as_int(value).map_or(value, |it| scope.context.int(!it));
    body.pairs(phi).all(|(value, source)| comes_only_on(complement(value), source)).then_some(())?;
    let position = top_of(body, join)?;
    let operands = [tested, scope.context.int_of(body.ty(tested), -1)];
    let not = NewOp::new(Opcode::Xor, &operands);
    Some(Change::Replace(editor.build_at(position, not, editor.body.ty(tested))))
}

/// `br %c, %a, %b; ...; join: select %c, %x, %y  -->  join: phi [%x, %a], [%y, %b]`
pub fn select_of_condition(
    _: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    select: Op,
) -> Option<Change> {
    let (body, tree) = (&*editor.body, dominators(editor));
    let join = Some(body.block_of(select))
        .filter(|&it| (2..=MOST_ENTRIES).contains(&body.predecessor_count(it)))?;
    let head = tree.immediate_dominator(join)?;
    let branch = Branch::ending(body, head).filter(|it| it.condition == body.operand(select, 0))?;
    let value_from = |&source: &Block| {
        let side = branch
            .targets
            .iter()
            .position(|&it| passes_edge(body, tree, [head, it], [source, join]))?;
        let arm = body.operand(select, 1 + side);
        match body.defining_op(arm).filter(|&op| body.block_of(op) == join) {
            Some(op) if body.opcode(op) == Opcode::Phi => body.incoming_value(op, source),
            Some(_) => None,
            None => Some(arm),
        }
    };
    let sources = body.ordered_predecessors(join);
    let values: SmallVec<[Value; 4]> = sources.iter().map(value_from).collect::<Option<_>>()?;
    let (new, ty) = (NewOp::new(Opcode::Phi, &values).blocks(&sources), body.result_type(select));
    (ty != Type::TOKEN).then(|| {
        let phi = editor.body.create(new, &[ty]);
        editor.body.place(phi, Position::Start(join));
        Change::Replace(editor.body.result(phi))
    })
}

/// Whether control that takes the edge `later` has come by the edge `earlier`, or is taking it.
fn passes_edge(body: &Body, tree: &DomTree, earlier: [Block; 2], later: [Block; 2]) -> bool {
    let ([head, target], [source, _]) = (earlier, later);
    earlier == later
        || source != head
            && body.predecessor_count(target) <= MOST_ENTRIES
            && tree.edge_dominates(body, head, target, source)
}

/// The successor of the edge that is taken on `constant` and on nothing else.
fn successor_on(body: &Body, choice: Op, constant: Value) -> Option<Block> {
    match body.opcode(choice) {
        Opcode::CondBr => Some(body.op_blocks(choice)[usize::from(constant == Value::FALSE)]),
        _ => body.pairs(choice).skip(1).find(|case| case.0 == constant).map(|case| case.1),
    }
}
