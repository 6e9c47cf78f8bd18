//! Gives a value another name wherever a branch or an assumption says more of it.
//!
//! Such a name, a view, is a placeholder that stands in the operands while the solver runs. What
//! is known in one part of the function is thereby a plain property of a value.

use cranelift_entity::SecondaryMap;
use foldwright_ir::{Block, Body, DomTree, Op, Opcode, Use, Value};
use foldwright_num::IntPredicate;
use foldwright_rewrite::{Facts, Surroundings};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::PhiReads;
use crate::Scope;

/// That `subject predicate bound` is true.
#[derive(Clone, Copy)]
pub(super) struct Claim {
    pub subject: Value,
    pub predicate: IntPredicate,
    pub bound: Value,
}

type Claims = SmallVec<[Claim; 2]>;

/// The subject of a claim, where that holds. The subject and the bound may be views too.
#[derive(Clone, Copy)]
pub(super) struct View {
    pub name: Value,
    pub claim: Claim,
}

#[derive(Default)]
pub(super) struct Views {
    /// Each is after those that its claim mentions.
    all: Vec<View>,
    mentioning: FxHashMap<Value, SmallVec<[u32; 2]>>,
}

impl Views {
    /// Makes each use in a reachable block name the innermost view of its value.
    pub fn insert(scope: Scope<'_>, body: &mut Body, tree: &DomTree, phi_reads: &PhiReads) -> Self {
        let (on_edges, assumed) = collect_claims(scope, body, tree);
        let mut renamer = Renamer::default();
        // For each block above this one in the tree, how many views were open before it.
        let mut heights: Vec<usize> = Vec::new();
        for &block in tree.tree_order() {
            let depth = tree.depth(block).unwrap_or(0) as usize;
            if let Some(height) = heights.drain(depth..).next() {
                renamer.close(height);
            }
            heights.push(renamer.open.len());
            if let Some(source) = tree.immediate_dominator(block)
                && let Some(claims) = on_edges.get(&(source, block))
                && tree.edge_dominates(body, source, block, block)
            {
                renamer.open(body, claims);
            }
            renamer.rename_block(body, block, &assumed);
            for index in 0..body.successors(block).len() {
                let edge = (block, body.successors(block)[index]);
                renamer.rename_edge(body, edge, on_edges.get(&edge), phi_reads);
            }
        }
        renamer.views
    }

    pub fn iter(&self) -> impl Iterator<Item = View> {
        self.all.iter().copied()
    }

    /// The views whose claims mention `value`.
    pub fn mentioning(&self, value: Value) -> impl Iterator<Item = View> {
        self.mentioning.get(&value).into_iter().flatten().map(|&index| self.all[index as usize])
    }

    /// Makes the remaining uses of each view name the value itself again.
    pub fn remove(self, body: &mut Body) {
        let mut originals: FxHashMap<Value, Value> = FxHashMap::default();
        for View { name, claim } in self.all {
            let original = originals.get(&claim.subject).copied().unwrap_or(claim.subject);
            originals.insert(name, original);
            body.replace_all_uses(name, original);
        }
    }
}

#[derive(Default)]
struct Renamer {
    views: Views,
    innermost: SecondaryMap<Value, Option<Value>>,
    /// Each value that has a view here, and the view that this one hides.
    open: Vec<(Value, Option<Value>)>,
    /// The source of the edge into each block that was renamed last.
    last_source: SecondaryMap<Block, Option<Block>>,
}

impl Renamer {
    fn name_of(&self, value: Value) -> Value {
        if value.is_constant() { value } else { self.innermost[value].unwrap_or(value) }
    }

    fn open(&mut self, body: &mut Body, claims: &[Claim]) {
        for &Claim { subject, predicate, bound } in claims {
            let name = body.placeholder(body.ty(subject));
            let claim =
                Claim { subject: self.name_of(subject), predicate, bound: self.name_of(bound) };
            for value in [claim.subject, claim.bound].into_iter().filter(|it| !it.is_constant()) {
                self.views.mentioning.entry(value).or_default().push(self.views.all.len() as u32);
            }
            self.views.all.push(View { name, claim });
            self.open.push((subject, self.innermost[subject].replace(name)));
        }
    }

