//! Replaces what has been computed or loaded on every path before, in one walk of the dominator
//! tree. On the way it simplifies, erases dead instructions and overwritten stores, and uses what
//! branches and assumptions say of their conditions.
//!
//! Needs dominators, and with `<memssa>` alias queries, to look past writes to other memory. Keeps
//! the control-flow graph.

mod expression;
mod history;
mod memory;

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, DomTree, Op, Opcode, Region, TailCall, Use, Value};
use foldwright_rewrite::{Facts, Surroundings, Work};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::expression::Expressions;
use self::history::{History, Moment};
use super::Options;
use crate::Scope;
use crate::module::{AttributeKind, Global, MemoryEffects};

/// A condition with more uses than this is not searched for those that a branch decides.
const MOST_USES: usize = 128;

/// Intrinsics that touch no memory of the program.
const ANCHORS: [&str; 3] =
    ["llvm.experimental.noalias.scope.decl", "llvm.sideeffect", "llvm.pseudoprobe"];

/// How to forget something that holds only below one block.
enum Undo {
    Truth(Value),
    Access(Value, Option<(Op, Moment)>),
    Invariant(Value),
}

struct Walk<'a, 'names> {
    scope: Scope<'a>,
    body: &'a mut Body,
    work: &'a mut Work<'names>,
    tree: &'a DomTree,
    expressions: Expressions,
    /// The conditions that are decided here.
    truths: SecondaryMap<Value, Option<bool>>,
    /// The last load or store of each address on the way here.
    accesses: FxHashMap<Value, (Op, Moment)>,
    /// For each address whose memory no longer changes: how many bytes, and since when.
    invariants: FxHashMap<Value, (u64, Moment)>,
    undo: Vec<Undo>,
    history: History,
    /// The last store of this block, if nothing can have seen it yet.
    unseen_store: Option<Op>,
}

pub(super) fn run(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>, options: &Options) {
    let tree = DomTree::new(body, Region::ROOT);
    let mut walk = Walk {
        scope,
        expressions: Expressions::new(body),
        history: History::new(options.switch("memssa") == Some(true)),
        body,
        work,
        tree: &tree,
        truths: SecondaryMap::new(),
        accesses: FxHashMap::default(),
        invariants: FxHashMap::default(),
        undo: Vec::new(),
        unseen_store: None,
    };
    // For each block above this one: the length of the log on entry, and the moment at its end.
    let mut ancestors: Vec<(usize, Moment)> = Vec::new();
    for &block in tree.tree_order() {
        let depth = tree.depth(block).unwrap_or(0) as usize;
        if let Some(&(logged, _)) = ancestors.get(depth) {
            walk.forget_since(logged);
            ancestors.truncate(depth);
        }
        let logged = walk.undo.len();
        if let Some(&(_, moment)) = ancestors.last() {
            walk.history.enter(scope, walk.body, &tree, block, moment);
        }
        walk.visit_block(block);
        ancestors.push((logged, walk.history.now()));
    }
}

impl Walk<'_, '_> {
    fn forget_since(&mut self, logged: usize) {
        for undo in self.undo.drain(logged..).rev() {
            match undo {
                Undo::Truth(condition) => self.truths[condition] = None,
                Undo::Invariant(address) => _ = self.invariants.remove(&address),
                Undo::Access(address, Some(earlier)) => _ = self.accesses.insert(address, earlier),
                Undo::Access(address, None) => _ = self.accesses.remove(&address),
            }
        }
    }

    fn visit_block(&mut self, block: Block) {
        self.unseen_store = None;
        self.learn_from_branch(block);
        let mut cursor = self.body.first_op(block);
        while let Some(op) = cursor.filter(|_| self.work.spend(1)) {
            cursor = self.body.next_op(op);
            self.visit(op);
        }
    }

    fn visit(&mut self, op: Op) {
        if self.scope.is_dead(self.body, op) {
            return self.erase(op, "erase_dead");
        }
        if let Some((value, rule)) = self.simplified(op) {
            self.body.replace_all_uses(
                self.body.result(op),
                self.truths[value].map_or(value, Value::from),
            );
            if self.scope.is_dead(self.body, op) {
                return self.erase(op, rule);
            }
        }
        match self.body.opcode(op) {
            opcode if opcode.is_pure() => self.visit_expression(op),
            Opcode::Phi => {}
            Opcode::Assume => self.learn(self.body.operand(op, 0), true),
            Opcode::Load => self.visit_load(op),
            Opcode::Store => self.visit_store(op),
            Opcode::Call
                if self.scope.module.callee(self.body, op).is_some_and(Global::is_intrinsic) =>
            {
                self.visit_intrinsic(op)
            }
            _ => self.visit_other(op),
        }
    }

    fn simplified(&self, op: Op) -> Option<(Value, &'static str)> {
        let surroundings = Surroundings { dominators: Some(self.tree), conditions: None };
        self.scope.simplify_with(&Facts::new(&self.scope, self.body, surroundings, op))
    }

