//! Does lane-wise work before a shuffle and not after, so that shuffles meet and cancel.

use foldwright_ir::{Flags, Opcode, Value};
use foldwright_rewrite::Change;

use super::masks::{Shuffle, defined, splat_entry};
use super::site::{MOST_LANES, Site};
use crate::edit::Builder;

/// `add (concat a, b), (concat c, d)` --> `concat (add a, c), (add b, d)`
pub(super) fn operate_on_halves(site: &mut Site) -> Option<Change> {
    let concatenation =
        |it| site.as_shuffle(it).filter(|it| it.is_concatenation() && site.is_private(it.result));
    let [left, right] = site.operands();
    let (left, right) = (concatenation(left)?, concatenation(right)?);
    (left.mask == right.mask).then(|| {
        let halves =
            [0, 1].map(|side| site.rebuild(site.op, &[left.sources[side], right.sources[side]]));
        site.become_shuffle(halves, left.mask)
    })
}

/// Whether some instruction among `inputs` goes when the visited one does.
fn frees_one(site: &Site, inputs: &[Value]) -> bool {
    let body = site.body();
    inputs
        .iter()
        .any(|&it| body.use_count(it) == inputs.iter().filter(|&&other| other == it).count())
}

/// `add (reverse v), (reverse w)` --> `reverse (add v, w)`; an operand may also be a splat.
pub(super) fn operate_before_reversal(site: &mut Site) -> Option<Change> {
    let unreversed = |value| Some(site.arguments_of(value, "vector.reverse")?[0]);
    let inputs = site.body().inputs(site.op);
    let reversed = Vec::from_iter(inputs.iter().copied().filter(|&it| unreversed(it).is_some()));
    if !frees_one(site, &reversed) || site.opcode().is_cast() || site.opcode() == Opcode::Freeze {
        return None;
    }
    let source =
        |&it: &Value| unreversed(it).or((!site.is_vector(it) || site.is_splat(it)).then_some(it));
    let sources: Vec<Value> = inputs.iter().map(source).collect::<Option<_>>()?;
    let (result, ty) = (site.rebuild(site.op, &sources), site.result_type());
    let mut builder = Builder::before(site.scope, site.editor.body, site.op);
    let reversal = builder.named_intrinsic(Opcode::Call, "llvm.vector.reverse", &[result], ty);
    Some(Change::Replace(site.body().result(reversal)))
}

/// The constant that the shuffle would make into `constant`, if there is one.
fn unshuffled(site: &Site, constant: Value, shuffle: Shuffle<'_>) -> Option<Value> {
    let (context, scalar) = (site.scope.context, site.scalar_type(constant));
    let ty = context.with_scalar(site.ty(shuffle.sources[0]), scalar);
    if shuffle.is_scalable {
        return Some(context.splat(ty, site.scope.module.splat_lane(constant)?));
    }
    let lanes = site.scope.elements_of(constant)?;
    if site.opcode().is_comparison() {
        let mut used = defined(shuffle.mask)
            .map(|it| lanes[it.0 as usize])
            .filter(|&it| !context.is_poison(it));
        let only = used.next().filter(|&first| used.all(|it| it == first))?;
        return splat_entry(shuffle.mask).map(|_| context.splat(ty, only));
    }
    let mut sources = vec![None; shuffle.width as usize];
    for (lane, entry) in defined(shuffle.mask) {
        let wanted = lanes[lane as usize];
        let place = sources.get_mut(entry as usize).filter(|_| lane < shuffle.width)?;
        if !context.is_poison(wanted) && *place.get_or_insert(wanted) != wanted {
            return None;
        }
    }
    let filler = if site.opcode().is_division() {
        context.int_of(scalar, 1)
    } else {
        context.poison(scalar)
    };
    let lanes = Vec::from_iter(sources.into_iter().map(|it| it.unwrap_or(filler)));
    (shuffle.width <= shuffle.lanes()).then(|| site.constant_vector(&lanes))
}

