//! Integer operations, their flags and their undefined cases.

use super::*;

#[test]
fn a_broken_flag_gives_poison() {
    check_both_modes(
        "add nsw i8 | 127 -1 | 1 -> poison 0
        add nuw i8 | 127 -1 | 1 -> -128 poison
        sub nsw i8 | -128 0 | 1 -> poison -1
        sub nuw i8 | -128 0 | 1 -> 127 poison
        mul nsw i8 | 64 -64 | 2 -> poison -128
        mul nuw i8 | 64 -64 | 2 -> -128 poison
        shl nsw i8 | 64 -64 | 1 -> poison -128
        shl nuw i8 | 64 -64 | 1 -> -128 poison
        lshr exact i8 | -4 6 | 2 -> 63 poison
        ashr exact i8 | -4 6 | 2 -> -1 poison
        udiv exact i8 | 6 7 | 3 -> 2 poison
        sdiv exact i8 | -6 -7 | 3 -> -2 poison
        or disjoint i8 | 1 2 | 2 -> 3 poison
        zext nneg i16 | 1:i8 -1:i8 -> 1 poison
        trunc nuw i8 | 255:i16 -1:i16 -> -1 poison
        trunc nsw i8 | 255:i16 -1:i16 -> poison -1
        icmp samesign ult i1 | 1:i8 -1:i8 | 2:i8 -> 1 poison
        abs i8 | -128 -3 | 1:i1 -> poison 3
        abs i8 | -128 | 0:i1 -> -128
        ctlz i8 | 0 1 | 1:i1 -> poison 7
        cttz i8 | 0 4 | 0:i1 -> 8 2",
    );
}

#[test]
fn division() {
    check_both_modes(
        "udiv i8 | 1 1 | 1 0 -> undefined
        urem i8 | poison | 0 -> undefined
        sdiv i8 | 1 | poison -> undefined
        sdiv i8 | poison | -1 -> undefined
        sdiv i8 | poison | 2 -> poison
        srem i8 | -128 | -1 -> undefined
        floor_sdiv i8 | -128 | -1 -> undefined
        udiv i8 | -128 | -1 -> 0
        ceil_sdiv i16 | -32768 10 | 9 -> -3640 2
        floor_sdiv i16 | -32768 10 | 9 -> -3641 1
        ceil_udiv i8 | 255 | 2 -> 128",
    );
}

#[test]
fn shifts_and_intrinsics() {
    check_both_modes(
        "shl i8 | 1 | 7 8 -> -128 poison
        lshr i128 | 1 | 0x10000000000000000 -> poison
        ushl_sat i8 | 64 | 1 2 8 -> 128 255 poison
        sshl_sat i8 | 64 -65 | 1 -> 127 -128
        fshl i8 | 0x12 | 0x34 | 0 12 -> 0x12 0x23
        fshr i8 | 0x12 | 0x34 | 0 12 -> 0x34 0x23
        fshl i1 | 1 | 0 | 1 -> 1
        scmp i2 | -1:i8 0:i8 1:i8 | 0:i8 -> -1 0 1
        ucmp i2 | -1:i8 | 0:i8 -> 1
        bswap i16 | 0x1234 -> 0x3412
        ctpop i100 | -1 -> 100",
    );
}

#[test]
fn pairs() {
    check_both_modes(
        "uadd_with_overflow i8 | 200 1 | 100 -> 44 101 1:i1 0:i1
        smul_with_overflow i8 | -128 | -1 -> -128 1:i1
        ssub_with_overflow i8 | poison | 1 -> poison poison
        umul_extended i64 | -1 | 2 -> -2 1
        smul_extended i64 | -1 | 2 -> -2 -1",
    );
}

#[test]
fn select_and_freeze() {
    check_both_modes(
        "select i8 | 1:i1 0:i1 poison | 3 | poison -> 3 poison poison
        freeze i8 | 3 -> 3",
    );
    check_replace_only(&FloatEnvironment::default(), "freeze i8 | poison undef -> 0 0");
}

#[test]
fn what_is_not_modelled_is_declined() {
    check_both_modes(
        "add i8 | 1 -> declined
        load i8 | 1 -> declined
        inttoptr i64 | 1 -> declined
        add i8 | 1 2 | 1 2 3 -> declined",
    );
}

#[test]
fn wide_folds_cost_more_and_absurd_ones_are_declined() {
    let cost_of = |text: &str, value: &str| {
        let operation = operation(text);
        cost(&operation, &[lane(value, operation.result), lane(value, operation.result)])
    };
    assert_eq!(cost_of("mul i64", "-3"), Some(1));
    assert!(cost_of("mul i65536", "-3") > cost_of("add i65536", "-3"));
    assert!(cost_of("add i65536", "-3") > Some(1));
    assert_eq!(cost_of("udiv i1000000", "-3"), None);
    check_both_modes("udiv i1000000 | -3 | -5 -> declined\nmul i1000000 | 3 | 5 -> 15");
}
