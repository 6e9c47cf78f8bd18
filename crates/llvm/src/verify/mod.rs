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
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldwright_ir::{AttributeList, Body, GlobalId, MetadataId, Op, Type, Value};
use foldwright_rewrite::parallel::{batches, map_with_state};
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
/// A failed check may leave false entries, so the memo is then dropped.
#[derive(Default)]
struct Memo {
    stack_types: FxHashSet<Type>,
    global_types: FxHashSet<Type>,
    constants: FxHashSet<Value>,
    attachments: FxHashSet<Attachment>,
    intrinsics: FxHashMap<GlobalId, Option<&'static Intrinsic>>,
    tbaa: tbaa::Memo,
    /// The calls whose attributes fit their callee and their types, and ask nothing of the values.
    calls: FxHashSet<(Type, [AttributeList; 2], attributes::Callee)>,
}

/// Verifies the functions of one module, and remembers across them what it has found to be sound.
pub(crate) struct Verifier(Vec<Mutex<Memo>>);

impl Default for Verifier {
    fn default() -> Self {
        Self(std::iter::repeat_with(Mutex::default).take(rayon::current_num_threads()).collect())
    }
}

impl Verifier {
    fn with_memo(
        &self,
        check: impl FnOnce(&mut Memo) -> Result<(), VerifyError>,
    ) -> Result<(), VerifyError> {
        let own = &self.0[rayon::current_thread_index().unwrap_or(0) % self.0.len()];
        let memo = &mut *own.lock().unwrap_or_else(PoisonError::into_inner);
        check(memo).inspect_err(|_| *memo = Memo::default())
    }

    /// Checks one function with a body that need not be in the module, as while a pass holds it.
    pub fn function(
        &self,
        module: &Module,
        function: GlobalId,
        body: &Body,
    ) -> Result<(), VerifyError> {
        self.with_memo(|memo| body::check(module, function, body, memo))?;
        debug_info::check_body(module, function, body)
    }
}

/// Checks a whole module, its debug information included.
pub fn verify(module: &Module) -> Result<(), VerifyError> {
    verify_code(module)?;
    verify_debug_info(module)
}

/// Checks all but the debug information.
pub(crate) fn verify_code(module: &Module) -> Result<(), VerifyError> {
    let verifier = Verifier::default();
    first_fault_of_globals(module, |id| {
        verifier.with_memo(|memo| {
            Place::Global(id).locate(globals::check(module, id, memo))?;
            module.body(id).map_or(Ok(()), |body| body::check(module, id, body, memo))
        })
    })?;
    globals::check_alias_cycles(module)?;
    module_metadata::check(module)
}

/// Checks the globals in parallel.
fn first_fault_of_globals(
    module: &Module,
    check: impl Fn(GlobalId) -> Result<(), VerifyError> + Sync,
) -> Result<(), VerifyError> {
    /// How many instructions a thread takes at a time.
    const BATCH_OPS: usize = 2000;
    let order = &module.globals.order;
    let sizes = order.iter().map(|&id| 4 + module.body(id).map_or(0, Body::op_capacity));
    let check_all = |(): &mut (), batch: &Range<usize>| {
        order[batch.clone()].iter().try_for_each(|&id| check(id))
    };
    map_with_state(&batches(sizes, BATCH_OPS), || (), check_all).0.into_iter().collect()
}
