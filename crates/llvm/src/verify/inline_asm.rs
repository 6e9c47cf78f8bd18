//! Inline assembly: its constraints, and how they fit the call.

use foldwright_ir::{CallSite, InlineAsm, Op, Opcode, Type};

use super::body::Checker;
use super::{Check, types};
use crate::module::{AttributeKind, Slot};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// An output that the call returns.
    Result,
    /// An output through a pointer argument.
    IndirectOutput,
    Input,
    IndirectInput,
    Label,
    Clobber,
}

/// What a constraint is for, if it is well formed. `earlier` has the roles of those before it.
fn role_of(constraint: &[u8], earlier: &[Role]) -> Option<Role> {
    let (role, codes) = match constraint {
        [b'=', b'*', codes @ ..] => (Role::IndirectOutput, codes),
        [b'=', codes @ ..] => (Role::Result, codes),
        [b'*', codes @ ..] => (Role::IndirectInput, codes),
        [b'!', codes @ ..] => (Role::Label, codes),
        [b'~', b'{', ..] => (Role::Clobber, &constraint[1..]),
        [b'~', ..] => return None,
        codes => (Role::Input, codes),
    };
    let is_output = |role| matches!(role, Role::Result | Role::IndirectOutput);
    let codes = codes.strip_prefix(b"&").filter(|_| is_output(role)).unwrap_or(codes);
    let codes = codes.strip_prefix(b"%").unwrap_or(codes);
    let is_valid = match codes {
        [] | [b'&' | b'%' | b'#' | b'*', ..] => false,
        [b'{', rest @ ..] => rest.contains(&b'}'),
        [b'0'..=b'9', ..] => {
            let digits = codes.split(|byte| !byte.is_ascii_digit()).next()?;
            let tied_to: usize = str::from_utf8(digits).ok()?.parse().ok()?;
            !is_output(role) && is_output(*earlier.get(tied_to)?)
        }
        _ => true,
    };
    is_valid.then_some(role)
}

fn roles(constraints: &[u8]) -> Check<Vec<Role>> {
    let mut roles = Vec::new();
    let (mut are_outputs_over, mut has_clobber) = (false, false);
    for constraint in constraints.split(|&byte| byte == b',').filter(|_| !constraints.is_empty()) {
        let Some(role) = role_of(constraint, &roles) else {
            refuse!("the constraint '{}' is malformed", constraint.escape_ascii())
        };
        let is_output = matches!(role, Role::Result | Role::IndirectOutput);
        ensure!(
            !(is_output && are_outputs_over) && (!has_clobber || role == Role::Clobber),
            "constraints go in the order of outputs, inputs and clobbers"
        );
        are_outputs_over |= !is_output;
        has_clobber |= role == Role::Clobber;
        roles.push(role);
    }
    Ok(roles)
}

impl Checker<'_> {
    pub fn inline_asm(&self, op: Op, site: &CallSite, asm: &InlineAsm) -> Check {
        let roles = roles(self.context.text(asm.constraints))?;
        let signature = types::signature(self.context, site.signature)?;
        let count = |wanted| roles.iter().filter(|&&role| role == wanted).count();
        let fields = self.context.struct_body(signature.result).map(|body| body.fields.len());
        let is_result_right = match count(Role::Result) {
            0 => signature.result == Type::VOID,
            1 => fields.is_none(),
            several => fields == Some(several),
        };
        ensure!(is_result_right, "the result does not fit the output constraints");
        let passed = || {
            roles.iter().filter(|role| !matches!(role, Role::Result | Role::Label | Role::Clobber))
        };
        ensure!(
            !signature.variadic && passed().count() == signature.parameters.len(),
            "the arguments do not fit the input constraints"
        );
        for (index, (&role, ty)) in passed().zip(signature.parameters).enumerate() {
            let is_indirect = role != Role::Input;
            let has_type = self
                .module
                .attributes
                .at(site.attributes, Slot::Parameter(index))
                .has(AttributeKind::ElementType);
            ensure!(
                !is_indirect || ty.is_pointer(),
                "the argument of an indirect constraint must be a pointer"
            );
            ensure!(
                is_indirect == has_type,
                "just the arguments of indirect constraints have 'elementtype'"
            );
        }
        let is_callbr = self.body.opcode(op) == Opcode::CallBr;
        let indirect_targets = if is_callbr { self.body.op_blocks(op).len() - 1 } else { 0 };
        ensure!(
            count(Role::Label) == indirect_targets,
            "each label constraint needs one indirect target of a callbr"
        );
        ensure!(!is_callbr || !asm.unwind, "the assembly of a callbr cannot unwind");
        Ok(())
    }
}
