//! Modules, and how passes are run on them.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use foldwright::Language;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::pybacked::{PyBackedBytes, PyBackedStr};

use crate::function::Function;
use crate::records::{Report, TripCount, name_of};
use crate::{detached, exception, pool};

/// Rewrite rules of your own, from the text of a rule file.
#[pyclass(frozen, module = "foldwright")]
pub struct Rules(foldwright::Rules);

#[pymethods]
impl Rules {
    #[new]
    fn new(py: Python<'_>, text: &str) -> PyResult<Self> {
        detached(py, || foldwright::Rules::parse(text)).map(Self)
    }
}

/// What a run of passes may use, and what it keeps a record of.
#[pyclass(frozen, module = "foldwright")]
pub struct Options(foldwright::Options);

#[pymethods]
impl Options {
    #[new]
    #[pyo3(signature = (*, rules = None, disable_rules = vec![], fuel = None, record = false, explain = false, pure_operations = vec![], ignore_optnone = false))]
    fn new(
        rules: Option<&Rules>,
        disable_rules: Vec<String>,
        fuel: Option<u64>,
        record: bool,
        explain: bool,
        pure_operations: Vec<String>,
        ignore_optnone: bool,
    ) -> Self {
        use foldwright::Options as Native;
        let options = rules.iter().fold(Native::default(), |it, rules| it.rules(rules.0.clone()));
        let options = disable_rules.iter().fold(options, |it, name| it.disable_rule(name));
        let options = pure_operations.iter().fold(options, |it, name| it.pure_operation(name));
        let options = fuel.into_iter().fold(options, Native::fuel);
        let switches = [Native::record, Native::explain, Native::ignore_optnone].into_iter().zip([
            record,
            explain,
            ignore_optnone,
        ]);
        Self(switches.fold(options, |it, (set, is_on)| if is_on { set(it) } else { it }))
    }

    /// A copy that explains this function, and only those that are named in this way.
    fn explain_function(&self, name: &str) -> Self {
        Self(self.0.clone().explain_function(name))
    }
}

fn given(options: Option<&Options>) -> foldwright::Options {
    options.map(|it| it.0.clone()).unwrap_or_default()
}

#[derive(FromPyObject)]
enum Input {
    #[pyo3(annotation = "str")]
    Text(PyBackedStr),
    #[pyo3(annotation = "bytes")]
    Bytes(PyBackedBytes),
}

/// A program in LLVM IR or in MLIR, read from text or from bitcode and verified.
#[pyclass(frozen, module = "foldwright")]
pub struct Module(Mutex<foldwright::Module>);

impl Module {
    /// The lock is taken outside the pool, whose threads may take up other work while they wait.
    pub fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut foldwright::Module) -> Result<T, foldwright::Error> + Send,
    ) -> PyResult<T> {
        let pool = pool()?;
        let outcome = py.detach(|| {
            let module = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
            pool.install(|| work(module))
        });
        outcome.map_err(|error| exception(py, &error))
    }
}

#[pymethods]
impl Module {
    #[new]
    #[pyo3(signature = (source, language = None))]
    fn new(py: Python<'_>, source: Input, language: Option<&str>) -> PyResult<Self> {
        let named =
            |name| [Language::Llvm, Language::Mlir].into_iter().find(|&it| name_of(it) == name);
        let language = language
            .map(|name| {
                named(name).ok_or_else(|| PyValueError::new_err("the language is 'llvm' or 'mlir'"))
            })
            .transpose()?;
        let bytes = match &source {
            Input::Text(text) => text.as_bytes(),
            Input::Bytes(bytes) => bytes,
        };
        let read = || {
            language.map_or_else(
                || foldwright::Module::read(bytes),
                |it| foldwright::Module::read_as(it, bytes),
            )
        };
        detached(py, read).map(|it| Self(it.into()))
    }

    /// Reads and verifies a file. Errors name it.
    #[staticmethod]
    fn read_file(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        detached(py, || foldwright::Module::read_file(path)).map(|it| Self(it.into()))
    }

    /// `"llvm"` or `"mlir"`.
    #[getter]
    fn language(&self, py: Python<'_>) -> PyResult<&'static str> {
        self.with(py, |it| Ok(name_of(it.language())))
    }

    /// What the reader had to say.
    #[getter]
    fn warnings(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.warnings().into()))
    }

    /// Raises `Error` if an edit has made the module invalid.
    fn verify(&self, py: Python<'_>) -> PyResult<()> {
        self.with(py, |it| it.verify())
    }

    /// Runs the passes that `foldwright simplify` does.
    #[pyo3(signature = (options = None))]
    fn simplify(&self, py: Python<'_>, options: Option<&Options>) -> PyResult<Report> {
        self.with(py, |it| it.simplify(&given(options))).map(Into::into)
    }

    /// Runs a pipeline, as `opt -passes=` or `mlir-opt --pass-pipeline=` takes it.
    #[pyo3(signature = (pipeline, options = None))]
    fn run(&self, py: Python<'_>, pipeline: &str, options: Option<&Options>) -> PyResult<Report> {
        self.with(py, |it| it.run(pipeline, &given(options))).map(Into::into)
    }

    /// Lowers MLIR to its `llvm` dialect.
    #[pyo3(signature = (options = None))]
    fn lower(&self, py: Python<'_>, options: Option<&Options>) -> PyResult<Report> {
        self.with(py, |it| it.lower(&given(options))).map(Into::into)
    }

    /// The LLVM IR of a module in MLIR's `llvm` dialect.
    #[pyo3(signature = (triple = None))]
    fn translate(&self, py: Python<'_>, triple: Option<&str>) -> PyResult<Self> {
        self.with(py, |it| it.translate(triple)).map(|it| Self(it.into()))
    }

    /// The text of the module.
    fn to_text(&self, py: Python<'_>) -> PyResult<String> {
        self.with(py, |it| it.to_text())
    }

    fn __str__(&self, py: Python<'_>) -> PyResult<String> {
        self.to_text(py)
    }

    /// The bitcode of a module of LLVM IR.
    fn to_bitcode(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        self.with(py, |it| it.to_bitcode())
    }

    /// The names of the functions that have a body, in order.
    fn function_names(&self, py: Python<'_>) -> PyResult<Vec<String>> {
        self.with(py, |it| Ok(it.function_names()))
    }

    /// The function with this name and a body, to walk or to edit.
    fn function(module: Bound<'_, Self>, name: String) -> PyResult<Function> {
        module.get().with(module.py(), |it| it.function(&name).map(drop))?;
        Ok(Function { module: module.unbind(), name })
    }

    /// The count of each loop of each function.
    fn trip_counts(&self, py: Python<'_>) -> PyResult<Vec<TripCount>> {
        Ok(self.with(py, |it| it.trip_counts())?.into_iter().map(Into::into).collect())
    }
}
