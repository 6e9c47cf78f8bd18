//! What calls give back.

use foldwright::Language;
use pyo3::prelude::*;

pub fn name_of(language: Language) -> &'static str {
    match language {
        Language::Llvm => "llvm",
        Language::Mlir => "mlir",
    }
}

/// What a run of passes has to say. `rewrites` and `seconds` are filled if the options ask.
#[pyclass(frozen, get_all, module = "foldwright")]
pub struct Report {
    warnings: Vec<String>,
    printed: String,
    rewrites: Vec<Rewrite>,
    seconds: Vec<(String, f64)>,
}

impl From<foldwright::Report> for Report {
    fn from(it: foldwright::Report) -> Self {
        let seconds =
            it.times.into_iter().map(|pass| (pass.pass, pass.time.as_secs_f64())).collect();
        Self {
            warnings: it.warnings,
            printed: it.printed,
            rewrites: it.rewrites.into_iter().map(Rewrite).collect(),
            seconds,
        }
    }
}

/// One rewrite. As a string it is what `--explain` prints.
#[pyclass(frozen, module = "foldwright")]
#[derive(Clone)]
pub struct Rewrite(foldwright::Rewrite);

#[pymethods]
impl Rewrite {
    #[getter]
    fn function(&self) -> &str {
        &self.0.function
    }

    #[getter]
    fn pass_name(&self) -> &str {
        &self.0.pass
    }

    /// The name of each rule, and where it is written.
    #[getter]
    fn rules(&self) -> Vec<(String, String)> {
        self.0.rules.clone()
    }

    #[getter]
    fn before(&self) -> Vec<String> {
        self.0.before.clone()
    }

    #[getter]
    fn after(&self) -> Vec<String> {
        self.0.after.clone()
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }
}

/// How often a loop runs each time that it is entered.
#[pyclass(frozen, get_all, module = "foldwright")]
pub struct TripCount {
    function: String,
    name: String,
    exact: Option<u64>,
    at_most: Option<u64>,
    back_edges: Option<String>,
}

impl From<foldwright::TripCount> for TripCount {
    fn from(
        foldwright::TripCount { function, name, exact, at_most, back_edges, .. }: foldwright::TripCount,
    ) -> Self {
        Self { function, name, exact, at_most, back_edges }
    }
}

/// A rule, or a fold that is written in Rust.
#[pyclass(frozen, get_all, module = "foldwright")]
pub struct RuleInfo {
    name: String,
    language: &'static str,
    place: String,
    standing: String,
    text: Option<String>,
}

impl From<foldwright::RuleInfo> for RuleInfo {
    fn from(
        foldwright::RuleInfo { name, language, place, standing, text, .. }: foldwright::RuleInfo,
    ) -> Self {
        Self { name, language: name_of(language), place, standing, text }
    }
}
