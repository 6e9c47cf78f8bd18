//! The folding and simplification layer of LLVM and MLIR, as one small tool.

mod cli;

pub use cli::run_command_line;
