//! The attributes of the `llvm` dialect's operations.

use foldwright_ir::{Flags, Type};

use super::types::as_function;
use crate::definition::{AttrClass, AttrRule, FlagSpelling, Inherent, KeywordAttr};
use crate::dialects::arith::{FLOAT_PREDICATES, INT_PREDICATES};
use crate::dialects::func::signature::{ARGUMENT_ATTRIBUTES, RESULT_ATTRIBUTES};

#[rustfmt::skip]
const CONVENTIONS: KeywordAttr = KeywordAttr {
    dialect: "llvm",
    mnemonic: "cconv",
    cases: &[
        "ccc", "fastcc", "coldcc", "cc_10", "cc_11", "anyregcc", "preserve_mostcc",
        "preserve_allcc", "swiftcc", "cxx_fast_tlscc", "tailcc", "cfguard_checkcc",
        "swifttailcc", "x86_stdcallcc", "x86_fastcallcc", "arm_apcscc", "arm_aapcscc",
        "arm_aapcs_vfpcc", "msp430_intrcc", "x86_thiscallcc", "ptx_kernelcc", "ptx_devicecc",
        "spir_funccc", "spir_kernelcc", "intel_ocl_bicc", "x86_64_sysvcc", "win64cc",
        "x86_vectorcallcc", "hhvmcc", "hhvm_ccc", "x86_intrcc", "avr_intrcc", "avr_signalcc",
        "avr_builtincc", "amdgpu_vscc", "amdgpu_gscc", "amdgpu_pscc", "amdgpu_cscc",
        "amdgpu_kernelcc", "x86_regcallcc", "amdgpu_hscc", "msp430_builtincc", "amdgpu_lscc",
        "amdgpu_escc", "aarch64_vectorcallcc", "aarch64_sve_vectorcallcc",
        "wasm_emscripten_invokecc", "amdgpu_gfxcc", "m68k_intrcc",
    ],
};
const TAIL_CALLS: KeywordAttr = KeywordAttr {
    dialect: "llvm",
    mnemonic: "tailcallkind",
    cases: &["none", "tail", "musttail", "notail"],
};
/// `#llvm.linkage<...>`.
#[rustfmt::skip]
pub const LINKAGE: KeywordAttr = KeywordAttr {
    dialect: "llvm",
    mnemonic: "linkage",
    cases: &[
        "external", "available_externally", "linkonce", "linkonce_odr", "weak", "weak_odr",
        "appending", "internal", "private", "extern_weak", "common",
    ],
};
/// The cases of an atomic ordering, by number.
pub const ORDERINGS: &[&str] =
    &["not_atomic", "unordered", "monotonic", "", "acquire", "release", "acq_rel", "seq_cst"];
/// The cases of what an `atomicrmw` does, by number.
#[rustfmt::skip]
pub const ATOMIC_UPDATES: &[&str] = &[
    "xchg", "add", "sub", "_and", "nand", "_or", "_xor", "max", "min", "umax", "umin", "fadd",
    "fsub", "fmax", "fmin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat", "fmaximum",
    "fminimum",
];
/// The text after `#llvm.` of the attribute of a function that touches no memory.
pub const NO_MEMORY_EFFECTS: &str = "memory_effects<other = none, argMem = none, \
    inaccessibleMem = none, errnoMem = none, targetMem0 = none, targetMem1 = none>";

/// An attribute that is carried along and not looked into.
pub(super) const fn kept(name: &'static str) -> Inherent {
    Inherent::optional(name, AttrRule::Any)
}

/// An attribute that says something by being there.
pub(super) const fn switched(name: &'static str) -> Inherent {
    Inherent::optional(name, AttrRule::Unit)
}

/// The given attributes, then those that are only kept.
macro_rules! attributes {
    ($($given:expr),*; $($kept:ident)*) => { &[$($given,)* $(kept(stringify!($kept))),*] };
}

/// The given attributes, then those that every access to memory may have.
macro_rules! access_attributes {
    ($($given:expr),*) => { attributes![$($given),*; access_groups alias_scopes noalias_scopes tbaa] };
}

const fn numbered_flags(cases: &'static [(&'static str, Flags)]) -> FlagSpelling {
    FlagSpelling { dialect: "llvm", mnemonic: "", cases, separator: ", " }
}

