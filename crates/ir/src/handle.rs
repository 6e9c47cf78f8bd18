//! Handles to items that live in a table elsewhere.
//!
//! Their numbers differ between runs, so they have no order and no display.

/// Declares a `Copy` handle over a table index, whose `Option` takes no more room.
#[macro_export]
macro_rules! handle {
    ($(#[$doc:meta])* $visibility:vis $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        $visibility struct $name(std::num::NonZeroU32);

        impl $name {
            /// The handle for a table index.
            #[inline]
            pub const fn new(index: u32) -> Self {
                Self(std::num::NonZeroU32::MIN.saturating_add(index))
            }

            /// The table index. Use it to look things up, never to order them.
            #[inline]
            pub const fn index(self) -> u32 {
                self.0.get() - 1
            }
        }
    };
}

handle!(
    /// An interned byte string; see [`Context::symbol`](crate::Context::symbol).
    pub Symbol
);
handle!(
    /// An interned list of numbers; see [`Context::index_list`](crate::Context::index_list).
    pub IndexList
);
handle!(
    /// A function, variable, alias or ifunc of an LLVM module.
    pub GlobalId
);
handle!(
    /// A string, constant or node of an LLVM module's metadata.
    pub MetadataId
);
handle!(
    /// The attributes of an LLVM function or call, with those of its result and parameters.
    pub AttributeList
);
handle!(
    /// An operation's place in the source program: a `DILocation`, or an MLIR location.
    pub Location
);
handle!(
    /// What a pass may drop from an operation: LLVM's metadata, or MLIR's discardable attributes.
    pub Attachments
);
handle!(
    /// The inherent attributes of an MLIR operation.
    pub Properties
);
handle!(
    /// A body in the table of an MLIR module.
    pub BodyId
);

impl AttributeList {
    /// The list with no attribute anywhere.
    pub const EMPTY: Self = Self::new(0);
}

impl From<MetadataId> for Location {
    fn from(node: MetadataId) -> Self {
        Self::new(node.index())
    }
}

impl From<Location> for MetadataId {
    fn from(location: Location) -> Self {
        Self::new(location.index())
    }
}
