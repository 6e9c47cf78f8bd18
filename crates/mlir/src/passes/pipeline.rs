//! Building a list of passes from flags or from `builtin.module(func.func(cse), canonicalize)`.

use foldwright_ir::suggestion;

use super::{Options, PASSES, Pass, PassInfo};
use crate::dialects::{Builtin, OpKind};
use crate::fold::rules::UserRules;

/// Passes in the order that they run.
#[derive(Default)]
pub struct Pipeline {
    pub(super) steps: Vec<Step>,
    /// Rules to try beside the built-in ones.
    pub user_rules: Option<&'static UserRules>,
}

pub(super) struct Step {
    /// The names of the operations to go into, from the outermost module; `any` is any.
    pub path: Vec<String>,
    pub name: &'static str,
    pub pass: Pass,
}

/// The name that stands for any isolated operation.
pub(super) const ANY: &str = "any";
/// The deepest nesting of a pipeline's text.
const NESTING_LIMIT: usize = 64;

impl PassInfo {
    /// The pass with this name.
    pub fn named(name: &str) -> Option<&'static Self> {
        PASSES.iter().find(|info| info.names.contains(&name))
    }
}

impl Pipeline {
    /// Whether there is no pass.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Adds a pass that runs on the outermost module, or on those of its operations that it must.
    pub fn add_pass(&mut self, info: &PassInfo, options: &str) -> Result<(), String> {
        let inner = info.anchor.filter(|&anchor| anchor != Builtin::Module);
        self.add_step(
            inner.map(|anchor| anchor.info().name.to_owned()).into_iter().collect(),
            info,
            options,
        )
    }

    fn add_step(
        &mut self,
        path: Vec<String>,
        info: &PassInfo,
        options: &str,
    ) -> Result<(), String> {
        let mut options = Options::parse(options);
        let pass = (info.build)(&mut options)?;
        if let Some(name) = options.leftover() {
            return Err(format!("the pass '{}' has no option '{name}'", info.names[0]));
        }
        self.steps.push(Step { path, name: info.names[0], pass });
        Ok(())
    }

    /// Adds the passes of `builtin.module(pass{options}, func.func(pass))`.
    pub fn add_text(&mut self, text: &str) -> Result<(), String> {
        let (mut rest, mut path) = (text.trim(), Vec::new());
        let wrapped = || "expected the pipeline to be wrapped in 'builtin.module(...)'".to_owned();
        while !rest.is_empty() {
            let (name, after) =
                rest.split_at(rest.find(['(', ')', '{', ',']).unwrap_or(rest.len()));
            let name = name.trim();
            if let Some(inside) = after.strip_prefix('(') {
                check_anchor(name, path.len())?;
                path.push(name.to_owned());
                rest = inside;
                continue;
            }
            let (options, after) = split_options(after)?;
            let Some((_, inner_path)) = path.split_first() else { return Err(wrapped()) };
            if !name.is_empty() {
                self.add_step(inner_path.to_vec(), nested_pass(name, inner_path)?, options)?;
            }
            rest = after.trim_start();
            while let Some(after) = rest.strip_prefix(')') {
                path.pop().ok_or("the pipeline has an unbalanced ')'")?;
                rest = after.trim_start();
            }
            if !rest.is_empty() {
                rest = rest
                    .strip_prefix(',')
                    .filter(|_| !path.is_empty())
                    .ok_or("expected ',' or ')' in the pipeline")?;
            }
        }
        if path.is_empty() { Ok(()) } else { Err("the pipeline has an unbalanced '('".to_owned()) }
    }
}

fn check_anchor(name: &str, depth: usize) -> Result<(), String> {
    let kind = OpKind::named(name.as_bytes());
    match depth {
        NESTING_LIMIT.. => Err(format!("the pipeline nests deeper than {NESTING_LIMIT} levels")),
        _ if name == ANY => Ok(()),
        0 if kind != Some(Builtin::Module.into()) => {
            Err(format!("can't run a '{name}' pipeline on 'builtin.module'"))
        }
        _ if kind.is_some_and(|kind| {
            kind.info().traits.contains(crate::definition::Traits::ISOLATED)
        }) =>
        {
            Ok(())
        }
        _ => Err(format!(
            "can't run passes on '{name}': it is no known operation that is isolated from above"
        )),
    }
}

fn nested_pass(name: &str, path: &[String]) -> Result<&'static PassInfo, String> {
    let info = PassInfo::named(name).ok_or_else(|| {
        let hint = suggestion(name, PASSES.iter().map(|it| it.names[0]));
        format!("'{name}' does not refer to a registered pass{hint}")
    })?;
    let around = path.last().map_or(Builtin::Module.info().name, String::as_str);
    match info.anchor.map(|anchor| anchor.info().name) {
        Some(anchor) if anchor != around && around != ANY => Err(format!(
            "the pass '{name}' runs on '{anchor}', not on '{around}': did you intend to nest?"
        )),
        _ => Ok(info),
    }
}

/// Splits `{options}rest`; the options may be absent.
fn split_options(text: &str) -> Result<(&str, &str), String> {
    let Some(inside) = text.strip_prefix('{') else { return Ok(("", text)) };
    let mut depth = 1usize;
    let is_last = |character| {
        depth = depth + usize::from(character == '{') - usize::from(character == '}');
        depth == 0
    };
    inside.split_once(is_last).ok_or_else(|| "the pipeline has an unbalanced '{'".to_owned())
}
