//! The options of one pass, as in `simplifycfg<switch-range-to-icmp;bonus-inst-threshold=2>`.

/// The options that were given to a pass, all of which it accepts. The last mention counts.
#[derive(Clone, Default, Debug)]
pub struct Options {
    given: Vec<String>,
}

impl Options {
    /// Reads the text between `<` and `>`, given the spellings that `pass` accepts.
    pub(super) fn parse(pass: &str, text: &str, accepted: &[&str]) -> Result<Self, String> {
        let given: Vec<String> = text.split_terminator(';').map(str::to_owned).collect();
        for option in &given {
            let (spelling, number) =
                option.split_at(option.find('=').map_or(option.len(), |at| at + 1));
            if !accepted.contains(&spelling) {
                let choices = match accepted {
                    [] => "none".to_owned(),
                    _ => accepted.join(", ").replace('=', "=N"),
                };
                return Err(format!("'{pass}' has no option '{option}'; it takes {choices}"));
            }
            if spelling.ends_with('=') && number.parse::<u32>().is_err() {
                return Err(format!("the option '{option}' of '{pass}' needs a number"));
            }
        }
        Ok(Self { given })
    }

    /// Whether `name` or `no-name` was given, if either was.
    pub fn switch(&self, name: &str) -> Option<bool> {
        self.given.iter().rev().find_map(|option| {
            let is_off = option.strip_prefix("no-") == Some(name);
            (is_off || option == name).then_some(!is_off)
        })
    }

    /// The number in `name=N`, if that was given.
    pub fn number(&self, name: &str) -> Option<u32> {
        let mut latest_first = self.given.iter().rev();
        latest_first.find_map(|option| option.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const ACCEPTED: &[&str] = &["fast", "no-fast", "depth="];

    #[test]
    fn the_last_mention_counts() {
        let options = Options::parse("p", "fast;depth=1;no-fast;depth=7", ACCEPTED).unwrap();
        assert_eq!((options.switch("fast"), options.number("depth")), (Some(false), Some(7)));
        assert_eq!((options.switch("slow"), options.number("width")), (None, None));
    }

    #[test]
    fn refuses_what_the_pass_does_not_take() {
        let error = |text| Options::parse("p", text, ACCEPTED).unwrap_err();
        assert_eq!(error("slow"), "'p' has no option 'slow'; it takes fast, no-fast, depth=N");
        assert!(error("depth=-1").ends_with("needs a number"));
        assert!(error("fast=1").contains("no option") && error("depth").contains("no option"));
    }
}
