//! Intrinsics for language runtimes: coroutines, collectors, exceptions and instrumentation.

use super::{Family, HIDDEN_STATE, ORDINARY, PURE, READS_ARGUMENTS, SPECULATABLE};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        prefix: "",
        attributes: "nounwind",
        members: &[
            ("asan.check.memaccess", "void (ptr, i32 immarg)"),
            ("gcroot", "void (ptr, ptr)"),
            (
                "hwasan.check.memaccess hwasan.check.memaccess.shortgranules",
                "void (ptr, ptr, i32 immarg)",
            ),
            (
                "hwasan.check.memaccess.fixedshadow \
                 hwasan.check.memaccess.shortgranules.fixedshadow",
                "void (ptr, i32 immarg, i64 immarg)",
            ),
            ("swift.async.context.addr", "ptr ()"),
        ],
    },
    Family {
        prefix: "",
        attributes: HIDDEN_STATE,
        members: &[
            ("allow.runtime.check", "i1 noundef (metadata)"),
            (
                "allow.sanitize.address allow.sanitize.hwaddress allow.sanitize.memory \
                 allow.sanitize.thread",
                "i1 noundef ()",
            ),
            ("allow.ubsan.check", "i1 noundef (i8 immarg)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "",
        members: &[
            ("experimental.deoptimize", "A:any (...)"),
            ("experimental.guard", "void (i1, ...)"),
            ("experimental.patchpoint", "A:any (i64 immarg, i32 immarg, ptr, i32 immarg, ...)"),
            ("experimental.patchpoint.void", "void (i64 immarg, i32 immarg, ptr, i32 immarg, ...)"),
        ],
    },
    Family {
        prefix: "",
        attributes: PURE,
        members: &[
            ("localaddress", "ptr ()"),
            ("localrecover", "ptr (ptr, ptr, i32 immarg)"),
            ("type.checked.load type.checked.load.relative", "{ptr i1} (ptr, i32, metadata)"),
        ],
    },
    Family {
        prefix: "",
        attributes: SPECULATABLE,
        members: &[("public.type.test type.test", "i1 (ptr, metadata)")],
    },
    Family {
        prefix: "",
        attributes: "nounwind memory(none)",
        members: &[("seh.scope.begin seh.scope.end", "void ()")],
    },
    Family {
        prefix: "",
        attributes: "nounwind willreturn memory(write)",
        members: &[("seh.try.begin seh.try.end", "void ()")],
    },
    Family {
        prefix: "",
        attributes: "nounwind memory(write)",
        members: &[
            ("xray.customevent", "void (ptr readonly captures(none), i64)"),
            ("xray.typedevent", "void (i64, ptr readonly captures(none), i64)"),
        ],
    },
    Family {
        prefix: "",
        attributes: "nocallback noduplicate nofree nosync nounwind willreturn \
                     memory(inaccessiblemem: readwrite)",
        members: &[("codeview.annotation", "void (metadata)")],
    },
    Family {
        prefix: "",
        attributes: "nocallback nofree nosync willreturn",
        members: &[("experimental.stackmap", "void (i64 immarg, i32 immarg, ...)")],
    },
    Family {
        prefix: "",
        attributes: "nounwind memory(argmem: read)",
        members: &[("gcread", "ptr (ptr, ptr)")],
    },
    Family {
        prefix: "",
        attributes: "nounwind memory(argmem: readwrite)",
        members: &[("gcwrite", "void (ptr, ptr captures(none), ptr captures(none))")],
    },
    Family { prefix: "", attributes: ORDINARY, members: &[("localescape", "void (...)")] },
    Family {
        prefix: "call.preallocated.",
        attributes: ORDINARY,
        members: &[
            ("arg", "ptr (token, i32 immarg)"),
            ("setup", "token (i32 immarg)"),
            ("teardown", "void (token)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: "nounwind",
        members: &[
            ("alloc", "i1 (token)"),
            ("alloca.alloc", "token (A:int, i32)"),
            ("alloca.free", "void (token)"),
            ("alloca.get", "ptr (token)"),
            ("async.context.alloc", "ptr (ptr, ptr)"),
            ("async.context.dealloc", "void (ptr)"),
            ("async.size.replace", "void (ptr, ptr)"),
            ("begin", "ptr (token, ptr writeonly)"),
            ("begin.custom.abi", "ptr (token, ptr writeonly, i32)"),
            ("end", "void (ptr, i1, token)"),
            ("end.async", "void (ptr, i1, ...)"),
            ("end.results", "token (...)"),
            ("id.async", "token (i32, i32, i32, ptr)"),
            ("id.retcon id.retcon.once", "token (i32, i32, ptr, ptr, ptr, ptr)"),
            ("suspend", "i8 (token, i1)"),
            ("suspend.retcon", "A:any (...)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: "nounwind memory(none)",
        members: &[
            ("align size", "A:int ()"),
            ("frame noop", "ptr ()"),
            ("is_in_ramp", "i1 ()"),
            ("prepare.async prepare.retcon", "ptr (ptr)"),
            ("promise", "ptr (ptr captures(none), i32, i1)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: "",
        members: &[
            ("await.suspend.bool", "i1 (ptr, ptr, ptr)"),
            ("await.suspend.handle await.suspend.void", "void (ptr, ptr, ptr)"),
            ("destroy resume", "void (ptr)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: "nomerge nounwind",
        members: &[
            ("async.resume", "ptr ()"),
            ("save", "token (ptr)"),
            ("suspend.async", "A:any (i32, ptr, ptr, ...)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: READS_ARGUMENTS,
        members: &[
            ("id", "token (i32, ptr readnone, ptr readonly captures(none), ptr)"),
            ("subfn.addr", "ptr (ptr readonly captures(none), i8)"),
        ],
    },
    Family {
        prefix: "coro.",
        attributes: "nounwind memory(argmem: readwrite)",
        members: &[("done", "i1 (ptr readonly captures(none))")],
    },
    Family {
        prefix: "coro.",
        attributes: "nounwind memory(argmem: read)",
        members: &[("free", "ptr (token, ptr readonly captures(none))")],
    },
    Family {
        prefix: "eh.",
        attributes: "nounwind",
        members: &[
            ("dwarf.cfa", "ptr (i32)"),
            ("return.i32", "void (i32, ptr)"),
            ("return.i64", "void (i64, ptr)"),
            ("sjlj.functioncontext", "void (ptr)"),
            ("sjlj.setjmp", "i32 (ptr)"),
            ("sjlj.setup.dispatch unwind.init", "void ()"),
        ],
    },
    Family {
        prefix: "eh.",
        attributes: "nounwind memory(none)",
        members: &[
            ("exceptioncode", "i32 (token)"),
            ("exceptionpointer", "A:ptr (token)"),
            ("sjlj.callsite", "void (i32 immarg)"),
            ("sjlj.lsda", "ptr ()"),
            ("typeid.for", "i32 (A:ptr)"),
        ],
    },
    Family { prefix: "eh.", attributes: PURE, members: &[("recoverfp", "ptr (ptr, ptr)")] },
    Family {
        prefix: "eh.",
        attributes: "noreturn nounwind",
        members: &[("sjlj.longjmp", "void (ptr)")],
    },
    Family {
        prefix: "experimental.gc.",
        attributes: PURE,
        members: &[
            ("get.pointer.base", "A:ptr (B:ptr readnone captures(none))"),
            ("get.pointer.offset", "i64 (A:ptr readnone captures(none))"),
            ("relocate", "A:any (token, i32 immarg, i32 immarg)"),
            ("result", "A:any (token)"),
        ],
    },
    Family {
        prefix: "experimental.gc.",
        attributes: "",
        members: &[(
            "statepoint",
            "token (i64 immarg, i32 immarg, A:ptr, i32 immarg, i32 immarg, ...)",
        )],
    },
    Family {
        prefix: "instrprof.",
        attributes: "nounwind",
        members: &[
            ("callsite", "void (ptr, i64, i32, i32, ptr)"),
            ("cover increment timestamp", "void (ptr, i64, i32, i32)"),
            ("increment.step", "void (ptr, i64, i32, i32, i64)"),
            ("mcdc.parameters", "void (ptr, i64, i32)"),
            ("mcdc.tvbitmap.update", "void (ptr, i64, i32, ptr)"),
            ("value.profile", "void (ptr, i64, i64, i32, i32)"),
        ],
    },
    Family {
        prefix: "objc.",
        attributes: "nounwind",
        members: &[
            (
                "arc.annotation.bottomup.bbend arc.annotation.bottomup.bbstart \
                 arc.annotation.topdown.bbend arc.annotation.topdown.bbstart copyWeak moveWeak \
                 storeStrong",
                "void (ptr, ptr)",
            ),
            (
                "autorelease autoreleaseReturnValue retain retain.autorelease retainAutorelease \
                 retainAutoreleaseReturnValue",
                "ptr (ptr returned)",
            ),
            ("autoreleasePoolPop destroyWeak release", "void (ptr)"),
            ("autoreleasePoolPush", "ptr ()"),
            (
                "claimAutoreleasedReturnValue loadWeak loadWeakRetained \
                 retainAutoreleasedReturnValue retainBlock retainedObject unretainedObject \
                 unretainedPointer unsafeClaimAutoreleasedReturnValue",
                "ptr (ptr)",
            ),
            ("clang.arc.use", "void (...)"),
            ("initWeak storeWeak", "ptr (ptr, ptr)"),
            ("sync.enter sync.exit", "i32 (ptr)"),
        ],
    },
    Family {
        prefix: "objc.",
        attributes: HIDDEN_STATE,
        members: &[("clang.arc.noop.use", "void (...)")],
    },
    Family {
        prefix: "ptrauth.",
        attributes: PURE,
        members: &[
            ("blend sign.generic", "i64 (i64, i64)"),
            ("sign", "i64 (i64, i32 immarg, i64)"),
            ("strip", "i64 (i64, i32 immarg)"),
        ],
    },
    Family {
        prefix: "ptrauth.",
        attributes: "nounwind memory(none)",
        members: &[
            ("auth", "i64 (i64, i32 immarg, i64)"),
            ("resign", "i64 (i64, i32 immarg, i64, i32 immarg, i64)"),
        ],
    },
];
