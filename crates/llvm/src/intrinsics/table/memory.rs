//! Intrinsics that read, write or describe memory.

use super::{
    Family, NEVER_POISON, ORDINARY, PURE, READS_ARGUMENTS, SPECULATABLE, UPDATES_ARGUMENTS,
};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        prefix: "",
        attributes: ORDINARY,
        members: &[
            ("stackrestore va_end va_start", "void (A:ptr)"),
            ("stacksave", "A:ptr ()"),
            ("va_copy", "void (A:ptr, A)"),
        ],
    },
    Family {
        prefix: "",
        attributes: UPDATES_ARGUMENTS,
        members: &[
            ("invariant.end", "void (ptr, i64 immarg, A:ptr captures(none))"),
            ("invariant.start", "ptr (i64 immarg, A:ptr captures(none))"),
            ("lifetime.end lifetime.start", "void (A:ptr captures(none))"),
        ],
    },
    Family {
        prefix: "",
        attributes: SPECULATABLE,
        members: &[
            ("objectsize", "A:int (B:ptr, i1 immarg, i1 immarg, i1 immarg)"),
            ("preserve.static.offset", "ptr (ptr readnone)"),
            ("strip.invariant.group", "A:ptr (A)"),
            ("threadlocal.address", "A:ptr nonnull (A nonnull)"),
        ],
    },
    Family {
        prefix: "",
        attributes: PURE,
        members: &[
            (
                "preserve.array.access.index preserve.struct.access.index",
                "A:ptr (B:ptr, i32 immarg, i32 immarg)",
            ),
            ("preserve.union.access.index", "A:ptr (B:ptr, i32 immarg)"),
            ("protected.field.ptr", "A:ptr (A, i64, i1 immarg)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nounwind willreturn memory(argmem: write)",
        members: &[
            (
                "experimental.memset.pattern",
                "void (A:ptr writeonly captures(none), B:any, C:int, i1 immarg)",
            ),
            ("memset memset.inline", "void (A:ptr writeonly captures(none), i8, B:int, i1 immarg)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nounwind willreturn memory(argmem: readwrite)",
        members: &[
            (
                "memcpy memcpy.inline",
                "void (A:ptr noalias writeonly captures(none), B:ptr noalias readonly \
                 captures(none), C:int, i1 immarg)",
            ),
            (
                "memmove",
                "void (A:ptr writeonly captures(none), B:ptr readonly captures(none), C:int, i1 \
                 immarg)",
            ),
        ],
    },
    Family {
        prefix: "",
        attributes: "nosync nounwind willreturn memory(argmem: readwrite)",
        members: &[(
            "memcpy.element.unordered.atomic memmove.element.unordered.atomic",
            "void (A:ptr writeonly captures(none), B:ptr readonly captures(none), C:int, \
                 i32 immarg)",
        )],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync nounwind speculatable willreturn \
                     memory(inaccessiblemem: readwrite)",
        members: &[("launder.invariant.group", "A:ptr (A)")],
    },
    Family {
        prefix: "",
        attributes: READS_ARGUMENTS,
        members: &[("load.relative", "ptr (ptr, A:int)")],
    },
    Family {
        prefix: "",
        attributes: "nosync nounwind willreturn memory(argmem: write)",
        members: &[(
            "memset.element.unordered.atomic",
            "void (A:ptr writeonly captures(none), i8, B:int, i32 immarg)",
        )],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync nounwind willreturn memory(argmem: readwrite, \
                     inaccessiblemem: readwrite)",
        members: &[(
            "prefetch",
            "void (A:ptr readonly captures(none), i32 immarg, i32 immarg, i32 immarg)",
        )],
    },
    Family { prefix: "", attributes: NEVER_POISON, members: &[("ptrmask", "A:any (A, B:int)")] },
];
