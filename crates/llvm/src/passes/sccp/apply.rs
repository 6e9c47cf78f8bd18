//! Edits the function by what the solver has found.

use foldwright_ir::{Block, Body, Flags, Op, Opcode, TailCall, Value};
use foldwright_num::{Overflow, Range};
use foldwright_rewrite::{Work, overflow_of_ranges};
use rustc_hash::FxHashMap;

use super::lattice::Lattice;
use super::solver::Solution;
use super::views::{View, Views};
use crate::Scope;
use crate::edit::cfg::{CfgEditor, Switch};

/// Puts in the constants, and states what the ranges prove. The views must still be in place.
pub(super) fn rewrite_values(
    scope: Scope<'_>,
    body: &mut Body,
    order: &[Op],
    solution: &Solution,
    views: &Views,
    work: &mut Work<'_>,
) {
    for parameter in body.arguments(body.entry()).to_vec() {
        if put_constant(scope, body, solution, parameter) {
            work.fired("known_constant");
        }
    }
    put_constants_of_views(scope, body, solution, views, work);
    for &op in order {
        let is_reached = solution.reached.contains(body.block_of(op));
        let Some(result) = body.first_result(op).filter(|_| is_reached) else { continue };
        if !is_result_pinned(scope, body, op) && put_constant(scope, body, solution, result) {
            work.fired("known_constant");
            if scope.is_removable(body, op) || scope.reads_constant(body, op) {
                body.erase(op);
            }
        } else if let Some(name) = use_ranges(scope, body, solution, op) {
            work.fired(name);
        }
    }
}

/// A view of `undef` may have a range. It takes its subject's constant all the same, since the
/// subject is about to be erased.
fn put_constants_of_views(
    scope: Scope<'_>,
    body: &mut Body,
    solution: &Solution,
    views: &Views,
    work: &mut Work<'_>,
) {
    let mut constants: FxHashMap<Value, Value> = FxHashMap::default();
    for View { name, claim } in views.iter() {
        let known = |value| solution.constant(Lattice { scope, body }, value);
        let inherited = || constants.get(&claim.subject).copied().or_else(|| known(claim.subject));
        if let Some(constant) = known(name).or_else(inherited) {
            constants.insert(name, constant);
            body.replace_all_uses(name, constant);
            work.fired("known_constant");
        }
    }
}

fn put_constant(scope: Scope<'_>, body: &mut Body, solution: &Solution, value: Value) -> bool {
    let constant = solution.constant(Lattice { scope, body }, value);
    constant.map(|constant| body.replace_all_uses(value, constant)).is_some()
}

/// Whether a call's result must be used just as it is.
fn is_result_pinned(scope: Scope<'_>, body: &Body, op: Op) -> bool {
    let is_attached = |tag| scope.context.text(tag) == b"clang.arc.attachedcall";
    body.call_site(op).is_some_and(|site| {
        site.tail == TailCall::MustTail
            || scope.module.bundles(body, op).any(|bundle| is_attached(bundle.tag))
    })
}

/// `sdiv a, b --> udiv a, b` where neither is negative, and `add a, b --> add nuw a, b`.
fn use_ranges(
    scope: Scope<'_>,
    body: &mut Body,
    solution: &Solution,
    op: Op,
) -> Option<&'static str> {
    let operands = Operands { lattice: Lattice { scope, body }, solution, op };
    if let Some(unsigned) = operands.unsigned_form() {
        let added = unsigned.allowed_flags() & Flags::NNEG;
        body.set_opcode(op, unsigned);
        body.set_flags(op, body.flags(op) | added);
        return Some("unsigned_form");
    }
    let missing = body.opcode(op).allowed_flags() - body.flags(op);
    let proved: Flags =
        missing.iter().filter(|&flag| operands.proves(flag) == Some(true)).collect();
    (!proved.is_empty()).then(|| {
        body.set_flags(op, body.flags(op) | proved);
        "flags_from_ranges"
    })
}

struct Operands<'a> {
    lattice: Lattice<'a>,
    solution: &'a Solution,
    op: Op,
}