/// Whether the visited cast is as cheap before the shuffle as after.
fn may_cast_first(site: &Site, shuffle: Shuffle<'_>) -> bool {
    let (from, to) = (site.ty(shuffle.sources[0]), site.result_type());
    let is_narrowed_splat = site.opcode() == Opcode::Trunc && site.is_splat(shuffle.result);
    from == site.ty(shuffle.result)
        && site.least_lanes(from) == site.least_lanes(to)
        && (is_narrowed_splat
            || site.lane_bits(from).is_some() && site.lane_bits(from) == site.lane_bits(to))
}

/// `add (shuffle v, M), (shuffle w, M)` --> `shuffle (add v, w), M`; an operand may also be constant.
pub(super) fn operate_before_shuffle(site: &mut Site) -> Option<Change> {
    let (opcode, inputs) = (site.opcode(), site.body().inputs(site.op));
    let unary = |value| site.as_any_shuffle(value).filter(|it| it.is_unary);
    let shuffle = inputs.iter().find_map(|&it| unary(it))?;
    // The lanes that the shuffle drops are now computed, and those that it makes poison must be so.
    if matches!(opcode, Opcode::Select | Opcode::Freeze)
        || !site.scope.is_speculatable(site.body(), site.op) && !opcode.is_total()
        || opcode.is_cast() && !may_cast_first(site, shuffle)
    {
        return None;
    }
    let source = |&input: &Value| match unary(input) {
        Some(own) => {
            let lanes = |it: Shuffle<'_>| site.least_lanes(site.ty(it.sources[0]));
            (own.mask == shuffle.mask && lanes(own) == lanes(shuffle)).then_some(own.sources[0])
        }
        None if site.is_vector(input) => unshuffled(site, input, shuffle),
        None => Some(input),
    };
    let sources: Vec<Value> = inputs.iter().map(source).collect::<Option<_>>()?;
    let shuffled = Vec::from_iter(inputs.iter().copied().filter(|&it| unary(it).is_some()));
    if !frees_one(site, &shuffled) {
        return None;
    }
    let result = site.rebuild(site.op, &sources);
    Some(site.become_permutation(result, shuffle.mask))
}

/// `add (splat v), (add w, (splat u))` --> `add (splat (add v, u)), w`
pub(super) fn gather_splats(site: &mut Site) -> Option<Change> {
    let ([first, second], body) = (site.operands(), site.body());
    let (splat, inner) =
        [[first, second], [second, first]].into_iter().find_map(|[splat, rest]| {
            let splat =
                site.as_any_shuffle(splat).filter(|it| it.is_unary && site.is_private(splat))?;
            Some((splat, body.defined_by(rest, site.opcode()).filter(|_| site.is_private(rest))?))
        })?;
    let (entry, flags) = (splat_entry(splat.mask)?, body.flags(site.op) & body.flags(inner));
    let is_float = site.scalar_type(first).is_float();
    if site.ty(splat.sources[0]) != site.ty(first)
        || is_float && !flags.contains(Flags::REASSOC | Flags::NSZ)
    {
        return None;
    }
    let is_alike =
        |it| site.is_splat(it) && site.as_any_shuffle(it).is_none_or(|it| it.mask[0] == entry);
    let mut operands = body.leading_operands::<2>(inner);
    let side = operands.iter().position(|&it| is_alike(it))?;
    operands.swap(0, side);
    let flags = flags & Flags::LICENCES;
    let joined = site.rebuild_with(site.op, &[splat.sources[0], operands[0]], flags);
    let spread =
        site.shuffle_to([joined, splat.sources[1]], &vec![entry; splat.mask.len()], site.ty(first));
    Some(Change::Replace(site.rebuild_with(site.op, &[spread, operands[1]], flags)))
}

/// `getelementptr (splat p), (splat i)` --> `splat (getelementptr p, i)`; any splat becomes a scalar.
pub(super) fn address_of_splats(site: &mut Site) -> Option<Change> {
    let (old, ty) = (site.body().operands(site.op), site.result_type());
    let new = Vec::from_iter(old.iter().map(|&it| site.splat_scalar(it).unwrap_or(it)));
    if new == old || site.least_lanes(ty)? > MOST_LANES {
        return None;
    }
    let address = site.rebuild(site.op, &new);
    Some(Change::Replace(if site.is_vector(address) { address } else { site.splat(address, ty) }))
}
