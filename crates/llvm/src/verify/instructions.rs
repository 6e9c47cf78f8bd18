//! The operand and result types of the instructions that neither call nor touch memory.

use foldwright_ir::{Detail, Flags, Op, Opcode, Predicate, Type, Value};
use rustc_hash::FxHashSet;

use super::Check;
use super::body::Checker;
use super::types::{self, have_same_lanes, lanes};

impl Checker<'_> {
    #[inline]
    pub fn instruction(&mut self, op: Op, opcode: Opcode) -> Check {
        use Opcode::*;
        let (operands, result) = (self.body.operands(op), self.body.result_type(op));
        self.flags(op, opcode, result)?;
        if let Some(site) = self.body.call_site(op) {
            return self.call(op, &site);
        }
        let name = opcode.name();
        ensure!(
            opcode.arity().is_none_or(|arity| arity == operands.len()),
            "{name} has the wrong number of operands"
        );
        match opcode {
            Load | Store | CmpXchg | AtomicRmw | Fence => self.memory_access(op, opcode, result),
            Alloca => self.alloca(op, result),
            Gep => self.address(op, result),
            ICmp | FCmp => self.comparison(op, opcode, result),
            Br | CondBr | Switch | IndirectBr | Unreachable => self.branch(op, opcode),
            Ret => self.ret(operands),
            Select => self.select(operands, result),
            Phi => {
                ensure!(
                    result != Type::TOKEN && types::is_value_type(self.context, result),
                    "a phi cannot have this type"
                );
                self.all_of_type(name, operands, result)
            }
            Freeze => self.all_of_type(name, operands, result),
            FNeg | FAdd | FSub | FMul | FDiv | FRem => {
                ensure!(self.context.scalar(result).is_float(), "{name} needs floats");
                self.all_of_type(name, operands, result)
            }
            _ if opcode.is_binary() => {
                ensure!(self.context.scalar(result).is_int(), "{name} needs integers");
                self.all_of_type(name, operands, result)
            }
            _ if opcode.is_cast() => {
                let is_valid =
                    types::is_valid_cast(self.module, opcode, self.ty(operands[0]), result);
                ensure!(is_valid, "{name} cannot convert between these types");
                Ok(())
            }
            ExtractElement | InsertElement => self.lane_access(operands, result),
            ShuffleVector => self.shuffle(op, result),
            ExtractValue | InsertValue => self.field_access(op, result),
            VaArg => {
                ensure!(types::is_value_type(self.context, result), "va_arg cannot give this type");
                Ok(())
            }
            LandingPad | Resume | CatchPad | CleanupPad | CatchSwitch | CatchRet | CleanupRet => {
                self.exception_instruction(op, opcode)
            }
            _ => refuse!("{name} is no instruction of LLVM IR, and has no callee"),
        }
    }

    #[inline]
    fn flags(&self, op: Op, opcode: Opcode, result: Type) -> Check {
        let flags = self.body.flags(op);
        ensure!(
            opcode.allowed_flags().contains(flags),
            "{} has a flag that it cannot take",
            opcode.name()
        );
        if flags.intersects(Flags::FAST) && opcode != Opcode::FCmp {
            ensure!(
                types::is_made_of_floats(self.context, result),
                "fast-math flags need a floating-point result"
            );
        }
        Ok(())
    }

    #[inline]
    fn all_of_type(&self, name: &str, operands: &[Value], ty: Type) -> Check {
        ensure!(
            operands.iter().all(|&operand| self.ty(operand) == ty),
            "the operands and the result of {name} must have one type"
        );
        Ok(())
    }

    fn comparison(&self, op: Op, opcode: Opcode, result: Type) -> Check {
        let [left, right] = self.body.leading_operands(op).map(|operand| self.ty(operand));
        ensure!(left == right, "compared values must have one type");
        let scalar = self.context.scalar(left);
        match (opcode, self.body.predicate(op)) {
            (Opcode::ICmp, Some(Predicate::Int(_))) => {
                ensure!(scalar.is_int() || scalar.is_pointer(), "icmp needs integers or pointers")
            }
            (Opcode::FCmp, Some(Predicate::Float(_))) => {
                ensure!(scalar.is_float(), "fcmp needs floats")
            }
            _ => refuse!("{} lacks a predicate of its kind", opcode.name()),
        }
        ensure!(self.is_mask_for(result, left), "a comparison gives an i1 for each lane");
        Ok(())
    }

    fn is_mask_for(&self, mask: Type, shape: Type) -> bool {
        self.context.scalar(mask) == Type::I1 && have_same_lanes(self.context, mask, shape)
    }

    fn select(&self, operands: &[Value], result: Type) -> Check {
        let condition = self.ty(operands[0]);
        ensure!(
            condition == Type::I1 || self.is_mask_for(condition, result),
            "the condition of select must be i1, or have an i1 for each lane"
        );
        ensure!(result != Type::TOKEN, "select cannot choose between tokens");
        self.all_of_type("select", &operands[1..], result)
    }

    fn ret(&self, operands: &[Value]) -> Check {
        let returned = operands.first().map_or(Type::VOID, |&value| self.ty(value));
        ensure!(
            operands.len() <= 1 && returned == self.signature.result,
            "the returned value does not have the function's result type"
        );
        Ok(())
    }

    fn branch(&self, op: Op, opcode: Opcode) -> Check {
        let (operands, targets) = (self.body.operands(op), self.body.op_blocks(op));
        let expected_targets = match opcode {
            Opcode::Br => 1,
            Opcode::CondBr => {
                ensure!(self.ty(operands[0]) == Type::I1, "a branch's condition must be i1");
                2
            }
            Opcode::Switch => {
                self.switch_cases(operands)?;
                operands.len()
            }
            Opcode::IndirectBr => {
                ensure!(self.ty(operands[0]).is_pointer(), "indirectbr needs a pointer");
                targets.len()
            }
            _ => 0,
        };
        ensure!(
            targets.len() == expected_targets,
            "{} has the wrong number of successors",
            opcode.name()
        );
        Ok(())
    }

    fn switch_cases(&self, operands: &[Value]) -> Check {
        let (&tested, cases) = operands.split_first().ok_or("switch needs a value")?;
        let ty = self.ty(tested);
        ensure!(ty.is_int(), "switch needs an integer");
        let mut seen = FxHashSet::with_capacity_and_hasher(cases.len(), Default::default());
        for &case in cases {
            ensure!(
                self.context.as_int(case).is_some() && self.ty(case) == ty,
                "a case must be an integer constant of the tested type"
            );
            ensure!(seen.insert(case), "switch has two cases for one value");
        }
        Ok(())
    }

    /// `extractelement` or `insertelement`.
    fn lane_access(&self, operands: &[Value], result: Type) -> Check {
        let vector = self.ty(operands[0]);
        ensure!(self.context.is_vector(vector), "only a vector has lanes");
        ensure!(
            self.ty(operands[operands.len() - 1]).is_int(),
            "a lane's index must be an integer"
        );
        let inserted = (operands.len() == 3).then(|| self.ty(operands[1]));
        part_types(vector, self.context.scalar(vector), inserted, result)
    }

    /// `extractvalue` or `insertvalue`.
    fn field_access(&self, op: Op, result: Type) -> Check {
        let Detail::Indices(path) = self.body.detail(op) else {
            refuse!("the indices are missing")
        };
        let (operands, path) = (self.body.operands(op), self.context.indices(path));
        let whole = self.ty(operands[0]);
        let part = path.iter().try_fold(whole, |ty, &index| {
            self.context.element_type(ty, index.into()).filter(|_| self.context.is_aggregate(ty))
        });
        let part = part
            .filter(|_| !path.is_empty())
            .ok_or("the indices name no field of an array or a struct")?;
        part_types(whole, part, operands.get(1).map(|&value| self.ty(value)), result)
    }

    fn shuffle(&self, op: Op, result: Type) -> Check {
        let Detail::Mask(mask) = self.body.detail(op) else { refuse!("the mask is missing") };
        let mask = self.context.indices(mask);
        let [left, right] = self.body.leading_operands(op).map(|operand| self.ty(operand));
        let (count, scalable) = lanes(self.context, left)
            .filter(|_| left == right)
            .ok_or("shufflevector needs two vectors of one type")?;
        let limit = if scalable { 1 } else { 2 * u64::from(count) };
        ensure!(
            mask.iter().all(|&lane| lane == Detail::POISON_LANE || u64::from(lane) < limit),
            "the mask names a lane that the operands lack"
        );
        let fits_mask = lanes(self.context, result).is_some_and(|(lanes, is_scaled)| {
            is_scaled == scalable && (scalable || lanes as usize == mask.len())
        });
        ensure!(
            fits_mask && self.context.scalar(result) == self.context.scalar(left),
            "the result of shufflevector does not fit its operands and mask"
        );
        Ok(())
    }
}

/// Checks the types of an instruction that reads a part of a whole, or replaces it by `inserted`.
fn part_types(whole: Type, part: Type, inserted: Option<Type>, result: Type) -> Check {
    ensure!(
        inserted.is_none_or(|ty| ty == part),
        "the inserted value does not have the type of its place"
    );
    ensure!(
        result == if inserted.is_some() { whole } else { part },
        "the result has the wrong type"
    );
    Ok(())
}
