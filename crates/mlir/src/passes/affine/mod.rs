//! The passes of the `affine` dialect.

mod lower;
mod raise;
mod simplify;

use super::{Pass, PassInfo};
use crate::dialects::{Func, OpKind};

pub(super) const LOWER: PassInfo = PassInfo {
    names: &["lower-affine"],
    summary: "Lower affine operations to arith, scf and memref",
    anchor: None,
    build: |_| Ok(Pass::on_bodies(lower::lower_affine)),
};

pub(super) const RAISE: PassInfo = PassInfo {
    names: &["affine-raise-from-memref"],
    summary: "Turn memref loads and stores with affine indices into affine accesses",
    anchor: Some(OpKind::Func(Func::Func)),
    build: |_| {
        Ok(Pass::on_bodies(|body, scope| {
            raise::raise_accesses(scope.context, body);
            Ok(())
        }))
    },
};

pub(super) const SIMPLIFY: PassInfo = PassInfo {
    names: &[simplify::NAME],
    summary: "Simplify affine maps and integer sets",
    anchor: Some(OpKind::Func(Func::Func)),
    build: |_| {
        Ok(Pass::on_bodies(|body, scope| {
            simplify::simplify_structures(body, scope);
            Ok(())
        }))
    },
};
