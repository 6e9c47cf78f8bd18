//! The only way from this analysis to the evaluator. It takes no mode, so all that it gives is
//! what run time must repeat.

use foldwright_ir::{Body, ConstantKind, Op, Opcode, Value};
use foldwright_num::Int;
use foldwright_rewrite::Host;
use foldwright_rewrite::eval::{FloatEnvironment, Lane, LaneType, Mode, Operation, evaluate_lane};
use smallvec::SmallVec;

use crate::Scope;
use crate::analysis::Step;
use crate::module::AttachmentKind;

/// The widest integers that are computed with, so that every step is cheap.
const WIDEST: u32 = 256;

/// What a value is at run time. It is never `undef`.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Exact {
    Scalar(Lane),
    /// A number of bytes from a constant pointer.
    Address(Value, i64),
}

impl Exact {
    pub fn of_int(number: Int) -> Self {
        Self::Scalar(Lane::Int(number))
    }

    pub fn as_int(&self) -> Option<&Int> {
        self.as_lane()?.as_int()
    }

    fn as_lane(&self) -> Option<&Lane> {
        match self {
            Self::Scalar(lane) => Some(lane),
            Self::Address(..) => None,
        }
    }
}

/// Predicts the results of one function's operations.
pub(super) struct Predictor<'a> {
    scope: Scope<'a>,
    body: &'a Body,
    environment: FloatEnvironment,
}

impl<'a> Predictor<'a> {
    pub fn new(scope: Scope<'a>, body: &'a Body) -> Self {
        Self { scope, body, environment: scope.float_environment() }
    }

    /// What a constant is.
    pub fn read(&self, constant: Value) -> Option<Exact> {
        match self.scope.context.constant_kind(constant)? {
            ConstantKind::Int(number) => Some(Exact::of_int(number.clone())),
            ConstantKind::Float(number) => Some(Exact::Scalar(Lane::Float(*number))),
            ConstantKind::Global(_) | ConstantKind::Expr(_)
                if self.body.ty(constant).is_pointer() =>
            {
                let address = self.scope.strip_constant_offsets(self.body, constant);
                Some(Exact::Address(address.base, address.offset))
            }
            _ => None,
        }
    }

    /// The constant that a number is.
    pub fn write(&self, exact: &Exact) -> Option<Value> {
        match exact.as_lane()? {
            Lane::Int(number) => Some(self.scope.context.int(number.clone())),
            Lane::Float(number) => Some(self.scope.context.float(*number)),
            Lane::Poison | Lane::Undef => None,
        }
    }

    /// The operands on which the result of `op` depends, if it depends on nothing else.
    pub fn inputs(&self, op: Op) -> Option<&'a [Value]> {
        let body = self.body;
        match body.opcode(op) {
            Opcode::Load => body.access(op)?.is_unordered().then(|| body.operands(op)),
            // Its operand may be poison by an annotation, or by an address out of bounds.
            Opcode::Freeze => None,
            Opcode::Gep | Opcode::Bitcast => Some(body.operands(op)),
            Opcode::Call => {
                self.scope.math_call(body, op).map(|_| self.scope.module.arguments(body, op))
            }
            opcode => opcode.is_lane_wise().then(|| body.inputs(op)),
        }
    }

    /// The result of `op`, given its [inputs](Self::inputs).
    pub fn run(&self, op: Op, inputs: &[&Exact]) -> Option<Exact> {
        let (scope, body) = (self.scope, self.body);
        match (body.opcode(op), inputs) {
            (Opcode::Load, &[&Exact::Address(object, offset)]) => {
                let contents = scope.constant_object(object)?;
                let offset = offset.try_into().ok()?;
                self.read(scope.read_constant(contents, offset, body.result_type(op))?)
            }
            (Opcode::Gep, &[&Exact::Address(base, offset), ref indices @ ..]) => {
                Some(Exact::Address(base, self.offset_after(op, offset, indices)?))
            }
            (Opcode::ICmp, &[&Exact::Address(base, left), &Exact::Address(other, right)]) => {
                let predicate =
                    body.int_predicate(op).filter(|it| it.is_equality() && base == other)?;
                Some(Exact::of_int(Int::from_bool(predicate.accepts(left.cmp(&right)))))
            }
            (Opcode::Call, _) => self.compute(op, scope.math_call(body, op)?, inputs),
            (opcode, _) => self.compute(op, opcode, inputs),
        }
    }

    fn offset_after(&self, op: Op, mut offset: i64, indices: &[&Exact]) -> Option<i64> {
        let gep = self.scope.as_gep(self.body, self.body.result(op))?;
        for (step, index) in self.scope.gep_steps(gep).zip(indices) {
            offset = offset.checked_add(match step {
                Step::Field(bytes) => bytes.try_into().ok()?,
                Step::Scaled { stride, .. } => {
                    index.as_int()?.to_i64()?.checked_mul(stride.try_into().ok()?)?
                }
                Step::Scalable { .. } => return None,
            })?;
        }
        self.scope.wrap_offset(self.body.ty(gep.base), offset)
    }

    fn compute(&self, op: Op, opcode: Opcode, inputs: &[&Exact]) -> Option<Exact> {
        let (module, body) = (self.scope.module, self.body);
        let lanes = inputs.iter().map(|input| input.as_lane().cloned());
        let lanes: SmallVec<[Lane; 3]> = lanes.collect::<Option<_>>()?;
        let (flags, predicate) = (body.flags(op), body.predicate(op));
        let ty = Some(body.result_type(op)).filter(|&ty| !body.context().is_vector(ty))?;
        let result = LaneType::of(body.context(), ty).filter(|it| it.bits() <= WIDEST)?;
        let operation = Operation { opcode, flags, predicate, result };
        let relaxed_accuracy = module.attachment(body, op, AttachmentKind::FpMath).is_some();
        let environment = FloatEnvironment { relaxed_accuracy, ..self.environment };
        evaluate_lane(Mode::Exact, &environment, &operation, &lanes).value().map(Exact::Scalar)
    }
}
