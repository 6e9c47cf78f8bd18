//! The passes that lower to the `cf` and `llvm` dialects, and their options.

mod arith;
mod blocks;
mod cf;
mod conversion;
mod division;
mod func;
mod index;
mod math;
mod memref;
mod reconcile;
mod scf;
mod strided_metadata;
mod ub;

use self::conversion::{Dialects, Settings, convert_body, convert_module};
use super::{Options, Pass, PassInfo};
use crate::dialects::{Builtin, OpKind};

const MODULE: Option<OpKind> = Some(OpKind::Builtin(Builtin::Module));

pub(super) const SCF_TO_CF: PassInfo = PassInfo {
    names: &["convert-scf-to-cf"],
    summary: "Lower structured control flow to branches",
    anchor: None,
    build: |options| ignore_rollback(options).map(|()| Pass::on_bodies(scf::lower_body)),
};

pub(super) const ARITH_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-arith-to-llvm"],
    summary: "Lower the arith dialect to the llvm dialect",
    anchor: None,
    build: |options| with_index_width(Dialects::ARITH, options).map(on_bodies),
};

pub(super) const INDEX_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-index-to-llvm"],
    summary: "Lower the index dialect to the llvm dialect",
    anchor: None,
    build: |options| with_index_width(Dialects::INDEX, options).map(on_bodies),
};

pub(super) const UB_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-ub-to-llvm"],
    summary: "Lower the ub dialect to the llvm dialect",
    anchor: None,
    build: |options| with_index_width(Dialects::UB, options).map(on_bodies),
};

pub(super) const MATH_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-math-to-llvm"],
    summary: "Lower the math dialect to the llvm dialect's intrinsics",
    anchor: None,
    build: |options| {
        let keeps_log1p = options.flag("approximate-log1p")? == Some(false);
        Ok(on_bodies(Settings { dialects: Dialects::MATH, keeps_log1p, ..Settings::default() }))
    },
};

pub(super) const CF_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-cf-to-llvm"],
    summary: "Lower the cf dialect to the llvm dialect",
    anchor: MODULE,
    build: |options| with_index_width(Dialects::CF, options).map(on_module),
};

pub(super) const FUNC_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-func-to-llvm"],
    summary: "Lower the func dialect to the llvm dialect",
    anchor: MODULE,
    build: |options| {
        Ok(on_module(Settings {
            reads_data_layout: true,
            bare_pointers: options.flag("use-bare-ptr-memref-call-conv")?.unwrap_or(false),
            ..with_index_width(Dialects::FUNC, options)?
        }))
    },
};

pub(super) const EXPAND_METADATA: PassInfo = PassInfo {
    names: &[strided_metadata::NAME],
    summary: "Spell out the offsets, sizes and strides of subviews and reshapes",
    anchor: None,
    build: |_| Ok(Pass::on_bodies(strided_metadata::expand_body)),
};

pub(super) const MEMREF_TO_LLVM: PassInfo = PassInfo {
    names: &["finalize-memref-to-llvm"],
    summary: "Lower the memref dialect to the llvm dialect",
    anchor: MODULE,
    build: |options| {
        Ok(on_module(Settings {
            reads_data_layout: true,
            aligned_alloc: options.flag("use-aligned-alloc")?.unwrap_or(false),
            generic_functions: options.flag("use-generic-functions")?.unwrap_or(false),
            ..with_index_width(Dialects::MEMREF, options)?
        }))
    },
};

pub(super) const ALL_TO_LLVM: PassInfo = PassInfo {
    names: &["convert-to-llvm"],
    summary: "Lower arith, cf, func, index, math, memref and ub to the llvm dialect",
    anchor: MODULE,
    build: |options| {
        ignore_rollback(options)?;
        let dialects = options
            .text("filter-dialects")
            .map_or(Ok(Dialects::all()), |it| named_dialects(&it))?;
        Ok(on_module(Settings { dialects, ..Settings::default() }))
    },
};

pub(super) const RECONCILE_CASTS: PassInfo = PassInfo {
    names: &["reconcile-unrealized-casts"],
    summary: "Remove the conversion casts that cancel each other",
    anchor: None,
    build: |_| Ok(Pass::on_bodies(reconcile::reconcile_body)),
};

fn on_bodies(settings: Settings) -> Pass {
    Pass::on_bodies(move |body, scope| convert_body(body, scope, settings))
}

fn on_module(settings: Settings) -> Pass {
    Pass::on_module(move |module, root, _| convert_module(module, root, settings))
}

fn with_index_width(dialects: Dialects, options: &mut Options) -> Result<Settings, String> {
    let index_width =
        options.number::<u16>("index-bitwidth")?.filter(|&width| width > 0).map(u32::from);
    Ok(Settings { dialects, index_width, ..Settings::default() })
}

/// No lowering here ever rolls back, so both values of the option give the same result.
fn ignore_rollback(options: &mut Options) -> Result<(), String> {
    options.flag("allow-pattern-rollback").map(drop)
}

fn named_dialects(names: &str) -> Result<Dialects, String> {
    let named = |name: &str| {
        Dialects::from_name(&name.to_uppercase())
            .ok_or_else(|| format!("no lowering of the dialect '{name}' to llvm is known"))
    };
    names.split(',').map(named).collect()
}
