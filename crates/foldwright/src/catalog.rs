//! The list of the built-in rules and folds.

use foldwright_prove::rules::{Key, Record};
use foldwright_rewrite::rule_family;
use rustc_hash::FxHashMap;

use crate::rule_files::RuleFiles;
use crate::source::Source;
use crate::{Language, Rules};

/// The record of the built-in rules.
pub(crate) const PROOFS: &str = include_str!("../proofs.txt");

/// A rule, or a fold that is written in Rust.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RuleInfo {
    /// The name that explanations give, and that [`Options::disable_rule`](crate::Options::disable_rule) takes.
    pub name: String,
    /// The IR that it rewrites.
    pub language: Language,
    /// The file and line where it is written.
    pub place: String,
    /// How far it is proved, such as `proved:64` or `algebraic`, or `rust` for a fold.
    pub standing: String,
    /// What a rule says, with its definitions and choices filled in.
    pub text: Option<String>,
}

/// The built-in rule files, in sets of which each may use its own definitions.
pub(crate) fn built_in_sets() -> Vec<(Language, RuleFiles)> {
    let llvm = [(Language::Llvm, "llvm", foldwright_llvm::rules::FILES)];
    let mlir = foldwright_mlir::fold::rules::FILES.map(|files| (Language::Mlir, "mlir", files));
    let set = |(language, folder, files): (_, &str, &[(&str, &str)])| {
        let source = |(name, text): &(&str, &str)| {
            Source::new(&format!("crates/{folder}/rules/{name}"), text.as_bytes())
        };
        (
            language,
            RuleFiles::of(files.iter().map(source).collect())
                .expect("the built-in rules are well formed"),
        )
    };
    llvm.into_iter().chain(mlir).map(set).collect()
}

/// Every built-in rule and fold, of both IRs.
pub fn built_in_rules() -> Vec<RuleInfo> {
    let record = Record::read(PROOFS).expect("the built-in record is well formed");
    let mut all = Vec::new();
    for (language, files) in built_in_sets() {
        all.extend(files.rules.iter().map(|listed| RuleInfo {
            name: listed.rule.name.clone(),
            language,
            place: files.place_of(listed),
            standing:
                record.get(Key::of(&listed.text)).map_or("unproved".into(), |it| it.to_string()),
            text: Some(listed.text.clone()),
        }));
    }
    let llvm = foldwright_llvm::passes::listed_folds().map(|it| (Language::Llvm, it));
    let folds = llvm.chain(foldwright_mlir::fold::listed_folds().map(|it| (Language::Mlir, it)));
    all.extend(folds.map(|(language, (name, place))| RuleInfo {
        name: name.into(),
        language,
        place: within_project(place),
        standing: "rust".into(),
        text: None,
    }));
    all
}

/// A path of the source code, without the part that depends on where it was built.
pub(crate) fn within_project(path: &str) -> String {
    let path = path.replace('\\', "/");
    let Some((package, rest)) = path.rsplit_once("/src/") else { return path };
    let package = package.rsplit('/').next().unwrap_or_default();
    let name = package.trim_start_matches("foldwright-").split('-').next().unwrap_or_default();
    format!("crates/{name}/src/{rest}")
}

/// Where each rule and fold of one IR is written, by the name that all its copies share.
pub(crate) fn places(language: Language, own: Option<&Rules>) -> FxHashMap<String, String> {
    let built_in = built_in_rules()
        .into_iter()
        .filter(|it| it.language == language)
        .map(|it| (it.name, it.place));
    let all = built_in.chain(own.into_iter().flat_map(Rules::places));
    all.map(|(name, place)| (rule_family(&name).to_owned(), place)).collect()
}
