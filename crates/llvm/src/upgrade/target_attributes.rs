//! Facts about single globals that some targets once kept elsewhere, or spelled otherwise.

use foldwright_ir::{GlobalId, MetadataId, TypeKind};

use super::module_flags;
use crate::module::{Attribute, AttributeKind, Field, GlobalKind, Module, NodeKind, Slot};
use crate::target::{Architecture, Triple};

const NVVM_ANNOTATIONS: &[u8] = b"nvvm.annotations";
const PTX_KERNEL_CONVENTION: u16 = 71;

const SIGNING: [&[u8]; 3] =
    [b"sign-return-address", b"sign-return-address-all", b"sign-return-address-with-bkey"];
const BRANCH_PROTECTIONS: [&[u8]; 3] =
    [b"branch-target-enforcement", b"branch-protection-pauth-lr", b"guarded-control-stack"];

/// The value of an Arm flag that says that each function has its own attribute.
const COPIED_TO_FUNCTIONS: u64 = 2;

pub(super) fn upgrade(module: &mut Module) {
    objective_c_sections(module);
    nvvm_annotations(module);
    if matches!(
        Triple::parse(&module.triple).architecture(),
        Some(Architecture::Arm | Architecture::AArch64)
    ) {
        arm_branch_protection(module);
    }
}

/// `"__DATA, __objc_catlist, regular" --> "__DATA,__objc_catlist,regular"`
fn objective_c_sections(module: &mut Module) {
    let context = module.context.clone();
    let sections = module.globals.iter().filter(|(_, global)| global.as_variable().is_some());
    let sections = sections.filter_map(|(id, global)| Some((id, context.text(global.section?))));
    for (id, section) in
        sections.filter(|(_, it)| it.starts_with(b"__DATA, __objc_catlist")).collect::<Vec<_>>()
    {
        let parts: Vec<&[u8]> =
            section.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect();
        module.globals[id].section = Some(context.symbol(&parts.join(&b',')));
    }
}

fn text_of(module: &Module, function: GlobalId, key: &[u8]) -> Option<Vec<u8>> {
    let own =
        module.attributes.at(module.globals[function].as_function()?.attributes, Slot::Function);
    own.text(module.context.symbol(key)).map(|value| module.context.text(value).to_vec())
}

fn edit_attributes(
    module: &mut Module,
    id: GlobalId,
    slot: Slot,
    edit: impl FnOnce(&mut Vec<Attribute>),
) {
    let Some(list) = module.globals[id].as_function().map(|function| function.attributes) else {
        return;
    };
    let mut attributes = module.attributes.at(list, slot).as_slice().to_vec();
    edit(&mut attributes);
    let edited = module.attributes.with_set(list, slot, module.attribute_set(&attributes));
    if let GlobalKind::Function(function) = &mut module.globals[id].kind {
        function.attributes = edited;
    }
}

/// Sets a string attribute, or with `None` removes it.
fn set_text(module: &mut Module, function: GlobalId, slot: Slot, key: &[u8], value: Option<&[u8]>) {
    let (key, value) =
        (module.context.symbol(key), value.map(|value| module.context.symbol(value)));
    edit_attributes(module, function, slot, |attributes| {
        attributes
            .retain(|attribute| !matches!(attribute, Attribute::Text(found, _) if *found == key));
        attributes.extend(value.map(|value| Attribute::Text(key, value)));
    });
}

/// Copies the module's flags for branch protection to each function that it defines.
fn arm_branch_protection(module: &mut Module) {
    let flags = [SIGNING, BRANCH_PROTECTIONS]
        .map(|names| names.map(|name| module_flags::number(module, name)));
    if flags.as_flattened().contains(&Some(COPIED_TO_FUNCTIONS)) {
        return;
    }
    let [[signs, signs_all, uses_b_key], protections] =
        flags.map(|group| group.map(|flag| flag == Some(1)));
    let scope: &[u8] = if signs_all { b"all" } else { b"non-leaf" };
    let key: &[u8] = if uses_b_key { b"b_key" } else { b"a_key" };
    let defined = module
        .globals
        .iter()
        .filter(|(_, global)| global.as_function().is_some_and(|it| it.has_body));
    for id in defined.map(|(id, _)| id).collect::<Vec<_>>() {
        let opts_out =
            !signs && text_of(module, id, SIGNING[0]).is_some_and(|scope| scope == b"none");
        for (name, value) in [(SIGNING[0], scope), (b"sign-return-address-key", key)] {
            if opts_out || signs && text_of(module, id, name).is_none() {
                set_text(module, id, Slot::Function, name, signs.then_some(value));
            }
        }
        for (name, is_on) in BRANCH_PROTECTIONS.into_iter().zip(protections) {
            match (text_of(module, id, name).as_deref(), is_on) {
                (Some(b"false"), _) => set_text(module, id, Slot::Function, name, None),
                (Some(b"true"), _) | (None, true) => {
                    set_text(module, id, Slot::Function, name, Some(b""))
                }
                _ => {}
            }
        }
    }
    let copied = [signs, signs && signs_all, signs && uses_b_key].into_iter().chain(protections);
    for (name, _) in SIGNING
        .into_iter()
        .chain(BRANCH_PROTECTIONS)
        .zip(copied)
        .filter(|(_, is_copied)| *is_copied)
    {
        module_flags::set_minimum(module, name, COPIED_TO_FUNCTIONS);
    }
}

