//! The float formats and the layout of each.

/// How a format spells the values that are not finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Specials {
    /// The top exponent holds infinities and NaNs.
    Ieee,
    /// No infinities. A NaN has every exponent and fraction bit set.
    NanIsAllOnes,
    /// No infinities, and the pattern of negative zero is the one NaN.
    NanIsNegativeZero,
    /// Every pattern is a finite number.
    None,
}

/// The fields of a format. For a pair of doubles they describe the leading one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub exponent_bits: u32,
    /// Not counting the integer bit, even where that is stored.
    pub fraction_bits: u32,
    pub bias: i32,
    pub specials: Specials,
}

macro_rules! float_kinds {
    ($($(#[$doc:meta])* $kind:ident $name:literal:
        $bits:literal, $exponent:literal, $fraction:literal, $bias:literal, $specials:ident;)*) => {
        /// A floating-point format.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum FloatKind { $($(#[$doc])* $kind,)* }

        impl FloatKind {
            /// Every format, indexed by its discriminant.
            pub const ALL: [Self; 19] = [$(Self::$kind,)*];

            /// The width of a value.
            pub const fn bits(self) -> u32 {
                match self { $(Self::$kind => $bits,)* }
            }

            /// The spelling in MLIR.
            pub const fn mlir_name(self) -> &'static str {
                match self { $(Self::$kind => $name,)* }
            }

            pub(super) const fn layout(self) -> Layout {
                match self {
                    $(Self::$kind => Layout {
                        exponent_bits: $exponent,
                        fraction_bits: $fraction,
                        bias: $bias,
                        specials: Specials::$specials,
                    },)*
                }
            }
        }
    };
}

// Width, exponent bits, fraction bits, bias, and the values that are not finite.
float_kinds! {
    Half "f16": 16, 5, 10, 15, Ieee;
    BFloat "bf16": 16, 8, 7, 127, Ieee;
    Single "f32": 32, 8, 23, 127, Ieee;
    Double "f64": 64, 11, 52, 1023, Ieee;
    /// The 80-bit format, which stores its integer bit.
    X87 "f80": 80, 15, 63, 16383, Ieee;
    Quad "f128": 128, 15, 112, 16383, Ieee;
    /// The sum of two doubles. The low 64 bits hold the leading one.
    PpcDouble "!llvm.ppc_fp128": 128, 11, 52, 1023, Ieee;
    Tf32 "tf32": 19, 8, 10, 127, Ieee;
    F8E5M2 "f8E5M2": 8, 5, 2, 15, Ieee;
    F8E4M3 "f8E4M3": 8, 4, 3, 7, Ieee;
    F8E3M4 "f8E3M4": 8, 3, 4, 3, Ieee;
    F8E4M3Fn "f8E4M3FN": 8, 4, 3, 7, NanIsAllOnes;
    F8E5M2Fnuz "f8E5M2FNUZ": 8, 5, 2, 16, NanIsNegativeZero;
    F8E4M3Fnuz "f8E4M3FNUZ": 8, 4, 3, 8, NanIsNegativeZero;
    F8E4M3B11Fnuz "f8E4M3B11FNUZ": 8, 4, 3, 11, NanIsNegativeZero;
    /// Powers of two only: no sign, no fraction and no zero.
    F8E8M0Fnu "f8E8M0FNU": 8, 8, 0, 127, NanIsAllOnes;
    F6E2M3Fn "f6E2M3FN": 6, 2, 3, 1, None;
    F6E3M2Fn "f6E3M2FN": 6, 3, 2, 3, None;
    F4E2M1Fn "f4E2M1FN": 4, 2, 1, 1, None;
}

impl FloatKind {
    pub fn from_mlir_name(name: &[u8]) -> Option<Self> {
        Self::ALL.into_iter().find(|kind| kind.mlir_name().as_bytes() == name)
    }

    /// The bits of the significand, the integer bit included.
    pub const fn precision(self) -> u32 {
        match self {
            Self::PpcDouble => 106,
            _ => self.layout().fraction_bits + 1,
        }
    }

    /// The exponent of the least normal number.
    pub const fn min_exponent(self) -> i32 {
        match self {
            // Below this the trailing double has no room for its 53 bits.
            Self::PpcDouble => -1022 + 53,
            Self::F8E8M0Fnu => -self.layout().bias,
            _ => 1 - self.layout().bias,
        }
    }

    /// The exponent of the greatest finite number.
    pub const fn max_exponent(self) -> i32 {
        let layout = self.layout();
        let top_is_reserved = self.has_infinity() || layout.fraction_bits == 0;
        (1 << layout.exponent_bits) - 1 - top_is_reserved as i32 - layout.bias
    }

    pub const fn has_infinity(self) -> bool {
        matches!(self.layout().specials, Specials::Ieee)
    }

    pub const fn has_nan(self) -> bool {
        !matches!(self.layout().specials, Specials::None)
    }

    /// Whether the format has zero and negative numbers.
    pub const fn has_sign(self) -> bool {
        !matches!(self, Self::F8E8M0Fnu)
    }

    pub const fn has_negative_zero(self) -> bool {
        self.has_sign() && !matches!(self.layout().specials, Specials::NanIsNegativeZero)
    }

    /// Where the exponent field starts.
    pub(super) const fn exponent_shift(self) -> u32 {
        self.layout().fraction_bits + matches!(self, Self::X87) as u32
    }

    /// The sign bit, or zero if there is none.
    pub(super) const fn sign_mask(self) -> u128 {
        (self.has_sign() as u128) << (self.exponent_shift() + self.layout().exponent_bits)
    }
}
