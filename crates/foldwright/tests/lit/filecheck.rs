//! A FileCheck of our own.
//!
//! It knows `CHECK`, `-NEXT`, `-SAME`, `-EMPTY`, `-NOT`, `-DAG`, `-LABEL`, `-COUNT-n` and
//! `{LITERAL}`, and the flags `--check-prefix`, `--check-prefixes` and `--implicit-check-not`.
//! Runs of blanks count as one.

use std::ops::Range;

use libtest_mimic::Trial;
use regex::Regex;

use crate::pattern::{Pattern, Variables};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Plain,
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

struct Check {
    kind: Kind,
    pattern: Pattern,
    /// The place and text, for messages.
    shown: String,
}

/// Holds `output` to the checks in `case`.
pub fn check<'a>(
    case: &str,
    output: &str,
    mut flags: impl Iterator<Item = &'a str>,
) -> Result<(), String> {
    let (mut prefixes, mut never) = (Vec::new(), Vec::new());
    while let Some(flag) = flags.next() {
        let with_next = || Some((flag, flags.next()?));
        let (name, value) = flag.split_once('=').or_else(with_next).unwrap_or((flag, ""));
        match name.trim_start_matches('-') {
            "check-prefix" | "check-prefixes" => prefixes.extend(value.split(',')),
            "implicit-check-not" => {
                let pattern = Pattern::parse(value, 0)?;
                never.push(Check { kind: Kind::Not, pattern, shown: format!("{name}={value}") });
            }
            _ => return Err(format!("FileCheck has no flag {flag}")),
        }
    }
    if prefixes.is_empty() {
        prefixes.push("CHECK");
    }
    let checks = read_checks(&squeeze_blanks(case), &prefixes)?;
    let text = squeeze_blanks(output);
    Matcher { text: &text, never: &never, variables: Variables::new() }.match_all(&checks)
}

fn squeeze_blanks(text: &str) -> String {
    let mut letters: Vec<char> = text.chars().map(|it| if it == '\t' { ' ' } else { it }).collect();
    letters.dedup_by(|one, other| (*one, *other) == (' ', ' '));
    letters.into_iter().collect()
}

fn read_checks(case: &str, prefixes: &[&str]) -> Result<Vec<Check>, String> {
    let directive =
        format!(r"(?:^|[^\w-])({})(-[A-Z]+)?(?:-(\d+))?(\{{LITERAL\}})?:(.*)", prefixes.join("|"));
    let directive = Regex::new(&directive).map_err(|cause| cause.to_string())?;
    let (mut checks, mut unused) = (Vec::new(), prefixes.to_vec());
    for (number, line) in (1..).zip(case.lines()).filter(|(_, line)| !line.contains("RUN:")) {
        let Some(parts) = directive.captures(line) else { continue };
        let part = |index| parts.get(index).map_or("", |it| it.as_str().trim());
        let shown = format!("line {number}: {}", line.trim());
        let kind = match part(2) {
            "" | "-COUNT" => Kind::Plain,
            "-NEXT" => Kind::Next,
            "-SAME" => Kind::Same,
            "-EMPTY" => Kind::Empty,
            "-NOT" => Kind::Not,
            "-DAG" => Kind::Dag,
            "-LABEL" => Kind::Label,
            _ => return Err(format!("{shown}\nthis directive is unknown")),
        };
        if part(5).is_empty() != (kind == Kind::Empty) {
            return Err(format!("{shown}\nall directives but -EMPTY need a pattern"));
        }
        unused.retain(|&prefix| prefix != part(1));
        for _ in 0..part(3).parse().unwrap_or(1) {
            let pattern = match part(4) {
                "" => {
                    Pattern::parse(part(5), number).map_err(|cause| format!("{shown}\n{cause}"))?
                }
                _ => Pattern::literal(part(5)),
            };
            checks.push(Check { kind, pattern, shown: shown.clone() });
        }
    }
    match unused.first() {
        Some(prefix) => Err(format!("the case has no check with the prefix {prefix}")),
        None => Ok(checks),
    }
}

struct Matcher<'a> {
    text: &'a str,
    /// What may match nowhere between the other checks' matches.
    never: &'a [Check],
    variables: Variables,
}

