//! Simple form: a loop has a preheader, one back edge, and exits that only it leads to.
//!
//! An edge of an `indirectbr`, or into a funclet's pad, cannot be split, so a loop may stay short
//! of this. Each sweep mends one thing about the edges into each block, and is followed by a fresh
//! analysis. A block has few things to mend, so there are few sweeps.

use foldwright_ir::{Block, Body, Edge, Op, Value};
use foldwright_rewrite::Work;
use smallvec::SmallVec;

use super::{Structure, merge_exits};
use crate::Scope;
use crate::analysis::{Loop, LoopForest};
use crate::edit::cfg::{Branch, CfgEditor};
use crate::module::{AttachmentKind, AttributeKind};

/// A loop with more back edges than this is not searched for a loop inside it.
const MOST_SEPARATED_EDGES: usize = 7;

type Edges = SmallVec<[Edge; 4]>;

/// Puts every loop in simple form, and returns the analyses of the result.
pub(super) fn establish(scope: Scope<'_>, body: &mut Body, work: &mut Work<'_>) -> Structure {
    let mut editor = CfgEditor::new(scope, body);
    loop {
        let structure = Structure::of(editor.body, work);
        if work.is_spent() {
            return structure;
        }
        let mut sweep = Sweep { editor: &mut editor, forest: &structure.forest, work };
        sweep.simplify_values(&structure);
        let mut has_changed = sweep.cut_dead_entries(&structure);
        for &block in structure.dominators.reverse_post_order() {
            if let Some(name) = sweep.mend_edges_into(block) {
                sweep.work.fired(name);
                has_changed = true;
            }
        }
        if !has_changed && !merge_exits::run(&mut editor, &structure.forest, work) {
            return structure;
        }
        editor.touched.clear();
    }
}

struct Sweep<'a, 'e, 'names> {
    editor: &'a mut CfgEditor<'e>,
    forest: &'a LoopForest,
    work: &'a mut Work<'names>,
}

