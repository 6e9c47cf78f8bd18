//! `foldwright rules`: lists the built-in rules, and how far each is proved.

use super::flags::Arguments;
use super::{Failure, output};
use crate::{Language, RuleInfo, built_in_rules};

pub(super) const HELP: &str = "\
Usage: foldwright rules [flags] [PATTERN]

Lists the built-in rules and folds whose name or place matches the regular expression PATTERN.
Each line has the IR, how far the rule is proved, its name, and where it is written. `rust` marks
a fold that is code, and is tested and not proved.

  --text               Print what each rule says, too
  --help, --version
";

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    let mut shows_text = false;
    while let Some(flag) = arguments.next_flag()? {
        match flag.name.as_str() {
            "text" => shows_text = flag.switch()?,
            _ => return Err(arguments.unknown(&flag)),
        }
    }
    let pattern = arguments.common.input()?.map(|it| it.to_string_lossy()).unwrap_or_default();
    let mut rules = built_in_rules();
    // The name of one copy of a rule has brackets, which are then no class of characters.
    if rules.iter().any(|it| it.name == pattern && pattern.contains('[')) {
        rules.retain(|it| it.name == pattern);
    } else {
        let wanted = regex::Regex::new(&pattern).map_err(Failure::error)?;
        rules.retain(|it| wanted.is_match(&it.name) || wanted.is_match(&it.place));
    }
    if rules.is_empty() {
        return Err(Failure::error(format!("no rule matches '{pattern}'")));
    }
    let line = |RuleInfo { name, language, place, standing, text }: RuleInfo| {
        let language = if language == Language::Llvm { "llvm" } else { "mlir" };
        let text = text.filter(|_| shows_text).map(|it| format!("    {it}\n")).unwrap_or_default();
        format!("{language}  {standing:<15}  {name:<44}  {place}\n{text}")
    };
    output::write(arguments.common.output.as_deref(), &Vec::from_iter(rules.into_iter().map(line)))
}
