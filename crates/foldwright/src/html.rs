//! The page that `--report` writes. It loads nothing and runs no script.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::{Report, Rewrite, TripCount};

const STYLE: &str = include_str!("report.css");
/// Past these the page would be too large for a browser.
const MOST_FUNCTIONS: usize = 2000;
const MOST_LINES: usize = 3000;
/// How many functions are shown open.
const MOST_OPEN: usize = 8;
const MOST_RULES_LISTED: usize = 15;

/// Shows text as text, whatever it holds.
struct Text<'a>(&'a str);

impl Display for Text<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(formatter, "&#{};", character as u32),
            _ => formatter.write_char(character),
        })
    }
}

/// All that the page shows. Functions are pairs of a name and a text.
pub(crate) struct Page<'a> {
    pub input: &'a str,
    pub before: &'a [(String, String)],
    pub after: &'a [(String, String)],
    pub sizes: [usize; 2],
    pub report: &'a Report,
    pub trip_counts: &'a [TripCount],
}

#[derive(Default)]
struct Section<'a> {
    texts: [Option<&'a str>; 2],
    rewrites: Vec<&'a Rewrite>,
    loops: Vec<&'a TripCount>,
}

impl Display for Page<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (input, [old, new]) = (Text(self.input), self.sizes);
        let rewrites: usize = self.report.rewrites.iter().map(|it| it.rules.len()).sum();
        write!(
            out,
            "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{input} - foldwright</title><style>\n{STYLE}</style></head><body>\n\
             <h1>{input}</h1>\n<p class=\"totals\"><b>{old}</b> operations became <b>{new}</b>, \
             by <b>{rewrites}</b> rewrites.</p>\n<div class=\"columns\">\n"
        )?;
        self.times(out)?;
        self.rules(out)?;
        out.write_str("</div>\n<h2>Functions</h2>\n")?;
        let sections = self.sections();
        for (index, (name, section)) in sections.iter().take(MOST_FUNCTIONS).enumerate() {
            section.show(out, name, index < MOST_OPEN)?;
        }
        if let hidden @ 1.. = sections.len().saturating_sub(MOST_FUNCTIONS) {
            writeln!(out, "<p>{hidden} more functions are not shown.</p>")?;
        }
        out.write_str("</body></html>\n")
    }
}

impl<'a> Page<'a> {
    fn times(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("<section><h2>Time by pass</h2><table id=\"times\">\n")?;
        let longest = self.report.times.first().map_or(0.0, |it| it.time.as_secs_f64()).max(1e-9);
        for pass in &self.report.times {
            let (name, seconds) = (Text(&pass.pass), pass.time.as_secs_f64());
            let (milliseconds, percent) = (1000.0 * seconds, 100.0 * seconds / longest);
            writeln!(
                out,
                "<tr><td>{name}</td><td class=\"number\">{milliseconds:.2} ms</td><td class=\"bar\"><div style=\"width:{percent:.0}%\"></div></td></tr>"
            )?;
        }
        out.write_str("</table></section>\n")
    }

    fn rules(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("<section><h2>Rules that fired most</h2><table id=\"rules\">\n")?;
        let mut counts = Vec::from_iter(self.report.counts());
        counts.sort_by_key(|it| std::cmp::Reverse(it.1));
        for ((pass, rule), count) in counts.into_iter().take(MOST_RULES_LISTED) {
            writeln!(
                out,
                "<tr><td class=\"number\">{count}</td><td><code>{}</code></td><td class=\"quiet\">{}</td></tr>",
                Text(rule),
                Text(pass)
            )?;
        }
        out.write_str("</table></section>\n")
    }

