//! Floats of every format, computed in software so that no result depends on the host.

mod arithmetic;
mod classes;
mod convert;
mod functions;
mod kind;
mod text;
mod unpacked;

use std::cmp::Ordering;

pub use arithmetic::Arithmetic;
pub use classes::FloatClasses;
pub use kind::FloatKind;
use kind::Specials;

use crate::Int;

/// A float: a format and a bit pattern. Equality and hashing go by the pattern.
///
/// Both operands of a binary operation must have the same format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Float {
    kind: FloatKind,
    /// Low word first. A `u128` would double the alignment and grow every constant.
    words: [u64; 2],
}

/// The class of a float, apart from its sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Category {
    Zero,
    Subnormal,
    Normal,
    Infinite,
    Nan,
}

/// The stored integer bit of the 80-bit format.
const X87_INTEGER_BIT: u128 = 1 << 63;

const fn low_mask(count: u32) -> u128 {
    !u128::MAX.unbounded_shl(count)
}

impl Float {
    /// Ignores the bits above the format's width.
    #[inline]
    pub const fn from_bits(kind: FloatKind, bits: u128) -> Self {
        let bits = bits & low_mask(kind.bits());
        Self { kind, words: [bits as u64, (bits >> 64) as u64] }
    }

    pub fn from_int_bits(kind: FloatKind, bits: &Int) -> Self {
        Self::from_bits(kind, bits.low_u128())
    }

    /// A value of the `Double` format.
    pub const fn from_f64(value: f64) -> Self {
        Self::from_bits(FloatKind::Double, value.to_bits() as u128)
    }

    /// A value of the `Single` format.
    pub const fn from_f32(value: f32) -> Self {
        Self::from_bits(FloatKind::Single, value.to_bits() as u128)
    }

    #[inline]
    pub const fn kind(self) -> FloatKind {
        self.kind
    }

    #[inline]
    pub const fn bits(self) -> u128 {
        (self.words[1] as u128) << 64 | self.words[0] as u128
    }

    pub fn to_int_bits(self) -> Int {
        Int::from_u128(self.kind.bits(), self.bits())
    }

    /// Positive zero. A format with no zero gives its least value.
    pub const fn zero(kind: FloatKind) -> Self {
        Self::from_bits(kind, 0)
    }

    /// Negative zero, or [`Float::zero`] in a format that has none.
    pub fn negative_zero(kind: FloatKind) -> Self {
        Self::zero(kind).signed(true)
    }

    pub fn one(kind: FloatKind) -> Self {
        Self::from_fields(kind, kind.layout().bias as u32, 0)
    }

    /// An infinity. A format with none gives its NaN, or failing that its greatest magnitude.
    pub fn infinity(kind: FloatKind, negative: bool) -> Self {
        let positive = match kind.layout().specials {
            Specials::Ieee => Self::from_fields(kind, u32::MAX, 0),
            Specials::None => Self::largest(kind),
            _ => Self::nan(kind),
        };
        positive.signed(negative)
    }

    /// The positive quiet NaN with no payload. A format with no NaN gives zero.
    pub fn nan(kind: FloatKind) -> Self {
        let layout = kind.layout();
        match layout.specials {
            Specials::Ieee => Self::from_fields(kind, u32::MAX, 1 << (layout.fraction_bits - 1)),
            Specials::NanIsAllOnes => Self::from_fields(kind, u32::MAX, u128::MAX),
            Specials::NanIsNegativeZero => Self::from_bits(kind, kind.sign_mask()),
            Specials::None => Self::zero(kind),
        }
    }

    /// The greatest finite number.
    pub fn largest(kind: FloatKind) -> Self {
        let layout = kind.layout();
        let exponent = (kind.max_exponent() + layout.bias) as u32;
        let top = Self::from_fields(kind, exponent, u128::MAX);
        match kind {
            FloatKind::PpcDouble => Self::from_bits(kind, 0x7c8f_ffff_ffff_fffe << 64 | top.bits()),
            _ => Self::from_bits(kind, top.bits() - u128::from(top.is_nan())),
        }
    }

    /// The least positive number.
    pub fn smallest(kind: FloatKind) -> Self {
        Self::from_bits(kind, kind.has_sign().into())
    }

    /// The least positive normal number.
    pub fn smallest_normal(kind: FloatKind) -> Self {
        Self::from_fields(kind, (kind.min_exponent() + kind.layout().bias) as u32, 0)
    }

    /// A positive value from its biased exponent and fraction, each cut to its field.
    fn from_fields(kind: FloatKind, exponent: u32, fraction: u128) -> Self {
        let layout = kind.layout();
        let exponent = u128::from(exponent) & low_mask(layout.exponent_bits);
        let integer_bit = if kind == FloatKind::X87 && exponent != 0 { X87_INTEGER_BIT } else { 0 };
        let fraction = fraction & low_mask(layout.fraction_bits);
        Self::from_bits(kind, exponent << kind.exponent_shift() | integer_bit | fraction)
    }

