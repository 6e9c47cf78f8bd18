//! What the shared rewriting code must ask of the IR that it works on.

use foldwright_ir::{Body, NewOp, Op, Opcode, Type, Value};
use foldwright_num::{FloatClasses, KnownBits, Range};

use crate::eval::{FloatEnvironment, Lane};
use crate::facts::Hazard;
use crate::{Controls, Numbers};

/// The seam between the shared code and one IR. Each default is the answer that claims nothing.
pub trait Host {
    /// The integer or float that a constant is, or has in every lane. With `skip_poison`, lanes
    /// that are poison do not count.
    fn constant(&self, body: &Body, value: Value, skip_poison: bool) -> Option<Lane>;

    /// A constant of type `ty` with `lane` in every lane, which `user` may use.
    fn make_constant(&self, body: &mut Body, user: Op, ty: Type, lane: Lane) -> Value;

    /// The lanes of a vector constant that lists them, if all are integers, floats, `undef` or poison.
    fn lanes(&self, _constant: Value) -> Option<Vec<Lane>> {
        None
    }

    /// The vector constant of type `ty` with these lanes, from a host that gives [`Self::lanes`].
    fn make_vector(&self, _ty: Type, _lanes: &[Lane]) -> Option<Value> {
        None
    }

    /// `scalar`, or a vector of it with the lanes of `shape`.
    fn with_scalar(&self, shape: Type, scalar: Type) -> Type;

    /// Makes a pure operation, in no block yet, in the vocabulary of the operation `beside`.
    fn create(&self, body: &mut Body, beside: Op, new: NewOp<'_>, ty: Type) -> Op;

    /// Whether an operation can be erased once its results have no use.
    fn is_removable(&self, body: &Body, op: Op) -> bool;

    /// One line that shows an operation, for a person to read.
    fn spell(&self, body: &Body, op: Op, _numbers: &Numbers) -> String {
        body.opcode(op).name().to_owned()
    }

    /// What the user has asked of this run.
    fn controls(&self) -> &Controls {
        Controls::NONE
    }

    /// Erases an operation that has no use.
    fn erase(&self, body: &mut Body, op: Op) {
        body.erase(op);
    }

    /// Whether rules and facts may look at an MLIR operation. One on a cycle must be refused.
    fn is_transparent(&self, _body: &Body, _op: Op) -> bool {
        true
    }

    /// How the function treats floats.
    fn float_environment(&self) -> FloatEnvironment {
        FloatEnvironment::default()
    }

    /// Whether the target would as gladly compute in the scalar type `to` as in `from`.
    fn may_change_type(&self, _from: Type, _to: Type) -> bool {
        true
    }

    /// The bits of a constant that is no splat, or of an integer made from an address.
    fn opaque_bits(&self, _body: &Body, _value: Value) -> Option<KnownBits> {
        None
    }

    /// The range that an annotation gives an integer, or in which a constant's lanes lie.
    fn declared_range(&self, _body: &Body, _value: Value) -> Option<Range> {
        None
    }

    /// The classes that an annotation leaves to a float, or that a constant's lanes have.
    fn declared_classes(&self, _body: &Body, _value: Value) -> FloatClasses {
        FloatClasses::all()
    }

    /// An operation that, on a call's first arguments, gives each class that the call may give.
    fn function_with_same_classes(&self, _body: &Body, _call: Op) -> Option<Opcode> {
        None
    }

    /// Whether a cast between a pointer and an integer loses no bit.
    fn keeps_all_bits(&self, _body: &Body, _cast: Op) -> bool {
        false
    }

    /// Whether each lane of a constant, or the result of a call, has at most one bit set.
    fn is_declared_single_bit(&self, _body: &Body, _value: Value) -> bool {
        false
    }

    /// Whether a pointer is known not to be null, without looking through phis and selects.
    fn is_non_null(&self, _body: &Body, _pointer: Value) -> bool {
        false
    }

    /// Whether two pointers are sure to be unequal by how they are made.
    fn addresses_differ(&self, _body: &Body, _left: Value, _right: Value) -> bool {
        false
    }

    /// Whether a constant's form, or an annotation, rules out the hazard.
    fn is_declared_free_of(&self, _body: &Body, _value: Value, _hazard: Hazard) -> bool {
        false
    }

    /// Whether something other than its flags can make an operation's result poison.
    fn has_poison_annotations(&self, _body: &Body, _op: Op) -> bool {
        false
    }

    /// Whether a call gives `undef` or poison only if an argument is, or by an annotation.
    fn is_poison_free_call(&self, _body: &Body, _call: Op) -> bool {
        false
    }
}
