//! `foldwright completions`: a script by which a shell completes the tools and their flags.

use super::flags::{Arguments, flags_in};
use super::{Failure, TOOLS, output};

pub(super) const HELP: &str = "\
Usage: foldwright completions bash|zsh|fish

Prints a script that completes foldwright's tools and flags. To use it:

  bash    add to ~/.bashrc:  source <(foldwright completions bash)
  zsh     add to ~/.zshrc, after compinit:  source <(foldwright completions zsh)
  fish    foldwright completions fish > ~/.config/fish/completions/foldwright.fish
";

pub(super) fn run(mut arguments: Arguments) -> Result<(), Failure> {
    if let Some(flag) = arguments.next_flag()? {
        return Err(arguments.unknown(&flag));
    }
    let script = match arguments.common.input()?.and_then(|it| it.to_str()) {
        Some("bash") => bash(),
        Some("zsh") => format!("autoload -U +X bashcompinit && bashcompinit\n{}", bash()),
        Some("fish") => fish(),
        _ => return Err(Failure::usage("name a shell: bash, zsh or fish")),
    };
    output::print(&script)
}

fn bash() -> String {
    let names = Vec::from_iter(TOOLS.iter().map(|tool| tool.name)).join(" ");
    let case = |tool: &super::Tool| {
        format!(
            "    {}) words='{}' ;;\n",
            tool.name,
            Vec::from_iter(flags_in(&(tool.help)())).join(" ")
        )
    };
    format!(
        "_foldwright() {{\n  local word=${{COMP_WORDS[COMP_CWORD]}} words=\n  COMPREPLY=()\n  \
         if [ \"$COMP_CWORD\" -eq 1 ]; then\n    words='{names} --help --version'\n  \
         elif [ \"${{word#-}}\" != \"$word\" ]; then\n    case ${{COMP_WORDS[1]}} in\n{}    esac\n  fi\n  \
         if [ -n \"$words\" ]; then COMPREPLY=($(compgen -W \"$words\" -- \"$word\")); fi\n}}\n\
         complete -o default -F _foldwright foldwright\n",
        TOOLS.iter().map(case).collect::<String>()
    )
}

fn fish() -> String {
    let mut script = String::new();
    for tool in TOOLS {
        let name = tool.name;
        script += &format!(
            "complete -c foldwright -n __fish_use_subcommand -f -a {name} -d \"{}\"\n",
            tool.summary
        );
        for flag in flags_in(&(tool.help)()) {
            let style = if flag.starts_with("--") { "-l" } else { "-o" };
            script += &format!(
                "complete -c foldwright -n '__fish_seen_subcommand_from {name}' {style} {}\n",
                flag.trim_start_matches('-')
            );
        }
    }
    script
}
