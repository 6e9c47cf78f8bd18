//! `musttail`: a call that must be able to reuse its caller's frame.

use foldwright_ir::{CallSite, Op, Opcode};

use super::Check;
use super::attributes::Callee;
use super::body::Checker;
use super::functions::convention;
use super::types::Signature;
use crate::module::AttributeKind::{self, *};
use crate::module::{AttributeSet, Slot};

/// The attributes that change how an argument is passed.
const ABI_ATTRIBUTES: [AttributeKind; 10] = [
    Sret,
    ByVal,
    InAlloca,
    InReg,
    AlignStack,
    SwiftSelf,
    SwiftAsync,
    SwiftError,
    Preallocated,
    ByRef,
];

/// The attributes that the conventions made for tail calls cannot honour.
const BARRED_FROM_TAIL_CONVENTIONS: [AttributeKind; 5] =
    [InAlloca, InReg, SwiftError, Preallocated, ByRef];

impl Checker<'_> {
    pub fn must_tail_call(
        &self,
        op: Op,
        site: &CallSite,
        callee: Signature<'_>,
        kind: Callee,
    ) -> Check {
        let caller = self.signature;
        ensure!(kind != Callee::InlineAsm, "inline assembly cannot be a musttail call");
        ensure!(
            caller.variadic == callee.variadic && caller.result == callee.result,
            "a musttail call must match its caller's result type, and be variadic if that is"
        );
        ensure!(
            self.function.convention == site.convention,
            "a musttail call must have its caller's calling convention"
        );
        self.returns_at_once(op)?;
        let passed = |index| self.module.attributes.at(site.attributes, Slot::Parameter(index));
        let received = |index| self.own_attributes(Slot::Parameter(index));
        if matches!(site.convention, convention::TAIL | convention::SWIFT_TAIL) {
            ensure!(
                !caller.variadic,
                "a musttail call in this calling convention cannot be variadic"
            );
            for set in (0..caller.parameters.len())
                .map(received)
                .chain((0..callee.parameters.len()).map(passed))
            {
                if let Some(barred) =
                    BARRED_FROM_TAIL_CONVENTIONS.iter().find(|&&kind| set.has(kind))
                {
                    refuse!(
                        "'{}' cannot go with musttail in this calling convention",
                        barred.keyword()
                    );
                }
            }
            return Ok(());
        }
        ensure!(
            kind == Callee::Intrinsic || caller.parameters == callee.parameters,
            "a musttail call must have its caller's parameter types"
        );
        ensure!(
            (0..caller.parameters.len())
                .all(|index| are_passed_alike(received(index), passed(index))),
            "a musttail call must pass its arguments as its caller received them"
        );
        Ok(())
    }

    /// Checks that a `ret` follows the call, with at most a `bitcast` of its result between.
    fn returns_at_once(&self, call: Op) -> Check {
        let body = self.body;
        let (mut result, mut next) = (body.first_result(call), body.next_op(call));
        if let Some(cast) = next.filter(|&op| {
            body.opcode(op) == Opcode::Bitcast && body.operands(op).first().copied() == result
        }) {
            (result, next) = (body.first_result(cast), body.next_op(cast));
        }
        let ret = next
            .filter(|&op| body.opcode(op) == Opcode::Ret)
            .ok_or("a ret must follow a musttail call")?;
        ensure!(
            body.operands(ret)
                .iter()
                .all(|&value| Some(value) == result || self.context.is_undef_or_poison(value)),
            "the result of a musttail call must be returned"
        );
        Ok(())
    }
}

fn are_passed_alike(one: &AttributeSet, other: &AttributeSet) -> bool {
    let alignment_matters = one.has(ByVal) || one.has(ByRef);
    ABI_ATTRIBUTES.iter().all(|&kind| one.get(kind) == other.get(kind))
        && (!alignment_matters || one.get(Align) == other.get(Align))
}
