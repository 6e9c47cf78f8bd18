//! LLVM IR's answers to the shared rewriting code.

use foldwright_ir::{
    Body, CallSite, ConstantKind, Detail, NewOp, Op, Opcode, Type, TypeKind, Value,
};
use foldwright_num::{FloatClasses, Int, KnownBits, Range};
use foldwright_rewrite::eval::{FloatEnvironment, Lane, SubnormalMode};
use foldwright_rewrite::{Controls, Hazard, Host, Numbers};
use smallvec::SmallVec;

use crate::module::{AttachmentKind, Attribute, AttributeKind, Slot};
use crate::{Scope, intrinsics};

/// The lanes of a longer constant are not examined one by one.
const MOST_LANES_EXAMINED: usize = 256;

/// Intrinsics that make no poison, though their declarations do not say so.
const POISON_FREE_INTRINSICS: [&str; 6] = [
    "llvm.ptrmask",
    "llvm.arithmetic.fence",
    "llvm.lround",
    "llvm.llround",
    "llvm.lrint",
    "llvm.llrint",
];

impl Scope<'_> {
    /// The integer lanes of a constant vector that is no splat, without those that are poison.
    fn listed_ints(&self, value: Value) -> Option<SmallVec<[&Int; 8]>> {
        let ConstantKind::Aggregate(lanes) = self.context.constant_kind(value)? else {
            return None;
        };
        let defined = lanes.iter().filter(|&&lane| !self.context.is_poison(lane));
        (lanes.len() <= MOST_LANES_EXAMINED)
            .then(|| defined.map(|&lane| self.context.as_int(lane)).collect())?
    }

    /// The least value of `vscale` and any greatest, if the function states them.
    fn vscale_bounds(&self) -> Option<(u64, Option<u64>)> {
        let packed = self.attributes(Slot::Function).number(AttributeKind::VScaleRange)?;
        Some((packed >> 32, Some(packed & u64::from(u32::MAX)).filter(|&most| most > 0)))
    }

    /// The values that a call of `llvm.vscale` may give; one that does not fit is poison.
    fn vscale_range(&self, width: u32) -> Option<Range> {
        let (least, most) = self.vscale_bounds().unwrap_or((1, None));
        let held =
            |bound: u64| Some(Int::new(width, bound)).filter(|it| it.to_u64() == Some(bound));
        Some(Range::inclusive(
            held(least)?,
            most.and_then(held).unwrap_or_else(|| Int::all_ones(width)),
        ))
    }

    /// The most lanes that a vector of this type may have.
    pub(super) fn most_lanes(&self, ty: Type) -> Option<u64> {
        match self.context.kind(ty) {
            TypeKind::Vector { lanes, scalable: true, .. } => {
                Some(u64::from(lanes) * self.vscale_bounds()?.1?)
            }
            _ => self.context.fixed_lanes(ty).map(u64::from),
        }
    }

    fn is_constant_free_of(&self, value: Value, hazard: Hazard, depth: u32) -> bool {
        match self.context.constant_kind(value) {
            Some(ConstantKind::Undef) => hazard == Hazard::Poison,
            Some(ConstantKind::Poison) => hazard == Hazard::Undef,
            Some(ConstantKind::Expr(expr))
                if !expr.flags.is_empty() || expr.opcode.may_create_poison() =>
            {
                false
            }
            _ => {
                let parts = self.context.constant_parts(value);
                parts.len() <= MOST_LANES_EXAMINED >> (3 * depth)
                    && parts.iter().all(|&part| self.is_constant_free_of(part, hazard, depth + 1))
            }
        }
    }
}

