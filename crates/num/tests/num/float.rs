//! Floats against the operations that the host's hardware rounds correctly, and across formats.

use fastrand::Rng;
use foldwright_num::FloatKind::{self, *};
use foldwright_num::{Float, Int, Round, Status};

fn assert_same(actual: Float, expected: Float) {
    assert!(
        actual == expected || actual.is_nan() && expected.is_nan(),
        "{actual:x?}, not {expected:x?}"
    );
}

/// Mixes arbitrary patterns with sparse ones, which bring ties, zeros and infinities.
fn random(rng: &mut Rng, kind: FloatKind) -> Float {
    let cleared = rng.u32(..kind.precision());
    match rng.u8(..4) {
        0 => Float::from_bits(kind, rng.u128(..)),
        1 => Float::from_bits(kind, rng.u128(..) >> cleared << cleared),
        2 => Float::from_f64(f64::from(rng.i16(..)) / 8.0).convert(kind).0,
        _ => [
            Float::zero(kind),
            Float::infinity(kind, false),
            Float::largest(kind),
            Float::smallest(kind),
        ][rng.usize(..4)]
        .with_sign(rng.bool()),
    }
}

macro_rules! matches_the_host {
    ($test:ident, $host:ident, $kind:ident, $wrap:path) => {
        #[test]
        fn $test() {
            let mut rng = Rng::with_seed(2);
            for _ in 0..20_000 {
                let soft = [(); 3].map(|()| random(&mut rng, $kind));
                let [x, y, z] = soft.map(|value| $host::from_bits(value.bits() as _));
                let [left, right, addend] = soft;
                assert_same(left + right, $wrap(x + y));
                assert_same(left - right, $wrap(x - y));
                assert_same(left * right, $wrap(x * y));
                assert_same(left / right, $wrap(x / y));
                assert_same(left % right, $wrap(x % y));
                assert_same(left.fma(right, addend), $wrap(x.mul_add(y, z)));
                assert_same(left.sqrt(), $wrap(x.sqrt()));
                assert_same(left.round_to_integral(Round::TowardNegative), $wrap(x.floor()));
                assert_same(left.round_to_integral(Round::NearestTiesToAway), $wrap(x.round()));
                assert_same(
                    left.round_to_integral(Round::NearestTiesToEven),
                    $wrap(x.round_ties_even()),
                );
                assert_same(left.next_up().unwrap_or(left), $wrap(x.next_up()));
                assert_same(left.convert(Single).0, Float::from_f32(x as f32));
                assert_eq!(left.compare(right), x.partial_cmp(&y));
                assert_eq!(left.to_int(16, true).0, Int::from_i64(16, (x as i16).into()));
                assert_eq!(left.to_int(128, false).0, Int::from_u128(128, x as u128));
                let whole = rng.i128(..) >> rng.u32(..128);
                assert_same(
                    Float::from_int($kind, &Int::from_i128(128, whole), true).0,
                    $wrap(whole as $host),
                );
            }
        }
    };
}

matches_the_host!(single_matches_the_host, f32, Single, Float::from_f32);
matches_the_host!(double_matches_the_host, f64, Double, Float::from_f64);

#[test]
fn every_small_value_survives_widening_and_printing() {
    for kind in FloatKind::ALL.into_iter().filter(|kind| kind.bits() <= 8) {
        for value in (0..1 << kind.bits()).map(|bits| Float::from_bits(kind, bits)) {
            for wide in [Double, X87, Quad, PpcDouble] {
                assert_same(value.convert(wide).0.convert(kind).0, value);
            }
            let mut text = Vec::new();
            if value.write_mlir(&mut text) {
                assert_eq!(Float::parse_decimal(kind, &text), Some(value));
            }
        }
    }
}

#[test]
fn formats_have_their_published_limits() {
    let limits = [
        (Half, 65504.0, 0.5f64.powi(24)),
        (F8E5M2, 57344.0, 0.5f64.powi(16)),
        (F8E4M3, 240.0, 0.5f64.powi(9)),
        (F8E3M4, 15.5, 0.5f64.powi(6)),
        (F8E4M3Fn, 448.0, 0.5f64.powi(9)),
        (F8E5M2Fnuz, 57344.0, 0.5f64.powi(17)),
        (F8E4M3Fnuz, 240.0, 0.5f64.powi(10)),
        (F8E4M3B11Fnuz, 30.0, 0.5f64.powi(13)),
        (F8E8M0Fnu, 2f64.powi(127), 0.5f64.powi(127)),
        (F6E2M3Fn, 7.5, 0.125),
        (F6E3M2Fn, 28.0, 0.0625),
        (F4E2M1Fn, 6.0, 0.5),
    ];
    for (kind, largest, smallest) in limits {
        assert_eq!(
            (Float::largest(kind).to_f64(), Float::smallest(kind).to_f64()),
            (largest, smallest)
        );
        assert!(Float::from_f64(largest * 2.0).convert(kind).1.contains(Status::OVERFLOW));
        assert_eq!(Float::infinity(Double, true).convert(kind).1.is_empty(), kind.has_infinity());
    }
}

