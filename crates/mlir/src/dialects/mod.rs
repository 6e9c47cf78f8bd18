//! The dialects that have a table, each in a folder of its own; see [`crate::definition`].

pub mod affine;
pub mod arith;
pub mod builtin;
pub mod cf;
pub mod func;
pub mod index;
mod kind;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod scf;
pub mod ub;

pub use self::affine::Affine;
pub use self::arith::Arith;
pub use self::builtin::Builtin;
pub use self::cf::Cf;
pub use self::func::Func;
pub use self::index::Index;
pub(crate) use self::kind::operations;
pub use self::llvm::Llvm;
pub use self::math::Math;
pub use self::memref::MemRefOp;
pub use self::scf::Scf;
pub use self::ub::Ub;
use crate::model::{Attr, MlirContext};

kind::dialects! {
    Affine,
    Arith,

    Builtin,
    Cf,
    Func,
    Index,
    Llvm,
    Math,
    MemRefOp,
    Scf,
    Ub,
}

/// The dialects of `mlir-opt`, which may be named without `--allow-unregistered-dialect`.
const REGISTERED: &str = "acc affine amdgpu amx arith arm_neon arm_sme arm_sve async bufferization \
    builtin cf complex dlti emitc func gpu index irdl linalg llvm math memref ml_program mpi nvgpu \
    nvvm omp pdl pdl_interp ptr quant rocdl scf shape shard smt sparse_tensor spirv tensor test tosa \
    transform ub vector wasmssa x86vector xegpu xevm";

/// Whether `mlir-opt` has this dialect.
pub(crate) fn is_registered(dialect: &[u8]) -> bool {
    REGISTERED.split(' ').any(|name| name.as_bytes() == dialect)
}

/// Whether all of this dialect is known here, so that any other name in it is an error.
pub(crate) fn is_complete(dialect: &[u8]) -> bool {
    dialect != b"llvm" && OpKind::DIALECTS.iter().any(|name| name.as_bytes() == dialect)
}

/// The one spelling of a dialect's attribute, unless the dialect is known to have no such one.
pub(crate) fn canonical_attribute(
    context: &MlirContext,
    dialect: &[u8],
    attr: Attr,
) -> Option<Attr> {
    match dialect {
        b"arith" => [&arith::OVERFLOW, &arith::FAST_MATH]
            .into_iter()
            .find_map(|spelling| Some(spelling.attr(context, spelling.flags(context, attr)?))),
        b"ub" => Some(attr).filter(|&attr| attr == ub::poison_attr(context)),
        _ => Some(attr).filter(|_| dialect == b"index" || !is_complete(dialect)),
    }
}
