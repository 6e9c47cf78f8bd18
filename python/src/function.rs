//! Walking and editing one function.

use pyo3::prelude::*;

use crate::module::Module;

/// An instruction of LLVM IR, or an operation of MLIR. It serves until it is erased.
#[pyclass(frozen, eq, hash, from_py_object, module = "foldwright")]
#[derive(Clone, PartialEq, Hash)]
pub struct Operation(foldwright::Operation);

/// An argument, a result or a constant.
#[pyclass(frozen, eq, hash, from_py_object, module = "foldwright")]
#[derive(Clone, PartialEq, Hash)]
pub struct Value(foldwright::Value);

/// A function of a module. An edit is checked for its types at once, and for all else when the
/// module is next printed or run.
#[pyclass(frozen, module = "foldwright")]
pub struct Function {
    pub module: Py<Module>,
    pub name: String,
}

impl Function {
    fn with<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut foldwright::Function<'_>) -> Result<T, foldwright::Error> + Send,
    ) -> PyResult<T> {
        self.module.get().with(py, |module| work(&mut module.function(&self.name)?))
    }
}

fn values(values: Vec<foldwright::Value>) -> Vec<Value> {
    values.into_iter().map(Value).collect()
}

fn operations(operations: Vec<foldwright::Operation>) -> Vec<Operation> {
    operations.into_iter().map(Operation).collect()
}

#[pymethods]
impl Function {
    /// The parameters.
    fn arguments(&self, py: Python<'_>) -> PyResult<Vec<Value>> {
        self.with(py, |it| Ok(it.arguments())).map(values)
    }

    /// All operations in the order of the text, those in nested regions included.
    fn operations(&self, py: Python<'_>) -> PyResult<Vec<Operation>> {
        self.with(py, |it| Ok(it.operations())).map(operations)
    }

    /// The name, such as `add`, `call` or `arith.addi`.
    fn name_of(&self, py: Python<'_>, operation: Operation) -> PyResult<String> {
        self.with(py, |it| it.name_of(operation.0))
    }

    /// One line that shows the operation.
    fn describe(&self, py: Python<'_>, operation: Operation) -> PyResult<String> {
        self.with(py, |it| it.describe(operation.0))
    }

    /// The operands. The last of an LLVM `call` is its callee.
    fn operands(&self, py: Python<'_>, operation: Operation) -> PyResult<Vec<Value>> {
        self.with(py, |it| it.operands(operation.0)).map(values)
    }

    /// The results.
    fn results(&self, py: Python<'_>, operation: Operation) -> PyResult<Vec<Value>> {
        self.with(py, |it| it.results(operation.0)).map(values)
    }

    /// The operation that gives a value, if one does.
    fn definition(&self, py: Python<'_>, value: Value) -> PyResult<Option<Operation>> {
        self.with(py, |it| Ok(it.definition(value.0)?.map(Operation)))
    }

    /// The operations that use a value, each once.
    fn users(&self, py: Python<'_>, value: Value) -> PyResult<Vec<Operation>> {
        self.with(py, |it| it.users(value.0)).map(operations)
    }

    /// The number, if the value is an integer constant that fits in 64 signed bits.
    fn as_integer(&self, py: Python<'_>, value: Value) -> PyResult<Option<i64>> {
        self.with(py, |it| it.as_integer(value.0))
    }

    /// An integer constant of the type of `like`, that can be used at `before`.
    fn integer(
        &self,
        py: Python<'_>,
        before: Operation,
        like: Value,
        number: i64,
    ) -> PyResult<Value> {
        self.with(py, |it| it.integer(before.0, like.0, number)).map(Value)
    }

    /// Makes an operation such as `add` or `arith.cmpf olt` before another, and gives its result.
    fn build(
        &self,
        py: Python<'_>,
        before: Operation,
        name: &str,
        operands: Vec<Value>,
    ) -> PyResult<Value> {
        self.with(py, |it| {
            it.build(before.0, name, &Vec::from_iter(operands.iter().map(|it| it.0)))
        })
        .map(Value)
    }

    /// Makes every use of `old` a use of `new`, but for those by the operation that gives `new`.
    fn replace(&self, py: Python<'_>, old: Value, new: Value) -> PyResult<()> {
        self.with(py, |it| it.replace(old.0, new.0))
    }

    /// Erases an operation whose results have no use, and which does not end its block.
    fn erase(&self, py: Python<'_>, operation: Operation) -> PyResult<()> {
        self.with(py, |it| it.erase(operation.0))
    }
}
