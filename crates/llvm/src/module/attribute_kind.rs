//! The attributes that LangRef names, each with its keyword and its number in bitcode.

macro_rules! attribute_kinds {
    ($($variant:ident $keyword:literal $code:literal)*) => {
        /// An attribute that is no string, in the order that a set of them is printed.
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
        #[repr(u8)]
        pub enum AttributeKind {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl AttributeKind {
            /// The keyword in the text.
            pub fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword,)*
                }
            }

            /// The number in bitcode.
            pub fn code(self) -> u64 {
                match self {
                    $(Self::$variant => $code,)*
                }
            }

            /// The kind that bitcode gives this number.
            pub fn from_code(code: u64) -> Option<Self> {
                match code {
                    $($code => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The kind that the text spells `keyword`.
            pub fn from_keyword(keyword: &[u8]) -> Option<Self> {
                $(if keyword == $keyword.as_bytes() {
                    return Some(Self::$variant);
                })*
                None
            }
        }
    };
}

impl AttributeKind {
    /// Whether attributes of this kind hold a type.
    pub fn takes_type(self) -> bool {
        (Self::ByRef..=Self::Sret).contains(&self)
    }

    /// Whether attributes of this kind hold one number.
    pub fn takes_number(self) -> bool {
        (Self::Align..=Self::VScaleRange).contains(&self)
    }
}

attribute_kinds! {
    AllocAlign "allocalign" 80
    AllocPtr "allocptr" 81
    AlwaysInline "alwaysinline" 2
    Builtin "builtin" 35
    Cold "cold" 36
    Convergent "convergent" 43
    CoroOnlyDestroyWhenComplete "coro_only_destroy_when_complete" 90
    CoroElideSafe "coro_elide_safe" 98
    DeadOnReturn "dead_on_return" 103
    DeadOnUnwind "dead_on_unwind" 91
    DisableSanitizerInstrumentation "disable_sanitizer_instrumentation" 78
    FnRetThunkExtern "fn_ret_thunk_extern" 84
    Hot "hot" 72
    HybridPatchable "hybrid_patchable" 95
    ImmArg "immarg" 60
    InReg "inreg" 5
    InlineHint "inlinehint" 4
    JumpTable "jumptable" 40
    MinSize "minsize" 6
    MustProgress "mustprogress" 70
    Naked "naked" 7
    Nest "nest" 8
    NoAlias "noalias" 9
    NoBuiltin "nobuiltin" 10
    NoCallback "nocallback" 71
    NoCfCheck "nocf_check" 56
    NoCreateUndefOrPoison "nocreateundeforpoison" 105
    NoDivergenceSource "nodivergencesource" 100
    NoDuplicate "noduplicate" 12
    NoExt "noext" 99
    NoFree "nofree" 62
    NoImplicitFloat "noimplicitfloat" 13
    NoInline "noinline" 14
    NoMerge "nomerge" 66
    NoProfile "noprofile" 73
    NoRecurse "norecurse" 48
    NoRedZone "noredzone" 16
    NoReturn "noreturn" 17
    NoSanitizeBounds "nosanitize_bounds" 79
    NoSanitizeCoverage "nosanitize_coverage" 76
    NoSync "nosync" 63
    NoUndef "noundef" 68
    NoUnwind "nounwind" 18
    NonLazyBind "nonlazybind" 15
    NonNull "nonnull" 39
    NullPointerIsValid "null_pointer_is_valid" 67
    OptForFuzzing "optforfuzzing" 57
    OptDebug "optdebug" 88
    OptSize "optsize" 19
    OptNone "optnone" 37
    PresplitCoroutine "presplitcoroutine" 83
    ReadNone "readnone" 20
    ReadOnly "readonly" 21
    Returned "returned" 22
    ReturnsTwice "returns_twice" 23
    SignExt "signext" 24
    SafeStack "safestack" 44
    SanitizeAddress "sanitize_address" 30
    SanitizeAllocToken "sanitize_alloc_token" 104
    SanitizeHwAddress "sanitize_hwaddress" 55
    SanitizeMemTag "sanitize_memtag" 64
    SanitizeMemory "sanitize_memory" 32
    SanitizeNumericalStability "sanitize_numerical_stability" 93
    SanitizeRealtime "sanitize_realtime" 96
    SanitizeRealtimeBlocking "sanitize_realtime_blocking" 97
    SanitizeThread "sanitize_thread" 31
    SanitizeType "sanitize_type" 101
    ShadowCallStack "shadowcallstack" 58
    SkipProfile "skipprofile" 85
    Speculatable "speculatable" 53
    SpeculativeLoadHardening "speculative_load_hardening" 59
    Ssp "ssp" 26
    SspReq "sspreq" 27
    SspStrong "sspstrong" 28
    StrictFp "strictfp" 54
    SwiftAsync "swiftasync" 75
    SwiftError "swifterror" 47
    SwiftSelf "swiftself" 46
    WillReturn "willreturn" 61
    Writable "writable" 89
    WriteOnly "writeonly" 52
    ZeroExt "zeroext" 34
    ByRef "byref" 69
    ByVal "byval" 3
    ElementType "elementtype" 77
    InAlloca "inalloca" 38
    Preallocated "preallocated" 65
    Sret "sret" 29
    Align "align" 1
    AllocKind "allockind" 82
    AllocSize "allocsize" 51
    Captures "captures" 102
    Dereferenceable "dereferenceable" 41
    DereferenceableOrNull "dereferenceable_or_null" 42
    Memory "memory" 86
    NoFpClass "nofpclass" 87
    AlignStack "alignstack" 25
    UwTable "uwtable" 33
    VScaleRange "vscale_range" 74
    Range "range" 92
    Initializes "initializes" 94
}
