//! Intrinsics that work on whole vectors, with or without a mask.

use super::{
    Family, ORDINARY, PURE, READS_ARGUMENTS, SPECULATABLE, UPDATES_ARGUMENTS, WRITES_ARGUMENTS,
};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        prefix: "",
        attributes: SPECULATABLE,
        members: &[
            ("experimental.cttz.elts", "A:int (B:vector, i1 immarg)"),
            ("experimental.get.vector.length", "i32 (A:int, i32 immarg, i1 immarg)"),
            ("experimental.vector.extract.last.active", "A.element (A:vector, A.mask, A.element)"),
            ("experimental.vector.match", "A.mask (A:vector, B:vector, A.mask)"),
            ("experimental.vp.reverse", "A:vector (A, A.mask, i32)"),
            ("experimental.vp.splice", "A:vector (A, A, i32 immarg, A.mask, i32, i32)"),
            ("get.active.lane.mask", "A:vector (B:int, B)"),
            ("vscale", "A:int ()"),
        ],
    },
    Family {
        prefix: "",
        attributes: PURE,
        members: &[
            ("experimental.vector.compress", "A:vector (A, A.mask, A)"),
            (
                "loop.dependence.raw.mask loop.dependence.war.mask",
                "A:vector (ptr, ptr, i64 immarg)",
            ),
            ("stepvector", "A:vector ()"),
        ],
    },
    Family {
        prefix: "",
        attributes: UPDATES_ARGUMENTS,
        members: &[(
            "experimental.vector.histogram.add experimental.vector.histogram.uadd.sat \
                 experimental.vector.histogram.umax experimental.vector.histogram.umin",
            "void (A:vector, B:int, A.mask)",
        )],
    },
    Family {
        prefix: "",
        attributes: READS_ARGUMENTS,
        members: &[(
            "experimental.vp.strided.load",
            "A:vector (B:ptr captures(none), C:int, A.mask, i32)",
        )],
    },
    Family {
        prefix: "",
        attributes: WRITES_ARGUMENTS,
        members: &[(
            "experimental.vp.strided.store",
            "void (A:vector, B:ptr captures(none), C:int, A.mask, i32)",
        )],
    },
    Family {
        prefix: "masked.",
        attributes: WRITES_ARGUMENTS,
        members: &[
            ("compressstore", "void (A:vector, ptr captures(none), A.mask)"),
            ("store", "void (A:vector, B:ptr captures(none), A.mask)"),
        ],
    },
    Family {
        prefix: "masked.",
        attributes: "nocallback nofree nosync nounwind willreturn memory(read)",
        members: &[
            ("expandload", "A:vector (ptr captures(none), A.mask, A)"),
            ("gather", "A:vector (B:A.pointers, A.mask, A)"),
        ],
    },
    Family {
        prefix: "masked.",
        attributes: READS_ARGUMENTS,
        members: &[("load", "A:vector (B:ptr captures(none), A.mask, A)")],
    },
    Family {
        prefix: "masked.",
        attributes: "nocallback nofree nosync nounwind willreturn memory(write)",
        members: &[("scatter", "void (A:vector, B:A.pointers, A.mask)")],
    },
    Family {
        prefix: "matrix.",
        attributes: SPECULATABLE,
        members: &[
            ("multiply", "A:vector (B:vector, C:vector, i32 immarg, i32 immarg, i32 immarg)"),
            ("transpose", "A:vector (A, i32 immarg, i32 immarg)"),
        ],
    },
    Family {
        prefix: "matrix.",
        attributes: READS_ARGUMENTS,
        members: &[(
            "column.major.load",
            "A:vector (ptr captures(none), B:int, i1 immarg, i32 immarg, i32 immarg)",
        )],
    },
    Family {
        prefix: "matrix.",
        attributes: WRITES_ARGUMENTS,
        members: &[(
            "column.major.store",
            "void (A:vector, ptr writeonly captures(none), B:int, i1 immarg, i32 immarg, \
                 i32 immarg)",
        )],
    },
    Family {
        prefix: "vector.",
        attributes: SPECULATABLE,
        members: &[
            ("deinterleave2", "{A/2 A/2} (A:vector)"),
            ("deinterleave3", "{A/3 A/3 A/3} (A:vector)"),
            ("deinterleave4", "{A/4 A/4 A/4 A/4} (A:vector)"),
            ("deinterleave5", "{A/5 A/5 A/5 A/5 A/5} (A:vector)"),
            ("deinterleave6", "{A/6 A/6 A/6 A/6 A/6 A/6} (A:vector)"),
            ("deinterleave7", "{A/7 A/7 A/7 A/7 A/7 A/7 A/7} (A:vector)"),
            ("deinterleave8", "{A/8 A/8 A/8 A/8 A/8 A/8 A/8 A/8} (A:vector)"),
            ("extract", "A:vector (B:vector, i64 immarg)"),
            ("insert", "A:vector (A, B:vector, i64 immarg)"),
            ("interleave2", "A:vector (A/2, A/2)"),
            ("interleave3", "A:vector (A/3, A/3, A/3)"),
            ("interleave4", "A:vector (A/4, A/4, A/4, A/4)"),
            ("interleave5", "A:vector (A/5, A/5, A/5, A/5, A/5)"),
            ("interleave6", "A:vector (A/6, A/6, A/6, A/6, A/6, A/6)"),
            ("interleave7", "A:vector (A/7, A/7, A/7, A/7, A/7, A/7, A/7)"),
            ("interleave8", "A:vector (A/8, A/8, A/8, A/8, A/8, A/8, A/8, A/8)"),
            ("partial.reduce.add", "A (A:vector, B:vector)"),
            (
                "reduce.add reduce.and reduce.fmax reduce.fmaximum reduce.fmin reduce.fminimum \
                 reduce.mul reduce.or reduce.smax reduce.smin reduce.umax reduce.umin \
                 reduce.xor",
                "A.element (A:vector)",
            ),
            ("reduce.fadd reduce.fmul", "A.element (A.element, A:vector)"),
            ("reverse", "A:vector (A)"),
            ("splice.left splice.right", "A:vector (A, A, i32 immarg)"),
        ],
    },
    Family {
        prefix: "vector.",
        attributes: PURE,
        members: &[("partial.reduce.fadd", "A (A:float, B:float)")],
    },
    Family {
        prefix: "vp.",
        attributes: SPECULATABLE,
        members: &[
            ("abs", "A:vector (A, i1, A.mask, i32)"),
            (
                "add and ashr copysign fadd fdiv fmul frem fsub lshr maximum maxnum minimum \
                 minnum mul or sadd.sat shl smax smin ssub.sat sub uadd.sat umax umin usub.sat \
                 xor",
                "A:vector (A, A, A.mask, i32)",
            ),
            (
                "bitreverse bswap ceil ctpop fabs floor fneg nearbyint rint round roundeven \
                 roundtozero sqrt",
                "A:vector (A, A.mask, i32)",
            ),
            ("ctlz cttz", "A:vector (A, i1 immarg, A.mask, i32)"),
            ("cttz.elts", "A:int (B:vector, i1 immarg, B.mask, i32)"),
            ("fcmp icmp", "A.mask (A:vector, A, metadata, A.mask, i32)"),
            ("fma fmuladd fshl fshr", "A:vector (A, A, A, A.mask, i32)"),
            (
                "fpext fptosi fptoui fptrunc inttoptr llrint lrint ptrtoint sext sitofp trunc \
                 uitofp zext",
                "A:vector (B:vector, A.mask, i32)",
            ),
            ("is.fpclass", "A.mask (A:vector, i32 immarg, A.mask, i32)"),
            ("merge select", "A:vector (A.mask, A, A, i32)"),
            (
                "reduce.add reduce.and reduce.fadd reduce.fmax reduce.fmaximum reduce.fmin \
                 reduce.fminimum reduce.fmul reduce.mul reduce.or reduce.smax reduce.smin \
                 reduce.umax reduce.umin reduce.xor",
                "A.element (A.element, A:vector, A.mask, i32)",
            ),
        ],
    },
    Family {
        prefix: "vp.",
        attributes: PURE,
        members: &[("sdiv srem udiv urem", "A:vector (A, A, A.mask, i32)")],
    },
    Family {
        prefix: "vp.",
        attributes: READS_ARGUMENTS,
        members: &[
            ("load", "A:vector (B:ptr captures(none), A.mask, i32)"),
            ("load.ff", "{A:vector i32} (B:ptr captures(none), A.mask, i32)"),
        ],
    },
    Family {
        prefix: "vp.",
        attributes: "nocallback nofree nosync nounwind willreturn memory(read)",
        members: &[("gather", "A:vector (B:A.pointers, A.mask, i32)")],
    },
    Family {
        prefix: "vp.",
        attributes: ORDINARY,
        members: &[("scatter", "void (A:vector, B:A.pointers, A.mask, i32)")],
    },
    Family {
        prefix: "vp.",
        attributes: WRITES_ARGUMENTS,
        members: &[("store", "void (A:vector, B:ptr captures(none), A.mask, i32)")],
    },
];
