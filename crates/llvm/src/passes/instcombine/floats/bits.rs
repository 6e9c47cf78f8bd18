//! Integer operations on the bits of a float, which are better said of the float.

use foldwright_ir::{Flags, Op, Opcode, Type, Value};
use foldwright_num::{
    Float, FloatClasses as Classes, FloatKind, FloatPredicate, Int, IntPredicate,
};
use foldwright_rewrite::eval::{Lane, Subnormals};
use foldwright_rewrite::{Change, ClassTest, Editor, Facts};

use super::build::{BuildFloats, number, sole_source};
use crate::Scope;
use crate::module::AttributeKind;

/// The type of the integers that hold the bits of each lane, if its top bit is the one sign.
fn bits_type(facts: &Facts<'_>, float: Value) -> Option<Type> {
    let kind = facts.float_kind(float).filter(|&kind| kind != FloatKind::PpcDouble)?;
    Some(facts.host.with_scalar(facts.body.ty(float), Type::int(kind.bits())))
}

/// For a bitcast of a float to an integer, lane for lane, the float.
pub(super) fn float_behind(facts: &Facts<'_>, bits: Value) -> Option<Value> {
    let [float] = facts.operands_of(bits, Opcode::Bitcast)?;
    (bits_type(facts, float)? == facts.body.ty(bits)).then_some(float)
}

/// The float of which `value` is all the bits, or some.
pub(super) fn tested_float(facts: &Facts<'_>, value: Value) -> Option<Value> {
    float_behind(facts, facts.operands_of(value, Opcode::And).map_or(value, |[bits, _]| bits))
}

fn int(facts: &Facts<'_>, value: Value) -> Option<Int> {
    match value.is_constant().then(|| facts.host.constant(facts.body, value, true))?? {
        Lane::Int(number) => Some(number),
        _ => None,
    }
}

fn may_use_floats(scope: Scope<'_>) -> bool {
    !scope.function_has(AttributeKind::NoImplicitFloat)
}

/// What a test of all of a float's bits, its exponent or its fraction says of its class.
pub(super) fn class_test(
    scope: Scope<'_>,
    facts: &Facts<'_>,
    condition: Value,
) -> Option<ClassTest> {
    let test = facts.comparison(condition).filter(|it| it.predicate.is_equality())?;
    let subject = tested_float(facts, test.left).filter(|_| may_use_floats(scope))?;
    let kind = facts.float_kind(subject).filter(|&kind| kind != FloatKind::X87)?;
    let (wanted, exponent) = (int(facts, test.right)?, Float::infinity(kind, false).to_int_bits());
    let fraction = &Int::signed_max(kind.bits()) ^ &exponent;
    let single = Classes::ZERO | Classes::INFINITE;
    let (if_equal, also_if_not) = match facts.operands_of(test.left, Opcode::And) {
        None => {
            let class = Float::from_int_bits(kind, &wanted).class();
            (single.contains(class).then_some(class)?, Classes::empty())
        }
        Some([_, mask]) => match int(facts, mask)? {
            mask if mask == exponent && wanted == mask => (!Classes::FINITE, Classes::empty()),
            _ if !wanted.is_zero() => return None,
            mask if mask == exponent => (Classes::ZERO | Classes::SUBNORMAL, Classes::empty()),
            mask if mask == fraction => (single | Classes::NORMAL, Classes::NORMAL),
            _ => return None,
        },
    };
    let otherwise = !if_equal | also_if_not;
    let (if_true, if_false) = if test.predicate == IntPredicate::Eq {
        (if_equal, otherwise)
    } else {
        (otherwise, if_equal)
    };
    Some(ClassTest { subject, if_true, if_false })
}

/// `icmp eq (and (bitcast x), exponent), 0` --> `is_fpclass(x, zero | subnormal)`.
pub(super) fn class_of_bits(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let tested = facts.body.operand(op, 0);
    tested_float(&facts, tested).filter(|_| facts.body.has_one_use(tested))?;
    let test = class_test(scope, &facts, facts.body.result(op)).filter(|it| it.is_exact())?;
    Some(Change::Replace(editor.test_classes(test.subject, test.if_true)))
}

