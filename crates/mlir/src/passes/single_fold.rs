//! `--test-single-fold`: folds each operation once, and applies no pattern.
//!
//! Keeps one of each constant at the start of its function, and erases those that have no use.

use foldwright_ir::{Body, Op, Opcode, Region};
use foldwright_rewrite::Work;

use super::{Outcome, Pass, PassInfo, Scope};
use crate::fold::{ConstantPool, Folded, Folder};

pub(super) const PASS: PassInfo = PassInfo {
    names: &["test-single-fold", "test-constant-fold"],
    summary: "Fold each operation once",
    anchor: None,
    build: |options| {
        let rounds = options.number("max-iterations")?.unwrap_or(1);
        Ok(Pass::on_bodies(move |body, scope| run(body, scope, rounds)))
    },
};

fn run(body: &mut Body, scope: &mut Scope<'_>, rounds: u32) -> Outcome {
    let (folder, mut work) = (Folder::new(scope, body), Work::new(body.size()));
    for _ in 0..rounds {
        let edits = body.edits();
        for op in body.walk(Region::ROOT).collect::<Vec<Op>>() {
            if body.is_placed(op) && work.spend(1) {
                let mut site = folder.site(body, &mut work, op);
                if let Some(Folded::Results(results)) = site.fold() {
                    site.replace_by_known(&results);
                }
            }
        }
        if body.edits() == edits {
            break;
        }
    }
    let is_constant = |&op: &Op| body.opcode(op) == Opcode::Constant;
    let constants: Vec<Op> = body.walk(Region::ROOT).filter(is_constant).collect();
    let (unused, used): (Vec<Op>, Vec<Op>) = constants.iter().partition(|&&op| body.is_unused(op));
    unused.into_iter().for_each(|op| body.erase(op));
    let mut pool = ConstantPool::default();
    for op in used {
        pool.gather(body, op);
    }
    scope.warn_if_spent("test-single-fold", &work);
    Ok(())
}