pub(super) const OVERFLOW: Inherent =
    Inherent::optional("overflowFlags", AttrRule::Flags(&numbered_flags(FlagSpelling::OVERFLOW)));
pub(super) const FAST_MATH: Inherent = Inherent::optional(
    "fastmathFlags",
    AttrRule::Flags(&FlagSpelling {
        mnemonic: "fastmath",
        ..numbered_flags(&[
            ("nnan", Flags::NNAN),
            ("ninf", Flags::NINF),
            ("nsz", Flags::NSZ),
            ("arcp", Flags::ARCP),
            ("contract", Flags::CONTRACT),
            ("afn", Flags::AFN),
            ("reassoc", Flags::REASSOC),
        ])
    }),
);
const ADDRESS_FLAGS: FlagSpelling = numbered_flags(&[
    ("inbounds_flag", Flags::INBOUNDS),
    ("nusw", Flags::NUSW),
    ("nuw", Flags::NUW),
]);
pub(super) const INT_PREDICATE: Inherent =
    Inherent::required("predicate", AttrRule::Predicate(&INT_PREDICATES));
pub(super) const FLOAT_PREDICATE: Inherent =
    Inherent::required("predicate", AttrRule::Predicate(&FLOAT_PREDICATES));

pub(super) const WORD: AttrRule = AttrRule::Int(Type::I32);
const ANY_ORDERING: AttrRule = AttrRule::Enum(Type::I64, ORDERINGS);
const FUNCTION_TYPE: AttrRule = AttrRule::Is(&AttrClass {
    description: "a function type of the LLVM dialect",
    accepts: |context, attr| {
        context.as_type(attr).is_some_and(|ty| as_function(context, ty).is_some())
    },
});

/// The hints on the branch that closes a loop.
pub const LOOP_ANNOTATION: Inherent = kept("loop_annotation");
pub(super) const ALIGNMENT: Inherent = Inherent::optional("alignment", AttrRule::Int(Type::I64));
pub(super) const ELEMENT_TYPE: Inherent = Inherent::required("elem_type", AttrRule::Type);
pub(super) const ORDERING: Inherent =
    Inherent::defaulted("ordering", ANY_ORDERING, |context| context.int_attr(Type::I64, 0));
pub(super) const SYNC_SCOPE: Inherent = Inherent::optional("syncscope", AttrRule::String);
const VOLATILE: Inherent = switched("volatile_");
pub(super) const BUNDLE_SIZES: Inherent =
    Inherent::defaulted("op_bundle_sizes", AttrRule::DenseArray(Type::I32), |context| {
        context.dense_array(Type::I32, &[])
    });
pub(super) const BUNDLE_TAGS: Inherent = kept("op_bundle_tags");
pub(super) const CONVENTION: Inherent =
    Inherent::defaulted("CConv", AttrRule::Keyword(&CONVENTIONS), |context| {
        CONVENTIONS.attr(context, "ccc")
    });
pub(super) const TAIL_CALL: Inherent =
    Inherent::defaulted("TailCallKind", AttrRule::Keyword(&TAIL_CALLS), |context| {
        TAIL_CALLS.attr(context, "none")
    });
pub(super) const LINKED: Inherent =
    Inherent::defaulted("linkage", AttrRule::Keyword(&LINKAGE), |context| {
        LINKAGE.attr(context, "external")
    });
pub(super) const VISIBILITY: Inherent = Inherent::defaulted(
    "visibility_",
    AttrRule::Enum(Type::I64, &["default", "hidden", "protected"]),
    |context| context.int_attr(Type::I64, 0),
);
pub(super) const UNNAMED_ADDRESS: Inherent = Inherent::implied(
    "unnamed_addr",
    AttrRule::Enum(Type::I64, &["none", "local_unnamed_addr", "unnamed_addr"]),
    |context| context.int_attr(Type::I64, 0),
);
const NAME: Inherent = Inherent::required("sym_name", AttrRule::SymbolName);

