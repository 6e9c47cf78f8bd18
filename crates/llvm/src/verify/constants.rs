//! What may not be used as a value: intrinsics, LLVM's own variables and inline assembly.

use foldwright_ir::{ConstantKind, Opcode, Value};
use rustc_hash::FxHashSet;

use super::Check;
use crate::module::Module;

/// Variables that describe the module to the linker, and have no address.
const LINKER_LISTS: [&[u8]; 4] =
    [b"llvm.used", b"llvm.compiler.used", b"llvm.global_ctors", b"llvm.global_dtors"];

/// Checks a constant that is no callee, and all its parts that are not in `checked`.
#[inline]
pub(super) fn check(module: &Module, constant: Value, checked: &mut FxHashSet<Value>) -> Check {
    if check_root(module, constant)? && checked.insert(constant) {
        check_parts(module, constant, checked)?;
    }
    Ok(())
}

fn check_parts(module: &Module, constant: Value, checked: &mut FxHashSet<Value>) -> Check {
    let mut pending = vec![constant];
    while let Some(whole) = pending.pop() {
        for &part in module.context.constant_parts(whole) {
            if check_root(module, part)? && checked.insert(part) {
                pending.push(part);
            }
        }
    }
    Ok(())
}

/// Checks the top of a constant, and says whether it has parts.
#[inline]
fn check_root(module: &Module, constant: Value) -> Check<bool> {
    match module.context.constant_kind(constant) {
        Some(ConstantKind::Global(id)) => {
            let global = &module.globals[*id];
            ensure!(!global.is_intrinsic(), "an intrinsic can only be called; it has no address");
            ensure!(
                !(global.name.starts_with(b"llvm.") && LINKER_LISTS.contains(&&*global.name)),
                "@{} cannot be used as a value",
                global.name.escape_ascii()
            );
            Ok(false)
        }
        Some(ConstantKind::InlineAsm(_)) => refuse!("inline assembly can only be called"),
        Some(
            ConstantKind::Aggregate(_)
            | ConstantKind::Expr(_)
            | ConstantKind::Splat(_)
            | ConstantKind::PtrAuth(_),
        ) => Ok(true),
        _ => Ok(false),
    }
}

/// The constant under any pointer casts and offsets of zero.
pub(super) fn without_casts(module: &Module, mut constant: Value) -> Value {
    while let Some(expr) = module.context.as_expr(constant) {
        let is_cast = matches!(expr.opcode, Opcode::Bitcast | Opcode::AddrSpaceCast);
        let stays_put = expr.opcode == Opcode::Gep
            && expr.operands[1..].iter().all(|&index| module.context.is_zero(index));
        if !is_cast && !stays_put {
            break;
        }
        constant = expr.operands[0];
    }
    constant
}
