//! Walks the blocks of a function.

use foldwright_ir::{Block, Op, Opcode, Value};
use foldwright_llvm::module::Slot;
use rustc_hash::{FxHashMap, FxHashSet};

use super::encoding::{Lanes, merge};
use super::promises::Promises;
use super::run::{Ending, Run};
use super::{Modelled, Unmodelled, unmodelled};
use crate::smt::Term;

/// No solver would finish on more terms than this.
const MOST_TERMS: usize = 400_000;

/// The ways into a block: where each comes from, and when it is taken.
type Entries<'t> = Vec<(Block, Term<'t>)>;

impl<'t> Run<'_, 't, '_> {
    /// Runs the whole function. A path ends at the first thing on it that is not modelled.
    pub fn finish(&mut self) {
        let always = self.terms.truth(true);
        let mut entries: FxHashMap<Block, Entries<'t>> = FxHashMap::default();
        let mut visited = FxHashSet::default();
        entries.insert(self.block, vec![(self.block, always)]);
        for block in self.dominators.reverse_post_order().to_vec() {
            visited.insert(block);
            let Some(ways) = entries.remove(&block) else { continue };
            (self.block, self.path) = (block, self.terms.any(ways.iter().map(|it| it.1)));
            let conditions = self.run_block(&ways).unwrap_or_else(|Unmodelled(what)| {
                self.gap(always, what);
                Vec::new()
            });
            for (&next, condition) in self.body.successors(block).iter().zip(conditions) {
                if visited.contains(&next) {
                    self.gap(condition, "a loop");
                } else if !(self.path & condition).is_false() {
                    entries.entry(next).or_default().push((block, self.path & condition));
                }
            }
        }
    }

    /// Sets up all that is there before the first instruction.
    pub fn start(&mut self) -> Modelled<()> {
        self.read_contract()?;
        self.lay_out_globals()?;
        self.receive_arguments()
    }

    /// Runs the current block, and gives the condition of each of its successors.
    fn run_block(&mut self, ways: &Entries<'t>) -> Modelled<Vec<Term<'t>>> {
        let (body, last) = (self.body, self.body.terminator(self.block));
        for op in body.block_ops(self.block).take_while(|&op| op != last) {
            self.check_size()?;
            let lanes = match body.opcode(op) {
                Opcode::Phi => self.phi(op, ways)?,
                _ => self.instruction(op)?,
            };
            self.define(op, lanes);
        }
        self.terminator(last)
    }

    pub(super) fn check_size(&self) -> Modelled<()> {
        if self.terms.size() > MOST_TERMS { unmodelled("a function of this size") } else { Ok(()) }
    }

    fn define(&mut self, op: Op, lanes: Lanes<'t>) {
        if let Some(result) = self.body.first_result(op) {
            self.values.insert(result, lanes);
        }
    }

    fn phi(&mut self, phi: Op, ways: &Entries<'t>) -> Modelled<Lanes<'t>> {
        let mut cases = Vec::new();
        for &(source, when) in ways {
            let value = self.body.incoming_value(phi, source).expect("the function is verified");
            cases.push((when, self.operand(value)?));
        }
        self.with_float_flags(phi, merge(cases).expect("a reached block has an entry"))
    }

    fn instruction(&mut self, op: Op) -> Modelled<Lanes<'t>> {
        self.note_unread_metadata(op);
        match self.body.opcode(op) {
            _ if self.body.call_site(op).is_some() => self.call(op),
            Opcode::Alloca => self.alloca(op),
            Opcode::Load => self.load(op),
            Opcode::Store => self.store(op).map(|()| Vec::new()),
            opcode if opcode.is_pure() => self.pure_instruction(op),
            opcode => unmodelled(format!("'{}'", opcode.name())),
        }
    }

    fn terminator(&mut self, op: Op) -> Modelled<Vec<Term<'t>>> {
        let (always, operands) = (self.terms.truth(true), self.body.operands(op));
        Ok(match self.body.opcode(op) {
            Opcode::Br => vec![always],
            Opcode::CondBr => {
                let holds = self.defined_operand(operands[0])?[0].bits.bit(0);
                vec![holds, !holds]
            }
            Opcode::Switch => {
                let tested = self.defined_operand(operands[0])?[0].bits;
                let mut conditions = vec![always];
                for &case in &operands[1..] {
                    let is_taken = tested.equals(self.operand(case)?[0].bits);
                    conditions[0] &= !is_taken;
                    conditions.push(is_taken);
                }
                conditions
            }
            Opcode::Invoke => {
                let lanes = self.instruction(op)?;
                self.define(op, lanes);
                vec![always]
            }
            Opcode::Ret => {
                self.give_back(operands.first().copied())?;
                Vec::new()
            }
            Opcode::Unreachable => {
                self.undefined_if(always);
                Vec::new()
            }
            opcode => return unmodelled(format!("'{}'", opcode.name())),
        })
    }

    fn give_back(&mut self, value: Option<Value>) -> Modelled<()> {
        let mut lanes = Vec::new();
        if let Some(value) = value {
            let ty = self.body.ty(value);
            lanes = self.operand(value)?;
            self.end_frame();
            let promises = Promises::of(&[self.scope.attributes(Slot::Result)]);
            lanes = self.hold_to(&promises, lanes, ty)?;
            self.check_returned(&lanes)?;
            for (pointer, is_real) in self.pointers_in(&lanes, ty)? {
                self.give_away(pointer, is_real);
            }
        }
        self.exit(self.terms.truth(true), Ending::Returns, lanes);
        Ok(())
    }
}
