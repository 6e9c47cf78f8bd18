//! Blends: shuffles that take each lane from the same place in one of two vectors.

use foldwright_ir::{Flags, NewOp, Opcode, Value};
use foldwright_num::{Float, FloatClasses};
use foldwright_rewrite::Change;
use foldwright_rewrite::eval::SubnormalMode;

use super::masks::{POISON, Shuffle, mapped};
use super::site::Site;

fn own_blend<'m>(site: &Site<'m, '_, '_, '_>) -> Option<Shuffle<'m>> {
    site.own_shuffle().filter(Shuffle::is_blend)
}

/// A blend takes its first lane from its first source.
pub(super) fn canonical_blend(site: &mut Site) -> Option<Change> {
    let blend = own_blend(site).filter(|it| it.mask[0] == it.width)?;
    let [left, right] = blend.sources;
    let is_blank =
        |lanes: Vec<Value>| lanes.into_iter().all(|it| site.scope.context.is_undef_or_poison(it));
    (!site.scope.elements_of(right).is_some_and(is_blank))
        .then(|| site.become_shuffle([right, left], &blend.commuted()))
}

/// `blend v, (blend v, w)` --> `blend v, w`
pub(super) fn blend_of_blend(site: &mut Site) -> Option<Change> {
    let blend = own_blend(site)?;
    (0..2).find_map(|side| {
        let inner = site.as_shuffle(blend.sources[side]).filter(Shuffle::is_blend)?;
        let shared = inner.sources.iter().position(|&it| it == blend.sources[1 - side])?;
        let mask = mapped(blend.mask, |entry| match blend.split(entry) {
            (from, lane) if from == side => inner.mask[lane as usize],
            (_, lane) => shared as u32 * blend.width + lane,
        });
        Some(site.become_shuffle(inner.sources, &mask))
    })
}

/// `add (blend v, w), (blend w, v)` --> `add v, w`
pub(super) fn operate_on_swapped_blends(site: &mut Site) -> Option<Change> {
    let [left, right] = site.operands().map(|it| site.as_shuffle(it).filter(Shuffle::is_blend));
    let (left, right) = left.zip(right).filter(|_| site.opcode().is_binary())?;
    let [first, second] = left.sources;
    let is_swapped = right.sources == [second, first] && right.mask == left.mask
        || right.sources == left.sources && right.mask == left.commuted();
    is_swapped.then(|| Change::Replace(site.rebuild(site.op, &left.sources)))
}

/// A binary operation of a vector and a constant.
#[derive(Clone, Copy)]
struct Operation {
    opcode: Opcode,
    flags: Flags,
    variable: Value,
    constant: Value,
    is_constant_first: bool,
}

impl Operation {
    fn of(site: &Site, value: Value) -> Option<Self> {
        let body = site.body();
        let op = body.defining_op(value).filter(|&it| body.opcode(it).is_binary())?;
        let [left, right] = body.leading_operands(op);
        let is_constant_first = !right.is_constant();
        let (variable, constant) = if is_constant_first { (right, left) } else { (left, right) };
        let (opcode, flags) = (body.opcode(op), body.flags(op));
        constant.is_constant().then_some(Self {
            opcode,
            flags,
            variable,
            constant,
            is_constant_first,
        })
    }

    /// The same as a multiplication or an addition.
    fn generalised(self, site: &Site) -> Option<Self> {
        let (ty, context) = (site.ty(self.variable), site.scope.context);
        let is_zero = |lanes: Vec<Value>| {
            lanes.into_iter().all(|it| context.is_zero(it) || context.is_poison(it))
        };
        let (opcode, flags, constant) = match (self.opcode, self.is_constant_first) {
            (Opcode::Shl, false) => {
                let operands = [context.int_of(ty, 1), self.constant];
                let factor = site.scope.fold_constants(NewOp::new(Opcode::Shl, &operands), ty)?;
                (Opcode::Mul, self.flags & Flags::NUW, factor)
            }
            (Opcode::Or, false) if self.flags.contains(Flags::DISJOINT) => {
                (Opcode::Add, Flags::NO_WRAP, self.constant)
            }
            (Opcode::Sub, true) if site.scope.elements_of(self.constant).is_some_and(is_zero) => {
                (Opcode::Mul, self.flags, context.int_of(ty, -1))
            }
            _ => return None,
        };
        Some(Self { opcode, flags, constant, is_constant_first: false, ..self })
    }

