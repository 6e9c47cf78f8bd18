//! The command line: picks a tool, and turns what it answers into an exit status.

mod check;
mod expectations;
mod failure;
mod flags;
mod input;
mod mlir_opt;
mod opt;
mod output;
mod prove;
mod rule_files;
mod threads;

use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::ExitCode;

use self::failure::Failure;
use self::flags::Arguments;

/// A subcommand. A link to the binary that has its name runs it too.
struct Tool {
    name: &'static str,
    summary: &'static str,
    run: fn(Arguments) -> Result<(), Failure>,
}

static TOOLS: &[Tool] = &[
    Tool { name: "opt", summary: "Simplify LLVM IR; takes the flags of opt", run: opt::run },
    Tool {
        name: "mlir-opt",
        summary: "Simplify and lower MLIR; takes the flags of mlir-opt",
        run: mlir_opt::run,
    },
    Tool {
        name: "prove",
        summary: "Prove rewrite rules, the built-in ones or yours",
        run: prove::run,
    },
    Tool {
        name: "check",
        summary: "Prove that LLVM functions refine others, or show that they do not",
        run: check::run,
    },
];

/// Does what the `foldwright` command does, given its arguments with the program's name first.
///
/// This takes over the process: it sets the panic hook and rayon's global pool, and leaves the
/// module's memory for the exit to free.
pub fn run_command_line(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    failure::exit_on_panic();
    match dispatch(arguments.into_iter()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => failure.report(),
    }
}

fn dispatch(mut arguments: impl Iterator<Item = OsString>) -> Result<(), Failure> {
    let tool_named = |name: &OsStr| TOOLS.iter().find(|tool| name == tool.name);
    let program = arguments.next().unwrap_or_default();
    if let Some(tool) = Path::new(&program).file_stem().and_then(tool_named) {
        return (tool.run)(Arguments::new(arguments));
    }
    let first = arguments.next().ok_or_else(|| Failure::usage("name a tool"))?;
    if let Some(tool) = tool_named(&first) {
        return (tool.run)(Arguments::new(arguments));
    }
    match first.to_string_lossy().as_ref() {
        "-h" | "-help" | "--help" => output::print(&help()),
        "-version" | "--version" => print_version(),
        other => Err(Failure::usage(format!("unknown tool '{other}'"))),
    }
}

fn help() -> String {
    let tools: String =
        TOOLS.iter().map(|tool| format!("  {:<10}{}\n", tool.name, tool.summary)).collect();
    format!("Usage: foldwright TOOL [flags] [input]\n\n{tools}\nEach tool takes --help.\n")
}

fn print_version() -> Result<(), Failure> {
    output::print(concat!("foldwright ", env!("CARGO_PKG_VERSION"), "\n"))
}
