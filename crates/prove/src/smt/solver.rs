//! Decides formulas.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use foldwright_num::Int;

use super::process::{Process, SolverError};
use super::script::{Script, read_value};
use super::terms::{Head, Sort, Term};

/// How long a solver gets to start, to stop by itself, or to read out a model.
const GRACE: Duration = Duration::from_secs(5);

/// How long bits get in each turn, before integers get twice that.
const TURNS: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(400)];
/// A solver that was interrupted keeps the memory that it took. After this long, that matters.
const LONG_ATTEMPT: Duration = Duration::from_secs(1);

/// Whether a formula can be true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    Impossible,
    /// The values that the watched terms have in one case where it is.
    Possible(Vec<Int>),
    /// The solver ran out of time or memory, or gave up.
    Unknown,
}

/// One z3 process, which is started again if it has to be stopped.
pub struct Solver {
    program: PathBuf,
    process: Option<Process>,
    /// How long one query may take.
    pub timeout: Duration,
}

impl Solver {
    /// Starts `program`, or else the `z3` on the PATH.
    pub fn start(program: Option<&Path>, timeout: Duration) -> Result<Self, SolverError> {
        let program = program.unwrap_or(Path::new("z3")).to_owned();
        let process = Process::start(&program)?;
        let name = process.ask("(get-info :name)", Instant::now() + 4 * GRACE).unwrap_or_default();
        if !name.concat().contains("Z3") {
            return Err(SolverError(format!("'{}' does not answer as z3", program.display())));
        }
        Ok(Self { program, process: Some(process), timeout })
    }

    /// Whether some values of the variables make `formula` true. The `watched` terms are truth
    /// values or bit-vectors.
    pub fn solve<'t>(
        &mut self,
        formula: Term<'t>,
        watched: &[Term<'t>],
    ) -> Result<Answer, SolverError> {
        self.query(formula, &[], watched, Instant::now() + self.timeout)
    }

    /// Whether `formula` can be true for all values of `bound`, which no watched term mentions.
    pub(super) fn query<'t>(
        &mut self,
        formula: Term<'t>,
        bound: &[Term<'t>],
        watched: &[Term<'t>],
        deadline: Instant,
    ) -> Result<Answer, SolverError> {
        let formula = formula.with_equations_applied();
        if formula.is_false() {
            return Ok(Answer::Impossible);
        }
        let parts = formula.terms().parts(&[formula]);
        let is_arithmetic = bound.is_empty() && parts.iter().any(|it| it.is_arithmetic());
        let Some(restated) = is_arithmetic.then(|| formula.over_integers()).flatten() else {
            return self.attempt(formula, bound, watched, deadline);
        };
        // Either method is quick or hopeless, and which is which cannot be told beforehand.
        for turn in TURNS.into_iter().take_while(|&turn| Instant::now() + 3 * turn < deadline) {
            match self.attempt(formula, &[], watched, Instant::now() + turn)? {
                Answer::Unknown => {}
                answer => return Ok(answer),
            }
            match self.attempt(restated, &[], &[], Instant::now() + 2 * turn)? {
                Answer::Impossible => return Ok(Answer::Impossible),
                Answer::Possible(_) => break,
                Answer::Unknown => {}
            }
        }
        self.attempt(formula, &[], watched, deadline)
    }

    fn attempt<'t>(
        &mut self,
        formula: Term<'t>,
        bound: &[Term<'t>],
        watched: &[Term<'t>],
        deadline: Instant,
    ) -> Result<Answer, SolverError> {
        let allowed = deadline.saturating_duration_since(Instant::now()).as_millis();
        if allowed == 0 {
            return Ok(Answer::Unknown);
        }
        let parts = formula.terms().parts(&[&[formula], watched].concat());
        let script = Script::declaring(&parts, bound);
        let commands = format!(
            "(push)\n{}(assert {})\n(check-sat-using (try-for {} {}))",
            script.declarations,
            script.expression(formula, bound),
            tactic(&parts, bound),
            allowed.min(u32::MAX.into()),
        );
        let answer = match self.ask(&commands, deadline + GRACE)?.first().map(String::as_str) {
            Some("unsat") => Answer::Impossible,
            Some("sat") => self.values(&script, watched)?.map_or(Answer::Unknown, Answer::Possible),
            _ => Answer::Unknown,
        };
        if answer == Answer::Unknown && allowed > LONG_ATTEMPT.as_millis() {
            self.process = None;
        } else if self.process.is_some() {
            self.ask("(pop)", Instant::now() + GRACE)?;
        }
        Ok(answer)
    }

    fn values(
        &mut self,
        script: &Script,
        watched: &[Term<'_>],
    ) -> Result<Option<Vec<Int>>, SolverError> {
        let request = |&term| format!("(eval {} :completion true)\n", script.expression(term, &[]));
        let lines =
            self.ask(&watched.iter().map(request).collect::<String>(), Instant::now() + GRACE)?;
        let values = watched.iter().zip(&lines).map(|(term, line)| read_value(line, term.width()));
        Ok(values.collect::<Option<_>>().filter(|_| lines.len() == watched.len()))
    }

    /// The reply to `commands`, which is empty if the solver had to be stopped.
    fn ask(&mut self, commands: &str, deadline: Instant) -> Result<Vec<String>, SolverError> {
        let process = self.process.take().map_or_else(|| Process::start(&self.program), Ok)?;
        let Ok(lines) = process.ask(commands, deadline) else { return Ok(Vec::new()) };
        let is_limit =
            |line: &str| ["memory", "cancel", "timeout"].iter().any(|it| line.contains(it));
        match lines.iter().find(|line| line.starts_with("(error")) {
            Some(error) if is_limit(error) => Ok(Vec::new()),
            Some(error) => Err(SolverError(format!("the solver refused a query: {error}"))),
            None => {
                self.process = Some(process);
                Ok(lines)
            }
        }
    }
}

/// How z3 should go about a formula. Its general tactic takes longer to set up than most of our
/// queries take to solve.
fn tactic(parts: &[Term<'_>], bound: &[Term<'_>]) -> &'static str {
    let is_general = |part: &Term<'_>| {
        part.sort() == Sort::Real || matches!(part.head(), Head::Uninterpreted(_))
    };
    if !bound.is_empty() || parts.iter().any(is_general) {
        "default"
    } else if parts.iter().any(|part| part.sort() == Sort::Integer) {
        "(then simplify smt)"
    } else if parts.iter().any(|part| matches!(part.sort(), Sort::Float(_))) {
        "qffpbv"
    } else {
        "(then simplify propagate-values solve-eqs simplify max-bv-sharing bit-blast aig sat)"
    }
}
