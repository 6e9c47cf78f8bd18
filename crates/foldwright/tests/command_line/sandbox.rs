//! Runs the binary in a directory of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_foldwright");
pub const GOOD: &str = "define i8 @f(i8 %x) {\n  br label %next\nnext:\n  ret i8 %x\n}\n";

/// A directory that holds `good.ll`, `bad.ll` and `old.ll`, in which commands run.
pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("good.ll", GOOD);
        sandbox.write("bad.ll", "define i8 @f() {\n  ret i8 %missing\n}\n");
        sandbox.write("old.ll", "old");
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn tool(&self, words: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.current_dir(&self.0).args(words.split_whitespace());
        command
    }

    pub fn run_tool(&self, words: &str) -> Output {
        self.tool(words).output().unwrap()
    }

    pub fn command(&self, flags: &str) -> Command {
        self.tool(&format!("opt {flags}"))
    }

    pub fn run(&self, flags: &str) -> Output {
        self.command(flags).output().unwrap()
    }
}

#[track_caller]
pub fn printed(output: Output) -> String {
    assert_eq!((output.status.code(), &*String::from_utf8_lossy(&output.stderr)), (Some(0), ""));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn refusal(output: Output) -> String {
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    String::from_utf8(output.stderr).unwrap()
}
