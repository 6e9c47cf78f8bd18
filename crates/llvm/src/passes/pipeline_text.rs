//! Reads the text after `-passes=`.

use std::str::FromStr;

use foldwright_ir::suggestion;

use super::inline::Mode;
use super::loops::LOOP_PASSES;
use super::pipeline::{Pipeline, Step};
use super::print::PRINTOUTS;
use super::{FUNCTION_PASSES, Options, names};

/// One name in a pipeline, and the text between its `<` and `>`.
struct Element<'text> {
    name: &'text str,
    options: &'text str,
}

impl FromStr for Pipeline {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut pipeline = Self::default();
        if text.is_empty() {
            return Ok(pipeline);
        }
        // The adaptors whose `(` is not closed yet.
        let mut open: Vec<&str> = Vec::new();
        // How many were open once the outermost `cgscc(` was.
        let mut call_graph_depth = None;
        let mut rest = text;
        loop {
            let element = take_element(&mut rest)?;
            if let Some(inner) = rest.strip_prefix('(') {
                check_adaptor(&element, open.last().copied())?;
                if is_loop_adaptor(element.name)
                    && !open.last().is_some_and(|it| is_loop_adaptor(it))
                {
                    pipeline.push_step(Step::Loops(Vec::new()));
                }
                open.push(element.name);
                if element.name == "cgscc" {
                    pipeline.set_bottom_up(true);
                    call_graph_depth.get_or_insert(open.len());
                }
                rest = inner;
                continue;
            }
            add_pass(&mut pipeline, &element, open.last().copied())?;
            while let Some(outer) = rest.strip_prefix(')') {
                if call_graph_depth.take_if(|depth| *depth == open.len()).is_some() {
                    pipeline.set_bottom_up(false);
                }
                open.pop().ok_or("the pipeline has a ')' with no '('")?;
                rest = outer;
            }
            match (rest.strip_prefix(','), open.last()) {
                (Some(next), _) => rest = next,
                _ if !rest.is_empty() => return Err(format!("expected ',' before '{rest}'")),
                (None, Some(adaptor)) => return Err(format!("'{adaptor}(' is not closed")),
                (None, None) => return Ok(pipeline),
            }
        }
    }
}

fn take_element<'text>(rest: &mut &'text str) -> Result<Element<'text>, String> {
    let (name, after) = rest.split_at(rest.find([',', '(', ')', '<']).unwrap_or(rest.len()));
    if name.is_empty() {
        return Err("the pipeline lacks the name of a pass".to_owned());
    }
    let (options, after) = match after.strip_prefix('<') {
        Some(inner) => inner.split_once('>').ok_or_else(|| format!("'{name}<' is not closed"))?,
        None => ("", after),
    };
    *rest = after;
    Ok(Element { name, options })
}

fn is_loop_adaptor(name: &str) -> bool {
    matches!(name, "loop" | "loop-mssa")
}

fn check_adaptor(adaptor: &Element<'_>, parent: Option<&str>) -> Result<(), String> {
    let accepted: &[&str] = match (adaptor.name, parent) {
        ("module", Some(outer @ "cgscc"))
        | ("module" | "cgscc", Some(outer @ "function"))
        | ("module" | "cgscc" | "function", Some(outer @ ("loop" | "loop-mssa"))) => {
            return Err(format!("'{}(...)' cannot be inside '{outer}(...)'", adaptor.name));
        }
        ("module" | "cgscc" | "loop" | "loop-mssa", _) => &[],
        // No analysis outlives a pass, so there is nothing to invalidate.
        ("function", _) => &["eager-inv", "no-rerun"],
        (name, _) => {
            return Err(format!(
                "'{name}(...)' is unknown; passes nest in module(), cgscc(), function() and loop()"
            ));
        }
    };
    Options::parse(adaptor.name, adaptor.options, accepted).map(drop)
}

