//! A function's header: its type, calling convention and attachments.

use foldwright_ir::{MetadataId, Type};

use super::attributes::{self, Callee};
use super::types::{self, Signature};
use super::{Check, Memo, constants, function_attributes, profile};
use crate::module::{
    AttachmentKind, AttributeKind, Function, Global, Linkage, Module, Slot, UnnamedAddress,
};

/// The numbers of the calling conventions that have rules of their own.
pub(super) mod convention {
    pub const FAST: u16 = 8;
    pub const COLD: u16 = 9;
    pub const TAIL: u16 = 18;
    pub const SWIFT_TAIL: u16 = 20;
    pub const PTX_KERNEL: u16 = 71;
    pub const PTX_DEVICE: u16 = 72;
    pub const SPIR_KERNEL: u16 = 76;
    pub const INTEL_OCL_BI: u16 = 77;
    pub const X86_INTERRUPT: u16 = 83;
    pub const AMDGPU_VS: u16 = 87;
    pub const AMDGPU_CS: u16 = 90;
    pub const AMDGPU_KERNEL: u16 = 91;
    pub const AMDGPU_HS: u16 = 93;
    pub const AMDGPU_LS: u16 = 95;
    pub const AMDGPU_ES: u16 = 96;
    pub const AMDGPU_CS_CHAIN: u16 = 104;
    pub const AMDGPU_CS_CHAIN_PRESERVE: u16 = 105;
    pub const AMDGPU_WHOLE_WAVE: u16 = 124;

    /// Whether only the hardware or the driver starts such a function.
    pub fn is_entry_point(convention: u16) -> bool {
        matches!(
            convention,
            SPIR_KERNEL | AMDGPU_VS
                ..=AMDGPU_KERNEL
                    | AMDGPU_HS
                    | AMDGPU_LS
                    | AMDGPU_ES
                    | AMDGPU_CS_CHAIN
                    | AMDGPU_CS_CHAIN_PRESERVE
                    | AMDGPU_WHOLE_WAVE
        )
    }
}

pub(super) fn check(
    module: &Module,
    global: &Global,
    function: &Function,
    memo: &mut Memo,
) -> Check {
    let signature = types::signature(&module.context, global.value_type)?;
    ensure!(global.linkage != Linkage::Common, "a function cannot be common");
    let callee = if global.is_intrinsic() { Callee::Intrinsic } else { Callee::Ordinary };
    match callee {
        Callee::Intrinsic => ensure!(
            !function.has_body,
            "names that start with 'llvm.' are for intrinsics, which cannot be defined"
        ),
        _ => ordinary_types(signature)?,
    }
    attributes::check_list(
        module,
        function.attributes,
        signature,
        signature.parameters.iter().copied(),
        callee,
    )?;
    definition_attributes(module, global, function, signature)?;
    calling_convention(module, function, signature)?;
    ensure!(
        function.has_body || function.personality.is_none(),
        "a declaration cannot have a personality"
    );
    for constant in [function.personality, function.prefix, function.prologue].into_iter().flatten()
    {
        constants::check(module, constant, &mut memo.constants)?;
    }
    attachments(module, global, function)
}

/// Refuses the types that only an intrinsic may take or return.
#[inline]
pub(super) fn ordinary_types(signature: Signature<'_>) -> Check {
    let is_reserved = |ty| matches!(ty, Type::METADATA | Type::TOKEN | Type::X86_AMX);
    ensure!(
        !is_reserved(signature.result) && !signature.parameters.iter().any(|&ty| is_reserved(ty)),
        "only an intrinsic can take or return metadata, a token or x86_amx"
    );
    Ok(())
}

/// The rules for attributes that differ from those on a call.
fn definition_attributes(
    module: &Module,
    global: &Global,
    function: &Function,
    signature: Signature<'_>,
) -> Check {
    let own = module.attributes.at(function.attributes, Slot::Function);
    ensure!(!own.has(AttributeKind::Builtin), "'builtin' is only for calls");
    let is_unnamed = global.unnamed_address == Some(UnnamedAddress::Global);
    ensure!(!own.has(AttributeKind::JumpTable) || is_unnamed, "'jumptable' needs 'unnamed_addr'");
    ensure!(
        function_attributes::value_of(module, own, b"aarch64_zt0_undef").is_none(),
        "\"aarch64_zt0_undef\" is only for calls"
    );
    ensure!(
        !any_parameter_has(module, function, AttributeKind::ElementType),
        "'elementtype' is only for calls"
    );
    ensure!(
        signature.result == Type::VOID || !any_parameter_has(module, function, AttributeKind::Sret),
        "a function with an 'sret' parameter must return void"
    );
    Ok(())
}

