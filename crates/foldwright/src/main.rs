//! The `foldwright` command.

#[cfg(target_os = "linux")]
mod heap;

use std::process::ExitCode;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: heap::Heap = heap::Heap;

fn main() -> ExitCode {
    foldwright::run_command_line(std::env::args_os()).into()
}
