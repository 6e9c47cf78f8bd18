//! Values as lists of lanes, and as bytes.

use foldwright_ir::{Type, TypeKind};
use foldwright_llvm::Scope;

use super::pointer::{Byte, PROVENANCE_BITS, Pointer};
use super::run::Run;
use super::{Modelled, unmodelled};
use crate::semantics::Lane;
use crate::smt::{Sort, Term};

const MOST_LANES: usize = 1024;
const WIDEST_INTEGER: u32 = 1024;

/// A value: the lanes of its scalars and vectors, in order.
pub(super) type Lanes<'t> = Vec<Lane<'t>>;

/// A scalar or a vector within a value.
pub(super) struct Piece {
    pub path: Vec<u32>,
    pub offset: u64,
    pub scalar: Type,
    pub lanes: usize,
}

pub(super) fn pieces(scope: Scope<'_>, ty: Type) -> Modelled<Vec<Piece>> {
    let leaves = match ty {
        Type::VOID => Vec::new(),
        _ if !scope.context.is_aggregate(ty) => vec![(Vec::new(), 0, ty)],
        _ => match scope.leaves_of(ty) {
            Some(leaves) => leaves.iter().map(|it| (it.path.to_vec(), it.offset, it.ty)).collect(),
            None => return unmodelled("an aggregate of this size"),
        },
    };
    let layout = &scope.module.data_layout;
    let piece = |(path, offset, ty)| {
        let lanes = match scope.context.kind(ty) {
            TypeKind::Vector { scalable: true, .. } => return unmodelled("a scalable vector"),
            TypeKind::Vector { lanes, .. } => lanes as usize,
            _ => 1,
        };
        let scalar = scope.context.scalar(ty);
        match scope.context.kind(scalar) {
            TypeKind::Int(..=WIDEST_INTEGER) | TypeKind::Float(_) => {}
            TypeKind::Pointer(0) if layout.index_bits(0) == layout.pointer_bits(0) => {}
            TypeKind::Pointer(_) => return unmodelled("a pointer of this address space"),
            _ => return unmodelled("a value of this type"),
        }
        Ok(Piece { path, offset, scalar, lanes })
    };
    let pieces: Vec<Piece> = leaves.into_iter().map(piece).collect::<Modelled<_>>()?;
    if pieces.iter().map(|it| it.lanes).sum::<usize>() > MOST_LANES {
        return unmodelled(format!("a value of more than {MOST_LANES} lanes"));
    }
    Ok(pieces)
}

/// The scalar type of each lane.
pub(super) fn lane_types(scope: Scope<'_>, ty: Type) -> Modelled<Vec<Type>> {
    Ok(pieces(scope, ty)?.iter().flat_map(|it| vec![it.scalar; it.lanes]).collect())
}

pub(super) fn lane_width(scalar: Type, pointer_bits: u32) -> u32 {
    let float = || scalar.float_kind().map(|kind| kind.bits());
    scalar.int_width().or_else(float).unwrap_or(pointer_bits + PROVENANCE_BITS)
}

/// `yes` where `condition` holds, and `no` elsewhere.
pub(super) fn choose_lane<'t>(condition: Term<'t>, yes: Lane<'t>, no: Lane<'t>) -> Lane<'t> {
    Lane {
        bits: condition.choose(yes.bits, no.bits),
        poison: condition.choose(yes.poison, no.poison),
    }
}

/// The value of the case whose condition holds, or that of the last.
pub(super) fn merge<'t>(cases: Vec<(Term<'t>, Lanes<'t>)>) -> Option<Lanes<'t>> {
    let merged = cases.into_iter().rev().reduce(|(_, otherwise), (condition, lanes)| {
        let both = lanes.into_iter().zip(otherwise);
        (condition, both.map(|(yes, no)| choose_lane(condition, yes, no)).collect())
    });
    merged.map(|it| it.1)
}

/// The same bits, lowest first, in lanes of `width`. Poison spreads to each lane that it touches.
fn regroup<'t>(lanes: &[Lane<'t>], width: u32) -> Lanes<'t> {
    let (mut groups, mut open): (Lanes<'t>, Option<Lane<'t>>) = (Vec::new(), None);
    for lane in lanes {
        let mut done = 0;
        while done < lane.bits.width() {
            let room = width - open.map_or(0, |it| it.bits.width());
            let bits = lane.bits.extract(done, room.min(lane.bits.width() - done));
            done += bits.width();
            let part = Lane { bits, ..*lane };
            let grown = open.take().map_or(part, |low| Lane {
                bits: bits.concat(low.bits),
                poison: low.poison | part.poison,
            });
            if grown.bits.width() == width {
                groups.push(grown);
            } else {
                open = Some(grown);
            }
        }
    }
    groups
}

impl<'t> Run<'_, 't, '_> {
    /// Turns lanes or bytes in the order of their addresses into lowest first, or back.
    fn by_significance<T>(&self, mut items: Vec<T>) -> Vec<T> {
        if self.scope.module.data_layout.is_big_endian() {
            items.reverse();
        }
        items
    }

    /// What a `bitcast` to lanes of `width` gives.
    pub(super) fn recast(&self, lanes: Lanes<'t>, width: u32) -> Lanes<'t> {
        self.by_significance(regroup(&self.by_significance(lanes), width))
    }

    /// The bits that fill up the last byte of a value such as an `i4`. Only the target knows them.
    fn padding(&self, bits: u32) -> Option<Term<'t>> {
        let spare = bits.next_multiple_of(8) - bits;
        (spare > 0).then(|| self.world.unknown("padding", &[], Sort::Bits(spare)))
    }

