//! What attributes and metadata say of one value.

use foldwright_ir::{Body, Op, Type};
use foldwright_llvm::Scope;
use foldwright_llvm::module::{AttachmentKind, Attribute, AttributeKind, AttributeSet};
use foldwright_num::Int;

use super::encoding::{Lanes, lane_types};
use super::pointer::Pointer;
use super::run::Run;
use super::{Modelled, unmodelled};
use crate::semantics::{Lane, in_classes};
use crate::smt::{Format, Term};

#[derive(Default)]
pub(super) struct Promises {
    pub is_non_null: bool,
    pub alignment: u64,
    /// The value is in one range of each list.
    ranges: Vec<Vec<(Int, Int)>>,
    excluded_classes: u64,
    pub is_well_defined: bool,
    pub dereferenceable: u64,
    dereferenceable_or_null: u64,
}

impl Promises {
    pub fn of(sets: &[&AttributeSet]) -> Self {
        let has = |kind| sets.iter().any(|set| set.has(kind));
        let numbers = |kind| sets.iter().filter_map(move |set| set.number(kind));
        let most = |kind| numbers(kind).max().unwrap_or(0);
        let range = |set: &&AttributeSet| match set.get(AttributeKind::Range)? {
            Attribute::Range(low, high) => Some(vec![(low.clone(), high.clone())]),
            _ => None,
        };
        Self {
            is_non_null: has(AttributeKind::NonNull),
            // With `byval` it is the alignment of the copy.
            alignment: if has(AttributeKind::ByVal) { 0 } else { most(AttributeKind::Align) },
            ranges: sets.iter().filter_map(range).collect(),
            excluded_classes: numbers(AttributeKind::NoFpClass).fold(0, |all, it| all | it),
            is_well_defined: has(AttributeKind::NoUndef),
            dereferenceable: most(AttributeKind::Dereferenceable),
            dereferenceable_or_null: most(AttributeKind::DereferenceableOrNull),
        }
    }

    pub fn with_metadata(mut self, scope: Scope<'_>, body: &Body, op: Op) -> Self {
        let module = scope.module;
        for attachment in module.attached(body.attachments(op)) {
            let fields = module.metadata.fields(attachment.node).iter();
            let numbers: Vec<&Int> = fields.filter_map(|&it| module.metadata_int(it)).collect();
            let first = numbers.first().map_or(0, |it| it.low_u64());
            match attachment.kind {
                AttachmentKind::NonNull => self.is_non_null = true,
                AttachmentKind::NoUndef => self.is_well_defined = true,
                AttachmentKind::Align => self.alignment = self.alignment.max(first),
                AttachmentKind::Dereferenceable => self.dereferenceable = first,
                AttachmentKind::DereferenceableOrNull => self.dereferenceable_or_null = first,
                AttachmentKind::Range => {
                    let pairs = numbers.as_chunks().0.iter();
                    self.ranges
                        .push(pairs.map(|&[low, high]| (low.clone(), high.clone())).collect());
                }
                _ => {}
            }
        }
        self
    }
}

impl<'t> Run<'_, 't, '_> {
    /// The value, with poison or undefined behaviour where it breaks a promise.
    pub(super) fn hold_to(
        &mut self,
        promises: &Promises,
        mut lanes: Lanes<'t>,
        ty: Type,
    ) -> Modelled<Lanes<'t>> {
        for (lane, scalar) in lanes.iter_mut().zip(lane_types(self.scope, ty)?) {
            *lane = lane.poisoned_if(self.is_ruled_out(promises, lane.bits, scalar)?);
        }
        let sizes = [promises.dereferenceable, promises.dereferenceable_or_null];
        if promises.is_well_defined || sizes != [0, 0] {
            lanes = self.well_defined(&lanes);
        }
        for (size, allows_null) in sizes.into_iter().zip([false, true]).filter(|it| it.0 > 0) {
            for &Lane { bits, .. } in &lanes {
                let pointer = Pointer::of(bits);
                let is_good =
                    self.is_within(pointer, self.world.size(size)) & self.is_alive(pointer.object);
                self.undefined_if(
                    !(is_good | self.terms.truth(allows_null) & pointer.address.is_zero()),
                );
                self.doubt(pointer.is_wild(), "the object that an integer points to");
            }
        }
        Ok(lanes)
    }

    fn is_ruled_out(
        &mut self,
        promises: &Promises,
        bits: Term<'t>,
        ty: Type,
    ) -> Modelled<Term<'t>> {
        let terms = self.terms;
        if ty.is_pointer() {
            let pointer = Pointer::of(bits);
            let is_null = terms.truth(promises.is_non_null) & pointer.address.is_zero();
            return Ok(is_null | self.is_misaligned(pointer, promises.alignment.max(1)));
        }
        if let Some(kind) = ty.float_kind().filter(|_| promises.excluded_classes != 0) {
            let Some(format) = Format::of(kind) else { return unmodelled("a float of this type") };
            return Ok(in_classes(
                bits,
                format,
                terms.number(10, promises.excluded_classes as i64),
            ));
        }
        let is_in = |(low, high): &(Int, Int)| {
            (bits - terms.constant(low.clone())).ult(terms.constant(high - low))
        };
        Ok(!terms.all(promises.ranges.iter().map(|list| terms.any(list.iter().map(is_in)))))
    }

    pub(super) fn note_unread_metadata(&mut self, op: Op) {
        use AttachmentKind::{
            AliasScope, Callees, Captures, FpMath, InvariantGroup, InvariantLoad, NoAlias,
            NoAliasAddrSpace, NoFree, Tbaa, TbaaStruct,
        };
        for attachment in self.scope.module.attached(self.body.attachments(op)) {
            if let Tbaa | TbaaStruct | AliasScope | NoAlias | NoAliasAddrSpace | InvariantLoad
            | InvariantGroup | Callees | FpMath | NoFree | Captures = attachment.kind
            {
                let name = String::from_utf8_lossy(attachment.kind.name(self.scope.context));
                self.unread_promise(format!("!{name} metadata"));
            }
        }
    }
}
