//! A small interpreter for the functions that [`crate::generate`] writes, and what passes make of
//! them. `None` stands for undefined behaviour.

use std::collections::HashMap;

use foldwright_ir::{Body, Region, Type, Value};
use foldwright_mlir::affine::Variable;
use foldwright_mlir::dialects::cf::switch::case_values;
use foldwright_mlir::dialects::{Affine, Arith, Cf, Func, OpKind, Scf, Ub};
use foldwright_mlir::model::{MlirContext, Module, OpRef};
use foldwright_num::Int;
use foldwright_rewrite::eval::{FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_lane};

/// Far more operations than any generated function runs.
const FUEL: u32 = 1_000_000;

/// What the module's last function passes to calls, and then what it returns.
pub fn run(module: &Module, arguments: &[Lane]) -> Option<Vec<Lane>> {
    let function = module.children(module.root().body).last().expect("there is a function");
    let (context, body) = (&module.context, module.body(function.body));
    let mut machine =
        Machine { context, body, values: HashMap::new(), observed: Vec::new(), fuel: FUEL };
    let returned = machine.region(Region::ROOT, arguments.to_vec())?;
    Some([machine.observed, returned].concat())
}

struct Machine<'a> {
    context: &'a MlirContext,
    body: &'a Body,
    values: HashMap<Value, Lane>,
    observed: Vec<Lane>,
    fuel: u32,
}

fn number(lane: &Lane) -> Option<i64> {
    lane.as_int()?.to_i64()
}

fn index(number: i64) -> Lane {
    Lane::Int(Int::from_i64(Type::INDEX_WIDTH, number))
}

impl Machine<'_> {
    fn read(&self, values: &[Value]) -> Vec<Lane> {
        values.iter().map(|value| self.values[value].clone()).collect()
    }

    /// Runs a region, and gives the operands of the terminator that leaves it.
    fn region(&mut self, region: Region, mut arguments: Vec<Lane>) -> Option<Vec<Lane>> {
        let (context, body) = (self.context, self.body);
        let Some(mut block) = body.first_block(region) else { return Some(Vec::new()) };
        loop {
            self.values.extend(body.arguments(block).iter().copied().zip(arguments));
            let end = context.op(body, body.terminator(block));
            for op in body.block_ops(block).take_while(|&op| op != end.op) {
                let results = self.operation(context.op(body, op))?;
                self.values.extend(body.results(op).zip(results));
            }
            self.fuel = self.fuel.checked_sub(1).expect("the function ends");
            let operands = self.read(end.operands());
            let taken = match end.kind() {
                OpKind::Cf(Cf::Br) => 0,
                OpKind::Cf(Cf::CondBr) => usize::from(number(&operands[0])? == 0),
                OpKind::Cf(Cf::Switch) => {
                    let flag = operands[0].as_int()?;
                    case_values(end).iter().position(|case| case == flag).map_or(0, |case| case + 1)
                }
                OpKind::Ub(Ub::Unreachable) => return None,
                _ => return Some(operands),
            };
            let (successor, passed) = end.successor_operands().nth(taken)?;
            (block, arguments) = (successor, self.read(passed));
        }
    }

    fn operation(&mut self, op: OpRef<'_>) -> Option<Vec<Lane>> {
        let operands = self.read(op.operands());
        match op.kind() {
            OpKind::Func(Func::Call) => {
                self.observed.extend(operands);
                Some(Vec::new())
            }
            OpKind::Scf(Scf::ExecuteRegion) => self.region(op.region(0), Vec::new()),
            OpKind::Scf(Scf::If) => {
                self.region(op.region(usize::from(number(&operands[0])? == 0)), Vec::new())
            }
            OpKind::Scf(Scf::IndexSwitch) => {
                let flag = number(&operands[0])?;
                let case = op.array_property("cases").iter().position(|&case| case == flag);
                self.region(op.region(case.map_or(0, |case| case + 1)), Vec::new())
            }
            OpKind::Scf(Scf::For) => {
                let mut counters = (number(&operands[0])?..number(&operands[1])?)
                    .step_by(number(&operands[2])? as usize);
                counters.try_fold(operands[3..].to_vec(), |carried, counter| {
                    self.region(op.region(0), [vec![index(counter)], carried].concat())
                })
            }
            OpKind::Scf(Scf::While) => self.repeat(op, operands),
            _ => scalar(op, &operands).map(|lane| vec![lane]),
        }
    }

    fn repeat(&mut self, op: OpRef<'_>, mut carried: Vec<Lane>) -> Option<Vec<Lane>> {
        loop {
            let mut forwarded = self.region(op.region(0), carried)?;
            if number(&forwarded.remove(0))? == 0 {
                return Some(forwarded);
            }
            carried = self.region(op.region(1), forwarded)?;
        }
    }
}

fn scalar(op: OpRef<'_>, operands: &[Lane]) -> Option<Lane> {
    let (context, packed) = (op.context, op.packed());
    let width = context.scalar_width(op.result_type()).expect("the result is an integer");
    let resized = |resize: fn(&Int, u32) -> Int| {
        Some(operands[0].as_int().map_or(Lane::Poison, |number| Lane::Int(resize(number, width))))
    };
    match op.kind() {
        OpKind::Ub(Ub::Poison) => Some(Lane::Poison),
        OpKind::Arith(Arith::Constant) => {
            context.as_integer(op.constant()?).cloned().map(Lane::Int)
        }
        OpKind::Arith(Arith::IndexCast) => resized(Int::sext_or_trunc),
        OpKind::Arith(Arith::IndexCastUI) => resized(Int::zext_or_trunc),
        OpKind::Affine(kind @ (Affine::Apply | Affine::Min | Affine::Max)) => {
            let Some(inputs) = operands.iter().map(number).collect::<Option<Vec<i64>>>() else {
                return Some(Lane::Poison);
            };
            let map = context.affine.map_data(context.as_map(op.property("map")?)?);
            let input = |variable: Variable| Some(inputs[variable.input_index(map.dims)]);
            let values =
                map.results.iter().map(|&result| context.affine.evaluate(result, input).ok());
            let values = values.collect::<Option<Vec<i64>>>()?.into_iter();
            if kind == Affine::Max { values.max() } else { values.min() }.map(index)
        }
        _ => {
            let (opcode, result) = (op.body.opcode(op.op), LaneType::Int(width));
            assert!(opcode.is_lane_wise(), "{} is not interpreted", op.name().escape_ascii());
            let operation =
                Operation { opcode, flags: packed.flags, predicate: packed.predicate, result };
            evaluate_lane(Mode::Exact, &FloatEnvironment::default(), &operation, operands).value()
        }
    }
}
