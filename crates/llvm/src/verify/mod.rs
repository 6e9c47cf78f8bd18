//! Checks that a module is well formed.
//!
//! The verifier trusts neither a reader nor a pass: it checks every operand and result type. It
//! takes time linear in the module, and of several faults reports the first in printing order.

/// Returns a fault, whose message is formatted only then, unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::verify::fault(format_args!($($message)+)));
        }
    };
}

/// Returns a fault.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::verify::fault(format_args!($($message)+)))
    };
}

mod attachments;
mod attributes;
mod body;
mod calls;
mod constants;
mod convergence;
mod debug_info;
mod exceptions;
mod function_attributes;
mod functions;
mod globals;
mod inline_asm;
mod instructions;
mod intrinsic_calls;
mod memory;
mod module_metadata;
mod profile;
mod runtime_intrinsics;
mod tail_calls;
mod tbaa;
mod types;
mod vector_intrinsics;

use std::fmt;

use foldwright_ir::{Body, GlobalId, MetadataId, Op, Type, Value};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::debug_info::check as verify_debug_info;
pub use self::types::is_valid_cast;
use crate::intrinsics::Intrinsic;
use crate::module::{Attachment, Module};

/// What a fault is about.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Place {
    /// The module as a whole.
    Module,
    /// A function's header, a variable, an alias or an ifunc.
    Global(GlobalId),
    /// An instruction of a function, or a debug record just before it.
    Op(GlobalId, Op),
    /// A metadata node.
    Metadata(MetadataId),
}

/// A rule of LLVM IR that a module breaks.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct VerifyError {
    /// The rule, as a phrase in lower case.
    pub message: String,
    /// Where it is broken.
    pub place: Place,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for VerifyError {}

/// The outcome of a check whose caller knows the place.
type Check<T = ()> = Result<T, Box<str>>;

#[cold]
#[inline(never)]
fn fault(message: fmt::Arguments<'_>) -> Box<str> {
    message.to_string().into()
}

impl Place {
    /// Gives this place to the fault of a check.
    #[inline]
    fn locate<T>(self, check: Check<T>) -> Result<T, VerifyError> {
        check.map_err(|message| VerifyError { message: message.into(), place: self })
    }
}

/// What one thread has found to be sound, so that a shared item is not checked at each use.
///
/// A failed check may leave false entries. They can only hide faults that come later.
#[derive(Default)]
struct Memo {
    stack_types: FxHashSet<Type>,
    global_types: FxHashSet<Type>,
    constants: FxHashSet<Value>,
    attachments: FxHashSet<Attachment>,
    intrinsics: FxHashMap<GlobalId, Option<&'static Intrinsic>>,
    tbaa: tbaa::Memo,
}

/// Checks a whole module, its debug information included.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    verify_code(module)?;
    verify_debug_info(module)
}

/// Checks one function with a body that need not be in the module, as while a pass holds it.
pub fn verify_function(
    module: &Module,
    function: GlobalId,
    body: &Body,
) -> Result<(), VerifyError> {
    body::check(module, function, body, &mut Memo::default())?;
    debug_info::check_body(module, function, body)
}

/// Checks all but the debug information.
pub(crate) fn verify_code(module: &Module) -> Result<(), VerifyError> {
    first_fault_of_globals(module, |memo: &mut Memo, id| {
        Place::Global(id).locate(globals::check(module, id, memo))?;
        module.body(id).map_or(Ok(()), |body| body::check(module, id, body, memo))
    })?;
    globals::check_alias_cycles(module)?;
    module_metadata::check(module)
}

/// Checks the globals in parallel, with some state for each thread.
fn first_fault_of_globals<State: Default>(
    module: &Module,
    check: impl Fn(&mut State, GlobalId) -> Result<(), VerifyError> + Send + Sync,
) -> Result<(), VerifyError> {
    let checks =
        module.globals.order.par_iter().map_init(State::default, |state, &id| check(state, id));
    checks.find_first(Result::is_err).unwrap_or(Ok(()))
}