    fn visit_expression(&mut self, op: Op) {
        let earlier =
            self.expressions.find(self.scope, self.body, self.tree, op, self.history.now());
        if let Some((earlier, _)) = earlier {
            self.reuse(earlier, op, "common_expression");
        }
    }

    /// Some intrinsics are declared to write only so that they stay where they are.
    fn visit_intrinsic(&mut self, call: Op) {
        let calls = |name| self.scope.module.calls_intrinsic(self.body, call, name);
        if calls("llvm.experimental.guard") {
            self.visit_guard(call);
        } else if calls("llvm.invariant.start") && self.body.is_unused(call) {
            self.start_invariant(call);
        } else if self.scope.is_pure_constrained(self.body, call) {
            self.visit_expression(call);
        } else if !ANCHORS.into_iter().any(calls) {
            self.visit_other(call);
        }
    }

    /// `guard(c); guard(c) --> guard(c)`
    fn visit_guard(&mut self, guard: Op) {
        let condition = self.body.operand(guard, 0);
        if self.truths[condition] == Some(true) {
            return self.erase(guard, "passed_guard");
        }
        self.learn(condition, true);
        self.unseen_store = None;
    }

    fn visit_other(&mut self, op: Op) {
        let effects = self.scope.memory_effects(self.body, op);
        let writes = effects.intersects(MemoryEffects::WRITE);
        if effects.intersects(MemoryEffects::READ) || self.scope.may_throw(self.body, op) {
            self.unseen_store = None;
        }
        if !writes && self.is_repeatable_call(op) {
            if effects.is_empty() { self.visit_expression(op) } else { self.visit_reading_call(op) }
        } else if writes {
            self.visit_write(op, effects);
        }
    }

    /// Whether `op` is a call that an equal one may stand for, if memory is the same.
    fn is_repeatable_call(&self, op: Op) -> bool {
        !self.body.opcode(op).is_terminator()
            && self.body.call_site(op).is_some_and(|site| site.tail != TailCall::MustTail)
            && !self.scope.is_call_with(self.body, op, AttributeKind::NoMerge)
            // A coroutine may wake on another thread, where even such a call answers otherwise.
            && !self.scope.function_has(AttributeKind::PresplitCoroutine)
    }

    /// Replaces `op` by `earlier`, which does the same and dominates it.
    fn reuse(&mut self, earlier: Op, op: Op, rule: &'static str) {
        let Some(value) = self.body.first_result(earlier) else { return self.erase(op, rule) };
        self.scope.weaken_annotations(self.body, earlier, op);
        self.replace(op, value, rule);
    }

    fn replace(&mut self, op: Op, value: Value, rule: &'static str) {
        self.body.replace(op, self.truths[value].map_or(value, Value::from));
        self.work.fired(rule);
        self.work.end_step(&self.scope, self.body);
    }

    fn erase(&mut self, op: Op, rule: &'static str) {
        self.scope.erase_salvaging(self.body, op);
        self.work.fired(rule);
        self.work.end_step(&self.scope, self.body);
    }

    fn learn(&mut self, condition: Value, truth: bool) {
        if !condition.is_constant() && self.truths[condition].is_none() {
            self.truths[condition] = Some(truth);
            self.undo.push(Undo::Truth(condition));
        }
    }

    /// Learns from the conditional branch that is the only way into `block`.
    fn learn_from_branch(&mut self, block: Block) {
        let Some(branch) = self.body.sole_predecessor(block).map(|it| self.body.terminator(it))
        else {
            return;
        };
        if self.body.opcode(branch) != Opcode::CondBr {
            return;
        }
        let truth = self.body.op_blocks(branch)[0] == block;
        let mut parts: SmallVec<[(Value, bool); 4]> = SmallVec::new();
        let facts = Facts::new(&self.scope, self.body, Surroundings::default(), branch);
        facts.each_part(self.body.operand(branch, 0), truth, &mut |part, truth| {
            parts.push((part, truth))
        });
        for (condition, truth) in parts {
            if self.body.defining_op(condition).is_some() {
                self.learn(condition, truth);
                self.decide_uses(condition, truth, branch, block);
            }
        }
    }

    /// Replaces the uses of `condition` that come after the edge from `branch` to `block`.
    fn decide_uses(&mut self, condition: Value, truth: bool, branch: Op, block: Block) {
        if !(2..=MOST_USES).contains(&self.body.use_count(condition)) {
            return;
        }
        let (tree, edits) = (self.tree, self.body.edits());
        let is_decided = |body: &Body, each: Use| {
            each.user != branch
                && (body.block_of(each.user) == block
                    || tree.dominates(block, body.use_block(each)))
        };
        self.body.replace_uses_if(condition, truth.into(), is_decided);
        if self.body.edits() != edits {
            self.work.fired("decided_condition");
        }
    }
}
