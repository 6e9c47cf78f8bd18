//! Moves bitcasts to where they meet and cancel.

use foldwright_ir::{Flags, NewOp, Opcode, Type, Value};
use foldwright_rewrite::Change;

use super::masks::defined;
use super::site::Site;

/// What the visited bitcast reads, unless it casts to or from an AMX tile.
pub(super) fn own_source(site: &Site) -> Option<Value> {
    site.uncast(site.result()).filter(|_| site.result_type() != Type::X86_AMX)
}

/// `bitcast (bitcast x)` --> `bitcast x`
pub(super) fn merge_bitcasts(site: &mut Site) -> Option<Change> {
    let source =
        site.uncast(site.operands::<1>()[0]).filter(|_| site.result_type() != Type::X86_AMX)?;
    Some(site.set_operand(0, source))
}

/// `bitcast <1 x i64> v to double` --> `bitcast v[0] to double`
pub(super) fn cast_only_lane(site: &mut Site) -> Option<Change> {
    let vector = own_source(site).filter(|&it| site.lanes(it) == Some(1))?;
    let scalar = match site.as_insertion(vector) {
        Some(insertion) => insertion.scalar,
        None if site.is_vector(site.result()) => return None,
        None => site.extract(vector, 0),
    };
    Some(site.become_cast(scalar))
}

/// `bitcast v[1]` --> `(bitcast v)[1]`
pub(super) fn cast_before_extraction(site: &mut Site) -> Option<Change> {
    let (scalar, ty) = (own_source(site).filter(|&it| site.is_private(it))?, site.result_type());
    let [vector, index] = site.operands_of(scalar, Opcode::ExtractElement)?;
    if site.is_vector(site.result()) {
        return (site.lanes(vector) == Some(1)).then(|| site.become_cast(vector));
    }
    let lanes = site.bitcast(vector, site.scope.context.with_scalar(site.ty(vector), ty));
    Some(Change::Replace(site.extract_at(lanes, index)))
}

/// `bitcast (shufflevector (bitcast v), w)` --> `shufflevector v, (bitcast w)`. A reversal of bytes
/// or bits becomes that of an integer, and a run of lanes becomes one wide lane.
pub(super) fn cast_of_shuffle(site: &mut Site) -> Option<Change> {
    let (shuffle, ty) = (site.as_shuffle(own_source(site)?)?, site.result_type());
    let (count, is_private) = (shuffle.lanes(), site.is_private(shuffle.result));
    if !site.is_vector(site.result()) && shuffle.is_unary && count < shuffle.width {
        let start = shuffle.mask[0];
        let is_run = start < shuffle.width && shuffle.mask.iter().copied().eq(start..start + count);
        let is_whole = is_run && start % count == 0 && shuffle.width % count == 0;
        return (is_whole && site.lane_bits(ty).is_some()).then(|| {
            let wide = site.scope.context.vector_type(ty, shuffle.width / count);
            let wide = site.bitcast(shuffle.sources[0], wide);
            Change::Replace(site.extract(wide, start / count))
        });
    }
    if !is_private || count != shuffle.width {
        return None;
    }
    if ty.is_int()
        && count > 1
        && defined(shuffle.mask).all(|(lane, entry)| entry == count - 1 - lane)
    {
        let opcode = match site.scalar_type(shuffle.result).int_width()? {
            8 if count % 2 == 0 && site.scope.module.data_layout.is_legal_integer(8 * count) => {
                Opcode::Bswap
            }
            1 => Opcode::BitReverse,
            _ => return None,
        };
        let bits = site.bitcast(shuffle.sources[0], ty);
        return Some(Change::Replace(site.build(NewOp::new(opcode, &[bits]), ty)));
    }
    let comes_back = |&it: &Value| site.uncast(it).is_some_and(|source| site.ty(source) == ty);
    (site.lanes(site.result()) == Some(count) && shuffle.sources.iter().any(comes_back)).then(
        || {
            let sources = shuffle.sources.map(|it| site.bitcast(it, ty));
            site.become_shuffle(sources, shuffle.mask)
        },
    )
}

/// Whether the value is cast from `ty` for this one use.
fn comes_from(site: &Site, value: Value, ty: Type) -> bool {
    site.is_private(value)
        && site.uncast(value).is_some_and(|it| site.ty(it) == ty && !it.is_constant())
}

/// `bitcast (and (bitcast v), w)` --> `and v, (bitcast w)`, for vectors, and also with a constant
pub(super) fn logic_in_cast_type(site: &mut Site) -> Option<Change> {
    let (logic, ty) = (own_source(site).filter(|&it| site.is_private(it))?, site.result_type());
    let op = site.body().defining_op(logic)?;
    let opcode = site.body().opcode(op);
    if !matches!(opcode, Opcode::And | Opcode::Or | Opcode::Xor)
        || !site.is_vector(logic)
        || !site.is_vector(site.result())
    {
        return None;
    }
    let operands = site.body().leading_operands::<2>(op);
    let is_integer = |ty| site.scope.context.scalar(ty).is_int();
    let inner = if is_integer(ty) {
        let has_constant = site.scope.bitcast_constant(operands[1], ty).is_some();
        (has_constant || operands.iter().any(|&it| comes_from(site, it, ty))).then_some(ty)?
    } else {
        let [left, right] = operands.map(|it| site.uncast(it).filter(|_| site.is_private(it)));
        let types = [site.ty(left?), site.ty(right?)];
        let side = types.iter().position(|&it| is_integer(it))?;
        let keeps_poison = site.least_lanes(types[side]) >= site.least_lanes(site.ty(logic));
        (!is_integer(types[1 - side]) && keeps_poison).then_some(types[side])?
    };
    let [left, right] = operands.map(|it| site.bitcast(it, inner));
    let result = site.editor.binary(opcode, Flags::empty(), left, right);
    Some(site.become_cast(result))
}

/// `bitcast (select c, (bitcast x), y)` --> `select c, x, (bitcast y)`
pub(super) fn select_in_cast_type(site: &mut Site) -> Option<Change> {
    let (chosen, ty) = (own_source(site).filter(|&it| site.is_private(it))?, site.result_type());
    let [condition, arms @ ..] = site.operands_of::<3>(chosen, Opcode::Select)?;
    let is_fit = site.is_vector(chosen) == site.is_vector(site.result())
        && (!site.is_vector(condition)
            || site.least_lanes(ty) == site.least_lanes(site.ty(chosen)));
    (is_fit && arms.iter().any(|&it| comes_from(site, it, ty))).then(|| {
        let [if_true, if_false] = arms.map(|it| site.bitcast(it, ty));
        Change::Replace(site.editor.select(condition, if_true, if_false))
    })
}

/// `and (bitcast v), (bitcast w)` --> `bitcast (and v, w)`
pub(super) fn logic_before_casts(site: &mut Site) -> Option<Change> {
    let [left, right] = site.operands();
    let sources = [site.uncast(left)?, site.uncast(right)?];
    let is_fit =
        site.ty(sources[0]) == site.ty(sources[1]) && site.scalar_type(sources[0]).is_int();
    (is_fit && (site.is_private(left) || site.is_private(right))).then(|| {
        let result = site.editor.binary(site.opcode(), Flags::empty(), sources[0], sources[1]);
        site.become_cast(result)
    })
}