    pub(super) fn undef_byte(&mut self) -> Byte<'t> {
        Byte::plain(self.new_undef(8, None), self.terms.truth(false))
    }

    /// What a store of these lanes writes.
    pub(super) fn bytes_of(&mut self, lanes: &[Lane<'t>], ty: Type) -> Modelled<Vec<Byte<'t>>> {
        let (mut bytes, mut rest) = (Vec::new(), lanes);
        for piece in pieces(self.scope, ty)? {
            let (own, later) = rest.split_at(piece.lanes);
            rest = later;
            bytes.resize_with(piece.offset as usize, || self.undef_byte());
            if piece.scalar.is_pointer() {
                for lane in own {
                    let pointer = Pointer::of(lane.bits);
                    let parts = self.recast(vec![Lane { bits: pointer.address, ..*lane }], 8);
                    let provenance = pointer.provenance();
                    let byte = |it: Lane<'t>| Byte { data: it.bits, poison: it.poison, provenance };
                    bytes.extend(parts.into_iter().map(byte));
                }
            } else {
                let mut bits = self.by_significance(own.to_vec());
                bits.extend(
                    self.padding(own.len() as u32 * own[0].bits.width()).map(Lane::defined),
                );
                let parts = self.by_significance(regroup(&bits, 8));
                bytes.extend(parts.iter().map(|it| Byte::plain(it.bits, it.poison)));
            }
        }
        bytes.resize_with(self.stored_size(ty)? as usize, || self.undef_byte());
        Ok(bytes)
    }

    /// Whether a store of `ty` leaves some bits to the target. Those of an `i1` are well known.
    pub(super) fn has_spare_bits(&self, ty: Type) -> Modelled<bool> {
        let width = |it: Type| {
            if it.is_pointer() { self.world.pointer_bits } else { self.world.width_of(it) }
        };
        let bits: u64 =
            lane_types(self.scope, ty)?.into_iter().map(|it| u64::from(width(it))).sum();
        Ok(ty != Type::I1 && bits != 8 * self.stored_size(ty)?)
    }

    pub(super) fn stored_size(&self, ty: Type) -> Modelled<u64> {
        pieces(self.scope, ty)?;
        match self.scope.module.store_size(ty) {
            Some(size @ ..=0x2000) => Ok(size),
            _ => unmodelled("an access of this size"),
        }
    }

    /// What a load of these bytes gives.
    pub(super) fn lanes_of(&mut self, bytes: &[Byte<'t>], ty: Type) -> Modelled<Lanes<'t>> {
        let mut lanes = Vec::new();
        for piece in pieces(self.scope, ty)? {
            let bytes = &bytes[piece.offset as usize..];
            if piece.scalar.is_pointer() {
                let each = bytes.chunks(self.world.pointer_bits as usize / 8).take(piece.lanes);
                lanes.extend(each.map(|it| self.pointer_in(it)));
            } else {
                lanes.extend(self.numbers_in(
                    bytes,
                    self.world.width_of(piece.scalar),
                    piece.lanes,
                ));
            }
        }
        Ok(lanes)
    }

    fn data_of(&self, bytes: &[Byte<'t>]) -> Lanes<'t> {
        self.by_significance(
            bytes.iter().map(|it| Lane { bits: it.data, poison: it.poison }).collect(),
        )
    }

    fn numbers_in(&mut self, bytes: &[Byte<'t>], width: u32, count: usize) -> Lanes<'t> {
        let bits = width * count as u32;
        let bytes = &bytes[..bits.div_ceil(8) as usize];
        let is_punned =
            self.terms.any(bytes.iter().map(|it| !it.poison & !it.provenance.is_zero()));
        self.note_pun(is_punned);
        let data = self.data_of(bytes);
        let is_foreign = self.padding(bits).map_or(self.terms.truth(false), |padding| {
            data[data.len() - 1].bits.extract(bits % 8, padding.width()).differs(padding)
        });
        let poison = self.perhaps(is_foreign, "the spare bits of a stored value");
        let lanes = regroup(&data, width).into_iter().take(count);
        self.by_significance(lanes.map(|it| it.poisoned_if(poison)).collect())
    }

    fn note_pun(&mut self, condition: Term<'t>) {
        self.doubt(condition, "reading a pointer as a number, or a number as a pointer");
        self.has_punned |= self.here() & condition;
    }

    fn pointer_in(&mut self, bytes: &[Byte<'t>]) -> Lane<'t> {
        let Lane { bits: address, poison } =
            regroup(&self.data_of(bytes), self.world.pointer_bits)[0];
        let provenance = bytes[0].provenance;
        let is_whole = self.terms.all(bytes.iter().map(|it| it.provenance.equals(provenance)));
        let stored = Pointer::with_provenance(provenance, address);
        let is_pointer = is_whole & stored.object.is_zero().equals(address.is_zero());
        self.note_pun(!poison & !is_pointer);
        let wild = self.pointer_from_integer(address);
        let kept = is_whole & !stored.object.is_zero() & !address.is_zero();
        let provenance = kept.choose(provenance, wild.provenance());
        Lane { bits: provenance.concat(address), poison }
    }
}
