//! Rewrites the share that one new slot has in a `memset`, a `memcpy` or a `memmove`.

use foldwright_ir::{Access, Alignment, Flags, Op, Opcode, Type, Use, Value};

use super::parts::repeat_byte;
use super::rewrite::Piece;
use super::storage::integer_of;
use crate::edit::{Builder, convert, is_convertible};

/// Fills a piece as `memset` does.
pub(super) fn fill(builder: &mut Builder<'_>, memset: Op, piece: &Piece<'_>) {
    let [target, byte] = builder.body.leading_operands(memset);
    let types = piece.bulk_type(builder.scope).zip(integer_of(piece.bytes));
    let Some((ty, bits)) = types.filter(|&(ty, bits)| is_convertible(builder.scope, bits, ty))
    else {
        let target = piece.address(builder, builder.body.ty(target));
        return shorten(builder, memset, piece, [(target, Some(piece.alignment())), (byte, None)]);
    };
    let context = builder.scope.context;
    let value = if context.is_zero(byte) {
        context.zero(ty)
    } else {
        let repeated = repeat_byte(builder, byte, bits);
        convert(builder, repeated, ty)
    };
    write(builder, Use { user: memset, index: 0 }, piece, value);
}

/// Copies a piece to or from the other end of the copy that has its slot at `place`.
pub(super) fn copy(builder: &mut Builder<'_>, place: Use, piece: &Piece<'_>) {
    let (scope, copy) = (builder.scope, place.user);
    let other_place = Use { user: copy, index: 1 - place.index };
    let other = builder.body.operand(copy, other_place.index);
    let other = builder.offset_pointer(other, piece.skipped as i64, Flags::WITHIN_OBJECT);
    let alignment = scope.argument_alignment(builder.body, other_place).at_offset(piece.skipped);
    let Some(ty) = piece.bulk_type(builder.scope) else {
        let own = piece.address(builder, builder.body.ty(builder.body.operand(copy, place.index)));
        let mut ends = [(own, Some(piece.alignment())), (other, Some(alignment))];
        ends.swap(0, place.index);
        return shorten(builder, copy, piece, ends);
    };
    let far_end =
        Access { volatile: scope.is_volatile(builder.body, copy), ..Access::plain(alignment) };
    let access = if place.index == 0 {
        let load = builder.load(ty, other, far_end);
        write(builder, place, piece, builder.body.result(load));
        load
    } else {
        let value = read(builder, place, piece, ty);
        builder.store(value, other, far_end)
    };
    scope.annotate_share(builder.body, copy, access, piece.skipped, piece.bytes);
}

/// The address and the manner of the access to a piece, if the call that has it at `place` is
/// volatile. What that means depends on the address space, so it is kept.
fn volatile_access(
    builder: &mut Builder<'_>,
    place: Use,
    piece: &Piece<'_>,
) -> Option<(Value, Access)> {
    builder.scope.is_volatile(builder.body, place.user).then(|| {
        let address =
            piece.address(builder, builder.body.ty(builder.body.operand(place.user, place.index)));
        (address, Access { volatile: true, ..Access::plain(piece.alignment()) })
    })
}

fn read(builder: &mut Builder<'_>, place: Use, piece: &Piece<'_>, ty: Type) -> Value {
    let Some((address, access)) = volatile_access(builder, place, piece) else {
        return piece.read(builder, place.user, ty);
    };
    let load = builder.load(ty, address, access);
    piece.annotate(builder, place.user, load);
    builder.body.result(load)
}

fn write(builder: &mut Builder<'_>, place: Use, piece: &Piece<'_>, value: Value) {
    let Some((address, access)) = volatile_access(builder, place, piece) else {
        return piece.write(builder, place.user, value);
    };
    let store = builder.store(value, address, access);
    piece.annotate(builder, place.user, store);
}

/// Does what `model` does, for the length of a piece and with other leading operands.
fn shorten(
    builder: &mut Builder<'_>,
    model: Op,
    piece: &Piece<'_>,
    leading: [(Value, Option<Alignment>); 2],
) {
    let scope = builder.scope;
    let length =
        scope.context.int_of(builder.body.ty(builder.body.operand(model, 2)), piece.bytes as i64);
    // The other end is never in the same slot, so the two cannot overlap.
    let opcode =
        if builder.body.opcode(model) == Opcode::MemSet { Opcode::MemSet } else { Opcode::MemCpy };
    let operands = [leading[0].0, leading[1].0, length, builder.body.operand(model, 3)];
    let call = builder.intrinsic(opcode, &operands, Type::VOID);
    for (index, (_, alignment)) in leading.into_iter().enumerate() {
        if let Some(alignment) = alignment {
            scope.set_argument_alignment(builder.body, Use { user: call, index }, alignment);
        }
    }
    scope.annotate_share(builder.body, model, call, piece.skipped, piece.bytes);
}
