//! MLIR's vocabulary over the shared store: types, attributes, locations, operations and modules.

mod attributes;
mod build;
mod clone;
mod context;
mod dense;
mod location;
mod module;
mod op_ref;
mod references;
mod signature;
mod symbols;
mod types;

pub use attributes::{Attr, AttrData, Entries, Foreign, NamedAttr};
pub use build::{Builder, Draft};
pub use clone::{Mapping, clone_op, clone_region, move_ops};
pub use context::MlirContext;
pub use dense::{Dense, Scalar};
pub use location::{LocationData, Message, Place, Report};
pub use module::{Module, Nested, Resource, ResourceSection};
pub use op_ref::OpRef;
pub use references::References;
pub(crate) use signature::{Signature, SignatureMap};
pub use symbols::{Declaration, Symbols};
pub use types::{DYNAMIC, MemRef, Shape, Strides, TypeData, Types};