impl Matcher<'_> {
    fn match_all(&mut self, checks: &[Check]) -> Result<(), String> {
        let mut start = 0;
        // A label is found first, and bounds the checks before it.
        for section in checks.split_inclusive(|check| check.kind == Kind::Label) {
            let end = match section.last().filter(|check| check.kind == Kind::Label) {
                Some(label) => self.expect(label, start..self.text.len())?.end,
                None => self.text.len(),
            };
            self.match_section(section, start..end)?;
            start = end;
        }
        self.forbid(&[], start..self.text.len())
    }

    fn match_section(&mut self, checks: &[Check], mut rest: Range<usize>) -> Result<(), String> {
        let mut forbidden: &[Check] = &[];
        let is_group = |one: &Check, other: &Check| {
            one.kind == other.kind && matches!(one.kind, Kind::Not | Kind::Dag)
        };
        for group in checks.chunk_by(is_group) {
            let found = match group[0].kind {
                Kind::Not => {
                    forbidden = group;
                    continue;
                }
                Kind::Dag => self.match_in_any_order(group, rest.clone())?,
                _ => self.match_in_place(&group[0], rest.clone())?,
            };
            self.forbid(std::mem::take(&mut forbidden), rest.start..found.start)?;
            rest.start = found.end;
        }
        self.forbid(forbidden, rest)
    }

    fn match_in_place(
        &mut self,
        check: &Check,
        rest: Range<usize>,
    ) -> Result<Range<usize>, String> {
        let found = match check.kind {
            Kind::Empty => {
                let at = self.text[rest.clone()].find("\n\n").map(|at| rest.start + at + 1);
                at.map(|at| at..at).ok_or_else(|| self.complain(check, "no match", rest.start))?
            }
            _ => self.expect(check, rest.clone())?,
        };
        match (check.kind, self.text[rest.start..found.start].matches('\n').count()) {
            (Kind::Next | Kind::Empty, 0 | 2..) | (Kind::Same, 1..) => {
                Err(self.complain(check, "the match is on the wrong line", rest.start))
            }
            _ => Ok(found),
        }
    }

    /// Finds matches that do not overlap, and gives the span of them all.
    fn match_in_any_order(
        &mut self,
        group: &[Check],
        rest: Range<usize>,
    ) -> Result<Range<usize>, String> {
        let mut taken: Vec<Range<usize>> = Vec::new();
        let mut span = rest.end..rest.start;
        for check in group {
            let mut found = self.expect(check, rest.clone())?;
            while let Some(other) =
                taken.iter().find(|it| it.start < found.end && found.start < it.end)
            {
                found = self.expect(check, other.end..rest.end)?;
            }
            span = span.start.min(found.start)..span.end.max(found.end);
            taken.push(found);
        }
        Ok(span)
    }

    fn forbid(&mut self, checks: &[Check], within: Range<usize>) -> Result<(), String> {
        for check in checks.iter().chain(self.never) {
            if let Some(found) = self.find(check, within.clone())? {
                return Err(self.complain(check, "this must not match", found.start));
            }
        }
        Ok(())
    }

    fn expect(&mut self, check: &Check, within: Range<usize>) -> Result<Range<usize>, String> {
        self.find(check, within.clone())?
            .ok_or_else(|| self.complain(check, "no match", within.start))
    }

    fn find(
        &mut self,
        check: &Check,
        within: Range<usize>,
    ) -> Result<Option<Range<usize>>, String> {
        let found = check.pattern.find(self.text, within, &mut self.variables);
        found.map_err(|cause| format!("{}\n{cause}", check.shown))
    }

    fn complain(&self, check: &Check, cause: &str, at: usize) -> String {
        let line_start = self.text[..at].rfind('\n').map_or(0, |newline| newline + 1);
        let excerpt = Vec::from_iter(self.text[line_start..].lines().take(20)).join("\n");
        format!("{}\n{cause}; the output from there on:\n{excerpt}", check.shown)
    }
}

/// A checker that accepted too much would hide every other fault, so it has tests of its own.
pub fn own_tests() -> impl Iterator<Item = Trial> {
    // The name, the checks, an output that meets them, and one that does not.
    const TESTS: [[&str; 4]; 11] = [
        ["order", "CHECK: a\nCHECK: b  c", "a b\tc", "b c a"],
        ["next", "CHECK: a\nCHECK-NEXT: b", "a\nb", "a\n\nb"],
        ["same", "CHECK: a\nCHECK-SAME: b", "a b", "a\nb"],
        ["empty", "CHECK: a\nCHECK-EMPTY:\nCHECK-NEXT: b", "a\n\nb", "a\nx\n\nb"],
        ["not", "CHECK: a\nCHECK-NOT: x\nCHECK: b", "x a b x", "a x b"],
        ["last-not", "CHECK: a\nCHECK-NOT: x", "x a", "a x"],
        ["dag", "CHECK-DAG: a\nCHECK-DAG: b\nCHECK-DAG: a", "b a a", "a b"],
        ["label", "CHECK-LABEL: f\nCHECK: a\nCHECK-LABEL: g", "f a g", "f g a g"],
        ["count", "CHECK-COUNT-2: a{{[0-9]+}}.", "a1. a22.", "a1. a2x"],
        ["variable", "CHECK: [[V:[a-z]]]=\nCHECK: [[[V]]]", "x= [x]", "x= [y]"],
        ["variable-on-one-line", "CHECK: [[V:[a-z]]],[[V]]", "a,b,b", "a,b,c"],
    ];
    TESTS.into_iter().map(|[name, checks, good, bad]| {
        Trial::test(format!("filecheck::{name}"), move || {
            check(checks, good, std::iter::empty())?;
            check(checks, bad, std::iter::empty())
                .err()
                .map(drop)
                .ok_or("a bad output passes".into())
        })
    })
}