    fn close(&mut self, height: usize) {
        for (value, hidden) in self.open.drain(height..).rev() {
            self.innermost[value] = hidden;
        }
    }

    fn rename(&self, body: &mut Body, Use { user, index }: Use) {
        let name = self.name_of(body.operand(user, index));
        if name != body.operand(user, index) {
            body.set_operand(user, index, name);
        }
    }

    fn rename_block(&mut self, body: &mut Body, block: Block, assumed: &FxHashMap<Op, Claims>) {
        let mut next = body.first_non_phi(block);
        while let Some(user) = next {
            for index in 0..body.operands(user).len() {
                self.rename(body, Use { user, index });
            }
            if body.opcode(user) == Opcode::Assume {
                self.open(body, &assumed[&user]);
            }
            next = body.next_op(user);
        }
    }

    fn rename_edge(
        &mut self,
        body: &mut Body,
        edge: (Block, Block),
        claims: Option<&Claims>,
        phi_reads: &PhiReads,
    ) {
        let is_repeated = self.last_source[edge.1].replace(edge.0) == Some(edge.0);
        let Some(reads) = phi_reads.get(&edge).filter(|_| !is_repeated) else { return };
        let height = self.open.len();
        self.open(body, claims.map_or(&[], |claims| claims));
        reads.iter().for_each(|&read| self.rename(body, read));
        self.close(height);
    }
}

/// What holds on each edge, and after each assumption.
fn collect_claims(
    scope: Scope<'_>,
    body: &Body,
    tree: &DomTree,
) -> (FxHashMap<(Block, Block), Claims>, FxHashMap<Op, Claims>) {
    let (mut on_edges, mut assumed) = (FxHashMap::default(), FxHashMap::default());
    for &block in tree.tree_order() {
        for op in body.block_ops(block).filter(|&op| body.opcode(op) == Opcode::Assume) {
            assumed.insert(op, claims_of_condition(scope, body, op, true));
        }
        let terminator = body.terminator(block);
        for (index, &target) in body.successors(block).iter().enumerate() {
            let claims = match body.opcode(terminator) {
                Opcode::CondBr => claims_of_condition(scope, body, terminator, index == 0),
                Opcode::Switch if index > 0 => {
                    let [subject, bound] = [0, index].map(|it| body.operand(terminator, it));
                    let claim = Claim { subject, predicate: IntPredicate::Eq, bound };
                    [claim].into_iter().filter(|&it| is_useful(body, it)).collect()
                }
                _ => Claims::new(),
            };
            // Of two edges between the same blocks, either may have been taken.
            on_edges.entry((block, target)).and_modify(Claims::clear).or_insert(claims);
        }
    }
    (on_edges, assumed)
}

/// What follows if the first operand of `op` has the given truth.
fn claims_of_condition(scope: Scope<'_>, body: &Body, op: Op, truth: bool) -> Claims {
    let facts = Facts::new(&scope, body, Surroundings::default(), op);
    let mut claims = Claims::new();
    facts.each_part(body.operand(op, 0), truth, &mut |part, truth| {
        claims.push(Claim { subject: part, predicate: IntPredicate::Eq, bound: truth.into() });
        if let Some(comparison) = facts.comparison(part).map(|it| it.with_truth(truth)) {
            let (predicate, left, right) =
                (comparison.predicate, comparison.left, comparison.right);
            claims.push(Claim { subject: left, predicate, bound: right });
            claims.push(Claim { subject: right, predicate: predicate.swapped(), bound: left });
        }
    });
    claims.retain(|claim| is_useful(body, *claim));
    claims
}

/// Whether anything but the condition itself uses the subject.
fn is_useful(body: &Body, claim: Claim) -> bool {
    body.use_count(claim.subject) > 1
}
