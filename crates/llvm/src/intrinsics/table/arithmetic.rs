//! Intrinsics that compute on integers and floats.

use super::{Family, NEVER_POISON, PURE, SPECULATABLE};

pub(super) const FAMILIES: &[Family] = &[
    Family {
        prefix: "",
        attributes: NEVER_POISON,
        members: &[
            (
                "arithmetic.fence canonicalize ceil cos exp exp10 exp2 fabs floor log log10 \
                 log2 nearbyint rint round roundeven sin sqrt trunc",
                "A:float (A)",
            ),
            ("bitreverse bswap ctpop", "A:int (A)"),
            ("clmul sadd.sat smax smin ssub.sat uadd.sat umax umin usub.sat", "A:int (A, A)"),
            ("copysign maximum maximumnum maxnum minimum minimumnum minnum pow", "A:float (A, A)"),
            ("fma fmuladd", "A:float (A, A, A)"),
            ("fptosi.sat fptoui.sat llrint llround lrint lround", "A:int (B:float)"),
            ("fptrunc.round", "A:float (B:float, metadata)"),
            ("frexp", "{A:float B:int} (A)"),
            ("fshl fshr", "A:int (A, A, A)"),
            ("is.fpclass", "A.mask (A:float, i32 immarg)"),
            ("ldexp powi", "A:float (A, B:int)"),
            (
                "sadd.with.overflow smul.with.overflow ssub.with.overflow uadd.with.overflow \
                 umul.with.overflow usub.with.overflow",
                "{A:int A.mask} (A, A)",
            ),
            ("scmp ucmp", "A:int range(-1..2) (B:int, B)"),
        ],
    },
    Family {
        prefix: "",
        attributes: SPECULATABLE,
        members: &[
            ("abs ctlz cttz", "A:int (A, i1 immarg)"),
            ("acos asin atan cosh sinh tan tanh", "A:float (A)"),
            ("atan2", "A:float (A, A)"),
            ("modf sincos sincospi", "{A A} (A:float)"),
            ("smul.fix smul.fix.sat umul.fix umul.fix.sat", "A:int (A, A, i32 immarg)"),
            ("sshl.sat ushl.sat", "A:int (A, A)"),
        ],
    },
    Family {
        prefix: "",
        attributes: PURE,
        members: &[
            ("convert.from.fp16", "A:float (i16)"),
            ("convert.to.fp16", "i16 (A:float)"),
            ("sdiv.fix sdiv.fix.sat udiv.fix udiv.fix.sat", "A:int (A, A, i32 immarg)"),
        ],
    },
    Family {
        prefix: "experimental.constrained.",
        attributes: "nocallback nofree nosync nounwind strictfp willreturn \
                     memory(inaccessiblemem: readwrite)",
        members: &[
            (
                "acos asin atan cos cosh exp exp2 log log10 log2 nearbyint rint sin sinh sqrt \
                 tan tanh",
                "A:float (A, metadata, metadata)",
            ),
            ("atan2 fadd fdiv fmul frem fsub pow", "A:float (A, A, metadata, metadata)"),
            ("ceil floor round roundeven trunc", "A:float (A, metadata)"),
            ("fcmp fcmps", "A.mask (A:float, A, metadata, metadata)"),
            ("fma fmuladd", "A:float (A, A, A, metadata, metadata)"),
            ("fpext", "A:float (B:float, metadata)"),
            ("fptosi fptoui llround lround", "A:int (B:float, metadata)"),
            ("fptrunc", "A:float (B:float, metadata, metadata)"),
            ("ldexp", "A:float (A, B:int, metadata, metadata)"),
            ("llrint lrint", "A:int (B:float, metadata, metadata)"),
            ("maximum maxnum minimum minnum", "A:float (A, A, metadata)"),
            ("powi", "A:float (A, i32, metadata, metadata)"),
            ("sitofp uitofp", "A:float (B:int, metadata, metadata)"),
        ],
    },
];
