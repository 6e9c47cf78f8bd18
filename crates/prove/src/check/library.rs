//! The intrinsics and the functions of the C library that have a meaning here.

use foldwright_ir::{Op, Opcode, Value};
use foldwright_llvm::analysis::Library;

use super::encoding::Lanes;
use super::memory::Change;
use super::objects::Storage;
use super::operations::Pure;
use super::pointer::{Byte, Pointer};
use super::promises::Promises;
use super::run::Run;
use super::undef::Role;
use super::{Modelled, unmodelled};
use crate::semantics::{ChoiceKind, Lane};
use crate::smt::{Sort, Term};

/// How far a string or a comparison of memory is followed.
const LONGEST_SCAN: u64 = 16;
/// What `malloc` gives on the common targets.
const HEAP_ALIGNMENT: u64 = 8;

impl<'t> Run<'_, 't, '_> {
    /// The result of a call, if its meaning is known.
    pub(super) fn known_call(
        &mut self,
        op: Op,
        arguments: &[Lanes<'t>],
    ) -> Modelled<Option<Lanes<'t>>> {
        let (scope, body, opcode) = (self.scope, self.body, self.body.opcode(op));
        let first = || arguments[0][0];
        match opcode {
            Opcode::Call | Opcode::Invoke => return self.library_call(op, arguments),
            Opcode::Expect => return Ok(Some(arguments[0].clone())),
            Opcode::Assume => {
                let holds = self.well_defined(&[first()])[0].bits;
                self.undefined_if(holds.is_zero());
                for bundle in scope.module.bundles(body, op) {
                    self.assume_bundle(scope.context.text(bundle.tag), bundle.operands)?;
                }
            }
            Opcode::LifetimeStart | Opcode::LifetimeEnd => {
                self.mark_lifetime(first(), opcode == Opcode::LifetimeStart)
            }
            Opcode::MemCpy | Opcode::MemMove | Opcode::MemSet => {
                self.bulk(op, opcode, arguments)?
            }
            _ => return self.pure(&self.as_pure(op), None, arguments).map(Some),
        }
        Ok(Some(Vec::new()))
    }

    fn assume_bundle(&mut self, tag: &[u8], operands: &[Value]) -> Modelled<()> {
        let number = operands.get(1).and_then(|&it| self.scope.context.as_int(it)?.to_u64());
        let mut promises = Promises::default();
        promises.is_well_defined = true;
        match (tag, operands.len(), number) {
            (b"ignore" | b"cold", ..) => return Ok(()),
            (b"noundef", 1, _) => {}
            (b"nonnull", 1, _) => promises.is_non_null = true,
            (b"align", 2, Some(bytes)) if bytes.is_power_of_two() => promises.alignment = bytes,
            (b"dereferenceable", 2, Some(bytes @ 1..)) => promises.dereferenceable = bytes,
            _ => return unmodelled("an assumption of this kind"),
        }
        let lanes = self.operand(operands[0])?;
        self.hold_to(&promises, lanes, self.body.ty(operands[0])).map(drop)
    }

