//! Each long, deep or cyclic shape of `bench/shapes.py` under every pass of its IR, on a small stack.

use std::process::Command;

use foldwright::{Language, Module, Options};

/// A walk that recursed would need more than the stack has, even at 130 bytes a level.
const SIZE: &str = "2000";
const STACK_BYTES: usize = 256 << 10;
/// These may use up the work budget.
const HUGE_LOOPS: [&str; 2] = ["ll-nested-loops", "ll-scev-deep"];

fn shapes(arguments: &[&str]) -> String {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/../../bench/shapes.py");
    let output = Command::new("python3").arg(script).args(arguments).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap()
}

fn pipelines(language: Language) -> Vec<String> {
    let anchored =
        |pass: &foldwright_mlir::passes::PassInfo| match pass.anchor.map(|it| it.info().name) {
            Some(anchor) if anchor != "builtin.module" => format!("{anchor}({})", pass.names[0]),
            _ => pass.names[0].into(),
        };
    let single: Vec<String> = match language {
        Language::Llvm => {
            foldwright_llvm::passes::names().filter(|&it| it != "print").map(Into::into).collect()
        }
        Language::Mlir => foldwright_mlir::passes::PASSES.iter().map(anchored).collect(),
    };
    [single, vec![language.default_pipeline().into()]].concat()
}

/// What went wrong under each pipeline. A pass may refuse an input, but only with a located error.
fn faults(name: &str) -> Vec<String> {
    let text = shapes(&["emit", name, SIZE]);
    let fault = |pipeline: String| {
        let mut module = Module::read(&text).unwrap();
        let cause = match module.run(&pipeline, &Options::default()) {
            Ok(report) => report
                .warnings
                .into_iter()
                .find(|it| it.contains("work budget") && !HUGE_LOOPS.contains(&name)),
            Err(error) => error.line_and_column().is_none().then(|| error.to_string()),
        };
        module.to_text().unwrap();
        cause.map(|cause| format!("{name} under {pipeline}: {cause}"))
    };
    pipelines(if name.starts_with("ll-") { Language::Llvm } else { Language::Mlir })
        .into_iter()
        .filter_map(fault)
        .collect()
}

fn check(prefix: &str) {
    let pool =
        rayon::ThreadPoolBuilder::new().num_threads(1).stack_size(STACK_BYTES).build().unwrap();
    let list = shapes(&["list"]);
    let names: Vec<&str> = list
        .lines()
        .filter_map(|it| it.split('\t').next())
        .filter(|it| it.starts_with(prefix))
        .collect();
    assert!(names.len() > 10);
    assert_eq!(
        names.into_iter().flat_map(|name| pool.install(|| faults(name))).collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn llvm() {
    check("ll-");
}

#[test]
fn mlir() {
    check("mlir-");
}
