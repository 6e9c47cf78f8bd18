//! What each kind of operation tells the solver of `--sccp`.

use foldwright_ir::{Block, Op, Opcode, Position, Region, Value};
use foldwright_num::Int;
use smallvec::SmallVec;

use super::lattice::Lattice;
use super::solver::Solver;
use crate::definition::Traits;
use crate::dialects::cf::folds::taken_successor;
use crate::dialects::scf::folds::taken_region;
use crate::dialects::{Affine, Cf, Func, OpKind, Scf, affine};
use crate::fold::channels::Channel;
use crate::fold::{Folded, Folder, Known, constant_draft};
use crate::model::{Builder, OpRef};

type Lattices = SmallVec<[Lattice; 4]>;

/// What is believed of the operand that decides where control goes.
enum Flag {
    Unseen,
    Is(Int),
    Varying,
}

fn known_trips(op: OpRef<'_>) -> Option<u64> {
    (op.kind() == Affine::For).then(|| affine::trip_count(op))?
}

impl Solver<'_, '_> {
    fn view(&self, number: usize, op: Op) -> OpRef<'_> {
        self.scopes[number].context.op(self.body(number), op)
    }

    fn beliefs(&self, number: usize, values: &[Value]) -> Lattices {
        values.iter().map(|&value| self.states[number].values[value]).collect()
    }

    fn widen_all(
        &mut self,
        number: usize,
        values: impl IntoIterator<Item = Value>,
        given: &[Lattice],
    ) {
        values.into_iter().zip(given).for_each(|(value, &given)| self.widen(number, value, given));
    }

    fn flag(&self, number: usize, op: Op) -> Flag {
        let view = self.view(number, op);
        match self.states[number].values[view.operand(0)] {
            Lattice::Unseen => Flag::Unseen,
            Lattice::Constant(constant, _) => {
                view.context.as_integer(constant).cloned().map_or(Flag::Varying, Flag::Is)
            }
            Lattice::Varying => Flag::Varying,
        }
    }

    pub(super) fn visit(&mut self, number: usize, op: Op) {
        let view = self.view(number, op);
        let (kind, results) = (view.kind(), view.body.results(op));
        let is_end =
            view.body.next_op(op).is_none() && (kind.is_unknown() || view.has(Traits::TERMINATOR));
        let is_followed = match kind {
            OpKind::Func(Func::Call) => self.visit_call(number, op),
            _ if view.body.regions_of(op).len() > 0 => self.visit_regions(number, op),
            _ => self.visit_plain(number, op),
        };
        if is_followed.is_none() {
            self.give_up(number, results);
        }
        if !self.body(number).op_blocks(op).is_empty() {
            self.visit_branch(number, op);
        } else if is_end {
            self.visit_end(number, op);
        }
    }

    fn visit_plain(&mut self, number: usize, op: Op) -> Option<()> {
        let (view, folder) = (self.view(number, op), &self.folders[number]);
        let (kind, results) = (view.kind(), view.body.results(op));
        if view.body.opcode(op) == Opcode::Constant {
            let result = view.body.result(op);
            // A name means something else in another module.
            let constant = folder.constant(view.body, result).filter(|_| kind != Func::Constant)?;
            let spelled = constant_draft(view.context, kind, constant, view.result_type())?;
            return (spelled.kind == kind)
                .then(|| self.widen(number, result, Lattice::Constant(constant, kind)));
        }
        let is_settled =
            results.clone().all(|it| self.states[number].values[it] == Lattice::Varying);
        if is_settled || !Folder::has_folds(kind) || folder.is_on_cycle(op) {
            return None;
        }
        let operands = self.beliefs(number, view.operands());
        if !operands.contains(&Lattice::Unseen) {
            let found = self.fold_copy(number, op, &operands)?;
            self.widen_all(number, results, &found);
        }
        Some(())
    }

    /// Folds a copy of `op` whose operands are the constants that they are believed to be.
    fn fold_copy(&mut self, number: usize, op: Op, beliefs: &[Lattice]) -> Option<Lattices> {
        let (context, body) = (
            self.scopes[number].context,
            &mut self.bodies[self.scopes[number].body.index() as usize],
        );
        let (kind, mut made) = (OpKind::of(body, op), SmallVec::<[Op; 4]>::new());
        let mut operands: SmallVec<[Value; 4]> = body.operands(op).into();
        for (operand, belief) in operands.iter_mut().zip(beliefs) {
            if let Lattice::Constant(constant, source) = *belief
                && body.defined_by(*operand, Opcode::Constant).is_none()
                && let Some(draft) = constant_draft(context, source, constant, body.ty(*operand))
            {
                made.push(Builder::before(context, body, op).insert(draft));
                *operand = body.result(*made.last()?);
            }
        }
        let copy = body.create_like(op, &operands);
        body.place(copy, Position::Before(op));
        let folded = self.folders[number].site(body, self.work, copy).fold();
        made.into_iter().chain([copy]).for_each(|op| body.erase(op));
        let Folded::Results(results) = folded? else { return None };
        // Only a change of an operand brings the solver back here.
        let belief = |known| match known {
            Known::Constant(constant) => Lattice::Constant(constant, kind),
            Known::Value(value) => operands
                .iter()
                .position(|&it| it == value)
                .map_or(Lattice::Varying, |it| beliefs[it]),
        };
        Some(results.into_iter().map(belief).collect())
    }

    fn visit_call(&mut self, number: usize, op: Op) -> Option<()> {
        let (view, scope) = (self.view(number, op), &self.scopes[number]);
        let declaration =
            scope.symbols.resolve(scope.context, scope.body, view.property("callee")?)?;
        let callee = *self.numbers.get(&declaration.body?)?;
        let entry = self.body(callee).first_block(Region::ROOT)?;
        let (arguments, results) = (self.beliefs(number, view.operands()), view.body.results(op));
        self.reach(callee, entry);
        self.widen_all(callee, self.body(callee).arguments(entry).to_vec(), &arguments);
        if !std::mem::replace(&mut self.states[number].is_listed[op], true) {
            self.states[callee].callers.push((number, op));
        }
        let returned = self.states[callee].returned.clone();
        self.is_in_known_table(number).then(|| self.widen_all(number, results, &returned))
    }

    fn visit_branch(&mut self, number: usize, op: Op) {
        let view = self.view(number, op);
        let decides = view.kind() == Cf::CondBr || view.kind() == Cf::Switch;
        let taken = match decides.then(|| self.flag(number, op)) {
            Some(Flag::Unseen) => return,
            Some(Flag::Is(flag)) => Some(taken_successor(view, &flag)),
            _ => None,
        };
        let mut passed =
            view.successor_operands().map(|(_, operands)| self.beliefs(number, operands));
        let edges: Vec<(Block, Option<Lattices>)> =
            view.successors().iter().map(|&it| (it, passed.next())).collect();
        drop(passed);
        for (index, (block, given)) in edges.into_iter().enumerate() {
            match given {
                _ if taken.is_some_and(|taken| taken != index) => {}
                Some(given) => {
                    self.reach(number, block);
                    self.widen_all(number, self.body(number).arguments(block).to_vec(), &given);
                }
                None => self.reach_with_any_arguments(number, block),
            }
        }
    }

    fn visit_regions(&mut self, number: usize, op: Op) -> Option<()> {
        let view = self.view(number, op);
        let (kind, regions) = (view.kind(), view.body.regions_of(op));
        let Some(channels) = Channel::all_of(view) else {
            regions.for_each(|region| self.run_with_any_arguments(number, region));
            return None;
        };
        if let Some(channel) = channels.iter().find(|channel| channel.senders.first() == Some(&op))
        {
            let arguments = view.body.arguments(channel.block?);
            let enters = known_trips(view).map(|trips| trips > 0);
            self.give_up(number, arguments[..arguments.len() - channel.width].to_vec());
            self.send(number, channel, op, enters);
            return Some(());
        }
        let taken =
            match (kind == Scf::If || kind == Scf::IndexSwitch).then(|| self.flag(number, op)) {
                Some(Flag::Unseen) => return Some(()),
                Some(Flag::Is(flag)) => Some(view.region(taken_region(view, &flag))),
                _ => None,
            };
        for region in regions.filter(|&region| taken.is_none_or(|taken| taken == region)) {
            self.run_with_any_arguments(number, region);
        }
        Some(())
    }

    /// Passes on what `sender` sends: with `repeats`, only into the block or only to the results.
    fn send(&mut self, number: usize, channel: &Channel, sender: Op, repeats: Option<bool>) {
        let body = self.body(number);
        let given = self.beliefs(number, channel.sent_by(body, sender));
        let (arguments, results) = (channel.arguments(body).to_vec(), body.results(channel.owner));
        if let Some(block) = channel.block.filter(|_| repeats != Some(false)) {
            self.reach(number, block);
            self.widen_all(number, arguments, &given);
        }
        if channel.reaches_results && repeats != Some(true) {
            self.widen_all(number, results, &given);
        }
    }

    /// Visits an operation that ends a region.
    fn visit_end(&mut self, number: usize, op: Op) {
        let view = self.view(number, op);
        let Some(parent) = view.parent() else { return self.visit_return(number, op) };
        let repeats = match (view.kind() == Scf::Condition).then(|| self.flag(number, op)) {
            Some(Flag::Unseen) => return,
            Some(Flag::Is(flag)) => Some(!flag.is_zero()),
            _ => (known_trips(parent) == Some(1)).then_some(false),
        };
        if let Some(channel) = Channel::from_terminator(parent, view) {
            self.send(number, &channel, op, repeats);
        }
    }

    fn visit_return(&mut self, number: usize, op: Op) {
        let (view, scope) = (self.view(number, op), &self.scopes[number]);
        let signature = scope
            .owner
            .property(scope.context, "function_type")
            .and_then(|it| scope.context.as_type(it));
        let count =
            signature.and_then(|it| scope.context.as_signature(it)).map_or(0, |it| it.1.len());
        let given = match view.kind() {
            OpKind::Func(Func::Return) => self.beliefs(number, view.operands()),
            _ => Lattices::from_elem(Lattice::Varying, count),
        };
        let returned = &mut self.states[number].returned;
        returned.resize(count, Lattice::Unseen);
        if returned
            .iter_mut()
            .zip(given)
            .fold(false, |changed, (known, it)| known.widen(it) | changed)
        {
            for (caller, call) in self.states[number].callers.clone() {
                self.queue(caller, call);
            }
        }
    }
}