    fn library_call(&mut self, op: Op, arguments: &[Lanes<'t>]) -> Modelled<Option<Lanes<'t>>> {
        let (scope, body) = (self.scope, self.body);
        if scope.module.calls_intrinsic(body, op, "llvm.donothing") {
            return Ok(Some(Vec::new()));
        }
        let gives_float = body.first_result(op).is_some_and(|it| body.ty(it).is_float());
        if let Some(opcode) = gives_float.then(|| scope.math_call(body, op)).flatten()
            && !scope.may_write(body, op)
        {
            return self.pure(&Pure { opcode, ..self.as_pure(op) }, None, arguments).map(Some);
        }
        let argument = |index: usize| arguments[index][0];
        let Some(function) = scope.library_call(body, op) else { return Ok(None) };
        let opcode = match function {
            Library::Memcpy => Opcode::MemCpy,
            Library::Memmove => Opcode::MemMove,
            _ => Opcode::MemSet,
        };
        Ok(Some(vec![match function {
            Library::Memcpy | Library::Memmove | Library::Memset => {
                self.bulk(op, opcode, arguments)?;
                argument(0)
            }
            Library::Malloc | Library::New => {
                self.heap_object(op, function, argument(0), self.world.size(1))
            }
            Library::Calloc => {
                let each = self.length(argument(1));
                self.heap_object(op, function, argument(0), each)
            }
            Library::Free => {
                self.free(argument(0));
                return Ok(Some(Vec::new()));
            }
            Library::Memcmp | Library::Bcmp => self.compare_memory(op, function, arguments)?,
            Library::Strlen => self.string_length(argument(0)),
            _ => return Ok(None),
        }]))
    }

    fn heap_object(
        &mut self,
        op: Op,
        function: Library,
        count: Lane<'t>,
        each: Term<'t>,
    ) -> Lane<'t> {
        let count = self.length(count);
        let (size, is_huge) = self.total_size(count, each);
        let pointer = self.allocate(self.body.result(op), Storage::Heap, size, HEAP_ALIGNMENT);
        if function == Library::Calloc {
            let zero = Byte::plain(self.terms.number(8, 0), self.terms.truth(false));
            self.change(pointer, Change::Fill { length: size, byte: Some(zero) });
        }
        if function == Library::New {
            self.perhaps_undefined(is_huge, "an allocation that fails");
            return Lane::defined(pointer.bits());
        }
        // A compiler may take an allocation that it removes to succeed, but never to fail.
        let may_fail = self.world.locals.is_in_target(self.side, self.body.result(op));
        let runs_out = self.world.unknown("runs out", &[pointer.object], Sort::Bool);
        let fails = is_huge | self.terms.truth(may_fail) & runs_out;
        Lane::defined(fails.choose(pointer.bits().like(0), pointer.bits()))
    }

    fn compare_memory(
        &mut self,
        op: Op,
        function: Library,
        arguments: &[Lanes<'t>],
    ) -> Modelled<Lane<'t>> {
        let (terms, length) = (self.terms, self.length(arguments[2][0]));
        self.gap(self.world.size(LONGEST_SCAN).ult(length), "a long comparison of memory");
        let count = length.value().map_or(LONGEST_SCAN, |it| it.low_u64().min(LONGEST_SCAN));
        let [left, right] = [0, 1].map(|index| {
            let at = self.span(arguments[index][0], length, false);
            self.bytes_at(at, count)
        });
        let (mut differs, mut is_less, mut poison) =
            (terms.truth(false), terms.truth(false), terms.truth(false));
        for ((left, right), offset) in left?.into_iter().zip(right?).zip(0..) {
            let is_inside = self.world.size(offset).ult(length);
            self.doubt(is_inside & (left.poison | right.poison), "a comparison of poison bytes");
            poison |= is_inside & !differs & (left.poison | right.poison);
            is_less |= is_inside & !differs & left.data.ult(right.data);
            differs |= is_inside & left.data.differs(right.data);
        }
        // Only the sign is fixed, and for `bcmp` not even that.
        let width = self.world.width_of(self.body.result_type(op));
        let any = self.machine.choose(ChoiceKind::Value, Sort::Bits(width));
        let has_right_sign =
            terms.truth(function == Library::Bcmp) | any.is_negative().equals(is_less);
        let number = (has_right_sign & !any.is_zero())
            .choose(any, is_less.choose(any.like(-1), any.like(1)));
        Ok(Lane { bits: differs.choose(number, any.like(0)), poison })
    }

    fn string_length(&mut self, string: Lane<'t>) -> Lane<'t> {
        let start = Pointer::of(self.well_defined(&[string])[0].bits);
        let (mut goes_on, mut length) = (self.terms.truth(true), self.world.size(0));
        // A constant is followed further, since each of its steps folds.
        for offset in 0..64 * LONGEST_SCAN {
            if goes_on.is_false() || offset >= LONGEST_SCAN && !goes_on.is_true() {
                break;
            }
            let byte = self.byte(self.now(), start.plus(offset));
            let byte =
                self.sample(&[Lane { bits: byte.data, poison: byte.poison }], Role::Settled)[0];
            self.access(start.plus(offset), self.world.size(1), goes_on, false);
            self.perhaps_undefined(goes_on & byte.poison, "a string with poison bytes");
            length = goes_on.choose(self.world.size(offset), length);
            goes_on &= !byte.bits.is_zero();
        }
        self.gap(goes_on, "a long string");
        Lane::defined(length)
    }
}
