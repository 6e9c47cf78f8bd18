//! The names under which metadata is attached.

use foldwright_ir::{Context, Symbol};

macro_rules! attachment_kinds {
    ($($variant:ident $name:literal)*) => {
        /// The name of an attachment. Those that LLVM knows are printed first, in this order.
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum AttachmentKind {
            $(#[doc = concat!("`!", $name, "`")] $variant,)*
            /// A name of the producer's own.
            Custom(Symbol),
        }

        /// Numbers the known kinds.
        enum Rank {
            $($variant,)*
            Custom,
        }

        impl AttachmentKind {
            /// The kind that the text spells `!name`.
            #[inline]
            pub fn named(context: &Context, name: &[u8]) -> Self {
                match name {
                    $(_ if name == $name.as_bytes() => Self::$variant,)*
                    _ => Self::Custom(context.symbol(name)),
                }
            }

            /// The name in the text, without its `!`.
            #[inline]
            pub fn name(self, context: &Context) -> &[u8] {
                match self {
                    $(Self::$variant => $name.as_bytes(),)*
                    Self::Custom(name) => context.text(name),
                }
            }

            /// The place in printing order; all custom kinds share the last.
            pub fn rank(self) -> u8 {
                match self {
                    $(Self::$variant => Rank::$variant as u8,)*
                    Self::Custom(_) => Rank::Custom as u8,
                }
            }
        }
    };
}

attachment_kinds! {
    Dbg "dbg"
    Tbaa "tbaa"
    Prof "prof"
    FpMath "fpmath"
    Range "range"
    TbaaStruct "tbaa.struct"
    InvariantLoad "invariant.load"
    AliasScope "alias.scope"
    NoAlias "noalias"
    NonTemporal "nontemporal"
    ParallelLoopAccess "llvm.mem.parallel_loop_access"
    NonNull "nonnull"
    Dereferenceable "dereferenceable"
    DereferenceableOrNull "dereferenceable_or_null"
    MakeImplicit "make.implicit"
    Unpredictable "unpredictable"
    InvariantGroup "invariant.group"
    Align "align"
    Loop "llvm.loop"
    Type "type"
    SectionPrefix "section_prefix"
    AbsoluteSymbol "absolute_symbol"
    Associated "associated"
    Callees "callees"
    IrrLoop "irr_loop"
    AccessGroup "llvm.access.group"
    Callback "callback"
    PreserveAccessIndex "llvm.preserve.access.index"
    VcallVisibility "vcall_visibility"
    NoUndef "noundef"
    Annotation "annotation"
    NoSanitize "nosanitize"
    FuncSanitize "func_sanitize"
    Exclude "exclude"
    Memprof "memprof"
    Callsite "callsite"
    KcfiType "kcfi_type"
    Pcsections "pcsections"
    AssignId "DIAssignID"
    CoroOutsideFrame "coro.outside.frame"
    Mmra "mmra"
    NoAliasAddrSpace "noalias.addrspace"
    CalleeType "callee_type"
    NoFree "nofree"
    Captures "captures"
    AllocToken "alloc_token"
    ImplicitRef "implicit.ref"
}
