//! `--canonicalize`: applies the folds and patterns of all the dialects, to a fixpoint.
//!
//! Also erases dead code and unreachable blocks, and keeps one of each constant at the start of
//! its function.

use super::{Options, Pass, PassInfo};
use crate::fold::rules::Combining;
use crate::fold::{PatternTable, RegionEffort, Settings, canonical_patterns, rewrite_greedily};
use crate::model::Report;

pub(super) const PASS: PassInfo = PassInfo {
    names: &["canonicalize"],
    summary: "Fold operations and bring them to a canonical form",
    anchor: None,
    build,
};

fn build(options: &mut Options) -> Result<Pass, String> {
    let regions = match options.text("region-simplify").as_deref() {
        Some("disabled") => RegionEffort::Disabled,
        Some("normal") | None => RegionEffort::Normal,
        Some("aggressive") => RegionEffort::Aggressive,
        Some(other) => {
            let advice = "try disabled, normal or aggressive";
            return Err(format!(
                "'{other}' is no value for the option 'region-simplify': {advice}"
            ));
        }
    };
    let most_sweeps = limit(options, "max-iterations")?;
    let most_rewrites = limit(options, "max-num-rewrites")?;
    let must_converge = options.flag("test-convergence")?.unwrap_or(false);
    // Either order ends at a fixpoint, and only top-down does so in linear time.
    options.flag("top-down")?;

    let (enabled, disabled) = (options.text("enable-patterns"), options.text("disable-patterns"));
    let is_wanted = move |name: &str| {
        let family = name.split('[').next();
        let is_in = |list: &String| list.split(',').any(|listed| Some(listed) == family);
        enabled.as_ref().is_none_or(is_in) && !disabled.as_ref().is_some_and(is_in)
    };
    let patterns = PatternTable::new(canonical_patterns().filter(|it| is_wanted(it.name)));
    let rules = Combining::new(is_wanted);

    Ok(Pass::on_bodies(move |body, scope| {
        let settings = Settings {
            patterns: &patterns,
            rules: Some(&rules),
            regions,
            most_sweeps,
            most_rewrites,
        };
        if !rewrite_greedily(body, scope, "canonicalize", &settings) && must_converge {
            return Err(Report::error(scope.owner.location, "canonicalize did not converge"));
        }
        Ok(())
    }))
}

/// A limit that is absent or negative is none.
fn limit(options: &mut Options, name: &str) -> Result<u64, String> {
    Ok(options.number::<i64>(name)?.and_then(|it| u64::try_from(it).ok()).unwrap_or(u64::MAX))
}
