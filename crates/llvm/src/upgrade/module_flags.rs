//! Module flags whose behavior, name or value has changed.

use foldwright_ir::{MetadataId, Type};

use crate::module::{Field, Metadata, Module, NodeKind};

const FLAGS: &[u8] = b"llvm.module.flags";

// How the linker merges a flag.
const ERROR: u64 = 1;
const OVERRIDE: u64 = 4;
const MAXIMUM: u64 = 7;
const MINIMUM: u64 = 8;

fn integer(module: &Module, ty: Type, number: u64) -> Field {
    Field::Link(
        module.metadata.intern(Metadata::Constant(module.context.int_of(ty, number as i64))),
    )
}

fn string(module: &Module, text: &[u8]) -> Field {
    Field::Link(module.metadata.intern_string(text))
}

fn flag(module: &Module, behavior: u64, name: &[u8], value: Field) -> MetadataId {
    module.metadata.uniqued(
        NodeKind::Tuple,
        [integer(module, Type::I32, behavior), string(module, name), value],
    )
}

fn value_of(module: &Module, node: MetadataId, name: &[u8]) -> Option<Field> {
    match *module.metadata.fields(node) {
        [_, found, value] if module.metadata.string(found) == Some(name) => Some(value),
        _ => None,
    }
}

/// The value of a flag that is an integer.
pub(super) fn number(module: &Module, name: &[u8]) -> Option<u64> {
    module.metadata_int(module.flag(name)?)?.to_u64()
}

/// Gives a flag that the module has another number, of which the linker keeps the least.
pub(super) fn set_minimum(module: &mut Module, name: &[u8], number: u64) {
    let new = flag(module, MINIMUM, name, integer(module, Type::I32, number));
    let flags = module
        .named_nodes(FLAGS)
        .iter()
        .map(|&node| value_of(module, node, name).map_or(node, |_| new));
    set_named(module, FLAGS, flags.collect());
}

/// Replaces the nodes of named metadata, if the module has that name.
pub(super) fn set_named(module: &mut Module, name: &[u8], nodes: Vec<MetadataId>) {
    if let Some(named) = module.named_metadata.iter_mut().find(|named| *named.name == *name) {
        named.nodes = nodes;
    }
}

pub(super) fn upgrade(module: &mut Module) {
    let mut added = Vec::new();
    if module.flag(b"Objective-C Image Info Version").is_some()
        && module.flag(b"Objective-C Class Properties").is_none()
    {
        added.push(flag(
            module,
            OVERRIDE,
            b"Objective-C Class Properties",
            integer(module, Type::I32, 0),
        ));
    }
    let flags = module
        .named_nodes(FLAGS)
        .iter()
        .map(|&node| upgraded(module, node, &mut added).unwrap_or(node));
    let mut flags: Vec<MetadataId> = flags.collect();
    flags.append(&mut added);
    set_named(module, FLAGS, flags);
}

/// The flag that takes the place of an old one. Any that it splits off go to `added`.
fn upgraded(module: &Module, node: MetadataId, added: &mut Vec<MetadataId>) -> Option<MetadataId> {
    let &[behavior, name, value] = module.metadata.fields(node) else { return None };
    let (behavior, name) =
        (module.metadata_int(behavior)?.to_u64()?, module.metadata.string(name)?);
    Some(match (behavior, name) {
        (ERROR | MAXIMUM, b"PIC Level") => flag(module, MINIMUM, name, value),
        (ERROR, b"PIE Level") => flag(module, MAXIMUM, name, value),
        (ERROR, _)
            if name == b"branch-target-enforcement" || name.starts_with(b"sign-return-address") =>
        {
            flag(module, MINIMUM, name, value)
        }
        (_, b"amdgpu_code_object_version") => {
            flag(module, behavior, b"amdhsa_code_object_version", value)
        }
        (_, b"Objective-C Image Info Section") => {
            let section: Vec<u8> = module
                .metadata
                .string(value)?
                .iter()
                .copied()
                .filter(|&byte| byte != b' ')
                .collect();
            flag(module, behavior, name, string(module, &section))
        }
        (_, b"Objective-C Garbage Collection") => {
            // Swift kept its versions in the upper bytes.
            let packed = module.metadata_int(value).filter(|it| it.width() != 8)?.low_u64();
            let byte = |ty, index: u32| integer(module, ty, packed >> (8 * index) & 0xff);
            if packed > 0xff {
                added.push(flag(module, ERROR, b"Swift ABI Version", byte(Type::I32, 1)));
                added.push(flag(module, ERROR, b"Swift Major Version", byte(Type::I8, 3)));
                added.push(flag(module, ERROR, b"Swift Minor Version", byte(Type::I8, 2)));
            }
            flag(module, ERROR, name, byte(Type::I8, 0))
        }
        _ => return None,
    })
}
