//! Runs a generated function, with the evaluator for each pure instruction.

use std::collections::HashMap;

use foldwright_ir::{Block, Body, Op, Opcode, Value};
use foldwright_llvm::Scope;
use foldwright_llvm::module::Module;
use foldwright_num::Int;

/// A longer run of an original is given up. A pass may add blocks, so its result gets more.
const MOST_BLOCKS_RUN: usize = 200;
const MOST_BLOCKS_RERUN: usize = 8 * MOST_BLOCKS_RUN;

/// What a run did.
#[derive(Debug)]
pub enum Outcome {
    /// The values that were observed and then the result, with `None` for poison.
    Returned(Vec<Option<Int>>),
    /// The run was undefined, or rests on a choice that was not given.
    Undefined,
}

impl Outcome {
    /// Whether `found` is a behaviour that `expected` allows.
    pub fn refines(found: &Self, expected: &Self) -> bool {
        match (found, expected) {
            (_, Self::Undefined) => true,
            (Self::Undefined, _) => false,
            (Self::Returned(found), Self::Returned(expected)) => {
                found.len() == expected.len()
                    && found
                        .iter()
                        .zip(expected)
                        .all(|(found, wanted)| wanted.is_none() || found == wanted)
            }
        }
    }
}

/// Runs `@f`. A frozen poison becomes `frozen`; with none, the run is given up there.
pub fn interpret(module: &Module, inputs: &[Option<i64>], frozen: Option<i64>) -> Outcome {
    let function = module.globals.named(b"f").unwrap();
    let (scope, body) = (Scope::new(module, function), module.body(function).unwrap());
    let parameters = body.arguments(body.entry()).iter().zip(inputs).map(|(&parameter, input)| {
        let ty = body.ty(parameter);
        (
            parameter,
            input.map_or(scope.context.poison(ty), |number| scope.context.int_of(ty, number)),
        )
    });
    let mut run =
        Run { scope, body, frozen, values: parameters.collect(), slot: None, seen: Vec::new() };
    run.all_blocks().map_or(Outcome::Undefined, |()| Outcome::Returned(run.seen))
}

struct Run<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    frozen: Option<i64>,
    /// The constant that each value now is.
    values: HashMap<Value, Value>,
    slot: Option<Value>,
    seen: Vec<Option<Int>>,
}

impl Run<'_> {
    fn get(&self, value: Value) -> Value {
        if value.is_constant() { value } else { self.values[&value] }
    }

    fn operand(&self, op: Op, index: usize) -> Value {
        self.get(self.body.operand(op, index))
    }

    fn number(&self, op: Op, index: usize) -> Option<Int> {
        self.scope.context.as_int(self.operand(op, index)).cloned()
    }

    fn all_blocks(&mut self) -> Option<()> {
        let body = self.body;
        let mut block = body.entry();
        for _ in 0..if self.frozen.is_some() { MOST_BLOCKS_RERUN } else { MOST_BLOCKS_RUN } {
            let terminator = body.terminator(block);
            for op in body.block_ops(block).filter(|&op| op != terminator) {
                self.step(op)?;
            }
            if body.opcode(terminator) == Opcode::Ret {
                self.seen.push(self.number(terminator, 0));
                return Some(());
            }
            let next = self.successor(terminator)?;
            let carried =
                |phi| (body.result(phi), self.get(body.incoming_value(phi, block).unwrap()));
            let carried: Vec<_> = body.phis(next).map(carried).collect();
            self.values.extend(carried);
            block = next;
        }
        None
    }

    fn successor(&self, terminator: Op) -> Option<Block> {
        let index = match self.body.opcode(terminator) {
            Opcode::Br => 0,
            Opcode::CondBr => usize::from(self.number(terminator, 0)?.is_zero()),
            Opcode::Switch => {
                self.number(terminator, 0)?;
                let cases = &self.body.operands(terminator)[1..];
                cases
                    .iter()
                    .position(|&case| case == self.operand(terminator, 0))
                    .map_or(0, |it| it + 1)
            }
            _ => return None,
        };
        Some(self.body.op_blocks(terminator)[index])
    }

    fn step(&mut self, op: Op) -> Option<()> {
        let (body, context) = (self.body, self.scope.context);
        match body.opcode(op) {
            Opcode::Phi | Opcode::Alloca => {}
            Opcode::Assume => self.number(op, 0).filter(Int::is_one).map(drop)?,
            Opcode::Call => self.seen.push(self.number(op, 0)),
            // A store to any constant address marks code that cannot be reached.
            Opcode::Store if body.operand(op, 1).is_constant() => return None,
            Opcode::Store => self.slot = Some(self.operand(op, 0)),
            Opcode::Load => drop(self.values.insert(body.result(op), self.slot?)),
            Opcode::Freeze => {
                let chosen = || Some(context.int_of(body.result_type(op), self.frozen?));
                let source =
                    Some(self.operand(op, 0)).filter(|&it| !context.is_undef_or_poison(it));
                self.values.insert(body.result(op), source.or_else(chosen)?);
            }
            _ => drop(self.values.insert(body.result(op), self.compute(op)?)),
        }
        Some(())
    }

    fn compute(&self, op: Op) -> Option<Value> {
        let (body, context) = (self.body, self.scope.context);
        if body.opcode(op).is_division() {
            let divisor = self.number(op, 1).filter(|divisor| !divisor.is_zero())?;
            let is_signed = matches!(body.opcode(op), Opcode::SDiv | Opcode::SRem);
            if is_signed && divisor.is_all_ones() && self.number(op, 0)?.is_signed_min() {
                return None;
            }
        }
        let operands: Vec<Value> =
            body.inputs(op).iter().map(|&operand| self.get(operand)).collect();
        let result =
            self.scope.fold_with(body, op, &operands).expect("the evaluator takes integers");
        let stated = foldwright_rewrite::Host::declared_range(&self.scope, body, body.result(op));
        let is_outside =
            stated.zip(context.as_int(result)).is_some_and(|(range, it)| !range.contains(it));
        Some(if is_outside { context.poison(body.result_type(op)) } else { result })
    }
}
