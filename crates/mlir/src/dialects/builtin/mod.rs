//! The `builtin` dialect: modules, and casts that a conversion has not resolved yet.

pub(crate) mod folds;

use super::operations;
use crate::definition::{AttrRule, Blocks, Inherent, OpInfo, Traits, TypeRule::Any, many};
use crate::verify::{Check, Verdict, ensure};

operations! {
    /// The operations of the `builtin` dialect.
    Builtin "builtin" {
        Module "module" => OpInfo::new(MODULE_TRAITS)
            .regions(&[Blocks::One])
            .inherent(&[
                Inherent::optional("sym_name", AttrRule::SymbolName),
                Inherent::optional("sym_visibility", AttrRule::String),
            ])
            .default_dialect("builtin")
            .syntax("{ $sym_name}$attributes $region0")
            .verify(verify_module);
        UnrealizedConversionCast "unrealized_conversion_cast" => OpInfo::new(Traits::PURE)
            .operands(&[many(Any)])
            .results(&[many(Any)])
            .syntax("{ $0 : $t0} to $r0$attrs")
            .verify(verify_cast);
    }
}

const MODULE_TRAITS: Traits = Traits::ISOLATED
    .union(Traits::NO_TERMINATOR)
    .union(Traits::GRAPH)
    .union(Traits::SYMBOL)
    .union(Traits::SYMBOL_TABLE)
    .union(Traits::AFFINE_SCOPE);

fn verify_module(check: &Check<'_>) -> Verdict {
    let body = check.module.body(check.nested_body().expect("a module is isolated"));
    ensure!(body.arguments(body.entry()).is_empty(), "region should have no arguments");
    for name in check.attributes().iter().map(|entry| check.context.text(entry.name)) {
        let shown = name.escape_ascii();
        ensure!(
            name.contains(&b'.'),
            "can only contain attributes with dialect-prefixed names, found: '{shown}'"
        );
    }
    Ok(())
}

fn verify_cast(check: &Check<'_>) -> Verdict {
    ensure!(check.result_types().len() > 0, "expected at least one result for cast operation");
    Ok(())
}
