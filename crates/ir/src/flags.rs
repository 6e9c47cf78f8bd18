//! The flags that an operation may carry.

bitflags::bitflags! {
    /// Each flag is a promise or a licence, so dropping one is always right.
    #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default, serde::Serialize, serde::Deserialize)]
    pub struct Flags: u16 {
        /// No unsigned wrap.
        const NUW = 1;
        /// No signed wrap.
        const NSW = 1 << 1;
        /// No set bit is shifted out, and no remainder is left.
        const EXACT = 1 << 2;
        /// The operands of an `or` have no set bit in common.
        const DISJOINT = 1 << 3;
        /// The operand is not negative.
        const NNEG = 1 << 4;
        /// The compared operands have the same sign.
        const SAMESIGN = 1 << 5;
        /// An address stays within its object. Never set without `NUSW`.
        const INBOUNDS = 1 << 6;
        /// Adding a signed offset to an unsigned address does not wrap.
        const NUSW = 1 << 7;
        /// No operand or result is a NaN.
        const NNAN = 1 << 8;
        /// No operand or result is infinite.
        const NINF = 1 << 9;
        /// The sign of a zero does not matter.
        const NSZ = 1 << 10;
        /// Division may become multiplication by the reciprocal.
        const ARCP = 1 << 11;
        /// Operations may be fused.
        const CONTRACT = 1 << 12;
        /// Functions may be approximated.
        const AFN = 1 << 13;
        /// Algebra over the reals may be used.
        const REASSOC = 1 << 14;
    }
}

impl Flags {
    /// Both wrap flags.
    pub const NO_WRAP: Self = Self::NUW.union(Self::NSW);
    /// What `inbounds` says.
    pub const WITHIN_OBJECT: Self = Self::INBOUNDS.union(Self::NUSW);
    /// The flags that let a float operation give another value, but never poison.
    pub const LICENCES: Self =
        Self::NSZ.union(Self::ARCP).union(Self::CONTRACT).union(Self::AFN).union(Self::REASSOC);
    /// All the fast-math flags, which LLVM spells `fast`.
    pub const FAST: Self = Self::LICENCES.union(Self::NNAN).union(Self::NINF);
    /// The flags that make the result poison when their promise is broken.
    pub const POISON_GENERATING: Self = Self::all().difference(Self::LICENCES);

    /// Of the flags that several steps of an address share, those that hold of their sum. Only
    /// within one object is it sure that signed offsets add up without wrapping.
    pub fn of_merged_steps(self) -> Self {
        if self.contains(Self::INBOUNDS) { self } else { self - Self::NUSW }
    }

    /// The flag that LLVM IR and the rule language spell `name`.
    pub fn named(name: &str) -> Option<Self> {
        Self::all().iter_names().find(|(upper, _)| upper.eq_ignore_ascii_case(name)).map(|it| it.1)
    }
}
