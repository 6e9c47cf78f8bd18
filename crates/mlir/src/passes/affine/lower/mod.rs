//! `--lower-affine`: spells the `affine` dialect with `arith`, `scf`, `memref` and `vector`.
//!
//! Each operation is folded first. Results are replaced only at the end, so that the fold of a loop
//! still sees the `affine.apply` that its bound came from.

mod expand;
mod parallel;

use foldwright_ir::{Body, Op, Region, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use self::expand::{Expander, Refusal};
use crate::dialects::affine::{Application, Basis, MAP, MapPlace, STEP};
use crate::dialects::{Affine, Arith, MemRefOp, OpKind, Scf};
use crate::fold::{Folded, Folder, Known, constant_draft};
use crate::model::{Attr, Builder, Draft, OpRef};
use crate::passes::{Outcome, Scope};

/// A fold in place can make another apply, but not many times over.
const FOLD_ROUNDS: usize = 4;

type Values = SmallVec<[Value; 4]>;

pub fn lower_affine(body: &mut Body, scope: &mut Scope<'_>) -> Outcome {
    let context = scope.context;
    let affine_kind = |op| match OpKind::of(body, op) {
        OpKind::Affine(kind) => Some((op, kind)),
        _ => None,
    };
    let ops: Vec<(Op, Affine)> = body.walk(Region::ROOT).filter_map(affine_kind).collect();
    if ops.is_empty() {
        return Ok(());
    }
    let folder = Folder::new(scope, body);
    let mut replaced = Vec::new();
    for (op, kind) in ops {
        if !body.is_placed(op) {
            continue;
        }
        let folded = (0..FOLD_ROUNDS)
            .map_while(|_| folder.fold(body, op))
            .find(|it| !matches!(it, Folded::Updated));
        let mut lowering = Lowering { expander: Expander(Builder::before(context, body, op)), op };
        let values = match folded.and_then(|folded| lowering.folded_values(folded)) {
            Some(values) => Some(values),
            None => lowering.lower(kind).map_err(|cause| context.op(body, op).error(cause))?,
        };
        replaced.extend(values.map(|values| (op, values)));
    }
    replace_results(scope, body, &replaced);
    Ok(())
}

/// The lowering of one operation.
struct Lowering<'a> {
    expander: Expander<'a>,
    op: Op,
}

