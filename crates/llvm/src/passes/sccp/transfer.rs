//! The state of a result, from the states of the operands.

use foldwright_ir::{Body, Flags, Op, Opcode, Type, Value};
use foldwright_num::{Int, IntPredicate, Overflow, Preference, Range};
use foldwright_rewrite::{Hazard, Host, overflow_of_ranges, range_of_result};
use smallvec::SmallVec;

use super::lattice::{Extent, Lattice, State};
use super::solver::Solution;
use super::views::Claim;
use crate::Scope;

/// The state of the result of an instruction that is no phi.
pub(super) fn result(scope: Scope<'_>, body: &mut Body, solution: &Solution, op: Op) -> State {
    let folded = fold(scope, body, solution, op);
    let lattice = Lattice { scope, body };
    if let Some(constant) = folded {
        return lattice.of_constant(constant);
    }
    let transfer = Transfer { lattice, solution, op, ty: body.result_type(op) };
    let state = transfer.by_opcode().filter(|state| state.extent != Extent::Anything);
    state.unwrap_or_else(|| lattice.declared(body.result(op)))
}

/// The constant that `op` gives, if its operands are constants and decide it.
fn fold(scope: Scope<'_>, body: &mut Body, solution: &Solution, op: Op) -> Option<Value> {
    let opcode = body.opcode(op);
    if !opcode.is_pure() && !matches!(opcode, Opcode::Load | Opcode::Call) {
        return None;
    }
    let constant = |&operand| solution.constant(Lattice { scope, body }, operand);
    let constants: SmallVec<[Value; 4]> =
        body.operands(op).iter().map(constant).collect::<Option<_>>()?;
    if opcode == Opcode::Freeze {
        return Some(constants[0])
            .filter(|&it| scope.is_declared_free_of(body, it, Hazard::Either));
    }
    // The folder reads an instruction, so the constants stand in this one for a moment.
    let operands: SmallVec<[Value; 4]> = body.operands(op).into();
    body.set_operands(op, &constants);
    let folded = scope.simplify(body, None, op);
    body.set_operands(op, &operands);
    folded.filter(|value| value.is_constant())
}

/// The state of the subject of a claim, where the claim holds.
pub(super) fn under_claim(lattice: Lattice<'_>, solution: &Solution, claim: Claim) -> State {
    let [subject, bound] = [claim.subject, claim.bound].map(|it| solution.state(lattice, it));
    let ty = lattice.body.ty(claim.subject);
    if subject.extent == Extent::Empty || bound.extent == Extent::Empty {
        return State::default();
    }
    let extent = match lattice.range(&subject, ty).zip(lattice.range(&bound, ty)) {
        Some((subject, bound)) if subject.as_single().is_none() => {
            let allowed = Range::allowed_region(claim.predicate, &bound);
            Some(lattice.of_range(ty, subject.intersect(&allowed)).extent)
        }
        Some(_) => None,
        None => against_null(lattice, claim, &bound),
    };
    match extent {
        Some(extent) if extent != Extent::Anything => {
            State { extent, rests_on_undef: subject.rests_on_undef || bound.is_tentative() }
        }
        _ => subject.into_owned(),
    }
}

/// Equal addresses may be of different objects, so only null may take a pointer's place.
fn against_null(lattice: Lattice<'_>, claim: Claim, bound: &State) -> Option<Extent> {
    let space = lattice.body.ty(claim.subject).address_space()?;
    let Extent::Constant(null) = bound.extent else { return None };
    match claim.predicate {
        _ if !lattice.scope.context.is_zero(null) => None,
        IntPredicate::Eq if !lattice.scope.is_null_valid(space) => Some(Extent::Constant(null)),
        IntPredicate::Ne => Some(Extent::NonNull),
        _ => None,
    }
}

struct Transfer<'a> {
    lattice: Lattice<'a>,
    solution: &'a Solution,
    op: Op,
    ty: Type,
}

