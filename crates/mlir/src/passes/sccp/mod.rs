//! `--sccp`: replaces the values that are constant on all the paths that can run.
//!
//! It follows branches, structured control flow and calls. It changes no control flow, and keeps one
//! of each constant at the start of its function.

mod lattice;
mod solver;
mod transfer;

use foldwright_ir::{Block, Body, Op, Region, Value};
use foldwright_rewrite::{Controls, Work};

use self::lattice::{BodyState, Lattice};
use self::solver::Solver;
use super::{Outcome, Pass, PassInfo, Scope};
use crate::definition::Traits;
use crate::fold::effects::DeadCode;
use crate::fold::{ConstantPool, Folder, constant_draft};
use crate::model::{Declaration, MlirContext, Module, Nested, Report, Symbols};

pub(super) const PASS: PassInfo = PassInfo {
    names: &["sccp"],
    summary: "Propagate constants through branches, regions and calls",
    anchor: None,
    build: |_| Ok(Pass::on_module(run)),
};

fn run(module: &mut Module, root: Nested, warnings: &mut Vec<Report>) -> Outcome {
    // A run on one function sees no other, and a table for each would take quadratic time.
    let is_function = !module.owner(root).has(Traits::SYMBOL_TABLE);
    let symbols = if is_function {
        Symbols::default()
    } else {
        Symbols::new(module, &module.descendants(module.root()))
    };
    let nested = module.descendants(root);
    let is_outermost = root == module.root();
    let owners: Vec<_> =
        nested.iter().map(|&it| Declaration::of(it.parent, module.owner(it))).collect();
    let (context, bodies) = (&module.context, &mut module.bodies);
    let scope = |(nested, owner): (&Nested, _)| Scope {
        context,
        symbols: &symbols,
        body: nested.body,
        owner,
        user_rules: None,
        controls: Controls::NONE,
        warnings: Vec::new(),
        steps: Vec::new(),
    };
    let mut scopes: Vec<Scope<'_>> = nested.iter().zip(owners).map(scope).collect();
    let body_of = |scope: &Scope<'_>| &bodies[scope.body.index() as usize];
    let folders: Vec<Folder<'_>> = scopes.iter().map(|it| Folder::new(it, body_of(it))).collect();
    let mut work = Work::new(scopes.iter().map(|it| body_of(it).size()).sum());

    let states = Solver::new(&scopes, &folders, bodies, &mut work).solve(is_outermost);
    // What a solver believes before it is done may be untrue.
    for (scope, state) in scopes.iter().zip(&states).filter(|_| !work.is_spent()) {
        let body = &mut bodies[scope.body.index() as usize];
        Replacer { context, body, state, pool: ConstantPool::default() }.run();
    }
    scopes[0].warn_if_spent("sccp", &work);
    warnings.append(&mut scopes[0].warnings);
    Ok(())
}

struct Replacer<'a> {
    context: &'a MlirContext,
    body: &'a mut Body,
    state: &'a BodyState,
    pool: ConstantPool,
}

impl Replacer<'_> {
    fn run(&mut self) {
        let dead_code = DeadCode::default();
        let mut pending: Vec<Block> = self.body.region_blocks(Region::ROOT).collect();
        pending.reverse();
        while let Some(block) = pending.pop() {
            for op in self.body.block_ops(block).collect::<Vec<Op>>() {
                let results = self.body.results(op);
                let replaced = results.clone().filter(|&it| self.replace(it, block)).count();
                if replaced > 0
                    && replaced == results.len()
                    && dead_code.is_removable(self.context.op(self.body, op))
                {
                    self.body.erase(op);
                } else {
                    let start = pending.len();
                    pending.extend(
                        self.body.regions_of(op).flat_map(|it| self.body.region_blocks(it)),
                    );
                    pending[start..].reverse();
                }
            }
            for argument in self.body.arguments(block).to_vec() {
                self.replace(argument, block);
            }
        }
    }

    /// Replaces a value of `block` if it is constant. Returns whether it did.
    fn replace(&mut self, value: Value, block: Block) -> bool {
        let Lattice::Constant(constant, source) = self.state.values[value] else { return false };
        let draft = constant_draft(self.context, source, constant, self.body.ty(value));
        let Some(draft) = draft else { return false };
        let new = self.pool.value(self.context, self.body, block, &draft);
        self.body.replace_all_uses(value, new);
        true
    }
}