fn add_pass(
    pipeline: &mut Pipeline,
    &Element { name, options }: &Element<'_>,
    parent: Option<&str>,
) -> Result<(), String> {
    let is_in_loop = parent.is_some_and(is_loop_adaptor);
    if let Some(pass) = LOOP_PASSES.iter().find(|pass| pass.name == name) {
        let options = Options::parse(name, options, pass.options)?;
        pipeline.push_loop_pass((pass, options), is_in_loop || parent.is_none());
    } else if is_in_loop && matches!(name, "loop-simplify" | "lcssa") {
        // The adaptor runs these itself.
        Options::parse(name, options, &[])?;
    } else if is_in_loop && names().any(|known| known == name) {
        return Err(format!("'{name}' is no loop pass, and cannot be inside 'loop(...)'"));
    } else if let Some(pass) = FUNCTION_PASSES.iter().find(|pass| pass.name == name) {
        pipeline.push_step(Step::Function(pass, Options::parse(name, options, pass.options)?));
    } else if matches!(
        (name, parent),
        ("inline", Some("function")) | ("always-inline" | "globaldce", Some("function" | "cgscc"))
    ) {
        return Err(format!("'{name}' cannot be inside '{}(...)'", parent.unwrap_or_default()));
    } else if matches!(name, "inline" | "always-inline") {
        let is_mandatory =
            Options::parse(name, options, &["only-mandatory"])?.switch("only-mandatory").is_some();
        let mode =
            if is_mandatory || name == "always-inline" { Mode::Always } else { Mode::Worthwhile };
        pipeline.set_bottom_up(true);
        pipeline.push_step(Step::Inline(mode));
        pipeline.set_bottom_up(parent == Some("cgscc"));
    } else if name == "globaldce" {
        Options::parse(name, options, &[])?;
        pipeline.push_global_dce();
    } else if matches!(name, "default" | "lto" | "lto-pre-link" | "thinlto" | "thinlto-pre-link") {
        return Err(format!(
            "'{name}<{options}>' needs many passes that foldwright lacks\nnote: `foldwright simplify` runs a pipeline of those that it has"
        ));
    } else if name == "print" {
        let (_, printout) = PRINTOUTS.iter().find(|it| it.0 == options).ok_or_else(|| {
            let known: Vec<&str> = PRINTOUTS.iter().map(|it| it.0).collect();
            format!("cannot print '{options}'; print<...> takes {}", known.join(", "))
        })?;
        pipeline.push_printout(*printout);
    } else if name == "verify" {
        Options::parse(name, options, &[])?;
        pipeline.push_verifier();
    } else {
        let hint = suggestion(name, names());
        return Err(format!(
            "unknown pass name '{name}'{hint}\nnote: --print-passes lists the passes"
        ));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn error(text: &str) -> Option<String> {
        text.parse::<Pipeline>().err()
    }

    #[test]
    fn reads_nested_pipelines() {
        let deep = format!("{}verify{}", "function(".repeat(100_000), ")".repeat(100_000));
        for text in
            ["", "verify,module(function<eager-inv>(no-op-function<>,verify)),verify", &deep]
        {
            assert_eq!(error(text), None);
        }
    }

    #[test]
    fn says_what_is_wrong() {
        for (text, cause) in [
            ("licm", "unknown pass name 'licm'"),
            ("print<memoryssa>", "cannot print 'memoryssa'"),
            ("verify,", "lacks the name"),
            ("function()", "lacks the name"),
            ("function(verify", "'function(' is not closed"),
            ("verify)", "with no '('"),
            ("verify<a", "'verify<' is not closed"),
            ("verify<a>", "no option 'a'"),
            ("function(verify)verify", "expected ','"),
            ("function(module(verify))", "cannot be inside"),
            ("function(cgscc(inline))", "cannot be inside"),
            ("function(globaldce)", "cannot be inside"),
            ("default<O2>", "foldwright simplify"),
            ("instcombin", "did you mean 'instcombine'?"),
            ("devirt<4>(inline)", "'devirt(...)' is unknown"),
        ] {
            assert!(error(text).is_some_and(|error| error.contains(cause)), "{text}");
        }
    }
}