    /// Whether LLVM's text can hold these very bits. It cannot hold an 80-bit float whose integer
    /// bit disagrees with its exponent.
    pub fn can_be_spelled(self) -> bool {
        self.kind != FloatKind::X87
            || (self.bits() & X87_INTEGER_BIT != 0) == (self.exponent_field() != 0)
    }

    fn exponent_field(self) -> u32 {
        let field = self.bits() >> self.kind.exponent_shift();
        (field & low_mask(self.kind.layout().exponent_bits)) as u32
    }

    fn fraction_field(self) -> u128 {
        self.bits() & low_mask(self.kind.layout().fraction_bits)
    }

    fn category(self) -> Category {
        let layout = self.kind.layout();
        let (exponent, fraction) = (self.exponent_field(), self.fraction_field());
        let top_exponent = u128::from(exponent) == low_mask(layout.exponent_bits);
        let full_fraction = fraction == low_mask(layout.fraction_bits);
        if self.kind == FloatKind::X87 && (self.bits() & X87_INTEGER_BIT != 0) != (exponent != 0) {
            // The hardware reads a stray integer bit as normal and rejects a missing one.
            return if exponent == 0 { Category::Normal } else { Category::Nan };
        }
        match layout.specials {
            Specials::Ieee if top_exponent && fraction == 0 => Category::Infinite,
            Specials::Ieee if top_exponent => Category::Nan,
            Specials::NanIsAllOnes if top_exponent && full_fraction => Category::Nan,
            Specials::NanIsNegativeZero if self.bits() == self.kind.sign_mask() => Category::Nan,
            _ if exponent != 0 || !self.kind.has_sign() => Category::Normal,
            _ if fraction == 0 => Category::Zero,
            _ => Category::Subnormal,
        }
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        self.category() == Category::Zero
    }

    pub fn is_positive_zero(self) -> bool {
        self.is_zero() && !self.is_negative()
    }

    pub fn is_negative_zero(self) -> bool {
        self.is_zero() && self.is_negative()
    }

    pub fn is_one(self) -> bool {
        self == Self::one(self.kind)
    }

    pub fn is_subnormal(self) -> bool {
        self.category() == Category::Subnormal
    }

    pub fn is_normal(self) -> bool {
        self.category() == Category::Normal
    }

    pub fn is_infinite(self) -> bool {
        self.category() == Category::Infinite
    }

    pub fn is_finite(self) -> bool {
        !matches!(self.category(), Category::Infinite | Category::Nan)
    }

    pub fn is_nan(self) -> bool {
        self.category() == Category::Nan
    }

    /// Whether this is a signalling NaN.
    pub fn is_signalling(self) -> bool {
        self.is_nan() && self.kind.has_infinity() && self.bits() & self.quiet_bit() == 0
    }

    fn quiet_bit(self) -> u128 {
        1 << (self.kind.layout().fraction_bits - 1)
    }

    /// A signalling NaN made quiet; any other value as it is.
    pub fn quieted(self) -> Self {
        if !self.is_signalling() {
            return self;
        }
        Self::from_bits(self.kind, self.bits() | self.quiet_bit())
    }

    /// Whether the sign bit is set, even in a zero or a NaN.
    pub fn is_negative(self) -> bool {
        self.bits() & self.kind.sign_mask() != 0
    }

    /// The value with its sign flipped, where the format can say so.
    pub fn negated(self) -> Self {
        let sign = self.kind.sign_mask();
        let flipped = match self.kind {
            FloatKind::PpcDouble => sign << 64 | sign,
            _ if !self.kind.has_negative_zero() && self.bits() & !sign == 0 => 0,
            _ => sign,
        };
        Self::from_bits(self.kind, self.bits() ^ flipped)
    }

    pub fn with_sign(self, negative: bool) -> Self {
        if self.is_negative() == negative { self } else { self.negated() }
    }

    /// Gives a sign to a newly made magnitude. A pair's trailing zero stays positive.
    fn signed(self, negative: bool) -> Self {
        let Self { kind, words: [low, high] } = self.with_sign(negative);
        let is_pair_of_one = kind == FloatKind::PpcDouble && self.words[1] == 0;
        Self { kind, words: [low, if is_pair_of_one { 0 } else { high }] }
    }

    pub fn abs(self) -> Self {
        self.with_sign(false)
    }

    pub fn copy_sign(self, sign: Self) -> Self {
        self.with_sign(sign.is_negative())
    }

    /// The numeric order, in which the zeros are equal; `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        if self.kind == FloatKind::PpcDouble {
            let halves = |value: Self| value.words.map(f64::from_bits);
            return halves(self).partial_cmp(&halves(other));
        }
        (!self.is_nan() && !other.is_nan()).then(|| self.rank().cmp(&other.rank()))
    }

    /// A number that grows with the value.
    fn rank(self) -> i128 {
        let stray_integer_bit = self.kind == FloatKind::X87 && self.is_normal();
        let exponent = self.exponent_field().max(stray_integer_bit.into());
        let magnitude =
            Self::from_fields(self.kind, exponent, self.fraction_field()).bits() as i128;
        if self.is_negative() { -magnitude } else { magnitude }
    }
}