impl Sweep<'_, '_, '_> {
    /// Makes the edits that change no edge.
    fn simplify_values(&mut self, structure: &Structure) {
        let scope = self.editor.scope;
        for own in self.forest.loops().rev() {
            for phi in self.editor.phis(self.forest.header(own)) {
                if let Some(value) =
                    scope.simplify(self.editor.body, Some(&structure.dominators), phi)
                {
                    self.editor.body.replace(phi, value);
                    self.work.fired("simplify_header_phi");
                }
            }
            for &block in self.forest.own_blocks(own) {
                self.leave_on_undef(own, block);
            }
        }
    }

    /// `br undef, inside, outside --> br false, inside, outside`
    fn leave_on_undef(&mut self, own: Loop, block: Block) -> Option<()> {
        let branch = Branch::ending(self.editor.body, block)
            .filter(|it| self.editor.scope.context.is_undef_or_poison(it.condition))?;
        let side = branch.targets.iter().position(|&it| !self.forest.contains(own, it))?;
        self.editor.body.set_operand(branch.op, 0, [Value::TRUE, Value::FALSE][side]);
        self.work.fired("leave_on_undef");
        Some(())
    }

    /// Removes the edges by which unreachable blocks enter a loop other than at its header.
    fn cut_dead_entries(&mut self, structure: &Structure) -> bool {
        let (body, forest) = (&*self.editor.body, self.forest);
        let is_within = |&block: &Block| {
            forest
                .innermost(block)
                .is_some_and(|own| forest.header(own) != block || forest.parent(own).is_some())
        };
        let dead: Vec<Op> = (body.blocks())
            .filter(|&block| !structure.dominators.is_reachable(block))
            .filter(|&block| body.successors(block).iter().any(is_within))
            .map(|block| body.terminator(block))
            .filter(|&terminator| !body.opcode(terminator).is_pad())
            .collect();
        for &terminator in &dead {
            self.editor.make_unreachable(terminator);
            self.work.fired("cut_dead_entry");
        }
        !dead.is_empty()
    }

    /// Mends the first thing that is amiss, and returns the name of the rewrite.
    fn mend_edges_into(&mut self, block: Block) -> Option<&'static str> {
        if self.editor.body.predecessor_count(block) < 2 {
            return None;
        }
        if self.dedicate_exits(block).is_some() {
            return Some("dedicate_exit");
        }
        let own = self.forest.headed_by(block)?;
        let (back, entries): (Edges, Edges) = (self.editor.edges_into(block).into_iter())
            .partition(|&edge| self.forest.contains(own, self.editor.source(edge)));
        if self.forest.preheader(self.editor.body, own).is_none() {
            return self.split(block, &[entries], ".preheader").map(|()| "add_preheader");
        }
        if back.len() == 1 {
            return None;
        }
        if let Some(outer) = self.edges_of_outer_loop(own, &back) {
            let outer = entries.into_iter().chain(outer).collect();
            if self.editor.split_groups(block, &[outer], ".outer").is_some() {
                return Some("separate_nested_loop");
            }
        }
        self.split(block, &[back], ".backedge").map(|()| "merge_back_edges")
    }

    /// Gives a block of their own to the edges by which each loop leaves for `block`.
    fn dedicate_exits(&mut self, block: Block) -> Option<()> {
        let left_by =
            |source| self.forest.innermost(source).filter(|&own| !self.forest.contains(own, block));
        self.editor.body.predecessors(block).find_map(left_by)?;
        let with_loop = |edge| Some((left_by(self.editor.source(edge))?, edge));
        let mut exits: Vec<(Loop, Edge)> =
            self.editor.edges_into(block).into_iter().filter_map(with_loop).collect();
        exits.sort_by_key(|&(own, _)| own);
        let groups: Vec<Edges> = (exits.chunk_by(|one, other| one.0 == other.0))
            .filter(|group| group.len() < self.editor.body.predecessor_count(block))
            .map(|group| group.iter().map(|it| it.1).collect::<Edges>())
            .filter(|group| group.iter().all(|&edge| self.editor.can_move(edge)))
            .collect();
        self.split(block, &groups, ".loopexit")
    }

    /// If a phi of the header keeps its value along some back edges, those make an inner loop.
    /// Returns the others.
    fn edges_of_outer_loop(&mut self, own: Loop, back: &[Edge]) -> Option<Edges> {
        if back.len() > MOST_SEPARATED_EDGES {
            return None;
        }
        let (scope, body) = (self.editor.scope, &*self.editor.body);
        let changing = |phi| {
            let changes = |edge: &Edge| {
                self.editor.incoming(phi, self.editor.source(*edge)) != body.result(phi)
            };
            let outer: Edges = back.iter().copied().filter(changes).collect();
            (1..back.len()).contains(&outer.len()).then_some(outer)
        };
        let outer = body.phis(self.forest.header(own)).find_map(changing)?;
        // Threads that meet on each trip of one loop need not meet in a nest.
        let mut ops = self.forest.blocks(own).iter().flat_map(|&block| body.block_ops(block));
        let is_free =
            |op| self.work.spend(1) && !scope.is_call_with(body, op, AttributeKind::Convergent);
        ops.all(is_free).then_some(outer)
    }

    /// Splits groups of edges. Where they are back edges, the new one takes the loop's metadata.
    fn split(&mut self, block: Block, groups: &[Edges], suffix: &str) -> Option<()> {
        let middles = self.editor.split_groups(block, groups, suffix)?;
        let Some(own) = self.forest.headed_by(block) else { return Some(()) };
        for (group, middle) in groups.iter().zip(middles) {
            if self.forest.contains(own, self.editor.source(group[0])) {
                self.move_loop_metadata(own, group, middle);
            }
        }
        Some(())
    }

    fn move_loop_metadata(&mut self, own: Loop, old_edges: &[Edge], latch: Block) {
        let (scope, forest, body) = (self.editor.scope, self.forest, &mut *self.editor.body);
        // One back edge's promise of progress does not speak for the others.
        let all_progress = old_edges.iter().all(|it| scope.promises_progress(body, it.terminator));
        let node = (old_edges.iter())
            .filter(|it| all_progress || !scope.promises_progress(body, it.terminator))
            .find_map(|it| scope.module.attachment(body, it.terminator, AttachmentKind::Loop));
        scope.module.attach(body, body.terminator(latch), AttachmentKind::Loop, node);
        for edges in old_edges.chunk_by(|one, other| one.terminator == other.terminator) {
            let terminator = edges[0].terminator;
            let source = body.block_of(terminator);
            let closes_other_loop = body.op_blocks(terminator).iter().any(|&target| {
                forest.headed_by(target).is_some_and(|it| it != own && forest.contains(it, source))
            });
            if !closes_other_loop {
                scope.module.attach(body, terminator, AttachmentKind::Loop, None);
            }
        }
    }
}
