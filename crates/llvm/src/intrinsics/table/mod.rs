//! Every intrinsic that belongs to no one target.
//!
//! Signatures are in the notation that [`super::signature`] describes.

mod arithmetic;
mod machine;
mod memory;
mod runtime;
mod vector;

/// Intrinsics whose names start alike and whose declarations have the same function attributes.
pub(super) struct Family {
    /// What stands between `llvm.` and each member's name.
    pub prefix: &'static str,
    pub attributes: &'static str,
    /// Space-separated names, and the signature that they share.
    pub members: &'static [(&'static str, &'static str)],
}

pub(super) const TOPICS: [&[Family]; 5] = [
    arithmetic::FAMILIES,
    machine::FAMILIES,
    memory::FAMILIES,
    runtime::FAMILIES,
    vector::FAMILIES,
];

const ORDINARY: &str = "nocallback nofree nosync nounwind willreturn";
const SPECULATABLE: &str = "nocallback nofree nosync nounwind speculatable willreturn memory(none)";
const PURE: &str = "nocallback nofree nosync nounwind willreturn memory(none)";
const NEVER_POISON: &str =
    "nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)";
const READS_ARGUMENTS: &str = "nocallback nofree nosync nounwind willreturn memory(argmem: read)";
const WRITES_ARGUMENTS: &str = "nocallback nofree nosync nounwind willreturn memory(argmem: write)";
const UPDATES_ARGUMENTS: &str =
    "nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)";
const HIDDEN_STATE: &str =
    "nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: readwrite)";
