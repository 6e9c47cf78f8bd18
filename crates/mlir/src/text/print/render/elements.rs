//! The text of the elements of dense attributes.

use foldwright_ir::{Symbol, Type};
use foldwright_num::{Float, Int};

use super::put;
use crate::model::{Attr, AttrData, Dense, MlirContext, Scalar};
use crate::text::spelling::{write_hex, write_string};

/// More elements than this are printed as one hexadecimal string.
const LISTED_ELEMENTS: u64 = 100;

/// Writes a number of the type `ty`.
pub(super) fn write_number_of(context: &MlirContext, ty: Type, number: &Scalar, out: &mut Vec<u8>) {
    match number {
        Scalar::Float(number) => _ = number.write_mlir(out),
        Scalar::Int(number) => match context.integer_width(ty) {
            Some(1) => put(out, if number.is_zero() { "false" } else { "true" }),
            _ if context.is_unsigned(ty) => number.write_unsigned(out),
            _ => number.write_signed(out),
        },
    }
}

/// Writes `: 1, 2` for the values of an `array<...>`.
pub(super) fn write_dense_array(
    context: &MlirContext,
    element: Type,
    values: &[i64],
    out: &mut Vec<u8>,
) {
    let width = context.scalar_width(element).expect("the elements are numbers");
    for (index, &value) in values.iter().enumerate() {
        let bits = Int::from_i64(width, value);
        let number = match element.float_kind() {
            Some(kind) => Scalar::Float(Float::from_int_bits(kind, &bits)),
            None => Scalar::Int(bits),
        };
        put(out, if index == 0 { ": " } else { ", " });
        write_number_of(context, element, &number, out);
    }
}

/// Writes what is between the brackets of `dense<...>`.
pub(super) fn write_dense(
    context: &MlirContext,
    dense: Dense,
    may_be_hex: bool,
    out: &mut Vec<u8>,
) {
    let (ty, parts) = context.dense_layout(dense.ty).expect("the elements are numbers");
    if may_be_hex && !dense.splat && context.static_size(dense.ty) > Some(LISTED_ELEMENTS) {
        let bytes = context.text(dense.bytes);
        put(out, "\"0x");
        if (context.integer_width(ty), parts) == (Some(1), 1) {
            let pack = |bits: &[u8]| bits.iter().rev().fold(0, |byte, bit| byte << 1 | bit);
            write_hex(out, &bytes.chunks(8).map(pack).collect::<Vec<_>>());
        } else {
            write_hex(out, bytes);
        }
        return put(out, "\"");
    }
    let mut numbers = context.dense_numbers(dense);
    let count = numbers.len() / parts;
    write_nested(context, dense.ty, count, out, |out| {
        let marks: &[&str] = if parts == 2 { &["(", ","] } else { &[""] };
        for (mark, number) in marks.iter().zip(numbers.by_ref()) {
            put(out, mark);
            write_number_of(context, ty, &number, out);
        }
        put(out, if parts == 2 { ")" } else { "" });
    });
}

/// One bare index reads back as one place, so it stands only beside one bare value.
pub(super) fn write_sparse_indices(
    context: &MlirContext,
    indices: Attr,
    values: Attr,
    out: &mut Vec<u8>,
) {
    let &AttrData::Dense(indices) = context.attr_data(indices) else {
        unreachable!("indices are numbers")
    };
    let is_one_value = match context.attr_data(values) {
        AttrData::Dense(values) => values.splat,
        AttrData::DenseStrings { strings, .. } => strings.len() == 1,
        _ => unreachable!("the values are dense"),
    };
    if is_one_value || !indices.splat {
        return write_dense(context, indices, false, out);
    }
    let count = context.static_size(indices.ty).unwrap_or_default() as usize;
    write_nested(context, indices.ty, count, out, |out| write_dense(context, indices, false, out));
}

/// Writes what is between the brackets of a `dense<...>` of strings.
pub(super) fn write_dense_strings(
    context: &MlirContext,
    ty: Type,
    strings: &[Symbol],
    out: &mut Vec<u8>,
) {
    let mut texts = strings.iter().map(|&string| context.text(string));
    write_nested(context, ty, strings.len(), out, |out| {
        write_string(out, texts.next().unwrap_or_default())
    });
}

/// Writes `count` elements in the nested lists of a type's shape; a splat's one element is bare.
fn write_nested(
    context: &MlirContext,
    ty: Type,
    count: usize,
    out: &mut Vec<u8>,
    mut element: impl FnMut(&mut Vec<u8>),
) {
    let shape = context.shape(ty).filter(|_| count > 1).unwrap_or_default();
    let (mut position, mut closed) = (vec![0; shape.len()], shape.len());
    for index in 0..count {
        put(out, if index == 0 { "" } else { ", " });
        out.resize(out.len() + closed, b'[');
        element(out);
        closed = 0;
        for (place, &size) in position.iter_mut().zip(shape).rev() {
            *place = (*place + 1) % size;
            if *place != 0 {
                break;
            }
            closed += 1;
        }
        out.resize(out.len() + closed, b']');
    }
}
