//! Operations that cross lanes.

use super::*;

#[test]
fn elements_and_reductions() {
    check_both_modes(
        "extractelement i8 | 4 5 | 1:i32 -> 5
        extractelement i8 | 4 5 | 2:i32 -> poison
        extractelement i8 | 4 5 | 0x10000000000000000:i128 -> poison
        insertelement i8 | 4 5 | 6 | 0:i32 -> 6 5
        insertelement i8 | 4 5 | 6 | poison -> poison poison
        reduce_add i8 | 100 100 100 -> 44
        reduce_smin i8 | 1 -2 3 -> -2
        reduce_and i8 | 0 poison -> poison",
    );
    check_replace_only(&FloatEnvironment::default(), "extractelement i8 | 4 5 | undef -> poison");
}

#[test]
fn shuffles() {
    let bytes = |text| lanes(text, LaneType::Int(8));
    assert_eq!(
        shuffle_lanes(&bytes("1 2"), &bytes("3 undef"), &[2, u32::MAX, 0, 3]),
        bytes("3 poison 1 undef")
    );
}

#[test]
fn bitcasts() {
    use ByteOrder::{Big, Little};
    use Mode::{Exact, Replace};
    let casts = [
        (Exact, Little, "i8", "1 2 3 4", "i16", "0x0201 0x0403"),
        (Exact, Big, "i8", "1 2 3 4", "i16", "0x0102 0x0304"),
        (Exact, Little, "i1", "1 0 1 1 0 0", "i3", "5 1"),
        (Exact, Big, "i12", "0x123 0x456", "i8", "0x12 0x34 0x56"),
        (Exact, Little, "f64", "1", "i32", "0 0x3FF00000"),
        (Exact, Little, "i64", "1 2", "i128", "0x20000000000000001"),
        (Exact, Little, "i8", "poison 2", "i16", "poison"),
        (Replace, Little, "i8", "poison 2 poison poison", "i16", "0x200 poison"),
        (Replace, Little, "i16", "undef 7", "i8", "undef undef 7 0"),
    ];
    for (mode, order, from, input, to, output) in casts {
        let (from, to) = (lane_type(from), lane_type(to));
        assert_eq!(
            bitcast_lanes(mode, order, &lanes(input, from), from, to),
            Outcome::Value(lanes(output, to))
        );
    }
    let byte = LaneType::Int(8);
    assert_eq!(bitcast_lanes(Exact, Little, &[Lane::Undef], byte, byte), Outcome::Declined);
}
