//! Finds what an instruction always gives, without building any other.
//!
//! This is all of `instsimplify`, the first step of `instcombine`, and a service to other passes.

mod addresses;
mod aggregates;
mod calls;
mod comparisons;
mod constants;
mod constrained;
mod floats;
mod host;
mod hypothetical;
mod joins;
mod known;
mod memory;
pub mod rules;
mod shuffles;
mod supposition;
mod truth_tables;
mod undefined;
mod uses;
mod vector_calls;
mod walks;

use std::sync::LazyLock;

use foldwright_ir::{Body, DomTree, Op, Opcode, Value};
use foldwright_rewrite::{Facts, Simplified, Surroundings, eval, simplify_by_rules};
pub(crate) use foldwright_rewrite::{Fold, FoldTable};

pub(crate) use self::floats::sole_member;
pub(crate) use self::hypothetical::outcome_with;
pub(crate) use self::supposition::Supposition;
use crate::Scope;

/// Declares a [`Fold`] that is named after its function, for some opcodes or for all that pass a test.
/// One of `instcombine` may list, in brackets, the signs of which it needs one.
macro_rules! fold {
    ($module:ident::$run:ident, [$($sign:ident)|+], $($roots:tt)+) => {
        $crate::fold::Fold {
            signs: $($crate::passes::signs::$sign)|+,
            ..$crate::fold::fold!($module::$run, $($roots)+)
        }
    };
    ($module:ident::$run:ident, $($opcode:ident)|+) => {
        $crate::fold::fold!($module::$run, if |opcode| matches!(opcode, $(Opcode::$opcode)|+))
    };
    ($module:ident::$run:ident, if $roots:expr) => {
        $crate::fold::Fold {
            name: stringify!($run),
            place: concat!(file!(), ":", line!()),
            roots: $roots,
            signs: u32::MAX,
            run: $module::$run,
        }
    };
}
pub(crate) use fold;

type Simplifier = fn(Scope<'_>, &Facts<'_>, Op) -> Option<Value>;

/// Tried before the rules.
static BEFORE_RULES: &[Fold<Simplifier>] = &[
    fold!(constants::constant_operands, if Opcode::is_pure),
    fold!(undefined::undefined_operand, if Opcode::is_pure),
];

/// Tried after the rules.
static AFTER_RULES: &[Fold<Simplifier>] = &[
    fold!(addresses::known_address, Gep),
    fold!(addresses::known_distance, Sub),
    fold!(addresses::pointer_round_trip, PtrToInt),
    fold!(
        addresses::constant_expression,
        PtrToInt | PtrToAddr | IntToPtr | AddrSpaceCast | Trunc | Add | Sub | Xor
    ),
    fold!(addresses::compared_addresses, ICmp),
    fold!(memory::load_from_constant, Load),
    fold!(calls::known_call, Call),
    fold!(aggregates::rebuilt_aggregate, InsertValue),
    fold!(aggregates::extract_inserted_value, ExtractValue),
    fold!(aggregates::insert_same_value, InsertValue),
    fold!(shuffles::extract_known_lane, ExtractElement),
    fold!(shuffles::insert_same_lane, InsertElement),
    fold!(shuffles::known_shuffle, ShuffleVector),
    fold!(truth_tables::redundant_logic, And | Or | Xor | Add | Sub | Mul | ICmp | Select),
    fold!(comparisons::decided_comparison, ICmp),
    fold!(uses::used_pointer_is_not_null, ICmp),
    fold!(comparisons::decided_order, UCmp | SCmp),
    fold!(comparisons::implied_junction, And | Or | Select),
    fold!(comparisons::compare_both_arms, ICmp),
    fold!(comparisons::compared_truths, ICmp),
    fold!(
        hypothetical::same_for_both_arms,
        And | Or | Mul | UDiv | SDiv | URem | SRem | Shl | LShr | AShr
    ),
    fold!(hypothetical::operands_tested_equal, And | Or | Xor | Sub | UDiv | SDiv | URem | SRem),
    fold!(floats::decided_test, FCmp | IsFpClass),
    fold!(floats::decided_arithmetic, FAdd | FSub | FMul | FDiv | FRem | Fma | FMulAdd | Ldexp),
    fold!(floats::decided_extreme, if eval::is_extreme),
    fold!(floats::sign_already_set, FAbs | CopySign),
    fold!(floats::rounded_whole_number, if |opcode| eval::rounding(opcode).is_some()),
    fold!(joins::decided_select, Select),
    fold!(joins::merged_constant_arms, Select),
    fold!(joins::select_of_equal_arms, Select),
    fold!(known::decided_pair, if Opcode::gives_pair),
    fold!(known::trivial_exponent, Powi | Ldexp),
    fold!(joins::phi_of_one_value, Phi),
    fold!(known::needless_bitcast, Bitcast),
    fold!(known::needless_freeze, Freeze),
    fold!(known::decided_min_max, UMin | UMax | SMin | SMax),
];

static TABLES: LazyLock<[FoldTable<Simplifier>; 2]> =
    LazyLock::new(|| [BEFORE_RULES, AFTER_RULES].map(FoldTable::new));

/// The name and the place of each fold that builds nothing.
pub(crate) fn listed() -> impl Iterator<Item = (&'static str, &'static str)> {
    BEFORE_RULES.iter().chain(AFTER_RULES).map(|fold| (fold.name, fold.place))
}

impl Scope<'_> {
    /// A constant or another value that can replace an instruction's result. Without `dominators`
    /// it finds less.
    pub fn simplify(&self, body: &Body, dominators: Option<&DomTree>, op: Op) -> Option<Value> {
        let facts = Facts::new(self, body, Surroundings { dominators, conditions: None }, op);
        self.simplify_with(&facts).map(|(value, _)| value)
    }

    /// The same for the instruction that `facts` is at, with the name of the rule or fold.
    pub(crate) fn simplify_with(&self, facts: &Facts<'_>) -> Option<(Value, &'static str)> {
        let (op, opcode) = (facts.at, facts.body.opcode(facts.at));
        let result = facts.body.first_result(op)?;
        let by_folds = |table: &FoldTable<Simplifier>| {
            table.of(opcode).iter().find_map(|fold| {
                Some(((fold.run)(*self, facts, op)?, fold.name))
                    .filter(|it| self.controls.allow(it.1))
            })
        };
        let by_rules = || {
            simplify_by_rules(rules::simplifying(), facts, op).map(|(found, name)| match found {
                Simplified::Value(value) => (value, name),
                Simplified::Constant(ty, lane) => (self.constant_of(ty, lane), name),
                Simplified::Vector(ty, lanes) => (self.constant_of_lanes(ty, lanes), name),
            })
        };
        let [before, after] = &*TABLES;
        // Unreachable code may define a value by itself.
        by_folds(before).or_else(by_rules).or_else(|| by_folds(after)).filter(|it| it.0 != result)
    }
}