    /// The operation that gives `variable` back, with the flags that it can bear.
    fn identity(self, site: &Site) -> Option<Self> {
        use Opcode::*;
        let (ty, context) = (site.ty(self.variable), site.scope.context);
        let Some(kind) = context.scalar(ty).float_kind() else {
            let number = match self.opcode {
                Add | Sub | Or | Xor | Shl | LShr | AShr => 0,
                Mul | UDiv | SDiv if context.lane_width(ty)? > 1 => 1,
                And => -1,
                _ => return None,
            };
            return Some(Self { constant: context.int_of(ty, number), ..self });
        };
        let number = match self.opcode {
            FAdd => Float::negative_zero(kind),
            FSub => Float::zero(kind),
            FMul | FDiv => Float::one(kind),
            _ => return None,
        };
        // Arithmetic may change the bits of a NaN, and may flush a subnormal.
        let facts = site.editor.facts();
        let classes = facts.float_classes(self.variable);
        if classes.intersects(FloatClasses::NAN)
            || facts.subnormal_mode(self.variable) != SubnormalMode::default()
        {
            return None;
        }
        let mut flags = self.flags - Flags::NSZ;
        flags.set(
            Flags::NINF,
            flags.contains(Flags::NINF) && !classes.intersects(FloatClasses::INFINITE),
        );
        Some(Self { flags, constant: context.splat(ty, context.float(number)), ..self })
    }

    /// Whether an arbitrary lane of the second operand does harm.
    fn is_delicate(self) -> bool {
        self.opcode.is_division() || self.opcode.is_shift()
    }
}

/// One operation that does the first in some lanes and the second in the others.
fn blend_operations(site: &mut Site, blend: Shuffle<'_>, both: [Operation; 2]) -> Option<Change> {
    let ([first, second], context) = (both, site.scope.context);
    let constants =
        [site.scope.elements_of(first.constant)?, site.scope.elements_of(second.constant)?];
    let (ty, mut flags) = (site.scalar_type(blend.result), first.flags & second.flags);
    let filler = if first.is_delicate() {
        context.int_of(ty, (first.opcode.is_division() && !first.is_constant_first).into())
    } else {
        context.undef(ty)
    };
    if blend.has_poison() && !first.is_delicate() {
        flags -= Flags::POISON_GENERATING;
    }
    let lane = |&entry: &u32| match blend.split(entry) {
        _ if entry == POISON => filler,
        (side, lane) => constants[side][lane as usize],
    };
    let constant = site.constant_vector(&Vec::from_iter(blend.mask.iter().map(lane)));
    let variable = if first.variable == second.variable {
        first.variable
    } else if blend.has_poison() && first.is_delicate() && first.is_constant_first {
        return None;
    } else {
        site.shuffle([first.variable, second.variable], blend.mask)
    };
    let [left, right] =
        if first.is_constant_first { [constant, variable] } else { [variable, constant] };
    Some(Change::Replace(site.editor.binary(first.opcode, flags, left, right)))
}

/// `blend (add v, <1, 2>), v` --> `add v, <1, 0>`
pub(super) fn blend_with_own_operand(site: &mut Site) -> Option<Change> {
    let blend = own_blend(site)?;
    (0..2).find_map(|side| {
        let operation = Operation::of(site, blend.sources[side])
            .filter(|it| !it.is_constant_first && it.variable == blend.sources[1 - side])?;
        let mut both = [operation.identity(site)?; 2];
        both[side] = operation;
        blend_operations(site, blend, both)
    })
}

/// `blend (add v, <1, 2>), (add w, <3, 4>)` --> `add (blend v, w), <1, 4>`
pub(super) fn blend_of_operations(site: &mut Site) -> Option<Change> {
    let blend = own_blend(site)?;
    let [first, second] = blend.sources.map(|it| Operation::of(site, it));
    let (first, second) = (first?, second?);
    if first.variable != second.variable && !blend.sources.iter().any(|&it| site.is_private(it)) {
        return None;
    }
    let forms = |it: Operation| [Some(it), it.generalised(site)].into_iter().flatten();
    let mut pairs = forms(first).flat_map(|first| forms(second).map(move |second| [first, second]));
    let both =
        pairs.find(|[a, b]| (a.opcode, a.is_constant_first) == (b.opcode, b.is_constant_first));
    drop(pairs);
    blend_operations(site, blend, both?)
}