impl Transfer<'_> {
    fn operand(&self, index: usize) -> State {
        self.solution.state(self.lattice, self.lattice.body.operand(self.op, index)).into_owned()
    }

    fn operand_type(&self, index: usize) -> Type {
        self.lattice.body.ty(self.lattice.body.operand(self.op, index))
    }

    fn operand_range(&self, index: usize) -> Option<Range> {
        self.lattice.range(&self.operand(index), self.operand_type(index))
    }

    /// `state`, which was worked out from the states of all the inputs.
    fn derived(&self, state: State) -> State {
        let mut inputs = 0..self.lattice.body.inputs(self.op).len();
        // An `undef` operand is read as any value, which needs no choice.
        let rests_on_undef = inputs.any(|index| {
            let input = self.operand(index);
            input.rests_on_undef && input.is_tentative()
        });
        State { rests_on_undef, ..state }
    }

    fn by_opcode(&self) -> Option<State> {
        match self.lattice.body.opcode(self.op) {
            Opcode::Select => Some(self.select()),
            Opcode::ExtractValue => self.extracted_field(),
            Opcode::InsertValue => self.with_inserted_field(),
            Opcode::ICmp => self.comparison().map(|state| self.derived(state)),
            Opcode::Gep => self.is_non_null_offset().then(|| self.derived(Extent::NonNull.into())),
            Opcode::Freeze => None,
            opcode if opcode.gives_pair() => self.checked_arithmetic(opcode),
            opcode if opcode.is_lane_wise() => {
                Some(self.derived(self.lattice.of_range(self.ty, self.arithmetic(opcode)?)))
            }
            _ => None,
        }
    }

    fn select(&self) -> State {
        match self.operand(0).extent {
            Extent::Empty => State::default(),
            Extent::Constant(Value::TRUE) => self.operand(1),
            Extent::Constant(Value::FALSE) => self.operand(2),
            _ => self.lattice.join(&self.operand(1), &self.operand(2), self.ty),
        }
    }

    fn extracted_field(&self) -> Option<State> {
        let &[index] = self.lattice.scope.path_of(self.lattice.body, self.op) else { return None };
        Some(self.lattice.fields(&self.operand(0), self.operand_type(0))?[index as usize].clone())
    }

    fn with_inserted_field(&self) -> Option<State> {
        let path = self.lattice.scope.path_of(self.lattice.body, self.op);
        let mut fields = self.lattice.fields(&self.operand(0), self.ty)?;
        fields[path[0] as usize] =
            if path.len() == 1 { self.operand(1) } else { Extent::Anything.into() };
        Some(self.lattice.of_fields(fields))
    }

    fn comparison(&self) -> Option<State> {
        let predicate = self.lattice.body.int_predicate(self.op)?;
        let is_null = |index| match self.operand(index).extent {
            Extent::Constant(constant) => self.lattice.scope.context.is_zero(constant),
            _ => false,
        };
        let differs = |index| self.lattice.is_non_null(&self.operand(index)) && is_null(1 - index);
        let truth = match self.operand_range(0).zip(self.operand_range(1)) {
            Some((left, right)) => left.compare(predicate, &right)?,
            None if predicate.is_equality() && (differs(0) || differs(1)) => {
                predicate == IntPredicate::Ne
            }
            None => return None,
        };
        Some(self.lattice.of_range(self.ty, Range::single(&Int::from_bool(truth))))
    }

    fn is_non_null_offset(&self) -> bool {
        let flags = self.lattice.body.flags(self.op);
        let has_no_object_at_null =
            self.ty.address_space().is_some_and(|space| !self.lattice.scope.is_null_valid(space));
        self.ty.is_pointer()
            && self.lattice.is_non_null(&self.operand(0))
            && (flags.contains(Flags::NUW)
                || flags.contains(Flags::INBOUNDS) && has_no_object_at_null)
    }

    fn checked_arithmetic(&self, opcode: Opcode) -> Option<State> {
        let (opcode, signed) = opcode.checked_arithmetic()?;
        let &[number, flag] = self.lattice.scope.context.struct_body(self.ty)?.fields else {
            return None;
        };
        let operands = [self.operand_range(0)?, self.operand_range(1)?];
        let wraps = match overflow_of_ranges(opcode, signed, &operands[0], &operands[1]) {
            Overflow::May => Range::full(1),
            known => Range::single(&Int::from_bool(known.is_always())),
        };
        let (width, operand) = (operands[0].width(), |index: usize| operands[index].clone());
        let result = range_of_result(opcode, Flags::empty(), width, Preference::Smallest, operand)?;
        let fields = [(number, result), (flag, wraps)]
            .map(|(ty, range)| self.derived(self.lattice.of_range(ty, range)));
        Some(self.lattice.of_fields(fields.into()))
    }

    fn arithmetic(&self, opcode: Opcode) -> Option<Range> {
        let (body, width) = (self.lattice.body, self.lattice.width(self.ty)?);
        let operands: SmallVec<[Range; 3]> = (0..body.inputs(self.op).len())
            .map(|index| self.operand_range(index))
            .collect::<Option<_>>()?;
        let flags = body.flags(self.op);
        let count = |count: u32| Int::new(width, count.into());
        Some(match (opcode, operands.as_slice()) {
            (Opcode::And, [left, right]) => left.and(right),
            (Opcode::Or, [left, right]) => left.or(right),
            (Opcode::Xor, [left, right]) => left.xor(right),
            (Opcode::Shl, [left, right]) => left.shl(right),
            (Opcode::Trunc, [source]) => source.trunc(width),
            (Opcode::Mul, [left, right]) if flags.contains(Flags::NUW) => {
                let least = left.unsigned_min().umul_sat(&right.unsigned_min());
                let most = left.unsigned_max().umul_sat(&right.unsigned_max());
                left.mul(right).intersect(&Range::inclusive(least, most))
            }
            (Opcode::Abs, [source, is_poison]) if !is_poison.contains(&Int::zero(1)) => {
                source.abs().intersect(&Range::inclusive(count(0), Int::signed_max(width)))
            }
            (Opcode::Ctlz, [source, is_poison]) => {
                let (least, most) = source.unsigned_bounds();
                let least = if least.is_zero() && !most.is_zero() {
                    is_poison.unsigned_min().zext_or_trunc(width)
                } else {
                    least
                };
                Range::inclusive(count(most.leading_zeros()), count(least.leading_zeros()))
            }
            (Opcode::Cttz, _) => Range::inclusive(count(0), count(width)),
            _ => {
                let operand = |index: usize| operands[index].clone();
                range_of_result(opcode, flags, width, Preference::Smallest, operand)?
            }
        })
    }
}