    /// By function, in the order of the input.
    fn sections(&self) -> Vec<(&'a str, Section<'a>)> {
        let (mut sections, mut indices) = (Vec::<(&str, Section<'_>)>::new(), BTreeMap::new());
        for (side, functions) in [self.before, self.after].into_iter().enumerate() {
            // Functions with one name, or with none, are paired in order.
            let mut counts = BTreeMap::new();
            for (name, text) in functions {
                let nth = *counts.entry(name).and_modify(|it| *it += 1).or_insert(0usize);
                let index = *indices.entry((name.as_str(), nth)).or_insert_with(|| {
                    sections.push((name, Section::default()));
                    sections.len() - 1
                });
                sections[index].1.texts[side] = Some(text);
            }
        }
        for rewrite in &self.report.rewrites {
            indices
                .get(&(&*rewrite.function, 0))
                .into_iter()
                .for_each(|&it| sections[it].1.rewrites.push(rewrite));
        }
        for count in self.trip_counts {
            indices
                .get(&(&*count.function, 0))
                .into_iter()
                .for_each(|&it| sections[it].1.loops.push(count));
        }
        sections
    }
}

impl Section<'_> {
    fn show(&self, out: &mut fmt::Formatter<'_>, name: &str, is_open: bool) -> fmt::Result {
        let [old, new] = self.texts.map(|text| Vec::from_iter(text.unwrap_or_default().lines()));
        let summary = match self.texts {
            [Some(_), None] => "removed".into(),
            _ if old == new => "unchanged".into(),
            _ => format!("{} lines became {}", old.len(), new.len()),
        };
        let open = if is_open && old != new { " open" } else { "" };
        writeln!(
            out,
            "<details class=\"function\"{open}><summary><code>@{}</code> <span class=\"quiet\">{summary}</span></summary>",
            Text(name)
        )?;
        let shown = [&old, &new].map(|lines| &lines[..lines.len().min(MOST_LINES)]);
        let changes = capture_diff_slices(Algorithm::Patience, shown[0], shown[1]);
        out.write_str("<div class=\"columns\">")?;
        for (side, (title, tag)) in [("Before", "del"), ("After", "ins")].into_iter().enumerate() {
            write!(out, "<section><h3>{title}</h3><pre>")?;
            for change in &changes {
                let tag = if matches!(change, DiffOp::Equal { .. }) { "span" } else { tag };
                for line in
                    &shown[side][if side == 0 { change.old_range() } else { change.new_range() }]
                {
                    write!(out, "<{tag}>{}\n</{tag}>", Text(line))?;
                }
            }
            let is_cut = [&old, &new][side].len() > MOST_LINES;
            write!(out, "{}</pre></section>", if is_cut { "(the rest is not shown)" } else { "" })?;
        }
        out.write_str("</div>\n")?;
        self.show_loops(out)?;
        self.show_rules(out)?;
        out.write_str("</details>\n")
    }

    fn show_loops(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.loops.is_empty() {
            return Ok(());
        }
        out.write_str("<h3>Loops that remain</h3><table class=\"loops\">\n")?;
        for count in &self.loops {
            let trips = match (count.exact, &count.back_edges, count.at_most) {
                (Some(exact), ..) => format!("{exact} trips"),
                (_, Some(repeats), _) => format!("1 + {repeats} trips"),
                (.., Some(most)) => format!("at most {most} trips"),
                _ => "the count is not known".into(),
            };
            writeln!(
                out,
                "<tr><td><code>{}</code></td><td>{}</td></tr>",
                Text(&count.name),
                Text(&trips)
            )?;
        }
        out.write_str("</table>\n")
    }

    fn show_rules(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut counts: BTreeMap<_, usize> = BTreeMap::new();
        for rewrite in &self.rewrites {
            rewrite.rules.iter().for_each(|(rule, place)| {
                *counts.entry((&rewrite.pass, rule, place)).or_default() += 1
            });
        }
        if counts.is_empty() {
            return Ok(());
        }
        out.write_str("<h3>Rules that fired</h3><table class=\"fired\">\n")?;
        for ((pass, rule, place), count) in counts {
            let [pass, rule, place] = [pass, rule, place].map(|it| Text(it));
            writeln!(
                out,
                "<tr><td class=\"number\">{count}</td><td><code>{rule}</code></td><td>{pass}</td><td class=\"quiet\">{place}</td></tr>"
            )?;
        }
        out.write_str("</table>\n")
    }
}
