//! Turns the table's attribute text into a module's attributes.

use foldwright_ir::{AttributeList, Type, TypeKind};
use foldwright_num::Int;

use super::signature::Signature;
use crate::module::{Attribute, AttributeKind, MemoryEffects, Module};

pub(super) fn of_declaration(
    module: &Module,
    function_attributes: &str,
    signature: &Signature,
    function_type: Type,
) -> AttributeList {
    let result_width = match module.context.kind(function_type) {
        TypeKind::Function { result, .. } => module.context.lane_width(result),
        _ => None,
    };
    let texts = std::iter::once(&function_attributes).chain(&signature.attributes);
    let sets: Vec<_> = texts.map(|text| module.attribute_set(&parse(text, result_width))).collect();
    module.attributes.list(&sets)
}

/// `memory(...)`, which has spaces in it, always comes last.
fn parse(text: &str, result_width: Option<u32>) -> Vec<Attribute> {
    let (words, memory) =
        text.split_once("memory(").map_or((text, None), |(words, rest)| (words, Some(rest)));
    let words = words.split_whitespace().map(|word| match word {
        "captures(none)" => Attribute::Number(AttributeKind::Captures, 0),
        "range(-1..2)" => {
            let [low, high] =
                [-1, 2].map(|bound| Int::from_i64(result_width.expect("an integer result"), bound));
            Attribute::Range(low, high)
        }
        _ => Attribute::Flag(
            AttributeKind::from_keyword(word.as_bytes()).expect("a keyword in the table"),
        ),
    });
    words
        .chain(
            memory
                .map(|text| Attribute::Number(AttributeKind::Memory, memory_effects(text).bits())),
        )
        .collect()
}

fn memory_effects(text: &str) -> MemoryEffects {
    let clause_effects = |clause: &str| {
        let (location, access) = match clause.split_once(": ") {
            Some(("argmem", access)) => (MemoryEffects::ARGUMENT, access),
            Some((_, access)) => (MemoryEffects::INACCESSIBLE, access),
            None => (MemoryEffects::all(), clause),
        };
        match access {
            "none" => MemoryEffects::empty(),
            "read" => location & MemoryEffects::READ,
            "write" => location & MemoryEffects::WRITE,
            _ => location,
        }
    };
    text.trim_end_matches(')').split(", ").map(clause_effects).collect()
}
