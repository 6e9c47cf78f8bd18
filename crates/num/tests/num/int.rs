//! Narrow and wide integers alike against the host's 128-bit arithmetic.

use fastrand::Rng;
use foldwright_num::Int;

/// A value with its readings on the host.
struct Sample {
    int: Int,
    unsigned: u128,
    signed: i128,
}

/// Runs of equal bits and values near the ends are where carries go wrong.
fn sample(rng: &mut Rng, width: u32) -> Sample {
    let bits = if rng.bool() { rng.u128(..) >> rng.u32(..128) } else { 1 << rng.u32(..width) };
    let bits = bits.wrapping_sub(rng.u128(..2)) ^ if rng.bool() { u128::MAX } else { 0 };
    let top = bits << (128 - width);
    Sample {
        int: Int::from_u128(width, bits),
        unsigned: top >> (128 - width),
        signed: top as i128 >> (128 - width),
    }
}

fn for_samples(check: impl Fn(u32, &Sample, &Sample)) {
    let mut rng = Rng::with_seed(1);
    for width in [1, 2, 7, 8, 32, 63, 64, 65, 72, 100, 127, 128] {
        for _ in 0..1500 {
            check(width, &sample(&mut rng, width), &sample(&mut rng, width));
        }
    }
}

#[test]
fn arithmetic_and_overflow() {
    for_samples(|width, left, right| {
        let (x, y) = (&left.int, &right.int);
        let unsigned = |(value, wrapped): (u128, bool)| {
            (Int::from_u128(width, value), wrapped || value.unbounded_shr(width) != 0)
        };
        let signed = |(value, wrapped): (i128, bool)| {
            (Int::from_i128(width, value), wrapped || !matches!(value >> (width - 1), 0 | -1))
        };
        assert_eq!(x.uadd_overflow(y), unsigned(left.unsigned.overflowing_add(right.unsigned)));
        assert_eq!(x.usub_overflow(y), unsigned(left.unsigned.overflowing_sub(right.unsigned)));
        assert_eq!(x.umul_overflow(y), unsigned(left.unsigned.overflowing_mul(right.unsigned)));
        assert_eq!(x.sadd_overflow(y), signed(left.signed.overflowing_add(right.signed)));
        assert_eq!(x.ssub_overflow(y), signed(left.signed.overflowing_sub(right.signed)));
        assert_eq!(x.smul_overflow(y), signed(left.signed.overflowing_mul(right.signed)));
        assert_eq!(x * y, x.umul_overflow(y).0);
        assert_eq!(x.udiv(y).map(|int| int.low_u128()), left.unsigned.checked_div(right.unsigned));
        assert_eq!(x.urem(y).map(|int| int.low_u128()), left.unsigned.checked_rem(right.unsigned));
        let divide = |by: fn(i128, i128) -> i128| {
            (right.signed != 0).then(|| Int::from_i128(width, by(left.signed, right.signed)))
        };
        assert_eq!(x.sdiv(y), divide(i128::wrapping_div));
        assert_eq!(x.srem(y), divide(i128::wrapping_rem));
        assert_eq!(x.unsigned_cmp(y), left.unsigned.cmp(&right.unsigned));
        assert_eq!(x.signed_cmp(y), left.signed.cmp(&right.signed));
    });
}

#[test]
fn bits_and_counts() {
    for_samples(|width, left, right| {
        let (x, y, bits) = (&left.int, &right.int, left.unsigned);
        let by = (right.unsigned % 140) as u32;
        assert_eq!((x & y).low_u128(), bits & right.unsigned);
        assert_eq!((x | y).low_u128(), bits | right.unsigned);
        assert_eq!((x ^ y).low_u128(), bits ^ right.unsigned);
        assert_eq!(x.shl(by), Int::from_u128(width, bits.unbounded_shl(by)));
        assert_eq!(x.lshr(by).low_u128(), bits.unbounded_shr(by));
        assert_eq!(x.ashr(by), Int::from_i128(width, left.signed.unbounded_shr(by)));
        assert_eq!(x.rotate_left(by).rotate_right(by), *x);
        assert_eq!(x.reverse_bits().low_u128(), bits.reverse_bits() >> (128 - width));
        assert_eq!(x.count_ones(), bits.count_ones());
        assert_eq!(x.active_bits(), 128 - bits.leading_zeros());
        assert_eq!(x.trailing_ones(), bits.trailing_ones());
        assert_eq!(x.is_power_of_two(), bits.is_power_of_two());
        assert_eq!(x.is_signed_max(), *x == Int::signed_max(width));
        assert_eq!(x.to_u64(), u64::try_from(bits).ok());
        assert_eq!(x.to_i64(), i64::try_from(left.signed).ok());
        assert_eq!(x.zext(200), Int::from_u128(200, bits));
        assert_eq!(x.sext(200), Int::from_i128(200, left.signed));
        assert_eq!(y.sext(300).insert(by, x).extract(by, width), *x);
        assert_eq!(Int::from_le_bytes(width, &x.to_le_bytes()), *x);
        assert_eq!(x.zext(128).swap_bytes().low_u128(), bits.swap_bytes());
    });
}

fn text(write: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut out = Vec::new();
    write(&mut out);
    out
}

#[test]
fn digits_round_trip() {
    for_samples(|width, Sample { int, unsigned, signed }, _| {
        assert_eq!(text(|out| int.write_signed(out)), signed.to_string().as_bytes());
        assert_eq!(text(|out| int.write_unsigned(out)), unsigned.to_string().as_bytes());
        assert_eq!(text(|out| int.write_hex(out, 3)), format!("{unsigned:03X}").as_bytes());
        assert_eq!(Int::parse_decimal(width, signed.to_string().as_bytes()).as_ref(), Some(int));
        assert_eq!(Int::parse_hex(width, format!("{unsigned:x}").as_bytes()).as_ref(), Some(int));
    });
    let huge = Int::all_ones(40_000).udiv(&Int::new(40_000, 7)).unwrap();
    assert_eq!(Int::parse_decimal(40_000, &text(|out| huge.write_unsigned(out))), Some(huge));
    for malformed in ["", "-", "1_0", "+1", "x1234567890"] {
        assert_eq!(Int::parse_decimal(8, malformed.as_bytes()), None);
    }
}

#[test]
fn rounded_division() {
    for (left, right, floor, ceiling) in
        [(-128, 9, -15, -14), (7, -2, -4, -3), (-7, -2, 3, 4), (6, 3, 2, 2)]
    {
        let [left, right, floor, ceiling] =
            [left, right, floor, ceiling].map(|value| Int::from_i64(8, value));
        assert_eq!((left.sdiv_floor(&right), left.sdiv_ceil(&right)), (Some(floor), Some(ceiling)));
    }
    assert_eq!(Int::new(8, 255).udiv_ceil(&Int::new(8, 2)), Some(Int::new(8, 128)));
}
