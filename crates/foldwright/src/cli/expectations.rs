//! `--verify-diagnostics`: compares messages with comments such as `// expected-error @+1 {{text}}`.

use std::sync::LazyLock;

use foldwright_ir::{Diagnostic, Severity};
use foldwright_mlir::model::Message;
use regex::bytes::{Captures, Regex};

/// A note is a part of its error here, so that `expected-note` has nothing to match.
static COMMENT: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"expected-(error|warning|remark|note)(-re)? *(?:@([+-][0-9]+|above|below|unknown))? *\{\{(.*)\}\}\s*$";
    Regex::new(pattern).expect("the pattern is valid")
});

struct Expectation {
    kind: String,
    /// Counted from the start of the part; `@unknown` has none.
    line: Option<usize>,
    pattern: Result<Regex, regex::Error>,
    text: String,
    offset: usize,
}

/// The complaints about the messages for `source[start..]`: those that no comment expects, and the
/// comments that no message meets.
pub(super) fn compare(source: &[u8], start: usize, messages: Vec<Message>) -> Vec<Message> {
    let mut waiting = expectations(source, start);
    let mut complaints = Vec::new();
    for mut message in messages {
        let Diagnostic { severity, offset, cause, .. } = &mut message.diagnostic;
        let kind = if *severity == Severity::Error { "error" } else { "warning" };
        let line = offset.map(|offset| {
            memchr::memchr_iter(b'\n', &source[start..offset.clamp(start, source.len())]).count()
        });
        let is_met = |it: &Expectation| {
            it.kind == kind
                && it.line == line
                && it.pattern.as_ref().is_ok_and(|it| it.is_match(cause.as_bytes()))
        };
        if let Some(position) = waiting.iter().position(is_met) {
            waiting.remove(position);
        } else {
            (*severity, *cause) = (Severity::Error, format!("unexpected {kind}: {cause}"));
            complaints.push(message);
        }
    }
    complaints.extend(waiting.into_iter().map(
        |Expectation { kind, text, offset, pattern, .. }| {
            let fate = if pattern.is_ok() { "was not produced" } else { "is no valid pattern" };
            Message::from(Diagnostic::error(offset, format!("expected {kind} \"{text}\" {fate}")))
        },
    ));
    complaints
}

fn expectations(source: &[u8], start: usize) -> Vec<Expectation> {
    let (mut found, mut offset) = (Vec::<Expectation>::new(), start);
    // The last line with no such comment, and the comments that wait for the next one.
    let (mut above, mut below) = (None, Vec::<usize>::new());
    for (number, line) in source[start..].split_inclusive(|&byte| byte == b'\n').enumerate() {
        match COMMENT.captures(line) {
            None => {
                above = Some(number);
                below.drain(..).for_each(|index| found[index].line = above);
            }
            Some(parts) if &parts[1] == b"note" => {}
            Some(parts) => {
                let line = match text_of(&parts, 3).as_str() {
                    "" => Some(number),
                    "above" => above,
                    "below" => {
                        below.push(found.len());
                        None
                    }
                    step => step.parse().ok().and_then(|step| number.checked_add_signed(step)),
                };
                let (kind, text) = (text_of(&parts, 1), text_of(&parts, 4));
                let pattern = Regex::new(&pattern_for(&text, parts.get(2).is_some()));
                found.push(Expectation {
                    kind,
                    line,
                    pattern,
                    text,
                    offset: offset + parts.get_match().start(),
                });
            }
        }
        offset += line.len();
    }
    found
}

fn text_of(parts: &Captures<'_>, group: usize) -> String {
    parts
        .get(group)
        .map_or_else(String::new, |it| String::from_utf8_lossy(it.as_bytes()).into_owned())
}

/// With `-re`, what is between `{{` and `}}` in the text is a regular expression.
fn pattern_for(mut text: &str, has_expressions: bool) -> String {
    let mut pattern = String::new();
    while let Some((plain, rest)) = text.split_once("{{").filter(|_| has_expressions)
        && let Some((expression, after)) = rest.split_once("}}")
    {
        pattern += &format!("{}(?:{expression})", regex::escape(plain));
        text = after;
    }
    pattern + &regex::escape(text)
}
