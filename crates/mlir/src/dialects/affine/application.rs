//! A map or a set together with the values that it is applied to.

use std::ops::Range;

use foldwright_ir::{Body, Op, Value};
use smallvec::{SmallVec, smallvec};

use super::{Affine, CONDITION, FOR_BOUNDS, MAP, parallel};
use crate::affine::{AffineExpr, AffineMap, Constraint, MapData, Variable};
use crate::definition::Traits;
use crate::dialects::OpKind;
use crate::model::{Attr, AttrData, MlirContext, OpRef};

/// The results of a map, or the constraints of a set, with a value for each variable.
#[derive(Default, PartialEq, Eq)]
pub struct Application {
    pub exprs: SmallVec<[AffineExpr; 4]>,
    pub dims: SmallVec<[Value; 4]>,
    pub symbols: SmallVec<[Value; 4]>,
}

/// Copies in bulk, where the derived clone would go item by item.
impl Clone for Application {
    fn clone(&self) -> Self {
        let (dims, symbols) =
            (SmallVec::from_slice(&self.dims), SmallVec::from_slice(&self.symbols));
        Self { exprs: SmallVec::from_slice(&self.exprs), dims, symbols }
    }
}

/// A map and its operands, where they are. The operation's attributes and types have been verified.
#[derive(Clone, Copy)]
pub(super) struct Applied<'a> {
    pub map: AffineMap,
    pub data: &'a MapData,
    pub operands: &'a [Value],
}

impl<'a> Applied<'a> {
    #[inline(always)]
    fn new(
        op: OpRef<'a>,
        attr: Attr,
        operands: impl FnOnce(usize) -> Range<usize>,
    ) -> Option<Self> {
        let map = op.context.as_map(attr)?;
        let data = op.context.affine.map_data(map);
        Some(Self { map, data, operands: &op.operands()[operands(data.inputs())] })
    }

    /// What an operation applies whose only property is a map of its last operands.
    #[inline(always)]
    pub fn sole(op: OpRef<'a>) -> Option<Self> {
        let ([only], count) = (op.properties(), op.operands().len()) else { return None };
        Self::new(op, only.value, |inputs| count - inputs..count)
    }

    /// The lower and the upper bound of an `affine.for`, and its step.
    #[inline(always)]
    pub fn bounds(op: OpRef<'a>) -> ([Self; 2], i64) {
        let read = || {
            // The properties are sorted by name.
            let [lower, _sizes, step, upper] = op.properties() else { return None };
            let lower = Self::new(op, lower.value, |inputs| 0..inputs)?;
            let start = lower.operands.len();
            let upper = Self::new(op, upper.value, |inputs| start..start + inputs)?;
            Some(([lower, upper], op.context.as_i64(step.value)?))
        };
        read().expect("a loop has its bounds and its step")
    }

    /// The dimensions and the symbols.
    #[inline]
    pub fn variables(self) -> (&'a [Value], &'a [Value]) {
        self.operands.split_at(self.data.dims as usize)
    }
}

impl Application {
    /// What an operation with one map or set applies.
    pub fn of(op: OpRef<'_>) -> Self {
        MapPlace::all(op)[0].read(op)
    }

    /// The value of a variable.
    pub fn value(&self, variable: Variable) -> Value {
        match variable {
            Variable::Dim(position) => self.dims[position as usize],
            Variable::Symbol(position) => self.symbols[position as usize],
        }
    }

    /// Adds a dimension that stands for `value`.
    pub fn push_dim(&mut self, value: Value) -> Variable {
        self.dims.push(value);
        Variable::Dim(self.dims.len() as u32 - 1)
    }

    /// Adds a symbol that stands for `value`.
    pub fn push_symbol(&mut self, value: Value) -> Variable {
        self.symbols.push(value);
        Variable::Symbol(self.symbols.len() as u32 - 1)
    }

    /// The dimensions and then the symbols.
    pub fn operands(&self) -> impl Iterator<Item = Value> {
        self.dims.iter().chain(&self.symbols).copied()
    }

    /// The map as an attribute.
    pub fn map_attr(&self, context: &MlirContext) -> Attr {
        let map =
            context.affine.map(self.dims.len() as u32, self.symbols.len() as u32, &self.exprs);
        context.make_attr(AttrData::AffineMap(map))
    }
}

/// Where an operation keeps one map or set, and its operands.
#[derive(Clone)]
pub struct MapPlace {
    /// The name of the attribute.
    pub name: &'static str,
    pub operands: Range<usize>,
}

