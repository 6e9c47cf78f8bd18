//! What the vector and matrix intrinsics ask of their calls.

use foldwright_ir::{Opcode, Type, Value};

use super::body::Checker;
use super::intrinsic_calls::{FLOAT_PREDICATES, IntrinsicCall};
use super::{Check, is_valid_cast, types};
use crate::module::{AttributeKind, Slot};

const INTEGER_PREDICATES: [&str; 10] =
    ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];

impl Checker<'_> {
    pub fn vector_call(&self, call: IntrinsicCall<'_>) -> Check {
        let IntrinsicCall { name, arguments, result, .. } = call;
        let lane_of = |index: usize| self.context.scalar(self.ty(arguments[index]));
        match name {
            "get.active.lane.mask" => {
                ensure!(self.context.scalar(result) == Type::I1, "a mask is a vector of i1")
            }
            "stepvector" => ensure!(
                self.context.lane_width(result) >= Some(8),
                "llvm.stepvector gives integers of at least 8 bits"
            ),
            "experimental.get.vector.length" => ensure!(
                (1..1 << 31).contains(&self.number(arguments[1])?),
                "the number of lanes must be positive"
            ),
            "experimental.vector.match" => ensure!(
                lane_of(0).is_int()
                    && lane_of(0) == lane_of(1)
                    && self.context.fixed_lanes(self.ty(arguments[1])).is_some(),
                "llvm.{name} seeks a fixed vector of integers in a vector of the same"
            ),
            "vector.insert" => self.subvector(result, self.ty(arguments[1]), arguments[2])?,
            "vector.extract" => self.subvector(self.ty(arguments[0]), result, arguments[1])?,
            "vector.splice.left" | "vector.splice.right" | "experimental.vp.splice" => {
                self.splice(call)?
            }
            "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => {
                let [few, many] = [result, self.ty(arguments[1])].map(|ty| self.least_lanes(ty));
                ensure!(
                    many.is_multiple_of(few),
                    "the input must have a multiple of the result's lanes"
                );
            }
            "vp.fcmp" => ensure!(
                self.is_one_of(arguments[2], &FLOAT_PREDICATES),
                "expected a predicate of fcmp"
            ),
            "vp.icmp" => ensure!(
                self.is_one_of(arguments[2], &INTEGER_PREDICATES),
                "expected a predicate of icmp"
            ),
            "vp.lrint" | "vp.llrint" => self.predicated_cast(call, Opcode::FpToSi)?,
            _ if name.starts_with("matrix.") => self.matrix_call(call)?,
            _ if name.starts_with("vector.reduce.") => {
                let lane = lane_of(arguments.len() - 1);
                let fits = if name.starts_with("vector.reduce.f") {
                    lane.is_float()
                } else {
                    lane.is_int()
                };
                ensure!(fits, "llvm.{name} cannot reduce lanes of this type");
            }
            _ => {
                if let Some(cast) =
                    name.strip_prefix("vp.").and_then(Opcode::named).filter(|it| it.is_cast())
                {
                    self.predicated_cast(call, cast)?;
                }
            }
        }
        Ok(())
    }

    /// The number of lanes when `vscale` is 1; a scalar has one.
    fn least_lanes(&self, ty: Type) -> u64 {
        types::lanes(self.context, ty).map_or(1, |(lanes, _)| lanes.into())
    }

    fn is_scalable(&self, ty: Type) -> bool {
        matches!(types::lanes(self.context, ty), Some((_, true)))
    }

    fn predicated_cast(&self, call: IntrinsicCall<'_>, cast: Opcode) -> Check {
        ensure!(
            is_valid_cast(self.module, cast, self.ty(call.arguments[0]), call.result),
            "llvm.{} cannot convert between these types",
            call.name
        );
        Ok(())
    }

    fn subvector(&self, whole: Type, part: Type, start: Value) -> Check {
        let (start, length) = (self.number(start)?, self.least_lanes(part));
        ensure!(
            self.context.scalar(whole) == self.context.scalar(part),
            "a subvector must have its vector's element type"
        );
        ensure!(start.is_multiple_of(length), "a subvector must start at a multiple of its length");
        let is_comparable = self.is_scalable(whole) == self.is_scalable(part);
        ensure!(
            !is_comparable || start.saturating_add(length) <= self.least_lanes(whole),
            "the subvector goes past the end of the vector"
        );
        Ok(())
    }

    fn splice(&self, IntrinsicCall { name, arguments, result, .. }: IntrinsicCall<'_>) -> Check {
        let range = self.own_attributes(Slot::Function).number(AttributeKind::VScaleRange);
        let least_scale =
            range.filter(|_| self.is_scalable(result)).map_or(1, |packed| (packed >> 32).max(1));
        let (lanes, offset) = (self.least_lanes(result) * least_scale, self.number(arguments[2])?);
        let fits = match name {
            "vector.splice.left" => offset < lanes,
            "vector.splice.right" => offset <= lanes,
            _ => offset < lanes || (1 << 32) - offset <= lanes,
        };
        ensure!(
            fits,
            "the offset of a splice must be within the {lanes} lanes that the vector surely has"
        );
        Ok(())
    }

    fn matrix_call(
        &self,
        IntrinsicCall { name, arguments, result, .. }: IntrinsicCall<'_>,
    ) -> Check {
        let shaped = |matrix: Type, rows: Value, columns: Value| {
            let lane = self.context.scalar(matrix);
            ensure!(lane.is_int() || lane.is_float(), "a matrix holds integers or floats");
            let size = self.number(rows)? * self.number(columns)?;
            ensure!(
                self.context.fixed_lanes(matrix).map(u64::from) == Some(size),
                "a matrix's vector must have a lane for each row and column"
            );
            Ok(())
        };
        let same_lane = |operand| {
            ensure!(
                self.context.scalar(self.ty(operand)) == self.context.scalar(result),
                "the matrices must have one element type"
            );
            Ok(())
        };
        match (name, arguments) {
            ("matrix.multiply", &[left, right, rows, inner, columns]) => {
                same_lane(left).and(same_lane(right))?;
                shaped(self.ty(left), rows, inner)?;
                shaped(self.ty(right), inner, columns)?;
                shaped(result, rows, columns)
            }
            (_, &[_, rows, columns]) => shaped(result, rows, columns),
            (_, &[first, .., stride, _, rows, columns]) => {
                let rows_fit = self
                    .number(stride)
                    .map_or(true, |stride| self.number(rows).is_ok_and(|rows| rows <= stride));
                ensure!(rows_fit, "the stride cannot be less than the number of rows");
                ensure!(self.ty(stride).int_width() <= Some(64), "a stride has at most 64 bits");
                shaped(if result == Type::VOID { self.ty(first) } else { result }, rows, columns)
            }
            _ => Ok(()),
        }
    }
}