impl Operands<'_> {
    /// A range that the running program keeps to.
    fn range(&self, index: usize) -> Option<Range> {
        let value = self.lattice.body.operand(self.op, index);
        let state = self.solution.state(self.lattice, value);
        let range = self.lattice.range(&state, self.lattice.body.ty(value))?;
        Some(if state.is_tentative() { Range::full(range.width()) } else { range })
    }

    fn is_non_negative(&self, index: usize) -> bool {
        self.range(index).is_some_and(|range| !range.signed_min().is_negative())
    }

    fn unsigned_form(&self) -> Option<Opcode> {
        let (unsigned, signed_operands) = match self.lattice.body.opcode(self.op) {
            Opcode::SExt => (Opcode::ZExt, 1),
            Opcode::SiToFp => (Opcode::UiToFp, 1),
            Opcode::AShr => (Opcode::LShr, 1),
            Opcode::SDiv => (Opcode::UDiv, 2),
            Opcode::SRem => (Opcode::URem, 2),
            _ => return None,
        };
        (0..signed_operands).all(|index| self.is_non_negative(index)).then_some(unsigned)
    }

    fn proves(&self, flag: Flags) -> Option<bool> {
        let body = self.lattice.body;
        let (opcode, signed) = (body.opcode(self.op), flag == Flags::NSW);
        Some(match opcode {
            Opcode::Add | Opcode::Sub | Opcode::Mul => {
                overflow_of_ranges(opcode, signed, &self.range(0)?, &self.range(1)?)
                    == Overflow::Never
            }
            Opcode::Shl => {
                let amounts = self.range(1)?;
                let most = amounts.unsigned_max().to_u32_saturating().min(amounts.width() - 1);
                most <= spare_bits(&self.range(0)?, signed)
            }
            Opcode::Trunc => {
                let source = self.range(0)?;
                source.width() - self.lattice.width(body.result_type(self.op))?
                    <= spare_bits(&source, signed)
            }
            Opcode::ZExt | Opcode::UiToFp => self.is_non_negative(0),
            Opcode::Gep => {
                flag == Flags::NUW
                    && body.flags(self.op).contains(Flags::NUSW)
                    && (1..body.operands(self.op).len()).all(|index| self.is_non_negative(index))
            }
            _ => false,
        })
    }
}

/// How many of the top bits every member can do without.
fn spare_bits(range: &Range, signed: bool) -> u32 {
    let (least, most) = range.signed_bounds();
    if signed {
        least.sign_bits().min(most.sign_bits()) - 1
    } else {
        range.unsigned_max().leading_zeros()
    }
}

/// Removes the edges that are never taken, and the blocks that are never reached.
pub(super) fn remove_dead_edges(
    scope: Scope<'_>,
    body: &mut Body,
    solution: &Solution,
    work: &mut Work<'_>,
) {
    let (reached, dead): (Vec<Block>, Vec<Block>) =
        body.blocks().partition(|&block| solution.reached.contains(block));
    let edge_counts: Vec<usize> = reached.iter().map(|&it| body.predecessor_count(it)).collect();
    let mut editor = CfgEditor::new(scope, body);
    for &block in &reached {
        if keep_taken_edges(&mut editor, solution, block) {
            work.fired("edge_never_taken");
        }
    }
    let (named, unnamed): (Vec<Block>, Vec<Block>) =
        dead.iter().partition(|&&block| editor.is_address_taken(block));
    for block in named {
        editor.make_unreachable(editor.body.first_op(block).expect("a terminator"));
    }
    editor.delete_blocks(&unnamed);
    for (&block, &count) in reached.iter().zip(&edge_counts) {
        if editor.body.predecessor_count(block) < count {
            replace_uniform_phis(&mut editor, block);
        }
    }
}

/// Returns whether `block` had any other edge.
fn keep_taken_edges(editor: &mut CfgEditor<'_>, solution: &Solution, block: Block) -> bool {
    let is_taken = |target| solution.taken.contains(&(block, target));
    let (terminator, targets) = (editor.body.terminator(block), editor.body.successors(block));
    if targets.iter().all(|&target| is_taken(target)) {
        return false;
    }
    let taken: Vec<Block> = targets.iter().copied().filter(|&target| is_taken(target)).collect();
    match taken.first() {
        None => editor.make_unreachable(terminator),
        Some(&only) if taken.iter().all(|&target| target == only) => editor.jump(block, only),
        _ => {
            let mut switch = Switch::read(editor.scope, editor.body, terminator);
            switch.cases.retain(|case| is_taken(case.target));
            if !is_taken(switch.default) {
                (switch.default, switch.default_weight) = (editor.new_dead_end(block), 0);
            }
            editor.set_switch(block, &switch, None);
        }
    }
    true
}

/// `phi [x, a], [x, b] --> x`
fn replace_uniform_phis(editor: &mut CfgEditor<'_>, block: Block) {
    for phi in editor.phis(block) {
        let itself = editor.body.result(phi);
        let mut values = editor.body.operands(phi).iter().copied().filter(|&it| it != itself);
        if let Some(first) = values.next()
            && values.all(|value| value == first)
        {
            editor.replace_phi(phi, first);
        }
    }
}