fn any_parameter_has(module: &Module, function: &Function, kind: AttributeKind) -> bool {
    let sets = module.attributes.sets_of(function.attributes);
    sets.iter().skip(2).any(|&set| module.attributes.set(set).has(kind))
}

fn calling_convention(module: &Module, function: &Function, signature: Signature<'_>) -> Check {
    use self::convention::*;
    let convention = function.convention;
    let parameter = |index| module.attributes.at(function.attributes, Slot::Parameter(index));
    let is_kernel = matches!(
        convention,
        AMDGPU_KERNEL | SPIR_KERNEL | AMDGPU_CS_CHAIN | AMDGPU_CS_CHAIN_PRESERVE
    );
    let is_shader = is_kernel || matches!(convention, AMDGPU_VS..=AMDGPU_CS | AMDGPU_HS);
    let is_fixed = is_shader
        || matches!(
            convention,
            FAST | COLD | INTEL_OCL_BI | PTX_KERNEL | PTX_DEVICE | AMDGPU_WHOLE_WAVE
        );
    ensure!(
        !is_kernel || signature.result == Type::VOID,
        "this calling convention must return void"
    );
    ensure!(!is_fixed || !signature.variadic, "this calling convention cannot be variadic");
    match convention {
        X86_INTERRUPT => ensure!(
            signature.parameters.is_empty() || parameter(0).has(AttributeKind::ByVal),
            "an interrupt handler's first parameter must be 'byval'"
        ),
        AMDGPU_WHOLE_WAVE => ensure!(
            signature.parameters.first() == Some(&Type::I1)
                && !parameter(0).has(AttributeKind::InReg),
            "a whole-wave function's first parameter must be an i1 that is not 'inreg'"
        ),
        _ if is_shader => {
            let on_stack = [
                AttributeKind::Sret,
                AttributeKind::ByVal,
                AttributeKind::Preallocated,
                AttributeKind::InAlloca,
            ];
            let is_stack_reference = |(index, &ty)| {
                convention != SPIR_KERNEL
                    && ty == Type::pointer(module.data_layout.alloca_address_space())
                    && parameter(index).has(AttributeKind::ByRef)
            };
            let barred = if convention == SPIR_KERNEL { &on_stack[..1] } else { &on_stack[..] };
            ensure!(
                !barred.iter().any(|&kind| any_parameter_has(module, function, kind))
                    && !signature.parameters.iter().enumerate().any(is_stack_reference),
                "this calling convention cannot pass arguments on the stack"
            );
        }
        _ => {}
    }
    Ok(())
}

fn attachments(module: &Module, global: &Global, function: &Function) -> Check {
    let attached = module.attached(global.attachments);
    let of_kind = |kind| attached.iter().filter(move |it| it.kind == kind).map(|it| it.node);
    let counts = [AttachmentKind::Prof, AttachmentKind::KcfiType].map(|kind| of_kind(kind).count());
    ensure!(function.has_body || counts[0] == 0, "a declaration cannot have !prof");
    ensure!(
        !function.has_body || counts.iter().all(|&count| count <= 1),
        "a function has at most one !prof and one !kcfi_type"
    );
    of_kind(AttachmentKind::Prof).try_for_each(|node| profile::entry_count(module, node))?;
    of_kind(AttachmentKind::KcfiType).try_for_each(|node| kcfi_type(module, node))
}

fn kcfi_type(module: &Module, node: MetadataId) -> Check {
    let is_hash = |field| module.metadata_int(field).is_some_and(|hash| hash.width() == 32);
    ensure!(
        matches!(module.metadata.fields(node), &[field] if is_hash(field)),
        "!kcfi_type must hold just one i32"
    );
    Ok(())
}
