//! Lowers `affine.parallel` to `scf.parallel`, with a region of `scf.reduce` for each result.

use foldwright_ir::{Position, Type, Value};
use foldwright_num::{Float, FloatKind, Int};

use super::{Lowering, Refusal};
use crate::definition::SEGMENTS;
use crate::dialects::affine::{bound_groups, reductions, steps};
use crate::dialects::{Arith, Scf};
use crate::model::{Builder, Draft, Scalar};

impl Lowering<'_> {
    pub(super) fn lower_parallel(&mut self) -> Result<(), Refusal> {
        let (context, steps) = (self.expander.0.context, steps(self.view()));
        if steps.is_empty() || steps.iter().any(|&step| step < 1) {
            return Err("can be lowered only with at least one counter and positive steps");
        }
        let mut operands = Vec::new();
        for (side, choose) in [Arith::MaxSI, Arith::MinSI].into_iter().enumerate() {
            let bounds = self.applied(side);
            for group in bound_groups(self.view(), side, &bounds) {
                operands.push(self.expander.extremum(choose, &bounds, group)?);
            }
        }
        operands.extend(steps.iter().map(|&step| self.expander.constant(step)));
        let typed: Vec<_> =
            reductions(self.view()).into_iter().zip(self.view().result_types()).collect();
        let mut combiners = Vec::new();
        for (reduction, ty) in typed {
            let (combine, neutral) = combiner(reduction, ty)
                .ok_or("has a reduction with no 'arith' operation and neutral value")?;
            operands.push(self.expander.0.constant(context.constant_attr(ty, &[neutral])));
            combiners.push(combine);
        }
        let sizes =
            [steps.len(), steps.len(), steps.len(), combiners.len()].map(|size| size as i64);
        let sizes = context.with_entry(&[], SEGMENTS, Some(context.dense_array(Type::I32, &sizes)));
        self.become_kind(Scf::Parallel, &operands, sizes);
        self.reduce_yielded(&combiners);
        Ok(())
    }

    fn reduce_yielded(&mut self, combiners: &[Arith]) {
        let terminator = self.view().region_terminator(0).expect("the block has a terminator");
        let (yielded, terminator): (Vec<Value>, _) =
            (terminator.operands().to_vec(), terminator.op);
        let mut builder =
            Builder::before(self.expander.0.context, self.expander.0.body, terminator);
        let reduce = builder.insert(Draft::new(Scf::Reduce, &yielded, &[]));
        builder.body.erase(terminator);
        for (&combine, value) in combiners.iter().zip(yielded) {
            let (region, ty) = (builder.body.push_region(reduce), builder.body.ty(value));
            let block = builder.add_block(region, &[ty, ty]);
            builder.position = Position::End(block);
            let arguments = builder.body.arguments(block).to_vec();
            let combined = builder.same_type(combine, &arguments);
            builder.insert(Draft::new(Scf::ReduceReturn, &[combined], &[]));
        }
    }
}

/// The operation that combines two values, and the value to start from. `arith` takes no integer
/// type that has a sign, which the integer extrema need.
fn combiner(reduction: &str, ty: Type) -> Option<(Arith, Scalar)> {
    let int = |number| Some(Scalar::Int(Int::from_i64(ty.int_width()?, number)));
    let float = |number: f64| {
        let double = Float::from_bits(FloatKind::Double, number.to_bits().into());
        Some(Scalar::Float(double.convert_exactly(ty.float_kind()?)?))
    };
    Some(match reduction {
        "addf" => (Arith::AddF, float(0.0)?),
        "mulf" => (Arith::MulF, float(1.0)?),
        "maximumf" => (Arith::MaximumF, float(f64::NEG_INFINITY)?),
        "minimumf" => (Arith::MinimumF, float(f64::INFINITY)?),
        "addi" => (Arith::AddI, int(0)?),
        "muli" => (Arith::MulI, int(1)?),
        "andi" => (Arith::AndI, int(-1)?),
        "ori" => (Arith::OrI, int(0)?),
        _ => return None,
    })
}
