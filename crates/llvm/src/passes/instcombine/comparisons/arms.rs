//! Comparisons of a choice between two values, of which one has a known answer.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Change, Comparison, Editor, Facts};

use super::{compare_instead, comparison_at, truth_like};
use crate::Scope;
use crate::module::AttachmentKind;

/// What a comparison comes to.
enum Answer {
    Known(bool),
    SameAs(Comparison),
}

/// `icmp slt (smin x, y), z` --> `icmp slt y, z` where `x >= z`, and `icmp eq (smax x, y), x` -->
/// `icmp sge x, y`.
pub(super) fn compare_extreme(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let comparison = comparison_at(&facts, op)?;
    let answer = [comparison.left, comparison.right]
        .into_iter()
        .find_map(|side| answer_for_extreme(&facts, comparison.with_left(side)?))?;
    Some(match answer {
        Answer::Known(truth) => Change::Replace(truth_like(editor, comparison.left, truth)),
        Answer::SameAs(it) => compare_instead(editor, it.predicate, it.left, it.right),
    })
}

fn answer_for_extreme(facts: &Facts<'_>, asked: Comparison) -> Option<Answer> {
    let extreme = facts.definition(asked.left)?;
    // The order in which the chosen operand comes first.
    let wins = match facts.body.opcode(extreme) {
        Opcode::UMin => IntPredicate::Ult,
        Opcode::UMax => IntPredicate::Ugt,
        Opcode::SMin => IntPredicate::Slt,
        Opcode::SMax => IntPredicate::Sgt,
        _ => return None,
    };
    let (mut predicate, bound) = (asked.predicate, asked.right);
    if !predicate.is_equality() && predicate.is_signed() != wins.is_signed() {
        let has_one_sign =
            asked.same_sign || facts.is_non_negative(bound) && facts.is_non_negative(asked.left);
        has_one_sign.then_some(())?;
        predicate = if wins.is_signed() { predicate.signed() } else { predicate.unsigned() };
    }
    let [first, second] = facts.body.leading_operands(extreme);
    [(first, second), (second, first)].into_iter().find_map(|(known, other)| {
        let decide = |predicate| facts.decide(Comparison::new(predicate, known, bound));
        let by_other = Answer::SameAs(Comparison::new(predicate, other, bound));
        if !predicate.is_equality() {
            // Toward the winner one operand is enough, and away from it both are needed.
            let truth = decide(predicate)?;
            let settles = truth == (predicate.strict() == wins);
            return Some(if settles { Answer::Known(truth) } else { by_other });
        }
        let equal = predicate == IntPredicate::Eq;
        if decide(IntPredicate::Eq)? {
            let stays = Comparison::new(wins.non_strict(), known, other);
            return Some(Answer::SameAs(stays.with_truth(equal)));
        }
        Some(if decide(wins)? { Answer::Known(!equal) } else { by_other })
    })
}

/// `icmp eq (select c, z, y), z` --> `select c, true, (icmp eq y, z)`; likewise for two selects on
/// one condition.
pub(super) fn compare_each_arm(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let (body, comparison) = (facts.body, comparison_at(&facts, op)?);
    let (select, arms, truths) =
        [comparison.left, comparison.right].into_iter().find_map(|side| {
            let select = body.defined_by(side, Opcode::Select)?;
            // Selects of truths are junctions, which have folds of their own.
            let asked = comparison.with_left(side).filter(|_| facts.width(side) != Some(1))?;
            let [condition, lefts @ ..] = body.leading_operands::<3>(select);
            let twin =
                facts.operands_of::<3>(asked.right, Opcode::Select).filter(|it| it[0] == condition);
            let rights = twin.map_or([asked.right; 2], |[_, rights @ ..]| rights);
            let arms = [0, 1].map(|arm| Comparison::new(asked.predicate, lefts[arm], rights[arm]));
            let truths = [0, 1].map(|arm| facts.assuming(condition, arm == 0).decide(arms[arm]));
            let frees_a_select =
                body.has_one_use(side) || twin.is_some() && body.has_one_use(asked.right);
            let known = truths.iter().flatten().count();
            (known == 2 || known == 1 && frees_a_select).then_some((select, arms, truths))
        })?;
    let [if_true, if_false]: [Value; 2] = [0, 1].map(|arm| match truths[arm] {
        Some(truth) => truth_like(editor, comparison.left, truth),
        None => editor.compare(arms[arm].predicate, arms[arm].left, arms[arm].right),
    });
    let result = editor.select(editor.body.operand(select, 0), if_true, if_false);
    let weights = scope.module.attachment(editor.body, select, AttachmentKind::Prof);
    let new = editor.body.defining_op(result)?;
    scope.module.attach(editor.body, new, AttachmentKind::Prof, weights);
    Some(Change::Replace(result))
}