impl Host for Scope<'_> {
    fn constant(&self, _: &Body, value: Value, skip_poison: bool) -> Option<Lane> {
        let constant = self.context.constant(value)?;
        let scalar = match &constant.kind {
            ConstantKind::Splat(scalar) => *scalar,
            ConstantKind::Zero => self.context.zero(self.context.scalar(constant.ty)),
            ConstantKind::Aggregate(lanes)
                if skip_poison
                    && lanes.len() <= MOST_LANES_EXAMINED
                    && self.context.is_vector(constant.ty) =>
            {
                let mut defined = lanes.iter().filter(|&&lane| !self.context.is_poison(lane));
                let first = *defined.next()?;
                defined.all(|&lane| lane == first).then_some(first)?
            }
            _ => value,
        };
        self.lane_of(scalar).filter(|lane| !lane.is_poison() && !lane.is_undef())
    }

    fn make_constant(&self, _: &mut Body, _: Op, ty: Type, lane: Lane) -> Value {
        self.constant_of(ty, lane)
    }

    fn lanes(&self, constant: Value) -> Option<Vec<Lane>> {
        let constant = self.context.constant(constant)?;
        let ConstantKind::Aggregate(lanes) = &constant.kind else { return None };
        (lanes.len() <= MOST_LANES_EXAMINED && self.context.is_vector(constant.ty))
            .then(|| lanes.iter().map(|&lane| self.lane_of(lane)).collect())?
    }

    fn make_vector(&self, ty: Type, lanes: &[Lane]) -> Option<Value> {
        Some(self.constant_of_lanes(ty, lanes.to_vec()))
    }

    fn with_scalar(&self, shape: Type, scalar: Type) -> Type {
        self.context.with_scalar(shape, scalar)
    }

    fn create(&self, body: &mut Body, _: Op, new: NewOp<'_>, ty: Type) -> Op {
        let Some(name) = intrinsics::name_of(new.opcode) else { return body.create(new, &[ty]) };
        let parameters: SmallVec<[Type; 4]> = new.operands.iter().map(|&it| body.ty(it)).collect();
        let signature = self.context.function_type(ty, &parameters);
        let mut operands: SmallVec<[Value; 4]> = new.operands.into();
        operands.push(self.module.declare_intrinsic(name, signature));
        let detail = Detail::Call(CallSite::plain(signature));
        body.create(NewOp { operands: &operands, detail, ..new }, &[ty])
    }

    fn is_removable(&self, body: &Body, op: Op) -> bool {
        Scope::is_removable(self, body, op)
    }

    fn spell(&self, body: &Body, op: Op, numbers: &Numbers) -> String {
        crate::text::spell_instruction(self.module, body, op, numbers)
    }

    fn controls(&self) -> &Controls {
        self.controls
    }

    fn erase(&self, body: &mut Body, op: Op) {
        self.erase_salvaging(body, op);
    }

    fn float_environment(&self) -> FloatEnvironment {
        let mode = |key: &[u8]| {
            let value = self.attributes(Slot::Function).text(self.context.symbol(key));
            value.map(|value| SubnormalMode::parse(self.context.text(value)))
        };
        let other = mode(b"denormal-fp-math").unwrap_or_default();
        let single = mode(b"denormal-fp-math-f32").unwrap_or(other);
        let strict = self.function_has(AttributeKind::StrictFp);
        FloatEnvironment { single, other, strict, relaxed_accuracy: false }
    }

    fn may_change_type(&self, from: Type, to: Type) -> bool {
        let Some((from, to)) = from.int_width().zip(to.int_width()) else { return true };
        let is_legal = |width| width == 1 || self.module.data_layout.is_legal_integer(width);
        let is_common = |width| matches!(width, 8 | 16 | 32);
        if to < from && is_common(to) || is_legal(to) {
            return true;
        }
        // Among types that the target lacks, only ever narrow, so that no two folds undo each other.
        !is_legal(from) && !is_common(from) && to <= from
    }

    fn opaque_bits(&self, body: &Body, value: Value) -> Option<KnownBits> {
        let casts = [Opcode::PtrToInt, Opcode::PtrToAddr];
        if let Some(pointer) = casts.into_iter().find_map(|it| self.cast_source(body, value, it)) {
            let width = body.ty(value).int_width()?;
            let aligned = self.known_alignment(body, pointer).log2().min(width);
            return Some(KnownBits { zero: Int::low_bits(width, aligned), one: Int::zero(width) });
        }
        self.listed_ints(value)?
            .into_iter()
            .map(KnownBits::constant)
            .reduce(|all, it| all.common(&it))
    }

    fn declared_range(&self, body: &Body, value: Value) -> Option<Range> {
        if value.is_constant() {
            return self
                .listed_ints(value)?
                .into_iter()
                .map(Range::single)
                .reduce(|all, it| all.union(&it));
        }
        if let Some(op) = body.defining_op(value) {
            if let Some(node) = self.module.attachment(body, op, AttachmentKind::Range) {
                let bound = |field| self.module.metadata_int(field).cloned();
                let pairs = self.module.metadata.fields(node).as_chunks().0.iter();
                let ranges =
                    pairs.map(|&[lower, upper]| Some(Range::new(bound(lower)?, bound(upper)?)));
                return ranges.reduce(|all, it| Some(all?.union(&it?)))?;
            }
            body.call_site(op)?;
            if self.module.calls_intrinsic(body, op, "llvm.vscale") {
                return self.vscale_range(body.ty(value).int_width()?);
            }
        }
        match self.value_attribute(body, value, AttributeKind::Range)? {
            Attribute::Range(lower, upper) => Some(Range::new(lower.clone(), upper.clone())),
            _ => None,
        }
    }

    fn declared_classes(&self, body: &Body, value: Value) -> FloatClasses {
        let of_lane = |&lane: &Value| match self.context.as_float(lane) {
            Some(number) => number.class(),
            None if self.context.is_poison(lane) => FloatClasses::empty(),
            None => FloatClasses::all(),
        };
        match self.context.constant_kind(value) {
            Some(ConstantKind::Aggregate(lanes)) if lanes.len() <= MOST_LANES_EXAMINED => {
                lanes.iter().map(of_lane).collect()
            }
            Some(_) => of_lane(&value),
            None => match self.value_attribute(body, value, AttributeKind::NoFpClass) {
                Some(&Attribute::Number(_, excluded)) => !FloatClasses::from_mask(excluded),
                _ => FloatClasses::all(),
            },
        }
    }

    fn function_with_same_classes(&self, body: &Body, call: Op) -> Option<Opcode> {
        let Some(name) = self.intrinsic_name(body, call) else { return self.math_call(body, call) };
        match name {
            "arithmetic.fence" => Some(Opcode::Canonicalize),
            "fptrunc.round" => Some(Opcode::FpTrunc),
            _ if name.starts_with("vector.reduce.fm") && name != "vector.reduce.fmul" => {
                Some(Opcode::Canonicalize)
            }
            // The direction of rounding changes no class of these.
            _ => super::constrained::opcode_of(name).filter(|it| {
                matches!(it, Opcode::Sqrt | Opcode::SiToFp | Opcode::UiToFp | Opcode::FpExt)
            }),
        }
    }

    fn keeps_all_bits(&self, body: &Body, cast: Op) -> bool {
        let bits = |ty| self.context.lane_width(self.pointer_sized(ty).unwrap_or(ty));
        let widths = bits(body.ty(body.operand(cast, 0))).zip(bits(body.result_type(cast)));
        widths.is_some_and(|(from, to)| from <= to)
    }

    fn is_declared_single_bit(&self, body: &Body, value: Value) -> bool {
        match self.listed_ints(value) {
            Some(lanes) => lanes.iter().all(|lane| lane.count_ones() <= 1),
            None => {
                self.gives_intrinsic(body, value, "vscale").is_some()
                    && self.vscale_bounds().is_some()
            }
        }
    }

    fn is_non_null(&self, body: &Body, pointer: Value) -> bool {
        matches!(self.context.constant_kind(pointer), Some(ConstantKind::BlockAddress { .. }))
            || body.ty(pointer).is_pointer() && self.is_known_non_null(body, pointer)
    }

    fn addresses_differ(&self, body: &Body, left: Value, right: Value) -> bool {
        self.has_walked_past(body, left, right) == Some(true)
            || self.has_walked_past(body, right, left) == Some(true)
    }

    fn is_declared_free_of(&self, body: &Body, value: Value, hazard: Hazard) -> bool {
        use AttachmentKind as Attached;
        use AttributeKind::{Dereferenceable, DereferenceableOrNull, NoUndef};
        if value.is_constant() {
            return self.is_constant_free_of(value, hazard, 0);
        }
        match body.defining_op(value).map(|op| (op, body.opcode(op))) {
            Some((_, Opcode::Alloca)) => true,
            Some((load, Opcode::Load)) => {
                self.module.attached(body.attachments(load)).iter().any(|it| {
                    matches!(
                        it.kind,
                        Attached::NoUndef
                            | Attached::Dereferenceable
                            | Attached::DereferenceableOrNull
                    )
                })
            }
            Some((op, _)) if body.call_site(op).is_none() => false,
            _ => [NoUndef, Dereferenceable, DereferenceableOrNull]
                .into_iter()
                .any(|kind| self.value_attribute(body, value, kind).is_some()),
        }
    }

    fn has_poison_annotations(&self, body: &Body, op: Op) -> bool {
        Scope::has_poison_annotations(self, body, op)
    }

    fn is_poison_free_call(&self, body: &Body, call: Op) -> bool {
        self.is_call_with(body, call, AttributeKind::NoCreateUndefOrPoison)
            || POISON_FREE_INTRINSICS
                .iter()
                .any(|name| self.module.calls_intrinsic(body, call, name))
    }
}