/// `!{ptr @f, !"kernel", i32 1} --> define ptx_kernel @f`, and the like.
fn nvvm_annotations(module: &mut Module) {
    let (nodes, mut seen) =
        (module.named_nodes(NVVM_ANNOTATIONS).to_vec(), rustc_hash::FxHashSet::default());
    let kept = nodes
        .into_iter()
        .filter(|&node| seen.insert(node))
        .filter_map(|node| apply_annotations(module, node))
        .collect();
    module_flags::set_named(module, NVVM_ANNOTATIONS, kept);
}

/// Gives what is left of a node once the annotations that have a new form are applied.
fn apply_annotations(module: &mut Module, node: MetadataId) -> Option<MetadataId> {
    let fields = module.metadata.fields(node).to_vec();
    let (&subject, pairs) = fields.split_first()?;
    let id = module.context.as_global(module.metadata.constant(subject)?)?;
    let mut kept = vec![subject];
    for &[key, value] in pairs.as_chunks().0 {
        let name = module.metadata.string(key).unwrap_or_default().to_vec();
        if apply_annotation(module, id, &name, value).is_none() {
            kept.extend([key, value]);
        }
    }
    (kept.len() > 1).then(|| module.metadata.uniqued(NodeKind::Tuple, kept))
}

fn apply_annotation(module: &mut Module, id: GlobalId, key: &[u8], value: Field) -> Option<()> {
    let TypeKind::Function { parameters, .. } = module.context.kind(module.globals[id].value_type)
    else {
        return None;
    };
    let parameter_count = parameters.len();
    let parameter = |position: u64| {
        usize::try_from(position)
            .ok()?
            .checked_sub(1)
            .filter(|&index| index < parameter_count)
            .map(Slot::Parameter)
    };
    if key == b"grid_constant" {
        let positions = module.metadata.fields(value.link()?).iter();
        let slots: Option<Vec<Slot>> =
            positions.map(|&field| parameter(module.metadata_int(field)?.to_u64()?)).collect();
        slots?
            .into_iter()
            .for_each(|slot| set_text(module, id, slot, b"nvvm.grid_constant", Some(b"")));
        return Some(());
    }
    let number = module.metadata_int(value)?.to_u64()?;
    let text = number.to_string().into_bytes();
    match key {
        b"kernel" => {
            if let (1.., GlobalKind::Function(function)) = (number, &mut module.globals[id].kind) {
                function.convention = PTX_KERNEL_CONVENTION;
            }
        }
        b"align" => {
            let slot = if number >> 16 == 0 { Slot::Result } else { parameter(number >> 16)? };
            edit_attributes(module, id, slot, |all| {
                all.push(Attribute::Number(AttributeKind::AlignStack, number & 0xffff))
            });
        }
        b"maxclusterrank" | b"cluster_max_blocks" => {
            set_text(module, id, Slot::Function, b"nvvm.maxclusterrank", Some(&text))
        }
        b"minctasm" | b"maxnreg" => {
            set_text(module, id, Slot::Function, &[b"nvvm.", key].concat(), Some(&text))
        }
        [stem @ .., axis @ b'x'..=b'z']
            if matches!(stem, b"maxntid" | b"reqntid" | b"cluster_dim_") =>
        {
            let name = [b"nvvm.", stem.strip_suffix(b"_").unwrap_or(stem)].concat();
            let known = text_of(module, id, &name).unwrap_or_else(|| b"1".to_vec());
            let (mut extents, axis): (Vec<&[u8]>, _) =
                (known.split(|&byte| byte == b',').collect(), usize::from(axis - b'x'));
            extents.resize(extents.len().max(axis + 1), b"1");
            extents[axis] = &text;
            set_text(module, id, Slot::Function, &name, Some(&extents.join(&b',')));
        }
        _ => return None,
    }
    Some(())
}
