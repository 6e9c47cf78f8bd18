//! A running z3, which can be given up on.

use std::fmt;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::Instant;

/// The most memory that one solver may take, in megabytes.
const MEMORY: u32 = 4096;
/// The line that the solver is asked to write after each reply.
const END: &str = "end of reply";

/// The solver could not be run, or did not understand us.
#[derive(Clone, Debug)]
pub struct SolverError(pub(super) String);

impl fmt::Display for SolverError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for SolverError {}

pub(super) struct Process {
    child: Child,
    /// Threads do the writing and the reading, so that neither can outlast a deadline.
    requests: Sender<String>,
    lines: Receiver<String>,
}

impl Process {
    pub fn start(program: &Path) -> Result<Self, SolverError> {
        let mut command = Command::new(program);
        command.args(["-in", "-smt2", &format!("-memory:{MEMORY}")]);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().map_err(|error| {
            SolverError(format!(
                "cannot run the solver '{}': {error}\n\
                 note: install z3 with `pip install z3-solver`, or name it with --solver",
                program.display()
            ))
        })?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are piped");
        let ((requests, asked), (answered, lines)) = (channel::<String>(), channel());
        std::thread::spawn(move || asked.iter().try_for_each(|it| input.write_all(it.as_bytes())));
        std::thread::spawn(move || {
            BufReader::new(output)
                .lines()
                .map_while(Result::ok)
                .try_for_each(|it| answered.send(it))
        });
        Ok(Self { child, requests, lines })
    }

    /// The lines with which the solver answers `commands`, unless it dies or passes the deadline.
    pub fn ask(&self, commands: &str, deadline: Instant) -> Result<Vec<String>, RecvTimeoutError> {
        let request = format!("{commands}\n(echo \"{END}\")\n");
        self.requests.send(request).map_err(|_| RecvTimeoutError::Disconnected)?;
        let next = || self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        let is_reply = |line: &Result<String, _>| !line.as_ref().is_ok_and(|it| it.contains(END));
        std::iter::repeat_with(next).take_while(is_reply).collect()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