impl Lowering<'_> {
    fn view(&self) -> OpRef<'_> {
        self.expander.0.context.op(self.expander.0.body, self.op)
    }

    /// The results of a fold, unless one is poison, which belongs to a dialect that is no target.
    fn folded_values(&mut self, folded: Folded) -> Option<Values> {
        let Folded::Results(results) = folded else { return None };
        let (context, folded_kind) = (self.expander.0.context, self.view().kind());
        let types: SmallVec<[Type; 4]> = self.view().result_types().collect();
        let value = |(known, ty)| match known {
            Known::Value(value) => Some(value),
            Known::Constant(attr) => constant_draft(context, folded_kind, attr, ty)
                .filter(|draft| draft.kind == Arith::Constant)
                .map(|draft| self.expander.0.value(draft)),
        };
        results.into_iter().zip(types).map(value).collect()
    }

    /// Gives the values that replace the results, or none if the operation changed in place.
    fn lower(&mut self, kind: Affine) -> Result<Option<Values>, Refusal> {
        let context = self.expander.0.context;
        let unknown = |name: &[u8]| OpKind::Unknown(context.symbol(name));
        let only = |value| Ok(Some(Values::from_slice(&[value])));
        match kind {
            Affine::Apply | Affine::Min => return only(self.extremum(0, Arith::MinSI)?),
            Affine::Max => return only(self.extremum(0, Arith::MaxSI)?),
            Affine::Linearize => return only(self.expander.linear_index(self.op)),
            Affine::Delinearize => {
                let (index, basis) = (self.view().operand(0), Basis::of(self.view()));
                return Ok(Some(self.expander.digits(index, &basis).into()));
            }
            Affine::For => self.lower_for()?,
            Affine::If => self.lower_if()?,
            Affine::Parallel => self.lower_parallel()?,
            Affine::Yield => {
                self.become_kind(Scf::Yield, &Values::from_slice(self.view().operands()), None)
            }
            Affine::Load => self.lower_access(MemRefOp::Load.into())?,
            Affine::Store => self.lower_access(MemRefOp::Store.into())?,
            Affine::Prefetch => self.lower_access(MemRefOp::Prefetch.into())?,
            Affine::VectorLoad => self.lower_access(unknown(b"vector.load"))?,
            Affine::VectorStore => self.lower_access(unknown(b"vector.store"))?,
            Affine::DmaStart => self.lower_access(MemRefOp::DmaStart.into())?,
            Affine::DmaWait => self.lower_access(MemRefOp::DmaWait.into())?,
        }
        Ok(None)
    }

    /// Changes the operation in place, so that it keeps its results and regions.
    fn become_kind(
        &mut self,
        kind: impl Into<OpKind>,
        operands: &[Value],
        properties: Option<Attr>,
    ) {
        let Builder { context, body, .. } = &mut self.expander.0;
        body.set_operands(self.op, operands);
        context.set_kind(body, self.op, kind);
        context.set_properties(body, self.op, properties);
        context.set_attributes(body, self.op, None);
    }

    fn applied(&self, place: usize) -> Application {
        MapPlace::all(self.view())[place].read(self.view())
    }

    fn extremum(&mut self, place: usize, choose: Arith) -> Result<Value, Refusal> {
        let applied = self.applied(place);
        self.expander.extremum(choose, &applied, &applied.exprs)
    }

    fn lower_for(&mut self) -> Result<(), Refusal> {
        let step = self.view().int_property(STEP).expect("a loop has a step");
        let mut operands = vec![
            self.extremum(0, Arith::MaxSI)?,
            self.extremum(1, Arith::MinSI)?,
            self.expander.constant(step),
        ];
        operands.extend(self.view().group(2));
        self.become_kind(Scf::For, &operands, None);
        Ok(())
    }

    fn lower_if(&mut self) -> Result<(), Refusal> {
        let constraints = MapPlace::all(self.view())[0].constraints(self.view()).to_vec();
        let condition = self.expander.condition(&self.applied(0), &constraints)?;
        self.become_kind(Scf::If, &[condition], None);
        Ok(())
    }

    /// Puts the subscripts in the place of each map's operands.
    fn lower_access(&mut self, kind: OpKind) -> Result<(), Refusal> {
        let (old, places) =
            (Values::from_slice(self.view().operands()), MapPlace::all(self.view()));
        let (mut operands, mut copied, mut tag) = (Values::new(), 0, 0);
        for place in places {
            let applied = place.read(self.view());
            operands.extend_from_slice(&old[copied..place.operands.start]);
            (copied, tag) = (place.operands.end, operands.len() - 1);
            operands.extend(self.expander.values(&applied, &applied.exprs)?);
        }
        let count = operands.len();
        operands.extend_from_slice(&old[copied..]);
        // `memref.dma_start` has the count before the tag, and the stride after it.
        if kind == MemRefOp::DmaStart {
            operands[tag..=count].rotate_right(1);
        }
        let hints = self.view().context.with_entry(self.view().properties(), MAP, None);
        self.become_kind(kind, &operands, hints);
        Ok(())
    }
}

fn replace_results(scope: &Scope<'_>, body: &mut Body, replaced: &[(Op, Values)]) {
    let pairs =
        replaced.iter().flat_map(|(op, values)| body.results(*op).zip(values.iter().copied()));
    let pairs: Vec<(Value, Value)> = pairs.collect();
    let mut targets: FxHashMap<Value, Value> = pairs.iter().copied().collect();
    let mut cyclic = Vec::new();
    for (old, _) in pairs {
        match last_target(&mut targets, old) {
            new if new == old => cyclic.push(old),
            new => body.replace_all_uses(old, new),
        }
    }
    // In a graph region a value may stand for itself, and then needs an operation to do it with.
    for old in cyclic {
        let (op, ty) = (body.defining_op(old).expect("the value is a result"), body.ty(old));
        let mut builder = Builder::before(scope.context, body, op);
        let always = builder.int_constant(Type::I1, 1);
        let new = builder.value(Draft::new(Arith::Select, &[always, old, old], &[ty]));
        body.replace_all_uses(old, new);
    }
    replaced.iter().rev().for_each(|&(op, _)| body.erase(op));
}

/// Follows replacements to their end, or round their cycle, and shortens the way for next time.
fn last_target(targets: &mut FxHashMap<Value, Value>, mut value: Value) -> Value {
    let mut passed = Values::new();
    while let Some(next) = targets.remove(&value) {
        passed.push(std::mem::replace(&mut value, next));
    }
    targets.extend(passed.into_iter().map(|old| (old, value)));
    value
}
