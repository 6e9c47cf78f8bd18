//! The native half of the Python package: the calls of the `foldwright` crate, one for one.

mod function;
mod module;
mod records;

use std::ffi::OsString;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::{PyException, PyOSError};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

pyo3::create_exception!(
    foldwright,
    Error,
    PyException,
    "A refusal, with its `cause`, `line` and `column`."
);

fn exception(py: Python<'_>, error: &foldwright::Error) -> PyErr {
    let (raised, place) = (Error::new_err(error.to_string()), error.line_and_column());
    let value = raised.value(py);
    let filled = value
        .setattr("cause", error.cause())
        .and(value.setattr("line", place.map(|it| it.0)))
        .and(value.setattr("column", place.map(|it| it.1)));
    filled.err().unwrap_or(raised)
}

/// The threads of this process. A child of `fork` has none of its parent's, so it starts its own.
fn pool() -> PyResult<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    let (mut known, process) =
        (POOL.lock().unwrap_or_else(PoisonError::into_inner), std::process::id());
    if let Some((_, pool)) = known.as_ref().filter(|it| it.0 == process) {
        return Ok(pool.clone());
    }
    let pool = Arc::new(
        ThreadPoolBuilder::new().build().map_err(|cause| PyOSError::new_err(cause.to_string()))?,
    );
    // Dropping the parent's pool would wait on locks that no thread here can release.
    std::mem::forget(known.replace((process, pool.clone())));
    Ok(pool)
}

/// Does some work on our threads, without the interpreter lock.
fn detached<T: Send>(
    py: Python<'_>,
    work: impl FnOnce() -> Result<T, foldwright::Error> + Send,
) -> PyResult<T> {
    let pool = pool()?;
    py.detach(|| pool.install(work)).map_err(|error| exception(py, &error))
}

/// Simplifies an affine map, given as MLIR writes it between `affine_map<` and `>`.
#[pyfunction]
fn simplify_affine_map(py: Python<'_>, map: &str) -> PyResult<String> {
    detached(py, || foldwright::simplify_affine_map(map))
}

/// Every built-in rule and fold, of both IRs.
#[pyfunction]
fn built_in_rules(py: Python<'_>) -> Vec<records::RuleInfo> {
    py.detach(foldwright::built_in_rules).into_iter().map(Into::into).collect()
}

/// Does what the `foldwright` command does, and gives its exit status. It takes over the process.
#[pyfunction]
fn run_command_line(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| foldwright::run_command_line(arguments))
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::function::{Function, Operation, Value};
    #[pymodule_export]
    use super::module::{Module, Options, Rules};
    #[pymodule_export]
    use super::records::{Report, Rewrite, RuleInfo, TripCount};
    #[pymodule_export]
    use super::{Error, built_in_rules, run_command_line, simplify_affine_map};

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python looks for this name")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
