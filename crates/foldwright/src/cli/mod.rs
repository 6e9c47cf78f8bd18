//! The command line: picks a tool, and turns what it answers into an exit status.

mod check;
mod completions;
mod expectations;
mod failure;
mod flags;
mod mlir_opt;
mod mlir_translate;
mod opt;
mod output;
mod prove;
mod rules;
mod simplify;
mod threads;
mod watching;

use std::ffi::{OsStr, OsString};
use std::path::Path;

use foldwright_ir::suggestion;

use self::failure::Failure;
use self::flags::Arguments;

/// A subcommand. A link to the binary that has its name runs it too.
struct Tool {
    name: &'static str,
    summary: &'static str,
    help: fn() -> String,
    run: fn(Arguments) -> Result<(), Failure>,
}

static TOOLS: &[Tool] = &[
    Tool {
        name: "simplify",
        summary: "Simplify a file of LLVM IR or MLIR",
        help: || [simplify::HELP, watching::HELP].concat(),
        run: simplify::run,
    },
    Tool {
        name: "opt",
        summary: "Run passes on LLVM IR; takes the flags of opt",
        help: opt::help,
        run: opt::run,
    },
    Tool {
        name: "mlir-opt",
        summary: "Run passes on MLIR; takes the flags of mlir-opt",
        help: mlir_opt::help,
        run: mlir_opt::run,
    },
    Tool {
        name: "mlir-translate",
        summary: "Translate MLIR's llvm dialect to LLVM IR",
        help: || mlir_translate::HELP.into(),
        run: mlir_translate::run,
    },
    Tool {
        name: "rules",
        summary: "List the rewrite rules, and how far each is proved",
        help: || rules::HELP.into(),
        run: rules::run,
    },
    Tool {
        name: "prove",
        summary: "Prove rewrite rules, the built-in ones or yours",
        help: || prove::HELP.into(),
        run: prove::run,
    },
    Tool {
        name: "check",
        summary: "Prove that LLVM functions refine others, or show that they do not",
        help: || check::HELP.into(),
        run: check::run,
    },
    Tool {
        name: "completions",
        summary: "Print a script that completes these in a shell",
        help: || completions::HELP.into(),
        run: completions::run,
    },
];

/// Does what the `foldwright` command does, given its arguments with the program's name first.
/// Gives the exit status.
///
/// This takes over the process: it sets the panic hook and rayon's global pool, and leaves the
/// module's memory for the exit to free.
pub fn run_command_line(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    failure::exit_on_panic();
    match dispatch(arguments.into_iter()) {
        Ok(()) => 0,
        Err(failure) => failure.report(),
    }
}

fn dispatch(mut arguments: impl Iterator<Item = OsString>) -> Result<(), Failure> {
    let tool_named = |name: &OsStr| TOOLS.iter().find(|tool| name == tool.name);
    let program = arguments.next().unwrap_or_default();
    if let Some(tool) = Path::new(&program).file_stem().and_then(tool_named) {
        return (tool.run)(Arguments::new(arguments, tool.help)?);
    }
    let first = arguments.next().ok_or_else(|| Failure::usage("name a tool"))?;
    if let Some(tool) = tool_named(&first) {
        return (tool.run)(Arguments::new(arguments, tool.help)?);
    }
    match first.to_string_lossy().as_ref() {
        "-h" | "-help" | "--help" => output::print(&help()),
        "-version" | "--version" => print_version(),
        other => Err(Failure::usage(format!(
            "unknown tool '{other}'{}",
            suggestion(other, TOOLS.iter().map(|it| it.name))
        ))),
    }
}

fn help() -> String {
    let tools: String =
        TOOLS.iter().map(|tool| format!("  {:<16}{}\n", tool.name, tool.summary)).collect();
    format!(
        "Usage: foldwright TOOL [flags] [input]\n\n{tools}\nEach tool takes --help. Start with: foldwright simplify in.ll -o out.ll\n"
    )
}

fn print_version() -> Result<(), Failure> {
    output::print(concat!("foldwright ", env!("CARGO_PKG_VERSION"), "\n"))
}
