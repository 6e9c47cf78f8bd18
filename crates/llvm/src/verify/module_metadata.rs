//! Named metadata that has a meaning: module flags, `llvm.ident` and the like.

use foldwright_ir::MetadataId;
use rustc_hash::FxHashMap;

use super::attachments::node_at;
use super::{Check, Place, VerifyError, constants};
use crate::module::{Field, Module};

// How the linker merges a flag.
const REQUIRE: u64 = 3;
const APPEND: u64 = 5;
const APPEND_UNIQUE: u64 = 6;
const MAXIMUM: u64 = 7;
const MINIMUM: u64 = 8;

/// The value of each flag, by its name.
type Flags<'m> = FxHashMap<&'m [u8], Field>;

pub(super) fn check(module: &Module) -> Result<(), VerifyError> {
    let each = |name: &[u8], check: &mut dyn FnMut(MetadataId) -> Check| {
        module
            .named_nodes(name)
            .iter()
            .try_for_each(|&node| Place::Metadata(node).locate(check(node)))
    };
    for name in ["llvm.ident", "llvm.commandline"] {
        each(name.as_bytes(), &mut |node| {
            ensure!(
                matches!(*module.metadata.fields(node), [field] if module.metadata.string(field).is_some()),
                "an entry of !{name} must hold just one string"
            );
            Ok(())
        })?;
    }
    each(b"llvm.errno.tbaa", &mut |node| {
        super::tbaa::check_tag(module, node, &mut Default::default())
    })?;
    let mut flags = Flags::default();
    each(b"llvm.module.flags", &mut |node| flag(module, node, &mut flags))?;
    each(b"llvm.module.flags", &mut |node| requirement(module, node, &flags))?;
    let [platform, version] =
        [&b"aarch64-elf-pauthabi-platform"[..], b"aarch64-elf-pauthabi-version"]
            .map(|name| flags.contains_key(name));
    if platform != version {
        return Place::Module.locate(Err(
            "the platform and the version flag of aarch64-elf-pauthabi go together".into(),
        ));
    }
    Ok(())
}

fn parts(module: &Module, node: MetadataId) -> Check<(u64, &[u8], Field)> {
    let &[behavior, name, value] = module.metadata.fields(node) else {
        refuse!("a module flag must hold a behavior, a name and a value")
    };
    let behavior = module
        .metadata_int(behavior)
        .and_then(|it| it.to_u64())
        .filter(|it| (1..=MINIMUM).contains(it));
    Ok((
        behavior.ok_or("a module flag's behavior is a number from 1 to 8")?,
        module.metadata.string(name).ok_or("a module flag's name must be a string")?,
        value,
    ))
}

fn flag<'m>(module: &'m Module, node: MetadataId, flags: &mut Flags<'m>) -> Check {
    let (behavior, name, value) = parts(module, node)?;
    let number = module.metadata_int(value);
    let fits = match (behavior, name) {
        (REQUIRE, _) => return Ok(()),
        (MINIMUM, _) => number.is_some_and(|number| !number.is_negative()),
        (MAXIMUM, _) | (_, b"wchar_size" | b"SemanticInterposition") => number.is_some(),
        (_, b"CG Profile") => node_at(module, value).is_some_and(|edges| {
            module.metadata.fields(edges).iter().all(|&edge| is_call_edge(module, edge))
        }),
        (APPEND | APPEND_UNIQUE, _) => node_at(module, value).is_some(),
        (_, b"Linker Options") => {
            module.named_metadata.iter().any(|named| &*named.name == b"llvm.linker.options")
        }
        _ => true,
    };
    ensure!(fits, "the module flag \"{}\" cannot have this value", name.escape_ascii());
    ensure!(
        flags.insert(name, value).is_none(),
        "the module flag \"{}\" is given twice",
        name.escape_ascii()
    );
    Ok(())
}

fn is_call_edge(module: &Module, edge: Field) -> bool {
    let is_end = |field| {
        let function = module
            .metadata
            .constant(field)
            .and_then(|it| module.global_at(constants::without_casts(module, it)));
        field == Field::Null || function.is_some_and(|it| it.as_function().is_some())
    };
    let fields = edge.link().map(|edge| module.metadata.fields(edge));
    matches!(fields, Some(&[caller, callee, count]) if is_end(caller) && is_end(callee) && module.metadata_int(count).is_some())
}

fn requirement(module: &Module, node: MetadataId, flags: &Flags<'_>) -> Check {
    let (REQUIRE, _, pair) = parts(module, node)? else { return Ok(()) };
    let Some(&[name, value]) = pair.link().map(|pair| module.metadata.fields(pair)) else {
        refuse!("a requirement must hold a flag's name and a value")
    };
    ensure!(
        module.metadata.string(name).and_then(|name| flags.get(name)) == Some(&value),
        "the required module flag is absent or has another value"
    );
    Ok(())
}