#[test]
fn wide_formats_keep_their_extra_bits() {
    for kind in [X87, Quad, PpcDouble] {
        let odd = Int::low_bits(200, kind.precision());
        let (value, status) = Float::from_int(kind, &odd, false);
        assert_eq!((value.to_int(200, false), status), ((odd.clone(), Status::OK), Status::OK));
        assert_eq!((value - Float::one(kind)).to_int(200, true).0, odd.predecessor());
        let root = Float::from_int(kind, &Int::low_bits(64, 32), false).0;
        assert_eq!((root * root).sqrt(), root);
        assert_eq!(root * root / root, root);
        assert!((Float::largest(kind) / Float::from_f64(0.5).convert(kind).0).is_infinite());
    }
}

#[test]
fn scaling() {
    let three = Float::from_f64(3.0);
    assert_eq!(three.ldexp((1 << 32) + 2).0, Float::infinity(Double, false));
    assert_eq!(
        three.ldexp(-1075),
        (Float::from_bits(Double, 2), Status::UNDERFLOW | Status::INEXACT)
    );
    assert_eq!(Float::from_bits(Double, 3).frexp(), (Float::from_f64(0.75), -1072));
    assert_eq!(Float::from_f64(-4.0).exact_reciprocal(), Some(Float::from_f64(-0.25)));
    assert_eq!(three.exact_reciprocal(), None);
    assert_eq!(Float::from_f32(2f32.powi(127)).exact_reciprocal(), None);
}

#[test]
fn extremes_order_zeros_and_treat_nans_by_family() {
    let (zero, quiet) = (Float::zero(Single), Float::nan(Single));
    let signalling = Float::from_bits(Single, 0x7f80_0001);
    assert_eq!((zero.minimum(-zero), (-zero).maximum(zero)), (-zero, zero));
    assert_eq!((zero.minimum(quiet), quiet.min_num(zero)), (quiet, zero));
    assert_eq!(
        (zero.max_num(signalling), zero.maximum_number(signalling)),
        (signalling.quieted(), zero)
    );
}

#[test]
fn a_literal_keeps_its_signal_and_loses_nothing() {
    let signalling = Float::from_bits(Double, 0x7ff4 << 48);
    assert_eq!(signalling.convert_exactly(Single), Some(Float::from_bits(Single, 0x7fa0_0000)));
    assert_eq!(Float::from_bits(Double, 0x7ff0 << 48 | 1).convert_exactly(Single), None);
    assert_eq!(Float::from_f64(0.1).convert_exactly(Single), None);
}

#[test]
fn literals_are_spelled_as_the_tools_spell_them() {
    let spellings = [
        (Double, "0.3", "3.000000e-01", "3.000000e-01"),
        (Double, "-0.0", "-0.000000e+00", "-0.000000e+00"),
        (Double, "1e23", "0x44B52D02C7E14AF6", "9.9999999999999991E+22"),
        (Double, "1234567", "0x4132D68700000000", "0x4132D68700000000"),
        (Double, "1e999", "0x7FF0000000000000", "0x7FF0000000000000"),
        (Single, "0.7", "0x3FE6666660000000", "0.699999988"),
        (Half, "0.1", "0xH2E66", "9.997550e-02"),
        (BFloat, "1", "0xR3F80", "1.000000e+00"),
        (X87, "-1", "0xKBFFF8000000000000000", "-1.000000e+00"),
        (Quad, "1", "0xL00000000000000003FFF000000000000", "1.000000e+00"),
    ];
    for (kind, text, llvm, mlir) in spellings {
        let value = Float::parse_decimal(kind, text.as_bytes()).unwrap();
        let mut out = Vec::new();
        value.write_llvm(&mut out);
        out.push(b' ');
        value.write_mlir(&mut out);
        assert_eq!(String::from_utf8(out).unwrap(), format!("{llvm} {mlir}"));
    }
    assert_eq!(Float::parse_decimal(Double, b"inf"), None);
}
