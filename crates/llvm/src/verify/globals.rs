//! Linkage and the like of every global, and what is special to variables, aliases and ifuncs.

use foldwright_ir::{ConstantKind, GlobalId, MetadataId, Type, TypeKind, Value};
use rustc_hash::{FxHashMap, FxHashSet};

use super::attachments::{self, RangeKind};
use super::constants::{self, without_casts};
use super::{Check, Memo, Place, VerifyError, functions, types};
use crate::module::{
    AttachmentKind, DllStorage, Global, GlobalKind, Linkage, Module, Variable, Visibility,
};
use crate::target::{ObjectFormat, Triple};

/// How many aliases may stand between an ifunc and its resolver.
const LONGEST_RESOLVER_CHAIN: usize = 1000;

pub(super) fn check(module: &Module, id: GlobalId, memo: &mut Memo) -> Check {
    let global = &module.globals[id];
    linkage(module, global)?;
    for attachment in module.attached(global.attachments) {
        global_attachment(module, id, attachment.kind, attachment.node)?;
    }
    match &global.kind {
        GlobalKind::Function(function) => functions::check(module, global, function, memo),
        GlobalKind::Variable(variable) => check_variable(module, global, variable, memo),
        GlobalKind::Alias { aliasee } => alias(module, global, *aliasee),
        GlobalKind::IFunc { resolver } => ifunc(module, global, *resolver),
    }
}

fn is_defined_elsewhere(global: &Global) -> bool {
    global.is_declaration() || global.linkage == Linkage::AvailableExternally
}

fn linkage(module: &Module, global: &Global) -> Check {
    let is_external = matches!(global.linkage, Linkage::External | Linkage::ExternWeak);
    ensure!(
        !global.is_declaration() || is_external,
        "a declaration must be external or extern_weak"
    );
    let is_array = || {
        global.as_variable().is_some()
            && matches!(module.context.kind(global.value_type), TypeKind::Array { .. })
    };
    ensure!(
        global.linkage != Linkage::Appending || is_array(),
        "only an array variable can be appending"
    );
    ensure!(
        global.comdat.is_none() || !is_defined_elsewhere(global),
        "a declaration cannot be in a comdat"
    );
    if global.linkage == Linkage::Private
        && global.comdat.is_some_and(|index| module.comdats[index as usize].name == global.name)
    {
        ensure!(
            Triple::parse(&module.triple).object_format() != ObjectFormat::Coff,
            "in COFF, the global that names a comdat cannot be private"
        );
    }
    match global.dll_storage {
        Some(DllStorage::Export) => {
            ensure!(global.visibility != Visibility::Hidden, "a dllexport global cannot be hidden")
        }
        Some(DllStorage::Import) => {
            ensure!(
                global.visibility == Visibility::Default && !global.dso_local,
                "a dllimport global has default visibility, and is not dso_local"
            );
            ensure!(is_defined_elsewhere(global), "a dllimport global must be defined elsewhere");
        }
        None => {}
    }
    Ok(())
}

fn global_attachment(
    module: &Module,
    id: GlobalId,
    kind: AttachmentKind,
    node: MetadataId,
) -> Check {
    match kind {
        AttachmentKind::Associated | AttachmentKind::ImplicitRef => {
            let name = kind.name(&module.context).escape_ascii();
            let target = match module.metadata.fields(node) {
                &[field] => module.metadata.constant(field),
                _ => None,
            };
            let is_pointer = |&target: &Value| {
                module.context.constant(target).is_some_and(|it| it.ty.is_pointer())
            };
            let Some(target) = target.filter(is_pointer) else {
                refuse!("!{name} must hold just one pointer")
            };
            ensure!(
                module.context.as_global(without_casts(module, target)) != Some(id),
                "!{name} cannot name the global that has it"
            );
            Ok(())
        }
        AttachmentKind::AbsoluteSymbol => {
            let width = module.data_layout.pointer_bits(module.globals[id].address_space);
            attachments::ranges(module, node, Type::int(width), RangeKind::MayBeFull)
        }
        _ => Ok(()),
    }
}

fn check_variable(module: &Module, global: &Global, variable: &Variable, memo: &mut Memo) -> Check {
    let (context, ty) = (&*module.context, global.value_type);
    let is_barred = |kind: TypeKind<'_>| types::is_barred_from_globals(context, kind);
    ensure!(
        !types::holds(context, ty, &mut memo.global_types, is_barred),
        "a global cannot hold a scalable vector, or this target type"
    );
    if let Some(initializer) = variable.initializer {
        ensure!(
            context.constant(initializer).is_some_and(|it| it.ty == ty),
            "the initializer does not have the variable's type"
        );
        ensure!(module.layout_of(ty).is_some(), "an initializer needs a type that has a size");
        constants::check(module, initializer, &mut memo.constants)?;
        if global.linkage == Linkage::Common {
            ensure!(context.is_zero(initializer), "a common variable must start as zero");
            ensure!(
                !variable.is_constant && global.comdat.is_none(),
                "a common variable cannot be constant or in a comdat"
            );
        }
    }
    match &*global.name {
        b"llvm.global_ctors" | b"llvm.global_dtors" => constructor_list(module, global),
        b"llvm.used" | b"llvm.compiler.used" => used_list(module, global, variable),
        _ => Ok(()),
    }
}

