//! Clauses of a landing pad that can never be the first to match.

use foldwright_ir::{Detail, Op, Value};
use foldwright_rewrite::{Change, Editor};
use rustc_hash::FxHashSet;

use crate::Scope;

/// The personalities for which a null type stands for every exception.
const CATCH_ALL_IS_NULL: [&[u8]; 6] = [
    b"__gxx_personality_v0",
    b"__gxx_personality_sj0",
    b"__gxx_personality_seh0",
    b"__gxx_wasm_personality_v0",
    b"__objc_personality_v0",
    b"__C_specific_handler",
];
/// A longer filter is kept as it is, and so many filters are compared with one another.
const MOST_FILTERED: usize = 32;

/// `catch @A; catch @A; catch null; catch @B; cleanup  -->  catch @A; catch null`
///
/// A filter matches the exceptions that are not in its list.
pub fn needless_clauses(scope: Scope<'_>, editor: &mut Editor<'_, '_>, pad: Op) -> Option<Change> {
    let (body, context) = (&mut *editor.body, scope.context);
    let Detail::LandingPad { mut cleanup } = body.detail(pad) else { return None };
    let personality =
        scope.function.as_function()?.personality.and_then(|it| scope.module.global_at(it));
    let is_any = |it| {
        context.is_zero(it) && personality.is_some_and(|it| CATCH_ALL_IS_NULL.contains(&&*it.name))
    };
    let (mut clauses, mut seen) = (Vec::new(), FxHashSet::default());
    let mut filters: Vec<Vec<Value>> = Vec::new();
    for &clause in body.operands(pad).iter().filter(|&&it| seen.insert(it)) {
        let mut matches_all = false;
        match context
            .element_count(body.ty(clause))
            .filter(|_| context.is_aggregate(body.ty(clause)))
        {
            None => {
                clauses.push(clause);
                matches_all = is_any(clause);
            }
            Some(count) if count > MOST_FILTERED as u64 => clauses.push(clause),
            Some(count) => {
                let mut allowed: Vec<Value> = Vec::new();
                for index in 0..count {
                    let ty = context.element(clause, index)?;
                    allowed.extend(Some(ty).filter(|it| !allowed.contains(it)));
                }
                let is_covered =
                    |earlier: &Vec<Value>| earlier.iter().all(|it| allowed.contains(it));
                if allowed.iter().any(|&it| is_any(it))
                    || filters.iter().take(MOST_FILTERED).any(is_covered)
                {
                    continue;
                }
                clauses.push(match allowed.first() {
                    Some(&first) => context.aggregate(
                        context.array_type(body.ty(first), allowed.len() as u64),
                        &allowed,
                    ),
                    None => clause,
                });
                matches_all = allowed.is_empty();
                filters.push(allowed);
            }
        }
        if matches_all {
            cleanup = false;
            break;
        }
    }
    if clauses != body.operands(pad) {
        body.set_operands(pad, &clauses);
    }
    body.set_detail(pad, Detail::LandingPad { cleanup: cleanup || clauses.is_empty() });
    Some(Change::Updated)
}
