//! Pure operations on whole values.

use foldwright_ir::{Detail, Flags, Op, Opcode, Predicate, Type, Value};
use foldwright_rewrite::eval::LaneType;

use super::encoding::{Lanes, choose_lane, lane_types, pieces};
use super::run::Run;
use super::undef::Role;
use super::{Modelled, Unmodelled, unmodelled};
use crate::semantics::{Lane, Machine, Operation};
use crate::smt::Term;

/// A pure instruction or a constant expression.
pub(super) struct Pure<'a> {
    pub opcode: Opcode,
    pub flags: Flags,
    pub predicate: Option<Predicate>,
    pub operands: &'a [Value],
    /// The mask of a shuffle, or the path into an aggregate.
    pub path: &'a [u32],
    pub ty: Type,
}

/// Lane `index` of a vector, or a scalar that stands for all lanes.
pub(super) fn lane_at<'t>(lanes: &[Lane<'t>], index: usize) -> Lane<'t> {
    lanes[index.min(lanes.len() - 1)]
}

fn reduced_by(opcode: Opcode) -> Option<Opcode> {
    Opcode::named(opcode.name().strip_prefix("reduce_")?)
}

impl<'t, 'm> Run<'_, 't, 'm> {
    pub(super) fn as_pure(&self, op: Op) -> Pure<'m> {
        let body = self.body;
        Pure {
            opcode: body.opcode(op),
            flags: body.flags(op),
            predicate: body.predicate(op),
            operands: body.operands(op),
            path: self.scope.path_of(body, op),
            ty: body.result_type(op),
        }
    }

    pub(super) fn pure_instruction(&mut self, op: Op) -> Modelled<Lanes<'t>> {
        let pure = self.as_pure(op);
        let lanes: Vec<_> =
            pure.operands.iter().map(|&it| self.operand(it)).collect::<Modelled<_>>()?;
        let indexed =
            if let Detail::Gep(indexed) = self.body.detail(op) { Some(indexed) } else { None };
        self.pure(&pure, indexed, &lanes)
    }

    /// The result on these operands. `indexed` is the type that a `getelementptr` indexes.
    pub(super) fn pure(
        &mut self,
        pure: &Pure<'_>,
        indexed: Option<Type>,
        operands: &[Lanes<'t>],
    ) -> Modelled<Lanes<'t>> {
        let types = lane_types(self.scope, pure.ty)?;
        if let Some(indexed) = indexed {
            return self.address(pure, indexed, operands, types.len());
        }
        match (pure.opcode, operands) {
            (Opcode::Freeze, [value]) => {
                let sample = self.sample(value, Role::Settled);
                Ok(sample.into_iter().zip(types).map(|(it, ty)| self.frozen(it, ty)).collect())
            }
            (Opcode::Bitcast, [value]) => {
                Ok(self.recast(value.clone(), self.world.width_of(types[0])))
            }
            (Opcode::ExtractValue, [whole]) => Ok(whole[self.lanes_at_path(pure)?].to_vec()),
            (Opcode::InsertValue, [whole, part]) => {
                let mut lanes = whole.clone();
                lanes[self.lanes_at_path(pure)?].copy_from_slice(part);
                Ok(lanes)
            }
            (Opcode::ExtractElement, [vector, index]) => {
                let (picks, is_poison) = self.picks(index[0], vector.len());
                let pick = |other, (is_picked, &lane)| choose_lane(is_picked, lane, other);
                Ok(vec![picks.into_iter().zip(vector).fold(vector[0], pick).poisoned_if(is_poison)])
            }
            (Opcode::InsertElement, [vector, new, index]) => {
                let (picks, is_poison) = self.picks(index[0], vector.len());
                let put =
                    |(is_picked, &old)| choose_lane(is_picked, new[0], old).poisoned_if(is_poison);
                Ok(picks.into_iter().zip(vector).map(put).collect())
            }
            (Opcode::ShuffleVector, [left, right]) => {
                let both = [&left[..], &right[..]].concat();
                let poison = left[0].poisoned_if(self.terms.truth(true));
                // Each lane that is picked is a use of its own.
                let mut pick = |it: &Lane<'t>| self.sample(&[*it], Role::Open)[0];
                Ok(pure
                    .path
                    .iter()
                    .map(|&it| both.get(it as usize).map_or(poison, &mut pick))
                    .collect())
            }
            (opcode, [left, right]) if opcode.gives_pair() => {
                let pairs =
                    left.iter().zip(right).map(|(&a, &b)| Machine::apply_pair(opcode, a, b));
                let pairs: Vec<_> = pairs.collect::<Option<_>>().ok_or_else(|| named(opcode))?;
                Ok([0, 1].iter().flat_map(|&field| pairs.iter().map(move |it| it[field])).collect())
            }
            (opcode, [vector]) if let Some(opcode) = reduced_by(opcode) => {
                let step = Pure { opcode, ..*pure };
                let fold = |sum, &lane| self.lane(&step, types[0], &[sum, lane]);
                Ok(vec![vector[1..].iter().try_fold(vector[0], fold)?])
            }
            (opcode, _) if opcode.is_lane_wise() => {
                let lane = |(index, &ty)| {
                    let lanes: Vec<_> = operands.iter().map(|it| lane_at(it, index)).collect();
                    self.lane(pure, ty, &lanes)
                };
                types.iter().enumerate().map(lane).collect()
            }
            (opcode, _) => Err(named(opcode)),
        }
    }

    fn frozen(&mut self, lane: Lane<'t>, ty: Type) -> Lane<'t> {
        let frozen = self.machine.freeze(lane);
        if ty.is_pointer() {
            self.doubt(lane.poison, "the provenance of a frozen pointer");
        }
        frozen
    }

    /// When `index` picks each of `count` lanes, and when it picks none.
    fn picks(&self, index: Lane<'t>, count: usize) -> (Vec<Term<'t>>, Term<'t>) {
        let wide = index.bits.zext(index.bits.width().max(16));
        let picks = (0..count).map(|it| wide.equals(wide.like(it as i64))).collect();
        (picks, index.poison | wide.like(count as i64).ule(wide))
    }

    fn lanes_at_path(&self, pure: &Pure<'_>) -> Modelled<std::ops::Range<usize>> {
        let pieces = pieces(self.scope, self.body.ty(pure.operands[0]))?;
        let before = pieces.iter().filter(|it| it.path.as_slice() < pure.path);
        let start: usize = before.map(|it| it.lanes).sum();
        let within = pieces.iter().filter(|it| it.path.starts_with(pure.path));
        Ok(start..start + within.map(|it| it.lanes).sum::<usize>())
    }

    fn lane_type(&self, scalar: Type) -> LaneType {
        scalar.float_kind().map_or(LaneType::Int(self.world.width_of(scalar)), LaneType::Float)
    }

    fn operation(&mut self, pure: &Pure<'_>, from: Type, to: Type) -> Operation<'t> {
        self.note_licences(pure.flags);
        let always = self.terms.truth(true);
        Operation {
            opcode: pure.opcode,
            flags: vec![(pure.flags, always)],
            predicates: pure.predicate.map(|it| (it, always)).into_iter().collect(),
            operand: self.lane_type(from),
            result: self.lane_type(to),
        }
    }

    fn lane(&mut self, pure: &Pure<'_>, ty: Type, operands: &[Lane<'t>]) -> Modelled<Lane<'t>> {
        let (opcode, mut operands) = (pure.opcode, operands.to_vec());
        let mut from = self.scope.context.scalar(self.body.ty(pure.operands[0]));
        let width = self.world.width_of(ty);
        match opcode {
            Opcode::PtrToInt | Opcode::PtrToAddr | Opcode::IntToPtr => {
                return Ok(self.pointer_cast(opcode, operands[0], width));
            }
            Opcode::ICmp if from.is_pointer() => {
                operands = self.compared_addresses([operands[0], operands[1]]).into();
                from = Type::int(self.world.pointer_bits);
            }
            Opcode::Select | Opcode::FNeg | Opcode::FAbs | Opcode::CopySign | Opcode::IsFpClass => {
            }
            _ if (from.is_float() || ty.is_float()) && !self.contract.has_plain_floats => {
                return unmodelled("arithmetic with strictfp or a subnormal mode");
            }
            _ => {}
        }
        let (operation, chosen) = (self.operation(pure, from, ty), self.machine.choices.len());
        let result = self.machine.apply(&operation, &operands).ok_or_else(|| named(opcode))?;
        self.reopen_choices(chosen, &operands);
        let undefined = std::mem::replace(&mut self.machine.undefined, self.terms.truth(false));
        self.undefined_if(undefined);
        if let Some(opcode) = self.machine.approximated.take() {
            self.doubt(self.terms.truth(true), format!("the value of {}", opcode.name()));
        }
        Ok(result)
    }

    /// What the fast-math flags of a phi or a call make of its result.
    pub(super) fn with_float_flags(&mut self, op: Op, lanes: Lanes<'t>) -> Modelled<Lanes<'t>> {
        if self.body.flags(op).is_empty() {
            return Ok(lanes);
        }
        let pure = self.as_pure(op);
        let types = lane_types(self.scope, pure.ty)?;
        let flagged = |(lane, ty)| {
            let operation = self.operation(&pure, ty, ty);
            self.machine.with_float_flags(&operation, lane)
        };
        let lanes: Option<_> = lanes.into_iter().zip(types).map(flagged).collect();
        lanes.map_or_else(|| unmodelled("a float of this type"), Ok)
    }
}

fn named(opcode: Opcode) -> Unmodelled {
    Unmodelled(format!("'{}' at this type", opcode.name()))
}
