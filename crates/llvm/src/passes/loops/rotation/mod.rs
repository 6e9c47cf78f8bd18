//! `loop-rotate`: moves the test of a loop from its top to its bottom, and guards it with a copy.
//!
//! Keeps simple form and closed form. A rotated loop runs its body on every trip, which lets other
//! passes count it and move code out of it.

mod guard;
mod latch;

use foldwright_ir::{Block, Body, Op, Opcode};

use super::hoist::Entered;
use super::{Round, closed_form};
use crate::Scope;
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::{AttachmentKind, AttributeKind};
use crate::passes::Options;

pub(super) const OPTIONS: &[&str] =
    &["header-duplication", "no-header-duplication", "prepare-for-lto", "no-prepare-for-lto"];

/// The largest header that is copied, in machine instructions.
const LARGEST_HEADER: u32 = 16;

#[derive(Clone, Copy)]
struct Policy {
    copies_headers: bool,
    /// A call that the linker may inline counts as too large to copy.
    awaits_inlining: bool,
}

/// A loop whose header chooses between its body and an exit.
#[derive(Clone, Copy)]
struct TopTested<'a> {
    entered: Entered<'a>,
    test: Branch,
    /// Which target of the test is the exit.
    exit_side: usize,
}

impl<'a> TopTested<'a> {
    fn new(editor: &CfgEditor<'_>, entered: Entered<'a>) -> Option<Self> {
        let test = Branch::ending(editor.body, entered.header())?;
        let exit_side = test.targets.iter().position(|&it| !entered.contains(it))?;
        let found = Self { entered, test, exit_side };
        let is_simple = editor.body.predecessor_count(found.next()) == 1
            && entered.owns_exit(editor, found.exit());
        is_simple.then_some(found)
    }

    fn exit(self) -> Block {
        self.test.targets[self.exit_side]
    }

    /// The first block of the body, which becomes the header.
    fn next(self) -> Block {
        self.test.targets[1 - self.exit_side]
    }

    /// Whether some phi of the header serves only the exit, and so is not needed after rotation.
    fn would_lose_phi(self, body: &Body) -> bool {
        let serves_exit =
            |phi| body.users(body.result(phi)).all(|it| body.block_of(it) == self.exit());
        body.phis(self.entered.header()).any(serves_exit)
    }
}

pub(super) fn run(round: &mut Round<'_, '_>, options: &Options) {
    let policy = Policy {
        copies_headers: options.switch("header-duplication").unwrap_or(true)
            && !round.scope.function_has(AttributeKind::MinSize),
        awaits_inlining: options.switch("prepare-for-lto").unwrap_or(false),
    };
    let mut editor = CfgEditor::new(round.scope, round.body);
    for &own in round.loops {
        let Some(entered) = Entered::new(&editor, round.forest, own) else { continue };
        let is_folded = latch::fold_into_exit_test(&mut editor, entered).is_some();
        if is_folded {
            round.work.fired("fold_latch");
            round.changes.edges = true;
        }
        if let Some(header) = rotate(&mut editor, entered, policy, is_folded) {
            round.work.fired("rotate_loop");
            round.changes.edges = true;
            round.changes.headers.push((own, header));
        }
    }
}

/// Rotates a loop if that is allowed and worth while, and returns its new header.
fn rotate(
    editor: &mut CfgEditor<'_>,
    entered: Entered<'_>,
    policy: Policy,
    is_latch_folded: bool,
) -> Option<Block> {
    let (scope, body, header) = (editor.scope, &*editor.body, entered.header());
    let latch = entered.forest.latch(body, entered.own)?;
    let found = TopTested::new(editor, entered)?;
    let is_bottom_tested = body.successors(latch).iter().any(|&it| !entered.contains(it));
    let back = body.terminator(latch);
    let is_wanted = (!is_bottom_tested || is_latch_folded || found.would_lose_phi(body))
        && (policy.copies_headers || must_be_vectorized(scope, body, back));
    if !is_wanted || !can_copy(scope, body, header, policy) {
        return None;
    }
    let identity = scope.module.attachment(body, back, AttachmentKind::Loop);
    scope.module.attach(editor.body, back, AttachmentKind::Loop, None);
    scope.module.attach(editor.body, found.test.op, AttachmentKind::Loop, None);
    guard::copy_header(editor, found);
    scope.module.attach(editor.body, found.test.op, AttachmentKind::Loop, identity);
    editor.merge_into_predecessor(header);
    Some(found.next())
}

/// Whether the program asks for a vector loop, which only a rotated one can become.
fn must_be_vectorized(scope: Scope<'_>, body: &Body, back: Op) -> bool {
    let switch = scope.loop_property(body, back, "llvm.loop.vectorize.enable");
    switch.and_then(|it| scope.module.metadata_int(*it.first()?)).is_some_and(|it| !it.is_zero())
}

fn can_copy(scope: Scope<'_>, body: &Body, header: Block, policy: Policy) -> bool {
    let mut size = 0;
    body.block_ops(header).all(|op| {
        let may_be_inlined = body.opcode(op) == Opcode::Call
            && scope.module.callee(body, op).is_some_and(|it| !it.is_intrinsic());
        size += scope.code_size(body, op);
        let must_stay_single = scope.is_call_with(body, op, AttributeKind::NoDuplicate)
            || scope.is_call_with(body, op, AttributeKind::Convergent)
            || policy.awaits_inlining && may_be_inlined;
        size <= LARGEST_HEADER
            && !must_stay_single
            && closed_form::can_close(scope, body, op, |block| block == header)
    })
}
