//! Brings a module that was written for an older LLVM up to date, as LLVM 22 does after reading.
//!
//! What is only a matter of spelling, such as typed pointers, is the reader's work.

mod attributes;
mod calls;
mod data_layout;
mod debug_calls;
mod declarations;
mod module_flags;
mod strip;
mod target_attributes;

use foldwright_ir::{Body, Diagnostic, Opcode, Value};
use rayon::prelude::*;

pub(crate) use self::attributes::old_memory_attribute;
pub(crate) use self::data_layout::upgraded_layout;
use self::declarations::Plan;
pub use self::declarations::undeclared_intrinsic;
pub(crate) use self::declarations::written_name;
use crate::module::Module;
use crate::verify::{self, VerifyError};

/// The value of the `Debug Info Version` flag for the only format that is still read.
const DEBUG_INFO_VERSION: u64 = 3;

/// The tag of the bundle in which a reader keeps the `!DIArgList` of an old debug intrinsic's call.
pub(crate) const ARGUMENT_LIST: &[u8] = b"DIArgList";

/// Whether [`upgrade`] refuses a module that is not well formed.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Checks {
    /// It does, so there is no need to verify the module again.
    Run,
    /// It does not, but it still drops debug information that is broken.
    Skip,
}

/// Upgrades a module that was just read, and gives calls of intrinsics their opcodes.
///
/// Debug information that is broken or of another version is dropped, with a warning.
pub fn upgrade(module: &mut Module, checks: Checks) -> Result<Vec<Diagnostic>, VerifyError> {
    upgrade_bodies(module);
    let version = module_flags::number(module, b"Debug Info Version").unwrap_or(0);
    module_flags::upgrade(module);
    target_attributes::upgrade(module);
    if checks == Checks::Run {
        verify::verify_code(module)?;
    }
    let reason = if version == DEBUG_INFO_VERSION {
        let Err(fault) = verify::verify_debug_info(module) else { return Ok(Vec::new()) };
        format!("ignoring invalid debug info: {fault}")
    } else {
        format!("ignoring debug info with an invalid version ({version})")
    };
    let is_stripped = strip::debug_info(module);
    if checks == Checks::Run {
        verify::verify_debug_info(module)?;
    }
    Ok(is_stripped.then(|| Diagnostic::warning(reason)).into_iter().collect())
}

fn upgrade_bodies(module: &mut Module) {
    let plan = Plan::new(module);
    let mut bodies = std::mem::take(&mut module.bodies);
    let upgrade_body = |body: &mut Option<Box<Body>>| {
        let mut callees = Vec::new();
        let Some(body) = body else { return callees };
        for block in body.blocks().collect::<Vec<_>>() {
            let mut cursor = body.first_op(block);
            while let Some(op) = cursor {
                cursor = body.next_op(op);
                if body.call_site(op).is_some() {
                    calls::upgrade(module, &plan, body, op, &mut callees);
                }
            }
        }
        callees
    };
    let callees = bodies.par_iter_mut().map(upgrade_body).collect();
    module.bodies = bodies;
    plan.finish(module, callees);
}

/// The pointer under any casts and offsets of zero.
pub(crate) fn without_pointer_casts(body: &Body, pointer: Value) -> Value {
    /// Casts can form a cycle in unreachable code.
    const LONGEST_CHAIN: usize = 64;
    let source = |&pointer: &Value| {
        let op = body.defining_op(pointer)?;
        let (&source, indices) = body.operands(op).split_first()?;
        let is_cast =
            matches!(body.opcode(op), Opcode::Bitcast | Opcode::AddrSpaceCast | Opcode::Gep);
        (is_cast && indices.iter().all(|&index| body.context().is_zero(index))).then_some(source)
    };
    std::iter::successors(Some(pointer), source).take(LONGEST_CHAIN).last().unwrap_or(pointer)
}