pub(super) const ADDRESS_ATTRIBUTES: &[Inherent] = &[
    ELEMENT_TYPE,
    Inherent::required("rawConstantIndices", AttrRule::DenseArray(Type::I32)),
    Inherent::optional("noWrapFlags", AttrRule::Flags(&ADDRESS_FLAGS)),
];
pub(super) const LOAD_ATTRIBUTES: &[Inherent] = access_attributes![
    ORDERING,
    ALIGNMENT,
    SYNC_SCOPE,
    VOLATILE,
    switched("nontemporal"),
    switched("invariant"),
    switched("invariantGroup"),
    kept("dereferenceable")
];
pub(super) const STORE_ATTRIBUTES: &[Inherent] = access_attributes![
    ORDERING,
    ALIGNMENT,
    SYNC_SCOPE,
    VOLATILE,
    switched("nontemporal"),
    switched("invariantGroup")
];
pub(super) const UPDATE_ATTRIBUTES: &[Inherent] = access_attributes![
    Inherent::required("bin_op", AttrRule::Enum(Type::I64, ATOMIC_UPDATES)),
    Inherent::required("ordering", ANY_ORDERING),
    ALIGNMENT,
    SYNC_SCOPE,
    VOLATILE
];
pub(super) const EXCHANGE_ATTRIBUTES: &[Inherent] = access_attributes![
    Inherent::required("success_ordering", ANY_ORDERING),
    Inherent::required("failure_ordering", ANY_ORDERING),
    ALIGNMENT,
    SYNC_SCOPE,
    VOLATILE,
    switched("weak")
];
pub(super) const COPY_ATTRIBUTES: &[Inherent] = access_attributes![
    Inherent::required("isVolatile", AttrRule::Bool),
    ARGUMENT_ATTRIBUTES,
    RESULT_ATTRIBUTES
];
pub(super) const CONSTRAINTS: &[Inherent] = &[
    Inherent::required(
        "roundingmode",
        AttrRule::Enum(
            Type::I64,
            &["towardzero", "tonearest", "upward", "downward", "tonearestaway", "", "", "dynamic"],
        ),
    ),
    Inherent::required(
        "fpExceptionBehavior",
        AttrRule::Enum(Type::I64, &["ignore", "maytrap", "strict"]),
    ),
];
pub(super) const CALL_ATTRIBUTES: &[Inherent] = access_attributes![
    Inherent::optional("callee", AttrRule::FlatSymbol),
    Inherent::optional("var_callee_type", FUNCTION_TYPE),
    CONVENTION,
    TAIL_CALL,
    FAST_MATH,
    BUNDLE_SIZES,
    BUNDLE_TAGS,
    ARGUMENT_ATTRIBUTES,
    RESULT_ATTRIBUTES,
    kept("memory_effects"),
    switched("convergent"),
    switched("no_unwind"),
    switched("will_return"),
    switched("no_inline"),
    switched("always_inline"),
    switched("inline_hint")
];
pub(super) const GLOBAL_ATTRIBUTES: &[Inherent] = attributes![
    NAME, LINKED, VISIBILITY, UNNAMED_ADDRESS, ALIGNMENT,
    Inherent::required("global_type", AttrRule::Type),
    Inherent::optional("addr_space", WORD),
    switched("constant"),
    switched("thread_local_");
    value comdat dbg_exprs dso_local externally_initialized section target_specific_attrs
];
pub(super) const FUNCTION_ATTRIBUTES: &[Inherent] = attributes![
    NAME, LINKED, VISIBILITY, UNNAMED_ADDRESS, ALIGNMENT, CONVENTION,
    Inherent::required("function_type", FUNCTION_TYPE),
    Inherent::optional("sym_visibility", AttrRule::String),
    ARGUMENT_ATTRIBUTES,
    RESULT_ATTRIBUTES;
    always_inline arm_in_za arm_inout_za arm_locally_streaming arm_new_za arm_out_za
    arm_preserves_za arm_streaming arm_streaming_compatible comdat convergent denormal_fp_math
    denormal_fp_math_f32 dso_local fp_contract frame_pointer function_entry_count garbageCollector
    inline_hint instrument_function_entry instrument_function_exit intel_reqd_sub_group_size
    memory_effects no_infs_fp_math no_inline no_nans_fp_math no_signed_zeros_fp_math no_unwind
    optimize_none passthrough personality prefer_vector_width reciprocal_estimates
    reqd_work_group_size section target_cpu target_features tune_cpu uwtable_kind vec_type_hint
    vscale_range will_return work_group_size_hint
];
