//! Printing the `{-# ... #-}` section.

use foldwright_ir::Symbol;
use rustc_hash::FxHashMap;

use super::render::put;
use crate::model::{Module, Resource, ResourceSection};
use crate::text::spelling::write_word_or_string;

/// The section for a module whose text names the builtin resources `used`, in that order.
pub(super) fn resource_section(module: &Module, used: &[Symbol]) -> Vec<u8> {
    let builtin = module.context.symbol(b"builtin");
    let is_builtin = |it: &&Resource| it.section == ResourceSection::Dialect && it.group == builtin;
    let by_key: FxHashMap<_, _> =
        module.resources.iter().filter(is_builtin).map(|it| (it.key, it)).collect();
    let mut shown: Vec<&Resource> =
        used.iter().filter_map(|key| by_key.get(key).copied()).collect();
    shown.extend(module.resources.iter().filter(|it| !is_builtin(it)));
    let mut group_order = FxHashMap::default();
    for (position, resource) in shown.iter().enumerate() {
        group_order.entry(resource.group).or_insert(position);
    }
    shown.sort_by_key(|it| (it.section == ResourceSection::External, group_order[&it.group]));

    let mut out = Vec::new();
    for section in shown.chunk_by(|first, second| first.section == second.section) {
        let opening = if out.is_empty() { "\n{-#\n" } else { ",\n" };
        put(&mut out, opening);
        put(
            &mut out,
            match section[0].section {
                ResourceSection::Dialect => "  dialect_resources: {",
                ResourceSection::External => "  external_resources: {",
            },
        );
        for (index, group) in
            section.chunk_by(|first, second| first.group == second.group).enumerate()
        {
            put(&mut out, if index == 0 { "\n    " } else { ",\n    " });
            write_group(module, group, &mut out);
        }
        put(&mut out, "\n  }");
    }
    if !out.is_empty() {
        put(&mut out, "\n#-}\n");
    }
    out
}

fn write_group(module: &Module, group: &[&Resource], out: &mut Vec<u8>) {
    write_word_or_string(out, module.context.text(group[0].group));
    for (index, resource) in group.iter().enumerate() {
        put(out, if index == 0 { ": {\n      " } else { ",\n      " });
        write_word_or_string(out, module.context.text(resource.key));
        put(out, ": ");
        out.extend_from_slice(&resource.value);
    }
    put(out, "\n    }");
}