/// The type of the entries of a list that the linker joins.
fn list_entry_type(module: &Module, list: &Global) -> Check<Option<Type>> {
    ensure!(
        list.is_declaration() || list.linkage == Linkage::Appending,
        "@{} must be appending",
        list.name.escape_ascii()
    );
    Ok(match module.context.kind(list.value_type) {
        TypeKind::Array { element, .. } => Some(element),
        _ => None,
    })
}

fn constructor_list(module: &Module, list: &Global) -> Check {
    let Some(entry) = list_entry_type(module, list)? else { return Ok(()) };
    let code = Type::pointer(module.data_layout.program_address_space());
    let fields = module.context.struct_body(entry).map(|body| body.fields);
    ensure!(
        matches!(fields, Some(&[Type::I32, function, data]) if function == code && data.is_pointer()),
        "the entries of @{} must be {{ i32, ptr, ptr }}",
        list.name.escape_ascii()
    );
    Ok(())
}

fn used_list(module: &Module, list: &Global, variable: &Variable) -> Check {
    let Some(entry) = list_entry_type(module, list)? else { return Ok(()) };
    let name = list.name.escape_ascii();
    ensure!(entry.is_pointer(), "the entries of @{name} must be pointers");
    let Some(initializer) = variable.initializer else { return Ok(()) };
    let entries = module.context.constant_parts(initializer);
    let is_named = |&entry: &Value| {
        module
            .global_at(without_casts(module, entry))
            .is_some_and(|it| !it.name.is_empty() && !matches!(it.kind, GlobalKind::IFunc { .. }))
    };
    ensure!(
        !entries.is_empty() && entries.iter().all(is_named),
        "@{name} must list named functions, variables and aliases"
    );
    Ok(())
}

fn has_alias_linkage(global: &Global) -> bool {
    !matches!(global.linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak)
}

/// The globals that a constant mentions.
fn mentioned_globals(module: &Module, constant: Value) -> Vec<GlobalId> {
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![constant], FxHashSet::default());
    while let Some(value) = pending.pop() {
        found.extend(module.context.as_global(value));
        pending
            .extend(module.context.constant_parts(value).iter().filter(|&&part| seen.insert(part)));
    }
    found
}

fn alias(module: &Module, global: &Global, aliasee: Value) -> Check {
    ensure!(has_alias_linkage(global), "an alias cannot have this linkage");
    let is_address = module.context.constant(aliasee).is_some_and(|it| {
        it.ty == Type::pointer(global.address_space)
            && matches!(it.kind, ConstantKind::Global(_) | ConstantKind::Expr(_))
    });
    ensure!(is_address, "an alias must name a global or an expression in its own address space");
    let direct = module.global_at(aliasee);
    ensure!(
        !direct.is_some_and(
            |it| matches!(it.kind, GlobalKind::Alias { .. }) && it.linkage.is_interposable()
        ),
        "an alias cannot name one that the linker may replace"
    );
    if global.linkage == Linkage::AvailableExternally {
        ensure!(
            direct.is_some_and(|it| it.linkage == global.linkage),
            "an available_externally alias must name a global of that linkage"
        );
    } else {
        let targets = mentioned_globals(module, aliasee);
        ensure!(
            targets.iter().all(|&id| !is_defined_elsewhere(&module.globals[id])),
            "an alias must name a definition"
        );
    }
    Ok(())
}

pub(super) fn check_alias_cycles(module: &Module) -> Result<(), VerifyError> {
    let mut is_finished = FxHashMap::default();
    let aliases =
        module.globals.iter().filter(|(_, global)| matches!(global.kind, GlobalKind::Alias { .. }));
    for (root, _) in aliases {
        let mut pending = vec![(root, false)];
        while let Some((id, is_leaving)) = pending.pop() {
            let GlobalKind::Alias { aliasee } = module.globals[id].kind else { continue };
            match is_finished.get(&id) {
                Some(false) if !is_leaving => {
                    return Place::Global(root).locate(Err("aliases cannot form a cycle".into()));
                }
                Some(_) => drop(is_finished.insert(id, true)),
                None => {
                    is_finished.insert(id, false);
                    pending.push((id, true));
                    pending.extend(
                        mentioned_globals(module, aliasee).into_iter().map(|id| (id, false)),
                    );
                }
            }
        }
    }
    Ok(())
}

fn ifunc(module: &Module, global: &Global, resolver: Value) -> Check {
    ensure!(
        has_alias_linkage(global) && global.linkage != Linkage::AvailableExternally,
        "an ifunc cannot have this linkage"
    );
    let is_barred = |kind| matches!(kind, AttachmentKind::Dbg | AttachmentKind::Prof);
    ensure!(
        !module.attached(global.attachments).iter().any(|it| is_barred(it.kind)),
        "an ifunc cannot have !dbg or !prof"
    );
    let named = |value| module.global_at(without_casts(module, value));
    let chain = std::iter::successors(named(resolver), |link| match link.kind {
        GlobalKind::Alias { aliasee } => named(aliasee),
        _ => None,
    });
    let function = chain.take(LONGEST_RESOLVER_CHAIN).find(|link| link.as_function().is_some());
    let function = function
        .filter(|it| !is_defined_elsewhere(it))
        .ok_or("an ifunc's resolver must be a function that is defined here")?;
    ensure!(
        types::signature(&module.context, function.value_type)?.result.is_pointer(),
        "an ifunc's resolver must return a pointer"
    );
    ensure!(
        module
            .context
            .constant(resolver)
            .is_some_and(|it| it.ty == Type::pointer(global.address_space)),
        "an ifunc's resolver must be in its address space"
    );
    Ok(())
}
