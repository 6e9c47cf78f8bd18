//! Reads `RUN:` lines: the little of a shell's syntax that cases need.

/// One command of a pipe.
#[derive(Default)]
pub struct Command {
    pub words: Vec<String>,
    /// Whether `not` precedes it.
    pub must_fail: bool,
    /// Whether it has `2>&1`.
    pub joins_errors: bool,
    /// The file after `<`.
    pub input: Option<String>,
}

/// The text after each `RUN:`, with lines that end in `\` joined to the next.
pub fn run_lines(case: &str) -> Vec<String> {
    let parts = case.lines().filter_map(|line| Some(line.split_once("RUN:")?.1.trim_end()));
    Vec::from_iter(parts).join("\n").replace("\\\n", " ").lines().map(str::to_owned).collect()
}

/// The commands of a line, with `%s` standing for `path`.
pub fn parse_pipe(line: &str, path: &str) -> Result<Vec<Command>, String> {
    let mut commands = Vec::new();
    let mut command = Command::default();
    let mut words = split_words(line)?.into_iter().map(|word| word.replace("%s", path));
    while let Some(word) = words.next() {
        match word.as_str() {
            "|" => commands.push(std::mem::take(&mut command)),
            "not" if command.words.is_empty() => command.must_fail = true,
            "2>&1" => command.joins_errors = true,
            "<" => command.input = Some(words.next().ok_or("`<` needs a file")?),
            _ => command.words.push(word),
        }
    }
    commands.push(command);
    Ok(commands)
}

fn split_words(line: &str) -> Result<Vec<String>, String> {
    let mut words = Vec::new();
    let mut word: Option<String> = None;
    let mut open_quote = None;
    for letter in line.chars() {
        match (open_quote, letter) {
            (Some(quote), _) if letter == quote => open_quote = None,
            (None, '\'' | '"') => {
                open_quote = Some(letter);
                word.get_or_insert_default();
            }
            (None, ' ' | '\t') => words.extend(word.take()),
            _ => word.get_or_insert_default().push(letter),
        }
    }
    words.extend(word);
    if open_quote.is_some() { Err("a quote is not closed".into()) } else { Ok(words) }
}
