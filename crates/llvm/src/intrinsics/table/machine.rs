//! Intrinsics that reach the machine's state, and hints to the optimiser.

use super::{Family, HIDDEN_STATE, ORDINARY, PURE, READS_ARGUMENTS, UPDATES_ARGUMENTS};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        prefix: "",
        attributes: HIDDEN_STATE,
        members: &[
            ("annotation", "A:int (A, B:ptr, B, i32)"),
            ("experimental.noalias.scope.decl", "void (metadata)"),
            ("fake.use", "void (...)"),
            ("get.fpenv get.fpmode", "A:int ()"),
            ("get.rounding", "i32 ()"),
            ("pseudoprobe", "void (i64, i64, i32, i64)"),
            ("ptr.annotation", "A:ptr (A, B:ptr, B, i32, B)"),
            ("reset.fpenv reset.fpmode sideeffect", "void ()"),
            ("set.fpenv set.fpmode", "void (A:int)"),
            ("set.rounding", "void (i32)"),
            ("var.annotation", "void (A:ptr, B:ptr, B, i32, B)"),
        ],
    },
    Family {
        prefix: "",
        attributes: PURE,
        members: &[
            ("addressofreturnaddress sponentry thread.pointer", "A:ptr ()"),
            ("alloc.token.id", "A:int noundef (metadata)"),
            ("donothing", "void ()"),
            ("expect", "A:int (A, A)"),
            ("expect.with.probability", "A:int (A, A, double immarg)"),
            ("frameaddress", "A:ptr (i32 immarg)"),
            ("returnaddress", "ptr (i32 immarg)"),
            ("ssa.copy", "A:any (A returned)"),
        ],
    },
    Family {
        prefix: "",
        attributes: ORDINARY,
        members: &[
            ("get.dynamic.area.offset", "A:int ()"),
            ("icall.branch.funnel", "void (...)"),
            ("pcmarker", "void (i32)"),
            ("readcyclecounter readsteadycounter", "i64 ()"),
            ("reloc.none", "void (metadata)"),
            ("stackaddress", "A:ptr ()"),
            ("stackguard", "ptr ()"),
            ("stackprotector", "void (ptr, ptr)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "nocallback noduplicate nofree nosync nounwind willreturn",
        members: &[
            ("loop.decrement test.set.loop.iterations", "i1 (A:int)"),
            ("loop.decrement.reg", "A:int (A, A)"),
            ("set.loop.iterations", "void (A:int)"),
            ("start.loop.iterations", "A:int (A)"),
            ("test.start.loop.iterations", "{A:int i1} (A)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "convergent nocallback nofree nosync nounwind willreturn memory(none)",
        members: &[
            (
                "experimental.convergence.anchor experimental.convergence.entry \
                 experimental.convergence.loop",
                "token ()",
            ),
            ("is.constant", "i1 (A:any)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "nounwind",
        members: &[
            ("clear_cache", "void (ptr, ptr)"),
            ("debugtrap", "void ()"),
            ("read_volatile_register", "A:int (metadata)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "cold noreturn nounwind memory(inaccessiblemem: write)",
        members: &[("trap", "void ()"), ("ubsantrap", "void (i8 immarg)")],
    },
    Family {
        prefix: "",
        attributes: READS_ARGUMENTS,
        members: &[("adjust.trampoline", "ptr (ptr)")],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync nounwind willreturn memory(inaccessiblemem: write)",
        members: &[("assume", "void (i1 noundef)")],
    },
    Family {
        prefix: "",
        attributes: "nomerge nounwind",
        members: &[("callbr.landingpad", "A:any (A)")],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync nounwind speculatable willreturn \
                     memory(inaccessiblemem: readwrite)",
        members: &[("experimental.widenable.condition", "i1 noundef ()")],
    },
    Family {
        prefix: "",
        attributes: UPDATES_ARGUMENTS,
        members: &[(
            "init.trampoline",
            "void (ptr writeonly captures(none), ptr readnone, ptr readnone)",
        )],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync nounwind willreturn memory(read)",
        members: &[("read_register", "A:int (metadata)")],
    },
    Family {
        prefix: "",
        attributes: "nocallback nounwind",
        members: &[("write_register", "void (metadata, A:int)")],
    },
];