/// For a test of a float's sign bit, the float, and whether the test holds where the bit is set.
pub(super) fn sign_test(facts: &Facts<'_>, condition: Value) -> Option<(Value, bool)> {
    let subject = float_behind(facts, facts.comparison(condition)?.left)?;
    Some((subject, facts.class_test(condition)?.if_true.intersects(Classes::NEGATIVE)))
}

fn build_sign_test(editor: &mut Editor<'_, '_>, float: Value, is_set: bool) -> Option<Change> {
    let ty = bits_type(&editor.facts(), float)?;
    let (predicate, bound) = if is_set { (IntPredicate::Slt, 0) } else { (IntPredicate::Sgt, -1) };
    let bound = Int::from_i64(editor.body.context().lane_width(ty)?, bound);
    let (bits, bound) = (editor.cast(Opcode::Bitcast, float, ty), editor.int(ty, bound));
    Some(Change::Replace(editor.compare(predicate, bits, bound)))
}

/// `fcmp olt (copysign(1.0, x)), 0.0` --> `icmp slt (bitcast x), 0`, and
/// `fcmp oeq (bitcast n), 0.0` --> `icmp eq (and n, signed_max), 0`.
pub(super) fn compare_as_bits(_: Scope<'_>, editor: &mut Editor<'_, '_>, op: Op) -> Option<Change> {
    let facts = editor.facts();
    let (predicate, [subject, zero]) = facts.float_comparison(facts.body.result(op))?;
    let source = sole_source(&facts, subject)
        .filter(|_| number(&facts, zero).is_some_and(Float::is_zero))?;
    match (facts.body.opcode(source), predicate, facts.body.inputs(source)) {
        (Opcode::CopySign, FloatPredicate::Olt, &[size, sign]) => {
            number(&facts, size).filter(|it| it.is_normal())?;
            build_sign_test(editor, sign, true)
        }
        (Opcode::Bitcast, FloatPredicate::Oeq | FloatPredicate::Une, &[bits]) => {
            let kind = facts.float_kind(subject).filter(|&kind| kind != FloatKind::X87)?;
            let ty = bits_type(&facts, subject).filter(|&ty| ty == facts.body.ty(bits))?;
            (facts.subnormal_mode(subject).input == Subnormals::Ieee).then_some(())?;
            let size = editor.binary_with(Opcode::And, bits, Int::signed_max(kind.bits()));
            let zero = editor.int(ty, Int::zero(kind.bits()));
            let test =
                if predicate == FloatPredicate::Oeq { IntPredicate::Eq } else { IntPredicate::Ne };
            Some(Change::Replace(editor.compare(test, size, zero)))
        }
        _ => None,
    }
}

/// `xor (bitcast x), signed_min` --> `bitcast (fneg x)`, and likewise for clearing or setting the bit.
pub(super) fn sign_bit_operation(
    scope: Scope<'_>,
    editor: &mut Editor<'_, '_>,
    op: Op,
) -> Option<Change> {
    let facts = editor.facts();
    let [bits, mask] = facts.body.leading_operands(op);
    let float = float_behind(&facts, bits)
        .filter(|_| facts.body.has_one_use(bits) && may_use_floats(scope))?;
    let mask = int(&facts, mask)?;
    let sign = Int::signed_min(mask.width());
    let steps: &[Opcode] = match facts.body.opcode(op) {
        Opcode::And if mask == Int::signed_max(mask.width()) => &[Opcode::FAbs],
        Opcode::Xor if mask == sign => &[Opcode::FNeg],
        Opcode::Or if mask == sign => &[Opcode::FAbs, Opcode::FNeg],
        _ => return None,
    };
    let signed =
        steps.iter().fold(float, |value, &step| editor.apply(step, Flags::empty(), &[value]));
    Some(Change::Replace(editor.cast(Opcode::Bitcast, signed, editor.body.ty(bits))))
}