impl MapPlace {
    /// The places of an operation, in the order of their operands. Those of a transfer end at the
    /// first attribute that is missing, which the verifier reports.
    pub fn all(op: OpRef<'_>) -> SmallVec<[Self; 3]> {
        let OpKind::Affine(kind) = op.kind() else { return SmallVec::new() };
        let from = |name, start| Self { name, operands: start..op.operands().len() };
        let only = |place| smallvec![place];
        match kind {
            Affine::Apply | Affine::Min | Affine::Max => only(from(MAP, 0)),
            Affine::Load | Affine::VectorLoad | Affine::Prefetch => only(from(MAP, 1)),
            Affine::Store | Affine::VectorStore => only(from(MAP, 2)),
            Affine::If => only(from(CONDITION, 0)),
            Affine::For => {
                let bound =
                    |group| Self { name: FOR_BOUNDS[group], operands: op.group_range(group) };
                smallvec![bound(0), bound(1)]
            }
            Affine::Parallel => Self::in_turn(op, &parallel::MAPS, 0),
            Affine::DmaStart | Affine::DmaWait => {
                Self::in_turn(op, Self::transfer_maps(op.kind()), 1)
            }
            Affine::Yield | Affine::Delinearize | Affine::Linearize => SmallVec::new(),
        }
    }

    /// The attributes of `affine.dma_start` or `affine.dma_wait`, one for each memref.
    pub(super) fn transfer_maps(kind: OpKind) -> &'static [&'static str] {
        if kind == Affine::DmaStart { &["src_map", "dst_map", "tag_map"] } else { &["tag_map"] }
    }

    /// Sites whose operands follow one another, each after `gap` other operands.
    fn in_turn(op: OpRef<'_>, names: &[&'static str], gap: usize) -> SmallVec<[Self; 3]> {
        let mut end = 0;
        let next = |&name| {
            let map = op.context.as_map(op.property(name).or_else(|| op.attribute(name))?)?;
            let start = end + gap;
            end = start + op.context.affine.map_data(map).inputs();
            Some(Self { name, operands: start..end })
        };
        names.iter().map_while(next).collect()
    }

    /// The map or set.
    pub fn attr(&self, op: OpRef<'_>) -> Attr {
        op.property(self.name)
            .or_else(|| op.attribute(self.name))
            .expect("a place has its attribute")
    }

    /// The expressions and their operands.
    pub fn read(&self, op: OpRef<'_>) -> Application {
        let (table, attr) = (&op.context.affine, self.attr(op));
        let exprs = match *op.context.attr_data(attr) {
            AttrData::AffineMap(map) => SmallVec::from_slice(&table.map_data(map).results),
            _ => self.constraints(op).iter().map(|constraint| constraint.expr).collect(),
        };
        let (dims, symbols) =
            op.operands()[self.operands.clone()].split_at(variable_counts(op.context, attr).0);
        Application {
            exprs,
            dims: SmallVec::from_slice(dims),
            symbols: SmallVec::from_slice(symbols),
        }
    }

    /// The constraints of a set; a map has none.
    pub fn constraints<'a>(&self, op: OpRef<'a>) -> &'a [Constraint] {
        op.context
            .as_set(self.attr(op))
            .map_or(&[], |set| &op.context.affine.set_data(set).constraints)
    }

    /// Replaces the expressions and their operands. A set keeps the relation of each constraint.
    /// The other places of the operation may move.
    pub fn write(&self, context: &MlirContext, body: &mut Body, op: Op, new: &Application) {
        let view = context.op(body, op);
        let attr = match self.constraints(view) {
            [] => new.map_attr(context),
            old => {
                let renewed =
                    old.iter().zip(&new.exprs).map(|(&old, &expr)| Constraint { expr, ..old });
                let (dims, symbols) = (new.dims.len() as u32, new.symbols.len() as u32);
                let set = context.affine.set(dims, symbols, &renewed.collect::<Vec<_>>());
                context.make_attr(AttrData::IntegerSet(set))
            }
        };
        let values: SmallVec<[Value; 8]> = new.operands().collect();
        if view.has(Traits::SEGMENTS) {
            context.set_group(body, op, usize::from(self.name == FOR_BOUNDS[1]), &values);
        } else {
            let old = view.operands();
            let operands =
                [&old[..self.operands.start], &values, &old[self.operands.end..]].concat();
            body.set_operands(op, &operands);
        }
        context.set_property(body, op, self.name, Some(attr));
    }
}

/// The numbers of dimensions and symbols of a map or a set.
pub(super) fn variable_counts(context: &MlirContext, attr: Attr) -> (usize, usize) {
    let (dims, symbols) = match *context.attr_data(attr) {
        AttrData::AffineMap(map) => {
            let map = context.affine.map_data(map);
            (map.dims, map.symbols)
        }
        AttrData::IntegerSet(set) => {
            let set = context.affine.set_data(set);
            (set.dims, set.symbols)
        }
        _ => unreachable!("the attribute is a map or a set"),
    };
    (dims as usize, symbols as usize)
}
