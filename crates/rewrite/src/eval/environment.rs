//! What a function's attributes say about its float arithmetic.

use foldwright_num::{Float, FloatClasses, FloatKind};

use super::Mode;

/// What becomes of a subnormal number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Subnormals {
    /// It is kept.
    #[default]
    Ieee,
    /// It becomes a zero of the same sign.
    PreserveSign,
    /// It becomes positive zero.
    PositiveZero,
    /// Any of those, as run time decides.
    Dynamic,
}

impl Subnormals {
    fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"" | b"ieee" => Some(Self::Ieee),
            b"preserve-sign" => Some(Self::PreserveSign),
            b"positive-zero" => Some(Self::PositiveZero),
            b"dynamic" => Some(Self::Dynamic),
            _ => None,
        }
    }

    /// The classes that members of `classes` may be taken for.
    pub fn flush_classes(self, classes: FloatClasses) -> FloatClasses {
        if self == Self::Ieee {
            return classes;
        }
        classes.map(|class| {
            let signed = FloatClasses::ZERO.with_sign(class.intersects(FloatClasses::NEGATIVE));
            match self {
                _ if !class.intersects(FloatClasses::SUBNORMAL) => class,
                Self::PreserveSign => signed,
                Self::PositiveZero => FloatClasses::POSITIVE_ZERO,
                _ => class | signed | FloatClasses::POSITIVE_ZERO,
            }
        })
    }

    /// What `value` is taken for, if `mode` can rely on that.
    pub(super) fn flush(self, mode: Mode, value: Float) -> Option<Float> {
        let zero = Float::zero(value.kind());
        match (self, mode) {
            _ if self == Self::Ieee || !value.is_subnormal() => Some(value),
            (Self::PreserveSign, Mode::Replace) => Some(zero.copy_sign(value)),
            (Self::PositiveZero, Mode::Replace) => Some(zero),
            _ => None,
        }
    }
}

/// How operations treat subnormal operands and results. Flushing an operand is required, and
/// flushing a result is only allowed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct SubnormalMode {
    pub output: Subnormals,
    pub input: Subnormals,
}

impl SubnormalMode {
    /// Reads the value of `"denormal-fp-math"`: `output,input`, or one name for both. A name that
    /// is not known promises nothing, and so reads as dynamic.
    pub fn parse(text: &[u8]) -> Self {
        let read = |name| Subnormals::named(name).unwrap_or(Subnormals::Dynamic);
        let mut names = text.splitn(2, |&byte| byte == b',');
        let output = names.next().map(read).unwrap_or_default();
        Self { output, input: names.next().filter(|name| !name.is_empty()).map_or(output, read) }
    }
}

/// The conditions that a float operation runs under. The default is plain IEEE 754.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FloatEnvironment {
    /// For `f32`.
    pub single: SubnormalMode,
    /// For every other type.
    pub other: SubnormalMode,
    /// The code is `strictfp`: the rounding mode is unknown, and exceptions can be seen.
    pub strict: bool,
    /// The operation has `!fpmath`, so its result may be a little off.
    pub relaxed_accuracy: bool,
}

impl FloatEnvironment {
    /// The treatment of subnormal numbers of `kind`.
    pub fn subnormals(&self, kind: FloatKind) -> SubnormalMode {
        if kind == FloatKind::Single { self.single } else { self.other }
    }
}
