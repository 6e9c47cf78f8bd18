//! The state of one function as it is run on terms.
//!
//! Blocks are visited once, each after those that lead to it. So the state is never merged: each
//! change to it is made under the condition on which its block is reached.

use foldwright_ir::{Block, Body, DomTree, Region, Value};
use foldwright_llvm::Scope;
use rustc_hash::FxHashMap;

use super::calls::Call;
use super::contract::Contract;
use super::encoding::Lanes;
use super::memory::{Memory, Moment};
use super::objects::Objects;
use super::undef::Undefs;
use super::world::{Side, World};
use crate::semantics::Machine;
use crate::smt::{Sort, Term, Terms};

/// The width of a count of calls or of writes.
pub(super) const COUNT_BITS: u32 = 12;

/// The ways that a run can end without undefined behaviour.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ending {
    Returns,
    Unwinds,
    /// A callee loops or stops the program.
    Halts,
}

pub(super) struct Exit<'t> {
    pub when: Term<'t>,
    pub ending: Ending,
    pub value: Lanes<'t>,
    pub moment: Moment,
    pub epoch: Term<'t>,
}

pub(super) struct Run<'w, 't, 'm> {
    pub world: &'w World<'t, 'm>,
    pub terms: &'t Terms,
    pub side: Side,
    pub scope: Scope<'m>,
    pub body: &'m Body,
    pub dominators: DomTree,
    pub machine: Machine<'t>,
    pub contract: Contract<'t>,

    pub block: Block,
    /// When the branches lead to the current block.
    pub path: Term<'t>,
    /// When a call so far did not come back.
    pub stopped: Term<'t>,
    pub values: FxHashMap<Value, Lanes<'t>>,
    pub undefs: Undefs<'t>,
    pub objects: Objects<'t>,
    pub memory: Memory<'t>,
    /// When a pointer has been read as a number, or a number as a pointer.
    pub has_punned: Term<'t>,
    /// How many calls with effects have been made.
    pub epoch: Term<'t>,
    pub calls: Vec<Call<'t>>,
    /// For the target, the calls that the source makes.
    pub source_calls: Vec<Call<'t>>,

    pub undefined: Term<'t>,
    pub exits: Vec<Exit<'t>>,
    /// What holds of any caller and callees.
    pub axioms: Term<'t>,
    /// When the run reaches something that is not modelled, and what that is.
    pub gaps: Vec<(Term<'t>, String)>,
    /// When a counterexample would rest on something that is modelled loosely.
    pub doubts: Vec<(Term<'t>, String)>,
}

impl<'w, 't, 'm> Run<'w, 't, 'm> {
    pub fn new(world: &'w World<'t, 'm>, side: Side) -> Self {
        let (terms, function) = (world.terms, world.functions[side as usize]);
        let (body, [never, always]) = (function.body, [false, true].map(|it| terms.truth(it)));
        Self {
            world,
            terms,
            side,
            scope: function.scope,
            body,
            dominators: DomTree::new(body, Region::ROOT),
            machine: Machine::new(terms),
            contract: Contract::default(),
            block: body.entry(),
            path: always,
            stopped: never,
            values: FxHashMap::default(),
            undefs: Undefs::default(),
            objects: Objects::default(),
            memory: Memory::new(terms),
            epoch: terms.number(COUNT_BITS, 0),
            calls: Vec::new(),
            source_calls: Vec::new(),
            has_punned: never,
            undefined: never,
            exits: Vec::new(),
            axioms: always,
            gaps: Vec::new(),
            doubts: Vec::new(),
        }
    }

    /// When the current instruction runs.
    pub fn here(&self) -> Term<'t> {
        self.path & !self.stopped
    }

    pub fn undefined_if(&mut self, condition: Term<'t>) {
        self.undefined |= self.here() & condition;
    }

    pub fn doubt(&mut self, condition: Term<'t>, what: impl Into<String>) {
        let when = self.here() & condition;
        if !when.is_false() {
            self.doubts.push((when, what.into()));
        }
    }

    pub fn gap(&mut self, condition: Term<'t>, what: impl Into<String>) {
        let when = self.here() & condition;
        if !when.is_false() {
            self.gaps.push((when, what.into()));
        }
    }

    /// `condition` on one reading of LangRef, and false on another. A proof holds on both.
    pub fn perhaps(&mut self, condition: Term<'t>, what: &str) -> Term<'t> {
        self.doubt(condition, what);
        condition & self.world.unknown(what, &[], Sort::Bool)
    }

    pub fn perhaps_undefined(&mut self, condition: Term<'t>, what: &str) {
        let condition = self.perhaps(condition, what);
        self.undefined_if(condition);
    }

    /// Notes a promise or a licence that is not modelled. It could excuse anything in the source,
    /// and break anything in the target.
    pub fn unread_promise(&mut self, what: String) {
        match self.side {
            Side::Source => self.doubt(self.terms.truth(true), what),
            Side::Target => self.gap(self.terms.truth(true), what),
        }
    }

    /// Ends the run where `condition` holds.
    pub fn exit(&mut self, condition: Term<'t>, ending: Ending, value: Lanes<'t>) {
        let when = self.here() & condition;
        if !when.is_false() {
            self.undefined |= when & self.terms.truth(self.contract.forbids(ending));
            self.exits.push(Exit { when, ending, value, moment: self.now(), epoch: self.epoch });
        }
    }
}
